"""A study finds what is in a table, and nothing that is not."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import precision_score, recall_score, roc_auc_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import prederr as pe
from prederr_apps.study import design
from prederr_apps.study.design import Design, Method, choose


def awkward(n, rng):
    """Useless predictors of every troublesome kind, and one useful one, "x"."""
    return pd.DataFrame(
        {
            "x": rng.normal(size=n),
            "Record ID": rng.permutation(n) + 500,
            r"cost $\in$ $, <b>": np.where(rng.random(n) < 0.3, np.nan, rng.normal(size=n)),
            " größe__1 ": [*rng.choice(["a", "b", None], n - 1), "seen once"],
            "2020": rng.choice([True, False, None], n),
            "nearly empty": [1.5] + [np.nan] * (n - 1),
        }
    )


def near(found, truth):
    """Within twice the interval's reach, which is about four standard errors."""
    return 2 * found.low - found.estimate < truth < 2 * found.high - found.estimate


def counted(n, events=None, groups=None):
    rng = np.random.default_rng(0)
    y = rng.normal(size=n) if events is None else np.arange(n) < events
    table = pd.DataFrame({"x": rng.normal(size=n), "y": y})
    if groups is None:
        return pe.check_table(table, "y")
    return pe.check_table(table.assign(who=np.arange(n) % groups), "y", groups="who")


@pytest.mark.parametrize(
    ("counts", "method"),
    [
        ((500,), Method.NESTED_INTERVAL),
        ((3_000,), Method.CROSS_VALIDATION),
        ((3_000, None, 30), Method.NESTED_INTERVAL),
        ((12_000,), Method.TEST_SET),
        ((12_000, 3_000), Method.TEST_SET),
        ((12_000, 100), Method.CROSS_VALIDATION),
        ((12_000, None, 300), Method.CROSS_VALIDATION),
    ],
)
def test_the_design_goes_by_rows_events_and_groups(counts, method):
    assert choose(counted(*counts)).method is method


def test_a_number_on_an_awkward_table():
    rng = np.random.default_rng(1)
    table = awkward(2_000, rng).assign(y=lambda t: 3 * t.x + rng.normal(size=2_000))
    found = pe.study(pe.check_table(table.set_axis(table.index[::-1]), "y"))
    assert near(found, 1) and found.versus.high < 0 and found.winner.startswith("linear")
    assert found.skill == pytest.approx(0.9, abs=0.025)
    assert found.predictions["y"].equals(found.data.y.rename("y"))
    assert found.misses.loc["all", "19 in 20"] == pytest.approx(1.96, abs=0.17)
    for levels in found.subgroups.values():
        assert np.average(levels["estimate"], weights=levels["n"]) == pytest.approx(found.estimate)
    new = awkward(50, rng).set_axis(range(100, 150))
    predicted = pickle.loads(pickle.dumps(found)).predict(new)
    assert (predicted - 3 * new.x).abs().median(skipna=False) < 0.3


def test_a_rare_outcome_is_judged_on_every_event():
    rng = np.random.default_rng(2)
    bad = rng.permutation(2_000) < 20
    table = pd.DataFrame({"x": rng.normal(size=2_000) + 2 * bad, "y": np.where(bad, "bad", "ok")})
    found = pe.study(pe.check_table(table, "y", positive="bad"), LogisticRegression())
    chance = found.predictions["p_bad"]
    assert found.classes.loc["bad", "events"] == 20 and "rests on the 20" in " ".join(
        str(found).split()
    )
    assert found.estimate == pytest.approx(np.mean((bad - chance) ** 2))
    assert found.classes.loc["bad", "auc"] == pytest.approx(roc_auc_score(bad, chance))
    assert found.thresholds["threshold"].min() < 0.01
    for _, row in found.thresholds.query("flagged > 0").iterrows():
        assert row.sensitivity == pytest.approx(recall_score(bad, chance >= row.threshold))
        assert row.ppv == pytest.approx(precision_score(bad, chance >= row.threshold))
        assert row.sensitivity_high - row.sensitivity_low > 0.1
    assert found.predict(pd.DataFrame({"x": [-3, 9]})).tolist() == ["ok", "bad"]
    assert found.predict_proba(pd.DataFrame({"x": [9]})).loc[0, "bad"] > 0.9


