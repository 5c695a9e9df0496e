"""What the main view asks of the panels for amounts and of those for classes."""

from abc import ABC, abstractmethod

import numpy as np

from gbviz.arrays import Floats
from gbviz.data.edits import coordinates, is_editable
from gbviz.figures.chart import Table, round_budget
from gbviz.figures.features import feature_axis, feature_index
from gbviz.figures.panels import Panel, Panels
from gbviz.figures.stage import Stage
from gbviz.figures.tables import rows_table
from gbviz.figures.theme import Style
from gbviz.studies.rounds.replay import Replay


class FitPanels(ABC):
    """Draws one model's predictions and residuals, on axes that it shares with its rivals.

    `which` is the model's place, and `x` and `y` name other panels' axes to zoom with.
    """

    heading: str  # of the predictions
    misses = "Residuals"
    is_line = is_map = False
    key = ""  # for the caption

    def __init__(
        self, replays: list[Replay], feature: str | int | None, most: int, share: float
    ) -> None:
        """The rows get a `share` of the numbers that a round may send."""
        self.budget = round_budget(max(each.rounds for each in replays)) // len(replays)
        rows = replays[0].sample(min(most, int(self.budget * share)))
        self.stages = [Stage(replay, rows) for replay in replays]
        self.x: Floats | None = None
        self.along: Style | None = None  # the axis of `x`
        self.features: list[int] = []
        if feature is not None:
            shown, encoder = self.stages[0].data, replays[0].model.encoder
            self.features = [index := feature_index(shown, feature)]
            encoded = encoder.encode(shown.features)[:, index]
            self.x, self.along = feature_axis(encoder.columns[index], encoded)

    @abstractmethod
    def predictions(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = ""
    ) -> Panel: ...

    @abstractmethod
    def residuals(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = "",
        pulls: bool = True,
    ) -> Panel: ...  # fmt: skip

    @abstractmethod
    def side_panel(self, panels: Panels) -> None:
        """What goes beside the loss curves, to say when to stop."""

    @abstractmethod
    def columns(self, which: int) -> Table: ...

    def tables(self) -> dict[str, Table]:
        """Two models have their columns side by side."""
        first = self.stages[0]
        rows = rows_table(first.replay.dataset, first.rows, *self.features)
        for which, suffix in enumerate(("_a", "_b") if len(self.stages) > 1 else ("",)):
            rows |= {name + suffix: column for name, column in self.columns(which).items()}
        return {first.table_name: rows}

    def editable(self, *panels: Panel) -> Style | None:
        stage = self.stages[0]
        if not ((self.is_line or self.is_map) and is_editable(stage.replay.dataset)):
            return None
        train = stage.data.is_train
        x, y, *_ = np.column_stack([coordinates(stage.data), stage.data.target])[train].T
        points = {"x": x, "y": y, "rows": stage.rows[train], "flips": self.is_map}
        return points | {"axes": [panel.x for panel in panels]}


def tied(other_axis: str) -> Style:
    return {"matches": other_axis} if other_axis else {}
