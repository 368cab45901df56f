"""Every lecture, opened from disk with no network, on a projector of 1280 by 720."""

import re
from pathlib import Path

import pytest

from tools.browser import bad_maths, visit

ROOT = Path(__file__).resolve().parents[2]
DECKS = sorted(path.stem for path in (ROOT / "slides").glob("*.md"))

# Show each slide in turn, and say what a member of the audience would find wrong with it.
FAULTS = """async () => {
  const faults = [];
  for (const [place, slide] of Reveal.getSlides().entries()) {
    Reveal.slide(place, 0, Infinity);
    const stage = slide.querySelector(".stage");
    const fault = (what) => faults.push(`${place + 1}. ${stage.firstChild.textContent}: ${what}`);
    await Promise.all([...stage.querySelectorAll("img")].map((image) => image.decode()));
    await document.fonts.ready;
    for (const part of stage.querySelectorAll("*:not(mjx-math *, mjx-assistive-mml *)")) {
      const { right, bottom, top, left, width } = part.getBoundingClientRect();
      const outside = left < 40 || top < 20 || right > 1240 || bottom > 684;
      const clipped = part.matches("pre") && part.scrollWidth > part.clientWidth;
      if (width > 0 && !part.matches("mjx-assistive-mml") && (outside || clipped)) {
        fault(`${part.localName} overflows`);
        break;
      }
    }
    if (stage.querySelector(".picture")?.offsetHeight < 400) fault("the figure is squeezed");
  }
  return faults;
}"""


def present(page, file):
    page.set_viewport_size({"width": 1280, "height": 720})
    visit(page, file)
    page.wait_for_function("Reveal.isReady()")


@pytest.mark.parametrize("deck", DECKS)
def test_deck(site, page, deck, subtests):
    present(page, site / "slides" / f"{deck}.html")
    with subtests.test("nothing overflows"):
        assert page.evaluate(FAULTS) == []
    with subtests.test("maths and markup"):
        assert bad_maths(page) == []
        text = page.locator(".slides").evaluate(
            """slides => {
              const copy = slides.cloneNode(true);
              copy.querySelectorAll("style").forEach(style => style.remove());
              return copy.textContent;
            }"""
        )
        assert re.findall(r".{0,30}(?:\{(?:from|take|eval)\}|:::|\$\$|\$\\|\bnan\b)", text) == []
    with subtests.test("50 minutes, and a question at least every 15"):
        slides = page.eval_on_selector_all(
            ".slides > section",
            "all => all.map(s => [+s.dataset.timing, !!s.querySelector('.ask')])",
        )
        clock, asked = 0, [0]
        for seconds, asks in slides:
            asked += [clock] * asks
            clock += seconds / 60
        if (ROOT / "slides" / f"{deck}.md").read_text("utf-8").count("\n## ") == len(slides) - 1:
            assert 45 <= clock <= 50  # unless some are left out with their chapter
            assert max(b - a for a, b in zip(asked, [*asked[1:], clock], strict=True)) <= 15


def test_the_instructors_page_links_to_each_deck(site):
    html = (site / "appendix" / "instructors.html").read_text(encoding="utf-8")
    assert sorted(set(re.findall(r'href="\.\./slides/([\w-]+)\.html"', html))) == DECKS
    assert len(DECKS) >= 7
