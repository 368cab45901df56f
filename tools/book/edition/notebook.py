"""Put one page's notebook together: its text, its cells as they ran, and what a reader needs."""

import re
from pathlib import Path

import nbformat
from bs4 import Tag
from nbformat import NotebookNode, v4
from sphinx.application import Sphinx

from ..contents import number_of, title_of
from .links import BIBLIOGRAPHY, START, Links, file_name, is_runnable
from .markdown import CELL, CUT, INSTALL, NUMBER, Markdown, anchor

COMPUTED = re.compile(f"{NUMBER}(\\d+):(.*?){NUMBER}")
ANCHOR = re.compile(r'<a id="([^"]+)" name="\1"></a>')
ADDRESS = re.compile(r"(?<=\]\()[^)]+")
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}

HOW_TO_RUN = """\
**To run this notebook** on your own machine, with Python 3.11 or later, type this in its folder:

```
python -m pip install jupyterlab "{requirement}"
python -m jupyterlab {name}
```

In Colab or VS Code, just run it: the next cell installs the book's library if it is missing."""
WHEEL = """ The library is a file on the book's site. If pip cannot find it, download it from the \
site's page *Exercises*, put it beside this notebook, and give pip its name."""
DATA = """\
from pathlib import Path

Path("data").mkdir(exist_ok=True)
for name, content in {files!r}.items():
    if not Path("data", name).exists():
        Path("data", name).write_bytes(content)"""
SET_UP = "Set-up: run this cell first. Click to see its imports, seed and settings"
FOOTNOTE = (
    "<small>† From the book's run. If you change a cell, see [your numbers](#your-numbers).</small>"
)
YOUR_NUMBERS = f"""\
{anchor("your-numbers")}

## Your numbers

A number marked † is the book's, and stays as it is whatever you change. Run all the cells, and \
this last one shows each sentence that comes out differently for you."""
WORK = """\
**To begin,** follow [the short course](#short-course), or open any notebook in the table below. \
In each, choose *Run → Run All Cells*. The book's library is already installed.

**To hand in a set of exercises,** choose *Kernel → Restart Kernel and Run All Cells*, and read \
your total. Then save the notebook, choose *File → Download*, and send that file in the way that \
your instructor asks. Binder keeps nothing when it closes, so download your work before you leave.

A new build of the book never replaces a notebook that you have changed. A file that you upload \
here can be read by its name alone."""


def folded(cell: NotebookNode, title: str) -> NotebookNode:
    """JupyterLab shows only the first line of a folded cell, and Colab only its title."""
    if not cell.source.startswith("%%"):  # which must come first
        cell.source = f"# @title {title}\n{cell.source}"
    cell.metadata.update(jupyter={"source_hidden": True}, cellView="form")
    return cell


def code_cell(ran: NotebookNode, question: str = "") -> NotebookNode:
    cell = v4.new_code_cell(ran.source, outputs=ran.outputs, execution_count=ran.execution_count)
    alt = ran.metadata.get("mystnb", {}).get("image", {}).get("alt")
    for output in cell.outputs:
        if alt and "image/png" in output.get("data", {}):
            output.metadata.setdefault("image/png", {})["alt"] = " ".join(alt.split())
    if question:
        return folded(cell, f"{question}. Its code holds the answer.")
    if "hide-input" in ran.metadata.get("tags", []):
        title = "The code of this figure" if alt else "Run this cell too. Click to read its code"
        return folded(cell, SET_UP if ran.execution_count == 1 else title)
    return cell


def text_cell(text: str) -> NotebookNode:
    text = re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)(^> ?\n){2,}", ">\n", text)).strip()
    text, marked = COMPUTED.subn(r"\2†", text)
    return v4.new_markdown_cell(f"{text}\n\n{FOOTNOTE}" if marked else text)


