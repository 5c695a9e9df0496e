"""Makes column names that are tidy and unique."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from gbviz.data.reading.wording import some_texts


def unique_names(written: Sequence[str], numbers: Sequence[int], notes: list[str]) -> list[str]:
    """`numbers` are the columns' places in the file, which name those that have no name."""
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
