"""The class list, and files that come by email."""

import zipfile

import pytest

from prederr.course.errors import CourseError
from prederr_apps.grading.course_systems import Who
from prederr_apps.grading.handins import HandIn
from prederr_apps.grading.roster import identify, read_roster
from tests.course.cohort import cells, dump, notebook, table

FULL, FOUR = dump(notebook(cells())), dump(notebook(cells(spam="precision = 0.6")))
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Week one (31)
,,,,,Manual Posting
    Points Possible,,,,,5.00
"Lovelace, Ada",412,S1,al7@example.org,Stat 1,
"Li, Wei",413,S2,wl1,Stat 1,
"Li, Wei",414,S3,wl2,Stat 1,
"Müller, Zoë",415,S4,zm3,Stat 1,
"Student, Test",999,,0a1b,Stat 1,
"""
ROSTERS = {
    "canvas": CANVAS,
    "canvas, names apart": "LastName,FirstName,ID,SIS Login ID\nLovelace,Ada,412,al7\n",
    "canvas, through pandas": "Student,ID,SIS Login ID\nAda Lovelace,412.0,al7\n",
    "moodle worksheet": 'Identifier,"Full name",Status,Grade\n"Participant 77","Ada Lovelace",,\n',
    "moodle participants": '"First name","Last name","Email address",Groups\nAda,Lovelace,a@b.c,\n',
    "plain": "Ada Lovelace\n\nWei Li\n",
    "plain, surname first": 'Lovelace, Ada\n"Li, Wei"\n',
    "plain, with a heading": "name;email\nAda Lovelace;al7@example.org\n",
    "plain, with numbers that are not Canvas's": "student,id\nAda Lovelace,20240007\n",
}


def roster(tmp_path, text=CANVAS, encoding="utf-8"):
    (tmp_path / "class.csv").write_text(text, encoding=encoding)
    return tmp_path / "class.csv"


def owner(name, people):
    (handin,) = identify([HandIn(Who(name), [])], [], people)
    return None if handin.unknown else handin.who


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("kind", ROSTERS)
def test_each_kind_of_list_is_read(tmp_path, kind, encoding):
    people = read_roster(roster(tmp_path, ROSTERS[kind], encoding))
    who = owner("ada_lovelace", people)
    assert who == people[0].who
    assert who.id == ("412" if "canvas" in kind else "77" if "worksheet" in kind else "")


@pytest.mark.parametrize(
    ("name", "id"),
    [
        ("lovelaceada", "412"),
        ("Ada Lovelace (1)", "412"),
        ("Ada-Lovelace", "412"),
        ("al7", "412"),
        ("zoe muller", "415"),
        ("414", "414"),
        ("wl1", "413"),
        ("Wei Li", None),
        ("ada", None),
        ("Test Student", None),
        ("Points Possible", None),
    ],
)
def test_a_file_is_a_students_only_if_it_can_be_nobody_elses(tmp_path, name, id):
    assert getattr(owner(name, read_roster(roster(tmp_path))), "id", None) == id


def test_names_that_are_each_others_reverse_stay_apart(run, out, tmp_path):
    run({"Li Wei.ipynb": FULL}, roster=roster(tmp_path, "Li Wei\nWei Li\n"))
    run({"Wei Li.ipynb": FOUR})
    assert totals(out) == {"Li Wei": "5", "Wei Li": "4"}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\n", "no students"),
        ("Vorname,Nachname,Ort\na,b,c", "line 1 is not one name"),
        ("Ada L,7", "line 1 is not"),
    ],
)
def test_what_is_no_list_is_refused(tmp_path, text, words):
    with pytest.raises(CourseError, match=words):
        read_roster(roster(tmp_path, text))


def totals(out):
    return {line["student"]: line["total"] for line in table(out / "grades.csv")}


def test_the_absent_are_listed_and_a_strangers_file_is_held(run, out, tmp_path):
    files = {"lovelaceada_412_1_hw.ipynb": FULL, "liwei_413_2_hw.ipynb": FOUR}
    said = run(files | {"eve_500_3_hw.ipynb": FULL}, roster=roster(tmp_path))
    assert "Handed in nothing: Li, Wei 414; Müller, Zoë 415" in said
    assert "Whose is eve_500_3_hw.ipynb?" in said
    assert totals(out) == {"eve": "", "liwei": "4", "lovelaceada": "5"}
    assert "Handed in nothing: Li, Wei 414\n" in run({"Zoë Müller.ipynb": FOUR}) + "\n"
    imported = {line["ID"]: line["week-one"] for line in table(out / "canvas.csv")[1:]}
    assert imported == {"412": "5", "413": "4", "415": "4"}


@pytest.mark.parametrize("text", [None, CANVAS, "Ada Lovelace\nWei Li\n"])
def test_a_replacement_by_email_is_the_same_students(run, out, tmp_path, text):
    download = {"lovelaceada_412_1_hw.ipynb": b"{", "liwei_413_2_hw.ipynb": FOUR}
    run(download, roster=text and roster(tmp_path, text))
    assert "Whose is homework.ipynb?" in run({"homework.ipynb": FULL})
    assert totals(out) == {"homework": "", "liwei": "4", "lovelaceada": ""}
    run({"Ada Lovelace.ipynb" if text else "412.ipynb": FULL})
    for regrade in [False, True]:  # the first download does not undo it
        assert "came later" not in run(download, regrade=regrade)
        assert totals(out) == {"liwei": "4", "lovelaceada": "5"}
    with zipfile.ZipFile(out / "canvas-feedback.zip") as archive:
        assert b"Total: 5 of 5" in archive.read("for-lovelaceada_412_1_feedback.ipynb")


def test_a_replacement_among_the_download_is_one_of_that_students_files(run, out):
    files = {"ada_1_10_hw.ipynb": b"{", "bob_2_11_hw.ipynb": FOUR, "ada.ipynb": FULL}
    with pytest.raises(CourseError, match="--from canvas"):
        run(files)
    assert "marked ada.ipynb, not hw.ipynb" in run(files, system="canvas")
    assert totals(out) == {"ada": "5", "bob": "4"}
    with zipfile.ZipFile(out / "canvas-feedback.zip") as archive:
        assert "for-ada_1_10_feedback.ipynb" in archive.namelist()


def test_a_roster_that_comes_later_takes_no_mark_away(run, out, tmp_path):
    files = {"ada_lovelace.ipynb": FULL, "eve.ipynb": FOUR}
    run(files)
    assert "not on the roster: eve" in run(files, roster=roster(tmp_path))
    assert totals(out) == {"ada_lovelace": "5", "eve": "4"}


def test_with_a_plain_roster_a_file_under_another_spelling_is_a_replacement(run, out, tmp_path):
    run({"ada_lovelace.ipynb": FOUR}, roster=roster(tmp_path, "Ada Lovelace\nWei Li\n"))
    assert "came later" in run({"Lovelace, Ada.ipynb": FULL})
    run({"Lovelace, Ada.ipynb": FULL}, regrade=True)
    assert totals(out) == {"Ada Lovelace": "5"}
