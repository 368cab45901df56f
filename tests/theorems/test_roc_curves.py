"""The theorems of the chapter on thresholds and ROC curves."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import mannwhitneyu, norm
from sklearn.metrics import average_precision_score, roc_auc_score

import prederr as pe
from tests.theorems.tolerance import assert_mean

ACTUAL = np.arange(332) < 109  # the class sizes of the Pima test set


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_score_with_the_same_distribution_in_each_class_gives_the_diagonal():
    scores = np.repeat([0.1, 0.4, 0.7], [5, 1, 3])
    curve = pe.roc(np.repeat([1, 0, 0], len(scores)), np.tile(scores, 3))
    assert curve.tpr == pytest.approx(curve.fpr)
    assert curve.auc == pytest.approx(0.5)


def test_random_scores_have_a_mean_auc_of_one_half(rng):
    assert_mean([pe.roc(ACTUAL, rng.random(len(ACTUAL))).auc for _ in range(500)], 0.5)


def test_an_auc_of_one_half_can_hide_a_perfect_score():
    y, reading = [1, 0, 0, 1], np.array([-1.5, -0.5, 0.5, 1.5])
    assert (pe.roc(y, reading).auc, pe.roc(y, abs(reading)).auc) == (0.5, 1)


@pytest.mark.parametrize("values", [2, 5, 1000])
def test_the_area_is_the_share_of_pairs_won_with_ties_counting_half(rng, values):
    score = rng.integers(values, size=len(ACTUAL)) + ACTUAL
    curve = pe.roc(ACTUAL, score)
    won = mannwhitneyu(score[ACTUAL], score[~ACTUAL]).statistic / (109 * 223)
    area = np.diff(curve.fpr) @ (curve.tpr[1:] + curve.tpr[:-1]) / 2
    assert [area, curve.auc] == pytest.approx([won, won])


@pytest.mark.parametrize("delta", [-1, 0.5, 2])
def test_normal_scores_have_the_area_that_the_theorem_gives(rng, delta):
    areas = [pe.roc(ACTUAL, rng.normal(delta * ACTUAL)).auc for _ in range(300)]
    assert_mean(areas, norm.cdf(delta / np.sqrt(2)))


@pytest.mark.slow
def test_delong_errors_are_standard_normal_in_large_samples(rng):
    y = np.tile(ACTUAL, 3)
    true_a, true_b = norm.cdf(np.array([1.5, 1.0]) / np.sqrt(2))
    errors = []
    for _ in range(800):
        shared, own = rng.normal(size=(2, len(y)))
        a, b = 1.5 * y + shared, y + 0.6 * shared + 0.8 * own
        one, both = pe.roc(y, a), pe.compare_auc(y, a, b)
        errors.append([(one.auc - true_a) / one.se, (both.difference - true_a + true_b) / both.se])
    for z in np.transpose(errors):
        assert_mean(z**2, 1)
        assert abs(np.mean(abs(z) <= 1.96) - 0.95) <= 4.5 * np.sqrt(0.95 * 0.05 / len(z))


def test_more_negatives_leave_the_curve_alone_and_lower_the_precision(rng):
    score = rng.normal(2 * ACTUAL)
    rows = np.repeat(np.arange(len(ACTUAL)), np.where(ACTUAL, 1, 20))
    common, rare = pe.roc(ACTUAL, score), pe.roc(ACTUAL[rows], score[rows])
    assert rare.fpr == pytest.approx(common.fpr)
    assert rare.tpr == pytest.approx(common.tpr)
    assert 1 / rare.ppv[1:] - 1 == pytest.approx(20 * (1 / common.ppv[1:] - 1))


@pytest.mark.parametrize(("c_fp", "c_fn"), [(1, 1), (1, 4), (7, 2)])
def test_no_classifier_is_cheaper_than_the_cheapest_threshold(rng, c_fp, c_fn):
    eta, weights = rng.random(10), rng.dirichlet(np.ones(10))

    def cost(flagged):
        return np.where(flagged, c_fp * (1 - eta), c_fn * eta) @ weights

    every_classifier = np.array(list(product([False, True], repeat=10)))
    assert cost(eta >= c_fp / (c_fp + c_fn)) == pytest.approx(cost(every_classifier).min())


@pytest.mark.parametrize("t", [0.05, 0.2, 0.5])
def test_the_cost_of_a_threshold_on_uniform_probabilities(rng, t):
    eta = rng.random(20_000)
    y = rng.random(len(eta)) < eta
    assert_mean(np.where(eta >= t, ~y, 4 * y), (1 - t) ** 2 / 2 + 2 * t**2)


@pytest.mark.slow
def test_with_ten_positives_the_interval_covers_where_two_standard_errors_do_not(rng):
    y, truth, reps = np.arange(332) < 10, norm.cdf(2 / np.sqrt(2)), 1000
    curves = [pe.roc(y, rng.normal(2 * y)) for _ in range(reps)]
    floor = 0.95 - 4.5 * np.sqrt(0.95 * 0.05 / reps)
    assert np.mean([curve.low <= truth <= curve.high for curve in curves]) > floor
    assert np.mean([abs(curve.auc - truth) <= 1.96 * curve.se for curve in curves]) < floor


def test_the_five_patients():
    ill, score = [1, 1, 0, 0, 0], [0.8, 0.5, 0.6, 0.3, 0.2]
    curve = pe.roc(ill, score)
    assert curve.tpr == pytest.approx([0, 1 / 2, 1 / 2, 1, 1, 1])
    assert curve.fpr == pytest.approx([0, 0, 1 / 3, 1 / 3, 2 / 3, 1])
    assert curve.auc == pytest.approx(5 / 6)


def test_scikit_learns_auc_is_ours_for_scores_and_balanced_accuracy_for_classes():
    score = np.random.default_rng(0).normal(ACTUAL).round(1)
    curve = pe.roc(ACTUAL, score)
    assert roc_auc_score(ACTUAL, score) == pytest.approx(curve.auc)
    assert average_precision_score(ACTUAL, score) == pytest.approx(curve.average_precision)
    rates = pe.confusion(ACTUAL, score >= 0.5)
    assert roc_auc_score(ACTUAL, score >= 0.5) == pytest.approx((rates.tpr + rates.tnr) / 2)
