"""What the command tells the instructor at the end."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from prederr_apps.grading.gradebooks import settled
from prederr_apps.grading.records import GRADED, NOBODY
from prederr_apps.grading.reruns import NEWER
from prederr_apps.grading.scores import TOTAL, Entries, Score, standing
from prederr_apps.grading.sheets import Line, number, shown


def changes(class_: Sequence[Score], last_gradebook: Iterable[Line]) -> list[str]:
    """A line for each student who had a mark, and now has another."""
    before = {line["student"]: line for line in last_gradebook}
    found = []
    for score in class_:
        was = before.get(score.who.student, {})
        now = {**score.marks, TOTAL: score.total, "possible": score.possible}
        changed = [
            f"{name} {was[name]} -> {shown(mark) or 'none'}"
            for name, mark in now.items()
            if shown(number(was.get(name, ""))) not in ("", shown(mark))
        ]
        if changed:
            found.append(f"  {score.who.student}: {', '.join(changed)}")
    return found


def to_do(out: Path, class_: Sequence[Score], unused: Entries) -> Iterator[str]:
    """What the instructor must still do."""
    sheet = out / "marks.csv"
    waiting = [score for score in class_ if score.total is None]
    if count := sum(len(score.unmarked) for score in waiting if score.graded.state == GRADED):
        yield f"{count} to mark, in written.html or {sheet}. Then grade again."
    for score in waiting:
        if score.graded.reason == NOBODY:
            yield (
                f"Whose is {score.graded.path}? Name it after the student or their ID, or add "
                "them to the --roster, and grade again."
            )
        elif score.graded.state != GRADED:
            yield f"{score.who.student} has no total ({score.graded.status})."
    if any(score.graded.state != GRADED for score in waiting):
        yield (
            "For those with no total, supply the missing file or package and grade again, or "
            f"fill in their empty marks in {sheet}. To drop a question, override it with excused."
        )
    if any(NEWER in score.graded.notes for score in class_):
        yield "To mark a file that came later, give it alone, with --regrade."
    if gone := sorted({name for _, name in unused}):
        yield f"{sheet} keeps, but does not count, entries for: {', '.join(gone)}"
    for system in sorted({score.who.system for score in class_} - {""}):
        imported = {score.who.id for score in settled(class_, system)}
        left = [score.who.student for score in class_ if score.who.id not in imported]
        if any(score.who.group for score in class_):
            yield "Moodle would take a group's ID for some student's, so nothing can be uploaded."
        elif left and len(waiting) < len(class_):
            yield f"Not in {system}.csv: {', '.join(left)}"


def report(class_: Sequence[Score], after: Sequence[str]) -> str:
    """The state of the class, and then the lines in `after`."""
    lines = [standing(class_)]
    lines += [f"  {score.who.student}: {score.status}" for score in class_ if score.remarks]
    # A file's name could hold a terminal's control codes.
    return "\n".join("".join(c if c.isprintable() else " " for c in x) for x in [*lines, *after])
