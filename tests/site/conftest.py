"""A browser, the built site, and a small book to experiment on."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from tools.browser import launch

expect.set_options(timeout=60_000)  # on a busy machine, five seconds do not load a page

ROOT = Path(__file__).resolve().parents[2]
FRONT_MATTER = """\
---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---
"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Nearly every test here builds a book or starts a browser."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.slow)


def pytest_generate_tests(metafunc):
    if "name" in metafunc.fixturenames:
        toc = yaml.safe_load((ROOT / "_toc.yml").read_text())
        top = [entry for part in toc["parts"] for entry in part["chapters"]]
        below = [entry for parent in top for entry in parent.get("sections", [])]
        metafunc.parametrize("name", [toc["root"], *(entry["file"] for entry in top + below)])


@pytest.fixture(scope="module")
def browser():
    """By module, since Playwright holds an event loop that other tests' kernels would meet."""
    with sync_playwright() as playwright:
        try:
            yield launch(playwright)
        except FileNotFoundError as missing:
            pytest.skip(f"browser tests need Chromium, and {missing}")


@pytest.fixture
def page(browser):
    """A tab that keeps to this machine. What else it asks for, and any error, fails the test."""
    faults = []

    def refuse(route):
        faults.append(f"asked for {route.request.url}")
        route.abort()

    def failed(request):
        if request.url.startswith("file:") and "ABORTED" not in request.failure:
            faults.append(f"could not load {request.url}")

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        context.set_default_timeout(60_000)
        context.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), refuse)
        tab = context.new_page()
        tab.on("requestfailed", failed)
        tab.on("pageerror", lambda error: tab.url.startswith("file:") and faults.append(error))
        yield tab
    assert not faults


@pytest.fixture(scope="session")
def site():
    folder = Path(os.environ.get("BOOK_HTML", ROOT / "_build" / "html"))
    if not (folder / "index.html").exists():
        pytest.skip("the site is not built: run `make html`")
    return folder


class SmallBook:
    """A book with the real one's settings, built by the command that `make html` runs."""

    def __init__(self, root, **chapters):
        self.root = root
        self.site = root / "_build" / "html"
        (root / "tools").symlink_to(ROOT / "tools")
        for shared in ["_config.yml", "references.bib"]:
            shutil.copy(ROOT / shared, root)
        entries = [{"file": f"chapters/{name}"} for name in chapters]
        parts = [
            {"caption": "Part I. Trials", "numbered": 2, "chapters": entries},
            {"caption": "Reference", "chapters": [{"file": "appendix/bibliography"}]},
        ]
        self.write("_toc.yml", yaml.dump({"format": "jb-book", "root": "index", "parts": parts}))
        self.write("index.md", "# Start\n\nWelcome.\n\n## Who it is for\n\nAnyone.\n")
        self.write("appendix/bibliography.md", "# Works\n\n```{bibliography}\nefron2004\n```\n")
        for name, text in chapters.items():
            self.chapter(name, text)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def chapter(self, name, text):
        front = FRONT_MATTER if "{code-cell}" in text else ""
        self.write(f"chapters/{name}.md", f"{front}# Chapter {name}\n\n{text}\n")

    def change_contents(self, change):
        toc = yaml.safe_load((self.root / "_toc.yml").read_text())
        change(toc["parts"])
        self.write("_toc.yml", yaml.dump(toc))

    def add_pages(self, *pages):
        self.change_contents(lambda parts: parts[1]["chapters"].extend({"file": p} for p in pages))

    def html(self, name):
        return (self.site / "chapters" / f"{name}.html").read_text(encoding="utf-8")

    def make(self, target="html", **variables):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("BOOK_", "MAKE"))}
        return subprocess.run(
            [
                *["make", "--old-file=setup", target],
                f"--file={ROOT / 'Makefile'}",
                f"BIN={Path(sys.executable).parent}",
            ],
            cwd=self.root,
            env={**inherited, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def build(self, target="html", **variables):
        done = self.make(target, **variables)
        assert done.returncode == 0, done.stdout
        return done.stdout


@pytest.fixture(scope="session")
def small_book(tmp_path_factory):
    return lambda **chapters: SmallBook(tmp_path_factory.mktemp("book"), **chapters)
