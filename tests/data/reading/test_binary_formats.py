"""Workbooks and Parquet."""

import datetime
import decimal
import io
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

from gbviz.data.reading import Limits, read_table
from gbviz.errors import InputError

ROWS = [["city", "price"], *(["Bern", 1.234 + n] for n in range(8))]


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def parquet(options=None, /, **columns):
    return saved(lambda file: pq.write_table(pa.table(columns), file, **options or {}))


def delta(encoding="DELTA_BYTE_ARRAY"):
    return {"use_dictionary": False, "column_encoding": {"text": encoding}}


def moved(data, old, new):
    """The workbook with its parts renamed, and its links to them."""
    source, file = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            content = source.read(name)
            links = content if new.isupper() else content.replace(old.encode(), new.encode())
            archive.writestr(name.replace(old, new), links)
    return file.getvalue()


def test_the_first_sheet_with_a_table_is_read():
    book = workbook(Cover=[["Prices"], ["Year", 2024]], Empty=[], Data=ROWS, Other=[["a"], [1]])
    data = saved(book.save)
    table = read_table(data)
    assert table.sheets == ("Cover", "Empty", "Data", "Other")
    assert table.frame.shape == (8, 2)
    assert 'Read sheet "Data"' in table.notes[0]
    for sheet in (" other", 4, "4"):
        assert read_table(data, sheet=sheet).frame.to_dict("list") == {"a": [1]}
    with pytest.raises(InputError, match=r"no sheet .*Cover"):
        read_table(data, sheet="Sales")
    with pytest.raises(InputError, match="is empty"):
        read_table(data, sheet="Empty")


def test_a_table_away_from_the_corner_keeps_its_row_numbers():
    rows = [[], [None, "Prices"], [], *([None, None, *row] for row in ROWS)]
    table = read_table(saved(workbook(Data=rows).save))
    assert list(table.frame.columns) == ["city", "price"]
    assert table.lines.tolist() == list(range(5, 13))


def test_stored_numbers_are_not_parsed_again_beside_typed_ones():
    rows = [["v", "n"], [1.234, 1], ["2,5", 1], ["#DIV/0!", 1], [1e-7, 1]]
    values = read_table(saved(workbook(Data=rows).save)).frame["v"]
    assert values.fillna(0).tolist() == [1.234, 2.5, 0, 1e-7]


def test_a_cell_merged_downward_fills_its_rows():
    book = workbook(Data=[["city", "y"], ["Bern", 1], [None, 2], ["Oslo", 5]])
    book["Data"].merge_cells("A2:A3")
    assert read_table(saved(book.save)).frame["city"].tolist() == ["Bern", "Bern", "Oslo"]


def test_xls_and_ods():
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0])
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    ods = saved(lambda file: frame.to_excel(file, engine="odf", index=False))
    assert read_table(saved(book.save)).frame.equals(frame)
    assert read_table(ods).frame.equals(frame)


@pytest.mark.parametrize("cell", ["XFD1048576", "ALL1000000"])
def test_a_far_cell_is_refused_before_the_sheet_is_laid_out(cell):
    book = workbook(Data=ROWS, Good=ROWS)
    book["Data"][cell] = "x"
    data = saved(book.save)
    with pytest.raises(InputError, match="outside the table"):
        read_table(data)
    assert len(read_table(data, sheet="Good").frame) == 8


def test_far_formatting_is_harmless():
    book = workbook(Data=ROWS)
    book["Data"]["XFD1048576"].number_format = "0.0"
    assert len(read_table(saved(book.save)).frame) == 8


def test_repeated_ods_cells_count_unpacked():
    from odf import opendocument, table

    row = table.TableRow(numberrowsrepeated=1_000_000)
    row.addElement(table.TableCell(valuetype="float", value=1, numbercolumnsrepeated=1_000))
    sheet = table.Table(name="Data")
    sheet.addElement(row)
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    with pytest.raises(InputError, match="Unpacked"):
        read_table(saved(book.write))


def test_workbooks_and_parquet_count_unpacked():
    long = ["x" * 30_000] * 20
    book = saved(workbook(Data=[[f"{n}{text}", n] for n, text in enumerate(long)]).save)
    for data in (
        book,
        parquet(text=long),
        parquet(delta(), text=long),
        parquet(zeros=[0] * 100_000),
    ):
        assert len(data) < 100_000
        with pytest.raises(InputError, match="Unpacked"):
            read_table(data, limits=Limits(max_bytes=100_000))


def test_a_shared_text_counts_once_for_each_cell():
    source = zipfile.ZipFile(io.BytesIO(saved(workbook(Data=[["x"]]).save)))
    rows = '<row><c t="s"><v>0</v></c></row>' * 20
    parts = {name: source.read(name) for name in source.namelist()} | {
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 30_000}</t></si></sst>",
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    assert read_table(file, header_row=0).frame.shape == (20, 1)
    with pytest.raises(InputError, match="Unpacked, the sheet"):
        read_table(file, limits=Limits(max_bytes=100_000))


