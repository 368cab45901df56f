"""A forecast is judged against what a sceptic would predict, and never sees its own future."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, LogisticRegression

import prederr as pe
from prederr_apps.study.history import LAST, MEAN, SEASON, History, occasions

pytestmark = pytest.mark.slow


def series(y, freq="MS", **columns):
    when = pd.date_range("2000-01-01", periods=len(y), freq=freq)
    return pd.DataFrame({"when": when, "y": y, **columns})


def test_a_random_walk_shows_no_skill():
    rng = np.random.default_rng(0)
    y = rng.normal(size=400).cumsum()
    table = series(y, lag=np.append(0, y[:-1]), noise=rng.normal(size=400))
    found = pe.study(pe.check_table(table.sample(frac=1, random_state=0), "y", time="when"))
    assert found.baseline == LAST and found.skill < 0.1
    assert found.baseline_error == pytest.approx(np.mean(np.diff(y)[-100:] ** 2))
    assert sorted(found.predictions.index) == list(range(300, 400))
    assert "1 month ahead" in " ".join(str(found).split())


@pytest.mark.parametrize(
    ("freq", "season"), [("ME", 12), ("QS", 4), ("D", 7), ("h", 24), (None, 12)]
)
def test_the_baseline_knows_the_season(freq, season):
    rng = np.random.default_rng(1)
    y = np.resize(10 * rng.permutation(season), 161) + rng.normal(size=161)
    table = series(y, freq or "D", x=rng.normal(size=161))
    table = table if freq else table.assign(when=np.arange(161))
    found = pe.study(pe.check_table(table, "y", time="when"), LinearRegression())
    assert found.baseline == SEASON and found.versus.low > 0
    lags = [k * season for k in (1, 2, 7)]  # a multiple of the season repeats as well
    errors = [np.mean((y[-40:] - y[-40 - lag : -lag]) ** 2) for lag in lags if lag < 81]
    assert np.isclose(found.baseline_error, errors).any()


@pytest.fixture(scope="module")
def panel():
    """18 subjects over 7 years. Each moves by its own `push`, and a little noise."""
    rng = np.random.default_rng(2)
    push = rng.normal(size=(18, 7))
    y = 50 * rng.normal(size=(18, 1)) + (push + 0.1 * rng.normal(size=(18, 7))).cumsum(axis=1)
    index = pd.MultiIndex.from_product([list("abcdefghijklmnopqr"), range(2001, 2008)])
    table = pd.DataFrame({"y": y.ravel(), "push": push.ravel()}, index)
    table = table.reset_index(names=["firm", "year"])
    return table, pe.study(pe.check_table(table, "y", groups="firm", time="year"))


def test_a_panel_is_forecast_within_each_subject(panel):
    table, found = panel
    change = table.groupby("firm")["y"].diff()[table.year >= 2005]
    assert found.baseline == LAST and found.baseline_error == pytest.approx(np.mean(change**2))
    assert found.skill > 0.9 and found.winner.endswith("of the change")


def test_new_rows_build_on_known_outcomes_and_else_on_forecasts(panel):
    table, found = panel
    last = table.set_index(["firm", "year"])["y"]["c", 2007]
    new = pd.DataFrame({"firm": "c", "year": [2009, 2008], "push": [1.0, 2.0]})
    assert found.predict(new).tolist() == pytest.approx([last + 3, last + 2], abs=0.4)
    told = found.predict(new.assign(y=[np.nan, last - 5]))
    assert told.tolist() == pytest.approx([last - 4, last + 2], abs=0.4)


def test_a_class_that_persists_is_no_achievement():
    rng = np.random.default_rng(3)
    wet = (rng.random(600) < 0.1).cumsum() % 2 == 1
    table = series(wet, "D", yesterday=np.append(0, wet[:-1]))
    found = pe.study(pe.check_table(table, "y", time="when"), LogisticRegression())
    assert found.baseline == LAST and abs(found.skill) < 0.1
    new = series([np.nan] * 602, "D", yesterday=1).tail(2)
    assert found.predict_proba(new)[True].min() > 0.7


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 2), st.integers(-9, 9)), max_size=25))
def test_history_against_brute_force(rows):
    table = pd.DataFrame([(0, 0, 1), (1, 0, 2), *rows], columns=["t", "who", "y"])
    when = occasions(table.t, table.t, table.who)
    rules = History.of(table[["y"]].to_numpy(float), when, False, table.index).before(when)
    for row, (t, who, _) in table.iterrows():
        past = table[(table.t < t) & (table.who == who)].groupby("t")["y"].mean()
        if len(past):
            assert rules[LAST][row, 0] == pytest.approx(past.iloc[-1])
            assert table.who.nunique() == 1 or rules[MEAN][row, 0] == pytest.approx(past.mean())
    spoilt = table.y.mask(table.t >= 5, 1e6).to_numpy(float)[:, None]
    for rule, values in History.of(spoilt, when, False, table.t < 5).before(when).items():
        assert abs(values[table.t <= 5]).max() < 10, rule


def test_a_class_that_comes_late():
    rng = np.random.default_rng(4)
    late = series((np.arange(400) > 80) & (rng.random(400) < 0.3), "D", x=rng.normal(size=400))
    assert pe.study(pe.check_table(late, "y", time="when"), LogisticRegression()).skill < 0.15
    with pytest.raises(ValueError, match="always the same"):
        pe.study(pe.check_table(late.assign(y=late.y & (late.index > 200)), "y", time="when"))


def test_a_panel_is_not_taken_for_one_series(panel):
    table, _ = panel
    for name in ["firm", "firm_id"]:
        with pytest.raises(ValueError, match=f"groups='{name}' as well"):
            pe.study(pe.check_table(table.rename(columns={"firm": name}), "y", time="year"))


@pytest.mark.parametrize("form", ["zoned", "text", "unix"])
def test_a_daily_season_follows_the_local_clock(form):
    rng = np.random.default_rng(5)
    zone = "UTC" if form == "unix" else "Europe/Berlin"
    hours = pd.date_range("2023-02-20", periods=40 * 24, freq="h", tz=zone)
    y = 3 * rng.normal(size=24)[hours.hour] + 0.3 * rng.normal(size=len(hours))
    when = {"zoned": hours, "text": hours.astype(str), "unix": hours.as_unit("s").astype(int)}[form]
    table = pd.DataFrame({"when": when, "y": y, "x": rng.normal(size=len(y))})
    found = pe.study(pe.check_table(table, "y", time="when"), pe.Ridge())
    errors = (found.predictions["y"] - found._held_out.baseline).abs()
    # Two errors of 0.3 give 0.42. One hour has no match, since the clocks skipped it.
    assert found.baseline == SEASON
    assert np.mean(np.sort(errors)[:-1] ** 2) ** 0.5 == pytest.approx(0.42, abs=0.08)


def test_a_yearly_season_follows_the_calendar():
    rng = np.random.default_rng(6)
    days = pd.date_range("2021-01-01", "2024-09-30")
    y = 3 * rng.normal(size=(13, 32))[days.month, days.day] + 0.3 * rng.normal(size=len(days))
    table = pd.DataFrame({"when": days, "y": y, "x": rng.normal(size=len(y))})
    found = pe.study(pe.check_table(table, "y", time="when"), pe.Ridge())
    errors = (found.predictions["y"] - found._held_out.baseline).abs()
    assert np.mean(np.sort(errors)[:-1] ** 2) ** 0.5 == pytest.approx(0.42, abs=0.08)
