"""Checks for the exercises on thresholds and ROC curves."""

from math import comb

import numpy as np

import prederr as pe
from prederr.course import Close, Exercise, Function, Mistake, MonteCarlo, Value

RISING = "Your thresholds rise. `np.unique` and `np.sort` put the lowest score first."


def points(y, score, flag=np.greater_equal):
    flagged = flag(score, np.append(np.inf, np.unique(score)[::-1])[:, None])
    return flagged[:, y == 0].mean(axis=1), flagged[:, y == 1].mean(axis=1)


def over_all_rows(y, score):
    fpr, tpr = points(y, score)
    return fpr * np.mean(y == 0), tpr * np.mean(y == 1)


def indexed_by_y(y, score):
    flagged = score >= np.append(np.inf, np.unique(score)[::-1])[:, None]
    return flagged[:, ~y].mean(axis=1), flagged[:, y].mean(axis=1)


def tied_scores(rng):
    y = rng.permutation(np.arange(13) < rng.integers(3, 7)).astype(int)
    return y, (rng.integers(1, 7, size=13) + 2 * y) / 10


FPR, TPR = np.array([0.01, 0.10, 0.40]), np.array([0.40, 0.80, 0.98])
COSTS = 45 * 0.02 * (1 - TPR) + 5 * 0.98 * FPR


def mean_best_gap(m):
    """The largest J is at least k/m with chance C(2m, m − k) / C(2m, m), by reflection."""
    return sum(comb(2 * m, m - k) for k in range(1, m + 1)) / comb(2 * m, m) / m


