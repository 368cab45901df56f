"""The theorems of the chapter on intervals and shift, held against the pages' own code."""

import ast
import math
from fractions import Fraction
from itertools import permutations
from pathlib import Path

import jupytext
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mapie.regression import SplitConformalRegressor
from scipy import stats
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

import prederr as pe
from tests.theorems.tolerance import assert_above, assert_mean

ROOT = Path(__file__).parents[2]


def printed(name, folder="chapters", **variables):
    """A function just as the page prints it, with `variables` for the page's own."""
    cells = jupytext.read(ROOT / folder / "beyond-the-average.md").cells
    code = ast.parse("\n".join(cell.source for cell in cells if cell.cell_type == "code"))
    code.body = [node for node in code.body if isinstance(node, ast.FunctionDef)]
    names = {"np": np, "math": math, **variables}
    exec(compile(code, folder, "exec"), names)
    return names[name]


conformal_quantile = printed("conformal_quantile")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def homes():
    sales = pe.datasets.ames()
    X = sales[["Overall Qual", "Year Built", "Gr Liv Area"]].to_numpy(float)
    return X, sales["SalePrice"].to_numpy()


@pytest.mark.parametrize("level", [0.5, 0.8, 0.9, 0.95])
@pytest.mark.parametrize("m", [25, 30, 99, 100, 500])
def test_the_chapters_intervals_are_mapies(m, level, homes, rng):
    X, y = homes
    train, rows, new = np.split(rng.permutation(len(y)), [1000, 1000 + m])
    fit = LinearRegression().fit(X[train], y[train])
    peer = SplitConformalRegressor(fit, confidence_level=level, prefit=True)
    centre, ends = peer.conformalize(X[rows], y[rows]).predict_interval(X[new])
    reach = conformal_quantile(abs(y[rows] - fit.predict(X[rows])), level)
    np.testing.assert_allclose(ends[:, :, 0], np.add.outer(centre, [-reach, reach]), atol=1e-9)


@pytest.mark.slow
def test_the_rank_is_exact_where_floating_point_is_not():
    for percent in range(1, 100):
        for m in range(200):
            j = math.ceil(Fraction(percent, 100) * (m + 1))
            assert conformal_quantile(np.arange(1, m + 1), percent / 100) == (
                j if j <= m else np.inf
            )


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(0, 12), min_size=2, max_size=6), st.integers(1, 99))
def test_coverage_over_every_order_of_the_cases(scores, percent):
    orders = list(permutations(scores))
    covered = sum(int(new <= conformal_quantile(rest, percent / 100)) for *rest, new in orders)
    coverage, level = Fraction(covered, len(orders)), Fraction(percent, 100)
    assert coverage >= level
    if len(set(scores)) == len(scores):
        assert coverage == Fraction(math.ceil(level * len(scores)), len(scores))
        assert coverage < level + Fraction(1, len(scores))


@pytest.mark.parametrize(("m", "j"), [(9, 9), (18, 18), (30, 28)])
def test_heavy_tails_do_not_move_the_coverage_but_a_plain_quantile_falls_short(m, j, rng):
    scores = stats.halfcauchy.rvs(size=(4000, m), random_state=rng)
    assert_mean(stats.halfcauchy.cdf([conformal_quantile(row) for row in scores]), j / (m + 1))
    assert_above(0.9 - stats.halfcauchy.cdf(np.quantile(scores, 0.9, axis=1)), 0)


@pytest.mark.slow
def test_only_calibrating_apart_covers_in_every_group(rng):
    fifth, predicted = np.arange(190) % 5, 1.0 + np.arange(190) % 5
    spread, found = predicted**2, []  # so scaling by the prediction is not enough
    error = np.empty(190)
    margins = printed("margins", error=error, fifth=fifth, predicted=predicted)
    for _ in range(1000):
        error[:] = spread * rng.exponential(size=190)
        widths = margins(np.arange(95))
        found.append([stats.expon.cdf(each / spread)[:5] for each in widths.values()])
    one, scaled, apart = np.swapaxes(found, 0, 1)
    for group in apart.T:
        assert_mean(group, 18 / 20)
    assert_above(scaled[:, 4] - one[:, 4], 0)
    assert_above(0.9 - scaled[:, 4], 0)


