"""Mistakes that pad or clip with a small number, whose size students choose for themselves."""

from collections.abc import Iterable

from mlbyhand.authoring.bank import Exercise


def add_small_number_mistake(
    exercise: Exercise, name: str, message: str, *edits: tuple[str, str], digits: Iterable[int]
) -> None:
    """A mistake is known by its results, so add it with `SMALL` as 10 to minus each of `digits`.

    A summary can make all tiny sizes look alike. Then list one of those, and the sizes that are
    large enough to spoil ordinary cases too.
    """
    for place, power in enumerate(digits):
        sized = [(old, new.replace("SMALL", f"1e-{power}")) for old, new in edits]
        exercise.mistake(f"{name}_at_1e_{power}" if place else name, message, *sized)
