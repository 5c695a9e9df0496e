"""Labels that name classes: their spellings, and how many classes and rows there must be."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from gbviz.data.dataset import Dataset
from gbviz.data.phrases import counted, listed
from gbviz.data.reading.wording import quoted, some_lines, some_texts
from gbviz.errors import InputError

TASKS = ("auto", "regression", "classification")
MOST_CLASSES = 20
FEWEST_OF_A_CLASS = 5  # rows: one for each fold


def check_task(name: object) -> None:
    """Raises unless the name is "auto", "regression" or "classification"."""
    if not (isinstance(name, str) and name in TASKS):
        raise InputError(f"task must be one of {', '.join(TASKS)}, not {name!r}.")


def respelled(labels: pd.Series, known: Sequence[Any] = ()) -> tuple[pd.Series, list[str]]:
    """Merges labels that differ only in letter case or spaces. Returns them, with any note.

    They take their commonest spelling.
    `known` classes stay as they are, and their spelling comes first.
    """
    spellings = defaultdict(list)
    for label in dict.fromkeys((*known, *labels.value_counts().index)):
        if isinstance(label, str):
            words = unicodedata.normalize("NFC", label).casefold().split()
            spellings[tuple(words)].append(label)
    corrections, phrases = dict[str, str](), []
    for usual, *others in spellings.values():
        if others := [other for other in others if other not in known]:
            corrections |= dict.fromkeys(others, usual)
            phrases.append(f"{some_texts(others)} as {quoted(usual)}")
    if not corrections:
        return labels, []
    note = f"Took {'; '.join(phrases)} in the target, since only letter case or spaces differ."
    return labels.mask(labels.isin(list(corrections)), labels.map(corrections)), [note]


def check_class_sizes(dataset: Dataset) -> None:
    """Raises if a class has too few rows to cross-validate, and names those rows."""
    counts = np.bincount(dataset.target.astype(int)) if dataset.classes else np.zeros(0)
    if not len(scarce := np.flatnonzero((counts > 0) & (counts < FEWEST_OF_A_CLASS))):
        return
    noun = "row" if dataset.lines is None else "line"
    lines = np.arange(len(dataset)) if dataset.lines is None else dataset.lines
    each = [
        f"{quoted(str(dataset.classes[at]))} has {counts[at]} "
        f"({some_lines(lines[dataset.target == at]).replace('line', noun)})"
        for at in scarce
    ]
    are_numbers = pd.Series(dataset.classes).dtype.kind in "iuf"
    as_amounts = ' If they are amounts, set the task to "regression".' if are_numbers else ""
    raise InputError(
        f"Each class of {quoted(dataset.target_name)} needs at least "
        f"{counted(FEWEST_OF_A_CLASS, 'row')}, and {listed(each)}. Correct these labels, merge "
        "them into another class, or set their rows aside by naming them as missing values "
        f"(--missing, missing=).{as_amounts}"
    )


def written(label: Any, form: str = "g") -> str:
    """Returns a label for a message: an amount in this format, or a class in quotes."""
    return format(label + 0.0, form) if isinstance(label, float) else quoted(str(label))
