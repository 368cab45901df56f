"""Files as people save them: each gives what the clean table gives, or stops with its cause."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prederr as pe

N = 60
DAYS = pd.Series(pd.date_range("2021-01-03", periods=N, freq="3D"))


def csv(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


def with_cell(table, column, value):
    return table.assign(**{column: table[column].astype(object).mask(table.index == 5, value)})


def spelt(table, column, form):
    return table.assign(**{column: table[column].map(form, na_action="ignore")})


def under_header(table, *lines):
    return csv(table).replace("\n", "\n" + "".join(f"{line}\n" for line in lines), 1)


@pytest.fixture
def check(tmp_path):
    def saved(content, response="price", name="sales.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pe.check_table(tmp_path / name, response, **options)

    return saved


def assert_same(found, table):
    expected = table.drop(columns="price").astype({"rooms": float, "town": object, "sold": object})
    pd.testing.assert_frame_equal(found.X, expected, check_column_type=False, check_exact=True)
    assert found.y.tolist() == table["price"].tolist()


def german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


SAME = {
    "clean": csv,
    "semicolons": lambda t: csv(t, sep=";"),
    "bars": lambda t: csv(t, sep="|"),
    "decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "thousands commas": lambda t: csv(spelt(t, "area", "{:,}".format)),
    "thousands points": lambda t: csv(spelt(t, "area", german), sep=";", decimal=","),
    "thousands spaces": lambda t: csv(spelt(t, "area", lambda a: f"{a:_}".replace("_", "\xa0"))),
    "a unit": lambda t: csv(spelt(t, "area", "{} m²".format)),
    "a currency": lambda t: csv(spelt(t, "price", "£{}".format)),
    "title": lambda t: "Sales, by price\n\n" + csv(t),
    "padded title": lambda t: "Sales,,,,\nof,price,,,\n,,,,\n" + csv(t),
    "title and semicolons": lambda t: "Sales, 2021\n" + csv(t, sep=";", decimal=","),
    "empty rows": lambda t: under_header(t, "", ",,,,", "  ") + ",,,,\n\n",
    "byte-order mark": lambda t: csv(t).encode("utf-8-sig"),
    "Unicode text": lambda t: csv(t, sep="\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac lines": lambda t: csv(t).replace("\n", "\r"),
    "spare commas": lambda t: csv(t).replace("\n", ",\n").replace(",\n", "\n", 1),
    "R's NA": lambda t: csv(t, na_rep="NA"),
    "padded": lambda t: csv(t).replace(",", " , "),
}


@pytest.mark.parametrize("form", SAME)
def test_another_form_of_the_file_changes_nothing(table, check, form):
    found = check(SAME[form](table))
    assert_same(found, table)
    assert found.notes == ()


NOTED = {
    "a code page": (
        lambda t: csv(spelt(t, "price", "£{}".format)).encode("cp1252"),
        "read as windows-1252",
    ),
    "a footnote": (lambda t: csv(t) + "\nSource: the land registry\n", "under the table"),
    "marks": (lambda t: csv(t, na_rep="?"), "'?' is taken as missing"),
    "a sheet's errors": (lambda t: csv(t, na_rep="#DIV/0!"), "'#DIV/0!' is taken as missing"),
    "spare commas after a count from 0": (
        lambda t: csv(t.reset_index()).replace("\n", ",\n").replace(",\n", "\n", 1),
        "'index' is left out",
    ),
}


@pytest.mark.parametrize("form", NOTED)
def test_what_is_not_data_is_left_out_with_a_note(table, check, form):
    write, note = NOTED[form]
    found = check(write(table))
    assert_same(found, table)
    assert note in found.notes[0]


STOPPED = {
    "units": (lambda t: under_header(t, ",m2,count,,$"), r"row 2 has '\$'.*row of units"),
    "a survey's two more headers": (
        lambda t: under_header(t, "Where?,How big?,Rooms?,Sold?,Price?", "{1},{2},{3},{4},{5}"),
        r"row 2 has 'Price\?', row 3 has",
    ),
    "a range": (lambda t: csv(with_cell(t, "area", "1100 - 1250")), "row 7 has '1100 - 1250'"),
    "one unit": (lambda t: csv(with_cell(t, "area", "41.6 mm")), "row 7 has '41.6 mm'"),
    "two units": (
        lambda t: csv(with_cell(spelt(t, "area", "{} mm".format), "area", "4 cm")),
        "in mm, but row 7 has '4 cm'",
    ),
    "a word among few numbers": (lambda t: csv(with_cell(t, "rooms", "two")), "row 7 has 'two'"),
    "an error in a scale": (
        lambda t: csv(with_cell(t.assign(price=t.rooms), "price", "#VALUE!")),
        "missing in 1 of 60 rows: row 7",
    ),
    "refusals in a scale": (
        lambda t: csv(t.assign(price=t.rooms.astype(object).mask(t.index % 5 == 1, "refused"))),
        "row 3 has 'refused'",
    ),
    "both decimal marks": (lambda t: csv(with_cell(t, "area", "12,5")), "mixes.*row 7 has '12,5'"),
    "an unquoted comma": (
        lambda t: csv(with_cell(t, "area", "X")).replace("X", "1,250"),
        "Row 7 has more fields",
    ),
    "an open quote": (lambda t: csv(t) + '"Oslo,1\n', "quotation mark"),
    "totals": (lambda t: csv(t) + "Total,,,,1\n", "Row 62 holds totals"),
    "totals first": (lambda t: under_header(t, "Total,,,,1"), "Row 2 holds totals"),
    "a sum first": (lambda t: under_header(t, f"All,,,,{t.price.sum()}"), "Row 2 holds totals"),
    "a sum, then a mean": (
        lambda t: csv(t) + f"Summe,,,,{t.price.sum()}\nMittel,,,,{t.price.mean()}\n",
        "Row 62 holds totals",
    ),
    "two headers": (lambda t: csv(t) + csv(t), "row 62 has 'price'.*repeated header"),
    "no header": (lambda t: csv(t, header=False), "No column of sales.csv is named 'price'"),
    "no rows": (lambda t: csv(t.head(0)), "there are 0"),
    "nothing": (lambda t: "", "is empty"),
    "a NUL": (
        lambda t: csv(with_cell(t, "town", "X")).replace("X", "\0"),
        "cannot be cut",
    ),
    "not text": (lambda t: b"PK\x03\x04" + bytes(200), "If it is a workbook"),
}


@pytest.mark.parametrize("form", STOPPED)
def test_a_doubtful_file_stops_with_its_cause_and_its_cell(table, check, form):
    write, cause = STOPPED[form]
    with pytest.raises(ValueError, match=cause):
        check(write(table))


def test_thousands_or_decimals_are_told_by_other_columns_or_asked_about(table, check):
    wages = pd.DataFrame({"town": table.town, "price": (table.price * 100).round().astype(int)})
    text = csv(spelt(wages, "price", german), sep=";")
    with pytest.raises(ValueError, match=r"row 2 has '\d+\.\d{3}'.*decimal=','"):
        check(text)
    assert check(text, decimal=",").y.tolist() == wages.price.tolist()
    assert check(text, decimal=".").y.tolist() == (wages.price / 1000).tolist()
    telling = spelt(wages.assign(area=table.area), "price", german)
    assert check(csv(telling, sep=";", decimal=",")).y.tolist() == wages.price.tolist()


def test_the_ways_out_that_the_messages_name(table, check):
    odd = with_cell(with_cell(table, "area", "ask"), "price", None).assign(
        zip=[2134, 10001] * 30, rooms=table.rooms.mask(table.index == 0, -999), old=DAYS
    )
    assert "missing='-999'" in check(csv(odd[["rooms", "price"]]), drop_missing=True).notes[1]
    found = check(csv(odd), missing=["ask", -999], drop_missing=True, categories="zip", drop="old")
    assert found.y.tolist() == table.price.drop(5).tolist() and "1 of 60" in found.notes[0]
    assert set(found.X["zip"]) == {"2134", "10001"} and found.X["rooms"].isna().sum() == 1


@pytest.mark.parametrize("codes", [["01", "02", "A3"], ["007", "120", "121"], ["1", "2", "3+"]])
def test_codes_stay_as_written(table, check, codes, tmp_path):
    found = check(csv(table.assign(code=codes * 20)))
    assert found.X["code"].tolist() == codes * 20
    (tmp_path / "new.csv").write_text(csv(table.assign(code=codes * 20).head(2), sep=";"), "utf-8")
    pd.testing.assert_frame_equal(found.predictors(tmp_path / "new.csv"), found.X.head(2))


def test_new_rows_in_another_unit_are_refused(table, check):
    found = check(csv(spelt(table, "area", "{} mm".format)))
    with pytest.raises(ValueError, match="in cm here, and was in mm"):
        found.predictors(spelt(table, "area", "{} cm".format))
    with pytest.raises(ValueError, match="in % here, and was in plain numbers"):
        check(csv(table)).predictors(spelt(table, "area", "{}%".format))


@pytest.mark.parametrize(
    "form",
    ["%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%d-%b-%y", "%B %d, %Y",
     "%d/%m/%Y %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%a, %d %b %Y", "%Y-%b-%d", "%b-%d-%Y", "%d. %m. %Y"],
)  # fmt: skip
def test_dates_in_any_spelling(table, check, form):
    text = csv(table.assign(day=DAYS.dt.strftime(form)))
    assert check(text, time="day").time.tolist() == DAYS.tolist()
    with pytest.raises(ValueError, match="time='day'"):
        check(text)


@pytest.mark.parametrize(
    ("freq", "form"),
    [
        ("M", "%Y-%m"),
        ("M", "%b %Y"),
        ("M", "%b-%y"),
        ("M", "%m/%Y"),
        ("M", "%Y%m"),
        ("Q", "%Y Q%q"),
    ],
)
def test_months_and_quarters(table, check, freq, form):
    periods = pd.period_range("2001-01", periods=N, freq=freq)
    found = check(csv(table.assign(when=periods.strftime(form))), time="when")
    assert found.time.tolist() == periods.to_timestamp().tolist()


def test_dates_as_numbers(table, check):
    def times(numbers):
        return check(csv(table.assign(day=numbers)), time="day").time.tolist()

    assert times(DAYS.dt.strftime("%Y%m%d")) == DAYS.tolist()
    assert times(range(44199, 44199 + N)) == list(range(44199, 44199 + N))
    for form in ["%d%m%Y", "%m%d%Y"]:
        with pytest.raises(ValueError, match=r"end in the year.*row 2"):
            times(DAYS.dt.strftime(form))


def test_dates_that_read_in_two_ways_are_never_guessed(table, check):
    firsts = pd.date_range("2001-01-01", periods=N, freq="MS")
    text = csv(table.assign(day=firsts.strftime("%d/%m/%Y")))
    with pytest.raises(ValueError, match="row 3 has '01/02/2001'"):
        check(text, time="day")
    assert check(text, time="day", dates="day-first").time.tolist() == firsts.tolist()
    with pytest.raises(ValueError, match="row 7 has '31/02/2021'"):
        check(csv(with_cell(table.assign(day=DAYS.dt.date), "day", "31/02/2021")), time="day")
    both = with_cell(table.assign(day=DAYS.dt.strftime("%d/%m/%Y")), "day", "01/18/2021")
    with pytest.raises(ValueError, match="row 7 has '01/18/2021'"):
        check(csv(both), time="day")
    years = pd.date_range("1930-01-31", periods=N, freq="24ME").strftime("%d/%m/%y")
    with pytest.raises(ValueError, match="two centuries"):
        check(csv(table.assign(day=years)), time="day")


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d"])
def test_a_short_year_in_front_is_not_taken_for_the_day(table, check, form):
    with pytest.raises(ValueError, match="may start with the year"):
        check(csv(table.assign(day=DAYS.dt.strftime(form))), time="day")
    days = DAYS.dt.strftime("%d/%m/%y")
    assert check(csv(table.assign(day=days)), time="day").time.tolist() == DAYS.tolist()


def test_new_dates_are_read_in_the_order_that_the_table_showed(table, check):
    found = check(csv(table.assign(day=DAYS.dt.strftime("%d/%m/%Y"))), time="day")
    model, new = pe.study(found, models=pe.Ridge()), table.head(2)
    read = found._like(found._reader(new.assign(day="01/10/2021")), forecast=True)
    assert read["day"][0] == pd.Timestamp("2021-10-01")
    assert len(model.predict(new.assign(day="01/10/2021"))) == 2


def test_a_footnote_under_the_response(table, check):
    table = table.iloc[:, ::-1]
    found = check(csv(table) + "\nSource: the land registry\n(60 rows)\n")
    assert found.y.tolist() == table.price.tolist()
    assert found.notes == ("Lines of text under the table are left out: 2.",)
    assert len(check(csv(table) + "12.5\n").y) == N + 1


def test_a_workbook_with_notes_and_a_title(table, tmp_path):
    path = tmp_path / "Sales.XLSX"
    with path.open("wb") as file, pd.ExcelWriter(file, engine="xlsxwriter") as book:
        pd.DataFrame({"About": ["Sales in three towns"]}).to_excel(book, sheet_name="Notes")
        table.assign(day=DAYS).to_excel(book, sheet_name="A", index=False, startrow=2, startcol=1)
        book.sheets["A"].write(0, 0, "Sales")
    found = pe.check_table(str(path), "price", time="day")
    assert_same(found, table)
    assert found.time.tolist() == DAYS.tolist() and found.notes == ()


def test_two_sheets_that_could_be_the_table(table, tmp_path, check):
    with pd.ExcelWriter(path := tmp_path / "sales.xlsx", engine="xlsxwriter") as book:
        with_cell(table, "area", "large").to_excel(book, sheet_name="2020", index=False)
        table.to_excel(book, sheet_name="2021", index=False)
    with pytest.raises(ValueError, match="sheet='2020'"):
        pe.check_table(path, "price")
    with pytest.raises(ValueError, match="row 7 has 'large'"):
        pe.check_table(path, "price", sheet="2020")
    assert_same(pe.check_table(path, "price", sheet="2021"), table)
    with pytest.raises(ValueError, match="cannot be read as a workbook"):
        check(csv(table), name="renamed.xlsx")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(101_000_000)
    with pytest.raises(ValueError, match="101 MB, and the limit is 100"):
        pe.check_table(tmp_path / "huge.csv", "price")


@settings(max_examples=25)
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=N - 1, max_size=N - 1),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["-{}", "−{}", "({})", "{}-"]),
)
def test_any_amount_in_any_convention(table, cents, marks, negative):
    amounts = [1234.5, *(np.array(cents) / 100)]
    plain = [f"{abs(a):,.2f}".translate(str.maketrans(",.", marks)) for a in amounts]
    typed = [
        negative.format(text) if a < 0 else text for a, text in zip(amounts, plain, strict=True)
    ]
    assert pe.check_table(table.assign(sum=typed), "price").X["sum"].tolist() == amounts


def test_na_may_be_a_class(table, check):
    text = csv(table.assign(sold=["NA", "EU", "None"] * 20))
    with pytest.raises(ValueError, match="categories='sold'"):
        check(text, "sold")
    assert check(text, "sold", categories="sold").y.tolist() == ["NA", "EU", "None"] * 20


def test_numbered_weeks(table, check):
    mondays = pd.date_range("2020-06-01", periods=N, freq="7D")
    found = check(csv(table.assign(week=mondays.strftime("%G-W%V"))), time="week")
    assert found.time.tolist() == mondays.tolist()
