"""Gives back Parquet, with its columns' own types."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from gbviz.export.giveback.edit import Edit


def edited(data: bytes, edit: Edit) -> bytes:
    file = _opened(data)
    table = file.read()
    for name, values in edit.added_beside(table.column_names).items():
        table = table.append_column(name, pa.array(values))
    compression = file.metadata.row_group(0).column(0).compression
    pq.write_table(
        table.filter(edit.kept),
        copy := io.BytesIO(),
        compression="none" if compression == "UNCOMPRESSED" else compression,
        use_deprecated_int96_timestamps=any(c.physical_type == "INT96" for c in file.schema),
    )
    return copy.getvalue()


def cells_of(data: bytes) -> pd.DataFrame:
    table = _opened(data).read()
    cells: pd.DataFrame = table.to_pandas(types_mapper=pd.ArrowDtype, ignore_metadata=True)
    return cells


def _opened(data: bytes) -> pq.ParquetFile:
    # In nanoseconds, a date such as 9999-12-31 would wrap around.
    return pq.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
