"""Turns the bytes of a CSV, TSV or space-separated file into a grid."""

import re
from codecs import BOM_UTF8
from typing import NamedTuple

from gbviz.data.reading.dialect import ONE_COLUMN, Dialect, find_dialect, usual_width
from gbviz.data.reading.encoding import NOT_TEXT, as_utf8
from gbviz.data.reading.grid import Grid
from gbviz.data.reading.limits import MEGABYTE, Limits
from gbviz.data.reading.options import SEPARATOR_NAMES, Options
from gbviz.data.reading.source import FORMATS
from gbviz.data.reading.splitting import split
from gbviz.errors import InputError

_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)
_MARKUP = re.compile(r'\s*(<(!doctype|\?xml|html|table)|\{\s*"|\[\s*[\[{])', re.IGNORECASE)


class TextCells(NamedTuple):
    """The cells of a text file, and how the file was written."""

    grid: Grid
    dialect: Dialect
    encoding: str


def read_delimited(data: bytes, options: Options, limits: Limits, notes: list[str]) -> TextCells:
    """Decodes a text file, finds its separator and quoting, and splits it into cells."""
    text, encoding = as_utf8(data, options.encoding, notes)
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
        raise InputError(NOT_TEXT)

    dialect = find_dialect(sample, separator)
    if separator is None and dialect.separator not in (",", ONE_COLUMN):
        notes.append(f"Took the {SEPARATOR_NAMES[dialect.separator]} as the separator.")
    grid = split(text, dialect, usual_width(sample, dialect), limits, notes)
    return TextCells(grid, dialect, encoding)
