"""Read an answer without running it: for borrowed code, and for causes elsewhere in the notebook."""

from collections.abc import Iterator

import numpy as np

from mlbyhand.marking.history import History, history_of
from mlbyhand.marking.libraries import borrowings
from mlbyhand.marking.reach import home_of
from mlbyhand.marking.records import Event, Inspection, Outcome
from mlbyhand.marking.student_code import Namespace, globals_read

_MOST_NOTES = 3


def inspect_answer(namespace: Namespace, request: Inspection) -> Outcome:
    """BORROWED; RAISED, if the answer's own cell failed; or RETURNED.

    The value is a list of notes, which may explain a failure.
    """
    for use, what in borrowings(namespace, request):
        error = f"Your code uses `{use.spelling}`, {what}."
        if not use.code:
            origin, title = home_of(use.value), getattr(use.value, "__name__", "function")
            error = (
                f"`{request.name}` now stands for {origin.partition('.')[0]}'s `{title}`, {what}. If "
                "an import has replaced your own function, import it under another name."
            )
        return Outcome(Event.BORROWED, [], error, use.function, use.line)
    history = history_of(namespace)
    notes = list(_causes(request, namespace, history))[:_MOST_NOTES]
    if fault := history.faults.get(request.name):
        return Outcome(Event.RAISED, notes, fault.error, line=fault.line)
    return Outcome(Event.RETURNED, notes)


def _causes(request: Inspection, namespace: Namespace, history: History) -> Iterator[str]:
    own = history.bindings.get(request.name, [])
    if len({binding.source for binding in own}) > 1:
        yield (
            f"`{request.name}` is defined more than once. The last counts, which is in code cell "
            f"{own[-1].cell}."
        )

    def was_set_again(name: str) -> bool:
        bindings = history.bindings.get(name, [])
        is_later = bool(own and bindings) and bindings[-1].order > own[-1].order
        return is_later and len({binding.source for binding in bindings}) > 1

    def is_suspect(name: str) -> bool:
        is_array = isinstance(namespace.get(name), np.ndarray)
        return name not in request.helpers and (
            is_array or name in history.faults or was_set_again(name)
        )

    for name in globals_read(request.name, namespace, is_suspect):
        if fault := history.faults.get(name):
            place = f", at {fault.line}" if fault.line else ""
            yield f"Your code needs `{name}`, but the code that sets it failed{place}. {fault.error}"
        elif was_set_again(name):
            last = history.bindings[name][-1]
            yield (
                f"Your code reads the notebook's `{name}`, which code cell {last.cell} sets again "
                f"further down: `{last.source.splitlines()[0].strip()}`. Grading runs the whole "
                "notebook first. Rename one of them, or set it inside your function."
            )
        else:
            yield f"Your code reads the notebook's `{name}`. Did you mean one of its arguments?"
