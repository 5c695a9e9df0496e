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


def parquet(**columns):
    return saved(lambda file: pq.write_table(pa.table(columns), file))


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
    for data in (book, parquet(text=long), parquet(zeros=[0] * 100_000)):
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
