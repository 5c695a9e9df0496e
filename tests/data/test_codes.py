import numpy as np
import pandas as pd
import pytest

from gbviz import read_table
from gbviz.data.codes import cap_notes, code_sentences, column_codes, find_codes
from gbviz.data.dataset import Dataset
from gbviz.data.selection import select

ROWS = 500
_rng = np.random.default_rng(0)
BELL = _rng.normal(100, 12, ROWS).round(1)
SIGNED = _rng.normal(0, 5, ROWS).round(2)
SKEWED = _rng.lognormal(5, 1.5, ROWS).round(2)
COUNTS = _rng.poisson(6, ROWS).astype(float)
RATINGS = _rng.integers(1, 6, ROWS).astype(float)


def with_values(column, *values, rows=20):
    column = column.copy()
    column[: rows * len(values)] = np.repeat(values, rows)
    return column


def table(target, **features):
    return Dataset.of("t", pd.DataFrame(features or {"x": SIGNED}), target)


@pytest.mark.parametrize(
    ("column", "values", "rows"),
    [
        (SIGNED, [-999], 3),
        (SIGNED, [-200], 450),
        (SKEWED, [-200], 20),
        (SKEWED, [9999999], 20),
        (COUNTS + 1, [-1], 20),
        (COUNTS, [99], 20),
        (RATINGS, [-1], 20),
        (SKEWED, [-999], 20),
        (SKEWED, [-9, -8], 20),
        (BELL / 10 + 1000, [0], 200),
        (RATINGS, [98, 99], 20),
        (BELL, [0], 20),
        (BELL, [-999, -998], 20),
        (BELL, [-999, 0, 9999], 20),
    ],
)
def test_a_value_that_repeats_far_outside_the_rest_is_a_code(column, values, rows):
    column = with_values(column, *values, rows=rows)
    codes = find_codes(table(column, x=column))
    places = [("y", True), ("x", False)]
    assert [(code.column, code.in_target, code.value) for code in codes] == [
        (*place, value) for place in places for value in values
    ]
    assert all((code.rows == (column == code.value)).all() for code in codes)


@pytest.mark.parametrize(
    "column",
    [
        with_values(SKEWED, 0, rows=300),
        with_values(SKEWED, SKEWED.max() * 1.5, rows=4),
        with_values(BELL, -999, rows=1),
        np.minimum(BELL, 99),
        COUNTS,
        RATINGS % 2,
        RATINGS - 2,
        COUNTS - 2,
        np.log(np.maximum(COUNTS - 3, 0.25)),
        with_values(BELL, 0, rows=300),
        np.resize([19, 49, 99], ROWS),
        np.resize([99, 199, 299], ROWS),
        np.resize([-2, -1, 1, 2], ROWS),
        10**RATINGS,
        np.full(ROWS, np.nan),
    ],
)
def test_honest_zeros_levels_caps_and_lone_extremes_are_no_codes(column):
    assert find_codes(table(BELL, x=column, text=["a"] * ROWS)) == ()


def test_a_value_in_many_features_gets_one_sentence_after_the_targets():
    coded = with_values(BELL, -200)
    codes = find_codes(table(coded, **dict.fromkeys("abcde", coded)))
    of_target, of_features = code_sentences(codes)
    assert all(part in of_target for part in ('"y"', "−200", "20 of 500"))
    assert all(part in of_features for part in ('"a"', "−200", "100 cells", "2 more"))


def test_the_air_quality_file_has_codes_and_the_other_real_tables_have_none(shared_tables):
    air = select(read_table(shared_tables / "AirQualityUCI.csv"), "CO(GT)").dataset
    codes = find_codes(air.take(np.arange(3000)))
    assert [code.value for code in codes] == [-200] * 13
    assert (codes[0].column, codes[0].rows.sum()) == ("CO(GT)", 475)
    for name in ("Concrete_Data.xls", "abalone.csv", "bike_day.csv", "winequality-red.csv"):
        assert column_codes(read_table(shared_tables / name).frame) == ()


def test_a_cap_gets_a_note_and_zeros_and_codes_get_none():
    capped = with_values(np.clip(BELL, 85, 110), -999)
    top, bottom = cap_notes(table(capped))
    assert f"highest value, 110, in {(capped == 110).sum()} of 500 rows" in top
    assert "lowest value, 85," in bottom
    piles = with_values(SKEWED, 0), with_values(COUNTS + 1, 1, rows=400), with_values(BELL, 9999)
    for target in (BELL, COUNTS, RATINGS, *piles):
        assert cap_notes(table(target)) == []


def test_a_class_is_neither_a_code_nor_a_cap():
    places = np.r_[np.repeat(np.arange(1.0, 15), 5), np.full(60, 15.0)]
    amounts = Dataset.of("t", pd.DataFrame({"x": np.arange(130.0)}), places)
    classes = Dataset.of("t", amounts.features, places, classes=tuple("abcdefghijklmnop"))
    assert cap_notes(amounts)
    assert not cap_notes(classes)
    assert not find_codes(classes)
