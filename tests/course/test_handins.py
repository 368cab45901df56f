"""Finding the files of a class, and their owners."""

import contextlib
import zipfile
from dataclasses import astuple

import pytest

from prederr.course.errors import CourseError
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.grading import files, handins
from prederr_apps.grading.batch import Options, grade_class
from prederr_apps.grading.course_systems import system_of
from prederr_apps.grading.files import Unreadable
from prederr_apps.grading.reruns import settle_groups
from tests.course.cohort import SOLUTIONS


@contextlib.contextmanager
def find_handins(source, assignment, system=None):
    with handins.download(source, assignment) as found:
        found = handins.find_handins(found, system or system_of(found), assignment)
        yield sorted(found, key=lambda handin: handin.who.student.casefold())


def zipped(folder, names, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(folder / "class.zip", "w", method) as archive:
        for name in names:
            archive.writestr(name, f"content of {name}")
    return folder / "class.zip"


@pytest.fixture(params=["zip", "folder"])
def found(request, tmp_path):
    def found(*names, system=None):
        for name in names if request.param == "folder" else []:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text("content")
        source = zipped(tmp_path, names) if request.param == "zip" else tmp_path
        with find_handins(source, "hw", system) as handins:
            return handins

    return found


@pytest.mark.parametrize(
    ("path", "who"),
    [
        ("ada.ipynb", ("ada", "", "", False)),
        ("class/Ada B. Lovelace.IPYNB", ("Ada B. Lovelace", "", "", False)),
        ("ada.ipynb.txt", ("ada", "", "", False)),
        ("Zoe\u0308.py", ("Zoë", "", "", False)),
        ("lovelaceada_412_9001_hw_1_2.ipynb", ("lovelaceada", "canvas", "412", False)),
        ("lovelaceada_LATE_412_9001_my hw-1.md", ("lovelaceada", "canvas", "412", True)),
        ("शर्मा_412_9001_hw.ipynb", ("शर्मा", "canvas", "412", False)),
        ("LATE_anon_x7Gh2_9001_hw.ipynb", ("anon_x7Gh2", "canvas", "anon_x7Gh2", True)),
        ("lovelaceada_412_text.html", ("lovelaceada", "canvas", "412", False)),
        ("team_1_412_9001_hw.ipynb", ("team_1", "canvas", "412", False)),
        ("team_12_LATE_412_9001_1_hw.ipynb", ("team_12", "canvas", "412", True)),
        ("team_1_412_text.html", ("team_1", "canvas", "412", False)),
        ("ada_412_9001_20240117_hw.ipynb", ("ada", "canvas", "412", False)),
        ("ada/hw/hw.ipynb", ("ada", "", "", False)),
        ("Ada L_77_assignsubmission_file/hw.ipynb", ("Ada L", "moodle", "77", False)),
        ("all/Ada L_77_assignsubmission_file_/sub/hw.ipynb", ("Ada L", "moodle", "77", False)),
        ("Ada L_77_assignsubmission_file_hw.ipynb", ("Ada L", "moodle", "77", False)),
    ],
)
def test_the_name_says_whose_it_is(found, path, who):
    (handin,) = found(path)
    assert astuple(handin.who)[:4] == who
    assert handin.files[0].is_work == (not path.endswith(".html"))


def test_litter_is_ignored(found):
    litter = [".DS_Store", "__MACOSX/._ada.ipynb", "._ada.ipynb", "ada.py~", "#ada.py#"]
    litter += [".ipynb_checkpoints/ada-checkpoint.ipynb", "Thumbs.db", "__pycache__/a.pyc"]
    assert [handin.files[0].path for handin in found("ada.ipynb", *litter)] == ["ada.ipynb"]


def test_repeats_each_keep_a_line(found):
    handins = found("ada.ipynb", "Ada (1).ipynb", "late/ada.py", "bob.md", "bob.pdf", "eve.pdf")
    assert [(handin.files[0].path, handin.repeated) for handin in handins] == [
        ("ada.ipynb", True),
        ("late/ada.py", True),
        ("Ada (1).ipynb", True),
        ("bob.md", False),
        ("eve.pdf", False),
    ]


def test_namesakes_are_told_apart(found):
    handins = found("liwei_1_10_hw.ipynb", "liwei_2_11_hw.ipynb")
    assert [(h.who.student, h.repeated) for h in handins] == [
        ("liwei (1)", False),
        ("liwei (2)", False),
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["ada_2024_10_final.ipynb", "bob.py", "eve.py"],
        ["stat_101_3_ada.ipynb", "stat_101_3_bob.ipynb"],
        ["ada_2024_10_final.ipynb", "bob_2024_11_final.ipynb"],
        ["Ada_7_assignsubmission_file_hw.ipynb", "bob.py"],
    ],
)
def test_names_that_leave_a_doubt_are_asked_about(found, names):
    with pytest.raises(CourseError, match="--from files"):
        found(*names)
    students = [handin.who.student for handin in found(*names, system="files")]
    assert students == [name.partition(".")[0] for name in names]


