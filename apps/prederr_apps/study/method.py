"""The study's error and its method, in standard terms."""

from typing import Any

import numpy as np

from prederr_apps.study.design import FOLDS
from prederr_apps.study.findings import Findings
from prederr_apps.study.wording import moment, number, percent, plain, span


def scaled(found: Findings, error: Any) -> Any:
    """An error as the report shows it: a mean squared error by its root."""
    return np.sqrt(np.maximum(error, 0)) if found.data.task == "regression" else error


def paragraphs(found: Findings) -> dict[str, str]:
    selection = f"The only candidate was {found.winner}."
    if len(found.candidates) > 1:
        selection = (
            f"The best of {len(found.candidates)} candidates, by {found._design.inner}-fold "
            f'cross-validation, was "{found.winner}".'
        )
    parts = {"Error": _error(found), "Model selection": selection, "Validation": _validation(found)}
    return {heading: plain(text) for heading, text in parts.items()}


def _error(found: Findings) -> str:
    estimate, low, high, baseline = scaled(
        found, [found.estimate, found.low, found.high, found.baseline_error]
    )
    measure = "root mean squared error (RMSE)"
    if found.data.task == "classification":
        measure = "Brier score (the squared error of the probabilities)"
    if found.versus.high < 0:
        test = "The model beats the baseline"
    elif found.versus.low > 0:
        test = "The model is worse than the baseline"
    else:
        test = "There is no significant difference between them"
    interval = span(low, high) and f" (95% confidence interval {span(low, high)})"
    return (
        f"The {measure} is {number(estimate)}{interval}. "
        f"The baseline, {found.baseline}, has {number(baseline)}. The skill, the share of the "
        f"baseline's squared error removed, is {percent(found.skill)}. {test} in a paired test on "
        "the held-out rows, at the 5% level."
    )


def _validation(found: Findings) -> str:
    design, groups, test = found._design, found.data.groups, found._held_out.cases
    if design.method == "forecast":
        return (
            f"{design.reason}, so the model was chosen and fitted on the earlier ones, and tested "
            f"on the latest ({moment(test.time.min())} to {moment(test.time.max())}). Each "
            "forecast knew the outcomes up to the time before. The model was then refitted on all "
            "the rows."
        )
    whole = "" if groups is None else f", keeping each {groups.name}'s rows together"
    if design.method == "test set":
        return (
            f"{design.reason}. A random test set was used only after every choice was made{whole}."
        )
    text = (
        f"{design.reason}. So the rows were partitioned into {FOLDS} folds{whole}, and each fold "
        "was predicted by a model that was chosen and fitted on the others."
    )
    if design.method == "nested interval":
        text += " The error above nests this once more, to allow for the folds' overlap."
    return text
