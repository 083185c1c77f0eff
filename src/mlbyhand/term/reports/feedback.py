"""One student's results file and feedback page."""

import hashlib
import json
import re
from pathlib import Path

from mlbyhand.grading.files import write_whole
from mlbyhand.grading.marked import MarkedWork
from mlbyhand.grading.results import results_document
from mlbyhand.term.reports.pages import PAGES
from mlbyhand.term.rows import Row


def folder_name(student: str) -> str:
    """The student's label; or, if that is not safe as a folder's name, a distinct one that is."""
    safe = re.sub(r"[^\w@.,'+ -]", "_", student)[:50].strip(". ")
    digest = hashlib.sha256(student.encode(errors="replace")).hexdigest()[:8]
    return safe if safe == student else f"{safe}-{digest}"


def paths_of(out: Path, row: Row) -> tuple[Path, Path]:
    student, lesson = folder_name(row.person.label), row.lesson
    return (
        out / "results" / student / f"{lesson}.json",
        out / "feedback" / student / f"{lesson}.html",
    )


def write_feedback(out: Path, row: Row, work: MarkedWork) -> None:
    results, page = paths_of(out, row)
    write_whole(
        results, [json.dumps(results_document(work) | {"score": row.score, "output": row.adjusted})]
    )
    write_whole(page, [PAGES.get_template("feedback.html").render(row=row, work=work)])
