"""Exam questions on tuning and honest assessment."""

import numpy as np
from matplotlib.figure import Figure
from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick, wrong_choices

TARGETS = ["hospital stays", "crop yields", "loan losses", "repair times"]


def one_standard_error(rng: Generator) -> Problem:
    what = pick(rng, TARGETS)
    name, simple_first = pick(
        rng,
        [
            ("degree of the polynomial", True),
            ("depth of the tree", True),
            ("number of neighbours", False),
        ],
    )
    best, reach = rng.integers(4, 6), rng.integers(1, 3)
    # From the simplest model on: the standard error is 2, and no error is near the limit.
    places = np.arange(9)
    rise = np.where(places <= best, (best - places) * 1.2 / reach, (places - best) * 1.6 - 0.4)
    rise = np.where(places < best - reach, 2 + 1.2 * (best - reach - places), rise)
    values = places + 1 if simple_first else 9 - places
    errors = rng.integers(10, 40) + rise
    figure = Figure(figsize=(4.6, 3))
    ax = figure.subplots()
    ax.errorbar(values, errors, 2, fmt="o", color="black", capsize=3)
    ax.set(xlabel=name.capitalize(), ylabel="Cross-validation error", xticks=range(1, 10))
    ax.grid(axis="y", color="0.85")
    return Problem(
        "Choosing a hyperparameter",
        f"This is the cross-validation error of a model of {what}. Each bar reaches one standard "
        f"error each way. Which {name} does the one-standard-error rule choose?",
        f"The least error is at {values[best]}. The rule takes the simplest model whose error is "
        f"no higher than the top of that bar. A {'smaller' if simple_first else 'larger'} {name} "
        f"is simpler, so it chooses {values[best - reach]}.",
        answer=values[best - reach],
        mistakes=[
            Mistake(values[best], "This has the least error. The rule takes a simpler model."),
            Mistake(values[best + 1], "This is more flexible than the best, not simpler."),
            Mistake(values[best - reach - 1], "The error itself must be under the top of the bar."),
        ],
        figure=figure,
        alt="With bars of 2 each way, the errors for 1 to 9 are "
        + ", ".join(f"{error:.1f}" for error in errors[np.argsort(values)]),
    )


def fits_in_nested_cv(rng: Generator) -> Problem:
    what = pick(rng, TARGETS)
    outer, inner, candidates = pick(rng, [3, 4, 5, 10]), pick(rng, [3, 4, 5]), rng.integers(3, 9)
    fits = outer * (inner * candidates + 1)
    return Problem(
        "The cost of an honest estimate",
        f"A model of {what} is assessed by nested cross-validation, with {outer} outer folds and "
        f"{inner} inner folds. The grid search has {candidates} candidates, and refits its winner. "
        "How many fits does the assessment take? Do not count the final model for all the data.",
        f"In each outer fold the search takes {inner} × {candidates} fits, and one more to refit "
        f"the winner. That is {outer} × {inner * candidates + 1} = {fits}.",
        answer=fits,
        mistakes=[
            Mistake(fits - outer, "The winner is refitted once in each outer fold."),
            Mistake(
                inner * candidates + 1 + outer, "The whole search is repeated in each outer fold."
            ),
        ],
    )


def bootstrap_632(rng: Generator) -> Problem:
    what = pick(rng, TARGETS)
    training, naive, left_out = rng.integers([5, 17, 28], [15, 24, 45])
    estimate = 0.368 * training + 0.632 * left_out
    return Problem(
        "A bootstrap estimate",
        f"A model of {what} has a training error of {training}. Its fits to bootstrap samples have "
        f"a mean error of {naive} on all the original rows, and of {left_out} on the rows that "
        "each sample left out. Find the .632 estimate.",
        f"It weights the training error and the leave-one-out bootstrap: 0.368 × {training} + "
        f"0.632 × {left_out} = {estimate:.4g}.",
        answer=estimate,
        mistakes=[
            Mistake(0.632 * training + 0.368 * left_out, "The weights are the wrong way round."),
            Mistake(0.368 * training + 0.632 * naive, "Use the error on the rows left out."),
        ],
    )


def flaw_in_an_assessment(rng: Generator) -> Problem:
    what, count = pick(rng, TARGETS), rng.integers(4, 20) * 10
    split = "She sets aside a test set at random."
    accounts = {
        "There is no test set, and the winner's own cross-validation error is too low": (
            "She cross-validates each on all the rows, and reports the least of those errors.",
            "That is so when the same folds both choose the model and give its error.",
        ),
        "There is a test set, but it was used to choose, so its error is too low": (
            f"{split} She fits each to the other rows, and reports the least of the test errors.",
            "That is so when candidates are compared on the test set.",
        ),
        "The reported error is honest, but the choice favours the most flexible model": (
            f"{split} She keeps the one that fits the other rows best, and reports its test error.",
            "That is so when the choice is by training error, and the test set is used once.",
        ),
        "The choice is made in a sound way, and the reported error is honest too": (
            f"{split} She chooses by cross-validation on the other rows, refits the winner to "
            "them, and reports its test error.",
            "That needs a choice by held-out error, and a test set that had no part in it.",
        ),
    }
    choices = {name: hint for name, (_, hint) in accounts.items()}
    right = pick(rng, list(accounts))
    return Problem(
        "Can we trust it?",
        f"An analyst has {count} candidate models of {what}, from rigid to very flexible. Her rows "
        f"are i.i.d. {accounts[right][0]} Which is the best verdict?",
        f"{right}. {choices[right]}",
        answer=right,
        mistakes=wrong_choices(choices, right),
    )


def winner_among_guessers(rng: Generator) -> Problem:
    event = pick(rng, ["a share rises", "a coin shows heads", "a baby is a girl"])
    m, count = rng.integers(5, 9), rng.integers(2, 10) * 10
    chance = 1 - (1 - 0.5**m) ** count
    return Problem(
        "A perfect score",
        f"On each of $m$ validation cases, each of $M$ rules guesses whether {event}. Every "
        "guess is independent, and is right half of the time. "
        "Derive the probability that at least one "
        f"gets every case right, and evaluate it for $M = {count}$ and $m = {m}$. What is the "
        "winner's true error rate, and how could you estimate it honestly?",
        "One rule is perfect with probability $2^{-m}$, so none is with probability "
        f"$(1 - 2^{{-m}})^M$. At least one is with probability $1 - (1 - 2^{{-m}})^M$, here "
        f"**{chance:.3g}**. The winner still errs half of the time. Score it on fresh cases that "
        "had no part in choosing it.",
        guide="One point for the formula. One for the number. One for the true error rate, with "
        "a fresh test set or nested cross-validation.",
        points=3,
    )


questions = [
    one_standard_error,
    fits_in_nested_cv,
    bootstrap_632,
    flaw_in_an_assessment,
    winner_among_guessers,
]
