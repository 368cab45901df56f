"""Whether each row of a table is a case, and whether pandas cut a file into the right columns."""

import numpy as np
import pandas as pd

from prederr import inputs
from prederr_apps.study.cells import FEW, is_words, matches

_BY_PATH = "give the file's path in place of the data frame"


def check_frame(table: pd.DataFrame, response: str, dropped: set[str]) -> None:
    """Refuse a frame that lacks the response, or whose columns pandas has shifted."""
    if response not in table:
        raise ValueError(
            f"The response {response!r} is not one of the columns: {inputs.listing(table, 40)}. If "
            f"they came from a file with semicolons, tabs or a title above the header, {_BY_PATH}."
        )
    if f"{response}.1" in table:  # read_csv numbers a second copy
        raise ValueError(f"Two columns are named {response!r}. Rename one or remove it.")
    # When the first row is longer than the header, read_csv makes the first column an index, and
    # the only sure sign is that the last name gets no values.
    last = table.columns[-1]
    if (
        last not in dropped
        and not last.startswith("Unnamed: ")
        and not table[last].iloc[1:].count()
    ):
        raise ValueError(
            f"Is {last!r} really empty? If so, say drop={last!r}. If the file has a spare comma in "
            "its rows, pandas has shifted every column: read it with index_col=False, or "
            f"{_BY_PATH}."
        )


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
    """The table without empty rows and footnotes, and a note for each kind."""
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
    table = only(table, wanted)
    _check_no_totals(table)
    return table, notes


def _check_no_totals(table: pd.DataFrame) -> None:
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
