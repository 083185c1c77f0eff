"""What the exports share. Both systems erase a grade when they import a blank cell."""

from collections import defaultdict
from collections.abc import Iterator

from mlbyhand.grading.intake.people import Person
from mlbyhand.term.rows import Row
from mlbyhand.term.wording import counted, listing

Grades = dict[Person, dict[str, Row]]


def final_grades(rows: list[Row]) -> Grades:
    grades: Grades = defaultdict(dict)
    for row in rows:
        if row.counts and not row.is_held:
            grades[row.person][row.lesson] = row
    return grades


def lessons_in(grades: Grades) -> list[str]:
    return sorted({lesson for own in grades.values() for lesson in own})


def full_tables(
    system: str, grades: Grades, lessons: list[str]
) -> Iterator[tuple[str, list[str], Grades]]:
    """Names, lessons and grades of files with no gap: one of all the lessons, and one of each."""
    for name, columns in [(system, lessons), *((f"{system}-{one}", [one]) for one in lessons)]:
        yield (
            f"{name}.csv",
            columns,
            {p: own for p, own in grades.items() if own.keys() >= {*columns}},
        )


def gaps(grades: Grades) -> list[str]:
    lessons = lessons_in(grades)
    lacking = [person.label for person, own in grades.items() if len(own) < len(lessons)]
    return [
        f"canvas.csv and moodle.csv leave out {counted(len(lacking), 'student')} without a grade in "
        f"every lesson ({listing(lacking)}), since a blank cell would erase one. Import "
        "canvas-<lesson>.csv or moodle-<lesson>.csv, which have all of a lesson's grades."
    ] * bool(lacking)
