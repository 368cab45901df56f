"""What the grader found for each student, and how that is kept from one run to the next."""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path

from prederr.course.errors import CourseError
from prederr.course.marking import Verdict
from prederr_apps.authoring.source import renumbered
from prederr_apps.grading.course_systems import Who
from prederr_apps.grading.output import STATE, checksum, write_all

FORMAT = 3
"""Format 2 lacks some fields, and is read with their defaults. Format 1 is in `migrate_v1`."""
GRADED, HELD, FAILED = "graded", "needs a look", "not graded"
NOBODY = "it matches nobody, or more than one student"
"""The reason for which a file is held without being run."""


@dataclass
class Graded:
    """One student's line, before any person's marks. It stands without the set or the file."""

    who: Who
    assignment: str
    file: str
    """The one that was marked, by the student's name for it."""
    path: str = ""
    upload: str = ""
    state: str = GRADED
    """`GRADED`, `HELD`, `FAILED`, ``unreadable`` or ``wrong assignment``."""
    reason: str = ""
    notes: list[str] = field(default_factory=list)
    """For the instructor alone."""
    possible: dict[str, float] = field(default_factory=dict)
    """The points of each exercise and written question that the student was handed."""
    marks: dict[str, float] = field(default_factory=dict)
    """The marks that the grader gave. The rest of `possible` is for a person."""
    verdicts: dict[str, list[Verdict]] = field(default_factory=dict)
    accidents: list[tuple[str, str]] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)
    """What went wrong here that may not have on the student's machine."""
    written: dict[str, str | None] = field(default_factory=dict)
    plots: list[str] = field(default_factory=list)
    """Those of the written questions that ask for a plot."""
    code: dict[str, str] = field(default_factory=dict)
    """What the student wrote in the section of each question that a person marks."""
    pictures: dict[str, list[str]] = field(default_factory=dict)
    wording: str = ""
    """A digest of the answers, unless they are so short that anyone might write them."""
    content: str = ""
    """A digest of the files."""
    replaced: list[str] = field(default_factory=list)
    """The digests of the files that this one has replaced."""
    edition: str = ""
    """A digest of the set."""
    conditions: str = ""
    """A digest of the set, the limits and the installed software."""

    @property
    def has_work(self) -> bool:
        """Whether a file of theirs could be marked."""
        return bool(self.marks or self.verdicts or self.written)

    @property
    def status(self) -> str:
        return f"{self.state}: {self.reason}" if self.reason else self.state


def digest(value: object) -> str:
    return checksum(repr(value).encode(errors="replace"))


def system_of(lines: Collection[Graded]) -> str | None:
    """Where the class's files came from. Format 1 did not always keep that."""
    named = [line.who.system for line in lines if line.who.system]
    return next(iter(named or ["files" for line in lines if line.content]), None)


def _place(out: Path, graded: Graded) -> Path:
    return out / STATE / "students" / f"{digest(graded.who.student)[:32]}.json"


def save(out: Path, graded: Graded) -> None:
    """Keep a line, in place of any with the same student's name."""
    write_all({_place(out, graded): json.dumps({"format": FORMAT, **asdict(graded)}).encode()})


def forget(out: Path, graded: Graded) -> None:
    _place(out, graded).unlink()


def load(out: Path, labels: Collection[str]) -> list[Graded]:
    """The lines that are kept in a results folder, by name, under today's `labels`."""
    lines = []
    for path in (out / STATE / "students").glob("*.json"):
        try:
            kept = json.loads(path.read_bytes())
            if kept.pop("format") > FORMAT:
                raise CourseError(f"{out} was written by a newer prederr than this one.")
            kept["who"] = Who(**kept["who"])
            kept["verdicts"] = {
                k: [Verdict(**v) for v in each] for k, each in kept["verdicts"].items()
            }
            now = renumbered(kept["possible"], labels)
            for name in ["possible", "written", "code", "pictures"]:
                kept[name] = {now.get(label, label): value for label, value in kept[name].items()}
            kept["plots"] = [now[label] for label in kept["plots"]]
            lines.append(Graded(**kept))
        except (ValueError, TypeError, KeyError) as error:
            raise CourseError(
                f"{path} is damaged. Delete it to grade its student again."
            ) from error
    return sorted(lines, key=lambda graded: graded.who.student.casefold())
