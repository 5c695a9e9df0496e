"""Replays a model that was fitted elsewhere, after checking on the rows that it was read right."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.data.cells import FileCells
from gbviz.data.classes import respelled
from gbviz.data.dataset import Dataset
from gbviz.data.phrases import counted
from gbviz.data.reading.names import find_column
from gbviz.data.reading.wording import quoted, some_texts
from gbviz.data.selection import labelled_rows
from gbviz.errors import InputError
from gbviz.models.encoding import Column
from gbviz.models.readers.booster import Booster
from gbviz.models.readers.categories import Spellings, as_trained, is_numbers, spells_missing
from gbviz.models.readers.columns import matched, places_of
from gbviz.models.readers.misreading import misreading
from gbviz.models.readers.opening import Reading, read, read_file
from gbviz.models.readers.training import Training
from gbviz.studies.rounds.replay import Replay

FORCE = "If the model is merely poor on these rows, turn on Show anyway (--force, force=)."


@dataclass(frozen=True)
class Options:
    """What a user may tell the command or the app about a saved model, beyond its file."""

    training: Training = Training()  # noqa: RUF009
    base_margin: tuple[str, ...] = ()  # for each score, a column's name, or "log(name)"
    force: bool = False


DEFAULT_OPTIONS = Options()


def checked_notes(reading: Reading, target: Floats, spare: pd.DataFrame, force: bool) -> list[str]:
    """Refuses a model that seems misread, unless forced. Returns what else the user should know."""
    if (fault := misreading(reading, target, spare)) and not force:
        raise InputError(f"{fault} {FORCE}")
    return [*reading.model.warnings, *([f"Shown as asked, but: {fault}"] if fault else [])]


def watch_table(
    given: Any,
    cells: FileCells,
    target: str,
    exclude: Iterable[str] = (),
    options: Options = DEFAULT_OPTIONS,
) -> tuple[Replay, list[str]]:
    """Reads a saved model, and returns its replay on a table's rows, with notes for the user."""
    booster, table, training = read_file(given), cells.table, options.training
    X, y = labelled_rows(table, target, exclude)
    margins = [_base_margin(X, text) for text in options.base_margin]
    if not booster.origin.names and X.shape[1] > booster.origin.width:
        X = X.drop(columns=[margin.name for margin in margins])
    if training.classes:
        spellings = [frame.loc[y.index, y.name] for frame in cells.spellings()]
        y = as_trained(spellings[::-1], training.classes).fillna(y.astype(object))
    y, notes = respelled(y, training.classes)
    X = as_in_training(booster, cells, X)
    reading = read(booster, X, y, training, np.transpose(margins) if margins else None)
    task = reading.model.settings.task
    data = Dataset.of(
        table.name, reading.features, task.check_target(y, len(y)), str(y.name),
        is_test=np.zeros(len(y), bool), lines=y.index.to_numpy(), classes=task.classes,
    )  # fmt: skip
    spare = X.drop(columns=reading.features.columns, errors="ignore")
    notes += checked_notes(reading, data.target, spare, options.force)
    labels = {str(label) for column in reading.model.encoder.columns for label in column.categories}
    if kept := sorted(filter(spells_missing, labels)):
        notes.append(f"Kept {some_texts(kept)} as a category wherever the model knows it as one.")
    if unlabelled := len(table.frame) - len(y):
        notes.append(f"Set aside {counted(unlabelled, 'row')} without {y.name!r}.")
    return Replay(replace(data, knows_split=False), reading.model), notes


def as_in_training(booster: Booster, cells: FileCells, X: pd.DataFrame) -> pd.DataFrame:
    """Returns the features with the column names and category spellings that the model knows."""
    tidy_names, wanted = list(cells.table.frame), booster.origin.names

    def matches(names: Sequence[str]) -> tuple[int, int]:
        return len(places_of(wanted, names)), len({*wanted} & {*names})

    names = dict(zip(tidy_names, max(cells.namings(), key=matches), strict=True))
    places = places_of(wanted, list(names.values()))
    renamed = {tidy_names[at]: names[tidy_names[at]] for at in places.values()}
    # Another column may have as gbviz's name what is a feature's name in the file.
    X = X.drop(columns=[name for name in X if name not in renamed and name in renamed.values()])
    X = X.rename(columns=renamed)
    if booster.find_labels:
        features, frames = matched(booster.origin, X).columns, cells.spellings()
        tidy_name = {name: tidy for tidy, name in renamed.items()}
        columns: list[Spellings] = [
            [frame[tidy_name.get(name, name)].loc[X.index] for frame in frames] for name in features
        ]
        for at, labels in booster.find_labels(columns).items():
            X[features[at]] = as_trained(columns[at], labels)
    return X


def _base_margin(X: pd.DataFrame, text: str) -> "pd.Series[float]":
    """Returns the offsets that `text` names: a column of X, or "log(column)" for its logarithm."""
    logged = None if text in X else re.fullmatch(r"log\((.*)\)", text.strip(), re.DOTALL)
    name = find_column(X, logged[1] if logged else text)
    if not is_numbers(X[name]):
        raise InputError(f"The base margin must be numbers, and {quoted(name)} is not.")
    numbers = Column(name).encode(X[name])
    with np.errstate(all="ignore"):
        return pd.Series(np.log(numbers) if logged else numbers, name=name)
