"""A study's summary in plain words. The terminal, a notebook and the report all print it."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from prederr_apps.study.design import Method
from prederr_apps.study.findings import Findings

TOO_GOOD_ALONE, TOO_GOOD = 0.9, 0.99


def number(x: float) -> str:
    """Three significant figures, and all of a whole part."""
    if np.isnan(x):
        return "–"
    if x and not 1e-5 <= abs(x) < 1e12:
        return f"{x:.2e}".replace("-", "−")
    places = 2 - int(np.floor(np.log10(float(f"{abs(x):.2e}")))) if x else 0
    return f"{x:,.{max(places, 0)}f}".replace("-", "−")


def percent(x: float) -> str:
    """A share, with a decimal where it would otherwise pass for none or all."""
    if np.isnan(x):
        return "–"
    if 0.9995 <= x < 1:
        return "over 99.9%"
    places = 1 if 0.0005 <= abs(x) < 0.0995 or 0.99 < x < 1 else 0
    return f"{x:z.{places}%}".replace("-", "−")


def span(low: float, high: float, show: Any = number) -> str:
    return "too few for an interval" if np.isnan(low) else f"{show(low)} to {show(high)}"


def plain(value: Any) -> str:
    """A table's name or value, with any character that a terminal would obey made visible."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(value))


def moment(time: Any) -> str:
    is_date = isinstance(time, np.datetime64 | pd.Timestamp)
    return (
        str(pd.Timestamp(time)).removesuffix(" 00:00:00") if is_date else f"{round(time, 3):.12g}"
    )


def scaled(found: Findings, error: Any) -> Any:
    """An error as the report shows it: a mean squared error by its root."""
    return np.sqrt(np.maximum(error, 0)) if found.data.task == "regression" else error


def title(found: Findings) -> str:
    verb = "Predicting" if found.data.time is None else "Forecasting"
    return f"{verb} {plain(found.data.y.name)}"


def summary(found: Findings) -> dict[str, str]:
    """The summary's paragraphs, by their headings."""
    parts = {
        "Finding": _finding(found),
        "Check first": " ".join(_cautions(found)),
        "One prediction" if found.misses is not None else "The classes": _in_use(found),
        "The model": _model(found),
        "How it was judged": _method(found),
    }
    return {heading: text for heading, text in parts.items() if text}


def as_plain_text(found: Findings) -> str:
    parts = {**summary(found), "Notes": " ".join(found.data.notes)}
    paragraphs = [
        textwrap.fill(f"{k}. {v}", 88, break_on_hyphens=False) for k, v in parts.items() if v
    ]
    return "\n\n".join([title(found), *paragraphs])


def _finding(found: Findings) -> str:
    data, history = found.data, found._fitted.history
    estimate, low, high, baseline = scaled(
        found, np.array([found.estimate, found.low, found.high, found.baseline_error])
    )
    if history is not None:
        each = "" if data.groups is None else f" for each {plain(data.groups.name)}"
        cases = f"Forecasting {_horizon(found)}{each}"
    elif data.groups is not None:
        cases = f"For a new {plain(data.groups.name)}"
    else:
        cases = "On new cases like these"
    if data.task == "regression":
        measure, goes_by = "root mean squared error", "predicts"
    else:
        measure, goes_by = "Brier score (the squared error of its probabilities)", "goes by"

    skill = (
        f"The skill, the share of the baseline's squared error removed, is {percent(found.skill)}"
    )
    if found.versus.high < 0:
        verdict = "The model beats the baseline."
    elif found.versus.low > 0:
        verdict = "The model is worse than the baseline."
    elif found._standard and found.winner in found.baselines:
        verdict = f"No model did better than {found.winner}, so that is the model."
    else:
        verdict = "These data cannot tell the model from the baseline."
        skill += ", which may be luck"
    if np.isnan(found.skill):
        skill = "That leaves nothing to improve on"
    return (
        f"{verdict} {cases}, its {measure} is {number(estimate)} (95% interval "
        f"{span(low, high)}). The baseline, which {goes_by} {found.baseline}, has "
        f"{number(baseline)}. {skill}."
    )


def _horizon(found: Findings) -> str:
    history: Any = found._fitted.history
    ahead = f"{history.in_words(history.step)} ahead"
    name = plain(found.data.time.name)  # type: ignore[union-attr]
    return ahead if history.dated else f"{ahead} ({name} + {history.step:.3g})"


