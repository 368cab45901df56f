"""Cp, AIC, BIC and GCV: the training error, corrected for its optimism by a formula."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from prederr import inputs
from prederr.resampling import (
    Over,
    Setting,
    as_columns,
    classifies,
    fit,
    gather,
    one_thread,
    response,
    settings,
)
from prederr.results import Result, frozen


@frozen
class Criteria(Result):
    """What `criteria` returns.

    Attributes
    ----------
    table
        A row for each setting, with edf, training, cp, gcv, aic and bic.
    best
        For each criterion, the setting that it chooses.
    noise_variance
        The σ² in Cp.
    """

    table: pd.DataFrame
    best: dict[str, Setting]
    noise_variance: float | None


def criteria(
    model: Any, X: Any, y: Any, *, over: Over = None, noise_variance: float | None = None
) -> Criteria:
    """Cp, GCV, AIC and BIC of a linear smoother or a GLM. Lower is better.

    With training error RSS/n and maximised log-likelihood ℓ:

    - Cp = training + 2σ² edf/n, which estimates the in-sample error. (Mallows' own form is
      n Cp/σ² − n.)
    - GCV = training/(1 − edf/n)².
    - AIC = −2ℓ + 2d and BIC = −2ℓ + d log n, as in R: ℓ keeps its constants, and for Gaussian
      errors d = edf + 1, since σ counts as a parameter.

    A binomial or Poisson GLM has d = edf, the mean deviance as its training error, and no Cp or
    GCV. A fit with edf = n has no residuals to judge by, and gets an infinite GCV, AIC and BIC.

    Parameters
    ----------
    model
        One of the book's models, or a pipeline that ends in one. The edf does not count any
        search that used y, such as the selection of predictors.
    over
        Parameters and their values to compare, such as ``{"degree": range(1, 6)}``.
    noise_variance
        The σ² in Cp. By default, RSS/(n − edf) of the most flexible setting with edf below n.

    Examples
    --------
    >>> from prederr import Polynomial, datasets
    >>> cars = datasets.auto()
    >>> degrees = {"degree": [1, 2, 3]}
    >>> criteria(Polynomial(), cars["horsepower"], cars["mpg"], over=degrees).best["bic"]
    {'degree': 2}
    """
    grid = settings(model, over)
    data = replace(gather(X, y), y=response(y, classifies(model)))
    X, y = data.X, data.y
    n = len(y)

    def measure(setting: Setting) -> tuple[float, float, float]:
        # A step with copy=False overwrites the rows that it is given.
        fitted = fit(model, replace(data, X=X.copy()), setting, seed=0)
        last = fitted[-1] if isinstance(fitted, Pipeline) else fitted
        if not hasattr(last, "edf_"):
            raise ValueError(
                f"These criteria need the model's edf, and {type(last).__name__} has none. "
                "Use one of the book's models, or cross-validate."
            )
        if getattr(last, "family", "gaussian") == "gaussian":
            predicted = fitted.predict(inputs.as_read_by(fitted, X.copy()))
            return last.edf_, np.mean((y - predicted) ** 2), np.nan
        return last.edf_, last.results_.deviance / n, last.results_.llf

    with one_thread():
        edf, training, loglik = np.array([measure(setting) for setting in grid]).T
    gaussian, free = np.isnan(loglik), edf < n - 1e-6
    if gaussian.any() != gaussian.all():
        raise ValueError("Compare Gaussian models with each other, not with other families.")
    columns: dict[str, Any] = {}
    d = edf
    if gaussian.all():
        if noise_variance is None:
            if not free.any():
                raise ValueError("The fit interpolates, so σ² is unknown. Give noise_variance=.")
            most = np.where(free, edf, -1).argmax()
            noise_variance = float(n * training[most] / (n - edf[most]))
        if not isinstance(noise_variance, Real) or not 0 <= noise_variance < np.inf:
            raise ValueError(f"noise_variance must be at least 0, not {noise_variance!r}.")
        with np.errstate(divide="ignore", invalid="ignore"):
            columns["cp"] = training + 2 * noise_variance * edf / n
            columns["gcv"] = np.where(free, training / (1 - edf / n) ** 2, np.inf)
            loglik = np.where(free, -n / 2 * (np.log(2 * np.pi * training) + 1), -np.inf)
        d = edf + 1
    elif noise_variance is not None:
        raise ValueError("noise_variance is for Cp, which only Gaussian models have.")
    columns |= {"aic": -2 * loglik + 2 * d, "bic": -2 * loglik + d * np.log(n)}

    table = pd.DataFrame({**as_columns(grid), "edf": edf, "training": training, **columns})
    best = {name: grid[values.argmin()] for name, values in columns.items()}
    return Criteria(table, best, noise_variance)
