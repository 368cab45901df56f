"""A clean Python environment, and a student at the JupyterLab in it."""

import contextlib
import os
import re
import secrets
import subprocess
import sys
import time

from playwright.sync_api import expect

PATIENCE = 120_000  # milliseconds
RAW = r"\{eval\}|:::|\$\$|prf:|f\"\{|\*\*|\]\(|\\frac|\\hat|<a |<span|[\ue000-\ue002]"


def clean_environment(home):
    """The variables of a new environment, with Jupyter's settings of its own."""
    subprocess.run([sys.executable, "-m", "venv", home / "env"], check=True)
    foreign = ("JUPYTER", "VIRTUAL", "PYTHON", "BOOK_", "MPLBACKEND")
    variables = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
    variables["PATH"] = f"{home / 'env' / 'bin'}{os.pathsep}{os.environ['PATH']}"
    for name in ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]:
        variables[name] = str(home / name.lower())
    return variables


@contextlib.contextmanager
def serving(command, folder, variables):
    """Start JupyterLab, and give a function from a path on its server to the full address."""
    token, log = secrets.token_hex(), folder.parent / "lab.log"
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    with log.open("w") as output:
        server = subprocess.Popen(
            [*command, *options],
            cwd=folder,
            env={**variables, "JUPYTER_TOKEN": token},
            stderr=output,
        )
    try:
        while not (address := re.search(r"http://127\.0\.0\.1:[1-9]\d*", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        yield lambda path: f"{address[0]}/{path}?reset&token={token}"
    finally:
        server.terminate()
        server.wait()


def open_notebook(page, address):
    page.set_default_timeout(PATIENCE)
    page.goto(address)
    expect(page.locator(".jp-StatusBar-Widget")).to_contain_text("| Idle", timeout=PATIENCE)
    return page.locator(".jp-NotebookPanel:visible")


def choose(page, menu, command):
    page.get_by_role("menuitem", name=menu, exact=True).click()
    page.locator(f".lm-Menu-item[data-command='{command}']").click()


def run_all(page, notebook):
    """Run every cell, and wait until the last shows something."""
    last = notebook.locator(".jp-CodeCell").last
    choose(page, "Edit", "editmenu:clear-all")
    expect(notebook.locator(".jp-OutputArea-child")).to_have_count(0, timeout=PATIENCE)
    choose(page, "Run", "runmenu:run-all")
    expect(last.locator(".jp-OutputArea-child").first).to_be_attached(timeout=PATIENCE)
    expect(notebook.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)


def save(page):
    """Wait for this save. An autosave that is already under way holds an older notebook."""
    with page.expect_request(lambda r: r.method == "PUT" and "/api/contents/" in r.url) as saving:
        choose(page, "File", "docmanager:save")
    assert saving.value.response().ok


def raw_markup(text_cells):
    """Whatever markup a reader would see in the text."""
    prose = text_cells.evaluate_all(
        """cells => cells.map(cell => {
          const copy = cell.cloneNode(true);
          copy.querySelectorAll("pre, code, mjx-container").forEach(code => code.remove());
          return copy.textContent;
        })"""
    )
    assert prose
    return re.findall(f".{{0,40}}(?:{RAW}).{{0,40}}", " ".join(prose))
