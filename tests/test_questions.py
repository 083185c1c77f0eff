"""Questions whose answer is several choices, a number, an array or a formula."""

import numpy as np
import pytest

from mlbyhand.authoring.bank import Formula, Numeric, Question
from mlbyhand.authoring.question_keys import question_key
from mlbyhand.course.reference import Reference
from mlbyhand.errors import CourseError
from mlbyhand.marking.otter_file import otter_file_text, read_keys
from mlbyhand.marking.records import Status
from mlbyhand.marking.render import verdict_text
from tests.support.lessons import verdict


def declared(question, *mistakes):
    for name, answer in mistakes:
        question.mistake(name, f"That is {name}.", answer)
    return question


QUESTIONS = {
    "several": (declared(Question(a="A.", b="B.", c="C."), ("everything", "abc")), '["a", "c"]'),
    "number": (declared(Numeric("Why."), ("bits", 2.0)), "np.log(4)"),
    "count": (Numeric("Why."), "124_439"),
    "array": (declared(Numeric("Why."), ("unscaled", [[1, 2, 3]])), "np.array([[1, 2, 3]]) / 6"),
    "formula": (
        declared(Formula("Why.", {"z": (-3, 3), "t": (1, 2)}), ("no_chain_rule", "exp(-z / t)")),
        '"-exp(-z / t) / t"',
    ),
}


def key_of(folder, question, answer):
    """By way of its test file, as every grader reads it."""
    source = f"import numpy as np\n# %% [markdown]\n# What is $x$?\n# %%\nq = {answer}  # SOLUTION"
    (folder / "lesson.py").write_text(source)
    question.name = "q"
    key = question_key(question, Reference(folder / "lesson.py"))
    (folder / "q.py").write_text(otter_file_text([key]))
    return read_keys(folder / "q.py")[0]


@pytest.mark.parametrize(
    ("kind", "answers"),
    [
        ("several", [["a", "c"], ("C", "a"), {"a", "c"}, "ac", "a, c", "a and c"]),
        ("number", [1.39, 1.3863, np.float32(np.log(4)), "2 * ln(2)", np.array(1.386)]),
        ("count", [124439, 124439.0, np.int32(124439)]),
        ("array", [[[0.167, 0.333, 0.5]], np.array([[1, 2, 3]]) / 6, ((1 / 6, 1 / 3, 0.5),)]),
        ("formula", ["-1/(t*e^(z/t))", "−np.exp(-z/t) × t^-1", " -(exp(-z) ** (1 / t)) / t "]),
    ],
)
def test_a_right_answer_passes_however_it_is_written(tmp_path, kind, answers):
    key = key_of(tmp_path, *QUESTIONS[kind])
    assert [answer for answer in answers if not verdict(key, {"q": answer}).passed] == []
    assert verdict(key, {"q": ...}).status is Status.NOT_ATTEMPTED


@pytest.mark.parametrize(
    ("kind", "answer", "mistake"),
    [
        ("several", ["c", "b", "a"], "everything"),
        ("several", ["a", "b"], "chose_b"),
        ("several", "c", "chose_too_few"),
        ("several", [], "not_a_choice"),
        ("several", [1, 3], "not_a_choice"),
        ("number", 2, "bits"),
        ("number", -1.386, "wrong_sign"),
        ("number", 1.4, "rounded"),
        ("number", 7, ""),
        ("number", None, "wrong_type"),
        ("number", float("nan"), ""),
        ("count", 124440, ""),
        ("array", [[1, 2, 3]], "unscaled"),
        ("array", [1 / 6, 1 / 3, 0.5], "wrong_shape"),
        ("formula", "1 / exp(z / t)", "no_chain_rule"),
        ("formula", "exp(-z / t) / t", "wrong_sign"),
        ("formula", "-2 * exp(-z / t) / t", "constant_factor"),
        ("formula", "2z", "unreadable"),
        ("formula", "t(z + 1)", "unreadable"),
        ("formula", "x + 1", "unreadable"),
        ("formula", "9**9**9**9", ""),
        ("formula", "print(z)", "unreadable"),
        ("formula", "-" * 499 + "z", ""),
        ("formula", "z" + "+z" * 10**5, "unreadable"),
        ("formula", lambda z, t: z, "wrong_type"),
    ],
    ids=lambda value: str(value)[:20] if not callable(value) else "function",
)
def test_a_wrong_answer_is_named_and_the_right_one_is_not_shown(tmp_path, kind, answer, mistake):
    result = verdict(key_of(tmp_path, *QUESTIONS[kind]), {"q": answer})
    assert (result.status, result.mistake) == (Status.FAILED, mistake)
    assert "Expected" not in verdict_text(result)
    assert not any(text in (tmp_path / "q.py").read_text() for text in ("1.386", "124439", "Why."))


@pytest.mark.parametrize(
    ("question", "answer", "message"),
    [
        (declared(Numeric("Why."), ("near", 0.5001)), "0.5", "mistake near gets another verdict"),
        (Formula("Why.", {"x": (-1, 1)}), '"log(x)"', "the lesson's answer"),
        (Formula("Why.", {"x": (1, 2)}), '"y"', "but not `y`"),
        (Question(a="A.", b="B."), '["a", "e"]', "not among the choices"),
        (Numeric("Why."), "np.mean", "is not a letter, a number"),
    ],
)
def test_a_faulty_question_is_refused(tmp_path, question, answer, message):
    with pytest.raises(CourseError, match=message):
        key_of(tmp_path, question, answer)
