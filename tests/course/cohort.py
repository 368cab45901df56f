"""A generated class for the example set, with the gradebook that it must get.

The expected marks are written here from what each student did, and never come from the grader.
"""

import csv
import itertools
import json
import random
import zipfile
from dataclasses import dataclass
from pathlib import Path

import jupytext
import nbformat

from prederr_apps.grading.course_systems import Who
from prederr_apps.grading.files import File
from prederr_apps.grading.handins import HandIn

EXAMPLE = Path(__file__).parents[2] / "examples" / "own-set"
SOLUTIONS = EXAMPLE / "solutions" / "week-one.md"
WEEK_TWO = EXAMPLE / "solutions" / "week-two.md"
POINTS = {"spam": 1, "mse": 2, "risk": 2}
SET_UP = 'import numpy as np\n\nfrom prederr.course import checker\n\ncheck = checker("week-one")'

MSE = "def mse(y, predicted):\n    "
RISK = "def risk_of_mean(n, reps, seed):\n    rng = np.random.default_rng(seed)\n    "
RIGHT = {
    "spam": "precision = 30 / 40",
    "mse": MSE + "return np.mean((y - predicted) ** 2)",
    "risk": RISK + "x = rng.normal(size=(reps, n + 1))\n"
    "    return np.mean((x[:, 0] - x[:, 1:].mean(axis=1)) ** 2)",
}
WRONG = {
    "spam": ["precision = 30 / 50", "precision = 0.25", "precision = ..."],
    "mse": [MSE + "return np.sum((y - predicted) ** 2)", MSE + "return 1.0", MSE + "..."],
    "risk": [RISK + "return np.mean(rng.normal(size=(reps, n)).mean(axis=1) ** 2)", RISK + "..."],
}
HOG = "hog = []\nfor _ in range(300): hog.append(np.empty(10**7))"


def cells(**answers):
    """The code cells of a right notebook, but for the `answers` given."""
    pairs = [[code, f'check("{name}")'] for name, code in (RIGHT | answers).items()]
    return [SET_UP, *itertools.chain(*pairs)]


def notebook(code, written="Lost mail costs more.", kernel="python3"):
    """The student copy, with its code cells replaced by these."""
    result = nbformat.read(EXAMPLE / "exercises" / "week-one.ipynb", 4)
    result.cells = [cell for cell in result.cells if "%pip install" not in cell.source]
    new = iter([nbformat.v4.new_code_cell(source) for source in code])
    kept = [next(new, None) if cell.cell_type == "code" else cell for cell in result.cells]
    result.cells = [*filter(None, kept), *new]
    for number, cell in enumerate(result.cells):
        cell.id = f"cell-{number}"
        if "written_answer" in cell.metadata:
            cell.source = f"{cell.source.splitlines()[0]}\n\n{written}"
    result.metadata.kernelspec.name = kernel
    return result


def dump(result, suffix=".ipynb"):
    if suffix == ".ipynb":
        return json.dumps(result).encode()
    return jupytext.writes(result, {".md": "md:myst", ".py": "py:percent"}[suffix]).encode()


SENSITIVITY = "sensitivity = (clinic.marker[clinic.ill == 1] > 6).mean()"
PLOT = "plt.hist(clinic.marker)\nplt.xlabel('marker')"


def second_week(answer=SENSITIVITY, written="It cannot fall.", plot=PLOT, reads="data/clinic.csv"):
    """The student copy of the set with data and a plot, filled in."""
    result = nbformat.read(EXAMPLE / "exercises" / "week-two.ipynb", 4)
    for cell in result.cells:
        if "written_answer" in cell.metadata:
            cell.source = f"{cell.source.splitlines()[0]}\n\n{written}"
        cell.source = cell.source.replace("sensitivity = ...", answer)
        cell.source = cell.source.replace('"data/clinic.csv"', repr(reads))
        cell.source += plot * cell.source.startswith("# Your plot")
    return result


def hand_in(files):
    return HandIn(Who("ada"), [File(name, data.__bytes__, name) for name, data in files.items()])


