"""Held-out rows with their losses, and what an interval must allow for in a sample that is small.

An ordinary sample needs none of these allowances. They matter when a class is absent, when every
loss is the same, or when two sets of predictions differ on very few rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from prederr import inputs
from prederr.estimation.influence import row_values
from prederr.inputs import Floats, Rows
from prederr.metrics.dependence import in_units
from prederr.metrics.intervals import Ends, Sample, for_unseen, widest
from prederr.resampling import METRICS, Data, Scorer


@dataclass(frozen=True, eq=False)
class Scored:
    """Rows, with a line of `losses` for each set of `predictions`."""

    data: Data
    L: Scorer
    predictions: Any
    losses: Floats

    @cached_property
    def counts_errors(self) -> bool:
        """Whether the losses are all 0 or 1, as 0-1 loss is and a caller's own loss may be."""
        measures = self.L.metric.takes == "numbers" and self.L.metric.low == 0
        return self.L.per_row and not measures and np.array_equal(self.losses, self.losses > 0)

    @cached_property
    def limits(self) -> tuple[float, float]:
        """The range of the mean. A caller's loss is at least 0, unless it is seen below."""
        low, high = self.L.metric.low, self.L.metric.high
        if self.counts_errors:
            return 0, 1
        if self.L.per_row and self.losses.min() >= 0:
            return 0, high
        # A scorer's range is known only from a trial, and these rows may prove it wrong.
        return (low, high) if low - 1e-9 <= self.losses.mean() <= high + 1e-9 else (-np.inf, np.inf)

    @property
    def span(self) -> float:
        """The most by which two means can differ."""
        return self.limits[1] - self.limits[0]

    def in_units(self, by_row: Sample) -> Sample:
        """Allow for any groups or time order. There must be enough units for an interval."""
        data = self.data
        sample = in_units(by_row, data.groups, data.time)
        self.L.check_defined(sample.mean)
        if sample.m < 2 and not (data.independent and self.counts_errors):
            one_group = data.groups is not None and data.groups.max() == 0
            hint = "" if data.independent else " Without them, it is for more rows like these."
            name = "groups" if one_group else data.unit_name
            raise ValueError(f"An interval needs at least two {name}.{hint}")
        return sample

    def widen_mean(self, ends: Ends, sample: Sample, level: float) -> Ends:
        """Allow for a class that the sample lacks, or for a sample with no spread."""
        (extremes,) = self._if_absent_class()
        if sample.se == 0 and not extremes and self.span < np.inf:
            extremes = list(self.limits)  # other rows could lie anywhere in the range
        return self._with_unseen(ends, extremes, sample, level)

    def widen_difference(self, ends: Ends, D: Sample, level: float) -> Ends:
        """Allow for the same things in a difference, and for its resting on very few units."""
        extremes, data = [], self.data
        if not self.counts_errors:
            pairs = zip(*self._if_absent_class(), strict=True)
            extremes = [self.L.metric.sign * (first - second) for first, second in pairs]
        if D.se == 0 and self.span < np.inf:  # on other rows they could differ by the whole range
            extremes += [-self.span, self.span]
        ends = self._with_unseen(ends, extremes, D, level)

        # If they disagree on k units, swapping them at random does as well with chance 2/2ᵏ.
        differ = (self.predictions[0] != self.predictions[1]).reshape(data.n, -1).any(axis=1)
        k = np.count_nonzero(differ if data.groups is None else np.bincount(data.groups, differ))
        chance = min(2 * 0.5 ** int(k), 1.0)
        if chance >= 1 - level:
            ends = widest(ends, Ends(0, 0))
        low, high = max(ends.low, -self.span), min(ends.high, self.span)
        return Ends(low, high, ends.method, max(ends.pvalue, chance))

    def _with_unseen(self, ends: Ends, extremes: list[float], sample: Sample, level: float) -> Ends:
        """Widen for kinds of row that the sample lacks, whose means are the `extremes`.

        A loss rests on all the rows, a rate on its denominator, and the rest on the rarest class.
        """
        L, y = self.L, self.data.y
        for extreme in extremes:
            if L.per_row:
                n = len(y)
            elif L.metric.denominator:
                n = min(L.apply(L.metric.denominator, y, each).sum() for each in self.predictions)
            else:
                n = pd.Series(y).value_counts().min()
            ends = widest(ends, for_unseen(sample.mean, extreme, n / sample.design_effect, level))
        return ends

    def _if_absent_class(self) -> list[list[float]]:
        """For each set of predictions, the mean loss if every row were of a class that y lacks."""
        L, y = self.L, self.data.y
        absent = set(L.classes) - set(pd.unique(y).tolist()) if L.per_row and L.classes else ()
        responses = [inputs.vector([label], "y").repeat(len(y)) for label in absent]
        return [[float(L(same, each).mean()) for same in responses] for each in self.predictions]


def score(data: Data, L: Scorer, predictions: Any, fold: Rows | None = None) -> Scored:
    """Find each row's loss under each set of predictions.

    Recall is the accuracy among the positives, and precision that among the rows predicted
    positive. So where all the predictions share such a denominator, only its rows are kept.
    """
    if L.metric.denominator:
        rows = np.array([L.apply(L.metric.denominator, data.y, each) for each in predictions])
        if rows.any() and (rows == rows[0]).all():
            kept = np.flatnonzero(rows[0])
            data, predictions = data.take(kept), [each[kept] for each in predictions]
            L = Scorer(replace(METRICS["accuracy"], name=L.name), L.classes)
    losses = row_values(L, data.y, predictions, fold, data.groups, data.time)
    return Scored(data, L, predictions, losses)
