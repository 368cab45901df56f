"""The gradebook, and the files that Canvas and Moodle take back."""

import html
import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import PurePosixPath

from prederr_apps.grading import sheets
from prederr_apps.grading.course_systems import feedback_name
from prederr_apps.grading.output import zipped
from prederr_apps.grading.scores import Score, questions, usual_possible

GRADES = "grades.csv"


def gradebook(class_: Sequence[Score]) -> bytes:
    """``grades.csv``. Its first bytes tell Excel that it is UTF-8."""
    written = {label for score in class_ for label in score.graded.written}
    worth = {name for score in class_ for name, points in score.graded.possible.items() if points}
    names = [name for name in questions(class_) if name in worth or name not in written]
    rows: list[list] = [["student", "status", *names, "total", "possible", "student_id"]]
    for s in class_:
        rows.append(
            [s.who.student, s.status, *map(s.marks.get, names), s.total, s.possible, s.who.id]
        )
    has_ids = any(score.who.id for score in class_)
    return sheets.write((row if has_ids else row[:-1] for row in rows), "utf-8-sig")


def settled(class_: Sequence[Score], system: str) -> list[Score]:
    """One line for each student of a course system whose total is beyond doubt.

    The others are left out, since importing an empty mark can erase one.
    """
    students: dict[str, list[Score]] = {}
    possible = usual_possible(class_)
    for score in class_:
        ours = score.who.system == system and score.who.id.isdigit() and not score.who.group
        decided = score.possible == possible or score.entries["total"].override is not None
        if ours and decided and score.total is not None:
            students.setdefault(score.who.id, []).append(score)
    return [lines[0] for lines in students.values() if len({line.total for line in lines}) == 1]


def import_files(name: str, class_: Sequence[Score]) -> dict[str, bytes]:
    """A file of totals for each course system that the hand-ins came from."""
    files = {}
    if lines := settled(class_, "canvas"):
        rows: list[list] = [["Student", "ID", "Section", name]]
        rows += [["Points Possible", "", "", usual_possible(class_)]]
        rows += [[s.who.student, int(s.who.id), "", s.total] for s in lines]
        files["canvas.csv"] = sheets.write(rows)
    if lines := settled(class_, "moodle"):
        # Moodle skips a student whose grade it has changed since the time in the last column.
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        rows = [["Identifier", "Full name", "Grade", "Last modified (grade)"]]
        rows += [[f"Participant {s.who.id}", s.who.student, s.total, now] for s in lines]
        files["moodle.csv"] = sheets.write(rows)
    return files


def _in_the_form_of(suffix: str, page: bytes) -> bytes | None:
    """A page as a file that opens when it has this suffix, if one can be made."""
    if suffix not in (".zip", ".ipynb", ".py", ".md", ".txt", ".json"):
        return page if suffix == ".html" else None
    if suffix == ".zip":
        return zipped({"feedback.html": page})
    body = page.decode().partition("<main>")[2].rpartition("</main>")[0].strip()
    if suffix == ".ipynb":  # on one line, Markdown leaves all of it as HTML
        source = "<div>" + body.replace("\n", "&#10;") + "</div>"
        cell = {"cell_type": "markdown", "metadata": {}, "source": source}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return json.dumps(notebook).encode()
    text = html.unescape(re.sub(r"\n{3,}", "\n\n", re.sub(r"<[^>]*>", "", body)))
    return re.sub(r"(?m)^", "# " if suffix == ".py" else "    ", text).encode()


def feedback_zips(pages: Iterable[tuple[Score, bytes]]) -> dict[str, bytes]:
    """Each student's page, in a zip for their course system's bulk upload."""
    zips: dict[str, dict[str, bytes]] = {}
    # Of a student's several lines, one with a total comes last, and stays.
    for score, page in sorted(pages, key=lambda pair: pair[0].total is not None):
        # Canvas gives feedback the name of the student's own file, so it must be of that kind.
        own = PurePosixPath(score.graded.path).suffix.lower()
        suffix = own if score.who.system == "canvas" else ".html"
        name = feedback_name(score.who, score.graded.upload, suffix)
        if name and (content := _in_the_form_of(suffix, page)):
            zips.setdefault(f"{score.who.system}-feedback.zip", {})[name] = content
    return {name: zipped(files) for name, files in zips.items()}
