"""`mlbyhand release`: the handout, and what the instructor keeps for each way of grading."""

from pathlib import Path

from mlbyhand.authoring.autograders import write_gradescope_zip, write_otter_zip, write_tests
from mlbyhand.authoring.build import write_text
from mlbyhand.authoring.handout import write_handout
from mlbyhand.authoring.keys import instructor_keys
from mlbyhand.authoring.nbgrader_settings import write_settings
from mlbyhand.authoring.notebooks import nbgrader_notebook, notebook_text, solved_notebook
from mlbyhand.course.layout import Course
from mlbyhand.course.mode import NBGRADER_KEYS
from mlbyhand.errors import CourseError


def release(course: Course, lessons: list[str], out: Path, secret: bytes) -> str:
    """Returns a summary."""
    out = out.resolve()
    if course.root.resolve().is_relative_to(out / "handout"):
        raise CourseError(f"{out / 'handout'} is the course itself. Release to another folder.")
    keys = {lesson: instructor_keys(course, secret, lesson) for lesson in lessons}
    notes = write_handout(course, lessons, out / "handout")
    for lesson, lesson_keys in keys.items():
        source, points = course.source(lesson), {key.name: key.points for key in lesson_keys}
        solved, marked_up = solved_notebook(source, points), nbgrader_notebook(source, points)
        write_text(out / "solved" / f"{lesson}.ipynb", notebook_text(solved))
        write_text(
            out / "nbgrader" / "source" / lesson / f"{lesson}.ipynb", notebook_text(marked_up)
        )
        # Not in source/, whose files nbgrader copies into releases and feedback.
        write_tests(lesson_keys, out / "nbgrader" / NBGRADER_KEYS)
        write_otter_zip(course, lesson, lesson_keys, out / "otter" / f"{lesson}.zip")
        write_gradescope_zip(course, lesson, lesson_keys, out / "gradescope" / f"{lesson}.zip")
    notes += write_settings(out / "nbgrader")
    # If OUT lies in a repository, the answers stay out of it.
    for folder in ("solved", "otter", "gradescope", "nbgrader"):
        write_text(out / folder / ".gitignore", "*\n")

    lines = [
        f"Released {', '.join(lessons)}.",
        f"Give students only {out / 'handout'}: the other folders hold answers.",
    ]
    return "\n".join(lines + notes)
