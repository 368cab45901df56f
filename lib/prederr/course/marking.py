"""Decide a mark from what an answer returns. The student's check and the grader both use this."""

import contextlib
import json
import pickle
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from prederr.course.comparisons import Close, Comparison, Differs, Figures, agrees
from prederr.course.exercise import Function, Part, Scored
from prederr.course.slips import slip, swaps
from prederr.course.values import brief, decode

Ask = Callable[[str, bytes | None, Mapping[str, str]], str]
"""`probe.ask`, bound to a namespace in this process or in another."""

Outcome = Literal["right", "partial", "mistake", "wrong", "error", "blank"]

_BLANK = {
    "returns nothing": "Not answered yet: the function returns nothing.",
    "prints": "The function prints, but returns nothing. Give the result with `return`.",
    "None": "`{}` is `None`, which is what `print`, or a function with no `return`, gives.",
    "undefined": "`{}` is not defined. Has its cell been run, since the kernel last started?",
}
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError)


@dataclass(frozen=True)
class Verdict:
    """How one part went. For a known ``mistake`` the message is its hint."""

    name: str
    outcome: Outcome
    message: str
    share: float = 0
    """Of the part's points, for a ``partial`` outcome."""

    def earned(self, part: Part) -> float:
        """The points that this gives."""
        return part.points if self.outcome == "right" else round(part.points * self.share, 2)


def mark(part: Part, ask: Ask, answers: Collection[str] = ()) -> Verdict:
    """Try the student's answer on every trial of a part.

    `answers` are the names of the set's other parts, which are not misspellings of this one.
    """
    return diagnosed(part, ask, verdict_on(part, ask, answers))


def diagnosed(part: Part, ask: Ask, verdict: Verdict) -> Verdict:
    """A verdict with a better message, if a function is right with two arguments swapped."""
    if verdict.outcome in ("wrong", "error") and isinstance(part, Function):
        for first, second, calls in swaps(part.calls):
            # One trial at a time, since the first nearly always rules a swap out.
            replies = (_read(ask(part.name, pickle.dumps(call), part.forbidden)) for call in calls)
            if _same(part, part.compare, (got.get("value") for got in replies), part.accepted[0]):
                message = f"It takes arguments {first} and {second} the wrong way round."
                return Verdict(part.name, "wrong", f"{message} Keep the question's order.")
    return verdict


def verdict_on(part: Part, ask: Ask, answers: Collection[str] = ()) -> Verdict:
    """`mark`, without `diagnosed`. What it asks does not depend on whether the answer is right."""
    if isinstance(part, Scored):
        return _scored(part, ask, answers)
    outputs = []
    for trial, call in enumerate(part.calls):
        arguments = pickle.dumps(call) if isinstance(part, Function) else None
        # Watching for forbidden calls is slow, and one trial shows how an answer works.
        reply = _read(ask(part.name, arguments, {} if trial else part.forbidden))
        if "blank" in reply:
            return Verdict(part.name, "blank", _why_blank(part.name, reply, answers))
        if "used" in reply:
            message = f"Write this one from the definition, without `{reply['used']}`."
            return Verdict(part.name, "wrong", message)
        if "error" in reply:
            return Verdict(part.name, "error", f"`{_shown(part, call)}` {reply['error']}")
        outputs.append(reply["value"])
    return _judge(part, outputs)


def _scored(part: Scored, ask: Ask, answers: Collection[str]) -> Verdict:
    values = []
    for name in part.uses:
        reply = _read(ask(name, None, {}))
        if "blank" in reply:
            return Verdict(part.name, "blank", f"`{name}`: {_why_blank(name, reply, answers)}")
        if "value" not in reply:
            return Verdict(part.name, "error", f"`{name}` {reply.get('error')}")
        values.append(reply["value"])
    try:
        share, message = part.answer(*values)
    except _MALFORMED as error:
        return Verdict(part.name, "wrong", str(error)[:600])
    if share >= 1:
        return Verdict(part.name, "right", message)
    return Verdict(part.name, "partial", message, float(share) if share > 0 else 0)


def _read(text: str) -> dict[str, Any]:
    """Parse a reply, which a student's process may have filled with anything."""
    try:
        reply = json.loads(text)
        for kind in ("blank", "used", "error"):
            if kind in reply:
                near = [str(name)[:80] for name in reply.get("near", [])]
                return {kind: str(reply[kind])[:600], "near": near}
        return {"value": decode(reply["value"])}
    except _MALFORMED:
        return {"error": "gave something that is not a number, text, an array or a table."}


def _why_blank(name: str, reply: dict[str, Any], answers: Collection[str]) -> str:
    near = [other for other in reply["near"] if other not in answers]
    if near and reply["blank"] == "undefined":
        return f"`{name}` is not defined, but `{near[0]}` is. Is that a misspelling?"
    message = _BLANK.get(reply["blank"], "Not answered yet.").format(name)
    return f"{message} There is a `{near[0]}`: is that a misspelling?" if near else message


def _shown(part: Part, call: tuple) -> str:
    return (
        f"{part.name}({', '.join(map(brief, call))})" if isinstance(part, Function) else part.name
    )


def _same(part: Part, compare: Comparison, outputs: Iterable, expected: list) -> bool:
    return all(agrees(compare, *trial) for trial in zip(outputs, expected, part.calls, strict=True))


def _describe(part: Part, outputs: list) -> str:
    """Say what the answer gave on the first trial that it failed, and why that is wrong."""
    hint = None
    with contextlib.suppress(*_MALFORMED, IndexError):  # the outputs may have any shape
        hint = slip(part, outputs, part.accepted[0])
    for call, got, right in zip(part.calls, outputs, part.accepted[0], strict=True):
        try:
            part.compare(got, right, call)
        except Exception as error:
            odd = f"It could not be compared ({type(error).__name__})."
            reason = hint or (error if isinstance(error, Differs) else odd)
            verb = "returned" if isinstance(part, Function) else "is"
            said = f"`{_shown(part, call)}` {verb} `{brief(got)}`, which is not right. {reason}"
            return said.strip()
    return "That is not right."


def known_answers(part: Part) -> list[tuple[Verdict, Comparison, list]]:
    """The right and the mistaken outputs, each with its verdict, in the order in which to try."""
    right = Verdict(part.name, "right", "Correct.")
    exactly: Comparison = Close(atol=0)
    known = [
        (Verdict(part.name, "mistake", mistake.hint), mistake.compare or part.compare, wrong)
        for mistake, wrong in zip(part.mistakes, part.mistaken, strict=True)
    ]
    passes = [(right, part.compare, accepted) for accepted in part.accepted]
    # An exact match names a mistake more surely than one within a simulation's tolerance.
    exact = [(verdict, exactly, wrong) for verdict, _, wrong in known]
    if isinstance(part.compare, Figures):  # rounding is allowed, but hides no known mistake
        order = [*((right, exactly, accepted) for accepted in part.accepted), *exact, *passes]
    else:
        order = [*passes, *exact]
    return [*order, *known]


def _judge(part: Part, outputs: list) -> Verdict:
    for verdict, compare, expected in known_answers(part):
        if _same(part, compare, outputs, expected):
            return verdict
    return Verdict(part.name, "wrong", _describe(part, outputs))
