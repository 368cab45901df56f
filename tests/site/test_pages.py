"""Every built page, opened from disk with no network, as any reader would meet it."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

from tools.browser import bad_maths, visit

HEAVIEST = 3_250_000  # bytes, of all that a page loads
PHONE = {"width": 390, "height": 800}

# Whatever sticks out of the window, unless it is inside a box that scrolls.
OVERFLOWING = """() => [...document.querySelectorAll("main *:not(svg *, mjx-assistive-mml *)")]
  .filter(element => {
    if (element.getBoundingClientRect().right <= innerWidth + 1) return false;
    if (!element.checkVisibility({visibilityProperty: true})) return false;
    for (let box = element.parentElement; box && !box.matches("article, main"); ) {
      if (["auto", "scroll"].includes(getComputedStyle(box).overflowX)) return false;
      box = box.parentElement;
    }
    return true;
  }).map(element => element.outerHTML.slice(0, 120))"""

UNMARKED_COLUMNS = """() => [...document.querySelectorAll("article.bd-article table")]
  .map(table => table.parentElement)
  .filter(box => box.scrollWidth > box.clientWidth + 1)
  .filter(box => !getComputedStyle(box, "::before").content.includes("Scroll"))
  .map(box => box.textContent.slice(0, 80))"""

LONE_PUNCTUATION = """() => [...document.querySelectorAll("article.bd-article span.math")]
  .filter(maths => maths.checkVisibility() && /^[.,;:)]/.test(maths.nextSibling?.data ?? ""))
  .filter(maths => {
    const mark = new Range();
    mark.setStart(maths.nextSibling, 0);
    mark.setEnd(maths.nextSibling, 1);
    return mark.getBoundingClientRect().left < maths.getBoundingClientRect().right - 2;
  }).map(maths => maths.textContent)"""

SERIOUS_VIOLATIONS = """async options => {
  const settings = {resultTypes: ["violations"], preload: false, ...options};
  const found = await axe.run("article.bd-article", settings);
  return found.violations
    .filter(rule => ["serious", "critical"].includes(rule.impact))
    .flatMap(rule => rule.nodes.map(node => `${rule.id}: ${node.html.slice(0, 160)}`));
}"""

FIGURES = """images => images.map(image => ({
  alt: image.alt,
  caption: image.closest("figure")?.querySelector(".caption-text")?.textContent ?? "",
  loaded: image.naturalWidth > 0,
  filter: getComputedStyle(image).filter,
  ground: getComputedStyle(image).backgroundColor,
}))"""


# A formula that runs out of its column, with no way to scroll it.
CLIPPED_FORMULAS = """() => [...document.querySelectorAll("article.bd-article mjx-container")]
  .filter(formula => formula.checkVisibility() && !formula.closest("table"))
  .filter(formula => {
    const edge = formula.closest(".admonition, section").getBoundingClientRect().right + 1;
    const scrolls = getComputedStyle(formula).overflowX === "auto";
    return (scrolls ? formula : formula.firstChild).getBoundingClientRect().right > edge;
  }).map(formula => formula.textContent)"""


def open_proofs(page):
    for proof in page.locator(".book-proof > summary").all():
        proof.click()
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


def check_text(page):
    assert bad_maths(page) == []
    prose = page.locator("article.bd-article").evaluate(
        """article => {
          const copy = article.cloneNode(true);
          copy.querySelectorAll("pre, code, .math, style, .py").forEach(e => e.remove());
          return copy.textContent;
        }"""
    )
    leftovers = r"np\.(?:float|int)\d+\(|\{(?:eval|prf:\w+|cite\S*)\}|\$\$|\$\\|:::"
    assert re.findall(f".{{0,40}}(?:{leftovers}).{{0,40}}", prose) == []
    everything = page.locator("article.bd-article").text_content()
    assert re.findall(r".{0,40}(?:(?<![\w.])[-−]0\.0+(?!\d)|\(cited\)\)).{0,40}", everything) == []


def check_buttons(page, name):
    folder = name.split("/")[0]
    if folder in ("chapters", "exercises", "solutions"):
        links = set(page.locator(".book-actions a").all_inner_texts())
        assert {"Download the notebook"} | {"Exercises", "Solutions"} - {folder.title()} <= links
    if folder in ("exercises", "solutions"):
        numbered = page.locator("article.bd-article h2", has_text=re.compile(r"^\d+\. "))
        expect(page.get_by_role("link", name="to exercise")).to_have_count(numbered.count())
        text = page.locator("article.bd-article").text_content()
        assert not re.search(
            r"# ?(BEGIN |END )?SOLUTION|Double-click here|eplace each \.\.\.", text
        )


def check_figures(page):
    for figure in page.eval_on_selector_all("article.bd-article img", FIGURES):
        assert figure["loaded"]
        assert len(figure["alt"].split()) >= 5, "alt text should say what the figure shows"
        assert figure["caption"], figure["alt"]
        assert (figure["filter"], figure["ground"]) == ("none", "rgb(255, 255, 255)")


def check_sliders(page):
    for box in page.locator(".pe-slider").all():
        control, shown = box.get_by_role("slider"), box.locator("img:visible")
        expect(control).to_have_accessible_name(re.compile(r"\S"))
        states, sizes = [], []
        for key in ["Home", "ArrowRight", "End"]:
            control.press(key)
            value = control.get_attribute("aria-valuetext")
            assert value == shown.get_attribute("data-value")
            assert value == box.locator(".pe-value").text_content()
            states.append(shown.get_attribute("src"))
            sizes.append([box.bounding_box()["height"], control.bounding_box()["width"]])
        assert len(set(states)) > 1
        assert sizes[0] == pytest.approx(sizes[1]) == sizes[2]


def test_page(site, page, name, subtests):
    """One visit serves every check, since setting the maths is most of the cost."""
    loaded = set()
    page.on("request", lambda request: loaded.add(urlsplit(request.url)))
    page.set_viewport_size(PHONE)
    visit(page, site / f"{name}.html")
    page.evaluate(AXE_SCRIPT)
    with subtests.test("light"):
        files = {Path(unquote(url.path)) for url in loaded if url.scheme == "file"}
        assert sum(file.stat().st_size for file in files) < HEAVIEST
        if name != "index" and not name.startswith("appendix/"):  # which list pages with maths
            assert any(f.name == "mathjax.js" for f in files) == bool(page.locator(".math").count())
    with subtests.test("buttons"):
        check_buttons(page, name)
    with subtests.test("text"):
        check_text(page)
    with subtests.test("sliders"):
        check_sliders(page)
    with subtests.test("fits a phone"):
        open_proofs(page)
        assert page.evaluate(CLIPPED_FORMULAS) == []
        assert page.evaluate(OVERFLOWING) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert page.evaluate(UNMARKED_COLUMNS) == []
        assert page.evaluate(LONE_PUNCTUATION) == []
    with subtests.test("accessible"):
        stops = page.locator("mjx-container[tabindex='0']")
        assert stops.evaluate_all("all => all.every(box => box.scrollWidth > box.clientWidth)")
        assert page.evaluate(SERIOUS_VIOLATIONS, {}) == []
    page.emulate_media(color_scheme="dark")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    page.evaluate("document.getAnimations().forEach(animation => animation.finish())")
    with subtests.test("figures, in dark mode"):
        check_figures(page)
    with subtests.test("contrast, in dark mode"):
        assert page.evaluate(SERIOUS_VIOLATIONS, {"runOnly": ["color-contrast"]}) == []


def test_phone_menu(site, page):
    page.set_viewport_size(PHONE)
    visit(page, site / "appendix" / "exercises.html")
    page.locator("button.primary-toggle:visible").click()
    page.locator("dialog[open] a[href$='chapters/bias-variance.html']").click()
    expect(page.locator("article.bd-article h1")).to_contain_text("6. ")


def test_a_phones_list_of_sections_closes_on_the_section(site, page):
    page.set_viewport_size(PHONE)
    visit(page, site / "chapters" / "roc-curves.html")
    page.locator("button.secondary-toggle:visible").click()
    page.locator("dialog[open] a", has_text="Summary").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("article.bd-article h2", has_text="Summary")).to_be_in_viewport(
        timeout=60_000
    )


def test_a_phone_can_show_a_figure_with_legible_print(site, page):
    page.set_viewport_size(PHONE)
    visit(page, site / "index.html")
    figure = page.locator("figure").first
    assert figure.locator("img:visible").bounding_box()["width"] == pytest.approx(
        PHONE["width"], abs=1
    )
    figure.get_by_role("button", name="Enlarge").click()
    # A figure is 6.4 inches wide, and its smallest type 9.5 points.
    assert figure.locator("img:visible").bounding_box()["width"] / 6.4 * 9.5 / 72 > 13
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_headers_buttons_show_the_focus(site, page):
    page.set_viewport_size(PHONE)
    visit(page, site / "index.html")
    page.keyboard.press("Tab")
    buttons = page.locator(".bd-header-article button:visible").all()
    assert len(buttons) >= 3
    for button in buttons:
        button.focus()
        expect(button).to_have_css("outline-style", "solid")
        expect(button).to_have_css("outline-width", "3px")


def test_the_book_has_figures_to_play_with(site):
    pages = [page.read_text(encoding="utf-8") for page in (site / "chapters").glob("*.html")]
    assert sum(page.count('class="pe-slider"') for page in pages) >= 8
