from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import HistGradientBoostingRegressor

import gbviz
from gbviz import BoostingRegressor, FitWarning, InputError, XGBoostRegressor
from gbviz.models.encoding import CHEAP_CATEGORIES, Column, Encoder

DAYS = pd.to_datetime(["2024-03-11", "2024-03-12", None])
COLUMNS = {
    "text": (pd.Series(["a", "None", None]), "category"),
    "objects": (pd.Series(["a", 1, None], dtype=object), "category"),
    "lists": (pd.Series([["a"], ["a", "b"], None]), "category"),
    "dicts": (pd.Series([{"a": 1}, {"a": 2}, None]), "category"),
    "arrays": (pd.Series([np.array([1]), np.array([1, 2]), None]), "category"),
    "arrow lists": (
        pd.Series([[1], [1, 2], None], dtype=pd.ArrowDtype(pa.list_(pa.int8()))),
        "category",
    ),
    "tuples": (pd.Series([("a",), ("a", "b"), None]), "category"),
    "category": (pd.Series(pd.Categorical([7, 3, None], categories=[1, 3, 7])), "category"),
    "intervals": (pd.Series(pd.cut([1, 5, np.nan], [0, 2, 9])), "category"),
    "boolean": (pd.Series([True, False, None], dtype="boolean"), "boolean"),
    "boolean objects": (pd.Series([True, False, None]), "boolean"),
    "Int64": (pd.Series([1, 2, None], dtype="Int64"), "number"),
    "Float32": (pd.Series([1, 2, None], dtype="Float32"), "number"),
    "arrow": (pd.Series([1, 2, None], dtype="int64[pyarrow]"), "number"),
    "number objects": (pd.Series([1, 2.5, pd.NA], dtype=object), "number"),
    "large neighbours": (pd.Series([20240311, 20240312, None]), "number"),
    "decimals": (pd.Series([Decimal(1), Decimal(2), None]), "number"),
    "sparse": (pd.Series(pd.arrays.SparseArray([1, 2, np.nan])), "number"),
    "dates": (pd.Series(DAYS), "date"),
    "zoned dates": (pd.Series(DAYS.tz_localize("Asia/Tokyo")), "date"),
    "arrow dates": (pd.Series(DAYS).astype("timestamp[s][pyarrow]"), "date"),
    "date objects": (pd.Series([date(1500, 1, 1), date(9999, 12, 31), None]), "date"),
    "periods": (pd.Series(DAYS.to_period("D")), "date"),
    "period objects": (pd.Series(DAYS.to_period("D")).astype(object), "date"),
    "durations": (pd.Series([timedelta(1), timedelta(2), None]), "duration"),
}

both = pytest.mark.parametrize("Regressor", [BoostingRegressor, XGBoostRegressor])


@both
@pytest.mark.parametrize("name", COLUMNS)
def test_two_values_and_a_gap_are_told_apart(Regressor, name):
    values, kind = COLUMNS[name]
    rows = np.arange(60) % 3
    X, y = values.iloc[rows].to_frame("x"), np.array([0.0, 10.0, 4.0])[rows]
    model = Regressor(learning_rate=1, n_estimators=5).fit(X, y)
    assert model._model.encoder.columns[0].kind == kind
    assert_allclose(model.predict(X), y, atol=1e-3)
    assert_allclose([model.predict(X.iloc[[row]])[0] for row in range(3)], y[:3], atol=1e-3)


@both
def test_categories_go_by_label_and_a_new_one_is_missing(Regressor):
    X = pd.DataFrame({"town": pd.Categorical(["a", "b", "c", None] * 20)})
    model = Regressor(learning_rate=1, n_estimators=5).fit(X, [1, 9, 2, 5] * 20)
    new = pd.DataFrame({"town": pd.Categorical(["c", "z", "a"], categories=["z", "c", "a"])})
    assert_allclose(model.predict(new), [2, 5, 1], atol=1e-3)


def shops(values):
    return pd.DataFrame({"shop": values})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([1, 2], ["1", "2"]),
        ([1.0, 2.0], ["1", "2"]),
        ([1, 2], ["1.0", "2.0"]),
        ([7, 2**60 + 1], ["007", str(2**60 + 1)]),
        ([0.1, 2.5], ["0.10", "2.5"]),
        ([True, False], ["True", "False"]),
        ([True, False], ["true", "FALSE"]),
        (DAYS[:2], ["2024-03-11", "2024-03-12"]),
        (DAYS[:2], DAYS[:2].date),
        ([b"a", b"b"], ["a", "b"]),
        (pd.cut([1, 5], [0, 2, 9]), ["(0, 2]", "(2, 9]"]),
    ],
    ids=str,
)
def test_a_category_that_changed_its_type_is_matched(one, other):
    for before, after in ((one, other), (other, one)):
        X = shops(pd.Categorical(list(before) * 10))
        model = BoostingRegressor(learning_rate=1, n_estimators=1).fit(X, [1, 9] * 10)
        assert_allclose(model.predict(shops(after)), [1, 9])


