"""Exam questions on comparing models."""

import math

import numpy as np
from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick

# The systems, and the cases that they are scored on.
STORIES = [
    ("language models", "questions"),
    ("image classifiers", "photographs"),
    ("spam filters", "messages"),
]


def mcnemar(rng: Generator) -> Problem:
    systems, cases = pick(rng, STORIES)
    both, only_a, only_b, neither = rng.integers([200, 25, 8, 30], [600, 50, 22, 90])
    z = (only_a - only_b) / math.sqrt(only_a + only_b)
    n = both + only_a + only_b + neither
    a, b = (both + only_a) / n, (both + only_b) / n
    return Problem(
        "Two systems, one test set",
        f"Two {systems} are scored on the same {cases}.\n\n| | B right | B wrong |\n|---|---|---|\n"
        f"| A right | {both} | {only_a} |\n| A wrong | {only_b} | {neither} |\n\n"
        "McNemar's test asks whether they are equally accurate. If they are, each case on which "
        "they disagree favours A or B like the toss of a fair coin. By how many standard "
        "deviations does the number that favour A then exceed its mean? Make no continuity "
        "correction.",
        f"They disagree on {only_a + only_b} cases. The count for A would have mean "
        f"{(only_a + only_b) / 2:g} and standard deviation $\\sqrt{{{only_a + only_b}}} / 2$. So "
        f"$z = ({only_a} - {only_b}) / \\sqrt{{{only_a + only_b}}} = {z:.3g}$.",
        answer=z,
        mistakes=[
            Mistake(z**2, "This is the chi-squared statistic, which is the square."),
            Mistake(
                (a - b) / math.sqrt((a * (1 - a) + b * (1 - b)) / n), "This ignores the pairing."
            ),
        ],
    )


def paired_standard_error(rng: Generator) -> Problem:
    systems, cases = pick(rng, STORIES)
    root, rho = pick(rng, [10, 20, 25]), pick(rng, [0.5, 0.6, 0.75, 0.8, 0.9])
    a, b = rng.integers(3, 10, 2)
    variance = a**2 + b**2 - 2 * rho * a * b
    return Problem(
        "What pairing buys",
        f"Two {systems} are scored on the same {root**2} independent {cases}. Their losses have "
        f"standard deviations {a} and {b}, and correlation {rho:g}. Find the standard error of the "
        "difference between their mean losses.",
        f"One difference has variance ${a}^2 + {b}^2 - 2 \\times {rho:g} \\times {a} \\times {b} = "
        f"{variance:.4g}$. The standard error is $\\sqrt{{{variance:.4g} / {root**2}}} = "
        f"{math.sqrt(variance) / root:.3g}$.",
        answer=math.sqrt(variance) / root,
        mistakes=[
            Mistake(math.hypot(a, b) / root, "This treats the two test errors as independent."),
            Mistake(
                math.sqrt(variance), "This is the spread of one difference, not of their mean."
            ),
        ],
    )


def bonferroni(rng: Generator) -> Problem:
    systems, cases = pick(rng, STORIES)
    count, p = int(rng.integers(4, 11)), rng.integers(1, 10) / 1000
    pairs = math.comb(count, 2)
    return Problem(
        "Many comparisons",
        f"You score {count} {systems} on the same {cases}, and test every pair. One pair has a "
        f"p-value of {p:g}. Find its Bonferroni-adjusted p-value.",
        f"There are {count} × {count - 1} / 2 = {pairs} pairs, "
        f"and {pairs} × {p:g} = {pairs * p:.3g}.",
        answer=pairs * p,
        mistakes=[
            Mistake(count * p, "Count the pairs, not the systems."),
            Mistake(2 * pairs * p, "This counts each pair twice."),
            Mistake(
                p / pairs, "The level is divided by the number of tests. A p-value is multiplied."
            ),
        ],
    )


def holm(rng: Generator) -> Problem:
    systems, _ = pick(rng, STORIES)
    p = np.sort(rng.choice(np.arange(2, 45), 5, replace=False)) / 1000
    place = int(rng.integers(1, 4))
    scaled = p * [5, 4, 3, 2, 1]
    adjusted = scaled[: place + 1].max()
    return Problem(
        "A step at a time",
        f"Five new {systems} are each tested against an old one. The p-values are "
        f"{', '.join(f'{each:g}' for each in rng.permutation(p))}. Find the Holm-adjusted p-value "
        f"of the one with {p[place]:g}, which is the least level at which Holm's method "
        f"rejects it.",
        "Sort them, and multiply them by 5, 4, 3, 2 and 1: "
        f"{', '.join(f'{each:.3g}' for each in scaled)}. "
        f"An adjusted p-value is the largest of these "
        f"up to its own place, which is {adjusted:.3g}.",
        answer=adjusted,
        mistakes=[
            Mistake(5 * p[place], "This is Bonferroni's. Holm's multiplier falls at each step."),
            Mistake(p[place], "This is not adjusted."),
        ],
    )


questions = [mcnemar, paired_standard_error, bonferroni, holm]
