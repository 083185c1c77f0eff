"""Time and memory of `mlbyhand grade` as a class grows: `python -m benchmarks.scale`. Linux only."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.classes import make_notebooks
from tests.support.lessons import LESSONS

SIZES = [int(size) for size in sys.argv[1:]] or [10, 100, 1_000, 10_000]
SIZE_FOR_CORES = 1_000


def write_class(folder, size):
    folder.mkdir()
    for turn, lesson in enumerate(LESSONS):
        count = len(range(turn, size, len(LESSONS)))
        for student, text in enumerate(make_notebooks(lesson, count)):
            (folder / f"s{student}_{lesson}.ipynb").write_text(text)


def measure(folder, out, cores):
    """Seconds, and the peak memory of all the processes together, counting shared pages once."""
    start, peak = time.perf_counter(), 0
    run = psutil.Popen(
        [sys.executable, "-m", "mlbyhand", "grade", folder, "--out", out],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    while True:
        with contextlib.suppress(psutil.TimeoutExpired):
            assert run.wait(1) == 0
            return time.perf_counter() - start, peak / 2**20
        with contextlib.suppress(psutil.Error):
            family = [run, *run.children(recursive=True)]
            peak = max(peak, sum(process.memory_full_info().pss for process in family))


def main():
    two = sorted(os.sched_getaffinity(0))[:2]
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder, out = Path(name, "in"), Path(name, "out")
            write_class(folder, size)
            seconds, megabytes = measure(folder, out, two)
            again, _ = measure(folder, out, two)
            stored = (out / "gradebook.sqlite").stat().st_size / 2**20
            print(
                f"{size:6} notebooks {seconds:6.1f} s  {1000 * seconds / size:6.1f} ms each  "
                f"{megabytes:4.0f} MB  rerun {again:5.1f} s  gradebook {stored:4.1f} MB",
                flush=True,
            )
            if size == SIZE_FOR_CORES:
                alone, _ = measure(folder, Path(name, "one core"), two[:1])
                print(f"       on one core {alone:5.1f} s: two are {alone / seconds:.2f}x as fast")


if __name__ == "__main__":
    main()
