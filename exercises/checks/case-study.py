"""Checks for the exercises on the case study."""

import numpy as np
from scipy import stats

from prederr.course import Close, Exercise, Function, Mistake, MonteCarlo, Value

INSIDE = stats.norm.cdf(1.96)
PERCENT = "Give the skill as a fraction, not a percentage."


def columns(rng):
    """A skewed training column and a column of larger new values, with some missing."""
    train, new = rng.lognormal(3, 1, size=12).round(1), rng.lognormal(5, 0.5, size=8).round(1)
    train[rng.choice(12, 3, replace=False)] = np.nan
    new[rng.choice(8, 3, replace=False)] = np.nan
    return train, new


def filled_with(value, flags=np.isnan):
    return lambda train, new: np.column_stack(
        [np.where(np.isnan(new), value(train, new), new), flags(new)]
    )


def training_median(train, new):
    return np.nanmedian(train)


def paired_losses(rng):
    """Losses that share each row's difficulty."""
    m = rng.integers(40, 80)
    shared = rng.exponential(4, size=m)
    return shared + rng.exponential(1, size=m), shared + rng.exponential(4, size=m)


def interval(spread, quantile=lambda m: 1.96):
    def ends(first, second):
        centre, half = np.mean(first - second), quantile(len(first)) * spread(first, second)
        return centre - half, centre + half

    return ends


def paired(ddof):
    return lambda first, second: stats.sem(first - second, ddof=ddof)


difference = interval(paired(1))
QUANTILES = [lambda m: 1.96, lambda m: stats.norm.ppf(0.975), lambda m: stats.t.ppf(0.975, m - 1)]

exercises = [
    Exercise(
        "plain",
        Value(
            "delivery_skill",
            1 - 36 / 225,
            mistakes=[
                Mistake(0.6, "You compared the RMSEs. Skill compares the risks themselves."),
                Mistake(84.0, PERCENT),
                Mistake(36 / 225, "This is the share of the baseline's error that remains."),
            ],
        ),
        Value(
            "rmse_interval",
            (4.0, 56**0.5),
            mistakes=[
                Mistake(
                    (6 - 20**0.5, 6 + 20**0.5),
                    "You took the root of the half-width. Which RMSE goes with each end?",
                ),
                Mistake(
                    (6 - 20 / 12, 6 + 20 / 12),
                    "This is the delta method's approximation. No approximation is needed: the "
                    "square root keeps numbers in order.",
                ),
            ],
        ),
        Value(
            "parcel_skill",
            1 - 0.019 / (0.02 * 0.98),
            mistakes=[
                Mistake(0.05, "Your baseline forecasts 0. Forecasting the prevalence does better."),
                Mistake(1 - 0.019 / 0.25, "Your baseline forecasts one half, not the prevalence."),
                Mistake(100 * (1 - 0.019 / 0.0196), PERCENT),
                Mistake(0.019 / 0.0196, "This is the share of the baseline's error that remains."),
                Mistake(0.981, "This is one minus the Brier score. Compare it with the baseline."),
            ],
        ),
    ),
    Exercise(
        "fill",
        Function(
            "fill",
            filled_with(training_median),
            inputs=columns,
            forbid=["sklearn.impute"],
            points=2,
            mistakes=[
                Mistake(
                    filled_with(lambda train, new: np.nanmedian(new)),
                    "You learnt the median from the new rows. What if only one row arrives?",
                ),
                Mistake(
                    filled_with(lambda train, new: np.nanmedian(np.append(train, new))),
                    "Your median uses the new rows too. A model is fitted before it meets them.",
                ),
                Mistake(
                    filled_with(lambda train, new: np.nanmean(train)),
                    "You filled with the mean. The chapter's pipeline uses the median.",
                ),
                Mistake(
                    filled_with(lambda train, new: np.nan),
                    "Values are still missing. The training rows have missing values too, and "
                    "`np.median` does not skip them.",
                ),
                Mistake(
                    filled_with(training_median, flags=np.zeros_like),
                    "Your second column is all zeros. Note what is missing before you impute.",
                ),
            ],
        ),
    ),
    Exercise(
        "difference",
        Function(
            "difference_interval",
            difference,
            also=[interval(paired(ddof), quantile) for ddof in (0, 1) for quantile in QUANTILES],
            inputs=paired_losses,
            compare=Close(rtol=1e-4, atol=1e-4),
            forbid=["prederr.holdout_compare", "scipy.stats.ttest_rel"],
            points=2,
            mistakes=[
                Mistake(
                    interval(lambda a, b: np.hypot(stats.sem(a), stats.sem(b))),
                    "You added the two variances, as for separate test sets. These losses come "
                    "from the same rows, so they are correlated.",
                    compare=Close(rtol=0, atol=0.08),
                ),
                Mistake(
                    interval(lambda a, b: np.std(a - b, ddof=1)),
                    "This is the spread of single rows. The interval is for their mean.",
                    compare=Close(rtol=0.06),
                ),
                Mistake(
                    interval(paired(1), lambda m: stats.t.ppf(0.95, m - 1)),
                    "This leaves 5% in each tail, which makes a 90% interval.",
                    compare=Close(rtol=0, atol=0.04),
                ),
                Mistake(
                    lambda first, second: difference(second, first),
                    "This is the second model's error minus the first's.",
                    compare=Close(rtol=0, atol=0.06),
                ),
            ],
        ),
    ),
    Exercise(
        "shopping",
        Function(
            "shopped_coverage",
            lambda runs, *_: INSIDE**runs - (1 - INSIDE) ** runs,
            inputs=lambda rng: (int(rng.integers(8, 20)), 40_000, int(rng.integers(10**6))),
            trials=3,
            cases=[(1, 40_000, 1)],
            compare=MonteCarlo(lambda runs, reps, seed: 0.5 / np.sqrt(reps)),
            points=2,
            mistakes=[
                Mistake(
                    lambda runs, *_: (2 * INSIDE - 1) ** runs,
                    "This is the chance that every run's interval covers. The analyst reports "
                    "the run with the lowest estimate, not the one furthest from the truth.",
                ),
                Mistake(
                    lambda runs, *_: 1 - (2 - 2 * INSIDE) ** runs,
                    "You picked the run closest to the truth, which the analyst does not know. "
                    "Take the lowest estimate first, and then its distance from the truth.",
                ),
                Mistake(
                    lambda *_: 2 * INSIDE - 1,
                    "This is the coverage of a run that was not chosen for its result.",
                ),
                Mistake(
                    lambda runs, *_: 1 - INSIDE**runs + (1 - INSIDE) ** runs,
                    "This is the share of intervals that fail to cover.",
                ),
                Mistake(
                    lambda runs, *_: INSIDE**runs,
                    "You counted only intervals that are too low. One can also be too high.",
                ),
            ],
        ),
    ),
]