def test_another_librarys_replay_matches_held_out_categories_too():
    X, y = shops(pd.Categorical([1, 2] * 20)), [1, 9] * 20
    model = HistGradientBoostingRegressor(learning_rate=1, max_iter=1)
    replay = gbviz.replay(model, X, y, shops(["2", "1"]), [9, 1])
    assert_allclose(replay.predictions(1, held_out=True), [9, 1])


def test_a_boolean_may_come_back_as_text():
    column = Column.fit("sold", pd.Series([True, False]))
    assert_array_equal(column.encode(pd.Series(["False", "true", None])), [0, 1, np.nan])
    with pytest.raises(InputError, match="'sold' held booleans"):
        column.encode(pd.Series(["maybe"]))


def test_categories_that_only_look_alike_stay_apart():
    column = Column("version", "category", ("01", "1", "1.1", 2, "2", "3.0", "3.00"))
    codes = column.encode(pd.Series(["01", 1, "1.10", 2, "2", 3], dtype=object))
    assert_array_equal(codes, [0, 1, np.nan, 3, 4, np.nan])


@both
def test_a_column_of_mostly_new_categories_is_named(Regressor):
    X, y, new = shops(["a", "b"] * 10), [1, 9] * 10, shops(["A", "B", "a", None, None])
    model = Regressor(n_estimators=2, n_iter_no_change=1).fit(X, y)
    for use in (
        model.predict,
        model.staged_predict,
        lambda new: model.fit(X, y, X_val=new, y_val=range(5)),
    ):
        with pytest.warns(FitWarning, match="'shop', 2 of 3 values .* such as 'A'") as caught:
            use(new)
        assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_categories_that_were_too_rare_to_keep_are_not_called_new():
    X = shops([f"shop {number}" for number in (*range(3 * CHEAP_CATEGORIES), *[0] * 99)])
    model = BoostingRegressor(n_estimators=1).fit(X, range(len(X)))
    model.predict(X)
    with pytest.warns(FitWarning, match="'shop'"):
        model.predict(X + "!")


@pytest.mark.filterwarnings("error")
def test_the_folds_of_a_study_hold_new_categories_in_silence():
    X, y = shops([f"shop {number}" for number in range(30)]), np.arange(30)
    gbviz.compare_losses(X, y, split="time", max_rounds=2)
    gbviz.find_suspects(X, y)
    gbviz.outlier_sweep(X, y, [0], engines="gbviz", losses="squared_error", n_estimators=2)


def test_numbered_columns_in_another_order_are_pointed_out():
    X = pd.DataFrame(np.eye(2))
    with pytest.warns(FitWarning, match="another order"):
        BoostingRegressor(n_estimators=1).fit(X, [0, 1]).predict(X[[1, 0]])


@pytest.mark.parametrize(("repeated", "kept"), [(10, 10), (1000, 1300)])
def test_lone_categories_are_missing_only_in_a_column_that_is_mostly_lone(repeated, kept):
    values = pd.Series([f"c{number}" for number in (*range(300 + repeated), *range(repeated))])
    codes = Encoder.commonest(values.to_frame()).columns[0].encode(values)
    assert set(codes[~np.isnan(codes)]) == set(range(kept))


def test_a_date_is_the_same_in_any_unit_or_zone():
    days = pd.Series(DAYS)
    column = Column.fit("day", days)
    for same in (days.dt.as_unit("ns"), days.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")):
        assert_array_equal(column.encode(same), column.encode(days))
    assert column.describe(column.encode(days)[0]) == "2024-03-11"


@pytest.mark.parametrize("kind", ["number", "date", "duration"])
def test_an_infinite_threshold_can_be_described(kind):
    """The split of missing values from all others has one."""
    assert Column("x", kind).describe(np.inf) == "inf"


def test_a_list_of_mixed_rows_keeps_its_numbers():
    model = BoostingRegressor(min_samples_leaf=1).fit([[1.5, "a"], [2, "b"]], [0, 1])
    assert [column.kind for column in model._model.encoder.columns] == ["number", "category"]


@pytest.mark.parametrize("wrap", [np.asarray, lambda X: pd.DataFrame(X, copy=False)])
def test_a_numeric_table_is_not_copied(wrap):
    X = np.ones((5, 3), np.float32)
    assert np.shares_memory(Encoder.fit(wrap(X)).encode(wrap(X)), X)


@pytest.mark.filterwarnings("ignore:Could not infer format")
@pytest.mark.parametrize(
    ("before", "after"),
    [("Int64", "text"), ("Int64", "dates"), ("dates", "Int64"), ("dates", "text")],
)
def test_a_column_that_changed_its_kind_is_named(before, after):
    column = Column.fit("age", COLUMNS[before][0])
    with pytest.raises(InputError, match="'age' held"):
        column.encode(COLUMNS[after][0])


def test_a_replay_warns_of_held_out_categories_that_it_never_saw():
    X, y = pd.DataFrame({"town": list("abc") * 20}), np.tile([1.0, 2.0, 3.0], 20)
    with pytest.warns(gbviz.FitWarning, match="X_test: .*town"):
        gbviz.replay(gbviz.BoostingRegressor(n_estimators=2), X, y, X + "!", y)
