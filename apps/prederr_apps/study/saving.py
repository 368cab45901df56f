"""Write a study's files whole or not at all, and never over its inputs."""

import os
from collections.abc import Iterable
from pathlib import Path


def check_report(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"The report is a web page, so its name must end in .html: {path}")
    check_place(path)


def check_place(path: Path, inputs: Iterable[Path] = ()) -> None:
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give the report another name.")
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise ValueError(f"There is no folder {path.parent} that the report can be written in.")
    if path.exists() and any(map(path.samefile, inputs)):
        raise ValueError(
            f"{path} is an input, and would be replaced. Give the report another name."
        )


def write(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(text.encode())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
