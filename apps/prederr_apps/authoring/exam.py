"""Draw an exam from a bank, and write it as a set, a paper and a key."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from prederr.course import Figures, Mistake
from prederr.course.comparisons import agrees
from prederr.course.errors import CourseError
from prederr.course.problem import Problem
from prederr.course.sets import BOOK_BANK, blamed_on, run_file
from prederr_apps.authoring.worked import as_pictures
from prederr_apps.authoring.writing import name_of_new_set, write

Question = Callable[[np.random.Generator], Problem]
MOST_DRAWS = 200


@dataclass(frozen=True)
class Item:
    """A problem as students meet it. Choices have their letters, and the figure is in the text."""

    problem: Problem
    text: str
    answer: float | str | None
    mistakes: list[Mistake]


def read_bank(folder: Path, chapters: Sequence[str] = ()) -> dict[str, list[Question]]:
    """The list ``questions`` of each chapter's file; of every file, if no chapter is named."""
    files = {path.stem: path for path in sorted(folder.glob("[!_.]*.py"))}
    if not files:
        raise CourseError(f"{folder} is no bank: it has no Python file.")
    bank = {}
    for chapter in chapters or files:
        if chapter not in files:
            raise CourseError(f"The bank has no chapter {chapter!r}. It has {', '.join(files)}.")
        questions = run_file(files[chapter]).get("questions")
        if not isinstance(questions, list) or not all(map(callable, questions)):
            raise CourseError(f"{files[chapter]} must define `questions`, a list of functions.")
        bank[chapter] = questions
    return bank


def choose(
    bank: Mapping[str, list[Question]], count: int, rng: np.random.Generator
) -> list[Question]:
    """Take questions from the chapters in turn, so that they are covered evenly."""
    if count > sum(map(len, bank.values())):
        sizes = ", ".join(f"{chapter} has {len(found)}" for chapter, found in bank.items())
        raise CourseError(f"There are not {count} questions: {sizes}. Lower --questions.")
    piles = [[questions[i] for i in rng.permutation(len(questions))] for questions in bank.values()]
    rounds = itertools.zip_longest(*(piles[i] for i in rng.permutation(len(piles))))
    taken = [question for turn in rounds for question in turn if question][:count]
    return [question for questions in bank.values() for question in questions if question in taken]


def is_unambiguous(problem: Problem) -> bool:
    """Whether the answer and the mistakes can all be told apart, even after rounding."""
    values = [problem.answer, *(mistake.answer for mistake in problem.mistakes)]
    values = [float(value) if isinstance(value, Real) else value for value in values]
    pairs = itertools.permutations(values, 2)
    return not any(agrees(Figures(2), one, other) for one, other in pairs)


def draw(question: Question, rng: np.random.Generator) -> Problem:
    """Call a question, and again if a mistake happens to give the right answer."""
    with blamed_on(Path(question.__code__.co_filename)):
        for _ in range(MOST_DRAWS):
            problem = question(rng)
            if is_unambiguous(problem):
                return problem
        raise ValueError(f"`{question.__name__}` always has two answers or mistakes alike.")


def set_out(problem: Problem, rng: np.random.Generator) -> Item:
    """Put the figure under the text, and any choices under that, in a random order."""
    text = problem.text
    if problem.figure:
        (picture,) = as_pictures([problem.figure])
        text += f"\n\n![{problem.alt}](data:image/png;base64,{picture})"
    if problem.answer is None:
        return Item(problem, text, None, [])
    if not isinstance(problem.answer, str):
        numbers = [Mistake(float(wrong.answer), wrong.hint) for wrong in problem.mistakes]
        return Item(problem, text, float(problem.answer), numbers)
    choices = [problem.answer, *(wrong.answer for wrong in problem.mistakes)]
    letters = {choices[i]: ascii_lowercase[n] for n, i in enumerate(rng.permutation(len(choices)))}
    text += "".join(f"\n\n**({letter})** {choice}" for choice, letter in letters.items())
    mistakes = [Mistake(letters[wrong.answer], wrong.hint) for wrong in problem.mistakes]
    return Item(problem, text, letters[problem.answer], mistakes)


def write_exam(
    out: Path, chapters: Sequence[str], count: int, seed: int, bank: Path | None = None
) -> Path:
    """Write the set, the paper and the key. Give the path of the solutions."""
    name, rng = name_of_new_set(out), np.random.default_rng(seed)
    questions = choose(read_bank(bank or BOOK_BANK, chapters), count, rng)
    items = [set_out(draw(question, rng), rng) for question in questions]
    exam = {"name": name, "items": items, "total": sum(item.problem.points for item in items)}
    write(out / "paper.html", "exam.html", **exam, is_key=False)
    write(out / "key.html", "exam.html", **exam, is_key=True, seed=seed)
    write(out / "exercises" / "checks" / f"{name}.py", "exam-checks.txt", **exam)
    return write(out / "solutions" / f"{name}.md", "exam.md", **exam, seed=seed)