def your_numbers(text: str, expressions: list[str]) -> list[NotebookNode]:
    """The closing cells, which work out each number of the text again."""
    rows = []
    for line in re.sub(r"<a id=.*?</a>|\[([^][]*)\]\([^)]*\)", r"\1", text).splitlines():
        for sentence in re.split(r"(?<=[.?!]) (?=[A-Z])", re.sub(r"^[->\s]+", "", line)):
            pieces = COMPUTED.split(sentence)
            items = [repr(pieces[0])]
            for place, book, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
                book = re.sub(r"</?span>|\\", "", book)
                items += [f"({book!r}, lambda: {expressions[int(place)]})", repr(after)]
            if len(items) > 1:
                rows.append(f"    [{', '.join(items)}],\n")
    code = f"from prederr.course.sentences import YourNumbers\n\nYourNumbers([\n{''.join(rows)}])"
    cells = [v4.new_markdown_cell(YOUR_NUMBERS), folded(v4.new_code_cell(code), "Your numbers")]
    return cells if rows else []


def page_cells(app: Sphinx, links: Links) -> list[NotebookNode]:
    text = Markdown(links.follow).convert_soup(links.articles[links.page])
    file = Path(app.env.mystnb_config.output_folder, f"{links.page}.ipynb")  # type: ignore[attr-defined]
    ran = nbformat.read(file, as_version=4).cells if CELL in text else []
    cells, done, waiting = [], 0, ""
    for turn, piece in enumerate(text.split(CELL)):
        if turn % 2:
            place, title = piece.split(":")
            unshown = [cell for cell in ran[done : int(place)] if cell.cell_type == "code"]
            cells += [*map(code_cell, unshown), code_cell(ran[int(place)], title)]
            done = int(place) + 1
            continue
        for part in piece.split(CUT):
            waiting += part
            if ANCHOR.sub("", waiting).strip():  # anchors alone would make an empty cell
                cells.append(text_cell(waiting))
                waiting = ""
    return cells + your_numbers(text, app.env.metadata[links.page].get("expressions", []))


def quoted(links: Links, page: str, name: str) -> str:
    """What a link would have led to: a work, a theorem, or else the name of its place."""
    target = links.articles[page].find(id=name) if name else None
    if not isinstance(target, Tag):
        where = f"*{title_of(links.env, page)}*, on the book's site"
        offered = is_runnable(links.env, page)
        return (
            f"{where}, which has it as `{file_name(links.env, page)}`." if offered else f"{where}."
        )
    markdown = Markdown(lambda href: href if href.startswith("http") else None)
    if page == BIBLIOGRAPHY:
        return markdown.process_tag(target.p or target).strip()
    section = target if target.name == "section" else target.find_parent("section")
    heading = section.find(re.compile(r"h\d")) if section else None
    chapter = f"Chapter {number}, " if (number := number_of(links.env, page)) else ""
    where = f"In {chapter}*{links.env.titles[page].astext()}*"
    if heading and heading.name != "h1":
        where += f", under “{markdown.process_tag(heading).strip().lstrip('# ')}”"
    passage = target.css.closest("div.proof, p, li, dt")
    if passage is None:
        return f"{where}."
    sequel = passage.find_next_sibling()
    pieces = [passage, sequel] if sequel and sequel.css.match("div.math, dd") else [passage]
    text = ANCHOR.sub("", "".join(map(markdown.process_tag, pieces)))
    return f"{where}:\n\n{text.strip()}"


def notes(links: Links) -> list[NotebookNode]:
    sections: dict[str, list[str]] = {"Elsewhere in the book": [], "Works cited": []}
    for (page, name), note in links.notes.items():
        text = COMPUTED.sub(r"\2", quoted(links, page, name)).replace(CUT, "")
        sections["Works cited" if page == BIBLIOGRAPHY else "Elsewhere in the book"].append(
            anchor(note) + text
        )
    return [text_cell("\n\n".join([f"## {h}", *items])) for h, items in sections.items() if items]


