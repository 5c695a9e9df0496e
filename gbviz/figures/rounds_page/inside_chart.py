"""Inside a round: what its tree was given, what it added, and the sum so far."""

import math
from abc import ABC, abstractmethod
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core.links import Log, Odds, Scale
from gbviz.data.arguments import is_whole
from gbviz.data.edits import has_one_feature
from gbviz.errors import InputError
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Moving, Playback, round_budget
from gbviz.figures.layout.features import feature_axis, feature_index, prediction_curve
from gbviz.figures.layout.panels import Panel, Panels, Row, axis, whole_axis
from gbviz.figures.layout.tables import rows_name, table_of
from gbviz.figures.rounds_page.row_sample import RowSample, frames_of_group, row_labels
from gbviz.studies.rounds import findings
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.rounds.steps import leaf_means, updates
from gbviz.studies.wording import number

MOST_POINTS = 1_000
LEAF_MEANS = "The tree: each leaf's mean"


class _Wording(NamedTuple):
    """What a tree does to the prediction, under one link."""

    verb: str
    change_axis: str
    total_heading: str
    updated: str  # with {} for the name of a class
    formula: str = "{} + {} × {}"  # of the old value, the learning rate and the leaf's value


WORDING = {
    Scale: _Wording("adds", "Change", "The running sum", "prediction"),
    Log: _Wording(
        "multiplies by", "Factor", "The running product", "prediction", "{} × exp({} × {})"
    ),
    Odds: _Wording("adds", "Change in score", "The probability so far", "score for {}"),
}


class _LastPanels(ABC):
    """Draws the rows in the second and third panels, which differs for amounts and classes."""

    def __init__(self, sample: RowSample, x: Floats) -> None:
        self.sample, self.x = sample, x

    @abstractmethod
    def draw_rows(self, total: Panel) -> None:
        """Draws the training rows in the panel of the running total."""

    @abstractmethod
    def draw_changes(self, change: Panel, total: Panel, changes: Floats) -> None:
        """Draws the tree's change to each row as points, where no curve can show it."""

    @abstractmethod
    def added(self, class_index: int) -> Floats:
        """Returns what each round adds to each row, for the download, as an array [round, row]."""


class _AmountPanels(_LastPanels):
    def draw_rows(self, total: Panel) -> None:
        """Draws the observed labels in the panel of the running total."""
        self.sample.scatter(total, self.x, self.sample.observed, theme.DATA)

    def draw_changes(self, change: Panel, total: Panel, changes: Floats) -> None:
        """Draws what the round's tree adds to each row, and each row's prediction so far."""
        marker = theme.dots(theme.PREDICTION, len(self.x), "square")
        change.points("This tree × learning rate", self.x, Moving(changes), marker, legend=False)
        total.points("Prediction", self.x, Moving(self.sample.frames), marker)

    def added(self, class_index: int) -> Floats:
        """How much each round changed each row's prediction, as [round, row]."""
        return np.diff(self.sample.frames, axis=0, prepend=self.sample.frames[:1])


class _ClassPanels(_LastPanels):
    def draw_rows(self, total: Panel) -> None:
        """Draws each row at its predicted probability in the panel of the running total."""
        # A point's colour is its observed class, which leaves its height for the prediction.
        self.sample.scatter(total, self.x, self.sample.predicted, theme.DATA)

    def draw_changes(self, change: Panel, total: Panel, changes: Floats) -> None:
        """Draws what the round's tree adds to each row's score."""
        self.sample.scatter(change, self.x, partial(frames_of_group, changes), theme.DATA)

    def added(self, class_index: int) -> Floats:
        """How much each round changed each row's score for one class."""
        return self.sample.replay.score_changes(self.sample.data.features, class_index)


