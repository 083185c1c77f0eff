"""Mark code as `mlbyhand grade` does, without the files around it."""

import contextlib
import sys

from mlbyhand.course.saved_notebook import parse_notebook
from mlbyhand.grading.sandbox.launcher import open_launcher
from mlbyhand.grading.sandbox.mark_script import mark_script
from mlbyhand.grading.submission import script_of
from tests.support.grading import as_bytes
from tests.support.lessons import SECRETS, keys


@contextlib.contextmanager
def confined_launcher():
    with contextlib.closing(open_launcher([] if sys.platform == "linux" else None)) as launcher:
        yield launcher


def marked(launcher, lesson, notebook):
    script = script_of(parse_notebook(as_bytes(notebook)))
    return mark_script(launcher, script, list(keys(lesson, SECRETS[0]).values()))


def lost(result):
    return {name: verdict for name, verdict in result.verdicts.items() if not verdict.passed}
