"""Which columns of text are numbers, and what numbers they are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from prederr_apps.study.cells import FEW, UNKNOWN, cite, matches, spread

# A number as people type it, such as 1,234.5 or 3,5 or $12 or (40) or 7% or 41.6 mm.
_TYPED = re.compile(
    r"(?P<open>[-+(]?) ?(?P<before>[A-Z]{0,2}[$€£¥₹]|USD|EUR|GBP|CHF)? ?(?P<sign>[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,'’ ]*\d)?)(?P<power>[eE][-+]?\d+)?(?P<close>[-)]?)"
    r"(?P<after> ?(?:[^\W\d_]|[%°$€£¥₹])[\w/°.]{0,11})?\)?"
)
# The digits that each decimal mark allows, with those before it perhaps in groups.
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}([,'’ ]\d{2,3})*[,'’ ]\d{3})(\.\d+)?").fullmatch,
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.'’ ]\d{3})+)(,\d+)?").fullmatch,
}
_DURATION = re.compile(r"\d+:[0-5]\d:[0-5]\d(\.\d+)?").fullmatch

Decimal = Callable[[pd.Series, list[str]], str]


class Numeral(NamedTuple):
    """One cell's number, taken apart. `marks` are the decimal marks that it could be using."""

    sign: str
    digits: str
    power: str
    unit: str
    marks: str

    def value(self, mark: str) -> float:
        digits = re.sub(rf"[^\d{mark}]", "", self.digits).replace(",", ".")
        return float(self.sign + digits + self.power)


def numeral(text: str) -> Numeral | None:
    found = _TYPED.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-"))
    if not found or text.count("(") != text.count(")"):
        return None
    marks = "".join(mark for mark, allows in _DIGITS.items() if allows(found["digits"]))
    sign = "-" if {"-", "("} & set(found.group("open", "sign", "close")) else ""
    unit = (found["before"] or "") + (found["after"] or "").strip()
    return Numeral(sign, found["digits"], found["power"] or "", unit, marks) if marks else None


class Numbers(NamedTuple):
    """A column as numbers, with the unit that was beside them and the words taken as missing."""

    values: pd.Series
    unit: str = ""
    unknown: tuple[str, ...] = ()


def plain_decimals(cells: pd.Series, missing: list[str]) -> pd.Series | None:
    """A file's column as numbers, if it holds nothing else and proves that "." is its mark."""
    if not matches(cells.head(100), r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))").any():
        return None
    try:
        return cells.mask(cells.isin(missing)).astype(float)
    except ValueError:
        return None


def as_numbers(words: pd.Series, decimal: Decimal, *, surely: bool) -> Numbers | None:
    """The numbers in a column of text, or None if it holds categories. Refuses a mixture.

    `decimal` gives the decimal mark for cells such as 1.234, which allow both. With `surely`,
    the column is known to hold numbers.
    """
    written = words.cat.categories.to_numpy(object)
    sample = written[:: len(written) // 2_000 + 1]
    if not surely and matches(sample, r"0\d+").any() and not matches(sample, r".*[.,].*").any():
        return None  # codes, such as 01 and 02
    if len(written) and all(map(_DURATION, written)):
        return Numbers(spread(words, pd.to_timedelta(written).total_seconds()), "seconds")
    if matches(written, r"-?\d+").all():  # which needs no closer look
        return Numbers(spread(words, written.astype(float)))
    if not surely and 10 * sum(numeral(text) is not None for text in sample) < len(sample):
        return None

    found = {text: numeral(text) for text in written if text.casefold() not in UNKNOWN}
    numerals = {text: parts for text, parts in found.items() if parts}
    units = Counter(parts.unit for parts in numerals.values())
    unit = max(units, key=units.__getitem__, default="")
    if odd := [text for text, parts in found.items() if not parts or parts.unit != unit]:
        # Faults are a few words among many numbers, or a few rows. More than that makes it codes.
        few_words = len(numerals) > FEW and len(found) - len(numerals) <= max(5, len(found) / 5)
        few_rows = words.isin(odd).sum() <= np.clip(2, words.count() / 100, words.count() / 10)
        if not (surely or few_words or few_rows):
            return None
        raise ValueError(
            f"Column {words.name!r} holds numbers{f' in {unit}' if unit else ''}, but "
            f"{cite(words, odd)}. Correct such cells, and remove any row of units or repeated "
            f"header. If that means unknown, say missing={odd[0]!r:.60}. If the column holds "
            f"codes, say categories={words.name!r}."
        )
    mark = _mark(words, numerals, decimal)
    values = [numerals[text].value(mark) if text in numerals else np.nan for text in written]
    return Numbers(spread(words, values), unit, tuple(t for t in written if t not in found))


def _mark(words: pd.Series, numerals: dict[str, Numeral], decimal: Decimal) -> str:
    """The column's decimal mark."""
    proof = {parts.marks: text for text, parts in numerals.items() if len(parts.marks) == 1}
    if len(proof) > 1:
        raise ValueError(
            f"Column {words.name!r} mixes decimal points and decimal commas: "
            f"{cite(words, proof.values())}. Write them all in one way."
        )
    if proof:
        return next(iter(proof))
    doubtful = [text for text, parts in numerals.items() if parts.value(".") != parts.value(",")]
    return decimal(words, doubtful) if doubtful else "."


def marks_in_use(table: pd.DataFrame) -> set[str]:
    """The decimal marks that the first rows of a table show beyond doubt."""
    cells = {cell for cell in table.head(500).to_numpy(object).flat if isinstance(cell, str)}
    found = (numeral(cell.strip()) for cell in cells)
    return {parts.marks for parts in found if parts and len(parts.marks) == 1}
