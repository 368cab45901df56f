"""Lay a submission out as statements in sections, and say where each exercise is marked.

All of this is decided from the text, before anything runs, so it cannot depend on what is right.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from prederr.course.exercise import Exercise, Part
from prederr_apps.authoring.cells import CODE_LINE, effects, is_blank, statements
from prederr_apps.authoring.source import Block, unnumbered
from prederr_apps.authoring.student_copy import CLOSING
from prederr_apps.grading.files import Unreadable
from prederr_apps.grading.notebooks import Cell

MAX_STATEMENTS = 5_000

_HEADING = re.compile(r"^ {0,3}#{1,6}\s+(.+)", re.MULTILINE)
_COMMENTED_HEADING = re.compile(r"^#(?: ?#{1,6})\s+(.+)", re.MULTILINE)
_CLEARS = re.compile(r"del |%reset|%xdel")


@dataclass
class Step:
    """One top-level statement."""

    code: str
    section: str = ""
    """The title of the exercise that it stands under, if one can be found."""
    worked: bool = False
    ends_cell: bool = False
    binds: set[str] = field(default_factory=set)
    checks: set[str] = field(default_factory=set)
    due: list[Part] = field(default_factory=list)
    """The parts that are marked once it has run."""
    changed_later: list[Part] = field(default_factory=list)
    """The parts that it checks for the last time, but that may change before they are marked."""


def _plain(title: str) -> str:
    return " ".join(title.casefold().strip("#*_ \t").split())


class Outline:
    """The sections of a set, and the one that each checked exercise is in."""

    def __init__(self, blocks: Sequence[Block], exercises: Sequence[Exercise]) -> None:
        titles = [*dict.fromkeys(block.exercise for block in blocks if block.exercise), CLOSING]
        self.order = titles
        bare = [unnumbered(_plain(title)) for title in titles]
        self.titles = {b: t for b, t in zip(bare, titles, strict=True) if bare.count(b) == 1}
        self.titles |= {_plain(title): title for title in titles}
        self.parts = {each.name: each.parts for each in exercises}
        self.answers = {e.name: {name for p in e.parts for name in p.names} for e in exercises}
        """The names that the student defines for each exercise."""
        self.home = {name: f"check({name})" for name in self.parts}  # unless it has a heading
        code = [block for block in blocks if block.is_code and not block.section and block.exercise]
        for block in reversed(code):
            self.home |= dict.fromkeys(effects(block.text)[1] & set(self.parts), block.exercise)

    def _title(self, heading: str) -> str | None:
        return self.titles.get(_plain(heading)) or self.titles.get(unnumbered(_plain(heading)))

    def walk(self, cells: Sequence[Cell]) -> Iterator[tuple[str, Cell, str]]:
        """Each statement, and each cell's end as ``""``, with its section and its cell."""
        section = ""
        for cell in cells:
            for piece in statements(cell.source) if cell.is_code else [cell.source]:
                pattern = _COMMENTED_HEADING if cell.is_code else _HEADING
                headings = [
                    m
                    for m in pattern.finditer(piece)
                    # A comment is a heading only between statements.
                    if self._title(m[1]) and not (cell.is_code and CODE_LINE.search(piece, m.end()))
                ]
                code = piece[: headings[0].start()] if headings else piece
                if cell.is_code and CODE_LINE.search(code):
                    yield section, cell, code.strip("\n")
                if headings:
                    section = self._title(headings[-1][1]) or section
            yield section, cell, ""

    def steps(self, cells: Sequence[Cell]) -> list[Step]:
        """The statements to run, each knowing which parts are marked after it."""
        steps: list[Step] = []
        headed = set()
        for section, cell, code in self.walk(cells):
            headed.add(section)
            if steps and (not code or section != steps[-1].section):
                steps[-1].ends_cell = True
            if code:
                steps.append(Step(code, section, cell.worked, False, *effects(code)))
            if len(steps) > MAX_STATEMENTS:
                raise Unreadable(f"it has more than {MAX_STATEMENTS:,} statements")
        self._stand_in_for_headings(steps, headed)
        self._skip_blanks(steps)
        for name, parts in self.parts.items():
            inside = [step.section == self.home[name] for step in steps] + [False]
            ends = [i for i in range(len(steps)) if inside[i] and not inside[i + 1]]
            later = [i for i, step in enumerate(steps) if name in step.checks and not inside[i]]
            marked_at = {*ends, *(i for i in later if i > ends[0])} if ends else [-1]
            for i in marked_at if steps else []:
                steps[i].due += parts
            checks = [i for i, step in enumerate(steps) if name in step.checks]
            if checks and ends and checks[-1] < ends[-1]:
                rest = steps[checks[-1] + 1 : ends[-1] + 1]
                if any(_CLEARS.match(step.code) for step in rest):  # tidying up is no answer
                    steps[checks[-1]].due += parts
                touched = {name for step in rest for name in step.binds}
                steps[checks[-1]].changed_later += [p for p in parts if touched & {*p.names}]
        return steps

    def _skip_blanks(self, steps: list[Step]) -> None:
        """A blank that is left below its answer does not wipe it out."""
        answers = set().union(*self.answers.values())
        set_in: dict[str, set[str]] = {}
        for step in steps:
            so_far = set_in.setdefault(step.section, set())
            if step.binds and step.binds <= so_far & answers and is_blank(step.code):
                step.code, step.binds = "pass", set()
            so_far |= step.binds

    def _stand_in_for_headings(self, steps: list[Step], headed: set[str]) -> None:
        """An exercise that has lost its heading, but not its check, starts where it first shows."""
        checked = {name for step in steps for name in step.checks}
        waiting = [name for name in self.parts if name in checked and self.home[name] not in headed]
        under = section = ""
        for step in steps:
            if step.section != under:
                under = section = step.section
            for name in waiting:
                if name in step.checks or step.binds & self.answers[name]:
                    section = self.home[name]
            waiting = [name for name in waiting if self.home[name] != section]
            step.section = section
