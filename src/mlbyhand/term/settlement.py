"""From the entries and the adjustments to a row for every file and every grade."""

from collections import defaultdict
from dataclasses import replace

from mlbyhand.grading.intake.layouts import CANVAS, GRADESCOPE
from mlbyhand.grading.intake.people import Person, spellings, squash
from mlbyhand.term import adjustments as adjusting
from mlbyhand.term.adjustments import Adjustment, total_of
from mlbyhand.term.choice import contenders, evident_choice, replaced
from mlbyhand.term.filing import is_called
from mlbyhand.term.records import Entry, Term
from mlbyhand.term.rows import BY_HAND, GRADED, MISSING, Row

_NO_GRADE = "there is no graded file to adjust; for a whole grade by hand, use the column score"


class Settlement:
    """Students are keyed by their labels, without case."""

    def __init__(self, term: Term, adjustments: list[Adjustment], asked_for: list[str]) -> None:
        self._term = term
        self.rows: list[Row] = []
        self._warnings: list[tuple[int, str]] = []
        self._people = {s.person.label.casefold(): s.person for s in term.students}
        self._dropped = {s.person.label for s in term.students if not s.is_listed}
        self._by_canvas_id: dict[str, str] = {}
        self._senders: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._standing = {(grade.student.casefold(), grade.entry) for grade in term.grades}
        self._work: dict[str, list[Entry]] = defaultdict(list)
        for entry in term.held:
            for student in self._owners(entry):
                self._work[student].append(entry)
                self._senders[entry.claim.person.label.casefold(), entry.lesson].add(student)
        self._known_as = _names_of(self._people)
        self._carried = {
            (student, carried.lesson): carried
            for carried in term.carried_adjustments
            for student in self._students_called(carried.student, carried.lesson)
        }

        changes = self._by_student(adjustments)
        owed = {entry.lesson for entry in term.held if entry.attempted} | {*asked_for}
        listed = {s.person.label.casefold() for s in term.students if s.is_listed}
        outdated = replaced(term.held, self._work.values())
        for student in sorted(self._people):
            work = [entry for entry in self._work[student] if entry.id not in outdated]
            lessons = {entry.lesson for entry in work} | changes[student].keys()
            for lesson in sorted(lessons | owed if student in listed else lessons):
                entries = [entry for entry in work if entry.lesson == lesson]
                rows = self._settle(student, lesson, entries, changes[student][lesson])
                if not rows and student in listed and lesson in owed:
                    rows = [Row(self._people[student], lesson, MISSING)]
                self.rows += rows

    @property
    def warnings(self) -> list[str]:
        return [text for _, text in sorted(set(self._warnings))]

    def _owners(self, entry: Entry) -> list[str]:
        sender = replace(entry.claim.person, moodle_id="")
        if not entry.students:
            student = sender.label.casefold()
            if sender.canvas_id:  # the name beside it may be a group's, or have changed
                student = self._by_canvas_id.setdefault(sender.canvas_id, student)
            self._people.setdefault(student, sender)
            return [student]
        students = [label.casefold() for label in entry.students]
        person = self._people[students[0]]
        is_own = squash(sender.name) in spellings(person.name) or not entry.claim.aliases
        if len(students) == 1 and is_own and entry.claim.system in (CANVAS, GRADESCOPE):
            name = sender.name if entry.claim.system == GRADESCOPE else ""
            self._people[students[0]] = person.completed_by(replace(sender, name=name))
        return students

    def _by_student(self, adjustments: list[Adjustment]) -> dict[str, dict[str, list[Adjustment]]]:
        changes: dict[str, dict[str, list[Adjustment]]] = defaultdict(lambda: defaultdict(list))
        for change in adjustments:
            students = self._students_called(change.student, change.lesson)
            for student in students:
                changes[student][change.lesson].append(change)
            if not students:
                several = self._fitting(change.student)
                why = "fits several students" if several else "is nobody in the gradebook"
                self._hold({change: f"{change.student!r} {why}"})
        return changes

    def _students_called(self, name: str, lesson: str) -> set[str]:
        """One student; or all of a group, by the label that its upload had."""
        if name.casefold() in self._people:
            return {name.casefold()}
        if senders := self._senders.get((name.casefold(), lesson)):
            return senders
        students = self._fitting(name)
        return students if len(students) == 1 else set()

    def _fitting(self, name: str) -> set[str]:
        return self._known_as.get(_plain(name)) or self._known_as.get(f"name {squash(name)}", set())

    def _settle(
        self, student: str, lesson: str, entries: list[Entry], changes: list[Adjustment]
    ) -> list[Row]:
        marked = [entry for entry in entries if entry.can_count]
        chosen, rivals = self._choose(student, marked, changes)
        rows = []
        for entry in entries:
            is_history = entry.gone or entry.status == MISSING
            if entry is chosen or entry in rivals or not (is_history and _is_moot(entry, entries)):
                rows.append(self._row(student, entry, _status(entry, chosen, rivals)))
        counting = next((row for row in rows if row.counts), None)
        if counting and rivals:
            counting.concerns.append("this grade stands until the conflict is settled")
        carried = self._carried.get((student, lesson))
        is_whole = any(change.score is not None for change in changes)
        if not counting and changes and (is_whole or (carried and carried.is_whole_grade)):
            possible = max([e.possible for e in marked] or [self._term.possible.get(lesson, 0)])
            counting = Row(self._people[student], lesson, BY_HAND, possible)
            if not is_whole:
                counting.concerns.append(
                    "these points have been its whole grade since before the upgrade; "
                    "if that is meant, move them to the column score"
                )
            rows = [counting, *(row for row in rows if row.status != MISSING)]
        if counting:
            self._adjust(counting, changes, carried.points if carried else None)
            # A whole grade that is held leaves nothing to count.
            return [row for row in rows if row.entry or row.adjustments]
        why = (
            "the student's files are in conflict; name one in the file column"
            if rivals
            else _NO_GRADE
        )
        self._hold(dict.fromkeys(changes, why))
        return rows

    def _choose(
        self, student: str, marked: list[Entry], changes: list[Adjustment]
    ) -> tuple[Entry | None, list[Entry]]:
        """The entry that counts, and those in conflict. Drops changes that name no one file."""
        named = None
        for change in [change for change in changes if change.file]:
            called = [entry for entry in marked if is_called(entry, change.file)]
            exactly = [entry for entry in called if entry.file == change.file]
            if called and (entry := evident_choice(exactly or called)):
                named = entry
            else:
                self._hold(
                    {change: f"{len(called)} of the student's files are called {change.file}"}
                )
                changes.remove(change)
        if not marked or (named := named or evident_choice(marked)):
            return named, []
        standing = next((entry for entry in marked if self._stood(student, entry)), None)
        proper = [entry for entry in contenders(marked) if not entry.is_stray]
        standing = (evident_choice(proper) if proper else None) or standing
        script = standing.script if standing else None
        return standing, [entry for entry in contenders(marked) if entry.script != script]

    def _stood(self, student: str, entry: Entry) -> bool:
        labels = (student, entry.claim.person.label.casefold())
        return any((label, entry.id) in self._standing for label in labels)

    def _row(self, student: str, entry: Entry, status: str) -> Row:
        person = self._people[student]
        row = Row(person, entry.lesson, status, entry.possible, entry)
        row.concerns += filter(None, [entry.doubt, entry.trouble])
        if entry.missing_packages and row.counts:
            names = ", ".join(entry.missing_packages)
            row.concerns.append(f"it lost points for packages that are not installed here: {names}")
        sheet = self._term.worksheets.get(entry.lesson)
        if entry.claim.is_late or (sheet and person.label in sheet.late):
            row.remarks.append("late")
        if person.label in self._dropped:
            row.remarks.append("no longer on the roster")
        return row

    def _adjust(self, row: Row, changes: list[Adjustment], already_applied: float | None) -> None:
        repeats = adjusting.repeats(changes)
        distinct = [change for change in changes if change not in repeats]
        slips = adjusting.implausible(distinct, row.file_score or 0, row.possible)
        held = repeats | slips
        if total_of(changes) == already_applied and all(c.score is None for c in changes):
            self._hold(held, "still counts, as it did before the upgrade, but check it")
            held = slips = {}
        self._hold(held)
        row.adjustments, row.is_held = [c for c in changes if c not in held], bool(slips)
        if row.is_held:
            row.concerns.append("left out of the exports until its adjustment is put right")
        if any(change.score is not None for change in row.adjustments):
            row.status = BY_HAND
        elif not row.entry and already_applied is None:
            self._hold(dict.fromkeys(row.adjustments, _NO_GRADE))
            row.adjustments = []

    def _hold(self, reasons: dict[Adjustment, str], fate: str = "was not applied") -> None:
        self._warnings += [
            (change.line, f"{adjusting.FILE_NAME}, line {change.line}, {fate}: {why}.")
            for change, why in reasons.items()
        ]


