"""Three ways to start a kernel: as a plain process, as another user, or inside bubblewrap."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import psutil

import prederr
import prederr_apps
from prederr.course.errors import CourseError
from prederr.course.sets import BOOK_BANK, BOOK_CHECKS
from prederr_apps.grading.forkserver import WRITABLE
from prederr_apps.grading.limits import Limits

PACKAGES = [Path(file).resolve().parent for file in (prederr.__file__, prederr_apps.__file__)]
LIBRARIES = [
    Path(folder)
    for folder in sys.path
    if Path(folder).name in ("site-packages", "dist-packages") and os.path.isdir(folder)
]
BOOK_ANSWERS = [folder for folder in [BOOK_CHECKS, BOOK_BANK] if folder.exists()]
"""What no submission may read, though it is installed with the library."""
_WAYS_OUT = """\
Submissions are other people's code, so nothing was run. You can:
- on Linux, install bubblewrap (sudo apt install bubblewrap) and allow it user namespaces;
- on Windows, grade inside WSL 2;
- on macOS or Windows, use the container command in docs/grading.md;
- pass --no-sandbox here, which lets every submission do whatever you can."""


def _environment(home: Path) -> dict[str, str]:
    """All that a kernel is told. Nothing of the instructor's environment is passed on."""
    one = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"]
    return dict.fromkeys([*one, "PYTHONUTF8", "PIP_NO_INDEX"], "1") | {
        "HOME": str(home),
        "USER": "student",
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "PYTHONPATH": os.pathsep.join(map(str, [*(p.parent for p in PACKAGES), *LIBRARIES])),
        "PYTHONHASHSEED": "0",
        "PYTHONBREAKPOINT": "0",
        "MPLBACKEND": "agg",
    }


