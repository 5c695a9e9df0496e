"""Copies a Parquet file, with its columns' own types."""

import io
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from gbviz.export.giveback.edit import Edit


def edited(data: bytes, edit: Edit) -> bytes:
    """Returns a Parquet file with the edit applied, and its types and compression unchanged."""
    file = _opened(data)
    table = file.read()
    for name, values in edit.added_beside(table.column_names).items():
        table = table.append_column(name, pa.array(values))
    # Slices, since Arrow cannot filter columns of every type.
    gaps = [-1, *np.flatnonzero(~edit.kept).tolist(), len(table)]
    table = pa.concat_tables(table[gap + 1 : end] for gap, end in pairwise(gaps))
    compression = file.metadata.row_group(0).column(0).compression
    pq.write_table(
        table,
        copy := io.BytesIO(),
        compression="none" if compression == "UNCOMPRESSED" else compression,
        use_deprecated_int96_timestamps=any(c.physical_type == "INT96" for c in file.schema),
    )
    return copy.getvalue()


def cells_of(data: bytes) -> pd.DataFrame:
    """Returns the cells of a Parquet file as a frame, with integers and lists kept exact."""

    def exact(kind: pa.DataType) -> pd.ArrowDtype | None:
        """Keeps Arrow's type where NumPy would make floats of integers, or abridge lists."""
        return (
            pd.ArrowDtype(kind) if pa.types.is_integer(kind) or pa.types.is_nested(kind) else None
        )

    cells: pd.DataFrame = _opened(data).read().to_pandas(types_mapper=exact, ignore_metadata=True)
    return cells


def _opened(data: bytes) -> pq.ParquetFile:
    # In nanoseconds, a date such as 9999-12-31 would wrap around.
    return pq.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
