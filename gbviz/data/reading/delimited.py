"""Turns the bytes of a CSV, TSV or space-separated file into a grid."""

import re
from codecs import BOM_UTF8

from gbviz.data.reading.dialect import ONE_COLUMN, find_dialect, usual_width
from gbviz.data.reading.grid import Grid
from gbviz.data.reading.limits import MEGABYTE, Limits
from gbviz.data.reading.options import SEPARATOR_NAMES, SET_ENCODING, Options
from gbviz.data.reading.source import FORMATS
from gbviz.data.reading.splitting import split
from gbviz.data.reading.wording import quoted
from gbviz.errors import InputError

_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_NOT_TEXT = (
    f"The file is not text in UTF-8, UTF-16 or Windows-1252. {SET_ENCODING} if it is in another, "
    f"such as utf-16-le or cp1250. {FORMATS}"
)
_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)
_MARKUP = re.compile(r'\s*(<(!doctype|\?xml|html|table)|\{\s*"|\[\s*[\[{])', re.IGNORECASE)


def read_delimited(data: bytes, options: Options, limits: Limits, notes: list[str]) -> Grid:
    text = _as_utf8(data, options.encoding, notes).removeprefix(BOM_UTF8)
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
    return split(text, dialect, usual_width(sample, dialect), limits, notes)


def _as_utf8(data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    if encoding is not None:
        try:
            return data.decode(encoding).encode(errors="replace")
        except (LookupError, ValueError) as error:
            raise InputError(
                f"Cannot read the file as {quoted(encoding)}: {error}. {SET_ENCODING} to another."
            ) from error

    from charset_normalizer import from_bytes

    # The library favours the decoding that looks most like prose, which in a table of prices
    # turns € into â‚¬. Given no sample to judge, it takes the first that is valid.
    match = from_bytes(
        data, cp_isolation=list(_ENCODINGS), steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if match is None:
        raise InputError(_NOT_TEXT)
    if match.encoding == "utf_8":
        return data
    notes.append(f"Took the encoding to be {_ENCODINGS.get(match.encoding, match.encoding)}.")
    return str(match).encode()
