"""Every lost point comes with the student's own cause, and with nothing that is secret."""

import numpy as np
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from mlbyhand.grading.sandbox.mark_script import mark_script
from mlbyhand.grading.sandbox.protocol import Script
from mlbyhand.marking.error_advice import same_error
from mlbyhand.marking.records import Case, Key, Status
from mlbyhand.marking.render import verdict_text
from tests.support.kernels import SET_UP, run_cells, text_of
from tests.support.lessons import bank, keys, save, solved, untouched, verdict
from tests.support.marking import lost, marked

WELCOME = "00_welcome"
HELPERS = {
    "wrong": "def squared_distances(X, p): return X[:, 0]",
    "blank": "def squared_distances(X, p): raise NotImplementedError",
}
CALLER = "def nearest_prototype(X, P):\n    d = [squared_distances(X, p) for p in P]\n    "


def graded_text(launcher, name, notebook, lesson=WELCOME):
    return verdict_text(marked(launcher, lesson, notebook).verdicts[name])


def with_cells(notebook, *sources):
    notebook.cells += map(new_code_cell, sources)
    return notebook


@pytest.mark.parametrize("helper", HELPERS)
@pytest.mark.parametrize(
    ("last_line", "cause"),
    [
        ("return np.argmin(dd, axis=0)", "NameError: name 'dd' is not defined"),
        ("np.argmin(d, axis=0)", "needs a `return`"),
        ("return np.argmin(d, axis=5)", "AxisError"),
        ("return np.argmin(d, axis=0)[None]", "has the wrong shape"),
    ],
)
def test_a_caller_of_a_wrong_helper_is_told_its_own_fault(launcher, helper, last_line, cause):
    notebook = solved(
        WELCOME, squared_distances=HELPERS[helper], nearest_prototype=CALLER + last_line
    )
    text = graded_text(launcher, "nearest_prototype", notebook)
    assert cause in text
    assert f"line 3 of its cell: {last_line}" in text


def test_a_hidden_failure_has_its_kind_and_line(launcher):
    source = "def error_rate(a, b):\n    if len(a) > 20:\n        return a[len(a)]\n"
    source += "    return np.mean(a != b)"
    text = graded_text(launcher, "error_rate", solved(WELCOME, error_rate=source))
    assert "on a hidden case" in text
    assert "Error:\n    IndexError\n" in text
    assert "line 3 of its cell: return a[len(a)]" in text


LEAKS = [
    "raise ValueError(secret)",
    "raise type(secret, (Exception,), {})()",
    "raise NameError(f'name {secret!r} is not defined')",
    "print(secret); return 0",
    "return type(secret, (), {})()",
    "return {secret: 1}",
    "return np.full(2, len(secret) * 3482 - 1.0) * [1, 2]",
    "return np.zeros(len(secret) * 3482 - 1)",
    "import linecache; linecache.cache['f'] = 1, None, [secret], 'f'; "
    "exec(compile('1/0', 'f', 'exec'), globals())",
    "exec(f'def {secret}(): 1/0', globals()); globals()[secret]()",
]


@pytest.mark.parametrize("leak", LEAKS)
@pytest.mark.parametrize("source", ["a reference", "a hidden case"])
def test_code_cannot_repeat_what_it_has_seen(launcher, leak, source):
    word, right = "TOPSECRET", np.array([1.0, 2.0])
    helper = Key("helper", 1, [Case("", {}, word)], reference=f"def helper(): return {word!r}")
    public, hidden = [Case("", {"x": ""}, right)], [Case("more.", {"x": word}, right)]
    caller = Key("caller", 1, public, hidden, calls=["helper"])
    seen = "helper()" if source == "a reference" else "x"
    cell = f"def helper(): return ''\ndef caller(x):\n    secret = {seen}\n    if secret:\n        {leak}\n"
    cell += "    return [1, 2]" if source == "a hidden case" else ""
    result = mark_script(launcher, Script([cell]), [helper, caller]).verdicts["caller"]
    assert result.status is Status.FAILED
    assert not any(text in verdict_text(result) for text in (word, "31337", "3.134"))


