"""Hand the built notebooks to a student, in ``notebooks/``, without touching their work.

python -m tools.lab
"""

import contextlib
import hashlib
import json
import subprocess
import sys
from pathlib import Path

import nbformat


def digest(file: Path) -> str:
    """Of a notebook, only the cells count: JupyterLab saves new metadata when it opens one."""
    content = file.read_bytes()
    if file.suffix == ".ipynb":
        with contextlib.suppress(Exception):  # what cannot be read has certainly been changed
            cells = nbformat.reads(content.decode(), as_version=4).cells
            parts = [(cell.source, cell.get("outputs"), cell.get("attachments")) for cell in cells]
            content = json.dumps(parts, sort_keys=True).encode()
    return hashlib.sha256(content).hexdigest()


def deliver(built: Path, folder: Path) -> tuple[list[str], list[str]]:
    """Bring up to date each file that is still as it was delivered.

    Returns the names that were written, and those of changed files that the book has since revised
    or renamed.
    """
    record = folder / ".delivered.json"
    before: dict[str, str] = json.loads(record.read_text()) if record.exists() else {}
    now = {f.relative_to(built).as_posix(): digest(f) for f in built.rglob("*") if f.is_file()}
    written, kept = [], []
    for name in sorted({*before, *now}):
        file = folder / name
        held = digest(file) if file.exists() else None
        if held == now.get(name):
            continue
        if held not in (None, before.get(name)):
            kept += [name] if now.get(name) != before.get(name) else []
        elif name in now:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes((built / name).read_bytes())
            written.append(name)
        else:
            file.unlink()
    record.write_text(json.dumps(now, indent=1))
    return written, kept


def main() -> None:
    folder = Path("notebooks")
    written, kept = deliver(Path("_build/notebooks"), folder)
    for name in kept:
        print(f"Kept your {folder / name}, which the book has since revised or renamed.")
        print("If the book's version is not beside it, rename yours and run again.")
    # JupyterLab lets sliders and questions respond before a run only in a notebook that it trusts.
    if fresh := [name for name in written if name.endswith(".ipynb")]:
        trust = [sys.executable, "-m", "nbformat.sign", *fresh]
        subprocess.run(trust, cwd=folder, check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    main()
