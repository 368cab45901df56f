"""Populations whose truth is known, so that every error can be measured exactly."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from prederr import inputs
from prederr.inputs import Floats, Rng
from prederr.models.glm import check_family

MOST_PREDICTORS = 10_000_000

Spread = float | Callable[[Floats], ArrayLike]


class Population:
    """A distribution for (X, Y) whose f(x) = E[Y | X = x] is known.

    Parameters
    ----------
    mean
        The function f. It is given a table X, n rows by p columns, and returns one value a row.
    predictors
        A function of (n, rng) that draws n rows of X, using that generator.
    sd
        The standard deviation of the normal noise: a number, or a function of X.
    family
        "gaussian" adds that noise to f(X). "binomial" draws 0 or 1 and "poisson" draws a count,
        each with mean f(X); they take no `sd`.

    Examples
    --------
    >>> wave = Population(np.sin, lambda n, rng: rng.uniform(0, 6, n), sd=0.3)
    >>> X, y = wave.sample(100, rng=0)
    >>> X.shape, wave.mean([0]), wave.noise([0])
    ((100, 1), array([0.]), array([0.09]))
    """

    def __init__(
        self,
        mean: Callable[[Floats], ArrayLike],
        predictors: Callable[[int, np.random.Generator], ArrayLike],
        sd: Spread | None = None,
        family: str = "gaussian",
    ) -> None:
        check_family(family)
        if (sd is None) == (family == "gaussian"):
            raise ValueError("Give sd for the gaussian family, and for no other.")
        self._f, self._predictors, self.sd, self.family = mean, predictors, sd, family
        self.p = inputs.matrix(predictors(2, np.random.default_rng(0))).shape[1]

    def __repr__(self) -> str:
        return f"Population(p={self.p}, family={self.family!r})"

    def points(self, X: ArrayLike) -> Floats:
        """X as a table with p columns. A number, or a vector of p numbers, is one point."""
        one = np.ndim(X) == 0 or (np.ndim(X) == 1 and self.p > 1)
        table = inputs.matrix(np.reshape(X, (1, -1)) if one else X)
        if table.shape[1] != self.p:
            raise ValueError(f"This population has {self.p} predictors, not {table.shape[1]}.")
        return table

    def mean(self, X: ArrayLike) -> Floats:
        """The truth f(x) at each row of X."""
        low = -np.inf if self.family == "gaussian" else 0
        return _each_row(
            self._f, self.points(X), "mean", low, 1 if self.family == "binomial" else np.inf
        )

    def noise(self, X: ArrayLike) -> Floats:
        """The variance of Y at each row of X: the irreducible error under squared loss."""
        if self.family == "gaussian":
            return _each_row(self.sd, self.points(X), "sd", 0, np.inf) ** 2
        mean = self.mean(X)
        return mean * (1 - mean) if self.family == "binomial" else mean

    def sample_X(self, n: int, rng: Rng = None) -> Floats:
        """Draw n rows of predictors."""
        n = inputs.count(n, "n", most=inputs.MOST_NUMBERS // max(self.p, 1))
        X = inputs.matrix(self._predictors(n, np.random.default_rng(rng)))
        if X.shape != (n, self.p):
            raise ValueError(f"predictors(n, rng) must return n = {n} rows, not shape {X.shape}.")
        return X

    def sample_y(self, X: ArrayLike, rng: Rng = None) -> NDArray[Any]:
        """Draw a response for each row of X."""
        if not isinstance(rng, np.random.Generator):  # the seed may be the one that drew X
            rng = np.random.default_rng(rng).spawn(1)[0]
        mean = self.mean(X)
        if self.family == "gaussian":
            return mean + np.sqrt(self.noise(X)) * rng.standard_normal(len(mean))
        return rng.binomial(1, mean) if self.family == "binomial" else rng.poisson(mean)

    def sample(self, n: int, rng: Rng = None) -> tuple[Floats, NDArray[Any]]:
        """Draw a training set: X, n rows by p columns, and y."""
        rng = np.random.default_rng(rng)
        X = self.sample_X(n, rng)
        return X, self.sample_y(X, rng)


def _each_row(rule: Any, X: Floats, name: str, low: float, high: float) -> Floats:
    values = np.asarray(rule(X) if callable(rule) else rule, dtype=float)
    if values.shape not in [(), (len(X),), (len(X), 1)]:
        raise ValueError(f"{name} must give one value a row, but gave shape {values.shape}.")
    values = np.full(len(X), values.ravel())
    fine = np.isfinite(values) & (values >= low) & (values <= high)
    if not fine.all():
        row = fine.argmin()
        raise ValueError(f"The population's {name} cannot be {values[row]:g}, at x = {X[row]}.")
    return values


@np.errstate(invalid="ignore")
def _doppler(x: Floats) -> Floats:
    return np.sqrt(x * (1 - x)) * np.sin(2.1 * np.pi / (x + 0.05))


def doppler(sd: Spread = 0.2) -> Population:
    """f(x) = √(x(1 − x)) sin(2.1π/(x + 0.05)), with X uniform on (0.1, 1).

    The function is Donoho and Johnstone's (1994). It waves ever faster as x falls.
    """
    return Population(_doppler, lambda n, rng: rng.uniform(0.1, 1, n), sd)


def smooth(sd: Spread = 0.3) -> Population:
    """f(x) = sin(2πx), with X uniform on (0, 1)."""
    return Population(lambda x: np.sin(2 * np.pi * x), lambda n, rng: rng.random(n), sd)


def _index(p: int | None, beta: ArrayLike | None, correlation: float) -> tuple[Floats, Any]:
    """The coefficients, and a way to draw standard normal predictors."""
    if beta is None:
        p = inputs.count(p, "p (or give beta)", most=MOST_PREDICTORS)
        beta = np.full(p, p**-0.5)
    given = inputs.numbers(beta, "beta")
    p = len(given) if p is None else inputs.count(p, "p", len(given), MOST_PREDICTORS)
    if not 0 <= correlation < 1:
        raise ValueError(f"correlation must be at least 0 and below 1, not {correlation!r}.")

    def predictors(n: int, rng: np.random.Generator) -> Floats:
        X = rng.standard_normal((n, p))
        if correlation:
            X = np.sqrt(1 - correlation) * X + np.sqrt(correlation) * rng.standard_normal((n, 1))
        return X

    return np.pad(given, (0, p - len(given))), predictors


def linear(
    p: int | None = None, *, beta: ArrayLike | None = None, sd: Spread = 1.0, correlation: float = 0
) -> Population:
    """f(x) = xᵀβ, with p standard normal predictors.

    Parameters
    ----------
    beta
        The first coefficients; the rest of the p are 0. By default all are equal, with ‖β‖ = 1.
    correlation
        The correlation of every pair of predictors.

    Examples
    --------
    >>> linear(p=3, beta=[2, -1]).mean([1, 1, 1])
    array([1.])
    """
    slopes, predictors = _index(p, beta, correlation)
    return Population(lambda X: X @ slopes, predictors, sd)


def logistic(
    p: int | None = None,
    *,
    beta: ArrayLike | None = None,
    intercept: float = 0,
    correlation: float = 0,
) -> Population:
    """Y is 0 or 1, with log-odds intercept + xᵀβ. The other parameters are those of `linear`."""
    slopes, predictors = _index(p, beta, correlation)
    return Population(lambda X: expit(intercept + X @ slopes), predictors, family="binomial")
