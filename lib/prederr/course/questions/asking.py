"""A question in a chapter."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from string import ascii_lowercase
from typing import Any

from prederr.course import probe
from prederr.course.exercise import Value
from prederr.course.marking import mark
from prederr.course.questions.form import SCRIPT, STYLE, form
from prederr.course.questions.key import Key, Reply, answer_key

MIME_TYPE = "application/vnd.prederr.question+json"


@dataclass(frozen=True, repr=False)
class Question:
    """A question that marks itself. It shows as HTML, and gives the book's build its parts."""

    label: str
    prompt: str
    choices: dict[str, str]
    explanation: str
    letter: str  # of the right choice, as print gives it. The explanation states a number.
    hints: list[tuple[str, str]]  # each mistake's letter or number, and its hint
    key: Key

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Question":
        key = Key(data["key"]["kind"], [Reply(**reply) for reply in data["key"]["replies"]])
        return cls(**{**data, "key": key})

    def html(self, inline: Callable[[str], str]) -> str:
        """The prompt and the form. `inline` turns each piece of Markdown into HTML."""
        return f"<p>{inline(self.prompt)}</p>" + form(
            self.label, self.key, inline, choices=self.choices, explanation=self.explanation
        )

    def __repr__(self) -> str:
        return "\n".join([self.prompt, *(f"- {text}" for text in self.choices.values())])

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from prederr.course.markup import MARKDOWN  # slow to import, and `check` does not need it

        # The style and the script travel with the question, so it needs nothing from its page.
        page = (
            '<div style="max-width: 46em; padding: 0.3em 1em; border-left: 3px solid #888">'
            f"<style>{STYLE}</style><script>{SCRIPT}</script>"
            f"<p><strong>Question</strong></p>{self.html(MARKDOWN.renderInline)}"
            # Only the style hides this, and Jupyter drops both from a notebook that it has not run.
            '<p class="pe-asleep"><em>Run the notebook to answer here.</em></p></div>'
        )
        return {"text/html": page, MIME_TYPE: dataclasses.asdict(self)}


def question(
    prompt: str, value: Value, *, explanation: str, choices: Mapping[str, str] | None = None
) -> Question:
    """Ask for a number or a choice, and mark it in the page.

    As the last expression of a notebook cell, the result needs no kernel and no network to reply.
    All text, with the mistakes' hints, is a line of Markdown that may hold ``$`` maths.

    Parameters
    ----------
    prompt
        The question.
    value
        Its label, its answer, the known mistakes and the tolerance.
    explanation
        The answer and the reason, shown after a right answer or on request.
    choices
        The text of each choice. The answer and the mistakes are then among its keys.

    Returns
    -------
    Question

    Examples
    --------
    >>> from prederr.course import Mistake
    >>> mean = Value("q-die", sum(range(1, 7)) / 6, mistakes=[Mistake(3, "Faces start at 1.")])
    >>> question("What is the mean of a die?", mean, explanation="It is $21/6 = 3.5$.")
    What is the mean of a die?
    """
    key = answer_key(value)
    (answer,) = value.accepted[0]
    if key is None or not isinstance(answer, str if choices else int | float):
        raise ValueError(
            f"{value.name}: the answer must be a key of `choices`, or else one number that is "
            "compared by Figures, Close or MonteCarlo."
        )
    for (wrong,) in value.mistaken:
        if mark(value, partial(probe.ask, {value.name: wrong})).outcome == "right":
            raise ValueError(f"{value.name}: the mistake {wrong!r} would count as right.")
    named = {given for (given,) in value.accepted + value.mistaken} if choices else set()
    if odd := named ^ set(choices or ()):
        raise ValueError(
            f"{value.name}: each choice must be the answer or a Mistake, and each of those a "
            f"choice. Look at {', '.join(sorted(map(repr, odd)))}."
        )
    hints = [
        (_in_print(wrong, choices), mistake.hint)
        for (wrong,), mistake in zip(value.mistaken, value.mistakes, strict=True)
    ]
    letter = _in_print(answer, choices) if choices else ""
    return Question(value.name, prompt, dict(choices or {}), explanation, letter, hints, key)


def _in_print(answer: Any, choices: Mapping[str, str] | None) -> str:
    if choices:
        return f"({ascii_lowercase[list(choices).index(answer)]})"
    return f"{answer:,.0f}" if abs(answer) >= 100 else f"{answer:.3g}"
