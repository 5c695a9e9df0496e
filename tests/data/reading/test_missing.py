"""The values that the user declares to be missing."""

import io

import numpy as np
import pandas as pd
import pytest

from gbviz import InputError, read_table
from gbviz.export.giveback import give_back

FRAME = pd.DataFrame({"a": [1.5, -200, 0, 4], "b": [-200, 0, 7, 200], "c": ["x", "-200", "y", "Z"]})


def saved(kind, frame=FRAME):
    file = io.BytesIO()
    getattr(frame, f"to_{kind}")(file, index=False)
    return file.getvalue()


def gaps(table):
    return {name: np.flatnonzero(cells.isna()).tolist() for name, cells in table.frame.items()}


@pytest.mark.parametrize("kind", ["csv", "excel", "parquet"])
@pytest.mark.parametrize(
    "missing", [["-200"], "-200.0", "-200,0", "−200", -200, np.array([-200.0])]
)
def test_a_number_matches_by_value_in_every_format(kind, missing):
    table = read_table(saved(kind), missing=missing)
    assert gaps(table) == {"a": [1], "b": [0], "c": [1]}
    assert all(part in table.notes[-1] for part in ("3 cells", '"a"', '"b"', '"c"'))


@pytest.mark.parametrize("kind", ["csv", "excel", "parquet"])
def test_a_value_may_be_for_one_column_and_one_that_matches_nothing_is_noted(kind):
    table = read_table(saved(kind), missing=["B = 0", "z", "a=7", "<=LOD"])
    assert gaps(table) == {"a": [], "b": [1], "c": [3]}
    assert 'no "7" in "a"' in table.notes[-2]
    assert 'no "<=LOD"' in table.notes[-1]


def test_nothing_goes_missing_unasked_and_the_file_comes_back_with_its_cells():
    data = saved("csv")
    assert not any(gaps(read_table(data)).values())
    assert give_back(data, read_table(data, missing=-200)).make() == data


def test_a_number_is_found_however_the_file_spells_it():
    text = "a;b\n−200;1,5 €\n-200,0;-200,00 €\n2,5;9.999.999,00 €\n-2e2;3,00 €\n"
    table = read_table(text.encode(), missing=[-200, "-200.0", "9,999,999"])
    assert gaps(table) == {"a": [0, 1, 3], "b": [1, 2]}
    assert 'in 4 cells of "a" and "b"' in table.notes[-2]
    single = saved("parquet", pd.DataFrame({"a": np.float32([1, -99.9])}))
    assert gaps(read_table(single, missing=-99.9)) == {"a": [1]}


def test_a_column_gets_the_type_of_what_is_left_and_midnight_is_no_zero():
    text = "size,day,at\n<0.1,0,00:00\n2,2024-01-31,06:30\n<0.1,0,12:00\n3,2024-02-01,18:00\n"
    table = read_table(text.encode(), missing=["<0.1", 0])
    assert [kind.kind for kind in table.frame.dtypes] == ["f", "M", "f"]
    assert gaps(table) == {"size": [0, 2], "day": [0, 2], "at": []}


@pytest.mark.parametrize(
    ("missing", "message"),
    [("aa=0", 'no column "aa"'), ("a=", "--missing"), ([None], "not"), ({"a": 0}, "in a list")],
)
def test_bad_values_are_refused(missing, message):
    with pytest.raises(InputError, match=message):
        read_table(saved("csv"), missing=missing)
