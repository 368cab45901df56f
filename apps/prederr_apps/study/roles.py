"""Whether a column can serve as the response, as groups or times, or as a predictor."""

import re
from collections.abc import Hashable
from typing import Any, Literal

import numpy as np
import pandas as pd

from prederr import inputs
from prederr_apps.study import dates
from prederr_apps.study.cells import (
    FEW,
    SHEET_ERRORS,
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

# Below these, some fit of a nested cross-validation would be left with nothing to learn from.
LEAST_ROWS, LEAST_GROUPS, LEAST_TIMES, LEAST_IN_CLASS = 40, 10, 6, 15
MOST_CLASSES = 30

# id, owner_id, customerID or patient, but not paid or lipid.
_NAMES_A_CASE = r"(?i:(.*[\W_])?(p|u|uu)?id|id[\W_].*|subject|patient|participant)|.*[a-z]I[dD]"
# The name that a saved index gets, or one such as order_no.
_NAMES_A_ROW = r"(?i)unnamed: \d+|rownames|index|(.*[\W_])?(no|nr|number)\.?"


def unknown_responses(y: pd.Series) -> pd.Series:
    """Which rows have no response. "None" and "unknown" may be classes, and so may + and −."""
    if not is_words(y):
        return y.isna()
    words = y.cat.categories.str.casefold()
    dashes = set() if "+" in words else {"-", "--", "–", "—"}
    marks = (UNKNOWN - {"none", "unknown"}) | SHEET_ERRORS | dashes
    return y.isna() | y.isin(y.cat.categories[words.isin(marks)])


def check_complete(cells: pd.Series, missing: pd.Series, role: str) -> None:
    if missing.any():
        first = cells[missing].head(1)
        cell = "is blank or NA" if first.hasnans else f"has {inputs.listing(first)}"
        raise ValueError(
            f"The {role} {cells.name!r} is missing in {missing.sum()} of {len(cells)} rows: row "
            f"{first.index[0]} {cell}. Fill such cells in, or say drop_missing=True to study the "
            "other rows, which may not be like them."
            + (f" If it is a real label, say categories={cells.name!r}." if is_words(cells) else "")
        )


def checked_response(
    y: pd.Series, task: Task | None, positive: Hashable
) -> tuple[Task, pd.Series, Any]:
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
    classes = sorted(y.unique().tolist())
    if positive is not None:  # a command line gives 1 and True as text
        spelt = {as_text(label).casefold(): label for label in classes}
        positive = spelt.get(as_text(positive).casefold(), positive)
    return task, y, classes[classes.index(inputs.positive_class(classes, positive))]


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
        inputs.labels(y, "The response")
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


def check_enough(column: pd.Series, least: int, what: str) -> None:
    if (found := column.nunique()) < least:
        raise ValueError(f"A study needs {least} {what} or more, and {column.name!r} has {found}.")


def holds_dates(column: pd.Series) -> bool:
    return column.dtype.kind == "M" or (is_words(column) and dates.look_like(column, dates.DAY))


def reason_to_omit(column: pd.Series, distinct: int, *, split_is_settled: bool) -> str | None:
    """Why a column is no predictor, if it is none. Refuses one that could decide the split."""
    name, count = str(column.name), column.count()
    if holds_dates(column):
        if split_is_settled:
            return "it holds dates"
        raise ValueError(
            f"Column {name!r} holds dates. To predict later cases from earlier ones, say "
            f"time={name!r}. If the order does not matter, say drop={name!r}."
        )
    if not is_words(column) and not is_whole(column):
        return None
    if names_a_case(name):
        if distinct == count:
            return "it identifies the row"
        if split_is_settled:
            return "it is an identifier"
        raise ValueError(
            f"Column {name!r} looks like an identifier, and its values repeat. To predict for new "
            f"subjects, say groups={name!r}. To use it as a predictor, say categories={name!r}."
        )
    if is_words(column):
        once = np.sum(np.bincount(column.cat.codes.to_numpy(np.intp) + 1)[1:] == 1)
        return "most of its values occur once" if once > max(FEW, count / 2) else None
    if distinct == len(column) and (
        column.is_monotonic_increasing
        or column.max() - column.min() == distinct - 1
        or re.fullmatch(_NAMES_A_ROW, name)
    ):
        return f"it seems to number the rows (to use it, say keep={name!r})"
    return None


def names_a_case(name: str) -> bool:
    return bool(re.fullmatch(_NAMES_A_CASE, name))


def label_notes(words: pd.Series) -> list[str]:
    twins = alike(words.cat.categories)
    return [f"{words.name!r} counts {inputs.listing(twins)} as different."] if twins else []


def number_notes(numbers: pd.Series) -> list[str]:
    least = numbers.min()
    if least in (-99, -999, -9999) and not numbers.between(least, 0, inclusive="neither").any():
        return [
            f"{numbers.name!r} has {least:g} and no other value below 0. If that means unknown, "
            f"say missing='{least:g}'."
        ]
    return []
