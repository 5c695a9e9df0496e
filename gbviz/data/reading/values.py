"""Gives each column its type: numbers, dates, times, booleans or text."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbviz.data.reading.column import AmbiguityError, Column, Conventions, Reading, are_few
from gbviz.data.reading.dates import read_dates
from gbviz.data.reading.formulas import as_written
from gbviz.data.reading.grid import even_sample, mask, matches, raw_bytes, threads
from gbviz.data.reading.numerals import read_numbers, read_plain_numbers
from gbviz.data.reading.options import MARK_NAMES
from gbviz.data.reading.spelling import MAYBE_ZERO, MISSING, PLACEHOLDERS
from gbviz.data.reading.times import read_times
from gbviz.data.reading.wording import quoted, some_texts
from gbviz.errors import InputError

_MARKERS = MISSING | PLACEHOLDERS
_LONGEST_MARKER = max(map(len, _MARKERS))
_REGION = "[A-Z]{2}|EMEA|APAC|LATAM"  # among these, NA is Namibia or North America


def read_columns(
    names: list[str],
    take_column: Callable[[str], Column],
    given: Conventions,
    separator: str | None,
    notes: list[str],
) -> dict[str, Reading]:
    """Gives each column its type, by name. One that can be read two ways follows the others."""
    readings: dict[str, Reading] = {}
    doubtful: dict[str, tuple[Column, AmbiguityError]] = {}
    markers: dict[str, list[str]] = defaultdict(list)

    def keep(name: str, reading: Reading, found: list[str]) -> None:
        """Records a column's reading, and the markers that it took as missing."""
        readings[name] = reading
        for marker in found:
            markers[marker].append(name)

    def attempt(name: str) -> tuple[Reading, list[str]]:
        """Reads a column, or sets it aside for later if it can be read in two ways."""
        column = take_column(name)  # only now, so that few copies are held at once
        try:
            return _read_column(column, given, separator)
        except AmbiguityError as doubt:
            doubtful[name] = column, doubt.with_traceback(None)
            return Reading(None), []  # keeps its place in the order

    with threads() as pool:
        for name, outcome in zip(names, pool.map(attempt, names), strict=True):
            keep(name, *outcome)

    marks = {reading.decimal for reading in readings.values()} - {None}
    orders = {reading.day_first for reading in readings.values()} - {None}
    if commas := [name for name, reading in readings.items() if reading.decimal == ","]:
        notes.append(f"Took the comma as the decimal mark in {some_texts(commas)}.")
    for column, ambiguity in [doubtful[name] for name in names if name in doubtful]:
        conventions = _settle(ambiguity, marks, orders)
        keep(column.name, *_read_column(column, conventions, separator))
        is_standard = separator == "," and conventions.decimal == "." and not _has_commas(column)
        if conventions.decimal and not is_standard:
            mark = MARK_NAMES[conventions.decimal]
            notes.append(f"Assumed that the decimal mark in {quoted(column.name)} is the {mark}.")

    for marker, holders in markers.items():
        notes.append(f"Took {quoted(marker)} as missing in {some_texts(holders)}.")
    notes.extend(note for reading in readings.values() for note in reading.notes)
    return readings


def _settle(ambiguity: AmbiguityError, marks: set[Any], orders: set[Any]) -> Conventions:
    """Settles a column's decimal mark or date order by the other columns, or by custom.

    Raises if neither tells.
    """
    proofs = marks if ambiguity.about == "decimal" else orders
    if len(proofs) == 1:
        [choice] = proofs
    elif not proofs and ambiguity.usual is not None:
        choice = ambiguity.usual
    else:
        raise InputError(str(ambiguity))
    return Conventions(choice, None) if ambiguity.about == "decimal" else Conventions(None, choice)


def _has_commas(column: Column) -> bool:
    return bool(mask(pc.match_substring(column.cells, ",")).any())


def _read_column(
    column: Column, conventions: Conventions, separator: str | None
) -> tuple[Reading, list[str]]:
    """Returns a column as the first type that fits, and the markers that it took as missing."""
    is_text = column.stored is None  # else numbers come from the sheet, not from their spelling
    if is_text and (reading := read_plain_numbers(column.cells, conventions.decimal)):
        return reading, []

    found = _markers_in(column.cells)
    cells = _blanked(column.cells, found)
    reading = None
    if cells.null_count < len(cells):
        reading = (
            (read_plain_numbers(cells, conventions.decimal) if is_text and found else None)
            or _read_booleans(column, cells)
            or read_times(column, cells)
            or read_dates(column, cells, conventions.day_first)
            or read_numbers(column, cells, conventions.decimal, separator)
        )
    if reading is None or reading.values is None:
        found = [marker for marker in found if marker.lower() in MISSING]
        if "NA" in found and len(others := cells.drop_null()) and matches(others, _REGION).all():
            found.remove("NA")
        reading = Reading(
            _text_values(_blanked(column.cells, found)), reading.notes if reading else []
        )
    else:
        usual = [marker for marker in found if marker.lower() not in MAYBE_ZERO]
        lost = pd.isna(reading.values) & mask(_blanked(column.cells, usual).is_valid())
        if lost.any():
            words = pd.Series(column.cells.filter(lost).to_pylist(), column.lines[lost])
            reading = replace(reading, words=words)
    return reading, [marker for marker in found if marker]


def _markers_in(cells: pa.Array) -> list[str]:
    """Returns the distinct cells of a column that may mean "missing", such as "n/a" or "-"."""
    is_short = pc.less_equal(pc.binary_length(cells), _LONGEST_MARKER)
    # Most cells of a column of numbers end in a digit, and need no closer look.
    ends_in_digit = pc.ascii_is_decimal(pc.utf8_slice_codeunits(cells, -1))
    distinct = cells.filter(pc.and_not(is_short, ends_in_digit)).unique()
    found = distinct.filter(pc.is_in(pc.utf8_lower(distinct), pa.array(_MARKERS, cells.type)))
    return list(found.to_pylist())


def _blanked(cells: pa.Array, markers: list[str]) -> pa.Array:
    """Returns the cells with these markers replaced by null."""
    if not markers:
        return cells
    return pc.if_else(pc.is_in(cells, pa.array(markers, cells.type)), None, cells)


def _read_booleans(column: Column, cells: pa.Array) -> Reading | None:
    """Reads a column of true and false, or returns None if it is not one."""
    if matches(even_sample(cells), "(?i:true|false)").mean() < 0.5:
        return None
    lower = pc.ascii_lower(cells)
    true, false = mask(pc.equal(lower, "true")), mask(pc.equal(lower, "false"))
    known = true | false
    if not are_few(strays := mask(cells.is_valid()) & ~known, known):
        return None
    notes = [column.stray_note(strays, "true and false")] if strays.any() else []
    return Reading(true if known.all() else pd.arrays.BooleanArray(true, ~known), notes)


def _text_values(cells: pa.Array) -> Any:
    """Returns cells as pandas text, in one Unicode form and without our apostrophes."""
    if cells.null_count == len(cells):
        return np.full(len(cells), np.nan)
    has_apostrophes = (raw_bytes(cells) == ord("'")).any()
    if has_apostrophes or not pc.all(pc.string_is_ascii(cells)).as_py():
        # macOS stores ü as two characters, which would make it a category of its own.
        encoded = cells.dictionary_encode()
        texts = [unicodedata.normalize("NFC", text) for text in encoded.dictionary.to_pylist()]
        cells = pa.array(map(as_written, texts), cells.type).take(encoded.indices)
    return pd.array(cells, dtype="str")
