"""The class list, and finding in it the student that a file claims to be from."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path

from mlbyhand.errors import CourseError
from mlbyhand.grading.intake.layouts import CANVAS, GENERIC_NAME, MOODLE, MOODLE_PARTICIPANT, Claim
from mlbyhand.grading.intake.people import Person, spellings, squash
from mlbyhand.grading.tables import number_in, read_table

# Squashed headings, the preferred one first.
_COLUMNS = {
    "login": ("username", "login", "loginid", "sisloginid", "netid", "user"),
    "number": ("studentid", "sid", "sisuserid", "idnumber", "studentnumber", "userid", "id"),
    "email": ("email", "emailaddress", "mail"),
    "name": ("name", "fullname", "studentname", "student"),
    "first": ("firstname", "givenname", "forename", "first"),
    "last": ("lastname", "surname", "familyname", "last"),
    "moodle": ("identifier",),
}
_KNOWN = {heading for headings in _COLUMNS.values() for heading in headings}
_GROUP_COLUMNS = ("group", "groups", "groupname", "team", "teamname")
_CANVAS_ASSIGNMENT = re.compile(r".* \(\d+\)")
_FILLERS = ("answers", "done", "draft", "final", "new", "solution", "solutions", "solved", "work")
_FOR_A_GROUP = (
    "Canvas names this upload {!r}. If that is a group, "
    "give a roster with a Group column, so that its other members get the grade"
)
_CANVAS_EXTRAS = ("pointspossible", "studenttest", "teststudent")


@dataclass
class RosterFile:
    """What a class list says. Students are keyed by their labels."""

    people: list[Person]
    groups: dict[str, list[str]] = field(default_factory=dict)  # empty without such a column
    canvas_columns: dict[str, float | None] = field(default_factory=dict)  # and their points
    # From the grading worksheet of one Moodle assignment:
    maximum: float | None = None
    handed_in: dict[str, str] = field(default_factory=dict)
    late: list[str] = field(default_factory=list)


class Roster:
    def __init__(self, people: list[Person], groups: dict[str, list[str]] | None = None) -> None:
        self._by_clue: dict[str, set[Person]] = defaultdict(set)
        self._members: dict[str, list[Person]] = defaultdict(list)
        for person in people:
            for clue in [*_clues(person), person.label.casefold(), f"moodle {person.moodle_id}"]:
                self._by_clue[clue].add(person)
            for group in (groups or {}).get(person.label, []):
                self._members[squash(group)].append(person)

    def members(self, claim: Claim) -> list[Person]:
        """Canvas and Moodle put a group's name where a student's would be."""
        name = squash(claim.person.name) if claim.system in (CANVAS, MOODLE) else ""
        members = self._members.get(name, []) if name and not self._having(name) else []
        sender = claim.person.canvas_id  # of one member
        is_theirs = not sender or any(member.canvas_id in ("", sender) for member in members)
        return members if is_theirs else []

    def find(self, claim: Claim) -> tuple[Person | None, str]:
        """The one student that the claim's strongest clue picks out, and any doubt about that."""
        for candidates, doubt, claimed in self._candidates(claim):
            matches = [person for person in candidates if not _contradicts(person, claimed)]
            if len(matches) == 1:
                return matches[0], doubt
            if matches:
                return None, f"the name fits {len(matches)} students on the roster"
        return None, "not on the roster"

    def _candidates(self, claim: Claim) -> Iterator[tuple[set[Person], str, Person]]:
        """With each, the doubt, and the ids that a candidate must not contradict."""
        claimed, named = claim.person, self._having(squash(claim.person.name))
        if claim.system == CANVAS:
            by_id = self._having(f"canvas {claimed.canvas_id}")
            if not by_id & named:
                # A student's own folder says more than a file name that only looks like Canvas's.
                for folder in claim.aliases:
                    yield self._called(folder), "", Person(folder)
            yield by_id, "" if by_id & named else _FOR_A_GROUP.format(claimed.name), claimed
        for clue in _clues(claimed):
            yield self._having(clue), "", claimed
        if claim.system == MOODLE and claimed.moodle_id:
            # In a group assignment the number is the group's, and may equal anybody's.
            if claimed.name == MOODLE_PARTICIPANT:
                yield self._having(f"moodle {claimed.moodle_id}"), "", claimed
            elif not (self._members or claim.may_be_group):
                doubt = f"matched to the roster by Moodle's number, not by {claimed.name!r}"
                yield self._having(f"moodle {claimed.moodle_id}"), doubt, claimed
        for position, alias in enumerate(() if claim.system == CANVAS else claim.aliases):
            doubt = f"matched to the roster by {alias!r}, not {claim.aliases[0]!r}" * bool(position)
            yield self._called(alias), doubt, claimed
            yield self._named_within(alias), f"matched to the roster by part of {alias!r}", claimed

    def _called(self, alias: str) -> set[Person]:
        return self._having(alias.casefold()) or self._having(squash(alias))

    def _having(self, clue: str) -> set[Person]:
        return self._by_clue.get(clue, set())

    def _named_within(self, alias: str) -> set[Person]:
        words = re.split(r"[\s_-]+", alias)[:10]
        found = set()
        for start, end in combinations(range(len(words) + 1), 2):
            part, others = squash("".join(words[start:end])), words[:start] + words[end:]
            # "bob final" is bob's, but "Bob Smith" need not be. A stray "2" is nobody's id.
            is_telling = end - start > 1 or not part.isalpha()
            for person in self._having(part) if len(part) > 2 else ():
                if is_telling or all(_fits(word, person) for word in others):
                    found.add(person)
        return found


