"""What a checks file declares: exercises, their parts and the known mistakes."""

import copy
import inspect
import pkgutil
import warnings
import zlib
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from prederr.course.comparisons import Comparison, Figures
from prederr.course.values import plain


@dataclass(frozen=True)
class Mistake:
    """A wrong answer that students often give, and what to tell them.

    Parameters
    ----------
    answer
        The wrong value or function, in the same form as the right one.
    hint
        Plain text, with code in backticks, that names the mistake but not the answer.
    compare
        How to recognise it, if the part's own comparison will not do.
    """

    answer: Any
    hint: str
    compare: Comparison | None = None


@dataclass
class Part:
    """One thing that is marked. See `Value`, `Function` and `Scored`."""

    name: str
    answer: Any
    _: KW_ONLY
    mistakes: Sequence[Mistake] = ()
    also: Sequence[Any] = ()
    compare: Comparison = Figures()  # noqa: RUF009 (frozen)
    points: float = 1

    @property
    def names(self) -> Sequence[str]:
        """What the student defines for this part."""
        return [self.name]

    @cached_property
    def calls(self) -> list[tuple]:
        """The arguments of each trial."""
        return [()]

    @cached_property
    def forbidden(self) -> dict[str, str]:
        """Where each forbidden name is defined, and what to call it."""
        return {}

    def outputs(self, answer: Any) -> list[Any]:
        """What one of the author's answers, right or wrong, gives on each trial."""
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return [
                plain(answer(*copy.deepcopy(call)) if callable(answer) else answer)
                for call in self.calls
            ]

    @cached_property
    def accepted(self) -> list[list[Any]]:
        """The outputs of each right answer."""
        return [self.outputs(answer) for answer in [self.answer, *self.also]]

    @cached_property
    def mistaken(self) -> list[list[Any]]:
        """The outputs of each known mistake."""
        return [self.outputs(mistake.answer) for mistake in self.mistakes]


@dataclass(kw_only=True)
class Value(Part):
    """An answer that is a number, text, an array or a table.

    Parameters
    ----------
    name
        The variable that holds the student's answer.
    answer
        The right value, or a function of no arguments that computes it when first needed.
    mistakes
        Known wrong answers.
    also
        Other right answers.
    compare
        By default, agreement to three significant figures.
    points
        What the part is worth.
    """


@dataclass(kw_only=True)
class Function(Part):
    """An answer that is a function. It takes the parameters of `Value`, and these.

    Parameters
    ----------
    inputs
        Draws the tuple of arguments for one trial from a numpy Generator.
    trials
        How many tuples to draw. They are the same for every student and for the grader.
    cases
        Further tuples of arguments, such as ties or an empty class.
    forbid
        Dotted names of library functions, classes or modules that the answer may not call.
    """

    inputs: Callable[[np.random.Generator], Any]
    compare: Comparison = Figures(zero=1e-9)  # noqa: RUF009 (frozen)
    trials: int = 5
    cases: Sequence[tuple] = ()
    forbid: Sequence[str] = ()

    @cached_property
    def calls(self) -> list[tuple]:
        rng = np.random.default_rng(zlib.crc32(self.name.encode()))
        calls = [*(self.inputs(rng) for _ in range(self.trials)), *self.cases]
        return [call if isinstance(call, tuple) else (call,) for call in calls]

    @cached_property
    def forbidden(self) -> dict[str, str]:
        return {f"{_defined_at(pkgutil.resolve_name(name))}.": name for name in self.forbid}


class Score(NamedTuple):
    """The share of a `Scored` part's points that was earned, from 0 to 1, and the feedback."""

    share: float
    message: str


@dataclass(kw_only=True)
class Scored(Part):
    """A part with no single right answer: it looks at several names, and earns a share.

    Parameters
    ----------
    name
        What the feedback calls the part.
    answer
        A function that takes the value of each name in `uses`, and returns a `Score`. If it
        raises a ``ValueError`` the part earns nothing, and the student reads the error's text.
    uses
        The variables that the student defines. Several parts may use the same one.
    points
        What the whole part is worth.
    """

    uses: Sequence[str]

    @property
    def names(self) -> Sequence[str]:
        return self.uses

    @cached_property
    def accepted(self) -> list[list[Any]]:
        return []


def _defined_at(target: Any) -> str:
    if inspect.ismodule(target):
        return target.__name__
    if inspect.isclass(target):
        return f"{target.__module__}.{target.__qualname__}"
    function = inspect.unwrap(target)
    if not hasattr(function, "__code__"):
        raise ValueError(f"Calls to {target!r} cannot be watched: it is not written in Python.")
    return f"{function.__globals__['__name__']}.{function.__code__.co_qualname}"


class Exercise:
    """A checked exercise: one column of the gradebook, and one call of ``check(name)``."""

    def __init__(self, name: str, *parts: Part) -> None:
        self.name = name
        self.parts = parts
        self.points = sum(part.points for part in parts)
