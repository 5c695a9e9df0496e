"""The main view's panels for an amount: predictions over the data, and residuals."""

from itertools import groupby

import numpy as np

from gbviz.arrays import Floats
from gbviz.core.links import end_to_end
from gbviz.data.edits import has_one_feature
from gbviz.figures import theme
from gbviz.figures.chart import Moving, Table
from gbviz.figures.layout.features import prediction_curve
from gbviz.figures.layout.panels import Panel, Panels, axis
from gbviz.figures.layout.tables import feature_column
from gbviz.figures.rounds_page.fit_panels import FitPanels, zooms_with
from gbviz.figures.rounds_page.row_sample import RowSample
from gbviz.figures.rounds_page.stopping_panels import histogram_panel
from gbviz.models.model import Model
from gbviz.studies.rounds.replay import Replay

MOST_STEMS = 150
# How the numbers that a round may send are shared out. The rest is for the small panels.
POINTS_SHARE, CURVE_SHARE, STEMS_SHARE = 0.6, 0.22, 0.045


class AmountPanels(FitPanels):
    """Draws a regressor: a curve over one feature, or else actual against predicted."""

    lower_widths, loss_suffix = (2.2, 1), " loss"

    def __init__(self, replays: list[Replay], feature: str | int | None, most: int) -> None:
        data, self.is_line = replays[0].dataset, has_one_feature(replays[0].dataset)
        share = POINTS_SHARE if self.is_line else POINTS_SHARE + CURVE_SHARE
        super().__init__(replays, (feature or 0) if self.is_line else feature, most, share)
        self._stem_count = min(MOST_STEMS, int(self.budget * STEMS_SHARE))
        points = int(self.budget * CURVE_SHARE)
        self._curves = [prediction_curve(replay, points) for replay in replays if self.is_line]

        predictions = [Moving(sample.frames) for sample in self.samples]
        self._target = axis(data.target_name, self.samples[0].target, *predictions, pad=0.08)
        residuals = [sample.residuals() for sample in self.samples]
        self._residual = axis("Residual", 0, *residuals, pad=0.08, zeroline=True)
        self._predicted = axis(f"Predicted {data.target_name}", *predictions)
        self._across = self.feature_style or self._predicted
        self.heading = "Data and prediction" if self.is_line else "Actual against predicted"

    def predictions(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = ""
    ) -> Panel:
        """Adds a panel of a model's curve over the data, or of observed against predicted."""
        sample, line = self.samples[which], theme.stroke(theme.PREDICTION, 2.5)
        across = self._across if self.is_line else self._predicted
        panel = panels.panel(heading, across | zooms_with(x), self._target | zooms_with(y), name)
        if self.is_line and self.x is not None:
            sample.scatter(panel, self.x, sample.observed, theme.DATA)
            along, frames = self._curves[which]
            panel.line("Prediction", along, Moving(frames), line)
        else:
            sample.scatter(panel, sample.predicted, sample.observed, theme.DATA)
            panel.diagonal(hoverinfo="skip")
        return panel

    def residuals(
        self,
        panels: Panels,
        which: int,
        heading: str,
        name: str,
        x: str = "",
        y: str = "",
        gradients: bool = True,
    ) -> Panel:
        """Adds a panel of a model's residuals, with a band at ±δ if its loss has a δ."""
        sample = self.samples[which]
        panel = panels.panel(
            heading, self._across | zooms_with(x), self._residual | zooms_with(y), name
        )
        model = sample.replay.model
        if model.delta() is not None:
            # A band that dwarfs the axis would not fit the player's float32.
            limit = 100 * max(map(abs, self._residual["range"]))
            deltas = [min(model.delta(at) or 0, limit) for at in range(model.rounds + 1)]
            left, right = self._across["range"]
            band = Moving(np.outer(deltas, [1, 1, -1, -1]))
            panel.area(
                "Within ±δ", [left, right, right, left], band, theme.faded(theme.NEUTRAL, 0.16)
            )
        if gradients:
            self._draw_gradients(panel, sample)
        across = sample.predicted if self.x is None else self.x
        sample.scatter(panel, across, sample.residuals, theme.RESIDUAL, legend=False)
        return panel

    def _draw_gradients(self, panel: Panel, sample: RowSample) -> None:
        """Draws each pseudo-residual as a stem from zero. Under squared error it meets its row."""
        train = np.flatnonzero(sample.data.is_train)
        by_size = train[np.argsort(-np.abs(sample.all_residuals[-1, train]))]
        worst, others = np.split(by_size, [self._stem_count // 3])
        rows = np.concatenate(
            [worst, others[:: len(others) // (self._stem_count - len(worst)) + 1]]
        )
        if len(train) <= self._stem_count:
            rows = train
        if not len(rows):
            return
        model, observed = sample.replay.model, sample.data.target[rows]
        by_loss = (list(rounds) for _, rounds in groupby(range(model.rounds + 1), model.loss_after))
        frames = sample.frames[:, rows]
        stems = [_stem_heights(model, observed, frames[rounds], rounds[0]) for rounds in by_loss]
        colour = theme.faded(theme.RESIDUAL, 0.55)
        bars = {"symmetric": False, "arrayminus": np.zeros(len(rows)), "width": 0, "thickness": 1.5}
        bars |= {"array": Moving(np.concatenate(stems)), "color": colour}
        x = Moving(sample.frames, pick=rows) if self.x is None else self.x[rows]
        bases = x, np.zeros(len(rows)), {"size": 1, "color": colour}
        panel.points("Pseudo-residual", *bases, error_y=bars, hoverinfo="skip", legend=False)
        legend_marker = {
            "symbol": "line-ns-open",
            "size": 11,
            "color": theme.RESIDUAL,
            "line": {"width": 2},
        }
        panel.points("Pseudo-residual", [None], [None], legend_marker)

    def side_panel(self, panels: Panels) -> None:
        """Adds the histogram of the first model's residuals."""
        histogram_panel(panels, self.samples[0])

    def columns(self, which: int) -> Table:
        """Table columns of one model's predictions and residuals at every round."""
        sample = self.samples[which]
        return {"predicted": Moving(sample.frames), "residual": sample.residuals()}

    def tables(self) -> dict[str, Table]:
        """The chart's tables, with the prediction curve if a single one is drawn."""
        if len(self.samples) > 1 or not self.is_line:
            return super().tables()
        (along, frames), name = self._curves[0], feature_column(self.samples[0].data, 0)
        return super().tables() | {"curve": {name: along, "predicted": Moving(frames)}}


def _stem_heights(model: Model, observed: Floats, frames: Floats, at: int) -> Floats:
    """Returns the pseudo-residuals scaled to the residuals' units, whatever the loss's factor.

    `frames` is an array [round, row] of predictions, at rounds that share the loss of round `at`.
    """
    loss = model.loss_after(at)
    if model.link.multiplies:  # gamma and Tweedie discount a residual at a large prediction
        discount: Floats = (frames / frames.min(axis=1, keepdims=True)) ** (loss.degree - 1)
        return (observed - frames) * discount
    rows = model.link.for_loss(*end_to_end(observed, frames))
    gradients = loss.negative_gradient(*rows).reshape(frames.shape)
    hessians = loss.step_hessian(*rows).reshape(frames.shape)
    near_fit = loss.step_hessian(np.array([1e-9, -1e-9]), np.zeros(1)).max()
    largest = np.maximum(hessians.max(axis=1, keepdims=True), near_fit)
    return model.link.scale * gradients / np.where(largest, largest, 1.0)
