"""A GLM's fits to many splits, by Newton's method on all of them together."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from prederr.inputs import Floats
from prederr.models.batched.stacks import in_stacks
from prederr.resampling.routes import Predictor


class Family(NamedTuple):
    """The mean at a linear predictor, the variance at a mean, and a first guess from y."""

    mean: Callable[[Any], Any]
    variance: Callable[[Any], Any]
    guess: Callable[[Any], Any]


FAMILIES = {
    "gaussian": Family(np.positive, np.ones_like, np.positive),
    "binomial": Family(lambda t: 1 / (1 + np.exp(-t)), lambda p: p - p * p, lambda y: 4 * y - 2),
    "poisson": Family(np.exp, np.positive, np.log1p),
}


def predictor(design: Floats | None, y: Floats, name: str) -> Predictor | None:
    """Gives each split's means at its test rows: NaN under separation or near dependence."""
    family = FAMILIES.get(name)
    if design is None or family is None or family.variance(y).min() < 0:
        return None
    n, p = design.shape
    R: Any = np.linalg.qr(design, mode="r")
    if not (0 < p < n and all(abs(R.diagonal()) > 1e-7 * np.linalg.norm(R, axis=0))):
        return None
    U = design @ np.linalg.inv(R) * n**0.5  # in these units one tolerance serves every column
    return partial(in_stacks, partial(_means, family), U, y, p)


@np.errstate(all="ignore")
def _means(family: Family, U: Floats, y: Floats, new: Floats) -> Floats:
    """Fit each of a stack of samples, and give its means at its `new` rows."""
    _, n, p = U.shape
    Ut, y = U.mT.copy(), y[..., None]
    floor = 1e-13 * n * np.eye(p)  # so that no matrix is singular
    beta = np.linalg.solve(Ut @ U + floor, Ut @ family.guess(y))
    for _ in range(20):
        mean = family.mean(U @ beta)
        information = Ut * family.variance(mean).mT @ U
        inverse = np.linalg.inv(information + floor * (1 + information / n))
        step = inverse @ (Ut @ (y - mean))
        beta += step
        moving = abs(step).max(axis=1) > 1e-6 * (1 + abs(beta).max(axis=1))
        if not moving.any():
            break
    condition = abs(np.linalg.trace(inverse)) * np.linalg.trace(information).clip(n)
    return np.where(
        moving | (condition[:, None] > 1e7 * p), np.nan, family.mean(new @ beta)[..., 0]
    )
