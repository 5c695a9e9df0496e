"""Numbers, dates, booleans, text and missing cells."""

import numpy as np
import pandas as pd
import pytest

from gbviz.data.reading import read_table
from gbviz.errors import InputError

NAN = float("nan")


def read(cells, separator=";", **options):
    """A table whose column v holds the cells, which are given as "a|b|c"."""
    rows = [("name", "v", "n"), *(("x", f'"{cell}"', "7") for cell in cells.split("|"))]
    return read_table("\n".join(map(separator.join, rows)).encode(), **options)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("1,5|2|-,25", [1.5, 2, -0.25]),
        ("1.234,5|2.000|3", [1234.5, 2000, 3]),
        ("1,234.5|2,000|3", [1234.5, 2000, 3]),
        ("1.234.567|2.000", [1234567, 2000]),
        ("0,125|1,234", [0.125, 1.234]),
        ("1\xa0234,5|1 000", [1234.5, 1000]),
        ("1'234.5|12,34,567", [1234.5, 1234567]),
        ("$1.50|-$2|($3.25)|$(4)|5", [1.5, -2, -3.25, -4, 5]),
        ("1,5 €|−2 €", [1.5, -2]),
        ("Rs. 2,426.71|Rs.500|Rs 3|-Rs. 4", [2426.71, 500, 3, -4]),
        ("1,200.5円|300 円|40", [1200.5, 300, 40]),
        ("1 200,50 руб.|300 руб", [1200.5, 300]),
        ("₫5|₫6.5", [5, 6.5]),
        ("2,5 кг|3 кг", [2.5, 3]),
        ("12%|7.5 %|0", [12, 7.5, 0]),
        ("3 m²|4.5 m²", [3, 4.5]),
        ("1.5-|+2|１２|1E3|5.", [-1.5, 2, 12, 1000, 5]),
        ("1|inf|-Infinity", [1, np.inf, -np.inf]),
        ("1|?|N/A|#DIV/0!||-|None|2", [1, NAN, NAN, NAN, NAN, NAN, NAN, 2]),
        ("01|02|12", [1, 2, 12]),
    ],
)
def test_numbers(cells, expected):
    values = read(cells).frame["v"]
    assert values.dtype.kind in "if"
    np.testing.assert_array_equal(values, expected)


@pytest.mark.parametrize("stray", ["about 5", "<0.1", "5k", "0x1F", "1.2.3", "(5", "2024-01-31"])
def test_a_stray_among_numbers_is_missing_and_named(stray):
    table = read(f"1|2|{stray}|4")
    np.testing.assert_array_equal(table.frame["v"], [1, 2, NAN, 4])
    assert f'"{stray}" on line 4' in table.notes[-1]


@pytest.mark.parametrize(
    ("usual", "late", "expected"), [("7", "7,5", 7.5), ("7", "0x1F", NAN), ("1,5", "1.000", 1000)]
)
def test_a_late_cell_counts_as_much_as_an_early_one(usual, late, expected):
    values = read("|".join([usual] * 1001 + [late, usual])).frame["v"]
    np.testing.assert_equal(values[1001], expected)


@pytest.mark.parametrize(
    "cells",
    [
        "None|Low|High|-",
        "NA|DE|FR",
        "01234|10115|80331",
        "5 kg|300 g|2 kg|20 g",
        "A12|A13|A14",
        "5万円|300円|2万円|20円",
        "$5|€6|$7|€8",
        "2|4|more|2|4|more",
        "1.2.10|1.3.11|2.1.12",
        "10.0.0.1|10.0.0.2",
        "1-2|3-5|6-10",
        "3A|3A|3A|4|5|6",
        "yes|no",
        "1:10|1:20|1:50|1:100",
        "19:30|21:05|22:40|45:10",
        "|".join(["studio", "1", "2", "3", "4", "5"] * 9),
        "|".join(["K", *map(str, range(1, 13))] * 9),
        "|".join([*"SML", *map(str, range(36, 44))] * 9),
        "|".join(["other", *(f"0{n}" for n in range(1000, 1015))] * 2),
    ],
)
def test_text_stays_text(cells):
    assert read(cells).frame["v"].tolist() == cells.split("|")


def test_missing_text():
    assert read("a|?||n/a|None").frame["v"].isna().tolist() == [False, True, True, True, False]


def test_long_integers_are_exact_or_noted():
    assert read("9007199254740993|1").frame["v"].tolist() == [9007199254740993, 1]
    assert "Rounded" in read("9007199254740993|?|1").notes[-1]


def test_booleans():
    assert read("TRUE|false").frame["v"].tolist() == [True, False]
    assert read("True||False").frame["v"].tolist() == [True, pd.NA, False]


@pytest.mark.parametrize(
    ("cells", "separator"), [("1,234|2,500", ";"), ("1.234|2.500", ";"), ("1.234|950", "\t")]
)
def test_an_ambiguous_mark_is_refused(cells, separator):
    with pytest.raises(InputError, match=r"1[.,]234. on line 2 .* Decimal mark"):
        read(cells, separator)


def test_an_ambiguous_mark_is_settled_by_the_option_or_a_neighbour():
    assert read("1.234|950", decimal=",").frame["v"].tolist() == [1234, 950]
    assert read("1.234|950", decimal=".").frame["v"].tolist() == [1.234, 950]
    assert read_table(b"v;w\n1.234;0,5\n950;2\n").frame["v"].tolist() == [1234, 950]
    table = read("1,234|950", ",")
    assert table.frame["v"].tolist() == [1234, 950]
    assert "Assumed" in table.notes[0]


