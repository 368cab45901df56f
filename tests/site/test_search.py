"""The search and the glossary lead to the passage that defines a term."""

import re
from functools import cache
from urllib.parse import quote

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tools.browser import bad_maths, visit

pytestmark = pytest.mark.xdist_group("search")

# What people type, and the entry of the glossary that they mean.
OTHER_WAYS = {
    ".632": ".632 estimate",
    "0.632 bootstrap": ".632 estimate",
    "632+": ".632+ estimate",
    "LOOCV": "leave-one-out",
    "leave one out cross validation": "leave-one-out",
    "tradeoff": "bias-variance trade-off",
    "bias–variance tradeoff": "bias-variance trade-off",
    "generalisation error": "generalization error",
    "k-nearest neighbors": "k nearest neighbours",
    "k-NN": "k nearest neighbours",
    "crossvalidation": "cross-validation",
    "k-fold": "cross-validation",
    "over fitting": "overfitting",
    "overfit": "overfitting",
    "what is regularization?": "regularisation",
    "logloss": "cross-entropy",
    "Mallow’s Cp": "Mallows’ Cp",
    "C_p": "Mallows’ Cp",
    "zero-one loss": "0-1 loss",
    "F-1": "F1 score",
    "1-SE rule": "one-standard-error rule",
    "degrees of freedom": "effective degrees of freedom",
    "hyper-parameters": "hyperparameter",
    "AUROC": "AUC",
    "data leakage": "leakage",
}


@cache
def parsed(file):
    return BeautifulSoup(file.read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def glossary(site):
    """Each entry's names, and the address that its link gives."""
    return {
        tuple(filter(None, map(str.strip, re.split(r"[(),]", term.get_text())))): (
            term.find_next_sibling("dd").select("a")[-1]["href"].removeprefix("../")
        )
        for term in parsed(site / "appendix" / "glossary.html").select("article dt")
    }


def letters(text):
    return re.sub(r"\\[a-z]+|[^a-z0-9]", "", text.lower().replace("iz", "is")).removesuffix("s")


def test_each_entry_leads_to_a_passage_that_names_it(site, glossary):
    assert len(glossary) > 140
    astray = []
    for names, address in glossary.items():
        file, _, anchor = address.partition("#")
        target = parsed(site / file).find(id=anchor) if anchor else None
        text = (
            letters((target if target.get_text() else target.parent).get_text()) if target else ""
        )
        stems = [re.sub(r"(?<=.{4})(ation|t?ing|age|e)$", "", letters(name)) for name in names]
        if not anchor or not any(stem in text for stem in stems):
            astray.append(f"{names[0]}: {address}")
    assert not astray, astray


def test_every_name_and_spelling_finds_its_definition(site, glossary, page):
    addresses = {name: address for names, address in glossary.items() for name in names}
    wanted = [(typed, addresses[term]) for typed, term in OTHER_WAYS.items()]
    for names, address in glossary.items():
        for name in names:
            american = name.replace("isation", "ization").replace("our", "or", "neighbour" in name)
            forms = {name, name.upper(), american, name.replace("-", " "), name.replace(" ", "-")}
            wanted += [(form, address) for form in forms]
    visit(page, site / "search.html")
    found = page.evaluate(
        "all => all.map(([typed]) => search(typed).slice(0, 3).map(hit => hit.href))", wanted
    )
    missed = [
        (*pair, hits) for pair, hits in zip(wanted, found, strict=True) if pair[1] not in hits
    ]
    assert not missed, missed[:10]


def test_a_chapters_subject_finds_the_chapter(site, page):
    visit(page, site / "search.html")
    hits = page.evaluate("search('confidence interval').slice(0, 3).map(hit => hit.href)")
    assert any(hit.startswith("chapters/uncertainty.html") for hit in hits), hits


@pytest.mark.parametrize("width", [390, 1280])
def test_a_hit_opens_at_its_passage(site, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, site / "appendix" / "exercises.html")
    buttons = page.locator(".bd-header-article" if width == 390 else ".bd-sidebar-primary")
    buttons.locator("button.search-button__button:visible").click()
    page.locator("input[name=q]:visible").fill(".632")
    page.keyboard.press("Enter")
    hits = page.locator(".book-search li")
    expect(hits.locator("mjx-math").first).to_be_visible(timeout=60_000)
    assert bad_maths(page) == []
    assert not re.findall(
        r"\\\w+|Show the code|Download the notebook", " ".join(hits.all_inner_texts())
    )
    hits.first.get_by_role("link").click()
    page.wait_for_url("**/chapters/*")
    page.evaluate("MathJax.startup.promise")
    expect(page.locator(":target")).to_contain_text(".632")
    expect(page.locator(":target")).to_be_in_viewport(timeout=60_000)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("cross_validate", "prederr.cross_validate"),
        ("pe.Tuned", "prederr.Tuned"),
        ("Tuned.fit", "prederr.Tuned.fit"),
        ("<b>xyzzy</b> \\(", None),
        ("?!", None),
    ],
)
def test_names_of_the_library_and_nonsense(site, page, typed, first):
    page.goto(f"{(site / 'search.html').as_uri()}?q={quote(typed)}")
    expect(page.locator(".book-search [role=status]")).to_contain_text(f"for “{typed}”")
    hits = page.locator(".book-search li a").all_inner_texts()
    assert first in hits[:3] if first else hits == []
