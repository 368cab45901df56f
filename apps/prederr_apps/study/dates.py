"""Dates, by an explicit list of formats. The order of day and month is never guessed."""

import re
from calendar import month_abbr
from typing import Any, Literal

import numpy as np
import pandas as pd

from prederr_apps.study.cells import as_text, cite, matches, spread

Order = Literal["day-first", "month-first"]

# A cell is a day, then perhaps a time of day with its offset from UTC.
_PARTS = (
    r"(?i)^(?P<day>.*?)(?:,?[ T](?P<clock>\d\d?:\d\d[\d:.]*(?: ?[AP]M)?) ?(?:Z|UTC|GMT)?"
    r"(?P<offset>[-+][\d:]+)?(?: \(.*\))?(?P<rest>.*))?$"
)
# These rewrite "Fri, March 1st, 2024" as "Mar 1 2024", so that a few formats are enough.
_TIDYING: dict[str, Any] = {
    r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b": "",
    r"(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}": r" \1 ",
    r"Q([1-4])\b": lambda quarter: f" {month_abbr[3 * int(quarter[1]) - 2]} ",
    r"W(\d\d)$": r" W\1 1",
    r"(?<=\d)M(?=\d)|[-/., ]+": " ",
}
_PLAIN = ["%Y %m %d", "%Y %b %d", "%d %b %Y", "%b %d %Y", "%d %b %y", "%b %d %y"]
_DAY_FIRST, _MONTH_FIRST = ["%d %m %Y", "%d %m %y"], ["%m %d %Y", "%m %d %y"]
DAYS = _PLAIN + _DAY_FIRST + _MONTH_FIRST
PERIODS = ["%Y %m", "%m %Y", "%b %Y", "%Y %b", "%b %y", "%G W%V %u"]
_NO_TIME = np.datetime64("NaT", "us")


def _days(written: pd.Index, formats: list[str]) -> pd.DatetimeIndex:
    """Each cell's day, by the first of the formats that fits it."""
    places, texts = pd.factorize(written.str.extract(_PARTS)["day"].fillna(""))
    for pattern, replacement in _TIDYING.items():
        texts = texts.str.replace(re.compile(pattern), replacement, regex=True)
    days = np.full(len(texts), _NO_TIME)
    for form in formats:
        unread = np.isnat(days)
        days[unread] = pd.to_datetime(texts[unread].str.strip(), format=form, errors="coerce")
    return pd.DatetimeIndex(days[places])


def look_like(words: pd.Series, formats: list[str] = DAYS + PERIODS) -> bool:
    sample = words.cat.categories[:200]
    could_be = sample[matches(sample, r"(?!-?[\d,]*\.?\d*$).*\d\d.*")]  # but no plain number
    half = len(sample) / 2
    return len(could_be) > half and _days(could_be, formats).notna().sum() > half


def as_dates(words: pd.Series, order: Order | None) -> tuple[pd.Series, pd.Series]:
    """A column of text as times in UTC, and as the local clock showed them."""
    written = words.cat.categories
    if matches(written, r"\d{4}-\d\d-\d\d[ T][\d:.]+Z?").all():  # the commonest form, read quickly
        times = pd.to_datetime(written.str.rstrip("Z"), format="ISO8601", errors="coerce")
        if not times.hasnans:
            return spread(words, times, _NO_TIME), spread(words, times, _NO_TIME)
    days = _days(written, _PLAIN + (_DAY_FIRST if order == "day-first" else _MONTH_FIRST) + PERIODS)
    parts = written.str.extract(_PARTS).fillna({"clock": "0:00"}).fillna("")
    utc, local = (days + _since_midnight(c) for c in (parts.clock + parts.offset, parts.clock))
    if (unread := utc.isna() | (parts.rest != "")).any():
        raise ValueError(
            f"Column {words.name!r} should hold dates or numbers, but "
            f"{cite(words, written[unread])}. Write all dates as 2024-03-31, a week that is no "
            "ISO week as its first day, and a time zone as an offset such as +01:00, not by name."
        )
    short = written[~matches(written, r".*\d{4}.*")]
    if len(short) and days.year.max() - days.year.min() > 50:
        raise ValueError(
            f"The dates in {words.name!r} could be in either of two centuries: "
            f"{cite(words, short[:1])}. Write the years in full."
        )
    return spread(words, utc, _NO_TIME), spread(words, local, _NO_TIME)


def _since_midnight(clock: pd.Series) -> Any:
    times = pd.to_datetime("1970-01-01 " + clock, format="mixed", errors="coerce", utc=True)
    return (times - pd.Timestamp(0, tz="UTC")).to_numpy("timedelta64[us]")


def from_numbers(times: pd.Series) -> pd.Series:
    """Dates for 20240331, 202403 and Unix times. Other numbers stay numbers."""
    known = times.dropna()
    for form, unit in {"%Y%m%d": 100_00, "%Y%m": 100}.items():
        if known.between(1800 * unit + 1, 2200 * unit).all():
            dates = pd.to_datetime(times.map(as_text), format=form, errors="coerce")
            if dates.count() == len(known):
                return dates
    if known.between(1_01_1900, 31_12_2100).all() and (known % 10_000).between(1900, 2100).all():
        raise ValueError(
            f"The times in {times.name!r} seem to end in the year, so as numbers they would be out "
            f"of order: {cite(times, known[:1])}. Write them as 2024-03-31."
        )
    for per_second in (1, 1_000):
        if (known / per_second).between(5e8, 4e9).all():  # from 1985 to 2096
            return pd.to_datetime(times * (1_000 // per_second), unit="ms")
    return times


def order_of(words: pd.Series) -> Order | None:
    """The order that the dates show, or None if it makes no difference."""
    written = words.cat.categories
    written = written[matches(written, r"\d\d?[-/. ]+\d\d?[-/. ]+\d.*")]
    year_first = _days(written, ["%y %m %d"])
    if not year_first.hasnans and year_first.year.nunique() < year_first.day.nunique():
        raise ValueError(
            f"The dates in {words.name!r} may start with the year: {cite(words, written[:1])}. If "
            "so, write the years in full. If not, say dates='day-first' or dates='month-first'."
        )
    by_day, by_month = _days(written, _DAY_FIRST), _days(written, _MONTH_FIRST)
    if by_day.isna().sum() != by_month.isna().sum():  # `as_dates` refuses any in the other order
        return "day-first" if by_day.isna().sum() < by_month.isna().sum() else "month-first"
    if len(doubtful := written[by_day.notna() & (by_day != by_month)]):
        raise ValueError(
            f"The dates in {words.name!r} can be read in two ways: {cite(words, doubtful[:1])}. "
            "Say dates='day-first' or dates='month-first'."
        )
    return None


def check_year_is_given(words: pd.Series) -> None:
    """Refuse cells such as Jan 05, unless as months of years they follow on without a break."""
    if not look_like(words, ["%b %y"]):
        return
    months = _days(words.cat.categories, ["%b %y"]).dropna()
    if set(np.diff(np.unique(12 * months.year + months.month))) not in ({1}, {3}):
        raise ValueError(
            f"The dates in {words.name!r} may have no year: {cite(words, words[:1])}. Write them "
            "with the year in full, as 2024-03-31 or 2024-03."
        )
