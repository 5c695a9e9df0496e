"""What the main view asks of the panels for amounts and of those for classes."""

from abc import ABC, abstractmethod

import numpy as np

from gbviz.arrays import Floats
from gbviz.data.edits import coordinates, is_editable
from gbviz.figures.chart import Table, round_budget
from gbviz.figures.features import feature_axis, feature_index
from gbviz.figures.panels import Panel, Panels
from gbviz.figures.row_sample import RowSample
from gbviz.figures.tables import rows_table
from gbviz.figures.theme import Style
from gbviz.studies.rounds.replay import Replay


class FitPanels(ABC):
    """Draws one model's predictions and residuals, on axes that it shares with a second model.

    `which` is the model's place, and `x` and `y` name other panels' axes to zoom with.
    """

    heading: str  # of the predictions
    residuals_heading = "Residuals"
    is_line = is_map = False  # whether it draws a curve over one feature, or a map over two
    caption_note = ""
    lower_widths: tuple[float, float]  # of the loss curves, and of the panel beside them
    loss_suffix: str  # of the loss curves' entries in the legend

    def __init__(
        self, replays: list[Replay], feature: str | int | None, most: int, share: float
    ) -> None:
        """Samples at most `most` rows, which get a `share` of the numbers that a round may send."""
        self.budget = round_budget(max(each.rounds for each in replays)) // len(replays)
        rows = replays[0].sample(min(most, int(self.budget * share)))
        self.samples = [RowSample(replay, rows) for replay in replays]
        self.x: Floats | None = None
        self.feature_style: Style | None = None  # the axis of `x`
        self.features: list[int] = []
        if feature is not None:
            shown, encoder = self.samples[0].data, replays[0].model.encoder
            self.features = [index := feature_index(shown, feature)]
            encoded = encoder.encode(shown.features)[:, index]
            self.x, self.feature_style = feature_axis(encoder.columns[index], encoded)

    @abstractmethod
    def predictions(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = ""
    ) -> Panel:
        """Adds a panel of a model's predictions over the data."""

    @abstractmethod
    def residuals(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = "",
        gradients: bool = True,
    ) -> Panel:  # fmt: skip
        """Adds a panel of a model's residuals, and with `gradients` its pseudo-residuals."""

    @abstractmethod
    def side_panel(self, panels: Panels) -> None:
        """Adds the panel beside the loss curves, which helps to say when to stop."""

    @abstractmethod
    def columns(self, which: int) -> Table:
        """Returns a model's columns for the table of rows."""

    def tables(self) -> dict[str, Table]:
        """Returns the tables to download. Two models have their columns side by side."""
        first = self.samples[0]
        rows = rows_table(first.replay.dataset, first.rows, *self.features)
        for which, suffix in enumerate(("_a", "_b") if len(self.samples) > 1 else ("",)):
            rows |= {name + suffix: column for name, column in self.columns(which).items()}
        return {first.table_name: rows}

    def editable(self, *panels: Panel) -> Style | None:
        """Tells the player which points can be dragged or flipped, and in which panels, if any."""
        sample = self.samples[0]
        if not ((self.is_line or self.is_map) and is_editable(sample.replay.dataset)):
            return None
        train = sample.data.is_train
        x, y, *_ = np.column_stack([coordinates(sample.data), sample.data.target])[train].T
        points = {"x": x, "y": y, "rows": sample.rows[train], "flips": self.is_map}
        return points | {"axes": [panel.x for panel in panels]}


def zooms_with(other_axis: str) -> Style:
    """Returns the style that makes an axis zoom with another, if one is named."""
    return {"matches": other_axis} if other_axis else {}
