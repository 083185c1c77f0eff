"""Check a saved notebook in a process of its own: `python -m ... NOTEBOOK REPORT MODE NAME...`."""

import hashlib
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import CodeType

from mlbyhand.course.replay import STATEMENT_SECONDS, Replay
from mlbyhand.course.saved_notebook import read_notebook
from mlbyhand.course.shell import UnattendedShell
from mlbyhand.marking.limits import OutOfTime, run_limited
from mlbyhand.marking.records import Verdict
from mlbyhand.marking.student_code import Namespace, code_objects, functions_used
from mlbyhand.marking.values import plain, to_json
from mlbyhand.runtime.public_checks import library_caution, public_verdict

REPAIRING, PLAIN = "repairing", "plain"


@dataclass(frozen=True)
class AnswerState:
    verdict: Verdict
    fingerprint: str
    caution: str = ""


def answer_state(name: str, namespace: Namespace) -> AnswerState:
    """The fingerprint is empty for an undefined name, and ignores comments and line numbers."""
    verdict = public_verdict(name, namespace)
    if name not in namespace:
        return AnswerState(verdict, "")
    parts = [to_json(plain(namespace[name]))]
    for _, function in sorted(functions_used(name, namespace).items()):
        parts.append(to_json(plain(function.__defaults__)))
        for code in code_objects(function.__code__):
            constants = [plain(c) for c in code.co_consts if not isinstance(c, CodeType)]
            parts += [code.co_code.hex(), *code.co_names, to_json(constants)]
    fingerprint = hashlib.sha256("\n".join(parts).encode()).hexdigest()
    return AnswerState(verdict, fingerprint, library_caution(name, namespace))


def main(notebook: str, report: str, mode: str, *names: str) -> None:
    saved, replay = read_notebook(Path(notebook)), Replay(UnattendedShell.start(), mode != PLAIN)
    for statement in replay.statements(saved.code, saved.dormant):
        try:
            run_limited(partial(replay.run, statement), STATEMENT_SECONDS)
        except (OutOfTime, MemoryError):
            replay.leave_out(statement)
    replay.finish()
    states = {name: answer_state(name, replay.namespace) for name in names}
    Path(report).write_text(to_json([states, replay.repaired]))


if __name__ == "__main__":
    main(*sys.argv[1:])
