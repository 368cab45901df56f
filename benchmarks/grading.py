"""Time ``prederr grade``, nbgrader and otter on one generated class and the same cores.

The peers are not among the project's dependencies, so run it in an environment of its own:

    .uv/bin/uv run --frozen --isolated --no-default-groups --extra course --compile-bytecode \\
        --with nbgrader==0.9.6 --with otter-grader==7.0.0 python -m benchmarks.grading --size 200

On the example set the class has every accident. The peers have the easier class: where an accident
could hang or abort them, they get a clean notebook. With ``--set solutions/NAME.md``, everyone
hands in the right answers to that set. The peers run one process for each core, without a sandbox.

It exits with status 1 unless our marks are exactly right and, on the example set, we are twice as
fast as each peer.
"""

import argparse
import csv
import os
import sys
import tempfile
from pathlib import Path

from joblib import cpu_count
from nbformat import v4

from benchmarks.grading_peers import EXAMPLE_TESTS, PEERS, Seconds, calls_as_tests, timed
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.limits import Limits
from tests.course import cohort

FLOOR = 2


def ours(solutions: Path, students: dict, timeout: int) -> tuple[Seconds, list[list[str]]]:
    """The time that the whole command takes, and its gradebook."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        submissions = cohort.write_zip(students, folder / "class.zip")
        command = ["prederr", "grade", str(solutions), str(submissions), "--timeout", str(timeout)]
        seconds = timed([(command, folder)])
        text = (folder / "graded" / "grades.csv").read_text(encoding="utf-8-sig")
    return seconds, list(csv.reader(text.splitlines()))


def right_answers(assignment: Assignment) -> bytes:
    """The notebook of a student who got everything right, without its calls of ``check``."""
    cells = [
        v4.new_code_cell(cell.source) if cell.is_code else v4.new_markdown_cell(cell.source)
        for cell in assignment.solution
        if not cell.source.startswith("check(")
    ]
    for cell in cells:  # nbgrader would take these markers for its own
        cell.source = cell.source.replace("BEGIN SOLUTION", "").replace("END SOLUTION", "")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    return cohort.dump(v4.new_notebook(cells=cells, metadata=kernel))


def main() -> int:
    parser = argparse.ArgumentParser(description="Time the grader and its peers on a class.")
    parser.add_argument("--size", type=int, default=200, help="students (default: 200)")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--set", type=Path, help="solutions/NAME.md (default: the example set)")
    options = parser.parse_args()
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

    if options.set:
        assignment = Assignment(ExerciseSet(options.set), Limits())
        source, tests = right_answers(assignment), calls_as_tests(assignment)
        easier = {f"s{number:03}": cohort.Case(source) for number in range(options.size)}
        points = [exercise.points for exercise in assignment.exercises]
        totals = dict.fromkeys(easier, sum(points))
        seconds, gradebook = ours(assignment.set.solutions, easier, timeout=30)
        found = [list(map(float, row[2 : 2 + len(points)])) for row in gradebook[1:]]
        expected = [points] * options.size
    else:
        students = cohort.cohort(options.size)
        clean = cohort.Case(cohort.cells())
        source, tests = clean.data("source"), EXAMPLE_TESTS
        easier = {name: clean if case.fatal else case for name, case in students.items()}
        totals = {name: float(case.row(name)[-2]) for name, case in easier.items()}
        seconds, found = ours(cohort.SOLUTIONS, students, timeout=10)
        expected = cohort.expected_gradebook(students)
    pairs = zip(found, expected, strict=True)
    if wrong := [f"{got} should be {right}" for got, right in pairs if got != right]:
        sys.exit("\n".join(wrong))

    print(f"{options.size} students on {cpu_count()} cores\n")
    print("| Grader | Seconds | CPU seconds | Totals as expected |\n| --- | --- | --- | --- |")
    print(f"| prederr | {seconds.wall:.1f} | {seconds.cpu:.1f} | {options.size} |", flush=True)
    files = {name: case.data(name) for name, case in easier.items()}
    held = True
    for name in options.peers:
        with tempfile.TemporaryDirectory() as folder:
            theirs, given = PEERS[name](files, source, tests, Path(folder))
        agree = sum(total == totals[student] for student, total in given.items())
        print(f"| {name} | {theirs.wall:.1f} | {theirs.cpu:.1f} | {agree} |", flush=True)
        held &= bool(options.set) or theirs.wall >= FLOOR * seconds.wall
    return int(not held)


if __name__ == "__main__":
    sys.exit(main())
