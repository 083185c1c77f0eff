"""A check that cannot name the mistake points to the line at fault."""

import ast
import itertools
import linecache

import pytest

from mlbyhand.classroom import Lesson
from mlbyhand.marking import alterations, near_miss
from mlbyhand.marking.records import Case, Key
from mlbyhand.runtime import line_at_fault
from tests.support.lessons import answers

CELLS = itertools.count()
ROWS = [[1.0, 2.0, 6.0], [4.0, 0.0, -1.0], [3.0, 3.0, 9.0]]


def run_cell(source, namespace):
    """As IPython does, which keeps each cell's text in linecache."""
    name = f"<cell {next(CELLS)}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec"), namespace)
    return namespace


def search(body):
    """For an exercise that asks for each row's mean squared distance from a centre."""
    cases = [
        Case("", {"X": X, "c": c}, [sum((x - c) ** 2 for x in row) / 3 for row in X])
        for X, c in [(ROWS, 1.5), (ROWS[:2], -2.5)]
    ]
    cell = "def spread(X, c):\n    X = np.array(X)\n    " + body.replace("\n", "\n    ")
    namespace = run_cell(f"import numpy as np\n{cell}", {})
    return line_at_fault.line_at_fault(Key("spread", 1, cases), namespace)


@pytest.mark.parametrize(
    ("body", "fault", "line"),
    [
        ("d = X + c\nreturn np.mean(d**2, axis=1)", "a sign", 4),
        ("d = X - c\nreturn np.mean(d**2, axis=0)", "`axis`", 5),
        ("d = X - c\nreturn np.sum(d**2, axis=1)", "a similar one", 5),
        ("d = X - c**2\nreturn np.mean(d, axis=1)", "brackets", 4),
        ("d = X - c\nreturn np.mean(X**2, axis=1)", "one variable", 5),
        ("d = X - c\nreturn np.mean(d**2, axis=1) + 0.01", "should not be", 5),
        ("t = 0\nfor x in X.T:\n    t = (x - c) ** 2 / 3\nreturn t", "`+=`", 6),
        ("t = 0\nfor x in X.T:\n    t += (x - c) ** 2\n    t /= 3\nreturn t", "wrong side", 7),
    ],
)
def test_the_kind_of_slip_and_its_line_are_found(body, fault, line):
    found = search(body)
    assert fault in found.fault
    assert [number for number, _ in found.lines] == [line]


def test_code_that_is_far_from_right_gets_no_guess():
    assert search("return np.median(X, axis=1) * 7") is None


def test_an_alteration_that_fills_memory_or_writes_harms_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Turning `>` round makes the list read its own growing end, in one step of C.
    body = "open('note', 'w').close()\nout = [1.0]\nif len(X) > 5:\n    out.extend(map(abs, out))"
    assert search(f"{body}\nreturn out") is None
    assert list(tmp_path.iterdir()) == []


def test_every_alteration_is_undone():
    source = (
        "def f(a, b):\n    for i in range(1, a):\n        b += -a[i:].sum(axis=0) * 2\n    return b"
    )
    tree, seen = ast.parse(source), set()
    for rule, _ in near_miss._KINDS:
        seen |= {ast.unparse(tree) for _ in alterations.altering(tree, rule, ["a", "b", "i"])}
    assert len(seen) > 100
    assert ast.unparse(tree) == ast.unparse(ast.parse(source))


def test_a_check_shows_the_line_and_keeps_the_change_to_itself(capsys):
    source = "def error_rate(y, predicted):\n    return np.mean(y != predicted) ** 3 # <b>"
    Lesson("00_welcome", run_cell(source, answers("00_welcome"))).check("error_rate")
    shown = capsys.readouterr().out.split("One small change")[1]
    assert shown.strip().endswith("line 2: return np.mean(y != predicted) ** 3 # <b>")


def test_a_named_mistake_is_not_searched_for(monkeypatch, capsys):
    monkeypatch.setattr(line_at_fault, "line_at_fault", lambda *_: pytest.fail("searched"))
    source = "def error_rate(y, predicted):\n    return np.mean(y == predicted)"
    Lesson("00_welcome", run_cell(source, answers("00_welcome"))).check("error_rate")
    assert "not yet" in capsys.readouterr().out
