"""One sandbox for all of these tests, since starting it is the slow part."""

import contextlib
import itertools
import shutil
import sys
from pathlib import Path

import pytest

from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.batch import Options, grade_class
from prederr_apps.grading.launchers import Sandbox
from prederr_apps.grading.limits import Limits
from tests.course.cohort import SOLUTIONS, WEEK_TWO, dump, hand_in, notebook


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent == Path(__file__).parent:
            group = "sandbox" if "sandbox" in getattr(item, "fixturenames", []) else item.path.stem
            item.add_marker(pytest.mark.xdist_group(group))
            if "bubblewrap" in getattr(item, "fixturenames", []):
                item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def bubblewrap():
    if sys.platform != "linux" or not shutil.which("bwrap"):
        pytest.skip("the sandbox needs Linux and bubblewrap")


@pytest.fixture(scope="session")
def sandbox(bubblewrap):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INSTRUCTORS_TOKEN", "secret")
        with contextlib.closing(Sandbox(Limits(), [])) as launcher:
            yield launcher


@pytest.fixture(scope="session")
def week_one():
    return Assignment(ExerciseSet(SOLUTIONS), Limits())


@pytest.fixture(scope="session")
def week_two():
    return Assignment(ExerciseSet(WEEK_TWO), Limits())


@pytest.fixture
def grade(week_one, sandbox):
    """Grade code cells as a notebook for the example set, or else a file."""

    def grade(work, name="ada.ipynb", assignment=week_one, **limits):
        sandbox.limits = Limits(**limits)
        data = work if isinstance(work, bytes) else dump(notebook(work))
        try:
            return assignment.grade(hand_in({name: data}), sandbox)
        finally:
            sandbox.limits = Limits()

    return grade


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(sandbox, tmp_path, monkeypatch):
    """Grade some files into ``tmp_path/out`` as the command does, and give what it says."""
    monkeypatch.setattr(sandbox, "close", lambda: None)
    folders = (tmp_path / f"download{number}" for number in itertools.count())

    def run(files, solutions=SOLUTIONS, **options):
        folder = files if isinstance(files, Path) else next(folders)
        for name, data in {} if isinstance(files, Path) else files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        how = Options(jobs=1, start=lambda *_: sandbox, **options)
        return grade_class(ExerciseSet(solutions), folder, tmp_path / "out", how)[0]

    return run