def test_many_classes_one_with_a_single_row(tmp_path):
    table = awkward(150, np.random.default_rng(3))
    table["kind"] = [7, *np.digitize(table.x[1:], [-0.5, 0.5])]
    found = pe.study(pe.check_table(table, "kind", task="classification"), LogisticRegression())
    assert found.alone.index[0] == "x" and found.versus.high < 0
    assert found.classes["events"].to_dict() == table["kind"].value_counts().to_dict()
    found.save(tmp_path / "report.html")
    assert "Each class" in (tmp_path / "report.html").read_text("utf-8")


def test_the_choosing_is_judged_too(monkeypatch):
    """The interval is that of the whole choice, and not that of its winner."""
    table = pd.DataFrame(np.random.default_rng(4).normal(size=(40, 3))).add_prefix("c")
    one = [
        make_pipeline(make_column_transformer(("passthrough", [name])), pe.LeastSquares())
        for name in ["c1", "c2"]
    ]
    data = pe.check_table(table, "c0")
    monkeypatch.setattr(design, "choose", lambda _: Design(Method.NESTED_INTERVAL, ""))
    found = pe.study(data, one)
    tuned = pe.Tuned(one[0], over={"columntransformer": [m[0] for m in one]}, folds=3, rng=0)
    nested = pe.cv_interval(tuned, data.X, data.y, folds=5, repeats=1, rng=0)
    assert (found.low, found.high) == pytest.approx((nested.low, nested.high))


def test_recognising_a_subject_gives_no_skill():
    rng = np.random.default_rng(5)
    subjects = pd.DataFrame(rng.normal(size=(40, 4))).add_prefix("c").assign(bird=range(1, 41))
    table = subjects.loc[subjects.index.repeat(10)].reset_index(drop=True)
    with pytest.raises(ValueError, match="groups='bird'"):
        pe.study(pe.check_table(table, "c0"))
    found = pe.study(pe.check_table(table, "c0", groups="bird"), KNeighborsRegressor(1))
    assert found.skill < 0.3 and found.high > 1.4 * found.low, "it counts 40 subjects"


def test_a_predictor_that_is_too_good_leads_the_summary():
    ames = pe.datasets.ames()[["Lot Area", "SalePrice"]].assign(tax=lambda t: t.SalePrice / 50)
    found = pe.study(pe.check_table(ames, "SalePrice"), LinearRegression())
    assert found.alone["tax"] > 0.99 and "'tax'" in str(found).split("Check first")[1]


def test_a_model_that_picks_its_own_columns_gets_the_table_as_it_is():
    data = pe.check_table(pe.datasets.ames(), "SalePrice")
    area = make_column_transformer(("passthrough", ["Gr Liv Area"]))
    found = pe.study(data, {"area": make_pipeline(area, LinearRegression())})
    line = np.polyfit(data.X["Gr Liv Area"], data.y, 1)
    assert found.predict(data.X).to_numpy() == pytest.approx(
        np.polyval(line, data.X["Gr Liv Area"])
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"models": LogisticRegression()}, "no model for that"),
        ({"models": [LinearRegression]}, "takes estimators"),
        ({"models": []}, "at least one"),
        ({"by": "colour"}, "no predictor"),
    ],
)
def test_what_cannot_be_studied_is_refused(table, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        pe.study(pe.check_table(table, "price"), **arguments)
    with pytest.raises(ValueError, match="check_table"):
        pe.study(table)


def test_a_model_that_cannot_serve_is_refused_with_its_own_cause(table):
    with pytest.raises(ValueError, match=r"SVC\(\) has no predict_proba"):
        pe.study(pe.check_table(table, "sold", positive="yes"), SVC())
    misspelt = make_pipeline(make_column_transformer(("passthrough", ["room"])), pe.Ridge())
    with pytest.raises(ValueError, match=r"as it is: .*column"):
        pe.study(pe.check_table(table, "price"), misspelt)
