"""Look into a student's code: the line that it stopped on, and the functions that it uses."""

import dis
import linecache
import re
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from types import CodeType, FrameType, FunctionType
from typing import Any, cast

Namespace = dict[str, Any]

LINE_DESCRIPTION = re.compile(r"line \d{1,5} of its cell: (?P<text>.*)")
LOOP_REPEATS = 50  # a line that runs more often than this is in a loop over the data


def describe_line(code: CodeType, number: int) -> str:
    return line_description(number, linecache.getline(code.co_filename, number))


def line_description(number: int, text: str) -> str:
    return f"line {number} of its cell: {text.strip()}" if text.strip() else ""


def describe_error(error: BaseException) -> str:
    """Without memory addresses, so that the same fault always reads the same."""
    text = traceback.format_exception_only(error)[-1].strip()[:500]
    return re.sub(r" at 0x[0-9a-fA-F]+", "", text)


def last_own_line(error: BaseException, namespace: Namespace) -> tuple[str, str]:
    """The student's innermost function in the traceback of `error`, and its line."""
    frames = [(f, n) for f, n in traceback.walk_tb(error.__traceback__) if f.f_globals is namespace]
    if not frames:
        return "", ""
    frame, number = frames[-1]
    function = frame.f_code.co_qualname.split(".")[0]
    return function, describe_line(frame.f_code, number or frame.f_code.co_firstlineno)


def code_objects(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_objects(constant)


def functions_used(name: str, namespace: Namespace) -> dict[str, FunctionType]:
    """`name` and each of the notebook's functions that it can reach, with classes' methods."""
    found: dict[str, FunctionType] = {}
    waiting = [name]
    while waiting:
        candidate = waiting.pop()
        value = namespace.get(candidate)
        members = {candidate: value}
        if isinstance(value, type):
            members = {f"{candidate}.{method}": item for method, item in vars(value).items()}
        for title, member in members.items():
            own = isinstance(member, FunctionType) and member.__globals__ is namespace
            if own and title not in found:
                found[title] = cast(FunctionType, member)
                for code in code_objects(found[title].__code__):
                    waiting += code.co_names
    return found


def globals_read(name: str, namespace: Namespace, wanted: Callable[[str], bool]) -> list[str]:
    """Those of the notebook's names that are `wanted` and that the function `name` reads."""
    read = {
        instruction.argval
        for function in functions_used(name, namespace).values()
        for code in code_objects(function.__code__)
        if any(map(wanted, code.co_names))  # seldom, and disassembling is slow
        for instruction in dis.get_instructions(code)
        if instruction.opname == "LOAD_GLOBAL"
    }
    return sorted(filter(wanted, read - {name}))


class Tracer:
    """For `sys.settrace`: notes whether Python looped and, if not, where a function returned."""

    def __init__(self, function: Any, namespace: Namespace) -> None:
        self.return_line = ""
        self._namespace = namespace
        self._code = getattr(function, "__code__", None)
        self._visits: Counter[tuple[CodeType, int]] = Counter()
        self.looped = False

    def __call__(self, frame: FrameType, event: str, _: Any) -> "Tracer | None":
        if frame.f_globals is not self._namespace:
            return None
        if event == "line":
            self._visits[frame.f_code, frame.f_lineno] += 1
            if self._visits[frame.f_code, frame.f_lineno] > LOOP_REPEATS:
                self.looped = True
                sys.settrace(None)  # a traced loop is several times slower
        elif event == "return" and frame.f_code is self._code:
            self.return_line = describe_line(frame.f_code, frame.f_lineno)
        return self
