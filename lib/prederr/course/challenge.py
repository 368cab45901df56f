"""The marks of a challenge: skill for the predictions, and honesty for the claim about them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from prederr.course.exercise import Exercise, Score, Scored

ALPHA = 0.1  # the student states a 90% interval
ENOUGH = 0.95  # of the solution's improvement on the baseline, for all the marks for skill


def interval_score(low: float, high: float, truth: float) -> float:
    """The interval score of Gneiting and Raftery (2007), on logarithms. Lower is better.

    It is the interval's width, plus 2/α times the distance by which it misses the truth.

    >>> round(interval_score(1, np.e, 2), 3), round(interval_score(1, np.e, np.e**2), 3)
    (1.0, 21.0)
    """
    low, high, truth = np.log([low, high, truth])
    return float(high - low + 2 / ALPHA * max(low - truth, truth - high, 0))


def _numbers(name: str, value: Any, count: int, wanted: str) -> np.ndarray:
    try:
        numbers = np.asarray(value, dtype=float).ravel()
    except (TypeError, ValueError):
        raise ValueError(f"`{name}` should be {wanted}, and holds something else.") from None
    if len(numbers) != count:
        raise ValueError(f"`{name}` should be {wanted}, and has {len(numbers)} values.")
    if not np.isfinite(numbers).all():
        raise ValueError(f"`{name}` should be {wanted}, and has a missing or infinite value.")
    return numbers


@dataclass(frozen=True)
class Challenge:
    """What ``prederr challenge`` writes into a checks file.

    Parameters
    ----------
    outcomes
        Of the new rows, in order.
    baseline
        The mean squared error on the new rows of predicting the training mean.
    error, low, high
        The solution's mean squared error on the new rows, and its interval, which holds it.
    lesson
        The trap, for the feedback.
    """

    outcomes: list[float]
    baseline: float
    error: float
    low: float
    high: float
    lesson: str

    def mean_squared_error(self, predictions: Any) -> float:
        rows = len(self.outcomes)
        predicted = _numbers("predictions", predictions, rows, f"{rows} numbers, one for each row")
        with np.errstate(over="ignore"):
            return float(np.mean((self.outcomes - predicted) ** 2))

    def skill(self, predictions: Any) -> Score:
        """How far the error is from the baseline's towards the solution's, on logarithms."""
        error = self.mean_squared_error(predictions)
        reached = np.clip(error, self.error, self.baseline)
        progress = np.log(self.baseline / reached) / np.log(self.baseline / self.error)
        share = min(float(progress) / ENOUGH, 1)
        return Score(
            share,
            f"Your mean squared error on the new rows is {error:.4g}. Predicting the mean gives "
            f"{self.baseline:.4g}, and a sound analysis gives {self.error:.4g}. "
            f"That earns {share:.0%} of these marks.",
        )

    def honesty(self, predictions: Any, low: Any, high: Any) -> Score:
        """All the marks up to an interval score of twice the solution's width, and none from 8."""
        error = self.mean_squared_error(predictions)
        (low,) = _numbers("low", low, 1, "one number")
        (high,) = _numbers("high", high, 1, "one number")
        if not 0 < low <= high:
            raise ValueError("`low` should be above 0, and `high` should be no less than `low`.")
        with np.errstate(divide="ignore"):  # an error of 0
            widths = interval_score(low, high, error) / np.log(self.high / self.low)
        share = float(np.interp(widths, [2, 8], [1, 0]))
        where = "below" if error < low else "above" if error > high else "inside"
        return Score(
            share,
            f"You claimed a mean squared error from {low:.4g} to {high:.4g}. The truth is "
            f"{error:.4g}, which is {where} your interval. A sound analysis claimed "
            f"{self.low:.4g} to {self.high:.4g} for its own error of {self.error:.4g}. "
            f"That earns {share:.0%} of these marks. {self.lesson}",
        )

    def exercise(self) -> Exercise:
        """Five points for skill, and five for honesty."""
        return Exercise(
            "challenge",
            Scored("skill", self.skill, uses=["predictions"], points=5),
            Scored("honesty", self.honesty, uses=["predictions", "low", "high"], points=5),
        )