def _is_moot(entry: Entry, entries: list[Entry]) -> bool:
    """Whether there is no more need for the row of something that is no longer there."""
    if entry.status == MISSING:
        return len(entries) > 1 and entry is not min(entries, key=lambda e: e.status == MISSING)
    others = (other for other in entries if other is not entry and other.status != MISSING)
    return not entry.lesson or any(other.can_count or not other.gone for other in others)


def _status(entry: Entry, chosen: Entry | None, rivals: list[Entry]) -> str:
    if entry.status or entry is chosen:
        return entry.status or GRADED
    if entry in rivals:
        return f"conflict: {len(rivals) + bool(chosen)} files claim this student and lesson"
    counting = chosen or rivals[0]
    is_copy = entry.script == counting.script
    return f"{'duplicate of' if is_copy else 'superseded by'} {counting.file}"


def _names_of(people: dict[str, Person]) -> dict[str, set[str]]:
    students = defaultdict(set)
    for student, person in people.items():
        ids = filter(None, (person.label, person.login, person.number, person.email))
        for name in [*map(_plain, ids), *(f"name {name}" for name in spellings(person.name))]:
            students[name].add(student)
    return students


def _plain(name: str) -> str:
    """As it would be after a spreadsheet had taken it for a number."""
    return name.casefold().removesuffix(".0").lstrip("0")
