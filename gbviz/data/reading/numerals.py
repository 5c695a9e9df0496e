"""Reads a column of numbers: decimal and thousands marks, signs, currencies and units."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gbviz.arrays import Floats, Mask
from gbviz.data.reading import spelling
from gbviz.data.reading.column import AmbiguityError, Column, Reading, are_few
from gbviz.data.reading.grid import even_sample, mask, matches
from gbviz.data.reading.options import MARK_NAMES, SET_DECIMAL
from gbviz.data.reading.wording import quoted
from gbviz.errors import InputError

EXACT_INTEGERS = 2**53  # a float holds every integer below this

_EITHER_WAY = r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}"  # 1,234 is a thousand, or little over one
_ANY_NUMBER = spelling.without_groups(spelling.NUMBER, spelling.INFINITY)
_TYPOGRAPHIC = "[" + "".join(map(chr, spelling.TYPOGRAPHY)) + "]"
_OTHER_MARK = {".": ",", ",": "."}


def _number_pattern(mark: str) -> str:
    """Returns the regular expression for a number that has this decimal mark.

    Thousands come in threes, or in twos before the last three, as in India.
    """
    gap = f"[{_OTHER_MARK[mark]}' ]"
    grouped = rf"[1-9][0-9]{{0,2}}(?:{gap}[0-9]{{3}})+"
    if mark == ".":
        grouped += r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
    unsigned = rf"(?:(?:[0-9]+|{grouped})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"
    return rf"[-+]?{unsigned}|{spelling.INFINITY}"


def read_plain_numbers(cells: pa.Array, decimal: str | None) -> Reading | None:
    """Quickly reads a column of bare numbers whose decimal mark is certain, or returns None."""
    sample = even_sample(cells)
    marks = [mark for mark in MARK_NAMES if _any_cell_has(sample, mark)]
    mark = marks[0] if marks else None
    bare = rf"[-+]?(?:0|[1-9][0-9]*)(?:[{mark or '.'}][0-9]*)?(?:[eE][-+]?[0-9]+)?"
    if not len(sample) or not matches(sample, bare).all():
        return None
    if mark is None:
        # Arrow would take 0x1F for an integer.
        is_hex = _any_cell_has(cells, "x") or _any_cell_has(cells, "X")
        return None if is_hex else _cast(cells, pa.int64(), None)
    is_proof = mask(pc.match_substring(sample, mark)) & ~matches(sample, _EITHER_WAY)
    if not is_proof.any() or decimal not in (None, mark):
        return None
    if mark == ",":
        if _any_cell_has(cells, "."):
            return None
        cells = pc.replace_substring(cells, ",", ".")
    return _cast(cells, pa.float64(), mark)


def read_numbers(
    column: Column, cells: pa.Array, decimal: str | None, separator: str | None
) -> Reading | None:
    """Reads a column as numbers, with signs, units and thousands marks, or returns None.

    `cells` are null where missing.
    """
    is_stored = np.zeros(len(cells), bool) if column.stored is None else ~np.isnan(column.stored)
    if matches(_plain_typography(even_sample(cells)), _ANY_NUMBER).mean() < 0.5:
        return None
    if column.stored is not None:
        cells = pc.if_else(is_stored, None, cells)
    if _are_codes(cells) and not is_stored.any():
        note = f"Kept column {quoted(column.name)} as text, as its codes have leading zeros."
        return Reading(None, [note])

    parts = _NumberParts.of(_plain_typography(cells))
    fits = {mark: matches(parts.digits, _number_pattern(mark)) for mark in MARK_NAMES}
    present, numeric = mask(cells.is_valid()), fits["."] | fits[","]
    unit, has_unit = _common_unit(parts, numeric, int(is_stored.sum()))
    good = numeric & has_unit
    stand_ins = column.stand_ins(present & ~numeric, good | is_stored)
    if stand_ins.any() and _are_codes(cells.filter(numeric)):
        return _kept_as_text(column, present & ~good, numeric)
    if not are_few(present & ~good & ~stand_ins, good | is_stored):
        return _kept_as_text(column, present & ~good, numeric | is_stored)

    proven = None if decimal else _proven_mark(column, fits, good)
    if not (decimal or proven):
        _check_unambiguous(column, parts.digits, good, separator)
    mark = decimal or proven or "."
    good &= fits[mark]
    strays = present & ~good
    if not are_few(strays & ~stand_ins, good | is_stored):
        return _kept_as_text(column, strays, numeric | is_stored)

    values = _floats(pc.if_else(good, parts.digits, None), mark)
    values = np.where(parts.negated, -values, values)
    if column.stored is not None:
        values = np.where(is_stored, column.stored, values)
    notes = [column.stray_note(strays, "numbers")] if strays.any() else []
    if unit:
        notes.append(f"Dropped {quoted(unit)} from the numbers in column {quoted(column.name)}.")
    if (long := np.abs(values) >= EXACT_INTEGERS).any() and matches(cells, r"-?\d{16,}").any():
        notes.append(f"Rounded long numbers in {quoted(column.name)}: {column.mention(long)}.")
    return Reading(values, notes, decimal=proven)


@dataclass(frozen=True)
class _NumberParts:
    """A column's cells, each taken apart into its digits, its sign and its unit."""

    digits: pa.Array  # null where the cell is no number
    negated: Mask
    units: pa.Array | None = None

    @classmethod
    def of(cls, cells: pa.Array) -> "_NumberParts":
        """Takes apart cells such as "($1,200)" or "5 kg"."""
        is_bare = matches(cells, rf"[-+]?{spelling.DIGITS}|{spelling.INFINITY}")
        negated = np.zeros(len(cells), dtype=bool)
        decorated = mask(cells.is_valid()) & ~is_bare
        if not decorated.any():
            return cls(cells, negated)

        found = pc.extract_regex(cells.filter(decorated), f"^{spelling.NUMBER}$")
        part = {field.name: pc.struct_field(found, field.name) for field in found.type}
        signs = pc.binary_join_element_wise(
            part["lead"], part["inner"], "9", part["trail"], part["close"], ""
        )
        negated[decorated] = negative = mask(pc.is_in(signs, pa.array(["-9", "9-", "(9)"])))
        is_sound = negative | mask(pc.is_in(signs, pa.array(["9", "+9"])))
        digits = pc.if_else(is_sound, part["digits"], None)
        units = pc.binary_join_element_wise(part["before"], part["after"], "")
        units = pc.utf8_rtrim(units, ".")  # "Rs" is "Rs."
        return cls(
            pc.replace_with_mask(cells, pa.array(decorated), digits),
            negated,
            pc.replace_with_mask(pa.repeat("", len(cells)), pa.array(decorated), units),
        )


