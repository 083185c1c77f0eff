"""What the errors that students meet most often usually mean."""

import builtins
import re

WHAT_GRADERS_HAVE = (
    "Graders have Python's own library, numpy, scipy and scikit-learn, and no file of yours but "
    "the notebook."
)
# Between versions these keep neither their wording nor, for the first, their type.
_ONE_CAUSE = {"used_none", "math_domain"}
_LIBRARY_ERRORS = ("LinAlgError", "AxisError", "NotDifferentiable", "UFuncTypeError")
_ABOUT_A_NAME = {
    "NameError": "name '{}' is not defined",
    "UnboundLocalError": "'{}' has no value yet",
    "AttributeError": "no attribute '{}'",
    "ModuleNotFoundError": "No module named '{}'",
}
# Numbers and quoted names, which outlast changes to an error's wording.
_FACT = re.compile(r"'[^']*'|(?<![\w-])-?\d+(?![\w-])")

# A pattern in the error's text, the diagnosis's name and its message. The first match is used.
_ADVICE = (
    (
        "NotDifferentiable:",
        "not_differentiable",
        "Your code runs, but autograd cannot follow it, so it could not be trained. Do not write "
        "into an array (`out[i] = ...`, or `+=` on an array of zeros) or call `float`. Collect "
        "the pieces in a list and `np.stack` them, or use `np.where`.",
    ),
    (
        "'list'|list indices|multiply sequence",
        "list_for_array",
        "Your code treats a list as an array. Convert it with `np.array`: here, or in the "
        "function of yours that returned it.",
    ),
    (
        "'NoneType'|axis1: axis 0 is out of bounds for array of dimension 0",
        "used_none",
        "Your code uses `None` as if it were a value. It comes from a function with no `return`, or "
        "from one that works in place, such as `shuffle`, `sort` or `append`.",
    ),
    (
        "math domain error|expected a (positive|nonnegative) input",
        "math_domain",
        "Your code takes the logarithm of zero, or the logarithm or root of a negative number.",
    ),
    (
        "^NameError",
        "undefined_name",
        "Your code uses a name that is not defined. Check its spelling, and that a cell of this "
        "notebook defines it and has been run.",
    ),
    (
        "^ModuleNotFoundError",
        "not_installed",
        f"Your code imports something that is misspelt, or not installed here. {WHAT_GRADERS_HAVE}",
    ),
    (
        "^UnboundLocalError",
        "never_assigned",
        "Your code reads a variable before giving it a value. Perhaps it is set only inside a loop "
        "or an `if` that this case never enters.",
    ),
    (
        "truth value of an array",
        "array_as_condition",
        "`if`, `and`, `or` and Python's own `max` need one value, and got a whole array. "
        "`np.where` and `np.maximum` work entry by entry; `is None` tests for a missing argument.",
    ),
    (
        "mismatch in its core dimension|not aligned",
        "product_shapes",
        "The shapes in a product do not fit. `A @ B` needs A's last axis to be as long as B's "
        "first (or, for stacks, its last but one). Check the order and the transposes, and "
        "whether you meant `*`.",
    ),
    (
        "not be broadcast|not broadcast|non-broadcastable",
        "broadcast_shapes",
        "Two shapes do not broadcast. `+` and `*` pair entries, lining the axes up from the "
        "right. Check for a `*` that should be `@`, a sum over the wrong axis, or a lost axis "
        "that `keepdims=True` would keep.",
    ),
    (
        r"index -?\d+ is out of bounds|index out of range",
        "index_out_of_range",
        "Your code asks for a position that does not exist. Positions run from 0 to one less "
        "than the length. Check which axis it is, and that you are not using a value as a position.",
    ),
    (
        "^RecursionError",
        "endless_recursion",
        "Your function goes on calling itself. It needs a case in which it stops, and each call "
        "must come closer to that case.",
    ),
)


def advice_on(error: str) -> tuple[str, str]:
    matches = (advice[1:] for advice in _ADVICE if re.search(advice[0], error))
    return next(matches, ("error", "Your code stopped with an error."))


def kind_of_error(error: str, line: str) -> str:
    """The error without words that the code chose, other than a name which stands in `line`."""
    kind = _type_of(error)
    if not (kind in _LIBRARY_ERRORS or isinstance(getattr(builtins, kind, None), type)):
        return ""
    names = [name for name in re.findall(r"'(\w+)'", error) if name in re.findall(r"\w+", line)]
    if names and kind in _ABOUT_A_NAME:
        return f"{kind}: {_ABOUT_A_NAME[kind].format(names[-(kind == 'AttributeError')])}"
    return kind


def same_error(one: str, other: str) -> bool:
    """Whether two errors have one cause, although another numpy or Python may have worded one."""
    if one == other:
        return True
    kinds = {advice_on(one)[0], advice_on(other)[0]}
    if len(kinds) == 1 and kinds <= _ONE_CAUSE:
        return True
    fewer, more = sorted(map(_FACT.findall, (one, other)), key=len)
    if (
        _type_of(one) != _type_of(other)
        or fewer != more[: len(fewer)]
        or len(kinds - {"error"}) > 1
    ):
        return False
    words = [set(re.findall(r"[a-z]{3,}", error.partition(":")[2])) for error in (one, other)]
    return fewer == more != [] or 2 * len(words[0] & words[1]) >= max(1, min(map(len, words)))


def _type_of(error: str) -> str:
    return error.partition(":")[0].rpartition(".")[2]
