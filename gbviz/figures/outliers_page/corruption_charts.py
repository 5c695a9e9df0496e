"""What the outliers look like: the target's histogram at each count, and one run in full."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.links import of_each_class
from gbviz.data.corruption import with_clean_test_labels
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Table
from gbviz.figures.layout.curves import histogram_outline
from gbviz.figures.layout.groups import groups_of
from gbviz.figures.layout.lettering import plain
from gbviz.figures.layout.panels import Panel, Panels, Row, axis, evenly, whole_axis
from gbviz.figures.layout.tables import rows_name, rows_table, table_of
from gbviz.figures.theme import Style
from gbviz.models.tasks import task_for
from gbviz.studies import wording
from gbviz.studies.sweep.cells import OBSERVED, Run
from gbviz.studies.sweep.curves import measure_label

BINS = 36
PER_ROW = 4
MOST_POINTS = 1_200
MOST_MARKS = 60


class _LabelCounts(NamedTuple):
    total: Floats
    good: Floats


class _TargetPanels(ABC):
    """What these charts draw and say differently for amounts and for classes."""

    run_widths: ClassVar[tuple[int, ...]]  # of one model's panels

    @abstractmethod
    def bin_edges(self, data: Dataset, targets: Sequence[Floats]) -> Floats:
        """Returns the edges of a histogram that holds all these targets."""

    @abstractmethod
    def draw_histogram(self, panel: Panel, data: Dataset, edges: Floats, tallest: int) -> Table:
        """Draws the good and the bad training labels, and returns their counts as a table."""

    @abstractmethod
    def draw_runs(self, panels: Panels, runs: Sequence[Run], rows: Ints) -> Iterator[Table]:
        """Draws each model's predictions for these rows, and yields them as a table."""

    @abstractmethod
    def describe_corruption(self, first: Dataset, last: Dataset, counts: Sequence[int]) -> str:
        """Says what the bad labels have done to the training target, by the last count."""

    def describe_runs(self, runs: Sequence[Run], score: str) -> str:
        """Returns the finding about these models, which ends in the sentence with their scores."""
        return score


class _AmountPanels(_TargetPanels):
    run_widths = (1, 1)

    def bin_edges(self, data: Dataset, targets: Sequence[Floats]) -> Floats:
        """Evenly spaced histogram edges that span all of the targets."""
        return evenly(BINS + 1, *targets, pad=0.01)

    def draw_histogram(self, panel: Panel, data: Dataset, edges: Floats, tallest: int) -> Table:
        """Draws the labels' histogram with the outliers marked, and returns its counts."""
        total, good = _count_labels(data, edges)
        panel.area("All labels", *histogram_outline(edges, total), theme.OUTLIER, legend=False)
        panel.area("Good labels", *histogram_outline(edges, good), theme.DATA)
        # Outliers are too few to see as bars, so they also get marks along the top.
        bad = np.sort(data.target[data.is_train & data.is_outlier])
        if len(bad):
            marks = bad[np.linspace(0, len(bad) - 1, min(len(bad), MOST_MARKS)).astype(int)]
            marker = theme.outlier_dots(1) | {"size": 6}
            panel.points("Outliers", marks, np.full(len(marks), 1.13 * tallest), marker)
        bins = {"label_from": edges[:-1], "label_to": edges[1:]}
        return bins | {"good_labels": good, "outliers": total - good}

    def draw_runs(self, panels: Panels, runs: Sequence[Run], rows: Ints) -> Iterator[Table]:
        """Draws each fit's predictions and residuals, and yields a table of them for each."""
        data, shown = runs[0].dataset, runs[0].dataset.take(rows)
        predictions = [run.predictions[rows] for run in runs]
        residuals = [shown.target - predicted for predicted in predictions]
        across = axis(f"Predicted {data.target_name}", *predictions)
        actual_axis = axis(data.target_name, shown.target)
        residual_axis = axis("Residual", *residuals, zeroline=True)
        for run, predicted, residual in zip(runs, predictions, residuals, strict=True):
            left = panels.panel(f"Predictions of {_model_name(run)}", across, actual_axis)
            right = panels.panel(f"Residuals of {_model_name(run)}", across, residual_axis)
            for group in groups_of(shown):
                x, marker = predicted[group.rows], group.marker(theme.RESIDUAL)
                left.points(group.name, x, shown.target[group.rows], group.marker(theme.DATA))
                right.points(group.name, x, residual[group.rows], marker, legend=False)
            left.diagonal()
            yield rows_table(data, rows) | {"predicted": predicted, "residual": residual}

    def describe_corruption(self, first: Dataset, last: Dataset, counts: Sequence[int]) -> str:
        """A sentence on how the outliers change the training target's standard deviation."""
        before, after = (float(np.std(data.target[data.is_train])) for data in (first, last))
        return (
            f"From {counts[0]} to {wording.counted(counts[-1], 'outlier')}, the training target's "
            f"standard deviation goes from {wording.number(before)} to {wording.number(after)}."
        )


