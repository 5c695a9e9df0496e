"""The main view's panels for classes: a map, curves or scores, and how hard each row pulls."""

from functools import partial

import numpy as np

from gbviz.core.links import end_to_end, margins, of_each_class
from gbviz.data.edits import coordinates, is_one_line, is_plane
from gbviz.figures import class_map, theme
from gbviz.figures.chart import Moving, Table
from gbviz.figures.features import curve_of
from gbviz.figures.fit_panels import FitPanels, tied
from gbviz.figures.groups import Group
from gbviz.figures.lettering import plain
from gbviz.figures.panels import Panel, Panels, axis
from gbviz.figures.progress_panels import error_panel
from gbviz.figures.stage import picked
from gbviz.figures.theme import Style
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import class_names

# Of the numbers that a round may send. A row sends its score, probability, pull and size.
ROWS_SHARE, PICTURE_SHARE = 0.13, 0.45
SMALLEST, GROWTH, HARDEST = 3.5, 11.0, 1.7  # pixels at no pull, and for the pull's square root
BORROWED = {"showticklabels": False}  # maps side by side have the same axes
CROWDED = 450  # rows, beyond which all points shrink


class ClassPanels(FitPanels):
    misses = "Pulls"

    def __init__(self, replays: list[Replay], feature: str | int | None, most: int) -> None:
        data = replays[0].dataset
        self.is_line, self.is_map = is_one_line(data), is_plane(data) and feature is None
        super().__init__(replays, (feature or 0) if self.is_line else feature, most, ROWS_SHARE)
        y, self._names = self.stages[0].data.target, class_names(data)
        # Two classes part to the left and the right. More all head to the right, if all is well.
        side = 2 * y - 1 if len(data.classes) == 2 else 1
        self._scores = [
            side * margins(*end_to_end(y, s.outputs)).reshape(-1, len(y)) for s in self.stages
        ]
        pulls = (abs(s.pulls()).reshape(len(s.frames), -1, len(y)) for s in self.stages)
        is_test = self.stages[0].data.is_test  # such a row pulls on nothing
        self._pulls = [np.where(is_test, np.nan, each.max(axis=1)) for each in pulls]
        scale = min(1.0, (CROWDED / len(y)) ** 0.3)
        self._sizes = [
            scale * (SMALLEST + GROWTH * own.clip(max=HARDEST) ** 0.5) for own in self._pulls
        ]

        name = "Log-odds of its class, against the strongest rival"
        name = f"Log-odds of {self._names[1]}" if len(data.classes) == 2 else name
        self._score_axis = axis(name, -1, 1, *map(Moving, self._scores), zeroline=True)
        self.heading = "Each class's probability" if self.is_line else "The classes draw apart"
        self.key = " A larger point pulls harder on the next tree."
        if self.is_map:
            self.heading, self.features = "The likeliest class, and the boundary", [0, 1]
            self.key += f" {class_map.KEY}"
            models = [replay.model for replay in replays]
            self._plane = class_map.Plane(data, int(self.budget * PICTURE_SHARE), models)
        self._boundary: dict[str, Table] = {}

    def predictions(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = ""
    ) -> Panel:
        stage, count = self.stages[which], len(self._names)
        scatter = partial(stage.scatter, colour=theme.DATA, restyle=partial(self._sized, which))
        if self.is_map:
            across, up = self._plane.axes
            panel = panels.panel(heading, across | tied(x), up | tied(y) | BORROWED, name)
            table = self._plane.draw(panel, stage.replay.model.stages(self._plane.cells))
            self._boundary[name.replace("predictions", "boundary")] = table
            first, second = coordinates(stage.data).T
            scatter(panel, first, lambda group: second[group.rows])
        elif self.is_line and self.x is not None and self.along:
            up = axis("Probability", 0, 1)
            panel = panels.panel(heading, self.along | tied(x), up | tied(y), name)
            scatter(panel, self.x, stage.predicted)
            along, frames = curve_of(stage.replay, int(self.budget * PICTURE_SHARE / count))
            for k, own in enumerate(np.array([of_each_class(p) for p in frames]).swapaxes(0, 1)):
                panel.line(self._names[k], along, Moving(own), theme.stroke(theme.CLASS_COLOURS[k]))
        else:
            labels = [plain(str(label), 12) for label in stage.data.classes]
            ticks: Style = {"tickvals": list(range(count)), "ticktext": labels, "showgrid": False}
            up = axis(stage.data.target_name, range=[-0.55, count - 0.45], **ticks)
            panel = panels.panel(heading, self._score_axis | tied(x), up | tied(y), name)
            lanes = stage.data.target + np.random.default_rng(0).uniform(-0.4, 0.4, len(stage.rows))
            scatter(panel, partial(picked, self._scores[which]), lambda group: lanes[group.rows])
        return panel

    def residuals(
        self, panels: Panels, which: int, heading: str, name: str, x: str = "", y: str = "",
        pulls: bool = True,
    ) -> Panel:  # fmt: skip
        up = axis("Pull on the next tree", 0, *map(Moving, self._pulls), pad=0.08)
        panel = panels.panel(
            heading, (self.along or self._score_axis) | tied(x), up | tied(y), name
        )
        across = partial(picked, self._scores[which]) if self.x is None else self.x
        heights = partial(picked, self._pulls[which])
        self.stages[which].scatter(panel, across, heights, theme.DATA, legend=False)
        return panel

    def _sized(self, which: int, group: Group) -> Style:
        sizes, pick = self._sizes[which], np.flatnonzero(group.rows)
        if group.is_mark:
            return {"size": Moving(sizes, np.full(len(pick), 6.0), pick=pick), "line": {"width": 2}}
        if self.stages[which].data.is_test[pick[0]]:
            return {"size": 5, "line": {"width": 1}}
        solid = {"color": theme.faded(group.colour, 0.85), "opacity": 1, "line": {"width": 0}}
        return solid | {"size": Moving(sizes, pick=pick)}

    def side_panel(self, panels: Panels) -> None:
        error_panel(panels, self.stages[0].replay)

    def columns(self, which: int) -> Table:
        own = Moving(self.stages[which].frames)
        return {"probability_of_observed": own, "pull": Moving(self._pulls[which])}

    def tables(self) -> dict[str, Table]:
        return super().tables() | self._boundary
