"""The theorems of the chapter on loss and risk."""

import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, optimize, special, stats
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, mean_squared_error

import prederr as pe
from tests.theorems.tolerance import Z, assert_mean

SIGMA = 0.5

numbers = st.floats(-50, 50)
# Equally likely values. Small whole numbers give ties, and so atoms at the quantiles.
populations = st.lists(st.integers(-9, 9), min_size=1, max_size=12).map(np.array)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def f(x):
    return np.sin(2 * np.pi * x)


def sample(rng, size):
    x = rng.random(size)
    return x, f(x) + rng.normal(0, SIGMA, size)


def risk(g):
    return SIGMA**2 + integrate.fixed_quad(lambda x: (f(x) - g(x)) ** 2, 0, 1, n=30)[0]


@given(populations, numbers)
def test_squared_risk_is_variance_plus_squared_distance_from_the_mean(y, c):
    assert pe.losses.squared(y, c).mean() == pytest.approx(y.var() + (y.mean() - c) ** 2)


@given(populations, numbers)
def test_every_median_minimises_absolute_risk(y, c):
    for method in ("lower", "midpoint", "higher"):
        median = np.quantile(y, 0.5, method=method)
        assert pe.losses.absolute(y, median).mean() <= pe.losses.absolute(y, c).mean() + 1e-9


@given(populations, st.floats(0.01, 0.99))
def test_the_quantile_minimises_pinball_risk(y, tau):
    def pinball(c):
        return pe.losses.pinball(y, c, quantile=tau).mean()

    best = pinball(np.quantile(y, tau, method="inverted_cdf"))
    assert best == pytest.approx(min(map(pinball, np.arange(-10, 10.5, 0.5))))


@given(populations)
def test_the_mode_minimises_zero_one_risk(y):
    best = pe.losses.zero_one(y, stats.mode(y).mode).mean()
    assert best == min(pe.losses.zero_one(y, c).mean() for c in np.unique(y))


def test_the_mean_minimises_poisson_deviance_even_for_other_counts():
    y = np.array([0, 0, 0, 1, 2, 15])
    found = optimize.minimize_scalar(
        lambda c: pe.losses.poisson_deviance(y, c).mean(), bounds=(0.1, 15)
    )
    assert found.x == pytest.approx(y.mean(), abs=1e-4)


def test_deviance_is_twice_the_shortfall_from_the_saturated_model():
    def deviance(log_likelihood, y, mean):
        return pytest.approx(2 * (log_likelihood(y, y) - log_likelihood(y, mean)))

    y, mean = np.array([0, 1, 4]), np.array([0.3, 0.8, 2.5])
    assert pe.losses.squared(y, mean) == deviance(stats.norm.logpdf, y, mean)
    assert pe.losses.poisson_deviance(y, mean) == deviance(stats.poisson.logpmf, y, mean)
    y, q = y[:2], mean[:2]
    assert 2 * pe.losses.log_loss(y, q) == deviance(stats.bernoulli.logpmf, y, q)


@pytest.mark.parametrize("loss", [pe.losses.squared, pe.losses.absolute, pe.losses.zero_one])
def test_no_rule_beats_the_bayes_predictor(rng, loss):
    x, y = rng.integers(3, size=(2, 40))
    choices = range(3)
    bayes = [min(choices, key=lambda c: loss(y[x == at], c).mean()) for at in range(3)]
    rules = itertools.product(choices, repeat=3)
    least = min(loss(y, np.array(rule)[x]).mean() for rule in rules)
    assert loss(y, np.array(bayes)[x]).mean() == pytest.approx(least)


@pytest.mark.parametrize(
    ("g", "excess"),
    [(f, 0), (np.zeros_like, 1 / 2), (lambda x: 1 - 2 * x, 1 / 2 + 1 / 3 - 2 / np.pi)],
)
def test_squared_risk_is_noise_plus_distance_from_the_true_mean(rng, g, excess):
    x, y = sample(rng, 100_000)
    assert_mean(pe.losses.squared(y, g(x)), SIGMA**2 + excess)


