"""List and read the files in folders and zips. A zip is never extracted, so nothing escapes it."""

import functools
import io
import os
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mlbyhand.errors import CourseError

MEGABYTE = 2**20
MAX_FILE_BYTES = 100 * MEGABYTE
MAX_ZIP_DEPTH = 3
MAX_ZIP_ENTRIES = 100_000
MAX_INNER_ZIP_ENTRIES = 1_000
# A zip, with the zips in it, may unpack to the larger of these.
UNPACKED_BYTES, UNPACKED_RATIO = 500 * MEGABYTE, 50

# What systems and tools put beside a student's work.
_CLUTTER = re.compile(
    r"\..*[^.].*|~\$.*|__\w+__|__MACOSX|(submission_secret\.txt|thumbs\.db|desktop\.ini)", re.I
)


@dataclass(frozen=True, slots=True)
class Upload:
    root: Path  # as it was given
    parts: tuple[str, ...]  # folders, zips and the file, below the root
    path: Path  # on disk: the file itself, or the outermost zip
    members: tuple[int, ...] = ()  # its position in each zip, since names may repeat
    problem: str = ""
    zipped: tuple[str, ...] = ()  # for each of the parts, the latest time in the zip that lists it

    @property
    def name(self) -> str:
        return self.parts[-1] if self.parts else self.root.name

    @property
    def label(self) -> str:
        return "/".join([self.root.as_posix().rstrip("/"), *self.parts])

    def read(self) -> bytes:
        try:
            if self.members:
                return _read_member(
                    _open_zip(self.path, self.members[:-1], os.getpid()), self.members[-1]
                )
            _refuse_if_large(self.path.stat().st_size)
            return self.path.read_bytes()
        except OSError as error:
            raise CourseError(f"it cannot be read ({error.strerror})") from error


def find_uploads(roots: list[Path], ignored: list[Path]) -> list[Upload]:
    """Every file once. `ignored` is for the instructor's own files."""
    if missing := [root for root in roots if not root.exists()]:
        raise CourseError(f"{missing[0]} does not exist.")
    seen = {path.resolve() for path in ignored}
    uploads: list[Upload] = []
    for root in roots:
        uploads += _on_disk(Upload(root, (), root.resolve()), seen)
    _open_zip.cache_clear()
    if not uploads:
        raise CourseError(f"There are no files in {', '.join(map(str, roots))}.")
    return uploads


def _on_disk(place: Upload, seen: set[Path]) -> Iterator[Upload]:
    path = place.path
    if path in seen:
        return
    seen.add(path)
    try:
        if path.is_symlink():  # it could point at the solutions, or at a classmate's work
            yield replace(place, problem="it is a link, and links are not followed")
        elif path.is_dir():
            for name in sorted(os.listdir(path)):
                if not _CLUTTER.fullmatch(name):
                    yield from _on_disk(Upload(place.root, (*place.parts, name), path / name), seen)
        elif not path.is_file():
            yield replace(place, problem="it is not an ordinary file")
        else:
            yield from _unpacked(place, [max(UNPACKED_BYTES, UNPACKED_RATIO * path.stat().st_size)])
    except OSError as error:
        yield replace(place, problem=f"it cannot be read ({error.strerror})")


def _unpacked(upload: Upload, bytes_left: list[int]) -> Iterator[Upload]:
    if not upload.name.lower().endswith(".zip"):
        yield upload
        return
    try:
        inside = _entries(upload, bytes_left)
    except CourseError as error:
        yield replace(upload, problem=str(error))
        return
    for entry in inside:
        yield from _unpacked(entry, bytes_left)


def _entries(upload: Upload, bytes_left: list[int]) -> list[Upload]:
    if len(upload.members) >= MAX_ZIP_DEPTH:
        raise CourseError(f"its zips are nested more than {MAX_ZIP_DEPTH} deep")
    infos = _open_zip(upload.path, upload.members, os.getpid()).infolist()
    most = MAX_INNER_ZIP_ENTRIES if upload.members else MAX_ZIP_ENTRIES
    if len(infos) > most:
        raise CourseError(f"it has over {most:,} entries")
    # A member that is too large is never unpacked, and must not cost the others their grades.
    unpacked = sum(info.file_size for info in infos if info.file_size <= MAX_FILE_BYTES)
    if unpacked > bytes_left[0]:
        raise CourseError(f"it unpacks to {unpacked // MEGABYTE:,} MB, out of all proportion")
    bytes_left[0] -= unpacked

    times = (info.date_time for info in infos)
    newest = ":".join(f"{part:02}" for part in max(times, default=()))
    outer = upload.zipped or ("",) * len(upload.parts)
    entries = []
    for position, info in enumerate(infos):
        parts = [part for part in re.split(r"[/\\]", info.filename) if part.strip(".")]
        if parts and not info.is_dir() and not any(map(_CLUTTER.fullmatch, parts)):
            entries.append(
                replace(
                    upload,
                    parts=(*upload.parts, *parts),
                    members=(*upload.members, position),
                    zipped=outer + (newest,) * len(parts),
                )
            )
    if not entries:
        raise CourseError("it is an empty zip")
    return entries


@functools.lru_cache(MAX_ZIP_DEPTH + 1)
def _open_zip(path: Path, members: tuple[int, ...], pid: int) -> zipfile.ZipFile:
    """`pid` keeps forked workers from sharing one file position."""
    inner = members and io.BytesIO(_read_member(_open_zip(path, members[:-1], pid), members[-1]))
    try:
        return zipfile.ZipFile(inner or path)
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise CourseError("it is not a zip, or is cut short") from error


def _read_member(archive: zipfile.ZipFile, position: int) -> bytes:
    info = archive.infolist()[position]
    _refuse_if_large(info.file_size)
    if info.flag_bits & 1:
        raise CourseError("it is protected by a password")
    # Python unpacks the other methods without a bound, whatever size the entry claims.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise CourseError("its zip uses an unusual compression; zip it again in the ordinary way")
    try:
        with archive.open(info) as member:
            return member.read(info.file_size + 1)
    except Exception as error:
        raise CourseError(f"its zip is damaged ({error})") from error


def _refuse_if_large(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise CourseError(f"it is larger than {MAX_FILE_BYTES // MEGABYTE} MB")
