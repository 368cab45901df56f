"""Checks for the exercises on comparing models."""

from functools import cache

import numpy as np
from scipy import stats

import prederr as pe
from prederr.course import Close, Exercise, Function, Mistake, Value

ONE_TAIL = stats.binom.cdf(4, 18, 0.5)
VARIANCE = 0.08 - 0.01**2


def clustered_differences(rng):
    """A few clusters of unequal size, in no order, each with a mean of its own."""
    G = rng.integers(4, 8)
    cluster = rng.permutation(np.repeat(np.arange(G), rng.permutation(G) * 3 + 2))
    return rng.normal(1, 1, G)[cluster] + rng.normal(size=len(cluster)), cluster


def clustered(centre=True, correct=True):
    def se(D, cluster):
        totals = np.bincount(cluster, D - D.mean() if centre else D)
        factor = len(totals) / (len(totals) - 1) if correct else 1
        return np.sqrt(factor * totals @ totals) / len(D)

    return se


def own_threshold(pvalues):
    """Each p-value times the number of tests that are left at its turn."""
    return pvalues * (len(pvalues) + 1 - stats.rankdata(pvalues, method="ordinal"))


def uncapped_holm(pvalues):
    return np.array([own_threshold(pvalues)[pvalues <= each].max() for each in pvalues])


def holm(pvalues):
    return np.minimum(uncapped_holm(pvalues), 1)


@cache
def by_article(test=stats.ttest_rel):
    articles = pe.datasets.squad().groupby("article")
    return np.array([test(rows["r_net"], rows["slqa"]).pvalue for _, rows in articles])


exercises = [
    Exercise(
        "counts",
        Value(
            "lead",
            10 / 200,
            mistakes=[
                Mistake(10 / 18, "Divide by all the messages, not only by the disagreements."),
                Mistake(14 / 200, "B is also right on some messages that A gets wrong."),
            ],
        ),
        Value(
            "lead_se",
            np.sqrt((18 / 200 - 0.05**2) / 199),
            compare=Close(rtol=6e-3),  # the variance may be over m or m - 1
            mistakes=[
                Mistake(
                    np.sqrt((0.82 * 0.18 + 0.77 * 0.23) / 200),
                    "This treats the two accuracies as independent. Subtract message by message.",
                ),
                Mistake(
                    np.sqrt(18 / 200 - 0.05**2),
                    "This is the standard deviation of one difference. The lead is a mean of 200.",
                ),
                Mistake(
                    np.sqrt(18) / 200,
                    "Nearly. A variance is taken about the mean, and the mean here is not zero.",
                ),
            ],
        ),
        Value(
            "mcnemar_p",
            2 * ONE_TAIL,
            mistakes=[
                Mistake(ONE_TAIL, "This is one-sided. A lead for B would be as striking."),
                Mistake(
                    2 * stats.binom.pmf(4, 18, 0.5),
                    "This is the probability of exactly this result. Add the more extreme ones.",
                ),
                Mistake(
                    stats.chi2.sf(10**2 / 18, 1),
                    "This is the chi-squared approximation. Use the binomial distribution.",
                ),
            ],
        ),
    ),
    Exercise(
        "clusters",
        Function(
            "clustered_se",
            clustered(),
            inputs=clustered_differences,
            forbid=["prederr.evaluate", "prederr.difference", "prederr.leaderboard"],
            points=2,
            mistakes=[
                Mistake(lambda D, _: stats.sem(D), "This treats the rows as independent."),
                Mistake(
                    lambda D, cluster: stats.sem(np.bincount(cluster, D) / np.bincount(cluster)),
                    "This gives every cluster the same weight. A large cluster should count more.",
                ),
                Mistake(
                    clustered(centre=False),
                    "Subtract the overall mean from each difference before you add up a cluster.",
                ),
                Mistake(clustered(correct=False), "You have left out the factor G / (G - 1)."),
            ],
        ),
    ),
    Exercise(
        "holm",
        Function(
            "holm",
            holm,
            inputs=lambda rng: rng.uniform(0, 0.3, rng.integers(4, 9)) ** 2,
            cases=[(np.array([0.011, 0.7, 0.01, 0.6]),)],
            forbid=["statsmodels.stats.multitest"],
            points=2,
            mistakes=[
                Mistake(
                    lambda p: np.minimum(len(p) * p, 1),
                    "This is Bonferroni's correction. Holm's multiplier falls by one at each step.",
                ),
                Mistake(
                    lambda p: np.minimum(own_threshold(p), 1),
                    "The method stops at the first test that fails. So an adjusted p-value cannot "
                    "be below that of an earlier test.",
                ),
                Mistake(lambda p: np.sort(holm(p)), "Return them in the order that they came in."),
                Mistake(uncapped_holm, "An adjusted p-value is at most 1."),
            ],
        ),
    ),
    Exercise(
        "power",
        Value(
            "difference_sd",
            VARIANCE**0.5,
            compare=Close(rtol=3e-3),  # the squared mean is too small to matter
            mistakes=[
                Mistake(VARIANCE, "This is the variance. Take its root."),
                Mistake(
                    (0.08 * 0.92) ** 0.5,
                    "This is for a variable that is 0 or 1. The difference can also be -1.",
                ),
            ],
        ),
        Value(
            "questions_needed",
            VARIANCE * (2.8 / 0.01) ** 2,
            compare=Close(rtol=0.01),
            mistakes=[
                Mistake(
                    VARIANCE * (1.96 / 0.01) ** 2,
                    "With this many, the test would find the lead only half of the time.",
                ),
                Mistake(VARIANCE**0.5 * 2.8 / 0.01, "This is the root of the number of questions."),
            ],
        ),
    ),
    Exercise(
        "articles",
        Value(
            "significant_articles",
            lambda: int(np.sum(by_article() < 0.05)),
            mistakes=[
                Mistake(
                    lambda: int(np.sum(by_article(stats.ttest_ind) < 0.05)),
                    "Use the paired test, and count before you apply any correction.",
                ),
            ],
        ),
        Value(
            "least_adjusted",
            lambda: 48 * by_article().min(),
            mistakes=[
                Mistake(lambda: by_article().min(), "This p-value is not yet adjusted."),
                Mistake(
                    lambda: by_article().min() / 48,
                    "Bonferroni divides the level by the number of tests. What does that do to a "
                    "p-value?",
                ),
            ],
        ),
    ),
]
