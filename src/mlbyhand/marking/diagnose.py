"""Say what is wrong with an outcome, in ways that need no help from a lesson's author."""

from typing import Any, NamedTuple

import numpy as np

from mlbyhand.marking.compare import agrees, as_numbers, as_sequence, close, wrong_entries
from mlbyhand.marking.error_advice import advice_on
from mlbyhand.marking.records import Event, Key, Outcome
from mlbyhand.marking.values import OneOf, Opaque


class Diagnosis(NamedTuple):
    name: str  # empty when nothing more is known than "wrong"
    message: str
    fixed_wording: str = ""  # for a message that quotes a result or an expected value

    @property
    def without_values(self) -> str:
        return self.fixed_wording or self.message


def diagnose(outcome: Outcome, expected: Any, key: Key) -> Diagnosis:
    match outcome.event:
        case Event.TIMED_OUT:
            return Diagnosis(
                "too_slow",
                f"Your code was still running after {key.seconds:g} seconds, so it was stopped. "
                "Look for a loop that never ends, or that does far more work than it needs to.",
            )
        case Event.OUT_OF_MEMORY:
            return Diagnosis(
                "out_of_memory",
                "Your code ran out of memory. Look for a list that grows for ever, or a huge array.",
            )
        case Event.EXITED:
            return Diagnosis("exited", "Your code tried to exit Python. Return a value instead.")
        case Event.CRASHED:
            return Diagnosis("crashed", "Your code crashed the Python process that was running it.")
        case Event.UNFINISHED:
            return Diagnosis("unfinished", "Your code reaches a `raise NotImplementedError`.")
        case Event.RAISED | Event.MISSING:
            return Diagnosis(*advice_on(outcome.error))
    if outcome.value is None and expected is not None:
        return Diagnosis(
            "returned_none",
            "Your function returned `None`. It needs a `return` on every path: computing or "
            "printing a value does not hand it back.",
        )
    if outcome.changed:
        message = (
            "Your function changed {}, and so its caller's data. `-=`, `/=`, `.sort()` and "
            "assigning to elements all work in place; build a new array."
        )
        named = message.format(f"its argument `{outcome.changed}`")
        return Diagnosis("changed_input", named, message.format("one of its arguments"))
    if agrees(outcome.value, expected, key):
        return Diagnosis(
            "python_loop",
            "The values are right, but this exercise asks for no Python loop over the data.",
        )
    if key.returns and not isinstance(expected, dict):
        return _diagnose_parts(outcome.value, expected, key)
    return _diagnose_value(outcome.value, expected, key, "Your result")


def example_of(expected: Any) -> Any:
    """One right answer, where several are accepted."""
    if isinstance(expected, OneOf):
        return example_of(expected.options[0])
    return [example_of(item) for item in expected] if isinstance(expected, list) else expected


def _diagnose_parts(actual: Any, expected: list[Any], key: Key) -> Diagnosis:
    signature = f"`({', '.join(key.returns)})`"
    if not isinstance(actual, list) or len(actual) != len(expected):
        return Diagnosis("wrong_count", f"Return {len(expected)} things together: {signature}.")
    if agrees(actual[::-1], expected, key):
        return Diagnosis("wrong_order", f"The values are right, but the order is {signature}.")
    return next(
        _diagnose_value(part, wanted, key, f"Your `{name}`")
        for name, part, wanted in zip(key.returns, actual, expected, strict=True)
        if not agrees(part, wanted, key)
    )


def _diagnose_value(actual: Any, expected: Any, key: Key, subject: str) -> Diagnosis:
    got, wanted = as_numbers(actual), as_numbers(example_of(expected))
    wrong_kind = f"{subject} is not the kind of value that the exercise asks for."
    if isinstance(actual, Opaque):
        return Diagnosis("wrong_type", f"{subject} is {actual.description}.", wrong_kind)
    if key.summary and isinstance(actual, str) and not isinstance(expected, str):
        return Diagnosis("", f"{subject} is not right: {actual}.", f"{subject} is not right.")
    if wanted is not None and got is None:
        return Diagnosis(
            "wrong_type", f"{subject} should be {_describe_shape(wanted)}.", wrong_kind
        )
    if wanted is not None and got is not None:
        if got.shape != wanted.shape:
            return _diagnose_shape(got, wanted, key, subject)
        return _diagnose_numbers(got, wanted, key, subject)
    if isinstance(expected, dict) and isinstance(actual, dict):
        return _diagnose_entries(actual, expected, key, subject)
    items = as_sequence(actual)
    if isinstance(expected, list) and items is not None and len(items) != len(expected):
        message = f"{subject} has length {len(items)}, not {len(expected)}."
        return Diagnosis("wrong_length", message, f"{subject} has the wrong length.")
    return Diagnosis("", f"{subject} is not the expected one.")


