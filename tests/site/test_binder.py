"""Binder's recipe, run without Docker, and the JupyterLab that it gives a student.

The copy of the book keeps two chapters, as an instructor's might, which also keeps it quick.
"""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml
from playwright.sync_api import expect

from tests.site.lab import (
    PATIENCE,
    clean_environment,
    open_notebook,
    raw_markup,
    run_all,
    save,
    serving,
)

ROOT = Path(__file__).resolve().parents[2]
TEXT = ".jp-MarkdownCell .jp-RenderedMarkdown"

pytestmark = pytest.mark.xdist_group("binder")


def git(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    copy = tmp_path_factory.mktemp("binder") / "book"
    skipped = shutil.ignore_patterns(".*", "_build", "__pycache__", "notebooks")
    shutil.copytree(ROOT, copy, ignore=skipped)
    shutil.copy(ROOT / ".gitignore", copy)
    chapters = ["chapters/classification-metrics", "chapters/roc-curves"]
    others = ["exercises/classification-metrics", "appendix/glossary", "appendix/bibliography"]
    parts = [
        {"caption": "Part I", "numbered": 2, "chapters": [{"file": page} for page in chapters]},
        {"caption": "Reference", "chapters": [{"file": page} for page in others]},
    ]
    (copy / "_toc.yml").write_text(
        yaml.dump({"format": "jb-book", "root": "index", "parts": parts})
    )
    git(copy, "init", "--quiet")
    git(copy, "add", "--all")
    return copy


@pytest.fixture(scope="module")
def environment(repository):
    """The variables of a clean environment in which `postBuild` has run."""
    variables = clean_environment(repository.parent)
    done = subprocess.run(
        ["binder/postBuild"], cwd=repository, env=variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert re.findall(r".*\S: WARNING: .*", done.stderr) == []
    return variables


@pytest.fixture(scope="module")
def lab(repository, environment):
    # A user may have set this for their scripts. Passed on, it would leave only sliders to save.
    variables = {**environment, "MPLBACKEND": "Agg"}
    with serving(["binder/start", "jupyter", "lab"], repository, variables) as address:
        yield address
    assert git(repository, "ls-files", "--modified", "--others", "--exclude-standard") == ""


def test_repo2docker_accepts_the_recipe(repository):
    options = ["--no-build", "--user-id=1000", "--user-name=jovyan"]
    done = subprocess.run(
        [sys.executable, "-m", "repo2docker", *options, repository], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    version = (ROOT / "binder" / "runtime.txt").read_text().strip().removeprefix("python-")
    assert f"python={version}" in done.stderr
    assert "binder/postBuild" in done.stdout
    assert "binder/start" in done.stdout


def test_the_versions_are_the_locked_ones(environment):
    """Binder's image has an older `notebook`, which allows only an older JupyterLab."""
    script = "import importlib.metadata as m; print(*map(m.version, %r))"
    script %= (["numpy", "scikit-learn", "statsmodels", "jupyterlab", "notebook"],)
    there = subprocess.check_output(["python", "-c", script], env=environment)
    assert there == subprocess.check_output([sys.executable, "-c", script])


def test_it_opens_at_the_start_page_with_the_notebooks_beside_it(lab, page):
    start = open_notebook(page, lab(""))
    chapters = start.locator("table").first.locator("td:first-child a")
    expect(chapters).to_have_text([re.compile("^1. Classification"), re.compile("^2. .*ROC")])
    # An upload goes to the folder that this list shows, which is where a notebook looks.
    expect(page.locator(".jp-DirListing-content")).to_contain_text("02-chapter-roc-curves.ipynb")


def test_a_chapter_is_read_run_saved_reopened_and_exported(lab, page, repository):
    name = "notebooks/02-chapter-roc-curves.ipynb"
    notebook = open_notebook(page, lab(f"lab/tree/{name}"))
    expect(notebook.locator("mjx-container").first).to_be_attached(timeout=PATIENCE)
    expect(notebook).to_contain_text(re.compile(r"Theorem 2\.1\s+\("))
    expect(notebook).to_contain_text(re.compile(r"Figure 2\.1\s+\w+"))
    run_all(page, notebook)
    expect(notebook).to_contain_text("Your run gives the same numbers as the book's.")
    assert raw_markup(notebook.locator(TEXT)) == []

    slider = notebook.locator(".pe-slider").first
    slider.get_by_role("slider").press("End")
    expect(slider.locator("img").last).to_be_visible()
    question = notebook.locator(".pe-form:has(.pe-choices)").first
    question.get_by_role("button").first.click()
    expect(question.locator(".pe-replies p:visible")).to_have_count(1)

    notebook.get_by_role("link", name="Elkan (2001)").first.click()
    expect(notebook.locator("p", has_text="cost-sensitive learning").last).to_be_in_viewport()

    save(page)
    saved = nbformat.read(repository / name, as_version=4)
    figures = sum(
        "image/png" in o.get("data", {}) for c in saved.cells for o in c.get("outputs", [])
    )
    assert figures >= 3
    notebook = open_notebook(page, lab(f"lab/tree/{name}"))
    expect(notebook).to_contain_text("Your run gives the same numbers", timeout=PATIENCE)

    notebook.locator("a[href*='classification-metrics.ipynb']", has_text="PPV").first.click()
    theorem = page.locator(".jp-NotebookPanel:visible blockquote", has_text="PPV from prevalence")
    expect(theorem).to_be_in_viewport(timeout=PATIENCE)

    exported = page.request.get(lab(f"nbconvert/html/{name}"), timeout=PATIENCE).text()
    assert re.search(r"Theorem 2\.1</strong>", exported)
    assert "Your run gives the same numbers" in exported
    assert len(re.findall(r'<img [^>]*src="data:image/(?:png|webp)', exported)) >= figures


def test_a_student_answers_an_exercise_and_gets_a_reply(lab, page):
    notebook = open_notebook(
        page, lab("lab/tree/notebooks/01-exercises-classification-metrics.ipynb")
    )
    editor = notebook.locator(".cm-content", has_text="def ppv(")
    editor.scroll_into_view_if_needed()
    editor.fill("def ppv(tpr, fpr, prevalence): return tpr")
    run_all(page, notebook)
    reply = notebook.locator(".jp-CodeCell", has_text='check("ppv")').locator(".jp-OutputArea")
    expect(reply).to_contain_text("✗")
    expect(reply).to_contain_text("sensitivity")

    editor.scroll_into_view_if_needed()
    editor.fill("def ppv(t, f, p): return p * t / (p * t + (1 - p) * f)")
    run_all(page, notebook)
    expect(reply).to_contain_text("✓", timeout=PATIENCE)
