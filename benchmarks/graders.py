"""`mlbyhand grade`, nbgrader and otter on the same notebooks: `python -m benchmarks.graders`.

Linux only. Name lessons to time only those.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from nbgrader.api import Gradebook

from benchmarks.classes import make_notebooks
from tests.support.grading import read_csv
from tests.support.lessons import LESSONS

MANY = {"mlbyhand": 101, "nbgrader": 4, "otter": 4}

# Otter's quickest way: one process, importing otter once.
OTTER_LOOP = """
import json, sys
from otter.api import grade_submission
print(json.dumps([grade_submission(path, sys.argv[1], quiet=True).total for path in sys.argv[2:]]))
"""


class Trial:
    def __init__(self, folder, lesson):
        self.folder, self.lesson, self.course = folder, lesson, folder / "nbgrader"
        self.notebooks = list(make_notebooks(lesson, max(MANY.values())))
        self.run(["-m", "mlbyhand", "release", folder, "--lessons", lesson], folder)
        self.remove_our_engine()
        self.run(["-m", "nbgrader", "generate_assignment", lesson], self.course)
        self.scores = {}

    def remove_our_engine(self):
        """A release has otter and nbgrader hand notebooks to it. They are timed on their own."""
        (self.course / "nbgrader_config.json").unlink()
        stem, unpacked = self.folder / "otter" / self.lesson, self.folder / "unpacked"
        shutil.unpack_archive(f"{stem}.zip", unpacked)
        (unpacked / "otter_config.json").write_text(json.dumps({"show_hidden": True}))
        shutil.make_archive(stem, "zip", unpacked)

    def run(self, arguments, cwd):
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=cwd,
            env=os.environ
            | {"PATH": path}
            | dict.fromkeys(["XDG_CONFIG_HOME", "MLBYHAND_CACHE"], str(self.folder)),
            capture_output=True,
            check=True,
            timeout=600,
        )
        return time.perf_counter() - start, done.stdout

    def seconds(self, grader, count):
        """To grade `count` notebooks, with no marks kept from any earlier run."""
        submitted, out = self.course / "submitted", self.folder / "out"
        for folder in (submitted, out, self.course / "autograded"):
            shutil.rmtree(folder, ignore_errors=True)
        out.mkdir()
        files = [
            submitted / f"s{n:03}" / self.lesson / f"{self.lesson}.ipynb" for n in range(count)
        ]
        for file, text in zip(files, self.notebooks, strict=False):
            file.parent.mkdir(parents=True)
            file.write_text(text)

        zipped = self.folder / "otter" / f"{self.lesson}.zip"
        arguments = {
            "mlbyhand": ["-m", "mlbyhand", "grade", submitted, "--out", out],
            "nbgrader": ["-m", "nbgrader", "autograde", self.lesson],
            "otter": ["-c", OTTER_LOOP, zipped, *files],
        }
        seconds, printed = self.run(arguments[grader], self.course)
        if count > 1:
            self.scores[grader] = self.read_scores(grader, printed)[: min(MANY.values())]
        return seconds

    def read_scores(self, grader, printed):
        if grader == "mlbyhand":
            return [float(row["score"]) for row in read_csv(self.folder / "out/grades.csv")]
        if grader == "otter":
            return json.loads(printed.splitlines()[-1])
        with Gradebook(f"sqlite:///{self.course}/gradebook.db") as book:
            return [
                book.find_submission(self.lesson, f"s{n:03}").score for n in range(MANY[grader])
            ]


def report(label, times, unit, scale):
    ours = times["mlbyhand"]
    cells = [f"{name} {t * scale:7.1f} {unit} ({t / ours:5.1f}x)" for name, t in times.items()]
    print(f"{label:40}", "  ".join(cells), flush=True)


def main():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    for lesson in sys.argv[1:] or LESSONS:
        with tempfile.TemporaryDirectory() as folder:
            trial, first, one_more = Trial(Path(folder), lesson), {}, {}
            for grader, many in MANY.items():
                first[grader] = trial.seconds(grader, 1)
                one_more[grader] = (trial.seconds(grader, many) - first[grader]) / (many - 1)
            assert trial.scores["mlbyhand"] == trial.scores["nbgrader"] == trial.scores["otter"]
        report(f"{lesson}, one more", one_more, "ms", 1000)
        report(f"{lesson}, one alone", first, "s ", 1)


if __name__ == "__main__":
    main()
