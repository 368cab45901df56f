"""Write files whole, and without ever losing what a person has changed."""

import contextlib
import hashlib
import io
import itertools
import json
import os
import secrets
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

STATE = ".prederr"


def write_all(files: Mapping[Path, bytes]) -> None:
    """Write files, in order. None is replaced until there is room on the disk for them all."""
    partials = {path: path.with_name(f".{secrets.token_hex(8)}.partial") for path in files}
    try:
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            partials[path].write_bytes(data)
        for path, partial in partials.items():
            os.replace(partial, path)
    finally:
        for partial in partials.values():
            partial.unlink(missing_ok=True)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """A zip that is the same for the same files. Scripts in it can be run."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the mode counts
            member.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def give_to_owner(out: Path, folder: Path) -> None:
    """Give the results that root wrote in a container to whoever owns the mounted folder."""
    out, owner = out.resolve(), folder.stat()
    for path in [*out.parents, out, *out.rglob("*")]:
        if folder in path.parents:
            with contextlib.suppress(OSError):  # not every kind of mount has owners
                os.lchown(path, owner.st_uid, owner.st_gid)


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def publish(out: Path, files: Mapping[str, bytes], merged: Collection[str] = ()) -> dict[str, Path]:
    """Write the files. An edited one is first copied to ``NAME.edited.csv``: say where each went.

    That is not done for those in `merged`, whose edits the new file holds. Untouched files of an
    earlier run that this one does not write are removed, so that nothing stale is uploaded.
    """
    record = out / STATE / "written.json"
    # The hash of each file as it was written. Format 2 kept a list, which `in` reads too.
    ours = json.loads(record.read_bytes()) if record.exists() else {}
    names = [
        name for name in {*ours, *files} if (out / name).resolve().is_relative_to(out.resolve())
    ]
    there = {name: (out / name).read_bytes() for name in names if (out / name).is_file()}
    kept: dict[str, Path] = {}
    for name, data in there.items():
        if (
            data != files.get(name)
            and checksum(data) not in ours.get(name, [])
            and name not in merged
        ):
            stem, suffix = os.path.splitext(name)
            spares = (out / f"{stem}.edited{n or ''}{suffix}" for n in itertools.count())
            kept[name] = next(p for p in spares if not p.exists() or p.read_bytes() == data)
    hashes = {name: checksum(data) for name, data in files.items()}
    write_all(
        {path: there[name] for name, path in kept.items()}
        | {record: json.dumps(hashes).encode()}
        | {out / name: data for name, data in files.items() if data != there.get(name)}
    )
    for name in there.keys() - files.keys():
        (out / name).unlink()
    return kept
