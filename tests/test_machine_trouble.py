"""A verdict depends on the submission and the tests, and not on the machine."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import psutil
import pytest
from nbformat.v4 import new_code_cell

from mlbyhand.grading.sandbox.mark_script import mark_script
from mlbyhand.grading.sandbox.protocol import Script
from mlbyhand.grading.sandbox.submission_run import MachineTrouble
from mlbyhand.marking.records import Case, Key
from tests.support.lessons import solved
from tests.support.marking import confined_launcher, lost, marked

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="sends Linux's signals")

KEY = Key("answer", 1, [Case("", {}, 42)], [Case("again.", {}, 42)], seconds=0.5)
# It leaves a file, so that the test knows when to interfere.
BUSY = """
import os
def work(seconds=0.2):
    open("working", "w").close()
    end = os.times().user + seconds
    while os.times().user < end:
        sum(range(10_000))
    return 42
"""
PLACES = {
    "an exercise": Script([BUSY, "def answer(): return work()"]),
    "a statement": Script([BUSY, "value = work()", "def answer(): return value"]),
}


@pytest.fixture(scope="module")
def own_launcher():
    with confined_launcher() as opened:
        yield opened


@contextlib.contextmanager
def meddling(launcher, action, times=1):
    """Calls `action` with the working child, in another thread. Fails if it never got to."""
    done, finished = [], threading.Event()
    flag = launcher.scratch / "working"
    flag.unlink(missing_ok=True)

    def meddle():
        while len(done) < times and not finished.wait(0.002):
            with contextlib.suppress(FileNotFoundError, psutil.Error):
                flag.unlink()
                action(psutil.Process(launcher._pid))
                done.append(True)

    thread = threading.Thread(target=meddle)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
    assert done


def passes(launcher, script, key=KEY):
    result = mark_script(launcher, script, [key])
    return result.verdicts[key.name].passed and not result.cell_errors


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT", "SIGSEGV"])
def test_a_child_that_is_killed_from_outside_is_run_again(own_launcher, place, name):
    with meddling(own_launcher, lambda child: child.send_signal(getattr(signal, name))):
        assert passes(own_launcher, PLACES[place])


def test_the_process_that_starts_children_is_replaced(own_launcher):
    with meddling(own_launcher, lambda child: child.parent().kill()):
        assert passes(own_launcher, PLACES["an exercise"])


@pytest.mark.slow
def test_trouble_that_persists_is_not_blamed_on_the_student(own_launcher):
    slow = Script([BUSY, "def answer(): return work(5)"])
    with (
        meddling(own_launcher, psutil.Process.kill, times=99),
        pytest.raises(MachineTrouble, match="ended by SIGKILL"),
    ):
        passes(own_launcher, slow, replace(KEY, seconds=9))
    assert passes(own_launcher, PLACES["an exercise"])


@pytest.mark.slow
def test_a_suspended_child_loses_no_time(own_launcher):
    def suspend(child):
        child.suspend()
        time.sleep(8)  # over five times its limit, with the second of grace
        child.resume()

    with meddling(own_launcher, suspend):
        assert passes(own_launcher, PLACES["an exercise"])


@pytest.mark.slow
def test_a_suspended_judge_blames_no_statement_for_those_that_ran_meanwhile(tmp_path):
    script = """
import os, signal, threading
from tests.test_machine_trouble import *
from mlbyhand.grading.sandbox import submission_run
submission_run.STATEMENT_SECONDS = 0.5
def suspend(_):
    time.sleep(0.1)
    os.kill(os.getpid(), signal.SIGSTOP)
with confined_launcher() as launcher, meddling(launcher, suspend):
    assert passes(launcher, Script([BUSY, *["work()"] * 6, "def answer(): return 42"]))
"""
    with psutil.Popen([sys.executable, "-c", script]) as judge:
        while judge.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE):
            time.sleep(0.02)
        time.sleep(3)
        judge.resume()
    assert judge.returncode == 0


def test_a_busy_core_fails_no_slow_right_answer_and_spares_no_endless_loop(own_launcher):
    core = {min(os.sched_getaffinity(0))}
    spin = ["sh", "-c", "while :; do :; done"]
    hogs = [
        subprocess.Popen(spin, preexec_fn=lambda: os.sched_setaffinity(0, core)) for _ in range(11)
    ]
    try:
        key = replace(KEY, hidden=[])
        with meddling(own_launcher, lambda child: child.cpu_affinity(list(core))):
            assert passes(own_launcher, Script([BUSY, "def answer(): return work(0.3)"]), key)
        endless = Script([BUSY, "def answer(): return work(1e9)"])
        assert mark_script(own_launcher, endless, [key]).verdicts["answer"].mistake == "too_slow"
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


@pytest.mark.slow
def test_code_that_waits_for_ever_is_the_students_fault(own_launcher):
    waiting = Script(["import threading", "def answer(): threading.Event().wait()"])
    result = mark_script(own_launcher, waiting, [replace(KEY, seconds=0.05)])
    assert result.verdicts["answer"].mistake == "too_slow"


def test_cells_that_nearly_fill_memory_leave_room_for_the_exercises(own_launcher):
    notebook = solved("02_knn")
    hoard = "kept = []\ntry:\n    while True: kept.append(np.empty(2**20, 'u1'))\nexcept MemoryError: pass"
    notebook.cells.append(new_code_cell(hoard))
    assert lost(marked(own_launcher, "02_knn", notebook)) == {}


def test_code_that_draws_random_numbers_gets_the_same_verdict_every_time(own_launcher, launcher):
    draws = "random.random(), np.random.rand(), np.random.default_rng().random()"
    script = Script([f"import random\ndef answer(): raise ValueError({draws})"])
    first, *others = (mark_script(n, script, [KEY]) for n in (own_launcher, own_launcher, launcher))
    assert "ValueError: (0." in dict(first.verdicts["answer"].evidence)["Error"]
    assert others == [first, first]
