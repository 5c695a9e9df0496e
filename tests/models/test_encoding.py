from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gbviz import BoostingRegressor, InputError, XGBoostRegressor
from gbviz.core.kernels import MAX_CATEGORIES
from gbviz.models.encoding import Column, Encoder

DAYS = pd.to_datetime(["2024-03-11", "2024-03-12", None])
COLUMNS = {
    "text": (pd.Series(["a", "None", None]), "category"),
    "objects": (pd.Series(["a", 1, None], dtype=object), "category"),
    "lists": (pd.Series([["a"], ["a", "b"], None]), "category"),
    "category": (pd.Series(pd.Categorical([7, 3, None], categories=[1, 3, 7])), "category"),
    "intervals": (pd.Series(pd.cut([1, 5, np.nan], [0, 2, 9])), "category"),
    "boolean": (pd.Series([True, False, None], dtype="boolean"), "boolean"),
    "boolean objects": (pd.Series([True, False, None]), "boolean"),
    "Int64": (pd.Series([1, 2, None], dtype="Int64"), "number"),
    "Float32": (pd.Series([1, 2, None], dtype="Float32"), "number"),
    "arrow": (pd.Series([1, 2, None], dtype="int64[pyarrow]"), "number"),
    "number objects": (pd.Series([1, 2.5, pd.NA], dtype=object), "number"),
    "decimals": (pd.Series([Decimal(1), Decimal(2), None]), "number"),
    "sparse": (pd.Series(pd.arrays.SparseArray([1, 2, np.nan])), "number"),
    "dates": (pd.Series(DAYS), "date"),
    "zoned dates": (pd.Series(DAYS.tz_localize("Asia/Tokyo")), "date"),
    "arrow dates": (pd.Series(DAYS).astype("timestamp[s][pyarrow]"), "date"),
    "date objects": (pd.Series([date(1500, 1, 1), date(9999, 12, 31), None]), "date"),
    "periods": (pd.Series(DAYS.to_period("D")), "date"),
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


def test_the_rarest_of_too_many_categories_are_missing():
    common = [f"c{number}" for number in range(MAX_CATEGORIES)]
    values = pd.Series(["a rare one", *common, *common])
    codes = Encoder.commonest(values.to_frame()).columns[0].encode(values)
    assert np.isnan(codes[0])
    assert set(codes[1:]) == set(range(MAX_CATEGORIES))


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
