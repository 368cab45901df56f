"""The notebooks' names, and where their links lead."""

import posixpath
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from bs4 import Tag
from sphinx.environment import BuildEnvironment

from ..contents import number_of

START = "00-start.ipynb"
BIBLIOGRAPHY = "appendix/bibliography"


def is_runnable(env: BuildEnvironment, page: str) -> bool:
    return "kernelspec" in env.metadata.get(page, {})


def file_name(env: BuildEnvironment, page: str) -> str:
    """A name that sorts in reading order, and whose first letters tell it from its neighbours."""
    if page == env.config.root_doc:
        return START
    folder, _, name = page.rpartition("/")
    if folder not in ("chapters", "exercises", "solutions"):
        return f"{page.replace('/', '-')}.ipynb"
    number = number_of(env, f"chapters/{name}")
    parts = [number and number.zfill(2), "chapter" if folder == "chapters" else folder, name]
    return f"{'-'.join(filter(None, parts))}.ipynb"


@dataclass
class Links:
    """Turns the links of one page into links of its notebook.

    What cannot be reached from the notebook is noted, to be quoted at its end.
    """

    env: BuildEnvironment
    articles: dict[str, Tag]
    page: str
    site: str
    together: bool
    """Whether the other notebooks are in the same folder."""
    notes: dict[tuple[str, str], str] = field(default_factory=dict)

    def follow(self, href: str) -> str | None:
        """The address for a link, or None if it is better as plain text."""
        address = urlsplit(href)
        if address.scheme:
            return href
        if not address.path:
            return href if address.fragment else None
        path = posixpath.normpath(posixpath.join(posixpath.dirname(self.page), address.path))
        page, anchor = posixpath.splitext(unquote(path))[0], address.fragment
        fragment = f"#{anchor}" if anchor else ""
        if page == self.page:
            return fragment or None
        if self.together and path.endswith(".whl"):
            return posixpath.basename(path)
        if page != BIBLIOGRAPHY:
            if self.together and page in self.articles:
                return file_name(self.env, page) + fragment
            if self.site:
                return f"{self.site}/{f'{page}.html' if page in self.articles else path}{fragment}"
        if page not in self.articles:
            return None
        return "#" + self.notes.setdefault((page, anchor), f"note-{len(self.notes) + 1}")
