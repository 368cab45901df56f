"""Checks for the exercises on linear smoothers."""

import numpy as np
from scipy.stats import norm

import prederr as pe
from prederr.course import Exercise, Function, Mistake, MonteCarlo, Unordered, Value


def votes(x, at, bandwidth):
    return np.exp(-(np.subtract.outer(at, x) ** 2) / (2 * bandwidth**2))


def kernel(x, at, bandwidth):
    return votes(x, at, bandwidth) / votes(x, at, bandwidth).sum(axis=1, keepdims=True)


def kernel_inputs(rng):
    return rng.random(8).round(2), rng.random(3).round(2), round(rng.uniform(0.1, 0.4), 2)


def leverages(Phi, penalties):
    return np.diag(Phi @ np.linalg.solve(Phi.T @ Phi + np.diag(penalties), Phi.T))


def ridge(X, penalty, on_intercept=0):
    Phi = np.column_stack([np.ones(len(X)), X])
    return leverages(Phi, [on_intercept, *[penalty] * X.shape[1]])


def ridge_inputs(rng):
    return rng.normal(1, 2, size=(9, rng.integers(2, 5))).round(1), round(rng.uniform(2, 20), 1)


def clipped(means, sd, *_):
    """By Stein's lemma, each covariance is σ² times the chance of a positive reading."""
    return norm.cdf(means / sd).sum()


def clipped_moments(means, sd):
    """The mean and the mean square of max(Y, 0)/σ."""
    z = means / sd
    return z * norm.cdf(z) + norm.pdf(z), (z**2 + 1) * norm.cdf(z) + z * norm.pdf(z)


def clipped_variance(means, sd, *_):
    mean, square = clipped_moments(means, sd)
    return np.sum(square - mean**2)


def sensors(rng):
    sd = round(rng.uniform(2, 3), 1)
    return (sd * rng.uniform(0, 1, 12)).round(1), sd, 20_000, int(rng.integers(10**6))


ROUGHLY = MonteCarlo(lambda means, sd, reps, seed: sd**2 * np.sqrt(3 * len(means) / reps))


def on_cars(model):
    cars = pe.datasets.auto()
    return model.fit(cars["horsepower"], cars["mpg"])


