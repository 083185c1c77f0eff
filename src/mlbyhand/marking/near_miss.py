"""Find the line at fault in code that no named mistake explains.

Small alterations of the student's own function are tried on the public cases. One that passes
says where the slip is, and of what kind. The alteration itself is left for the student to find.
"""

import ast
import json
import linecache
import pickle
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from mlbyhand.marking import alterations
from mlbyhand.marking.compare import is_right
from mlbyhand.marking.mark import outcomes_on
from mlbyhand.marking.observe import observe
from mlbyhand.marking.records import Case, Key, Verdict
from mlbyhand.marking.student_code import Namespace, functions_used
from mlbyhand.marking.verdicts import BORROWED, CELL_FAILED, NAME_REUSED, WRONG_HELPER

SEARCH_SECONDS = 1.5
_TRIAL_SECONDS = 0.04
_MOST_LINES = 3

# The likeliest and most specific first: the search ends at the first kind that mends the code.
_KINDS = (
    (alterations.signs, "a sign is wrong"),
    (alterations.comparisons, "a comparison is the wrong one"),
    (alterations.axes, "a sum, maximum or the like has the wrong `axis` or `keepdims`"),
    (alterations.extras, "something is there that should not be"),
    (alterations.functions, "one function has been taken for a similar one"),
    (alterations.operators, "an operator is the wrong one"),
    (alterations.brackets, "brackets are missing or in the wrong place"),
    (alterations.orders, "two things are in each other's places"),
    (alterations.totals, "`=` and `+=` have been mixed up"),
    (alterations.indents, "a line is on the wrong side of a loop or an `if`"),
    (alterations.numbers, "a number is wrong"),
    (alterations.bounds, "an index or a range is off by one"),
    (alterations.names, "one variable is used in place of another"),
    (alterations.transposes, "an array is the wrong way round"),
    (alterations.steps, "a step is missing, such as a square, a root, a log or a sum"),
    (alterations.factors, "a factor, a term or a minus sign is missing"),
)


FAULTS = [fault for _, fault in _KINDS]
# These say what to do already, or cannot be mended by one small change.
_EXPLAINED = {
    *(WRONG_HELPER, NAME_REUSED, BORROWED, CELL_FAILED, "unfinished", "returned_none"),
    *("changed_input", "python_loop", "not_differentiable", "not_installed", "undefined_name"),
    *("too_slow", "out_of_memory", "exited", "crashed"),
}


class NearMiss(NamedTuple):
    fault: str
    lines: list[tuple[int, str]]  # number and text; a change to any one would do

    @property
    def lead(self) -> str:
        return f"One small change would pass every public case. It looks as if {self.fault}:"

    @property
    def places(self) -> str:
        return "\nor ".join(f"line {n}: {text}" for n, text in self.lines[:_MOST_LINES])

    @property
    def evidence(self) -> tuple[str, str]:
        return "Line at fault", f"{self.lead.replace('`', '')}\n{self.places}"


def is_worth_searching(verdict: Verdict, key: Key) -> bool:
    """For code that fails a public case, when nothing more telling has been said."""
    explained = _EXPLAINED | {mistake.name for mistake in key.mistakes}
    fails_in_public = "Expected" in dict(verdict.evidence)
    return fails_in_public and verdict.mistake not in explained


def defining_cell(name: str, namespace: Namespace) -> str:
    functions = list(functions_used(name, namespace).values())
    return "".join(linecache.getlines(functions[0].__code__.co_filename)) if functions else ""


def find_near_miss(key: Key, cell: str, namespace: Namespace) -> NearMiss | None:
    """`cell` is the source that defines the answer. Altered code may exhaust memory in a step
    that cannot be interrupted, so call this only in a process that may be killed."""
    named = [node for node in ast.parse(cell).body if getattr(node, "name", "") == key.name]
    if not named:
        return None
    definition, lines = named[-1], cell.split("\n")
    variables = _variables(definition)
    hasty, cases = replace(key, seconds=_TRIAL_SECONDS), list(key.public)
    deadline = time.process_time() + SEARCH_SECONDS
    for rule, fault in _KINDS:
        numbers = set()
        for number in alterations.altering(definition, rule, variables):
            if time.process_time() > deadline:
                break
            if number not in numbers and _passes(definition, hasty, cases, namespace):
                numbers.add(number)
        if numbers:
            return NearMiss(fault, [(n, lines[n - 1].strip()) for n in sorted(numbers)])
    return None


def _variables(definition: ast.stmt) -> list[str]:
    nodes = list(ast.walk(definition))
    assigned = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    found = [n.arg for n in nodes if isinstance(n, ast.arg)] + assigned
    return [name for name in dict.fromkeys(found) if name != "_"]


def _passes(definition: ast.stmt, key: Key, cases: list[Case], namespace: Namespace) -> bool:
    """Moves the case that fails to the front of `cases`, since it will probably fail the next."""
    trial = dict(namespace)
    try:
        exec(ast.unparse(definition), trial)
    except Exception:
        return False
    for place, case in enumerate(cases):
        (outcome,) = outcomes_on(key, [case], partial(observe, trial), {})
        if not is_right(outcome, case.expected, key):
            cases.insert(0, cases.pop(place))
            return False
    return True


if __name__ == "__main__":
    job, report = map(Path, sys.argv[1:])
    report.write_text(json.dumps(find_near_miss(*pickle.loads(job.read_bytes()))))