BROKEN_CELLS = {
    "an unclosed bracket": (
        "error_rate",
        "def error_rate(a, b):\n    return np.mean(a != b",
        "'(' was never closed",
        "line 2 of its cell: return np.mean(a != b",
    ),
    "no quotes": (
        "shape_after_sum",
        "shape_after_sum = c",
        "with the quotes",
        "line 1 of its cell: shape_after_sum = c",
    ),
    "a failed import": (
        "error_rate",
        "from absent import mean\n\ndef error_rate(a, b):\n    return mean(a != b)",
        "No module named 'absent'",
        "line 1 of its cell: from absent import mean",
    ),
    "a wrong indent": (
        "error_rate",
        "def error_rate(a, b):\n    wrong = a != b\n   return np.mean(wrong)",
        "IndentationError",
        "line 3 of its cell: return np.mean(wrong)",
    ),
}


@pytest.mark.parametrize("slip", BROKEN_CELLS)
def test_a_cell_that_fails_is_the_cause_at_its_exercise(launcher, slip):
    name, source, *words = BROKEN_CELLS[slip]
    result = marked(launcher, WELCOME, with_cells(untouched(WELCOME), source))
    assert result.verdicts[name].status is Status.FAILED
    assert [word for word in words if word not in verdict_text(result.verdicts[name])] == []
    assert result.missing_packages == ["absent"] * (slip == "a failed import")


def test_the_notebooks_check_gives_those_causes_until_they_are_mended(tmp_path):
    cells = [SET_UP, "def error_rate(a, b): raise NotImplementedError"]
    for name, source, *_ in BROKEN_CELLS.values():
        cells += [source, f"lesson.check({name!r})"]
    cells += ["def error_rate(a, b): return 7", 'lesson.check("error_rate")']
    notebook = new_notebook(cells=list(map(new_code_cell, cells)))
    NotebookClient(
        notebook, allow_errors=True, resources={"metadata": {"path": tmp_path}}
    ).execute()
    *broken, mended = map(text_of, notebook.cells[3::2])
    for text, (_, _, *words) in zip(broken, BROKEN_CELLS.values(), strict=True):
        assert [word for word in words if word not in text] == []
    assert "You returned" in mended
    assert "failed" not in mended


REUSED = [
    "p = 1\ndef error_rate(a, b):\n    return p * np.mean(a != b)",
    "for p in [2, 3]:\n    pass",
]


def test_a_variable_that_is_set_again_is_named_by_grading_and_by_export(launcher, tmp_path):
    words = (
        "reads the notebook's `p`, which code cell 3 sets again further down: `for p in [2, 3]:`"
    )
    notebook = with_cells(new_notebook(), SET_UP, *REUSED)
    assert words in graded_text(launcher, "error_rate", notebook)
    save(notebook, tmp_path / "mine.ipynb")
    assert words in run_cells(tmp_path, *REUSED, 'lesson.export("mine.ipynb")')[-1]


def test_a_second_definition_is_named(launcher):
    notebook = with_cells(solved(WELCOME), "def error_rate(a, b): return 7")
    assert "is defined more than once" in graded_text(launcher, "error_rate", notebook)


def test_graded_feedback_has_the_line_at_fault(launcher):
    source = "def error_rate(a, b):\n    share = np.mean(a != b) ** 3\n    return share"
    text = graded_text(launcher, "error_rate", solved(WELCOME, error_rate=source))
    assert "One small change would pass every public case" in text
    assert text.endswith("line 2: share = np.mean(a != b) ** 3")


def test_a_caller_keeps_its_points_with_a_right_helper_of_an_awkward_type(launcher):
    helper = "def pairwise_distances(A, B):\n    return np.matrix(np.linalg.norm(A[:, None] - B, axis=2))"
    assert lost(marked(launcher, "02_knn", solved("02_knn", pairwise_distances=helper))) == {}


