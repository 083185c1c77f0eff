"""Whether a grader, and not a student, is running the notebook."""

import os
import sys

GRADING_VARIABLE = "MLBYHAND_GRADING"
NBGRADER_VARIABLE = "NBGRADER_EXECUTION"
NBGRADER_KEYS = "hidden_tests"  # a folder at the top of an nbgrader course
AUTOGRADER_LESSON = "lesson.json"  # at the top of an autograder zip


def is_nbgrader() -> bool:
    return NBGRADER_VARIABLE in os.environ


def is_grading() -> bool:
    if GRADING_VARIABLE in os.environ or is_nbgrader():
        return True
    otter_notebook = getattr(sys.modules.get("otter"), "Notebook", None)
    return bool(getattr(otter_notebook, "_grading_mode", False))
