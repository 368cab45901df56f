"""Exam questions on loss and risk."""

import math

import numpy as np
from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick, wrong_choices


def mean_loss(rng: Generator) -> Problem:
    what = pick(rng, ["minutes that a bus is late", "loaves sold by noon", "calls in an hour"])
    y = rng.integers(8, 30, 4)
    residuals = rng.choice([-7, -5, -4, -3, -2, -1, 1, 2, 3, 4, 6], 4, replace=False)
    squared, absolute = np.mean(residuals**2), np.mean(abs(residuals))
    name, answer, other = pick(
        rng, [("squared", squared, absolute), ("absolute", absolute, squared)]
    )
    return Problem(
        "A test error",
        f"A model predicts the {what}. On four test cases the true values are "
        f"{', '.join(map(str, y))}, and its predictions, in the same order, are "
        f"{', '.join(map(str, y - residuals))}. Find its test error under {name} loss.",
        f"The residuals are {', '.join(map(str, residuals))}. The test error is the mean of their "
        f"{name} values, which is {4 * answer:g} / 4 = {answer:g}.",
        answer=answer,
        mistakes=[
            Mistake(4 * answer, "This is the sum of the losses. The test error is their mean."),
            Mistake(other, f"This uses the other loss. The question asks for {name} loss."),
            Mistake(math.sqrt(squared), "This is the root of the mean squared error."),
        ],
    )


def best_prediction(rng: Generator) -> Problem:
    who, units = pick(rng, [("baker", "loaves"), ("florist", "roses"), ("caterer", "lunches")])
    small, large = rng.integers(1, 4), rng.integers(5, 10)
    choices = {
        "The mean of the demand": "The mean is best under squared loss.",
        "The median of the demand": "The median is best when each unit costs the same either way.",
        "A quantile above the median": "That is best when a shortage costs more than a surplus.",
        "A quantile below the median": "That is best when a surplus costs more than a shortage.",
    }
    linear = f"Each of the {units} left over costs {{}} euros, and each one short costs {{}} euros."
    costs = [
        f"Being wrong by $d$ {units}, either way, costs {small} $d^2$ euros.",
        linear.format(large, large),
        linear.format(small, large),
        linear.format(large, small),
    ]
    right, cost = pick(rng, list(zip(choices, costs, strict=True)))
    return Problem(
        "What to predict",
        f"A {who} must decide how many {units} to have ready. The demand is random, and skewed. "
        f"{cost} Which quantity gives the lowest expected cost?",
        f"{right}. {choices[right]}",
        answer=right,
        mistakes=wrong_choices(choices, right),
    )


def bayes_risk(rng: Generator) -> Problem:
    what = pick(rng, ["nights that a guest stays", "parcels in a delivery", "days of treatment"])
    values = np.sort(rng.choice(np.arange(1, 10), 3, replace=False))
    p = rng.permutation(pick(rng, [[1, 3, 6], [2, 3, 5], [1, 4, 5], [2, 2, 6]])) / 10
    mean, square = p @ values, p @ values**2
    table = "; ".join(f"{v} with probability {q:g}" for v, q in zip(values, p, strict=True))
    return Problem(
        "The least possible risk",
        f"The number $Y$ of {what} is {table}. There are no predictors. Under squared loss, what "
        "is the smallest risk that any prediction can have?",
        f"The best prediction is the mean, {mean:g}. Its risk is the variance: "
        rf"$E[Y^2] - (E[Y])^2 = {square:g} - {mean:g}^2 = {square - mean**2:.4g}$.",
        answer=square - mean**2,
        mistakes=[
            Mistake(mean, "This is the best prediction. The question asks for its risk."),
            Mistake(square, "This is the risk of predicting zero."),
            Mistake(np.var(values), "This gives the three values equal weight."),
        ],
    )


def risk_of_a_constant(rng: Generator) -> Problem:
    what = pick(rng, ["A journey's time", "A parcel's weight", "A patient's wait"])
    mean, sd, off = rng.integers(20, 60), rng.integers(3, 9), rng.integers(2, 7)
    return Problem(
        "The risk of a constant",
        f"{what} $Y$ has mean $\\mu$ and variance $\\sigma^2$. Show that predicting the constant "
        "$c$ has the risk $\\sigma^2 + (\\mu - c)^2$ under squared loss, "
        "and say which $c$ is best. "
        f"Then find the risk when $\\mu = {mean}$, $\\sigma = {sd}$ and $c = {mean + off}$.",
        "Write $Y - c = (Y - \\mu) + (\\mu - c)$, square it, and take expectations. The cross term "
        "is $2(\\mu - c) E[Y - \\mu] = 0$, which leaves $\\sigma^2 + (\\mu - c)^2$. "
        "Only the second "
        f"term depends on $c$, so $c = \\mu$ is best. Here the risk is {sd**2} + {off**2} = "
        f"**{sd**2 + off**2}**.",
        guide="One point for the expansion, with the reason why the cross term is zero. One for "
        "the best constant. One for the number.",
        points=3,
    )


questions = [mean_loss, best_prediction, bayes_risk, risk_of_a_constant]
