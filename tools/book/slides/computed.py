"""Run the decks' code in each chapter's kernel, after its last cell, so that nothing runs twice."""

import re
from collections.abc import Callable
from pathlib import Path

from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

# A chapter may be read before the decks are, so its kernel learns what they want from their text.
NUMBER = re.compile(r"\{from\}`([\w-]+):([^`]+)`")
DRAWING = re.compile(r"^```\{draw\} ([\w-]+)\n(.*?)^```", re.MULTILINE | re.DOTALL)

FOR_THE_ROOM = """
import matplotlib.pyplot as plt
plt.rcParams.update({
    "figure.figsize": (9, 4), "figure.dpi": 110, "font.size": 14, "axes.titlesize": 14,
    "legend.fontsize": 14, "lines.linewidth": 2.6, "lines.markersize": 7,
})
"""


def wanted(env: BuildEnvironment, page: str) -> list[str]:
    decks = sorted(Path(env.srcdir).glob("slides/*.md"))
    text = "\n".join(deck.read_text(encoding="utf-8") for deck in decks)
    found = NUMBER.findall(text) + DRAWING.findall(text)
    return list(dict.fromkeys(code.strip() for name, code in found if f"chapters/{name}" == page))


def results(env: BuildEnvironment, page: str) -> dict[str, dict[str, str]]:
    """What each piece of code gave: its data by MIME type, or an ``error``."""
    return env.metadata[page].get("for_slides", {})


def result(outputs: list[NotebookNode]) -> dict[str, str]:
    for output in outputs:
        if "data" not in output:
            return {"error": output.get("text") or f"{output.ename}: {output.evalue}"}
    return dict(outputs[-1].data) if outputs else {"error": "it shows nothing"}


def run_again(app: Sphinx, env: BuildEnvironment, *changes: set[str]) -> set[str]:
    """The chapters of which a deck now asks something new."""
    ran = {page for page in env.found_docs if "for_slides" in env.metadata.get(page, {})}
    return {page for page in ran if not set(wanted(env, page)) <= set(results(env, page))}


def run_for_decks(env: BuildEnvironment, run: Callable[[str], list[NotebookNode]]) -> None:
    if pieces := wanted(env, env.docname):
        run(FOR_THE_ROOM)
    env.metadata[env.docname]["for_slides"] = {code: result(run(code)) for code in pieces}


def setup(app: Sphinx) -> None:
    app.connect("env-get-outdated", run_again)
