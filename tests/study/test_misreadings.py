"""Files that a careless reader gets wrong in silence. Each is read rightly, or refused by cause."""

import gzip
import zipfile
from importlib.util import find_spec

import numpy as np
import pandas as pd
import polars as pl
import pytest

import prederr as pe

N = 60


@pytest.fixture
def saved(tmp_path):
    def save(content, name="sales.csv"):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(table, change):
        with pd.ExcelWriter(path := tmp_path / "sales.xlsx", engine="openpyxl") as writer:
            table.to_excel(writer, index=False)
            change(writer.book.active)
        return path

    return save


def lines_of(table):
    return table.to_csv(index=False, lineterminator="\n").splitlines(keepends=True)


def test_each_row_of_a_merged_cell_has_its_value(table, workbook):
    sites = [f"site {k // 5}" for k in range(N)]

    def merge(sheet):
        for top in range(2, N + 2, 5):
            sheet.merge_cells(f"F{top}:F{top + 4}")

    assert (
        pe.check_table(workbook(table.assign(site=sites), merge), "price").X.site.tolist() == sites
    )


@pytest.mark.parametrize("closing", ['14"', '"Oslo, Norway"', "Oslo"])
def test_a_stray_quote_is_refused_by_its_line(table, saved, closing):
    lines = lines_of(table)
    for line, cell in {10: '"big', 15: closing}.items():
        lines[line] = cell + lines[line][lines[line].index(",") :]
    with pytest.raises(ValueError, match="quotation mark in line 11"):
        pe.check_table(saved("".join(lines)), "price")


def test_a_short_row_is_refused_by_its_line(table, saved):
    lines = lines_of(table[["price", "rooms", "area"]])
    lines[8] = "171,2000.5\n"
    with pytest.raises(ValueError, match=r"fewer fields.*line 9"):
        pe.check_table(saved("".join(lines)), "price")


@pytest.mark.parametrize("separator", [";", ","])
def test_quoted_line_breaks(table, saved, separator):
    notes = ["big, bright, new\nquiet, cheap", "old, dark\nloud, dear, far"] * 30
    path = saved(table.assign(note=notes).to_csv(sep=separator, index=False, lineterminator="\n"))
    assert pe.check_table(path, "price").X.note.tolist() == notes


def test_a_percentage_is_the_same_in_a_workbook(table, saved, workbook):
    def as_percentages(sheet):
        for cell in sheet["F"][1:]:
            cell.number_format = "0.0%"

    rates = np.arange(N) % 17 + 0.5
    book = pe.check_table(workbook(table.assign(rate=rates / 100), as_percentages), "price")
    text = saved(table.assign(rate=[f"{rate}%" for rate in rates]))
    assert book.X.rate.tolist() == pe.check_table(text, "price").X.rate.tolist() == rates.tolist()
    assert book.predictors(text).rate.tolist() == rates.tolist()


def test_thousands_in_a_comma_file_are_asked_about(table, saved):
    path = saved(table.assign(rent=["950", "1.200", "2.350"] * 20))
    with pytest.raises(ValueError, match=r"row 3 has '1\.200'.*decimal="):
        pe.check_table(path, "price")
    assert pe.check_table(path, "price", decimal=",").X.rent.tolist() == [950, 1200, 2350] * 20
    plain = saved(table.assign(rent=["1.950", "1.200"] * 30))
    assert pe.check_table(plain, "price").X.rent.tolist() == [1.95, 1.2] * 30


@pytest.mark.parametrize(
    "change",
    [
        {"sold": ["Y", "N"] * 3},
        {"sold": ["Y", "no"] * 3},
        {"sold": [1, 0] * 3},
        {"sold": None},
        {"town": ["E", "O", "Y"] * 2},
        {"rooms": np.nan},
    ],
)
def test_new_rows_in_another_coding_are_refused(table, saved, change):
    data, new = pe.check_table(table, "price"), table.head(6).assign(**change)
    for source in (new, saved(new)):
        with pytest.raises(ValueError, match=repr(*change)):
            data.predictors(source)


def test_zeros_and_ones_may_not_become_ones_and_twos(table):
    data = pe.check_table(table.assign(sold=[0, 1] * 30), "price")
    with pytest.raises(ValueError, match="'sold', row 1 has 2"):
        data.predictors(table.assign(sold=[1, 2] * 30))


def test_one_new_label_among_several_gets_a_warning(table, caplog):
    towns = ["Oslo", "Bath", "York"]
    new = pe.check_table(table, "price").predictors(table.head(3).assign(town=towns))
    assert new.town.tolist() == towns and "row 1 has 'Bath'" in caplog.text


@pytest.mark.parametrize("zone", [" GMT+0200", "+02:00", " UTC+2", " GMT+0200 (Eastern Europe)"])
def test_an_offset_is_taken_off(table, zone):
    days = pd.date_range("2021-01-03", periods=N)
    found = pe.check_table(
        table.assign(t=days.strftime("%Y-%m-%d 00:00") + zone), "price", time="t"
    )
    assert found.time.tolist() == (days - pd.Timedelta(hours=2)).tolist()


@pytest.mark.parametrize(
    ("start", "freq", "form", "cause"),
    [
        ("2021", "D", "%Y-%m-%d 00:00 CET", "CET'.*zone as an offset"),
        ("2021", "D", "%b %d", "no year"),
        ("2021", "6D", "%b-%d", "no year"),
        ("2023-06-04", "7D", "%Y-W%U", "row 30 has '2023-W53'.*first day"),
    ],
)
def test_times_that_cannot_be_placed_are_refused(table, start, freq, form, cause):
    times = pd.date_range(start, periods=N, freq=freq).strftime(form)
    with pytest.raises(ValueError, match=cause):
        pe.check_table(table.assign(t=times), "price", time="t")


