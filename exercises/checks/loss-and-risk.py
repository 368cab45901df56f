"""Checks for the exercises on loss and risk."""

import numpy as np
from scipy.special import xlogy

import prederr as pe
from prederr.course import Close, Exercise, Function, Mistake, MonteCarlo, Satisfies, Value


def cross_entropies(y, q):
    return -xlogy(y, q) - xlogy(1 - y, 1 - q)


def as_typed(y, q):
    return -np.mean(y * np.log(q) + (1 - y) * np.log(1 - q))


def forecasts(rng):
    n = rng.integers(6, 15)
    return rng.permutation(np.arange(n) % 2), rng.uniform(0.05, 0.95, n)


def right_but_finite(got, _, y, q):
    """Whether an answer is what clipping the forecasts gives, by any small amount."""
    right = cross_entropies(y, q).mean()
    return np.isclose(got, right, atol=1e-3) if np.isfinite(right) else 1 < got < np.inf


def errors(training, generalization):
    """The two mean errors, from their multiples of the noise variance at size n."""
    return lambda n, sigma, *_: sigma**2 * np.array([training(n), generalization(n)])


def errors_se(n, sigma, reps, seed):
    """The widest that a right answer has: one new response for each training set."""
    return sigma**2 * np.sqrt(2 / reps) * np.array([np.sqrt(n - 1) / n, 1 + 1 / n])


LEAST_RISK = "This is the least risk. Give the prediction that achieves it."

PRICES = pe.datasets.ames()["SalePrice"].to_numpy()
KNOWN, UNSEEN = PRICES[::2], PRICES[1::2]
BY_MEAN, BY_MEDIAN = abs(UNSEEN - KNOWN.mean()), abs(UNSEEN - np.median(KNOWN))
ROOT_M = np.sqrt(len(UNSEEN))


def house_error(name, price):
    return Value(
        name,
        np.mean(abs(UNSEEN - price)),
        mistakes=[
            Mistake(
                np.mean(abs(KNOWN - price)), "This is the training error. Score the unseen homes."
            ),
            Mistake(np.mean((UNSEEN - price) ** 2), "This is the error under squared loss."),
            Mistake(
                np.mean(UNSEEN - price),
                "Errors of opposite signs have cancelled. Take their sizes.",
            ),
            Mistake(
                np.median(abs(UNSEEN - price)),
                "A test error is the mean of the losses, whatever the loss.",
            ),
        ],
    )


