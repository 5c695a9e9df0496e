"""The main view's panels for classes: a map, curves or scores, and each row's gradient."""

from functools import partial

import numpy as np

from gbviz.core.links import end_to_end, margins, of_each_class
from gbviz.data.edits import coordinates, has_one_feature, has_two_features
from gbviz.figures import theme
from gbviz.figures.chart import Moving, Table
from gbviz.figures.layout import class_map
from gbviz.figures.layout.features import prediction_curve
from gbviz.figures.layout.groups import Group
from gbviz.figures.layout.lettering import plain
from gbviz.figures.layout.panels import Panel, Panels, axis
from gbviz.figures.rounds_page.fit_panels import FitPanels, zooms_with
from gbviz.figures.rounds_page.row_sample import frames_of_group
from gbviz.figures.rounds_page.stopping_panels import error_panel
from gbviz.figures.theme import Style
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import class_names

# Of the numbers that a round may send. A row sends its score, probability, gradient and size.
ROWS_SHARE, PICTURE_SHARE = 0.13, 0.45
SMALLEST, GROWTH = 3.5, 11.0  # a point's pixels at no gradient, and for the gradient's square root
LARGEST_GRADIENT = 1.7  # points grow no further, since the exponential loss has no bound
SHARED_TICKS = {"showticklabels": False}  # maps side by side have the same axes
CROWDED = 450  # rows, beyond which all points shrink


class ClassPanels(FitPanels):
    """Draws a classifier: a map over two features, curves over one, or else each row's score."""

    residuals_heading = "Gradients"
    lower_widths, loss_suffix = (1, 1), ""  # the loss and the error rate share legend entries

    def __init__(self, replays: list[Replay], feature: str | int | None, most: int) -> None:
        data = replays[0].dataset
        self.is_line, self.is_map = (
            has_one_feature(data),
            has_two_features(data) and feature is None,
        )
        super().__init__(replays, (feature or 0) if self.is_line else feature, most, ROWS_SHARE)
        y, self._names = self.samples[0].data.target, class_names(data)
        # Two classes part to the left and the right. More all head to the right, if all is well.
        side = 2 * y - 1 if len(data.classes) == 2 else 1
        self._scores = [
            side * margins(*end_to_end(y, s.outputs)).reshape(-1, len(y)) for s in self.samples
        ]
        gradients = (
            abs(s.negative_gradients()).reshape(len(s.frames), -1, len(y)) for s in self.samples
        )
        is_test = self.samples[0].data.is_test  # no tree is fitted to such a row
        self._gradients = [np.where(is_test, np.nan, each.max(axis=1)) for each in gradients]
        scale = min(1.0, (CROWDED / len(y)) ** 0.3)
        self._sizes = [
            scale * (SMALLEST + GROWTH * values.clip(max=LARGEST_GRADIENT) ** 0.5)
            for values in self._gradients
        ]

        name = "Log-odds of its class, against the likeliest other"
        name = f"Log-odds of {self._names[1]}" if len(data.classes) == 2 else name
        self._score_axis = axis(name, -1, 1, *map(Moving, self._scores), zeroline=True)
        self.heading = (
            "Each class's probability" if self.is_line else "Each row's log-odds, by class"
        )
        self.caption_note = " A larger point has a larger gradient."
        if self.is_map:
            self.heading, self.features = "The likeliest class, and the boundary", [0, 1]
            self.caption_note += f" {class_map.KEY}"
            models = [replay.model for replay in replays]
            self._plane = class_map.Plane(data, int(self.budget * PICTURE_SHARE), models)
        self._boundary: dict[str, Table] = {}

    def predictions(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = ""
    ) -> Panel:
        """Adds a panel of a model's decision map, probability curves, or scores by class."""
        sample, count = self.samples[which], len(self._names)
        scatter = partial(
            sample.scatter, colour=theme.DATA, restyle=partial(self._marker_sizes, which)
        )
        if self.is_map:
            across, up = self._plane.axes
            panel = panels.panel(
                heading, across | zooms_with(x), up | zooms_with(y) | SHARED_TICKS, name
            )
            table = self._plane.draw(panel, sample.replay.model.stages(self._plane.cells))
            self._boundary[name.replace("predictions", "boundary")] = table
            first, second = coordinates(sample.data).T
            scatter(panel, first, lambda group: second[group.rows])
        elif self.is_line and self.x is not None and self.feature_style:
            up = axis("Probability", 0, 1)
            panel = panels.panel(
                heading, self.feature_style | zooms_with(x), up | zooms_with(y), name
            )
            scatter(panel, self.x, sample.predicted)
            along, frames = prediction_curve(
                sample.replay, int(self.budget * PICTURE_SHARE / count)
            )
            for k, values in enumerate(np.array([of_each_class(p) for p in frames]).swapaxes(0, 1)):
                panel.line(
                    self._names[k], along, Moving(values), theme.stroke(theme.CLASS_COLOURS[k])
                )
        else:
            labels = [plain(str(label), 12) for label in sample.data.classes]
            ticks: Style = {"tickvals": list(range(count)), "ticktext": labels, "showgrid": False}
            up = axis(sample.data.target_name, range=[-0.55, count - 0.45], **ticks)
            panel = panels.panel(
                heading, self._score_axis | zooms_with(x), up | zooms_with(y), name
            )
            lanes = sample.data.target + np.random.default_rng(0).uniform(
                -0.4, 0.4, len(sample.rows)
            )
            scatter(
                panel,
                partial(frames_of_group, self._scores[which]),
                lambda group: lanes[group.rows],
            )
        return panel

    def residuals(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = "",
        gradients: bool = True,
    ) -> Panel:  # fmt: skip
        """Adds a panel of the absolute gradient of each row under one model."""
        up = axis("|Gradient|", 0, *map(Moving, self._gradients), pad=0.08)
        panel = panels.panel(
            heading,
            (self.feature_style or self._score_axis) | zooms_with(x),
            up | zooms_with(y),
            name,
        )
        across = partial(frames_of_group, self._scores[which]) if self.x is None else self.x
        heights = partial(frames_of_group, self._gradients[which])
        self.samples[which].scatter(panel, across, heights, theme.DATA, legend=False)
        return panel

    def _marker_sizes(self, which: int, group: Group) -> Style:
        """Returns a group's marker style, in which a training row's size follows its gradient."""
        sizes, pick = self._sizes[which], np.flatnonzero(group.rows)
        if group.is_outlier_group:
            return {"size": Moving(sizes, np.full(len(pick), 6.0), pick=pick), "line": {"width": 2}}
        if self.samples[which].data.is_test[pick[0]]:
            return {"size": 6}
        solid = {"color": theme.faded(group.colour, 0.85), "opacity": 1, "line": {"width": 0}}
        return solid | {"size": Moving(sizes, pick=pick)}

    def side_panel(self, panels: Panels) -> None:
        """Adds the panel of the first model's error by round."""
        error_panel(panels, self.samples[0].replay)

    def columns(self, which: int) -> Table:
        """Table columns of each row's probability of its own label, and its gradient."""
        values = Moving(self.samples[which].frames)
        return {"probability_of_observed": values, "pull": Moving(self._gradients[which])}

    def tables(self) -> dict[str, Table]:
        """The chart's tables, with those of any decision maps that were drawn."""
        return super().tables() | self._boundary
