"""A replay of a saved model on a table that was read from a file."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gbviz.data.classes import respelled
from gbviz.data.dataset import Dataset
from gbviz.data.phrases import counted
from gbviz.data.reading import Table
from gbviz.data.selection import labelled_rows
from gbviz.models.diagnosis import misfits
from gbviz.models.readers.opening import features_for, read_model
from gbviz.studies.rounds.replay import Replay


def watch_table(
    given: Any, table: Table, target: str, *, exclude: Iterable[str] = (), loss: str | None = None
) -> tuple[Replay, list[str]]:
    """With notes. The model chooses the features, and no row is held out, since it may know all."""
    X, y = labelled_rows(table, target, exclude)
    y, notes = respelled(y)
    model = read_model(given, X, y, loss=loss)
    features, task = features_for(model, X), model.settings.task
    model.encoder.encode(features)  # refuses now, rather than in the first figure
    data = Dataset.of(
        table.name, features, task.check_target(y, len(y)), str(y.name),
        is_test=np.zeros(len(y), bool), lines=y.index.to_numpy(), classes=task.classes,
    )  # fmt: skip
    notes += [*model.warnings, *model.encoder.doubts(features)]
    notes += misfits(model, features, data.target)
    if unlabelled := len(table.frame) - len(y):
        notes.append(f"Set aside {counted(unlabelled, 'row')} without {y.name!r}.")
    return Replay(data, model), notes