@pytest.mark.parametrize("length", [31, 366])
def test_the_days_of_a_month_or_a_year_are_no_years(table, length):
    days = np.resize(pd.date_range("2024", periods=length).strftime("%b %d"), 7 * N)
    rows = pd.concat([table] * 7, ignore_index=True)
    with pytest.raises(ValueError, match="no year"):
        pe.check_table(rows.assign(t=days), "price", time="t")


def test_durations_are_seconds(table, saved):
    laps = [f"1:05:{k:02}" for k in range(N)][::-1]
    laps[0] = "26:00:00"
    seconds = [26 * 3600, *range(3958, 3899, -1)]
    for source in (saved(table.assign(lap=laps)), table.assign(lap=pd.to_timedelta(laps))):
        assert pe.check_table(source, "price").X.lap.tolist() == seconds


@pytest.mark.parametrize("per_second", [1, 1_000])
def test_unix_times_are_dates(table, saved, per_second):
    path = saved(table.assign(t=(1_700_000_000 + 3600 * np.arange(N)) * per_second))
    hours = pd.date_range("2023-11-14 22:13:20", periods=N, freq="h")
    assert pe.check_table(path, "price", time="t").time.tolist() == hours.tolist()


def test_a_code_for_unknown_in_the_response_is_asked_about(table):
    coded = table.assign(price=table.price.mask(table.index < 3, -999))
    with pytest.raises(ValueError, match="missing='-999'"):
        pe.study(pe.check_table(coded, "price"))
    assert len(pe.check_table(coded, "price", missing=-999, drop_missing=True).y) == N - 3
    assert not pe.check_table(coded, "price", keep="price").questions


def test_another_code_page(table, saved):
    towns = ["Омск", "Тула"] * 30
    path = saved(table.assign(town=towns).to_csv(index=False).encode("cp1251"))
    (note,) = pe.check_table(path, "price").notes
    assert "windows-1252" in note and "encoding=" in note
    found = pe.check_table(path, "price", encoding="cp1251")
    assert found.X.town.tolist() == found.predictors(path).town.tolist() == towns
    assert not found.notes
    with pytest.raises(ValueError, match="no known code page"):
        pe.check_table(path, "price", encoding="russian")


def test_compressed_files(table, saved, tmp_path):
    text = table.to_csv(index=False, sep=";").encode()
    with zipfile.ZipFile(archive := tmp_path / "sales.zip", "w") as file:
        file.writestr("export/sales.csv", text)
    for path in (archive, saved(gzip.compress(text), "sales.csv.gz")):
        assert pe.check_table(path, "price").y.tolist() == table.price.tolist()
    with zipfile.ZipFile(archive, "a") as file:
        file.writestr("other.csv", text)
    with pytest.raises(ValueError, match="holds 2 files"):
        pe.check_table(archive, "price")
    with pytest.raises(ValueError, match="cannot be opened"):
        pe.check_table(saved(gzip.compress(text)[:99], "cut.gz"), "price")


def test_parquet_is_read_or_its_library_is_named(table, tmp_path):
    pl.DataFrame(table.to_dict("list")).write_parquet(path := tmp_path / "sales.parquet")
    if find_spec("pyarrow"):
        assert pe.check_table(path, "price").y.tolist() == table.price.tolist()
    else:
        with pytest.raises(ValueError, match="install pyarrow"):
            pe.check_table(path, "price")


@pytest.mark.parametrize("engine", ["openpyxl", "xlsxwriter"])
def test_formulas_that_were_never_calculated(table, tmp_path, engine):
    formulas = table.assign(price=[f"=2*C{k}" for k in range(2, N + 2)])
    formulas.to_excel(path := tmp_path / "sales.xlsx", index=False, engine=engine)
    with pytest.raises(ValueError, match="never calculated"):
        pe.check_table(path, "price")


def test_a_far_cell_is_refused_on_the_table_and_ignored_on_another_sheet(table, workbook):
    with pytest.raises(ValueError, match="spans A1:CV1000000"):
        pe.check_table(workbook(table, lambda sheet: sheet.cell(10**6, 100, "x")), "price")
    path = workbook(table, lambda sheet: sheet.parent.create_sheet().cell(10**6, 100, "x"))
    assert pe.check_table(path, "price").y.tolist() == table.price.tolist()


def test_rows_repeat_only_if_they_agree_in_every_column(table):
    twice = pd.concat([table, table.head(7)], ignore_index=True)
    assert "in every column: 7" in pe.check_table(twice, "price").notes[0]
    (note,) = pe.check_table(twice.assign(name=[f"P{k}" for k in twice.index]), "price").notes
    assert "'name' is left out" in note


def test_an_opendocument_workbook(tmp_path):
    def row(*cells):
        written = "".join(
            f'<table:table-cell office:value-type="float" office:value="{cell}"/>'
            if isinstance(cell, float)
            else f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p>'
            "</table:table-cell>"
            for cell in cells
        )
        return f"<table:table-row>{written}</table:table-row>"

    rows = row("x", "y") + "".join(row(k % 7 + 0.5, k + 0.25) for k in range(N))
    with zipfile.ZipFile(path := tmp_path / "sales.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        file.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert pe.check_table(path, "y").y.tolist() == [k + 0.25 for k in range(N)]
