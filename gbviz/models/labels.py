"""Recognising a category that comes back as another type, as after a trip through a CSV file."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Any

import numpy as np


def codes_of(labels: Iterable[Any], categories: Sequence[Any]) -> list[float]:
    """Returns each label's index among the categories, or NaN. 1, 1.0 and "1" match each other.

    Text never stands in for other text, since "1.10" is not version "1.1".
    """
    same = {label: code for code, label in enumerate(categories)}
    by_text = {str(label): code for label, code in same.items()}

    @cache
    def by_meaning(without_text: bool) -> dict[Hashable, int]:
        """Returns the categories' codes by their `meaning`, leaving out any that two share."""
        candidates = (label for label in same if not (without_text and isinstance(label, str)))
        meanings = {same[label]: meaning(label) for label in candidates}
        counts = Counter(meanings.values())  # where two share one, a match would be a guess
        return {meant: code for code, meant in meanings.items() if counts[meant] == 1}

    def code(label: Any) -> float:
        """Returns one label's index among the categories, or NaN."""
        if (exact := same.get(label, by_text.get(str(label)))) is not None:
            return exact
        alike = by_meaning(isinstance(label, str))
        return alike.get(meaning(label), np.nan) if alike else np.nan

    return [code(label) for label in labels]


def meaning(label: Any) -> Hashable:
    """Returns the number, date or truth value that a label spells, or else its text."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else str(label)
    for read in (int, float, datetime.fromisoformat):
        with suppress(ValueError):
            return read(text)
    return {"true": 1, "false": 0}.get(text.lower(), text)
