"""The theorems of the chapter on classification metrics."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import confusion_matrix, f1_score, precision_score, recall_score

import prederr as pe

Z = 4.5  # Monte Carlo standard errors


counts = st.integers(1, 500)
matrices = st.builds(pe.Confusion, counts, counts, counts, counts)


def bayes_ppv(prevalence, tpr, fpr):
    return prevalence * tpr / (prevalence * tpr + (1 - prevalence) * fpr)


def assert_rate(observed, truth, denominator):
    assert abs(observed - truth) <= Z * np.sqrt(truth * (1 - truth) / denominator)


@given(matrices)
def test_gain_over_always_no_is_the_share_flagged_times_twice_ppv_less_one(c):
    flagged = (c.tp + c.fp) / c.n
    assert c.accuracy - (1 - c.prevalence) == pytest.approx(flagged * (2 * c.ppv - 1))


@pytest.mark.parametrize("ppv", [0.2, 0.5, 0.8])
def test_a_simulated_classifier_gains_what_its_ppv_says(ppv):
    rng = np.random.default_rng(0)
    flagged = rng.random(50_000) < 0.2
    y = rng.random(50_000) < np.where(flagged, ppv, 0.1)
    gains = pe.losses.zero_one(y, False) - pe.losses.zero_one(y, flagged)
    assert abs(gains.mean() - 0.2 * (2 * ppv - 1)) <= Z * stats.sem(gains)


@given(matrices)
def test_ppv_follows_from_the_row_rates_and_the_prevalence(c):
    assert c.ppv == pytest.approx(bayes_ppv(c.prevalence, c.tpr, c.fpr))


@pytest.mark.parametrize(("prevalence", "ppv"), [(0.2, 160 / 200), (0.01, 80 / 575)])
def test_prevalence_moves_the_ppv_and_leaves_the_row_rates(prevalence, ppv):
    rng = np.random.default_rng(0)
    y = rng.random(200_000) < prevalence
    c = pe.confusion(y, rng.random(200_000) < np.where(y, 0.8, 0.05))
    assert_rate(c.tpr, 0.8, c.tp + c.fn)
    assert_rate(c.fpr, 0.05, c.fp + c.tn)
    assert_rate(c.ppv, ppv, c.tp + c.fp)


@given(matrices, counts)
def test_f1_is_the_harmonic_mean_and_ignores_true_negatives(c, tn):
    assert c.f1 == pytest.approx(stats.hmean([c.ppv, c.tpr]))
    assert c.f1 == pe.Confusion(c.tp, c.fn, c.fp, tn).f1


@given(matrices)
def test_wilson_interval_ends_where_the_observed_rate_is_z_standard_errors_away(c):
    ends = np.array(c.interval("tpr"))
    z = (c.tpr - ends) / np.sqrt(ends * (1 - ends) / (c.tp + c.fn))
    assert z == pytest.approx(stats.norm.ppf([0.975, 0.025]))


def test_wilson_coverage_stays_near_its_level_where_wald_coverage_collapses():
    b, truth = 29, np.linspace(0.02, 0.98, 49)[:, None]
    found = np.arange(b + 1)
    chance, rate = stats.binom.pmf(found, b, truth), found / b
    low, high = np.transpose([pe.Confusion(tp, b - tp, 0, 0).interval("tpr") for tp in found])
    wilson = (chance * ((low <= truth) & (truth <= high))).sum(axis=1)
    wald = (chance * (abs(rate - truth) <= 1.96 * np.sqrt(rate * (1 - rate) / b))).sum(axis=1)
    assert wilson.mean() == pytest.approx(0.95, abs=0.01)
    assert wilson.min() > 0.88
    assert max(wald[0], wald[-1]) < 0.5


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcd")), max_size=40))
def test_the_micro_f1_is_the_accuracy(pairs):
    y, predicted = np.transpose([*pairs, *zip("abcd", "abdc", strict=True)])
    assert pe.confusion(y, predicted).micro_f1 == pytest.approx(np.mean(y == predicted))
    assert f1_score(y, predicted, average="micro") == pytest.approx(np.mean(y == predicted))


def test_the_ten_patients_in_scikit_learn():
    actual = np.repeat([True, True, False, False], [3, 1, 2, 4])
    flagged = np.repeat([True, False, True, False], [3, 1, 2, 4])
    ours = pe.confusion(actual, flagged)
    assert confusion_matrix(actual, flagged).tolist() == [[4, 2], [1, 3]]
    assert (confusion_matrix(actual, flagged, labels=[True, False]) == ours.table.to_numpy()).all()
    theirs = [metric(actual, flagged) for metric in (recall_score, precision_score, f1_score)]
    assert theirs == pytest.approx([ours.tpr, ours.ppv, ours.f1])
    assert [ours.tpr, ours.ppv, ours.accuracy] == pytest.approx([3 / 4, 3 / 5, 7 / 10])
