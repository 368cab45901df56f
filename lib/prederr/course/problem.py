"""What a question in an exam bank returns, and two helpers for writing one."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from prederr.course.exercise import Mistake


@dataclass(frozen=True)
class Problem:
    """One draw of an exam question. All its text is Markdown, with ``$`` maths.

    Parameters
    ----------
    title
        A few words that do not give the answer away.
    text
        The question.
    solution
        The worked solution, for the key.
    answer
        A number; or the text of the right choice; or None, if a person marks the answer.
    mistakes
        The usual wrong numbers, or the wrong choices, each with a hint.
    guide
        How a person shares out the points.
    figure
        A ``matplotlib.figure.Figure`` to show under the question.
    alt
        What the figure shows, for a reader who cannot see it.
    points
        What the question is worth.
    """

    title: str
    text: str
    solution: str
    _: KW_ONLY
    answer: float | str | None = None
    mistakes: Sequence[Mistake] = ()
    guide: str = ""
    figure: Any = None
    alt: str = "A figure"
    points: float = 2


def pick(rng: np.random.Generator, options: Sequence[Any]) -> Any:
    """One of the options, at random. Unlike ``rng.choice``, it leaves tuples as they are."""
    return options[int(rng.integers(len(options)))]


def wrong_choices(hints: Mapping[str, str], right: str) -> list[Mistake]:
    """A mistake for each choice but the right one. `hints` maps each choice to its hint."""
    return [Mistake(choice, hint) for choice, hint in hints.items() if choice != right]
