"""A results folder, from one run to the next, and from the released version to this one."""

import errno
import re
import shutil
import zipfile
from pathlib import Path

import jupytext
import pytest

from prederr.course.errors import CourseError
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.limits import Limits
from tests.course.cohort import (
    EXAMPLE,
    MSE,
    WEEK_TWO,
    cells,
    dump,
    fill_in,
    notebook,
    second_week,
    table,
)

RELEASED = Path(__file__).parent / "released"
"""Hand-ins and results as the releases wrote them: of format 1, and of format 2 in its folder."""

FULL, FOUR = dump(notebook(cells())), dump(notebook(cells(spam="precision = 0.6")))
CLASS = {"ada_1_10_hw.ipynb": FULL, "bob_2_11_hw.ipynb": FOUR}


def totals(out):
    found = {line["student"]: line["total"] for line in table(out / "grades.csv")}
    if (out / "canvas.csv").exists():
        imported = {line["Student"]: line["week-one"] for line in table(out / "canvas.csv")[1:]}
        assert imported == {name: total for name, total in found.items() if total}
    return found


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_late_file_joins_the_class(run, out):
    run(CLASS)
    run({"ada_LATE_3_12_hw.ipynb": FOUR})
    assert totals(out) == {"ada": "5", "ada (3)": "4", "bob": "4"}
    assert [line["student_id"] for line in table(out / "grades.csv")] == ["1", "3", "2"]
    assert len(list(out.glob("feedback/*"))) == 3


def test_namesakes_with_no_id_each_keep_a_line_however_they_come(run, out):
    for files in [{"b/ada.ipynb": FULL}, {"a/ada.ipynb": FOUR, "b/ada.ipynb": FULL}] * 2:
        run(files)
    assert totals(out) == {"ada": "5", "ada (a/ada.ipynb)": "4"}


def test_another_set_is_refused_before_any_work(run, out, monkeypatch):
    run(CLASS)
    before = contents(out)
    monkeypatch.delattr(Assignment, "rehearse")
    with pytest.raises(CourseError, match="another set, week-one"):
        run(CLASS, WEEK_TWO)
    assert contents(out) == before


def test_marks_stand_until_a_regrade_which_lists_what_changed(run, out, tmp_path):
    run(CLASS | {"eve_3_12_hw.ipynb": FULL})
    fill_in(out / "marks.csv", ({"student": "ada", "question": "mse"}, {"override": "1"}))
    own = shutil.copytree(EXAMPLE, tmp_path / "set")
    checks, solutions = own / "exercises/checks/week-one.py", own / "solutions/week-one.md"
    checks.write_text(checks.read_text().replace("30 / 40,", "30 / 40, also=[0.6],"))
    assert "--regrade" in run(CLASS, solutions)
    assert totals(out) == {"ada": "4", "bob": "4", "eve": "5"}
    said = run(CLASS, solutions, regrade=True)
    assert "changed:\n  bob: spam 0 -> 1, total 4 -> 5\nWrote" in said
    assert "The marks of 1 were given by an earlier version" in said
    assert totals(out) == {"ada": "4", "bob": "5", "eve": "5"}


def test_a_second_file_replaces_no_mark_unasked_but_does_replace_a_gap(run, out):
    run(CLASS | {"eve_3_12_hw.ipynb": b""})
    again = {"bob_2_13_hw.ipynb": FULL, "eve_3_14_hw.ipynb": FULL, "ada_1_15_hw.ipynb": b""}
    assert "bob: graded; a different file came later" in run(again)
    assert totals(out) == {"ada": "5", "bob": "4", "eve": "5"}
    run(again, regrade=True)
    assert totals(out) == {"ada": "5", "bob": "5", "eve": "5"}


def test_an_edited_gradebook_is_set_aside_with_a_message(run, out):
    run(CLASS)
    fill_in(out / "grades.csv", ({"student": "bob"}, {"spam": "0.5"}))
    assert "Your edited grades.csv is not read" in run(CLASS)
    assert totals(out) == {"ada": "5", "bob": "4"}
    assert table(out / "grades.edited.csv")[1]["spam"] == "0.5"


