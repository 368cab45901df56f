"""Questions, answer boxes, folded proofs and deeper sections, on the site and in the PDF."""

import shutil
import subprocess
from pathlib import Path

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tests.site.test_pages import CLIPPED_FORMULAS, PHONE, open_proofs
from tools.browser import bad_maths, visit

pytestmark = pytest.mark.xdist_group("questions")

EXAMPLE = Path(__file__).parents[2] / "examples" / "own-set" / "exercises"


@pytest.fixture(scope="module")
def book(small_book):
    book = small_book(one=Path(__file__).with_name("questions.md").read_text(encoding="utf-8"))
    shutil.copytree(EXAMPLE, book.root / "exercises")
    book.add_pages("exercises/week-one")
    book.write("slides/talk.md", "# A talk\n\n:::{notes} 1\nSpoken words.\n:::\n")
    book.write("index.md", "# Start\n\nThere is [a lecture](slides/talk.md).\n")
    book.build()
    return book


@pytest.fixture
def chapter(book, page):
    visit(page, book.site / "chapters" / "one.html")
    return page


def reply(box):
    return box.locator("[role=status] > :visible")


def test_a_number_by_keyboard(chapter):
    box = chapter.locator("#q-ppv")
    expect(box).to_contain_text("Question 1.1")
    assert "flagged_ill / " not in chapter.content(), "the cell's code gives the answer away"
    box.get_by_role("textbox", name="Your answer").focus()
    for typed, said in [("90%", "& a < b."), ("0.3", "rounded too far"), ("1/3", "Correct.")]:
        expect(box.get_by_text("Of 270 people")).to_be_hidden()
        chapter.keyboard.press("ControlOrMeta+A")
        chapter.keyboard.type(f"{typed}\n")
        expect(reply(box)).to_contain_text(said)
    expect(box.get_by_text("Of 270 people")).to_be_visible()
    assert bad_maths(chapter) == []


def test_a_choice_by_keyboard(chapter):
    box = chapter.locator("#q-double")
    box.get_by_role("button", name="It stays").press("Space")
    expect(reply(box)).to_have_text("More rows dilute each.")
    chapter.keyboard.press("Tab")
    chapter.keyboard.press("Enter")
    expect(reply(box)).to_have_text("Correct.")
    expect(box.get_by_role("button", pressed=True)).to_have_text("It halves")


def test_a_reply_goes_when_its_box_changes_and_what_was_right_stays_done(chapter):
    number, choice = chapter.locator("#q-ppv"), chapter.locator("#q-double")
    number.get_by_role("textbox").press_sequentially("1/3\n")
    expect(reply(number)).to_have_text("Correct.")
    chapter.keyboard.type("0")
    expect(reply(number)).to_have_count(0)
    chapter.keyboard.press("Enter")
    for name in ["It halves", "It doubles"]:
        choice.get_by_role("button", name=name).click()
    expect(reply(choice)).to_have_text("It is a mean.")
    expect(chapter.locator(".book-tally")).to_contain_text("2 of 2")
    chapter.reload()
    expect(chapter.locator(".book-tally")).to_contain_text("2 of 2")
    expect(number.get_by_role("textbox")).to_have_value("1/3")


def test_a_folded_proofs_wide_formulas_scroll_on_a_phone(book, page):
    page.set_viewport_size(PHONE)
    visit(page, book.site / "chapters" / "one.html")
    open_proofs(page)
    assert page.evaluate(CLIPPED_FORMULAS) == []
    expect(page.locator(".book-proof mjx-container.book-scrolls")).to_have_count(2)


def test_a_reader_may_give_up(chapter):
    chapter.locator("#q-ppv").get_by_text("Show the answer").press("Enter")
    expect(chapter.get_by_text("Of 270 people")).to_be_visible()


def test_answered_questions_suit_a_phone_and_a_screen_reader(chapter):
    chapter.set_viewport_size({"width": 320, "height": 700})
    chapter.get_by_role("textbox", name="Your answer").fill("0.9")
    for name in ["Check", "It halves"]:
        chapter.get_by_role("button", name=name).click()
    for control in chapter.locator(".pe-form :is(input, button)").all():
        place = control.bounding_box()
        assert place["x"] + place["width"] <= 320
        assert place["height"] >= 40, "too small for a finger"
    chapter.evaluate(AXE_SCRIPT)
    assert (
        chapter.evaluate("async () => (await axe.run('.question', {preload: false})).violations")
        == []
    )


def test_exercises_have_boxes_and_the_browser_remembers(book, page):
    visit(page, book.site / "exercises" / "week-one.html")
    article, box = page.locator("article.bd-article"), page.get_by_role("textbox", name="precision")
    assert "Not answered yet" not in article.inner_text()
    expect(article).to_contain_text('In the notebook, check("mse") marks mse.')
    for typed, said, tally in [("0.6", "sensitivity", "0 of 1"), ("3/4", "Correct.", "1 of 1")]:
        box.fill(typed)
        box.press("Enter")
        page.reload()
        expect(box).to_have_value(typed)
        expect(reply(article)).to_contain_text(said)
        expect(page.locator(".book-tally")).to_contain_text(tally)
    page.get_by_role("button", name="Forget my answers").click()
    expect(box).to_have_value("")
    expect(reply(article)).to_have_count(0)


def test_questions_work_where_storage_is_forbidden(book, page):
    page.add_init_script(
        """for (const use of ["getItem", "setItem"]) {
          const allowed = Storage.prototype[use];
          Storage.prototype[use] = function (key, value) {
            if (key.startsWith("prederr:")) throw new DOMException("forbidden");
            return allowed.call(this, key, value);
          };
        }"""
    )
    visit(page, book.site / "chapters" / "one.html")
    page.get_by_role("button", name="It halves").click()
    expect(page.locator(".book-tally")).to_contain_text("1 of 2")


def test_only_a_long_proof_folds_and_a_link_or_printing_opens_it(chapter):
    long = chapter.get_by_text("Take the cases one at a time")
    expect(chapter.get_by_text("Count them.")).to_be_visible()
    expect(long).to_be_hidden()
    chapter.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(long).to_be_visible()
    chapter.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(long).to_be_hidden()
    chapter.get_by_role("link", name="(1.1)").click()
    expect(long).to_be_visible()


def test_a_deeper_section_offers_a_way_past_its_subsections(chapter):
    assert "(going deeper)" not in chapter.locator("article.bd-article").inner_text()
    expect(chapter.locator(".book-deeper")).to_contain_text("Going deeper Skip to")
    chapter.locator(".book-deeper").get_by_role("link").click()
    expect(chapter.locator(":target > h2")).to_contain_text("Back on the road")


@pytest.mark.skipif(
    not (shutil.which("latexmk") and shutil.which("pdftotext")),
    reason="the test of the PDF needs LaTeX and Poppler: see docs/building.md",
)
def test_the_pdf_has_whole_proofs_and_answers_at_the_back(book):
    book.build("pdf")
    pdf = book.root / "_build" / "latex" / "prediction-error.pdf"
    text = " ".join(subprocess.check_output(["pdftotext", "-layout", pdf, "-"], text=True).split())
    front, _, back = text.rpartition("Question 1.1 (page")
    for words in [
        "Question 1.2",
        "(b) It halves",
        "a patient reader",
        "(going deeper)",
        "is on page",
    ]:
        assert words in front
    assert "Of 270 people" not in front
    assert "Of 270 people" in back
    assert "(b) The optimism is" in back
    assert "??" not in text
    assert "Show the answer" not in text
    assert "There is a lecture." in front
    assert "Spoken words" not in text
