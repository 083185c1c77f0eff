"""Time `mlbyhand build` from nothing, for each lesson alone, and with nothing changed."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from tests.support.lessons import LESSONS


def seconds(cache, *lessons):
    start = time.perf_counter()
    command = [sys.executable, "-m", "mlbyhand", "build", "--check", *lessons]
    subprocess.run(
        command, env=os.environ | {"MLBYHAND_CACHE": cache}, check=True, capture_output=True
    )
    return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        whole, unchanged = seconds(first), seconds(first)
        alone = {lesson: seconds(second, lesson) for lesson in LESSONS}
    slowest = max(alone, key=alone.get)
    times = {
        "every lesson": whole,
        "nothing changed": unchanged,
        "the median lesson": statistics.median(alone.values()),
        f"the slowest, {slowest}": alone[slowest],
    }
    for label, taken in times.items():
        print(f"{label:45} {taken:5.2f} s  {taken / whole:4.0%}")


if __name__ == "__main__":
    main()
