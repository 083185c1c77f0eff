"""What earlier releases gave out keeps working. Never regenerate tests/saved/: people have it on disk."""

import ast
import importlib
import inspect
import runpy
import shutil
import subprocess
from dataclasses import replace

import jupytext
import nbformat
import pytest

from mlbyhand.course.index import read_index
from mlbyhand.course.layout import COURSE, Course
from mlbyhand.marking.otter_file import read_keys
from tests.support.environments import borrowing_environment
from tests.support.grading import grade, write_files
from tests.support.lessons import answers, mlbyhand, verdict

SAVED = COURSE.root / "tests/saved"
pytestmark = pytest.mark.xdist_group("released")


@pytest.fixture(scope="module")
def solved_then(tmp_path_factory):
    folder = tmp_path_factory.mktemp("solved")
    shutil.unpack_archive(SAVED / "solved/0.1.0.zip", folder)
    return {path.stem: nbformat.read(path, 4) for path in sorted(folder.glob("solved/*.ipynb"))}


@pytest.fixture
def handout_then(tmp_path):
    shutil.unpack_archive(SAVED / "handout/0.1.0.zip", tmp_path)
    return Course(tmp_path / "handout")


def test_whatever_the_released_notebooks_import_is_still_there(solved_then):
    paths = set()
    for notebook in solved_then.values():
        code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
        nodes, imported = list(ast.walk(ast.parse(code))), {}
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module.startswith("mlbyhand"):
                exec(ast.unparse(node), imported)
                paths.add(importlib.import_module(node.module).__name__)
        modules = {name: m for name, m in imported.items() if inspect.ismodule(m)}
        paths |= {module.__name__ for module in modules.values()}
        for node in nodes:
            match node:
                case ast.Attribute(ast.Name(name), attribute) if name in modules:
                    assert hasattr(modules[name], attribute), f"{name}.{attribute}"
    assert (len(solved_then), len(paths - {"mlbyhand.widgets"})) == (31, 66)


def test_released_notebooks_and_plain_conversions_earn_full_marks(tmp_path, secret_file):
    converted = {f"plain/{n}.ipynb": jupytext.read(COURSE.source(n)) for n in COURSE.lessons()}
    write_files(tmp_path / "in", converted)
    shutil.copy(SAVED / "0.1.0.zip", tmp_path / "in")
    shutil.unpack_archive(SAVED / "solved/0.1.0.zip", tmp_path / "in")
    rows, _ = grade(tmp_path, secret_file)
    assert len(rows) == len(converted) + 31 + 4
    assert [r for r in rows if (r["status"], r["score"]) != ("graded", r["max_score"])] == []


@pytest.mark.slow
def test_a_released_handouts_test_files_still_mark(handout_then):
    for lesson, entry in read_index(handout_then).items():
        for name in entry.exercises:
            test = runpy.run_path(str(handout_then.tests / f"{name}.py"))["test_public"].test_func
            test(answers(lesson))
            with pytest.raises(AssertionError, match=name):
                test(answers(lesson, f"{name} = lambda *inputs: None"))


def test_a_released_key_refuses_none_of_the_code_that_its_lesson_supplies(handout_then):
    """It lists no exceptions to the rule for libraries, so that rule cannot be applied to it."""
    (key,) = read_keys(handout_then.tests / "error_rate.py")
    answer = "from mlbyhand.classroom.datasets import penguins\n"
    answer += "def error_rate(a, b): return penguins and np.mean(a != b)"
    assert verdict(key, answers("00_welcome", answer)).passed
    assert not verdict(replace(key, allowed=[]), answers("00_welcome", answer)).passed


@pytest.mark.slow
def test_work_in_a_released_handout_runs_after_the_next_release(
    handout_then, solved_then, tmp_path
):
    work = handout_then.notebooks / "00_welcome.ipynb"
    nbformat.write(solved_then["00_welcome"], work)
    before = work.read_bytes()
    done = mlbyhand("release", tmp_path, "--lessons", "04_perceptron")
    assert (done.returncode, work.read_bytes()) == (0, before)

    python = borrowing_environment(tmp_path / "env")
    run = [python, "-m", "nbconvert", "--execute", "--to=markdown", "--stdout", work]
    shown = subprocess.run(run, capture_output=True, text=True, check=True).stdout
    assert "7 of 7 pass their public checks" in shown
    assert "Linear models and optimisation" in shown
