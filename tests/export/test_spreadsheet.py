import csv
import io

import pandas as pd
import pytest

from gbviz import read_table
from gbviz.export.spreadsheet import count_formulas, to_csv


@pytest.mark.parametrize(
    "text",
    ["=1+1", "+SUM(1)", "-1+f(A1)", "@SUM(A1)", " =1", "\t=1", "a\r=1", "a\n=1", "a;=1", "＝1"],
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


@pytest.mark.parametrize(
    "text",
    [
        *("+44 20 7946 0958", "+1 (555) 010-0100", "+49 (0)30/1234 ext. 5", "+1 555 0100 (home)"),
        *("-1,234.50", "-$5", "-12,50 €", "-EUR 5", "-5%", "-3 m/s", "-1e-5", "-inf", "+05:30"),
        *("--", "+/-", "=", "a@b.org", "To do:\n- paint\n- sell (soon)", "1; -2", "x=1"),
        *("+ve", "-ve (weak)", "@name", "@a|b", "-2+3", "+A1", "+1(555)0100"),
    ],
)
def test_what_no_spreadsheet_would_run_is_untouched(text):
    assert list(csv.reader(io.StringIO(to_csv(pd.DataFrame({"a": [text]}))))) == [["a"], [text]]


@pytest.mark.parametrize(
    "text", ["-SUM(1)", "+1-cmd|' /C x'!A0", '+LINK ("x")', "a;-f(1)", "=1", "a\n\n=1"]
)
def test_a_formula_is_made_text_counted_and_read_back(text):
    frame = pd.DataFrame({"=a": [text, "b", text], "y": [1, 2, 4]})
    assert count_formulas(frame) == 3
    assert text not in [row[0] for row in csv.reader(io.StringIO(to_csv(frame)))]
    pd.testing.assert_frame_equal(read_table(to_csv(frame).encode()).frame, frame)
