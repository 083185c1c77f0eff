"""Write a file whole or not at all, so that a killed run leaves nothing half done."""

from collections.abc import Iterable
from pathlib import Path


def write_whole(path: Path, pieces: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.unfinished")  # the next run reuses what a kill left
    with unfinished.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.writelines(pieces)
    unfinished.replace(path)
