"""The autograder, run as root in a stand-in for Gradescope's container."""

import json
import subprocess
import sys
import time
import zipfile

import pytest

from prederr_apps.cli import main
from prederr_apps.grading.gradescope import results
from prederr_apps.grading.launchers import PACKAGES
from prederr_apps.grading.limits import Limits
from prederr_apps.grading.session import Session
from tests.course.cohort import MSE, SOLUTIONS, cells, dump, notebook
from tests.course.container import as_root_in_a_container


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    path = tmp_path_factory.mktemp("gradescope") / "autograder.zip"
    assert main(["gradescope", str(SOLUTIONS), "--out", str(path)]) == 0
    return path


@pytest.mark.slow
def test_the_zip_has_its_two_scripts_at_the_top(autograder):
    with zipfile.ZipFile(autograder) as archive:
        for name in ["setup.sh", "run_autograder"]:
            assert archive.getinfo(name).external_attr >> 16 & 0o111
            assert archive.read(name).startswith(b"#!")
            subprocess.run(["bash", "-n"], input=archive.read(name), check=True)
        assert b"ipykernel==" in archive.read("requirements.txt")


def test_a_submission_cannot_read_the_solutions_or_write_the_results(
    autograder, tmp_path, bubblewrap
):
    with zipfile.ZipFile(autograder) as archive:
        archive.extractall(tmp_path / "source")
    for folder in ["submission", "results"]:
        (tmp_path / folder).mkdir()
        (tmp_path / folder).chmod(0o777)
    tries = [
        "open('/autograder/source/solutions/week-one.md')",
        "open('/autograder/results/results.json', 'w')",
    ]
    work = notebook([*tries, *cells(spam="precision = 0.6")])
    (tmp_path / "submission" / "any name.ipynb").write_bytes(dump(work))

    (tmp_path / "submission" / "blank.ipynb").write_bytes(dump(notebook(cells()[:1])))

    # This environment stands in for the one that setup.sh makes, with the zip's own prederr.
    shown = {sys.prefix: "/opt/prederr"} | {tmp_path / "source" / top.name: top for top in PACKAGES}
    done = as_root_in_a_container(["bash", "source/run_autograder"], tmp_path, "/autograder", shown)
    assert done.returncode == 0, done.stderr

    result = json.loads((tmp_path / "results" / "results.json").read_bytes())
    assert result["score"] == 4
    assert [(test["name"], test["score"], test["max_score"]) for test in result["tests"][:3]] == [
        ("spam: NEEDS A LOOK", 0, 1),
        ("mse", 2, 2),
        ("risk", 2, 2),
    ]
    assert "This is the sensitivity" in result["tests"][0]["output"]
    assert result["tests"][3]["output"].count("raised PermissionError") == len(tries)
    seen = [test["visibility"] for test in result["tests"]]
    assert [result["visibility"], *seen] == ["after_published"] * 5  # a hidden one hides the total
    assert "needs a look: a line raised PermissionError" in done.stdout
    assert result["stdout_visibility"] == "hidden"
    assert result["output"] == "Received. The file that is marked is any name.ipynb."


def test_an_unreadable_file_is_not_a_plain_zero(grade):
    output = results(grade(b" "), "after_published")["output"]
    assert output.startswith("NOT GRADED: ada.ipynb: unreadable: it is empty")


def test_at_the_deadline_the_marks_so_far_are_kept(grade, monkeypatch):
    clock, ask = time.monotonic, Session.ask

    def then_late(session, name, *rest):
        if name == "mse":
            monkeypatch.setattr(session, "limits", Limits(deadline=clock() - 1))
        return ask(session, name, *rest)

    monkeypatch.setattr(Session, "ask", then_late)
    graded = grade(cells(mse=MSE + "while True: pass"))
    result = results(graded, "after_published")
    assert (result["score"], result["tests"][1]["name"]) == (1, "mse: NEEDS A LOOK")
    assert "the time for the whole submission ran out" in graded.status
