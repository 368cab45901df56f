"""The theorems of the chapter on bias and variance."""

import numpy as np
import pytest
from scipy import stats

import prederr as pe
from tests.theorems.tolerance import assert_lands, assert_mean

SEED = 0
WAVE = pe.populations.smooth(sd=0.3)
NOISY = pe.populations.smooth(sd=0.5)
GRID = np.linspace(0, 1, 30)


@pytest.mark.parametrize(
    "model", [pe.Polynomial(3), pe.Ridge(2), pe.SmoothingSpline(edf=5)], ids=repr
)
def test_a_smoothers_weights_give_its_bias_and_variance(model):
    x = WAVE.sample_X(30, SEED)
    row = pe.bias_variance(model, WAVE, X=x, at=0.25, reps=1000, rng=SEED).table.iloc[0]
    weights = model.fit(x, np.zeros(30)).weights(0.25)[0]
    assert abs(row.bias2 - (weights @ WAVE.mean(x) - 1) ** 2) <= 4.5 * row.bias2_se
    assert abs(row.variance - 0.09 * weights @ weights) <= 4.5 * row.variance_se


@pytest.mark.slow
def test_random_predictors_add_to_the_variance_of_neighbours():
    steep = pe.Population(lambda X: 5 * X, lambda n, rng: rng.random(n), sd=0.2)
    row = pe.bias_variance(pe.KNN(50), steep, 50, at=0.5, reps=1000, rng=SEED).table.iloc[0]
    assert abs(row.variance - (0.2**2 + 25 / 12) / 50) <= 4.5 * row.variance_se


def test_ten_neighbours_beat_one_and_are_biased_mostly_at_the_ends():
    grid = (np.arange(100) + 0.5) / 100
    run = pe.bias_variance(pe.KNN(), WAVE, 50, at=grid, over={"k": [1, 10]}, reps=300, rng=SEED)
    one, ten = run.table.total
    assert one - ten > 4.5 * run.table.total_se.sum()
    bias2 = (run.predictions[1].mean(axis=0) - run.truth) ** 2
    assert bias2[abs(grid - 0.5) > 0.4].sum() > 0.75 * bias2.sum()


def test_the_three_parts_add_up_when_a_real_table_is_the_population():
    rng, homes = np.random.default_rng(SEED), pe.datasets.ames()
    area, price = (homes["Gr Liv Area"] / 50).round().to_numpy(), homes["SalePrice"].to_numpy()
    f = homes["SalePrice"].groupby(area).transform("mean").to_numpy()
    sizes, size_of = np.unique(area, return_inverse=True)
    fits = (pe.KNN(5).fit(area[rows], price[rows]) for rows in rng.choice(len(area), (30, 50)))
    predicted = np.array([fit.predict(sizes)[size_of] for fit in fits])
    parts = (price - f) ** 2 + (predicted.mean(axis=0) - f) ** 2 + predicted.var(axis=0)
    assert np.mean((predicted - price) ** 2) == pytest.approx(parts.mean())


def test_the_best_line_for_the_wave():
    grid = (np.arange(1000) + 0.5) / 1000
    assert np.polyfit(grid, WAVE.mean(grid), 1) == pytest.approx([-6 / np.pi, 3 / np.pi], abs=1e-4)


@pytest.mark.parametrize(("eta", "chance"), [(0.8, 0.6), (0.8, 0.4), (0.1, 0.45), (0.5, 0.7)])
def test_error_at_a_point_under_zero_one_loss(eta, chance):
    rng = np.random.default_rng(SEED)
    mistakes = (rng.binomial(5, chance, 20_000) >= 3) != (rng.random(20_000) < eta)
    says_no = stats.binom.cdf(2, 5, chance)
    wrong_side = says_no if eta > 0.5 else 1 - says_no
    theorem = min(eta, 1 - eta) + abs(2 * eta - 1) * wrong_side
    assert abs(mistakes.mean() - theorem) <= 4.5 * stats.sem(mistakes)


@pytest.mark.parametrize("alpha", [0.3, 0.8, 1])
@pytest.mark.slow
def test_shrinking_a_normal_mean(alpha):
    # Ridge on the single row x = 1 predicts y/(1 + penalty).
    population = pe.Population(lambda X: 2, lambda n, rng: np.ones(n), sd=1)
    model = pe.Ridge(1 / alpha - 1, intercept=False)
    table = pe.bias_variance(model, population, 1, at=1, reps=2000, rng=SEED).table
    assert_lands(table, "bias2", (1 - alpha) ** 2 * 4)
    assert_lands(table, "variance", alpha**2)


def test_james_stein_beats_the_plain_means():
    mu = np.linspace(-1, 2, 6)
    y = np.random.default_rng(SEED).normal(mu, size=(20_000, 6))
    squares = (y**2).sum(axis=1)
    losses = (((1 - 4 / squares)[:, None] * y - mu) ** 2).sum(axis=1)
    assert_mean(losses + 16 / squares, 6)  # Stein's formula: the risk is p − (p − 2)² E[1/‖Y‖²]


@pytest.mark.slow
def test_error_at_a_point_is_noise_plus_bias_squared_plus_variance():
    population = pe.populations.smooth(sd=lambda X: 0.2 + X)
    result = pe.bias_variance(pe.KNN(10), population, 30, at=0.25, reps=3000, rng=SEED)
    new = population.sample_y(np.full(3000, 0.25), SEED + 1)
    assert_mean((new - result.predictions[0, :, 0]) ** 2, result.table["total"].item())


def test_risk_is_the_error_at_a_point_averaged_over_x():
    split = pe.bias_variance(pe.KNN(10), NOISY, 30, reps=200, rng=SEED).table
    whole = pe.risk(pe.KNN(10), NOISY, 30, test_size=200, rng=SEED + 1).table
    assert_lands(whole, "risk", split["total"].item(), 4.5 * split["total_se"].item())


def test_least_squares_has_only_misspecification_bias():
    # On a fixed design, the mean fit is the best line.
    best = np.polyval(np.polyfit(GRID, NOISY.mean(GRID), 1), GRID)
    table = pe.bias_variance(pe.LeastSquares(), NOISY, X=GRID, at=GRID, rng=SEED).table
    assert_lands(table, "bias2", np.mean((best - NOISY.mean(GRID)) ** 2))


def test_nearest_neighbours_in_closed_form():
    k = np.array([2, 5, 20])
    table = pe.bias_variance(pe.KNN(), NOISY, X=GRID, at=0.3, over={"k": k}, rng=SEED).table
    nearest = NOISY.mean(GRID)[np.argsort(np.abs(GRID - 0.3))]
    assert_lands(table, "variance", 0.25 / k)
    assert_lands(table, "bias2", (np.cumsum(nearest)[k - 1] / k - NOISY.mean(0.3)) ** 2)


def test_under_zero_one_loss_variance_can_help():
    # The mean estimate of a probability 0.8 is 0.4, on the wrong side of a half.
    noise = np.random.default_rng(SEED).normal(size=20_000)
    steady, shaky = (np.where(0.4 + sd * noise > 0.5, 0.2, 0.8) for sd in (0.05, 0.3))
    assert_mean(steady - shaky, 0.6 * (stats.norm.sf(0.1 / 0.3) - stats.norm.sf(0.1 / 0.05)))
