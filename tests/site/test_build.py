"""A fault fails the build, every time, and a rebuild runs the pages whose inputs changed."""

import re
from pathlib import Path

import pytest
import yaml

from tools.book.addresses import Addresses, git, web_address

pytestmark = pytest.mark.xdist_group("build")

ROOT = Path(__file__).resolve().parents[2]


def cell(code):
    return f"```{{code-cell}} ipython3\n{code}\n```\n"


# The kernel's thread that sends output is held up, as on a machine with no core to spare.
LATE = """import sys, time
import matplotlib.pyplot as plt
plt.plot()
sys.stdout.flush_timeout = sys.stderr.flush_timeout = 0
get_ipython().kernel.iopub_thread.schedule(lambda: time.sleep(8))"""

FAULTS = {
    "failing cell": (cell("1 / 0"), "ZeroDivisionError"),
    "warning": (cell("import warnings; warnings.warn('take care')"), "stderr"),
    "broken link": ("[gone](gone.md)", "gone.md"),
    "broken theorem reference": ("{prf:ref}`thm-gone`", "thm-gone"),
    "typed number": ("[Chapter 1](warning.md)", "write # in place"),
    "wrong year": ("[Efron (1999)](../appendix/bibliography.md#efron2004)", "the year 2004"),
    "failing eval": (cell("x = 1") + "{eval}`y`", "NameError"),
    "reused name": (cell("x = 1") + "{eval}`x`\n\n" + cell("x = 2"), "after the last cell"),
    "figure without words": (cell("import matplotlib.pyplot as plt; plt.plot();"), "alt text"),
    # It is noticed only if it is lost neither to a slow kernel nor to the user's backend.
    "late figure without words": (cell(LATE), "alt text"),
}


def page_of(fault):
    return fault.replace(" ", "-")


@pytest.fixture(scope="module")
def faulty(small_book):
    """A book with a chapter for each fault, which is enough pages to be read in parallel."""
    book = small_book(**{page_of(fault): text for fault, (text, _) in FAULTS.items()})
    book.attempts = [book.make(BOOK_JOBS="2", MPLBACKEND="Agg") for _ in range(2)]
    return book


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_every_build(faulty, fault):
    for done in faulty.attempts:
        assert done.returncode != 0, done.stdout
        assert "doing serial" not in done.stdout
        warnings = re.split(r"(?m)^(?=.*(?:WARNING|ERROR): )", done.stdout)[1:]
        own = [text for text in warnings if f"chapters/{page_of(fault)}.md" in text.split("\n")[0]]
        assert any(FAULTS[fault][1] in text for text in own), done.stdout


def test_the_build_passes_once_the_faults_are_mended(faulty):
    for fault in FAULTS:
        faulty.chapter(page_of(fault), cell("1 / 2") if fault == "failing cell" else "Fine.")
    faulty.build()


def test_an_edit_that_breaks_another_page_fails_the_build(small_book):
    book = small_book(one="[a claim](two.md#claim)", two="(claim)=\n## Here")
    book.build()
    book.chapter("two", "## Here")
    done = book.make()
    assert done.returncode != 0
    assert "claim" in done.stdout


def test_pages_run_again_when_and_only_when_their_inputs_change(small_book):
    read = cell("print(*(open(f).read() for f in ['../lib/a.py', '../exercises/data/b.csv']))")
    book = small_book(one=read, two=cell("print('first')"))

    def pages_run():
        return set(re.findall(r"chapters/(\w+): \S+ CPU seconds", book.build()))

    book.write("lib/a.py", "red")
    book.write("exercises/data/b.csv", "apple")
    assert pages_run() == {"one", "two"}
    book.chapter("two", cell("print('second')"))
    assert pages_run() == {"two"}
    book.write("lib/a.py", "green")
    book.build()
    assert "green apple" in book.html("one")
    book.write("exercises/data/b.csv", "pear")
    book.build()
    assert "green pear" in book.html("one")
    book.write("exercises/checks/c.py", "")
    assert pages_run() == {"one", "two"}


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("https://github.com/owner/book.git", "https://github.com/owner/book"),
        ("https://github.com/owner/my.book/", "https://github.com/owner/my.book"),
        ("git@github.com:owner/book.git", "https://github.com/owner/book"),
        ("ssh://git@gitlab.com/owner/book", "https://gitlab.com/owner/book"),
        ("https://user:token@github.com/owner/book", "https://github.com/owner/book"),
        ("/home/owner/book", None),
        ("", None),
    ],
)
def test_web_address(remote, address):
    assert web_address(remote) == address


def workflow_steps():
    workflow = yaml.safe_load((ROOT / ".github/workflows/book.yml").read_text())
    return [step for job in workflow["jobs"].values() for step in job["steps"]]


def test_ci_tests_notebooks_with_the_library_of_its_own_commit(monkeypatch, tmp_path):
    (step,) = [step for step in workflow_steps() if step.get("run") == ".ci/run"]
    monkeypatch.delenv("BOOK_SITE_URL", raising=False)
    for name, value in step["env"].items():
        monkeypatch.setenv(name, value)
    for command in ["init", "remote add origin https://github.com/owner/book"]:
        git(tmp_path, *command.split())
    assert Addresses.find(tmp_path).requirement("x.whl") == "./x.whl"


def test_the_workflows_actions_run_on_node_24():
    """The least versions whose action.yml, or whose release notes, say so."""
    least = {"checkout": 5, "setup-python": 6, "configure-pages": 6, "deploy-pages": 5}
    least |= {"upload-artifact": 7, "download-artifact": 7, "upload-pages-artifact": 5}
    for step in filter(lambda step: "uses" in step, workflow_steps()):
        action, version = step["uses"].removeprefix("actions/").split("@v")
        assert int(version) >= least[action]
