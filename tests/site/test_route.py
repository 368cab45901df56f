"""A reader follows the short course on a phone, and the first page remembers how far."""

import re
from pathlib import Path

import nbformat
import pytest
from nbformat import v4
from playwright.sync_api import expect

from tests.site.test_edition import read, text_of
from tests.site.test_pages import PHONE
from tools.browser import visit

pytestmark = pytest.mark.xdist_group("route")

INDEX = """# Start

(short-course)=
## The short course

| Step | The question | Minutes |
|---|---|---|
| [One](chapters/one.md) | Why? | 5 |
| [Three](chapters/three.md) | How? | 5 |
"""
CORE = "\n## End of the core\n\nOn the short course, do {}. Then rest.\n"
CHECKS = """from prederr.course import Exercise, Value

exercises = [Exercise(name, Value(name, 2.0)) for name in ["first", "extra", "part_a", "part_b"]]
"""
SET = [
    "# Exercises: One",
    "## 1. A start",
    "first = ...",
    "## 2. An extra",
    "extra = ...",
    "## 3. Two parts\n\n**(a)** Do this.",
    "part_a = ...",
    "**(b)** Do that.",
    "part_b = ...",
]


@pytest.fixture(scope="module")
def book(small_book):
    asking = Path(__file__).with_name("questions.md").read_text(encoding="utf-8")
    core = CORE.format("[exercises](../exercises/one.ipynb) 1 and 3(a)")
    one = asking.replace("\n## A side road", f"{core}\n## A side road")
    book = small_book(one=one, two="Optional.", three=CORE.format("exercise 1"))
    cells = [v4.new_code_cell(s) if s.endswith("...") else v4.new_markdown_cell(s) for s in SET]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python", "language": "python"}}
    book.write(
        "exercises/one.ipynb", nbformat.writes(v4.new_notebook(cells=cells, metadata=metadata))
    )
    book.write("exercises/checks/one.py", CHECKS)
    book.write("solutions/one.md", "\n\n".join(text for text in SET if text.startswith("#")))
    book.write("index.md", INDEX)
    book.add_pages("exercises/one", "solutions/one")
    book.build()
    return book


@pytest.fixture
def start(book, page):
    page.set_viewport_size(PHONE)
    visit(page, book.site / "index.html")
    return page


def answer(page, name, typed):
    page.get_by_role("textbox", name=name).fill(typed)
    page.keyboard.press("Enter")


def offer(page):
    return page.locator(".book-resume > :visible")


def go_on(page):
    """Press the page's last button, and wait for the next page's scripts."""
    with page.expect_navigation():
        page.locator(".book-last a, .book-resume a:visible").click()


def test_each_page_gives_its_step_its_task_and_the_way_on(start):
    expect(offer(start)).to_have_text("Start at step 1, Chapter one")
    go_on(start)
    expect(start.locator("#route")).to_contain_text("step 1 of 2. Read as far as End of the core")
    go_on(start)
    expect(start.locator(".book-route")).to_have_text(
        [
            re.compile("step 1 of 2. Do only exercise 1 and exercise 3.a., then go on to step 2"),
            "Short course: do this exercise, then go on to exercise 3(a).",
            "Short course: do part (a), then go on to step 2, Chapter three.",
        ]
    )
    go_on(start)
    expect(start.locator("#route")).to_contain_text("step 2 of 2")
    go_on(start)
    expect(offer(start)).to_contain_text("You have reached the end")
    expect(start.locator(".book-progress")).to_have_text(
        ["→ Reading: 0 of 1 right", "→ Exercises: 0 of 2 right", "✓ Reading"]
    )


def test_a_reader_who_jumped_to_the_last_step_is_offered_what_they_skipped(book, start):
    visit(start, book.site / "chapters" / "three.html")
    go_on(start)
    expect(offer(start)).to_have_text("Start at step 1, Chapter one")


def test_the_first_page_shows_what_is_done_and_resumes_there(book, start):
    go_on(start)
    start.get_by_role("button", name="It halves").click()  # which is beyond the core
    answer(start, "Your answer", "0.9")
    start.go_back()
    expect(start.locator(".book-progress")).to_have_text(["Reading: 0 of 1 right"])
    go_on(start)
    answer(start, "Your answer", "1/3")
    start.go_back()
    expect(offer(start)).to_have_text("Resume at the exercises of step 1")
    go_on(start)
    for name in ["first", "extra", "part_b"]:
        answer(start, name, "2")
    start.go_back()
    done = ["✓ Reading: 1 of 1 right", "Exercises: 1 of 2 right"]
    expect(start.locator(".book-progress")).to_have_text(done)
    go_on(start)
    answer(start, "part_a", "2")
    visit(start, book.site / "index.html")
    expect(offer(start)).to_have_text("Resume at step 2, Chapter three")

    visit(start, book.site / "exercises" / "one.html")
    with start.expect_navigation():
        start.get_by_role("button", name="Forget my answers").click()
    visit(start, book.site / "index.html")
    expect(offer(start)).to_have_text("Resume at the exercises of step 1")


def test_an_exercise_and_its_solution_lead_to_each_other(book, page):
    visit(page, book.site / "exercises" / "one.html")
    for name, folder in [("Solution to", "solutions"), ("Back to", "exercises")]:
        page.get_by_role("link", name=f"{name} exercise 2").click()
        page.wait_for_url(f"**/{folder}/one.html#*")
        expect(page.locator(":target > h2")).to_contain_text("2. An extra")


def test_the_notebooks_have_the_same_route(book):
    chapter, exercises = (
        text_of(read(book.root / f"_build/notebooks/01-{kind}-one.ipynb"))
        for kind in ["chapter", "exercises"]
    )
    assert re.search(r"step 1 of 2.*\[the exercises of step 1\]\(01-exercises-one.ipynb\)", chapter)
    assert re.search(r"step 1 of 2.*\[exercise 3\(a\)\]\(#route-3\)", exercises)
    assert re.search(
        r'## 3. Two parts\n\n<a id="route-3".*do part \(a\).*\(03-chapter-three.ipynb\)', exercises
    )
    assert exercises.count("Short course") == 3


def test_a_step_that_names_no_exercise_or_a_missing_one_fails_the_build(book):
    book.chapter("three", "No core.")
    book.chapter("one", CORE.format("exercises 1 and 9"))
    done = book.make()
    assert done.returncode
    assert "asks for an exercise 9" in done.stdout
    assert "must name its exercises" in done.stdout


def test_the_books_own_course_leads_through_eight_steps_to_its_end(site, page):
    page.set_viewport_size(PHONE)
    visit(page, site / "index.html")
    for step in range(1, 9):
        for _ in ["chapter", "exercises"]:
            go_on(page)
            expect(page.locator("#route")).to_contain_text(f"step {step} of 8")
    go_on(page)
    expect(offer(page)).to_contain_text("You have reached the end")
