"""Checks for the exercises on model complexity."""

import numpy as np
from scipy.linalg import null_space
from scipy.stats import binom

from prederr.course import (
    Close,
    Exercise,
    Function,
    Mistake,
    MonteCarlo,
    Satisfies,
    Unordered,
    Value,
)

BEST = "This class has the least test error of the three. Compare the other two with it."
SWAPPED = "You have the two the wrong way round. A class underfits when it is too simple."
FLOOR = "Look at each class's mean training error. Can its best rule have a risk below that?"


def wide_risk(n, signal=4):
    return 1 + signal * (1 - n / 50) + n / (49 - n)


def risk(name, n):
    return Value(
        name,
        wide_risk(n),
        mistakes=[
            Mistake(1 + 50 / (n - 51), "That formula needs more cases than predictors."),
            Mistake(wide_risk(n) - 1, "You left out the noise in the new response."),
            Mistake(wide_risk(n, 2), "The unseen signal depends on the squared length of beta."),
            Mistake(wide_risk(n, 0), "You left out the signal that so few rows cannot reveal."),
            Mistake(
                1 + 4 * (1 - n / 50) + n / (50 - n),
                "This is the limit for large n and p. Use the exact formula.",
            ),
        ],
    )


def descend(X, y, rate, steps):
    """The sum of the geometric series that the steps make, one singular direction at a time."""
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    return Vt.T @ ((1 - (1 - rate * d**2) ** steps) / d * (U.T @ y))


def wide(rng):
    n = rng.integers(3, 7)
    return rng.normal(size=(n, n + rng.integers(2, 6))), rng.normal(size=n)


def first_columns(X, y):
    return np.pad(np.linalg.solve(X[:, : len(y)], y), (0, X.shape[1] - len(y)))


def majority(prevalence, n, *_):
    """The exact mean training error and mean generalization error of the majority vote."""
    ones = np.arange(n + 1)
    chances = binom.pmf(ones, n, prevalence)
    test = np.where(2 * ones > n, 1 - prevalence, prevalence)
    return np.array([chances @ np.minimum(ones, n - ones) / n, chances @ test])


