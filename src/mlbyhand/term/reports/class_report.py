"""The class report: what went wrong, for how many, and so what to teach again."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from mlbyhand.grading.files import write_whole
from mlbyhand.grading.marked import MarkedWork
from mlbyhand.marking.records import Status, Verdict
from mlbyhand.term.reports.feedback import paths_of
from mlbyhand.term.reports.pages import PAGES
from mlbyhand.term.rows import Row

_MOST_BINS = 25


@dataclass
class Group:
    """Students who went wrong in the same way."""

    example: Verdict
    rows: list[Row] = field(default_factory=list)


@dataclass
class LessonTally:
    rows: list[Row] = field(default_factory=list)
    statuses: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    named: dict[tuple[str, str], Group] = field(default_factory=dict)
    unnamed: dict[tuple[str, str], Group] = field(default_factory=dict)

    def add(self, row: Row, work: MarkedWork) -> None:
        self.rows.append(row)
        for mark in work.marks:
            verdict = mark.verdict
            self.statuses[verdict.name][verdict.status] += 1
            if verdict.status == Status.FAILED:
                groups = self.named if mark.is_named else self.unnamed
                kind = verdict.mistake if mark.is_named else verdict.behaviour
                groups.setdefault((verdict.name, kind), Group(verdict)).rows.append(row)

    @property
    def scores(self) -> list[float]:
        return [row.score or 0 for row in self.rows]

    @property
    def possible(self) -> float:
        return max(row.possible for row in self.rows)

    @property
    def answered(self) -> list[Row]:
        return [row for row in self.rows if row.entry and any(row.entry.written)]

    def histogram(self) -> tuple[int, list[int]]:
        """The width of a bin in points, and the counts from zero up."""
        top = max(*self.scores, self.possible)
        width = math.ceil((top + 1) / _MOST_BINS)
        counts = Counter(int(score // width) for score in self.scores)
        return width, [counts[number] for number in range(int(top // width) + 1)]


def write_class_report(
    out: Path, tallies: dict[str, LessonTally], rows: list[Row], warnings: list[str]
) -> None:
    pieces = PAGES.get_template("class_report.html").generate(
        tallies=tallies,
        attention=[row for row in rows if row.needs_attention],
        warnings=warnings,
        median=statistics.median,
        commonest=lambda groups: sorted(groups.values(), key=lambda group: -len(group.rows)),
        feedback_of=lambda row: quote(paths_of(Path(), row)[1].as_posix()),
    )
    write_whole(out / "report.html", pieces)
