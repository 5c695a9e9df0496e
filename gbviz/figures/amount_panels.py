"""The main view's panels for an amount: predictions over the data, and residuals."""

import numpy as np

from gbviz.arrays import Floats
from gbviz.data.edits import is_one_line
from gbviz.figures import theme
from gbviz.figures.chart import Moving, Table
from gbviz.figures.features import curve_of
from gbviz.figures.fit_panels import FitPanels, tied
from gbviz.figures.panels import Panel, Panels, axis
from gbviz.figures.progress_panels import histogram_panel
from gbviz.figures.stage import Stage
from gbviz.figures.tables import feature_column
from gbviz.models.model import Model
from gbviz.studies.rounds.replay import Replay

MOST_STEMS = 150
# How the numbers that a round may send are shared out. The rest is for the small panels.
POINTS_SHARE, CURVE_SHARE, STEMS_SHARE = 0.6, 0.22, 0.045


class AmountPanels(FitPanels):
    def __init__(self, replays: list[Replay], feature: str | int | None, most: int) -> None:
        data, self.is_line = replays[0].dataset, is_one_line(replays[0].dataset)
        share = POINTS_SHARE + CURVE_SHARE * (not self.is_line)
        super().__init__(replays, (feature or 0) if self.is_line else feature, most, share)
        self._stems = min(MOST_STEMS, int(self.budget * STEMS_SHARE))
        points = int(self.budget * CURVE_SHARE)
        self._curves = [curve_of(replay, points) for replay in replays if self.is_line]

        predictions = [Moving(stage.frames) for stage in self.stages]
        self._target = axis(data.target_name, self.stages[0].target, *predictions, pad=0.08)
        residuals = [stage.residuals() for stage in self.stages]
        self._residual = axis("Residual", 0, *residuals, pad=0.08, zeroline=True)
        self._predicted = axis(f"Predicted {data.target_name}", *predictions)
        self._across = self.along or self._predicted
        self.heading = "Data and prediction" if self.is_line else "Actual against predicted"

    def predictions(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = ""
    ) -> Panel:
        stage, line = self.stages[which], theme.stroke(theme.PREDICTION, 2.5)
        across = self._across if self.is_line else self._predicted
        panel = panels.panel(heading, across | tied(x), self._target | tied(y), name)
        if self.is_line and self.x is not None:
            stage.scatter(panel, self.x, stage.observed, theme.DATA)
            along, frames = self._curves[which]
            panel.line("Prediction", along, Moving(frames), line)
        else:
            stage.scatter(panel, stage.predicted, stage.observed, theme.DATA)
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
        pulls: bool = True,
    ) -> Panel:
        stage = self.stages[which]
        panel = panels.panel(heading, self._across | tied(x), self._residual | tied(y), name)
        model = stage.replay.model
        if model.delta() is not None:
            # A band that dwarfs the axis would not fit the player's float32.
            reach = 100 * max(map(abs, self._residual["range"]))
            deltas = [min(model.delta(at) or 0, reach) for at in range(model.rounds + 1)]
            left, right = self._across["range"]
            band = Moving(np.outer(deltas, [1, 1, -1, -1]))
            panel.area(
                "Within ±δ", [left, right, right, left], band, theme.faded(theme.NEUTRAL, 0.16)
            )
        if pulls:
            self._draw_pulls(panel, stage)
        across = stage.predicted if self.x is None else self.x
        stage.scatter(panel, across, stage.residuals, theme.RESIDUAL, legend=False)
        return panel

    def _draw_pulls(self, panel: Panel, stage: Stage) -> None:
        """A stem from zero towards each row. It reaches the row if the loss discounts nothing."""
        train = np.flatnonzero(stage.data.is_train)
        by_size = train[np.argsort(-np.abs(stage.all_residuals[-1, train]))]
        worst, others = np.split(by_size, [self._stems // 3])
        rows = np.concatenate([worst, others[:: len(others) // (self._stems - len(worst)) + 1]])
        if len(train) <= self._stems:
            rows = train
        if not len(rows):
            return
        model, observed = stage.replay.model, stage.data.target[rows]
        stems = [_stems(model, observed, row, at) for at, row in enumerate(stage.frames[:, rows])]
        colour = theme.faded(theme.RESIDUAL, 0.55)
        bars = {"symmetric": False, "arrayminus": np.zeros(len(rows)), "width": 0, "thickness": 1.5}
        bars |= {"array": Moving(np.array(stems)), "color": colour}
        x = Moving(stage.frames, pick=rows) if self.x is None else self.x[rows]
        feet = x, np.zeros(len(rows)), {"size": 1, "color": colour}
        panel.points("Pull on next tree", *feet, error_y=bars, hoverinfo="skip", legend=False)
        key = {"symbol": "line-ns-open", "size": 11, "color": theme.RESIDUAL, "line": {"width": 2}}
        panel.points("Pull on next tree", [None], [None], key)

    def side_panel(self, panels: Panels) -> None:
        histogram_panel(panels, self.stages[0])

    def columns(self, which: int) -> Table:
        stage = self.stages[which]
        return {"predicted": Moving(stage.frames), "residual": stage.residuals()}

    def tables(self) -> dict[str, Table]:
        if len(self.stages) > 1 or not self.is_line:
            return super().tables()
        (along, frames), name = self._curves[0], feature_column(self.stages[0].data, 0)
        return super().tables() | {"curve": {name: along, "predicted": Moving(frames)}}


def _stems(model: Model, observed: Floats, predicted: Floats, at: int) -> Floats:
    """The pulls in the residuals' units, whatever constant factor the loss has."""
    loss, rows = model.loss_after(at), model.link.for_loss(observed, predicted)
    if model.link.multiplies:  # gamma and Tweedie discount a miss at a large prediction
        discount: Floats = (predicted / predicted.min()) ** (loss.degree - 1)
        return (observed - predicted) * discount
    near_fit = loss.step_hessian(np.array([1e-9, -1e-9]), np.zeros(1))
    stiffest = float(max(loss.step_hessian(*rows).max(), near_fit.max()))
    return model.link.scale * loss.negative_gradient(*rows) / (stiffest or 1.0)
