"""Exam questions on the curse of dimensionality."""

import math

from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick

PREDICTORS = ["sensor readings", "blood markers", "test scores", "soil measurements"]


def edge_of_a_neighbourhood(rng: Generator) -> Problem:
    what = pick(rng, PREDICTORS)
    p, k, n = (
        pick(rng, [3, 4, 5, 6, 8, 10, 12]),
        pick(rng, [5, 10, 20]),
        pick(rng, [500, 1000, 2000]),
    )
    edge = (k / n) ** (1 / p)
    return Problem(
        "How local is it?",
        f"Each case has {p} {what}, which are independent and uniform from zero to one. A small "
        f"cube about the centre is to hold, on average, {k} of the {n} training cases. How long "
        "is its edge?",
        f"Its volume must be {k}/{n} = {k / n:g}. "
        f"So its edge is ${k / n:g}^{{1/{p}}} = {edge:.3g}$.",
        answer=edge,
        mistakes=[
            Mistake(k / n, "This is the cube's volume."),
            Mistake(math.sqrt(k / n), "The square root is for two predictors."),
            Mistake(edge / 2, "This is the distance from the centre to a face."),
        ],
    )


def terms_of_a_polynomial(rng: Generator) -> Problem:
    what = pick(rng, PREDICTORS)
    p, degree = int(rng.integers(4, 11)), int(rng.integers(2, 5))
    terms = math.comb(p + degree, degree)
    return Problem(
        "Counting coefficients",
        f"A polynomial in {p} {what} has every term of total degree at most {degree}, with all "
        "interactions and the intercept. How many coefficients does it have?",
        f"With $p$ predictors and degree $d$ there are $\\binom{{p + d}}{{d}}$ terms, and "
        f"$\\binom{{{p + degree}}}{{{degree}}} = {terms}$.",
        answer=terms,
        mistakes=[
            Mistake(p * degree + 1, "This leaves out the interactions."),
            Mistake(math.comb(p + degree - 1, degree), "This counts only the highest degree."),
        ],
    )


def cases_for_the_same_reach(rng: Generator) -> Problem:
    what = pick(rng, PREDICTORS)
    edge, n = pick(rng, [0.2, 0.25, 0.4, 0.5]), rng.integers(2, 10) * 50
    p, extra = rng.integers(2, 5), rng.integers(2, 5)
    needed = n / edge**extra
    return Problem(
        "More predictors, more cases",
        f"A method averages the cases in a cube of edge {edge:g}. With {p} {what}, independent and "
        f"uniform from zero to one, {n} training cases put enough in the cube. How many put the "
        f"same number in it, on average, when there are {p + extra} such predictors?",
        f"Each further predictor multiplies the cube's volume by {edge:g}. So we need "
        f"${n} / {edge:g}^{extra} = {needed:.0f}$ cases.",
        answer=needed,
        mistakes=[
            Mistake(n * (p + extra) / p, "The need grows exponentially, not in proportion."),
            Mistake(n / edge ** (p + extra), "The first predictors are already paid for."),
        ],
    )


questions = [edge_of_a_neighbourhood, terms_of_a_polynomial, cases_for_the_same_reach]
