"""Remember the cells that stop with an error, so that a check can name that as the cause."""

import ast
import traceback
from typing import Any

from IPython.core.getipython import get_ipython

from mlbyhand.marking.history import fault_in, history_of, names_bound
from mlbyhand.marking.student_code import Namespace


def watch_cells(namespace: Namespace) -> None:
    shell = get_ipython()
    if shell and shell.user_ns is namespace:
        shell.events.register("post_run_cell", _after_cell)  # once, however often it is asked


def _after_cell(result: Any) -> None:
    shell: Any = get_ipython()
    history = history_of(shell.user_ns)
    if not result or (result.success and not history.faults):
        return
    source, error = result.info.raw_cell, result.error_in_exec
    try:
        source = shell.transform_cell(source)
        statements = ast.parse(source).body
    except (SyntaxError, ValueError) as unreadable:
        history.note_unreadable(source, unreadable)
        return
    number = _line_reached(result, shell.user_ns)
    for node in statements:
        if result.success or (node.end_lineno or 0) < number:
            history.note_success(node)
        elif not isinstance(error, KeyboardInterrupt):
            fault = fault_in(source, error or result.error_before_exec, number)
            history.note_failure(names_bound(node), fault)


def _line_reached(result: Any, namespace: Namespace) -> int:
    if result.error_in_exec is None:
        return getattr(result.error_before_exec, "lineno", None) or 0
    frames = traceback.walk_tb(result.error_in_exec.__traceback__)
    return next((number for frame, number in frames if frame.f_globals is namespace), 0)
