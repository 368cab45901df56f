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
from prederr_apps.study import adjacency, design
from prederr_apps.study.design import Design, choose

pytestmark = pytest.mark.slow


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
        ((500,), "nested interval"),
        ((3_000,), "cross-validation"),
        ((3_000, None, 30), "nested interval"),
        ((12_000,), "test set"),
        ((12_000, 3_000), "test set"),
        ((12_000, 100), "cross-validation"),
        ((12_000, None, 300), "cross-validation"),
    ],
)
def test_the_design_goes_by_rows_events_and_groups(counts, method):
    assert choose(counted(*counts)).method == method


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
    bins = found.calibration
    assert bins.n @ bins.observed == pytest.approx(20)
    assert bins.n @ bins.predicted == pytest.approx(chance.sum())
    assert found.predict(pd.DataFrame({"x": [-3, 9]})).tolist() == ["ok", "bad"]
    assert found.predict_proba(pd.DataFrame({"x": [9]})).loc[0, "bad"] > 0.9


def test_many_classes_one_with_a_single_row(tmp_path):
    table = awkward(150, np.random.default_rng(3))
    table["kind"] = [7, *np.digitize(table.x[1:], [-0.5, 0.5])]
    found = pe.study(pe.check_table(table, "kind", task="classification"), LogisticRegression())
    assert found.alone.index[0] == "x" and found.versus.high < 0
    assert found.classes["events"].to_dict() == table["kind"].value_counts().to_dict()
    found.save(tmp_path / "report.html")
    assert "The AUC is" in (tmp_path / "report.html").read_text("utf-8")


def test_model_selection_is_judged_too(monkeypatch):
    """The interval is that of the whole choice, and not that of its winner."""
    table = pd.DataFrame(np.random.default_rng(4).normal(size=(40, 3))).add_prefix("c")
    one = [
        make_pipeline(make_column_transformer(("passthrough", [name])), pe.LeastSquares())
        for name in ["c1", "c2"]
    ]
    data = pe.check_table(table, "c0")
    monkeypatch.setattr(design, "choose", lambda _: Design("nested interval"))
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


def test_importance_is_the_rise_in_loss_that_theory_gives():
    """Shuffling a predictor with variance 1 and slope b adds 2b² to the squared error."""
    rng = np.random.default_rng(6)
    table = pd.DataFrame(rng.normal(size=(3_000, 3)), columns=["none", "weak", "strong"])
    table["y"] = table.weak + 2 * table.strong + rng.normal(size=3_000)
    found = pe.study(pe.check_table(table, "y"), pe.Ridge()).importance
    assert list(found.index) == ["strong", "weak", "none"]
    assert found["estimate"].tolist() == pytest.approx([8, 2, 0], rel=0.15, abs=0.02)
    assert (found["low"] < found["estimate"]).all() and (found["estimate"] < found["high"]).all()


def test_importance_gives_no_credit_for_overfitting():
    table = pd.DataFrame(np.random.default_rng(7).normal(size=(2_000, 3))).add_prefix("c")
    found = pe.study(pe.check_table(table, "c0"), KNeighborsRegressor(1))
    assert found.importance["estimate"].abs().max() < 0.3, "on its training rows it would be 2"


def test_many_categories_carry_the_signal():
    rng = np.random.default_rng(8)
    shop, effects = rng.integers(100, size=3_000), 3 * rng.normal(size=100)
    table = pd.DataFrame({"shop": [f"s{k}" for k in shop], "y": effects[shop]})
    table["y"] += rng.normal(size=3_000)
    found = pe.study(pe.check_table(table, "y"), pe.Ridge())
    assert found.estimate == pytest.approx(1.05, abs=0.15)
    assert found.to_frame().loc[0, ["high", "skill"]].tolist() == [found.high, found.skill]


def test_subjects_that_no_column_names_are_asked_about():
    rng = np.random.default_rng(9)
    teachers = pd.DataFrame(rng.normal(size=(90, 5))).add_prefix("c")
    table = teachers.loc[teachers.index.repeat(5)].reset_index(drop=True)
    table["c0"] += 0.5 * rng.normal(size=450)
    with pytest.raises(ValueError, match=r"adjacent rows.*independent=True"):
        pe.study(pe.check_table(table, "c0"))
    assert pe.study(pe.check_table(table, "c0", independent=True), pe.Ridge()).skill < 0.3


def test_a_table_sorted_by_its_response_or_a_predictor_is_not_asked_about():
    table = pd.DataFrame(np.random.default_rng(10).normal(size=(400, 3))).add_prefix("c")
    table["c0"] += 2 * table.c1
    for sorted_ in (table.sort_values("c0"), table.sort_values("c1")):
        adjacency.check(pe.check_table(sorted_, "c0"))
    rare = table.sort_values("c0").assign(c0=np.arange(400) >= 380)
    assert adjacency.check(pe.check_table(rare, "c0")) is None


def test_a_response_that_is_never_negative_is_never_predicted_so():
    x = np.random.default_rng(11).normal(size=2_000)
    found = pe.study(pe.check_table(pd.DataFrame({"x": x, "y": x.clip(0)}), "y"), pe.Ridge())
    assert found.predictions["predicted"].min() == 0
    assert found.predict(pd.DataFrame({"x": [-9]})).tolist() == [0]
    assert found.estimate == pytest.approx(np.mean((found.predictions.diff(axis=1).predicted) ** 2))
