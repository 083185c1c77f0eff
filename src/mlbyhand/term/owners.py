"""Decide whose each entry is. A match is kept, so a later roster does not undo an earlier week."""

import functools
from dataclasses import replace

from mlbyhand.grading.intake.layouts import CANVAS, MOODLE
from mlbyhand.grading.intake.roster import Roster
from mlbyhand.term.records import Entry, Term


def match_to_students(term: Term, given: list[Entry], is_roster_given: bool) -> None:
    """Match the entries that are in doubt, and those `given` along with a roster."""
    given_ids = {entry.id for entry in given}

    @functools.cache
    def roster(lesson: str, with_leavers: bool) -> Roster:
        numbers = term.worksheets[lesson].participants if lesson in term.worksheets else {}
        students = [student for student in term.students if student.is_listed or with_leavers]
        return Roster(
            [replace(s.person, moodle_id=numbers.get(s.person.label, "")) for s in students],
            {student.person.label: student.groups for student in students},
        )

    def find(entry: Entry) -> tuple[list[str], str]:
        lesson = entry.lesson if entry.lesson in term.worksheets else ""
        if members := roster(lesson, False).members(entry.claim):
            return [member.label for member in members], ""
        person, doubt = roster(lesson, True).find(entry.claim)
        # An earlier week's upload may as well be from a namesake who has left since.
        if not person and entry.id in given_ids:
            person = roster(lesson, False).find(entry.claim)[0]
            doubt = "the name also fits a student who has left the roster" if person else doubt
        return ([person.label], doubt) if person else ([], _why_unmatched(entry) or doubt)

    for entry in term.held if term.students else []:
        if (is_roster_given and entry.id in given_ids) or entry.doubt or not entry.students:
            students, doubt = find(entry)
            if not entry.students or (students and not doubt):
                entry.students, entry.doubt = students, doubt


def _why_unmatched(entry: Entry) -> str:
    claim = entry.claim
    if claim.system == CANVAS and claim.is_anonymous:
        return "Canvas has hidden the student's name"
    if claim.system == MOODLE and claim.may_be_group:
        return "neither a student nor a group on the roster"
    return ""