def test_mixed_conventions_are_refused():
    with pytest.raises(InputError, match="mixes decimal marks"):
        read("1.5|2,5|3")
    with pytest.raises(InputError, match="mixes the order"):
        read("13/01/2024|01/13/2024")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(
            (cell, "2024-01-31")
            for cell in [
                *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.1.2024", "31-Jan-24"),
                *("31 January 2024", "Jan 31st, 2024", "Wed, 31 Jan 2024", "31JAN2024"),
            ]
        ),
        ("2024-01", "2024-01-01"),
        ("Sept 2024", "2024-09-01"),
        ("01.02.2024", "2024-02-01"),
        ("1/31/2024 12:05 AM", "2024-01-31 00:05"),
        ("1/31/2024 3:05:09 PM", "2024-01-31 15:05:09"),
        ("2024-01-31T10:00:00.25Z", "2024-01-31 10:00:00.25"),
        ("2024-01-31 00:30:00+01:00", "2024-01-30 23:30"),
        ("2024/03/14 6:07:50 PM GMT+5:30", "2024-03-14 12:37:50"),
        ("2024/03/14 6:07:50\u202fp.m. UTC-3", "2024-03-14 21:07:50"),
        ("2024/03/14 6:07:50 PM EST", "2024-03-14 23:07:50"),
        ("14-OCT-2024 10:00 PDT", "2024-10-14 17:00"),
        ("Thu Mar  7 18:07:50 CET 2024", "2024-03-07 17:07:50"),
        ("2024-07-01 10:00 AEST", "2024-07-01 00:00"),
        ("2024-03-14 18:07:50,25 +1000", "2024-03-14 08:07:50.25"),
        ("14.03.2024 18.07.50", "2024-03-14 18:07:50"),
        ("March 14, 2024 at 6:07 PM", "2024-03-14 18:07"),
        ("Thu Mar 14 2024 18:07:50 GMT+0530 (India Standard Time)", "2024-03-14 12:37:50"),
        ("Thu Mar  7 18:07:50 UTC 2024", "2024-03-07 18:07:50"),
    ],
)
def test_dates(cell, expected):
    assert read(f"{cell}|?").frame["v"].tolist() == [pd.Timestamp(expected), pd.NaT]


def test_an_impossible_date_is_missing_and_named():
    table = read("2024-01-31|2024-02-30|2024-03-01|2024-03-02")
    assert table.frame["v"].isna().tolist() == [False, True, False, False]
    assert "line 3" in table.notes[-1]


def test_ambiguous_dates_need_the_option_or_a_neighbour():
    with pytest.raises(InputError, match=r"01/02/2024. on line 2 .* Day first"):
        read("01/02/2024|03/04/2024")
    assert read("01/02/2024", day_first=True).frame["v"][0].month == 2
    assert read("01/02/2024", day_first=False).frame["v"][0].month == 1
    assert read_table(b"v,w\n01/02/2024,13/02/2024\n").frame["v"][0].month == 2
    with pytest.raises(InputError, match="cannot start with the month"):
        read("13/02/2024|14/02/2024", day_first=False)


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        ("18.00.00|09.30.00|10.10.30", [18, 9.5, 10.175]),
        ("18:00|9:30|?|00:00:36", [18, 9.5, NAN, 0.01]),
        ("6:30 PM|12:15 am|12:00 PM", [18.5, 0.25, 12]),
    ],
)
def test_times_of_day_are_hours(cells, hours):
    table = read(cells)
    np.testing.assert_allclose(table.frame["v"], hours)
    assert any("hours since midnight" in note for note in table.notes)


def test_dates_and_decimals_are_not_times():
    assert read("10.03.04|11.03.04").frame["v"][0] == pd.Timestamp("2004-03-10")
    assert read("18.30|9.15").frame["v"].tolist() == [18.3, 9.15]


@pytest.mark.parametrize(
    ("zones", "hours"),
    [("EST PST UTC", [15, 18, 10]), ("EST CST", [15, 16]), ("CST CST", [10, 10])],
)
def test_zones_are_told_apart_by_name(zones, hours):
    cells = "|".join(f"2024-01-31 10:00 {zone}" for zone in zones.split())
    assert read(cells).frame["v"].dt.hour.tolist() == hours


@pytest.mark.parametrize("other", ["CST", "GMT", "JST"])
def test_times_stay_text_where_a_zone_would_be_a_guess(other):
    cells = ["2024-01-31 10:00 IST", f"2024-01-31 10:00 {other}"]
    table = read("|".join(cells))
    assert table.frame["v"].tolist() == cells
    assert '"IST" is not certain' in table.notes[-1]


@pytest.mark.parametrize(
    "spell",
    [lambda n: f"{n}500", lambda n: f"£{n % 8},500.50", lambda n: f"{2000 + n}-01-31"],
    ids=["numbers", "few prices", "dates"],
)
@pytest.mark.parametrize("words", [["POA"], ["POA", "on request"]])
def test_a_repeated_word_among_values_is_missing_and_named(spell, words):
    cells = [spell(n * 8 + 1 + n % 7) if n % 15 else words[n % len(words)] for n in range(240)]
    table = read("|".join(cells))
    assert table.frame["v"].dtype.kind in "fM"
    assert table.frame["v"].isna().tolist() == [cell in words for cell in cells]
    [note] = [note for note in table.notes if "POA" in note]
    assert all(f'"{word}"' in note for word in words)
    assert "lines 2, 17, 32, 47, 62 and 11 more" in note


def test_a_repeated_bound_is_not_dropped():
    table = read("|".join(f"{n}.5" if n % 5 else "<0.1" for n in range(50)))
    assert table.frame["v"][0] == "<0.1"
    assert '"<0.1" on lines 2, 7' in table.notes[-1]
