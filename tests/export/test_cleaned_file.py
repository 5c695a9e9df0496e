import datetime
import io
import tempfile
import zipfile
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table as ExcelTable

from gbviz import InputError, read_table
from gbviz.export.cleaned_file import copy_of_file, copy_of_frame, is_csv_wanted

ADDED = pd.DataFrame({"score": [0.5, np.nan, -2.25], "hint": ["", None, "sign: 1, 2?"]})


def copies(data, name="t.csv", added=ADDED, without=(1,), **reading):
    """The bytes with the columns added, and those without the second row."""
    table = read_table(data, name=name, **reading)
    return copy_of_file(data, table, added).make(), copy_of_file(
        data, table, without=without
    ).make()


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("bom", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("", "cp1252"), ("\ufeff", "utf-16-be")],
)
def test_text_keeps_every_byte(bom, encoding, newline):
    lines = [
        ("Häuser in Köln, März", ""),
        ("", ""),
        ('"id";floor;phone;price', ";score;hint"),
        ('007;ground;+44 20 7946 0958;"1.200,50 €"', ";0,5;"),
        ('008; n/a ;"a ""b""\n- c";-3,10 €', ";;"),
        ("009;2;+1-555-0100;7,00 €", ";-2,25;sign: 1, 2?"),
        ("", ""),
        ("Source: the office", ""),
    ]

    def file(rows):
        return (bom + newline.join(rows)).encode(encoding)

    theirs = [line for line, _ in lines]
    flagged, cleaned = copies(file(theirs))
    assert flagged == file(map("".join, lines))
    assert cleaned == file(theirs[:4] + theirs[5:])


@pytest.mark.parametrize(
    ("theirs", "flagged"),
    [
        ("a,b\n1,2\n3\n5,6,\n", 'a,b,,score,hint\n1,2,,0.5,\n3,,,,\n5,6,,-2.25,"sign: 1, 2?"\n'),
        (
            "a;b\n1;2.5\na;b\n3;4\n5;6",
            "a;b;score;hint\n1;2.5;0.5;\na;b;score;hint\n3;4;;\n5;6;-2.25;sign: 1, 2?",
        ),
        (
            "1  2.0\r\n3  4.0\r\n5  6.0\r\n",
            '"column 1" "column 2" score hint\r\n'
            '1  2.0 0.5 NA\r\n3  4.0 NA NA\r\n5  6.0 -2.25 "sign: 1, 2?"\r\n',
        ),
        (
            "a\tb\nx\t1\t2\ny\t3\t4\nz\t5\t6\n",
            "a\tb\tscore\thint\nx\t1\t2\t0.5\t\ny\t3\t4\t\t\nz\t5\t6\t-2.25\tsign: 1, 2?\n",
        ),
        (
            "sep=|\nScore|b\n1|2,5\n3|4\n5|6\n",
            "sep=|\nScore|b|gbviz_score|gbviz_hint\n1|2,5|0,5|\n3|4||\n5|6|-2,25|sign: 1, 2?\n",
        ),
    ],
    ids=["ragged", "header repeated", "spaces and no header", "row names", "name taken"],
)
def test_added_columns_stand_under_their_names(theirs, flagged):
    assert copies(theirs.encode())[0].decode() == flagged
    again = read_table(flagged.encode()).frame
    np.testing.assert_array_equal(again.iloc[:, -2], ADDED["score"])


