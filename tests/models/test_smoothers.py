"""The linear smoothers against brute force, other libraries and awkward data."""

import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.interpolate import CubicSpline, make_smoothing_spline
from sklearn import linear_model, neighbors
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator

import prederr as pe

SEEDS = st.integers(0, 10**6)
MODELS = [
    pe.LeastSquares(),
    pe.LeastSquares(intercept=False),
    pe.Ridge(2.0),
    pe.Polynomial(4),
    pe.KNN(3),
    pe.SmoothingSpline(edf=5),
]


def curve(n=30, seed=0):
    X, y = pe.populations.smooth().sample(n, seed)
    return X[:, 0], y


@pytest.mark.parametrize("model", MODELS, ids=repr)
@pytest.mark.parametrize("decimals", [1, 8], ids=["tied", "distinct"])
def test_weights_are_the_fits_to_unit_responses(model, decimals):
    x, y = curve()
    x, new = x.round(decimals), [-0.5, 0.25, 0.33, 2]
    fitted = clone(model).fit(x, y)
    units = np.transpose([clone(model).fit(x, unit).predict(new) for unit in np.eye(len(x))])
    assert_allclose(fitted.weights(new), units, atol=1e-9)
    assert_allclose(fitted.predict(new), units @ y, atol=1e-9)
    assert_allclose(fitted.leverage_, np.diag(fitted.weights(x)), atol=1e-9)
    assert_allclose(fitted.edf_, np.trace(fitted.weights(x)))
    assert_allclose(pickle.loads(pickle.dumps(fitted)).predict(new), fitted.predict(new))


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_fit_keeps_no_hold_on_the_callers_arrays(model):
    x, y = curve()
    fitted = clone(model).fit(x, y)
    twin = clone(model).fit(x.copy(), y.copy())
    x[:], y[:] = 0, 0
    assert fitted.predict(0.3) == twin.predict(0.3)
    assert_allclose(fitted.leverage_, twin.leverage_)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_leverages_are_those_of_the_last_fit(model):
    model = clone(model)
    assert not hasattr(model, "leverage_")
    assert not hasattr(model, "edf_")
    assert len(model.fit(*curve(20)).leverage_) == 20
    expected = clone(model).fit(*curve()).leverage_
    model.fit(*curve()).set_params(**dict.fromkeys(model.get_params()))
    assert_allclose(model.leverage_, expected)


# The book's models take a vector as one predictor and word their own refusals. These checks ask
# for a refusal of vectors, or for scikit-learn's wording, warnings or error types.
WORDING = {
    "check_fit1d",
    "check_fit2d_1sample",
    "check_fit2d_predict1d",
    "check_complex_data",
    "check_dtype_object",
    "check_estimators_empty_data_messages",
    "check_requires_y_none",
    "check_supervised_y_2d",
    "check_array_api_input",  # skipped by scikit-learn itself, unless SciPy is set up for it
}


TUNED = pe.Tuned(pe.Ridge(), {"penalty": [1, 2]}, folds=2, rng=0)


@pytest.mark.parametrize(
    "model", [pe.LeastSquares(), pe.Ridge(), pe.KNN(1), pe.GLM(), TUNED], ids=repr
)
@pytest.mark.slow
def test_estimator_checks(model):
    failed = {}
    for estimator, check in estimator_checks_generator(model):
        if check.func.__name__ not in WORDING:
            try:
                check(estimator)
            except Exception as error:
                failed[check.func.__name__] = error
    assert not failed


@pytest.mark.parametrize("model", [pe.Polynomial(), pe.SmoothingSpline(edf=4)], ids=repr)
def test_estimator_checks_that_need_no_fit(model):
    names = ("cloneable", "repr", "no_attributes_set", "default_constr", "get_params", "set_params")
    checks = [
        (estimator, check)
        for estimator, check in estimator_checks_generator(model)
        if any(name in check.func.__name__ for name in (*names, "unfitted", "tags"))
    ]
    assert len(checks) >= len(names)
    for estimator, check in checks:
        check(estimator)


def test_in_a_pipeline_and_a_search():
    X, y = pe.populations.smooth(sd=0.1).sample(100, 0)
    pipeline = make_pipeline(StandardScaler(), pe.SmoothingSpline())
    search = GridSearchCV(pipeline, {"smoothingspline__edf": [2, 8]}).fit(X, y)
    assert search.best_params_ == {"smoothingspline__edf": 8}