def test_a_students_figure_raises_no_doubt(found):
    assert len(found("ada/hw.ipynb", "ada/fig_1_2_a.png", "bob/hw.ipynb")) == 2


@pytest.mark.parametrize(
    "name",
    ["hw", "hw (1)", "Copy of hw", "Copy_of_Copy_of_hw", "13-hw-exercises", "14-exercises-hw"],
)
def test_a_folder_for_each_student(found, name):
    assert [h.who.student for h in found("ada/hw.ipynb", f"bob/{name}.ipynb")] == ["ada", "bob"]


def test_a_folder_around_the_class_names_nobody(found):
    assert [handin.who.student for handin in found("all/ada.ipynb", "all/hw.ipynb")] == [
        "ada",
        "hw",
    ]


def test_a_files_own_number_is_not_taken_for_canvass(found):
    handins = found("ada_7_9001_1_hw.py", "bob_812_9002_20240117_hw.py", "lab_10_412_9003_hw.py")
    assert [(h.who.id, h.files[0].upload) for h in handins] == [
        ("7", "9001"),
        ("812", "9002"),
        ("412", "9003"),
    ]


@pytest.mark.parametrize(
    ("names", "groups"),
    [
        (["Group A_1", "Group B_2"], True),
        (["Default group", "Red Pandas_2", "Blue Jays_3"], True),
        (["Lab 1_1", "Lab 2_2", "Lab 3_3"], True),
        (["Participant_1", "Participant_2", "Participant_3"], False),
        (["Li Wei_1", "Li Na_2"], False),
    ],
)
def test_names_that_may_be_moodles_groups_are_asked_about(found, names, groups):
    handins = found(*(f"{name}_assignsubmission_file/hw.ipynb" for name in names))
    with pytest.raises(CourseError, match="--no-groups") if groups else contextlib.nullcontext():
        settle_groups(handins, [], None)
    settle_groups(handins, [], groups)
    assert {handin.who.group for handin in handins} == {groups}


def test_an_unpacked_handout_is_one_hand_in(found):
    handins = found("ada/hw/hw.ipynb", "ada/hw/data/clinic.csv", "bob.py")
    assert [(h.who.student, len(h.files)) for h in handins] == [("ada", 2), ("bob", 1)]


def test_one_students_zip_or_folder_given_alone_is_still_theirs(tmp_path):
    folder = tmp_path / "Ada L_77_assignsubmission_file"
    folder.mkdir()
    alone = zipped(tmp_path, ["hw.ipynb", "data/clinic.csv"]).rename(tmp_path / "bob_8_9_hw.zip")
    for source, id in [(alone, "8"), (zipped(folder, ["hw.ipynb"]), "77"), (folder, "77")]:
        with find_handins(source, "hw") as (handin,):
            assert handin.who.id == id


def test_a_zip_writes_nothing_wherever_its_names_point(tmp_path):
    (tmp_path / "work").mkdir()
    source = zipped(tmp_path / "work", ["../ada.py", f"{tmp_path}/bob.py", "..\\eve.py"])
    with find_handins(source, "hw") as handins:
        assert [handin.who.student for handin in handins] == ["ada", "bob", "eve"]
        assert handins[0].files[0].read() == b"content of ../ada.py"
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["class.zip", "work"]


def test_a_zip_from_macos_keeps_its_accents(tmp_path):
    source = zipped(tmp_path, ["Zo__.py"])
    source.write_bytes(source.read_bytes().replace(b"Zo__", "Zoë".encode()))
    with find_handins(source, "hw") as (handin,):
        assert handin.who.student == "Zoë"


@pytest.mark.parametrize(("module", "limit"), [(handins, "MAX_ZIP_BYTES"), (files, "MAX_FILES")])
def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    source = zipped(tmp_path, ["a.py", "b.py"])
    with pytest.raises(CourseError, match="too large"), find_handins(source, "hw"):
        pass


def test_one_damaged_member_spoils_no_other(tmp_path):
    source = zipped(tmp_path, ["a.py", "b.py"])
    source.write_bytes(source.read_bytes().replace(b"content of a", b"CONTENT OF A"))
    with find_handins(source, "hw") as (a, b):
        assert b.files[0].read() == b"content of b.py"
        with pytest.raises(Unreadable, match="damaged"):
            a.files[0].read()


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "ada.py").symlink_to(__file__)
    with find_handins(tmp_path, "hw") as (handin,), pytest.raises(Unreadable, match="link"):
        handin.files[0].read()


@pytest.mark.parametrize(
    ("name", "words"), [("", "no submissions"), ("gone", "no folder"), (".zip", "as a zip")]
)
def test_a_bad_source_is_named(tmp_path, name, words):
    (tmp_path / ".zip").write_text("Please sign in")
    with pytest.raises(CourseError, match=words):
        grade_class(ExerciseSet(SOLUTIONS), tmp_path / name, tmp_path / "out", Options())
