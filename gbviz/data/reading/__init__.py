"""Reads a table as people save it: delimited text, a workbook or Parquet.

    source → delimited | workbook → Grid → layout (header, footer) → values → totals → Table

Parquet has names and types of its own, and needs none of these steps.
"""

from gbviz.data.reading.limits import Limits
from gbviz.data.reading.reader import Table, read_table

__all__ = ["Limits", "Table", "read_table"]
