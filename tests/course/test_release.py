"""``prederr release`` writes a student copy only for a sound set."""

import json
import re
import shutil
import zipfile
from importlib.metadata import version

import jupytext
import pytest

from prederr.course.sets import BOOK_CHECKS
from prederr_apps.authoring.cells import without_magics
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.authoring.source import read_blocks, written_questions
from prederr_apps.cli import main
from tests.course.cohort import EXAMPLE

SOLUTIONS, CHECKS = "solutions/week-one.md", "exercises/checks/week-one.py"
COPY = "exercises/week-one.ipynb"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(
        EXAMPLE, tmp_path, ignore=shutil.ignore_patterns("*.ipynb", "*.zip"), dirs_exist_ok=True
    )
    monkeypatch.chdir(tmp_path)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_bytes().decode()
    path.write_bytes(path.read_bytes().decode().replace(old, new).encode())


def test_the_copy_has_its_format_version_and_none_of_the_answers(folder):
    assert main(["release", SOLUTIONS]) == 0
    text = (folder / COPY).read_text(encoding="utf-8")
    assert json.loads(text)["metadata"]["prederr"] == {
        "format": 1,
        "set": "week-one",
        "questions": ["spam", "mse", "risk", "1. A spam filter"],
    }
    for secret in ["30 / 40", "np.mean", "hides a real message", "One mark", "1 + 1/n"]:
        assert secret not in text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("### Model answer", "###\xa0Model\xa0answer"),
        ("What is its", "\x1b[32mWhat\x1b[0m is its"),
        ("---\njupytext", "\ufeff---\njupytext"),
        ("### Marking guide", "### Rubric"),
        ("### Solution", "### Notes for TAs"),
        ("# BEGIN SOLUTION", "#begin solution "),
        ("What is its", "What<!-- It is\n0.75. --> is its"),
        ("## 1. A spam filter\n", "## 1. A spam filter\n% It is 0.75.\n"),
    ],
)
def test_how_the_file_was_saved_does_not_matter(folder, old, new):
    edit(folder / SOLUTIONS, old, new)
    assert main(["release", SOLUTIONS]) == 0
    assert (folder / COPY).read_bytes() == (EXAMPLE / COPY).read_bytes()


@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        (SOLUTIONS, "30 / 40", "30 / 41", "The solution for `precision` fails"),
        (SOLUTIONS, "  # SOLUTION", "", "`precision` is not blank"),
        (SOLUTIONS, "# END SOLUTION", "", "has no partner"),
        (SOLUTIONS, 'check("mse")', "pass", 'calls check("mse")'),
        (SOLUTIONS, "What is its precision?", "See {ref}`x`.", "cannot show"),
        (SOLUTIONS, "import numpy as np", "1 / 0", "ZeroDivisionError"),
        (SOLUTIONS, "### Model answer", "###Model answer", "Put a space"),
        (
            SOLUTIONS,
            "### Marking guide",
            "### Part (b)\n\n**Rubric:**",
            "'**Rubric:**': Students would see",
        ),
        (SOLUTIONS, "### Solution", "Solution\n--------", "'Solution': Students would see"),
        (SOLUTIONS, "### Solution", "### Answer", "'### Answer': Students would see"),
        (SOLUTIONS, "### Solution", "### Answer (a)", "(a)': Students would see"),
        (SOLUTIONS, "### Solution", "**Answer:** 0.75", "'**Answer:** 0"),
        (SOLUTIONS, "### Solution", "> **Solution.** 0.75", "'> **Solution.** 0.75': Students"),
        (SOLUTIONS, "### Solution", "<details><summary>Solution</summary>", "ary>': Students"),
        (SOLUTIONS, "### Solution", "=== BEGIN MARK SCHEME ===", "===': Students would see"),
        (SOLUTIONS, "import numpy as np", "### BEGIN HIDDEN TESTS", "has no partner"),
        (SOLUTIONS, "### Solution", "### Rubric (2 points)", "follows no"),
        (CHECKS, "30 / 50", "30 / 40", "gets 'Correct.'"),
        (CHECKS, '"spam"', '"total"', "already taken"),
        (CHECKS, "import numpy as np", "undefined", "week-one.py, line 3: NameError"),
    ],
)
def test_a_faulty_set_is_not_released(folder, capsys, file, old, new, words):
    edit(folder / file, old, new)
    assert main(["release", SOLUTIONS]) == 1
    assert words in capsys.readouterr().err
    assert not (folder / COPY).exists()


def test_a_set_reads_its_data_from_beside_the_student_copy(folder):
    (folder / "exercises" / "data" / "p.txt").write_text("0.75")
    for file in [SOLUTIONS, CHECKS]:
        edit(folder / file, "30 / 40", "np.loadtxt('data/p.txt')")
    assert main(["release", SOLUTIONS]) == 0


def test_a_set_may_use_magics_and_be_saved_as_a_notebook(folder):
    edit(folder / SOLUTIONS, "import numpy as np", "%matplotlib inline\n%time import numpy as np")
    jupytext.write(jupytext.read(folder / SOLUTIONS), folder / "solutions" / "week-one.ipynb")
    assert main(["release", "solutions/week-one.ipynb"]) == 0
    text = (folder / COPY).read_text(encoding="utf-8")
    assert "%matplotlib inline" in text and "30 / 40" not in text


