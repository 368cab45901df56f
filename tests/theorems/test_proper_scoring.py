"""The theorems of the chapter on proper scoring rules."""

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import entropy
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss

import prederr as pe
from tests.theorems.tolerance import assert_mean

GRID = np.arange(21) / 20
ETA = np.array([0.1, 0.3, 0.5, 0.7, 0.9])


@pytest.fixture
def weather():
    """The kind of each day, and whether it rained."""
    rng = np.random.default_rng(0)
    day = rng.integers(5, size=40_000)
    return day, rng.binomial(1, ETA[day])


def expected(loss):
    """The expected loss, with a row for each true probability and a column for each forecast."""
    if_one, if_zero = (loss(np.full(len(GRID), y), GRID) for y in (1, 0))
    inside = [eta * if_one + (1 - eta) * if_zero for eta in GRID[1:-1]]
    return np.array([if_zero, *inside, if_one])


def excess(loss):
    table = expected(loss)
    return table - np.diag(table)[:, None]


@pytest.mark.parametrize("loss", [pe.losses.brier, pe.losses.log_loss])
def test_every_other_forecast_is_worse_than_the_truth(loss):
    assert ((excess(loss) > 0) == ~np.eye(len(GRID), dtype=bool)).all()


def test_the_expected_brier_score_is_the_variance_plus_the_squared_error():
    eta = GRID[:, None]
    assert expected(pe.losses.brier) == pytest.approx(eta * (1 - eta) + (GRID - eta) ** 2)


def test_the_excess_log_loss_is_the_kullback_leibler_divergence():
    divergence = [[entropy([eta, 1 - eta], [q, 1 - q]) for q in GRID] for eta in GRID]
    assert excess(pe.losses.log_loss) == pytest.approx(np.array(divergence))


def test_absolute_error_rewards_certainty():
    best = GRID[expected(pe.losses.absolute).argmin(axis=1)]
    assert (best[GRID < 0.5] == 0).all()
    assert (best[GRID > 0.5] == 1).all()


def test_zero_one_loss_is_proper_but_not_strictly():
    table = excess(lambda y, q: pe.losses.zero_one(y, (q >= 0.5).astype(int)))
    assert (table >= 0).all()
    assert ((table == 0).sum(axis=1) >= 10).all()


@pytest.mark.parametrize(
    ("forecast", "reliability", "resolution"),
    [
        (ETA, 0, 0.08),
        ([0.01, 0.05, 0.5, 0.95, 0.99], 2 * (0.09**2 + 0.25**2) / 5, 0.08),
        ([0.2, 0.2, 0.7, 0.7, 0.7], 0, 0.06),
        ([0.4] * 5, 0.01, 0),
    ],
)
def test_the_brier_score_is_made_of_its_three_parts(weather, forecast, reliability, resolution):
    forecast, (day, wet) = np.array(forecast), weather
    assert_mean(pe.losses.brier(wet, forecast[day]), reliability - resolution + 0.25)

    # Ten days of each kind, with exactly the expected number wet, are the population itself.
    exact = pe.calibration((np.arange(10) < 10 * ETA[:, None]).ravel(), np.repeat(forecast, 10))
    parts = [exact.reliability, exact.resolution, exact.uncertainty]
    assert parts == pytest.approx([reliability, resolution, 0.25])

    sample = pe.calibration(wet, forecast[day], bins=None)
    total = sample.reliability - sample.resolution + sample.uncertainty
    assert total == pytest.approx(np.mean((wet - forecast[day]) ** 2))


@pytest.mark.parametrize(
    "distorted", [expit(0.2 * logit(ETA)), expit(5 * logit(ETA)), ETA**2, ETA / 10]
)
def test_a_monotone_distortion_keeps_the_curve_and_adds_its_squared_size(weather, distorted):
    day, wet = weather
    before, after = pe.roc(wet, ETA[day]), pe.roc(wet, distorted[day])
    assert np.array_equal([before.fpr, before.tpr], [after.fpr, after.tpr])
    extra = pe.losses.brier(wet, distorted[day]) - pe.losses.brier(wet, ETA[day])
    assert_mean(extra, np.mean((distorted - ETA) ** 2))


@pytest.mark.parametrize("factor", [0.5, 1, 5])
def test_the_calibration_slope_undoes_a_factor_on_the_log_odds(factor):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(size=(60, 2000))
    outcomes = rng.random(log_odds.shape) < expit(log_odds)
    forecasts = expit(factor * log_odds)
    lines = [pe.calibration(y, q) for y, q in zip(outcomes, forecasts, strict=True)]
    assert_mean([line.slope for line in lines], 1 / factor)
    assert_mean([line.intercept for line in lines], 0)


def test_scikit_learns_calibration_is_ours_when_the_bins_divide_the_cases_evenly():
    rng = np.random.default_rng(0)
    q = rng.random(200)
    y = rng.binomial(1, q)
    ours = pe.calibration(y, q, bins=5)
    observed, forecast = calibration_curve(y, q, n_bins=5, strategy="quantile")
    assert brier_score_loss(y, q) == pytest.approx(ours.brier)
    assert observed == pytest.approx(ours.table["observed"].to_numpy())
    assert forecast == pytest.approx(ours.table["forecast"].to_numpy())