class _ClassPanels(_TargetPanels):
    run_widths = (1,)

    def bin_edges(self, data: Dataset, targets: Sequence[Floats]) -> Floats:
        """Histogram edges that give each class a bar, with gaps between the bars."""
        # Each class has a bin, with an empty one between it and the next.
        return np.add.outer(np.arange(len(data.classes)), [-0.35, 0.35]).ravel()

    def draw_histogram(self, panel: Panel, data: Dataset, edges: Floats, tallest: int) -> Table:
        """Draws each class's good and flipped labels as a bar, and returns the counts."""
        total, good = _count_labels(data, edges)
        panel.area("Bad labels", *histogram_outline(edges, total), theme.OUTLIER)
        panel.area("Good labels", *histogram_outline(edges, good), theme.NEUTRAL)
        names = list(map(str, data.classes))
        return {"class": names, "good_labels": good[::2], "flipped_labels": (total - good)[::2]}

    def draw_runs(self, panels: Panels, runs: Sequence[Run], rows: Ints) -> Iterator[Table]:
        """Draws the probability that each fit gives to each row's label, and yields its table."""
        # A model that is not fooled leaves the flipped labels on the left.
        data, shown = runs[0].dataset, runs[0].dataset.take(rows)
        across = axis("The probability that the model gives to the row's label", [0, 1], pad=0.02)
        y = shown.target + np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
        up = target_axis(data, data.target_name, y)
        for run in runs:
            x = of_each_class(run.predictions)[shown.target.astype(int), rows]
            panel = panels.panel(f"Predictions of {_model_name(run)}", across, up)
            for group in groups_of(shown):
                panel.points(group.name, x[group.rows], y[group.rows], group.marker())
            yield rows_table(data, rows) | {"observed": shown.labels, "probability_of_observed": x}

    def describe_corruption(self, first: Dataset, last: Dataset, counts: Sequence[int]) -> str:
        """A sentence on the class that has the largest share of wrong training labels."""
        labels = last.target[last.is_train].astype(int)
        rows, bad = np.bincount(labels), np.bincount(labels, last.is_outlier[last.is_train])
        worst = np.argmax(bad / np.maximum(rows, 1))
        return (
            f"With {_bad_labels(counts[-1], last)}, {bad[worst]:,.0f} of the {rows[worst]:,} "
            f"training rows labelled “{last.classes[worst]}” belong to another class."
        )

    def describe_runs(self, runs: Sequence[Run], score: str) -> str:
        """Prefixes the score's sentence with how many flipped labels each model predicts."""
        data, task = runs[0].dataset, runs[0].cell.settings.task
        is_flipped = data.is_train & data.is_outlier
        if not is_flipped.any():
            return score
        clauses = []
        for run in runs:
            believed = (task.error(data.target, run.predictions)[is_flipped] == 0).sum()
            clauses.append(f"{_model_name(run)} believes {believed:,}")
        return f"Of {_bad_labels(int(is_flipped.sum()), data)}, {wording.listed(clauses)}. {score}"


def targets_chart(datasets: Sequence[Dataset], counts: Sequence[int], caption: str) -> Chart:
    """Returns a chart with a histogram of the training target at each count of bad labels."""
    view = _panels_for(datasets[0])
    targets = [data.target[data.is_train] for data in datasets]
    edges = view.bin_edges(datasets[0], targets)
    tallest = max(np.histogram(target, edges)[0].max() for target in targets)
    rows = math.ceil(len(datasets) / PER_ROW)
    columns = math.ceil(len(datasets) / rows)  # so that the rows come out even
    panels = Panels(*[Row(84, (1,) * columns)] * rows, narrow_columns=2)
    tables = []
    for data, count in zip(datasets, counts, strict=True):
        panel = _histogram_panel(panels, _bad_labels(count, data), data, edges, tallest)
        tables.append({"n_outliers": count} | view.draw_histogram(panel, data, edges, tallest))
    panels.tables["histograms"] = table_of(tables)
    finding = view.describe_corruption(datasets[0], datasets[-1], counts)
    return panels.chart("The training target at each count", finding, caption)


