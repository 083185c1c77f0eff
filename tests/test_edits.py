"""A mistake survives reformatting of its reference."""

import ast
import subprocess
import sys

import pytest

from mlbyhand.authoring.edits import edited
from mlbyhand.course.layout import COURSE
from mlbyhand.course.reference import Reference
from mlbyhand.errors import CourseError
from tests.support.lessons import LESSONS, bank

STYLES = {
    "narrow": ["line-length=50", "format.quote-style='single'", "indent-width=2"],
    "wide": [
        "line-length=200",
        "format.skip-magic-trailing-comma=true",
        "format.indent-style='tab'",
    ],
}


@pytest.fixture(scope="module", params=STYLES)
def reformatted(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reformatted")
    for lesson in LESSONS:
        (folder / f"{lesson}.py").write_bytes(COURSE.source(lesson).read_bytes())
    options = [f"--config={setting}" for setting in STYLES[request.param]]
    subprocess.run(
        [sys.executable, "-m", "ruff", "format", "--isolated", *options, folder], check=True
    )
    return folder


def test_every_mistake_is_the_same_code_after_a_formatter_has_run(reformatted, lesson):
    assert (reformatted / f"{lesson}.py").read_bytes() != COURSE.source(lesson).read_bytes()
    reference = Reference(reformatted / f"{lesson}.py")
    for exercise in bank(lesson).exercises:
        for rewrite in (r for r in exercise.mistakes + exercise.variants if r.edits):
            before = bank(lesson).answer_source(exercise, rewrite)
            after = rewrite.source(exercise.name, reference.definition(exercise.name))
            assert ast.dump(ast.parse(after)) == ast.dump(ast.parse(before)), rewrite.name


def test_comments_and_docstrings_are_not_places_to_edit():
    source = 'def f(a, b):\n    """Gives a - b."""\n    return a-b  # a - b\n'
    assert edited(source, (("a - b", "a + b"),)) == "def f(a, b):\n    return a + b"


def test_an_edit_that_fits_two_places_is_refused_whatever_their_spacing():
    with pytest.raises(CourseError, match="occurs 2 times"):
        edited("def f(a, b):\n    return (a - b) * (a-b)", ((" - ", " + "),))
