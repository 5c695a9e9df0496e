"""The rows of a replay that get drawn."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.links import end_to_end
from gbviz.data.dataset import Dataset
from gbviz.figures.chart import Moving, Table
from gbviz.figures.groups import Group, groups_of
from gbviz.figures.panels import Panel
from gbviz.figures.tables import rows_name, rows_table
from gbviz.figures.theme import Style
from gbviz.models.model import Model
from gbviz.studies.rounds.findings import caption_of
from gbviz.studies.rounds.replay import Replay


def row_labels(data: Dataset, rows: Ints) -> list[str]:
    """Returns what each row is called on hover: "row 3", its line in the file, or "added"."""
    if data.lines is None:
        return [f"row {row}" for row in rows]
    return [f"line {line}" if line else "added" for line in data.lines[rows]]


def frames_of_group(frames: Floats, group: Group) -> Moving:
    """Returns a group's columns of an array [round, row], as values that change by round."""
    return Moving(frames, pick=np.flatnonzero(group.rows))


class RowSample:
    """A sample of a replay's rows, with their predictions at every round.

    For classes, `target` says whether a row has the class at `class_index`, by default its label,
    and `frames` has the probability of that class.
    """

    def __init__(self, replay: Replay, rows: Ints, class_index: int | None = None) -> None:
        self.replay, self.rows = replay, rows
        self.data = replay.dataset.take(rows)
        self.outputs = replay.frames(self.data.features)
        all_rounds = end_to_end(self.data.target, self.outputs)
        observed, predicted = replay.task.drawn(*all_rounds, class_index)
        self.target, self.frames = observed[: len(rows)], predicted.reshape(len(self.outputs), -1)
        self.groups = list(groups_of(self.data))
        self._labels = np.array(row_labels(replay.dataset, rows))

    def predicted(self, group: Group) -> Moving:
        """Returns a group's predictions, round by round."""
        return frames_of_group(self.frames, group)

    def observed(self, group: Group) -> Floats:
        """Returns a group's labels."""
        return self.target[group.rows]

    def residuals(self, group: Group | None = None) -> Moving:
        """Returns the residuals of a group, or of all the rows, round by round."""
        pick = np.flatnonzero(group.rows) if group else None
        return Moving(self.frames, self.observed(group) if group else self.target, -1.0, pick)

    def negative_gradients(self) -> Floats:
        """Returns the pseudo-residuals after each round, as an array [round, (class,) row]."""
        return self.replay.model.negative_gradients_by_round(self.data.target, self.outputs)

    def table(self, *features: int) -> Table:
        """Returns the rows, the given features, predictions and residuals, as a download."""
        known = rows_table(self.replay.dataset, self.rows, *features)
        return known | {"predicted": Moving(self.frames), "residual": self.residuals()}

    @property
    def table_name(self) -> str:
        return rows_name(len(self.rows), len(self.replay.dataset))

    @cached_property
    def all_residuals(self) -> Floats:
        """The residuals as an array [round, row]."""
        return self.target - self.frames

    def scatter(
        self,
        panel: Panel,
        x: Floats | Callable[[Group], Any],
        y: Callable[[Group], Any],
        colour: str,
        *,
        legend: bool = True,
        restyle: Callable[[Group], Style] = lambda _: {},
    ) -> None:
        """Draws the rows as points, with a trace and a marker for each group."""
        for group in self.groups:
            across = x(group) if callable(x) else x[group.rows]
            labels = self._labels[group.rows].tolist()
            marker = group.marker(colour) | restyle(group)
            panel.points(group.name, across, y(group), marker, hovertext=labels, legend=legend)

    def caption(self, *others: Model, total: int | None = None) -> str:
        """Describes the data and models, and says so if fewer than `total` rows are drawn."""
        total = total or len(self.replay.dataset)
        caption = caption_of(self.replay, *others)
        if len(self.rows) >= total:
            return caption
        return (
            f"{caption} Drawn from a fixed sample of {len(self.rows):,} of {total:,} rows, which "
            "keeps the worst outliers."
        )