def test_the_handout_has_the_sets_own_data_and_no_answers(folder):
    for name in ["held-out.csv", "2024.csv"]:
        (folder / "exercises" / "data" / name).write_text("1")
    edit(folder / CHECKS, "exercises =", "open('data/held-out.csv').close()\nexercises =")
    assert main(["release", SOLUTIONS, "solutions/week-two.md"]) == 0
    names = [zipfile.ZipFile(path).namelist() for path in sorted(folder.glob("handouts/*"))]
    assert names == [
        ["week-one.ipynb", "data/2024.csv"],
        ["week-two.ipynb", "data/2024.csv", "data/clinic.csv"],
    ]


def test_a_namesake_of_one_of_the_books_sets_never_uses_its_checks(folder, monkeypatch, capsys):
    edit(folder / SOLUTIONS, '"week-one"', '"cross-validation"')
    for name in [SOLUTIONS, CHECKS]:
        (folder / name).rename(folder / name.replace("week-one", "cross-validation"))
    assert main(["release", "solutions/cross-validation.md"]) == 0
    cells = jupytext.read(folder / "exercises" / "cross-validation.ipynb").cells
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    # At home, beside their own checks; alone; and uploaded to a copy of the book.
    places = {
        folder / "exercises": "0 of 5",
        folder: "Not checked",
        BOOK_CHECKS.parent: "Not checked",
    }
    for place, words in places.items():
        monkeypatch.chdir(place)
        capsys.readouterr()
        exec(without_magics(code), {})
        said = " ".join(capsys.readouterr().out.split())
        assert words in said and "Still blank: `precision`" in said


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(
            ("### Solution", heading)
            for heading in [
                "### (a) Solution",
                "### 3.1 Solution",
                "## 3.1 Solution",
                "### Part (b): worked solution",
                "### The solution",
                "### (a) Answer",
                "### Solution paths",
                "## Solutions of the normal equations",
            ]
        ),
        *(
            ("### Marking guide", f"### Marking guide {points}")
            for points in ["(1/2 point)", "(1-2 points)", "(2 points each)", "(two marks)"]
        ),
    ],
)
def test_a_heading_that_only_resembles_a_held_back_one_is_refused_by_its_line(
    folder, capsys, old, new
):
    text = re.sub(f"{old}.*", new, (folder / SOLUTIONS).read_text(encoding="utf-8"), count=1)
    (folder / SOLUTIONS).write_text(text, encoding="utf-8")
    assert main(["release", SOLUTIONS]) == 1
    assert f"Line {text.splitlines().index(new) + 1}, {new!r}" in capsys.readouterr().err
    assert not (folder / COPY).exists()


@pytest.mark.parametrize("rest", [" (a)", " 3.1", " b)", ": by the formula", ".", " (optional)"])
def test_a_held_back_heading_may_have_a_label_or_a_remark(folder, rest):
    edit(folder / SOLUTIONS, "### Solution", f"### Solution{rest}")
    assert main(["release", SOLUTIONS]) == 0
    assert (folder / COPY).read_bytes() == (EXAMPLE / COPY).read_bytes()


def test_an_exercise_may_be_about_solutions(folder):
    edit(folder / SOLUTIONS, "## 1. A spam filter", "## 1. Solution paths")
    assert main(["release", SOLUTIONS]) == 0
    assert "What is its precision?" in (folder / COPY).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("rest", "points"),
    [("(.5 points)", 0.5), ("(1,5 marks)", 1.5), ("(a) (12 pts)", 12), (": 1 point", 1), ("", 0)],
)
def test_points_are_read_as_written(folder, rest, points):
    text = (folder / SOLUTIONS).read_text(encoding="utf-8")
    text = re.sub("### Marking guide.*", f"### Marking guide {rest}", text)
    (folder / SOLUTIONS).write_text(text, encoding="utf-8")
    assert main(["release", SOLUTIONS]) == 0
    assert [each.points for each in written_questions(read_blocks(folder / SOLUTIONS))] == [points]


def test_an_answer_that_may_be_rounding_error_is_asked_about(folder, capsys):
    for file in [SOLUTIONS, CHECKS]:
        edit(folder / file, "30 / 40", "3e-20")
    assert main(["release", SOLUTIONS]) == 1
    assert "so small that 0 would pass" in capsys.readouterr().err
    edit(folder / CHECKS, "3e-20,", "3e-20, compare=Figures(zero=0),")
    edit(folder / CHECKS, "import Exercise,", "import Exercise, Figures,")
    assert main(["release", SOLUTIONS]) == 0


def test_a_set_may_be_marked_wholly_by_hand(folder):
    (folder / CHECKS).write_text("exercises = []")
    (folder / SOLUTIONS).write_text(
        "# Solutions\n\n## 1. Why?\n\n### Model answer\n\nSo.\n\n### Marking guide (2 points)\n"
    )
    assert main(["release", SOLUTIONS]) == 0
    assert ExerciseSet(folder / SOLUTIONS).exercises == []
    cells = jupytext.read(folder / COPY).cells
    assert {cell.cell_type for cell in cells} == {"markdown"}
    assert "Why? (2 points)" in cells[-1].source


def test_an_own_set_installs_the_library_from_the_books_site(folder):
    assert main(["release", SOLUTIONS, "--book", "https://example.org/book/"]) == 0
    first = next(cell for cell in jupytext.read(folder / COPY).cells if cell.cell_type == "code")
    wheel = f"https://example.org/book/notebooks/prederr-{version('prederr')}-py3-none-any.whl"
    assert first.source.endswith(f"is None:\n    %pip install --quiet {wheel}")
