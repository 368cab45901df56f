"""The standard error of a mean loss, and the formula of every confidence interval."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from prederr.inputs import Floats


@dataclass(frozen=True, eq=False)
class Sample:
    """A mean over m independent units: rows, clusters of rows, or batches of time.

    Attributes
    ----------
    deviations
        How far each unit lies from the mean.
    rows
        The number of rows in all the units.
    design_effect
        How many rows are worth one independent row (Kish, 1965). It is at least 1.
    """

    mean: float
    deviations: Floats
    rows: int
    design_effect: float = 1.0

    @classmethod
    def of(cls, losses: Floats) -> "Sample":
        """Independent rows: the mean loss, and each loss's deviation from it."""
        L_bar, m = float(losses.mean()), len(losses)
        if np.isfinite(L_bar):
            sample = cls(L_bar, losses - L_bar, m)
            if sample.se >= 1e-14 * abs(L_bar):  # or else they differ only by rounding
                return sample
        return cls(L_bar, np.zeros(m), m)

    @property
    def m(self) -> int:
        return len(self.deviations)

    @cached_property
    def se(self) -> float:
        """The standard error of the mean, s/√m."""
        if self.m < 2 or not np.isfinite(self.mean):
            return np.inf
        s2 = self.deviations @ self.deviations / (self.m - 1)
        return float(np.sqrt(s2 / self.m))

    def t(self, level: float) -> float:
        """The quantile of Student's t, on m − 1 degrees of freedom."""
        return t_quantile(level, max(self.m - 1, 1))


def t_quantile(level: float, df: float = np.inf) -> float:
    """How many standard errors on each side an interval needs. By default, the normal's z."""
    return float(special.stdtrit(df, (1 + level) / 2))


class Ends(NamedTuple):
    """A confidence interval, its method and, for a difference, the two-sided p-value of 0."""

    low: float
    high: float
    method: str = ""
    pvalue: float = 0


def widest(*intervals: Ends) -> Ends:
    """The shortest interval that holds them all, under the name of the first."""
    lows, highs, methods, pvalues = zip(*intervals, strict=True)
    return Ends(float(min(lows)), float(max(highs)), methods[0], float(max(pvalues)))


def student(estimate: float, se: float, df: float, level: float, method: str = "paired t") -> Ends:
    """The estimate ± t standard errors."""
    half = t_quantile(level, df) * se
    pvalue = 2 * special.stdtr(df, -abs(estimate) / se) if se > 0 else estimate == 0
    return Ends(estimate - half, estimate + half, method, pvalue)


def skew_corrected(sample: Sample, level: float) -> Ends:
    """Hall's (1992) interval for a mean loss, with the extreme loss counted twice.

    With skewed losses, T = (mean − truth)/SE is skewed too. The cubic T + aT² + a²T³/3 + a/2 is
    not, so each end is the truth at which that cubic is ±t. A sample that lacks the rare large
    losses understates a, so each end is worked out with a second copy of the loss that lies
    furthest its way, as Fay and Feuer (1997) do for a weighted count.
    """
    method, ends, t = "Hall", [sample.mean], sample.t(level)
    if sample.se == np.inf:
        return Ends(-np.inf, np.inf, method)
    if sample.se > 0:
        for signed_t in (-t, t):
            mean, se, a = _with_extreme_twice(sample, upper=signed_t > 0)
            root = np.cbrt(1 - 3 * a * (signed_t + a / 2))
            # This is (1 − root)/a, in a form that is safe at a = 0.
            multiple = 3 * (signed_t + a / 2) / (1 + root + root**2)
            ends.append(mean + multiple * se)
            if root <= 0:  # more skewness would hardly move this end
                method = "Hall at its limit"
    return Ends(min(ends), max(ends), method)


def _with_extreme_twice(sample: Sample, upper: bool) -> tuple[Any, Any, Any]:
    """The mean, its standard error and Hall's a, once the largest or smallest unit is copied."""
    extreme = sample.deviations.max() if upper else sample.deviations.min()
    m = sample.m + 1
    d = np.append(sample.deviations, extreme)
    d -= extreme / m  # the copy moves the mean by this much
    variance = d @ d / m
    gamma = np.einsum("i,i,i", d, d, d) / m / variance**1.5  # the skewness: a mean of cubes
    return sample.mean + extreme / m, np.sqrt(variance / (m - 1)), gamma / (3 * np.sqrt(m))