def read_roster(path: Path) -> RosterFile:
    wanted = "a name, email, username or student id column"
    rows = read_table(path, _KNOWN.__contains__, wanted, _heading)
    roster = RosterFile([])
    lines: dict[str, tuple[int, Person]] = {}
    for line, row in rows:
        person = _person(row)
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.number, re.I):
            raise CourseError(
                f"{path}, line {line}: a spreadsheet has rounded the id to {person.number}. "
                "Export it again with that column as text."
            )
        if not roster.canvas_columns or squash(person.name) == "pointspossible":
            is_points = squash(person.name) == "pointspossible"
            roster.canvas_columns = {
                heading: number_in(cell) if is_points else None
                for heading, cell in row.items()
                if _CANVAS_ASSIGNMENT.fullmatch(heading) and _is_canvas(row)
            }
        if person.label and squash(person.name) not in _CANVAS_EXTRAS:
            first_line, first = lines.setdefault(person.label.casefold(), (line, person))
            if first != person:
                raise CourseError(f"{path}: lines {first_line} and {line} are both {person.label}.")
            _note_details(roster, person.label, row)
    if not lines:
        raise CourseError(f"{path} lists no students.")
    roster.people = [person for _, person in lines.values()]
    return roster


def _heading(text: str) -> str:
    return text if _CANVAS_ASSIGNMENT.fullmatch(text) else squash(text)


def _is_canvas(row: dict[str, str]) -> bool:
    return {"student", "id"} <= row.keys() and bool({"section", "sisloginid"} & row.keys())


def _note_details(roster: RosterFile, label: str, row: dict[str, str]) -> None:
    for heading in row.keys() & _GROUP_COLUMNS:
        # Moodle's list of participants has all of a student's groups in one cell.
        groups = row[heading].split(",") if heading == "groups" else [row[heading]]
        known = roster.groups.setdefault(label, [])
        known += [group.strip() for group in groups if group.strip() not in ("", *known)]
    if row.get("identifier"):
        roster.maximum = number_in(row.get("maximumgrade", "")) or roster.maximum
        if time := row.get("lastmodifiedsubmission", "").strip("-"):
            roster.handed_in[label] = time
        if re.search(r"\blate\b", row.get("status", "")):
            roster.late.append(label)


def _person(row: dict[str, str]) -> Person:
    row = dict(row)
    if "canvasuserid" in row:  # Canvas's export of groups
        row["sisuserid"] = row.pop("userid", "")
    canvas_id = row.pop("id") if _is_canvas(row) else row.get("canvasuserid", "")
    canvas_id = canvas_id.removesuffix(".0")
    cells = {
        kind: next((row[h] for h in names if row.get(h)), "") for kind, names in _COLUMNS.items()
    }
    name = f"{cells['first']} {cells['last']}".strip() if cells["first"] else ""
    name = name or cells["name"] or cells["last"]
    number = re.sub(r"^'|\.0$", "", cells["number"])
    moodle_id = re.sub(r"\D", "", cells["moodle"])
    label = cells["login"] or number or cells["email"] or canvas_id or name
    return Person(label, name, cells["email"], cells["login"], number, canvas_id, moodle_id)


def _clues(person: Person) -> Iterator[str]:
    """From the surest to the weakest."""
    if person.canvas_id:
        yield f"canvas {person.canvas_id}"
    yield from filter(None, (text.casefold() for text in (person.email, person.login)))
    texts = [person.number, person.login, person.email, person.email.partition("@")[0]]
    yield from filter(None, [*map(squash, texts), *spellings(person.name)])


def _fits(word: str, person: Person) -> bool:
    is_filler = not word.isalpha() or GENERIC_NAME.fullmatch(word) or word.casefold() in _FILLERS
    return bool(is_filler) or squash(word) in squash(person.name)


def _contradicts(listed: Person, claimed: Person) -> bool:
    pairs = [(listed.canvas_id, claimed.canvas_id), (listed.moodle_id, claimed.moodle_id)]
    pairs.append((squash(listed.number), squash(claimed.number)))
    return any(one and other and one != other for one, other in pairs)
