"""Tables, text and indexes give what their plain forms give."""

import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytest import approx
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

import prederr as pe
from tests.resampling.sample import CLASS, X, Y

TEXT = pd.Series(
    [f"{'good' if x > 5 else 'bad'} w{i % 5}" for i, x in enumerate(X[:, 0])], name="t"
)
READER, THIRDS = make_pipeline(CountVectorizer(), MultinomialNB()), KFold(3)


def every_estimate(model, X, y, **options):
    tuned = pe.Tuned(model, {"multinomialnb__alpha": [0.1, 9]}, folds=3, rng=0, **options)
    return [
        pe.cross_validate(model, X, y, folds=3, rng=0, **options).estimate,
        pe.bootstrap(model, X, y, resamples=2, rng=0, **options).e632plus,
        pe.cv_interval(model, X, y, folds=3, repeats=1, rng=0, **options).high,
        pe.holdout_error(tuned.fit(X, y), X, y, **options).estimate,
        pe.holdout_error(tuned.model_, X, y, **options).estimate,
    ]


@pytest.mark.parametrize("text", [TEXT, list(TEXT), TEXT.to_frame()])
def test_a_text_pipeline_reads_the_documents(text):
    by_name = make_pipeline(make_column_transformer((CountVectorizer(), "t")), MultinomialNB())
    expected = every_estimate(by_name, TEXT.to_frame(), CLASS, loss="brier")
    assert every_estimate(READER, text, CLASS, loss="brier") == approx(expected)


def test_a_wrapped_text_pipeline_agrees_with_scikit_learn():
    union = make_pipeline(make_union(CountVectorizer()), MultinomialNB())
    search = GridSearchCV(union, {"multinomialnb__alpha": [1]}, cv=2)
    found = pe.cross_validate(search, TEXT, CLASS, folds=THIRDS, loss="zero_one")
    assert found.fold_errors == approx(1 - cross_val_score(search, TEXT, CLASS, cv=THIRDS))


def test_one_prediction_never_stands_for_every_row():
    hidden = make_pipeline(FunctionTransformer(list), CountVectorizer(), MultinomialNB())
    with pytest.raises(ValueError, match="for 36 rows"):
        pe.holdout_error(hidden.fit(TEXT, CLASS), TEXT, CLASS, loss="brier")


@pytest.mark.parametrize("dtype", ["uint8", "uint64", "UInt8"])
def test_unsigned_labels_do_not_wrap_in_a_callers_loss(dtype):
    y = pd.Series(CLASS, dtype=dtype)
    own, named = (
        pe.cross_validate(GaussianNB(), X, y, folds=THIRDS, loss=loss).estimate
        for loss in (lambda y, predicted: abs(y - predicted), "zero_one")
    )
    assert own == named


def test_a_step_that_works_in_place_leaves_the_callers_rows_alone():
    rows, in_place = X.copy(), make_pipeline(StandardScaler(copy=False), pe.LeastSquares())
    plain = pe.LeastSquares().fit(X, Y)
    training = np.mean((Y - plain.predict(X)) ** 2)
    assert pe.criteria(in_place, rows, Y).table["training"].item() == approx(training)
    assert pe.holdout_compare(in_place.fit(X.copy(), Y), plain, rows, Y).difference == approx(0)
    assert (rows == X).all()


@pytest.mark.parametrize(
    "months", [[9, 10, 11, 12, 1, 2], ["Sep", "Oct", "Nov", "Dec", "Jan", "Feb"]]
)
@pytest.mark.parametrize("form", [pd.Categorical, pd.Series, pd.DataFrame])
def test_ordered_categories_keep_their_order_in_time(months, form):
    time = form(pd.Categorical(np.repeat(months, 6), months, ordered=True))
    assert pe.split(X, Y, test=1 / 6, time=time)[1].rows.tolist() == list(range(30, 36))


def test_a_response_with_two_fractional_values_can_be_split():
    assert (pe.split(X, CLASS + 0.5, rng=0)[1].rows == pe.split(X, CLASS, rng=0)[1].rows).all()


def test_no_predictors_give_the_mean():
    for folds in ("loo", np.arange(36) % 4):
        none, mean = (
            pe.cross_validate(model, columns, Y, folds=folds).estimate
            for model, columns in [(pe.LeastSquares(), X[:, :0]), (pe.Polynomial(0), X[:, 0])]
        )
        assert_allclose(none, mean)


