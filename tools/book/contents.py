"""The built pages, in reading order, for what is made from them: the search and the notebooks."""

import re
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

ARTICLE = re.compile(r'<article class="bd-article">(.*)</article>', re.DOTALL)
# Cells' code is most of a page's HTML, and of no use here.
UNREAD = re.compile(
    r'<div class="highlight-ipython3 .*?</pre></div>\s*</div>|<a class="headerlink".*?</a>'
    r'|<p class="book-(actions|next)[^"]*">.*?</p>',
    re.DOTALL,
)


def number_of(env: BuildEnvironment, page: str) -> str:
    """A chapter's number, or nothing for any other page."""
    return ".".join(map(str, env.toc_secnumbers.get(page, {}).get("", ())))


def title_of(env: BuildEnvironment, page: str) -> str:
    number, title = number_of(env, page), env.titles[page].astext()
    return f"{number}. {title}" if number else title


def reading_order(env: BuildEnvironment, page: str | None = None) -> Iterator[str]:
    page = page or env.config.root_doc
    yield page
    for child in env.toctree_includes.get(page, []):
        yield from reading_order(env, child)


def articles(app: Sphinx) -> dict[str, Tag]:
    """Each page's own HTML, as its reader has it, with every number and link in place."""
    found: dict[str, Tag] = {}
    for page in reading_order(app.env):
        if match := ARTICLE.search((app.outdir / f"{page}.html").read_text(encoding="utf-8")):
            found[page] = BeautifulSoup(UNREAD.sub("", match[1]), "html.parser")
    return found


def announce(app: Sphinx, exception: Exception | None) -> None:
    if exception is None and app.builder.format == "html":
        app.emit("book-written", articles(app))


def setup(app: Sphinx) -> None:
    app.add_event("book-written")
    app.connect("build-finished", announce)