def test_scaled_intervals_cover_on_average_whatever_the_scale(rng):
    conformal, covered = printed("conformal", "solutions"), []
    for _ in range(3000):
        x = rng.uniform(0.1, 3, 80)
        y, fitted, scale = x * rng.standard_t(3, 80), np.sin(x), 1 / x
        low, high = conformal(y[:30], fitted[:30], scale[:30], fitted[30:], scale[30:], 0.9)
        covered.append(np.mean((low <= y[30:]) & (y[30:] <= high)))
    assert_mean(covered, 28 / 31)


@pytest.mark.slow
def test_the_worst_of_equal_subgroups_looks_as_bad_as_their_largest_mean(rng):
    group, worst, again = np.arange(40) % 4, [], []
    for _ in range(150):
        y = rng.normal(size=(2, 40))
        table = pe.evaluate(y[0], np.zeros(40), by=group).table
        worst.append(table["estimate"].max())
        again.append(np.mean(y[1, group == table["estimate"].idxmax()] ** 2))
    assert_mean(worst, stats.chi2(10).expect(lambda s: 4 * stats.chi2.cdf(s, 10) ** 3 * s / 10))
    assert_mean(again, 1)


@pytest.mark.parametrize("drift", [0, 1])
def test_weights_find_the_new_risk_unless_y_given_x_moves(drift, rng):
    # X goes from N(0, 1) to N(1/2, 1). Y is X plus noise, and the rule predicts 0.
    x = rng.normal(size=200_000)
    weighted = np.exp(x / 2 - 1 / 8) * (x + rng.normal(size=x.size)) ** 2
    new = (rng.normal(0.5, 1, x.size) + drift + rng.normal(size=x.size)) ** 2
    assert_mean(weighted, 2 + 0.5**2)
    assert_mean(weighted - new, 0.5**2 - (0.5 + drift) ** 2)


@pytest.mark.parametrize("share", [0, 0.6, 1])
def test_the_chapters_weights_give_the_risk_of_houses_drawn_from_the_new_mix(share, homes, rng):
    X, y = homes
    dear, error = X[:, 2] > 1800, abs(y - y.mean())
    drawn = [rng.choice(error[rows], 50_000) for rows in (dear, ~dear)]
    new = np.where(rng.random(50_000) < share, *drawn)
    assert_mean(new, np.mean(printed("weights", dear=dear)(share) * error))


def test_a_classifiers_odds_are_proportional_to_the_weights(rng):
    is_new, slopes = np.arange(2000) < 500, []
    for _ in range(40):
        x = rng.normal(0.5 * is_new)[:, None]
        slopes.append(pe.GLM(family="binomial").fit(x, is_new).results_.params[1])
    assert_mean(slopes, 0.5)  # log r(x) = x/2 - 1/8


def test_leave_one_group_out_is_ours_once_the_sites_are_weighted_by_size(homes):
    X, y = homes
    site = pe.datasets.ames()["Neighborhood"]
    by_site = -cross_val_score(
        Ridge(alpha=1), X, y, groups=site, cv=LeaveOneGroupOut(), scoring="neg_mean_absolute_error"
    )
    ours = pe.cross_validate(pe.Ridge(1), X, y, loss="absolute", folds=site).estimate
    assert np.average(by_site, weights=site.value_counts().sort_index()) == pytest.approx(ours)
    assert by_site.mean() != pytest.approx(ours, rel=0.01)


@pytest.mark.slow
def test_overuse_gains_on_the_benchmark_and_not_on_fresh_questions(rng):
    kind, start = np.arange(4_000) % 40, rng.integers(2, size=4_000)
    gain = np.concatenate([start[2_000:], start[:2_000]]) - start  # sums to 0 in every kind
    climb = printed("climb", pd=pd, rng=rng, squad=kind, kind=kind, start=start, gain=gain)
    runs = [climb() for _ in range(100)]
    gained = pd.DataFrame(run.iloc[-1] - run.iloc[0] for run in runs)
    assert_above(gained["benchmark"], 0)
    np.testing.assert_allclose(500 * gained["benchmark"], -3_500 * gained["fresh questions"])
