import contextlib
import os
import sqlite3
import subprocess
import sys

import pytest

from mlbyhand.course.layout import COURSE
from tests.support.environments import borrowing_environment
from tests.support.grading import write_files
from tests.support.lessons import LESSONS, SAMPLE
from tests.support.marking import confined_launcher
from tests.support.term import KNN, WELCOME, Instructor, notebook


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="run the slow tests too")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]


@pytest.fixture(scope="session", autouse=True)
def private_settings(tmp_path_factory):
    """Keep the tests away from the user's own secret and Jupyter settings."""
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("XDG_CONFIG_HOME", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"):
            patch.setenv(variable, str(tmp_path_factory.mktemp("settings")))
        patch.setenv("MLBYHAND_CACHE", str(tmp_path_factory.mktemp("keys")))
        patch.setenv("OPENBLAS_NUM_THREADS", "1")
        # nbgrader runs alembic, and Jupyter its kernel, by name.
        patch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
        yield


@pytest.fixture(scope="module", params=LESSONS)
def lesson(request):
    return request.param


@pytest.fixture(scope="module", params=SAMPLE)
def sampled(request):
    return request.param


@pytest.fixture(scope="session")
def secret_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("secret") / "secret"
    path.write_text("a secret for the tests\n")
    return path


@pytest.fixture(scope="session")
def wheel_python(tmp_path_factory):
    """An environment with the built wheel in it."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=COURSE.root, check=True, capture_output=True)
    python = borrowing_environment(folder / "env")
    install = [
        "--python",
        python,
        "install",
        "--ignore-installed",
        "--no-deps",
        "--no-index",
        *folder.glob("*.whl"),
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    return python


@pytest.fixture(scope="session")
def launcher():
    with confined_launcher() as opened:
        yield opened


@pytest.fixture(scope="session")
def remembered_marks(tmp_path_factory, secret_file):
    """A gradebook with no grades, and the marks of the usual notebooks, so that few need be run."""
    first = Instructor(tmp_path_factory.mktemp("remembered"), secret_file)
    first.save(
        {f"in/s{n}/{name}.ipynb": notebook(name, n) for name in (WELCOME, KNN) for n in range(4)}
    )
    first.grade("in")
    with contextlib.closing(sqlite3.connect(first.out / "gradebook.sqlite")) as book, book:
        book.execute("DELETE FROM term")
    return (first.out / "gradebook.sqlite").read_bytes()


@pytest.fixture
def instructor(tmp_path, secret_file, remembered_marks):
    write_files(tmp_path, {"term/out/gradebook.sqlite": remembered_marks})
    return Instructor(tmp_path / "term", secret_file)
