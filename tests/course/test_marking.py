"""What the check accepts, what it refuses, and what it says."""

import json
from decimal import Decimal
from fractions import Fraction
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import prederr as pe
from prederr.course import (
    Function,
    Mistake,
    MonteCarlo,
    Satisfies,
    Score,
    Scored,
    Table,
    Unordered,
    Value,
    checker,
    probe,
)
from prederr.course.marking import mark
from tests.course.cohort import EXAMPLE

TABLE = pd.DataFrame({"k": [1, 2], "error": [0.5, 0.25]})
MSE = Function(
    "f",
    lambda y, p: np.mean((y - p) ** 2),
    inputs=lambda rng: (rng.normal(size=8), rng.normal(size=8)),
    forbid=["sklearn.metrics", "prederr.losses.squared"],
    mistakes=[Mistake(lambda y, p: np.sum((y - p) ** 2), "A sum.")],
)


def outcome(expected, got, **settings):
    return mark(Value("x", expected, **settings), partial(probe.ask, {"x": got})).outcome


def try_code(code, part=MSE):
    namespace = {"np": np, "__name__": "__main__"}
    exec(code, namespace)
    return mark(part, partial(probe.ask, namespace))


def one_number(x):
    kinds = [float, np.float32, np.array, Fraction, Decimal, pd.Series, np.atleast_2d]
    return [*(kind(x) for kind in kinds), [x], (x,), pd.DataFrame([x])]


@given(st.floats(2**-10, 2**20) | st.floats(-(2**20), -(2**-10)))
def test_a_number_of_any_type_is_judged_by_its_value(x):
    assert {outcome(x, got) for got in [*one_number(x), float(f"{x:.3g}")]} == {"right"}
    assert {outcome(x, got) for got in one_number(1.02 * x)} == {"wrong"}


@pytest.mark.parametrize(
    "kind", [list, tuple, np.array, pd.Series, pd.Index, iter, pd.DataFrame, np.vstack]
)
def test_a_vector_of_any_type_is_judged_by_its_values(kind):
    assert outcome(np.array([0.5, 2.0]), kind([0.5, 2])) == "right"
    assert outcome(np.array([0.5, 2.0]), kind([2, 0.5])) == "wrong"


@pytest.mark.parametrize(
    "got",
    [TABLE[::-1], TABLE.set_index("k"), TABLE.assign(z=0), dict(TABLE), TABLE.to_dict("records")],
)
def test_a_table_of_any_type_and_order_is_accepted(got):
    assert outcome(TABLE, got, compare=Table(by="k")) == "right"
    assert outcome(TABLE.assign(error=0.5), got, compare=Table(by="k")) == "wrong"


@pytest.mark.parametrize(
    ("expected", "right", "wrong", "settings"),
    [
        ("b", " (B) ", "a", {}),
        (1000, 1000.0, 1001, {}),
        (True, np.True_, False, {}),
        (np.nan, pd.NA, 0, {}),
        (np.ones(2), [1, 1], 1, {}),
        ({"a": 1, "b": 2}, pd.Series({"b": 2, "a": 1}), {"a": 1}, {}),
        (1.0, 2.0, 3.0, {"also": [2.0]}),
        (1.0, 1.49, 1.51, {"compare": MonteCarlo(0.1)}),
        (["a", "c"], "C, a", {"a"}, {"compare": Unordered()}),
        (1, 7, "seven", {"compare": Satisfies(lambda got, expected: got > expected)}),
    ],
)
def test_each_comparison_draws_its_line(expected, right, wrong, settings):
    assert outcome(expected, right, **settings) == "right"
    assert outcome(expected, wrong, **settings) == "wrong"


@pytest.mark.parametrize(
    ("code", "expected", "words"),
    [
        ("f = lambda y, p: sum((a - b) ** 2 for a, b in zip(y, p)) / 8", "right", "Correct"),
        ("def f(y, p):\n y -= p\n return y @ y / 8", "right", "Correct"),
        ("f = lambda y, p: (y - p) @ (y - p)", "mistake", "A sum."),
        ("f = lambda y, p: 2.5", "wrong", "returned `2.5`"),
        ("f = lambda y, p: 1 / 0", "error", "ZeroDivisionError"),
        ("f = lambda y, p: print", "error", "not a number"),
        ("f = 2.5", "error", "should be a function"),
        ("def f(y, p): print(1)", "blank", "returns nothing"),
        ("f = lambda y, p: ...", "blank", "Not answered"),
        ("", "blank", "`f` is not defined"),
    ],
)
def test_a_function_gets_the_verdict_that_it_deserves(code, expected, words):
    for _ in range(2):  # an answer that changes its arguments spoils no later trial
        verdict = try_code(code)
        assert verdict.outcome == expected
        assert words in verdict.message


