"""Whether each row of a table is a case, and whether pandas cut a file into the right columns."""

import numpy as np
import pandas as pd

from prederr import inputs
from prederr_apps.study.cells import FEW, is_words, matches
from prederr_apps.study.numerals import is_unknown, numeral

_BY_PATH = "give the file's path in place of the data frame"


def check_frame(table: pd.DataFrame, response: str) -> None:
    """Refuse a frame that lacks the response, or whose columns pandas has shifted."""
    if response not in table:
        raise ValueError(
            f"The response {response!r} is not one of the columns: {inputs.listing(table, 40)}. If "
            f"they came from a file with semicolons, tabs or a title above the header, {_BY_PATH}."
        )
    if f"{response}.1" in table:  # read_csv numbers a second copy
        raise ValueError(f"Two columns are named {response!r}. Rename one or remove it.")
    # When the rows are longer than the header, read_csv makes their first fields an index.
    index = table.index
    if index.name is None and not index.equals(pd.RangeIndex(len(table))):
        labels_rows = index.nlevels == 1 and (index.dtype.kind == "i" or index.is_unique)
        if _last_is_lost(table) or not (labels_rows or all(index.names)):
            raise ValueError(
                "The rows seem to have more fields than the header, which shifts the columns. Read "
                f"it with index_col=False, or {_BY_PATH}. If the columns are right, use "
                ".reset_index(drop=True)."
            )


def _last_is_lost(table: pd.DataFrame) -> bool:
    """Whether the last column has a name and no values, as when pandas has shifted the columns."""
    return not table.columns[-1].startswith("Unnamed: ") and not table.iloc[:, -1].count()


def about_a_shift(table: pd.DataFrame) -> list[str]:
    """A question, since a shift leaves no other sign if the first column counted from 0."""
    if not _last_is_lost(table):
        return []
    return [
        f"Is {table.columns[-1]!r} really empty? If so, say drop={table.columns[-1]!r}. If the "
        f"file's rows end in a spare comma, pandas has shifted every column: {_BY_PATH}."
    ]


def only(table: pd.DataFrame, rows: inputs.Flags) -> pd.DataFrame:
    """Some rows, without the categories that only the others had."""
    if rows.all():
        return table
    columns = {
        name: column.cat.remove_unused_categories() if is_words(column) else column
        for name, column in table[rows].items()
    }
    return pd.DataFrame(columns, copy=False)


def cases(table: pd.DataFrame, from_file: bool) -> tuple[pd.DataFrame, list[str]]:
    """The table without empty rows, further header rows and footnotes, and a note for each kind."""
    filled = table.count(axis=1).to_numpy()
    wanted, notes = filled > 0, []
    if not from_file and not wanted.all():
        notes.append(f"Wholly empty rows are left out: {np.sum(~wanted)}.")
    if from_file and table.shape[1] > 2 and (filled > 1).any():
        below = np.flatnonzero(wanted & (np.arange(len(table)) > np.flatnonzero(filled > 1)[-1]))
        footnotes = below[matches(table.iloc[below].stack().dropna(), r"(?s).*[^\W\d]{4}.*")]
        if len(footnotes):
            notes.append(f"Lines of text under the table are left out: {len(footnotes)}.")
        wanted[footnotes] = False
    first = np.flatnonzero(wanted)[:50]
    if extra := _more_headers(table.iloc[first]):
        notes.append(f"Rows of labels or units under the header are left out: {extra}.")
        wanted[first[:extra]] = False
    table = only(table, wanted)
    _check_no_other_rows(table)
    return table, notes


def _more_headers(top: pd.DataFrame) -> int:
    """How many of the first three rows have no number, but words above two columns of numbers."""
    if len(top) < FEW:
        return 0
    kinds = np.vectorize(_kind)(top.to_numpy(object))
    numeric = (kinds[3:] == "number").any(axis=0) & (kinds[3:] != "word").all(axis=0)
    above = kinds[:3, numeric]
    labels = (above != "number").all(axis=1) & ((above == "word").sum(axis=1) >= 2)
    return int(np.cumprod(labels).sum())


def _kind(cell: object) -> str:
    if not isinstance(cell, str):
        return "blank" if pd.isna(cell) else "number"
    return "blank" if is_unknown(cell) else "number" if numeral(cell) else "word"


def _check_no_other_rows(table: pd.DataFrame) -> None:
    # A ticked box may hold its own name, but only a header does so in every column.
    repeats = np.all(
        [column == name for name, column in table.items() if "Unnamed: " not in name], axis=0
    )
    if repeats.any():
        raise ValueError(f"The header is repeated in row {table.index[repeats][0]}. Remove it.")
    for _, column in table.items():
        ends = column.iloc[_ends(column)]
        for row, label in ends[matches(ends, r"(?i)(grand )?totals?:?|sum")].items():
            if column.isin([label]).sum() == 1:
                raise _totals(row, column)


def _ends(column: pd.Series) -> list[int]:
    """Where totals stand: first, or last but for a row or two of other summaries."""
    return [-1, -2, -3, 0] if len(column) > 3 else []


def check_no_sum(numbers: pd.Series) -> None:
    values = numbers.to_numpy(float)
    most = np.fmax.reduce(values, initial=0)
    for place in (place for place in _ends(numbers) if values[place] == most):
        rest = values[:place] if place else values[1:]
        could_be = not (rest < 0).any() and (rest > 0).sum() > FEW
        if could_be and abs(most / np.nansum(rest) - 1) < 1e-6:
            raise _totals(numbers.index[place], numbers)


def _totals(row: object, column: pd.Series) -> ValueError:
    return ValueError(
        f"Row {row} holds totals and is no case: see its {column.name!r}. Remove that row."
    )
