"""Open a results folder of format 1, which kept its marks only in the gradebook and the pages."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from prederr.course.marking import Outcome, Verdict
from prederr_apps.grading import records, sheets
from prederr_apps.grading.course_systems import Who
from prederr_apps.grading.gradebooks import GRADES
from prederr_apps.grading.marks_csv import MARKS, marks_file
from prederr_apps.grading.output import STATE, write_all
from prederr_apps.grading.records import GRADED, HELD, Graded
from prederr_apps.grading.scores import TOTAL, Entries, Entry, scores
from prederr_apps.grading.sheets import Line, key, number, shown

_OUTCOMES: dict[str, Outcome] = {"✓": "right", "○": "blank", "✗": "wrong"}


def is_format_1(out: Path) -> bool:
    ours = (out / STATE / "written.json").exists() or (out / "summary.html").exists()
    newer = (out / STATE / GRADES).exists() or (out / MARKS).exists()
    return ours and (out / GRADES).exists() and not newer


def _find(pattern: str, page: str) -> list[list[str]]:
    found = re.finditer(pattern, page, re.DOTALL)
    return [
        [html.unescape(re.sub("</?code>", "`", text or "")) for text in m.groups()] for m in found
    ]


def _pages(out: Path) -> Iterator[Graded]:
    """What the grader said, as each student's page has it."""
    for path in sorted((out / "feedback").glob("*.html")):
        page = path.read_text("utf-8", "replace")
        about = r"<h1>(.*?): (.*?)</h1>\s*<p>File: <code>(.*?)</code>\. Status: (.*?)\.</p>"
        for name, student, file, status in _find(about, page):
            graded = _with_status(Graded(Who(student), name, file), status)
            for piece in page.split("<h2>"):
                for exercise, mark, points in _find(r"^([^<]*): (\S+) of (\S+)</h2>", piece):
                    graded.marks[exercise], graded.possible[exercise] = float(mark), float(points)
                    said = _find(r">(.) <strong>(.*?)</strong>: (.*?)</div>", piece)
                    graded.verdicts[exercise] = [Verdict(n, _OUTCOMES[s], m) for s, n, m in said]
            accidents = _find(r"<p>This cell (.*?)</p>\s*<pre>(.*?)</pre>", page)
            graded.accidents = [(code, error) for error, code in accidents]
            for label, text in _find(r'<h3>(.*?)</h3>\s*(?:<pre class="prose">(.*?)</pre>)?', page):
                graded.written[label], graded.possible[label] = text, 0
            yield graded


def _with_status(graded: Graded, status: str) -> Graded:
    first, *notes = status.split("; ")
    graded.state, _, graded.reason = first.partition(": ")
    graded.notes = [note for note in notes if note != "late" and not note.startswith("tried sev")]
    graded.who = Who(graded.who.student, late="late" in notes)
    graded.path = next((note[10:-1] for note in notes if note.startswith("repeated (")), "")
    return graded


def _ids(out: Path) -> dict[str, tuple[str, str]]:
    found = {}
    for system, name, id in [("canvas", "Student", "ID"), ("moodle", "Full name", "Identifier")]:
        for path in sorted(out.glob(f"{system}*.csv")):
            for line in sheets.read(path, [name, id]).values():
                found[key(line[name])] = system, line[id].removeprefix("Participant ")
    return found


def _corrections(row: Line, was: Line) -> Line:
    """The marks that a person changed in a line of the gradebook. A total that follows is none."""
    changed = {n: row[n] for n in was if row.get(n) and (shown(number(row[n])) or "?") != was[n]}
    marks = [number(changed.get(name, was[name])) for name in was if name != TOTAL]
    if None not in marks and shown(number(changed.get(TOTAL, ""))) == shown(
        sum(filter(None, marks))
    ):
        del changed[TOTAL]
    return changed


def read(out: Path, name: str, points: dict[str, float]) -> tuple[list[Graded], Entries]:
    """Each student's line, and a person's edits as overrides. `name` is the likely set's."""
    rows = list(sheets.read(out / GRADES, ["student"], ["status", TOTAL]).values())
    for path in sorted(out.glob("grades.new*.csv")):  # written beside an edited one
        seen = {key(row["student"]) for row in rows}
        later = sheets.read(path, ["student"]).values()
        rows += [row for row in later if key(row["student"]) not in seen]
    pages, ids = list(_pages(out)), _ids(out)
    lines: dict[str, Graded] = {}
    entries: Entries = {}
    for row in (row for row in rows if row["student"]):
        theirs = [page for page in pages if key(page.who.student) == key(row["student"])]
        graded = max(theirs, key=lambda page: page.path in row.get("status", ""), default=None)
        if graded:
            pages.remove(graded)
        else:
            graded = _with_status(
                Graded(Who(row["student"]), name, ""), row.get("status") or GRADED
            )
        checked = {n: worth for n, worth in points.items() if n in row}
        if not graded.verdicts:
            graded.possible = checked
            if not theirs:  # with no page, the gradebook is all that there is
                graded.marks = {n: m for n in checked if (m := number(row[n])) is not None}
        student = graded.who.student
        if student in lines:
            student = f"{student} ({graded.path or len(lines)})"
        graded.who = Who(student, *ids.get(key(row["student"]), ("", "")), graded.who.late)
        was = {n: shown(graded.marks.get(n)) for n in graded.possible if n not in graded.written}
        was[TOTAL] = shown(sum(graded.marks.values()) if graded.marks else None)
        for question, text in _corrections(row, was).items():
            entries[student, question] = Entry(override=number(text))
            if number(text) is None:
                graded.state, graded.reason = HELD, f"the gradebook had {text!r} for {question}"
                graded.marks = {n: m for n, m in graded.marks.items() if question not in (n, TOTAL)}
        ours = {"student", "status", "possible", *checked, *was}
        if added := {f"{n} ({GRADES})": text for n, text in row.items() if text and n not in ours}:
            entries.setdefault((student, TOTAL), Entry()).others = added
        lines[student] = graded
    return list(lines.values()), entries


def save(out: Path, lines: list[Graded], entries: Entries) -> None:
    """Keep what `read` found in today's format. Only the state folder changes."""
    for graded in lines:
        records.save(out, graded)
    marks = marks_file(scores(lines, entries), entries)
    write_all({out / STATE / MARKS: marks, out / STATE / GRADES: (out / GRADES).read_bytes()})
