"""Headers, titles, units, totals and names."""

import pytest

from gbviz.data.reading import read_table
from gbviz.errors import InputError

HEADER, BODY = "city,area,price\n", "Bern,10,1.5\nOslo,25,2.5\nRome,31,4.25\nOslo,47,3.5\n"


def read(text, **options):
    return read_table(text.encode(), **options)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Prices in 2024\n\n" + HEADER + BODY, 1),
        ("Prices,,\n,,\n" + HEADER + BODY, 1),
        ("Prices, by city, by area, final\n" + HEADER + BODY, 1),
        ("Exported:,2024-01-31\nRows,4\nBy,Ann\n\n" + HEADER + BODY, 1),
        ("Rows,4\nVersion,2\n" + HEADER + BODY, 1),
        ("# made by, a, script\n" + HEADER + BODY, 1),
        ("Place,Measures,\n" + HEADER + BODY, 1),
        ("Place,Measures,Measures\n" + HEADER + BODY, 1),
        (HEADER + ",m²,EUR\n" + BODY, 2),
        (HEADER + "-,-,-\n" + BODY, 2),
        (HEADER + "name,acres,francs\n" + BODY, 2),
        (HEADER + BODY + "Total,113,11.75\n", 6),
        (HEADER + BODY + ",113,11.75\n", 6),
        (HEADER + BODY + "Everything,113,11.75\n", 6),
        (HEADER + BODY + "Total,113,11.75\nAverage,28.25,2.94\n", 7),
        (HEADER + BODY + "\nSource: a survey, 2024\n(4 rows)\n", 7),
        (HEADER + BODY.replace("Rome", HEADER + "Rome"), 4),
        (HEADER + BODY.replace("Rome", "Subtotal,35,4\nRome"), 4),
    ],
)
def test_rows_around_the_data_are_left_out_with_a_note(text, line):
    table = read(text)
    assert table.frame.equals(read(HEADER + BODY).frame)
    assert any("Left out" in note and f" {line}" in note for note in table.notes)


def test_a_clean_file_needs_no_notes():
    assert read(HEADER + BODY).notes == ()


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY + "Average,3,2.5\n",
        HEADER + BODY + "Total Wine,3,2.5\n",
        HEADER + "Total,1,2\n" + BODY + "Total,3,2.5\n",
        HEADER + BODY + "Kyiv,,\n",
        HEADER + BODY + "Kyiv,113,2\n",
        HEADER + "Kyiv,?,?\n" + BODY,
        HEADER + "Kyiv,ask,2\n" + BODY,
        HEADER + "m,,\n" + BODY,
        "city,y\nKyiv,ask\nBern,1\nOslo,2\nRome,4\n",
        "x,y\n1,1\n2,1\n3,2\n6,3\n",
    ],
)
def test_odd_rows_of_data_are_kept(text):
    assert read(text).lines.tolist() == list(range(2, text.count("\n") + 1))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (BODY, ["column 1", "column 2", "column 3"]),
        ("A title\n" + BODY, ["column 1", "column 2", "column 3"]),
        ("Kyiv,?,\n" + BODY, ["column 1", "column 2", "column 3"]),
        ("Kyiv,2001,2005\nBern,1990,1999\n", ["column 1", "column 2", "column 3"]),
        ("city,2023,2024\n" + BODY, ["city", "2023", "2024"]),
        ("city,2023,2024\nBern,1500,2300\nOslo,1200,4100\n", ["city", "2023", "2024"]),
        ("Exported by,Ann\nx,y\n1,2\n3,5\n", ["x", "y"]),
        ("Rows,2\n\nx,y\n1,2\n3,5\n", ["x", "y"]),
        ("900,902,904,fat\n1,5,3,2\n4,2,6,1\n", ["900", "902", "904", "fat"]),
        ("9,2,7,ask\n1,5,3,2\n4,2,6,1\n3,3,3,8\n", [f"column {n}" for n in (1, 2, 3, 4)]),
        ("city,450,price\n" + BODY, ["city", "450", "price"]),
        ("city,5%,95%\n" + BODY, ["city", "5%", "95%"]),
        ("city,2024-01,2024-02\n" + BODY, ["city", "2024-01", "2024-02"]),
        ("0,1,2\n" + BODY, ["0", "1", "2"]),
        ("0,1,2\n1.5,2.5,7\n2.5,3.5,9\n", ["0", "1", "2"]),
        (" a ,a,a (2)\n" + BODY, ["a", "a (3)", "a (2)"]),
        (',"floor\narea",y\n' + BODY, ["column 1", "floor area", "y"]),
        ("m,g,s\n" + BODY, ["m", "g", "s"]),
        ("Prices,2024 survey\nm,g,s\n" + BODY, ["m", "g", "s"]),
        ("# rooms,y\n1,2\n3,5\n", ["# rooms", "y"]),
        ("name,kind\nAnn,cat\nBo,dog\n", ["name", "kind"]),
    ],
)
def test_names(text, names):
    assert list(read(text).frame.columns) == names


def test_header_row_overrides_the_guess():
    assert read(HEADER + BODY, header_row=0).lines.tolist() == [1, 2, 3, 4, 5]
    table = read("\n\nx,5,6\n" + BODY, header_row=3)
    assert list(table.frame.columns) == ["x", "5", "6"]
    assert table.lines.tolist() == [4, 5, 6, 7]


def test_a_second_table_is_not_merged_with_the_first():
    text = HEADER + BODY + "\nshop,staff,sales\n" + BODY
    with pytest.raises(InputError, match="second table seems to start on line 7"):
        read(text)
    assert list(read(text, header_row=7).frame.columns) == ["shop", "staff", "sales"]


def test_a_short_row_is_filled_up_with_a_note():
    table = read(HEADER + "Kyiv,5\n" + BODY)
    assert table.frame["price"].isna().tolist() == [True, False, False, False, False]
    assert "Too few fields on line 2" in table.notes[0]
