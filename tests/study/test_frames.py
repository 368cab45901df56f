"""Data frames as pandas reads them: each is read rightly, or stopped with its cause."""

from io import StringIO

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import prederr as pe

N = 60


def read(text, **options):
    return pd.read_csv(StringIO(text), **options)


def csv(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


def with_cell(table, column, value):
    return table.assign(**{column: table[column].astype(object).mask(table.index == 5, value)})


SAME = {
    "padded": lambda t: csv(t).replace(",", " , "),
    "byte-order mark": lambda t: "\ufeff" + csv(t),
    "decomposed accents": lambda t: csv(t).replace("É", "E\u0301", 3),
    "decimal commas": lambda t: csv(t, decimal=","),
    "currency": lambda t: csv(t.assign(price=t.price.map("${}".format))),
    "empty rows": lambda t: csv(t) + ",,,,\n" * 3,
    "empty column": lambda t: csv(t).replace("\n", ",\n"),
    "saved index": lambda t: t.set_axis(np.arange(N) * 7 % 61).to_csv(),
    "row number": lambda t: csv(t.assign(n=np.arange(N) * 3)),
    "customer": lambda t: csv(t.assign(customerID=np.arange(N) * 7 % 61)),
    "names": lambda t: csv(t.assign(name=[f"Lot {i}" for i in range(N)])),
}


@pytest.mark.parametrize("form", SAME)
def test_harmless_forms_give_the_same_study(table, form):
    raw = read(SAME[form](table))
    found, clean = pe.check_table(raw, "price"), pe.check_table(table, "price")
    assert found.X.to_csv(index=False) == clean.X.to_csv(index=False)
    assert found.y.tolist() == table["price"].tolist()
    assert len(found.notes) == (raw.shape != table.shape), "whatever is left out is announced"


STOPPED = {
    "semicolons": (lambda t: csv(t, sep=";"), "semicolons"),
    "tabs": (lambda t: csv(t, sep="\t"), "tabs"),
    "semicolons and commas": (lambda t: csv(t.dropna(), sep=";", decimal=","), "semicolons"),
    "title": (lambda t: "Sales,,,,\n" + csv(t), "title above the header"),
    "short title": (lambda t: "Sales\n" + csv(t), "title above the header"),
    "no header": (lambda t: csv(t, header=False), "not one of the columns"),
    "long rows": (lambda t: csv(t).replace("\n", ",\n").replace(",\n", "\n", 1), "index_col=False"),
    "two headers": (lambda t: csv(t) + csv(t), "row 60 has 'price'.*repeated header"),
    "totals": (lambda t: csv(t) + f",,,,{t.price.sum()}\n", "totals"),
    "two responses": (lambda t: csv(t).replace("area", "price"), "Two columns are named 'price'"),
    "no response": (lambda t: csv(with_cell(t, "price", None)), "missing in 1 of 60 rows"),
    "marked response": (lambda t: csv(with_cell(t, "price", "?")), "1 of 60 rows: row 5"),
    "infinity": (lambda t: csv(with_cell(t, "area", np.inf)), "'area'.*infinite"),
    "dates": (lambda t: csv(t.assign(day=pd.date_range("2020", periods=N))), "time='day'"),
    "subjects": (lambda t: csv(t.assign(owner_id=np.arange(N) // 2)), "groups='owner_id'"),
    "codes or amounts": (lambda t: csv(t.assign(price=t.rooms)), "task='classification'"),
    "constant": (lambda t: csv(t.assign(price=1)), "never varies"),
    "few rows": (lambda t: csv(t.head(39)), "40 rows"),
    "no predictor": (lambda t: csv(t[["price"]]), "No predictor"),
}


@pytest.mark.parametrize("form", STOPPED)
def test_a_misread_or_ambiguous_file_stops_with_its_cause(table, form):
    write, cause = STOPPED[form]
    with pytest.raises(ValueError, match=cause):
        pe.check_table(read(write(table)), "price")


def test_two_classes_need_the_positive_one_named_unless_it_is_plain(table):
    assert pe.check_table(table, "sold", positive="no").positive == "no"
    assert pe.check_table(table.assign(sold=table.sold == "yes"), "sold").positive is True
    assert pe.check_table(table.assign(sold=1.0 * (table.sold == "yes")), "sold").positive == 1
    for positive, cause in [(None, "which class is positive"), ("maybe", "not one of")]:
        with pytest.raises(ValueError, match=cause):
            pe.check_table(table, "sold", positive=positive)
    with pytest.raises(ValueError, match="for two classes"):
        pe.check_table(table, "price", positive="yes")


def test_stray_and_rare_classes(table):
    with pytest.raises(ValueError, match="capitals"):
        pe.check_table(with_cell(table, "sold", "YES"), "sold")
    with pytest.raises(ValueError, match="'yes', has 3"):
        pe.check_table(table.assign(sold=["yes"] * 3 + ["no"] * (N - 3)), "sold", positive="yes")
    data = pe.check_table(with_cell(table, "sold", "let"), "sold")
    assert len(data.y) == N and "'let'" in data.notes[0]


def test_the_analyst_can_overrule_each_guess(table):
    odd = table.assign(year=1950 + np.arange(N), shop_id=np.arange(N) % 3)
    odd = read(csv(odd), dtype={"shop_id": "category"})
    data = pe.check_table(odd, "rooms", task="regression", keep=["year"])
    assert data.table.loc[["year", "shop_id"], "role"].tolist() == ["number", "category"]
    assert data.task == "regression"


def test_groups_and_times_are_no_predictors(table):
    days = pd.date_range("2020-01-01", periods=N)[::-1]
    data = pe.check_table(read(csv(table.assign(day=days))), "price", time="day")
    assert data.time.tolist() == days.tolist() and "day" not in data.X
    data = pe.check_table(table.assign(id=np.arange(N) // 2), "price", groups="id")
    assert data.groups.nunique() == N // 2 and "id" not in data.X


def test_new_rows_get_the_same_form(table):
    data = pe.check_table(table, "price")
    new = read(csv(table.drop(columns="price").head(4)).replace(",", ", "))
    pd.testing.assert_frame_equal(data.predictors(new), data.X.head(4))
    with pytest.raises(ValueError, match="lack the columns 'area'"):
        data.predictors(table.drop(columns="area"))


def test_names_stay_text_in_a_notebook(table):
    assert "<b>" not in pe.check_table(table.assign(**{"<b>": 1}), "price")._repr_html_()


@given(st.lists(st.sampled_from([None, "a", "b", " a", "", 1.5]), min_size=N, max_size=N))
@pytest.mark.slow
def test_no_predictor_costs_a_row_or_changes_the_table(table, values):
    given = pd.DataFrame({"extra": values}, dtype=object).join(table)
    before = given.copy()
    data = pe.check_table(given, "price")
    assert data.y.tolist() == table["price"].tolist() and data.X.index.equals(table.index)
    pd.testing.assert_frame_equal(given, before)


def test_classes_may_be_plus_and_minus(table):
    signs = table.assign(sold=table.sold.map({"yes": "+", "no": "-"}))
    assert pe.check_table(signs, "sold", positive="+").y.tolist() == signs.sold.tolist()
    with pytest.raises(ValueError, match="row 5 has '-'"):
        pe.check_table(with_cell(table, "sold", "-"), "sold")


def test_codes_that_are_often_digits_are_not_misread_numbers(table):
    tickets = [f"PC {i}" if i % 4 == 0 else str(1_000 + i) for i in range(N)]
    assert "'ticket' is left out" in pe.check_table(table.assign(ticket=tickets), "price").notes[0]


def test_ticked_boxes_that_hold_their_own_names_are_no_second_header(table):
    boxes = {name: np.where(table.rooms > 2, name, None) for name in ["pool", "shed", "lawn"]}
    assert list(pe.check_table(table[["price"]].assign(**boxes), "price").X) == list(boxes)


def test_rows_may_be_removed_from_a_file_whose_every_line_ends_in_a_comma(table):
    raw = read(csv(with_cell(table, "price", None)).replace("\n", ",\n"))
    assert len(pe.check_table(raw.dropna(subset=["price"]), "price").y) == N - 1


def test_shifted_columns_stop_even_if_the_first_numbers_the_rows(table):
    numbered = table.set_axis(range(1, N + 1)).reset_index()
    text = csv(numbered).replace("\n", ",\n").replace(",\n", "\n", 1)
    with pytest.raises(ValueError, match="index_col=False"):
        pe.check_table(read(text), "area")


def test_a_shift_that_leaves_only_an_empty_column_is_asked_about(table):
    text = csv(table.reset_index()).replace("\n", ",\n").replace(",\n", "\n", 1)
    with pytest.raises(ValueError, match="spare comma"):
        pe.check_table(read(text), "sold")
    assert not pe.check_table(table.assign(last=np.nan), "price", drop="last").questions


def test_one_long_first_row_is_seen_to_shift_the_rest(table):
    text = csv(with_cell(table.set_axis(range(5, N + 5)), "town", "X")).replace("X", "York, UK")
    with pytest.raises(ValueError, match="shifted every column"):
        pe.check_table(read(text), "rooms")


def test_labels_that_pandas_has_respelt_in_new_rows_are_not_passed_over(table, caplog):
    coded = table.assign(code=["01", "02", "A3"] * 20, extra=["None", "shed"] * 30)
    data, new = pe.check_table(coded, "price"), read(csv(coded.head(2)))
    assert new["code"].tolist() == [1, 2] and new["extra"].hasnans
    with pytest.raises(ValueError, match=r"row 0 has '1'.*file's path"):
        data.predictors(new)
    data.predictors(new.assign(code="01"))
    assert "'extra', row 0 has nan" in caplog.text


def test_new_labels_may_differ_in_capitals(table):
    data = pe.check_table(table.assign(let=table.rooms > 2), "price")
    new = table.assign(sold=table.sold.str.upper(), let=np.where(table.rooms > 2, "TRUE", "FALSE"))
    pd.testing.assert_frame_equal(data.predictors(new), data.X)


@pytest.mark.parametrize("slip", ["York.", "YORK", "Ｙｏｒｋ", "Y ork"])
def test_a_label_spelt_in_two_ways_gets_a_note(table, slip):
    (note,) = pe.check_table(with_cell(table, "town", slip), "price").notes
    assert repr(slip) in note and "'York'" in note


@pytest.mark.parametrize("dtype", ["Int64", "Float64", object, "string", "int8"])
def test_numbers_of_any_dtype(table, dtype):
    data = pe.check_table(table.astype({"rooms": dtype}), "price")
    assert data.X["rooms"].dtype == float and data.X["rooms"].tolist() == table.rooms.tolist()


def visits(rng, codes):
    sizes = rng.integers(3, 7, len(codes))
    who = np.repeat(np.arange(len(codes)), sizes)
    return pd.DataFrame(
        {
            "y": rng.normal(size=len(who)),
            "day": np.concatenate([np.arange(size) for size in sizes]),
            "bird": np.asarray(codes)[who],
            "diet": who % 4,
        }
    )


@pytest.mark.parametrize(
    "codes", [range(1, 31), range(1007, 1397, 13), [f"b{i}" for i in range(30)]]
)
@pytest.mark.parametrize("columns", [["day"], ["diet"], ["day", "diet"]])
def test_subjects_under_any_name_are_asked_about(codes, columns):
    table = visits(np.random.default_rng(0), codes)[["y", "bird", *columns]]
    (question,) = pe.check_table(table, "y").questions
    assert "groups='bird'" in question
    assert not pe.check_table(table, "y", groups="bird").questions
    assert not pe.check_table(table, "y", keep="bird").questions


def test_subjects_are_seen_in_a_shuffled_table_and_in_a_panel():
    table = visits(np.random.default_rng(0), range(1, 31)).sample(frac=1, random_state=0)
    assert "groups='bird'" in pe.check_table(table, "y").questions[0]
    assert "groups='bird'" in pe.check_table(table, "y", time="day").questions[0]


def test_ordinary_tables_raise_no_question():
    train, _ = pe.datasets.pima()
    assert not pe.check_table(train, "type", positive="Yes").questions
    assert not pe.check_table(pe.datasets.auto(), "mpg").questions
    assert not pe.check_table(pe.datasets.ames(), "SalePrice").questions


def test_a_series_is_asked_about(table):
    months = pd.period_range("2001-01", periods=N, freq="M")
    for name, when in {"month": months.astype(str), "Time": 2001 + np.arange(N) / 12}.items():
        (question,) = pe.check_table(table.assign(**{name: when}), "price").questions
        assert f"time={name!r}" in question


def test_a_response_keeps_the_type_that_it_was_given(table):
    labels = table.assign(sold=pd.Categorical(["0", "1"] * 30))
    assert pe.check_table(labels, "sold", positive="1").y.tolist() == ["0", "1"] * 30
    flags = table.assign(sold=[False, True] * 30)
    assert pe.check_table(flags, "sold", task="regression").y.tolist() == [0.0, 1.0] * 30


@pytest.mark.parametrize("name", ["day", None])
def test_dates_in_the_index_are_asked_about_and_can_be_the_time(table, name):
    frame, called = table.set_axis(pd.date_range("2021", periods=N, name=name)), name or "index"
    with pytest.raises(ValueError, match=f"time='{called}'"):
        pe.study(pe.check_table(frame, "price"))
    assert not pe.check_table(frame, "price", drop=called).questions
    data = pe.check_table(frame, "price", time=called)
    assert data.time.tolist() == frame.index.tolist()
    new = frame.head(3).drop(columns="price").shift(N, freq="D")
    assert pe.study(data, models=pe.Ridge()).predict(new).index.equals(new.index)
    assert list(frame) == list(table)


@pytest.mark.slow
def test_a_panel_in_the_index(table):
    frame = table.assign(firm=np.arange(N) % 6, year=2000 + np.arange(N) // 6)
    plain, indexed = (
        pe.study(pe.check_table(t, "price", groups="firm", time="year"), models=pe.Ridge())
        for t in (frame, frame.set_index(["firm", "year"]))
    )
    assert indexed.estimate == plain.estimate


def test_a_polars_frame(table):
    theirs, ours = pl.DataFrame(table.to_dict("list")), pe.check_table(table, "price")
    pd.testing.assert_frame_equal(pe.check_table(theirs, "price").X, ours.X)
    pd.testing.assert_frame_equal(ours.predictors(theirs), ours.X)