@given(SEEDS, st.integers(2, 60), st.integers(1, 12), st.booleans(), st.booleans())
def test_least_squares_has_least_norm_and_ridge_is_scikit_learns(seed, n, p, intercept, twin):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(3, 1, (n, p)) * 10 ** rng.uniform(-1, 1, p), rng.normal(size=n)
    X = np.column_stack([X, 2 * X[:, 0], np.full(n, 0.1)]) if twin else X
    centred = X - intercept * X.mean(axis=0)
    least = np.linalg.pinv(centred, 1e-10) @ (y - intercept * y.mean())
    assert_allclose(pe.LeastSquares(intercept).fit(X, y).coef_, least, 1e-6, 1e-8)
    ours = pe.Ridge(0.7, intercept).fit(X, y)
    theirs = linear_model.Ridge(0.7, fit_intercept=intercept).fit(X, y)
    assert_allclose([ours.intercept_, *ours.coef_], [theirs.intercept_, *theirs.coef_], 1e-6, 1e-8)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("p", [4, 40, 70])
@pytest.mark.parametrize("redundant", [False, True])
def test_units_and_origins_do_not_change_least_squares(p, redundant, seed):
    X, y = pe.populations.linear(p).sample(100, seed)
    expected = pe.LeastSquares().fit(X, y).predict(X)
    X[:, 1] *= 1e-9
    X[:, 2] *= 1e9
    X[:, 3] += 1e8
    X = np.column_stack([X, X[:, 0], np.full(100, 0.1)]) if redundant else X
    fitted = pe.LeastSquares().fit(X, y)
    # The shifted column keeps only eight digits, and a redundant one costs some more.
    assert_allclose(fitted.predict(X), expected, atol=1e-3 if redundant else 1e-5)
    assert_allclose(fitted.edf_, p + 1)


def test_constant_predictors_give_the_mean():
    for model in (pe.LeastSquares(), pe.Ridge(), pe.Polynomial(0), pe.KNN(1)):
        assert_allclose(model.fit([0.1] * 30, range(30)).predict([0.1, 7]), 14.5)


def test_large_x():
    x = np.arange(2000, 2021)
    y = (x - 2010) ** 3 / 100
    assert_allclose(pe.Polynomial(3).fit(x, y).predict([*x, 2030]), [*y, 80], atol=1e-9)
    for model in (pe.Polynomial(9), pe.SmoothingSpline(edf=6), pe.KNN(2)):
        near = clone(model).fit(x - 2010, y).predict(x - 2010)
        assert_allclose(model.fit(1e9 + 60 * x, y).predict(1e9 + 60 * x), near, atol=1e-9)


@given(SEEDS, st.integers(1, 15), st.integers(1, 3), st.integers(1, 6))
def test_tied_neighbours_share_their_places(seed, k, p, levels):
    rng = np.random.default_rng(seed)
    X, new = rng.integers(levels, size=(15, p)), rng.integers(-1, 2 * levels, size=(6, p)) / 2
    squares = ((new[:, None] - X) ** 2).sum(axis=2)
    edge = np.sort(squares)[:, [k - 1]]
    inside, tied = squares < edge, squares == edge
    expected = (inside + tied * (k - inside.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)) / k
    y = rng.normal(size=15)
    fitted = pe.KNN(k).fit(X / 10, y)  # in tenths, rounding would break the ties
    assert_allclose(fitted.weights(new / 10), expected, atol=1e-12)
    assert_allclose(fitted.predict(new / 10), expected @ y, atol=1e-12)


def test_neighbours_ignore_the_order_of_rows():
    cars = pe.datasets.auto()
    fits = [pe.KNN(5).fit(c["horsepower"], c["mpg"]) for c in (cars, cars.sort_values("mpg"))]
    assert_allclose(*[fit.predict(np.arange(40, 240)) for fit in fits])


def test_neighbours_without_ties_are_scikit_learns():
    X, y = pe.populations.linear(4).sample(300, 0)
    ours, theirs = pe.KNN(7).fit(X, y), neighbors.KNeighborsRegressor(7).fit(X, y)
    assert_allclose(ours.predict(X + 0.1), theirs.predict(X + 0.1))
    assert_allclose(ours.edf_, 300 / 7)


