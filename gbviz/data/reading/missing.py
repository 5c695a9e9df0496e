"""The values that the user declares to be missing, such as −200."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Number

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbviz.arrays import Ints, Mask
from gbviz.data.arguments import several
from gbviz.data.phrases import counted
from gbviz.data.reading.column import Column
from gbviz.data.reading.grid import mask
from gbviz.data.reading.names import find_column
from gbviz.data.reading.spelling import TYPOGRAPHY
from gbviz.data.reading.times import hours_note
from gbviz.data.reading.wording import quoted, some_texts
from gbviz.errors import InputError

_SET = "Set Missing values (--missing, missing=) to numbers or words, such as -200 or price=0"
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]+)?")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|[-+]?inf")


def column_and_value(entry: object, names: Sequence[str]) -> tuple[str | None, str]:
    """Parses a `missing=` entry, VALUE or COLUMN=VALUE, into its column or None, and its value.

    In "<=LOD", what stands before the sign is no name.
    """
    column, _, value = (text := str(entry)).rpartition("=")
    if column.endswith(("=<", "=>", "=")) and column not in names:  # as in price=>=1000
        column, _, value = text.partition("=")
    if not isinstance(entry, str | Number) or isinstance(entry, bool) or not value.strip():
        raise InputError(f"{_SET}, not {quoted(text)}.")
    if column in names or re.search(r"\w", column):
        return find_column(names, column), value.strip()
    return None, text.strip()


class Missing:
    """Empties the cells that hold a value which the user declared missing, and counts them.

    Cells that are spelled as declared go before a column gets its type, since they could make it
    text. Numbers that are spelled otherwise, as in "−200.00 €", follow once they have a value.
    """

    def __init__(self, given: object, names: Sequence[str]) -> None:
        if isinstance(given, Mapping | bytes):
            raise InputError(f"{_SET}, in a list.")
        entries = [column_and_value(e, names) for e in (() if given is None else several(given))]
        self._texts = {(column, _meaning(text)): text for column, text in entries}
        self._found = {value: Counter[str]() for _, value in self._texts}
        self.lines: dict[str, list[int]] = {name: [] for name in names}  # of the emptied cells

    def from_cells(self, column: Column) -> Column:
        """Returns a column of text with the cells emptied that spell a declared value."""
        if not self._texts:
            return column
        gone = self._spelled(column.name, column.cells)
        self.lines[column.name] += column.lines[gone].tolist()
        stored = None if column.stored is None else np.where(gone, np.nan, column.stored)
        return replace(column, cells=pc.if_else(gone, "", column.cells), stored=stored)

    def from_frame(self, frame: pd.DataFrame, lines: Ints, notes: list[str]) -> pd.DataFrame:
        """Empties the declared values in the typed frame, and notes all that was emptied."""
        for name in frame if self._texts else ():
            name, cells = str(name), frame[name]
            if cells.dtype.kind == "O":  # Parquet's text had no earlier step
                frame[name] = cells.mask(self._spelled(name, pa.array(cells)))
            elif cells.dtype.kind in "iuf":
                # Midnight is no 0, unless its column is named.
                is_clock = hours_note(name) in notes
                for value in (
                    self._declared_for(name) if is_clock else self._declared_for(name, None)
                ):
                    if isinstance(value, float):
                        # Parquet may hold −99.9 in single precision.
                        same = [value, float(np.float32(value))] if value % 1 else [value]
                        self._found[value][name] += int((gone := frame[name].isin(same)).sum())
                        frame[name] = frame[name].mask(gone)
            self.lines[name] += lines[frame[name].isna() & cells.notna()].tolist()
        notes.extend(self._notes(list(map(str, frame))))
        return frame

    def _declared_for(self, *scopes: str | None) -> dict[float | str, str]:
        """Returns the values declared for these columns, with their text. None is any column."""
        return {value: text for (scope, value), text in self._texts.items() if scope in scopes}

    def _spelled(self, name: str, cells: pa.Array) -> Mask:
        """Marks and counts the cells of a column that spell a declared value."""
        lower, gone = pc.utf8_lower(cells), np.zeros(len(cells), dtype=bool)
        for value, text in self._declared_for(name, None).items():
            spellings = {text.lower()}
            if isinstance(value, float) and value.is_integer():
                digits = {str(int(value)), str(int(value)).replace("-", "−")}
                spellings |= {d + end for d in digits for end in ("", ".0", ",0", ".00", ",00")}
            found = mask(pc.is_in(lower, pa.array(list(spellings), lower.type)))
            self._found[value][name] += int(found.sum())
            gone |= found
        return gone

    def _notes(self, names: list[str]) -> Iterable[str]:
        """Yields a note for each declared value: where it was found, or that it was not."""
        for value, text in {value: text for (_, value), text in self._texts.items()}.items():
            if holders := [name for name in names if self._found[value][name]]:
                cells = f"{counted(self._found[value].total(), 'cell')} of {some_texts(holders, 3)}"
                yield f"As asked, took {quoted(text)} as missing in {cells}."
        for (column, value), text in self._texts.items():
            if not (self._found[value][column] if column else self._found[value].total()):
                where = f" in {quoted(column)}" if column else ""
                yield f"Found no {quoted(text)}{where} to take as missing."


def _meaning(text: str) -> float | str:
    """Returns the number that a text spells, with either decimal mark, or else it in lower case."""
    plain = text.translate(TYPOGRAPHY).lower()
    plain = plain.replace(",", "" if _GROUPED.fullmatch(plain) else ".")
    return float(plain) if _NUMBER.fullmatch(plain) else text.lower()
