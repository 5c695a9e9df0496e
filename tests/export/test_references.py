"""A cleaned workbook holds no false number."""

import io
import shutil
import subprocess

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.formatting.rule import FormulaRule
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table as ExcelTable

from gbviz import read_table
from gbviz.export.cleaned_file import copy_of_file
from tests.export.test_cleaned_file import rewritten, saved, values

QUANTITIES = [2, 1000, 3, 5, 7, 4, 6, 900]  # in rows 2 to 9
BAD = [1, 7]
# Each formula of the summary, what it becomes, and what it then gives.
SUMMARY = [
    ("=SUM('My data'!C2:C9)", "=SUM('My data'!C2:C7)", 54),
    ("=AVERAGE('My data'!$B$3:$B$8)", "=AVERAGE('My data'!$B$3:$B$7)", 5),
    ("=COUNT('My data'!B:B)", "=COUNT('My data'!B:B)", 6),
    ("='My data'!C10+1", "='My data'!C8+1", 55),
    ("=A4*2", "=A4*2", 110),
    ("=MAX(quantities)", "=MAX(quantities)", 7),
    ("=SUM(Sales[amount])", "=SUM(Sales[amount])", 54),
    ("='My data'!B5&\"B5\"", "='My data'!B4&\"B5\"", "5B5"),
    ("=C9+1", "=C9+1", 1),
]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "My data"
    sheet.append(["item", "quantity", "amount"])
    for row, quantity in enumerate(QUANTITIES, 2):
        sheet.append([f"item {row}", quantity, f"=B{row}*Prices!$B$3"])
    sheet.append(["Total", None, "=SUM(C2:C9)"])
    sheet.add_table(ExcelTable(displayName="Sales", ref="A1:C9"))
    book.defined_names["quantities"] = DefinedName("quantities", attr_text="'My data'!$B$2:$B$9")
    book.create_sheet("Prices")["B3"] = "=1+1"
    summary = book.create_sheet("Summary")
    for formula, *_ in SUMMARY:
        summary.append([formula])
    summary["A10"] = ArrayFormula("A10", "=SUM('My data'!B2:B9*2)")
    return book


def cleaned(data):
    copy = copy_of_file(data, read_table(data), without=BAD)
    return copy.make(), " ".join(copy.notes)


def with_results(book):
    """Any result will do to see which are kept."""
    return rewritten(saved(book), ("</f><v />", "</f><v>-1</v>"))


def test_references_shift_and_outdated_results_go(book):
    sheet = book["My data"]
    sheet.conditional_formatting.add("B5:B9", FormulaRule(["B5>$C$10"]))
    (chart := BarChart()).add_data(Reference(sheet, 2, 2, 2, 9))
    book["Summary"].add_chart(chart)
    data, notes = cleaned(with_results(book))

    assert [row[0] for row in values(data, "Summary")[:-1]] == [new for _, new, _ in SUMMARY]
    assert [row[2] for row in values(data, "My data")[-2:]] == ["=B7*Prices!$B$3", "=SUM(C2:C7)"]
    assert [row[2] for row in values(data, "My data", data_only=True)[1:]] == [-1] * 6 + [None]
    stored = [row[0] for row in values(data, "Summary", data_only=True)]
    assert stored == [None] * 7 + [-1, -1, None]
    assert "9 formulas" in notes

    again = openpyxl.load_workbook(io.BytesIO(data))
    [highlight] = again["My data"].conditional_formatting
    assert (str(highlight.sqref), highlight.rules[0].formula) == ("B4:B7", ["B4>$C$8"])
    assert again["Summary"]._charts[0].series[0].val.numRef.f == "'My data'!$B$2:$B$7"


@pytest.mark.parametrize(
    ("place", "content", "reason"),
    [
        ("My data!C10", 3854, "row 10 is a fixed number"),
        ("My data!C10", "=C2+C3", "reads a row that is left out"),
        ("My data!C5", "=B5/SUM(B2:B9)", "C5 depends on other rows"),
        ("Summary!B1", "=INDIRECT(\"'My data'!B5\")", "depends on where cells stand"),
        ("Summary!B1", "=SUM(Prices:Summary!B5)", "cannot be followed"),
        ("Summary!B1", ArrayFormula("B1:B8", "='My data'!B2:B9"), "fills several cells"),
    ],
)
def test_where_a_number_cannot_follow_the_sheet_stays_whole(book, place, content, reason):
    title, cell = place.split("!")
    book[title][cell] = content
    theirs = with_results(book)
    data, notes = cleaned(theirs)
    assert reason in notes
    for how in ({}, {"data_only": True}):
        assert values(data, "My data", **how) == values(theirs, "My data", **how)
    assert read_table(data).frame.equals(read_table(theirs).frame.drop(BAD).reset_index(drop=True))


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_works_out_the_totals_of_the_rows_that_stay(book, tmp_path):
    def recalculated(data):
        (path := tmp_path / "book.xlsx").write_bytes(data)
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out"]
        subprocess.run([*command, path], cwd=tmp_path, check=True, capture_output=True)
        return (tmp_path / "out" / path.name).read_bytes()

    theirs = recalculated(saved(book))
    assert values(theirs, "My data", data_only=True)[-1][2] == 2 * sum(QUANTITIES)
    data = recalculated(cleaned(theirs)[0])
    amounts = [row[2] for row in values(data, "My data", data_only=True)[1:]]
    assert amounts == [4, 6, 10, 14, 8, 12, 54]
    results = [row[0] for row in values(data, "Summary", data_only=True)]
    assert results == [result for *_, result in SUMMARY] + [54]
