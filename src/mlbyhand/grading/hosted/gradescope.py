"""What a Gradescope autograder runs, as root. Its argument is the autograder's folder."""

import errno
import json
import sys
from pathlib import Path
from typing import Any

from mlbyhand.grading.files import write_whole
from mlbyhand.grading.hosted.autograde import Graded, autograde, read_assignment
from mlbyhand.grading.hosted.safest_launcher import safest_launcher
from mlbyhand.grading.results import results_document
from mlbyhand.grading.sandbox.submission_run import MachineTrouble
from mlbyhand.marking.render import verdict_text

_USER = "nobody"
# Gradescope reads some of these as HTML by default, and they quote the student.
_PLAIN_TEXT = dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text")
_TROUBLE = (
    "The grading machine had trouble, so this upload has no score yet. That says nothing about "
    "your work. Upload it again, and tell your instructor if this message comes back."
)


def main(folder: Path) -> None:
    folder.chmod(0o700)  # the keys, the results and the metadata are all below it
    _forbid_connections()
    assignment = read_assignment(folder / "source")
    try:
        with safest_launcher([folder], _USER) as launcher:
            document = _document(autograde(folder / "submission", assignment, launcher))
    except MachineTrouble as trouble:
        print(f"Not graded: {trouble}. See that the container has 2 GB of memory, and rerun it.")
        document = {"output": _TROUBLE}
    document |= _PLAIN_TEXT | {"stdout_visibility": "hidden"}
    write_whole(folder / "results" / "results.json", [json.dumps(document, indent=1)])


def _forbid_connections() -> None:
    """For every process started from here, since submitted code meets hidden cases' inputs.

    Full confinement does this too, but needs Landlock, which containers often lack.
    """
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for call in ("socket", "io_uring_setup"):
        rules.add_rule(pyseccomp.ERRNO(errno.EPERM), call)
    try:
        rules.load()
    except OSError as error:
        print(f"The submission can reach the network, since seccomp is refused here: {error}.")


def _document(graded: Graded) -> dict[str, Any]:
    """Gradescope withholds the total for as long as it withholds any test."""
    public = [
        {
            "name": f"{mark.verdict.name}: public cases",
            "status": "passed" if mark.verdict.passed else "failed",
            "output": verdict_text(mark.verdict),
            "visibility": "visible",
        }
        for mark in graded.public.marks
    ]
    final = [
        test | {"visibility": "after_published"} for test in results_document(graded.final)["tests"]
    ]
    return {"score": graded.final.score, "output": graded.summary, "tests": public + final}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
