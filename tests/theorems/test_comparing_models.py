"""The theorems and claims of the chapter on comparing models."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from sklearn.model_selection import KFold, cross_val_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

import prederr as pe
from tests.theorems.tolerance import Z, assert_above, assert_mean

SYSTEMS = ["logistic", "match_lstm", "slqa", "r_net", "bert"]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def squad():
    return pe.datasets.squad()


def holm_rejects(pvalues, level=0.05):
    """The chapter's definition, for each row of an array of p-values."""
    order = np.argsort(pvalues, axis=1)
    thresholds = level / np.arange(pvalues.shape[1], 0, -1)
    passed = np.take_along_axis(pvalues, order, axis=1) <= thresholds
    return np.take_along_axis(passed.cumprod(axis=1), order.argsort(axis=1), axis=1) == 1


@pytest.mark.parametrize("rho", [-0.5, 0, 0.9])
def test_the_variance_of_a_paired_difference(rho, rng):
    m, covariance = 5, [[1, 2 * rho], [2 * rho, 4]]
    losses = rng.multivariate_normal([3, 3], covariance, size=(40_000, m))
    means = np.mean(losses[..., 0] - losses[..., 1], axis=1)
    assert_mean(means**2, (1 + 4 - 2 * rho * 1 * 2) / m)


def test_the_intervals_overlap_and_the_paired_tests_are_significant(squad):
    bert, r_net = squad["bert"][::20], squad["r_net"][::20]
    assert 0 < bert.mean() - r_net.mean() < 1.96 * (bert.sem() + r_net.sem())
    found = pe.difference(np.ones(len(bert)), bert, r_net, loss="accuracy")
    counts = np.bincount(2 * bert + r_net).reshape(2, 2)
    assert found.pvalue == pytest.approx(mcnemar(counts, exact=True).pvalue)
    assert max(found.pvalue, stats.ttest_rel(bert, r_net).pvalue) < 0.01


def test_only_bert_stands_clear_at_the_top_of_the_leaderboard(squad):
    board = pe.leaderboard(squad[SYSTEMS], higher_is_better=True, groups=squad["article"]).table
    assert board.index[0] == "bert" and (board["pvalue"].iloc[1:] < 0.05).all()
    close = np.ones(len(squad)), squad["r_net"], squad["slqa"]
    by_question = pe.difference(*close, loss="accuracy")
    by_article = pe.difference(*close, loss="accuracy", groups=squad["article"])
    assert 0.05 < by_question.pvalue < by_article.pvalue


@pytest.mark.slow
def test_the_definition_of_holms_method_is_that_of_statsmodels(rng):
    pvalues = rng.uniform(0, 0.25, size=(5, 6)) ** 2
    theirs = [multipletests(row, method="holm")[0] for row in pvalues]
    np.testing.assert_array_equal(holm_rejects(pvalues), theirs)


@pytest.mark.parametrize("correlation", [0, 0.8])
@pytest.mark.parametrize("false_nulls", [0, 7])
def test_holm_controls_the_familywise_error_and_finds_all_that_bonferroni_does(
    correlation, false_nulls, rng
):
    reps, M = 40_000, 10
    shared, own = rng.normal(size=(reps, 1)), rng.normal(size=(reps, M))
    z = correlation**0.5 * shared + (1 - correlation) ** 0.5 * own
    z[:, :false_nulls] += 6
    pvalues = 2 * stats.norm.sf(abs(z))
    rejected = holm_rejects(pvalues)
    assert rejected[:, false_nulls:].any(axis=1).mean() <= 0.05 + Z * np.sqrt(0.05 * 0.95 / reps)
    assert rejected[pvalues <= 0.05 / M].all()
    assert_above((pvalues[:, false_nulls:] <= 0.05).any(axis=1), 0.05)


def test_ten_uncorrected_tests_of_five_equal_systems_follow_the_studentized_range(rng):
    means = rng.normal(size=(40_000, 5))
    z = [abs(means[:, a] - means[:, b]) / 2**0.5 for a, b in combinations(range(5), 2)]
    assert_mean(np.max(z, axis=0) > 1.96, stats.studentized_range.sf(1.96 * 2**0.5, 5, np.inf))


def test_the_winner_of_a_small_benchmark_scores_more_than_it_deserves(squad, rng):
    scores = squad[SYSTEMS].to_numpy()
    seen = scores[rng.integers(len(scores), size=(4_000, 30))].mean(axis=1)
    assert_above(seen.max(axis=1) - scores.mean(axis=0)[seen.argmax(axis=1)], 0)


def test_the_corrected_variance_is_unbiased_when_the_correlation_is_one_over_k(rng):
    K = 5
    shared, own = rng.normal(size=(100_000, 1)), rng.normal(size=(100_000, K))
    D = np.sqrt(1 / K) * shared + np.sqrt(1 - 1 / K) * own
    assert_mean(D.var(axis=1, ddof=1) * (1 / K + 1 / (K - 1)) - D.mean(axis=1) ** 2, 0)
    assert_above(D.mean(axis=1) ** 2 - D.var(axis=1, ddof=1) / K, 0)


def test_the_library_averages_the_corrected_variance_over_repeats(rng):
    x, y = pe.populations.smooth().sample(60, rng)
    found = pe.compare(pe.Polynomial(1), pe.KNN(5), x, y, folds=6, repeats=4, rng=rng)
    D = (found.first.fold_errors - found.second.fold_errors).reshape(4, 6)
    assert found.corrected_se**2 == pytest.approx(D.var(axis=1, ddof=1).mean() * (1 / 6 + 1 / 5))


def test_cross_val_score_gives_our_difference_and_pairs_only_with_a_seed():
    cars = pe.datasets.auto()
    X, y, models = cars[["horsepower"]], cars["mpg"], [pe.Polynomial(1), pe.Polynomial(2)]
    folds = KFold(8, shuffle=True, random_state=0)
    line, quadratic = (
        -cross_val_score(model, X, y, cv=folds, scoring="neg_mean_squared_error")
        for model in models
    )
    found = pe.compare(*models, X, y, folds=folds)
    assert found.difference == pytest.approx(np.mean(line - quadratic))
    unseeded = KFold(8, shuffle=True)
    assert set(next(unseeded.split(X))[1]) != set(next(unseeded.split(X))[1])
