"""Dates, however they are spelt. The order of day and month is never guessed."""

import re
from datetime import date
from typing import Any, Literal

import numpy as np
import pandas as pd

from prederr_apps.study.cells import as_text, as_words, cite, matches, spread

Order = Literal["day-first", "month-first"]

_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_DAY, _YEAR, _CLOCK = r"\d\d?(?:st|nd|rd|th)?", r"(?:\d{4}|\d\d)", r"(?:,?[ T]\d\d?:.*)?"
_IN_FIGURES = rf"(\d\d?)([-/.]) ?(\d\d?)[-/.] ?({_YEAR}){_CLOCK}"
# 2024-03-01, 1/3/24, 1 March 2024 or Fri, March 1, 2024, perhaps with a time of day.
DAY = (
    rf"\d{{4}}[-/.](?:\d\d?|{_MONTH})[-/.]\d\d?{_CLOCK}|{_IN_FIGURES}|(?:[A-Za-z]{{3,9}},? )?"
    rf"(?:{_DAY}\.?[-/ ]?{_MONTH}[-/ ]?|{_MONTH}[-/ ]{_DAY},?[-/ ]){_YEAR}{_CLOCK}"
)
# Weeks, months and quarters, each with the way to write it as pandas reads it.
_PERIODS: dict[str, Any] = {
    r"(\d{4})[-/M](0?[1-9]|1[0-2])": r"\1-\2-01",
    r"(0?[1-9]|1[0-2])[-/](\d{4})": r"\2-\1-01",
    rf"({_MONTH})[- ]({_YEAR})": r"1 \1 \2",
    rf"(\d{{4}})[- ]({_MONTH})": r"1 \2 \1",
    r"(\d{4})[- ]?Q([1-4])": lambda m: f"{m[1]}-{3 * int(m[2]) - 2}-01",
    r"(\d{4})-?W(\d\d)": lambda m: str(date.fromisocalendar(int(m[1]), int(m[2]), 1)),
    r"Q([1-4])[- ](\d{4})": lambda m: f"{m[2]}-{3 * int(m[1]) - 2}-01",
}
PERIOD = "|".join(_PERIODS)


def look_like(words: pd.Series, pattern: str = f"{DAY}|{PERIOD}") -> bool:
    sample = words.cat.categories[:200]
    return 2 * int(matches(sample, pattern).sum()) > len(sample)


def as_dates(words: pd.Series, order: Order | None) -> pd.Series:
    """A column of text as dates, in UTC if they have a zone."""
    written = words.cat.categories
    if matches(written[:200], DAY).all() and not matches(written[:200], _IN_FIGURES).any():
        dates = pd.to_datetime(written, format="ISO8601", errors="coerce", utc=True)
        if not dates.hasnans:
            return spread(words, dates.tz_localize(None).to_numpy(), np.datetime64("NaT", "s"))

    plain = [_plain(text, order == "day-first") for text in written]
    dates = pd.to_datetime(plain, format="mixed", errors="coerce", utc=True).tz_localize(None)
    if dates.hasnans:
        raise ValueError(
            f"Column {words.name!r} should hold dates or numbers, but "
            f"{cite(words, written[dates.isna()])}. Write dates as 2024-03-31."
        )
    short = written[~matches(written, r".*\d{4}.*")]
    if len(short) and dates.year.max() - dates.year.min() > 50:
        raise ValueError(
            f"The dates in {words.name!r} could be in either of two centuries: "
            f"{cite(words, short[:1])}. Write the years in full."
        )
    return spread(words, dates.to_numpy(), np.datetime64("NaT", "s"))


def from_numbers(times: pd.Series) -> pd.Series:
    """Dates for numbers such as 20240331 and 202403, or a spreadsheet's count of days.

    31032024 becomes text, since its order is still open. Others stay numbers.
    """
    known = times.dropna()
    for form, unit in {"%Y%m%d": 100_00, "%Y%m": 100}.items():
        if known.between(1800 * unit + 1, 2200 * unit).all():
            digits = times.map(as_text, na_action="ignore")
            dates = pd.to_datetime(digits, format=form, errors="coerce")
            if dates.count() == len(known):
                return dates
    if known.between(1_01_1900, 31_12_2100).all() and (known % 10_000).between(1900, 2100).all():
        return as_words(times.map(_with_strokes, na_action="ignore"))
    if known.between(15_000, 75_000).all() and re.search("(?i)date|day", str(times.name)):
        return pd.to_datetime(times, unit="D", origin="1899-12-30").dt.round("s")
    return times


def _with_strokes(number: float) -> str:
    return re.sub(r"(..)(....)$", r"/\1/\2", as_text(number))


def _plain(text: str, day_first: bool) -> str | None:
    """The date with its month in words if it could be taken for the day, or None if it is none."""
    if found := re.fullmatch(_IN_FIGURES, text):
        day, month = found.group(1, 3) if day_first else found.group(3, 1)
        if not 1 <= int(month) <= 12:
            return None
        name = "JanFebMarAprMayJunJulAugSepOctNovDec"[3 * int(month) - 3 :][:3]
        return f"{day} {name} {text[found.start(4) :]}"
    for pattern, rewritten in _PERIODS.items():
        if re.fullmatch(pattern, text):
            return re.sub(f"^{pattern}$", rewritten, text)
    return text if re.fullmatch(DAY, text) else None


def order_of(words: pd.Series) -> Order | None:
    """The order that the dates show, or None if it makes no difference."""
    found = [m for text in words.cat.categories if (m := re.fullmatch(_IN_FIGURES, text))]
    if not found:
        return None
    _check_year_is_last(words, found)
    day_first = [m[0] for m in found if int(m[1]) > 12]
    month_first = [m[0] for m in found if int(m[3]) > 12]
    if day_first and month_first:
        raise ValueError(
            f"Column {words.name!r} puts the day first in some dates and the month in others: "
            f"{cite(words, [day_first[0], month_first[0]])}. Write them all as 2024-03-31."
        )
    if day_first or month_first or found[0][2] == ".":  # no country writes month.day.year
        return "month-first" if month_first else "day-first"
    example = next((m[0] for m in found if int(m[1]) != int(m[3])), None)
    if example is not None:
        raise ValueError(
            f"The dates in {words.name!r} can be read in two ways: {cite(words, [example])}. Say "
            "dates='day-first' or dates='month-first'."
        )
    return None


def _check_year_is_last(words: pd.Series, found: list[re.Match[str]]) -> None:
    """Refuse dates such as 24-03-31, if they would lie in fewer years with the year first."""
    first, month, last = np.array([m.group(1, 3, 4) for m in found], int).T
    could_be = month.max() <= 12 and last.min() >= 1 and last.max() <= 31
    if could_be and all(len(m[1]) == 2 for m in found) and len(set(first)) < len(set(last)):
        raise ValueError(
            f"The dates in {words.name!r} may start with the year: {cite(words, [found[0][0]])}. "
            "If so, write the years in full. If not, say dates='day-first' or dates='month-first'."
        )
