"""No repair scores lower than running the notebook as it stands."""

import ast
import copy
import random

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from mlbyhand.grading.sandbox.protocol import Script
from mlbyhand.grading.sandbox.submission_run import run_reliably
from mlbyhand.marking.mark import mark
from tests.support.lessons import SECRETS, bank, cell_defining, keys, solved, untouched
from tests.support.marking import lost, marked

NOTEBOOKS_A_LESSON = 3


def accidents(lesson, name, rng):
    """Each is a list of cells to stand in place of the exercise's own."""
    number = cell_defining(solved(lesson), name)
    right, blank = (make(lesson).cells[number].source for make in (solved, untouched))
    exercise = bank(lesson).items[name]
    wrong = bank(lesson).answer_source(exercise, rng.choice(exercise.mistakes))
    lines = [line for line in right.split("\n") if "SOLUTION" not in line]
    cut = rng.randrange(1, len(lines))
    head, tail = "\n".join(lines[:cut]), "\n".join(lines[cut:])
    indent = " " * rng.choice([2, 4, 8])
    code = [
        [head, tail],
        [right, tail],
        [right, head],
        [right, f"{indent}return wrong / len(y_true)"],
        [right, blank],
        [blank, right],
        [wrong, right],
        [right, f"import absent_module\n{wrong}"],
        [right, f"{wrong}\n\nprint(oops"],
        [f"1 / 0\n{right}"],
        [right, f"undefined\n{name} = len"],
        [right, f"{name} = 3"],
        [right, "sum = max = len = 0"],
        [right, "def stub():\n    x = 1", indent + right.replace("\n", "\n" + indent)],
        [f"%%time\n{right}"],
    ]
    return [list(map(new_code_cell, sources)) for sources in code] + [
        [new_markdown_cell(right)],
        [new_code_cell(right), new_markdown_cell(wrong)],
        [new_markdown_cell(right), new_code_cell(blank)],
    ]


def after_accidents(lesson, rng):
    notebook = solved(lesson)
    places = {cell_defining(notebook, e.name): e.name for e in bank(lesson).exercises}
    for place in sorted(rng.sample(list(places), min(4, len(places))), reverse=True):
        notebook.cells[place : place + 1] = rng.choice(accidents(lesson, places[place], rng))
    if rng.random() < 0.3:
        notebook.cells.append(copy.deepcopy(rng.choice(notebook.cells)))
    return notebook


def passes_in_ipython(launcher, lesson, notebook):
    """By IPython's own `run_cell`, and so independent of how a replay parses and runs cells."""
    cells = [c.source for c in notebook.cells if c.cell_type == "code"]
    script = Script([f"get_ipython().run_cell({source!r})" for source in cells], repair=False)
    lesson_keys = list(keys(lesson, SECRETS[0]).values())
    verdicts = run_reliably(launcher, script, lambda run: mark(lesson_keys, run.observe))
    return {name for name, verdict in verdicts.items() if verdict.passed}


@pytest.mark.slow
def test_no_repair_scores_lower_than_a_plain_run(launcher, lesson):
    rng, compared = random.Random(lesson), 0
    for _ in range(NOTEBOOKS_A_LESSON):
        notebook = after_accidents(lesson, rng)
        plain = passes_in_ipython(launcher, lesson, notebook)
        assert plain & lost(marked(launcher, lesson, notebook)).keys() == set()
        compared += len(plain)
    assert compared > len(keys(lesson))


def test_a_repair_that_guesses_wrongly_costs_nothing(launcher):
    notebook = solved("00_welcome")
    notebook.cells.append(new_code_cell("import absent_module\ndef error_rate(a, b): return 7"))
    assert lost(marked(launcher, "00_welcome", notebook)) == {}


def split_before(source, text):
    return [
        new_code_cell(source[: source.index(text)]),
        new_code_cell(source[source.index(text) :]),
    ]


@pytest.mark.parametrize(
    "mess",
    [
        lambda right, blank: [new_code_cell(right), new_code_cell(blank)],
        lambda right, blank: [new_markdown_cell(right)],
        lambda right, blank: split_before(right, "    def exp"),
        lambda right, blank: split_before(right, "        return Dual(power"),
        lambda right, blank: [new_code_cell(right), new_code_cell("Dual = Dual(1.0)")],
    ],
    ids=["a stub below", "made text", "split at a method", "split in a method", "name reused"],
)
def test_a_class_is_repaired_as_a_function_is(launcher, mess):
    notebook = solved("14_autodiff")
    number = cell_defining(notebook, "Dual")
    right, blank = (make("14_autodiff").cells[number].source for make in (solved, untouched))
    assert isinstance(ast.parse(blank).body[-1], ast.ClassDef)
    notebook.cells[number : number + 1] = mess(right, blank)
    assert lost(marked(launcher, "14_autodiff", notebook)) == {}
