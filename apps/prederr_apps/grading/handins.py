"""Sort the files of a download into one hand-in for each student."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from prederr.course.errors import CourseError
from prederr_apps.grading.course_systems import MOODLE, Who, owner, system_of
from prederr_apps.grading.files import (
    MAX_ZIP_BYTES,
    WORK,
    File,
    Unreadable,
    files_in,
    files_in_zip,
)
from prederr_apps.grading.output import checksum
from prederr_apps.grading.records import Graded, digest

_COPY = re.compile(r"^(copy[ _]of[ _])+|( ?\(\d+\)|-copy\d+|( -)? copy( \d+)?)+$")


@dataclass
class HandIn:
    """All that one student handed in."""

    who: Who
    files: list[File]
    repeated: bool = False
    """Whether another hand-in has the same plain name, and so may be the same student's."""
    identified: bool = False
    """Whether the class list says whose it is."""
    unknown: bool = False
    """Whether it matches nobody on the class list, or more than one."""
    earlier: Graded | None = None
    """The line that the results folder already has for it."""
    spare: list[Graded] = field(default_factory=list)
    """The student's other lines: format 1 gave one to each of their files."""

    @cached_property
    def content(self) -> str:
        """A digest of what is in the files."""
        digests = []
        for file in self.files:
            with contextlib.suppress(Exception):  # grading it will say what is wrong
                digests.append(checksum(file.read()))
        return digest(sorted(digests))


def plain_name(student: str) -> str:
    """A name without the marks that a system puts on a copy of a file."""
    return _COPY.sub("", student.casefold())


def _is_unchanged(path: PurePosixPath, assignment: str) -> bool:
    """Whether a file or a folder is still called what it was handed out as."""
    stem = plain_name(re.sub(r"(?i)\.zip$", "", WORK.sub("", path.name)))
    name = re.escape(assignment.casefold())
    return bool(re.fullmatch(rf"(\d+-)?(exercises-)?{name}(-exercises)?", stem))


def _own_folder(file: File, assignment: str) -> PurePosixPath | None:
    """The folder that names the student, if the file itself does not."""
    path = PurePosixPath(file.path)
    if _is_unchanged(path, assignment):
        return next((p for p in path.parents if p.name and not _is_unchanged(p, assignment)), None)
    return None


@contextlib.contextmanager
def download(source: Path, assignment: str, skip: Path | None = None) -> Iterator[list[File]]:
    """The files of a folder, but for those under `skip`, or of a class's zip, or the one file."""
    if not source.exists():
        raise CourseError(f"There is no folder or zip {source}.")
    # One student's folder or file, picked out of Moodle's download, is still theirs.
    in_moodle = MOODLE.search(source.resolve().as_posix())
    prefix = in_moodle[0].lstrip("/") if in_moodle else "" if source.is_dir() else source.name
    as_it_is = files_in(source, skip, prefix)
    if source.is_dir() or WORK.search(source.name) or in_moodle:
        yield as_it_is
        return
    with source.open("rb") as stream:
        try:
            files = files_in_zip(stream, MAX_ZIP_BYTES)
        except Unreadable as reason:
            raise CourseError(f"{source} cannot be read as a zip: {reason}") from None
        work = [file for file in files if file.is_work or file.is_zip]
        # A zip of the handout names nobody inside, and is one student's.
        if len(work) == 1 and system_of(work) == "files" and not _own_folder(work[0], assignment):
            unchanged = _is_unchanged(PurePosixPath(work[0].path), assignment)
            if unchanged or system_of(as_it_is) != "files":
                files = as_it_is
        yield files


def _by_plain_names(files: Sequence[File], assignment: str) -> list[HandIn]:
    """Hand-ins that are named by their own folder, or else by their file."""
    folders = {folder for file in files if (folder := _own_folder(file, assignment))}
    # A folder with many notebooks in it, or the only folder with several, is around a class.
    crowds = Counter(PurePosixPath(file.path).parent for file in files if file.is_work)
    folders = {folder for folder in folders if crowds[folder] <= (3 if len(folders) > 1 else 1)}
    handins: dict[PurePosixPath, HandIn] = {}
    for file in files:
        path = PurePosixPath(file.path)
        if folder := next((parent for parent in path.parents if parent in folders), None):
            own = handins.setdefault(folder, HandIn(Who(folder.name), []))
            own.files.append(replace(file, name=str(path.relative_to(folder))))
        else:
            student = WORK.sub("", path.name) if file.is_work else path.stem
            handins[path] = HandIn(Who(student), [replace(file, name=path.name)])
    namesakes: dict[str, list[HandIn]] = {}
    for handin in handins.values():
        namesakes.setdefault(plain_name(handin.who.student), []).append(handin)
    found = []
    for group in namesakes.values():
        work = [h for h in group if any(f.is_work or f.is_zip for f in h.files)] or group[:1]
        found += [replace(handin, repeated=len(work) > 1) for handin in work]
    return found


def find_handins(files: Sequence[File], system: str, assignment: str) -> list[HandIn]:
    """One hand-in for each student."""
    by_id: dict[str, HandIn] = {}
    plain = []
    for file in files:
        if found := owner(file, system):
            who, own = found
            by_id.setdefault(who.id, HandIn(who, [])).files.append(own)
        else:
            plain.append(file)
    names = Counter(handin.who.student for handin in by_id.values())
    for id, handin in by_id.items():
        if names[handin.who.student] > 1:
            handin.who = replace(handin.who, student=f"{handin.who.student} ({id})")
    return [*by_id.values(), *_by_plain_names(plain, assignment)]
