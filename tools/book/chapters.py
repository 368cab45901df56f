"""Only ``_toc.yml`` decides which chapters there are, and their numbers.

``[Chapter #](tuning.md)`` gets the number. A link into a page that is left out becomes plain text.
"""

import re
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging

from .contents import number_of
from .doctrees import rewrite

logger = logging.getLogger(__name__)

PAGES = ["chapters/*.md", "exercises/*.ipynb", "solutions/*.md", "appendix/*.md"]
PLACE = re.compile(r"(?<!\S)#(?!\w)")
TYPED = re.compile(r"\bchapters?\s+\d|^\d+$", re.IGNORECASE)
LABEL = re.compile(r"^(?:\s*:?(?:label|name): *|(?:\$\$ *)?\()([\w:.-]+)\)?=? *$", re.MULTILINE)
TITLE = re.compile(r"(?:^|\")# ([^\n\\\"]+)", re.MULTILINE)


def leave_out(app: Sphinx, config: Config) -> None:
    """Keep the pages that are not listed out of the build, and note their titles and labels."""
    root = app.srcdir
    listed = {Path(name).with_suffix("") for name in config.external_site_map}
    for file in sorted(file for pattern in PAGES for file in root.glob(pattern)):
        page = file.relative_to(root).with_suffix("")
        if page not in listed:
            logger.info("%s is not in _toc.yml, so it is left out", page)
            config.exclude_patterns.append(file.relative_to(root).as_posix())
            text = file.read_text(encoding="utf-8")
            title = match[1] if (match := TITLE.search(text)) else file.stem
            config.book_left_out.update(
                dict.fromkeys([page.as_posix(), *LABEL.findall(text)], title)
            )


def unpublish(app: Sphinx) -> None:
    """Sphinx leaves an earlier build's page in place, and it may be a page of solutions."""
    for page in app.config.book_left_out:
        (app.outdir / f"{page}.html").unlink(missing_ok=True)


def fill(link: nodes.Element, words: str) -> None:
    rewrite(link, lambda text: PLACE.sub(lambda _: words, text))


class ChapterLinks(SphinxPostTransform):
    default_priority = 6  # before any link is resolved

    def run(self, **kwargs: Any) -> None:
        for link in list(self.document.findall(addnodes.pending_xref)):
            target = link["reftarget"]
            if title := self.config.book_left_out.get(target):
                fill(link, f"“{title}”")
                bare = link.astext() in ("", target)
                link.replace_self(nodes.Text(f"a result in “{title}”") if bare else link[0])
            elif link["reftype"] == "myst" and link["refdomain"] == "doc":
                number = number_of(self.env, target)
                if number and TYPED.search(link.astext()):
                    logger.warning("write # in place of the chapter's number", location=link)
                if not number and PLACE.search(link.astext()):
                    logger.warning("%s has no number to put for #", target, location=link)
                fill(link, number)


def setup(app: Sphinx) -> None:
    app.add_config_value("book_left_out", {}, "")
    app.connect("config-inited", leave_out, priority=950)  # once _toc.yml has been read
    app.connect("builder-inited", unpublish)
    app.add_post_transform(ChapterLinks)