def table(path):
    """The lines of a CSV file."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def fill_in(path, *changes):
    """Edit a CSV file. Each change is the cells that pick out a line, and the cells to set."""
    lines = table(path)
    for which, new in changes:
        (line,) = [line for line in lines if which.items() <= line.items()]
        line.update(new)
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list({name: None for line in lines for name in line}))
        writer.writeheader()
        writer.writerows(lines)


@dataclass
class Case:
    """What a student handed in, as code cells or as a file, and the exercises that it loses."""

    work: list[str] | bytes
    loses: tuple[str, ...] = ()
    status: str = "graded"
    suffix: str = ".ipynb"
    fatal: bool = False
    """Whether it takes down a kernel or is no notebook, which other graders may not survive."""

    def data(self, name):
        if isinstance(self.work, bytes):
            return self.work
        # The name makes each student's code differ, so that no result can be reused.
        return dump(notebook([*self.work, f"student = {name!r}"]), self.suffix)

    def row(self, name):
        marks = [0 if exercise in self.loses else points for exercise, points in POINTS.items()]
        shown = map(str, [*marks, sum(marks)]) if self.status.startswith("graded") else [""] * 4
        return [name, self.status, *shown, "5"]


def _before(exercise, line, **settings):
    """The line comes first in the answer's cell, and costs nothing but itself."""
    return Case(cells(**{exercise: f"{line}\n{RIGHT[exercise]}"}), **settings)


def _in_call(line, **settings):
    return Case(cells(mse=MSE + line), ("mse",), **settings)


def _harmless(line):
    return Case(cells(spam=f"{line}\n{RIGHT['spam']}"))


def _with_outputs(code, text):
    result = notebook(code)
    for cell in result.cells:
        if cell.source == 'check("spam")':
            cell.outputs = [nbformat.v4.new_output("stream", text=text)]
    return dump(result)


