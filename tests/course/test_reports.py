"""A person's marks, the files that come of them, and the pages."""

import csv
import io
import json
import re
import shutil
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from prederr.course.errors import CourseError
from prederr.course.marking import Verdict
from prederr_apps.grading.course_systems import Who
from prederr_apps.grading.marks_csv import read_entries
from prederr_apps.grading.output import publish
from prederr_apps.grading.prose import picture, prose
from prederr_apps.grading.records import Graded
from prederr_apps.grading.results import write_results
from prederr_apps.grading.scores import Entry
from tests.course.cohort import WEEK_TWO, cells, dump, fill_in, notebook, second_week, table

ESSAY = "1. A spam filter"


def line(student, system="", id="", spam=1, text="Hint", essay=0, path="a.ipynb", **about):
    graded = Graded(Who(student, system, id, **about), "week-one", "a.ipynb", path, "900")
    graded.possible = {"spam": 1, "mse": 2, "risk": 2, ESSAY: essay}
    if spam is None:
        graded.state = "wrong assignment"
        return graded
    graded.marks = {"spam": spam, "mse": 2, "risk": 2}
    graded.verdicts = {"spam": [Verdict("precision", "right" if spam else "mistake", text)]}
    graded.accidents, graded.written, graded.code = [(text, text)], {ESSAY: text}, {ESSAY: text}
    return graded


@pytest.fixture
def write(week_one, tmp_path):
    return lambda *lines, sheets=(): write_results(week_one, lines, tmp_path, sheets)