@pytest.mark.parametrize(
    "data",
    [
        b"a,b\n" + b"1,2\n" * 10,
        b"a b\n" + b'"x" 2\n' * 10,
        saved(workbook(Data=[["a", "b"]] + [[1, 2]] * 10).save),
        parquet(a=[1] * 10, b=[2] * 10),
    ],
    ids=["csv", "spaces", "xlsx", "parquet"],
)
def test_limits_are_exact(data):
    assert read_table(data, limits=Limits(max_rows=10, max_columns=2)).frame.shape == (10, 2)
    for limits, message in [
        (Limits(max_rows=9), "9 rows"),
        (Limits(max_columns=1), "1 columns"),
        (Limits(max_bytes=len(data) - 1), "larger than"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(data, limits=limits)


def test_parquet_types():
    noon = datetime.datetime(2024, 1, 31, 12)
    table = read_table(
        parquet(
            price=[decimal.Decimal("1.10"), None],
            day=[noon.date(), None],
            moment=pa.array([noon, noon], pa.timestamp("ns", "Asia/Tokyo")),
            kind=pa.array(["None", "b"]).dictionary_encode(),
            sold=[True, None],
            small=pa.array([1, 2], pa.uint8()),
            wait=[datetime.timedelta(minutes=1), None],
            nothing=[None, None],
            nested=[[1], [2]],
        )
    )
    first = table.frame.iloc[0].tolist()
    assert first[:7] == [1.1, pd.Timestamp("2024-01-31"), noon, "None", True, 1, 60]
    assert "".join(dtype.kind for dtype in table.frame.dtypes) == "fMMObiff"
    assert '"nested"' in table.notes[0]


def test_files_cut_short_are_refused():
    for data in (saved(workbook(Data=ROWS).save), parquet(a=[1, 2])):
        with pytest.raises(InputError, match="damaged"):
            read_table(data[:-30])


@pytest.mark.parametrize(
    ("old", "new"), [("xl/", "book/"), ("xl/", ""), ("xl/", "XL/"), ("workbook.xml", "main.xml")]
)
def test_the_parts_of_a_workbook_may_lie_anywhere_and_are_measured_there(old, new):
    book = workbook(Data=ROWS, Far=ROWS)
    book["Far"]["XFD1048576"] = "x"
    data = moved(saved(book.save), old, new)
    assert read_table(data).frame.equals(pd.DataFrame(ROWS[1:], columns=ROWS[0]))
    with pytest.raises(InputError, match="outside the table"):
        read_table(data, sheet="Far")


def test_footnotes_in_a_sheet_are_no_rows():
    notes = [["Prices are net"], [None, "Rounded"], [None, None, "See the annex"]]
    table = read_table(saved(workbook(Data=ROWS + notes).save))
    assert table.frame.equals(pd.DataFrame(ROWS[1:], columns=ROWS[0]))


def test_a_repeated_word_among_stored_numbers():
    rows = [["n", "price"], *([n, n * 2.5 if n % 8 else "POA"] for n in range(40))]
    assert read_table(saved(workbook(Data=rows).save)).frame["price"].isna().sum() == 5


@pytest.mark.parametrize("store_schema", [False, True])
def test_int96_times_keep_far_dates(store_schema):
    days = [datetime.datetime(9999, 12, 31), datetime.datetime(1500, 1, 1, 12)]
    options = {"use_deprecated_int96_timestamps": True, "store_schema": store_schema}
    assert read_table(parquet(options, day=days)).frame["day"].tolist() == days


@pytest.mark.parametrize(
    ("kind", "infinity"), [(pa.date32(), 2**31 - 1), (pa.timestamp("ms"), 2**63 - 1)]
)
def test_an_infinite_date_does_not_wrap_around(kind, infinity):
    table = read_table(parquet(day=pa.array([0, infinity, None, -infinity], kind)))
    assert table.frame["day"].tolist() == [pd.Timestamp("1970-01-01"), pd.NaT, pd.NaT, pd.NaT]
    assert "lines 2 and 4" in table.notes[0]


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY", "PLAIN"])
def test_parquet_text_in_any_encoding(encoding):
    columns = {"text": ["Bern", "Berlin"], "other": ["a", "b"]}
    assert read_table(parquet(delta(encoding), **columns)).frame.to_dict("list") == columns


def test_times_of_day_are_hours_in_every_format():
    times = [datetime.time(18, 30), None, datetime.time(6)]
    book = workbook(Data=[["at", "n"], *([time, 1] for time in times)])
    for data in (saved(book.save), parquet(at=times), parquet(at=pa.array(times, pa.time32("s")))):
        assert read_table(data).frame["at"].fillna(0).tolist() == [18.5, 0, 6]


def test_rounding_in_parquet_is_noted():
    assert "Rounded" in read_table(parquet(key=[2**53 + 1, None])).notes[0]


@pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904])
@pytest.mark.parametrize("hours", [[7.5, 26, 24, 0, 2000.25], [26, 30.5]])
def test_durations_beyond_a_day_are_hours(epoch, hours):
    book = workbook(Data=[["spent", "n"], *([each / 24, 1] for each in hours)])
    book.epoch = epoch
    for cell in book["Data"]["A"]:
        cell.number_format = "h:mm"
    assert read_table(saved(book.save)).frame["spent"].tolist() == pytest.approx(hours)


def test_dates_of_1900_stay_dates():
    days = [datetime.datetime(1900, 1, 5), datetime.datetime(1900, 7, 1)]
    book = workbook(Data=[["day", "n"], *([day, 1] for day in days)])
    assert read_table(saved(book.save)).frame["day"].tolist() == days
