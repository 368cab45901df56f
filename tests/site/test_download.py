"""A new reader downloads notebooks from the site on disk, and does what they say."""

import re
import shlex
import subprocess
import tomllib
from pathlib import Path

import nbformat
import pytest
from packaging.requirements import Requirement
from playwright.sync_api import expect

from tests.site.lab import clean_environment, open_notebook, raw_markup, run_all, serving
from tools.browser import visit

ROOT = Path(__file__).resolve().parents[2]

# From pip-freeze.txt in github.com/googlecolab/backend-info, at commit 003ff57: the library's
# dependencies, and those of Jupyter and of reading files that it might come to want.
COLAB = """chardet==5.2.0 charset-normalizer==3.4.9 duckdb==1.3.2 ipykernel==6.17.1 ipython==7.34.0
jinja2==3.1.6 joblib==1.6.0 jupyter-client==7.4.9 matplotlib==3.10.0 mistune==3.4.0 narwhals==2.28.0
numpy==2.1.3 openpyxl==3.1.5 pandas==2.2.3 patsy==1.0.3 pillow==11.3.0 polars==1.35.2 psutil==5.9.5
pyarrow==23.0.1 regex==2025.11.3 scikit-learn==1.6.1 scipy==1.16.3 statsmodels==0.15.0
threadpoolctl==3.7.0 tqdm==4.67.3"""


def download(page, site, name, folder):
    visit(page, site / f"{name}.html")
    with page.expect_download() as started:
        page.get_by_role("link", name="Download the notebook").click()
    file = folder / started.value.suggested_filename
    started.value.save_as(file)
    return file


def printed_commands(file):
    text = "\n".join(cell.source for cell in nbformat.read(file, as_version=4).cells)
    return re.search(r"To run this notebook.*?```\n(.*?)\n```", text, re.DOTALL)[1].splitlines()


def test_a_chapter_and_its_exercises_run_by_the_printed_commands(site, page, tmp_path):
    folder = tmp_path / "My downloads"
    chapter = download(page, site, "chapters/classification-metrics", folder)
    exercises = download(page, site, "exercises/classification-metrics", folder)
    assert chapter != exercises
    install, start = printed_commands(chapter)
    assert printed_commands(exercises)[0] == install
    # A clone's site names its remote repository, which need not hold the code under test.
    (wheel,) = (site / "notebooks").glob("*.whl")
    install = re.sub(r'"(prederr @ git\+)?https://.*"', f'"{wheel.as_uri()}"', install)
    variables = {**clean_environment(tmp_path), "PIP_NO_COMPILE": "0"}  # pip's way to say "do not"
    subprocess.run(install, shell=True, cwd=folder, env=variables, check=True)

    with serving(shlex.split(start), folder, variables) as lab:
        notebook = open_notebook(page, lab(f"lab/tree/{chapter.name}"))
        # Not yet trusted, a slider is one still, and a question keeps its answer to itself.
        expect(notebook.locator(".pe-slider img:visible")).to_have_count(1)
        expect(notebook.locator(".pe-replies p:visible")).to_have_count(0)
        assert raw_markup(notebook.locator(".jp-MarkdownCell .jp-RenderedMarkdown")) == []

        editor = notebook.locator(".cm-content", has_text="model.predict(test) >= 0.5").first
        editor.scroll_into_view_if_needed()
        lines = editor.locator(".cm-line").all_text_contents()
        editor.fill("\n".join(lines).replace(">= 0.5", ">= 0.45"))
        run_all(page, notebook)
        expect(notebook.locator(".jp-OutputArea del").first).to_be_attached()
        expect(notebook).to_contain_text(re.compile(r"Of the 109† women"))
        notebook.get_by_role("slider").press("End")
        expect(notebook.locator(".pe-slider img").last).to_be_visible()

        notebook = open_notebook(page, lab(f"lab/tree/{exercises.name}"))
        editor = notebook.locator(".cm-content", has_text="def ppv(")
        editor.scroll_into_view_if_needed()
        editor.fill("def ppv(t, f, p): return p * t / (p * t + (1 - p) * f)")
        run_all(page, notebook)
        reply = notebook.locator(".jp-CodeCell", has_text='check("ppv")').locator(".jp-OutputArea")
        expect(reply).to_contain_text("✓")


def test_the_sites_command_names_the_library_that_it_ships(site, page):
    visit(page, site / "appendix" / "exercises.html")
    command = page.locator("pre", has_text="pip install").inner_text()
    (wheel,) = (site / "notebooks").glob("*.whl")
    requirement = shlex.split(command)[-1]
    assert requirement == wheel.as_uri() or "https://" in requirement
    with page.expect_download() as started:
        page.get_by_role("link", name=wheel.name).click()
    assert started.value.path().read_bytes() == wheel.read_bytes()


@pytest.mark.parametrize("pin", COLAB.split())
def test_the_plain_install_leaves_colabs_versions_alone(pin):
    name, version = pin.split("==")
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    clashes = [r for r in map(Requirement, wanted) if r.name == name and version not in r.specifier]
    assert clashes == []
