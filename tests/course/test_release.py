"""``prederr release`` writes a student copy only for a sound set."""

import json
import shutil
import zipfile

import jupytext
import pytest

from prederr.course.sets import BOOK_CHECKS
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
        (SOLUTIONS, "### Marking guide", "### Part (b)\n\n**Rubric:**", "would see '**Rubric"),
        (SOLUTIONS, "### Solution", "Solution\n--------", "would see 'Solution'"),
        (SOLUTIONS, "### Solution", "### Answer", "would see '### Answer'"),
        (SOLUTIONS, "### Solution", "### Answer (a)", "would see '### Answer (a)'"),
        (SOLUTIONS, "### Solution", "**Answer:** 0.75", "would see '**Answer:**"),
        (SOLUTIONS, "### Solution", "> **Solution.** 0.75", "would see '> **Solution"),
        (SOLUTIONS, "### Solution", "<details><summary>Solution</summary>", "would see '<det"),
        (SOLUTIONS, "### Solution", "=== BEGIN MARK SCHEME ===", "would see '==="),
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
        exec(code, {})
        said = " ".join(capsys.readouterr().out.split())
        assert words in said and "Still blank: `precision`" in said
