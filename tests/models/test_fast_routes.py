"""The smoothers' and the lasso's fast routes run, and give what refitting gives."""

import tracemalloc
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import ElasticNet, Lasso
from sklearn.model_selection import KFold, LeaveOneOut

import prederr as pe
from tests.resampling.engine import counting_fits, predictions

CASES = [
    (pe.LeastSquares(), {}, 3),
    (pe.LeastSquares(intercept=False), {}, 3),
    (pe.LeastSquares(), {}, 30),
    (pe.Ridge(3), {}, 3),
    (pe.Ridge(), {"penalty": [0, 0.1, 50]}, 3),
    (pe.Ridge(), {"penalty": [1e-6, 50]}, 30),
    (pe.Ridge(intercept=False), {"penalty": [0.1, 50]}, 30),
    (pe.Polynomial(), {"degree": [3, 0, 1]}, 1),
    (pe.KNN(), {"k": [4, 1, 2, 13]}, 1),
    (pe.KNN(), {"k": [4, 1]}, 3),
    (pe.SmoothingSpline(), {"penalty": [0.01, 5]}, 1),
]
BY_EDF = [(pe.SmoothingSpline(), {"edf": [2, 3.5, 4]}, 1)]


def data(seed, p, tied, n=20):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.permutation(n) // 2 for _ in range(p)]) / 10
    return 100 + (X if tied else X + rng.normal(size=(n, p))), rng.normal(5, 1, n)


def grid(over):
    return [dict(zip(over, values, strict=True)) for values in product(*over.values())]


def refitted_errors(model, over, X, y, splits):
    """Each split's mean squared error by a plain loop: settings by splits."""
    models = [clone(model).set_params(**setting) for setting in grid(over)]
    return [
        [
            np.mean((y[test] - m.fit(X[train], y[train]).predict(X[test])) ** 2)
            for train, test in splits
        ]
        for m in models
    ]


def fold_errors(model, over, X, y, folds):
    if over:
        return pe.cv_curve(model, X, y, over=over, folds=folds).fold_errors
    return pe.cross_validate(model, X, y, folds=folds).fold_errors[None]


def assert_as_refitting(model, over, X, y, splits):
    expected = refitted_errors(model, over, X, y, splits)
    assert_allclose(fold_errors(model, over, X, y, splits), expected, 1e-7, 1e-7)


def assert_as_leaving_out(model, over, X, y, rows=slice(None), atol=1e-7):
    everyone = np.arange(len(y))
    splits = [(np.delete(everyone, row), [row]) for row in everyone[rows]]
    expected = refitted_errors(model, over, X, y, splits)
    found = fold_errors(model, over, X, y, "loo")[:, rows]
    assert_allclose(np.sqrt(found), np.sqrt(expected), 1e-7, atol)


@pytest.mark.parametrize(("model", "over", "p"), CASES + BY_EDF)
@settings(max_examples=10)
@given(seed=st.integers(0, 10**6), tied=st.booleans(), resample=st.booleans())
def test_splits(model, over, p, seed, tied, resample):
    X, y = data(seed, p, tied)
    splits = list(KFold(4, shuffle=True, random_state=seed).split(X))[:2]
    if resample:
        splits = [(np.concatenate([train, train[:5]]), test) for train, test in splits]
    assert_as_refitting(model, over, X, y, splits)


@pytest.mark.parametrize(("model", "over", "p"), CASES)
@pytest.mark.parametrize("tied", [False, True])
def test_leave_one_out(model, over, p, tied):
    assert_as_leaving_out(model, over, *data(0, p, tied))


@given(st.lists(st.integers(0, 6), min_size=4, max_size=12), st.integers(1, 3))
def test_leave_one_out_among_tied_neighbours(x, k):
    assert_as_leaving_out(pe.KNN(k), {}, np.array(x)[:, None] / 10, np.arange(len(x)) ** 2.0)


