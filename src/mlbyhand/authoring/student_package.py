"""Copy the part of this package that a student's kernel needs, and the data for some lessons."""

import ast
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from mlbyhand.course.layout import PACKAGE, Course, module_file
from mlbyhand.course.reference import Reference

_STUDENT_SIDE = ("marking", "course", "runtime", "classroom", "widgets", "lab_config")
_CREDITS = "LICENSES.md"


def copy_package(target: Path, also: Sequence[str] = ()) -> None:
    shutil.rmtree(target, ignore_errors=True)
    for name in (*_STUDENT_SIDE, *also):
        shutil.copytree(
            PACKAGE / name, target / name, ignore=shutil.ignore_patterns("__pycache__", ".*")
        )
    for module in PACKAGE.glob("*.py"):
        shutil.copy(module, target)


def copy_data(course: Course, lessons: list[str], target: Path) -> None:
    """The files whose names occur, in quotes, in the code that these lessons can reach."""
    code = "\n".join(_reachable_code(course.source(lesson)) for lesson in lessons)
    target.mkdir(parents=True, exist_ok=True)
    for path in set(course.data.iterdir()) - {course.recipes}:
        if re.search(rf"""["'/]{re.escape(path.name)}["'/]""", code):
            if path.is_dir():
                shutil.copytree(path, target / path.name, dirs_exist_ok=True)
            else:
                shutil.copy(path, target)
    credits = (course.data / _CREDITS).read_text(encoding="utf-8").splitlines(keepends=True)
    kept = [
        line
        for line in credits
        if not (row := re.match(r"\| `([^`]+)`", line)) or (target / row[1]).exists()
    ]
    (target / _CREDITS).write_text("".join(kept), encoding="utf-8")


def _reachable_code(source: Path) -> str:
    loaders = PACKAGE / "classroom" / "datasets.py"
    texts: dict[Path, str] = {}
    waiting = [source]
    while waiting:
        path = waiting.pop()
        if path.is_file() and path not in texts and path != loaders:
            texts[path] = path.read_text(encoding="utf-8")
            waiting += _imported_files(texts[path])
    code = "\n".join(texts.values())
    # Every lesson imports all the loaders, so take only those that it calls.
    return code + Reference(loaders).source(re.findall(r"(\w+)\(", code))


def _imported_files(code: str) -> list[Path]:
    files: list[Path] = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("mlbyhand."):
            modules = [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
            files += map(module_file, modules)
    return files
