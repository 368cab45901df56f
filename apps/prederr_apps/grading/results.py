"""Open a results folder, and write its sheets, pages and files to upload."""

import itertools
from collections.abc import Sequence
from pathlib import Path

from prederr.course.errors import CourseError
from prederr_apps.grading import gradebooks, marks_csv, migrate_v1, pages, records, report, sheets
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.gradebooks import GRADES
from prederr_apps.grading.marks_csv import MARKS
from prederr_apps.grading.model_answers import model_answers
from prederr_apps.grading.output import STATE, publish, write_all
from prederr_apps.grading.records import Graded
from prederr_apps.grading.scores import Score, scores


def open_results(out: Path, assignment: Assignment) -> list[Graded]:
    """The lines that a folder holds, unless they are another set's."""
    if is_old := migrate_v1.is_format_1(out):
        lines, entries = migrate_v1.read(out, assignment.name, assignment.points)
    else:
        lines = records.load(out, assignment.points)
    asked = {name for line in lines for name in line.possible}
    if lines and (lines[0].assignment != assignment.name or asked.isdisjoint(assignment.points)):
        raise CourseError(
            f"{out} holds the marks for another set, {lines[0].assignment}. Give this one a "
            f"folder of its own, such as --out {out}-{assignment.name}."
        )
    if is_old:
        migrate_v1.save(out, lines, entries)
        return records.load(out, assignment.points)
    if not lines and (out / MARKS).exists():
        raise CourseError(
            f"{out} has a {MARKS}, but not the folder {STATE} that goes with it. "
            "Put that back, or choose another --out."
        )
    return lines


def _write_changed_feedback(
    out: Path, class_: Sequence[Score], feedback: dict[str, bytes]
) -> list[str]:
    """Canvas sends again all that it is given, so each later run's changes get a zip of their own.

    They are numbered and never removed, since only the instructor knows which have been sent.
    """
    changed = [
        (score, page)
        for score, (path, page) in zip(class_, feedback.items(), strict=True)
        if score.total is not None
        and not ((out / path).exists() and (out / path).read_bytes() == page)
    ]
    data = gradebooks.feedback_zips(changed).get("canvas-feedback.zip")
    if not data or not (out / "canvas.csv").exists():
        return []
    names = (f"changed/canvas-feedback-{number}.zip" for number in itertools.count(1))
    name = next(name for name in names if not (out / name).exists())
    write_all({out / name: data})
    return [name]


def write_results(
    assignment: Assignment,
    lines: Sequence[Graded],
    out: Path,
    other_sheets: Sequence[Path] = (),
    notices: Sequence[str] = (),
) -> str:
    """Write every file, from the lines and what a person has entered, and give the report.

    `notices` are what the run found for the instructor to do.
    """
    models = model_answers(assignment, out)
    entries = marks_csv.read_entries(out, assignment.points, other_sheets)
    class_ = scores(lines, entries)
    to_do = [*report.to_do(out, class_, marks_csv.unused(class_, entries)), *notices]
    changes = report.changes(class_, sheets.read(out / STATE / GRADES, ["student"]).values())
    files = {
        MARKS: marks_csv.marks_file(class_, entries),
        GRADES: gradebooks.gradebook(class_),
    }
    copies = {f"{STATE}/{name}": data for name, data in files.items()}
    feedback = pages.feedback_pages(assignment, class_)
    files |= gradebooks.import_files(assignment.name, class_)
    files |= gradebooks.feedback_zips(zip(class_, feedback.values(), strict=True))
    files["summary.html"] = pages.summary_page(assignment, class_, to_do)
    if assignment.questions:
        files["written.html"] = pages.marking_page(assignment, class_, models)
    update = _write_changed_feedback(out, class_, feedback)
    kept = publish(out, files | copies | feedback, merged=[MARKS, *copies])
    done = [f"Wrote {out / name}" for name in [*files, *update]]
    for name, path in kept.items():
        done.append(f"Your edited {name} is not read, and is kept as {path}. Marks go in {MARKS}.")
    if changes:
        done = ["Marks that changed:", *changes, *done]
    return report.report(class_, [*done, *to_do])
