"""Whether each row of a table is a case, and whether pandas cut a file into the right columns."""

import numpy as np
import pandas as pd

from prederr import inputs
from prederr_apps.study.cells import FEW, as_text, is_words, matches
from prederr_apps.study.numerals import is_unknown, numeral

_SEPARATORS = {";": "semicolons", "\t": "tabs", "|": "bars", ",": "commas"}
_BY_PATH = "Give the file's path in place of the data frame"


def check_frame(table: pd.DataFrame, response: str) -> None:
    """Refuse a frame that was cut into columns wrongly, or whose header is not its first line."""
    names = list(table.columns)
    if response not in names:
        top = table.head(20)
        cells = [
            *names,
            *map(as_text, [*top.index.to_frame().to_numpy().flat, *top.to_numpy().flat]),
        ]
        for separator, word in _SEPARATORS.items():
            joined = [cell.split(separator) for cell in cells if separator in cell]
            if any(response in (part.strip(' "') for part in parts) for parts in joined):
                raise ValueError(
                    f"The columns were not told apart: the file seems to use {word} between them. "
                    f"{_BY_PATH}, or read it with sep={separator!r}."
                )
        if response in cells:
            raise ValueError(
                f"{response!r} is among the rows, so a title above the header was taken for the "
                f"column names ({inputs.listing(names, most=3)}). {_BY_PATH}, or use skiprows=."
            )
        raise ValueError(
            f"The response {response!r} is not one of the columns: {inputs.listing(names, 40)}."
        )
    if f"{response}.1" in names:  # read_csv numbers a second copy
        raise ValueError(f"Two columns are named {response!r}. Rename one or remove it.")
    # When the rows are longer than the header, read_csv makes their first fields an index.
    index = table.index
    if len(table) and index.name is None and not index.equals(pd.RangeIndex(len(table))):
        labels_rows = index.nlevels == 1 and (index.dtype.kind == "i" or index.is_unique)
        if _last_is_lost(table) or not (labels_rows or all(index.names)):
            raise ValueError(
                "The rows seem to have more fields than the header, which shifts the columns. "
                f"{_BY_PATH}, or read it with index_col=False. If the columns are right, use "
                ".reset_index(drop=True)."
            )


def _last_is_lost(table: pd.DataFrame) -> bool:
    """Whether the last column has a name and no values, as when pandas has shifted the columns."""
    return not table.columns[-1].startswith("Unnamed: ") and bool(table.iloc[:, -1].isna().all())


def about_a_shift(table: pd.DataFrame) -> list[str]:
    """A question, since a shift leaves no other sign if the first column counted from 0."""
    if not _last_is_lost(table):
        return []
    return [
        f"Is {table.columns[-1]!r} really empty? If the file's rows end in a spare comma, pandas "
        f"has shifted every column. {_BY_PATH} or, if all is well, say drop={table.columns[-1]!r}."
    ]


def only(table: pd.DataFrame, rows: inputs.Flags) -> pd.DataFrame:
    """Some rows, without the categories that only the others had."""
    columns = {
        name: column.cat.remove_unused_categories() if is_words(column) else column
        for name, column in table[rows].items()
    }
    return pd.DataFrame(columns, copy=False)


def cases(table: pd.DataFrame, response: str, from_file: bool) -> tuple[pd.DataFrame, list[str]]:
    """The table without empty rows, further header rows and footnotes, and a note for each kind."""
    notes = []
    if not table[response].hasnans and table.tail(1).count(axis=1).sum() > 1:
        filled = np.full(len(table), table.shape[1])
    else:
        filled = table.count(axis=1).to_numpy()
    wanted = filled > 0
    if not wanted.all() and not from_file:
        notes.append(f"Wholly empty rows are left out: {np.sum(~wanted)}.")
    if from_file and table.shape[1] > 2 and (filled > 1).any():
        below = np.arange(len(table)) > np.flatnonzero(filled > 1)[-1]
        footnotes = below & wanted & _is_no_outcome(table[response])
        if footnotes.any():
            notes.append(f"Lines of text under the table are left out: {footnotes.sum()}.")
        wanted &= ~footnotes
    first = np.flatnonzero(wanted)[:50]
    if extra := _more_headers(table.iloc[first]):
        notes.append(f"Rows of labels or units under the header are left out: {extra}.")
        wanted[first[:extra]] = False
    if not wanted.all():
        table = only(table, wanted)
    _check_no_other_rows(table, response)
    return table, notes


def _is_no_outcome(y: pd.Series) -> inputs.Flags:
    """Which cells are blank or, near the end, hold a phrase that no other row has."""
    blank = y.isna().to_numpy(copy=True)
    if is_words(y):
        lone = ~y.duplicated(keep=False).to_numpy()[-FEW:]
        blank[-FEW:] |= lone & matches(y.tail(FEW), r"(?s).*[^\W\d]{4}.*")
    return blank


def _more_headers(top: pd.DataFrame) -> int:
    """How many of the first rows have no number, but words above several columns of numbers."""
    if len(top) < FEW:
        return 0
    cells = top.astype(object).map(as_text, na_action="ignore").to_numpy(object)
    there = np.vectorize(lambda c: isinstance(c, str) and not is_unknown(c), otypes=[bool])(cells)
    numbers = there & np.vectorize(lambda c: bool(numeral(str(c))), otypes=[bool])(cells)
    numeric = numbers[3:].any(axis=0) & (numbers[3:] == there[3:]).all(axis=0)
    labels = ~numbers[:3, numeric].any(axis=1) & (there[:3, numeric].sum(axis=1) >= 2)
    return int(np.cumprod(labels).sum())


def _check_no_other_rows(table: pd.DataFrame, response: str) -> None:
    if is_words(table[response]) and response in table[response].cat.categories:
        for row, cells in table[table[response] == response].head(FEW).iterrows():
            if np.mean(cells.to_numpy(object) == table.columns.to_numpy(object)) > 0.5:
                raise ValueError(f"The header is repeated in row {row}. Remove that row.")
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