@pytest.mark.parametrize(
    ("family", "mean", "draw", "loss"),
    [
        (sm.families.Gaussian, lambda z: z, stats.norm, pe.losses.squared),
        (sm.families.Binomial, special.expit, stats.bernoulli, pe.losses.log_loss),
        (sm.families.Poisson, np.exp, stats.poisson, pe.losses.poisson_deviance),
    ],
)
def test_maximum_likelihood_is_empirical_risk_minimisation(rng, family, mean, draw, loss):
    X = sm.add_constant(rng.normal(size=200))
    y = draw.rvs(mean(X @ [0.3, 0.7]), random_state=rng)
    erm = optimize.minimize(lambda beta: loss(y, mean(X @ beta)).mean(), [0, 0])
    assert erm.x == pytest.approx(sm.GLM(y, X, family=family()).fit().params, abs=1e-3)


@pytest.mark.slow
def test_training_error_averages_below_the_bayes_risk_and_no_fit_does(rng):
    training = []
    for x, y in zip(*sample(rng, (500, 30)), strict=True):
        fit = np.polynomial.Polynomial.fit(x, y, 3)
        training.append(pe.losses.squared(y, fit(x)).mean())
        new_x, new_y = sample(rng, 2_000)
        losses = pe.losses.squared(new_y, fit(new_x))
        assert losses.mean() > SIGMA**2 - Z * stats.sem(losses)
    assert np.mean(training) < SIGMA**2 - Z * stats.sem(training)


def test_a_test_set_is_unbiased_for_this_fit_with_variance_v_over_m(rng):
    fit, m = np.polynomial.Polynomial.fit(*sample(rng, 10), 1), 25
    x, y = sample(rng, (20_000, m))
    estimates = np.mean((y - fit(x)) ** 2, axis=1)
    assert_mean(estimates, risk(fit))

    def fourth_moment(x):
        return (f(x) - fit(x)) ** 4 + 6 * (f(x) - fit(x)) ** 2 * SIGMA**2 + 3 * SIGMA**4

    v = integrate.quad(fourth_moment, 0, 1)[0] - risk(fit) ** 2
    assert_mean((estimates - risk(fit)) ** 2, v / m)


def test_the_sample_mean_errs_equally_on_each_side_of_the_bayes_risk(rng):
    n = 5
    y = rng.normal(size=(40_000, n))
    assert_mean(y.var(axis=1), 1 - 1 / n)
    assert_mean((rng.normal(size=len(y)) - y.mean(axis=1)) ** 2, 1 + 1 / n)


def test_scikit_learn_reports_the_mean_squared_loss_but_scores_by_r_squared():
    cars = pe.datasets.auto()
    X, y = cars[["weight"]], cars["mpg"]
    line = LinearRegression().fit(X, y)
    mse = pe.losses.squared(y, line.predict(X)).mean()
    assert mean_squared_error(y, line.predict(X)) == pytest.approx(mse)
    assert line.score(X, y) == pytest.approx(1 - mse / y.var(ddof=0))


def test_scikit_learns_log_loss_is_ours_for_probabilities_and_clipped_for_classes():
    train, test = pe.datasets.pima()
    ill, new_ill = train["type"] == "Yes", test["type"] == "Yes"
    logit = sm.Logit(ill, sm.add_constant(train["glu"])).fit(disp=False)
    ours = pe.losses.log_loss(new_ill, logit.predict(sm.add_constant(test["glu"]))).mean()
    model = LogisticRegression(C=np.inf).fit(train[["glu"]], ill)
    assert log_loss(new_ill, model.predict_proba(test[["glu"]])) == pytest.approx(ours, abs=1e-4)

    classes = model.predict(test[["glu"]]).astype(float)
    assert pe.losses.log_loss(new_ill, classes).mean() == np.inf
    assert np.isfinite(log_loss(new_ill, classes))
