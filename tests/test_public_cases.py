"""Code that passes a check is right, as far as small alterations of the banks' answers can show."""

import re
import subprocess
import sys

import pytest

from mlbyhand.course.layout import COURSE
from tests.support.lessons import LESSONS

pytestmark = pytest.mark.slow


def test_an_alteration_that_passes_the_public_cases_passes_the_hidden_ones():
    # In a process of its own, which caps the memory that altered code can take.
    command = [sys.executable, "-m", "scripts.mutate", "--sample"]
    run = subprocess.run(command, cwd=COURSE.root, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout + run.stderr
    assert int(re.search(r"^0 of (\d+) altered answers", run.stdout, re.MULTILINE)[1]) > 100 * len(
        LESSONS
    )
