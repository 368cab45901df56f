"""Read and write ``marks.csv``, and merge other markers' sheets into it.

A copy of it, as it was last written, is kept. What differs from the copy is the person's doing,
and a line that has gone missing still stands as it is in the copy.
"""

import re
from collections.abc import Collection, Sequence
from pathlib import Path

from prederr.course.errors import CourseError
from prederr_apps.authoring.source import renumbered
from prederr_apps.grading import sheets
from prederr_apps.grading.output import STATE
from prederr_apps.grading.scores import TOTAL, Entries, Entry, Score, questions
from prederr_apps.grading.sheets import Line, key, number, shown

MARKS = "marks.csv"
_GIVEN = ["student", "student_id", "question", "marker", "possible"]
_NUMBERS = ["mark", "override", "penalty"]
COLUMNS = [*_GIVEN, *_NUMBERS, "comment"]
_NEEDED = ["student", "question", *_NUMBERS, "comment"]
_EXCUSED = "excused"
_BROKEN_FORMULA = re.compile(r"#[A-Z/0]+[!?]|#N/A|Err:\d+")


class _Fault(Exception):
    """What is wrong with one line."""


def _read(path: Path, needed: list[str]) -> dict[int, Line]:
    """The lines of a sheet, with each number in one spelling."""
    lines = sheets.read(path, needed, COLUMNS)
    for line in lines.values():
        for column in line.keys() & _NUMBERS:
            amount, unit, rest = line[column].partition("%")
            line[column] = (shown(number(amount.strip())) or amount) + unit + rest
    return lines


def _entry(line: Line) -> Entry:
    mark = None if line["marker"] == "grader" else number(line["mark"])
    penalty, unit, _ = line["penalty"].partition("%")
    others = {column: text for column, text in line.items() if column not in COLUMNS and text}
    excused = key(line["override"]) == _EXCUSED
    return Entry(
        mark, number(line["override"]), number(penalty), line["comment"], others, unit, excused
    )


def _student(line: Line, students: dict[str, Line]) -> str:
    """The student that a line is about, as the grader spells the name."""
    found, given = students.get(key(line["student"])), line.get("student_id", "")
    if not found:
        raise _Fault(f"there is no student {line['student']!r}.")
    if given.isdigit() and found["student_id"].isdigit() and found["student_id"] != given:
        raise _Fault(
            f"{found['student']}'s ID is {found['student_id']}. Was one column sorted alone?"
        )
    return found["student"]


def _check(column: str, text: str, was: Line) -> None:
    """Refuse what cannot go into this cell of a line."""
    excuses = (column, key(text)) == ("override", _EXCUSED) and was["question"] != TOTAL
    if column in _NUMBERS and not excuses:
        value, most = number(text), number(was["possible"]) or 0
        if column == "penalty" and text.endswith("%"):
            value, most = number(text[:-1]), 100
        if value is None or not 0 <= value <= most:
            advice = "" if most else " To give a question points, see docs/exercises.md."
            raise _Fault(f"the {column} {text!r} is not a number from 0 to {shown(most)}.{advice}")
    if column == "mark" and was["marker"] == "grader":
        raise _Fault(
            f"the grader's mark is {was['mark']}, not {text}. Put it back or clear it. "
            "A mark of your own goes under override."
        )
    if column == "comment" and _BROKEN_FORMULA.fullmatch(text):
        raise _Fault(f"the comment is {text}. Start it with a word, not a sign.")


def _merge(line: Line, was: Line, changes: Line, in_place: bool) -> None:
    """Add a line to the `changes` from what it `was`."""
    for column in was | line:
        text, old = line.get(column, ""), was.get(column, "")
        # A number in another sheet counts even if it is not new, since a third may differ.
        if column in _GIVEN or (text == old and (in_place or column not in _NUMBERS)):
            continue
        if not text:
            if in_place:
                changes.setdefault(column, "")
            continue
        if text != old:
            _check(column, text, was)
        earlier = changes.get(column) or text
        if earlier != text and column in _NUMBERS:
            cell = f"{was['student']}'s {column} for {was['question']}"
            raise _Fault(f"{cell} is {text} here, but {earlier} in an earlier line or sheet.")
        changes[column] = text if earlier == text else f"{earlier}\n{text}"  # both comments stay


def read_entries(out: Path, labels: Collection[str] = (), others: Sequence[Path] = ()) -> Entries:
    """All that people have entered, in ``marks.csv`` and in the `others`.

    A blank clears an entry in ``marks.csv`` itself, and never from another sheet. Any fault is
    refused by its line.
    """
    copy = _read(out / STATE / MARKS, COLUMNS).values()
    last = {(line["student"], key(line["question"])): line for line in copy}
    students = {key(line["student"]): line for line in copy}
    changes: dict[tuple[str, str], Line] = {place: {} for place in last}
    faults = [f"There is no file {path}." for path in others if not path.is_file()]
    for path in [out / MARKS, *others]:
        in_place = path.resolve() == (out / MARKS).resolve()
        for at, line in _read(path, _NEEDED if in_place else _NEEDED[:3]).items():
            try:
                if line["student"] or line["question"] or line.get("comment"):  # or it is a sum
                    place = _student(line, students), key(line["question"])
                    if place not in last:
                        raise _Fault(f"{place[0]} has no question {line['question']!r}.")
                    _merge(line, last[place], changes[place], in_place)
            except _Fault as fault:
                faults.append(f"{path}, line {at}: {fault}")
    if faults:
        raise CourseError("Nothing was changed, because of:", *faults)
    now = renumbered({line["question"] for line in last.values()}, labels)
    return {
        (line["student"], now[line["question"]]): entry
        for place, line in last.items()
        if (entry := _entry(line | changes[place])) != Entry()
    }


def unused(class_: Sequence[Score], entries: Entries) -> Entries:
    """The entries for questions that a regrade has taken away."""
    used = {(score.who.student, name) for score in class_ for name in score.entries}
    return {place: entry for place, entry in entries.items() if place not in used}


def marks_file(class_: Sequence[Score], entries: Entries) -> bytes:
    """``marks.csv``: what a person marks comes first."""
    written = {label for score in class_ for label in score.graded.written}
    added = list(dict.fromkeys(name for entry in entries.values() for name in entry.others))
    rows: list[list] = [[*COLUMNS, *added]]

    def add(about: list, possible: float, entry: Entry, given: float | None = None) -> None:
        if given is None:
            marker, mark, override = "person", entry.mark, entry.override
        else:  # a person's mark still counts once the grader has one too
            marker, mark, override = "grader", given, entry.entered
        penalty = shown(entry.penalty) + entry.unit if entry.unit else entry.penalty
        entered = [mark, _EXCUSED if entry.excused else override, penalty, entry.comment]
        rows.append([*about, marker, possible, *entered, *map(entry.others.get, added)])

    for name in [*sorted(questions(class_), key=lambda name: name not in written), TOTAL]:
        for score in class_:
            if name in score.entries:
                about = [score.who.student, score.who.id, name]
                possible = score.graded.possible.get(name, score.possible)
                add(about, possible, score.entries[name], score.graded.marks.get(name))
    for (student, name), entry in unused(class_, entries).items():
        add([student, "", name], 0, entry)
    return sheets.write(rows, "utf-8-sig")
