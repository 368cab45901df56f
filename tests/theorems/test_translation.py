"""The Python names on the translation page exist, and the defaults are as it says."""

import ast
import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import model_selection
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import confusion_matrix, get_scorer_names
from sklearn.model_selection import KFold, cross_val_score
from sklearn.utils.discovery import all_estimators, all_functions

import prederr as pe

PAGE = Path(__file__).parents[2] / "appendix" / "translation.md"


def code_in_column(column):
    lines = PAGE.read_text(encoding="utf-8").splitlines()
    rows = [line.strip("|").split("|") for line in lines if line.startswith("|")]
    cells = [row[column] for row in rows if len(row) == 4]
    return sorted({code for cell in cells for code in re.findall(r"`(.+?)`", cell)})


def assert_accepts(function, call):
    """The function exists, and has each keyword that the call gives it."""
    keywords = {keyword.arg for keyword in getattr(call, "keywords", [])}
    assert keywords <= set(inspect.signature(function).parameters)


@pytest.mark.parametrize("code", code_in_column(1))
def test_each_name_in_prederr_exists(code):
    if code.startswith("pe."):
        name = code.removeprefix("pe.").partition("(")[0]
        assert_accepts(getattr(pe, name), ast.parse(code, mode="eval").body)
    elif code.startswith("loss="):
        loss = ast.literal_eval(code.removeprefix("loss="))
        X, y = pe.populations.logistic(2).sample(60, rng=0)
        numeric = loss in {"squared", "absolute", "r2"}
        model = LinearRegression() if numeric else LogisticRegression()
        assert np.isfinite(pe.cross_validate(model, X, y, folds=2, loss=loss, rng=0).estimate)
    else:
        assert_accepts(pe.cross_validate, ast.parse(f"f({code})", mode="eval").body)


@pytest.mark.slow
def test_each_name_in_scikit_learn_exists():
    public = vars(model_selection) | dict(all_estimators()) | dict(all_functions())
    codes = set(code_in_column(2)) - {"scoring"}
    assert len(codes) > 40
    for code in codes:
        parsed = ast.parse(code, mode="eval").body
        if isinstance(parsed, ast.Constant):
            assert parsed.value in get_scorer_names()
        else:
            assert_accepts(public[code.partition("(")[0]], parsed)


def test_the_defaults_of_cross_validation():
    X, y = pe.populations.linear(2).sample(53, rng=0)
    line = LinearRegression()
    blocks = KFold(5, shuffle=False)
    assert_allclose(
        cross_val_score(line, X, y), cross_val_score(line, X, y, cv=blocks, scoring="r2")
    )
    ours = pe.cross_validate(line, X, y, rng=0)
    assert len(ours.fold_errors) == 10
    assert ours.estimate == pytest.approx(np.mean((y - ours.predictions["predicted"]) ** 2))
    assert ours.estimate != pe.cross_validate(line, X, y, rng=1).estimate


def test_scikit_learn_lists_actual_negatives_first():
    assert confusion_matrix([0, 0, 0, 1], [0, 0, 1, 1]).tolist() == [[2, 1], [0, 1]]


def test_the_penalties_translate():
    X, y = pe.populations.logistic(2).sample(60, rng=0)
    assert_allclose(Ridge(alpha=3).fit(X, y).coef_, pe.Ridge(3).fit(X, y).coef_)
    ours = pe.GLM(family="binomial").fit(X, y).predict_proba(X)
    assert_allclose(LogisticRegression(C=np.inf).fit(X, y).predict_proba(X), ours, atol=1e-3)
    assert abs(LogisticRegression().fit(X, y).predict_proba(X) - ours).max() > 1e-3
