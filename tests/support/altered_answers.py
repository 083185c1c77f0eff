"""Small alterations of a bank's answers, and how they fare on its public and hidden cases."""

import ast
import inspect
import signal
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from mlbyhand.marking import alterations
from mlbyhand.marking.compare import is_right
from mlbyhand.marking.limits import OutOfTime
from mlbyhand.marking.mark import outcomes_on
from mlbyhand.marking.observe import observe
from mlbyhand.marking.records import Case, Event, Outcome
from tests.support.lessons import SECRETS, answers, bank, keys

RULES = [
    rule
    for name, rule in inspect.getmembers(alterations, inspect.isfunction)
    if list(inspect.signature(rule).parameters)[:1] == ["node"] and not name.startswith("_")
]
REFERENCE = "reference"
# An altered answer may take this many times as long as the reference, and some seconds more.
_SLOWER, _PUBLIC_SECONDS, _HIDDEN_SECONDS = 10, 0.01, 0.5


class Altered(NamedTuple):
    answer: str  # the reference, or the name of a variant or a mistake
    rule: str
    line: int
    source: str


def written_answers(lesson, exercise) -> dict[str, str]:
    """The source of the reference, of each right variant and of each named mistake."""
    rewrites = exercise.variants + exercise.mistakes
    sources = {each.name: bank(lesson).answer_source(exercise, each) for each in rewrites}
    return {REFERENCE: bank(lesson).reference.definition(exercise.name)} | sources


def altered(answer, source, rules=RULES, wanted=lambda: True) -> Iterator[Altered]:
    tree = ast.parse(source)
    names = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    found = [n.arg for n in ast.walk(tree) if isinstance(n, ast.arg)] + [n.id for n in names]
    variables = [name for name in dict.fromkeys(found) if name != "_"]
    for rule in rules:
        for line in alterations.altering(tree, rule, variables):
            if wanted():
                yield Altered(answer, rule.__name__, line, ast.unparse(tree))


class Trials:
    """Runs answers to one exercise, starting with the case that last caught one."""

    def __init__(self, lesson, name):
        self._namespace, self._key = answers(lesson), keys(lesson)[name]
        self._lesson = lesson
        self._public = [self._with_limit(case, _PUBLIC_SECONDS) for case in self._key.public]

    @cached_property
    def _hidden(self):
        drawn = [keys(self._lesson, secret)[self._key.name].hidden for secret in SECRETS[:2]]
        return [self._with_limit(case, _HIDDEN_SECONDS) for cases in drawn for case in cases]

    def passes_public(self, source) -> bool:
        return not self._failure(source, self._public)

    def hidden_failure(self, source) -> str:
        """What the hidden case that it fails is about; empty if it fails none."""
        return self._failure(source, self._hidden)

    def _with_limit(self, case, spare) -> tuple[Case, float]:
        start = time.process_time()
        self._outcome(self._namespace, case, self._key.seconds)
        return case, min(self._key.seconds, _SLOWER * (time.process_time() - start) + spare)

    def _failure(self, source, cases) -> str:
        namespace = dict(self._namespace)
        try:
            exec(source, namespace)
        except Exception:
            return "it cannot be defined"
        for place, (case, seconds) in enumerate(cases):
            outcome = self._outcome(namespace, case, seconds)
            if not is_right(outcome, case.expected, self._key):
                cases.insert(0, cases.pop(place))
                return case.about + (
                    "" if outcome.event == Event.RETURNED else f" ({outcome.event})"
                )
        return ""

    def _outcome(self, namespace, case, seconds) -> Outcome:
        hasty = replace(self._key, seconds=seconds)
        return outcomes_on(hasty, [case], partial(observe, namespace), {})[0]


def run_with_alarm(action, seconds):
    """In place of `run_limited`, whose thread costs as much as a trial and stops a loop late."""

    def stop(_signal, _frame):
        raise OutOfTime

    signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return action()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