@pytest.mark.parametrize("kind", ["normal", "binary", "remote clusters"])
def test_neighbours_in_many_dimensions_are_those_of_brute_force(kind):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(700, 20)), rng.normal(size=500)
    X = (X > 1) * 1.0 if kind == "binary" else X
    X[::2, 0] += 1e9 * (kind == "remote clusters")  # products would round the distances away
    X, new = X[:500], X[500:]
    squares = ((new[:, None] - X) ** 2).sum(axis=2)
    edge = np.sort(squares)[:, [4]]
    inside, tied = squares < edge, squares == edge
    expected = (inside + tied * (5 - inside.sum(1, keepdims=True)) / tied.sum(1, keepdims=True)) / 5
    assert_allclose(pe.KNN(5).fit(X, y).predict(new), expected @ y, atol=1e-12)


def test_spline_counts_tied_rows():
    x, y = [0, 1, 2, 2, 2, 3, 4], [0, 0, 3, 3, 3, 0, 0]
    for edf in (2, 2 + 1e-9):
        assert_allclose(pe.SmoothingSpline(edf).fit(x, y).predict(2), 9 / 7, 1e-6)


def test_spline_runs_from_a_line_to_interpolation():
    x, y = curve(12)
    order, new = np.argsort(x), np.linspace(x.min(), x.max(), 40)
    through = CubicSpline(x[order], y[order], bc_type="natural")(new)
    for spline in (pe.SmoothingSpline(edf=12), pe.SmoothingSpline(penalty=0)):
        assert_allclose(spline.fit(x, y).predict(new), through, atol=1e-6)
    for spline in (pe.SmoothingSpline(edf=2), pe.SmoothingSpline(penalty=np.inf)):
        assert_allclose(spline.fit(x, y).predict(new), np.polyval(np.polyfit(x, y, 1), new))
    assert_allclose(pe.SmoothingSpline(2).fit([0, 0, 1], [1, 3, 4]).predict(2), 6)
    assert_allclose(pe.SmoothingSpline(3).fit([0, 1, 2], [1, 3, 4]).predict(1), 3)


def test_spline_is_linear_outside_the_data():
    x, y = curve()
    spline = pe.SmoothingSpline(edf=10).fit(x, y)
    for end, way in ((x.min(), -1), (x.max(), 1)):
        steps = np.array([0, 1e-3, 1, 5, 1e6])
        slopes = np.diff(spline.predict(end + way * steps)) / np.diff(steps)
        assert_allclose(slopes, slopes[0], 1e-7)


def spline_in_fractions(x, y, penalty):
    """Fitted values with no rounding at all: a line plus Σ cᵢ |x − xᵢ|³/12."""
    x, y, n = [Fraction(v) for v in x], [Fraction(v) for v in y], len(x)
    rows = [[abs(a - b) ** 3 / 12 for b in x] + [1, a, v] for a, v in zip(x, y, strict=True)]
    A = np.array([*rows, [Fraction(1)] * n + [0, 0, 0], [*x, 0, 0, 0]], dtype=object)
    A[range(n), range(n)] += Fraction(penalty)
    for j in range(n + 2):
        A[j] /= A[j, j]
        others = np.arange(n + 2) != j
        A[others] -= np.outer(A[others, j], A[j])
    return (y - Fraction(penalty) * A[:n, -1]).astype(float)


@pytest.mark.parametrize("edf", [3, 7])
@pytest.mark.parametrize(
    "extra",
    [[5 + g, 5 + 2 * g, 5 + 3 * g, g, 9 - g] for g in (1e-3, 1e-7, 1e-10, 1e-14)] + [[1e6], [-1e6]],
    ids=lambda extra: str(extra[0]),
)
def test_spline_with_nearly_coincident_or_remote_x(extra, edf):
    x = np.array([*range(10), *extra])
    y = np.random.default_rng(0).normal(size=len(x))
    spline = pe.SmoothingSpline(edf).fit(x, y)
    assert_allclose(spline.edf_, edf, 1e-8)
    assert_allclose(spline.predict(x), spline_in_fractions(x, y, spline.penalty_), atol=1e-6)


