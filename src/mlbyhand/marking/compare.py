"""Decide whether two plain values agree. Values count; types and containers do not."""

import hashlib
from typing import Any

import numpy as np

from mlbyhand.marking.error_advice import same_error
from mlbyhand.marking.records import Event, Key, Outcome
from mlbyhand.marking.values import OneOf


def as_numbers(value: Any) -> np.ndarray | None:
    """`value` as a float array, if it is a number or a regular nest of numbers."""
    try:
        array = np.asarray(value)
    except ValueError:
        return None
    return array.astype(float, copy=False) if array.dtype.kind in "biuf" else None


def as_sequence(value: Any) -> list[Any] | None:
    is_sequence = isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)
    return list(value) if is_sequence else None


def close(actual: np.ndarray, expected: np.ndarray, key: Key) -> np.ndarray:
    with np.errstate(all="ignore"):
        near = np.abs(actual - expected) <= key.atol + key.rtol * np.abs(expected)
    return np.asarray((near & np.isfinite(expected)) | (actual == expected))


def agrees(actual: Any, expected: Any, key: Key) -> bool:
    # Labels and counts are exact.
    if type(expected) is int and isinstance(actual, int | np.integer):
        return int(actual) == expected
    match expected:
        case OneOf():
            return any(agrees(actual, option, key) for option in expected.options)
        case list():
            items = as_sequence(actual)
            if items is None or len(items) != len(expected):
                return False
            return all(agrees(a, e, key) for a, e in zip(items, expected, strict=True))
        case dict():
            if not isinstance(actual, dict) or actual.keys() != expected.keys():
                return False
            return all(agrees(actual[name], expected[name], key) for name in expected)
        case None | str():
            return type(actual) is type(expected) and actual == expected
    got, wanted = as_numbers(actual), as_numbers(expected)
    if got is None or wanted is None or got.shape != wanted.shape:
        return False
    return bool(close(got, wanted, key).all())


def wrong_entries(actual: Any, expected: Any, key: Key) -> list[str]:
    """Where both are dicts, the names under which they differ."""
    if not (isinstance(actual, dict) and isinstance(expected, dict)):
        return []
    return [name for name in expected if not agrees(actual.get(name), expected[name], key)]


def is_right(outcome: Outcome, expected: Any, key: Key) -> bool:
    return (
        outcome.event == Event.RETURNED
        and not outcome.changed
        and not (key.vectorised and outcome.looped)
        and agrees(outcome.value, expected, key)
    )


def _parts(value: list[Any] | dict[str, Any]) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value


def has_nan_or_infinity(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(has_nan_or_infinity, _parts(value)))
    numbers = as_numbers(value)
    return numbers is not None and not np.isfinite(numbers).all()


def is_distinctive(outcome: Outcome) -> bool:
    """Whether unrelated code is unlikely to give this very outcome."""
    return bool(outcome.error) or _has_fractions(outcome.value)


def _has_fractions(value: Any) -> bool:
    if isinstance(value, list | dict):
        return any(map(_has_fractions, _parts(value)))
    numbers = as_numbers(value)
    if numbers is None or has_nan_or_infinity(numbers):
        return False
    return bool(np.any(np.abs(numbers * 10 - np.round(numbers * 10)) > 1e-3))


def same_behaviour(one: Outcome, other: Outcome, key: Key) -> bool:
    """Whether two outcomes of one case look like the work of the same code."""
    if (one.event, one.changed) != (other.event, other.changed):
        return False
    if not same_error(one.error, other.error):
        return False
    if key.vectorised and one.looped != other.looped:
        return False
    # Which entries overflow or turn to NaN depends on rounding.
    if has_nan_or_infinity(one.value) and has_nan_or_infinity(other.value):
        return True
    return agrees(one.value, other.value, key)


def behaviour_of(outcomes: list[Outcome]) -> str:
    """A digest that ignores types, rounding errors and the wording of errors."""
    seen = [(o.event, o.error.split(":")[0], o.changed, _rounded(o.value)) for o in outcomes]
    return hashlib.sha256(ascii(seen).encode()).hexdigest()[:12]


def _rounded(value: Any) -> Any:
    if (numbers := as_numbers(value)) is not None:
        with np.errstate(all="ignore"):
            return numbers.shape, hashlib.sha256((numbers.round(4) + 0.0).tobytes()).digest()
    if isinstance(value, dict):
        return {name: _rounded(item) for name, item in value.items()}
    return [_rounded(item) for item in value] if isinstance(value, list) else value