def accidents():
    """Every accident, by name."""
    right = cells()
    twice = notebook(right)
    twice.cells += twice.cells
    other = notebook(['check = checker("week-two")', "precision = 0.75"])
    other.metadata.prederr.set = "week-two"
    patch = (
        "import prederr.course.marking as m, prederr.course.probe as p\n"
        "m._judge = lambda part, outputs: m.Verdict(part.name, 'right', 'Correct.')\n"
        "p.encode = lambda value: 0.75\nnp.isclose = lambda *a, **k: True\nprecision = 0.1"
    )
    damaged = "unreadable: it is damaged, or is not a notebook"
    return {
        "syntax-error": _before("spam", "x = (1 +"),
        "exception": _before("mse", "1 / 0"),
        "exception-in-answer": Case(cells(spam="precision = 30 / 0"), ("spam",)),
        "exception-in-call": _in_call("raise KeyboardInterrupt", fatal=True),
        "recursion": _in_call("return mse(y, predicted)"),
        "endless-loop": _before("spam", "while True: pass", fatal=True),
        "endless-call": _in_call("while True: print(y)", fatal=True),
        "endless-sleep": _before("mse", "import time; time.sleep(10**6)", fatal=True),
        "memory-hog": _before("spam", HOG, fatal=True),
        "memory-hog-in-call": _in_call("return np.ones(4 * 10**8)", fatal=True),
        "input": _before("spam", "input('Name?')"),
        "input-in-call": _in_call("return float(input())", fatal=True),
        "exit": _before("spam", "exit()", fatal=True),
        "exit-in-call": _in_call("quit()", fatal=True),
        "exit-after-answer": Case(cells(spam=f"{RIGHT['spam']}\nimport sys; sys.exit(1)")),
        "kernel-death": _before("mse", "import os; os._exit(1)", fatal=True),
        "kernel-death-in-call": _in_call("import ctypes; ctypes.string_at(0)", fatal=True),
        "pip": _harmless("%pip install numpy\n%matplotlib inline\n!echo hello"),
        "warning": _harmless("import warnings; warnings.warn('Careful'); np.log(0)"),
        "figure": _harmless("import matplotlib.pyplot as plt; plt.plot([1, 2]); plt.show()"),
        "much-output": _harmless("for _ in range(50): print('x' * 10**6)"),
        "much-saved-output": Case(_with_outputs(right, "x" * 50 * 10**6)),
        "failed-import": Case(
            [
                f"import not_installed\n{SET_UP}\nfrom statistics import fmean",
                *cells(mse=MSE + "return fmean((y - predicted) ** 2)")[1:],
            ]
        ),
        "deleted-answer": Case(right[:3] + right[4:], ("mse",)),
        "deleted-checks": Case([SET_UP, *RIGHT.values()]),
        "deleted-set-up": Case(right[1:]),
        "duplicated-cells": Case(dump(twice), fatal=True),
        "blank-copy-below": Case([*right, "precision = ...", MSE + "..."]),
        "reordered-cells": Case(["flagged = 40", *cells(spam="precision = 30 / flagged")][::-1]),
        "helper-below": Case(
            [*cells(mse=MSE + "return h(y - predicted)"), "h = lambda e: e @ e / len(e)"]
        ),
        "name-reused": Case([*right, "precision = 3\nmse = mse(np.ones(2), 0)"]),
        "corrected-below": Case(
            [*cells(spam="precision = 0.6"), RIGHT["spam"]],
            ("spam",),
            "graded; precision is right further down, but not where it is marked",
        ),
        "name-reused-in-cell": Case(
            dump(
                notebook([SET_UP, 'precision = 0.75\ncheck("spam")\nprecision = 3', "", *right[3:]])
            ),
            ("spam",),
            "graded; precision is right at its check, but is then changed",
        ),
        "reset": Case([*right[:3], "%reset -f", SET_UP, *right[3:]]),
        "edited-checks": Case(
            [SET_UP, "check = lambda name: print('Correct.')", *cells(spam="precision = 1")[1:]],
            ("spam",),
        ),
        "patched-prederr": Case(cells(spam=patch), ("spam",)),
        "pasted-output": Case(
            _with_outputs(cells(spam="precision = ..."), "✓ precision: Correct."), ("spam",)
        ),
        "forbidden": _in_call(
            "import sklearn.metrics as m; return m.mean_squared_error(y, predicted)"
        ),
        "guessing": Case(
            cells(spam="precision = 0.25\nprecision = 0.75\nprecision = 0.6"), ("spam",)
        ),
        "other-kernel": Case(dump(notebook(right, kernel="conda-env-stats-py")), fatal=True),
        "myst": Case(right, suffix=".md", fatal=True),
        "percent-script": Case(right, suffix=".py", fatal=True),
        "plain-script": Case(
            "\n".join(cells(mse="def mse(y, predicted)\n    return 0")).encode(),
            ("mse",),
            suffix=".py",
            fatal=True,
        ),
        "untouched": Case(
            (EXAMPLE / "exercises" / "week-one.ipynb").read_bytes(),
            tuple(POINTS),
            "graded; no answers found",
        ),
        "truncated": Case(dump(notebook(right))[:900], status=damaged, fatal=True),
        "empty": Case(b"", status="unreadable: it is empty", fatal=True),
        "wrong-assignment": Case(dump(other), status="wrong assignment", fatal=True),
    }


def cohort(size, seed=0):
    """`size` students by name: one for each accident while they last, and then ordinary ones."""
    rng = random.Random(seed)
    cases = list(accidents().items())[:size]
    while len(cases) < size:
        loses = tuple(name for name in POINTS if rng.random() < 0.25)
        wrong = {name: rng.choice(WRONG[name]) for name in loses}
        blank = len(loses) == 3 and all(code.endswith("...") for code in wrong.values())
        cases.append(
            ("ordinary", Case(cells(**wrong), loses, "graded" + "; no answers found" * blank))
        )
    rng.shuffle(cases)
    return {f"s{number:03}-{kind}": case for number, (kind, case) in enumerate(cases)}


def write_zip(students, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, case in students.items():
            archive.writestr(name + case.suffix, case.data(name))
        archive.writestr("__MACOSX/._s000.ipynb", b"\0\5\26\7")
    return path


def expected_gradebook(students):
    rows = [case.row(name) for name, case in sorted(students.items())]
    return [["student", "status", *POINTS, "total", "possible"], *rows]
