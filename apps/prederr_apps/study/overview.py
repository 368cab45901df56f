"""The first screen of a report, for a reader who knows no statistics."""

from typing import Any

import numpy as np

from prederr import inputs
from prederr_apps.study.findings import Findings
from prederr_apps.study.history import LAST, SEASON
from prederr_apps.study.wording import number, percent, plain, span

TOO_GOOD_ALONE, TOO_GOOD, SLIGHT = 0.9, 0.99, 0.05


def title(found: Findings) -> str:
    return f"{'Forecasting' if found._history else 'Predicting'} {plain(found.data.y.name)}"


def paragraphs(found: Findings) -> dict[str, str]:
    """The first screen's paragraphs, by their headings."""
    if found.data.task == "regression":
        how_wrong, otherwise, how_sure = _for_a_number(found)
    elif found.data.positive is None:
        how_wrong, otherwise, how_sure = _for_many_classes(found)
    else:
        how_wrong, otherwise, how_sure = _for_two_classes(found)
    parts = {
        "Verdict": _verdict(found),
        "Check first": _leakage(found),
        "What it predicts": _scope(found),
        "How far off" if found.data.task == "regression" else "What it finds": how_wrong,
        "Without a model": otherwise,
        "How sure": f"Each of the {len(found.predictions):,} tested cases was predicted by a model "
        f"built without it. {how_sure}{_few(found)} Results may differ in another place or at a "
        "later time.",
    }
    return {heading: plain(text) for heading, text in parts.items() if text}


def _verdict(found: Findings) -> str:
    rule = _rule(found)
    if found.versus.low > 0:
        return f"Do not use this model. It does worse than simply {rule}."
    if not found.versus.high < 0:
        return (
            f"This model was not clearly better than simply {rule}: any difference could be "
            "chance. Use that simple rule instead."
        )
    if _leakage(found):
        return "This model looks too good. Do not use it until the check below is made."
    if found.skill < SLIGHT:
        return f"This model is only slightly better than simply {rule}. Expect little from it."
    return f"This model is clearly better than {rule}. Use it if the errors below are acceptable."


def _rule(found: Findings) -> str:
    """What the baseline does, in everyday words."""
    if found.baseline == LAST:
        return "repeating the last value"
    if found.baseline == SEASON:
        return f"repeating the value from {found._history.in_words(found._history.season)} earlier"
    if found.baseline != found.baselines.index[0]:
        return "going by each subject's own average"
    if found.data.positive is not None:
        return "picking at random"
    return f"guessing the {'average' if found.data.task == 'regression' else 'commonest class'}"


def _leakage(found: Findings) -> str:
    if len(suspects := found.alone[found.alone >= TOO_GOOD_ALONE]):
        return (
            "One column alone predicts the outcome almost perfectly: "
            f"{inputs.listing(suspects.index, 5)}. If it is recorded with the outcome or after it, "
            "these results are void: leave it out, and run the study again."
        )
    if found.skill >= TOO_GOOD:
        return "The predictions are nearly perfect. Is the outcome computed from the other columns?"
    return ""


def _scope(found: Findings) -> str:
    data, history = found.data, found._history
    subject = None if data.groups is None else data.groups.name
    what = f"The value of {data.y.name}"
    if data.positive is not None:
        what = f"Whether {data.y.name} is {data.positive}"
    names = inputs.listing(found.importance.index, 3)
    if not history:
        return (
            f"{what}, for a new {subject or 'case'} like those in the table. Its inputs ({names}) "
            "must be known in advance."
        )
    each = f" for each {subject}" if subject else ""
    needs = f" It needs the coming period's values of {names}; without them you cannot use it."
    return (
        f"{what}, {history.in_words(history.step)} ahead{each}. Longer forecasts were not tested."
        + (needs if names else "")
    )


def amount(found: Findings, x: float) -> str:
    """An error with the response's unit, if that is known."""
    unit = found._unit.replace("%", "percentage points")
    if unit in ("", "$", "€", "£", "¥", "₹"):
        return unit + number(x)
    return f"{number(x)} {unit}"


