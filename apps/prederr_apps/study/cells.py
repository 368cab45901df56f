"""Cells as text. A column of text is held as categories, so that each value is read only once."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from prederr import inputs

FEW = 10  # this many distinct values could as well be categories as numbers
# What programs write for a missing value. Among numbers, so is each of UNKNOWN.
ABSENT = {"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}
UNKNOWN = {"?", ".", "na", "n/a", "n.a.", "<na>", "nan", "null", "none", "missing", "unknown"}
UNKNOWN |= {"#n/a", "#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!"}


def as_text(value: Any) -> str:
    """A name or a category as text, the same whether it came as " 1", 1 or 1.0."""
    text = str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\xa0", " ")


def as_words(column: pd.Series, absent: Collection[str] = ()) -> pd.Series:
    """The column as categories of trimmed text. A blank is missing, and so is each of `absent`."""
    cells = np.asarray(column) if column.dtype.kind == "O" else column
    if infer_dtype(cells) == "mixed":  # such as lists, which cannot be hashed
        cells = column.map(as_text, na_action="ignore")
    codes, distinct = pd.factorize(cells)
    raw = distinct.tolist()
    words, blanks = [as_text(value) for value in raw], {"", *absent}
    if words != raw or not blanks.isdisjoint(words):
        merged, words = pd.factorize(np.array([None if w in blanks else w for w in words], object))
        codes = np.append(merged, -1)[codes]
    kinds = pd.CategoricalDtype(pd.Index(words, dtype=object))
    return pd.Series(pd.Categorical.from_codes(codes, dtype=kinds), column.index, name=column.name)


def is_words(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype)


def spread(words: pd.Series, values: Any, missing: Any = np.nan) -> pd.Series:
    """A value for each row, from a value for each category."""
    table = np.append(values, missing) if words.hasnans else np.asarray(values)
    return pd.Series(table[words.cat.codes.to_numpy()], words.index, table.dtype, words.name)


def as_objects(words: pd.Series) -> pd.Series:
    return spread(words, words.cat.categories.to_numpy(object))


def is_whole(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf" and not (column % 1).any()


def matches(values: Iterable[Any], pattern: str) -> inputs.Flags:
    fullmatch = re.compile(pattern).fullmatch
    return np.array([bool(fullmatch(str(value))) for value in values], dtype=bool)


def cite(column: pd.Series, values: Iterable[Any]) -> str:
    """Where the first few of these values stand, for a message."""
    cells = column[column.isin(values)]
    shown = [
        f"row {row} has {inputs.listing([value]):.60}"
        for row, value in cells.drop_duplicates().head(3).items()
    ]
    return ", ".join(shown) + (f" ({len(cells):,} cells in all)" if len(cells) > len(shown) else "")


def gist(word: str) -> str:
    """A label without what a slip of the keyboard changes: capitals, spaces and a final stop."""
    return "".join(unicodedata.normalize("NFKC", word).casefold().split()).rstrip(".,;:") or word


def alike(words: Iterable[str]) -> list[str]:
    """The labels that seem to be one label, spelt in several ways."""
    labels = pd.Series(list(words), dtype=object)
    return labels[labels.map(gist).duplicated(keep=False)].tolist()
