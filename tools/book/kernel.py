"""Run the pages, side by side. Every change that the book makes to myst-nb is here."""

import json
import os
import re
import tempfile
from typing import Any

import joblib
import psutil
from jupyter_client.manager import KernelManager
from markdown_it.tree import SyntaxTreeNode
from myst_nb import sphinx_
from myst_nb.core import execute
from myst_nb.core.execute import inline
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from .questions import render_question
from .slides import computed

# A page's many small matrix products run far slower on several threads when the cores are busy.
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
PROFILE = {"InlineBackend": {"figure_formats": ["retina"]}, "HistoryManager": {"enabled": False}}


class PatientKernel(inline.ModifiedNotebookClient):
    """A connection to a kernel on a busy machine.

    nbclient gives a kernel a minute to start, and a finished cell four seconds to deliver its
    output, which it then drops without an error. Here both get as long as the cell itself.
    """

    sockets = tempfile.TemporaryDirectory()

    def __init__(self, *arguments: Any, timeout: int, **options: Any) -> None:
        limits = dict.fromkeys(["timeout", "startup_timeout", "iopub_timeout"], timeout)
        super().__init__(*arguments, raise_on_iopub_timeout=True, **limits, **options)
        # myst-nb's own way to join what a cell prints leaves some lines twice in its notebook.
        self.coalesce_streams = True
        # Solutions run where their exercises do, beside the data.
        place = self.resources["metadata"]
        place["path"] = re.sub(r"\bsolutions$", "exercises", place["path"])

    def create_kernel_manager(self) -> KernelManager:
        manager = super().create_kernel_manager()
        if os.name == "posix":  # private files: kernels that start together can race for a port
            manager.transport, manager.ip = "ipc", f"{self.sockets.name}/{os.getpid()}"
        return manager


def shown(outputs: list[NotebookNode]) -> list[Any]:
    return [output.get("data", {}).get("text/plain", output.get("ename")) for output in outputs]


class PageRun(inline.NotebookClientInline):
    """A page's run, which ends by working out each number of its sentences again.

    A notebook does the same in its last cell, and would report any difference as its reader's.
    """

    app: Sphinx

    def start_client(self) -> None:
        self.numbers: list[tuple[str, list[Any]]] = []
        super().start_client()
        self.run = self._client.eval_expression
        computed.before_first_cell(self.app.env, self.run)

    def eval_variable(self, name: str) -> list[NotebookNode]:
        outputs = self.run(name)
        self.numbers.append((name, shown(outputs)))
        return outputs

    def finalise_client(self) -> None:
        for expression, before in self.numbers:
            after = shown(self.run(expression))
            if after != before:
                self.logger.warning(
                    f"{expression} is {before} where it stands but {after} after the last cell, "
                    "where a notebook works it out again. Give its variables names of their own."
                )
        computed.after_last_cell(self.app.env, self.run)
        seconds = sum(psutil.Process(self._client.km.provisioner.pid).cpu_times()[:4])
        self.logger.info(f"{self.app.env.docname}: {seconds:.1f} CPU seconds")


class Renderer(sphinx_.SphinxNbRenderer):
    def render_nb_cell_code(self, token: SyntaxTreeNode) -> None:
        """Draw a cell or its question, and say in the HTML which cell that came from."""
        before = len(self.current_node)
        if not render_question(self, token):
            super().render_nb_cell_code(token)
        label = token.meta["metadata"].get("mystnb", {}).get("figure", {}).get("name")
        computed.after_figure(self.sphinx_env, self.nb_client.run, label)
        for node in self.current_node[before:]:
            node["classes"] += ["book-cell", f"cell-{token.meta['index']}"]


def share_out(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Sphinx gives each worker a run of pages. Spread the slow ones, the chapters, among them."""
    docnames.sort(key=lambda page: page.rpartition("/")[::-1])
    # This extension numbers the chapters after all are read. It is safe, but does not say so.
    app.extensions["sphinx_multitoc_numbering"].parallel_read_safe = True


def setup(app: Sphinx) -> None:
    # The kernels get a profile of their own, so that nobody's start-up files change the book.
    profile = app.doctreedir.parent / "ipython/profile_default"
    profile.mkdir(parents=True, exist_ok=True)
    (profile / "ipython_kernel_config.json").write_text(json.dumps(PROFILE))
    os.environ.update(ONE_THREAD, IPYTHONDIR=str(profile.parent))
    os.environ.pop("MPLBACKEND", None)  # with any other backend a page would show no figures

    app.parallel = int(os.environ.get("BOOK_JOBS") or min(joblib.cpu_count(), 4))
    app.connect("env-before-read-docs", share_out)

    inline.ModifiedNotebookClient = PatientKernel
    PageRun.app = app
    execute.NotebookClientInline = PageRun
    sphinx_.SphinxNbRenderer = Renderer
