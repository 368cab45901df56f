"""Run one submission, a statement at a time, and mark one answer for each part.

`sections` says where. When a statement or a call takes the kernel down, a new kernel runs the
earlier statements again and carries on. Until every mark is settled, nothing that the kernel is
asked depends on what is right, so a submission cannot find out and change its answer.
"""

import contextlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from threading import Event

from prederr.course.exercise import Part
from prederr.course.marking import Verdict, diagnosed, verdict_on
from prederr_apps.grading.launchers import Launcher
from prederr_apps.grading.limits import OutOfTime, Stopped
from prederr_apps.grading.sections import Step
from prederr_apps.grading.session import Session, Trouble

MAX_STOPS = 20
MAX_PASSES = 10


@dataclass
class Result:
    """A verdict for each part, and what else came of the run."""

    verdicts: dict[str, Verdict] = field(default_factory=dict)
    accidents: list[tuple[str, str]] = field(default_factory=list)
    """Each statement that did not finish, and why."""
    causes: list[str] = field(default_factory=list)
    """What went wrong here that may not have on the student's machine."""
    notes: list[str] = field(default_factory=list)
    """For the instructor alone."""
    figures: dict[str, list[str]] = field(default_factory=dict)
    """By section, in base 64."""
    stumbled: set[str] = field(default_factory=set)
    """The sections in which a statement failed, so that their figures may be half drawn."""


class _GiveUp(Exception):
    pass


