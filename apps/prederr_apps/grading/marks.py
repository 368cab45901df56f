"""``marks.csv``, in which a person marks, and corrections that are typed into ``grades.csv``.

A copy of each file, as it was last written, is kept. What differs from the copy is the person's
doing, and a line that has gone missing still stands as it is in the copy.
"""

import contextlib
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from prederr.course.errors import CourseError
from prederr_apps.authoring.source import renumbered
from prederr_apps.grading import sheets
from prederr_apps.grading.output import STATE
from prederr_apps.grading.scores import TOTAL, Entries, Entry, Score, questions
from prederr_apps.grading.sheets import key, number

MARKS, GRADES = "marks.csv", "grades.csv"
_NUMBERS = ["mark", "override", "penalty"]
_NEEDED = ["student", "question", *_NUMBERS, "comment"]
_COLUMNS = ["student", "student_id", "question", "marker", "possible", *_NUMBERS, "comment"]
_BROKEN_FORMULA = re.compile(r"#[A-Z/0]+[!?]|#N/A|Err:\d+")

Line = dict[str, str]
Lines = dict[tuple[str, str], Line]
"""By the student and the `key` of the question."""


class _Fault(Exception):
    """What is wrong with one line."""


def _differs(text: str, was: str) -> bool:
    """Whether a cell has something in it, other than the number that it had."""
    return bool(text) and (number(text) is None or number(text) != number(was))


def _entry(line: Line) -> Entry:
    mark, override, penalty = (number(line[name]) for name in _NUMBERS)
    others = {name: text for name, text in line.items() if name not in _COLUMNS and text}
    mark = None if line["marker"] == "grader" else mark
    return Entry(mark, override, penalty, line["comment"], others)


def _in_range(column: str, text: str, possible: str) -> float:
    value = number(text)
    if value is None or not 0 <= value <= (number(possible) or 0):
        advice = " To give a question points, see docs/exercises.md." * (possible == "0")
        raise _Fault(f"the {column} {text!r} is not a number from 0 to {possible}.{advice}")
    return value


def _student(line: Line, known: dict[str, Line]) -> str:
    """The student that a line is about, as the grader spells the name."""
    found = known.get(key(line["student"]))
    given = line.get("student_id", "")
    if not found and given and "?" in line["student"]:  # saved without the letters of their name
        found = next((other for other in known.values() if other.get("student_id") == given), None)
    if not found:
        raise _Fault(f"there is no student {line['student']!r}.")
    if given.isdigit() and found.get("student_id", "").isdigit() and found["student_id"] != given:
        raise _Fault(
            f"{found['student']}'s ID is {found['student_id']}. Was one column sorted alone?"
        )
    return found["student"]


