"""Fits that rounding would spoil are right, or are refused."""

from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import prederr as pe
from tests.resampling.engine import on_new_rows

YEARS = np.arange(2000.0, 2021)


def powers(x, degree):
    return x[:, None] ** np.arange(1, degree + 1)


def polynomial_in_decimals(x, y, degree, new):
    """The fit at `new`, by the recurrence of orthogonal polynomials with 150 digits."""
    with localcontext(prec=150):
        t, y, n = np.array([*map(Decimal, [*x, *new])]), np.array([*map(Decimal, y)]), len(x)
        before, now, last, fit = 0 * t, 0 * t + 1, 1, 0 * t
        for _ in range(degree + 1):
            size = now[:n] @ now[:n]
            fit += now * (now[:n] @ y) / size
            centre = t[:n] @ now[:n] ** 2 / size
            before, now, last = now, (t - centre) * now - size / last * before, size
        return fit[n:].astype(float)


@pytest.mark.parametrize("degree", [3, 25, 60])
@pytest.mark.slow
def test_a_polynomial_in_a_skewed_predictor(degree):
    houses = pe.datasets.ames()
    x, y = (houses[name].to_numpy(float) for name in ("Lot Area", "SalePrice"))
    new = np.concatenate([np.sort(x)[::50], np.sort(x)[-12:], [5000.5, 90_000, 250_000]])
    expected = polynomial_in_decimals(x, y, degree, new)
    assert_allclose(pe.Polynomial(degree).fit(x, y).predict(new), expected, 1e-7)
    assert_allclose(on_new_rows(pe.Polynomial(degree), x, y, new), expected, 1e-7)
    middle = np.argsort(x)[1000:1100]
    split = [(np.delete(np.arange(len(x)), middle), middle)]
    curve = pe.cv_curve(pe.Polynomial(), x, y, over={"degree": [degree, 70]}, folds=split)
    alone = pe.cross_validate(pe.Polynomial(degree), x, y, folds=split)
    assert_allclose(curve.table["estimate"][0], alone.estimate, 1e-6)


@pytest.mark.parametrize(("degree", "error"), [(3, 1e-8), (4, 1e-5), (5, 5e-3)])
def test_raw_powers_keep_every_column_while_they_can(degree, error):
    y = np.random.default_rng(0).normal(size=21)
    fitted = pe.LeastSquares().fit(powers(YEARS, degree), y)
    assert fitted.edf_ == degree + 1
    expected = pe.Polynomial(degree).fit(YEARS, y).predict(YEARS)
    assert_allclose(fitted.predict(powers(YEARS, degree)), expected, atol=error)


@pytest.mark.parametrize(
    "model", [pe.LeastSquares(), pe.LeastSquares(False), pe.Ridge(0), pe.GLM()], ids=repr
)
@pytest.mark.parametrize(
    ("x", "degree"),
    [
        (YEARS, 7),
        (YEARS, 12),
        (np.repeat(YEARS, 100), 7),
        (1.7e9 + 3600 * np.arange(24), 5),
        (1.7e9 + np.arange(300), 2),
        (np.linspace(0, 1, 200), 30),
    ],
    ids=["years", "years to 12", "many years", "hours", "seconds", "unit"],
)
def test_a_column_lost_to_rounding_is_refused(model, x, degree):
    no_constant = model.get_params().get("intercept") is False  # which leaves room for a power
    with pytest.raises(ValueError, match="Polynomial"):
        model.fit(powers(x, degree + no_constant), np.sin(x))


@pytest.mark.parametrize("extra", ["copy", "sum", "indicators", "remote copy"])
def test_exact_dependence_beside_raw_powers_is_fitted(extra):
    rng = np.random.default_rng(0)
    x, (a, b, y) = np.repeat(YEARS, 2), rng.normal(size=(3, 42))
    more, edf = {
        "copy": ([x], 5),
        "sum": ([a, b, a + b], 7),
        "indicators": (pd.get_dummies(x).T.to_numpy(), 21),
        "remote copy": ([a + 1e8, a + 1e8], 6),
    }[extra]
    assert pe.LeastSquares().fit(np.column_stack([powers(x, 4), *more]), y).edf_ == edf


@pytest.mark.parametrize("shape", [(300, 20), (20, 300), (40, 40)])
@pytest.mark.parametrize("noise", [1, 1e-2, 1e-4, 1e-7])
@pytest.mark.parametrize("penalty", [0, 1e-6, 1])
def test_correlated_columns_keep_their_digits(shape, noise, penalty):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(shape[0], 2)) @ rng.normal(size=(2, shape[1]))
    X, y = X + noise * rng.normal(size=shape), rng.normal(size=shape[0])
    U, d, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    kept = np.arange(len(d)) < len(X) - 1
    expected = (y - y.mean()) @ U[:, kept] * d[kept] / (d[kept] ** 2 + penalty) @ Vt[kept]
    found = pe.Ridge(penalty).fit(X, y).coef_
    assert_allclose(found, expected, atol=1e-6 * np.abs(expected).max())
