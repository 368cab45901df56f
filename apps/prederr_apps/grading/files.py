"""What is done with the files of one hand-in: open them, and lay them beside the notebook."""

import contextlib
from collections.abc import Sequence
from pathlib import PurePosixPath

from prederr_apps.grading.handins import File, HandIn, Unreadable, unzipped
from prederr_apps.grading.output import checksum
from prederr_apps.grading.records import digest

MAX_OTHER_BYTES = 20 * 10**6


def content(handin: HandIn) -> str:
    """A digest of what is in a student's files."""
    digests = []
    for file in handin.files:
        with contextlib.suppress(Exception):  # grading it will say what is wrong
            digests.append(checksum(file.read()))
    return digest(sorted(digests))


def opened(files: Sequence[File]) -> list[File]:
    """A student's files, with what is in each zip in place of the zip."""
    found = []
    for file in files:
        try:
            found += unzipped(file) if file.is_zip else [file]
        except Unreadable:
            if not any(other.is_work for other in files):
                raise
    return found


def files_beside(chosen: File, files: Sequence[File]) -> dict[str, bytes]:
    """The student's own modules and data, as far as they fit."""
    beside: dict[str, bytes] = {}
    folder = PurePosixPath(chosen.name).parent
    for other in files:
        path = PurePosixPath(other.name)
        below = path.is_relative_to(folder) and not path.is_absolute() and ".." not in path.parts
        name = str(path.relative_to(folder)) if below else path.name
        wanted = other is not chosen and path.suffix not in ("", ".ipynb")
        with contextlib.suppress(Unreadable):
            if wanted and len(name.encode()) < 200:
                data = other.read()
                if len(data) + sum(map(len, beside.values())) <= MAX_OTHER_BYTES:
                    beside[name] = data
    return beside
