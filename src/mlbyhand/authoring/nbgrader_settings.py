"""An nbgrader course's configuration: a Python file that is the instructor's, and our own JSON.

nbgrader reads both, so our steps reach a course however old its Python file, and however edited.
"""

import json
import re
from pathlib import Path

from mlbyhand.authoring.build import write_text
from mlbyhand.authoring.handout import TEMPLATES
from mlbyhand.authoring.notebooks import STUB
from mlbyhand.course.saved_notebook import WRITTEN_PLACEHOLDER

# For each of nbgrader's lists of steps: ours, and the one that it goes before.
_STEPS = {
    "sanitize_preprocessors": ("OneCellForEachRole", "DeduplicateIds"),
    "autograde_preprocessors": ("MarkFailedChecksAgain", "LimitOutput"),
}


def write_settings(root: Path) -> list[str]:
    """Returns notes on what the instructor must add."""
    from nbgrader.converters import Autograde  # slow, and only this needs it

    theirs, ours = root / "nbgrader_config.py", root / "nbgrader_config.json"
    if not theirs.exists():
        template = (TEMPLATES / "nbgrader_config.py.txt").read_text()
        write_text(theirs, template.format(stub=STUB, placeholder=WRITTEN_PLACEHOLDER))
    text = theirs.read_text(encoding="utf-8", errors="replace")

    settings = json.loads(ours.read_bytes()) if ours.exists() else {}
    lists, notes = settings.setdefault("Autograde", {}), []
    for name, (step, following) in _STEPS.items():
        step = f"mlbyhand.grading.hosted.nbgrader_steps.{step}"
        if re.search(rf"^[^#\n]*\b{name}\b", text, re.MULTILINE):  # which the JSON would overrule
            lists.pop(name, None)
            if step not in text:
                notes.append(f'{theirs} sets {name}. Add "{step}" to it, before {following}.')
            continue
        stock = getattr(Autograde, name).default()
        lists[name] = [f"{kind.__module__}.{kind.__name__}" for kind in stock]
        lists[name].insert([kind.__name__ for kind in stock].index(following), step)
    write_text(ours, json.dumps(settings, indent=1) + "\n")
    return notes
