"""A study as text and as HTML. The template escapes everything, so a table's cells stay text."""

import textwrap
from importlib.metadata import version

from jinja2 import Environment, PackageLoader, StrictUndefined

from prederr_apps.study import diagnostics, method, overview, wording
from prederr_apps.study.findings import Findings

_templates = Environment(
    loader=PackageLoader("prederr_apps.study"), autoescape=True, undefined=StrictUndefined,
    trim_blocks=True, lstrip_blocks=True,
)  # fmt: skip
_templates.globals |= {
    "overview": overview, "method": method, "number": wording.number, "percent": wording.percent,
    "span": wording.span, "plain": wording.plain, "count": "{:,.0f}".format,
    "least_in_subgroup": diagnostics.LEAST_IN_SUBGROUP,
}  # fmt: skip


def summary(found: Findings) -> str:
    """The first screen, the method and the notes, as plain text."""
    parts = overview.paragraphs(found) | method.paragraphs(found)
    if found.data.notes:
        parts["Notes"] = " ".join(found.data.notes)
    paragraphs = [
        textwrap.fill(f"{heading}. {text}", 88, break_on_hyphens=False)
        for heading, text in parts.items()
    ]
    return "\n\n".join([overview.title(found), *paragraphs])


def report(found: Findings) -> str:
    from prederr_apps.study import figures  # matplotlib is slow to load

    return _templates.get_template("report.html").render(
        found=found, data=found.data, figures=figures.drawn(found), version=version("prederr")
    )
