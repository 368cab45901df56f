"""Maximise a GLM's likelihood with statsmodels, and check that it has a maximum."""

import warnings
from typing import Any

import numpy as np
from scipy.optimize import linprog
from statsmodels.genmod.families import Binomial, Gaussian, Poisson, links
from statsmodels.genmod.generalized_linear_model import GLM

from prederr.inputs import Floats
from prederr.models import rank


class Log(links.Log):
    """Below 2⁻⁵² statsmodels clips the link's slope but not the variance, and goes astray."""

    def inverse(self, z: Floats) -> Floats:
        return np.maximum(np.exp(z), np.finfo(float).eps)


FAMILIES: Any = {"gaussian": Gaussian, "binomial": Binomial, "poisson": lambda: Poisson(Log())}


def maximise(model: GLM, family: str) -> tuple[Any, bool]:
    """statsmodels' results, and whether they are only the limit of a fit that has no maximum."""
    # statsmodels judges rank in X's own units, where a column of timestamps hides the others.
    X, y = model.exog, model.endog
    R, _ = rank.qr(X, y)
    _, d, rotation = rank.svd(R, np.linalg.norm(R, axis=0), len(X), np.zeros(1))
    redundant = len(d) < X.shape[1]
    if redundant and len(d) != model.df_model + 1:
        raise ValueError("X has redundant columns in very different units. Scale X first.")
    model.df_model, model.df_resid = len(d) - 1, len(X) - len(d)

    with warnings.catch_warnings(action="ignore"):  # what they warn of is checked next
        results = model.fit(tol=1e-10, maxiter=200, wls_method="lstsq" if redundant else "qr")
    if family == "gaussian":
        return results, False
    separated = _separated(X @ rotation, y, np.asarray(results.mu), family)
    if not separated and not results.converged:
        raise ValueError("The fit did not converge. Try centring and scaling X.")
    return results, separated


def _separated(U: Floats, y: Floats, mean: Floats, family: str) -> bool:
    """Whether the likelihood rises for ever along some direction (Albert and Anderson, 1984).

    U is the design, made orthonormal. Only the rows that are fitted perfectly can move along it.
    """
    sign = 2 * y - 1 if family == "binomial" else -1.0 * (y == 0)
    perfect = (sign != 0) & (np.abs(y - mean) <= 1e-6)
    if not perfect.any() or np.linalg.eigvalsh(U[perfect].T @ U[perfect])[-1] < 0.999:
        return False
    signed, level = sign[:, None] * U, U[sign == 0]
    best = linprog(
        -signed.sum(axis=0), -signed, np.zeros(len(y)), level, np.zeros(len(level)), bounds=(-1, 1)
    )
    return best.success and -best.fun > 1e-6