def test_thinned_knots_stay_close_to_the_exact_spline():
    x = np.linspace(0.1, 1, 2000)
    y = pe.populations.doppler().sample_y(x, 0)
    spline = pe.SmoothingSpline(edf=40).fit(x, y)
    exact = make_smoothing_spline(x, y, lam=spline.penalty_)
    assert_allclose(spline.predict(x), exact(x), atol=1e-3)


def test_many_rows_at_few_knots_give_the_weighted_spline():
    x, y = curve(5000)
    x = x.round(1)
    knots, place, counts = np.unique(x, return_inverse=True, return_counts=True)
    exact = make_smoothing_spline(knots, np.bincount(place, y) / counts, counts, lam=0.1)
    assert_allclose(pe.SmoothingSpline(penalty=0.1).fit(x, y).predict(x), exact(x), atol=1e-9)


@pytest.mark.parametrize(
    ("model", "n", "megabytes"),
    [(pe.SmoothingSpline(edf=20), 100_000, 60), (pe.KNN(20), 30_000, 60), (pe.Ridge(), 10**5, 20)],
    ids=["spline", "neighbours", "ridge"],
)
@pytest.mark.slow
def test_memory_is_linear_in_n(model, n, megabytes):
    x, y = curve(n)
    tracemalloc.start()
    try:
        predicted = clone(model).fit(x, y).predict(x)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < megabytes * 1e6
    assert np.mean((y - predicted) ** 2) < y.var() / 1.9


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (pe.SmoothingSpline(edf=31), "from 2 to 30"),
        (pe.SmoothingSpline(edf=1), "from 2 to 30"),
        (pe.SmoothingSpline(), "an edf or a penalty"),
        (pe.SmoothingSpline(5, 1), "not both"),
        (pe.SmoothingSpline(penalty=-1), "at least 0"),
        (pe.KNN(31), "from 1 to 30"),
        (pe.KNN(2.5), "whole number"),
        (pe.Polynomial(30), "from 0 to 29"),
        (pe.Polynomial("3"), "not '3'"),
        (pe.Ridge(np.nan), "at least 0"),
        (pe.LeastSquares("no"), "True or False"),
    ],
    ids=repr,
)
def test_impossible_settings(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*curve())


@pytest.mark.parametrize("model", [pe.LeastSquares(), pe.KNN(1), pe.GLM()], ids=repr)
@pytest.mark.parametrize(
    "labels",
    [
        ["a", "b"],
        [2019, 2020],
        [0, 1],
        [1, "b"],
        [0.5, np.nan],
        [("a", 1), ("a", 2)],
        pd.date_range("2020", periods=2),
    ],
    ids=str,
)
def test_columns_in_another_order_are_matched_or_refused(model, labels):
    X, y = pe.populations.linear(2).sample(20, 0)
    frame = pd.DataFrame(X, columns=pd.Index(labels))
    expected = model.fit(frame, y).predict(X)
    assert_allclose(model.predict(frame), expected)
    if isinstance(model, pe.GLM):
        assert_allclose(model.predict(frame.iloc[:, ::-1]), expected)
    else:
        with pytest.raises(ValueError, match="in that order"):
            model.predict(frame.iloc[:, ::-1])


def test_polars_frames_keep_their_names():
    X, y = pe.populations.linear(2).sample(20, 0)
    frame = pl.DataFrame(X, schema=["a", "b"])
    line, glm = pe.LeastSquares().fit(frame, y), pe.GLM("a + b").fit(frame, y)
    assert_allclose(glm.predict(frame["b", "a"]), line.predict(frame))
    with pytest.raises(ValueError, match="in that order"):
        line.predict(frame["b", "a"])


def test_bad_data():
    frame, y = pd.DataFrame({"a": [1, 2, 4], "b": [0, 1, 0]}), pd.Series([1, 2, 3])
    with pytest.raises(ValueError, match="different pandas indexes"):
        pe.Ridge().fit(frame, y[::-1])
    with pytest.raises(ValueError, match="column 'b'"):
        pe.KNN(1).fit(frame.assign(b=["3,5", "1", "2"]), y)
    with pytest.raises(ValueError, match="one predictor"):
        pe.Polynomial(1).fit(frame, y)
    with pytest.raises(ValueError, match="two distinct x"):
        pe.SmoothingSpline(2).fit([1, 1, 1], y)
