"""Several systems scored on the same items: which can be told from the best?"""

from dataclasses import field
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from prederr import inputs, plots
from prederr.estimation.evaluation import assess, paired_test
from prederr.inputs import Floats
from prederr.metrics.intervals import mcnemar_pvalue
from prederr.resampling import Metric, Scorer, gather
from prederr.results import Result, frozen

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def leaderboard(
    scores: Any, *, higher_is_better: bool = True, groups: Any = None, level: float = 0.95
) -> "Leaderboard":
    """Rank systems by their mean score on the same items, and test each against the best.

    Each mean gets the confidence interval of `evaluate`, and each pair of systems gets the paired
    test of `difference`. The best system was picked by looking at the scores, so the p-values are
    adjusted over all the pairs, by Holm's method.

    Parameters
    ----------
    scores
        A data frame with a row for each item and a column for each system. A score may be 1 for
        right and 0 for wrong, a judge's rating, or a loss.
    higher_is_better
        Pass False if the scores are losses.
    groups
        A label for each item. Items with the same label, such as questions about one article,
        may depend on each other.
    level
        The confidence level of the intervals. The plot's tests are at 1 − `level`.

    Examples
    --------
    >>> from prederr import datasets
    >>> squad = datasets.squad()
    >>> board = leaderboard(squad[["slqa", "r_net", "bert"]], groups=squad["article"])
    >>> list(board.table.index)
    ['bert', 'r_net', 'slqa']
    """
    inputs.same_rows(scores=scores, groups=groups)
    systems = _columns(scores)
    n = len(next(iter(systems.values())))
    data, L = gather(np.empty((n, 0)), np.zeros(n), groups), _as_loss(systems, higher_is_better)

    means = {name: assess(data, L, level, [values]) for name, values in systems.items()}
    ranked = sorted(means, key=lambda name: means[name].estimate, reverse=higher_is_better)
    pairs = combinations([systems[name] for name in ranked], 2)
    if groups is None and all(np.array_equal(each, each > 0) for each in systems.values()):
        # Right or wrong: `difference` would use McNemar's test, and its interval is not needed.
        pvalues = [
            mcnemar_pvalue(np.count_nonzero(a > b), np.count_nonzero(a < b)) for a, b in pairs
        ]
    else:
        pvalues = [paired_test(data, L, level, pair)[1].pvalue for pair in pairs]
    adjusted = holm(np.array(pvalues))

    lines = pd.DataFrame([vars(means[name]) for name in ranked], pd.Index(ranked, name="system"))
    table = lines[["estimate", "low", "high"]].assign(
        behind=(lines["estimate"] - lines["estimate"].iloc[0]).abs(),
        pvalue=[np.nan, *adjusted[: len(ranked) - 1]],  # the first pairs are those with the best
    )
    return Leaderboard(table, lines["se"], level, n)


def holm(pvalues: Floats) -> Floats:
    """Holm's (1979) adjustment: the smallest of m p-values times m, the next times m − 1, ..."""
    order, adjusted = np.argsort(pvalues), np.empty_like(pvalues)
    adjusted[order] = np.maximum.accumulate(pvalues[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def _columns(scores: Any) -> dict[Any, Floats]:
    """Each system's scores, by its name."""
    frame = pd.DataFrame(inputs.as_pandas(scores))
    if frame.shape[1] < 2 or not frame.columns.is_unique:
        raise ValueError(
            "scores needs a column for each of two or more systems, each with its own name, but "
            f"has the columns {inputs.listing(frame.columns)}."
        )
    for row, column in np.argwhere(frame.isna())[:1]:
        raise ValueError(
            f"The score of {inputs.listing([frame.columns[column]])} is missing in row "
            f"{inputs.listing([frame.index[row]])}. Fill it in, or remove that row."
        )
    return {name: inputs.numbers(column, "scores") for name, column in frame.items()}


def _as_loss(systems: dict[Any, Floats], higher_is_better: bool) -> Scorer:
    """The scores as a caller's own loss. Those from 0 to 1, where 1 is best, cannot pass 1."""
    shares = higher_is_better and all(0 <= s.min() <= s.max() <= 1 for s in systems.values())
    high = 1 if shares else np.inf
    return Scorer(Metric("score", lambda y, score: score, "numbers", low=-np.inf, high=high))


@frozen
class Leaderboard(Result):
    """Systems ranked on the same n items.

    Attributes
    ----------
    table
        A row for each system, best first. `estimate` is its mean score, and `low` to `high` its
        own confidence interval, unadjusted. `behind` is its distance from the best. `pvalue` is
        for that paired difference, adjusted over all pairs; the best system's is NaN.
    se
        The standard error of each system's mean, clustered if there are groups.
    """

    table: pd.DataFrame
    se: pd.Series = field(repr=False)
    level: float
    n: int

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each mean with its interval, and mark the systems that are significantly worse."""
        ax, table = plots.axes(ax), self.table.reset_index()
        worse = table["pvalue"] < 1 - self.level
        for rows, colour, marker, label in [
            (table[~worse], "estimate", "o", "Best, or no significant difference"),
            (table[worse], "data", "s", "Significantly worse than the best"),
        ]:
            if len(rows):
                arms = rows["estimate"] - rows["low"], rows["high"] - rows["estimate"]
                colour = plots.COLOURS[colour]
                ax.errorbar(
                    rows["estimate"], rows.index, xerr=arms, fmt=marker, c=colour, label=label
                )
        ax.set_yticks(table.index, table["system"], parse_math=False)
        ax.set_xlabel(f"Mean score, with its {100 * self.level:g}% confidence interval")
        ax.set_ylim(len(table) - 0.5, -0.5)
        ax.legend()
        return ax
