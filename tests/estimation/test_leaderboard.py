"""The leaderboard against statsmodels, `evaluate` and `difference`, and by simulation."""

from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from statsmodels.stats.multitest import multipletests

import prederr as pe
from tests.theorems.tolerance import assert_covers

SQUAD = pe.datasets.squad()
SCORES = SQUAD[["logistic", "match_lstm", "slqa", "r_net", "bert"]]


def clustered(values):
    fit = sm.OLS(values.to_numpy(float), np.ones(len(values))).fit
    return fit(cov_type="cluster", cov_kwds={"groups": SQUAD["article"].factorize()[0]}, use_t=True)


def test_the_standard_errors_and_p_values_are_statsmodels():
    board = pe.leaderboard(SCORES, groups=SQUAD["article"])
    table = board.table
    assert list(table) == ["estimate", "low", "high", "behind", "pvalue"]
    assert list(table.index) == ["bert", "r_net", "slqa", "match_lstm", "logistic"]
    assert table["behind"].tolist() == approx(SCORES.mean().max() - SCORES.mean()[table.index])
    assert board.se.tolist() == approx([clustered(SCORES[name]).bse[0] for name in table.index])
    pairs = [clustered(SCORES[a] - SCORES[b]).pvalues[0] for a, b in combinations(table.index, 2)]
    adjusted = multipletests(pairs, method="holm")[1]
    # 48 articles cannot give a p-value below 2/2⁴⁸, which the t test would pass.
    assert table["pvalue"].tolist() == approx([np.nan, *adjusted[:4]], abs=1e-13, nan_ok=True)


@pytest.mark.parametrize("groups", [None, np.arange(200) // 5])
@pytest.mark.parametrize("loss", ["accuracy", "absolute"])
def test_it_shares_its_intervals_and_its_test(loss, groups):
    values = np.random.default_rng(0).lognormal(size=(200, 2)) * [1, 1.4]
    is_loss = loss == "absolute"
    scores = pd.DataFrame(values if is_loss else values < 1, columns=["a", "b"])
    y, options = np.full(200, 0 if is_loss else True), {"groups": groups, "level": 0.9}
    table = pe.leaderboard(scores, higher_is_better=not is_loss, **options).table
    found = pe.difference(y, scores["a"], scores["b"], loss=loss, **options)
    b = found.second
    expected = [b.estimate, b.low, b.high, abs(found.difference), found.pvalue]
    assert list(table.index) == ["a", "b"] and table.loc["b"].tolist() == approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["right or wrong", "in groups", "losses"])
def test_of_six_equal_systems_any_is_seldom_called_worse(kind):
    rng, none_worse = np.random.default_rng(0), []
    groups = np.arange(200) // 10 if kind == "in groups" else None
    for _ in range(450):
        skill = rng.normal(size=(200, 1)) + rng.normal(size=(200, 6))
        if groups is not None:
            skill += rng.normal(size=(20, 6))[groups]
        scores = np.exp(skill) if kind == "losses" else skill > -0.5
        board = pe.leaderboard(scores, higher_is_better=kind != "losses", groups=groups)
        none_worse.append(board.table["pvalue"].min() >= 0.05)
    assert_covers(none_worse, 0.95)


def test_scores_from_0_to_1_stay_in_range():
    table = pe.leaderboard({"a": [1] * 9 + [0.5], "b": [1] * 10}).table
    assert table["high"].max() == 1 and (table["low"] < table["estimate"]).all()


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (pd.DataFrame({"a": [1, 0], "b": [1, None]}, ["q1", "q2"]), "'b' is missing in row 'q2'"),
        (SQUAD, "'article'.*must hold numbers"),
        (SCORES["bert"], "two or more systems"),
        (SCORES[["bert", "bert"]], "its own name"),
        ({"a": [1, np.inf], "b": [1, 2]}, "'a'.*infinite"),
    ],
)
def test_refusals(scores, message):
    with pytest.raises(ValueError, match=message):
        pe.leaderboard(scores)


def test_the_plot_marks_the_systems_that_cannot_be_told_from_the_best():
    scores = SCORES.drop(columns="bert").rename(columns={"slqa": "$$ slqa"})
    board = pe.leaderboard(scores, groups=SQUAD["article"])
    ax = board.plot()
    ax.figure.canvas.draw()
    assert [bars.lines[0].get_ydata().tolist() for bars in ax.containers] == [[0, 1], [2, 3]]
    assert [label.get_text() for label in ax.get_yticklabels()] == list(board.table.index)
    assert board.to_frame()["system"].tolist() == list(board.table.index)
    plt.close(ax.figure)
