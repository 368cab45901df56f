"""The notebook edition says what the site says, and its links lead somewhere."""

import json
import os
import re
import sys
import zipfile
from pathlib import Path

import nbclient
import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager
from markdown_it import MarkdownIt

from prederr.course.sentences import YourNumbers
from tools.book.addresses import Addresses
from tools.lab import deliver

ROOT = Path(__file__).resolve().parents[2]
ONE = r"""
See [the theorem](two.md#thm-half) in [Chapter #](two.md), and {prf:ref}`thm-half`.
It costs \$5 or \$6, 2 * 3 * 4 is <24>, and a_b_c is [not] a link.

| Size | Norm |
|---|---|
| $\lvert x \rvert$ | $\Vert x \Vert$ |

```{code-cell} ipython3
:tags: [remove-cell]
small = 0.001
```

```{code-cell} ipython3
size = -small
```

The size is {eval}`f"{size:.2f}"`, or {eval}`f"${1000 * -size:.0f}"`.
"""
THREE = """
```{code-cell} ipython3
:tags: [hide-input]
n = 50
```

```{code-cell} ipython3
for line in ["first", "  second", "third"]:
    print(line, flush=True)
```

:::{container} on-site
Press the button.
:::

```{install}
```

```text
prederr study cars.csv --out report.html
```
"""

pytestmark = pytest.mark.xdist_group("edition")


def read(file):
    notebook = nbformat.read(file, as_version=4)
    nbformat.validate(notebook)
    return notebook


def text_of(notebook):
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


@pytest.fixture(scope="module")
def book(small_book):
    sample = Path(__file__).with_name("sample.md").read_text(encoding="utf-8")
    book = small_book(one=ONE, two=sample, three=THREE)
    book.build()
    return book


def test_theorems_equations_citations_and_captions(book):
    text = text_of(read(book.root / "_build/notebooks/02-chapter-two.ipynb"))
    assert "By [Theorem 2.1](#thm-half) and [(2.1)](#equation-eq-half)" in text
    assert '<a id="thm-half" name="thm-half"></a>**Theorem 2.1** (One $x$ in two)' in text
    assert r"> $$x = \tfrac12. \tag{2.1}$$" in text
    assert "The share is 50%†" in text
    assert "**Figure 2.1** A line that moves." in text
    assert re.search(r'\[Efron \(2004\)\]\(#(\S+)\).*id="\1".*covariance penalties', text, re.S)


