"""The HTML of an answer box or a row of choices, with every reply written in and hidden."""

import html
import json
from collections.abc import Callable, Mapping
from importlib.resources import files

from prederr.course.questions.key import Key

STYLE = files(__package__).joinpath("form.css").read_text(encoding="utf-8")
SCRIPT = files(__package__).joinpath("form.js").read_text(encoding="utf-8")

# JupyterLab would otherwise take keys for its own shortcuts.
_KEEP_KEYS = 'data-lm-suppress-shortcuts="true"'
# In a notebook that is not yet trusted, JupyterLab drops this attribute if it has no value.
_HIDDEN = 'hidden="hidden"'
_PLACEHOLDERS = {"word": "a word or a letter", "words": "a list, with commas"}


def form(
    name: str,
    key: Key,
    inline: Callable[[str], str],
    *,
    label: str = "Your answer",
    choices: Mapping[str, str] | None = None,
    explanation: str = "",
) -> str:
    """Lay out a key. `inline` turns each piece of the author's text into HTML."""
    controls = _buttons(choices, inline) if choices else _box(key, inline(label))
    said = list(dict.fromkeys((reply.outcome, reply.message) for reply in key.replies))
    table = [(reply.match, said.index((reply.outcome, reply.message))) for reply in key.replies]
    replies = "".join(
        f'<p {_HIDDEN} data-outcome="{outcome}">{inline(message)}</p>'
        for outcome, message in [*said, ("wrong", "That is not right. Try again.")]
    )
    if explanation:
        explanation = (
            f"<details><summary {_KEEP_KEYS}>Show the answer</summary>"
            f"<p>{inline(explanation)}</p></details>"
        )
    return (
        f'<div class="pe-form" data-name="{html.escape(name)}" data-kind="{key.kind}"'
        f' data-key="{html.escape(json.dumps(table))}">{controls}'
        f'<div class="pe-replies" role="status">{replies}'
        f'<p {_HIDDEN} data-outcome="unread"></p></div>{explanation}</div>'
    )


def _buttons(choices: Mapping[str, str], inline: Callable[[str], str]) -> str:
    buttons = "".join(
        f'<button type="button" value="{html.escape(value)}" aria-pressed="false" {_KEEP_KEYS}'
        f' onclick="peAnswer(this, this.value)">{inline(text)}</button>'
        for value, text in choices.items()
    )
    return f'<div class="pe-choices" role="group" aria-label="Choices">{buttons}</div>'


def _box(key: Key, label: str) -> str:
    count = len(key.replies[0].match)
    numbers = "a number" if count == 1 else f"{count} numbers, with commas"
    # Not a phone's number pad, which may lack the minus sign, the slash and the per cent sign.
    return (
        f'<div class="pe-box"><label><span>{label}</span><input type="text" {_KEEP_KEYS}'
        f' placeholder="{_PLACEHOLDERS.get(key.kind, numbers)}" enterkeyhint="go"'
        ' autocomplete="off" autocapitalize="off" spellcheck="false" oninput="peEdit(this)"'
        """ onkeydown="if (event.key === 'Enter') peAnswer(this, this.value)"></label>"""
        f'<button type="button" {_KEEP_KEYS}'
        """ onclick="peAnswer(this, this.parentNode.querySelector('input').value)">"""
        "Check</button></div>"
    )
