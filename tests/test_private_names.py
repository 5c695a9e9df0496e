"""The private names of scikit-learn and openpyxl stay in one module each, and still work."""

import ast
import io
from collections import namedtuple
from pathlib import Path

import openpyxl
import pytest
from openpyxl.chart import BarChart, LineChart, Reference
from openpyxl.styles import Font

import gbviz
from gbviz.export.giveback import openpyxl_private as private

PACKAGE = Path(gbviz.__file__).parent


@pytest.fixture
def sheet():
    sheet = openpyxl.Workbook().active
    sheet["A1"], sheet["C5"] = 0.1 + 0.2, "far"
    return sheet


def reopened(sheet):
    sheet.parent.save(saved := io.BytesIO())
    return openpyxl.load_workbook(saved)


def test_only_two_modules_use_the_private_attributes_of_other_libraries():
    """tests/models/test_readers.py holds what is read from scikit-learn's to its predictions."""
    ours, used = set(dir(namedtuple("Record", ""))), set()
    for path in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("ui/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            match node:
                case ast.FunctionDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                    ours.add(name)
                case ast.Attribute(value=ast.Name(id="self"), attr=name):
                    ours.add(name)
                case ast.Attribute(attr=name) if name[0] == "_" and not name.endswith("__"):
                    used.add((path.name, name))
    users = {file for file, name in used if name not in ours}
    assert users == {"from_sklearn.py", "openpyxl_private.py"}


def test_looking_at_cells_creates_none(sheet):
    assert private.stored_cell(sheet, 2, 2) is None
    assert private.stored_cell(sheet, 5, 3).value == "far"
    assert [cell.coordinate for cell in private.stored_cells(sheet)] == ["A1", "C5"]


def test_moved_and_removed_cells_are_saved_so(sheet):
    private.move_cell(sheet["C5"], 2)
    private.replace_cells(sheet, [sheet["C2"]])
    assert list(reopened(sheet).active.values) == [(None, None, None), (None, None, "far")]


def test_a_copied_style_and_all_digits_are_saved(sheet):
    sheet["C5"].font = Font(bold=True)
    private.copy_style(sheet["C5"], sheet["A1"])
    private.keep_all_digits(sheet["A1"])
    cell = reopened(sheet).active["A1"]
    assert (cell.font.bold, cell.value) == (True, 0.30000000000000004)


def test_the_series_of_a_combined_chart_are_all_found(sheet):
    bars, line = BarChart(), LineChart()
    bars.add_data(Reference(sheet, 1, 1, 1, 5))
    line.add_data(Reference(sheet, 3, 1, 3, 5))
    bars += line
    sheet.add_chart(bars)
    book = reopened(sheet)
    ranges = [series.val.numRef.f.partition("!")[2] for series in private.chart_series(book)]
    assert ranges == ["$A$1:$A$5", "$C$1:$C$5"]
    assert not private.has_pivot_table(book)