def contents(links: Links) -> NotebookNode:
    def link(page: str, text: str) -> str:
        return f"[{text}]({file_name(links.env, page)})" if page in links.articles else ""

    rows = ["| Chapter | Exercises | Solutions |", "|:--|:--|:--|"]
    names = [
        page.split("/")[1]
        for page in links.articles
        if page.startswith(("chapters/", "exercises/"))
    ]
    for name in dict.fromkeys(names):
        page = f"chapters/{name}" if f"chapters/{name}" in links.articles else f"exercises/{name}"
        first = link(page, title_of(links.env, page))
        others = [link(f"{folder}/{name}", folder) for folder in ("exercises", "solutions")]
        rows.append(f"| {' | '.join([first, *others])} |")
    return v4.new_markdown_cell("\n".join([WORK, "", *rows]))


def make_notebook(app: Sphinx, links: Links, requirement: str | None = None) -> NotebookNode:
    """A page's notebook. With a requirement, it is a download, and says how to run it."""
    name = file_name(app.env, links.page)
    if links.page.startswith("exercises/"):  # the student's copy, which the grader knows
        notebook = nbformat.read(app.env.doc2path(links.page), as_version=4)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = add_route(relink(cell.source, links), links)
        front = 0
    else:
        metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
        notebook = v4.new_notebook(metadata=metadata)
        notebook.cells = page_cells(app, links)
        front = 1
    cells = notebook.cells
    if requirement:
        if any("data/" in cell.source for cell in cells if cell.cell_type == "code"):
            files = {file.name: file.read_bytes() for file in app.srcdir.glob("exercises/data/*.*")}
            data = v4.new_code_cell(DATA.format(files=files))
            cells.insert(front, folded(data, "Run this cell to write the data's files"))
        how = HOW_TO_RUN.format(requirement=requirement, name=name)
        cells[front:front] = [
            v4.new_markdown_cell(how + WHEEL * requirement.endswith(".whl")),
            v4.new_code_cell(INSTALL.format(requirement=requirement)),
        ]
    else:
        for cell in cells:  # only downloads go to Colab
            cell.source = cell.source.replace("# @title ", "# ", 1)
        if name == START:
            cells.insert(front, contents(links))
    cells += notes(links)
    # No id is random, so that the same page gives the same file.
    for place, cell in enumerate(cells):
        if not cell.id.startswith("cell-"):
            label = ANCHOR.search(cell.source)
            cell.id = (
                re.sub(r"[^\w-]", "-", label[1], flags=re.A)[-64:] if label else f"book-{place}"
            )
    return notebook


def relink(text: str, links: Links) -> str:
    """A student copy's links lead to the book's sources."""

    def replace(link: re.Match[str]) -> str:
        href = links.follow(link[2])
        return f"[{link[1]}]({href})" if href else link[1]

    return re.sub(r"\[([^][]+)\]\(([\w./-]+\.(?:md|ipynb)(?:#[\w-]+)?)\)", replace, text)


def add_route(text: str, links: Links) -> str:
    """Copy the site's notes on the short course. Just below a heading, none can join an answer."""

    def add_note(heading: re.Match[str]) -> str:
        note = links.articles[links.page].find(id=f"route-{heading[1]}" if heading[1] else "route")
        words = Markdown(links.follow).process_tag(note) if isinstance(note, Tag) else ""
        return heading[0] + words.replace(f"{CUT}\n\n", "").rstrip()

    return re.sub(r"(?m)(?:\A#|^## (\d+)\.) .*", add_note, text)


def aim_at_cells(notebooks: dict[str, NotebookNode]) -> None:
    """JupyterLab finds an anchor only in a notebook that it has drawn, but a cell's id in any."""
    holders = {
        f"{name}#{label}": f"{name}#cell-id={cell.id}"
        for name, notebook in notebooks.items()
        for cell in notebook.cells
        for label in ANCHOR.findall(cell.source)
    }
    for notebook in notebooks.values():
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = ADDRESS.sub(lambda link: holders.get(link[0], link[0]), cell.source)
