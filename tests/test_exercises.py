"""What must hold for every exercise set on disk. Run one set with ``-k NAME``."""

import itertools
import re
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from prederr.course import Scored
from prederr.course.comparisons import agrees
from prederr_apps.authoring.headings import text_faults
from prederr_apps.authoring.release import (
    blank_faults,
    mistake_faults,
    solution_faults,
)
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.authoring.source import read_blocks, written_questions
from prederr_apps.authoring.student_copy import student_text

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
SOLUTIONS = sorted([*ROOT.glob("solutions/*.md"), *ROOT.glob("examples/*/solutions/*.md")])


@pytest.fixture(scope="module", params=SOLUTIONS, ids=lambda path: path.stem)
def exercises(request):
    return ExerciseSet(request.param)


def test_solution_gets_full_marks(exercises):
    assert list(solution_faults(exercises)) == []


def test_fresh_student_copy_runs_cleanly_and_gets_nothing(exercises):
    assert list(blank_faults(exercises)) == []


def test_each_mistake_fails_with_its_own_hint(exercises):
    assert list(mistake_faults(exercises)) == []


def test_no_known_mistake_is_inside_a_tolerance(exercises):
    """Not as it is, and not as a student who keeps three figures would give it."""
    three = np.vectorize(lambda number: float(f"{number:.3g}"), otypes=[float])
    for part in (part for exercise in exercises.exercises for part in exercise.parts):
        for mistake, outputs in zip(part.mistakes, part.mistaken, strict=True):
            rounded = [three(x) if _floats(x) else x for x in outputs]
            for got, right in itertools.product([outputs, rounded], part.accepted):
                passes = map(partial(agrees, part.compare), got, right, part.calls)
                assert not all(passes), (part.name, mistake.hint)


def _floats(value):
    return isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind == "f"


def test_students_see_nothing_meant_for_the_marker(exercises):
    assert list(text_faults(exercises)) == []


def test_each_exercise_knows_two_mistakes(exercises):
    for exercise in exercises.exercises:
        hints = {mistake.hint for part in exercise.parts for mistake in part.mistakes}
        is_scored = all(isinstance(part, Scored) for part in exercise.parts)
        assert len(hints) >= 2 or is_scored, exercise.name


def test_no_function_of_a_chapter_has_the_name_of_an_answer(exercises):
    """A student who copies it from the set's own chapter would overwrite the answer."""
    linked = re.findall(r"\.\./(chapters/[\w-]+\.md)", exercises.solutions.read_text("utf-8"))
    text = "".join((ROOT / chapter).read_text("utf-8") for chapter in linked[:1])
    parts = [part for exercise in exercises.exercises for part in exercise.parts]
    assert not {part.name for part in parts} & set(re.findall(r"(?m)^def (\w+)", text))


def test_student_copy_states_its_precision_and_how_to_hand_it_in(exercises):
    text = student_text(exercises)
    assert "three significant figures" in text.partition('"## ')[0] or exercises.name == "challenge"
    assert "restart the kernel and run all the cells" in text
    assert ("%pip install" in text) == (exercises.root != ROOT)


def test_each_written_question_has_a_marking_guide(exercises):
    for question in written_questions(read_blocks(exercises.solutions)):
        assert question.guide, question.label
        assert question.points or exercises.root != ROOT, f"Give {question.label} its points."


def test_student_copy_is_up_to_date(exercises):
    released = exercises.student_copy.read_text(encoding="utf-8")
    assert released == student_text(exercises), f"Run: prederr release {exercises.solutions}"


def test_no_copy_or_checks_file_has_lost_its_solutions():
    made = [*ROOT.glob("exercises/*.ipynb"), *ROOT.glob("exercises/checks/*.py")]
    assert {path.stem for path in made} <= {path.stem for path in SOLUTIONS}
