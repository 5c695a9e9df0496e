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
    if data.lines is None:
        return [f"row {row}" for row in rows]
    return [f"line {line}" if line else "added" for line in data.lines[rows]]


def picked(frames: Floats, group: Group) -> Moving:
    return Moving(frames, pick=np.flatnonzero(group.rows))


class Stage:
    """A sample of a replay's rows, with their predictions at every round.

    For classes, `target` says whether a row is `of` one, by default its own, and `frames` has the
    probability of that.
    """

    def __init__(self, replay: Replay, rows: Ints, of: int | None = None) -> None:
        self.replay, self.rows = replay, rows
        self.data = replay.dataset.take(rows)
        self.outputs = replay.frames(self.data.features)
        drawn = replay.task.drawn(*end_to_end(self.data.target, self.outputs), of)
        self.target, self.frames = drawn[0][: len(rows)], drawn[1].reshape(len(self.outputs), -1)
        self.groups = list(groups_of(self.data))
        self._labels = np.array(row_labels(replay.dataset, rows))

    def predicted(self, group: Group) -> Moving:
        return picked(self.frames, group)

    def observed(self, group: Group) -> Floats:
        return self.target[group.rows]

    def residuals(self, group: Group | None = None) -> Moving:
        """Of a group, or of all the rows."""
        pick = np.flatnonzero(group.rows) if group else None
        return Moving(self.frames, self.observed(group) if group else self.target, -1.0, pick)

    def pulls(self) -> Floats:
        """What the next tree is given, as an array [round, row], or [round, class, row]."""
        return self.replay.model.pulls_by_round(self.data.target, self.outputs)

    def table(self, *features: int) -> Table:
        known = rows_table(self.replay.dataset, self.rows, *features)
        return known | {"predicted": Moving(self.frames), "residual": self.residuals()}

    @property
    def table_name(self) -> str:
        return rows_name(len(self.rows), len(self.replay.dataset))

    @cached_property
    def all_residuals(self) -> Floats:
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
        for group in self.groups:
            across = x(group) if callable(x) else x[group.rows]
            labels = self._labels[group.rows].tolist()
            marker = group.marker(colour) | restyle(group)
            panel.points(group.name, across, y(group), marker, hovertext=labels, legend=legend)

    def caption(self, *others: Model, of: int | None = None) -> str:
        """`of` is how many rows the chart would show if it could; by default, all."""
        total = of or len(self.replay.dataset)
        caption = caption_of(self.replay, *others)
        if len(self.rows) >= total:
            return caption
        return (
            f"{caption} Drawn from a fixed sample of {len(self.rows):,} of {total:,} rows, which "
            "keeps the worst outliers."
        )
