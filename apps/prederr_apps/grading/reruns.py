"""Decide what a run does with each hand-in, given the lines that a folder already holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from prederr.course.errors import CourseError
from prederr_apps.grading import records
from prederr_apps.grading.course_systems import may_be_group
from prederr_apps.grading.handins import HandIn, plain_name
from prederr_apps.grading.records import FAILED, GRADED, NOBODY, Graded
from prederr_apps.grading.scores import TOTAL, Entries, Entry

NEWER = "a different file came later, and has not been marked"


def _same_owner(handin: HandIn, line: Graded) -> bool:
    new, old = handin.who, line.who
    # Format 1 took the number in Canvas's team_1 for an ID.
    if not line.content and new.student == f"{old.student}_{old.id}":
        return True
    if new.id and old.id:
        return (new.system, new.id) == (old.system, old.id)
    if (new.id or old.id) and line.content:
        return False
    if handin.identified and not new.id:
        return new.student == old.student
    return plain_name(new.student) == plain_name(old.student.removesuffix(f" ({line.path})"))


# From the surest sign that a hand-in is a line's. A plain name alone may be somebody else's.
_SIGNS: list[Callable[[HandIn, Graded], object]] = [
    lambda handin, line: handin.content == line.content,
    lambda handin, line: any(file.path == line.path for file in handin.files),
    lambda handin, line: any(file.name == line.file for file in handin.files),
    lambda handin, line: handin.who.id or handin.identified or not (line.content and line.has_work),
]


def settle_groups(handins: Sequence[HandIn], lines: Sequence[Graded], groups: bool | None) -> None:
    """Make all of Moodle's hand-ins groups, or none: as told, in this run or an earlier one."""
    if groups is None:
        groups = next((line.who.group for line in lines if line.who.id and line.content), None)
    for handin in handins:
        if groups is None and may_be_group(handin.who):
            raise CourseError(
                f"Is {handin.who.student!r} a group? Moodle would take a group's ID for some "
                "student's. Pass --groups or --no-groups."
            )
        handin.who = replace(handin.who, group=bool(groups))


def match_up(handins: Sequence[HandIn], lines: Sequence[Graded]) -> None:
    """Give each hand-in its earlier line and that line's name, or else a name that is not taken."""
    lines = sorted(lines, key=lambda line: not line.marks)
    pairs = [(handin, line) for handin in handins for line in lines if _same_owner(handin, line)]
    free = {line.who.student for line in lines}
    for sign in _SIGNS:
        for handin, line in pairs:
            if not handin.earlier and line.who.student in free and sign(handin, line):
                handin.earlier = line
                free.remove(line.who.student)
    for handin, line in pairs:
        handin.repeated |= not handin.earlier
        if handin.who.id and line.who.student in free:
            handin.spare.append(line)
    taken = {line.who.student.casefold() for line in lines}
    for handin in handins:
        name = (handin.earlier or handin).who.student
        while not handin.earlier and name.casefold() in taken:
            name = f"{name} ({handin.who.id or handin.files[0].path})"
        taken.add(name.casefold())
        handin.who = replace(handin.who, student=name)


def forget_unmatched(out: Path, handins: Sequence[HandIn], lines: list[Graded]) -> list[Graded]:
    """Drop the line of a file that matched nobody, once it is given again, under any name."""
    contents = {handin.content for handin in handins}
    for line in lines:
        if line.reason == NOBODY and line.content in contents:
            records.forget(out, line)
    return [line for line in lines if line.reason != NOBODY or line.content not in contents]


def _uploaded_since(handin: HandIn, line: Graded) -> bool:
    return any(int(file.upload or 0) > int(line.upload or 0) for file in handin.files)


def is_replaced(handin: HandIn) -> bool:
    """Whether another file has since been marked in place of this one."""
    line = handin.earlier
    return bool(line and handin.content in line.replaced and not _uploaded_since(handin, line))


def needs_grading(handin: HandIn, conditions: str, regrade: bool) -> bool:
    """A mark that has been given stands, unless a regrade is asked for."""
    line = handin.earlier
    if not line or line.state == FAILED:
        return True
    could_differ = (line.content, line.conditions) != (handin.content, conditions)
    migrated = not line.content and bool(line.verdicts)
    return could_differ and (regrade or (line.state != GRADED and not migrated))


def leave_standing(out: Path, handin: HandIn, line: Graded) -> None:
    """Add to a line that is not graded again whatever its hand-in says that is new."""
    file = next((file for file in handin.files if file.name == line.file), handin.files[0])
    # Format 1 has no digests, and may lack the IDs.
    if not line.content or (line.content == handin.content and _uploaded_since(handin, line)):
        line.who, line.content = handin.who, handin.content
        line.path, line.upload = file.path, file.upload
        for spare in handin.spare:
            records.save(out, replace(spare, who=replace(handin.who, student=spare.who.student)))
    elif line.content != handin.content and NEWER not in line.notes:
        line.notes.append(NEWER)
    line.who = replace(line.who, group=handin.who.group)
    records.save(out, line)


def overridden(
    before: Sequence[Graded], after: Sequence[Graded], entries: Entries
) -> Iterator[str]:
    """Each mark that a regrade has changed under an override, which still counts in its place."""
    old = {line.who.student: line.marks for line in before}
    for line in after:
        student = line.who.student
        for name, mark in line.marks.items():
            for question in [name, TOTAL] if mark != old.get(student, {}).get(name) else []:
                if (entered := entries.get((student, question), Entry()).entered) is not None:
                    yield (
                        f"The grader now gives {student} {mark:g} for {name}, but your "
                        f"{entered:g} for {question} stands. To drop it, clear its cell."
                    )


def keep(out: Path, handin: HandIn, graded: Graded) -> None:
    """Save a hand-in's new line in place of its earlier ones."""
    earlier = handin.earlier or graded
    if earlier.has_work and not graded.has_work:  # a file that cannot be marked takes no mark away
        note = f"not regraded ({graded.status})"
        graded = replace(earlier, notes=list(dict.fromkeys([*earlier.notes, note])))
    elif earlier.has_work and earlier.content not in ("", graded.content):
        graded.notes.append("a later file has replaced the first: see that your own marks fit")
    graded.replaced = sorted({*earlier.replaced, earlier.content} - {graded.content})
    if earlier.upload and not graded.upload:  # Canvas takes feedback only on a file that it has
        graded.path, graded.upload = earlier.path, earlier.upload
    records.save(out, graded)
    if graded.edition:
        for spare in handin.spare:
            records.forget(out, spare)
