"""Show verdicts as text in a terminal, and as HTML in a notebook or on a feedback page."""

import html
import re
import sys
import textwrap
from collections.abc import Sequence

from prederr.course.marking import Verdict

_LOOK = {"right": ("✓", "#009e73"), "partial": ("◐", "#e69f00"), "blank": ("○", "#888888")}
_WRONG = ("✗", "#d55e00")


def inline_html(message: str) -> str:
    """Escape a message, and set what is between backticks as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(message))


def as_text(verdict: Verdict) -> str:
    """A verdict as wrapped lines."""
    sign, _ = _LOOK.get(verdict.outcome, _WRONG)
    return textwrap.fill(f"{sign} {verdict.name}: {verdict.message}", 88, subsequent_indent="  ")


def as_html(verdict: Verdict) -> str:
    """A verdict as a line with a coloured edge."""
    sign, colour = _LOOK.get(verdict.outcome, _WRONG)
    message = inline_html(verdict.message)
    if verdict.outcome in ("right", "partial"):  # only these never quote the student
        message = re.sub(r"https?://[\w./:~%+#-]*\w", r'<a href="\g<0>">\g<0></a>', message)
    return (
        f'<div class="tex2jax_ignore mathjax_ignore" style="border-left: 4px solid {colour}; '
        f'padding: 0.2em 0.7em; margin: 0.2em 0; overflow-wrap: anywhere">{sign} '
        f"<strong>{html.escape(verdict.name)}</strong>: {message}</div>"
    )


def show(verdicts: Sequence[Verdict]) -> None:
    """Display verdicts in the best form that the front end has."""
    text = "\n".join(map(as_text, verdicts))
    ipython = sys.modules.get("IPython")
    if ipython and hasattr(ipython.get_ipython(), "kernel"):
        from IPython.display import display

        display({"text/plain": text, "text/html": "".join(map(as_html, verdicts))}, raw=True)
    else:
        print(text)
