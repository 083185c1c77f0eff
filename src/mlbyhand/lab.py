"""Open JupyterLab on the lessons, set up for a student."""

import os
import shutil
from pathlib import Path
from urllib.parse import quote

from mlbyhand.course.layout import COURSE, Course
from mlbyhand.marking.otter_file import is_generated

CONFIG = Path(__file__).with_name("lab_config")


def copy_lessons(course: Course, folder: Path) -> None:
    """Add the notebooks that are missing, and bring the generated test files up to date."""
    (folder / "tests").mkdir(parents=True, exist_ok=True)
    for notebook in course.notebooks.glob("[0-9]*.ipynb"):
        if not (folder / notebook.name).exists():
            shutil.copyfile(notebook, folder / notebook.name)
    for test in course.tests.glob("*.py"):
        copy = folder / "tests" / test.name
        if not copy.exists() or (is_generated(copy) and not copy.samefile(test)):
            shutil.copyfile(test, copy)


def run_lab(folder: Path, jupyter_options: list[str]) -> None:
    # Through the search path, so that the user's own Jupyter settings are left as they are.
    paths = [str(CONFIG), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, paths))
    from jupyterlab.labapp import LabApp

    # The welcome lesson, unless a handout begins with another.
    lessons = COURSE.in_order(path.stem for path in folder.glob("[0-9]*.ipynb"))
    first = f"{lessons[0]}.ipynb" if lessons else ""

    LabApp.launch_instance(  # type: ignore[no-untyped-call]
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            f"--LabApp.default_url=/lab/tree/{quote(first)}",
            "--allow-root",
            *jupyter_options,
        ]
    )
