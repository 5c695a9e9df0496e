"""Gets the bytes of a file, and tells its format from them, since extensions often lie."""

import io
import os
from pathlib import Path
from typing import IO, Literal, TypeAlias

from gbviz.data.reading.limits import MEGABYTE, Limits
from gbviz.errors import InputError

Source: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes]

ZIP = b"PK\x03\x04"
_LEGACY_OFFICE = b"\xd0\xcf\x11\xe0"
_COMPRESSED = (b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf")
_DOCUMENTS = (b"%PDF-", b"\x89PNG", b"\xff\xd8\xff", b"SQLite format")
FORMATS = "Save the table as CSV, TSV, xlsx, xls, ods or Parquet."


def name_of(source: Source) -> str:
    """Returns the file name of a path or an open file, or "table" if it has none."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return Path(path).name if isinstance(path, str | os.PathLike) else "table"


def expanded(path: str | os.PathLike[str]) -> Path:
    """Returns a path with ~ as the home folder. pathlib's way raises on a name like ~old.csv."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def load(source: Source, limits: Limits) -> bytes:
    """Returns the bytes of a path, an open file or a buffer. Raises if empty or too large."""
    if isinstance(source, str | os.PathLike):
        try:
            with expanded(source).open("rb") as file:
                limits.check_bytes(os.fstat(file.fileno()).st_size)
                return load(file, limits)
        except OSError as error:
            raise InputError(f"Cannot open {source}: {error.strerror}.") from error
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    elif hasattr(source, "read"):
        if source.seekable():
            source.seek(0)  # an upload is read again whenever an option changes
        data = _read_within_limit(source, limits)
    else:
        raise InputError(f"Give a path, bytes or a binary file, not a {type(source).__name__}.")
    limits.check_bytes(len(data))
    if not data:
        raise InputError("The file is empty.")
    return data


def _read_within_limit(file: IO[bytes], limits: Limits) -> bytes:
    """Reads a binary file a block at a time, since `read` reserves all that it is asked for."""
    data = io.BytesIO()
    while block := file.read(MEGABYTE):
        if not isinstance(block, bytes):
            raise InputError('The file is open as text. Open it in binary mode ("rb").')
        limits.check_bytes(data.tell() + len(block))
        data.write(block)
    return data.getvalue()


def format_of(data: bytes) -> Literal["parquet", "workbook", "text"]:
    """Tells a file's format from its first bytes. Raises if it cannot be a table."""
    if data.startswith(b"PAR1\x15") or (data.startswith(b"PAR1") and data.endswith(b"PAR1")):
        return "parquet"
    if data.startswith((ZIP, _LEGACY_OFFICE)):
        return "workbook"
    if data.startswith(_COMPRESSED):
        raise InputError("The file is compressed. Unpack it first.")
    if data.startswith(_DOCUMENTS):
        raise InputError(f"The file is not a table. {FORMATS}")
    return "text"
