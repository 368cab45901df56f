"""Marking on the page, in Chromium."""

import contextlib
import json
import zipfile

import pytest
from playwright.sync_api import sync_playwright

from tests.course.cohort import WEEK_TWO, dump, second_week, table
from tools.browser import launch

ESSAY, PLOT = "1. A threshold", "2. The two groups: plot"


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture
def marker(playwright, out):
    """Opens the marking page in a new marker's browser. Any error or request fails the test."""
    faults = []

    def open_page(context=None):
        page = (context or browser.new_context(viewport={"width": 1280, "height": 800})).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda r: r.url.startswith(("file:", "data:", "blob:")) or faults.append(r)
        )
        page.goto((out / "written.html").as_uri())
        return page

    try:
        browser = launch(playwright)
    except FileNotFoundError as missing:
        pytest.skip(f"browser tests need Chromium, and {missing}")
    with contextlib.closing(browser):
        yield open_page
    assert not faults


def save(page, path):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save marks").press("Enter")
    assert download.value.suggested_filename == "marks-week-two.csv"
    download.value.save_as(path)
    return path


def left(page):
    return int(page.locator("output").text_content())


def work(id):
    """Each answer carries its author's ID, which is all that the markers go by."""
    answer = {} if id % 3 else {"answer": "sensitivity = 0.1"}
    return dump(second_week(written=f"Answer {id}.", plot=f"drawn = 'Answer {id}.'", **answer))


def deserved(id, question):
    return id % 21 / 10 if question == ESSAY else id % 5 / 2


def test_two_markers_each_mark_half_of_a_class(run, out, tmp_path, marker):
    names = {id: f"Name{chr(97 + id % 26)}{'x' * (id // 126)}, Sam" for id in range(100, 130)}
    names[110] = names[111] = "Li, Wei"
    unreadable, replaced = 103, 111
    roster = tmp_path / "class.csv"
    lines = [f'"{name}",{id},u{id}' for id, name in (names | {130: "Absent, Al"}).items()]
    roster.write_text("\n".join(["Student,ID,SIS Login ID", *lines]))
    download = {
        f"{name.replace(', ', '').lower()}_{id}_{9000 + id}_week-two.ipynb": (
            b"{" if id == unreadable else work(999 if id == replaced else id)
        )
        for id, name in names.items()
    }
    run(download, WEEK_TWO, roster=roster)
    assert "Whose is Wei Li.ipynb?" in run({"Wei Li.ipynb": work(replaced)}, WEEK_TWO)
    run({f"{replaced}.ipynb": work(replaced)}, WEEK_TWO, regrade=True)

    sheets = []
    for half in [range(15), range(15, 29)]:
        page = marker()
        assert left(page) == 58
        for section, question in zip(page.locator("section").all(), [ESSAY, PLOT], strict=True):
            section.locator("input").nth(half[0]).focus()
            for _ in half:
                shown = page.locator("form:focus-within .answer").text_content()
                id = int(shown.partition("Answer ")[2][:3])
                page.keyboard.insert_text(f"{deserved(id, question):g}")
                page.keyboard.press("Tab")
                page.keyboard.insert_text(f'-1, "é"; for {id}')
                page.keyboard.press("Enter")
        page.close()
        page = marker(page.context)
        assert left(page) == 58 - 2 * len(half)
        sheets.append(save(page, tmp_path / f"marker{len(sheets)}.csv"))
    assert list(table(sheets[0])[0]) == list(table(out / "marks.csv")[0])

    said = run(download, WEEK_TWO, marks=sheets)
    assert "29 of 30 students have a total" in said and "Handed in nothing: Absent, Al" in said
    totals = {id: bool(id % 3) + deserved(id, ESSAY) + deserved(id, PLOT) for id in names}
    del totals[unreadable]
    imported = {int(x["ID"]): float(x["week-two"]) for x in table(out / "canvas.csv")[1:]}
    assert imported == pytest.approx(totals)
    with zipfile.ZipFile(out / "canvas-feedback.zip") as archive:
        assert len(archive.namelist()) == 30
        for name in archive.namelist():
            id, upload = map(int, name.split("_")[1:3])
            feedback = json.loads(archive.read(name))["cells"][0]["source"]
            assert upload == 9000 + id
            if id == unreadable:
                assert "has no mark" in feedback and "; for" not in feedback
            else:
                assert f"Total: {totals[id]:g} of 5" in feedback and f"Answer {id}." in feedback
                assert f"written answer: {deserved(id, ESSAY):g} of 2" in feedback
                assert feedback.count(f">-1, &#34;é&#34;; for {id}<") == 2
    assert left(marker()) == 0


def test_the_page_runs_our_script_alone_and_saves_no_slip(run, out, tmp_path, marker):
    long = "</textarea></form><script>window.ran = 1</script>" + "\n\nMore." * 40
    files = {f"{name}.ipynb": dump(second_week(written=long, plot="")) for name in ["=ada", "bob"]}
    run(files, WEEK_TWO)
    page = marker()
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))"
    )
    assert page.evaluate("window.ran") is None

    page.locator("input").first.focus()
    page.keyboard.type("1,5\n3")
    for shown in [page.locator("form:focus-within h3"), page.get_by_text("One point for each")]:
        assert shown.evaluate(  # it is on the screen, and nothing lies over it
            "e => { const box = e.getBoundingClientRect();"
            " return document.elementFromPoint(box.x + 2, box.y + 2) === e }"
        )
    assert left(page) == 3
    page.get_by_role("button").click()
    assert page.evaluate("document.activeElement.validationMessage") == "Give 0 to 2."
    page.locator("input").nth(1).fill("2")
    run(files, WEEK_TWO, marks=[save(page, tmp_path / "first.csv")])
    assert [line[ESSAY] for line in table(out / "grades.csv")] == ["1.5", "2"]

    # What the browser has kept is never shown beside another answer.
    page.locator("input").nth(3).fill("1")
    run({"bob.ipynb": work(1)}, WEEK_TWO, regrade=True)
    page.reload()
    assert [box.input_value() for box in page.locator("input").all()] == ["1.5", "2", "", ""]
    assert {line["mark"] for line in table(save(page, tmp_path / "second.csv"))} == {""}