@pytest.mark.parametrize(
    "code",
    [
        "from sklearn.metrics import mean_squared_error as f",
        "from sklearn.metrics import mean_squared_error as m\nf = lambda y, p: m(y, p)",
        "import sklearn.metrics as m\ndef g(*a): return m.max_error(*a)\nf = lambda *a: g(*a)",
        "import prederr as pe\nf = lambda y, p: pe.losses.squared(y, p).mean()",
    ],
)
def test_a_forbidden_function_is_noticed(code):
    assert "from the definition, without" in try_code(code).message


def test_a_forbidden_function_that_a_library_calls_is_not_held_against_the_student():
    code = (
        "from sklearn.dummy import DummyRegressor\n"
        "def f(y, p):\n DummyRegressor().fit(p, y).score(p, y)\n return np.mean((y - p) ** 2)"
    )
    assert try_code(code).outcome == "right"


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text("a1", max_size=2),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.fixed_dictionaries({"series": inner, "index": inner})
        | st.fixed_dictionaries(
            {"dict": st.lists(st.tuples(st.sampled_from(["k", "error"]), inner))}
        )
        | st.fixed_dictionaries(
            {"table": st.lists(st.tuples(st.sampled_from(["k", "error"]), inner)), "labels": inner}
        )
    ),
    max_leaves=8,
)


@given(JSON)
@example({"series": None, "index": [None, []]})
def test_no_reply_can_break_the_marker(value):
    expected = [0.123, np.array([0.123, 4]), "text", {"k": 0.123}, TABLE, TABLE["error"], ["x", 1]]
    parts = [Value("x", each) for each in expected]
    parts += [Value("x", TABLE, compare=Table("k")), Value("x", ["x"], compare=Unordered())]
    for part in parts:
        assert mark(part, lambda *_: json.dumps({"value": value})).outcome in ("wrong", "error")


def test_check_speaks_from_the_checks_beside_the_notebook(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(EXAMPLE / "exercises")
    code = "check = checker('week-one'); check('spam')"
    exec(f"{code}; check('typo')", {"checker": checker, "precision": 0.6})
    said = capsys.readouterr().out
    assert "✗ precision: This is the sensitivity" in said
    assert "no such exercise" in said
    monkeypatch.chdir(tmp_path)
    exec(code, {"checker": checker, "precision": 0.6})
    assert "Not checked here" in capsys.readouterr().out


def said(expected, got, **settings):
    return mark(Value("x", expected, **settings), partial(probe.ask, {"x": got})).message


@pytest.mark.parametrize(
    ("expected", "right", "wrong"),
    [(0.94975, 0.950, 0.995 * 0.95), (1.0, 0.9996, 0.996), (-1234.5, -1230, -1240), (0.0, 0, 1e-4)],
)
def test_three_figures_mean_the_same_for_a_value_and_a_function(expected, right, wrong):
    part = Function("f", lambda: expected, inputs=lambda rng: ())
    for got, verdict in [(right, "right"), (wrong, "wrong")]:
        assert outcome(expected, got) == try_code(f"f = lambda: {got}", part).outcome == verdict


def test_rounding_hides_no_known_mistake():
    assert outcome(0.1234, 0.1236, mistakes=[Mistake(0.1236, "Hint")]) == "mistake"


@pytest.mark.parametrize(
    ("expected", "got", "words"),
    [
        (0.75, 75, "percentage"),
        (np.array([0.75, 0.139]), [75, 13.9], "percentage"),
        (0.0729, 7.3, "percentage"),
        (0.8125, 0.81, "at least three significant figures"),
        (0.75, "75%", "per cent sign"),
        (0.75, (0, 75), "decimal point"),
        (0.139, 0.14, "rounded too far"),
        (0.94975, 0.94525, "not right to 3 significant figures"),
        (0.139, -0.139, "wrong sign"),
        ((0.1, 0.7), (0.7, 0.1), "opposite order"),
        (0.75, None, "`print`"),
        (TABLE, TABLE.assign(error=0.1), "The column `error` is wrong"),
        (np.eye(3), np.diag([1, 2, 1]), "The column 1, counting from 0,"),
    ],
)
def test_an_everyday_slip_is_named(expected, got, words):
    assert words in said(expected, got)
    assert outcome(expected, got) != "right"


def test_a_wrong_column_is_named_whatever_the_comparison_and_the_order_of_the_rows():
    same = Satisfies(lambda got, table: np.allclose(got.sort_values("k"), table), "Its shape.")
    assert "`error`" in said(TABLE, TABLE.assign(error=[9, 8])[::-1], compare=same)


def test_an_answer_that_is_simply_wrong_is_called_no_slip():
    assert said(0.75, 0.31) == "`x` is `0.31`, which is not right."
    assert said(0.001, 3, compare=MonteCarlo(0.01)) == "`x` is `3`, which is not right."


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("f = lambda a, b, c: round(a / b + c, 4)", "Correct"),
        ("f = lambda a, b, c: round(a / b + c, 1)", "rounded too far"),
        ("f = lambda c, b, a: a / b + c", "arguments 1 and 3"),
        ("def f(a, b, c): print(a / b + c)", "`return`"),
    ],
)
def test_a_functions_slip_is_named(code, words):
    part = Function("f", lambda a, b, c: a / b + c, inputs=lambda rng: tuple(rng.uniform(1, 2, 3)))
    assert words in try_code(code, part).message


