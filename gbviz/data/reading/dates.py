"""Reads a column of dates, with or without times."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gbviz.arrays import Floats
from gbviz.data.reading.column import AmbiguityError, Column, Reading, are_few
from gbviz.data.reading.grid import even_sample, mask, matches
from gbviz.data.reading.options import SET_DAY_FIRST
from gbviz.data.reading.spelling import DATES, MONTHS, without_groups
from gbviz.data.reading.wording import quoted, some_texts
from gbviz.errors import InputError

MOMENT = "datetime64[us]"
_ANY_DATE = without_groups(*DATES)
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969
# Hours ahead of UTC. IST, AST and the like are absent, since each names several zones.
_AMERICAN_ZONES = {
    "EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8,
    "AKDT": -8, "AKST": -9, "HST": -10,
}  # fmt: skip
_ZONES = _AMERICAN_ZONES | {
    "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "SAST": 2, "EEST": 3, "MSK": 3,
    "HKT": 8, "SGT": 8, "AWST": 8, "JST": 9, "KST": 9, "ACST": 9.5, "AEST": 10, "ACDT": 10.5,
    "AEDT": 11, "NZST": 12, "NZDT": 13,
}  # fmt: skip
_ZONE_NAME = r".*[^A-Z](?:[AP]M)?(?P<name>[A-Z]{2,4}T|MSK)\b"  # the last, since OCT is none


def read_dates(column: Column, cells: pa.Array, day_first: bool | None) -> Reading | None:
    """Reads a column as dates, or returns None if it is not. `cells` are null where missing."""
    if matches(even_sample(cells), _ANY_DATE).mean() < 0.5:
        return None
    encoded = cells.dictionary_encode()
    distinct = pa.concat_arrays([encoded.dictionary, pa.nulls(1, cells.type)])
    rows = encoded.indices.fill_null(len(distinct) - 1).to_numpy()
    try:
        return Reading(np.array(pc.cast(distinct, pa.timestamp("us")))[rows])
    except pa.ArrowInvalid:
        fields = fields_of(distinct, DATES)

    unknown_zones = _add_named_zones(distinct, fields)
    if len(unknown_zones) > 1 or (unknown_zones and not np.isnan(fields["zone"]).all()):
        note = (
            f"Kept column {quoted(column.name)} as text: it mixes time zones, and the offset of "
            f"{some_texts(unknown_zones)} is not certain. Write it in the file, as in +05:30."
        )
        return Reading(None, [note])

    by_day, by_month = (_timestamps(fields, order)[rows] for order in (True, False))
    present, valid = mask(cells.is_valid()), ~np.isnat(by_day) | ~np.isnat(by_month)
    stand_ins = column.stand_ins(present & ~valid, valid)
    if not are_few(present & ~valid & ~stand_ins, valid):
        note = f"Kept column {quoted(column.name)} as text: {column.mention(present & ~valid)}"
        return Reading(None, [f"{note} is not a date."])

    proven = _proven_order(column, by_day, by_month) if day_first is None else None
    order = day_first if proven is None else proven
    if order is None and (doubtful := valid & (by_day != by_month)).any():
        # Hardly anyone who writes 01.02.2024 means January.
        is_dotted = matches(cells.filter(doubtful), r"[0-9]+\..*").all()
        raise AmbiguityError(
            f"In column {quoted(column.name)}, {column.mention(doubtful)} may start with the day "
            f"or with the month. {SET_DAY_FIRST}.",
            about="day_first",
            usual=True if is_dotted else None,
        )
    values = by_day if order else by_month
    strays = present & np.isnat(values)
    if not are_few(strays & ~stand_ins, ~np.isnat(values)):
        raise InputError(
            f"In column {quoted(column.name)}, {column.mention(strays & valid)} cannot start with "
            f"the {'day' if order else 'month'}. {SET_DAY_FIRST} the other way."
        )

    notes = [column.stray_note(strays, "dates")] if strays.any() else []
    name = quoted(column.name)
    used = None if np.isnan(fields["left"]).all() else order
    if used is not None:
        notes.append(f"Read the dates in {name} with the {'day' if used else 'month'} first.")
    if (short := (fields["year"] < 100)[rows] & ~strays).any():
        notes.append(
            f"Took the two-digit years in {name} to lie between 1969 and 2068: "
            f"{column.mention(short)} is {values[short][0].astype('datetime64[D]')}."
        )
    if np.nan_to_num(fields["zone"]).any():
        notes.append(f"Converted the times in {name} to UTC.")
    if unknown_zones:
        notes.append(f"Left the times in {name} in their zone, {quoted(unknown_zones[0])}.")
    return Reading(values, notes, day_first=proven, used_day_first=used)


def _add_named_zones(cells: pa.Array, fields: dict[str, Floats]) -> list[str]:
    """Fills in the offset of each zone that is given by name. Returns the names that have none."""
    is_named = (fields["place"] > 0) & np.isnan(fields["zone"])
    found = pc.extract_regex(cells.filter(is_named), _ZONE_NAME)
    names = pd.Series(found.field("name").to_pylist(), dtype=object)
    known = dict(_ZONES)
    if not names.isin(_AMERICAN_ZONES.keys() - {"CST"}).any():
        del known["CST"]  # China has one too
    fields["zone"][is_named] = 60 * names.map(known).astype(float)
    return sorted(set(names) - set(known))


def _proven_order(column: Column, by_day: np.ndarray, by_month: np.ndarray) -> bool | None:
    """Returns whether the day comes first, if some date is valid only one way, or else None."""
    only_day = ~np.isnat(by_day) & np.isnat(by_month)
    only_month = np.isnat(by_day) & ~np.isnat(by_month)
    if only_day.any() and only_month.any():
        raise InputError(
            f"Column {quoted(column.name)} mixes the order of day and month: "
            f"{column.mention(only_day)} and {column.mention(only_month)}. Mend the file. "
            f"{SET_DAY_FIRST} to read only one kind."
        )
    return True if only_day.any() else False if only_month.any() else None


def fields_of(cells: pa.Array, patterns: Sequence[str]) -> dict[str, Floats]:
    """Parses dates or times into their parts, such as "year", with NaN where one is absent."""
    fields: dict[str, Floats] = defaultdict(lambda: np.full(len(cells), np.nan))
    for pattern in patterns:
        fits = matches(cells, without_groups(pattern)) & np.isnan(fields["year"])
        if fits.any():
            found = pc.extract_regex(cells.filter(fits), f"^{pattern}$")
            for field in found.type:
                texts = found.field(field.name).dictionary_encode()
                numbers = [_field_value(field.name, text) for text in texts.dictionary.to_pylist()]
                fields[field.name][fits] = np.array(numbers)[texts.indices.to_numpy()]
    return fields


def _field_value(field: str, text: str) -> float:
    """Returns one part of a date as a number: "Mar" is 3, "pm" 12, and "+01:00" 60."""
    if not text:
        return np.nan
    if field == "half":
        return 12 if text[0] in "pP" else 0
    if field == "place":  # only that there is one
        return 1
    if field == "zone":  # minutes ahead of UTC
        offset = re.search(r"([-+])([0-9]{1,2}?):?([0-9]{2})?$", text)
        return int(f"{offset[1]}1") * (int(offset[2]) * 60 + int(offset[3] or 0)) if offset else 0
    return MONTHS.index(text[:3].lower()) + 1 if text.isalpha() else float(text.replace(",", "."))


def seconds_of_day(fields: dict[str, Floats]) -> Floats:
    """Returns the seconds since midnight: 0 without a time, and NaN for an impossible one."""
    hour, minute, second = (np.nan_to_num(fields[name]) for name in ("hour", "minute", "second"))
    hour = np.where(np.isnan(fields["half"]) | (hour > 12), hour, hour % 12 + fields["half"])
    seconds = (hour * 60 + minute) * 60 + second
    return np.where((hour <= 24) & (minute < 60) & (second < 61), seconds, np.nan)


def _timestamps(fields: dict[str, Floats], day_first: bool) -> np.ndarray:
    """Builds timestamps in UTC from the parts of dates, with NaT for impossible ones."""
    day_side, month_side = ("left", "right") if day_first else ("right", "left")
    year = fields["year"]
    year = np.where(year < 100, year + np.where(year < _CENTURY_PIVOT, 2000, 1900), year)
    month = np.fmax(fields["month"], fields[month_side])
    day = np.nan_to_num(np.fmax(fields["day"], fields[day_side]), nan=1)
    seconds = seconds_of_day(fields) - 60 * np.nan_to_num(fields["zone"])
    exists = ~np.isnan(seconds) & (month <= 12) & (day <= 31)

    calendar = pd.DataFrame({"year": np.where(exists, year, 2000), "month": month, "day": day})
    days = pd.to_datetime(calendar.fillna(1), errors="coerce").to_numpy().astype(MOMENT)
    microseconds = np.rint(np.nan_to_num(seconds) * 1e6)
    return np.where(
        exists, days + microseconds.astype("timedelta64[us]"), np.datetime64("NaT", "us")
    )