@pytest.mark.parametrize(
    ("row", "safe"),
    [
        ("=1+1,-5,x", "'=1+1,-5,x"),
        ('"@SUM(A1,2)",-5,"-5"', '"\'@SUM(A1,2)",-5,"-5"'),
        ('"a,=1",+ve,@name', '"a,=1",+ve,@name'),
        ("a;=1,-ve,+f(1)", "a;'=1,-ve,'+f(1)"),
        ('"-1,1+f(2)",-5,x', '"\'-1,1+f(2)",-5,x'),
        ("'a, b',-5,=1", "'a, b',-5,''=1"),
    ],
)
def test_only_formulas_become_text_and_they_are_counted_and_read_back(row, safe):
    file = "a,b,c\n{}\nx,2,y\n"
    data = (file + "z,3,w\n").format(row).encode()
    copy = copy_of_file(data, table := read_table(data), without=[2])
    foreseen = list(copy.notes)
    assert copy.make().decode() == file.format(safe)
    assert read_table(copy.make()).frame["a"][0] == table.frame["a"][0]
    count = safe.replace("''", "'").count("'") - row.count("'")
    assert [f"of {count} cell" in note for note in copy.notes] == [True] * min(count, 1)
    assert copy.notes == foreseen


def test_with_nothing_to_change_a_file_comes_back_byte_for_byte(book):
    parquet = pd.DataFrame({"a": [1, 2]}).to_parquet()
    for data in (b"a,b\n=1,2\nx,3\nTotal,5", saved(book), parquet):
        copy = copy_of_file(data, read_table(data))
        assert (copy.make(), copy.notes) == (data, [])


def test_a_stray_byte_comes_back():
    data = b"a,b\nK\xc3\xb6ln,1\nx,2\nCaf\xe9,4\n"
    assert copies(data, encoding="utf-8")[1] == data.replace(b"x,2\n", b"")


