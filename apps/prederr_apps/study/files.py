"""From a file of any supported kind to a table of cells."""

import gzip
import zipfile
import zlib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pandas as pd

from prederr_apps.study import delimited, workbooks

MOST_MEGABYTES, MOST_WORKBOOK_MEGABYTES = 100, 20


def read(
    path: Path, wanted: Collection[str], sheet: str | None, encoding: str | None
) -> tuple[pd.DataFrame, str | None, list[str]]:
    """The table whose header has a `wanted` name, its separator if it is text, and any notes."""
    suffix = path.suffix.lower()
    is_workbook = suffix in workbooks.SUFFIXES
    size, most = path.stat().st_size, MOST_WORKBOOK_MEGABYTES if is_workbook else MOST_MEGABYTES
    if size > most * 1e6:
        raise _too_large(path, f"{size / 1e6:,.0f} MB", most)
    if size == 0:
        raise ValueError(f"{path.name} is empty.")
    if is_workbook:
        return workbooks.read(path, wanted, sheet), None, []
    try:
        if suffix == ".parquet":
            table = pd.read_parquet(path)
            return table.reset_index(drop=not any(table.index.names)), None, []
        opener: Any = {".gz": gzip.open, ".zip": _only_member}.get(suffix, open)
        with opener(path, "rb") as file:
            content = file.read(most * 10**6 + 1)
    except ImportError:
        raise ValueError("To read a Parquet file, install pyarrow: pip install pyarrow") from None
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path.name} cannot be opened: {error}") from None
    if len(content) > most * 1e6:
        raise _too_large(path, "too much in it once unpacked", most)
    return delimited.read(content, path.name, wanted, encoding)


def _only_member(path: Path, mode: str) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(names) != 1:
            raise ValueError(f"{path.name} holds {len(names)} files. Unpack the one to study.")
        return archive.open(names[0])


def _too_large(path: Path, size: str, most: int) -> ValueError:
    return ValueError(
        f"{path.name} has {size}, and the limit is {most} MB. Save a sample of its rows, or read "
        "it with pandas and pass the data frame."
    )
