"""How Canvas and Moodle name the files of a download, and those that they take back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from prederr.course.errors import CourseError
from prederr_apps.grading.files import File

MOODLE = re.compile(
    r"(?:^|/)(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?/?(?P<file>.*)", re.DOTALL
)
_AFTER_NAME = (
    r"(?P<late>LATE_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<upload>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_CANVAS = re.compile(rf"(?:(?P<name>[^.\s]*?)_)??{_AFTER_NAME}")
_CANVAS_TEAM = re.compile(rf"(?P<name>[^.\s\d]*_\d\d?)_(?=\d){_AFTER_NAME}")  # such as team_1
_GROUP = re.compile(r"(?i)\b(group|groep|team|gr[ou]+p+[eoa]|[eé]quip[eoa]|pair|lab)s?(\b|\d)")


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


def owner(file: File, system: str) -> tuple[Who, File] | None:
    """Whose a file is, and the file under their own name for it, if this system named it."""
    if system == "moodle" and (match := MOODLE.search(file.path)):
        return Who(match["name"], system, match["id"] or "0"), replace(file, name=match["file"])
    name = PurePosixPath(file.path).name
    if system == "canvas" and (match := _CANVAS.fullmatch(name)):
        team = _CANVAS_TEAM.fullmatch(name)
        if team and (not team["upload"] or int(team["upload"]) > int(team["id"])):
            match = team
        who = Who(match["name"] or match["id"], system, match["id"], bool(match["late"]))
        return who, replace(file, name=match["file"] or name, upload=match["upload"] or "")
    return None


def system_of(files: Sequence[File]) -> str:
    """``canvas``, ``moodle`` or ``files``, if the names leave no doubt."""
    work = [file for file in files if file.is_work or file.is_zip] or files
    for system in ["moodle", "canvas"]:
        if named := [found for file in work if (found := owner(file, system))]:
            uploads = [file.upload for _, file in named if file.upload]
            names = {who.id: who.student for who, _ in named}
            one_name_each = all(names[who.id] == who.student for who, _ in named)
            if len(named) == len(work) and len(set(uploads)) == len(uploads) and one_name_each:
                return system
            raise CourseError(
                f"{named[0][1].path} is named as {system.title()} names a file, but the names "
                f"as a whole are not. Pass --from {system} if this is its download, or --from "
                "files if each file is named after its student."
            )
    return "files"


def may_be_group(who: Who) -> bool:
    """Moodle names a group's folder just as it does a student's, so only a person can tell."""
    return who.id == "0" or bool(_GROUP.search(who.student))


def feedback_name(who: Who, upload: str, suffix: str) -> str | None:
    """What a student's feedback must be called in a zip for their system, if it takes one."""
    name = re.sub(r"[\W_]+", "-", who.student)[:50]
    if who.system == "moodle" and not who.group:
        return f"{name}_{who.id}_assignsubmission_file_feedback{suffix}"
    if who.system == "canvas" and upload:
        # It takes the first two numbers for the user and the upload, or what follows "anon".
        user = f"for-{name}_{who.id}" if who.id.isdigit() else who.id
        return f"{user}_{upload}_feedback{suffix}"
    return None