def _for_a_number(found: Findings) -> tuple[str, str, str]:
    held_out, y = found._held_out, found._held_out.cases.y
    error = held_out.cases.evaluate(y, held_out.predicted, "absolute")
    baseline = np.mean(abs(y - held_out.baseline))
    units = "" if found._unit else f", in the units of {found.data.y.name}"
    how_wrong = (
        f"By {amount(found, error.estimate)} on average{units}, where a typical value is "
        f"{amount(found, np.median(y)).replace('percentage points', '%')}."
    )
    if not np.isnan(most := found.misses.loc["all", "9 in 10"]):
        how_wrong += f" Nine predictions in ten are within {amount(found, most)}."
    otherwise = f"{_rule(found).capitalize()} is off by {amount(found, baseline)} on average."
    if found.versus.high < 0 and baseline < error.estimate:
        otherwise += " The model's gain is that it makes fewer large errors."
    interval = span(error.low, error.high, lambda x: amount(found, x))
    how_sure = _likely("average error", interval)
    return how_wrong, otherwise, f"{how_sure} Single errors can be far larger."


def operating_point(found: Findings) -> Any:
    """With two classes, the threshold that flags about as many rows as there are events."""
    if found.data.positive is None or found.thresholds.empty:
        return None
    ratio = found.thresholds["flagged"] / found.classes["events"].iloc[0]
    return found.thresholds.astype(object).loc[abs(np.log(ratio)).idxmin()]


def _for_two_classes(found: Findings) -> tuple[str, str, str]:
    happened, point = found._held_out.outcome()[0], operating_point(found)
    events = (
        f"Of {len(happened):,} cases, {happened.sum():,} really had {found.data.y.name} = "
        f"{found.data.positive}."
    )
    if point is None:
        return f"{events} The model flags none.", "", ""
    how_wrong = (
        f"{events} Flagging those with a predicted chance of {100 * point.threshold:g}% or more "
        f"raises {point.flagged:,} alarms, and finds {point.found:,} of the {happened.sum():,} "
        f"({percent(point.sensitivity)}). Of the alarms, {point.flagged - point.found:,} "
        f"({percent(1 - point.ppv)}) are false. A lower cut-off finds more, with more false alarms."
    )
    found_by_rule = point.flagged * happened.mean()
    if found.baseline != found.baselines.index[0]:
        order = np.argsort(-found._held_out.baseline[found.data.positive].to_numpy())
        found_by_rule = happened[order[: point.flagged]].sum()
    otherwise = (
        f"Raising as many alarms by {_rule(found)} finds about {found_by_rule:,.0f} of the "
        f"{happened.sum():,}, and {percent(1 - found_by_rule / point.flagged)} of those alarms are "
        "false."
    )
    finds = span(point.sensitivity_low, point.sensitivity_high, percent)
    false = span(1 - point.ppv_high, 1 - point.ppv_low, percent)
    if finds and false:
        finds += f", with {false} of alarms false"
    return how_wrong, otherwise, _likely("share found", finds)


def _for_many_classes(found: Findings) -> tuple[str, str, str]:
    held_out = found._held_out
    is_right = held_out.outcome()[0]
    right, low, high = held_out.share(is_right, np.ones_like(is_right))
    by_rule = np.mean(held_out.baseline.idxmax(axis=1) == held_out.cases.y)
    return (
        f"Of {len(found.classes)} classes, it picks the right one in {percent(right)} of cases.",
        f"{_rule(found).capitalize()} is right in {percent(by_rule)} of cases.",
        _likely("share right", span(low, high, percent)),
    )


def _likely(what: str, interval: str) -> str:
    if not interval:
        return ""
    return f"Over many new cases, expect the {what} to be {interval} (a 95% confidence interval)."


def _few(found: Findings) -> str:
    if found._history and (times := len(set(found._held_out.cases.time))) < 20:
        return f" The test covers only {times} times, and others may be unlike them."
    if found.data.positive is not None:
        happened = found._held_out.outcome()[0]
        if (fewer := min(happened.sum(), (~happened).sum())) < 100:
            return f" All this rests on the {fewer} cases of the rarer kind."
    return ""