def soup(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def test_the_gradebook_tells_excel_its_encoding_and_leaves_a_missing_mark_empty(write, tmp_path):
    write(line('Zoë, "Z"', late=True), line("bob", spam=None))
    assert (tmp_path / "grades.csv").read_bytes().decode() == (
        "\ufeffstudent,status,spam,mse,risk,total,possible\r\n"
        '"Zoë, ""Z""",graded; late,1,2,2,5,5\r\n'
        "bob,wrong assignment,,,,,5\r\n"
    )


def test_a_name_stays_text_in_every_sheet_and_is_read_back(write, tmp_path):
    names = ["=1+1", "+1", "-1", "@a", "007", "1e5", "3-4", "a;=1"]
    systems = enumerate(["canvas", "moodle"] * 4)
    lines = [line(name, system, str(id)) for name, (id, system) in zip(names, systems, strict=True)]
    write(*lines)
    headings = {"grades": "student", "marks": "student", "canvas": "Student", "moodle": "Full name"}
    for file, heading in headings.items():
        found = {row[heading] for row in table(tmp_path / f"{file}.csv")} - {"Points Possible"}
        assert all("'" in cell and cell.replace("'", "") in names for cell in found)
    fill_in(
        tmp_path / "marks.csv", ({"student": "'007", "question": "spam"}, {"comment": "-1, as"})
    )
    for _ in range(2):
        write(*lines)
        assert read_entries(tmp_path) == {("007", "spam"): Entry(comment="-1, as")}


def test_a_name_with_stray_spaces_still_gets_its_marks(write, tmp_path):
    write(graded := line(" 'ada\tl "))
    fill_in(tmp_path / "marks.csv", ({"question": "total"}, {"penalty": "1"}))
    write(graded)
    assert table(tmp_path / "grades.csv")[0]["total"] == "4"


def test_canvas_gets_only_the_totals_that_are_beyond_doubt(write, tmp_path):
    shorter = line("eve", "canvas", "3")
    del shorter.possible["risk"]
    said = write(
        line("ada", "canvas", "10000000000412", spam=0.5),
        *[line(f"bob{spam}", "canvas", "2", spam=spam) for spam in [0, 1]],
        shorter,
        line("ivy", "canvas", "4", spam=None),
        line("anon_x", "canvas", "anon_x"),
    )
    assert (tmp_path / "canvas.csv").read_text().splitlines() == [
        "Student,ID,Section,week-one",
        "Points Possible,,,5",
        "ada,10000000000412,,4.5",
    ]
    assert "Not in canvas.csv: bob0, bob1, eve, ivy, anon_x" in said


def test_moodle_gets_its_columns_and_a_time_that_lets_a_regrade_in(write, tmp_path):
    write(line("Ada L", "moodle", "77"))
    (row,) = table(tmp_path / "moodle.csv")
    written = datetime.fromisoformat(row.pop("Last modified (grade)"))
    assert row == {"Identifier": "Participant 77", "Full name": "Ada L", "Grade": "5"}
    assert abs(datetime.now(UTC) - written) < timedelta(minutes=10)


def test_feedback_is_named_as_each_system_reads_it(write, tmp_path):
    write(
        line("team_1", "canvas", "412"),
        line("anon_x7", "canvas", "anon_x7", path="a.py"),
        line("12", "canvas", "413", path="a.zip"),
        line("Ada_B. L", "moodle", "77"),
    )
    with zipfile.ZipFile(tmp_path / "canvas-feedback.zip") as archive:
        team, anonymous, numbered = archive.namelist()
        # Canvas takes the first two numbers, or what follows "anon". It renames the file.
        assert [part for part in team.split("_") if part.isdigit()] == ["412", "900"]
        assert [part for part in numbered.split("_") if part.isdigit()] == ["413", "900"]
        assert anonymous.split("_")[:3] == ["anon", "x7", "900"]
        nbformat.validate(read := json.loads(archive.read(team)))
        assert "Total: 5 of 5" in read["cells"][0]["source"]
        assert all(text[:1] == b"#" for text in archive.read(anonymous).splitlines())
        assert zipfile.ZipFile(io.BytesIO(archive.read(numbered))).namelist() == ["feedback.html"]
    with zipfile.ZipFile(tmp_path / "moodle-feedback.zip") as archive:
        (name,) = archive.namelist()  # Moodle cuts it at its first four underscores
        assert name.split("_", 4)[1:] == ["77", "assignsubmission", "file", "feedback.html"]
        assert archive.read(name) == (tmp_path / "feedback" / "Ada_B_L.html").read_bytes()


CLASS = [line("José", "canvas", "1", essay=3), line("bob", "canvas", "2", spam=0, essay=3)]
COMMENT = 'Très bien; see "risk",\nand – above.'
ENTRIES = {
    ("José", ESSAY): Entry(mark=2.5, comment=COMMENT),
    ("bob", ESSAY): Entry(mark=3, penalty=1),
    ("bob", "spam"): Entry(override=0.5),
    ("bob", "total"): Entry(penalty=2, comment="Late."),
}


@pytest.fixture
def marked(write, tmp_path):
    assert "2 to mark" in write(*CLASS)
    assert not (tmp_path / "canvas.csv").exists()
    changes = [
        ({"student": student, "question": name}, {k: v for k, v in vars(entry).items() if v})
        for (student, name), entry in ENTRIES.items()
    ]
    fill_in(tmp_path / "marks.csv", *changes)
    return tmp_path / "marks.csv"


def test_a_persons_marks_reach_the_totals_the_import_and_the_feedback(write, marked, tmp_path):
    write(*CLASS)
    assert [row["total"] for row in table(tmp_path / "grades.csv")] == ["7.5", "4.5"]
    assert [row["week-one"] for row in table(tmp_path / "canvas.csv")] == ["8", "7.5", "4.5"]
    assert COMMENT in soup(tmp_path / "feedback" / "José.html").text
    page = soup(tmp_path / "feedback" / "bob.html").text
    assert all(
        words in page for words in ["Total: 4.5 of 8", f"{ESSAY}: 0.5 of 1", "2 of 3", "Late."]
    )


@pytest.mark.parametrize(
    ("encoding", "delimiter", "change"),
    [
        ("utf-8-sig", ",", lambda rows: rows),
        ("cp1252", ";", lambda rows: [[re.sub(r"^(\d)\.5", r"\1,50", x) for x in r] for r in rows]),
        ("utf-16", "\t", lambda rows: [rows[0], *rows[:0:-1]]),
        ("utf-8", ",", lambda rows: [["Week one"], [], *([*r[::-1], ""] for r in rows), [""] * 9]),
        ("utf-8", ",", lambda rows: [[x.upper() for x in rows[0]], *rows[1:]]),
    ],
)
def test_how_a_spreadsheet_saved_the_marks_does_not_matter(
    write, marked, encoding, delimiter, change
):
    rows = change(list(csv.reader(io.StringIO(marked.read_text("utf-8")))))
    with marked.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    for _ in range(2):
        assert read_entries(marked.parent) == ENTRIES
        write(*CLASS)


def test_marks_outlive_their_lines_their_file_and_their_question(write, marked):
    fill_in(marked, ({"student": "bob", "question": "mse"}, {"for me": "Ask him."}))
    write(*CLASS)
    entries = read_entries(marked.parent)
    marked.write_text("student,question,mark,override,penalty,comment\n")
    write(*CLASS)
    marked.unlink()
    without = [line("José", "canvas", "1"), line("bob", "canvas", "2")]
    for graded in without:
        del graded.possible[ESSAY], graded.written[ESSAY]
    assert "does not count" in write(*without)
    assert read_entries(marked.parent) == entries
    assert "Ask him." in marked.read_text("utf-8")
    assert "Ask him." not in soup(marked.parent / "feedback" / "bob.html").text


@pytest.mark.parametrize(
    ("question", "cells", "words"),
    [
        (ESSAY, {"mark": "3.5"}, "line 3: the mark '3.5' is not a number from 0 to 3"),
        (ESSAY, {"mark": "02-Mar"}, "line 3: the mark '02-Mar'"),
        (ESSAY, {"mark": "nan"}, "line 3: the mark 'nan'"),
        (ESSAY, {"penalty": "-1"}, "line 3: the penalty '-1'"),
        (ESSAY, {"penalty": "110%"}, "the penalty '110%' is not a number from 0 to 100"),
        (ESSAY, {"mark": "50%"}, "the mark '50%'"),
        ("total", {"override": "excused"}, "the override 'excused'"),
        (ESSAY, {"mark": "9", "possible": "10"}, "from 0 to 3"),
        (ESSAY, {"student": "rob"}, "line 3: there is no student 'rob'"),
        (ESSAY, {"student": "b?b"}, "line 3: there is no student 'b?b'"),
        (ESSAY, {"student_id": "1"}, "line 3: bob's ID is 2"),
        (ESSAY, {"question": "essay"}, "line 3: bob has no question 'essay'"),
        (ESSAY, {"comment": "#NAME?"}, "line 3: the comment is #NAME?"),
        (
            ESSAY,
            {"student": "José", "student_id": "1"},
            "line 3: José's mark for 1. A spam filter is 3 here, but 2.5",
        ),
        ("spam", {"mark": "1"}, "line 5: the grader's mark is 0"),
    ],
)
def test_a_fault_in_the_marks_is_refused_by_its_line(write, marked, question, cells, words):
    fill_in(marked, ({"student": "bob", "question": question}, cells))
    before = marked.read_bytes()
    with pytest.raises(CourseError, match=re.escape(words)):
        write(*CLASS)
    assert marked.read_bytes() == before


def test_a_students_words_stay_text_on_every_page(write, tmp_path):
    words = '"></pre></title><script>alert(1)</script>'
    write(line(words, spam=0, text=words))
    pages = list(map(soup, tmp_path.rglob("*.html")))
    assert len(pages) == 3
    assert all(words in page.main.text for page in pages)
    scripts = [script.text for page in pages for script in page("script")]
    assert scripts == [soup(tmp_path / "written.html").script.text] and "alert" not in scripts[0]


@pytest.mark.parametrize(
    "text",
    [
        '<img src="https://example.invalid/a.png" onerror="a()"> <iframe src="a"></iframe>',
        "![a](https://example.invalid/a.png) [b](javascript:a()) <https://example.invalid>",
        r"$\href{javascript:a()}{x}$ $\text{<script>a()</script>}$ $\style{position:fixed}{x}$",
        r"$$\text{&lt;img src=a&gt;} \color{x onload=a()}{y} \frac{$$",
    ],
)
def test_prose_runs_nothing_and_fetches_nothing(text):
    for element in BeautifulSoup(prose(text), "html.parser")():
        assert element.name in ("p", "em", "span", "div", "code") or element.name.startswith("m")
        assert set(element.attrs) <= {"class", "display", "mathvariant", "stretchy"}


@pytest.mark.parametrize(
    "text", ["2*3*4", "n*(n-1)*(n-2)", "x**2 + y**2", "a[0]*.5*b", "2 * 3 * 4"]
)
def test_arithmetic_is_shown_as_typed(text):
    assert prose(f"*So* **{text}**, or {text}.") == (
        f"<p><em>So</em> <strong>{text}</strong>, or {text}.</p>\n"
    )


def test_only_a_bitmap_is_shown():
    assert "<img" in picture("iVBORw0KGgoAAAANSUhEUg==")
    assert "<img" not in picture("PHN2ZyBvbmxvYWQ9ImEoKSIvPg==") + picture('iVBORw0KGgoAAAAN" on="')


def test_the_marking_page_has_all_that_a_marker_needs(run, tmp_path):
    pasted = second_week(written="See ![proof](attachment:a.png)", plot="import not_installed")
    (cell,) = [cell for cell in pasted.cells if "written_answer" in cell.metadata]
    cell.attachments = {"a.png": {"image/png": "iVBORw0KGgoAAAANSUhEUg=="}}
    script = dump(second_week(written=r"Since $\frac{a}{b}$ grows."), ".py")
    run({"ada.py": script, "bob.ipynb": dump(pasted)}, WEEK_TWO)
    words, plots = soup(tmp_path / "out" / "written.html")("section")
    assert "The sensitivity, now 0.733," in words.text and "lowers its threshold" in words.text
    ada, bob = words(class_="answer")
    assert ada.math.mfrac and "clinic.marker" in ada.pre.text and bob.img
    ada, bob = plots(class_="answer")
    assert plots.aside.img and len(ada("img")) == 1 and "plt.hist" in ada.pre.text
    assert "No figure" in bob.text and "not_installed" in plots.text


def test_copies_get_a_note_that_only_the_instructor_sees(run, tmp_path):
    long = "A real message that is filed as spam may never be read, while spam costs a second."
    same = {name: notebook([*cells(), f"me = {name!r}"], long) for name in ["ada", "bob"]}
    brief = {name: notebook(cells()) for name in ["eve", "ivy"]}
    files = {f"{name}.ipynb": dump(work) for name, work in (same | brief).items()}
    run(files | {"zoe.md": (WEEK_TWO.parent / "week-one.md").read_bytes()})
    assert [(row["status"], row["total"]) for row in table(tmp_path / "out" / "grades.csv")] == [
        ("graded; word for word the same as bob", "5"),
        ("graded; word for word the same as ada", "5"),
        ("graded", "5"),
        ("graded", "5"),
        ("graded; word for word the solutions", "5"),
    ]
    assert not any("word for word" in soup(page).text for page in tmp_path.glob("out/feedback/*"))


def test_each_line_gets_a_page_of_its_own_inside_the_folder(write, tmp_path):
    write(*map(line, ["ada", "Ada.", "../..", "ada-2"]))
    stems = {path.stem for path in tmp_path.glob("feedback/*")}
    assert stems == {"ada", "Ada-2", "student", "ada-2-2"}


def test_the_summary_puts_the_commonest_mistake_first(write, tmp_path):
    write(*(line(f"s{i}", spam=0, text=hint) for i, hint in enumerate(["Rare", "Usual", "Usual"])))
    found = [cell.text for cell in soup(tmp_path / "summary.html").table("td")]
    assert found == ["2", "precision", "Usual", "1", "precision", "Rare"]


def test_the_summary_opens_with_what_is_left_to_do(write, tmp_path):
    write(*CLASS, line("eve", spam=None))
    page = soup(tmp_path / "summary.html")
    assert page.h1.find_next_sibling().text == "Still to do"
    assert page.li.text.startswith("2 to mark") and "eve has no total" in page.ul.text


def test_the_mean_is_of_shares(write, tmp_path):
    write(line("ada"), line("bob", essay=5))
    fill_in(tmp_path / "marks.csv", ({"student": "bob", "question": ESSAY}, {"mark": "0"}))
    write(line("ada"), line("bob", essay=5))
    assert "The mean is 75%." in soup(tmp_path / "summary.html").text  # of 5 in 5, and 5 in 10


def test_feedback_is_headed_by_the_questions_titles_in_their_order(write, tmp_path):
    write(line("ada", essay=3))
    assert [heading.text for heading in soup(tmp_path / "feedback" / "ada.html")("h2")][:4] == [
        "1. A spam filter: 1 of 1",
        "1. A spam filter, written answer: not marked yet",
        "2. Mean squared error: 2 of 2",
        "3. Predicting with a mean: 2 of 2",
    ]


@pytest.mark.parametrize("typed", ["10%", "10.00%", "10,0 %"])
def test_a_penalty_may_be_a_percentage(write, tmp_path, typed):
    write(line("ada", spam=0))
    fill_in(tmp_path / "marks.csv", ({"question": "total"}, {"penalty": typed}))
    for _ in range(2):
        write(line("ada", spam=0))
        assert table(tmp_path / "grades.csv")[0]["total"] == "3.6"
    assert "A penalty of 10% has" in soup(tmp_path / "feedback" / "ada.html").text


def test_moodles_maximum_must_equal_ours():
    page = (Path(__file__).parents[2] / "docs" / "course-systems.md").read_text(encoding="utf-8")
    assert "maximum grade equal to `possible`" in " ".join(page.split())


def test_each_later_change_of_feedback_gets_a_zip_of_its_own(write, tmp_path):
    def sent(name):
        with zipfile.ZipFile(tmp_path / name) as archive:
            return [member.split("_")[0] for member in archive.namelist()]

    class_ = [line(name, "canvas", str(id)) for id, name in enumerate(["ada", "bob", "eve"])]
    for size in [1, 2, 2, 3]:
        write(*class_[:size])
    changed = sorted(tmp_path.glob("changed/*"))
    assert list(map(sent, changed)) == [["for-bob"], ["for-eve"]]
    assert sent("canvas-feedback.zip") == ["for-ada", "for-bob", "for-eve"]


def sheet(path, *lines):
    path.write_text("\n".join(["student,question,mark,comment", *lines]), encoding="utf-8")
    return path


def test_two_copies_of_the_sheet_are_merged_and_a_blank_erases_nothing(write, tmp_path):
    write(*CLASS)
    copies = [shutil.copy(tmp_path / "marks.csv", tmp_path / name) for name in ["a.csv", "b.csv"]]
    for copy, student, mark in zip(copies, ["José", "bob"], ["1", "2,5"], strict=True):
        fill_in(copy, ({"student": student, "question": ESSAY}, {"mark": mark, "comment": student}))
    for given in [copies, copies[::-1], copies[:1], []]:
        assert "changed:" not in write(*CLASS, sheets=given)
        assert read_entries(tmp_path) == {
            ("José", ESSAY): Entry(1, comment="José"),
            ("bob", ESSAY): Entry(2.5, comment="bob"),
        }


def test_two_different_marks_are_refused_before_anything_changes(write, tmp_path):
    write(*CLASS)
    first = sheet(tmp_path / "a.csv", f"José,{ESSAY},1,", f"bob,{ESSAY},2,Good.")
    second = sheet(tmp_path / "b.csv", f"bob,{ESSAY},3,Brief.")
    before = (tmp_path / "marks.csv").read_bytes()
    with pytest.raises(CourseError, match=f"line 2: bob's mark for {ESSAY} is 3 here, but 2 in"):
        write(*CLASS, sheets=[first, second])
    assert (tmp_path / "marks.csv").read_bytes() == before
    write(*CLASS, sheets=[first, sheet(second, f"bob,{ESSAY},2.0,Brief.")])
    assert read_entries(tmp_path)["bob", ESSAY] == Entry(2, comment="Good.\nBrief.")


def test_a_sheet_does_not_undo_what_was_just_typed_in_place(write, marked, tmp_path):
    with pytest.raises(CourseError, match="is 1 here, but 3 in"):
        write(*CLASS, sheets=[sheet(tmp_path / "a.csv", f"bob,{ESSAY},1,")])


def test_a_mark_that_replaces_an_earlier_runs_is_listed(write, marked, tmp_path):
    write(*CLASS)
    said = write(*CLASS, sheets=[sheet(tmp_path / "a.csv", f"bob,{ESSAY},1,")])
    assert f"bob: {ESSAY} 2 -> 0, total" in said  # after a penalty of 1
    assert read_entries(tmp_path) == ENTRIES | {("bob", ESSAY): Entry(mark=1, penalty=1)}


def test_a_sheet_that_is_not_there_is_refused(write, marked, tmp_path):
    with pytest.raises(CourseError, match=r"There is no file .*a\.csv"):
        write(*CLASS, sheets=[tmp_path / "a.csv"])


def test_an_edited_file_is_never_lost_and_a_stale_one_never_left(tmp_path):
    publish(tmp_path, {"a.csv": b"1", "gone.csv": b"1", "kept.csv": b"1"})
    (tmp_path / "kept.csv").write_bytes(b"edited")
    for edit, data in [(b"first", b"2"), (b"second", b"3")]:
        (tmp_path / "a.csv").write_bytes(edit)
        publish(tmp_path, {"a.csv": data})
    publish(tmp_path, {"a.csv": b"4"})
    assert {path.name: path.read_bytes() for path in tmp_path.glob("*.csv")} == {
        "a.csv": b"4",
        "a.edited.csv": b"first",
        "a.edited1.csv": b"second",
        "kept.edited.csv": b"edited",
    }
