"""A replay of a saved model on a table that was read from a file."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gbviz.data.classes import respelled
from gbviz.data.dataset import Dataset
from gbviz.data.phrases import counted
from gbviz.data.reading import Table
from gbviz.data.reading.names import find_column
from gbviz.models.readers.opening import features_for, read_model
from gbviz.studies.rounds.replay import Replay


def watch_table(
    given: Any, table: Table, target: str, *, exclude: Iterable[str] = (), loss: str | None = None
) -> tuple[Replay, list[str]]:
    """With notes. The model chooses the features, and no row is held out, since it may know all."""
    frame = table.frame.set_axis(table.lines)  # so that errors name the file's lines
    target = find_column(frame, target)
    rows = frame[frame[target].notna()]
    X, y = rows.drop(columns=[target, *(find_column(frame, n) for n in exclude)]), rows[target]
    y, notes = respelled(y)
    model = read_model(given, X, y, loss=loss)
    features, task = features_for(model, X), model.settings.task
    model.encoder.encode(features)  # refuses now, rather than in the first figure
    data = Dataset.of(
        table.name, features, task.check_target(y, len(y)), target,
        is_test=np.zeros(len(y), bool), lines=rows.index.to_numpy(), classes=task.classes,
    )  # fmt: skip
    notes += [*model.warnings, *model.encoder.doubts(features)]
    if unlabelled := len(frame) - len(rows):
        notes.append(f"Set aside {counted(unlabelled, 'row')} without {target!r}.")
    return Replay(data, model), notes
