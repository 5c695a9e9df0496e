"""Reads Parquet, whose columns come with names and types."""

from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gbviz.data.reading.limits import Limits
from gbviz.data.reading.names import unique_names
from gbviz.data.reading.numerals import EXACT_INTEGERS
from gbviz.data.reading.times import hours_note
from gbviz.data.reading.wording import quoted, some_lines
from gbviz.errors import InputError

_UNPACKED = "Unpacked, the Parquet file"
_BYTES_A_CELL = 8
_DELTAS = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}  # which Arrow reads into no dictionary
_MEASURED_ROWS = 64
_CALENDAR = np.array(["0001", "10000"], "datetime64[Y]")


def read_parquet(data: bytes, limits: Limits, notes: list[str]) -> pd.DataFrame:
    """Reads a Parquet file as a frame of numbers, booleans, dates and text."""
    try:
        table = _load(data, limits, notes)
        names = unique_names(table.column_names, range(1, table.num_columns + 1), notes)
        columns = zip(names, table.columns, strict=True)
        return pd.DataFrame({name: _values(name, cells, notes) for name, cells in columns})
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise InputError(
            f"The Parquet file is damaged, cut short or of an unknown kind: {quoted(str(error))}. "
            "Save it again."
        ) from error


def _load(data: bytes, limits: Limits, notes: list[str]) -> pa.Table:
    """Loads the usable columns of a Parquet file, after checking their unpacked size."""
    file = pq.ParquetFile(pa.BufferReader(data))
    metadata = file.metadata
    limits.check_shape(metadata.num_rows, metadata.num_columns)
    groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
    limits.check_bytes(sum(group.total_byte_size for group in groups), _UNPACKED)
    limits.check_bytes(metadata.num_rows * metadata.num_columns * _BYTES_A_CELL, _UNPACKED)

    usable = []
    for field in file.schema_arrow:
        if _is_usable(field.type):
            usable.append(field.name)
        else:
            notes.append(f"Left out column {quoted(field.name)}, of type {field.type}.")
    if not usable or not metadata.num_rows:
        raise InputError("The file has no rows of data.")

    # A long text is stored once however often it occurs, so measure before spelling it out.
    usable = list(dict.fromkeys(usable))
    stored = (group.column(number) for group in groups for number in range(group.num_columns))
    deltas = {chunk.path_in_schema for chunk in stored if _DELTAS.intersection(chunk.encodings)}
    if spelled_out := [name for name in usable if name in deltas]:
        batches = file.iter_batches(_MEASURED_ROWS, columns=spelled_out, use_threads=False)
        for size in accumulate(batch.nbytes for batch in batches):
            limits.check_bytes(size, _UNPACKED)
    table = pq.ParquetFile(
        pa.BufferReader(data),
        read_dictionary=[name for name in usable if name not in deltas],
        coerce_int96_timestamp_unit="us",  # nanoseconds wrap around outside 1677 to 2262
    ).read(usable)
    chunks = (chunk for column in table.columns for chunk in column.chunks)
    limits.check_bytes(sum(map(_unpacked_size, chunks)), _UNPACKED)
    return table


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _is_usable(kind: pa.DataType) -> bool:
    """Whether a column of this Arrow type can be a feature: not a list, a struct or bytes."""
    if pa.types.is_dictionary(kind):
        return _is_usable(kind.value_type)
    tests = (_is_text, pa.types.is_primitive, pa.types.is_decimal, pa.types.is_null)
    return any(test(kind) for test in tests)


def _unpacked_size(chunk: pa.Array) -> int:
    """Returns the bytes that a chunk will take once its repeated texts are written out."""
    if pa.types.is_dictionary(chunk.type) and _is_text(chunk.type.value_type):
        return int(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0)
    return int(chunk.nbytes)


def _values(name: str, cells: pa.ChunkedArray, notes: list[str]) -> Any:
    """Converts a Parquet column to an array that pandas takes, and notes any change."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    kind = cells.type
    if _is_text(kind):
        return pd.array(cells.cast(pa.large_string()), dtype="str")
    if pa.types.is_boolean(kind):
        return pd.array(cells.to_numpy(), dtype="boolean") if cells.null_count else cells.to_numpy()
    if pa.types.is_duration(kind):
        notes.append(f"Read the durations in {quoted(name)} as seconds.")
        return cells.to_numpy() / np.timedelta64(1, "s")
    if pa.types.is_time(kind):
        notes.append(hours_note(name))
        return cells.cast(pa.time64("ns")).cast(pa.int64()).to_numpy() / 3.6e12
    if pa.types.is_temporal(kind):
        return _timestamps(name, cells, notes)
    if pa.types.is_integer(kind) and not cells.null_count and pc.max(cells).as_py() < 2**63:
        return cells.cast(pa.int64()).to_numpy()
    if pa.types.is_decimal(kind):
        cells = cells.cast(pa.string())  # the direct cast can miss the nearest float
    values = cells.cast(pa.float64(), safe=False).to_numpy()
    if not pa.types.is_floating(kind) and (np.abs(values) >= EXACT_INTEGERS).any():
        notes.append(f"Rounded long numbers in {quoted(name)}.")
    return values


def _timestamps(name: str, cells: pa.ChunkedArray, notes: list[str]) -> Any:
    """Converts a column of dates to timestamps in UTC. Years outside 1 to 9999 are missing."""
    if getattr(cells.type, "tz", None) not in (None, "UTC"):
        notes.append(f"Converted the times in {quoted(name)} to UTC.")
    # Databases write "infinity" as the largest number, which a finer unit would wrap around.
    moments = cells.to_numpy()
    years = moments.astype(_CALENDAR.dtype)
    if (outside := (years < _CALENDAR[0]) | (years >= _CALENDAR[1])).any():
        notes.append(
            f"Took the dates outside the years 1 to 9999 in {quoted(name)} as missing: "
            f"{some_lines(np.flatnonzero(outside) + 1)}."
        )
    return np.where(outside, np.datetime64("NaT", "D"), moments).astype("datetime64[us]")
