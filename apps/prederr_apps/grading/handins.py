"""Find the files in a folder or a zip, and tell whose they are. Nothing is ever unpacked."""

import contextlib
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath

from prederr.course.errors import CourseError
from prederr_apps.grading import systems

MAX_FILES = 20_000
MAX_FILE_BYTES = 200 * 10**6
MAX_ZIP_BYTES = 4 * 10**9

_LITTER = re.compile(
    r"(^|/)(\.[^/]|__MACOSX/|__pycache__/|~\$|#[^/]*#$|(thumbs\.db|desktop\.ini|Icon\r)$)"
    r"|(~|\.swp|\.pyc|:Zone\.Identifier)$",
    re.IGNORECASE,
)
_WORK = re.compile(r"\.(ipynb|md|py)(\.txt|\.json)?$", re.IGNORECASE)
_COPY = re.compile(r"^(copy[ _]of[ _])+|( ?\(\d+\)|-copy\d+|( -)? copy( \d+)?)+$")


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

    @property
    def is_work(self) -> bool:
        return bool(_WORK.search(self.name))

    @property
    def is_zip(self) -> bool:
        return self.name.lower().endswith(".zip")


@dataclass(frozen=True)
class HandIn:
    """All that one student handed in."""

    who: systems.Who
    files: list[File]
    repeated: bool = False
    """Whether another hand-in has the same plain name, and so may be the same student's."""


def plain_name(student: str) -> str:
    """A name without the marks that a system puts on a copy of a file."""
    return _COPY.sub("", student.casefold())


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


def _tidy(found: Sequence[tuple[str, Callable[[], bytes]]]) -> list[File]:
    files = []
    for path, read in found:
        # A name that is not valid text still has to be shown.
        path = unicodedata.normalize("NFC", path.encode(errors="replace").decode())
        path = path.replace("\\", "/")
        if not _LITTER.search(re.sub(r"\.+/", "", path)):
            files.append(File(path, read, path))
    return sorted(files, key=lambda file: file.path)


def _members(archive: zipfile.ZipFile, most_bytes: int) -> list[File]:
    members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > MAX_FILES or sum(member.file_size for member in members) > most_bytes:
        raise Unreadable(
            f"it is too large: it may hold {MAX_FILES:,} files, "
            f"and {most_bytes // 10**6:,} MB once unpacked"
        )
    return _tidy([(_member_name(m), partial(_read_member, archive, m)) for m in members])


