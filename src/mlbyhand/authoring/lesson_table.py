"""The README's table of lessons, made from the outline."""

import re

from mlbyhand.course.index import Entry
from mlbyhand.course.outline import Part

_HEADING = "| | Lesson | You write | You watch |\n|---|---|---|---|\n"
_TABLE = re.compile(re.escape(_HEADING) + r"(?:\|.*\n)*")


def with_lesson_table(readme: str, parts: list[Part], index: dict[str, Entry]) -> str:
    rows = []
    for part in parts:
        rows.append(["", f"**{part.name}**", "", ""])
        for lesson in part.lessons:
            link = f"[{index[lesson.id].title}](notebooks/{lesson.id}.ipynb)"
            rows.append([lesson.number, link, lesson.writes, lesson.watches])
    lines = ("| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |\n" for row in rows)
    return _TABLE.sub(lambda _: _HEADING + "".join(lines), readme, count=1)