def test_an_override_below_a_regraded_mark_stands_and_is_listed(run, out):
    run(CLASS)
    fill_in(out / "marks.csv", ({"student": "bob", "question": "spam"}, {"override": "0.5"}))
    assert "stands" not in run(CLASS)
    said = run({"bob_2_12_hw.ipynb": FULL}, regrade=True)
    assert "The grader now gives bob 1 for spam, but your 0.5 for spam stands." in said
    assert totals(out)["bob"] == "4.5"


def test_the_same_file_uploaded_again_has_the_new_number_and_is_late(run, out):
    for files in [CLASS, {"bob_LATE_2_15_hw-1.ipynb": FOUR}, CLASS]:
        run(files)
    assert table(out / "grades.csv")[1]["status"] == "graded; late"
    with zipfile.ZipFile(out / "canvas-feedback.zip") as archive:
        assert "for-bob_2_15_feedback.ipynb" in archive.namelist()


def test_a_student_may_go_back_to_their_first_file(run, out):
    for upload, work, total in [(11, FOUR, "4"), (12, FULL, "5"), (13, FOUR, "4")]:
        run({"ada_1_10_hw.ipynb": FULL, f"bob_2_{upload}_hw.ipynb": work}, regrade=True)
        assert totals(out)["bob"] == total


def test_a_folder_remembers_its_system(run, out):
    files = {"stat_101_3_ada.ipynb": FULL, "stat_101_3_bob.ipynb": FOUR}
    with pytest.raises(CourseError, match="--from"):
        run(files)
    run(files, system="files")
    run({"stat_101_3_eve.ipynb": FULL})
    assert totals(out) == {"stat_101_3_ada": "5", "stat_101_3_bob": "4", "stat_101_3_eve": "5"}


@pytest.mark.parametrize("room", [0, 2, 6])
def test_a_full_disk_loses_nothing_and_blames_nobody(run, out, monkeypatch, room):
    run(CLASS)
    write, writes = Path.write_bytes, iter(range(room))

    def until_full(path, data):
        if out in path.parents and next(writes, None) is None:
            write(path, data[:5])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_bytes", until_full)
        run({"eve_3_12_hw.ipynb": FULL})
    assert totals(out) == {"ada": "5", "bob": "4"}
    assert "edited" not in run({"eve_3_12_hw.ipynb": FULL, "ivy_4_13_hw.ipynb": FOUR})
    assert totals(out) == {"ada": "5", "bob": "4", "eve": "5", "ivy": "4"}


def test_no_total_is_exported_until_a_person_has_looked(run, out):
    files = CLASS | {"eve_3_12_hw.ipynb": dump(notebook(cells(mse=MSE + "import not_installed")))}
    assert "eve has no total (needs a look" in run(files)
    assert totals(out)["eve"] == ""
    assert "eve has no total (needs a look" in (out / "summary.html").read_text("utf-8")
    fill_in(out / "marks.csv", ({"student": "eve", "question": "mse"}, {"mark": "1.5"}))
    run(files)
    assert totals(out)["eve"] == "4.5"


def test_moodles_groups_get_nothing_to_upload(run, out):
    files = {"Red Pandas_7_assignsubmission_file/hw.ipynb": FULL}
    run(files)
    assert len(list(out.glob("moodle*"))) == 2
    run(files, groups=True)
    run({name: FOUR for name in files}, regrade=True)
    assert not list(out.glob("moodle*"))


@pytest.fixture
def released(out):
    return shutil.copytree(RELEASED / "graded", out)


@pytest.mark.parametrize("pages", [True, False])
def test_a_released_folder_opens_whole_and_its_marks_stand(run, released, pages):
    if not pages:
        shutil.rmtree(released / "feedback")
    before = table(released / "grades.csv")
    assert "edited" not in run({"zoe_LATE_416_9005_week-one.ipynb": FOUR})
    after = table(released / "grades.csv")
    assert [{name: line[name] for name in before[0]} for line in after[:4]] == before
    assert totals(released) == {"ada": "5", "bob": "2", "eve": "5", "ivy": "", "zoe": "4"}
    page = (released / "feedback" / "bob.html").read_text(encoding="utf-8")
    for words in ["This is the sensitivity", "ZeroDivisionError", "Lost mail costs more."]:
        assert (words in page) == pages
    run(RELEASED / "submissions")
    assert totals(released)["eve"] == "5"  # by the best of her answers
    with zipfile.ZipFile(released / "canvas-feedback.zip") as archive:
        assert "for-eve_414_9003_feedback.ipynb" in archive.namelist()
    assert "eve: spam 1 -> 0, total 5 -> 4" in run(RELEASED / "submissions", regrade=True)


