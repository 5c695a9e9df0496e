"""The main view: predictions and residuals, round by round, for one model or two."""

import numpy as np

from gbviz.arrays import Floats
from gbviz.data.edits import is_one_line
from gbviz.errors import InputError
from gbviz.figures import theme
from gbviz.figures.chart import MOST_NUMBERS, Chart, Film, Moving, Table
from gbviz.figures.features import curve_of, feature_axis, feature_index
from gbviz.figures.panels import Panel, Panels, Row, axis
from gbviz.figures.progress_panels import curves_panel, histogram_panel, history_table, loss_panel
from gbviz.figures.stage import Stage
from gbviz.figures.tables import feature_column, table_of
from gbviz.figures.theme import Style
from gbviz.models.model import Staged
from gbviz.models.parameters import ABOUT
from gbviz.studies import wording
from gbviz.studies.rounds import findings
from gbviz.studies.rounds.replay import Replay

MOST_POINTS = 2_000
MOST_STEMS = 150
# How the numbers that a round may send are shared out. The rest is for the small panels.
POINTS_SHARE, CURVE_SHARE, STEMS_SHARE = 0.6, 0.22, 0.045


class FitPanels:
    """Draws one model's predictions and residuals, on axes that it shares with its rivals."""

    def __init__(
        self, replays: list[Replay], feature: str | int | None, most: int = MOST_POINTS
    ) -> None:
        budget = MOST_NUMBERS // (max(each.rounds for each in replays) + 1) // len(replays)
        data, model = replays[0].dataset, replays[0].model
        self.is_line = is_one_line(data)
        share = POINTS_SHARE + CURVE_SHARE * (not self.is_line)
        rows = replays[0].sample(min(most, int(budget * share)))
        self.stages = [Stage(replay, rows) for replay in replays]
        self._stems = min(MOST_STEMS, int(budget * STEMS_SHARE))
        self._curves = [curve_of(r, int(budget * CURVE_SHARE)) for r in replays if self.is_line]

        shown = self.stages[0].data
        predictions = [Moving(stage.frames) for stage in self.stages]
        self._target = axis(data.target_name, shown.target, *predictions, pad=0.08)
        residuals = [stage.residuals() for stage in self.stages]
        self._residual = axis("Residual", 0, *residuals, pad=0.08, zeroline=True)
        self._predicted = axis(f"Predicted {data.target_name}", *predictions)
        self.x: Floats | None = None
        self._across = self._predicted
        self.features: list[int] = []
        if feature is not None or self.is_line:
            index = feature_index(data, feature or 0)
            self.features = [index]
            encoded = model.encoder.encode(shown.features)[:, index]
            self.x, self._across = feature_axis(model.encoder.columns[index], encoded)

    def predictions(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = ""
    ) -> Panel:
        stage, line = self.stages[which], theme.stroke(theme.PREDICTION, 2.5)
        across = self._across if self.is_line else self._predicted
        panel = panels.panel(heading, across | _tied(x), self._target | _tied(y), name)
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
        panel = panels.panel(heading, self._across | _tied(x), self._residual | _tied(y), name)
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

    def tables(self) -> dict[str, Table]:
        """Two models have their columns side by side."""
        first = self.stages[0]
        rows, curve = first.table(*self.features), {}
        if len(self.stages) > 1:
            del rows["predicted"], rows["residual"]
            for letter, stage in zip("ab", self.stages, strict=True):
                rows[f"predicted_{letter}"] = Moving(stage.frames)
                rows[f"residual_{letter}"] = stage.residuals()
        elif self.is_line:
            along, frames = self._curves[0]
            curve = {"curve": {feature_column(first.data, 0): along, "predicted": Moving(frames)}}
        return {first.table_name: rows} | curve

    def editable(self, *panels: Panel) -> Style | None:
        if not self.is_line or self.x is None:
            return None
        stage, train = self.stages[0], self.stages[0].data.is_train
        points = {"x": self.x[train], "y": stage.data.target[train], "rows": stage.rows[train]}
        return points | {"axes": [panel.x for panel in panels]}


