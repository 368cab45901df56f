"""What the command tells the instructor at the end."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from prederr_apps.grading.gradebooks import settled
from prederr_apps.grading.records import GRADED, HELD
from prederr_apps.grading.roster import NEWER
from prederr_apps.grading.scores import TOTAL, Entries, Score
from prederr_apps.grading.sheets import number, shown


@dataclass
class Outcome:
    """What a run did."""

    out: Path
    scores: Sequence[Score]
    before: Sequence[Mapping[str, str]]
    """The lines of the last gradebook."""
    written: Sequence[str]
    kept: Mapping[str, Path]
    """Where each file that a person had edited was copied to."""
    unused: Entries
    outdated: Sequence[str] = ()
    """The students whose marks were given under another edition of the set."""
    absent: Sequence[str] = ()
    """The students whose files a regrade was not given."""
    regraded: bool = False


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:20]) + f" and {len(names) - 20} more" * (len(names) > 20)


def _changes(outcome: Outcome) -> Iterator[str]:
    before = {line["student"]: line for line in outcome.before}
    for score in outcome.scores:
        was = before.get(score.who.student, {})
        now = {**score.marks, TOTAL: score.total, "possible": score.possible}
        changed = [
            f"{name} {was[name]} -> {shown(now.get(name)) or 'none'}"
            for name in now
            if number(was.get(name, "")) not in (None, number(shown(now[name])))
        ]
        if changed:
            yield f"  {score.who.student}: {', '.join(changed)}"


def _next_steps(outcome: Outcome) -> Iterator[str]:
    class_, sheet = outcome.scores, outcome.out / "marks.csv"
    waiting = [score for score in class_ if score.total is None]
    if count := sum(len(score.unmarked) for score in waiting if score.graded.state == GRADED):
        yield f"{count} to mark: read written.html, fill in {sheet}, and run this again."
    if held := [score.who.student for score in waiting if score.graded.state == HELD]:
        yield (
            f"No total until you have looked: {_some(held)}. Install or supply what is missing "
            f"and run this again, or fill in their empty marks in {sheet}."
        )
    if any(NEWER in score.graded.notes for score in class_):
        yield "To mark a file that came later, give it alone, with --regrade."
    if outcome.absent:
        yield f"Not among these files, so not regraded: {_some(outcome.absent)}"
    elif outcome.outdated:
        yield (
            f"The marks of {len(outcome.outdated)} were given by an earlier version of the set "
            "or of prederr. They stand unless you pass --regrade."
        )
    if outcome.unused:
        names = sorted({name for _, name in outcome.unused})
        yield f"{sheet} keeps, but does not count, entries for questions now gone: {_some(names)}"
    for other in outcome.out.glob("marks.*"):
        if other.suffix in (".xlsx", ".xls", ".ods", ".numbers"):
            yield f"{other} is not read. Save your marks as CSV, in {sheet}."
    if any(score.who.group for score in class_):
        yield (
            "These look like Moodle's groups, whose IDs it would take for students', so there "
            "is nothing to upload. If they are single students, pass --no-groups."
        )
    for system in ["canvas", "moodle"]:
        imported = {score.who.id for score in settled(class_, system)}
        theirs = [score.who for score in class_ if score.who.system in (system, "")]
        left = [who.student for who in theirs if who.id not in imported]
        if left and any(who.system and not who.group for who in theirs):
            yield f"Not in {system}.csv: {_some(left)}"


def report(outcome: Outcome) -> str:
    """The state of the class, what changed, and what to do next."""
    class_ = outcome.scores
    done = sum(score.total is not None for score in class_)
    lines = [f"{done} of {len(class_)} students have a total."]
    lines += [
        f"  {s.who.student}: {s.status}" for s in class_ if s.graded.state != GRADED or s.remarks
    ]
    if changes := list(_changes(outcome)):
        lines += ["Marks that changed:", *changes]
    elif outcome.regraded:
        lines.append("No mark changed.")
    lines += [f"Wrote {outcome.out / name}" for name in outcome.written]
    lines += [f"Your edited {name} is kept as {path}" for name, path in outcome.kept.items()]
    lines += _next_steps(outcome)
    # A file's name could hold a terminal's control codes.
    return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)