def test_a_misspelling_is_told_from_a_restart_and_from_another_part():
    def message(**names):
        return mark(Value("risk_30", 1), partial(probe.ask, names), ["risk_35"]).message

    assert "is not defined, but `Risk30` is" in message(Risk30=1)
    assert "There is a `rsk_30`" in message(risk_30=..., rsk_30=1)
    assert "since the kernel last started" in message(risk_35=1)


def test_the_last_check_gives_the_total_and_what_is_blank(monkeypatch, capsys):
    monkeypatch.chdir(EXAMPLE / "exercises")
    code = "checker('week-one')()"
    exec(code, {"checker": checker, "precision": 0.75, "mse": lambda y, p: 0})
    said = " ".join(capsys.readouterr().out.split())
    total = "1 of 5 on the checked exercises. Not right yet: `mse`. Still blank: `risk_of_mean`."
    assert f"{total} This total holds only once you have restarted the kernel" in said
    assert said.endswith("Written answers are not in it.")


@pytest.mark.parametrize(
    ("expected", "got", "words"),
    [
        (10, {"k": 10}, "one number, and is a dict. Take the value out of it, as `['k']` does."),
        ([1.0, 2.0], {"a": 1.0, "b": 2.0}, "an array of numbers, and is a dict"),
        (4.5, "4.5 kg", "is text"),
        (4.5, TABLE.error.mean, "brackets missing"),
        (True, "yes", "`True` or `False`"),
        ("b", "(b) squared error", "one letter alone"),
        ("b", "(a) absolute error", "one letter alone"),
        ("b", 2, "one letter alone"),
    ],
)
def test_an_answer_of_the_wrong_kind_is_told_which(expected, got, words):
    verdict = mark(Value("x", expected), partial(probe.ask, {"x": got}))
    assert verdict.outcome != "right" and words in verdict.message


@pytest.mark.parametrize("got", ["a and c", "(A) (C)", "ca", "a; c", "a, c,", ["a, c"]])
def test_chosen_letters_may_be_listed_in_any_way(got):
    assert outcome(["a", "c"], got, compare=Unordered()) == "right"
    for other in [["a"], ["a", "c", "d"]]:
        assert outcome(other, got, compare=Unordered()) == "wrong"


def test_a_series_by_year_may_come_in_any_order_but_one_by_row_may_not():
    by_year, by_row = pd.Series({2019: 0.5, 2020: 0.25}), pd.Series([0.5, 0.25])
    assert (outcome(by_year, by_year[::-1]), outcome(by_row, by_row[::-1])) == ("right", "wrong")


@given(st.floats(1e-12, 1e-6))
@example(3.2e-12)
def test_a_small_answer_is_held_to_three_figures_like_any_other(p):
    assert outcome(p, float(f"{p:.3g}")) == "right"
    assert {outcome(p, got) for got in [0, 1.1 * p, 10 * p]} == {"wrong"}


def test_rounding_error_passes_for_zero():
    assert outcome(0.0, 2e-16) == outcome(0.1 + 0.2 - 0.3, 0) == "right"


def test_a_whole_result_in_place_of_its_estimate_is_told_so():
    result = pe.evaluate(np.arange(9.0), np.ones(9))
    assert "as `.estimate` does" in said(result.estimate, result)
    assert outcome(result.estimate, result.estimate) == "right"


@pytest.mark.parametrize(
    ("names", "expected", "points"),
    [
        ({"a": 1, "b": 4}, "partial", 1),
        ({"a": 5, "b": 4}, "right", 4),
        ({"a": -1, "b": 4}, "partial", 0),
        ({"a": np.nan, "b": 4}, "partial", 0),
        ({"a": "one", "b": 4}, "wrong", 0),
        ({"a": 1, "b": print}, "error", 0),
        ({"a": 1, "b": ...}, "blank", 0),
    ],
)
def test_a_scored_part_earns_its_share(names, expected, points):
    part = Scored("ratio", lambda a, b: Score(a / b, "So."), uses=["a", "b"], points=4)
    verdict = mark(part, partial(probe.ask, names))
    assert (verdict.outcome, verdict.earned(part)) == (expected, points)
