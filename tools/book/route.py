"""The short course as a route: each of its pages says which step it is, and where to go next.

The steps are the chapters in the first page's table. Each names its exercises under "End of the
core". questions.js adds what the reader has done.
"""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging

from .doctrees import exercises_in, html, link

logger = logging.getLogger(__name__)

COURSE, CORE = "short-course", "end-of-the-core"


def note_route(app: Sphinx, doctree: nodes.document) -> None:
    metadata = app.env.metadata[app.env.docname]
    if COURSE in doctree.ids:
        table = next(doctree.ids[COURSE].findall(nodes.table))
        metadata["steps"] = [step["reftarget"] for step in table.findall(addnodes.pending_xref)]
    if CORE in doctree.ids:
        metadata["to_do"] = re.findall(r"do exercises? (\d[^.]*)", doctree.ids[CORE].astext())


def note(words: str, anchor: str, on_route: str = "") -> nodes.raw:
    """`on_route` is the text that belongs to the course. Its questions count as progress."""
    names = " ".join(re.findall(r'data-name="(.*?)"', on_route))
    return html(f'<p class="book-route" id="{anchor}" data-questions="{names}">{words}</p>')


def buttons(links: str, kind: str) -> nodes.raw:
    return html(f'<p class="book-next {kind}">{links}</p>')


def mark_exercises(doctree: nodes.document, to_do: str, after: str) -> str:
    """Mark each exercise of a list like "1 and 3(a)", and return the list as links."""
    parts: dict[str, list[str]] = {}
    for number, letter in re.findall(r"(\d+)(?:\(([a-z])\))?", to_do):
        parts.setdefault(number, []).extend(letter)
    links = [
        link(f"#route-{number}", f"exercise {number}" + "".join(f"({part})" for part in letters))
        for number, letters in parts.items()
    ]
    for (number, letters), then in zip(parts.items(), [*links[1:], after], strict=True):
        section = exercises_in(doctree).get(number)
        if section is None:
            logger.warning("the short course asks for an exercise %s", number, location=doctree)
            continue
        pieces = re.split(r"(?m)^(?:Part )?\((?=[a-z]\))", section.astext())
        on_route = "".join(piece for piece in pieces if piece[0] in letters or not letters)
        task = " and ".join(f"part ({letter})" for letter in letters) or "this exercise"
        words = f"<strong>Short course:</strong> do {task}, then go on to {then}."
        section.insert(1, note(words, f"route-{number}", on_route))
        section += buttons(f"Done? Go on to {then}", "book-last" if then == after else "")
    return " and ".join(links)


def mark_page(app: Sphinx, doctree: nodes.document, page: str) -> None:
    env = app.env
    steps = [step for step in env.metadata["index"].get("steps", []) if step in env.found_docs]
    route = {}  # each page in turn, and what to call it
    for number, step in enumerate(steps, 1):
        route[step] = f"step {number}, {env.titles[step].astext()}"
        if (exercises := step.replace("chapters/", "exercises/")) in env.found_docs:
            route[exercises] = f"the exercises of step {number}"

    if page == "index" and COURSE in doctree.ids:
        links = [
            link(f"{to}.html", f"{'Resume' if i else 'Start'} at {name}", " hidden")
            for i, (to, name) in enumerate(route.items())
        ]
        end = "<b hidden>✓ You have reached the end of the short course.</b>"
        table = next(doctree.ids[COURSE].findall(nodes.table))
        table.parent.insert(table.parent.index(table), buttons("".join(links) + end, "book-resume"))
    if page not in route:
        return

    chapter, course = page.replace("exercises/", "chapters/"), f"../index.html#{COURSE}"
    to_do = env.metadata[chapter].get("to_do")
    if not to_do:
        logger.warning('a step must name its exercises under "End of the core"', location=chapter)
        return
    links = [link(f"../{to}.html", name) for to, name in route.items()]
    after = [*links, link(course, "the end of the course")][list(route).index(page) + 1]
    whole = next(doctree.findall(nodes.section))
    if page == chapter:
        core = doctree.ids[CORE]
        task = f"Read as far as {link(f'#{CORE}', 'End of the core')}"
        on_route = whole.astext().partition(core.astext())[0]
        core += buttons(f"Done? Go on to {after}", "book-last")
    else:
        task, on_route = f"Do only {mark_exercises(doctree, to_do[0], after)}", ""
    where = f"{link(course, 'Short course')}, step {steps.index(chapter) + 1} of {len(steps)}."
    words = f"<strong>{where}</strong> {task}, then go on to {after}."
    whole.insert(1, note(words, "route", on_route))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", note_route)
    app.connect("doctree-resolved", mark_page)
