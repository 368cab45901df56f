"""The study's error and its method, in standard terms."""

from functools import partial

import numpy as np

from prederr_apps.study.design import FOLDS
from prederr_apps.study.findings import Findings
from prederr_apps.study.wording import number, percent, plain, span


def shown(found: Findings, error: float) -> str:
    """An error as the report shows it: a mean squared error by its root."""
    return number(np.sqrt(max(error, 0))) if found.data.task == "regression" else f"{error:z.4f}"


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
    measure = "root mean squared error (RMSE), in which large errors count more,"
    if found.data.task == "classification":
        measure = "Brier score (the squared error of the probabilities)"
    show = partial(shown, found)
    limits = span(found.low, found.high, show)
    interval = limits and f" (95% confidence interval {limits})"
    return (
        f"The {measure} is {show(found.estimate)}{interval}. The baseline, {found.baseline}, has "
        f"{show(found.baseline_error)}. The skill, the share of the baseline's squared error "
        f"removed, is {percent(found.skill)}. The verdict comes from a paired test of the two on "
        "the held-out rows, at the 5% level."
    )


def _validation(found: Findings) -> str:
    design, groups = found._design, found.data.groups
    if design.method == "forecast":
        return (
            "The model was chosen and fitted on the earlier times, and tested on the latest "
            f"{percent(design.test)}. Each forecast knew the outcomes up to the time before. The "
            "model was then refitted on all the rows."
        )
    whole = ", taking each row as a separate case"
    if groups is not None:
        whole = f", keeping each {groups.name}'s rows together"
    if design.method == "test set":
        return f"A random test set was set aside{whole}, and used only after every choice was made."
    text = (
        f"The rows were partitioned into {FOLDS} folds{whole}, and each fold was predicted by a "
        "model that was chosen and fitted on the others."
    )
    if design.method == "nested interval":
        text += " Nested cross-validation gave the error above and its interval."
    return text