def _diagnose_entries(
    actual: dict[str, Any], expected: dict[str, Any], key: Key, subject: str
) -> Diagnosis:
    wrong = wrong_entries(actual, expected, key)
    message = f"{subject} differs in: {'; '.join(wrong) or 'its extra entries'}."
    if wrong and wrong[0] in actual:
        first = wrong[0]
        name, detail, _ = _diagnose_value(actual[first], expected[first], key, f"`{first}`")
        if name:
            unnamed = _diagnose_value(actual[first], expected[first], key, "Part of your result")
            return Diagnosis(name, f"{message} {detail}", unnamed.without_values)
    return Diagnosis("", message, f"{subject} is not the expected one.")


def _describe_shape(array: np.ndarray) -> str:
    return f"an array of shape {array.shape}" if array.ndim else "a single number"


def _diagnose_shape(got: np.ndarray, wanted: np.ndarray, key: Key, subject: str) -> Diagnosis:
    message = f"{subject} is {_describe_shape(got)}; it should be {_describe_shape(wanted)}."
    if _is_transpose(got, wanted, key):
        swapped = f"{subject} has its rows and columns swapped."
        return Diagnosis("transposed", f"{message} Rows and columns are swapped.", swapped)
    if got.size > 1 and agrees(got.squeeze(), wanted.squeeze(), key):
        message += " They differ only by an axis of length 1."
    return Diagnosis("wrong_shape", message, f"{subject} has the wrong shape.")


def _is_transpose(got: np.ndarray, wanted: np.ndarray, key: Key) -> bool:
    return got.ndim >= 2 and agrees(got.swapaxes(-1, -2), wanted, key)


def _diagnose_numbers(got: np.ndarray, wanted: np.ndarray, key: Key, subject: str) -> Diagnosis:
    if np.isnan(got).any():
        return Diagnosis(
            "nan",
            f"{subject} contains NaN. It comes from 0/0, inf - inf, inf/inf, or the root or "
            "logarithm of a negative number.",
        )
    if (np.isinf(got) & np.isfinite(wanted)).any():
        return Diagnosis("overflow", f"{subject} is infinite: an overflow, or a division by zero.")
    if _is_transpose(got, wanted, key):
        return Diagnosis("transposed", f"{subject} has its rows and columns swapped.")
    if agrees(-got, wanted, key):
        return Diagnosis("wrong_sign", f"{subject} has the right size and the opposite sign.")
    if got.any() and any(np.array_equal(got, cut(wanted)) for cut in (np.trunc, np.floor)):
        return Diagnosis(
            "truncated",
            f"{subject} has lost its fractions. Look for `//`, or for an array of integers: "
            "it cuts off any float that is stored in it.",
        )
    # One value, or copies of it, is always some multiple of another.
    if np.unique(wanted[wanted != 0]).size > 1 and np.isfinite(wanted).all():
        factor = np.vdot(got, wanted) / np.vdot(wanted, wanted)
        if factor != 0 and agrees(got / factor, wanted, key):
            return Diagnosis(
                "constant_factor",
                f"{subject} is {factor:.4g} times the expected one here.",
                f"{subject} is off by a constant factor.",
            )
    if got.size == 1:
        return Diagnosis("", f"{subject} is not the expected value.")
    wrong = np.argwhere(~close(got, wanted, key))
    return Diagnosis(
        "",
        f"{subject} has the right shape, but differs in {len(wrong)} of its {got.size} entries, "
        f"first at index {wrong[0].tolist()}.",
        f"{subject} has the right shape, but not the expected values.",
    )
