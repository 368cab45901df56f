"""Checks for the exercises on prediction intervals, subgroups and shift."""

import math
from functools import cache

import numpy as np

import prederr as pe
from prederr.course import Close, Exercise, Function, Mistake, Value


@cache
def car_scores():
    weight, mpg = pe.datasets.auto()[["weight", "mpg"]].to_numpy().T
    spare = np.arange(len(mpg)) % 27 == 0
    line = np.polyfit(weight[~spare], mpg[~spare], 1)
    return np.sort(abs(mpg - np.polyval(line, weight))[spare])


@cache
def homes():
    sales = pe.datasets.ames()
    facts = np.column_stack(
        [np.ones(len(sales)), sales[["Overall Qual", "Year Built", "Gr Liv Area"]]]
    )
    price = sales["SalePrice"].to_numpy()
    fitted = np.exp(facts @ np.linalg.lstsq(facts[::3], np.log(price[::3]))[0])
    return sales.assign(fitted=fitted, loss=100 * abs(fitted - price) / price)


def some_homes(rng):
    """Sizes at which rounding up level × m, or rounding down level × (m + 1), is one short."""
    m, level = [(30, 0.9), (45, 0.8), (60, 0.95)][rng.integers(3)]
    rows = homes().sample(m + 4, random_state=rng)
    y, fitted, area = rows[["SalePrice", "fitted", "Gr Liv Area"]].to_numpy().T
    return y[:m], fitted[:m], area[:m] / 1000, fitted[m:], area[m:] / 1000, level


def ranked(scores, j):
    return np.sort(scores)[j - 1] if j <= len(scores) else np.inf


def conformal_quantile(scores, level):
    return ranked(scores, math.ceil(round(level * (len(scores) + 1), 9)))


def conformal(quantile=conformal_quantile, size=abs, divide=True, multiply=True):
    def ends(y, fitted, scale, new_fitted, new_scale, level):
        reach = quantile(size(y - fitted) / (scale if divide else 1), level)
        reach = reach * (new_scale if multiply else 1)
        return new_fitted - reach, new_fitted + reach

    return ends


def five_rows(level):
    y, scale = np.array([3.0, -1, 4, 1, -5]), np.array([1.0, 2, 1, 4, 2])
    return y, np.zeros(5), scale, np.array([10.0, 20]), np.array([1.0, 3]), level


def places(part, fewest=1):
    """Each neighbourhood's mean loss in the audit (part 1) or the follow-up (part 2)."""
    losses = homes().iloc[part::3].groupby("Neighborhood")["loss"]
    return losses.mean()[losses.size() >= fewest]


def worst():
    return places(1, fewest=10).idxmax()


@cache
def age_groups():
    return np.digitize(pe.datasets.pima()[1]["age"], [30, 45])


def clinic(rng):
    group = age_groups()
    return rng.beta(1 + group, 5), group, rng.dirichlet([2, 4, 8])


def weighted(weight):
    def risk(losses, group, new_shares):
        return np.mean(weight(new_shares, np.bincount(group) / len(group))[group] * losses)

    return risk


@cache
def marks(seen):
    from scipy.spatial.distance import cdist
    from sklearn.datasets import load_digits

    images, digit = load_digits(return_X_y=True)
    nearest = cdist(images[1000:], images[:seen], "sqeuclidean").argmin(axis=1)
    return (digit[nearest] == digit[1000:]).astype(int)


def se(values):
    return np.std(values, ddof=1) / np.sqrt(len(values))


