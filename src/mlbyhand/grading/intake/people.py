"""A student, as a layout or a roster describes one."""

import re
import unicodedata
from dataclasses import dataclass, fields, replace


@dataclass(frozen=True, slots=True)
class Person:
    label: str  # the `student` column
    name: str = ""
    email: str = ""
    login: str = ""
    number: str = ""  # the institution's
    canvas_id: str = ""
    moodle_id: str = ""

    def completed_by(self, other: "Person") -> "Person":
        gaps = [field.name for field in fields(self) if not getattr(self, field.name)]
        return replace(self, **{name: getattr(other, name) for name in gaps})


def squash(text: str) -> str:
    """Without case, accents, spaces, punctuation, or the leading zeros that spreadsheets drop."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(filter(str.isalnum, letters)).lstrip("0")


def spellings(name: str) -> list[str]:
    """Squashed, with the surname first or last, and of any number of words."""
    words = name.replace(",", " ").split()
    return list(filter(None, (squash("".join(words[n:] + words[:n])) for n in range(len(words)))))


def skeleton(text: str) -> str:
    """What is left of it after a spreadsheet has saved it, in whatever encoding."""
    return re.sub(r"[^ -~]|\?", "", text).lstrip("0")
