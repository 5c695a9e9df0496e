import csv
import io

import pandas as pd
import pytest

from gbviz.export.spreadsheet import to_csv


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-1+A1", "@SUM(A1)", " =1", "\t=1", "a\r=1", "a\n=1", "a;=1", "＝1"]
)
@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_no_cell_or_name_starts_a_formula(text, dtype):
    written = to_csv(pd.DataFrame({text: pd.Series([text], dtype=dtype), "y": [1]}))
    for separator in ",;\t":
        rows = csv.reader(io.StringIO(written), delimiter=separator)
        assert not [
            cell for row in rows for cell in row if cell.strip().startswith(tuple("=+-@＝"))
        ]


def test_numbers_and_plain_text_are_untouched():
    frame = pd.DataFrame({"a": [-1.5, None], "b": ["-2e3", None], "c": ["x-y", "Köln"]})
    before = frame.copy()
    assert to_csv(frame) == "a,b,c\n-1.5,-2e3,x-y\n,,Köln\n"
    assert frame.equals(before)
