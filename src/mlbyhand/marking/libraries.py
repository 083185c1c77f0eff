"""The one rule for libraries: use them for steps, but not for an exercise's whole job."""

import sys
from collections.abc import Iterator
from types import FunctionType, MethodType, ModuleType
from typing import Any

from mlbyhand.marking.reach import Use, home_of, uses
from mlbyhand.marking.records import Inspection
from mlbyhand.marking.student_code import Namespace

# What every grader has, besides Python's own.
COURSE_LIBRARIES = (
    *("numpy", "scipy", "sklearn", "pandas"),
    *("autograd", "matplotlib", "gymnasium", "mlbyhand"),
)
GRADIENT_MODULES = (
    *("autograd.wrap_util", "autograd.differential_operators", "autograd.core"),
    *("autograd.test_util", "autograd.misc.optimizers", "mlbyhand.classroom.gradients"),
)
_FRAMEWORKS = (
    *("torch", "jax", "tensorflow", "keras", "flax", "transformers", "statsmodels"),
    *("xgboost", "lightgbm", "catboost", "hmmlearn", "pgmpy"),
)
_PART_OF_NUMPY = "mlbyhand.classroom.autograd_gaps"  # as autograd's users see it
# Their classes are estimators in name, but only prepare data.
_NOT_MODELS = ("sklearn.base", "sklearn.preprocessing", "sklearn.feature_extraction")


def borrowings(namespace: Namespace, rule: Inspection) -> Iterator[tuple[Use, str]]:
    """Each use that breaks the rule, with what to say of it."""
    if rule.allowed is None:
        return
    found = list(uses(namespace.get(rule.name), rule.name, rule.helpers))
    packages = {home_of(use.value).partition(".")[0] for use in found}
    ready_made = [thing for name in rule.ready_made for thing in _loaded(name)]
    allowed = [thing for name in rule.allowed for thing in _loaded(name)]
    methods = {
        name.rpartition(".")[2]
        for name in rule.ready_made
        if name.partition(".")[0] in packages
        and any(isinstance(owner, type) for owner in _loaded(name.rpartition(".")[0]))
    }
    for use in sorted(found, key=lambda use: isinstance(use.value, ModuleType)):  # the exact first
        if use.spelling in methods if use.is_method else _is_among(use.value, ready_made):
            yield use, "which does this exercise's whole job"
        elif (what := _refused_everywhere(use.value)) and not _is_among(use.value, allowed):
            yield use, what


def uncertain_libraries(name: str, namespace: Namespace) -> list[str]:
    """Those that the answer uses and that a grader may lack, the student's own files among them."""
    packages = {home_of(use.value).partition(".")[0] for use in uses(namespace.get(name), name)}
    everywhere = {"", "__main__", "IPython", *COURSE_LIBRARIES, *sys.stdlib_module_names}
    return sorted(package for package in packages - everywhere if package in sys.modules)


def _refused_everywhere(value: Any) -> str:
    home = home_of(value)
    if _is_within(home, *_FRAMEWORKS):
        return f"which is part of {home.partition('.')[0]}, a machine-learning library"
    if isinstance(value, ModuleType | MethodType):  # a method's function and object come too
        return ""
    if _is_within(home, *GRADIENT_MODULES):
        return "which works out gradients for you"
    if _is_within(home, "mlbyhand") and callable(value) and home != _PART_OF_NUMPY:
        return "which is the course's own code, and not something that this lesson gives you"
    may_be_a_model = _is_within(home, "sklearn") and not _is_within(home, *_NOT_MODELS)
    if may_be_a_model and _is_among(value, _loaded("sklearn.base.BaseEstimator")):
        return "which is a scikit-learn model"
    return ""


def _is_within(module: str, *packages: str) -> bool:
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def _is_among(value: Any, things: list[Any]) -> bool:
    """Each thing stands for what is defined in it, and a class for its subclasses and instances."""
    for thing in things:
        if isinstance(thing, ModuleType):
            is_it = _is_within(home_of(value), thing.__name__)
        elif isinstance(thing, type):
            is_it = thing in (value if isinstance(value, type) else type(value)).__mro__
        else:
            is_it = value is thing or (isinstance(thing, MethodType) and thing == value)
        if is_it or _is_defined_in(value, thing):
            return True
    return False


def _is_defined_in(value: Any, thing: Any) -> bool:
    """As a method or an inner function is, or the function behind a decorator."""
    if not isinstance(value, FunctionType):
        return False
    return value.__globals__.get(value.__code__.co_qualname.partition(".")[0]) is thing


def _loaded(dotted: str) -> list[Any]:
    """What the name stands for, and autograd's wrapper of it. No answer can use what is not loaded."""
    things = []
    for name in (dotted, f"autograd.{dotted}"):
        module, attributes = name, list[str]()
        while module and module not in sys.modules:
            module, _, last = module.rpartition(".")
            attributes.insert(0, last)
        thing = sys.modules.get(module)
        for attribute in attributes:
            # A module's `getattr` may import a large library.
            is_module = isinstance(thing, ModuleType)
            thing = vars(thing).get(attribute) if is_module else getattr(thing, attribute, None)
        things += [] if thing is None else [thing]
    return things
