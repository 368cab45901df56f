"""A form gives the verdicts of Python's `check`, on a bare page, as it must in any notebook."""

import html
from functools import partial

import numpy as np
import pytest
from playwright.sync_api import expect

from prederr.course import Close, Mistake, MonteCarlo, Unordered, Value, probe, question
from prederr.course.marking import mark
from prederr.course.questions.form import SCRIPT, form
from prederr.course.questions.key import answer_key
from prederr.course.sets import BOOK_CHECKS, load_checks
from prederr.course.slips import _FIGURES

REPLIES = """([name, attempts]) => attempts.map(typed => {
  const form = document.querySelector(`[data-name="${name}"]`);
  peAnswer(form, typed);
  return [form.dataset.state, form.querySelector(".pe-replies > :not([hidden])").textContent];
})"""

AWKWARD = [
    Value("zero", 0.0, mistakes=[Mistake(1.0, "One.")]),
    Value("negative", -0.99951, mistakes=[Mistake(-0.99, "Near.")]),
    Value("tiny", 3.14159e-7),
    Value("count", 1600, mistakes=[Mistake(400, "Four.")]),
    Value("hidden_mistake", 0.5, mistakes=[Mistake(0.5002, "Inside the tolerance.")]),
    Value("guess", 0.3, compare=Close(atol=0.05), mistakes=[Mistake(0.7, "No.", Close(atol=0.2))]),
    Value("simulated", 2.0, compare=MonteCarlo(0.01), mistakes=[Mistake(2.5, "High.")]),
    Value("phrases", ["test set", "fold"], compare=Unordered(), mistakes=[Mistake(["fold"], "?")]),
]


def replies(page, part, attempts):
    page.set_content(f"<script>{SCRIPT}</script>{form(part.name, answer_key(part), html.escape)}")
    return page.evaluate(REPLIES, [part.name, attempts])


def attempts(part, rng):
    """Each known answer, and the numbers around it, rounded as people round."""
    known = [value for (value,) in part.accepted + part.mistaken if not isinstance(value, dict)]
    known = [value for value in known if np.size(value)]
    if answer_key(part).kind != "numbers":
        return [*known, "zebra", *(value.upper() for value in known if isinstance(value, str))]
    near = [value * (1 + rng.normal() * 10.0**-k) for value in known for k in [1, 2, 3]]
    slips = [known[0] * factor for factor in [100, 0.01, -1]]
    exact = [value for value in [*known, *near, *slips] if np.shape(value) == np.shape(known[0])]
    figures = np.vectorize(lambda value, count: float(f"{value:.{count}g}"))
    rounded = [figures(value, count).tolist() for value in known for count in [1, 2, 3]]
    return [*(np.asarray(value).tolist() for value in exact), *rounded]


def disagreements(page, part, rng):
    values = attempts(part, rng)
    typed = [", ".join(map(str, np.ravel(value))) for value in values]
    for value, (outcome, message) in zip(values, replies(page, part, typed), strict=True):
        verdict = mark(part, partial(probe.ask, {part.name: value}))
        if message.startswith("That is not right"):  # Python may know more only of a list
            same = isinstance(value, list) or verdict.message.endswith("which is not right.")
        else:
            message = message.split("If you did not round: ")[-1]
            # Of an answer that is both scaled and rounded, Python also asks for more figures.
            same = verdict.message.endswith((message, f"{message} {_FIGURES}"))
        if not same or outcome.replace("unread", "wrong") != verdict.outcome:
            yield part.name, value, message, verdict.message


def test_the_browser_agrees_with_check(page):
    sets = [load_checks(path) for path in sorted(BOOK_CHECKS.glob("*.py"))]
    parts = [part for each in sets for exercise in each for part in exercise.parts]
    parts = [part for part in parts if answer_key(part)]
    assert len(parts) > 50
    rng = np.random.default_rng(0)
    assert [case for part in AWKWARD + parts for case in disagreements(page, part, rng)] == []


