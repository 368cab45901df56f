"""The GLM's fast route gives statsmodels' fits, or leaves the split to statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import prederr as pe
from tests.resampling.engine import counting_fits, predictions

N = 150
ROWS = np.arange(N)


@pytest.fixture
def X():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "dose": rng.lognormal(size=N),
            "year": rng.integers(2000, 2020, N),
            "ward": rng.choice(["a", "b", "c"], N),
            "sex": pd.Categorical(rng.choice(["f", "m"], N), ["unknown", "m", "f"]),
            "smokes": rng.random(N) < 0.5,
        },
        index=ROWS[::-1],
    )


def response(X, family):
    rng, mean = np.random.default_rng(1), np.exp(np.log(X["dose"].to_numpy()) / 2)
    draws = {"gaussian": rng.normal(1e6 * mean, 1e6), "poisson": rng.poisson(30 * mean)}
    return draws.get(family, rng.random(N) < mean / (1 + mean)).astype(float)


class Refitted(pe.GLM):
    """A subclass has no fast route."""


def held_out(model, X, y, folds):
    """The held-out means, for a classifier too."""
    if model.family != "binomial":
        return predictions(model, X, y, folds)
    found = pe.cross_validate(model, X, y.astype(int), folds=folds, loss="brier")
    return found.predictions["p_1"].to_numpy()


def resamples(count):
    """Resamples of the first 140 rows, each of which predicts the last ten."""
    return [(rows, ROWS[140:]) for rows in np.random.default_rng(2).integers(140, size=(count, N))]


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
@pytest.mark.parametrize(
    "formula",
    [
        None,
        "ward + dose",
        "np.log(dose) * ward + C(sex, Sum) - 1",
        "year + I((year - 2010)**2) + dose * smokes",
    ],
)
def test_the_route_equals_statsmodels(X, family, formula):
    y, splits = response(X, family), resamples(40)
    model = pe.GLM(formula, family)
    with counting_fits(model) as fits:
        found = held_out(model, X, y, splits).reshape(40, 10)
    assert fits.call_count == 0
    data = X.astype({"sex": object, "ward": object}).assign(y=y)
    theirs = getattr(sm.families, family.title())()
    for (train, _), means in zip(splits[:3], found, strict=False):
        peer = sm.GLM.from_formula(
            f"y ~ {formula or ' + '.join(X)}", data.iloc[train], family=theirs
        )
        assert_allclose(means, peer.fit(tol=1e-12).predict(data[140:]), 1e-7)


def outcome(model, X, y, splits):
    """The held-out means and the count of separations; or the reason for a refusal."""
    loss = "brier" if model.family == "binomial" else "squared"
    try:
        found = pe.cross_validate(model, X, y.astype(int), folds=splits, loss=loss)
    except ValueError as error:
        return str(error).replace("Refitted", "GLM")
    return pytest.approx([*found.fold_errors, found.separated], 1e-6)


@pytest.mark.slow
@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from(["binomial", "poisson"]), st.booleans())
def test_on_small_samples_the_route_answers_only_where_a_fit_exists(seed, family, shared):
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.normal(size=75), rng.random(75) < 0.3])
    y = (rng.random(75) < 0.4) * 1.0
    trains = rng.integers(16, size=(6, 12)) if shared else np.arange(72).reshape(6, 12)
    n = 19 if shared else 75
    splits = [(train, np.arange(n - 3, n)) for train in trains]
    fast, plain = (
        outcome(kind(family=family), X[:n], y[:n], splits) for kind in (pe.GLM, Refitted)
    )
    assert getattr(fast, "expected", fast) == plain


@pytest.mark.parametrize("fault", ["separation", "lost level", "collinear"])
def test_one_awkward_split_is_left_to_statsmodels(X, fault):
    y, in_c = response(X, "binomial"), (X["ward"] == "c").to_numpy()
    X["twin"] = np.where(ROWS < 20, 0, X["dose"])
    kept = {"separation": ~in_c | (y == 1), "lost level": ~in_c, "collinear": ROWS >= 20}[fault]
    test = ROWS[140:][~in_c[140:]]
    splits = [(ROWS[:140], test), (ROWS[:140][kept[:140]], test)]
    with counting_fits(LOGISTIC) as fits:
        found = held_out(LOGISTIC, X, y, splits)
    assert fits.call_count == 1
    assert_allclose(found, held_out(Refitted(family="binomial"), X, y, splits), 1e-7)


@pytest.mark.parametrize(
    "formula",
    [
        "bs(year, df=4)",
        "cr(dose, df=3) - 1",
        "center(dose) - 1",
        "center(dose):year",
        "I(center(dose)**2)",
        "I(center(year) > 0)",
        "dose + I(2 * dose)",
    ],
)
def test_terms_that_learn_from_the_rows_or_repeat_others_are_left_to_statsmodels(X, formula):
    with counting_fits(pe.GLM()) as fits:
        held_out(pe.GLM(formula), X, response(X, "gaussian"), resamples(2))
    assert fits.call_count == 2


def test_a_grid_of_formulas_and_families(X):
    y, over = response(X, "poisson"), {"formula": ["1", "dose"], "family": ["gaussian", "poisson"]}
    fast, plain = (pe.cv_curve(m, X, y, over=over, folds=2, rng=0) for m in (pe.GLM(), Refitted()))
    assert_allclose(fast.fold_errors, plain.fold_errors, 1e-7)


def test_the_route_refuses_what_a_fit_refuses(X):
    with pytest.raises(ValueError, match="other rows"):
        pe.cross_validate(pe.GLM("I(dose - dose.mean())"), X, 3 * X["dose"] + 1, folds="loo")
    with pytest.raises(ValueError, match="negative"):
        pe.cross_validate(pe.GLM("dose", "poisson"), X, X["dose"] - 1)


LOGISTIC = pe.GLM(family="binomial")


@pytest.mark.parametrize(
    "model",
    [
        LOGISTIC,
        make_pipeline(StandardScaler(), LOGISTIC),
        pe.Tuned(LOGISTIC, {"formula": ["x1"]}, loss="brier", folds=3),
    ],
    ids=["alone", "pipeline", "tuned"],
)
def test_a_bootstrap_takes_the_limit_of_a_resample_that_separates(model):
    x, y = np.repeat([0.0, 1.0], 30), np.r_[[0, 1] * 15, [0, 1, 1] * 10]
    rows = np.arange(60)
    draws = np.array([np.resize(rows[(x == 0) | (y == 1)], 60), np.resize(rows[3:], 60)])
    # With one indicator, the fit or its limit is the share of ones on each side.
    shares = [np.array([y[d][x[d] == side].mean() for side in x]) for d in draws]
    found = pe.bootstrap(model, x, y, resamples=draws, loss="brier", rng=0)
    assert found.separated == 1
    assert_allclose(found.naive, np.mean((y - np.array(shares)) ** 2), 1e-8)
    with pytest.raises(ValueError, match="Separation"):
        pe.bootstrap(model, x, y, resamples=draws, loss="log_loss", rng=0)