exercises = [
    Exercise(
        "reading",
        Value("underfits", "small", mistakes=[Mistake("medium", BEST), Mistake("large", SWAPPED)]),
        Value("overfits", "large", mistakes=[Mistake("medium", BEST), Mistake("small", SWAPPED)]),
        Value(
            "medium_floor",
            5.2,
            mistakes=[
                Mistake(
                    6.4, "The best rule's risk is at most this. The team asks for a lower bound."
                ),
                Mistake(5.8, "The best rule is between the errors, but need not be halfway."),
                Mistake(1.2, "This is the most that the team could gain. Where would that end?"),
                Mistake(2.9, "This bound belongs to the large class. The medium one has its own."),
            ],
        ),
        Value(
            "might_succeed",
            ["large"],
            compare=Unordered(),
            mistakes=[
                Mistake(["medium"], f"The best class today need not be the best later. {FLOOR}"),
                Mistake([], f"None is there yet, but more data lowers the test error. {FLOOR}"),
                Mistake(["medium", "large"], FLOOR),
                Mistake(["small", "medium", "large"], f"More data cannot remove bias. {FLOOR}"),
            ],
        ),
    ),
    Exercise(
        "more-data",
        risk("risk_30", 30),
        risk("risk_45", 45),
        Value(
            "break_even",
            next(n for n in range(52, 500) if 1 + 50 / (n - 51) < wide_risk(30)),
            compare=Close(),
            mistakes=[
                Mistake(66, "Not quite. Put this n into the exact formula, and compare."),
                Mistake(
                    66.73,
                    "The two risks are equal here, but n must be a whole number.",
                    Close(rtol=2e-3),
                ),
                Mistake(68, "This n is enough, but so is a smaller one."),
                Mistake(56, "This beats the risk with 45 cases. Compare with the risk with 30."),
                Mistake(52, "The risk is finite again here, but it is still very large."),
            ],
        ),
    ),
    Exercise(
        "descent",
        Function(
            "descend",
            descend,
            inputs=lambda rng: (*wide(rng), 0.01, int(rng.integers(3, 12))),
            mistakes=[
                Mistake(
                    lambda X, y, rate, steps: descend(X, y, -rate, steps),
                    "You are climbing: the training error grows. Check the sign of the step.",
                ),
                Mistake(
                    lambda X, y, rate, steps: descend(X, y, rate / len(y), steps),
                    "You divided the step by n. Use the update exactly as it is given.",
                ),
                Mistake(
                    lambda X, y, rate, steps: descend(X, y, rate, steps - 1),
                    "You stopped one step short.",
                ),
                Mistake(
                    lambda X, y, rate, steps: steps * rate * X.T @ y,
                    "All your steps are the same. Work out the residuals again after each one.",
                ),
            ],
        ),
        Function(
            "minimum_norm",
            lambda X, y: np.linalg.pinv(X) @ y,
            inputs=wide,
            forbid=[
                "numpy.linalg.pinv",
                "numpy.linalg.lstsq",
                "scipy.linalg.pinv",
                "scipy.linalg.lstsq",
                "prederr.LeastSquares",
                "prederr.Ridge",
                "sklearn.linear_model",
            ],
            mistakes=[
                Mistake(
                    first_columns,
                    "This interpolates with the first n columns alone. Sharing the work among "
                    "all the columns gives a shorter vector.",
                ),
                Mistake(
                    lambda X, y: np.linalg.pinv(X) @ y + null_space(X)[:, 0],
                    "This fits the responses exactly, but a shorter vector does too. With more "
                    "columns than rows, `X.T @ X` has no inverse: see the chapter's definition.",
                    Satisfies(lambda b, _, X, y: np.allclose(X @ b, y)),
                ),
                Mistake(
                    lambda X, y: np.linalg.solve(X @ X.T, y),
                    "This has one number for each row. They are the weights in a combination of "
                    "the rows of X, which you have still to form.",
                ),
            ],
        ),
    ),
    Exercise(
        "majority",
        Function(
            "majority_errors",
            majority,
            inputs=lambda rng: (
                round(rng.uniform(0.28, 0.38), 3),
                int(rng.choice([3, 5])),
                40_000,
                int(rng.integers(10**6)),
            ),
            trials=3,
            cases=[(0.7, 3, 40_000, 1)],
            # Wide enough for an answer that tests each fit on a single new case.
            compare=MonteCarlo(lambda prevalence, n, reps, seed: 0.5 / np.sqrt(reps)),
            points=2,
            mistakes=[
                Mistake(
                    lambda pi, n, *_: (majority(pi, n)[0], min(pi, 1 - pi)),
                    "Your second number is the risk of the best rule. Some training sets have "
                    "the wrong majority, and their rule does worse.",
                ),
                Mistake(
                    lambda pi, n, *_: (majority(pi, n)[0],) * 2,
                    "Your two errors agree. On new cases, keep the rule that the training set "
                    "chose: do not take a new vote, or reuse the training labels.",
                ),
                Mistake(
                    lambda pi, n, *_: (majority(pi, n)[0], 1 - majority(pi, n)[1]),
                    "Your second number is an accuracy. When is a rule that says 1 wrong?",
                ),
                Mistake(
                    lambda pi, n, *_: majority(pi, n) * [n, 1],
                    "Your first number counts the mistakes. The training error is their share.",
                    compare=Close(rtol=0.04),
                ),
                Mistake(
                    lambda *arguments: majority(*arguments)[::-1],
                    "Return the training error first.",
                ),
                Mistake(
                    lambda *arguments: 1 - majority(*arguments),
                    "These are the accuracies. An error is the share of wrong predictions.",
                ),
            ],
        ),
    ),
]