def test_edits_in_a_released_gradebook_are_kept_even_through_a_regrade(run, released):
    fill_in(
        released / "grades.csv",
        ({"student": "ada"}, {"essay": "2", "total": "7"}),
        ({"student": "bob"}, {"mse": "1,5"}),
        ({"student": "eve"}, {"total": "excused"}),
        ({"student": "ivy"}, {"total": "3"}),
    )
    edited = (released / "grades.csv").read_bytes()
    run(RELEASED / "submissions")
    assert totals(released) == {"ada": "7", "bob": "3.5", "eve": "", "ivy": "3"}
    assert (released / "grades.edited.csv").read_bytes() == edited
    run(RELEASED / "submissions", regrade=True)
    assert totals(released) == {"ada": "7", "bob": "3.5", "eve": "4", "ivy": "3"}
    kept = {(x["student"], x["question"]): x for x in table(released / "marks.csv")}
    assert kept["ada", "total"]["essay (grades.csv)"] == "2"


def test_a_released_students_two_totals_are_exported_only_once_one_is_chosen(run, out):
    shutil.copytree(RELEASED / "repeated", out)
    files = {
        f"two_7_900{n}_{name}": data
        for n, name, data in [(4, "a.ipynb", FULL), (5, "b.ipynb", FOUR)]
    }
    files["team_1_412_9001_hw.ipynb"] = FULL
    run(files)
    assert [(x["ID"], x["week-one"]) for x in table(out / "canvas.csv")[1:]] == [("412", "5")]
    assert [line["total"] for line in table(out / "grades.csv")] == ["5", "5", "4"]
    run(files, regrade=True)
    assert totals(out) == {"team": "5", "two": "4"}


def test_a_released_folder_refuses_another_set(run, released):
    before = contents(released)
    with pytest.raises(CourseError, match="another set, week-one"):
        run(CLASS, WEEK_TWO)
    assert contents(released) == before


def test_a_notebook_of_an_earlier_edition_is_held_until_it_is_excused(run, out, tmp_path):
    own = shutil.copytree(EXAMPLE, tmp_path / "set")
    checks, solutions = own / "exercises/checks/week-one.py", own / "solutions/week-one.md"
    checks.write_text(checks.read_text() + 'exercises.append(Exercise("new", Value("x", 1)))\n')
    new = '## 1. New\n\n```{code-cell}\nx = 1  # SOLUTION\ncheck("new")\n```\n\n## 2. '
    renumbered = re.sub(r"## (\d)", lambda m: f"## {int(m[1]) + 1}", solutions.read_text())
    solutions.write_text(renumbered.replace("## 2. ", new))
    old = (RELEASED / "submissions" / "ada_412_9001_week-one.ipynb").read_bytes()
    cut = notebook(cells())  # which does not get this student out of the exercise
    cut.cells = [
        cell for cell in cut.cells if "risk" not in cell.source and "## 3" not in cell.source
    ]
    script = dump(jupytext.reads(old.decode(), "ipynb"), ".py")
    files = {"ada.ipynb": old, "bob.ipynb": dump(cut), "eve.py": script}
    run(files, solutions)
    held = {(x["status"], x["total"]) for x in table(out / "grades.csv")}
    assert held == {("needs a look: the notebook lacks new", "")}
    excuses = [
        ({"student": name[:3], "question": "new"}, {"override": "Excused"}) for name in files
    ]
    fill_in(out / "marks.csv", *excuses)
    run(files, solutions)
    run(files, solutions)
    marked = [(x["total"], x["possible"]) for x in table(out / "grades.csv")]
    assert marked == [("5", "5"), ("3", "5"), ("5", "5")]
    assert "Lost mail costs &lt;more&gt;." in (out / "written.html").read_text(encoding="utf-8")


def test_deleting_an_exercise_from_a_released_notebook_does_not_excuse_it(grade):
    old = jupytext.read(RELEASED / "submissions" / "ada_412_9001_week-one.ipynb")
    old.cells = [
        cell for cell in old.cells if "mse" not in cell.source and "## 2" not in cell.source
    ]
    graded = grade(dump(old))
    assert (graded.status, graded.possible["mse"]) == ("needs a look: the notebook lacks mse", 2)
    assert graded.marks == {"spam": 1, "risk": 2}


