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
        HEADER + BODY + "New York,,\n,,2.5\n",
        "y,name\n1,Al\n2,Bo\n4,Cy\n,Ann Lee\n",
        HEADER + BODY + "New York,,\nKyiv,,ask\n" + BODY,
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


SCORES = "".join(f"p{n},{'xy'[n % 2]},{n * 1.5}\n" for n in range(40))


@pytest.mark.parametrize(
    "start",
    [
        "name,town,score\nann,x,\nbob,y,absent\n",
        "name,town,score\nann,p,\nbob,q,absent\n",
        "name,town,score\n\nbob,y,absent\n",
        "name,town,score\nann,,\nbob,y,absent\n",
        ",town,score\nbob,y,absent\n",
        '"full\nname",town,score\nbob,q,absent\n',
    ],
)
def test_a_word_in_an_early_row_does_not_make_it_the_header(start):
    table = read(start + SCORES)
    assert list(table.frame.columns[1:]) == ["town", "score"]
    assert "bob" in table.frame.iloc[:, 0].tolist()
    assert table.frame["score"].count() == 40


def test_rows_of_words_that_resemble_the_data_are_data():
    rows = "".join(f"p{n},{'xy'[n % 2]},{n},{n * n}\n" for n in range(40))
    absent = "bob,y,absent,absent\n"
    assert len(read(f"name,town,a,b\n{absent}{rows}\n{absent}{rows}").frame) == 82
    headless = read("".join(f"{name},x,absent\n" + SCORES for name in ("al", "bo", "cy")))
    assert headless.frame.shape == (123, 3)


@pytest.mark.parametrize(
    "between",
    [
        "\nSouth\n" + HEADER,
        "South,,\n" + HEADER,
        ",,\nSouth,,\n,,\n" + HEADER,
        "\nPrices in the south\nAll, in francs\n" + HEADER,
        "\n2024,,\n" + HEADER,
        "\n,2024,\n" + HEADER,
        "Total,113,11.75\n\nSouth\n" + HEADER,
        "\nShops\nSecond quarter\nshop,staff,sales\n",
        "Our shops,,\nshop,staff,sales\n",
        "\nShops\nshop,staff\n",
    ],
)
def test_a_second_table_under_a_title_is_refused_and_either_can_be_chosen(between):
    first = "North\n" + HEADER + BODY
    line = (first + between).count("\n")
    text = first + between + ("Kyiv,5\nRiga,6\n" if between.endswith("staff\n") else BODY)
    with pytest.raises(InputError, match=f"second table seems to start on line {line}"):
        read(text)
    table = read(text, header_row=2)
    assert table.frame.equals(read(HEADER + BODY).frame)
    assert any("as a second table" in note for note in table.notes)
    assert read(text, header_row=line).lines[0] == line + 1


@pytest.mark.parametrize(
    "between",
    ["", "\n", "\nPrices\n", "\nPage 1 of 2\n\nPrices (continued)\n", "-----\nPrices,,\n"],
)
def test_the_pages_of_one_table_are_joined(between):
    table = read("Prices\n" + HEADER + BODY + between + HEADER + BODY)
    assert table.frame.equals(read(HEADER + BODY + BODY).frame)


def test_a_sparse_row_at_the_end_of_a_page_is_kept():
    assert len(read(HEADER + BODY + "Kyiv,,\n" + HEADER + BODY).frame) == 9


@pytest.mark.parametrize(
    "footer",
    [
        "Prices are net,,\n,Areas are rounded,\n,,See the annex\n",
        ",,\nProvisional,,\n,Revised,\n,,Estimated\n",
        "Notes,,\n,1 Provisional,\n,,2 Revised\n",
        ",,\n1,Prices are without tax,\n2,Areas are not exact,\n",
        "Note:,prices are net,see the annex\n",
        ",,,Checked by Ann\n,,,,Seen by Bo\n",
    ],
)
def test_footnotes_are_left_out_in_any_column(footer):
    table = read(HEADER + BODY + footer)
    assert table.frame.equals(read(HEADER + BODY).frame)
    assert all("below the data" in note for note in table.notes)


NUMBERS = " 1850  1  -0.75\n 1850  2  NaN\n 1851  1  0.25\n"


@pytest.mark.parametrize(
    "comments",
    [
        "% Year, Month, Anomaly\n",
        "%Year,Month,Anomaly\n",
        "# Year Month Anomaly\n",
        "// Global mean temperatures\n// Year Month Anomaly\n// ---- ----- -------\n",
        "# Year Month Anomaly\n# (AD) (1-12) °C\n",
        '% The "best estimate, so far\n%\n% Jan Feb Mar\n% 2.5 3.2 5.3\n% Year, Month, Anomaly\n\n',
        "% Land, sea, and air, all told\n" * 250 + "% Year, Month, Anomaly\n",
        "% Land, sea, air\n% 1 2 3\nYear Month Anomaly\n",
    ],
    ids=lambda comments: comments[:30],
)
def test_a_comment_may_hold_the_names(comments):
    table = read(comments + NUMBERS + "% 1851 2 0.5\n" + NUMBERS + "% The end, at last\n")
    assert table.frame.equals(read("Year Month Anomaly\n" + NUMBERS * 2).frame)


def test_comments_beside_other_separators_and_options():
    tabs = "% Year, Month, Anomaly\n1850\t1\t0.5\n% moved\n1850\t2\t0.75\n"
    assert read(tabs).frame.to_dict("list") == {
        "Year": [1850, 1850],
        "Month": [1, 2],
        "Anomaly": [0.5, 0.75],
    }
    text = "# t (s) x (m) y\n# a b c\n" + NUMBERS
    assert list(read(text, header_row=1).frame.columns) == ["t (s)", "x (m)", "y"]
    with pytest.raises(InputError, match="more names"):
        read("% a,b,c,d\n" + NUMBERS, header_row=1)
    assert read("% Land, and sea\n" + NUMBERS).frame.shape == (3, 3)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("% fat\n1,5\n2,5\n", {"% fat": [1.5, 2.5]}),
        ("% fat,y\n1,5\n2,7\n", {"% fat": [1, 2], "y": [5, 7]}),
        ("%fat y\n1 5\n2 7\n", {"%fat": [1, 2], "y": [5, 7]}),
        ("hue y\n#f00 5\nblue 7\n", {"hue": ["#f00", "blue"], "y": [5, 7]}),
        ("# a b\n1 5 6\n2 7 9\n", {"column 1": [1, 2], "a": [5, 7], "b": [6, 9]}),
    ],
)
def test_a_mark_alone_makes_no_comment(text, expected):
    assert read(text).frame.to_dict("list") == expected


def test_commas_that_pad_the_lines_make_no_column_and_no_rows():
    table = read("a;b;;,,\n1,5;2,5;;\n3;4,5;;,\n;;;,,\n;;;,,\n")
    assert table.frame.to_dict("list") == {"a": [1.5, 3], "b": [2.5, 4.5]}


def test_columns_may_follow_the_commas_that_pad_the_lines():
    table = read("a;;,,;b\n1,5;;;2,5\n3;;,;4,5\n;;,,\n;;,,\n")
    assert table.frame.to_dict("list") == {"a": [1.5, 3], "b": [2.5, 4.5]}