exercises = [
    Exercise(
        "counting",
        Value(
            "polynomial_edf",
            5,
            mistakes=[Mistake(4, "This is the degree. The constant is a coefficient too.")],
        ),
        Value(
            "neighbours_edf",
            15,
            mistakes=[
                Mistake(4, "This is k. A larger k is less flexible: add up the leverages."),
                Mistake(0.25, "This is the leverage of one case. The edf sums over all of them."),
            ],
        ),
        Value(
            "neighbours_needed",
            20,
            mistakes=[Mistake(3, "Three neighbours give each case a leverage of a third.")],
        ),
        Value(
            "ridge_edf",
            1.75,
            mistakes=[
                Mistake(2, "This counts the coefficients. The penalty makes the slope cost less."),
                Mistake(0.75, "This is what the slope costs. The intercept is fitted too."),
                Mistake(60 / 64 + 0.75, "You have penalised the intercept, which is free."),
                Mistake(1.25, "A small penalty should leave nearly all of the slope's freedom."),
            ],
        ),
    ),
    Exercise(
        "kernel",
        Function(
            "kernel_weights",
            kernel,
            inputs=kernel_inputs,
            mistakes=[
                Mistake(votes, "The weights in each prediction must add up to 1."),
                Mistake(
                    lambda *given: votes(*given) / votes(*given).sum(axis=0),
                    "Your columns add up to 1. A prediction is a row.",
                ),
                Mistake(
                    lambda *given: votes(*given) / votes(*given).sum(),
                    "Your whole array adds up to 1. Each prediction is one row.",
                ),
                Mistake(
                    lambda x, at, bandwidth: kernel(x, at, np.sqrt(bandwidth)),
                    "The bandwidth is squared in the exponent.",
                ),
                Mistake(
                    lambda x, at, bandwidth: kernel(x, at, 1 / bandwidth),
                    "You multiplied by the squared bandwidth. Put the denominator in brackets.",
                ),
                Mistake(
                    lambda x, at, bandwidth: kernel(x, at, bandwidth / np.sqrt(2)),
                    "The exponent has a 2 in its denominator.",
                ),
            ],
        ),
        Function(
            "kernel_edf",
            lambda x, bandwidth: np.trace(kernel(x, x, bandwidth)),
            inputs=lambda rng: kernel_inputs(rng)[::2],
            mistakes=[
                Mistake(
                    lambda x, bandwidth: float(len(x)),
                    "This is n. Sum only the diagonal, after scaling each row to add up to 1.",
                ),
                Mistake(
                    lambda x, bandwidth: np.trace(kernel(x, x, bandwidth)) / len(x),
                    "This is the mean leverage. The edf is the total.",
                ),
            ],
        ),
    ),
    Exercise(
        "ridge",
        Function(
            "ridge_leverages",
            ridge,
            inputs=ridge_inputs,
            cases=[(np.array([[1.0, 2, 0, 4], [0, 1, 3, 1], [2, 0, 1, 1]]), 1.5)],
            forbid=["prederr.Ridge", "sklearn.linear_model"],
            points=2,
            mistakes=[
                Mistake(
                    lambda X, penalty: ridge(X, penalty, on_intercept=penalty),
                    "You have penalised the intercept. Its entry in the penalty matrix is 0.",
                ),
                Mistake(
                    lambda X, penalty: leverages(X, [penalty] * X.shape[1]),
                    "This fit has no intercept. The basis needs a column of ones.",
                ),
                Mistake(
                    lambda X, penalty: leverages(X, [penalty] * X.shape[1]) + 1 / len(X),
                    "The intercept's weight separates from the slopes' only if the predictors "
                    "are centred.",
                ),
                Mistake(
                    lambda X, penalty: ridge(X, penalty) - 1 / len(X),
                    "Centring the predictors takes the intercept out. Put its weight back.",
                ),
            ],
        ),
    ),
    Exercise(
        "clipping",
        Function(
            "clipped_edf",
            clipped,
            inputs=sensors,
            trials=3,
            # Each of the products that are averaged has a variance below 3σ⁴.
            compare=MonteCarlo(lambda means, sd, reps, seed: np.sqrt(3 * len(means) / reps)),
            points=2,
            mistakes=[
                Mistake(
                    lambda means, sd, *_: sd**2 * clipped(means, sd),
                    "This is the sum of the covariances. It still has the units of Y squared.",
                    compare=ROUGHLY,
                ),
                Mistake(
                    lambda means, sd, *_: sd * clipped(means, sd),
                    "You divided by the standard deviation of the noise, not its variance.",
                    compare=ROUGHLY,
                ),
                Mistake(
                    lambda means, sd, *_: clipped_moments(means, sd)[1].sum(),
                    "You averaged the product of fit and reading. A covariance centres them first.",
                ),
                Mistake(
                    clipped_variance,
                    "This uses the variance of each fit, not its covariance with the reading.",
                ),
                Mistake(
                    lambda means, sd, *_: clipped(means, sd) / len(means),
                    "This is the mean over the sensors. The edf is the sum.",
                ),
            ],
        ),
    ),
    Exercise(
        "linear",
        Value(
            "linear",
            ["a", "c", "e"],
            compare=Unordered(),
            mistakes=[
                Mistake(["c", "e"], "Linear means linear in the responses. The curve may bend."),
                Mistake(["a", "c"], "Weights may depend on the predictors in any way at all."),
                Mistake(["a", "e"], "What do you get when you average two weighted sums?"),
                Mistake(
                    ["a", "b", "c", "e"],
                    "A median puts all its weight on one case. What decides which case?",
                ),
                *(
                    Mistake(["a", "c", "e", *tuned], hint)
                    for tuned, hint in [
                        ("d", "Could you find the spline's penalty before seeing the responses?"),
                        ("f", "Could you find the best cut before seeing the responses?"),
                        (
                            "df",
                            "A method that is tuned on the responses lets them set its weights.",
                        ),
                    ]
                ),
            ],
        ),
    ),
    Exercise(
        "horsepower",
        Value(
            "top_leverage",
            lambda: on_cars(pe.Polynomial(2)).leverage_.max(),
            mistakes=[
                Mistake(
                    lambda: on_cars(pe.Polynomial(1)).leverage_.max(),
                    "This is for a straight line. Add the square.",
                ),
                Mistake(3 / 392, "This is the mean leverage. Find the largest."),
            ],
        ),
        Value(
            "tied_edf",
            lambda: on_cars(pe.KNN(1)).edf_,
            mistakes=[
                Mistake(
                    392,
                    "That is n/k, for distinct values. What weight does a tied car give itself?",
                ),
                Mistake(1, "This is k. Add up the leverages."),
            ],
        ),
    ),
]