def test_a_concept_question_is_shown_with_the_choice(lesson):
    for key in (key for key in keys(lesson).values() if key.choices):
        assert key.options.keys() == key.choices.keys()
        shown = dict(verdict(key, {key.name: "a"}).evidence)
        assert shown == {"Question": key.question, "You chose": f"a. {key.options['a']}"}
        assert len(key.question) > 20
        assert not {"\\", "$"} & set(key.question + "".join(key.options.values()))


def test_printing_in_a_long_loop_is_cut_to_a_few_lines():
    def chatty():
        for _ in range(5000):
            print(1)

    shown = dict(verdict(Key("f", 1, [Case("", {}, 1)]), {"f": chatty}).evidence)
    assert shown["You printed"].splitlines() == ["1"] * 8 + ["..."]


def test_an_input_is_shown_so_that_copying_it_gives_the_case():
    B = np.array([[1e-40, 1.0], [0.25, 3e-7]])
    shown = dict(verdict(Key("f", 1, [Case("", {"B": B}, 1)]), {"f": np.sum}).evidence)
    copied = {}
    exec(shown["Input"], copied)
    assert np.array_equal(copied["B"], B)


@pytest.mark.parametrize(
    ("recorded", "seen", "same"),
    [
        (
            "ValueError: operands could not be broadcast together with shapes (3,2) (3,)",
            "ValueError: shapes (3, 2) and (3,) are incompatible",
            True,
        ),
        (
            "TypeError: only length-1 arrays can be converted to Python scalars",
            "TypeError: only 0-dimensional arrays can be converted to Python scalars",
            True,
        ),
        ("ZeroDivisionError: float division by zero", "ZeroDivisionError: division by zero", True),
        ("numpy.AxisError: axis 1 is too big", "numpy.exceptions.AxisError: no axis 1", True),
        ("IndexError: index 3 is out of bounds", "IndexError: index 4 is out of bounds", False),
        ("ValueError: math domain error", "ValueError: expected a positive input, got 0.0", True),
        (
            "ValueError: max() arg is an empty sequence",
            "ValueError: max() iterable argument is empty",
            True,
        ),
        (
            "ValueError: too many values to unpack (expected 2)",
            "ValueError: too many values to unpack (expected 2, got 3)",
            True,
        ),
        (
            "TypeError: object of type 'NoneType' has no len()",
            "numpy.exceptions.AxisError: axis1: axis 0 is out of bounds for array of dimension 0",
            True,
        ),
        ("IndexError: index 3 is out of bounds", "KeyError: 3", False),
        (
            "ValueError: The truth value of an array is ambiguous",
            "ValueError: math domain error",
            False,
        ),
    ],
)
def test_a_mistake_is_known_by_its_error_however_that_is_worded(recorded, seen, same):
    assert same_error(recorded, seen) == same


def test_a_mistake_is_named_although_a_right_helper_trips_the_caller_first(launcher):
    exercise = bank("02_knn").items["weighted_knn_predict"]
    helper = "def pairwise_distances(A, B): return np.linalg.norm(A[:, None] - B, axis=2).tolist()"
    for mistake in exercise.mistakes[:3]:
        caller = bank("02_knn").answer_source(exercise, mistake)
        notebook = solved("02_knn", pairwise_distances=helper, weighted_knn_predict=caller)
        assert marked(launcher, "02_knn", notebook).verdicts[exercise.name].mistake == mistake.name


def test_export_says_when_an_answer_passes_only_by_a_repair(tmp_path):
    cells = ["def error_rate(a, b): return np.mean(a != b)", "error_rate = 0.5"]
    save(with_cells(new_notebook(), SET_UP, *cells), tmp_path / "mine.ipynb")
    shown = run_cells(tmp_path, *cells, 'lesson.export("mine.ipynb")')[-1]
    assert "Grading will accept `error_rate`, but only by undoing an accident" in shown
    assert "behind the running notebook" not in shown
