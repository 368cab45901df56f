"""A set as nbgrader and otter take it. Only their grading commands are timed."""

import contextlib
import csv
import ctypes
import json
import os
import pickle
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from joblib import cpu_count
from nbformat.v4 import new_code_cell

from prederr.course import Function
from prederr_apps.grading.assignment import Assignment
from tests.course.cohort import POINTS, dump

Tests = dict[str, tuple[float, list[str]]]
"""Each exercise's points, and the lines that test it."""


class Seconds(NamedTuple):
    wall: float
    cpu: float


Timed = tuple[Seconds, dict[str, float]]
"""The time taken, and each student's total."""

# The checks of examples/own-set, with as many trials, as plain assertions.
_ASSERTIONS = {
    "spam": ["assert abs(precision - 0.75) < 0.004"],
    "mse": [
        "for y, p in np.random.default_rng(0).normal(size=(5, 2, 8)):",
        "    assert abs(mse(y, p) - np.mean((y - p) ** 2)) < 1e-6",
    ],
    "risk": [
        "for n in [2, 3, 5]:",
        "    assert abs(risk_of_mean(n, 20_000, n) / (1 + 1 / n) - 1) < 0.05",
    ],
}
EXAMPLE_TESTS = {name: (POINTS[name], lines) for name, lines in _ASSERTIONS.items()}


def calls_as_tests(assignment: Assignment) -> Tests:
    """Tests that make the calls that our checks make, and are spared comparing the results."""
    tests = {}
    for exercise in assignment.exercises:
        lines = ["from prederr.course.probe import ask"]
        for part in exercise.parts:
            for call in part.calls:
                arguments = pickle.dumps(call) if isinstance(part, Function) else None
                lines.append(
                    f"assert 'value' in ask(globals(), {part.name!r}, {arguments!r}, {{}})"
                )
        tests[exercise.name] = exercise.points, lines
    return tests


def _run(command: Sequence[str], folder: Path) -> None:
    """A failure is shown and passed over: it lowers the count of totals that are as expected."""
    done = subprocess.run(command, cwd=folder, input="", capture_output=True, text=True)
    if done.returncode:
        print(f"{command} failed in {folder}:\n{done.stderr[-500:]}", file=sys.stderr)


def timed(commands: list[tuple[Sequence[str], Path]]) -> Seconds:
    """Run each command in its folder, one on each core. Every descendant's CPU time counts."""
    ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # PR_SET_CHILD_SUBREAPER: orphans become ours
    start, used = perf_counter(), sum(os.times()[2:4])
    with ThreadPoolExecutor(cpu_count()) as pool:
        list(pool.map(lambda job: _run(*job), commands))
    wall = perf_counter() - start
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    return Seconds(wall, sum(os.times()[2:4]) - used)


def _write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def _with_test_cells(data: bytes, tests: Tests) -> bytes:
    result = json.loads(data)
    for name, (points, lines) in tests.items():
        settings = {"grade": True, "grade_id": name, "points": points, "locked": True}
        settings |= {"solution": False, "task": False, "schema_version": 3}
        result["cells"].append(new_code_cell("\n".join(lines), metadata={"nbgrader": settings}))
    return dump(result)


def nbgrader(students: dict[str, bytes], source: bytes, tests: Tests, folder: Path) -> Timed:
    """``nbgrader autograde`` works through a course in turn, so each core gets its own course."""
    courses = [folder / str(core) for core in range(min(cpu_count(), len(students)))]
    for course in courses:
        _write(course / "source/hw/hw.ipynb", _with_test_cells(source, tests))
        _run(["nbgrader", "generate_assignment", "hw"], course)
    for number, (name, data) in enumerate(students.items()):
        course = courses[number % len(courses)]
        _write(course / "submitted" / name / "hw/hw.ipynb", _with_test_cells(data, tests))
    command = ["nbgrader", "autograde", "hw", "--Execute.timeout=120", "--Execute.iopub_timeout=60"]
    seconds = timed([(command, course) for course in courses])
    totals = {}
    for course in courses:
        _run(["nbgrader", "export"], course)
        for row in csv.DictReader((course / "grades.csv").read_text().splitlines()):
            totals[row["student_id"]] = float(row["score"])
    return seconds, totals


def otter(students: dict[str, bytes], source: bytes, tests: Tests, folder: Path) -> Timed:
    """A loop over ``otter run``, with one going on each core."""
    with zipfile.ZipFile(folder / "autograder.zip", "w") as archive:
        archive.writestr("otter_config.json", "{}")
        for name, (points, lines) in tests.items():
            code = "\n".join([f">>> {lines[0]}", *(f"... {line}" for line in lines[1:])])
            suite = {"type": "doctest", "cases": [{"code": code, "hidden": False}]}
            test = {"name": name, "points": points, "suites": [suite]}
            archive.writestr(f"tests/{name}.py", f"OK_FORMAT = True\n\ntest = {test!r}\n")
    for name, data in students.items():
        _write(folder / name / "hw.ipynb", data)
    command = ["otter", "run", "--autograder", "../autograder.zip", "hw.ipynb"]
    seconds = timed([(command, folder / name) for name in students])
    totals = {}
    for path in folder.glob("*/results.json"):
        tests = json.loads(path.read_bytes()).get("tests", [])
        totals[path.parent.name] = sum(test.get("score", 0) for test in tests)
    return seconds, totals


PEERS = {"nbgrader": nbgrader, "otter": otter}
