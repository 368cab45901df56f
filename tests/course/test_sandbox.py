"""What a submission can and cannot do, tried on files and sockets that the tests make."""

import contextlib
import shutil
import socket
from pathlib import Path
from threading import Event

import pytest

from prederr.course.errors import CourseError
from prederr.course.sets import BOOK_BANK, BOOK_CHECKS
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.batch import grade_all
from prederr_apps.grading.course_systems import Who
from prederr_apps.grading.files import File, files_in
from prederr_apps.grading.handins import HandIn, find_handins
from prederr_apps.grading.launchers import PACKAGES, Sandbox
from prederr_apps.grading.limits import Limits
from prederr_apps.grading.session import Session
from tests.course.cohort import EXAMPLE, MSE, RIGHT, SOLUTIONS, cells, dump, hand_in, notebook

BOOK = sorted((Path(__file__).parents[2] / "solutions").glob("*.md"))


def error_of(launcher, code):
    """The error from running code in a new kernel, or None."""
    with contextlib.closing(Session(launcher, {}, Event())) as session:
        return session.run(f"import os, pathlib, socket, subprocess, sys\n{code}")


@pytest.mark.parametrize("path", BOOK, ids=lambda path: path.stem)
def test_each_of_the_books_sets_gets_full_marks(path, sandbox):
    assignment = Assignment(ExerciseSet(path), Limits())
    kinds = {True: "code", False: "markdown"}
    work = [{"cell_type": kinds[c.is_code], "source": c.source} for c in assignment.solution]
    graded = assignment.grade(hand_in({"a.ipynb": dump({"cells": work})}), sandbox)
    assert (graded.status, graded.accidents) == ("graded", [])
    assert graded.marks == {e.name: e.points for e in assignment.exercises}, graded.verdicts
    assert graded.notes == ["word for word the solutions"]


def test_it_is_a_jupyter_kernel(sandbox):
    code = (
        "import ipykernel.ipkernel as k; assert isinstance(get_ipython().kernel, k.IPythonKernel)"
    )
    assert error_of(sandbox, code) is None
    assert error_of(sandbox, "import asyncio; await asyncio.sleep(0)") is None


def test_the_instructors_files_and_variables_are_out_of_sight(sandbox, tmp_path):
    (tmp_path / "marks.csv").write_text("secret")
    for path in [
        tmp_path / "marks.csv",
        SOLUTIONS,
        BOOK_CHECKS / "tuning.py",
        BOOK_BANK / "tuning.py",
    ]:
        assert path.exists()
        assert error_of(sandbox, f"open({str(path)!r})").startswith("FileNotFoundError")
    assert error_of(sandbox, "os.environ['INSTRUCTORS_TOKEN']").startswith("KeyError")
    assert error_of(sandbox, "assert 'secret' not in open('/proc/self/environ').read()") is None


def test_a_private_folder_is_hidden_even_among_the_libraries(bubblewrap):
    folder, file = PACKAGES[1] / "grading" / "templates", PACKAGES[1] / "grading" / "cli.py"
    with contextlib.closing(Sandbox(Limits(), [folder, file])) as launcher:
        assert error_of(launcher, f"assert os.listdir({str(folder)!r}) == []") is None
        assert error_of(launcher, f"open({str(file)!r})").startswith("PermissionError")


def test_only_the_scratch_folders_can_be_written(sandbox):
    for folder in [*PACKAGES, "/", "/dev", "/door", "/usr/lib"]:
        assert error_of(sandbox, f"assert not os.access({str(folder)!r}, os.W_OK)") is None
    assert error_of(sandbox, "open('notes.txt', 'w').write('mine')") is None


def test_there_is_no_network(sandbox):
    with socket.create_server(("127.0.0.1", 0)) as server:
        error = error_of(sandbox, f"socket.create_connection({server.getsockname()})")
    assert error.startswith("ConnectionRefusedError")


