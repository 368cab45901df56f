"""Checks for the exercises on the uncertainty of an estimate."""

from functools import cache

import numpy as np
from scipy import stats

from prederr.course import Close, Exercise, Function, Mistake, MonteCarlo, Satisfies, Value

A = np.array([12.1, 18.4, 9.7, 15.2, 21.0])
B = np.array([11.2, 16.5, 9.5, 13.6, 20.1])
GAIN, SPREAD = np.mean(A - B), np.std(A - B, ddof=1)
CORRECTION = np.sqrt(1 / 5 + 1 / 4)
UNCORRECTED = "This treats the folds as independent, but their fits share most of their rows."
DIVISOR = "The sample variance divides by K - 1. In numpy that is `ddof=1`."
NO_ROOT = "This is the squared standard error. Take its root."
NEGATIVE = (
    "One turn's estimate of the MSE can be negative. Keep it as it is: it balances the turns that "
    "are too large by chance."
)


def turns(rng):
    """Turns whose estimates of the MSE are positive on average, though the first is negative."""
    K, m = int(rng.integers(4, 7)), int(rng.integers(8, 13))
    count = K * int(rng.integers(2, 4))
    inner, outer = rng.uniform(2.5, 4, count), rng.uniform(0, 2, (count, m))
    inner[0] = outer[0].mean() + 0.05
    return inner, outer, K


def nested(noise, shrink=True, each=np.asarray):
    """The standard error, when `noise(outer)` comes off each squared difference."""

    def se(inner, outer, K):
        mse = np.mean(each((inner - outer.mean(axis=1)) ** 2 - noise(outer)))
        return np.sqrt(mse * (K - 1) / K if shrink else mse)

    return se


def variance_of_mean(outer):
    return stats.sem(outer, axis=1) ** 2


# Leave-one-out is n s²/(n − 1) and the fit's error is σ² + ȳ², so their moments follow from the
# variance and the fourth cumulant of the uniform distribution.
VARIANCE, CUMULANT = 1 / 3, -2 / 15


def variance_of_s2(n):
    return CUMULANT / n + 2 * VARIANCE**2 / (n - 1)


def luck(n, *_):
    variance_of_error = CUMULANT / n**3 + 2 * VARIANCE**2 / n**2
    return {
        "mean_cv": VARIANCE * n / (n - 1),
        "correlation": CUMULANT / n**2 / np.sqrt(variance_of_s2(n) * variance_of_error),
    }


def luck_se(n, reps, seed):
    return {"mean_cv": n / (n - 1) * np.sqrt(variance_of_s2(n) / reps), "correlation": reps**-0.5}


def differences(rng):
    return rng.normal(0.3, 1, size=(rng.integers(3, 5), rng.integers(5, 11)))


def corrected(variance, D):
    K = D.shape[1]
    return np.sqrt(variance * (1 / K + 1 / (K - 1)))


def within(D):
    return D.var(axis=1, ddof=1)


@cache
def visit_losses():
    from statsmodels.datasets import randhie

    people = randhie.load_pandas()
    X, y = np.column_stack([np.ones(len(people.exog)), people.exog]), people.endog.to_numpy()
    return (y - X @ np.linalg.lstsq(X, y)[0]) ** 2


def usual_coverage(spread=stats.sem):
    tests = visit_losses()[:20_100].reshape(100, 201)
    half = stats.t.ppf(0.975, 99) * spread(tests, axis=0)
    return np.mean(abs(tests.mean(axis=0) - visit_losses().mean()) <= half)


def rows_needed():
    return (20 * stats.variation(visit_losses())) ** 2


def upper_end(extra=np.max, sign=1):
    """Where Hall's cubic is −t, with a copy of the loss that `extra` picks."""

    def end(losses):
        more = losses if extra is None else np.append(losses, extra(losses))
        a, t = stats.skew(more) / np.sqrt(9 * len(more)), stats.t.ppf(0.975, len(losses) - 1)
        T = (np.cbrt(1 + 3 * a * (-sign * t - a / 2)) - 1) / a
        return more.mean() - T * stats.sem(more)

    return end