class Examination:
    """The state of one submission's run. Figures are kept from the sections in `illustrated`."""

    def __init__(
        self,
        parts: Mapping[str, Part],
        launcher: Launcher,
        files: Mapping[str, bytes],
        cancelled: Event,
        illustrated: Collection[str] = (),
    ) -> None:
        self.parts, self.illustrated = parts, illustrated
        self.answers = {name for part in parts.values() for name in part.names}
        self.connect = lambda: Session(launcher, files, cancelled)
        self.session: Session | None = None
        self.history: list[str] = []
        self.stops = 0
        self.failed: dict[int, tuple[str, Trouble]] = {}
        self.troubles: dict[str, Trouble] = {}
        self.marked_after: dict[str, int] = {}
        """For each part that has been marked, the last statement before then that sets it."""
        self.right_elsewhere: dict[str, str] = {}
        self.fatal: set[str] = set()
        unreached = "Not marked: the run was cut short."
        self.result = Result({name: Verdict(name, "blank", unreached) for name in parts})

    def run(self, steps: Sequence[Step]) -> Result:
        """Run the statements in order, and then again those that lacked a name."""
        result = self.result
        try:
            self._in_order(steps)
            self._out_of_order(steps)
            self._skipped(steps)
            self._diagnose()
        except _GiveUp:
            result.notes.append(f"cut short after {MAX_STOPS} restarts")
        except OutOfTime:
            result.causes.append("the time for the whole submission ran out")
        finally:
            if self.session:
                self.session.close()
        for i, (error, trouble) in sorted(self.failed.items()):
            result.accidents.append((steps[i].code[:2000], error))
            for name, part in self.parts.items():
                if result.verdicts[name].outcome == "blank" and steps[i].binds & {*part.names}:
                    result.verdicts[name] = Verdict(name, "error", f"The line that sets it {error}")
            differs = steps[i].worked and trouble != "name" and not steps[i].code.startswith("%")
            if trouble == "machine" or differs:
                result.causes.append(f"a line {error}")
        for name, verdict in result.verdicts.items():
            if self.troubles.get(name) == "machine":
                result.causes.append(verdict.message)
            if name in self.right_elsewhere and verdict.outcome != "right":
                result.notes.append(f"{name} is right {self.right_elsewhere[name]}")
        result.causes = list(dict.fromkeys(result.causes))
        return result

    def _in_order(self, steps: Sequence[Step]) -> None:
        last_set: dict[str, int] = {}
        for i, step in enumerate(steps):
            self._step(i, step)
            for name, part in self.parts.items():
                if step.binds.intersection(part.names):
                    last_set[name] = i
                    if name in self.marked_after and part not in step.due:
                        self._glance(name, "further down, but not where it is marked")
            for part in step.changed_later:
                self._glance(part.name, "at its check, but is then changed")
            for part in step.due:
                if self._mark(part.name):
                    self.marked_after[part.name] = last_set.get(part.name, -1)

    def _out_of_order(self, steps: Sequence[Step]) -> None:
        """Allow for cells that were moved, or that were written above one that they need."""
        for _ in range(MAX_PASSES):
            for name in self.parts:
                if self.troubles.get(name, "name") == "name":
                    self._mark(name)
            lacking = [i for i, (_, trouble) in self.failed.items() if trouble == "name"]
            last = {steps[i].section: i for i in lacking}.values()
            for i in lacking:
                self._step(i, replace(steps[i], ends_cell=steps[i].ends_cell or i in last))
                for name, after in self.marked_after.items():
                    if after == i and i not in self.failed:
                        self._mark(name)
            if all(i in self.failed for i in lacking):
                break

    def _skipped(self, steps: Sequence[Step]) -> None:
        """Find what a ``try`` or an ``if`` hid: a name that it sets is needed, and is not there."""
        lacking = [steps[i].code for i, (_, trouble) in self.failed.items() if trouble == "name"]
        needed = {
            n for p in self.parts.values() if self.troubles.get(p.name) == "name" for n in p.names
        }
        needed.update(re.findall(r"\w+", " ".join(lacking)))
        for i, step in enumerate(steps):
            if i not in self.failed and (guard := re.match(r"(try|if)\b", step.code)):
                for name in sorted(step.binds & needed):
                    with contextlib.suppress(Stopped):
                        if self.session and self.session.run(name):
                            self.result.causes.append(f"`{name}` was not set by its `{guard[0]}`")

    def _glance(self, name: str, where: str) -> None:
        if self._try(name)[0].outcome == "right":
            self.right_elsewhere[name] = where

    def _diagnose(self) -> None:
        verdicts = self.result.verdicts
        with contextlib.suppress(Stopped, OutOfTime):
            for name, part in self.parts.items():
                if self.session and name not in self.fatal:
                    verdicts[name] = diagnosed(part, self.session.ask, verdicts[name])

    def _lose_kernel(self) -> None:
        if self.session:
            self.session.close()
        self.session = None
        self.stops += 1

    def _kernel(self) -> Session:
        """A kernel in which the statements so far have been run."""
        while not self.session:
            if self.stops >= MAX_STOPS:
                raise _GiveUp
            self.session = self.connect()
            for position, code in enumerate(self.history):
                try:
                    self.session.run(code)
                    if position == len(self.history) - 1:
                        self.session.figures(wanted=False)
                except Stopped:
                    del self.history[position]
                    self._lose_kernel()
                    break
        return self.session

    def _step(self, number: int, step: Step) -> None:
        kernel = self._kernel()
        try:
            if error := kernel.run(step.code):
                self.failed[number] = f"raised {error}", kernel.trouble
            else:
                self.failed.pop(number, None)
            self.history.append(step.code)
            if step.ends_cell and (pictures := kernel.figures(step.section in self.illustrated)):
                self.result.figures.setdefault(step.section, []).extend(pictures)
        except Stopped as reason:
            self.failed[number] = str(reason), "other"
            self._lose_kernel()
        if number in self.failed:
            self.result.stumbled.add(step.section)

    def _try(self, name: str) -> tuple[Verdict, Trouble]:
        kernel, troubles = self._kernel(), []

        def ask(name: str, arguments: bytes | None, forbidden: Mapping[str, str]) -> str:
            reply = kernel.ask(name, arguments, forbidden)
            troubles.append(kernel.trouble)
            return reply

        try:
            return verdict_on(self.parts[name], ask, self.answers), next(filter(None, troubles), "")
        except Stopped as reason:
            self._lose_kernel()
            self.fatal.add(name)
            return Verdict(name, "error", f"`{name}` {reason}."), "other"

    def _mark(self, name: str) -> bool:
        """Let the part's present value be its answer, unless that would put a blank for one."""
        verdict, trouble = self._try(name)
        if verdict.outcome == "blank" and self.result.verdicts[name].outcome != "blank":
            return False
        self.result.verdicts[name] = verdict
        self.troubles[name] = trouble if verdict.outcome in ("blank", "error") else ""
        return True