def run_chart(runs: Sequence[Run], caption: str, measure: str | None = None) -> Chart:
    """Returns a chart of several models on one draw of bad labels, with a row of panels each.

    Held-out rows are drawn with the labels on which `measure` scores them.
    """
    measure = runs[0].cell.settings.task.main_metric if measure is None else measure
    measures = [run.score().measures for run in runs]
    if measure not in list(measures[0]):
        raise InputError(f"measure must be one of {', '.join(measures[0])}.")
    if not measure.endswith(OBSERVED):
        runs = [replace(run, dataset=with_clean_test_labels(run.dataset)) for run in runs]
    data = runs[0].dataset
    view, train = _panels_for(data), data.target[data.is_train]
    order = np.random.default_rng(0).permutation(len(data))
    kept = np.concatenate([order[data.is_outlier[order]][: MOST_POINTS // 2], order[:MOST_POINTS]])
    rows = np.unique(kept) if len(data) > MOST_POINTS else np.arange(len(data))

    panels = Panels(Row(90), *[Row(190, view.run_widths)] * len(runs))
    edges = view.bin_edges(data, [train])
    tallest = np.histogram(train, edges)[0].max()
    panel = _histogram_panel(panels, "The training target", data, edges, tallest, "target")
    histogram = view.draw_histogram(panel, data, edges, tallest)
    parts = (
        {"engine": run.cell.settings.engine, "loss": run.cell.settings.loss} | table
        for run, table in zip(runs, view.draw_runs(panels, runs, rows), strict=True)
    )
    panels.tables = {rows_name(len(rows), len(data)): table_of(parts), "histogram": histogram}
    if len(rows) < len(data):
        caption += f" Drawn from {len(rows):,} of {len(data):,} rows."
    title = f"The first draw of {_bad_labels(runs[0].cell.count, data)}"
    scores = [
        f"{wording.number(own[measure])} for {_model_name(run)}"
        for run, own in zip(runs, measures, strict=True)
    ]
    score = f"{measure_label(measure)} is {wording.listed(scores)}."
    return panels.chart(title, view.describe_runs(runs, score), caption, scores=[score])


def _panels_for(data: Dataset) -> _TargetPanels:
    """Returns the object that draws this kind of target."""
    return _ClassPanels() if data.classes else _AmountPanels()


def _histogram_panel(
    panels: Panels, heading: str, data: Dataset, edges: Floats, tallest: int, name: str = ""
) -> Panel:
    """Adds an empty panel for a histogram of the target, with room above the tallest bar."""
    up = whole_axis("Rows", 0, 1.25 * tallest, pad=0)
    return panels.panel(heading, target_axis(data, data.target_name, edges), up, name)


def _count_labels(data: Dataset, edges: Floats) -> _LabelCounts:
    """Counts the training labels in each bin: all, and those that were not spoiled."""
    total = np.histogram(data.target[data.is_train], edges)[0].astype(float)
    bad = np.histogram(data.target[data.is_train & data.is_outlier], edges)[0]
    return _LabelCounts(total, total - bad)


def _model_name(run: Run) -> str:
    """Names a run's model by its loss and engine."""
    settings = run.cell.settings
    return f"{wording.loss_name(settings.loss)} on {wording.engine_name(settings.engine)}"


def target_axis(data: Dataset, name: str, values: Floats, pad: float = 0.02) -> Style:
    """Returns an axis of the target's values, with the classes' names as ticks if it has any."""
    names = [plain(str(each), 12) for each in data.classes]
    ticks = {"tickvals": list(range(len(names))), "ticktext": names} if names else {}
    return axis(name, values, pad=pad) | ticks


def _bad_labels(count: int, data: Dataset) -> str:
    """Writes a count of bad labels, with how many are in training if some are held out."""
    trained, noun = int((data.is_outlier & data.is_train).sum()), task_for(data.classes).bad_label
    counted = wording.counted(count, noun)
    return f"{counted} ({trained:,} in training)" if trained < count else counted
