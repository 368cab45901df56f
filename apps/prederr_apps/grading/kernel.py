"""The Jupyter kernel in which a submission runs."""

import base64
import json
import os
import random
import runpy
import sys
import types
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from matplotlib.figure import Figure
from traitlets.config import Config

import prederr.course.probe
from prederr_apps.authoring.worked import MAX_FIGURES, as_pictures, take_figures
from prederr_apps.grading import stand_ins

# A private copy, so that a notebook which patches ``prederr`` does not patch this.
_ask = runpy.run_path(prederr.course.probe.__file__)["ask"]


def _trouble(error: BaseException) -> str:
    """The kind of an error, as `session.Trouble` has them."""
    if isinstance(error, MemoryError):
        return "memory"
    if isinstance(error, NameError):
        return "name"
    in_library = isinstance(error, AttributeError) and isinstance(error.obj, types.ModuleType)
    return "machine" if in_library or isinstance(error, ImportError | OSError) else "other"


class Kernel(IPythonKernel):
    """IPython's kernel, which shows nothing, installs nothing and keeps its figures."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.shell_handlers["prederr_request"] = self.answer
        self.figures: list[Any] = []
        self.trouble = ""
        shell: Any = self.shell
        shell.ask_exit = sys.exit  # so `exit()` ends its statement, and no more
        shell.display_formatter.format = lambda *_, **__: ({}, {})
        shell.events.register("post_run_cell", lambda result: self.note(result.error_in_exec))
        plt.show = lambda *_, **__: self.keep(take_figures())  # pyplot sets attributes on it
        savefig = Figure.savefig

        def save(figure: Figure, *arguments: Any, **options: Any) -> None:
            self.keep([figure])  # a script may close it without ever showing it
            savefig(figure, *arguments, **options)

        Figure.savefig = save  # type: ignore[method-assign, assignment]
        stand_ins.forgive(shell)

    def note(self, error: BaseException | None) -> None:
        self.trouble = "" if error is None else _trouble(error)

    def keep(self, figures: list[Figure]) -> None:
        self.figures = list(dict.fromkeys([*self.figures, *figures]))[:MAX_FIGURES]

    async def do_execute(self, *arguments: Any, **options: Any) -> dict[str, Any]:
        reply = await super().do_execute(*arguments, **options)
        return reply | {"trouble": self.trouble, "drawn": bool(self.figures or plt.get_fignums())}

    def answer(self, stream: Any, identity: Any, request: dict[str, Any]) -> None:
        """Report an answer, or close the figures and give them if they are wanted."""
        content, namespace = request["content"], self.shell.user_ns  # type: ignore[union-attr]
        reply: dict[str, Any] = {}
        if "figures" in content:
            self.keep(take_figures())
            reply["pictures"] = as_pictures(self.figures) if content["figures"] else []
            self.figures = []
        else:
            name, forbidden = content["name"], content["forbidden"]
            arguments = bytes(request["buffers"][0]) if request["buffers"] else None
            self.trouble, before = "" if name in namespace else "name", self.figures
            try:
                reply["text"] = _ask(namespace, name, arguments, forbidden, self.note)
            except BaseException as error:
                reply["text"] = json.dumps({"error": f"raised {type(error).__name__}"})
            reply["trouble"], self.figures = self.trouble, before
        self.session.send(stream, "prederr_reply", reply, request, identity)  # type: ignore[union-attr]


def _make_repeatable() -> None:
    """Seed the generators that a notebook leaves unseeded, so that marks never vary."""
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    np.random.bit_generator.randbits = random.Random(0).getrandbits  # type: ignore[attr-defined]


def serve(order: dict[str, Any]) -> None:
    """Lay out the working folder, and serve the grader that is listening at ``order["door"]``."""

    class App(IPKernelApp):
        def parse_command_line(self, argv: object = None) -> None:
            """There is none, and making its parser is a sixth of the time that starting takes."""

        def init_sockets(self) -> None:
            super().init_sockets()
            # The kernel calls out, so the sandbox needs no folder that it can write and we read.
            self.shell_socket.connect(order["door"])

    home = Path.home()
    (home / "exercises").mkdir()
    os.chdir(home / "exercises")
    for name, content in order["files"].items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(base64.b64decode(content))
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        for limit in [resource.RLIMIT_DATA, resource.RLIMIT_FSIZE]:
            resource.setrlimit(limit, (order["memory"], order["memory"]))
        Path("/proc/self/oom_score_adj").write_text("1000")
    prederr.course.checker = lambda *_, **__: lambda *_, **__: None
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.xmode = "Minimal"
    config.Session.key = order["key"].encode()
    config.IPKernelApp.connection_file = str(home / "kernel.json")
    if os.name == "posix":
        config.IPKernelApp.transport, config.IPKernelApp.ip = "ipc", str(home / "kernel")
        config.IPKernelApp.parent_handle = os.getppid()  # never outlive the grader
    app = App.instance(config=config, kernel_class=Kernel, capture_fd_output=False)
    app.initialize([])
    stand_ins.find_data(app.shell, order["files"])
    _make_repeatable()
    # Nobody listens to the kernel's output, so it is dropped. That of its child processes is too.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    app.start()


if __name__ == "__main__":
    serve(json.load(sys.stdin))
