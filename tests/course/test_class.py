"""The command, on a class that has every accident."""

import csv
import os
import signal
import subprocess
import sys
import time

import pytest

from prederr_apps.cli import main
from tests.course.cohort import (
    SOLUTIONS,
    Case,
    accidents,
    cells,
    cohort,
    expected_gradebook,
    write_zip,
)

pytestmark = pytest.mark.usefixtures("bubblewrap")


def command(submissions, out, *options):
    return ["grade", str(SOLUTIONS), str(submissions), "--out", str(out), *options]


def gradebook(path):
    return list(csv.reader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    students = cohort(len(accidents()) + 5)
    before = write_zip(students, folder / "class.zip").read_bytes()
    arguments = command(folder / "class.zip", folder / "out", "--timeout", "4", "--jobs", "2")
    assert main(arguments) == 0
    assert (folder / "class.zip").read_bytes() == before
    return students, folder / "out", arguments


def feedback(graded, kind):
    (page,) = (graded[1] / "feedback").glob(f"s???-{kind}.html")
    return page.read_text(encoding="utf-8")


def test_the_gradebook_is_exactly_as_expected(graded):
    students, out, _ = graded
    assert gradebook(out / "grades.csv") == expected_gradebook(students)


@pytest.mark.parametrize(
    ("kind", "words"),
    [
        ("syntax-error", "raised SyntaxError"),
        ("endless-loop", "ran for more than 4 seconds"),
        ("endless-call", "<code>mse</code> ran for more than 4 seconds"),
        ("memory-hog", "needed more than 2 GB"),
        ("memory-hog-in-call", "needed more than 2 GB"),
        ("kernel-death", "ended the kernel"),
        ("forbidden", "without <code>sklearn.metrics</code>"),
        ("myst", "Lost mail costs more."),
        ("percent-script", "Lost mail costs more."),
        ("truncated", "has no mark"),
    ],
)
def test_feedback_names_the_cause(graded, kind, words):
    assert words in feedback(graded, kind)


def test_only_the_marker_sees_the_model_answer(graded):
    model = "A false positive hides a real message"
    assert model in (graded[1] / "written.html").read_text(encoding="utf-8")
    assert model not in feedback(graded, "myst")


def test_a_second_run_starts_no_kernel(graded, monkeypatch):
    students, out, arguments = graded
    monkeypatch.setenv("PATH", "")  # so that no sandbox could start
    assert main(arguments) == 0
    assert gradebook(out / "grades.csv") == expected_gradebook(students)


def test_an_interrupted_run_saves_no_wrong_mark_and_resumes(tmp_path):
    slow = "import time; time.sleep(4); precision = 0.75"
    students = {"a": Case(cells()), "b": Case(cells(spam=slow))}
    arguments = command(write_zip(students, tmp_path / "class.zip"), tmp_path, "--jobs", "1")
    program = (
        "import signal, sys; from prederr_apps.cli import main\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    )
    with subprocess.Popen([sys.executable, "-c", program, *arguments], process_group=0) as first:
        while not list(tmp_path.glob(".prederr/students/*.json")):
            assert first.poll() is None
            time.sleep(0.05)
        os.killpg(first.pid, signal.SIGINT)
    assert first.returncode == 130
    assert not (tmp_path / "grades.csv").exists()
    assert main(arguments) == 0
    assert gradebook(tmp_path / "grades.csv") == expected_gradebook(students)


@pytest.mark.parametrize("bwrap", [None, "#!/bin/sh\necho 'No permissions' >&2; exit 1"])
def test_it_refuses_without_a_sandbox_and_names_the_ways_out(tmp_path, monkeypatch, capsys, bwrap):
    if bwrap:
        (tmp_path / "bwrap").write_text(bwrap)
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    submissions = write_zip({"a": Case(cells())}, tmp_path / "class.zip")
    assert main(command(submissions, tmp_path / "out")) == 1
    said = capsys.readouterr().err
    assert all(way in said for way in ["WSL", "container", "--no-sandbox"])
    assert ("No permissions" if bwrap else "not installed") in said
    assert not (tmp_path / "out").exists()


def test_the_flag_grades_without_bubblewrap(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    students = {"a": Case(cells(mse="import os; os._exit(1)"), ("mse",))}
    submissions = write_zip(students, tmp_path / "class.zip")
    assert main(command(submissions, tmp_path / "out", "--no-sandbox")) == 0
    assert gradebook(tmp_path / "out" / "grades.csv") == expected_gradebook(students)
