"""A row of grades.csv: a file, a grade by hand, or work that is missing."""

from dataclasses import dataclass, field

from mlbyhand.grading.intake.people import Person
from mlbyhand.term.adjustments import Adjustment, exact, total_of
from mlbyhand.term.records import Entry

GRADED, MISSING, BY_HAND = "graded", "missing", "graded by hand"


@dataclass(slots=True)
class Row:
    person: Person
    lesson: str
    status: str
    possible: float = 0
    entry: Entry | None = None
    adjustments: list[Adjustment] = field(default_factory=list)  # those that apply
    is_held: bool = False  # out of the exports, until an adjustment is put right
    concerns: list[str] = field(default_factory=list)  # for the instructor's attention
    remarks: list[str] = field(default_factory=list)

    @property
    def counts(self) -> bool:
        return self.status in (GRADED, BY_HAND)

    @property
    def needs_attention(self) -> bool:
        is_settled = self.counts or self.status.startswith(("duplicate", "superseded"))
        return bool(self.concerns) or not is_settled

    @property
    def file(self) -> str:
        return self.entry.file if self.entry else ""

    @property
    def file_score(self) -> float | None:
        return self.entry.score if self.entry and self.entry.basis else None

    @property
    def adjustment(self) -> float | None:
        is_adjusted = any(change.points is not None for change in self.adjustments)
        return total_of(self.adjustments) if is_adjusted else None

    @property
    def score(self) -> float | None:
        wholes = (change.score for change in self.adjustments if change.score is not None)
        start = next(wholes, self.file_score or 0)
        return max(0, exact(start + (self.adjustment or 0))) if self.counts else None

    @property
    def adjusted(self) -> str:
        return "\n".join(filter(None, (change.description for change in self.adjustments)))
