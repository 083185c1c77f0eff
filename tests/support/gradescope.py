"""Gradescope's folders, and the environment that `setup.sh` makes, without the network."""

import importlib.metadata
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from packaging.requirements import Requirement

from tests.support.grading import write_files

# As a container does whose rules are older than Landlock.
_WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""


class Gradescope:
    def __init__(self, zipped, root):
        """Any user must be able to enter `root`."""
        self.folder, self._prefix = root / "autograder", root / "opt"
        shutil.unpack_archive(zipped, self.folder / "source")
        write_files(self.folder, {"submission_metadata.json": "{}"})
        Path(shutil.copy(self.folder / "source/run_autograder", self.folder)).chmod(0o755)
        _install(self.folder / "source", self._prefix / "venv")

    def submit(self, files, landlock=True):
        """Returns the results. What the autograder printed is left in `printed`."""
        for name in ("submission", "results"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
            (self.folder / name).mkdir()
        write_files(self.folder / "submission", files)
        self.folder.chmod(0o755)
        wrapper = [] if landlock else [sys.executable, "-c", _WITHOUT_LANDLOCK]
        places = {"AUTOGRADER": str(self.folder), "MLBYHAND_PREFIX": str(self._prefix)}
        done = subprocess.run(
            [*wrapper, self.folder / "run_autograder"],
            cwd=self.folder,
            env=os.environ | places,
            capture_output=True,
            text=True,
            timeout=400,
        )
        assert done.returncode == 0, done.stderr
        self.printed = done.stdout
        return json.loads((self.folder / "results/results.json").read_bytes())


def _install(source, prefix):
    """A copy of this Python that any user can read, with only the packages that the zip lists."""
    library = prefix / "lib" / Path(sysconfig.get_path("stdlib")).name
    unneeded = shutil.ignore_patterns("site-packages", "test")
    shutil.copytree(sysconfig.get_path("stdlib"), library, ignore=unneeded, copy_function=_link)
    (prefix / "bin").mkdir()
    shutil.copy(sys.executable, prefix / "bin/python")
    for shared in Path(sys.base_prefix, "lib").glob("libpython*"):
        _link(shared.resolve(), prefix / "lib" / shared.name)
    packages = library / "site-packages"
    for line in (source / "requirements.txt").read_text().splitlines()[1:]:
        wanted = Requirement(line)
        if not wanted.marker or wanted.marker.evaluate():
            for file in importlib.metadata.files(wanted.name):
                if ".." not in file.parts and file.locate().exists():
                    (packages / file).parent.mkdir(parents=True, exist_ok=True)
                    _link(file.locate(), packages / file)
    shutil.copytree(source / "mlbyhand", packages / "mlbyhand")


def _link(file, target):
    try:
        os.link(file, target)
    except OSError:  # another file system
        shutil.copy2(file, target)
