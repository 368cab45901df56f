"""Run what the decks want of a chapter in its own kernel, so that no simulation runs twice."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

# A chapter may be read before the decks are, so its kernel learns what they want from their text.
NUMBER = re.compile(r"\{from\}`([\w-]+):([^`]+)`")
DRAWING = re.compile(r"^```\{draw\} ([\w-]+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
TAKEN = re.compile(r"\{take\} ([\w-]+)#(\S+)")

Run = Callable[[str], list[NotebookNode]]

START = f"""
__import__("sys").path.append({str(Path(__file__).parent)!r})
import redraw as _redraw
_redraw.start()
"""
FOR_THE_ROOM = """
import matplotlib.pyplot as plt
plt.rcParams.update({
    "figure.figsize": (9, 4), "figure.dpi": 110, "font.size": 14, "axes.titlesize": 14,
    "legend.fontsize": 15, "lines.linewidth": 2.6, "lines.markersize": 7,
})
"""


def wanted(env: BuildEnvironment, page: str, *patterns: re.Pattern[str]) -> list[str]:
    decks = sorted(env.srcdir.glob("slides/*.md"))
    text = "\n".join(deck.read_text(encoding="utf-8") for deck in decks)
    found = [each for pattern in patterns for each in pattern.findall(text)]
    return list(dict.fromkeys(code.strip() for name, code in found if f"chapters/{name}" == page))


def results(env: BuildEnvironment, page: str) -> dict[str, dict[str, str]]:
    """What each piece of code or figure's label gave: its data by MIME type, or an ``error``."""
    return env.metadata[page].setdefault("for_slides", {})


def result(outputs: list[NotebookNode]) -> dict[str, str]:
    for output in outputs:
        if "data" not in output:
            return {"error": output.get("text") or f"{output.ename}: {output.evalue}"}
    return dict(outputs[-1].data) if outputs else {"error": "it shows nothing"}


def before_first_cell(env: BuildEnvironment, run: Run) -> None:
    if labels := wanted(env, env.docname, TAKEN):
        results(env, env.docname).update({label: {} for label in labels})
        run(START)


def after_figure(env: BuildEnvironment, run: Run, label: str) -> None:
    if label in results(env, env.docname):
        results(env, env.docname)[label] = result(run("_redraw.again()"))


def after_last_cell(env: BuildEnvironment, run: Run) -> None:
    if pieces := wanted(env, env.docname, NUMBER, DRAWING):
        run(FOR_THE_ROOM)
    results(env, env.docname).update({code: result(run(code)) for code in pieces})


def run_again(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> Iterator[str]:
    """The chapters of which a deck now asks something new."""
    for page in env.found_docs & env.metadata.keys():
        asked = set(wanted(env, page, NUMBER, DRAWING, TAKEN))
        if "kernelspec" in env.metadata[page] and asked - results(env, page).keys():
            yield page


def setup(app: Sphinx) -> None:
    app.connect("env-get-outdated", run_again)
