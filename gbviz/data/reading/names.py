"""Makes column names that are tidy and unique, and finds the one that the user means."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from gbviz.data.reading.wording import quoted, some_texts
from gbviz.errors import InputError


def unique_names(written: Sequence[str], numbers: Sequence[int], notes: list[str]) -> list[str]:
    """Returns tidy column names, with new ones for those that are blank or repeated.

    `numbers` are the columns' places in the file, which name those that have no name.
    """
    tidied = [unicodedata.normalize("NFC", " ".join(name.split())) for name in written]
    taken, seen = set(tidied), Counter[str]()
    names, invented = [], []
    for given, number in zip(tidied, numbers, strict=True):
        seen[given] += 1
        name = given
        if not given or seen[given] > 1:
            stem = name = given or f"column {number}"
            copy = max(2, seen[given]) if given else 2
            while name in taken:
                name, copy = f"{stem} ({copy})", copy + 1
            taken.add(name)
            invented.append(name)
        names.append(name)
    if invented and any(tidied):
        notes.append(f"Blank or repeated column names became {some_texts(invented)}.")
    return names


def find_column(names: Iterable[object], name: str) -> str:
    """Returns the column that the user means, whatever the letter case and outer spaces."""
    columns = [str(column) for column in names]
    for exact in (name, name.strip()):
        if exact in columns:
            return exact
    wanted = _folded(name)
    same = [column for column in columns if _folded(column) == wanted]
    if len(same) == 1:
        return same[0]
    if same:
        raise InputError(f"{quoted(name)} could be {some_texts(same)}. Match the letter case.")

    by_key = {_folded(column): column for column in columns}
    keys = get_close_matches(wanted, by_key) + [key for key in by_key if wanted and wanted in key]
    near = [f'"{by_key[key]}"' for key in dict.fromkeys(keys)][:3]
    advice = f"The columns are {some_texts(columns, 20)}."
    if near:
        advice = f"Did you mean {' or '.join(near)}?"
    raise InputError(f"There is no column {quoted(name)}. {advice}")


def _folded(name: str) -> str:
    """Returns a name without differences of letter case, spacing or Unicode form."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()
