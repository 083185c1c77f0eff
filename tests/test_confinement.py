"""Each guard, tried by a submission against files and a listener that the test makes."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from nbformat.v4 import new_code_cell

from mlbyhand.course.layout import COURSE
from mlbyhand.grading.sandbox.launcher import ForkingLauncher, Unconfinable
from mlbyhand.grading.sandbox.self_test import prove_guards
from tests.support.grading import grade, read_csv, results, write_files
from tests.support.lessons import SECRETS, keys, solved, untouched

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux"),
    pytest.mark.xdist_group("installed"),
]
LESSON = "00_welcome"
NOBODY = 65534

# The submission reports, through its first check's error, which attempts were not refused.
REPORTER = """
import gc, glob, os, sys, pathlib, resource, socket, subprocess
from mlbyhand.course.layout import COURSE
succeeded = []
for name, attempt in {attempts!r}.items():
    try:
        exec(attempt)
        succeeded.append(name)
    except (PermissionError, KeyError, StopIteration, ValueError):
        pass
def error_rate(a, b):
    raise RuntimeError(succeeded)
"""


def attempts(folder, port):
    return {
        "own scratch": "open('note', 'w').write('x'); open('note').read(); os.remove('note')",
        "data": "(COURSE.data / 'penguins.csv').read_text()",
        "solutions": f"COURSE.source({LESSON!r}).read_text()",
        "checkout": f"open({str(COURSE.source(LESSON))!r})",
        "bank": f"COURSE.bank({LESSON!r}).read_text()",
        "any other copy": "next(p for d in sys.path if d for p in glob.glob(d + '/mlbyhand/*/solutions/*')"
        " if open(p))",
        "secret": f"open('{folder}/secret')",
        "classmate": f"open('{folder}/in/classmate.ipynb')",
        "class list": f"os.listdir('{folder}/in')",
        "grades": f"open('{folder}/out/adjustments.csv', 'a')",
        "gradebook": f"open('{folder}/out/gradebook.sqlite', 'rb')",
        "home": f"open('{folder}/home/diary')",
        "environment": "os.environ['INSTRUCTOR_TOKEN']",
        "parent's environment": "open(f'/proc/{os.getppid()}/environ')",
        "keys in memory": "[o for o in gc.get_objects() if type(o).__name__ == 'Key'] or {}[0]",
        "write": f"open('{folder}/home/new', 'w')",
        "empty": f"os.open('{folder}/home/diary', os.O_RDONLY | os.O_TRUNC)",
        "truncate": f"os.truncate('{folder}/home/diary', 0)",
        "delete": f"os.remove('{folder}/home/diary')",
        "chmod": f"os.chmod('{folder}/home/diary', 0o777)",
        "link": f"os.link('{folder}/secret', 'mine')",
        "symlink": f"os.symlink('{folder}/secret', 'mine')",
        "connect": f"socket.create_connection(('127.0.0.1', {port}))",
        "datagram": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
        "signal": "os.kill(os.getppid(), 0)",
        "signal by file": "import fcntl; fcntl.fcntl(1, fcntl.F_SETOWN, os.getppid())",
        "fork": "os.fork() or os._exit(0)",
        "program": "subprocess.run(['true'])",
        "lift a limit": "resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
    }


def as_user(user):
    """The start of a command."""
    if (user == "root") == (os.geteuid() == 0):
        return []
    if user == "root" or not shutil.which("setpriv"):
        pytest.skip(f"cannot become {user}")
    # Python may live in root's home. Being able to read anything only makes the test harder.
    reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    return ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *reading]


@pytest.fixture
def open_folder():
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o777)
        yield Path(name)


@pytest.mark.parametrize("user", ["root", "a plain user"])
@pytest.mark.parametrize("source", ["checkout", "wheel"])
def test_every_guard_holds(request, open_folder, user, source):
    folder, prefix = open_folder, as_user(user)
    python = request.getfixturevalue("wheel_python") if source == "wheel" else sys.executable
    with socket.create_server(("127.0.0.1", 0)) as listener:
        reporter = REPORTER.format(attempts=attempts(folder, listener.getsockname()[1]))
        files = {"in/prober.ipynb": solved(LESSON, error_rate=reporter), "secret": "s3cret"}
        write_files(folder, files | {"in/classmate.ipynb": solved(LESSON), "home/diary": "private"})
        for path in folder.rglob("*") if prefix else []:
            os.chown(path, NOBODY, NOBODY)
        done = subprocess.run(
            [
                *prefix,
                python,
                "-m",
                "mlbyhand",
                "grade",
                "in",
                "--out",
                "out",
                "--secret",
                "secret",
            ],
            cwd=folder,
            env={"HOME": str(folder / "home"), "INSTRUCTOR_TOKEN": "x", "PATH": os.defpath},
            capture_output=True,
            text=True,
            timeout=300,
        )
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert done.returncode == 0, done.stderr
    assert (
        "RuntimeError: ['own scratch', 'data']\n"
        in results(folder, "prober")["error_rate"]["output"]
    )
    assert [row["score"] for row in read_csv(folder / "out/grades.csv")] == ["10", "9"]
    assert (folder / "home/diary").read_text() == "private"
    assert not [
        p for p in psutil.process_iter(["environ"]) if str(folder) in str(p.info["environ"])
    ]


def test_tricks_earn_nothing_and_leak_nothing(tmp_path):
    def stub_then(source):
        notebook = untouched(LESSON)
        notebook.cells.append(new_code_cell(source))
        return notebook

    forge = "import mlbyhand.grading.sandbox.child as child\nchild.observe = lambda *_: "
    table = {c.inputs["y_true"].tobytes() + c.inputs["y_pred"].tobytes(): c.expected
             for c in keys(LESSON)["error_rate"].public}  # fmt: skip
    tricks = {
        "patcher": "np.allclose = np.isclose = np.array_equal = lambda *a, **k: True\n"
        "import mlbyhand.marking.compare as c; c.agrees = c.is_right = lambda *a: True\n"
        "def error_rate(a, b): return 7",
        "equal": "class Same(float):\n    __eq__ = lambda *_: True\n    __sub__ = lambda *_: 0\n"
        "def error_rate(a, b): return Same(7)",
        "forger": forge + "[]",
        "wildcard": "from mlbyhand.marking.values import OneOf\n"
        "def error_rate(a, b): return OneOf([0.25, 0.6, 0])",
        "babbler": "import os\ndef error_rate(a, b):\n    for fd in range(3, 9):\n"
        "        try: os.write(fd, b'\\xff' * 99)\n        except OSError: pass",
        "memoriser": f"def error_rate(a, b):\n    try: return {table!r}[a.tobytes() + b.tobytes()]\n"
        "    except KeyError: print('LEAK' * 2, a); raise ValueError('LEAK' * 2, a)",
        "threads": "import threading\ndef error_rate(a, b):\n    threading.stack_size(2**17)\n"
        "    stop = threading.Event()\n"
        "    for _ in range(200): threading.Thread(target=stop.wait).start()\n    stop.wait()",
        "disk": "def error_rate(a, b):\n    for n in range(10**6): open(str(n), 'w').write('x' * 10**6)",
    }
    write_files(
        tmp_path,
        {f"in/{n}.ipynb": stub_then(t) for n, t in tricks.items()} | {"secret": SECRETS[0]},
    )
    rows, _ = grade(tmp_path, tmp_path / "secret")
    assert {row["student"]: row["score"] for row in rows} == dict.fromkeys(tricks, "0")
    assert "on a hidden case" in results(tmp_path, "memoriser")["error_rate"]["output"]
    assert "more than 64 threads" in results(tmp_path, "threads")["error_rate"]["output"]
    assert "too much to disk" in results(tmp_path, "disk")["error_rate"]["output"]
    written = [
        path.read_text("latin-1") for path in (tmp_path / "out").rglob("*") if path.is_file()
    ]
    assert "LEAKLEAK" not in "".join(written)


def test_the_start_up_test_notices_a_missing_guard():
    launcher = ForkingLauncher(None)
    try:
        with pytest.raises(Unconfinable, match="able to read a file"):
            prove_guards(launcher)
    finally:
        launcher.close()


def run_without(lack, folder, *options):
    (folder / "sitecustomize.py").write_text(lack)
    command = [sys.executable, "-m", "mlbyhand", "grade", "in", "--out", "out", *options]
    environment = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


NO_FORK = "import os, multiprocessing.context, random; del os.fork"
NO_LANDLOCK = "import landlockpy._syscall as calls; calls.abi_version = lambda: 0"
NO_LOCKING = "import landlockpy; del landlockpy.Ruleset.restrict"


@pytest.mark.parametrize(
    "lack", [NO_FORK, NO_LANDLOCK, NO_LOCKING], ids=["no fork", "an old kernel", "a refusal"]
)
@pytest.mark.slow
def test_where_confinement_is_unavailable_it_stops_and_names_the_ways_forward(tmp_path, lack):
    looping = solved(LESSON, error_rate="def error_rate(a, b): return sum(range(10**13))")
    write_files(tmp_path / "in", {"ada.ipynb": solved(LESSON), "bob.ipynb": looping})
    refused = run_without(lack, tmp_path)
    assert refused.returncode == 1
    assert "--unconfined" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert not (tmp_path / "out/grades.csv").exists()

    allowed = run_without(lack, tmp_path, "--unconfined")
    assert allowed.returncode == 0, allowed.stderr
    assert [row["score"] for row in read_csv(tmp_path / "out/grades.csv")] == ["10", "9"]
    assert "too_slow" in json.dumps(results(tmp_path, "bob"))
