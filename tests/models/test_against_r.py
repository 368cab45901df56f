"""The models against values computed in R."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import prederr as pe
from tests.resampling.engine import on_new_rows

R = json.loads((Path(__file__).parents[1] / "reference" / "smoothers.json").read_text())


def spline_data(name):
    if name == "doppler":
        return np.array(R[name]["x"]), np.array(R[name]["y"])
    return pe.datasets.mcycle().to_numpy().T


@pytest.mark.parametrize("name", ["doppler", "mcycle"])
def test_spline(name):
    x, y = spline_data(name)
    new, tolerance = R[name]["x_new"], 1e-6 * y.std()
    for fit in R[name]["fits"]:
        exact = fit["exact"]
        by_penalty = pe.SmoothingSpline(penalty=exact["lambda"])
        for spline in (pe.SmoothingSpline(edf=fit["edf"]), by_penalty):
            spline.fit(x, y)
            assert_allclose(spline.predict(x), exact["fitted"], atol=tolerance)
            assert_allclose(spline.predict(new), exact["pred"], atol=tolerance)
            assert_allclose(spline.predict(new), fit["smooth_spline_pred"], atol=5e-3 * y.std())
            assert_allclose(spline.leverage_, exact["leverage"], atol=1e-7)
            assert_allclose([spline.edf_, spline.penalty_], [fit["edf"], exact["lambda"]], 1e-6)
            assert_allclose(on_new_rows(spline, x, y, new), exact["pred"], atol=tolerance)
        left_out = pe.cross_validate(by_penalty, x, y, folds="loo")
        assert_allclose(left_out.estimate, exact["loocv"], 1e-6)


@pytest.mark.parametrize("degree", range(1, 11))
def test_polynomial(degree):
    cars, expected = (
        pe.datasets.auto(),
        {k: v[degree - 1] for k, v in R["auto_polynomials"].items()},
    )
    X, y = cars[["horsepower"]], cars["mpg"].to_numpy()
    fitted = pe.Polynomial(degree).fit(X, y)
    assert_allclose(np.mean((y - fitted.predict(X)) ** 2), expected["train_mse"], 1e-8)
    assert_allclose(fitted.leverage_.max(), expected["max_leverage"], 1e-8)
    assert_allclose(pe.cross_validate(fitted, X, y, folds="loo").estimate, expected["loocv"], 1e-8)


def test_logistic_regression():
    train, test = pe.datasets.pima()
    fitted = pe.GLM("pregnancy + bp", family="binomial").fit(train, train["type"])
    assert_allclose(fitted.results_.params, list(R["pima"]["coef"].values()), 1e-6)
    assert_allclose(fitted.results_.deviance, R["pima"]["deviance"], 1e-8)
    table = pe.confusion(test["type"], fitted.predict(test), positive="Yes")
    assert (table.tp, table.fn, table.fp, table.tn) == (10, 99, 19, 204)