def test_totals_that_would_be_false_go_from_a_text_file():
    lines = ["Sales in 2024", "Total sales: 28", "", "area,n,y", "N,1,2", "N,4,9", "N Total,,11"]
    lines += ["S,3,7", "S,8,10", "S Total,,17", "Average,4,7", "(4 rows)", "Source: us, 2024"]
    data = "\n".join(lines).encode()
    copy = copy_of_file(data, table := read_table(data), without=[1])
    assert "lines 2, 7, 10, 11 and 12" in copy.notes[0]
    assert copy.make().decode().splitlines() == [lines[at] for at in (0, 2, 3, 4, 7, 8, 12)]
    flagged = copy_of_file(data, table, pd.DataFrame({"score": range(4)}))
    assert len(flagged.make().splitlines()) == len(lines)


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def rewritten(data, *changes):
    """As Excel saves it, where openpyxl would not."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            content = old.read(name).decode()
            for before, after in changes:
                content = content.replace(before, after)
            new.writestr(name, content)
    return out.getvalue()


def values(data, sheet="Data", **how):
    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(data), **how)[sheet].values]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    book.active.append(["A cover"])
    sheet = book.create_sheet("Data")
    day = datetime.datetime(2024, 3, 1)
    rows = [["007", day, 1.5], ["n/a", day, 2.5], ["=1+1", day, 3.5]]
    for row in [["Prices"], [], ["id", "day", "price"], *rows, [], ["Source: us"]]:
        sheet.append(row)
    sheet["A6"].data_type = "s"
    sheet["C3"].font = Font(bold=True)
    sheet["C6"].number_format, sheet["A6"].hyperlink = "0.00 €", "#Sheet!A1"
    sheet.row_dimensions[6].height = 40
    sheet.add_table(ExcelTable(displayName="Prices", ref="A3:C6"))
    return book


@pytest.mark.parametrize("reading", [{}, {"sheet": 2}, {"sheet": "data"}])
def test_a_workbook_keeps_its_sheets_cells_and_formats(book, reading):
    data = saved(book)
    theirs, (flagged, cleaned) = values(data), copies(data, "t.xlsx", **reading)
    assert [row[:3] for row in values(flagged)] == theirs
    ours = [["score", "hint"], [0.5, None], [None, None], [-2.25, "sign: 1, 2?"]]
    assert [row[3:] for row in values(flagged)[2:6]] == ours
    assert values(cleaned) == theirs[:4] + theirs[5:]
    assert values(cleaned, "Sheet") == [["A cover"]]

    wider, shorter = (openpyxl.load_workbook(io.BytesIO(d))["Data"] for d in (flagged, cleaned))
    assert (wider.tables["Prices"].ref, shorter.tables["Prices"].ref) == ("A3:E6", "A3:C5")
    assert wider.tables["Prices"].column_names == ["id", "day", "price", "score", "hint"]
    assert wider["E3"].font.bold
    assert (shorter["C5"].number_format, shorter.row_dimensions[5].height) == ("0.00 €", 40)
    assert (shorter["A5"].data_type, shorter["A5"].hyperlink.ref) == ("s", "A5")


def test_formulas_keep_their_results(book):
    book["Data"]["C6"], book["Data"]["A4"] = "=C4+2", '="a"&"<"'
    data = rewritten(
        saved(book),
        ("C4+2</f><v />", "C4+2</f><v>3.5</v>"),
        ('<c r="A4">', '<c r="A4" t="str">'),
        ('&lt;"</f><v />', '&lt;"</f><v>a&lt;</v>'),
    )
    flagged, cleaned = copies(data, "t.xlsx")
    assert values(flagged)[5][2] == values(cleaned)[4][2] == "=C4+2"
    assert read_table(flagged).frame.iloc[:, :3].equals(read_table(data).frame)
    assert read_table(cleaned).frame.iloc[:, ::2].to_numpy().tolist() == [
        ["a<", 1.5],
        ["=1+1", 3.5],
    ]


def test_a_full_disk_names_the_folder(book, monkeypatch):
    data = saved(book)
    monkeypatch.setattr(tempfile, "tempdir", "/absent")
    with pytest.raises(OSError, match="/absent'"):
        copies(data)


def test_a_merged_cell_outlives_its_first_row_and_a_bare_sheet_gets_names():
    book = openpyxl.Workbook()
    book.active.title = "Data"
    for row in (["a", 1, 2], ["b", 3, 4], [None, 5, 6]):
        book.active.append([None, *row])
    book.active.merge_cells("B2:B3")
    book.active.auto_filter.ref = "B:D"
    flagged, cleaned = copies(saved(book), header_row=0)
    assert values(cleaned) == [[None, "a", 1, 2], [None, "b", 5, 6]]
    again = read_table(flagged).frame
    assert list(again) == ["column 1", "column 2", "column 3", "score", "hint"]
    assert again.iloc[2].tolist() == ["b", 5, 6, -2.25, "sign: 1, 2?"]


def test_a_workbook_too_heavy_for_openpyxl_comes_back_as_its_values(book):
    book.active.merge_cells("A1:B2")
    data = rewritten(saved(book), ('ref="A1:B2"', 'ref="A1:XFD200"'))
    copy = copy_of_file(data, read_table(data), without=[0])
    assert read_table(copy.make()).frame["price"].tolist() == [2.5, 3.5]
    assert "without its formats" in copy.notes[0]


@pytest.mark.parametrize("ending", [".xls", ".ods"])
def test_other_workbooks_come_back_as_xlsx_and_say_so(ending):
    rows = [["id", "y"], ["007", 1.5], ["n/a", 0.1 + 0.2], ["+44 20", 3]]
    if ending == ".xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Data")
        for (row, column), value in np.ndenumerate(np.array(rows, object)):
            sheet.write(row, column, value)
        data = saved(book)
    else:
        how = {"engine": "odf", "sheet_name": "Data", "index": False, "header": False}
        pd.DataFrame(rows).to_excel(file := io.BytesIO(), **how)
        data = file.getvalue()
    copy = copy_of_file(data, read_table(data, name=f"Q1 sales{ending}"), without=[0])
    assert (copy.name, copy.media_type[-5:]) == ("Q1 sales-cleaned.xlsx", "sheet")
    assert f"cannot write {ending}" in copy.notes[0]
    assert values(copy.make()) == [rows[0], *rows[2:]]


@pytest.mark.parametrize("int96", [False, True])
def test_parquet_keeps_its_types_and_the_columns_that_were_not_read(int96):
    theirs = pa.table(
        {
            "id": pa.array([2**60 + 1, None, 3]),
            "price": [Decimal("1.10"), Decimal("2.00"), None],
            "until": [datetime.datetime(9999, 12, 31)] * 3,
            "score": [[1], [], [2, 3]],
            "note": pa.array(["=1", "n/a", "007"], pa.string() if int96 else pa.string_view()),
        }
    )
    pq.write_table(theirs, file := io.BytesIO(), use_deprecated_int96_timestamps=int96)
    data = file.getvalue()
    flagged, cleaned = (
        pq.read_table(io.BytesIO(copy), coerce_int96_timestamp_unit="us") for copy in copies(data)
    )
    assert cleaned.equals(pa.concat_tables([theirs[:1], theirs[2:]]))
    assert flagged.select(range(5)).equals(theirs)
    assert flagged["gbviz_score"].to_pylist() == [0.5, None, -2.25]
    as_csv = copy_of_file(data, read_table(data), as_csv=True).make().decode()
    assert as_csv.splitlines()[1] == f"{2**60 + 1},1.10,9999-12-31,[1],'=1"


def test_as_csv_is_the_table_alone_with_its_own_cells(book):
    text = b"Prices\n\nid\tday\tprice\n007\t%s\t1.5\nn/a\t%s\t2.5\n=1+1\t%s\t3.5"
    text = text.replace(b"%s", b"2024-03-01")
    for data in (saved(book), text):
        copy = copy_of_file(data, read_table(data), ADDED[["score"]], as_csv=True)
        assert copy.make().decode().splitlines() == [
            "id,day,price,score",
            "007,2024-03-01,1.5,0.5",
            "n/a,2024-03-01,2.5,",
            "'=1+1,2024-03-01,3.5,-2.25",
        ]


def test_a_name_chooses_the_format(book):
    sheet, tabs = read_table(saved(book)), read_table(b"a\tb\n1\t2\n", name="t.tsv")
    semicolons = read_table(b"a;b\n1;2\n", name="t.txt")
    wanted = {(sheet, "o.XLSX"): False, (sheet, "o.csv"): True, (sheet, "stdout"): True}
    wanted |= {(tabs, "o.txt"): False, (tabs, "o.csv"): True, (semicolons, "o.csv"): False}
    assert {(table, name): is_csv_wanted(table, Path(name)) for table, name in wanted} == wanted
    for table, name in ((sheet, "o.xls"), (tabs, "o.parquet")):
        with pytest.raises(InputError, match=r"must end in \.(xlsx|tsv) or \.csv"):
            is_csv_wanted(table, Path(name))


def test_a_frame_comes_as_csv():
    frame = pd.DataFrame({"x": [1, 2, 3]}, index=[7, 7, 1])
    copy = copy_of_frame("Sine", frame, ADDED[["score"]], without=[1])
    assert (copy.name, copy.media_type) == ("Sine-flagged.csv", "text/csv")
    assert copy.make().decode("utf-8-sig") == "x,score\n1,0.5\n3,-2.25\n"
    with pytest.raises(InputError, match="from 0 to 2"):
        copy_of_frame("Sine", frame, without=[7])


def test_real_tables_read_the_same_after_both_edits(shared_tables):
    for name in ("AirQualityUCI.csv", "auto-mpg.data", "Concrete_Data.xls", "abalone.csv"):
        data = (shared_tables / name).read_bytes()
        theirs = read_table(data).frame
        added = pd.DataFrame({"score": np.arange(len(theirs)) / 8})
        flagged, cleaned = (read_table(copy).frame for copy in copies(data, name, added))
        pd.testing.assert_frame_equal(flagged, theirs.join(added))
        pd.testing.assert_frame_equal(cleaned, theirs.drop(index=1).reset_index(drop=True))
