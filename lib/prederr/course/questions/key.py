"""Tabulate the verdicts that `check` gives on a `Value`, for a browser to look up."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from prederr.course.comparisons import Comparison, MonteCarlo, Tolerance, Unordered, _items, _text
from prederr.course.exercise import Part, Value
from prederr.course.marking import known_answers
from prederr.course.slips import number_slips

MOST_NUMBERS = 4  # in one box

Kind = Literal["numbers", "word", "words"]


@dataclass(frozen=True)
class Reply:
    """What to say to an answer that fits `match`.

    For numbers, `match` holds the lowest and highest value of each. For words, it holds the words.
    """

    match: list[Any]
    outcome: str
    message: str


@dataclass(frozen=True)
class Key:
    """What kind of answer to read, and the replies in the order in which to try them."""

    kind: Kind
    replies: list[Reply]


def answer_key(part: Part) -> Key | None:
    """The key to a part, or None if it is not something to type in a box and look up."""
    rules = [part.compare, *(mistake.compare for mistake in part.mistakes if mistake.compare)]
    if not isinstance(part, Value) or not all(
        isinstance(rule, Tolerance | MonteCarlo | Unordered) for rule in rules
    ):
        return None
    (right,) = part.accepted[0]
    kind: Kind
    if isinstance(part.compare, Unordered):
        kind = "words"
    elif isinstance(right, str):
        kind = "word"
    elif _is_numbers(right) and np.ndim(right) <= 1 and np.size(right) <= MOST_NUMBERS:
        kind = "numbers"
    else:
        return None
    replies = [
        Reply(match, verdict.outcome, verdict.message)
        for verdict, compare, (value,) in known_answers(part)
        if (match := _bounds(value, compare) if kind == "numbers" else _words(value, kind))
    ]
    if isinstance(right, int | float):
        for low, high, message in number_slips(right, part.compare):
            _add_slip(replies, Reply([(low, high)], "wrong", message))
    return Key(kind, replies)


def _add_slip(replies: list[Reply], slip: Reply) -> None:
    """A rounded answer can equal a known mistake, as 7% may be 0.0729 or 0.07. Then name both."""
    ((low, high),) = slip.match
    first = next((r for r in replies if r.match[0][0] <= low == high <= r.match[0][1]), None)
    if first and first.outcome == "mistake":
        both = f"{slip.message} If you did not round: {first.message}"
        replies.insert(replies.index(first), Reply(slip.match, "mistake", both))
    else:
        replies.append(slip)


def _is_numbers(value: Any) -> bool:
    numeric = isinstance(value, int | float | np.ndarray) and not isinstance(value, bool)
    return numeric and np.asarray(value).dtype.kind in "iuf" and bool(np.isfinite(value).all())


def _words(value: Any, kind: Kind) -> list[str]:
    items = value.split(",") if kind == "words" and isinstance(value, str) else _items(value)
    return sorted({_text(item) for item in items})


def _bounds(value: Any, compare: Comparison) -> list[Any]:
    """Nothing for an answer that cannot be typed, such as the same numbers in a dict."""
    if not _is_numbers(value):
        return []
    assert isinstance(compare, Tolerance | MonteCarlo)
    return np.column_stack(compare.bounds(value)).tolist()