def test_a_polars_frame_keeps_its_names():
    columns = {"dose": X[:, 0], "town": list("abc") * 12, "t": list(TEXT)}
    encode = make_column_transformer((OneHotEncoder(), ["town"]), (StandardScaler(), ["dose"]))
    theirs = pl.DataFrame(columns).with_columns(pl.col("town").cast(pl.Categorical))
    for model in (make_pipeline(encode, Ridge()), pe.GLM("dose + town")):
        found = pe.cross_validate(model, theirs, pl.Series(Y), groups=theirs["t"], folds=2, rng=0)
        expected = pe.cross_validate(model, pd.DataFrame(columns), Y, groups=TEXT, folds=2, rng=0)
        assert found.estimate == approx(expected.estimate)
    assert list(pe.split(theirs, Y, rng=0)[0].X.columns) == list(columns)


@pytest.mark.parametrize("options", [{}, {"repeats": 2}, {"folds": "loo"}, {"time": np.arange(36)}])
def test_held_out_predictions_join_by_the_frames_index(options):
    frame = pd.DataFrame({"x": X[:, 0], "y": Y}).sample(frac=1, random_state=0).rename_axis("row")
    found = pe.cross_validate(pe.Ridge(), frame[["x"]], frame["y"], **options).predictions
    assert_array_equal(found.assign(own=frame["y"])["own"], found["y"])
    held = pe.holdout_error(Ridge().fit(frame[["x"]], Y), frame[["x"]], frame["y"]).predictions
    assert held.index.equals(frame.index)


class ByPosition(LinearRegression):
    """Records the names of its columns as LightGBM does, and likewise never checks them."""

    def fit(self, X, y):
        super().fit(X.to_numpy(), y)
        self.feature_names_in_ = np.array([str(name).replace(" ", "_") for name in X])
        return self

    def predict(self, X):
        return X.to_numpy() @ self.coef_ + self.intercept_


@pytest.mark.parametrize("names", [[2019, 2020], ["lot area", "age"]])
@pytest.mark.parametrize("model", [ByPosition(), pe.Tuned(Ridge(), {"alpha": [0]})])
def test_columns_in_another_order_are_matched_by_name(model, names):
    frame, y = pd.DataFrame(X, columns=names), X @ [2, -1]
    assert pe.holdout_error(model.fit(frame, y), frame[names[::-1]], y).estimate == approx(0)


def test_numbered_columns_out_of_order_are_refused_if_the_fit_kept_no_names():
    frame = pd.DataFrame(X, columns=[2019, 2020])
    with pytest.raises(ValueError, match="columns 2020, 2019"):
        pe.holdout_error(LinearRegression().fit(frame, Y), frame[[2020, 2019]], Y)


def test_one_long_document_does_not_pad_the_others():
    documents = [*TEXT[1:], "good" * 100_000]
    tracemalloc.start()
    try:
        found = pe.cross_validate(READER, documents, CLASS, folds=THIRDS, loss="zero_one")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * 36 * len(documents[-1]) / 2  # numpy's text takes four bytes a letter
    assert found.fold_errors == approx(1 - cross_val_score(READER, documents, CLASS, cv=THIRDS))


def test_genotypes_are_three_classes_and_a_stray_spelling_is_not():
    number, genotypes = np.arange(36) % 3, np.array(["AA", "Aa", "aa"])
    named, numbered = (
        pe.cross_validate(GaussianNB(), X, y, folds=THIRDS, loss="accuracy").estimate
        for y in (genotypes[number], number)
    )
    assert named == numbered
    assert pe.GLM().fit(pd.DataFrame({"gene": genotypes[number]}), Y).edf_ == 3
    with pytest.raises(ValueError, match="capitals or spaces"):
        pe.cross_validate(GaussianNB(), X, ["Yes", "No", "yes"] * 12, loss="accuracy")


@pytest.mark.parametrize("tuned", [False, True])
@pytest.mark.parametrize("method", [pe.cross_validate, partial(pe.bootstrap, resamples=5)])
def test_a_kernel_matrix_loses_columns_with_its_rows(method, tuned):
    def run(kernel, table):
        model = KernelRidge(kernel=kernel)
        model = pe.Tuned(model, {"alpha": [0.1, 100]}, folds=2) if tuned else model
        return repr(method(model, table, Y, rng=0))

    assert (
        run("precomputed", X @ X.T) == run("precomputed", pd.DataFrame(X @ X.T)) == run("linear", X)
    )
    with pytest.raises(ValueError, match="a column for each row"):
        run("precomputed", X)