def run(notebook, folder):
    """Run a notebook as a student would, and return all that it shows as text."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    client = nbclient.NotebookClient(notebook, resources={"metadata": {"path": folder}})
    client.execute(env={**os.environ, "PATH": path})
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)


def pasted(file):
    return re.findall(r"(?ms)^```\n(.*?)^```$", text_of(read(file)))


def test_a_saved_output_is_what_the_code_printed(book):
    cells = read(book.root / "_build/notebooks/03-chapter-three.ipynb").cells
    printed = [output.text for cell in cells for output in cell.get("outputs", [])]
    assert printed == ["first\n  second\nthird\n"]


def test_the_set_up_cell_says_so_and_only_a_download_has_colabs_markup(book):
    for folder, start in [(book.site.parent, "# "), (book.site, "# @title ")]:
        cells = read(folder / "notebooks/03-chapter-three.ipynb").cells
        (set_up,) = [cell.source for cell in cells if "n = 50" in cell.source]
        assert set_up.startswith(f"{start}Set-up: run this cell first.")


def test_instructions_are_for_a_notebook(book):
    file = book.root / "_build/notebooks/03-chapter-three.ipynb"
    install, study = pasted(file)
    assert (file.parent / re.search(r'%pip install --quiet "(.*)"', install)[1]).is_file()
    assert study.endswith("\n!prederr study cars.csv --out report.html\n")
    assert "Then open [report.html](report.html)." in text_of(read(file))
    assert "Press the button" in book.html("three")
    assert "Press the button" not in text_of(read(file))


def test_the_start_page_says_how_to_hand_in(book):
    text = text_of(read(book.root / "_build/notebooks/00-start.ipynb"))
    assert re.search("hand in.*Restart Kernel and Run All.*save.*Download.*instructor", text)


def test_text_stays_text(book):
    shown = (
        MarkdownIt()
        .enable("table")
        .render(text_of(read(book.site / "notebooks/01-chapter-one.ipynb")))
    )
    assert (
        "<span>$</span>5 or <span>$</span>6, 2 * 3 * 4 is &lt;24&gt;, and a_b_c is [not]" in shown
    )
    assert r"<td>$\Vert x \Vert$</td>" in shown


def test_a_reference_leads_to_the_notebook_or_else_quotes_the_theorem(book):
    together = text_of(read(book.root / "_build/notebooks/01-chapter-one.ipynb"))
    assert (
        "[the theorem](02-chapter-two.ipynb#cell-id=thm-half) in [Chapter 2](02-chapter-two.ipynb)"
        in together
    )
    alone = text_of(read(book.site / "notebooks/01-chapter-one.ipynb"))
    assert re.search(r'\[the theorem\]\(#(\S+)\).*id="\1".*Theorem 2\.1.*The share is', alone, re.S)


def test_the_last_cell_tells_the_readers_numbers_from_the_books(book):
    notebook = read(book.root / "_build/notebooks/01-chapter-one.ipynb")
    hidden, first, last = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert "The size is 0.00†, or" in text_of(notebook)

    def outcome(code):
        names = {}
        exec(code + "\n" + last.replace("YourNumbers([", "found = YourNumbers(["), names)
        return repr(names["found"])

    assert "the same numbers" in outcome(f"{hidden}\n{first}")
    assert "The size is ~~0.00~~ **-0.25**" in outcome("size = -0.25")
    assert "not computed (`NameError`)" in outcome("")


def test_only_the_sentences_that_change_are_shown():
    sentences = [["A ", ("1", lambda: 1), "."], ["B ", ("1", lambda: 2), " ", ("3", lambda: 3)]]
    assert repr(YourNumbers(sentences)).splitlines()[2:] == ["- B ~~1~~ **2** 3"]


def test_make_lab_keeps_a_students_work_through_a_rebuild(book, tmp_path):
    (book.root / "binder").symlink_to(ROOT / "binder")
    options = {"ARGS": "--version", "JUPYTER_DATA_DIR": str(tmp_path)}
    book.build("lab", **options)
    mine, other = (
        book.root / "notebooks/01-chapter-one.ipynb",
        book.root / "notebooks/00-start.ipynb",
    )
    mine.write_text(work := mine.read_text().replace("0.001", "7"))
    only_read = read(other)
    only_read.metadata.language_info.version = "3.99"
    nbformat.write(only_read, other)
    book.chapter("one", ONE + "\nA new line.")
    book.write("index.md", "# Start\n\nA new welcome.\n")
    assert "Kept your notebooks/01-chapter-one.ipynb" in book.build("lab", **options)
    assert mine.read_text() == work
    assert "A new welcome" in other.read_text()


def test_addresses_reach_the_buttons_the_command_and_the_links(book):
    assert "mybinder.org" not in book.html("one")
    assert "colab.research" not in book.html("one")
    log = book.build(
        BOOK_REPO_URL="https://github.com/owner/fork",
        BOOK_REPO_BRANCH="term/one",
        BOOK_SITE_URL="https://example.org/book/",
    )
    # An address is no reason to run a page again, unless it prints the command to install.
    assert re.findall(r"(\w+): \S+ CPU seconds", log) == ["three"]
    for link in [
        "mybinder.org/v2/gh/owner/fork/term%2Fone?urlpath=lab/tree/notebooks/01-chapter-one.ipynb",
        "colab.research.google.com/github/owner/fork/blob/book-notebooks/01-chapter-one.ipynb",
    ]:
        assert f'href="https://{link}"' in book.html("one")
    text = text_of(read(book.site / "notebooks/01-chapter-one.ipynb"))
    assert "[the theorem](https://example.org/book/chapters/two.html#thm-half)" in text
    wheel = re.search(r'pip install jupyterlab "https://example.org/book/(\S+)"', text)[1]
    assert (book.site / wheel).is_file()


def test_the_wheel_gives_away_no_checks_but_those_of_the_sites_exercises(book):
    (wheel,) = book.site.glob("notebooks/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "prederr/course/sentences.py" in archive.namelist()
        assert [name for name in archive.namelist() if "/course/book/" in name] == []


def test_a_repository_alone_gives_its_address_and_only_github_gives_colab():
    gitlab = Addresses("", "https://gitlab.com/owner/fork", "term/one", "notebooks")
    assert gitlab.requirement("x.whl") == "prederr @ git+https://gitlab.com/owner/fork@term/one"
    assert gitlab.binder("x.ipynb").startswith(
        "https://mybinder.org/v2/gl/owner%2Ffork/term%2Fone?"
    )
    assert gitlab.colab("x.ipynb") == ""
    assert Addresses("", "https://github.com/owner/fork", "main", "").colab("x.ipynb") == ""


def test_delivery_replaces_or_removes_only_what_is_untouched(tmp_path):
    built, folder = tmp_path / "built", tmp_path / "notebooks"
    built.mkdir()

    def edition(text, names):
        for file in built.iterdir():
            file.unlink()
        for name in names:
            (built / name).write_text(text)
        deliver(built, folder)
        return {file.name: file.read_text() for file in folder.glob("?")}

    edition("first", "abcde")
    for name in "bdf":
        (folder / name).write_text("mine")
    (folder / "e").unlink()
    for text in ["second", "third"]:
        mine = dict.fromkeys("bdf", "mine")
        assert edition(text, "abef") == {"a": text, "e": text, **mine}
    (folder / ".delivered.json").unlink()
    assert edition("fourth", "ab")["b"] == "mine"


def test_a_set_saved_under_an_old_name_is_kept_and_still_checks(tmp_path):
    built, folder = tmp_path / "built", tmp_path / "notebooks"
    old, new = "14-many-predictors-exercises.ipynb", "15-exercises-many-predictors.ipynb"
    notebook = read(ROOT / "exercises/many-predictors.ipynb")
    built.mkdir()
    nbformat.write(notebook, built / old)
    deliver(built, folder)
    notebook.cells[2:-1] = []  # which leaves the set-up and the total
    nbformat.write(notebook, folder / old)
    (built / old).rename(built / new)
    assert deliver(built, folder) == ([new], [old])
    assert re.search(r"Total: 0 of \d+", run(read(folder / old), folder))


def test_a_narrow_list_of_files_tells_the_notebooks_apart(site):
    names = [file.name for file in site.parent.glob("notebooks/[0-9]*.ipynb")]
    assert len({name[:5] for name in names}) == len(names) > 45


def test_the_instructions_of_the_start_page_and_the_appendices_run_as_pasted(site, tmp_path):
    folder = site.parent / "notebooks"
    for file in folder.glob("*.ipynb"):
        assert "under the page's title" not in text_of(read(file))
        for code in pasted(file):
            if code.startswith(("prederr ", "python ", "$ ", "# In a cell")):
                compile(TransformerManager().transform_cell(code), file.name, "exec")
    pages = ["00-start", "appendix-exercises", "appendix-library"]
    cells = [
        nbformat.v4.new_code_cell(c) for page in pages for c in pasted(folder / f"{page}.ipynb")
    ]
    run(nbformat.v4.new_notebook(cells=cells), tmp_path)
    assert (tmp_path / "report.html").is_file()


def test_a_download_brings_its_data(site, tmp_path):
    assert "Total: 0 of" in run(read(site / "notebooks/exercises-challenge.ipynb"), tmp_path)
    for file in (ROOT / "exercises/data").iterdir():
        for folder in [tmp_path, site.parent / "notebooks"]:
            assert (folder / "data" / file.name).read_bytes() == file.read_bytes()


def test_every_link_of_every_notebook_leads_somewhere(site):
    together = {file.name: text_of(read(file)) for file in site.parent.glob("notebooks/*.ipynb")}
    alone = {file.name: text_of(read(file)) for file in site.glob("notebooks/*.ipynb")}
    assert len(together) > len(alone) > 45
    dead = []
    for name, text, beside in [
        *((name, text, together) for name, text in together.items()),
        *((name, text, {}) for name, text in alone.items()),
    ]:
        prose = re.sub(r"(`+).*?\1|(\$+)[^<].*?\2", "", text, flags=re.DOTALL)
        assert not re.search(r"[\ue000-\ue002]|\{(eval|prf:\w+)\}|:::|ADDRESS", prose), name
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            if file == "report.html" or file.endswith(".whl"):
                continue  # the reader's own, and the library's file
            target = beside.get(file) if file else text
            label = anchor.removeprefix("cell-id=")
            if target is None or (anchor and f'id="{label}"' not in target):
                dead.append(f"{name}: {file}#{anchor}")
    assert dead == []


@pytest.mark.parametrize("copy", sorted((ROOT / "exercises").glob("*.ipynb")), ids=lambda f: f.stem)
def test_a_downloaded_exercise_is_the_students_copy(site, copy):
    (file,) = site.glob(f"notebooks/*exercises-{copy.stem}.ipynb")
    given, original = json.loads(file.read_bytes()), json.loads(copy.read_bytes())
    assert given["metadata"] == original["metadata"]
    cells = {cell["id"]: cell for cell in given["cells"]}
    for cell in original["cells"]:
        assert cells[cell["id"]]["metadata"] == cell["metadata"]
        assert cell["cell_type"] == "markdown" or cells[cell["id"]] == cell