def test_a_student_cannot_set_what_they_are_marked_out_of(run, out):
    cut = notebook(cells())
    cut.cells = [cell for cell in cut.cells if "risk" not in cell.source]
    cut.metadata.prederr.questions.remove("risk")
    run({"ada_1_10_hw.ipynb": dump(cut)})
    (ada,) = table(out / "grades.csv")
    assert (ada["status"], ada["total"]) == ("needs a look: the notebook lacks risk", "")
    assert ada["possible"] == "5" and not (out / "canvas.csv").exists()


def test_a_released_notebook_of_the_books_keeps_all_of_its_questions(grade):
    book = Assignment(
        ExerciseSet(EXAMPLE.parents[1] / "solutions/classification-metrics.md"), Limits()
    )
    data = (RELEASED / "classification-metrics.ipynb").read_bytes()
    graded = grade(data.replace(b"sensitivity = ...", b"sensitivity = 0.75"), assignment=book)
    assert graded.marks == {"matrix": 1, "ppv": 0, "f1": 0, "coverage": 0, "screening": 0}
    assert "" in graded.written.values()
    assert sum(e.points for e in book.exercises if e.name in graded.marks) == 13


@pytest.mark.parametrize("system", ["canvas", "moodle", "plain"])
def test_a_folder_of_format_2_opens_with_every_mark_and_comment(run, out, system):
    stored = RELEASED / "format-2" / system
    shutil.copytree(stored / "graded", out)
    entered = table(out / "marks.csv")
    for regrade in [False, False, True]:
        assert "edited" not in run(stored / "submissions", WEEK_TWO, regrade=regrade)
        assert table(out / "marks.csv") == entered
        assert [line["total"] for line in table(out / "grades.csv")] == ["4.25", "2.5", "3"]
        for student, words in [
            ("ada", ["Très bien, ada.", "It cannot fall, since 2*3*4 stays.", "0.75 of 1"]),
            ("bob", ["-1: no reason.", "Not yet read.", "A penalty of 1 has", "Late."]),
            ("eve", ["From paper.", "Total: 3 of 5"]),
        ]:
            page = (out / "feedback" / f"{student}.html").read_text(encoding="utf-8")
            assert [text for text in words if text not in page] == []
    if system != "plain":
        column = {"canvas": "week-two", "moodle": "Grade"}[system]
        assert [x[column] for x in table(out / f"{system}.csv")][-3:] == ["4.25", "2.5", "3"]


def marked_second_week(run, out, tmp_path, old, new):
    """Mark one student by hand, and give the solutions with a change made afterwards."""
    run({"ada_1_10_hw.ipynb": dump(second_week())}, WEEK_TWO)
    labels = ["1. A threshold", "2. The two groups: plot"]
    fill_in(out / "marks.csv", *(({"question": label}, {"mark": "2"}) for label in labels))
    solutions = shutil.copytree(EXAMPLE, tmp_path / "set") / "solutions/week-two.md"
    solutions.write_text(solutions.read_text().replace(old, new, 1))
    return solutions


@pytest.mark.parametrize("regrade", [False, True])
def test_a_question_with_a_new_number_keeps_its_marks_and_answers(run, out, tmp_path, regrade):
    solutions = marked_second_week(run, out, tmp_path, "## 1.", "## 7.")
    files = dict.fromkeys(["ada_1_10_hw.ipynb", "bob_2_11_hw.ipynb"], dump(second_week()))
    for _ in range(2):
        run(files, solutions, regrade=regrade)
        ada = table(out / "grades.csv")[0]
        assert (ada["7. A threshold"], ada["total"]) == ("2", "5") and "1. A threshold" not in ada
        assert (out / "written.html").read_text("utf-8").count("It cannot fall.") == 2


def test_a_mark_above_what_a_question_is_now_worth_gives_no_total(run, out, tmp_path):
    solutions = marked_second_week(run, out, tmp_path, "(2 points)", "(1 point)")
    files = {"ada_1_10_hw.ipynb": dump(second_week())}
    assert "more than it is now worth" in run(files, solutions, regrade=True)
    assert not (out / "canvas.csv").exists()
    fill_in(out / "marks.csv", ({"question": "1. A threshold"}, {"mark": "1"}))
    run(files, solutions)
    assert table(out / "canvas.csv")[1]["week-two"] == "4"
