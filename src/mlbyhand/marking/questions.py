"""Mark a question, whose answer is a variable: a choice, several, a number, an array or a formula."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from mlbyhand.marking.compare import agrees, as_numbers
from mlbyhand.marking.diagnose import diagnose
from mlbyhand.marking.evidence import shown_as_typed
from mlbyhand.marking.formula import UnreadableFormula, evaluate
from mlbyhand.marking.records import Event, Form, Key, Outcome, Status, Verdict

_SETTINGS_TRIED = 20


def mark_question(key: Key, outcome: Outcome) -> Verdict:
    if outcome.event != Event.RETURNED:
        return Verdict(key.name, Status.NOT_ATTEMPTED, _instruction(key))
    mark = _mark_choices if key.choices else _mark_value
    verdict, answer = mark(key, outcome.value)
    if not key.question:
        return verdict
    label = "You chose" if key.choices else "You answered"
    return replace(verdict, evidence=(("Question", key.question), (label, answer)))


def _instruction(key: Key) -> str:
    letters = ", ".join(f'"{letter}"' for letter in key.choices)
    what = {
        Form.CHOICE: f"one of {letters}, with the quotes",
        Form.CHOICES: f"a list of all that are right among {letters}, with the quotes",
        Form.NUMERIC: "an array or a list" if np.ndim(key.right_answer) else "a number",
        Form.FORMULA: f"a formula in {', '.join(key.variables)}, as text between quotes",
    }[Form(key.form or Form.CHOICE)]
    return f"Set `{key.name}` to {what}, and run the cell."


def chosen_letters(value: Any) -> list[str] | None:
    """From "b", "(B)", "a, c", "ac" or ["a", "c"]."""
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        return None
    return sorted(set(re.sub(r"\band\b|[\s().,;]", "", " ".join(parts).lower())))


def _mark_choices(key: Key, value: Any) -> tuple[Verdict, str]:
    letters, several = chosen_letters(value), key.form == Form.CHOICES
    if not letters or not set(letters) <= set(key.choices) or (letters[1:] and not several):
        return _failed(key, "not_a_choice", _instruction(key)), shown_as_typed(value)
    answer = "\n".join(f"{letter}. {key.options.get(letter, '')}" for letter in letters)
    if letters == list(key.right_choice):
        return Verdict(
            key.name, Status.PASSED, " ".join(map(key.choices.__getitem__, letters))
        ), answer
    for mistake in key.mistakes:
        if letters == chosen_letters(mistake.outcomes[0].value):
            return _failed(key, mistake.name, mistake.message), answer
    if wrong := [letter for letter in letters if letter not in key.right_choice]:
        message = f"Not {wrong[0]}. " * several + key.choices[wrong[0]]
        return _failed(key, f"chose_{wrong[0]}", message), answer
    return _failed(
        key, "chose_too_few", "What you chose is right, but so is another choice."
    ), answer


def _mark_value(key: Key, value: Any) -> tuple[Verdict, str]:
    answer = shown_as_typed(value)
    try:
        got = numbers_of(key, value)
    except UnreadableFormula as error:
        return _failed(key, "unreadable", str(error)), answer
    if got is None:
        return _failed(key, "wrong_type", _instruction(key)), answer
    wanted = numbers_of(key, key.right_answer)
    if agrees(got, wanted, key):
        return Verdict(key.name, Status.PASSED, key.explanation), answer
    for mistake in key.mistakes:
        if agrees(got, numbers_of(key, mistake.outcomes[0].value), key):
            return _failed(key, mistake.name, mistake.message), answer
    # The expected value is the answer itself, so it is never shown.
    found = diagnose(Outcome(Event.RETURNED, got), wanted, key)
    if found.name in ("wrong_sign", "constant_factor", "wrong_shape", "transposed"):
        return _failed(key, found.name, found.without_values.replace("result", "answer")), answer
    if key.form == Form.NUMERIC and agrees(got, wanted, replace(key, rtol=key.rtol * 10)):
        return _failed(
            key, "rounded", "That is close. Keep more digits, or let Python do the sums."
        ), answer
    return _failed(key, "", "That is not it."), answer


def numbers_of(key: Key, value: Any) -> np.ndarray | None:
    """A formula's are its values at settings of its variables, the same ones every time."""
    if key.form == Form.NUMERIC:
        return evaluate(value, {}) if isinstance(value, str) else as_numbers(value)
    if not isinstance(value, str | int | float):
        return None
    rng = np.random.default_rng(0)
    settings = {
        name: rng.uniform(low, high, _SETTINGS_TRIED) for name, (low, high) in key.variables.items()
    }
    return evaluate(str(value), settings)


def _failed(key: Key, mistake: str, message: str) -> Verdict:
    return Verdict(key.name, Status.FAILED, message, mistake, behaviour=mistake)
