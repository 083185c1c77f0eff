"""The course's parts and the order of its lessons, which every map and table follows."""

import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mlbyhand.errors import CourseError


@dataclass(frozen=True)
class Listing:
    """A lesson's line."""

    id: str
    needs: list[str] = field(default_factory=list)
    hours: float = 0
    writes: str = ""
    watches: str = ""
    supplies: dict[str, str] = field(default_factory=dict)  # to each stage of the closing map

    @property
    def number(self) -> str:
        return self.id.partition("_")[0]


@dataclass(frozen=True)
class Part:
    name: str
    gives: str = ""  # to a language model
    lessons: list[Listing] = field(default_factory=list)


def read_outline(path: Path) -> list[Part]:
    if not path.exists():
        return []
    try:
        parts = list(map(_part, tomllib.loads(path.read_text(encoding="utf-8-sig"))["part"]))
    except ValueError as error:
        raise CourseError(f"{path}: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise CourseError(f"{path}: each [[part]] needs a name, and a list of lessons") from error
    seen: set[str] = set()
    for listing in listings(parts):
        if listing.id in seen:
            raise CourseError(f"{path}: {listing.id} is listed twice")
        if unmet := [name for name in listing.needs if name not in seen]:
            raise CourseError(
                f"{path}: {listing.id} needs {unmet[0]}, which is not listed above it"
            )
        seen.add(listing.id)
    return parts


def listings(parts: list[Part]) -> list[Listing]:
    return [listing for part in parts for listing in part.lessons]


def arrange(outline: list[Part], lessons: Iterable[str]) -> list[Part]:
    """The outline of just these lessons. One that it lacks follows the id that sorts before its own."""
    lessons = set(lessons)
    parts = [replace(part, lessons=list(part.lessons)) for part in outline] or [Part("Lessons")]
    for lesson in sorted(lessons - {listing.id for listing in listings(parts)}):
        earlier = [
            (listing.id, number, place + 1)
            for number, part in enumerate(parts)
            for place, listing in enumerate(part.lessons)
            if listing.id < lesson
        ]
        _, number, place = max(earlier, default=("", 0, 0))
        parts[number].lessons.insert(place, Listing(lesson))
    parts = [replace(p, lessons=[each for each in p.lessons if each.id in lessons]) for p in parts]
    return [part for part in parts if part.lessons]


def _part(table: dict[str, Any]) -> Part:
    lessons = [_listing(line) for line in table.get("lessons", [])]
    return Part(str(table["name"]), str(table.get("gives", "")), lessons)


def _listing(line: dict[str, Any] | str) -> Listing:
    fields = {"id": line} if isinstance(line, str) else line
    blank = vars(Listing(""))
    for name, value in fields.items():
        if name not in blank:
            raise ValueError(f"{fields.get('id')} has {name}; the fields are {', '.join(blank)}")
        if not isinstance(value, int | float if name == "hours" else type(blank[name])):
            raise ValueError(f"{fields.get('id')} has the wrong kind of value for {name}")
    if "id" not in fields:
        raise ValueError("a lesson's line has no id")
    return Listing(**fields)