@pytest.mark.slow
@pytest.mark.parametrize("n", [251, 255, 600])
def test_leave_one_out_where_it_would_move_the_knots(n):
    X, y = pe.populations.smooth().sample(n, 0)
    rows = np.argsort(X[:, 0])[[0, 1, n // 3, n // 2, -3, -2, -1]]
    over = {"penalty": [1e-3, 1]}
    assert_as_leaving_out(pe.SmoothingSpline(), over, X, y, rows, atol=1e-4 * y.std())


def test_leave_one_out_holds_the_knots_of_a_long_tail_fixed():
    houses = pe.datasets.ames()
    X, y = houses[["Lot Area"]].to_numpy(float), houses["SalePrice"].to_numpy()
    spline = pe.SmoothingSpline(penalty=1e12)
    left_out = predictions(spline, X, y, "loo")
    # A row whose y is its own leave-one-out prediction has no pull on the fit.
    for row in np.argsort(X[:, 0])[[0, -4, -1]]:
        neutral = np.where(np.arange(len(y)) == row, left_out[row], y)
        assert_allclose(spline.fit(X, neutral).predict(X[[row]]), left_out[row], 1e-7)


@pytest.mark.parametrize(
    ("model", "over"), [(pe.Ridge(), {"intercept": [True, False]}), BY_EDF[0][:2]]
)
def test_grids_that_no_shortcut_serves(model, over):
    X, y = data(0, 1, tied=False)
    assert_as_refitting(model, over, X, y, list(KFold(2).split(X)))
    assert_as_leaving_out(model, over, X, y)


@pytest.mark.parametrize(
    ("model", "over", "p"),
    [*CASES[:5], *CASES[6:], *BY_EDF[:1], (Lasso(), {"alpha": [0.1, 1]}, 3), (pe.GLM(), {}, 3)],
)
@pytest.mark.parametrize("folds", [4, "loo"])
def test_cross_validation_takes_the_routes(model, over, p, folds, monkeypatch):
    X, y = data(0, p, tied=False)
    owner = next(kind for kind in type(model).__mro__ if "fit" in vars(kind))
    monkeypatch.setattr(owner, "fit", lambda self, X, y: pytest.fail("It was refitted."))
    if over:
        assert len(pe.cv_curve(model, X, y, over=over, folds=folds, rng=0).table) == len(grid(over))
    else:
        assert pe.cross_validate(model, X, y, folds=folds, rng=0).estimate > 0


@pytest.mark.parametrize("over", [{}, {"penalty": [0, 1e-3, 10]}, {"penalty": [np.inf]}])
@pytest.mark.parametrize("fault", ["none", "outlier", "twin", "rare", "units", "constant"])
def test_large_folds_on_awkward_designs(fault, over):
    X, y = pe.populations.linear(10).sample(2000, 0)
    if fault == "outlier":
        X[0, 0] = 1e9
    elif fault == "twin":
        X[:, 0] = X[:, 1] + 1e-5 * X[:, 0]
    elif fault == "rare":
        X[:, 0] = np.arange(2000) < 3
    elif fault == "units":
        X = X * np.logspace(-6, 6, 10)
    elif fault == "constant":
        X[:, 0] = 0.1
    splits = list(KFold(3).split(X))
    assert_as_refitting(pe.Ridge(0), over, X, y, splits)
    assert_as_refitting(pe.Ridge(0), over, X, y, splits[1:])


@pytest.mark.parametrize("extra", [1e-9, 30, 1e4])
def test_spline_samples_with_close_or_remote_x(extra):
    X, y = data(0, 1, tied=True, n=40)
    X[0] += extra
    assert_as_refitting(pe.SmoothingSpline(), {"edf": [3, 10]}, X, y, list(KFold(4).split(X)))


@pytest.mark.slow
def test_many_spline_fits_do_not_hold_all_their_matrices_at_once():
    X, y = pe.populations.smooth().sample(150, 0)
    splits = list(LeaveOneOut().split(X))
    tracemalloc.start()
    try:
        pe.cross_validate(pe.SmoothingSpline(edf=6), X, y, folds=splits)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * 150**3 / 2


def test_a_row_of_leverage_one_is_left_to_refitting():
    X, y = np.array([[0.0], [0], [0], [1]]), np.array([1.0, 2, 3, 10])
    assert_allclose(predictions(pe.LeastSquares(), X, y, "loo"), [2.5, 2, 1.5, 2])
    with pytest.raises(ValueError, match="from 0 to 0"):
        pe.cross_validate(pe.Polynomial(1), X, y, folds="loo")


@pytest.mark.parametrize(
    ("model", "over"),
    [
        (Lasso(), {"alpha": [0.1, 1, 0.03, 0.1]}),
        (Lasso(fit_intercept=False, positive=True), {"alpha": [0.05, 0.5]}),
        (ElasticNet(), {"alpha": [0.05, 0.5], "l1_ratio": [0.9, 0.2]}),
    ],
)
@pytest.mark.parametrize("p", [4, 40])
def test_the_lasso_along_its_path(model, over, p):
    X, y = pe.populations.linear(p).sample(30, 0)
    splits = [(np.append(train, train[:5]), test) for train, test in KFold(3).split(X)]
    assert_as_refitting(clone(model).set_params(tol=1e-12, max_iter=10**5), over, X + 1, y, splits)


@pytest.mark.parametrize(
    ("model", "over", "kind"),
    [
        (Lasso(), {"alpha": [0, 1]}, np.array),
        (Lasso(), {"fit_intercept": [True, False]}, np.array),
        (Lasso(selection="random"), {"alpha": [1, 2]}, np.array),
        (Lasso(), {"alpha": [1, 2]}, sparse.csr_array),
    ],
)
@pytest.mark.filterwarnings("ignore:.*(alpha=0|regularization|converge)")
def test_other_lassos_are_refitted(model, over, kind):
    X, y = data(0, 2, tied=False)
    with counting_fits(model) as fits:
        pe.cv_curve(model, kind(X), y, over=over, folds=2)
    assert fits.call_count == 4


def test_a_lasso_refuses_a_penalty_that_is_text():
    with pytest.raises(ValueError, match="alpha='2'"):
        pe.cv_curve(Lasso(), *data(0, 2, tied=False), over={"alpha": [1, "2"]})
