"""The grader's end of the line to one kernel."""

import base64
import re
import secrets
import time
from collections.abc import Mapping
from threading import Event
from typing import Any, Literal

import zmq
from jupyter_client.session import Session as Messages

from prederr.course.errors import CourseError
from prederr.course.probe import MAX_CHARACTERS
from prederr_apps.grading.launchers import Launcher
from prederr_apps.grading.limits import Limits, Meter, OutOfTime, Stopped, out_of_memory

Trouble = Literal["", "name", "machine", "other"]
"""What a request ran into: an undefined name, a missing package or file, or any other error."""


class Session:
    """A new kernel, with `files` in its folder. Once a method raises `Stopped`, close it."""

    def __init__(self, launcher: Launcher, files: Mapping[str, bytes], cancelled: Event) -> None:
        self.launcher, self.limits, self.cancelled = launcher, launcher.limits, cancelled
        self.trouble: Trouble = ""
        self.drawn = False
        key = secrets.token_hex()
        self.messages = Messages(key=key.encode(), username="grader")
        # A context of its own has let go of the address by the time it is closed.
        self.context = zmq.Context()
        self.socket = self.context.socket(zmq.DEALER)
        self.socket.maxmsgsize, self.socket.rcvhwm = 3 * MAX_CHARACTERS, 4
        try:
            self.socket.bind(launcher.address)
            launcher.start(
                {
                    "door": self.socket.getsockopt_string(zmq.LAST_ENDPOINT),
                    "key": key,
                    "memory": self.limits.memory,
                    "files": {
                        name: base64.b64encode(data).decode() for name, data in files.items()
                    },
                }
            )
            self._request("kernel_info_request", {}, limits=Limits(120, self.limits.gigabytes))
        except BaseException as error:
            self.close()
            if isinstance(error, Stopped):
                raise CourseError(f"A kernel did not start: {launcher.complaint()}") from None
            raise

    def close(self) -> None:
        self.launcher.stop()
        self.context.destroy(linger=0)

    def _wait(self, event: int, meter: Meter) -> None:
        while not self.cancelled.is_set():
            if time.monotonic() > self.limits.deadline:
                raise OutOfTime
            if self.socket.poll(200, event):
                return
            meter.read(self.launcher.processes())
        raise KeyboardInterrupt

    def _request(
        self, kind: str, content: dict, data: bytes | None = None, limits: Limits | None = None
    ) -> dict[str, Any]:
        meter = Meter(limits or self.limits)
        frames = self.messages.serialize(self.messages.msg(kind, content))
        self._wait(zmq.POLLOUT, meter)
        try:
            self.socket.send_multipart([*frames, *([data] if data else [])], zmq.DONTWAIT)
        except zmq.Again:
            raise Stopped("ended the kernel") from None
        self._wait(zmq.POLLIN, meter)
        try:
            _, reply = self.messages.feed_identities(self.socket.recv_multipart())
            content = dict(self.messages.deserialize(reply)["content"])
        except Exception:
            raise Stopped("broke the kernel") from None
        if content.get("trouble") == "memory":
            raise out_of_memory(self.limits)  # what it took may still be held
        self.trouble = content.get("trouble", "")
        return content

    def run(self, code: str) -> str | None:
        """Run some code, and return its error if it raises one."""
        settings = {"silent": False, "allow_stdin": False, "stop_on_error": False}
        reply = self._request("execute_request", {"code": code, **settings})
        self.drawn = bool(reply.get("drawn"))
        if reply.get("status") == "ok":
            return None
        error = f"{reply.get('ename')}: {reply.get('evalue')}"[:300]
        return re.sub(r" ?\(\d+\.py, line \d+\)", "", error)  # the kernel's name for the code

    def figures(self, wanted: bool) -> list[str]:
        """Close the figures that have been drawn. If they are wanted, give them in base 64."""
        drawn, self.drawn = self.drawn, False
        reply = self._request("prederr_request", {"figures": wanted}) if drawn else {}
        pictures = reply.get("pictures")
        return list(map(str, pictures)) if isinstance(pictures, list) else []

    def ask(self, name: str, arguments: bytes | None, forbidden: Mapping[str, str]) -> str:
        """`probe.ask`, in the kernel."""
        content = {"name": name, "forbidden": dict(forbidden)}
        return str(self._request("prederr_request", content, arguments).get("text"))
