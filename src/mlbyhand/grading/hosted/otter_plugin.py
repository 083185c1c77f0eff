"""An otter plugin that marks with this package's engine, in place of otter's kernel.

In a kernel, one cell that hangs, exits or changes folder would cost the whole grade.
"""

from pathlib import Path
from typing import Any

import nbformat
from otter.plugins import AbstractOtterPlugin
from otter.test_files import ExceptionTestFile, GradingResults
from otter.test_files.abstract_test import TestCase, TestCaseResult

from mlbyhand.course.layout import PACKAGE
from mlbyhand.grading.hosted.autograde import autograde, read_assignment
from mlbyhand.grading.hosted.safest_launcher import safest_launcher
from mlbyhand.grading.marked import Mark
from mlbyhand.marking.render import verdict_text


class MarkedExercise(ExceptionTestFile):  # type: ignore[misc]
    def __init__(self, public: Mark, final: Mark, preface: str = "") -> None:
        cases = [
            TestCase("public cases", "", False, 0, None, None),
            TestCase("all cases", "", True, final.points, None, None),
        ]
        name = final.verdict.name
        super().__init__(name, f"tests/{name}.py", cases, all_or_nothing=False)
        self._preface = preface
        self.test_case_results = [
            TestCaseResult(case, verdict_text(mark.verdict), mark.verdict.passed)
            for case, mark in zip(cases, (public, final), strict=True)
        ]

    def summary(self, public_only: bool = False) -> str:
        """Otter's own says "All test cases passed!" when only the public ones have."""
        public, final = (str(result.message) for result in self.test_case_results)
        return self._preface + public if public_only else final


class MarkByHand(AbstractOtterPlugin):  # type: ignore[misc]
    def before_execution(self, submission: Any) -> Any:
        """Otter's kernel gets none of the student's code. It still imports the test files."""
        cell = nbformat.v4.new_code_cell(f"import sys; sys.path.insert(0, {str(PACKAGE.parent)!r})")
        return nbformat.v4.new_notebook(cells=[cell])

    def after_grading(self, results: GradingResults) -> None:
        submission = Path(self.submission_path)
        source = submission.parents[1] / "source"
        with safest_launcher([source / "tests", submission.parent]) as launcher:
            graded = autograde(submission, read_assignment(source), launcher)
        # Not in `results.output`, which Gradescope would read as HTML.
        preface = f"{graded.summary}\n\n"
        results.results = {}
        for public, final in zip(graded.public.marks, graded.final.marks, strict=True):
            results.results[final.verdict.name] = MarkedExercise(public, final, preface)
            preface = ""
