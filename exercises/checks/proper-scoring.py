"""Checks for the exercises on proper scoring rules."""

import numpy as np

import prederr as pe
from prederr.course import Close, Exercise, Figures, Function, Mistake, MonteCarlo, Value

RAIN, FORECAST = np.array([1, 0, 1, 0]), np.array([0.8, 0.3, 0.6, 0.99])
GIVEN = np.where(RAIN, FORECAST, 1 - FORECAST)


def cube_forecast(eta):
    return np.sqrt(eta) / (np.sqrt(eta) + np.sqrt(1 - eta))


def cube_loss(eta):
    q = cube_forecast(eta)
    return eta * (1 - q) ** 3 + (1 - eta) * q**3


def parts(y, q, weighted=True, spread_of_forecasts=False, ddof=0, pi=None):
    forecast, group, sizes = np.unique(q, return_inverse=True, return_counts=True)
    observed = np.bincount(group, y) / sizes
    weights = sizes if weighted else None
    heights = forecast if spread_of_forecasts else observed
    pi = y.mean() if pi is None else pi
    return (
        np.average((forecast - observed) ** 2, weights=weights),
        np.average((heights - pi) ** 2, weights=weights),
        pi * (1 - pi) * len(y) / (len(y) - ddof),
    )


def unequal_groups(rng):
    values = rng.choice(np.arange(1, 20) / 20, size=4, replace=False)
    q = rng.permutation(np.repeat(values, [3, 6, 10, 17]))
    return rng.binomial(1, 0.2 + 0.5 * q), q


def audit(rng):
    forecasts = np.sort(rng.choice(np.arange(1, 10) / 10, size=4, replace=False))
    return forecasts, int(rng.integers(5, 16)), 1000, int(rng.integers(10**6))


def noise(forecasts, days, *_):
    return np.mean(forecasts * (1 - forecasts)) / days


def noise_se(forecasts, days, reps, seed):
    """From the second and fourth central moments of a binomial share."""
    v = forecasts * (1 - forecasts)
    variances = 2 * (v / days) ** 2 + v * (1 - 6 * v) / days**3
    return np.sqrt(variances.sum() / reps) / len(forecasts)


EARLIER, WOMEN = pe.datasets.pima()
DIABETIC, NURSE = (WOMEN["type"] == "Yes").to_numpy(), WOMEN["glu"].to_numpy() / 200
BASE_RATE = np.mean(EARLIER["type"] == "Yes")


def pima_brier(name, q, *mistakes):
    return Value(
        name,
        pe.losses.brier(DIABETIC, q).mean(),
        compare=Figures(4),  # the two sets' rates give the same score to three
        mistakes=[
            Mistake(np.mean(abs(DIABETIC - q)), "This is the absolute error. Square each error."),
            Mistake(
                np.mean((~DIABETIC - q) ** 2), "The forecast is of diabetes, so code that as 1."
            ),
            *mistakes,
        ],
    )


exercises = [
    Exercise(
        "four_days",
        Value(
            "brier",
            np.mean((1 - GIVEN) ** 2),
            mistakes=[
                Mistake(np.sum((1 - GIVEN) ** 2), "This is the total. Give the mean for a day."),
                Mistake(np.mean(1 - GIVEN), "This is the absolute error. Square each error."),
                Mistake(
                    2 * np.mean((1 - GIVEN) ** 2),
                    "You added the errors for rain and for dry. The book counts one of them.",
                ),
            ],
        ),
        Value(
            "log_loss",
            np.mean(-np.log(GIVEN)),
            mistakes=[
                Mistake(
                    np.mean(np.log(GIVEN)),
                    "This is the mean log-likelihood. A loss is higher when the forecast is worse.",
                ),
                Mistake(
                    np.mean(-RAIN * np.log(FORECAST)),
                    "The dry days count too. What probability did she give to staying dry?",
                ),
                Mistake(
                    np.mean(-np.log(FORECAST)),
                    "You scored every day as rainy. Use the probability of what happened.",
                ),
                Mistake(np.mean(-np.log10(GIVEN)), "These logarithms are to base 10, not base e."),
                Mistake(np.sum(-np.log(GIVEN)), "You added the four losses. Give their mean."),
            ],
        ),
    ),
    Exercise(
        "cube",
        Function(
            "best_forecast",
            cube_forecast,
            inputs=lambda rng: float(rng.uniform(0.05, 0.95)),
            cases=[(0.1,), (0.8,)],
            compare=Close(rtol=0, atol=0.002),
            points=2,
            mistakes=[
                Mistake(
                    lambda eta: eta,
                    "The truth is best only under a proper rule. Write down the expected loss "
                    "of this one, and minimise it.",
                ),
                Mistake(cube_loss, "This is the least expected loss. Return the forecast."),
                Mistake(
                    lambda eta: cube_forecast(1 - eta),
                    "Your forecast falls as the true probability rises. Which of the two losses "
                    "is paid with probability `eta`?",
                ),
            ],
        ),
    ),
    Exercise(
        "split",
        Function(
            "brier_parts",
            parts,
            inputs=unequal_groups,
            forbid=["prederr.calibration"],
            points=2,
            mistakes=[
                Mistake(
                    lambda y, q: parts(y, q, weighted=False),
                    "You gave every group the same weight. A group with more cases counts more.",
                ),
                Mistake(
                    lambda y, q: parts(y, q, spread_of_forecasts=True),
                    "Your resolution is the spread of the forecasts, which exaggeration would "
                    "raise. It should measure how much the groups really differ.",
                ),
                Mistake(
                    lambda y, q: np.multiply(parts(y, q), [1, -1, 1]),
                    "The resolution is a mean of squares. The minus sign belongs to the theorem.",
                ),
                Mistake(
                    lambda y, q: parts(y, q, pi=q.mean()),
                    "You took the mean forecast for the prevalence, which is a share of outcomes.",
                ),
                Mistake(
                    lambda y, q: parts(y, q, ddof=1),
                    "Your uncertainty divides by one less than the number of cases. Treat the "
                    "cases as the whole population.",
                ),
            ],
        ),
    ),
    Exercise(
        "audit",
        Function(
            "mean_reliability",
            noise,
            inputs=audit,
            compare=MonteCarlo(noise_se),
            trials=3,
            points=2,
            mistakes=[
                Mistake(
                    lambda *_: 0.0,
                    "This is the population's reliability. An auditor sees one repetition: "
                    "square each observed share's distance from its forecast, then average.",
                ),
                Mistake(
                    lambda forecasts, *_: noise(forecasts, 1),
                    "This is the Brier score. Compare each forecast with its group's share of "
                    "rainy days, and not with single days.",
                    compare=Close(rtol=0.1),
                ),
                Mistake(
                    lambda forecasts, days, *_: len(forecasts) * noise(forecasts, days),
                    "You added up the groups. Weight each by its share of the days.",
                    compare=Close(rtol=0.15),
                ),
            ],
        ),
    ),
    Exercise(
        "nurse",
        pima_brier("nurse_brier", NURSE),
        pima_brier(
            "base_brier",
            BASE_RATE,
            Mistake(
                BASE_RATE * (1 - BASE_RATE),
                "This is the score on the training set. Score the test set.",
            ),
            Mistake(DIABETIC.var(), "This forecasts the test set's own rate, which nobody knew."),
        ),
        Value(
            "nurse_auc",
            pe.roc(DIABETIC, NURSE).auc,
            mistakes=[
                Mistake(
                    pe.roc(DIABETIC, NURSE >= 0.5).auc,
                    "You cut the forecasts at one half first. The AUC uses their whole order.",
                ),
            ],
        ),
    ),
]