@pytest.mark.parametrize("spoil", ["", "os.chmod('/tmp/left', 0)", "os.chmod('/tmp', 0o500)"])
def test_nothing_is_left_for_the_next_student(sandbox, spoil):
    leave = (
        "import numpy; numpy.left = True; os.mkdir('/tmp/left')\n"
        "for folder in ['.', '/tmp/left', '/dev/shm']: open(f'{folder}/left', 'w').close()\n"
        f"subprocess.Popen(['sleep', '1000'], start_new_session=True)\n{spoil}"
    )
    look = (
        "import numpy; assert not hasattr(numpy, 'left')\n"
        "assert not any(os.path.exists(f'{f}/left') for f in ['.', '/tmp', '/dev/shm'])\n"
        "assert {int(p) for p in os.listdir('/proc') if p.isdigit()} == {1, os.getpid()}"
    )
    assert error_of(sandbox, leave) is None
    assert error_of(sandbox, look) is None


def test_the_process_that_forks_kernels_cannot_be_changed(sandbox):
    assert error_of(sandbox, "open('/proc/1/mem', 'r+b')").startswith("PermissionError")


def test_too_many_processes_cost_one_exercise(grade):
    many = "from subprocess import Popen\n[Popen(['sleep', '99']) for _ in range(80)][0].wait()"
    graded = grade(cells(spam=many))
    assert graded.marks == {"spam": 0, "mse": 2, "risk": 2}
    assert graded.accidents[0][1] == "started more than 64 processes"


def test_a_notebook_can_use_other_processes(sandbox):
    assert (
        error_of(sandbox, "import multiprocessing as m; assert m.Pool(2).map(abs, [-1]) == [1]")
        is None
    )


def test_the_timeout_is_for_each_call(grade):
    slow = MSE + "__import__('time').sleep(0.9); return np.mean((y - predicted) ** 2)"
    assert grade(cells(mse=slow), seconds=3).marks["mse"] == 2


def test_a_notebook_that_keeps_dying_is_cut_short_and_keeps_its_marks(grade):
    graded = grade([*cells()[:3], *["import os; os._exit(0)"] * 25, RIGHT["mse"]])
    assert (sum(graded.marks.values()), graded.notes) == (1, ["cut short after 20 restarts"])


def test_unseeded_draws_are_the_same_each_time(grade):
    draws = "random.random(), np.random.rand(), np.random.default_rng().random(), hash('a')"
    code = cells(spam=f"import random; precision = [{draws}]")
    first, second = (grade(code).verdicts["spam"][0] for _ in range(2))
    assert first.outcome == "wrong"
    assert first == second


def test_unseeded_generators_still_differ_from_each_other(sandbox):
    code = "from numpy.random import default_rng as r; assert r().random() != r().random()"
    assert error_of(sandbox, code) is None


def test_a_students_own_module_is_beside_the_notebook(week_one, sandbox, tmp_path):
    (tmp_path / "ada_1_10_hw.ipynb").write_bytes(dump(notebook(cells(spam="from mine import *"))))
    (tmp_path / "ada_1_11_mine.py").write_text("globals()['precision'] = 0.75")
    handins = find_handins(files_in(tmp_path), "canvas", "week-one")
    assert [week_one.grade(handin, sandbox).marks["spam"] for handin in handins] == [1]


def test_nobody_is_graded_until_the_solutions_can_find_their_data(sandbox, tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "solutions" / "week-one.md"
    path.write_text(path.read_text().replace("30 / 40", "np.loadtxt('data/precision.txt')"))
    with pytest.raises(CourseError, match=r"(?s)Nobody was graded.*exercises/data"):
        Assignment(ExerciseSet(path), Limits()).rehearse(sandbox)
    (tmp_path / "exercises" / "data" / "precision.txt").write_text("0.75")
    Assignment(ExerciseSet(path), Limits()).rehearse(sandbox)


def test_a_fault_in_the_grader_gives_no_mark_and_stops_nobody_else(week_one, sandbox):
    reads = [lambda: 1 / 0, lambda: dump(notebook(cells()))]
    handins = [HandIn(Who("a"), [File("a.ipynb", read, "a.ipynb")]) for read in reads]
    lines = []
    grade_all(week_one, handins, [sandbox], lambda _, line: lines.append(line))
    assert sorted((line.state, len(line.marks)) for line in lines) == [
        ("graded", 3),
        ("not graded", 0),
    ]
