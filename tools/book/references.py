"""Links of the form ``page.md#label``, citations by author and year, and links to source."""

import pkgutil
import re
from collections.abc import Iterator
from typing import Any

import pybtex.plugin
from pybtex.database import Entry
from pybtex.richtext import Text
from pybtex.style.formatting.plain import Style
from pybtex.style.labels import BaseLabelStyle
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.nodes import make_refnode

logger = logging.getLogger(__name__)


class LabelLinks(SphinxPostTransform):
    """Let a link point at a theorem, a figure, a labelled section or a bibliography entry.

    MyST alone accepts only a heading after the ``#``.
    """

    default_priority = 8  # before MyST resolves its links

    def run(self, **kwargs: Any) -> None:
        labels = self.env.domaindata["std"]["anonlabels"]
        anchors = {(page, label): anchor for label, (page, anchor) in labels.items()}
        for label, theorem in getattr(self.env, "proof_list", {}).items():
            anchors[theorem["docname"], label] = label
        years = {}
        for work in self.env.domaindata["cite"]["citations"]:
            anchors[work.bibliography_key.docname, work.key] = work.citation_id
            years[work.bibliography_key.docname, work.key] = work.entry.fields.get("year", "")

        for link in list(self.document.findall(addnodes.pending_xref)):
            if link["reftype"] != "myst" or not link["refexplicit"]:
                continue
            if link["refdomain"] == "doc":
                target = (link["reftarget"], link["reftargetid"])
            else:
                target = (link["refdoc"], link["reftarget"])
            if years.get(target, "") not in link.astext():
                logger.warning(
                    "this citation should give the year %s", years[target], location=link
                )
            if target in anchors:
                page, anchor = target[0], anchors[target]
                reference = make_refnode(self.app.builder, link["refdoc"], page, anchor, link[0])
                link.replace_self(reference)


class AuthorYear(BaseLabelStyle):
    """Label each work as the text cites it."""

    def format_labels(self, sorted_entries: list[Entry]) -> Iterator[str]:
        for entry in sorted_entries:
            people = entry.persons.get("author") or entry.persons.get("editor", [])
            names = [" ".join(person.prelast_names + person.last_names) for person in people]
            who = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
            yield f"{Text.from_latex(who)} {entry.fields.get('year', '')}".strip()


class Works(Style):
    default_label_style = AuthorYear


def defining_module(app: Sphinx, module: str, name: str) -> str | None:
    """Where the source is. Sphinx cannot tell for a name like ``prederr.populations.smooth``."""
    return getattr(pkgutil.resolve_name(f"{module}.{name.partition('.')[0]}"), "__module__", None)


def mend_markup(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    if "body" in context:
        # Screen readers expect a list's children to be items; docutils gives an obsolete role.
        body = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')
        # A page of source guesses the way back to the reference, wrongly for most of our names.
        context["body"] = re.sub(r'<a class="viewcode-back".*?</a>\n', "", body)


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", mend_markup)
    app.setup_extension("sphinx.ext.viewcode")
    app.connect("viewcode-follow-imported", defining_module)
    app.add_post_transform(LabelLinks)
    pybtex.plugin.register_plugin("pybtex.style.formatting", "book", Works, force=True)