exercises = [
    Exercise(
        "cakes",
        Value(
            "best_squared",
            2.6,
            mistakes=[
                Mistake(22 / 6, "This counts the six demands equally. Some are likelier."),
                Mistake(
                    3,
                    "This is the mode, or a rounded answer. A prediction need not be a value "
                    "that can occur.",
                ),
                Mistake(5.94, LEAST_RISK),
                Mistake(2, "This is the median. Squared loss cares how far away the 12 is."),
            ],
        ),
        Value(
            "best_absolute",
            2,
            mistakes=[
                Mistake(2.5, "This is the middle of the list. Add up the probabilities instead."),
                Mistake(1.4, LEAST_RISK),
                Mistake(2.6, "This is the mean, which suits squared loss."),
                Mistake(3, "This is the mode, which suits 0-1 loss."),
            ],
        ),
        Value(
            "bake",
            4,
            mistakes=[
                Mistake(1, "You have swapped the costs. Baking too few is the costlier mistake."),
                Mistake(3, "This is the likeliest demand. Would one more cake pay on average?"),
                Mistake(2, "The median is best only when the two mistakes cost the same."),
                Mistake(12, "She would never run out, but the unsold cakes cost more than that."),
            ],
        ),
    ),
    Exercise(
        "bayes",
        Value(
            "bayes_risk",
            0.10,
            mistakes=[
                Mistake(0.14, "This counts the three senders equally. Weight each by its share."),
                Mistake(0.42, "You added the three senders' risks. Weight each by its share."),
                Mistake(
                    0.90, "This is how often the Bayes classifier is right. Risk counts its errors."
                ),
                Mistake(
                    0.34,
                    "This is the share of spam. The filter may treat each sender differently.",
                ),
                Mistake(
                    0.0788,
                    "This is the Bayes risk under squared loss. Under 0-1 loss the filter must "
                    "name a class.",
                ),
            ],
        ),
        Value(
            "blind_risk",
            0.34,
            mistakes=[
                Mistake(0.66, "This is the risk of blocking everything. Try the other choice."),
                Mistake(0.5, "This is the risk of tossing a coin. One class is the commoner."),
                Mistake(1.22 / 3, "This counts the three senders equally. Weight by the shares."),
            ],
        ),
    ),
    Exercise(
        "cross_entropy",
        Function(
            "cross_entropy",
            lambda y, q: cross_entropies(y, q).mean(),
            inputs=forecasts,
            cases=[
                (np.array([1, 0, 1]), np.array([1.0, 0.0, 0.5])),
                (np.array([1, 0]), np.array([0.0, 0.2])),
            ],
            forbid=["prederr.metrics.losses", "sklearn.metrics"],
            points=2,
            mistakes=[
                Mistake(
                    lambda y, q: -cross_entropies(y, q).mean(),
                    "This is the mean log-likelihood, which is larger for better forecasts. "
                    "A loss goes the other way.",
                ),
                Mistake(
                    as_typed,
                    "This is right until a certain forecast comes true. Then it multiplies 0 by "
                    "the log of 0, which gives NaN. Each case needs only one of the two terms.",
                ),
                Mistake(
                    lambda y, q: -as_typed(y, q),
                    "Check the sign: a loss should be smaller for better forecasts. Then see what "
                    "happens when a certain forecast comes true.",
                ),
                Mistake(
                    lambda y, q: -np.mean(y * np.log(q)),
                    "This charges nothing when the response is 0, so always forecasting 1 would "
                    "look perfect.",
                ),
                Mistake(
                    lambda y, q: cross_entropies(y, q).sum(),
                    "This is the total, which grows with the number of cases.",
                ),
                Mistake(
                    lambda y, q: cross_entropies(y, np.clip(q, 1e-15, 1 - 1e-15)).mean(),
                    "You have moved the forecasts away from 0 and 1. A certain forecast that "
                    "fails should not get off with a finite loss.",
                    compare=Satisfies(right_but_finite),
                ),
            ],
        ),
    ),
    Exercise(
        "errors",
        Function(
            "errors_of_mean",
            errors(lambda n: 1 - 1 / n, lambda n: 1 + 1 / n),
            inputs=lambda rng: (
                int(rng.integers(3, 7)),
                float(rng.uniform(1.5, 3)),
                40_000,
                int(rng.integers(10**6)),
            ),
            trials=3,
            compare=MonteCarlo(errors_se),
            points=2,
            mistakes=[
                Mistake(
                    errors(lambda n: 1, lambda n: 1 + 1 / n),
                    "Your training error is too high. It is the plain mean of the `n` losses of "
                    "the fitted mean: do not divide by `n - 1`, or measure from the true mean.",
                ),
                Mistake(
                    errors(lambda n: 1 - 1 / n, lambda n: 1 / n),
                    "Your second number compares the fit with the true mean. A new response has "
                    "noise of its own.",
                ),
                Mistake(
                    errors(lambda n: 1 - 1 / n, lambda n: 1),
                    "Your second number is the Bayes risk. Predict with the training set's mean, "
                    "which is not quite the true one.",
                ),
                Mistake(
                    errors(lambda n: 1 - 1 / n, lambda n: 1 - 1 / n),
                    "Both numbers are training errors. The second needs responses that played no "
                    "part in the mean that predicts them.",
                ),
                Mistake(
                    errors(lambda n: 1, lambda n: 1),
                    "Both numbers are the Bayes risk. Each training set is a row, and needs a "
                    "mean of its own: check your `axis`.",
                ),
                Mistake(
                    errors(lambda n: 1 + 1 / n, lambda n: 1 - 1 / n),
                    "The two numbers have changed places. Return the training error first.",
                    compare=Close(rtol=0.04),
                ),
                Mistake(
                    lambda n, sigma, *_: sigma**4 * np.array([1 - 1 / n, 1 + 1 / n]),
                    "`rng.normal` takes the standard deviation, not the variance.",
                    compare=Close(rtol=0.04),
                ),
            ],
        ),
    ),
    Exercise(
        "houses",
        house_error("error_of_mean", KNOWN.mean()),
        house_error("error_of_median", np.median(KNOWN)),
        Value(
            "gap_se",
            np.std(BY_MEAN - BY_MEDIAN, ddof=1) / ROOT_M,
            also=[np.std(BY_MEAN - BY_MEDIAN) / ROOT_M],
            mistakes=[
                Mistake(
                    np.hypot(BY_MEAN.std(), BY_MEDIAN.std()) / ROOT_M,
                    "This takes the two errors as independent. They come from the same homes, so "
                    "subtract home by home.",
                ),
                Mistake(
                    np.std(BY_MEAN - BY_MEDIAN),
                    "This is the spread of one home's difference. We want that of their mean.",
                ),
            ],
        ),
    ),
]
