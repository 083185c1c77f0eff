"""`mlbyhand release`: the handout, and what the instructor keeps for each way of grading."""

import contextlib
import json
import re
import sys
import tempfile
from pathlib import Path

from mlbyhand.authoring.build import write_text
from mlbyhand.authoring.handout import TEMPLATES, write_handout
from mlbyhand.authoring.keys import LessonBank
from mlbyhand.authoring.notebooks import STUB, nbgrader_notebook, notebook_text, solved_notebook
from mlbyhand.authoring.student_package import copy_data, copy_package
from mlbyhand.course.layout import Course
from mlbyhand.course.mode import NBGRADER_KEYS
from mlbyhand.course.saved_notebook import WRITTEN_PLACEHOLDER
from mlbyhand.errors import CourseError
from mlbyhand.marking.otter_file import otter_file_text
from mlbyhand.marking.records import Key

_KERNEL_NEEDS = re.compile(
    r"^(?:anywidget|autograd|gymnasium|ipywidgets|matplotlib|numpy|pillow|scikit-learn|scipy|tokenizers)==.*",
    re.MULTILINE,
)


def release(course: Course, lessons: list[str], out: Path, secret: bytes) -> str:
    """Returns a summary."""
    out = out.resolve()
    if course.root.resolve().is_relative_to(out / "handout"):
        raise CourseError(f"{out / 'handout'} is the course itself. Release to another folder.")
    banks = [LessonBank(course, lesson) for lesson in lessons]
    keys = [bank.answer_keys(secret) for bank in banks]
    notes = write_handout(course, lessons, out / "handout")
    for bank, lesson_keys in zip(banks, keys, strict=True):
        lesson, source = bank.lesson, course.source(bank.lesson)
        solved, marked_up = (
            solved_notebook(source, bank.points),
            nbgrader_notebook(source, bank.points),
        )
        write_text(out / "solved" / f"{lesson}.ipynb", notebook_text(solved))
        write_text(
            out / "nbgrader" / "source" / lesson / f"{lesson}.ipynb", notebook_text(marked_up)
        )
        # Not in source/, whose files nbgrader copies into releases and feedback.
        _write_tests(lesson_keys, out / "nbgrader" / NBGRADER_KEYS)
        _write_autograder(course, lesson, lesson_keys, out / "otter" / f"{lesson}.zip")
    if not (config := out / "nbgrader" / "nbgrader_config.py").exists():
        template = (TEMPLATES / "nbgrader_config.py.txt").read_text()
        write_text(config, template.format(stub=STUB, placeholder=WRITTEN_PLACEHOLDER))
    # If OUT lies in a repository, the answers stay out of it.
    for folder in ("solved", "otter", "nbgrader"):
        write_text(out / folder / ".gitignore", "*\n")

    lines = [
        f"Released {', '.join(lessons)}.",
        f"Give students only {out / 'handout'}: the other folders hold answers.",
    ]
    return "\n".join(lines + notes)


def _write_tests(keys: list[Key], folder: Path) -> None:
    by_name = {key.name: key for key in keys}
    for key in keys:
        helpers = [by_name[name] for name in key.calls]
        write_text(folder / f"{key.name}.py", otter_file_text([*helpers, key]))


def _write_autograder(course: Course, lesson: str, keys: list[Key], path: Path) -> None:
    from otter.generate import main as generate  # takes seconds, and only this needs it

    path.parent.mkdir(exist_ok=True)
    pins = _KERNEL_NEEDS.findall((course.root / "binder" / "requirements.txt").read_text())
    # Otter takes files only from the working folder. It puts them beside the submission.
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        _write_tests(keys, Path("tests"))
        copy_package(Path("mlbyhand"))
        copy_data(course, [lesson], Path("mlbyhand", "material", "data"))
        write_text(Path("requirements.txt"), "\n".join(pins))
        write_text(Path("otter_config.json"), json.dumps({"show_hidden": True}))
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        generate(output_path=str(path), files=["mlbyhand"], python_version=version)