def inside_chart(
    replay: Replay, feature: str | int | None = None, class_index: int | None = None
) -> Chart:
    """Returns three panels for each round: the pseudo-residuals, the tree's change, the new total.

    With more than two classes, it shows the trees of the class at `class_index`.
    """
    data, model, class_index = replay.dataset, replay.model, replay.shown_class(class_index)
    budget = round_budget(replay.rounds) // 7
    rows = replay.sample(min(MOST_POINTS, budget))
    training = rows[data.is_train[rows]]
    if not len(training):
        training = np.flatnonzero(data.is_train)[:1]
    sample = RowSample(replay, training, class_index)
    if feature is None:
        feature = int(model.importances().argmax())
    index = feature_index(data, feature)
    encoded = model.encoder.encode(sample.data.features)[:, index]
    x, across = feature_axis(model.encoder.columns[index], encoded)
    last_panels = (_ClassPanels if data.classes else _AmountPanels)(sample, x)

    # Each tree is fitted to the pseudo-residuals of the round before. Round 0 has no tree.
    by_score = sample.negative_gradients().reshape(len(sample.frames), -1, len(x))
    fitted_to = by_score[:-1, replay.score_index(class_index)]
    gradients = np.array([np.full(len(x), np.nan), *fitted_to])
    is_line = has_one_feature(data)
    along, totals, places = x, sample.frames, sample.data.features
    if is_line:
        along, outputs = prediction_curve(replay, budget)
        totals = np.array([replay.task.drawn(along, each, class_index)[1] for each in outputs])
        places = pd.DataFrame(along, columns=places.columns)
    changes, multiplies = replay.score_changes(places, class_index), model.link.multiplies
    if multiplies:
        changes = np.exp(changes)
    wording = WORDING[type(model.link)]

    panels = Panels(Row(215, (1, 1, 1)))
    gradient_axis = axis("Pseudo-residual", 0, Moving(gradients), zeroline=True)
    given = panels.panel("1. The tree fits the residuals", across, gradient_axis, "given")
    sample.scatter(given, x, partial(frames_of_group, gradients), theme.RESIDUAL, legend=False)
    means = Moving(leaf_means(replay, places, class_index))
    if is_line:
        given.line(LEAF_MEANS, along, means, theme.stroke(theme.BOUNDARY, 2.5))
    else:
        marker = {"symbol": "square", "size": 4, "color": theme.BOUNDARY}
        given.points(LEAF_MEANS, x, means, marker, hoverinfo="skip")
    shared = across | {"matches": given.x}
    no_change = 1 if multiplies else 0
    change_axis = axis(wording.change_axis, no_change, Moving(changes), zeroline=not multiplies)
    change = panels.panel(f"2. It {wording.verb}", shared, change_axis, "added")
    total_axis = axis(replay.target.prediction_name(class_index), sample.target, Moving(totals))
    total = panels.panel(f"3. {wording.total_heading}", shared, total_axis, "sum")
    last_panels.draw_rows(total)
    if is_line:
        line, dotted = theme.stroke(theme.PREDICTION, 2.5), theme.stroke(theme.NEUTRAL, 2, "dot")
        change.line("This tree × learning rate", along, Moving(changes), line, legend=False)
        total.line("Before this tree", along, Moving(np.r_[totals[:1], totals[:-1]]), dotted)
        total.line("Prediction", along, Moving(totals), line)
    else:
        last_panels.draw_changes(change, total, changes)

    training_rows, added = int(data.is_train.sum()), last_panels.added(class_index)
    columns = {"pseudo_residual": Moving(gradients), "added": Moving(added)}
    if multiplies:
        columns["factor"] = Moving(sample.frames / (sample.frames - added))
    panels.tables[rows_name(len(x), training_rows)] = sample.table(index) | columns
    playback = Playback(_describe_trees(sample, class_index, wording))
    title, caption = f"{data.name}: inside a round", sample.caption(total=training_rows)
    return panels.chart(title, "", caption, playback, scores=findings.score_lines(replay))


def _describe_trees(sample: RowSample, class_index: int, wording: _Wording) -> list[str]:
    """Returns each round's formula, with the numbers of the drawn row that it moves most."""
    replay, names = sample.replay, row_labels(sample.replay.dataset, sample.rows)
    rate = f"{replay.model.trees.learning_rate:g}"
    updated = wording.updated.format(replay.target.subject(class_index))
    rule = f"New {updated} = {wording.formula.format('old', 'learning rate', 'leaf value')}."
    sentences = ["Round 0 is the starting model. Step forward to see the first tree."]
    for update in updates(replay, sample.data.features, class_index):
        (old, new), leaf = _told_apart(update.old, update.new), number(update.leaf)
        numbers = wording.formula.format(old, rate, f"({leaf})" if update.leaf < 0 else leaf)
        sentences.append(f"{rule} For {names[update.row]}: {numbers} = {new}.")
    return sentences


def _told_apart(old: float, new: float) -> tuple[str, str]:
    """Writes two numbers with enough decimals to show three digits of their difference."""
    change = abs(new - old)
    if not 1e-7 < change < 100:
        return number(old), number(new)
    decimals = 2 - math.floor(math.log10(change))
    return f"{old:z,.{decimals}f}", f"{new:z,.{decimals}f}"


def row_chart(replay: Replay, row: int, at: int | None = None) -> Chart:
    """Returns a chart of one row's prediction by round, against its label, marked at round `at`."""
    data, at = replay.dataset, replay.check_round(at)
    if not (is_whole(row, 0) and row < len(data)):
        raise InputError(f"row must be a position from 0 to {len(data) - 1}, not {row!r}.")
    sample, label = RowSample(replay, np.array([row])), data.target[row]
    path, actual = sample.frames[:, 0], float(sample.target[0])
    rounds = np.arange(len(path), dtype=float)

    panels = Panels(Row(190))
    up = axis(replay.target.prediction_name(int(label)), path, actual, pad=0.1)
    panel = panels.panel("", whole_axis("Round", rounds), up)
    panel.line("Observed", rounds[[0, -1]], [actual] * 2, theme.stroke(theme.DATA, 2, "dash"))
    later = theme.stroke(theme.faded(theme.PREDICTION, 0.3)) | {"shape": "hv"}
    panel.line("Later rounds", rounds[at:], path[at:], later, legend=False)
    so_far = theme.stroke(theme.PREDICTION, 2.5) | {"shape": "hv"}
    panel.line("Prediction", rounds[: at + 1], path[: at + 1], so_far)
    panel.points(f"Round {at}", [at], [path[at]], theme.dots(theme.PREDICTION, 1), legend=False)

    panels.tables["rounds"] = table_of([{"round": rounds, "observed": actual, "predicted": path}])
    name = row_labels(data, sample.rows)[0]
    if data.is_test[row]:
        name += " (held out)"
    title = f"The prediction for {name}, round by round"
    finding = replay.target.describe_row(label, path[0], path[at], at)
    score = findings.score_lines(replay, f"At round {at}, held-out")[at]
    return panels.chart(title, finding, sample.caption(total=1), scores=[score])
