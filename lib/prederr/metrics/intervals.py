"""The formula of every confidence interval for a held-out error, and for a difference of two."""

from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, special

from prederr.metrics.dependence import Spread, t_quantile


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


def for_mean(spread: Spread, level: float) -> Ends:
    """An interval for a mean loss, however skewed the losses are.

    With skewed losses T = (mean − truth)/se is skewed too. Hall's (1992) cubic

        g(T) = T + aT² + a²T³/3 + a/2 = [(1 + aT)³ − 1]/(3a) + a/2,    a = skewness / (3√m),

    is not, so the ends solve g(T) = ±t. A sample that lacks the rare large losses also understates
    a, so each end is worked out as if the unit that lies furthest that way had been seen once
    more, as Fay and Feuer (1997) do for a weighted count.

    The long arm grows quickly with a until 1 + aT reaches 0, and little after that. The method's
    name then says that it is at its limit.
    """
    method, ends, t = "Hall", [spread.mean], spread.quantile(level)
    if spread.se == np.inf:
        return Ends(-np.inf, np.inf, method)
    if spread.se > 0:
        for z, furthest in (t, spread.deviations.min()), (-t, spread.deviations.max()):
            mean, se, a = _with_one_more(spread, furthest)
            root = np.cbrt(1 + 3 * a * (z - a / 2))  # 1 + aT
            T = 3 * (z - a / 2) / (root**2 + root + 1)  # (root − 1)/a, but safe at a = 0
            ends.append(mean - se * T)
            if root <= 0:
                method = "Hall at its limit"
    return Ends(min(ends), max(ends), method)


def _with_one_more(spread: Spread, extra: float) -> tuple[Any, ...]:
    """The mean, its standard error and Hall's a, with one more unit that deviates by `extra`."""
    m = spread.units + 1
    shift = extra / m  # of the mean, about which the sums of powers are then taken
    d = spread.deviations
    squares = d @ d + extra**2 - m * shift**2
    cubes = np.einsum("i,i,i", d, d, d) + extra**3 - 3 * shift * squares - m * shift**3
    return spread.mean + shift, np.sqrt(squares / (m * (m - 1))), cubes / squares**1.5 / 3


def wilson(rate: Any, n: Any, z: float) -> tuple[Any, Any]:
    """Wilson's (1927) interval: every p for which (rate − p)² ≤ z² p(1 − p)/n."""
    centre = (n * rate + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(n * rate * (1 - rate) + z**2 / 4) / (n + z**2)
    return np.clip(centre - half, 0, rate), np.clip(centre + half, rate, 1)


def for_rate(spread: Spread, level: float) -> Ends:
    """Wilson's interval for a share of the rows, counted in independent rows.

    The errors of groups or stretches may be skewed, so there it also holds `for_mean`.
    """
    if spread.units == spread.rows:
        return Ends(*wilson(spread.mean, spread.rows, t_quantile(level)), "Wilson")
    ends = wilson(spread.mean, spread.rows / spread.design_effect, spread.quantile(level))
    return widest(Ends(*ends, "Wilson and Hall"), for_mean(spread, level))


def for_share(spread: Spread, level: float) -> Ends:
    """An interval for a metric from 0 to 1 that is no plain count, such as F1.

    It is Wilson's, for as many rows as the standard error implies. A few bad rows skew such a
    metric, so its low end is at most that of `for_mean`.
    """
    rate = spread.mean
    low, high = wilson(rate, rate * (1 - rate) / spread.se**2, spread.quantile(level))
    return Ends(min(low, for_mean(spread, level).low), high, "Wilson and Hall")


def for_auc(
    auc: float, se: float, m: int, n: int, design_effect: float, df: float, level: float
) -> Ends:
    """Newcombe's (2006) score interval: every θ for which (auc − θ)² ≤ t² V(θ), where

        V(θ) = θ(1 − θ)/(mn) × [1 + ((m + n)/2 − 1) ((1 − θ)/(2 − θ) + θ/(1 + θ))]

    for classes of m and n rows. Unlike DeLong's variance, V does not vanish when a few events
    happen to be ranked perfectly. It is scaled up by the design effect, or further if that is
    needed to reach `se`².
    """

    def V(theta: float) -> float:
        shared = (1 - theta) / (2 - theta) + theta / (1 + theta)
        return theta * (1 - theta) * (1 + ((m + n) / 2 - 1) * shared) / (m * n)

    auc = min(max(auc, 1e-12), 1 - 1e-12)  # so that each side has a root of its own
    scale = t_quantile(level, df) ** 2 * np.fmax(design_effect, se**2 / V(auc))
    low, high = (
        round(optimize.brentq(lambda x: (auc - x) ** 2 - scale * V(x), auc, end, xtol=1e-14), 11)
        for end in (0, 1)
    )
    return Ends(low, high, "Newcombe")


def for_difference(spread: Spread, level: float) -> Ends:
    """An interval for a mean difference, and the p-value that goes with it.

    Either tail of a difference can be long, and a sample may show the wrong one. So each end is
    the further of `for_mean`'s and the paired t interval's.
    """
    df, hall, pvalue = spread.units - 1, for_mean(spread, level), 0
    if spread.se > 0:  # Hall's g(T) at a truth of 0, for the end that lies towards 0
        d = spread.deviations
        mean, se, a = _with_one_more(spread, d.max() if spread.mean < 0 else d.min())
        T = mean / se
        g = T + a * T**2 + a**2 * T**3 / 3 + a / 2
        pvalue = min(2 * special.stdtr(df, -np.sign(spread.mean) * g), 1)
    paired = student(spread.mean, spread.se, df, level, f"paired t and {hall.method}")
    return widest(paired, hall._replace(pvalue=pvalue))


def mcnemar(more: Any, fewer: Any, n: int, level: float) -> Ends:
    """An interval for (more − fewer)/n, and the p-value of McNemar's exact test.

    Of n rows, `more` differ by +1 and `fewer` by −1. The difference is θ(2β − 1), where θ is the
    share of rows that differ and β the share of those that are +1. Each gets the beta distribution
    of its exact one-sided limit (Fay and Lumbard, 2021), so the interval and the test agree.
    """
    tail, steps, tiny = (1 - level) / 2, (np.arange(400) + 0.5) / 400, 1e-9

    def lower_end(b: int, c: int) -> tuple[float, float]:
        pvalue = special.betainc(max(b, tiny), c + 1, 0.5)
        below_0 = pvalue > tail  # there, it is a larger θ that lies further out
        differing = b + c + below_0
        theta = special.betaincinv(differing, max(n + 1 - differing, tiny), steps)

        def chance_below(x: float) -> float:
            return special.betainc(max(b, tiny), c + 1, np.clip((1 + x / theta) / 2, 0, 1)).mean()

        end = optimize.brentq(lambda x: chance_below(x) - tail, 0, -1 if below_0 else 1, rtol=1e-6)
        return end, pvalue

    (low, one), (high, other) = lower_end(more, fewer), lower_end(fewer, more)
    return Ends(low, -high, "McNemar", min(2 * one, 2 * other, 1))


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
