"""Turn the HTML tables that cells show into real tables, for the theme and for the PDF."""

import re

from bs4 import BeautifulSoup, Tag
from docutils import nodes
from sphinx.application import Sphinx

from prederr.course.sentences import signed

from .doctrees import cell_parts

NUMBER = re.compile(r"[-−+]?[\d.,]+(e[-+]?\d+)?%?( ± [\d.]+)?|NaN|nan|inf|")


def entry(cell: Tag) -> nodes.entry:
    text = signed(cell.get_text().strip())
    spans = {"morecols": cell.get("colspan", "1"), "morerows": cell.get("rowspan", "1")}
    return nodes.entry(
        "",
        nodes.paragraph(text=text),
        **{name: int(str(span)) - 1 for name, span in spans.items() if span != "1"},
    )


def cells(row: nodes.row) -> list[nodes.entry]:
    return list(row.findall(nodes.entry))


def convert(source: Tag) -> nodes.table:
    """The same rows and cells, with each column of numbers marked to be set flush right."""
    lines = source.find_all("tr")
    rows = [nodes.row("", *map(entry, line.find_all(["th", "td"]))) for line in lines]
    in_head = [
        bool(line.find_parent("thead")) or (line is lines[0] and not line.td and len(lines) > 1)
        for line in lines
    ]
    head = [row for row, heading in zip(rows, in_head, strict=True) if heading]
    body = [row for row, heading in zip(rows, in_head, strict=True) if not heading]
    if len(head) == 2 and len(head[0]) == len(head[1]):
        # pandas puts the name of the index on a line of its own.
        pairs = list(zip(head[0].children, head[1].children, strict=True))
        if not any(upper.astext() and lower.astext() for upper, lower in pairs):
            head = [nodes.row("", *(lower if lower.astext() else upper for upper, lower in pairs))]
    width = max(sum(1 + cell.get("morecols", 0) for cell in cells(row)) for row in rows)
    # Count columns from the right, since a label that spans rows leaves the next rows short.
    for column in range(-width, 0):
        if all(NUMBER.fullmatch(row[column].astext()) for row in body if len(row) >= -column):
            for row in head + body:
                if len(row) >= -column:
                    cells(row)[column]["classes"].append("text-right")
    group = nodes.tgroup("", *(nodes.colspec(colwidth=1) for _ in range(width)), cols=width)
    if head:
        group += nodes.thead("", *head)
    group += nodes.tbody("", *body)
    table = nodes.table("", group, classes=["colwidths-auto"])
    if source.caption:
        table.insert(0, nodes.title(text=source.caption.get_text()))
    return table


def convert_tables(app: Sphinx, doctree: nodes.document) -> None:
    for bundle in cell_parts(doctree, "mime_bundle"):
        for raw in bundle.findall(nodes.raw):
            page = BeautifulSoup(raw.astext(), "html.parser")
            tables = page.find_all("table")
            if len(tables) == 1 and tables[0].td:
                table = tables[0].extract()
                if not page.get_text().strip():  # the table is the whole output
                    bundle.parent.replace(bundle, convert(table))


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", convert_tables, priority=400)
