"""Write every report and export afresh from the whole gradebook."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from mlbyhand.errors import CourseError
from mlbyhand.grading.intake.layouts import CANVAS, MOODLE
from mlbyhand.grading.judge import Judge
from mlbyhand.grading.marked import MarkedWork
from mlbyhand.grading.workers import Workers
from mlbyhand.term.exports.canvas import write_canvas
from mlbyhand.term.exports.columns import Instruction
from mlbyhand.term.exports.moodle import write_moodle
from mlbyhand.term.exports.tables import final_grades, gaps, lessons_in
from mlbyhand.term.gradebook import Gradebook
from mlbyhand.term.records import Term
from mlbyhand.term.reports.class_report import LessonTally
from mlbyhand.term.reports.feedback import paths_of, write_feedback
from mlbyhand.term.rows import Row

_PAGES_A_TASK = 50
Pages = tuple[Path, list[tuple[Row, MarkedWork]]]


def write_exports(
    out: Path, term: Term, rows: list[Row], instructions: dict[str, Instruction]
) -> list[str]:
    """Returns what the instructor should know before importing them."""
    grades = final_grades(rows)
    for lesson in {change.lesson for change in term.history} - {*lessons_in(grades)}:
        for system in ("canvas", "moodle", "moodle-worksheet"):
            (out / f"{system}-{lesson}.csv").unlink(missing_ok=True)
    notes = {
        CANVAS: write_canvas(out, term, grades, instructions),
        MOODLE: write_moodle(out, term, rows, grades, instructions),
    }
    used = {entry.claim.system for entry in term.held}
    used |= {CANVAS for person in grades if person.canvas_id} | {MOODLE for _ in term.worksheets}
    systems = [system for system in notes if system in used] or list(notes)
    return gaps(grades) + [note for system in systems for note in notes[system]]


def write_pages(
    out: Path, book: Gradebook, workers: Workers, rows: list[Row]
) -> dict[str, LessonTally]:
    """Returns the tallies for the class report, so that the marks are read only once."""
    counting = [row for row in rows if row.counts]
    tallies: dict[str, LessonTally] = defaultdict(LessonTally)

    def tasks() -> Iterator[Pages]:
        for at in range(0, len(counting), _PAGES_A_TASK):
            pages = [(row, book.marks_of(row.entry)) for row in counting[at : at + _PAGES_A_TASK]]
            for row, work in pages:
                tallies[row.lesson].add(row, work)
            yield out, pages

    _remove_outdated(out, counting)
    for batch in workers.each(_write_some, tasks()):
        if trouble := next((result for _, result in batch if result), None):
            raise CourseError(f"Some pages were not written: {trouble}. Run this again.")
    return tallies


def _write_some(_: Judge, pages: Pages) -> None:
    for row, work in pages[1]:
        write_feedback(pages[0], row, work)


def _remove_outdated(out: Path, rows: list[Row]) -> None:
    # A case-blind file system lists a folder as it was first spelt.
    current = {str(path).casefold() for row in rows for path in paths_of(out, row)}
    for path in [*out.glob("results/*/[0-9]*.json"), *out.glob("feedback/*/[0-9]*.html")]:
        if str(path).casefold() not in current:
            path.unlink()
            with contextlib.suppress(OSError):  # it goes only if it is empty
                path.parent.rmdir()
