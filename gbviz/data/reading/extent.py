"""Measures a zipped workbook before it is loaded.

The loader lays a sheet out as one dense block, so a tiny file with a cell far from the others
would ask for more memory than any machine has.
"""

import re
from pathlib import PurePosixPath
from xml.etree import ElementTree
from zipfile import ZipFile

from gbviz.data.reading.limits import SPARE_LINES, Limits
from gbviz.data.reading.source import FORMATS
from gbviz.errors import InputError

_BYTES_A_CELL = 32  # what the loader takes for each cell of the block, empty or not
_XLSX_RELATIONS, _ODS_CONTENT = "_rels/.rels", "content.xml"

_XLSX_TAG = re.compile(
    rb"""<(?:\w+:)?(?P<name>row|c)\b
    (?:[^<>]*?\sr\s*=\s*["'](?P<letters>[A-Za-z]{0,9})(?P<row>[0-9]{1,12})["'])?
    [^<>]*?(?:(?P<empty>/>|></)|>)""",
    re.VERBOSE,
)
_XLSX_TEXT_USE = re.compile(rb"""\st=["']s["'][^<>]{0,99}>\s*<(?:\w+:)?v>([0-9]{1,12})<""")
_ODS_TAG = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)([\s/][^<>]*)?>")
_ODS_REPEAT = re.compile(rb"""number-(?:rows|columns)-repeated\s*=\s*["']([0-9]{1,18})""")


def check_archive(archive: ZipFile, limits: Limits) -> None:
    """Raises if a zip file is damaged, is no workbook, or is too large once unpacked."""
    limits.check_bytes(sum(part.file_size for part in archive.infolist()), "Unpacked, the workbook")
    if archive.testzip():  # also catches a part that is larger than it claims
        raise InputError("The workbook is damaged. Save it again.")
    if content := _part(archive, _ODS_CONTENT):
        _check_ods(content, limits)  # all its sheets load at once
    elif not _xlsx_index(archive):
        raise InputError(f"The file is a zip archive, but not an xlsx or ods workbook. {FORMATS}")


def check_sheet(archive: ZipFile, sheet: str, limits: Limits) -> None:
    """Raises if loading this sheet of an xlsx workbook would exceed the limits."""
    if not (index := _xlsx_index(archive)):
        return
    content = _part(archive, _xlsx_sheet(archive, index, sheet))
    _check_xlsx(content, limits)
    if texts := _part(archive, index.with_name("sharedStrings.xml")):
        # A text is stored once, but loaded anew for each cell that holds it.
        sizes = dict(enumerate(map(len, re.split(rb"</(?:\w+:)?si>", texts))))
        total = sum(sizes.get(int(use[1]), 0) for use in _XLSX_TEXT_USE.finditer(content))
        limits.check_bytes(total, "Unpacked, the sheet")


def check_extent(rows: int, columns: int, limits: Limits) -> None:
    """Raises if a sheet whose cells reach this row and column would exceed the limits."""
    try:
        limits.check_shape(rows - SPARE_LINES, columns, "The sheet")
        limits.check_bytes(rows * columns * _BYTES_A_CELL, "Unpacked, the sheet")
    except InputError as error:
        raise InputError(
            f"{error} Its cells reach row {rows:,} and column {columns:,}: "
            "delete any that lie outside the table."
        ) from None


def _part(archive: ZipFile, path: str | PurePosixPath) -> bytes:
    """Returns a file within the archive, or b"", whatever its letter case or kind of slash."""
    names = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    name = names.get(str(path).removeprefix("/").lower())
    return archive.read(name) if name else b""


def _xlsx_index(archive: ZipFile) -> PurePosixPath | None:
    """Returns the path of the part that lists an xlsx workbook's sheets, or None.

    It is xl/workbook.xml only by custom.
    """
    for link in ElementTree.fromstring(_part(archive, _XLSX_RELATIONS) or "<none/>"):
        if link.get("Type", "").endswith("/officeDocument"):
            index = PurePosixPath(link.attrib["Target"])
            return index if re.search(rb"<(\w+:)?sheets\b", _part(archive, index)) else None
    return None


def _xlsx_sheet(archive: ZipFile, index: PurePosixPath, sheet: str) -> PurePosixPath:
    """Returns the path of the part that holds the named sheet of an xlsx workbook."""
    entries = ElementTree.fromstring(_part(archive, index)).iterfind(".//{*}sheet")
    entry = {entry.get("name"): entry for entry in entries}[sheet]
    links = {value for key, value in entry.items() if key.endswith("}id")}
    relations = ElementTree.fromstring(_part(archive, index.parent / f"_rels/{index.name}.rels"))
    [target] = [link.attrib["Target"] for link in relations if link.get("Id") in links]
    return index.parent / target


def _check_xlsx(content: bytes, limits: Limits) -> None:
    """Scans an xlsx sheet's XML, and raises once its filled cells reach beyond the limits."""
    row = column = rows = columns = 0
    for tag in _XLSX_TAG.finditer(content):
        # A row or cell that does not give its place follows the one before.
        if tag["name"] == b"row":
            row, column = int(tag["row"] or row + 1), 0
            continue
        row = int(tag["row"] or row)
        column = _column_number(tag["letters"]) if tag["letters"] else column + 1
        # Cells that hold only formatting are not loaded.
        if not tag["empty"] and (row > rows or column > columns):
            rows, columns = max(rows, row), max(columns, column)
            check_extent(rows, columns, limits)


def _column_number(letters: bytes) -> int:
    """Returns the number of a spreadsheet column: 1 for A, and 27 for AA."""
    number = 0
    for letter in letters.upper():
        number = number * 26 + letter - ord("A") + 1
    return number


def _check_ods(content: bytes, limits: Limits) -> None:
    """Scans an ods workbook's XML, and raises once its filled cells reach beyond the limits."""
    row = column = rows = columns = earlier_cells = 0
    for tag in _ODS_TAG.finditer(content):
        name, attributes = tag[1], tag[2] or b""
        repeat = int(found[1]) if (found := _ODS_REPEAT.search(attributes)) else 1
        if name == b"table":
            earlier_cells += rows * columns
            row = rows = columns = 0
        elif name == b"table-row":
            row, column = row + repeat, 0
        else:
            column += repeat
            if b"value" in attributes and (row > rows or column > columns):
                rows, columns = row, max(columns, column)
                check_extent(rows, columns, limits)
                cells = earlier_cells + rows * columns
                limits.check_bytes(cells * _BYTES_A_CELL, "Unpacked, the workbook")
