"""Exam questions on cross-validation."""

import math

import numpy as np
from numpy.random import Generator

from prederr.course import Mistake
from prederr.course.problem import Problem, pick

RESPONSES = ["rents", "waiting times", "birth weights", "fuel bills"]


def unequal_folds(rng: Generator) -> Problem:
    what = pick(rng, RESPONSES)
    sizes = rng.choice([10, 20, 30, 50, 60, 80], 3, replace=False)
    errors = rng.choice(np.arange(4, 30), 3, replace=False)
    pooled = sizes @ errors / sizes.sum()
    return Problem(
        "Folds of different sizes",
        f"A model of {what} is cross-validated with one town in each fold. The folds have "
        f"{', '.join(map(str, sizes))} rows, and their mean squared errors are "
        f"{', '.join(map(str, errors))}. Find the mean held-out loss over all the rows.",
        f"Weight each fold by its size: the losses add up to {sizes @ errors}, over {sizes.sum()} "
        f"rows, which is {pooled:.4g}.",
        answer=pooled,
        mistakes=[
            Mistake(errors.mean(), "This gives each fold the same weight, not each row."),
            Mistake(sizes @ errors / 3, "Divide by the number of rows, not of folds."),
        ],
    )


def leverage_shortcut(rng: Generator) -> Problem:
    what = pick(rng, RESPONSES)
    y, residual = rng.integers(30, 80), pick(rng, [-6, -4, -3, -2, 2, 3, 5, 6])
    h = pick(rng, [0.1, 0.2, 0.25, 0.4, 0.6, 0.75])
    error = residual / (1 - h)
    return Problem(
        "Leaving one out",
        f"A linear model of {what} is fitted by least squares to all the rows. One row has the "
        f"response {y}, the fitted value {y - residual} and the leverage {h:g}. Find that row's "
        "squared error in leave-one-out cross-validation.",
        f"Leaving the row out divides its residual by one minus its leverage: "
        f"${residual} / {1 - h:g} = {error:.4g}$. The square is {error**2:.4g}.",
        answer=error**2,
        mistakes=[
            Mistake(residual**2, "This is the row's training loss."),
            Mistake(residual**2 / (1 - h), "Divide the residual first, and then square."),
            Mistake((residual * (1 - h)) ** 2, "Leaving a row out makes its error larger."),
        ],
    )


def standard_error_of_folds(rng: Generator) -> Problem:
    what = pick(rng, RESPONSES)
    deviations = rng.integers(-5, 6, 4)
    errors = rng.integers(25, 50) + rng.permutation([*deviations, -deviations.sum()])
    sd = errors.std(ddof=1)
    return Problem(
        "The error bar of cross-validation",
        f"Five equal folds give a model of {what} the mean squared errors "
        f"{', '.join(map(str, errors))}. Find the usual standard error of the cross-validation "
        "estimate, from the sample standard deviation of these five.",
        f"Their mean is {errors.mean():g}, and their squared deviations add up to {4 * sd**2:.0f}. "
        f"Dividing by 4 and taking the root gives {sd:.4g}. Dividing that by $\\sqrt{{5}}$ gives "
        f"{sd / math.sqrt(5):.3g}.",
        answer=sd / math.sqrt(5),
        mistakes=[
            Mistake(sd, "This is the spread of one fold. The estimate averages five."),
            Mistake(errors.std() / math.sqrt(5), "The sample variance divides by K - 1."),
            Mistake(sd / 5, "Divide by the square root of the number of folds."),
        ],
    )


def folds_by_hand(rng: Generator) -> Problem:
    what = pick(rng, RESPONSES)
    first, second = 2 * rng.choice(np.arange(5, 16), (2, 2), replace=False)
    losses = np.concatenate([first - second.mean(), second - first.mean()]) ** 2
    return Problem(
        "Two folds by hand",
        f"A model predicts the mean of its training responses. Four {what} are split into two "
        f"folds: one has {first[0]} and {first[1]}, and the other has {second[0]} and {second[1]}. "
        "Find the cross-validated mean squared error.",
        f"The first fold is predicted by {second.mean():g}, and the second by {first.mean():g}. "
        f"The four losses are {', '.join(f'{loss:g}' for loss in losses)}, "
        f"with mean {losses.mean():g}.",
        answer=losses.mean(),
        mistakes=[
            Mistake((first.var() + second.var()) / 2, "Predict each fold from the other one."),
            Mistake(np.var([first, second]), "This is the training error of the fit to all four."),
            Mistake(losses.sum(), "This is the sum of the losses, not their mean."),
        ],
    )


questions = [unequal_folds, leverage_shortcut, standard_error_of_folds, folds_by_hand]