@pytest.mark.parametrize(
    ("answer", "right", "wrong", "unread"),
    [
        (
            0.25,
            ["0.25", " .25 ", "25%", "25 %", "1/4", "1 / 4", "1 in 4", "0,25", "+2.5E-1", "0,250"],
            ["25", "0.25%", "-0.25", "4/1"],
            ["", " ", "a quarter", "1/0", "0.2.5", "0.25 0.5", "NaN", "Infinity", "0x1", "<b>"],
        ),
        (-0.142, ["−0.142", "–.142", "-14.2%", "-0,142"], ["0.142"], ["--0.142"]),
        (1600, ["1600", "1 600", "1,600", "1600.0", "1,600.0"], ["1601", "1.6"], ["16,0,0"]),
        (1.6, ["1,6", "1,600"], ["1600"], []),
        (0.001, ["1 in 1,000", "1/1000", "0.1%"], ["1 in 100"], []),
        (2_500_000, ["2,500,000", "2 500 000", "2.5e6"], [], []),
        ([0.6, 1.0], ["0.6, 1", "(0.6,1)", "[3/5, 1.0]", "0,6; 1", "0.6 1"], ["1, 0.6"], ["0.6"]),
        ("small", ["Small", '"small"', "“small”", " small. "], ["large"], [""]),
    ],
)
def test_answers_as_people_type_them(page, answer, right, wrong, unread):
    outcomes = [outcome for outcome, _ in replies(page, Value("x", answer), right + wrong + unread)]
    expected = ["right"] * len(right) + ["wrong"] * len(wrong) + ["unread"] * len(unread)
    typed = right + wrong + unread
    assert dict(zip(typed, outcomes, strict=True)) == dict(zip(typed, expected, strict=True))


def test_a_list_of_choices_may_come_in_any_order_and_form(page):
    part = Value("leaks", ["b", "d"], compare=Unordered())
    typed = ["b, d", "D B", '["d", "b"]', "(b) and (d)", "b", "a, b, d"]
    assert [outcome for outcome, _ in replies(page, part, typed)] == ["right"] * 4 + ["wrong"] * 2


def test_letters_typed_together_are_named_as_the_slip(page):
    several = Value("leaks", ["b", "d", "e", "f"], compare=Unordered())
    assert replies(page, several, ["bdef", "BD, e f"]) == [
        ["unread", "Put commas between the letters: b, d, e, f."],
        ["unread", "Put commas between the letters: b, d."],
    ]
    assert replies(page, Value("one", "b"), ["bdef"]) == [["unread", "Choose one letter only."]]
    assert replies(page, Value("word", "bad"), ["bad"]) == [["right", "Correct."]]


def test_a_rounded_answer_that_equals_a_mistake_gets_both_replies(page):
    part = Value("rate", 7 / 96, mistakes=[Mistake(7 / 100, "You divided by all.")])
    (_, rounded), (_, mistaken) = replies(page, part, ["7%", "0.07001"])
    assert rounded.startswith("It is rounded too far")
    assert rounded.endswith("You divided by all.")
    assert mistaken == "You divided by all."


def test_a_notebooks_output_needs_nothing_from_its_page(page):
    value = Value("q", 0.5, mistakes=[Mistake(2, "Upside down.")])
    asked = question("What is $1/2$?", value, explanation="A half.")
    page.set_content(asked._repr_mimebundle_()["text/html"])
    expect(page.get_by_text("Run the notebook")).to_be_hidden()
    page.get_by_role("textbox", name="Your answer").fill("2")
    page.get_by_role("button", name="Check").click()
    expect(page.get_by_role("status")).to_have_text("Upside down.", use_inner_text=True)
    expect(page.get_by_text("A half.")).to_be_hidden()


def test_an_untrusted_notebook_gives_nothing_away(page):
    """Jupyter shows it with no style and no script."""
    value = Value("q", 0.5, mistakes=[Mistake(2, "Upside down.")])
    page.set_content(question("Half?", value, explanation="0.5")._repr_mimebundle_()["text/html"])
    page.evaluate("document.querySelector('style').remove()")
    words = "Question Half? Your answer Check Show the answer Run the notebook to answer here."
    assert "".join(page.inner_text("body").split()) == "".join(words.split())
