"""The instructors' page and the container's steps work from an installed wheel."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.course.cohort import EXAMPLE, cells, dump, fill_in, notebook, table
from tests.course.container import as_root_in_a_container
from tests.test_install import UV, install, run

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "appendix" / "instructors.md").read_text(encoding="utf-8")
DOCKERFILE = (ROOT / "container" / "Dockerfile").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("pattern", "file"),
    [
        (r"````text\n(.*?)````", "solutions/week-two.md"),
        (r"```python\n(.*?)```", "exercises/checks/week-two.py"),
    ],
)
def test_the_page_quotes_the_example_as_it_is(pattern, file):
    assert re.search(pattern, PAGE, re.DOTALL)[1] in (EXAMPLE / file).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def scripts(tmp_path_factory, bubblewrap):
    """An environment, installed from no more than the files that the Dockerfile copies."""
    if not UV:
        pytest.skip("needs uv: run `make setup`")
    folder = tmp_path_factory.mktemp("image")
    allowed = (ROOT / "container" / "Dockerfile.dockerignore").read_text().split()
    (folder / "book").mkdir()
    for line in re.findall(r"^COPY (.*) /root/book", DOCKERFILE, re.MULTILINE):
        for name in line.split():
            assert f"!{name}" in allowed
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(
                ROOT / name, folder / "book" / name
            )
    run(UV, "build", "--wheel", "--out-dir", folder, cwd=folder / "book")
    (wheel,) = folder.glob("*.whl")
    return install(f"{wheel}[course]", folder)


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(
        EXAMPLE, tmp_path / "set", ignore=shutil.ignore_patterns("*.ipynb", "*.zip")
    )


def shell(commands, scripts, folder):
    environment = {"PATH": f"{scripts}:{os.environ['PATH']}", "HOME": str(folder.parent)}
    subprocess.run(["sh", "-ec", "\n".join(commands)], cwd=folder, env=environment, check=True)


def test_the_walk_through(scripts, folder):
    before, after = (re.findall(r"(?m)^\$ (.*)", part) for part in PAGE.split("## Mark the rest"))
    shell(before, scripts, folder)
    sheet = folder / "graded" / "marks.csv"
    typed = re.findall(r"\d(?:\.\d)?", re.search(r"Under `mark`, type (.*?), add", PAGE)[1])
    fill_in(sheet, *((line, {"mark": m}) for line, m in zip(table(sheet)[:4], typed, strict=True)))
    shell(after, scripts, folder)

    gradebook = (folder / "graded" / "grades.csv").read_text(encoding="utf-8-sig")
    assert f"```text\n{gradebook}```" in PAGE
    for name in re.findall(r"`((?:graded|handouts)/.*?)`", PAGE):
        assert (folder / name).exists()
    assert (folder / "week-two-autograder.zip").exists()


def test_a_submission_cannot_see_the_books_checks_in_the_wheel(scripts, folder):
    look = (
        "from prederr.course.sets import BOOK_BANK, BOOK_CHECKS\n"
        "precision = len([*BOOK_CHECKS.iterdir(), *BOOK_BANK.iterdir()]) or 0.75"
    )
    for hidden in ["book", "bank"]:
        assert list(scripts.parent.glob(f"**/prederr/course/{hidden}/*.py"))
    (folder / "ada.ipynb").write_bytes(dump(notebook(cells(spam=look))))
    run(scripts / "prederr", "grade", "solutions/week-one.md", "ada.ipynb", cwd=folder)
    assert "ada,graded,1,2,2,5,5" in (folder / "graded" / "grades.csv").read_text(encoding="utf-8")


def test_in_the_container_a_submission_can_read_no_answers(scripts, folder):
    place = re.search(r"^WORKDIR (.*)", DOCKERFILE, re.MULTILINE)[1]
    assert f'-v "${{PWD}}:{place}"' in (ROOT / "docs" / "grading.md").read_text(encoding="utf-8")
    place = place.replace("/root/", "/closed/")
    program, *entry = json.loads(re.search(r"^ENTRYPOINT (.*)", DOCKERFILE, re.MULTILINE)[1])
    # The image's own /root is the stand-in's to close, not this machine's.
    shell(
        [re.search(r"^RUN (chmod.*)", DOCKERFILE, re.M)[1].replace(" /root", "")], scripts, folder
    )
    tries = [f"open('{place}/solutions/week-one.md')", f"open('{place}/ada.ipynb')"]
    for hidden in ["BOOK_CHECKS", "BOOK_BANK"]:
        tries.append(f"from prederr.course import sets; open(sets.{hidden} / 'tuning.py')")
    (folder / "ada.ipynb").write_bytes(dump(notebook([*cells(), *tries])))
    command = [scripts / program, *entry, "solutions/week-one.md", "ada.ipynb"]
    shown = {scripts.parent: scripts.parent}
    if os.geteuid() == 0:
        os.chown(folder, 4321, 4321)  # the instructor's, who is not root

    done = as_root_in_a_container(command, folder, place, shown)
    assert "1 of 1 students have a total" in done.stdout, done.stderr
    page = (folder / "graded" / "feedback" / "ada.html").read_text(encoding="utf-8")
    assert "Total: 5 of 5" in page and page.count("raised PermissionError") == len(tries)
    written = [folder / "graded", *(folder / "graded").rglob("*")]
    assert {path.stat().st_uid for path in written} == {folder.stat().st_uid}
    done = as_root_in_a_container([*command, "--out", "again"], folder, "/open/course", shown)
    assert "Submissions could read" in done.stderr
