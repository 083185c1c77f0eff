"""Linux's locks: Landlock for files, seccomp for everything else, and resource limits."""

import ctypes
import errno
import fcntl
import os
import resource
import site
import sys
import sysconfig
import tempfile
import termios
from collections.abc import Iterator
from pathlib import Path

import pyseccomp
from landlockpy import AccessFS, AccessNet, Ruleset, fs_for_abi

from mlbyhand.course.layout import COURSE, PACKAGE, Course
from mlbyhand.grading.sandbox.resource_monitor import EXERCISE_BYTES, MEMORY_BYTES, SCRATCH_BYTES

_SYSTEM = """/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /dev/urandom /proc/cpuinfo /proc/meminfo /proc/stat
    /sys/devices/system/cpu /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu"""
_ABOUT_ITSELF = ("maps", "stat", "statm", "status")  # scikit-learn reads these

_ALLOWED = """read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 fsync
    fdatasync ftruncate fstat stat lstat newfstatat statx statfs fstatfs access faccessat faccessat2
    readlink readlinkat getdents64 getcwd chdir unlink unlinkat rename renameat renameat2
    recvfrom sendto poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    brk mmap munmap mremap mprotect madvise futex set_robust_list rseq sched_yield sched_getaffinity
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage getrandom
    getpid gettid getppid getuid geteuid getgid getegid getrlimit uname sysinfo exit exit_group"""

_CLONE_THREAD = 0x10000
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 1, 22, 2
_OPEN_FILES = 64


class _Program(ctypes.Structure):
    _fields_ = [("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p)]


class Confinement:
    """Made in the fork server, so that a child has little left to do."""

    def __init__(self, scratch: Path, private: list[Path]) -> None:
        self._prctl = ctypes.CDLL(None, use_errno=True).prctl
        instructions = _syscall_filter()
        self._program = _Program(len(instructions) // 8, instructions)
        self._address_space = _own_size() + MEMORY_BYTES + EXERCISE_BYTES
        self._file_rules = _file_rules(scratch, private)
        _new_ruleset().close()  # fails here, where it can be reported, on a kernel without Landlock

    def lock_child(self) -> None:
        with _new_ruleset() as ruleset:
            for path, access in self._file_rules:
                ruleset.allow_path(path, access)
            for name in _ABOUT_ITSELF:
                ruleset.allow_path(f"/proc/self/{name}", AccessFS.READ_FILE)
            ruleset.restrict()
        for limit, value in {
            resource.RLIMIT_AS: self._address_space,
            resource.RLIMIT_FSIZE: SCRATCH_BYTES,
            resource.RLIMIT_NOFILE: _OPEN_FILES,
            resource.RLIMIT_CORE: 0,
        }.items():
            resource.setrlimit(limit, (value, value))
        self._prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(9))
        if self._prctl(
            _PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), ctypes.byref(self._program)
        ):
            raise OSError(ctypes.get_errno(), "seccomp refused the filter")


def _own_size() -> int:
    return int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()


def _new_ruleset() -> Ruleset:
    # Only the rights of Landlock's first version, so that any kernel from 5.13 will do.
    return Ruleset(handled_fs=fs_for_abi(1), handled_net=AccessNet.NONE, best_effort=False)


def _file_rules(scratch: Path, private: list[Path]) -> list[tuple[Path, AccessFS]]:
    packages = [*site.getsitepackages(), *(path for path in sys.path if path.endswith("-packages"))]
    libraries = [os.path.join(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    names = [*_SYSTEM.split(), sysconfig.get_path("stdlib"), *packages, *libraries]
    folders = {Path(name).resolve() for name in [*names, str(PACKAGE), str(COURSE.data)]}
    # A wheel may be installed even when a checkout is what is running.
    courses = [COURSE, *(Course(Path(folder, "mlbyhand", "material")) for folder in packages)]
    answers = [folder for course in courses for folder in course.answer_folders]
    hidden = [path.resolve() for path in [*private, *answers] if os.path.exists(path)]

    read_write = AccessFS.READ_FILE | AccessFS.WRITE_FILE
    # Plain files only: scratch without folders or links is easy to measure and to empty.
    plain_files = AccessFS.READ_DIR | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE
    rules = {rule for folder in folders for rule in _readable(folder, hidden)}
    return [*rules, (Path(os.devnull), read_write), (scratch, read_write | plain_files)]


def _readable(path: Path, hidden: list[Path]) -> Iterator[tuple[Path, AccessFS]]:
    """Rules for all of `path` but the hidden parts. Landlock can only allow, so go round them."""
    if path in hidden or os.path.islink(path) or not os.path.exists(path):
        return
    if not path.is_dir():
        yield path, AccessFS.READ_FILE
    elif any(secret.is_relative_to(path) for secret in hidden):
        yield path, AccessFS.READ_DIR  # imports need the names
        for child in path.iterdir():
            yield from _readable(child, hidden)
    else:
        yield path, AccessFS.READ_FILE | AccessFS.READ_DIR


def _syscall_filter() -> bytes:
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))

    def allow_if(name: str, position: int, mask: int, *values: int) -> None:
        for value in values:
            rules.add_rule(
                pyseccomp.ALLOW, name, pyseccomp.Arg(position, pyseccomp.MASKED_EQ, mask, value)
            )

    for name in _ALLOWED.split():
        if pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name) >= 0:
            rules.add_rule(pyseccomp.ALLOW, name)
    # Landlock's first version lets a file opened for reading be emptied.
    allow_if("openat", 2, os.O_TRUNC, 0)
    allow_if("openat", 2, os.O_ACCMODE, os.O_WRONLY, os.O_RDWR)
    # Threads and no processes. clone3 hides its flags; told that it is absent, libc uses clone.
    allow_if("clone", 0, _CLONE_THREAD, _CLONE_THREAD)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "clone3")
    # Their other commands can signal a process or change a file.
    commands = (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC)
    allow_if("fcntl", 1, 2**32 - 1, *commands)
    allow_if("ioctl", 1, 2**32 - 1, termios.FIOCLEX, termios.FIONBIO, termios.TCGETS)
    allow_if("prlimit64", 2, 2**64 - 1, 0)  # reading a limit, never setting one
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
