"""Sets that earn a share of their points, and sets that a person marks wholly."""

import pytest

from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.authoring.student_copy import PLACEHOLDER, student_text
from prederr_apps.grading.assignment import Assignment
from prederr_apps.grading.gradescope import results
from prederr_apps.grading.limits import Limits
from tests.course.cohort import fill_in, table

SCORED = """\
from prederr.course import Exercise, Score, Scored
added = lambda a, b: Score((a + b) / 12, f"The sum is {a + b}.")
both = Scored("both", added, uses=["a", "b"], points=4)
first = Scored("first", lambda a: Score(a / 6, "Noted."), uses=["a"], points=1)
exercises = [Exercise("pair", both, first)]
"""
PAIR = """\
# Solutions: A pair

## 1. Two numbers

```{code-cell} ipython3
a = 6  # SOLUTION
b = 6  # SOLUTION
```
"""
ESSAY = """\
# Solutions: An essay

## 1. Why

Say why.

### Model answer

Because.

### Marking guide (4 points)

A reason.
"""


def own_set(folder, solutions, checks):
    for name, text in {"solutions/own.md": solutions, "exercises/checks/own.py": checks}.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_text(text)
    exercises = ExerciseSet(folder / "solutions" / "own.md")
    return exercises, student_text(exercises)


@pytest.fixture
def pair(tmp_path):
    return own_set(tmp_path, PAIR, SCORED)


def filled(blank, a, b):
    return blank.replace("a = ...", f"a = {a}").replace("b = ...", f"b = {b}").encode()


def test_a_share_of_the_points_and_its_message_reach_the_student(run, out, pair):
    exercises, blank = pair
    script = b"a = c\nb = 6\nc = 6"  # which names no set, and is out of order
    files = {
        "ada.ipynb": filled(blank, 2, 3),
        "bob.ipynb": filled(blank, 3, "(1"),
        "eve.py": script,
    }
    run(files, exercises.solutions)
    assert [line["total"] for line in table(out / "grades.csv")] == ["2", "0.5", "5"]
    assert "The sum is 5." in (out / "feedback" / "ada.html").read_text(encoding="utf-8")
    assert "sets it raised SyntaxError" in (out / "feedback" / "bob.html").read_text(
        encoding="utf-8"
    )


def test_gradescope_gets_the_share_too(grade, pair):
    exercises, blank = pair
    graded = grade(filled(blank, 1, 3), assignment=Assignment(exercises, Limits()))
    test = results(graded, "after_published")["tests"][0]
    assert (test["score"], test["max_score"]) == (1.5, 5) and "The sum is 4." in test["output"]


def test_a_submission_cannot_read_its_own_sets_checks_or_solutions(grade, pair):
    exercises, blank = pair
    paths = [str(exercises.checks), str(exercises.solutions), "checks/own.py"]
    seen = f"sum(map(__import__('os').path.exists, {paths}))"
    graded = grade(filled(blank, seen, 0), assignment=Assignment(exercises, Limits()))
    assert graded.verdicts["pair"][0].message == "The sum is 0."


def test_a_set_may_be_marked_wholly_by_a_person(run, out, tmp_path):
    exercises, blank = own_set(tmp_path, ESSAY, "exercises = []\n")
    files = {"ada_1_10_own.ipynb": blank.replace(PLACEHOLDER, "Mine.").encode()}
    assert "1 to mark" in run(files, exercises.solutions)
    assert "Mine." in (out / "written.html").read_text(encoding="utf-8")
    fill_in(out / "marks.csv", ({"question": "1. Why"}, {"mark": "3"}))
    run({"ada_1_11_own.ipynb": b"{"}, exercises.solutions, regrade=True)
    assert [line["own"] for line in table(out / "canvas.csv")] == ["4", "3"]
    assert "Mine." in (out / "feedback" / "ada.html").read_text(encoding="utf-8")
