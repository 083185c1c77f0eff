"""grades.csv and history.csv."""

from dataclasses import astuple
from pathlib import Path

from mlbyhand.grading.tables import Cell, write_table
from mlbyhand.term.records import Change
from mlbyhand.term.rows import Row

_COLUMNS = ("student", "lesson", "score", "max_score", "status", "file")
_FURTHER_COLUMNS = ("name", "file_score", "adjustment", "note")
_HISTORY_COLUMNS = ("time", "student", "lesson", "before", "after", "reason")


def write_spreadsheets(out: Path, rows: list[Row], history: list[Change]) -> None:
    write_table(out / "grades.csv", [_COLUMNS + _FURTHER_COLUMNS, *map(_cells, rows)])
    write_table(out / "history.csv", [_HISTORY_COLUMNS, *map(astuple, history)])


def _cells(row: Row) -> list[Cell]:
    notes = [*row.concerns, *row.remarks, *(change.reason for change in row.adjustments)]
    return [
        *(row.person.label, row.lesson, row.score, row.possible or None, row.status, row.file),
        *(row.person.name, row.file_score, row.adjustment, "; ".join(notes)),
    ]