exercises = [
    Exercise(
        "by-hand",
        Value(
            "half_width",
            lambda: car_scores()[12],
            mistakes=[
                Mistake(lambda: car_scores()[11], "Count the new car too, and then round up."),
                Mistake(lambda: car_scores()[13], "One place too far. Python counts from 0."),
                Mistake(
                    lambda: np.quantile(car_scores(), 0.8),
                    "This is the plain quantile. The half-width is one of the scores.",
                ),
            ],
        ),
        Value(
            "coverage",
            13 / 16,
            mistakes=[
                Mistake(0.8, "That is the least that is promised. Rounding up adds a little."),
                Mistake(13 / 15, "The new car's score can take any of m + 1 places."),
            ],
        ),
        Value(
            "fewest",
            99,
            mistakes=[Mistake(100, "That is enough, but so is fewer. Count the new car too.")],
        ),
    ),
    Exercise(
        "scaled",
        Function(
            "conformal",
            conformal(),
            inputs=some_homes,
            cases=[five_rows(0.5), five_rows(0.8), five_rows(0.9)],
            points=3,
            mistakes=[
                Mistake(
                    conformal(np.quantile),
                    "The plain quantile covers too seldom. Take one of the sorted scores.",
                ),
                Mistake(
                    conformal(lambda d, level: ranked(d, math.ceil(level * len(d)))),
                    "Your rank leaves out the new case. Use m + 1.",
                ),
                Mistake(
                    conformal(lambda d, level: min(conformal_quantile(d, level), d.max())),
                    "With too few rows, even the largest score does not reach the level.",
                ),
                Mistake(conformal(size=np.positive), "Take the absolute value of each residual."),
                Mistake(
                    conformal(multiply=False),
                    "Your half-width is still in units of the scale. Multiply by the new row's.",
                ),
                Mistake(
                    conformal(divide=False), "Divide each calibration residual by its own scale."
                ),
                Mistake(
                    conformal(divide=False, multiply=False),
                    "Every row gets the same width. Use the scales.",
                ),
            ],
        ),
    ),
    Exercise(
        "worst",
        Value(
            "worst",
            worst,
            mistakes=[
                Mistake(
                    lambda: places(1, fewest=10).idxmin(),
                    "That is where the model does best. A large loss is bad.",
                ),
                Mistake(
                    lambda: homes().iloc[1::3].groupby("Neighborhood")["loss"].sum().idxmax(),
                    "That one has the largest total, because it has many houses. Take the mean.",
                ),
            ],
        ),
        Value(
            "in_audit",
            lambda: places(1)[worst()],
            mistakes=[
                Mistake(
                    lambda: homes()["loss"].iloc[1::3].mean(),
                    "This is the whole audit's mean. Keep that neighbourhood's houses.",
                ),
            ],
        ),
        Value(
            "in_follow_up",
            lambda: places(2)[worst()],
            mistakes=[
                Mistake(
                    lambda: homes()["loss"].iloc[2::3].mean(),
                    "This is the whole follow-up's mean. Keep the neighbourhood that you chose.",
                ),
            ],
        ),
    ),
    Exercise(
        "clinic",
        Function(
            "shifted_risk",
            weighted(lambda new, old: new / old),
            inputs=clinic,
            points=2,
            mistakes=[
                Mistake(
                    weighted(lambda new, old: old / new),
                    "The ratio is upside down. A group that becomes commoner should count more.",
                ),
                Mistake(
                    weighted(lambda new, old: new),
                    "A large group already has many rows. Divide by its old share.",
                ),
                Mistake(
                    weighted(lambda new, old: new / (new @ old)),
                    "You weight each row by its group's new share, so large groups count twice.",
                ),
                Mistake(weighted(lambda new, old: old / old), "This is the old population's risk."),
            ],
        ),
        Value(
            "oldest_weight",
            lambda: 0.6 / np.mean(age_groups() == 2),
            mistakes=[
                Mistake(0.6, "That is the new share. Compare it with the old."),
                Mistake(lambda: np.mean(age_groups() == 2) / 0.6, "Put the new share on top."),
            ],
        ),
    ),
    Exercise(
        "leaderboard",
        Value(
            "lead_se",
            lambda: se(marks(1000) - marks(300)),
            compare=Close(rtol=5e-3),  # the variance may be over m or m - 1
            mistakes=[
                Mistake(
                    lambda: np.hypot(se(marks(1000)), se(marks(300))),
                    "This treats the two scores as independent. Subtract image by image.",
                ),
                Mistake(
                    lambda: np.std(marks(1000) - marks(300), ddof=1),
                    "This is the spread of one difference. The lead is a mean of many.",
                ),
            ],
        ),
        Value(
            "unseen",
            0.8,
            mistakes=[
                Mistake(0.48, "That is a share of all the questions. Divide by the unseen share."),
                Mistake(0.88 * 0.6, "The memorised questions were all right, not 88% right."),
            ],
        ),
    ),
]
