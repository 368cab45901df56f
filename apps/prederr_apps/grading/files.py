"""Read the files in a folder or a zip, within limits. Nothing is ever unpacked."""

import contextlib
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

MAX_FILES = 20_000
MAX_FILE_BYTES = 200 * 10**6
MAX_ZIP_BYTES = 4 * 10**9

WORK = re.compile(r"\.(ipynb|md|py)(\.txt|\.json)?$", re.IGNORECASE)
_LITTER = re.compile(
    r"(^|/)(\.[^/]|__MACOSX/|__pycache__/|~\$|#[^/]*#$|(thumbs\.db|desktop\.ini|Icon\r)$)"
    r"|(~|\.swp|\.pyc|:Zone\.Identifier)$",
    re.IGNORECASE,
)


class Unreadable(Exception):
    """A file that cannot be graded. The message says why."""


@dataclass(frozen=True)
class File:
    """One file of a download."""

    path: str
    read: Callable[[], bytes]
    name: str
    """What the student called it, with any folders of their own."""
    upload: str = ""
    """Canvas's number for the file, which it needs in order to take feedback."""

    @property
    def is_work(self) -> bool:
        return bool(WORK.search(self.name))

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")


def _within_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Unreadable(f"it is larger than {MAX_FILE_BYTES // 10**6} MB")


def _read_file(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():
        raise Unreadable("it is a link or a device, not a file")
    _within_size(path.stat().st_size)
    try:
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(error.strerror) from None


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    _within_size(member.file_size)
    # Only these methods can be stopped at the size that the zip declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable("it is compressed in an unusual way: unzip it and grade the folder")
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size)
    except Exception:
        raise Unreadable("it is damaged or encrypted in the zip") from None


def _member_name(member: zipfile.ZipInfo) -> str:
    with contextlib.suppress(UnicodeError):
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 without saying so
            return member.filename.encode("cp437").decode()
    return member.filename


def _without_litter(found: Iterable[tuple[str, Callable[[], bytes]]]) -> list[File]:
    files = []
    for path, read in found:
        # A name that is not valid text still has to be shown.
        path = unicodedata.normalize("NFC", path.encode(errors="replace").decode())
        path = path.replace("\\", "/")
        if not _LITTER.search(re.sub(r"\.+/", "", path)):
            files.append(File(path, read, path))
    return sorted(files, key=lambda file: file.path)


def files_in(source: Path, skip: Path | None = None, prefix: str = "") -> list[File]:
    """The files under a folder, but for those under `skip`, or else the one file.

    `prefix` goes before each path. For one file, it is the whole path.
    """
    source, skip = source.resolve(), skip and skip.resolve()
    return _without_litter(
        (Path(prefix, path.relative_to(source)).as_posix(), partial(_read_file, path))
        for path in [source, *source.rglob("*")]
        if skip not in path.parents and (path.is_symlink() or not path.is_dir())
    )


def files_in_zip(stream: io.BufferedIOBase, most_bytes: int) -> list[File]:
    """The files in a zip, which can be read for as long as the stream is open."""
    try:
        archive = zipfile.ZipFile(stream)
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        raise Unreadable("it is a damaged zip") from None
    members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > MAX_FILES or sum(member.file_size for member in members) > most_bytes:
        raise Unreadable(
            f"it is too large: it may hold {MAX_FILES:,} files, "
            f"and {most_bytes // 10**6:,} MB once unpacked"
        )
    return _without_litter((_member_name(m), partial(_read_member, archive, m)) for m in members)


def opened(files: list[File]) -> list[File]:
    """A student's files, with what is in each zip in place of the zip."""
    found = []
    for file in files:
        try:
            inside = (
                files_in_zip(io.BytesIO(file.read()), MAX_FILE_BYTES) if file.is_zip else [file]
            )
            found += [replace(file, read=member.read, name=member.name) for member in inside]
        except Unreadable:
            if not any(other.is_work for other in files):
                raise
    return found