@contextlib.contextmanager
def _noting(faults: list[str], path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except _Fault as fault:
        faults.append(f"{path}, line {line}: {fault}")


def _merge(line: Line, was: Line) -> Line:
    """A line of the copy with the person's changes, once they have been checked."""
    for column in _NUMBERS:
        if _differs(line[column], was[column]):
            _in_range(column, line[column], was["possible"])
            if column == "mark" and was["marker"] == "grader":
                raise _Fault(
                    f"the grader's mark is {was['mark']}, not {line['mark']}. Put it back or "
                    "clear it. A mark of your own goes under override."
                )
    if _BROKEN_FORMULA.fullmatch(line["comment"]):
        raise _Fault(f"the comment is {line['comment']}. Start it with a word, not a sign.")
    fixed = ["student", "question", "marker", "possible", *["mark"] * (was["marker"] == "grader")]
    return line | {column: was[column] for column in fixed}


def _read_marks(path: Path, last: Lines, faults: list[str]) -> Lines:
    students = {key(line["student"]): line for line in last.values()}
    lines: Lines = {}
    for at, line in sheets.read(path, _NEEDED, _COLUMNS).lines.items():
        with _noting(faults, path, at):
            if not line["student"] and not line["question"] and not line["comment"]:
                continue  # a sum under a column
            place = _student(line, students), key(line["question"])
            if place not in last:
                raise _Fault(f"{place[0]} has no question {line['question']!r}.")
            merged = _merge(line, last[place])
            if _entry(lines.setdefault(place, merged)) != _entry(merged):
                raise _Fault("an earlier line is for the same student and question, and differs.")
    return lines


def corrections(line: Line, was: Line) -> dict[str, str]:
    """The marks that a person changed in a line of the gradebook. A total that follows is none."""
    names = [name for name in was if name not in ("student", "student_id", "status", "possible")]
    changed = {name: line[name] for name in names if _differs(line.get(name, ""), was[name])}
    marks = [number(changed.get(name, was[name])) for name in names if name != TOTAL]
    total = number(changed.get(TOTAL, ""))
    if total is not None and None not in marks and abs(total - sum(filter(None, marks))) < 1e-6:
        del changed[TOTAL]
    return changed


def _counts(line: Line) -> float | None:
    return _entry(line).applied_to(number(line["mark"]))


def _take_corrections(out: Path, lines: Lines, last: Lines, faults: list[str]) -> None:
    """Turn each mark that was changed in the gradebook into an override among `lines`."""
    edited, copy = out / GRADES, out / STATE / GRADES
    if not (edited.is_file() and copy.is_file()) or edited.read_bytes() == copy.read_bytes():
        return
    students = {key(x["student"]): x for x in sheets.read(copy, ["student"]).lines.values()}
    for at, line in sheets.read(edited, ["student"], next(iter(students.values()))).lines.items():
        with _noting(faults, edited, at):
            if not line["student"]:
                continue
            student = _student(line, students)
            for name, text in corrections(line, students[key(student)]).items():
                place = student, key(name)
                if place not in last:
                    raise _Fault(f"{student} has no question {name!r}.")
                value = _in_range(name, text, last[place]["possible"])
                if _counts(lines[place]) not in (_counts(last[place]), value):
                    raise _Fault(f"{MARKS} changes {student}'s {name} too. Undo one of the two.")
                lines[place] = lines[place] | {"override": text, "penalty": ""}


def read_entries(out: Path, labels: Collection[str] = ()) -> Entries:
    """All that a person has entered in a results folder. Any fault is refused by its line."""
    copy = sheets.read(out / STATE / MARKS, _COLUMNS).lines.values()
    last = {(line["student"], key(line["question"])): line for line in copy}
    if not last:
        return {}
    faults: list[str] = []
    lines = last | _read_marks(out / MARKS, last, faults)
    _take_corrections(out, lines, last, faults)
    if faults:
        more = [f"and {len(faults) - 20} more."] * (len(faults) > 20)
        raise CourseError("Nothing was changed, because of:", *faults[:20], *more)
    theirs: dict[str, dict[str, Entry]] = {}
    for line in lines.values():
        theirs.setdefault(line["student"], {})[line["question"]] = _entry(line)
    entries = {
        (student, now): own[was]
        for student, own in theirs.items()
        for was, now in renumbered(own, labels).items()
    }
    return {place: entry for place, entry in entries.items() if entry != Entry()}


def unused(class_: Sequence[Score], entries: Entries) -> Entries:
    """The entries for questions that a regrade has taken away."""
    used = {(score.who.student, name) for score in class_ for name in score.entries}
    return {place: entry for place, entry in entries.items() if place not in used}


def marks_file(out: Path, class_: Sequence[Score], entries: Entries) -> bytes:
    """``marks.csv``: what a person marks comes first, in the order of ``written.html``."""
    written = {label for score in class_ for label in score.graded.written}
    names = sorted(questions(class_), key=lambda name: name not in written)
    added = list(dict.fromkeys(name for entry in entries.values() for name in entry.others))
    rows: list[list[sheets.Value]] = [[*_COLUMNS, *added]]

    def add(about: list[sheets.Value], given: float | None, entry: Entry) -> None:
        if given is not None:  # a person's mark still counts once the grader has one too
            override = entry.mark if entry.override is None else entry.override
            entry = replace(entry, mark=given, override=override)
        *who, possible = about
        marker = "person" if given is None else "grader"
        numbers = [possible, entry.mark, entry.override, entry.penalty]
        rows.append([*who, marker, *numbers, entry.comment, *map(entry.others.get, added)])

    for name in [*names, TOTAL]:
        for score in (score for score in class_ if name in score.entries):
            possible = score.graded.possible.get(name, score.possible)
            about: list[sheets.Value] = [score.who.student, score.who.id, name, possible]
            add(about, score.graded.marks.get(name), score.entries[name])
    for (student, name), entry in unused(class_, entries).items():
        add([student, "", name, 0], None, entry)
    delimiter = sheets.read(out / MARKS, _NEEDED).delimiter  # what their spreadsheet expects
    return sheets.write(rows, "utf-8-sig", ";" if delimiter == ";" else ",")