exercises = [
    Exercise(
        "paired",
        Value(
            "corrected_se",
            SPREAD * CORRECTION,
            mistakes=[
                Mistake(SPREAD / np.sqrt(5), UNCORRECTED),
                Mistake(
                    np.hypot(stats.sem(A), stats.sem(B)),
                    "This treats the two models' errors as unrelated. They were measured on the "
                    "same folds, so subtract first.",
                ),
                Mistake(np.std(A - B) * CORRECTION, DIVISOR),
                Mistake((SPREAD * CORRECTION) ** 2, NO_ROOT),
            ],
        ),
        Value(
            "lower_end",
            GAIN - stats.t.ppf(0.975, 4) * SPREAD * CORRECTION,
            compare=Close(atol=5e-3),  # a small difference magnifies the rounding of its terms
            mistakes=[
                Mistake(GAIN - stats.t.ppf(0.975, 4) * SPREAD / np.sqrt(5), UNCORRECTED),
                Mistake(GAIN - stats.t.ppf(0.975, 4) * np.std(A - B) * CORRECTION, DIVISOR),
                Mistake(
                    GAIN + stats.t.ppf(0.975, 4) * SPREAD * CORRECTION,
                    "This is the upper end. Is your quantile negative?",
                ),
                Mistake(
                    -GAIN - stats.t.ppf(0.975, 4) * SPREAD * CORRECTION,
                    "This is the lower end for B minus A.",
                ),
                Mistake(
                    GAIN - 1.96 * SPREAD * CORRECTION,
                    "You used the normal quantile. A standard error from five numbers is noisy, "
                    "and calls for Student's t.",
                ),
                Mistake(
                    GAIN - stats.t.ppf(0.95, 4) * SPREAD * CORRECTION,
                    "This leaves 5% in each tail, which makes a 90% interval.",
                ),
                Mistake(
                    GAIN - stats.t.ppf(0.975, 5) * SPREAD * CORRECTION,
                    "Estimating the mean uses up one degree of freedom.",
                ),
            ],
        ),
    ),
    Exercise(
        "nested",
        Function(
            "nested_se",
            nested(variance_of_mean),
            inputs=turns,
            # So small that the divisor, and one negative turn, show in three figures.
            cases=[(np.array([0.5, 1.0, 1.0]), np.array([[1.0, 3], [0, 2], [2, 5]]), 3)],
            points=2,
            mistakes=[
                Mistake(
                    nested(lambda outer: 0),
                    "Part of each squared difference is the outer mean's variance. Subtract it.",
                ),
                Mistake(
                    nested(within),
                    "You took away the variance of one loss. You need that of a fold's mean.",
                ),
                Mistake(
                    nested(lambda outer: outer.var(axis=1) / outer.shape[1]),
                    "The sample variance divides by m - 1. In numpy that is `ddof=1`.",
                ),
                Mistake(nested(variance_of_mean, each=lambda mse: mse.clip(0)), NEGATIVE),
                Mistake(nested(variance_of_mean, each=abs), NEGATIVE),
                Mistake(lambda *turns: nested(variance_of_mean)(*turns) ** 2, NO_ROOT),
                Mistake(
                    lambda inner, outer, K: nested(lambda o: within(o) / K)(inner, outer, K),
                    "The outer mean is over the m losses in a fold, and m need not be K.",
                ),
                Mistake(
                    lambda inner, outer, K: nested(variance_of_mean)(inner, outer, len(inner)),
                    "You used the number of turns for the number of folds, which is `K`.",
                ),
                Mistake(
                    nested(variance_of_mean, shrink=False),
                    "This is the error of a cross-validation that lacks one fold. Adjust it to "
                    "the size of the whole sample.",
                ),
            ],
        ),
    ),
    Exercise(
        "luck",
        Function(
            "luck",
            luck,
            inputs=lambda rng: (int(rng.integers(4, 11)), 20_000, int(rng.integers(10**6))),
            trials=3,
            compare=MonteCarlo(luck_se),
            points=2,
            mistakes=[
                Mistake(
                    lambda n, *_: luck(n) | {"mean_cv": VARIANCE * (n - 1) / n},
                    "This is the training error. Predict each response by the mean of the others.",
                ),
                Mistake(
                    lambda n, *_: luck(n) | {"mean_cv": VARIANCE},
                    "This is the variance of Y alone. The mean of the others has an error too.",
                ),
                Mistake(
                    lambda n, *_: luck(n) | {"mean_cv": luck(n)["mean_cv"] / 4},
                    "Your responses vary too little. Draw them between -1 and 1.",
                    Satisfies(lambda got, wrong, *_: abs(got["mean_cv"] - wrong["mean_cv"]) < 0.01),
                ),
                Mistake(
                    lambda n, *_: luck(n) | {"correlation": np.nan},
                    "Your true error is the same in every sample, so it is R. Find the error of "
                    "each sample's own fit.",
                    Satisfies(lambda got, *_: np.isnan(got["correlation"])),
                ),
                Mistake(
                    lambda n, *_: luck(n) | {"correlation": 1.0},
                    "Your true error is measured on the training responses. It should be the "
                    "expected loss on a new one.",
                ),
                Mistake(
                    lambda n, *_: luck(n) | {"correlation": 0.0},
                    "Your two errors are unrelated. Are the responses uniform? And does the true "
                    "error grow as that same sample's mean strays from 0, in either direction?",
                ),
            ],
        ),
    ),
    Exercise(
        "repeats",
        Function(
            "honest_se",
            lambda D: corrected(within(D).mean(), D),
            inputs=differences,
            points=2,
            mistakes=[
                Mistake(
                    lambda D: stats.sem(D, axis=None),
                    "This is the paper's standard error, which counts every repeat as new data.",
                ),
                Mistake(lambda D: corrected(D.var(axis=1).mean(), D), DIVISOR),
                Mistake(lambda D: corrected(within(D).mean(), D) ** 2, NO_ROOT),
                Mistake(
                    lambda D: corrected(within(D.T).mean(), D),
                    "You took the variance down the columns. A repeat is a row: check `axis`.",
                ),
                Mistake(lambda D: np.sqrt(within(D).mean() / D.shape[1]), UNCORRECTED),
                Mistake(
                    lambda D: corrected(within(D).mean() / len(D), D),
                    "This still goes to zero as the repeats grow. They add no data.",
                ),
                Mistake(
                    lambda D: corrected(within(D), D).mean(),
                    "Nearly. Average the squared standard errors, and take the root last.",
                ),
                Mistake(
                    lambda D: corrected(D.var(ddof=1), D),
                    "Nearly. You pooled all the differences. Find the variance within each repeat.",
                ),
            ],
        ),
    ),
    Exercise(
        "visits",
        Value(
            "usual_coverage",
            usual_coverage,
            compare=Close(atol=0.006),  # one test set in 201
            mistakes=[
                Mistake(lambda: 1 - usual_coverage(), "This is the share that fail to cover."),
                Mistake(
                    lambda: usual_coverage(np.std),
                    "You used the spread of one loss, or each test set's own mean as the truth.",
                ),
            ],
        ),
        Value(
            "rows_needed",
            rows_needed,
            compare=Close(rtol=0.05),  # 1.96 will do for 2
            mistakes=[
                Mistake(lambda: rows_needed() / 4, "This makes one standard error 10%, not two."),
                Mistake(lambda: rows_needed() ** 0.5, "This is the root of the number of rows."),
                Mistake(800, "This is for normal errors. Find c from these losses."),
            ],
        ),
        Function(
            "upper_end",
            upper_end(),
            inputs=lambda rng: rng.lognormal(size=rng.integers(30, 60)),
            points=2,
            forbid=["prederr.evaluate"],
            mistakes=[
                Mistake(upper_end(extra=None), "First add a copy of the largest loss."),
                Mistake(upper_end(sign=-1), "This end is below the mean. Check the sign of t."),
                Mistake(
                    lambda L: L.mean() + stats.t.ppf(0.975, len(L) - 1) * stats.sem(L),
                    "This is the usual interval's end, which ignores the skewness.",
                ),
            ],
        ),
    ),
]
