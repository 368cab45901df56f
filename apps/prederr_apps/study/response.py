"""Whether a column can serve as the response, and what task it sets."""

from collections.abc import Hashable
from typing import Any, Literal

import pandas as pd

from prederr import inputs
from prederr_apps.study.cells import (
    FEW,
    UNKNOWN,
    alike,
    as_objects,
    as_text,
    cite,
    is_whole,
    is_words,
    matches,
    spread,
)

Task = Literal["regression", "classification"]

LEAST_IN_CLASS, MOST_CLASSES = 15, 30


def unknown(y: pd.Series) -> pd.Series:
    """Which rows have no response. "None" and "unknown" may be classes, and so may + and −."""
    if not is_words(y):
        return y.isna()
    words = y.cat.categories.str.casefold()
    dashes = set() if "+" in words else {"-", "--", "–", "—"}
    marks = (UNKNOWN - {"none", "unknown"}) | dashes
    return y.isna() | y.isin(y.cat.categories[words.isin(marks)])


def checked(y: pd.Series, task: Task | None, positive: Hashable) -> tuple[Task, pd.Series, Any]:
    """The task, the response as numbers or labels, and the positive class."""
    if y.dtype.kind == "M":
        raise ValueError(f"The response {y.name!r} holds dates. Turn them into a number of days.")
    distinct = y.nunique()
    if distinct == 1:
        raise ValueError(f"The response {y.name!r} never varies, so there is nothing to predict.")
    if task is None and is_words(y):
        _check_not_a_scale(y)
    if task is None and is_whole(y) and 2 < distinct <= FEW:
        raise ValueError(
            f"The response {y.name!r} takes the values "
            f"{inputs.listing(sorted(map(int, y.unique())), FEW)}. Say task='classification' if "
            "they stand for classes, or task='regression' if they are amounts."
        )
    if task is None:
        amounts = not is_words(y) and not (distinct == 2 and is_whole(y))
        task = "regression" if amounts else "classification"
    if positive is not None and (task == "regression" or distinct > 2):
        rarest = y.value_counts().index[-1:]
        raise ValueError(
            f"A positive class is for two classes, and {y.name!r} has {distinct} values "
            f"({inputs.listing(y.value_counts().index)}). Leave it out, or correct any stray "
            f"value: {cite(y, rarest)}."
        )
    if task == "regression":
        return task, y.astype(float), None

    if distinct > MOST_CLASSES:
        raise ValueError(
            f"The response {y.name!r} has {distinct} classes ({inputs.listing(y.unique(), 3)}), "
            f"and the limit is {MOST_CLASSES}. Merge some or, if they are amounts, convert them."
        )
    counts = y.value_counts()
    y = _as_labels(y)
    if counts.iloc[1] < LEAST_IN_CLASS:
        raise ValueError(
            f"A study needs two classes of {LEAST_IN_CLASS} rows or more, and the second "
            f"commonest, {inputs.listing(counts.index[1:2])}, has {counts.iloc[1]}."
        )
    if distinct > 2:
        return task, y, None
    return task, y, _positive(sorted(y.unique().tolist()), positive)


def _positive(classes: list[Any], given: Hashable) -> Any:
    if given is None and classes in ([0, 1], [-1, 1]):
        return classes[1]
    for label in classes if given is not None else []:
        # A command line gives 1 and True as text.
        if label == given or as_text(label).casefold() == as_text(given).casefold():
            return label
    raise ValueError(
        f"Say which class is positive with positive=, one of {inputs.listing(classes)}."
        if given is None
        else f"positive={given!r} is not one of the labels {inputs.listing(classes)}."
    )


def _check_not_a_scale(y: pd.Series) -> None:
    """Refuse a response such as 1 to 5 with some "refused", whose words would become classes."""
    written = y.cat.categories
    numbers, words = written[matches(written, r"-?[\d.]+")], written[matches(written, r"\D+")]
    if len(numbers) > 2 and len(words) and y.isin(numbers).mean() > 0.5:
        raise ValueError(
            f"The response {y.name!r} holds numbers, but {cite(y, words)}. If that means unknown, "
            f"say missing={words[0]!r}. If these are all classes, say task='classification'."
        )


def _as_labels(y: pd.Series) -> pd.Series:
    if not is_words(y):
        if not is_whole(y):
            raise ValueError(f"The response {y.name!r} has fractions, so it holds no class labels.")
        return y.astype(int)
    written = y.cat.categories
    if set(written.str.casefold()) == {"true", "false"}:
        return spread(y, written.str.casefold() == "true")
    if twins := alike(written):
        raise ValueError(
            f"Some classes of {y.name!r} differ only in capitals, spaces or a stop: "
            f"{cite(y, twins)}. Correct them first."
        )
    return as_objects(y)