def fit_chart(replay: Replay, feature: str | int | None = None) -> Chart:
    view = FitPanels([replay], feature)
    panels = Panels(Row(192, (1, 1)), Row(124, (2.2, 1)))
    panels.tables = view.tables()
    heading = "Data and prediction" if view.is_line else "Actual against predicted"
    left = view.predictions(panels, 0, heading, "predictions")
    view.residuals(panels, 0, "Residuals", "residuals", left.x if view.is_line else "")
    curves = loss_panel(panels, replay)
    histogram_panel(panels, view.stages[0])
    film = Film(findings.standings(replay), jump_axis=curves.x, editable=view.editable(left))
    title = f"{replay.dataset.name}: {wording.loss_name(replay.model.settings.loss)}"
    return panels.chart(title, "", view.stages[0].caption(), film, scores=findings.scores(replay))


def rivals_chart(first: Replay, second: Replay, feature: str | int | None = None) -> Chart:
    if first.dataset.digest != second.dataset.digest:
        raise InputError("Two replays can stand side by side only if they have the same data.")
    replays, names = [first, second], _tell_apart(first.model, second.model)
    view = FitPanels(replays, feature)
    panels = Panels(Row(184, (1, 1)), Row(120, (1, 1)), aside=0.29)
    panels.tables = view.tables()
    left = view.predictions(panels, 0, f"A: {names[0]}", "predictions A")
    right = view.predictions(panels, 1, f"B: {names[1]}", "predictions B", left.x, left.y)
    below = view.residuals(panels, 0, "Residuals of A", "residuals A")
    view.residuals(panels, 1, "Residuals of B", "residuals B", below.x, below.y)

    # Two losses do not compare, so both models are held to one measure.
    column, rows = findings.common_measure(first)
    curves = {}
    for letter, replay, dash in zip("AB", replays, ("solid", "dash"), strict=True):
        line = theme.stroke(theme.loss_colour(replay.model.settings.loss), 2.5, dash)
        curves[f"Error of {letter}"] = replay.history[column].to_numpy(), line
    errors = curves_panel(panels, f"{rows} mean absolute error", "MAE", curves, "error")
    both = zip("AB", replays, strict=True)
    panels.tables["errors"] = table_of({"model": ab} | history_table(each) for ab, each in both)
    sentences = findings.rivalry(first, second, names)
    film = Film(sentences, jump_axis=errors.x, editable=view.editable(left, right))
    title = f"{first.dataset.name}: {names[0]} against {names[1]}"
    caption, scores = view.stages[0].caption(second.model), findings.rival_scores(first, second)
    return panels.chart(title, "", caption, film, scores=scores)


def _tied(other_axis: str) -> Style:
    return {"matches": other_axis} if other_axis else {}


def _stems(model: Staged, observed: Floats, predicted: Floats, at: int) -> Floats:
    """The pulls in the residuals' units, whatever constant factor the loss has."""
    loss, rows = model.loss_after(at), model.link.for_loss(observed, predicted)
    if loss.newton:  # the larger the prediction, the more gamma and Tweedie discount a miss
        discount: Floats = (predicted / predicted.min()) ** (loss.degree - 1)
        return model.settings.task.residual(observed, predicted) * discount
    near_fit = loss.stiffness(np.array([1e-9, -1e-9]), np.zeros(1))
    stiffest = float(max(loss.stiffness(*rows).max(), near_fit.max()))
    return model.link.spread * loss.pull(*rows) / (stiffest or 1.0)


def _tell_apart(first: Staged, second: Staged) -> tuple[str, str]:
    """Names that give the loss, and whatever else differs."""
    one, other = first.settings, second.settings
    differing = [n for n in ABOUT if ABOUT[n].short and getattr(one, n) != getattr(other, n)]

    def name(model: Staged) -> str:
        parts = [wording.loss_name(model.settings.loss)]
        parts += [wording.engine_name(model.engine)] * (first.engine != second.engine)
        for setting in differing[:2]:
            value = getattr(model.settings, setting)
            shown = f"{value:g}" if isinstance(value, float) else value
            if setting != "delta" or model.delta() is not None:
                parts.append(f"{ABOUT[setting].short} {shown}")
        return ", ".join(parts)

    return name(first), name(second)
