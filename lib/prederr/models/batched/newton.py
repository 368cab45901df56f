"""A GLM's fits to many splits, by Newton's method on all of them together."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from prederr.inputs import Floats
from prederr.resampling.routes import BATCH_SIZE, Predictor, Splits


class Family(NamedTuple):
    """The mean at a linear predictor, the variance at a mean, and a first guess from y."""

    mean: Callable[[Any], Any]
    variance: Callable[[Any], Any]
    guess: Callable[[Any], Any]


FAMILIES = {
    "gaussian": Family(np.positive, np.ones_like, np.positive),
    "binomial": Family(lambda t: 1 / (1 + np.exp(-t)), lambda p: p - p * p, lambda y: 2 * y - 1),
    "poisson": Family(np.exp, np.positive, np.log1p),
}


def predictor(design: Floats | None, y: Floats, name: str) -> Predictor | None:
    """Gives each split's means at its test rows: NaN under separation or near dependence."""
    family = FAMILIES.get(name)
    if design is None or family is None or family.variance(y).min() < 0:
        return None
    n, p = design.shape
    R = np.linalg.qr(design, "r")
    if not (0 < p < n and all(abs(R.diagonal()) > 1e-7 * np.linalg.norm(R, axis=0))):
        return None
    U = design @ np.linalg.inv(R) * n**0.5  # in these units one tolerance serves every column

    @np.errstate(all="ignore")
    def predict(splits: Splits) -> list[Floats]:
        if all(5 * len(train) > n for train, _ in splits):  # they share their rows
            copies = np.array([np.bincount(train, minlength=n) for train, _ in splits], float)
            (start,) = _maximise(U, y, copies.mean(axis=0, keepdims=True), family)
            betas = _maximise(U, y, copies, family, start)
        else:
            trains = (train for train, _ in splits)
            betas = np.vstack([_maximise(U[i], y[i], np.ones((1, len(i))), family) for i in trains])
        return [family.mean(U[test] @ beta) for (_, test), beta in zip(splits, betas, strict=True)]

    return predict


def _maximise(U: Floats, y: Floats, copies: Floats, family: Family, start: Any = None) -> Floats:
    """The coefficients for each line of `copies` of the rows, or NaN where they are in doubt."""
    fits, (n, p) = len(copies), U.shape
    if start is None:
        start = np.linalg.lstsq(U, family.guess(y))[0]
    beta, information = np.tile(start, (fits, 1)), np.empty((fits, p, p))
    # With each row's products uuᵀ at hand, one matrix product gives every fit's UᵀWU.
    products = U[:, :, None] * U[:, None] if fits > p and n * p * p < BATCH_SIZE else None

    going = np.arange(fits)
    for _ in range(20):
        mean = family.mean(beta[going] @ U.T)
        W = copies[going] * family.variance(mean)
        UtWU = [U.T * w @ U for w in W] if products is None else np.tensordot(W, products, 1)
        information[going] = UtWU + 1e-13 * (W.sum(axis=1) + 1)[:, None, None] * np.eye(p)
        gradient = copies[going] * (y - mean) @ U
        step = np.linalg.solve(information[going], gradient[..., None])[..., 0]
        beta[going] += step
        going = going[abs(step).max(axis=1) > 1e-7 * (1 + abs(beta[going]).max(axis=1))]
        if not len(going):
            break
    beta[going] = np.nan
    size = np.maximum(np.linalg.trace(information), copies.sum(axis=1))
    condition = size * abs(np.linalg.trace(np.linalg.inv(information)))
    return np.where(condition[:, None] < 1e7 * p, beta, np.nan)
