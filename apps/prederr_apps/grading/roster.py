"""Decide what a run does with each hand-in, given the lines that a folder already holds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.files import content
from prederr_apps.grading.handins import HandIn, plain_name
from prederr_apps.grading.records import FAILED, GRADED, Graded

NEWER = "a different file came later, and has not been marked"


@dataclass
class Match:
    """A hand-in, under the name that it has in the gradebook, and its earlier line if any."""

    handin: HandIn
    content: str
    earlier: Graded | None = None
    spare: Sequence[Graded] = ()
    """The student's other lines: format 1 gave one to each of their files."""

    @property
    def changed(self) -> bool:
        return bool(self.earlier and self.earlier.content not in ("", self.content))

    def needs_grading(self, assignment: Assignment, regrade: bool) -> bool:
        """A mark that has been given stands, unless a regrade is asked for."""
        if not self.earlier or self.earlier.state == FAILED:
            return True
        could_differ = self.changed or self.earlier.conditions != assignment.conditions
        migrated = not self.earlier.content and bool(self.earlier.verdicts)
        return could_differ and (regrade or (self.earlier.state != GRADED and not migrated))


def _same_owner(handin: HandIn, line: Graded) -> bool:
    new, old = handin.who, line.who
    # Format 1 took the number in Canvas's team_1 for an ID.
    misread = any(f"/{old.student}_{old.id}_" in f"/{file.path}" for file in handin.files)
    if misread and not line.content:
        return True
    if new.id and old.id:
        return (new.system, new.id) == (old.system, old.id)
    if (new.id or old.id) and line.content:
        return False
    return plain_name(new.student) in (
        plain_name(old.student),
        plain_name(old.student.removesuffix(f" ({line.path})")),
    )


# From the surest sign that a hand-in is a line's. A plain name alone may be somebody else's.
_SIGNS: list[Callable[[Match, Graded], bool]] = [
    lambda match, line: match.content == line.content,
    lambda match, line: any(file.path == line.path for file in match.handin.files),
    lambda match, line: any(file.name == line.file for file in match.handin.files),
    lambda match, line: bool(match.handin.who.id) or not (line.content and line.marks),
]


def match_up(handins: Sequence[HandIn], lines: Sequence[Graded]) -> list[Match]:
    """Pair each hand-in with its line, and give each new one a name that is not taken."""
    matches = [Match(handin, content(handin)) for handin in handins]
    lines = sorted(lines, key=lambda line: not line.marks)
    theirs = [[line for line in lines if _same_owner(m.handin, line)] for m in matches]
    used: set[str] = set()
    for sign in _SIGNS:
        for match, candidates in zip(matches, theirs, strict=True):
            free = (line for line in candidates if line.who.student not in used)
            if not match.earlier and (line := next((x for x in free if sign(match, x)), None)):
                match.earlier = line
                used.add(line.who.student)
    taken = {line.who.student.casefold() for line in lines}
    for match, candidates in zip(matches, theirs, strict=True):
        handin = match.handin
        name = match.earlier.who.student if match.earlier else handin.who.student
        while not match.earlier and name.casefold() in taken:
            name = f"{name} ({handin.who.id or handin.files[0].path})"
        taken.add(name.casefold())
        if handin.who.id:
            match.spare = [line for line in candidates if line.who.student not in used]
        repeated = handin.repeated or bool(candidates and not match.earlier)
        group = (match.earlier if match.earlier and match.earlier.content else handin).who.group
        who = replace(handin.who, student=name, group=group)
        match.handin = HandIn(who, handin.files, repeated)
    return matches


def left_standing(match: Match) -> Iterator[Graded]:
    """The lines of a hand-in that is not graded again, where the hand-in adds anything to them."""
    line, who = match.earlier, match.handin.who
    if line and match.changed and NEWER not in line.notes:
        yield replace(line, notes=[*line.notes, NEWER])
    elif line and not line.content:  # of format 1, which may lack the IDs
        file = next((f for f in match.handin.files if f.name == line.file), match.handin.files[0])
        yield replace(line, who=who, path=file.path, upload=file.upload, content=match.content)
        for spare in match.spare:
            yield replace(spare, who=replace(who, student=spare.who.student))