def _mounts(door: Path, private: Sequence[Path], limits: Limits) -> list[str]:
    """Show the system's programs and Python's libraries, read-only, and nothing else."""
    interpreter = Path(sys.executable).resolve().parents[1]
    prefixes = ["/", "/usr", "/usr/local", sys.base_prefix, str(interpreter), sys.prefix]
    shown = [Path(prefix, name) for prefix in prefixes for name in ["bin", "lib", "lib64"]]
    shown += [Path(sys.prefix, "pyvenv.cfg"), *LIBRARIES, *PACKAGES]
    shown += map(Path, ["/etc/ld.so.cache", "/etc/alternatives", "/usr/share/zoneinfo"])
    shown = [path for path in dict.fromkeys(shown) if path.exists()]
    shown = [path for path in shown if not any(other in path.parents for other in shown)]
    # The folders above a library that is installed in /tmp must not be writable.
    sealed = sorted({Path(*path.parts[:3]) for path in shown if path.is_relative_to("/tmp")})
    usage = subprocess.run(["bwrap", "--help"], capture_output=True, text=True).stdout
    size = ["--size", limits.memory // 4] if "--size" in usage else []

    options: list[Any] = ["--proc", "/proc", "--dev", "/dev", "--ro-bind", door, "/door"]
    for folder in WRITABLE:
        options += [*size, "--tmpfs", folder]
    for folder_above in sealed:
        options += ["--tmpfs", folder_above]
    for path in shown:
        options += ["--ro-bind", path, path]
        for secret in [secret.resolve() for secret in private if secret.exists()]:
            if secret.is_relative_to(path.resolve()):
                inside = path / secret.relative_to(path.resolve())
                cover = ["--tmpfs"] if secret.is_dir() else ["--ro-bind", os.devnull]
                options += [*cover, inside]
                sealed.append(inside)
    for sealed_path in [*sealed, "/dev", "/"]:
        options += ["--remount-ro", sealed_path]
    return list(map(str, options))


class Launcher:
    """Runs one kernel at a time as a plain process, which can read the `private` paths too."""

    def __init__(self, limits: Limits, private: Sequence[Path] = ()) -> None:
        self.limits = limits
        too_deep = os.name == "posix" and len(tempfile.gettempdir()) > 55  # for a socket's path
        self.folder = Path(tempfile.mkdtemp(prefix="prederr-", dir="/tmp" if too_deep else None))
        self.process: subprocess.Popen | None = None
        self.log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115

    @property
    def address(self) -> str:
        """Where the grader listens for the kernel."""
        return f"ipc://{self.folder}/socket" if os.name == "posix" else "tcp://127.0.0.1:*"

    def _spawn(self, command: list[str], stdin: Any, stdout: Any, **settings: Any) -> None:
        # In a session of its own, so that Ctrl-C is never taken for a student's accident.
        settings |= {"stdin": stdin, "stdout": stdout, "bufsize": 0, "start_new_session": True}
        self.log.seek(0)
        self.log.truncate()
        self.process = subprocess.Popen(command, stderr=self.log, **settings)

    def _account(self, home: Path) -> dict[str, Any]:
        """What makes a process run as another user than the grader's."""
        return {}

    def start(self, order: dict[str, Any]) -> None:
        """Start a kernel with the order that `kernel.serve` takes."""
        home = Path(tempfile.mkdtemp(dir=self.folder))
        environment = _environment(home) | dict.fromkeys(["TMPDIR", "USERPROFILE"], str(home))
        if os.name == "nt":
            environment |= {name: os.environ[name] for name in ["SYSTEMROOT", "PATH"]}
        # Without this list of fonts, each kernel would spend seconds making its own.
        for fonts in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
            Path(shutil.copyfile(fonts, home / fonts.name)).chmod(0o644)
        environment["MPLCONFIGDIR"] = str(home)
        account = self._account(home)
        command = [sys.executable, "-m", "prederr_apps.grading.kernel"]
        with tempfile.TemporaryFile() as given:
            given.write(json.dumps(order).encode())
            given.seek(0)
            self._spawn(command, given, subprocess.DEVNULL, env=environment, cwd=home, **account)

    def processes(self) -> list[psutil.Process]:
        """The kernel and its descendants."""
        with contextlib.suppress(psutil.NoSuchProcess):
            if self.process and self.process.poll() is None:
                first = psutil.Process(self.process.pid)
                return [first, *first.children(recursive=True)]
        return []

    def stop(self) -> None:
        """End the kernel and whatever it started."""
        for process in Launcher.processes(self):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        if self.process:
            self.process.communicate()
        self.process = None

    def complaint(self) -> str:
        """The end of what a kernel or sandbox said as it failed to start."""
        self.log.seek(0)
        return self.log.read(100_000).decode(errors="replace")[-1000:].strip()

    def close(self) -> None:
        Launcher.stop(self)
        self.log.close()
        shutil.rmtree(self.folder, ignore_errors=True)


class OtherUser(Launcher):
    """In a container, runs each kernel as a user of its own, who cannot read `private`."""

    _users = itertools.count(20_000)

    def __init__(self, limits: Limits, private: Sequence[Path]) -> None:
        if os.name != "posix" or os.geteuid() != 0:
            raise CourseError(
                "--container must be run as root, in a container. See docs/grading.md."
            )
        for path in [*private, *BOOK_ANSWERS]:
            # A folder that is still to be made is as open as the nearest one above it.
            there = next(p for p in [path.resolve(), *path.resolve().parents] if p.exists())
            look = ["test", "-x" if there.is_dir() else "-r", str(there)]
            if not subprocess.run(look, **self._as(next(self._users))).returncode:
                raise CourseError(
                    f"Submissions could read {path}, so nothing was run. "
                    "It must be under a folder that only root can enter, such as /root."
                )
        super().__init__(limits)
        self.folder.chmod(0o711)

    @staticmethod
    def _as(user: int) -> dict[str, Any]:
        return {"user": user, "group": user, "extra_groups": [], "umask": 0o077}

    def _account(self, home: Path) -> dict[str, Any]:
        user = next(self._users)
        (self.folder / "socket").chmod(0o600)
        for path in [home, self.folder / "socket"]:
            os.chown(path, user, user)
        return self._as(user)


class Sandbox(Launcher):
    """Runs one kernel at a time inside bubblewrap, where the paths in `private` cannot be seen."""

    def __init__(self, limits: Limits, private: Sequence[Path]) -> None:
        bwrap = shutil.which("bwrap") if sys.platform == "linux" else None
        if not bwrap:
            raise CourseError(f"No sandbox can start: bubblewrap is not installed.\n{_WAYS_OUT}")
        super().__init__(limits)
        self.command = [
            *[bwrap, "--unshare-all", "--unshare-user", "--uid", "1000", "--gid", "1000"],
            *["--cap-drop", "ALL", "--as-pid-1", "--hostname", "grader", "--chdir", "/"],
            *_mounts(self.folder, [*private, *BOOK_ANSWERS], limits),
            *[sys.executable, "-m", "prederr_apps.grading.forkserver"],
        ]
        self.state = "starting"
        self._open()

    def _open(self) -> None:
        environment = _environment(Path("/tmp/home"))
        self._spawn(self.command, subprocess.PIPE, subprocess.PIPE, env=environment)

    def _ready(self) -> bool:
        return bool(self.process and self.process.stdout and self.process.stdout.read(1))

    def _nudge(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            if self.process and self.process.stdin:
                self.process.stdin.write(b".")

    def start(self, order: dict[str, Any]) -> None:
        if self.state != "clean" and not self._ready():
            Launcher.stop(self)
            self._open()
            if not self._ready():
                raise CourseError(f"No sandbox can start: {self.complaint()}\n{_WAYS_OUT}")
        order = order | {"door": "ipc:///door/socket"}
        (self.folder / "order.json").write_text(json.dumps(order))
        self._nudge()
        self._ready()
        self.state = "running"

    def processes(self) -> list[psutil.Process]:
        return super().processes()[2:]  # after bubblewrap and the fork server

    def stop(self) -> None:
        if self.state == "running":
            self._nudge()
            # Until it is gone, the old kernel could pick up the next one's requests.
            self.state = "clean" if self._ready() else "starting"