def _common_unit(parts: _NumberParts, numeric: Mask, stored: int) -> tuple[str, Mask]:
    """Returns the column's commonest unit, and which cells are in it: 5 kg is not 5 g."""
    if parts.units is None or not numeric.any():
        return "", numeric
    tally = pc.value_counts(parts.units.filter(numeric)).to_pylist()
    counts = {entry["values"]: entry["counts"] for entry in tally}
    bare = counts.pop("", 0) + stored
    is_bare = mask(pc.equal(parts.units, ""))
    unit: str = max(counts, key=counts.__getitem__, default="")
    has_unit = mask(pc.equal(parts.units, unit))
    if re.fullmatch(spelling.CURRENCY, unit):
        return unit, has_unit | is_bare  # a currency is often written on some rows only
    if not unit or bare > counts[unit]:
        return "", is_bare
    return unit, has_unit | (is_bare & matches(parts.digits, "[0.,]+"))


def _proven_mark(column: Column, fits: dict[str, Mask], good: Mask) -> str | None:
    """Returns the decimal mark that some cell can only be read with, or None. Raises if both."""
    point, comma = good & ~fits[","], good & ~fits["."]
    if point.any() and comma.any():
        raise InputError(
            f"Column {quoted(column.name)} mixes decimal marks: {column.mention(point)} and "
            f"{column.mention(comma)}. Mend the file. {SET_DECIMAL} to read only one kind."
        )
    return "." if point.any() else "," if comma.any() else None


def _check_unambiguous(column: Column, digits: pa.Array, good: Mask, separator: str | None) -> None:
    """Raises `AmbiguityError` if a cell such as 1,234 could have a decimal or a thousands mark."""
    doubtful = good & matches(digits, _EITHER_WAY)
    if not doubtful.any():
        return
    # Where the comma is the decimal mark, it is not the separator too. Elsewhere, three decimals
    # in every cell are ordinary, but 950 beside 1.234 hints at thousands.
    all_points = mask(pc.match_substring(digits, "."))[good].all()
    is_usual = separator == "," or (separator != ";" and all_points)
    raise AmbiguityError(
        f"In column {quoted(column.name)}, {column.mention(doubtful)} may have a decimal mark "
        f'or a thousands mark. {SET_DECIMAL} to "." or ",".',
        about="decimal",
        usual="." if is_usual else None,
    )


def _kept_as_text(column: Column, strays: Mask, numeric: Mask) -> Reading | None:
    """Returns the reading that leaves a partly numeric column as text, with a note on why."""
    if not numeric.any() or not strays.any():
        return None
    examples = column.mention_all(strays)
    note = f"Kept column {quoted(column.name)} as text: beside numbers, it holds {examples}."
    return Reading(None, [note])


def _are_codes(cells: pa.Array) -> bool:
    """Whether the cells are like postcodes: digits of one length, some with a leading zero."""
    sample = even_sample(cells)
    length = len(sample[0].as_py()) if len(sample) else 0
    same = f"[0-9]{{{length}}}"
    return bool(
        4 <= length <= 40
        and matches(sample, same).all()
        and matches(cells.drop_null(), same).all()
        and mask(pc.starts_with(cells, "0")).any()
    )


def _plain_typography(cells: pa.Array) -> pa.Array:
    """Returns the cells with wide digits, typographic minus signs and thin spaces as ASCII."""
    odd = mask(pc.match_substring_regex(cells, _TYPOGRAPHIC))
    if not odd.any():
        return cells
    plain = [cell.translate(spelling.TYPOGRAPHY) for cell in cells.filter(odd).to_pylist()]
    return pc.replace_with_mask(cells, pa.array(odd), pa.array(plain, cells.type))


def _floats(digits: pa.Array, mark: str) -> Floats:
    """Parses numbers that are written with this decimal mark, and any thousands marks."""
    for old, new in ((_OTHER_MARK[mark], ""), (" ", ""), ("'", ""), (",", ".")):
        if _any_cell_has(digits, old):
            digits = pc.replace_substring(digits, old, new)
    return np.array(pc.cast(digits, pa.float64()), dtype=float)


def _cast(cells: pa.Array, number: pa.DataType, mark: str | None) -> Reading | None:
    """Converts cells to this numeric type, or returns None if one fails or would be rounded."""
    try:
        values = np.array(pc.cast(cells, number))
    except pa.ArrowInvalid:
        return None
    if mark is None and values.dtype.kind == "f" and np.nanmax(np.abs(values)) >= EXACT_INTEGERS:
        return None  # rounded, which deserves a note
    return Reading(values, decimal=mark)


def _any_cell_has(cells: pa.Array, char: str) -> bool:
    return bool(pc.any(pc.match_substring(cells, char)).as_py())
