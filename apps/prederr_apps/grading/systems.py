"""How Canvas and Moodle name the files of a download, and those that they take back."""

import math
import re
import statistics
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

_MOODLE = re.compile(
    r"(?:^|/)(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?/?(?P<file>.*)", re.DOTALL
)
_CANVAS = re.compile(
    r"(?:(?P<name>[^.\s]*?)_)??(?P<late>LATE_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_GROUP = re.compile(r"(?i)\b(group|groep|team|gr[ou]+p+[eoa]|[eé]quip[eoa]|pair)s?(\b|\d)")


@dataclass(frozen=True)
class Who:
    """What the name of a file says about its owner."""

    student: str
    system: str = ""
    """``canvas``, ``moodle``, or empty."""
    id: str = ""
    late: bool = False
    group: bool = False
    """Whether the ID is a group's, which Moodle would take back as some student's."""

    def __post_init__(self) -> None:
        # In the form in which it comes back from a spreadsheet.
        object.__setattr__(self, "student", " ".join(self.student.split()).lstrip("' ") or "?")


class Named(NamedTuple):
    """What a course system's name for a file says."""

    who: Who
    file: str
    upload: str = ""
    """Canvas's number for the file, which it needs in order to take feedback."""


def moodle(path: str) -> re.Match | None:
    return _MOODLE.search(path)


def moodle_folder(path: Path) -> str:
    """The folder above a path that Moodle named after a student, with its slash, or nothing."""
    return next((f"{folder.name}/" for folder in path.parents if moodle(folder.name)), "")


def _from_canvas(paths: Sequence[str]) -> dict[str, Named]:
    """Read ``NAME_USER_UPLOAD_FILE``, where NAME may end in a number and FILE start with one."""
    matches = {p: match for p in paths if (match := _CANVAS.fullmatch(PurePosixPath(p).name))}
    if 2 * len(matches) < len(paths):  # one plain name may look like Canvas's. Half will not.
        return {}
    thirds = {
        path: re.fullmatch(r"(\d+)_(.+)|(?:text|link)\.html", match["file"] or "")
        for path, match in matches.items()
        if match["id"].isdigit() and not match["late"]
    }
    # Files that were uploaded in the same week have numbers of about the same size.
    sure = [int(m["upload"]) for p, m in matches.items() if m["upload"] and not thirds.get(p)]
    typical = math.log1p(statistics.median(sure)) if sure else None
    found = {}
    for path, match in matches.items():
        name, user, upload = match["name"] or "", match["id"], match["upload"] or ""
        file = match["file"] or match[0]
        if third := thirds.get(path):
            if typical is None or not third[1]:
                shifted = int(user) < 100 and (not third[1] or int(third[1]) > int(upload))
            else:
                off = [abs(math.log1p(int(number)) - typical) for number in [third[1], upload]]
                shifted = int(user) < 10_000 and off[0] < off[1]
            if shifted:
                name, user = f"{name}_{user}".lstrip("_"), upload
                upload, file = third[1] or "", third[2] or file
        found[path] = Named(Who(name or user, "canvas", user, bool(match["late"])), file, upload)
    return found


def _look_like_groups(names: Collection[str]) -> bool:
    """Moodle names a group's folder just as it does a student's, so only the names can tell."""
    firsts = {name.partition(" ")[0] for name in names}
    alike = len(names) > 2 and len(firsts) == 1 and not firsts & {"Participant", "Student"}
    return alike or 2 * sum(bool(_GROUP.search(name)) for name in names) >= len(names)


def identify(paths: Sequence[str]) -> dict[str, Named]:
    """Read each path that a course system named."""
    matches = {path: match for path in paths if (match := moodle(path))}
    groups = _look_like_groups({match["name"] for match in matches.values()})
    groups |= any(not match["id"] for match in matches.values())  # Moodle's default group
    found = {
        path: Named(Who(match["name"], "moodle", match["id"] or "0", group=groups), match["file"])
        for path, match in matches.items()
    }
    return found | _from_canvas([path for path in paths if path not in found])


def feedback_name(who: Who, upload: str, suffix: str) -> str | None:
    """What a student's feedback must be called in a zip for their system, if it takes one."""
    name = re.sub(r"[\W_]+", "-", who.student)[:50]
    if who.system == "moodle" and not who.group:
        return f"{name}_{who.id}_assignsubmission_file_feedback{suffix}"
    if who.system == "canvas" and upload:
        # It takes the first two numbers for the user and the upload, or what follows "anon".
        owner = f"for-{name}_{who.id}" if who.id.isdigit() else who.id
        return f"{owner}_{upload}_feedback{suffix}"
    return None
