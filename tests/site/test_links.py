"""Links know their chapter's number and their passage, and outlive a chapter that is left out."""

import re
from urllib.parse import unquote, urldefrag, urljoin, urlsplit

import pytest
from bs4 import BeautifulSoup

pytestmark = pytest.mark.xdist_group("links")

ONE = """
See [Chapter #](three.md), [the theorem](two.md#thm-half), {prf:ref}`thm-half`, {eq}`eq-half` and
[Chapter #](two.md). It is about [trade-offs](three.md) and [halves](two.md).
"""
TWO = """
:::{prf:theorem} Half (cited)
:label: thm-half
$$
x = 1/2
$$ (eq-half)
:::
"""
THREE = "A trade-off comes later.\n\nHere a **tradeoff** is defined."
GLOSSARY = """# Glossary

trade-off (bargain)
: A swap. [Chapter #](../chapters/three.md)

half
: One in two. [Chapter #](../chapters/two.md#thm-half)
"""


def article(book, page):
    html = (book.site / f"{page}.html").read_text(encoding="utf-8")
    return BeautifulSoup(html, "html.parser").select_one("article.bd-article")


@pytest.fixture(scope="module")
def book(small_book):
    book = small_book(one=ONE, two=TWO, three=THREE)
    book.write("appendix/glossary.md", GLOSSARY)
    book.add_pages("appendix/glossary")
    book.build()
    return book


def test_a_term_and_its_entry_lead_to_the_passage(book):
    three = article(book, "chapters/three")
    for link in [
        article(book, "chapters/one").find("a", string="trade-offs"),
        article(book, "appendix/glossary").find("a", string="Chapter 3"),
    ]:
        assert "is defined" in three.find(id=link["href"].split("three.html#")[1]).parent.get_text()


def test_a_title_has_one_pair_of_brackets(book):
    assert "Theorem 2.1 (Half, cited)" in " ".join(article(book, "chapters/two").get_text().split())


def test_a_chapter_can_be_left_out(book):
    assert "See Chapter 3, the theorem, Theorem 2.1" in article(book, "chapters/one").get_text()
    book.change_contents(lambda parts: parts[0]["chapters"].pop(1))
    book.build()
    one = article(book, "chapters/one")
    assert "See Chapter 2, the theorem, a result in “Chapter two”, a result in" in one.get_text()
    assert "Chapter “Chapter two”" in one.get_text()
    assert not one.select("a[href*='two']")
    assert not list(book.site.rglob("*two*")), "a rebuild must not go on publishing it"


def test_every_link_of_the_site_leads_somewhere(site):
    pages = {file.as_uri(): file.read_text(encoding="utf-8") for file in site.rglob("*.html")}
    dead = set()
    for address, html in pages.items():
        if "/_static/" in address:
            continue
        for href in set(re.findall(r'<a [^>]*href="(?!https?:)([^"]+)"', html)):
            file, anchor = urldefrag(urljoin(address, href))
            exists = (site / unquote(urlsplit(file).path)).is_file()
            if not exists or (anchor and f'id="{unquote(anchor)}"' not in pages[file]):
                dead.add(f"{address.removeprefix(site.as_uri())}: {href}")
    assert sorted(dead) == []


def test_each_function_and_class_of_the_reference_leads_to_its_source(site):
    page = BeautifulSoup((site / "appendix" / "library.html").read_text("utf-8"), "html.parser")
    entries = page.select("dl.py:is(.function, .class) > dt[id]")
    assert len(entries) > 40
    for entry in entries:
        link = entry.select_one("a:has(.viewcode-link)")
        assert link, entry["id"]
        file, anchor = link["href"].split("#")
        source = (site / "appendix" / file).read_text(encoding="utf-8")
        start = re.sub(r"<[^>]*>", "", source.split(f'id="{anchor}">')[1][:3000]).lstrip()
        assert re.match(rf"(@.*\n)*(def|class) {entry['id'].split('.')[-1]}\b", start), entry["id"]
