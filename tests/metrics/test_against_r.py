"""The Pima example, from the shipped data through statsmodels, against R."""

import json
from pathlib import Path

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import prederr as pe

R = json.loads((Path(__file__).parents[1] / "reference" / "pima_metrics.json").read_text())
FORMULAS = {"small": "pregnancy + bp", "full": "npreg + glu + bp + skin + bmi + ped + age"}
TRAIN, TEST = pe.datasets.pima()
Y = TEST["type"]


def fit(name):
    data = TRAIN.assign(y=(TRAIN["type"] == "Yes").astype(int))
    return smf.logit(f"y ~ {FORMULAS[name]}", data).fit(disp=False, tol=1e-13)


def scores(name):
    return fit(name).predict(TEST)


@pytest.mark.parametrize("name", FORMULAS)
def test_coefficients(name):
    assert fit(name).params.to_numpy() == approx(R[name]["coef"], rel=1e-6)


@pytest.mark.parametrize("name", FORMULAS)
def test_confusion(name):
    for expected in R[name]["confusion"]:
        result = pe.confusion(Y, scores(name) >= expected["threshold"], positive="Yes")
        for key in expected.keys() - {"threshold"}:
            assert getattr(result, key.replace("for", "for_")) == approx(expected[key], abs=1e-12)
        assert result.baseline == approx(R[name]["majority_accuracy"], abs=1e-12)


@pytest.mark.parametrize("name", FORMULAS)
def test_auc_and_scoring_rules(name):
    p = scores(name)
    curve = pe.roc(Y, p, positive="Yes")
    assert curve.auc == approx(R[name]["auc"], abs=1e-12)
    assert curve.se**2 == approx(R[name]["delong_var"], rel=1e-9)
    assert pe.losses.brier(Y, p, positive="Yes").mean() == approx(R[name]["brier"], abs=1e-12)
    assert pe.losses.log_loss(Y, p, positive="Yes").mean() == approx(R[name]["log_loss"], abs=1e-12)


def test_curve_with_ties():
    curve, expected = pe.roc(Y, scores("small"), positive="Yes"), R["small"]["roc"]
    assert curve.fpr == approx(expected["fpr"], abs=1e-12)
    assert curve.tpr == approx(expected["tpr"], abs=1e-12)
    assert curve.thresholds == approx([np.inf, *expected["threshold"][1:]], abs=1e-12)


def test_paired_comparison():
    result = pe.compare_auc(Y, scores("small"), scores("full"), positive="Yes")
    assert result.difference == approx(R["comparison"]["auc_difference"], rel=1e-9)
    assert result.z == approx(R["comparison"]["z"], rel=1e-9)
    assert result.delong_pvalue == approx(R["comparison"]["p_value"], rel=1e-6, abs=0)