def unzipped(file: File) -> list[File]:
    """The files in a zip that one student handed in."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.read()))
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        raise Unreadable("it is a damaged zip") from None
    members = _members(archive, MAX_FILE_BYTES)
    return [replace(file, read=member.read, name=member.name) for member in members]


def files_in(folder: Path, skip: Path | None = None) -> list[File]:
    """The files under a folder, but for those under `skip`."""
    folder, skip = folder.resolve(), skip and skip.resolve()
    paths = [path for path in folder.rglob("*") if skip not in path.parents]
    paths = [path for path in paths if path.is_symlink() or not path.is_dir()]
    return _tidy([(p.relative_to(folder).as_posix(), partial(_read_file, p)) for p in paths])


def _is_unchanged(name: str, assignment: str) -> bool:
    """Whether a file or a folder is still called what it was handed out as."""
    stem = plain_name(re.sub(r"(?i)\.zip$", "", _WORK.sub("", name)))
    return bool(re.fullmatch(rf"(\d+-)?{re.escape(assignment.casefold())}(-exercises)?", stem))


def _own_folder(file: File, assignment: str) -> PurePosixPath | None:
    """The folder that names the student, if the file itself does not."""
    path = PurePosixPath(file.path)
    if (file.is_work or file.is_zip) and _is_unchanged(path.name, assignment):
        return next(
            (p for p in path.parents if p.name and not _is_unchanged(p.name, assignment)), None
        )
    return None


@contextlib.contextmanager
def _download(source: Path, assignment: str, skip: Path | None) -> Iterator[list[File]]:
    if not source.exists():
        raise CourseError(f"There is no folder or zip {source}.")
    # One student's folder or file, picked out of Moodle's download, is still theirs.
    above = systems.moodle_folder(source.resolve())
    whole = _tidy([(f"{above}{source.name}", partial(_read_file, source.resolve()))])
    if source.is_dir():
        inside = f"{above}{source.resolve().name}/" if above or systems.moodle(source.name) else ""
        yield [replace(file, path=inside + file.path) for file in files_in(source, skip)]
    elif _WORK.search(source.name) or above:
        yield whole
    else:
        with contextlib.ExitStack() as stack:
            try:
                files = _members(stack.enter_context(zipfile.ZipFile(source)), MAX_ZIP_BYTES)
            except (Unreadable, zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as e:
                raise CourseError(f"{source} cannot be read as a zip: {e}") from None
            work = [file for file in files if file.is_work or file.is_zip]
            nameless = (
                len(work) == 1
                and not systems.identify([work[0].path])
                and not _own_folder(work[0], assignment)
                and (
                    _is_unchanged(PurePosixPath(work[0].path).name, assignment)
                    or systems.identify([source.name])
                )
            )
            yield whole if nameless else files  # a zip of the handout is one student's


def _by_plain_names(files: Sequence[File], assignment: str, data: Collection[str]) -> list[HandIn]:
    """Hand-ins that are named by their own folder, or else by their file."""
    folders = {folder for file in files if (folder := _own_folder(file, assignment))}
    # A folder with many notebooks in it, or the only folder with several, is around a class.
    crowds = Counter(PurePosixPath(file.path).parent for file in files if file.is_work)
    folders = {folder for folder in folders if crowds[folder] <= (3 if len(folders) > 1 else 1)}
    owned: dict[PurePosixPath, list[File]] = {}
    loose: dict[str, list[HandIn]] = {}
    for file in files:
        path = PurePosixPath(file.path)
        if folder := next((parent for parent in path.parents if parent in folders), None):
            owned.setdefault(folder, []).append(replace(file, name=str(path.relative_to(folder))))
        elif path.name not in data:
            student = _WORK.sub("", path.name) if file.is_work else path.stem
            handin = HandIn(systems.Who(student), [replace(file, name=path.name)])
            loose.setdefault(plain_name(student), []).append(handin)
    for folder, own in owned.items():
        loose.setdefault(plain_name(folder.name), []).append(HandIn(systems.Who(folder.name), own))
    handins = []
    for group in loose.values():
        work = [h for h in group if any(f.is_work or f.is_zip for f in h.files)] or group[:1]
        handins += [replace(handin, repeated=len(work) > 1) for handin in work]
    return handins


@contextlib.contextmanager
def find_handins(
    source: Path, assignment: str, skip: Path | None = None, data: Collection[str] = ()
) -> Iterator[list[HandIn]]:
    """One hand-in for each student. It leaves out the folder `skip`, and stray copies of `data`."""
    with _download(source, assignment, skip) as files:
        known = systems.identify([file.path for file in files])
        owners: dict[tuple[str, str], HandIn] = {}
        for file in files:
            if file.path in known:
                who, name, upload = known[file.path]
                handin = owners.setdefault((who.system, who.id), HandIn(who, []))
                handin.files.append(replace(file, name=name, upload=upload))
        rest = [file for file in files if file.path not in known]
        names = {PurePosixPath(path).name for path in data}
        handins = [*owners.values(), *_by_plain_names(rest, assignment, names)]
        if not handins:
            raise CourseError(f"There are no submissions in {source}.")
        namesakes = Counter(handin.who.student for handin in handins)
        for i, who in enumerate(handin.who for handin in list(handins)):
            if who.id and namesakes[who.student] > 1:
                named = replace(who, student=f"{who.student} ({who.id})")
                handins[i] = replace(handins[i], who=named)
        yield sorted(handins, key=lambda h: (h.who.student.casefold(), h.files[0].path))
