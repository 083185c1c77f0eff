"""What a notebook's statements did to its names: the causes that lie outside an answer's code."""

import ast
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mlbyhand.marking.student_code import Namespace, describe_error, line_description

_VARIABLE = "_mlbyhand_history"
_DEFINED = re.compile(r"^(?:[ \t]*(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Fault(NamedTuple):
    error: str
    line: str


class Binding(NamedTuple):
    order: int
    cell: int
    source: str


class History:
    def __init__(self) -> None:
        self.faults: dict[str, Fault] = {}  # why a name did not get its latest value
        self.bindings: dict[str, list[Binding]] = defaultdict(list)
        self._order = itertools.count()

    def note_success(self, node: ast.stmt) -> None:
        # A blank copy of an exercise does not make up for an attempt that failed.
        if self.faults and not count_blanks(node):
            for name in names_bound(node):
                self.faults.pop(name, None)

    def note_binding(self, node: ast.stmt, cell: int, lines: list[str]) -> None:
        """Only for a run from top to bottom. At the keyboard, defining a name again is routine."""
        binding = Binding(next(self._order), cell, "\n".join(lines))
        for name in names_bound(node):
            self.bindings[name].append(binding)

    def note_failure(self, names: Iterable[str], fault: Fault) -> None:
        self.faults |= dict.fromkeys(names, fault)

    def note_unreadable(self, source: str, error: BaseException) -> None:
        names = ("".join(groups) for groups in _DEFINED.findall(source))
        self.note_failure(names, fault_in(source, error, getattr(error, "lineno", None) or 0))


def history_of(namespace: Namespace) -> History:
    history = namespace.get(_VARIABLE)
    if not isinstance(history, History):
        history = namespace[_VARIABLE] = History()
    return history


def fault_in(source: str, error: BaseException, number: int) -> Fault:
    text = "".join(source.split("\n")[number - 1 : number])
    return Fault(describe_error(error), line_description(number, text))


def names_bound(node: ast.AST) -> Iterator[str]:
    """The notebook's names that a statement sets or deletes."""
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            yield node.name
        case ast.alias():
            yield (node.asname or node.name).partition(".")[0]
        case ast.Name() if not isinstance(node.ctx, ast.Load):
            yield node.id
        case ast.Expr():
            return
        case ast.Assign():
            for target in node.targets:
                yield from names_bound(target)
        case _ if not isinstance(node, _OWN_SCOPE):
            for child in ast.iter_child_nodes(node):
                yield from names_bound(child)


def count_blanks(node: ast.stmt) -> int:
    """How many of an exercise's places for an answer are still empty in this statement."""
    match node:
        case ast.Assign([ast.Name()], ast.Constant(value)):
            return int(value is ...)
        case ast.ClassDef():
            return sum(map(count_blanks, node.body))
        case ast.FunctionDef():
            for place, part in enumerate(node.body):
                if isinstance(part, ast.Raise) and "NotImplementedError" in ast.unparse(part):
                    earlier = (inner for above in node.body[:place] for inner in ast.walk(above))
                    return int(not any(isinstance(inner, ast.Return) for inner in earlier))
    return 0
