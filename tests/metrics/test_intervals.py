"""The interval formulas, against their definitions, scipy and statsmodels."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import special, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportion_confint

import prederr as pe
from prederr.metrics import intervals
from prederr.metrics.dependence import as_sample, batches

seeds = st.integers(0, 2**32 - 1)


@given(seeds, st.integers(3, 200))
def test_each_end_solves_halls_cubic_with_the_furthest_row_seen_twice(seed, m):
    losses = np.random.default_rng(seed).lognormal(size=m)
    ends, t = intervals.skew_corrected(as_sample(losses), 0.9)[:2], stats.t.ppf(0.95, m - 1)
    for end, extra, z in zip(ends, [losses.min(), losses.max()], [t, -t], strict=True):
        more = np.append(losses, extra)
        T, a = (more.mean() - end) / stats.sem(more), stats.skew(more) / (3 * np.sqrt(m + 1))
        assert T + a * T**2 + a**2 * T**3 / 3 + a / 2 == approx(z)


@given(seeds, st.floats(1e-30, 1e30))
def test_the_interval_follows_a_change_of_units_or_sign(seed, scale):
    losses = np.random.default_rng(seed).lognormal(size=30)
    low, high = intervals.skew_corrected(as_sample(losses), 0.95)[:2]
    assert np.divide(
        intervals.skew_corrected(as_sample(-scale * losses), 0.95)[:2], scale
    ) == approx([-high, -low])


def test_with_many_rows_it_is_the_t_interval():
    losses = np.random.default_rng(0).normal(size=400_000) ** 2
    t = stats.ttest_1samp(losses, 0).confidence_interval()
    assert intervals.skew_corrected(as_sample(losses), 0.95)[:2] == approx(
        t, abs=0.05 * stats.sem(losses)
    )


@pytest.mark.parametrize("errors", [0, 1, 17, 40])
def test_a_rate_gets_wilsons_interval(errors):
    found = intervals.for_rate(as_sample(1.0 * (np.arange(40) < errors)), 0.9)
    assert found[:2] == approx(proportion_confint(errors, 40, 0.1, "wilson"), abs=1e-12)


@pytest.mark.parametrize("auc", [0.0, 0.3, 0.93, 1.0])
def test_the_ends_for_auc_solve_newcombes_equation(auc):
    m, n = 12, 288
    N, t = (m + n) / 2, stats.t.ppf(0.975, 299)
    low, high = intervals.for_auc(auc, 0, m, n, 1, 299, 0.95)[:2]
    assert low <= auc <= high and high - low > 0.05
    for x in (low, high):
        variance = x * (1 - x) / (m * n) * (2 * N - 1 - (3 * N - 3) / ((2 - x) * (1 + x)))
        assert (auc - x) ** 2 == approx(t**2 * variance, abs=1e-9)


@given(seeds, st.floats(-1, 1))
def test_a_differences_interval_just_reaches_zero_at_the_level_of_its_p_value(seed, shift):
    gaps = np.random.default_rng(seed).standard_t(3, size=25) + shift
    pvalue = intervals.paired_t_with_skew(as_sample(gaps), 0.95).pvalue
    assert pvalue >= stats.ttest_1samp(gaps, 0).pvalue - 1e-12
    if 1e-6 < pvalue < 1:
        low, high = intervals.paired_t_with_skew(as_sample(gaps), 1 - pvalue)[:2]
        assert min(abs(low), abs(high)) == approx(0, abs=1e-6)


@pytest.mark.parametrize("n", [12, 1000])
@pytest.mark.parametrize("b, c", [(0, 0), (1, 0), (5, 0), (6, 0), (4, 1), (0, 12), (9, 3), (2, 10)])
def test_mcnemars_exact_test_and_its_interval(b, c, n):
    low, high, _, pvalue = intervals.mcnemar(b, c, n, 0.95)
    assert pvalue == approx(mcnemar([[0, b], [c, 0]]).pvalue)
    assert (low <= 0 <= high) == (pvalue > 0.05)
    assert low <= (b - c) / n <= high

    rng, m = np.random.default_rng(0), b + c  # Fay and Lumbard's definition, by simulation
    beta = rng.beta(max(b, 1e-9), c + 1, 200_000)
    thetas = [rng.beta(max(m + k, 1e-9), max(n - m + 1 - k, 1e-9), 200_000) for k in (0, 1)]
    simulated = min(np.quantile(theta * (2 * beta - 1), 0.025) for theta in thetas)
    assert low == approx(simulated, abs=0.01 * (high - low))


def test_groups_and_batches_get_the_clustered_standard_error():
    rng = np.random.default_rng(0)
    groups, time = rng.integers(15, size=600), rng.integers(40, size=600)
    values = rng.normal(size=600) + rng.normal(size=15)[groups] + rng.normal(size=10)[time // 4]
    assert (batches(time) == time // 4).all()

    def theirs(labels):
        fit = sm.OLS(values, np.ones(600)).fit(cov_type="cluster", cov_kwds={"groups": labels})
        return fit.bse[0]

    assert as_sample(values, groups).se == approx(theirs(groups))
    assert as_sample(values, time=time).se == approx(theirs(time // 4))
    assert as_sample(values, groups, time).se == approx(
        theirs(np.column_stack([groups, time // 4]))
    )


def test_the_calibration_line_is_a_logistic_regression():
    rng = np.random.default_rng(0)
    x = rng.normal(-2, 4, size=400)
    y = rng.uniform(size=400) < special.expit(0.3 + 0.5 * x)
    found = pe.calibration(y, special.expit(x))
    assert [found.intercept, found.slope] == approx(
        sm.Logit(y, sm.add_constant(x)).fit(disp=0).params
    )
    sure = pe.calibration([*y, True, False], [*special.expit(x), 1, 0])
    assert sure.slope == approx(found.slope)


def test_a_calibration_line_that_does_not_exist():
    assert pe.calibration([0, 0, 1, 1], [0.1, 0.2, 0.3, 0.4]).slope == np.inf
    assert np.isnan(pe.calibration([0, 1, 1], [0.5] * 3).slope)
    assert np.isnan(pe.calibration([0, 1, 0, 1, 1], [0.2, 0.3, 0.6, 0.7, 0]).slope)