def mean_best_absolute_gap(m):
    """The same in either direction, where the reflections alternate in sign."""
    tails = (
        (-1) ** (j + 1) * 2 * comb(2 * m, m - j * k)
        for k in range(1, m + 1)
        for j in range(1, m // k + 1)
    )
    return sum(tails) / comb(2 * m, m) / m


def gap_se(m, reps, seed):
    """Upper bounds: the two values of J have variances below 0.22/m and 0.5/m."""
    return np.sqrt(np.array([0.22, 0.5]) / m / reps)


WOMEN = pe.datasets.pima()[1]
ILL, WELL = (WOMEN[WOMEN["type"] == answer] for answer in ["Yes", "No"])
LEAD = np.subtract.outer(ILL["npreg"].to_numpy(), WELL["npreg"].to_numpy())
WON, TIED = np.mean(LEAD > 0), np.mean(LEAD == 0)
GLUCOSE = pe.roc(WOMEN["type"], WOMEN["glu"], positive="Yes")


exercises = [
    Exercise(
        "eight_patients",
        Value(
            "point",
            (3 / 5, 1.0),
            mistakes=[
                Mistake((1 / 5, 2 / 3), "A score equal to the threshold is flagged too."),
                Mistake(
                    (2 / 5, 1.0), "This is the TNR. The FPR counts the healthy who are flagged."
                ),
                Mistake((1.0, 3 / 5), "The order is (FPR, TPR): across first, then up."),
                Mistake(
                    (3 / 6, 1.0),
                    "You divided the false positives by the number flagged, which gives the FDR. "
                    "The FPR is a share of the healthy.",
                ),
            ],
        ),
        Value(
            "auc",
            12 / 15,
            mistakes=[
                Mistake(11 / 15, "You counted tied pairs as losses. A coin would win some."),
                Mistake(13 / 15, "You counted tied pairs as wins. A coin would lose some."),
                Mistake(11 / 13, "You left out the tied pairs. Every pair counts."),
                Mistake(3 / 15, "This is the area above the curve. The ill are the positives."),
            ],
        ),
    ),
    Exercise(
        "curve",
        Function(
            "roc_points",
            points,
            inputs=tied_scores,
            cases=[(np.array([1, 0, 1, 0, 0]), np.array([2.5, -1.0, -1.0, 0.0, -3.0]))],
            forbid=["prederr.roc", "sklearn.metrics"],
            points=2,
            mistakes=[
                Mistake(
                    lambda y, score: points(y, score, np.greater),
                    "Your curve never reaches (1, 1). Is a score equal to the threshold flagged?",
                ),
                Mistake(
                    lambda y, score: points(y, score)[::-1],
                    "The two arrays have changed places. Return the rate among negatives first.",
                ),
                Mistake(
                    lambda y, score: tuple(rate[1:] for rate in points(y, score)),
                    "The first point is missing: the one at which nobody is flagged.",
                ),
                Mistake(
                    indexed_by_y,
                    "`y` holds integers, so `score[y]` and `score[~y]` pick cases by position. "
                    "Select a class with a comparison, such as `y == 1`.",
                ),
                Mistake(
                    lambda y, score: np.flip(points(y, score), axis=1),
                    RISING,
                ),
                Mistake(
                    lambda y, score: np.roll(np.flip(points(y, score), axis=1), 1, axis=1),
                    RISING,
                ),
                Mistake(
                    over_all_rows,
                    "You divided by the number of all cases. Each rate is a share of one class.",
                ),
                Mistake(
                    lambda y, score: np.zeros((2, len(y) + 1)),
                    "You have a point for each row. Cases with the same score cross the "
                    "threshold together.",
                    # Tied rows can come in any order, so we go by the number of points alone.
                    compare=Close(atol=1),
                ),
            ],
        ),
    ),
    Exercise(
        "faulty_parts",
        Value(
            "threshold",
            5 / 50,
            mistakes=[
                Mistake(
                    45 / 50,
                    "The costs have changed places. When a false negative costs more, should "
                    "you need more evidence to pull a part, or less?",
                ),
                Mistake(5 / 45, "These are the odds at the threshold. Give the probability."),
                Mistake(0.5, "One half is cheapest only when the two mistakes cost the same."),
            ],
        ),
        Value(
            "costs",
            COSTS,
            also=[dict(zip("ABC", COSTS, strict=True))],
            mistakes=[
                Mistake(
                    45 * 0.02 * (1 - TPR) + 5 * FPR,
                    "You applied the FPR to all the parts. It applies only to the good ones.",
                ),
                Mistake(
                    45 * (1 - TPR) + 5 * FPR,
                    "Each rate is a share of one class, and the classes are not equally common. "
                    "Bring in the prevalence.",
                ),
                Mistake(
                    45 * 0.02 * TPR + 5 * 0.98 * FPR,
                    "You charged for the faults that are found. Only false negatives cost.",
                ),
                Mistake(
                    5 * 0.02 * (1 - TPR) + 45 * 0.98 * FPR,
                    "The costs have changed places. Shipping a faulty part is a false negative.",
                ),
            ],
        ),
    ),
    Exercise(
        "noise",
        Function(
            "best_gap",
            lambda m, reps, seed: (mean_best_gap(m), 0.0),
            inputs=lambda rng: (int(rng.integers(10, 31)), 600, int(rng.integers(10**6))),
            compare=MonteCarlo(gap_se),
            trials=2,
            points=2,
            mistakes=[
                Mistake(
                    lambda m, *_: (mean_best_gap(m), mean_best_gap(m)),
                    "Your second J is as large as the first. Step 3 needs new cases, and must "
                    "keep the threshold from step 2 without searching again.",
                ),
                Mistake(
                    lambda m, *_: (0.0, 0.0),
                    "Your first J is that of a threshold that was not tuned on these cases. "
                    "Take the largest J within each repetition, and only then average.",
                ),
                Mistake(
                    lambda m, *_: (mean_best_absolute_gap(m), 0.0),
                    "You took the largest absolute value of J. Keep the sign of TPR − FPR.",
                ),
            ],
        ),
    ),
    Exercise(
        "clinic",
        Value(
            "pregnancies_auc",
            WON + TIED / 2,
            mistakes=[
                Mistake(WON, "You counted a tied pair as lost."),
                Mistake(WON + TIED, "You counted a tied pair as won."),
                Mistake(1 - WON - TIED / 2, "You took the healthy women as the positives."),
            ],
        ),
        Value(
            "affordable_tpr",
            GLUCOSE.tpr[GLUCOSE.fpr <= 0.1].max(),
            mistakes=[
                Mistake(
                    GLUCOSE.tpr[GLUCOSE.fpr <= 0.9].max(),
                    "This holds the specificity, not the false positive rate, to 10%.",
                ),
                Mistake(
                    np.mean(ILL["glu"] >= WOMEN["glu"].quantile(0.9)),
                    "This flags 10% of all the women. The limit is on the healthy ones.",
                ),
            ],
        ),
    ),
]
