"""Turns the bytes of a CSV, TSV or space-separated file into a grid."""

import re
from codecs import BOM_UTF8

from chardet import detect

from gbviz.data.reading.dialect import ONE_COLUMN, Dialect, find_dialect, usual_width
from gbviz.data.reading.grid import Grid
from gbviz.data.reading.limits import MEGABYTE, Limits
from gbviz.data.reading.options import SEPARATOR_NAMES, SET_ENCODING, Options
from gbviz.data.reading.source import FORMATS
from gbviz.data.reading.splitting import split
from gbviz.data.reading.wording import quoted
from gbviz.errors import InputError

_UTF8 = ("utf-8", "utf-8-sig")
# Given more to choose from, the detector misreads a table's few signs, such as € and °.
_ENCODINGS = (*_UTF8, "utf-16", "cp1252")
_NOT_TEXT = (
    f"The file is not text in UTF-8, UTF-16 or Windows-1252. {SET_ENCODING} if it is in another, "
    f"such as utf-16-le or cp1250. {FORMATS}"
)
_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)
_MARKUP = re.compile(r'\s*(<(!doctype|\?xml|html|table)|\{\s*"|\[\s*[\[{])', re.IGNORECASE)


def read_delimited(
    data: bytes, options: Options, limits: Limits, notes: list[str]
) -> tuple[Grid, Dialect, str]:
    """The grid, and the file's dialect and encoding."""
    text, encoding = _as_utf8(data, options.encoding, notes)
    text = text.removeprefix(BOM_UTF8)
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")

    separator = options.separator
    if declared := _SEPARATOR_LINE.match(text):
        separator = separator or declared[1].decode()
        text = text[declared.end() :]  # leaves an empty line, so that the others keep their numbers

    sample = text[:MEGABYTE].decode(errors="ignore")
    if _MARKUP.match(sample):
        raise InputError(f"The file holds HTML, XML or JSON, whatever its name says. {FORMATS}")
    if "\0" in sample[:4]:
        raise InputError(_NOT_TEXT)

    dialect = find_dialect(sample, separator)
    if separator is None and dialect.separator not in (",", ONE_COLUMN):
        notes.append(f"Took the {SEPARATOR_NAMES[dialect.separator]} as the separator.")
    return split(text, dialect, usual_width(sample, dialect), limits, notes), dialect, encoding


def _as_utf8(data: bytes, given: str | None, notes: list[str]) -> tuple[bytes, str]:
    if given is None and data.isascii():  # it is UTF-8 as it stands, and large files mostly are
        return data, "utf-8"
    found = given or detect(data, max_bytes=len(data), include_encodings=_ENCODINGS)["encoding"]
    # Control characters make a file look binary, though they may only pad or part its cells.
    encoding = found or "utf-8"
    try:
        text = data.decode(encoding)
    except (LookupError, ValueError) as error:
        wrong = f"Cannot read the file as {quoted(encoding)}: {error}. {SET_ENCODING} to another."
        raise InputError(wrong if given else _NOT_TEXT) from error
    if encoding.lower() in _UTF8:
        return data, "utf-8"
    if not given:
        notes.append(f"Took the encoding to be {encoding}.")
    return text.encode(errors="replace"), encoding