def wilson(rate: Any, n: Any, z: float) -> tuple[Any, Any]:
    """Wilson's (1927) interval: every p for which (rate − p)² ≤ z² p(1 − p)/n."""
    centre = (n * rate + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(n * rate * (1 - rate) + z**2 / 4) / (n + z**2)
    return np.clip(centre - half, 0, rate), np.clip(centre + half, rate, 1)


def for_rate(sample: Sample, level: float) -> Ends:
    """Wilson's interval for a share of the rows, counted in independent rows.

    The errors of clusters or batches may be skewed, so there it also holds `skew_corrected`.
    """
    if sample.m == sample.rows:
        return Ends(*wilson(sample.mean, sample.rows, t_quantile(level)), "Wilson")
    ends = wilson(sample.mean, sample.rows / sample.design_effect, sample.t(level))
    return widest(Ends(*ends, "Wilson and Hall"), skew_corrected(sample, level))


def for_share(sample: Sample, level: float) -> Ends:
    """An interval for a metric from 0 to 1 that is no plain count, such as F1.

    It is Wilson's, for as many rows as the standard error implies. A few bad rows skew such a
    metric, so its low end is at most that of `skew_corrected`.
    """
    rate = sample.mean
    low, high = wilson(rate, rate * (1 - rate) / sample.se**2, sample.t(level))
    return Ends(min(low, skew_corrected(sample, level).low), high, "Wilson and Hall")


def for_auc(
    auc: float, se: float, m1: int, m0: int, design_effect: float, df: float, level: float
) -> Ends:
    """Newcombe's (2006) score interval: every θ for which (auc − θ)² ≤ t² V(θ), where

        V(θ) = θ(1 − θ)/(m1 m0) × [1 + ((m1 + m0)/2 − 1) ((1 − θ)/(2 − θ) + θ/(1 + θ))]

    for classes of m1 and m0 rows. Unlike DeLong's variance, V does not vanish when a few events
    happen to be ranked perfectly. It is scaled up by the design effect, or further if that is
    needed to reach `se`².
    """

    def V(theta: float) -> float:
        shared = (1 - theta) / (2 - theta) + theta / (1 + theta)
        return theta * (1 - theta) * (1 + ((m1 + m0) / 2 - 1) * shared) / (m1 * m0)

    auc = min(max(auc, 1e-12), 1 - 1e-12)  # so that each side has a root of its own
    scale = t_quantile(level, df) ** 2 * np.fmax(design_effect, se**2 / V(auc))
    low, high = (
        round(optimize.brentq(lambda x: (auc - x) ** 2 - scale * V(x), auc, end, xtol=1e-14), 11)
        for end in (0, 1)
    )
    return Ends(low, high, "Newcombe")


def paired_t_with_skew(D: Sample, level: float) -> Ends:
    """An interval for a mean difference, and the p-value that goes with it.

    Either tail of a difference can be long, and a sample may show the wrong one. So each end is
    the further of the paired t interval's and the skew-corrected one's.
    """
    hall, pvalue = skew_corrected(D, level), 0
    if D.se > 0:  # Hall's cubic at a truth of 0, for the end that lies towards 0
        mean, se, a = _with_extreme_twice(D, upper=D.mean < 0)
        T = mean / se
        cubic = T + a * T**2 + a**2 * T**3 / 3 + a / 2
        pvalue = min(2 * special.stdtr(D.m - 1, -np.sign(D.mean) * cubic), 1)
    paired_t = student(D.mean, D.se, D.m - 1, level, f"paired t and {hall.method}")
    return widest(paired_t, hall._replace(pvalue=pvalue))


def mcnemar_pvalue(wins: Any, defeats: Any) -> float:
    """McNemar's exact test: if two models are equally good, each disagreement is a fair coin."""
    return min(2 * float(special.bdtr(min(wins, defeats), wins + defeats, 0.5)), 1)


def mcnemar(wins: Any, defeats: Any, m: int, level: float) -> Ends:
    """That test on m rows, and an interval for (wins − defeats)/m that agrees with it."""
    low, high = _mcnemar_end(wins, defeats, m, level), -_mcnemar_end(defeats, wins, m, level)
    return Ends(low, high, "McNemar", mcnemar_pvalue(wins, defeats))


def _mcnemar_end(wins: int, defeats: int, m: int, level: float) -> float:
    """The lower end, by the method of Fay and Lumbard (2021).

    The difference is θ(2β − 1), where θ is the share of rows that differ and β the share of those
    that are wins. Each gets the beta distribution of its exact one-sided limit.
    """
    tail, steps, tiny = (1 - level) / 2, (np.arange(400) + 0.5) / 400, 1e-9
    beta_below = partial(special.betainc, max(wins, tiny), defeats + 1)
    below_0 = beta_below(0.5) > tail  # there, it is a larger θ that lies further out
    differing = wins + defeats + below_0
    theta = special.betaincinv(differing, max(m + 1 - differing, tiny), steps)

    def beyond_the_tail(end: float) -> float:
        return beta_below(np.clip((1 + end / theta) / 2, 0, 1)).mean() - tail

    return optimize.brentq(beyond_the_tail, 0, -1 if below_0 else 1, rtol=1e-6)


def for_unseen(mean: float, extreme: float, n: float, level: float) -> Ends:
    """An interval for a mean over n rows, which happen to lack rows of some kind.

    Those have an unknown share q and the mean `extreme`, so the true mean is
    (1 − q) × mean + q × extreme. The interval holds every q that would leave n rows without them
    with a chance (1 − q)ⁿ of (1 − level)/2 or more.
    """
    q = 1 - ((1 - level) / 2) ** (1 / n)
    low, high = sorted([mean, (1 - q) * mean + q * extreme])
    pvalue = min(2 * (1 - mean / extreme) ** -n, 1) if mean * extreme < 0 else 0
    return Ends(low, high, pvalue=pvalue)
