"""How a deck borrows from the chapters, and what happens when they change."""

import re
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from playwright.sync_api import expect

from tests.site.test_decks import FAULTS, present
from tools.book.slides.redraw import reshape
from tools.browser import bad_maths

pytestmark = pytest.mark.xdist_group("slides")

DECK = """\
# A lecture

:::{notes} 1
Begin.
:::

## A slider

:::{take} one#fig-heights
:at: 3
:::

:::{notes} 2
Half is {from}`one: f"{half:.0%}"`, after {from}`one: f"{next(runs)}"` run.
:::

## A question

:::{take} one#q-double
:::

:::{notes} 1.5
Vote.
:::

## A theorem, and a drawing

:::{take} one#thm-half
:::

```{draw} one
plt.plot([0, half])
plt.show()
```

:::{notes} 1
This slide is too full.
:::

## From another chapter

:::{take} two#eq-other
:formula:
:::

:::{notes} 1
End.
:::
"""
COUNTER = "```{code-cell} ipython3\nruns = iter([1, 2])\n```\n"


@pytest.fixture(scope="module")
def book(small_book):
    texts = [
        Path(__file__).with_name(name).read_text("utf-8") for name in ["sample.md", "questions.md"]
    ]
    book = small_book(one="\n".join([*texts, COUNTER]), two="$$\nx = 2\n$$ (eq-other)")
    book.write("slides/talk.md", DECK)
    book.log = book.build()
    return book


@pytest.fixture
def deck(book, page):
    present(page, book.site / "slides" / "talk.html")
    return page


def test_a_chapter_runs_once_and_lends_its_numbers(book, deck):
    assert len(re.findall(r"chapters/one: \S+ CPU seconds", book.log)) == 1
    notes = deck.locator("aside.notes").nth(1)
    expect(notes).to_contain_text("Minutes 1 to 3")
    expect(notes).to_contain_text("Half is 50%, after 1 run.")
    expect(deck.locator(".statement")).to_contain_text("The share is 50%")
    assert bad_maths(deck) == []


def test_a_lecture_by_keyboard(deck):
    frame, answer = deck.locator(".pe-frames img:visible"), deck.locator(".later")
    deck.keyboard.press("ArrowRight")
    expect(frame).to_have_attribute("data-value", "3")
    deck.keyboard.press("ArrowDown")
    expect(frame).to_have_attribute("data-value", "2")
    deck.get_by_role("slider").click()  # and the keys still change the slide
    deck.keyboard.press("ArrowRight")
    expect(deck.get_by_text("It halves", exact=True)).to_be_visible()
    expect(answer).to_be_hidden()
    deck.keyboard.press("Space")
    expect(answer).to_have_text(re.compile(r"^\s*\(b\) The optimism is"))
    expect(answer).to_be_visible()


def test_the_speaker_sees_the_notes_with_the_hints(deck):
    deck.evaluate("Reveal.slide(2)")
    with deck.expect_popup() as opened:
        deck.keyboard.press("s")
    notes = opened.value.locator(".speaker-controls-notes")
    expect(notes).to_contain_text(
        re.compile(r"Vote\.\s+If they say \(a\): More rows"), timeout=60_000
    )


def test_a_slider_moves_in_the_speakers_window_and_the_audiences_alike(deck):
    deck.evaluate("Reveal.slide(1)")
    with deck.expect_popup() as opened:
        deck.keyboard.press("s")
    speaker = opened.value
    expect(speaker.locator(".speaker-controls-notes")).to_contain_text("Half is", timeout=60_000)
    preview = speaker.frame_locator("#current-slide iframe")
    seen, previewed = (window.locator(".pe-frames img:visible") for window in (deck, preview))
    speaker.keyboard.press("ArrowDown")
    expect(seen).to_have_attribute("data-value", "2")
    preview.get_by_role("slider").fill("0")
    expect(seen).to_have_attribute("data-value", "1")
    deck.keyboard.press("ArrowUp")
    expect(previewed).to_have_attribute("data-value", "2")


@pytest.mark.parametrize("target", [".pe-frames", ".pe-slider label > span >> nth=0"])
def test_the_lecture_goes_on_after_a_click(deck, target):
    deck.keyboard.press("ArrowRight")
    deck.locator(target).click()
    deck.keyboard.press("ArrowRight")
    expect(deck.get_by_text("It halves", exact=True)).to_be_visible()
    expect(deck.locator(".picture a")).to_have_count(0)


def test_a_chapters_figure_is_drawn_again_in_the_slides_shape(deck):
    shape = deck.locator(".pe-frames img").first.evaluate("i => i.naturalWidth / i.naturalHeight")
    assert shape == pytest.approx(2.25, abs=0.01)


@pytest.mark.parametrize("size", [(6.4, 3.3), (6.4, 4.6), (4.4, 4.2)])
def test_a_legend_can_be_read_from_the_back_of_the_room(size):
    figure = Figure(figsize=size)
    figure.subplots().plot([0, 1], label="fit")
    (label,) = figure.legend(fontsize=9.5).get_texts()
    pixels_per_inch = 510 / reshape(figure).get_figheight()  # under a headline of one line
    assert label.get_fontsize() / 72 * pixels_per_inch > 23


def test_a_deck_leads_back_to_the_book(deck):
    deck.get_by_role("link", name="Back to the book").click()
    expect(deck.locator("article.bd-article h1")).to_contain_text("Start")


def test_it_prints_a_page_a_slide_and_one_for_each_answer(deck, page):
    deck.get_by_role("link", name="Print view", exact=True).click()
    expect(page.locator(".pdf-page")).to_have_count(6, timeout=60_000)
    page.emulate_media(media="print")
    expect(page.locator(".pe-frames img:visible")).to_have_attribute("data-value", "3")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 6


def test_a_slide_that_is_too_full_is_noticed(deck):
    assert deck.evaluate(FAULTS) == ["4. A theorem, and a drawing: the figure is squeezed"]
    deck.evaluate("document.querySelector('.ask').style.fontSize = '90px'")
    assert "3. A question: div overflows" in deck.evaluate(FAULTS)


def test_what_has_gone_fails_the_build_but_a_chapter_left_out_does_not(book):
    book.change_contents(lambda parts: parts[0]["chapters"].pop())
    changes = {"q-double": "q-gone", "half:.0%": "whole", ":at: 3": ":at: 4", "two#": "tow#"}
    broken = re.sub("|".join(changes), lambda found: changes[found[0]], DECK)
    book.write("slides/broken.md", broken + "\n## No notes\n")
    done = book.make()

    assert done.returncode
    warnings = re.findall(r".*WARNING.*", done.stdout)
    assert all("slides/broken.md" in warning for warning in warnings)
    for words in ["no label q-gone", "NameError", "stops at 4", "no such chapter", "needs {notes}"]:
        assert any(words in warning for warning in warnings)
    html = (book.site / "slides" / "talk.html").read_text(encoding="utf-8")
    assert "A question" in html
    assert "From another chapter" not in html
