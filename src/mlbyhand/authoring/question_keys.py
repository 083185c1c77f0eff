"""Make a question's key from its declaration, and from the answer in the lesson's source."""

from dataclasses import replace
from typing import Any

import numpy as np

from mlbyhand.authoring.bank import Formula, Numeric, Question
from mlbyhand.authoring.question_wording import question_wording
from mlbyhand.course.reference import Reference
from mlbyhand.errors import CourseError
from mlbyhand.marking.compare import as_numbers
from mlbyhand.marking.mark import verdict_on
from mlbyhand.marking.observe import define
from mlbyhand.marking.questions import chosen_letters
from mlbyhand.marking.records import Event, Form, Key, Mistake, Outcome

_THREE_FIGURES = 5e-3


def question_key(question: Question, reference: Reference) -> Key:
    name = question.name
    right = define(reference.source([name]))[name]
    wording, options = question_wording(reference.prose_above(name))
    mistakes = [
        Mistake(label, message, [Outcome(Event.RETURNED, _as_json(answer))])
        for label, message, answer in question.wrong_answers
    ]
    key = Key(name, question.points, mistakes=mistakes, hints=question.hints, question=wording)
    key = replace(key, **_answer_fields(question, _as_json(right), options))
    if not (verdict := verdict_on([key], {name: right})).passed:
        raise CourseError(f"the lesson's answer, {right!r}, fails. {verdict.message}")
    for label, _, answer in question.wrong_answers:
        if (verdict := verdict_on([key], {name: answer})).mistake != label:
            raise CourseError(f"the mistake {label} gets another verdict. {verdict.message}")
    return key


def _answer_fields(question: Question, right: Any, options: dict[str, str]) -> dict[str, Any]:
    if isinstance(question, Numeric | Formula):
        fields = {"right_answer": right, "explanation": question.explanation}
        if isinstance(question, Formula):
            ranges = {name: list(ends) for name, ends in question.variables.items()}
            return fields | {"form": Form.FORMULA.value, "variables": ranges}
        usual = 1e-9 if np.asarray(right).dtype.kind == "i" else _THREE_FIGURES
        rtol = usual if question.rtol is None else question.rtol
        return fields | {"form": Form.NUMERIC.value, "rtol": rtol, "atol": question.atol}
    letters = chosen_letters(right)
    if not letters or not set(letters) <= set(question.explanations):
        raise CourseError(f"the lesson's answer, {right!r}, is not among the choices")
    form = Form.CHOICES.value if isinstance(right, list) else ""
    choices = question.explanations
    return {"form": form, "options": options, "choices": choices, "right_choice": "".join(letters)}


def _as_json(answer: Any) -> Any:
    """Rounded, so that every machine writes the same file."""
    if isinstance(answer, np.ndarray | np.generic):
        answer = answer.tolist()
    if isinstance(answer, list | tuple | set):
        return list(map(_as_json, sorted(answer) if isinstance(answer, set) else answer))
    if isinstance(answer, float):
        return float(f"{answer:.12g}")
    if not isinstance(answer, str) and as_numbers(answer) is None:
        raise CourseError(f"{answer!r} is not a letter, a number, an array or a formula's text")
    return answer