def _cautions(found: Findings) -> list[str]:
    cautions = []
    if len(suspects := found.alone[found.alone >= TOO_GOOD_ALONE]):
        names = ", ".join(f"{name!r} ({percent(s)})" for name, s in suspects.head(5).items())
        cautions.append(
            f"A single predictor has nearly all the skill that there could be: {names}. If that is "
            "recorded with the outcome or after it, the finding is void: drop it and run again."
        )
    elif found.skill >= TOO_GOOD:
        cautions.append(
            "The predictions are nearly perfect. Make sure that the outcome is not computed from "
            "the predictors."
        )
    if found.classes is not None and found.data.positive is not None:
        events, n = int(found.classes["events"].iloc[0]), len(found.predictions)
        if (fewer := min(events, n - events)) < 100:
            cautions.append(
                f"Every figure rests on the {fewer} held-out rows of the rarer class, so go by the "
                "intervals."
            )
    if found._fitted.history is not None and (times := len(set(found._held_out.cases.time))) < 20:
        cautions.append(f"The test covers only {times} times, and others may be unlike them.")
    return cautions


def _in_use(found: Findings) -> str:
    if found.misses is not None:
        overall = found.misses.loc["all"]
        text = f"Half of the held-out predictions missed by {number(overall['half'])} or less"
        if not np.isnan(overall["9 in 10"]):
            text += f", and nine in ten by {number(overall['9 in 10'])} or less"
        return f"{text}. The worst miss was {number(overall['worst'])}."
    held_out, n = found._held_out, len(found.predictions)
    happened = held_out.event()[0]
    if found.data.positive is None:
        right, low, high = held_out.share(happened, np.ones(n, bool))
        counts = found.predictions["y"].value_counts()
        return (
            f"The likeliest of the {len(held_out.classes)} classes was right for {percent(right)} "
            f"of {n:,} held-out rows ({span(low, high, percent)}). The commonest class, "
            f"{plain(counts.index[0])}, makes up {percent(counts.iloc[0] / n)}."
        )
    text = (
        f"Of {n:,} held-out rows, {happened.sum():,} ({percent(happened.mean())}) are events: "
        f"{plain(found.data.y.name)} is {plain(found.data.positive)}."
    )
    _, auc, low, high = found.classes.iloc[0]  # type: ignore[union-attr]
    return (
        text
        if np.isnan(auc)
        else text
        + (
            f" The AUC, the chance that an event gets a higher probability than another row, is "
            f"{auc:.2f} ({span(low, high, '{:.2f}'.format)})."
        )
    )


def _model(found: Findings) -> str:
    design, count = found._fitted.judge.design, len(found.candidates)
    if count == 1:
        return f"{plain(found.winner)}, the only candidate."
    return (
        f"The best of {count} candidates, by {design.inner}-fold cross-validation on "
        f'{found._trained_on:,} rows, was "{plain(found.winner)}".'
    )


def _method(found: Findings) -> str:
    design, data, n = found._fitted.judge.design, found.data, len(found.predictions)
    whole = (
        "" if data.groups is None else f", keeping each {plain(data.groups.name)}'s rows together"
    )
    if design.method is Method.FORECAST:
        time = found._held_out.cases.time
        return (
            f"{design.reason}, so the model was chosen and fitted on the earlier ones, and tested "
            f"on the latest {n:,} ({moment(time.min())} to {moment(time.max())}). Each forecast "
            "knew the outcomes up to the time before. The model was then refitted on all the rows."
        )
    if design.method is Method.TEST_SET:
        return (
            f"{design.reason}. So {n:,} were set aside at random{whole}, and used only after every "
            "choice was made."
        )
    interval = (
        " The estimate and its interval nest this once more, to allow for the folds' overlap."
        if design.method is Method.NESTED_INTERVAL
        else ""
    )
    return (
        f"{design.reason}. So the rows were cut into {design.folds} folds{whole}, and each fold "
        f"was predicted by a model that was chosen and fitted on the others.{interval}"
    )


def limits(found: Findings) -> list[str]:
    data, history = found.data, found._fitted.history
    if history is not None:
        first = (
            f"Only forecasts {_horizon(found)} were judged, and longer ones "
            "will usually miss by more. No interval foresees a change in how the series behaves."
        )
    else:
        first = (
            "The error is for cases drawn as these were. It says nothing of another place, a later "
            "time, or the kinds of case that never reached the table."
        )
    found_limits = [
        first,
        "Every predictor is taken to be known when the prediction is made. The table cannot show "
        "whether that is so.",
        "The interval cannot allow for rare cases that are much worse than any in the table, nor "
        "for other studies of this table that were tried and set aside.",
        "The model predicts. It does not say what would happen if a predictor were changed.",
    ]
    if data.groups is None:
        found_limits.insert(
            1,
            "Rows are taken to be separate cases. If several belong to one subject, the error for "
            "a new subject may be larger."
            if history is None
            else "The rows are taken to form one series.",
        )
    return found_limits
