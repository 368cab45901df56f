"""``prederr exam`` writes a set, a paper and a key. test_bank.py checks the questions."""

import collections
import re
import zipfile

import numpy as np
import pytest
from bs4 import BeautifulSoup

from prederr.course import Mistake
from prederr.course.problem import Problem
from prederr.course.sets import BOOK_BANK
from prederr_apps.authoring.exam import choose, read_bank, set_out
from prederr_apps.authoring.sets import ExerciseSet
from prederr_apps.authoring.source import read_blocks, written_questions
from prederr_apps.cli import main

OWN = """\
from prederr.course import Mistake
from prederr.course.problem import Problem


def double(rng):
    n = rng.integers(1, 4)
    wrong = [Mistake(n**2, "This is <b>the square</b>.")]
    return Problem("Twice", f"Is 1 < 2? Double {n}.", "Add.", answer=2 * n, mistakes=wrong)


questions = [double]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bank").mkdir()
    (tmp_path / "bank" / "sums.py").write_text(OWN)
    return tmp_path


def exam(arguments):
    return main(["exam", *arguments.split()])


def page(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.mark.slow
def test_the_whole_bank_makes_a_set_a_paper_and_a_key_that_agree(folder):
    count = sum(map(len, read_bank(BOOK_BANK).values()))
    assert exam(f"--questions {count} --out final") == 0
    assert main(["release", "final/solutions/final.md"]) == 0
    made = ExerciseSet(folder / "final/solutions/final.md")
    paper, key = page(folder / "final/paper.html"), page(folder / "final/key.html")
    assert len(paper("section")) == len(key("section")) == count
    assert len(paper("img")) >= 5 and all(i["src"].startswith("data:") for i in paper("img"))
    for exercise in made.exercises:
        (part,) = exercise.parts
        section = key("section")[int(exercise.name.split("_")[1]) - 1]
        printed = section.b.text.removeprefix("Answer: ").strip("()")
        if isinstance(part.answer, str):
            assert printed == part.answer
        else:
            assert float(printed) == pytest.approx(part.answer, rel=1e-3)
    points = [
        each.points for each in made.exercises + written_questions(read_blocks(made.solutions))
    ]
    assert len(points) == count and f"worth {sum(points):g} points" in paper.text

    seed = re.search(r"The seed is (\d+)", key.text)[1]
    assert int(seed) > 2**90
    for question in written_questions(read_blocks(made.solutions)):  # which assistants see
        assert not any(seed in block.text for block in question.guide)
    with zipfile.ZipFile(made.handout) as handout:
        (name,) = handout.namelist()
        seen = handout.read(name).decode() + str(paper)
    assert not any(secret in seen for secret in [seed, "One point", "Marking", "This is the sum"])


def test_a_seed_gives_the_same_exam_and_no_seed_a_fresh_one(folder):
    papers = []
    for place, seed in enumerate(["--seed 4", "--seed 4", "", ""]):
        assert exam(f"--chapters optimism,leakage --questions 6 {seed} --out {place}/quiz") == 0
        papers.append((folder / f"{place}/quiz/paper.html").read_text(encoding="utf-8"))
    assert papers[0] == papers[1] and len(set(papers)) == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--chapters roc --out new", "no chapter 'roc'. It has bias-variance, "),
        ("--chapters optimism,leakage --questions 9 --out new", "optimism has 4, leakage has 4"),
        ("--bank nowhere --out new", "no Python file"),
        ("--out bank", "bank is not empty"),
        ('--out a"b', "letters, digits"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_what_there_is(folder, capsys, arguments, words):
    assert exam(arguments) == 1
    assert words in capsys.readouterr().err
    assert [path.name for path in folder.iterdir()] == ["bank"]


def test_an_own_bank_is_used_and_a_mistake_that_is_right_is_drawn_again(folder):
    for seed in range(8):
        assert exam(f"--bank bank --questions 1 --seed {seed} --out s{seed}") == 0
        key = page(folder / f"s{seed}/key.html").text
        assert re.search(r"Is 1 < 2\? Double [13]\.", key) and "<b>the square</b>" in key


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("n**2", "n + n", "always has two answers"),
        ("n**2", "m", "sums.py, line 7: NameError"),
        ("questions =", "problems =", "must define `questions`"),
    ],
)
def test_a_faulty_bank_is_named(folder, capsys, old, new, words):
    (folder / "bank" / "sums.py").write_text(OWN.replace(old, new))
    assert exam("--bank bank --questions 1 --out quiz") == 1
    assert words in capsys.readouterr().err


def test_chapters_are_covered_evenly():
    bank = {"a": ["a1", "a2", "a3"], "b": ["b1"], "c": ["c1", "c2", "c3"]}
    for seed in range(20):
        taken = choose(bank, 5, np.random.default_rng(seed))
        assert [question[0] for question in taken] == list("aabcc")


def test_the_right_choice_is_in_each_place_equally_often():
    """Each count is 100 ± 8.7, so 60 to 140 is 4.6 standard deviations."""
    wrong = [Mistake(text, "No.") for text in ["two", "three", "four"]]
    problem = Problem("Title", "Which?", "So.", answer="one", mistakes=wrong)
    items = [set_out(problem, np.random.default_rng(seed)) for seed in range(400)]
    assert all(f"**({item.answer})** one" in item.text for item in items)
    places = collections.Counter(item.answer for item in items)
    assert all(60 <= places[letter] <= 140 for letter in "abcd")
