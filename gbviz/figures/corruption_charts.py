"""What the outliers look like: the target's histogram at each count, and one run in full."""

from collections.abc import Iterator, Sequence

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core.links import of_each_class
from gbviz.data.dataset import Dataset
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Table
from gbviz.figures.groups import groups_of
from gbviz.figures.lettering import plain
from gbviz.figures.panels import Panels, Row, axis, evenly, whole_axis
from gbviz.figures.progress_panels import histogram_outline
from gbviz.figures.tables import rows_name, rows_table, table_of
from gbviz.figures.theme import Style
from gbviz.models.tasks import task_for
from gbviz.studies import wording
from gbviz.studies.sweep.cells import Run
from gbviz.studies.sweep.curves import measure_label

BINS = 36
PER_ROW = 4
MOST_POINTS = 1_200


def targets_chart(datasets: Sequence[Dataset], counts: Sequence[int], caption: str) -> Chart:
    targets = [data.target[data.is_train] for data in datasets]
    edges = _edges(datasets[0], *targets)
    across = -(-len(datasets) // -(-len(datasets) // PER_ROW))  # so that the rows come out even
    panels = Panels(*[Row(84, (1,) * across)] * -(-len(datasets) // across), narrow_columns=2)
    tallest = max(np.histogram(target, edges)[0].max() for target in targets)
    panels.tables["histograms"] = table_of(
        {"n_outliers": count} | _histogram(panels, _counted(count, data), data, edges, tallest)
        for data, count in zip(datasets, counts, strict=True)
    )
    finding = _spoilage(datasets[0], datasets[-1], counts)
    return panels.chart("The training target at each count", finding, caption)


def _spoilage(first: Dataset, last: Dataset, counts: Sequence[int]) -> str:
    before, after = (data.target[data.is_train] for data in (first, last))
    if not last.classes:
        return (
            f"From {counts[0]} to {wording.counted(counts[-1], 'outlier')}, the training target's "
            f"standard deviation goes from {wording.number(float(np.std(before)))} to "
            f"{wording.number(float(np.std(after)))}."
        )
    rows, bad = (np.bincount(after.astype(int), w) for w in (None, last.is_outlier[last.is_train]))
    worst = np.argmax(bad / np.maximum(rows, 1))
    return (
        f"With {_counted(counts[-1], last)}, {bad[worst]:,.0f} of the {rows[worst]:,} training "
        f"rows labelled “{last.classes[worst]}” belong to another class."
    )


def run_chart(runs: Sequence[Run], caption: str) -> Chart:
    """Several models on one draw of bad rows, a row of panels for each."""
    data = runs[0].dataset
    order = np.random.default_rng(0).permutation(len(data))
    kept = np.concatenate([order[data.is_outlier[order]][: MOST_POINTS // 2], order[:MOST_POINTS]])
    rows = np.unique(kept) if len(data) > MOST_POINTS else np.arange(len(data))
    train, task = data.target[data.is_train], runs[0].cell.settings.task

    panels = Panels(Row(90), *[Row(190, (1,) if data.classes else (1, 1))] * len(runs))
    edges = _edges(data, train)
    tallest = np.histogram(train, edges)[0].max()
    histogram = _histogram(panels, "The training target", data, edges, tallest, "target")
    results = (_beliefs if data.classes else _misses)(panels, runs, rows)
    parts = (
        {"engine": run.cell.settings.engine, "loss": run.cell.settings.loss} | result
        for run, result in zip(runs, results, strict=True)
    )
    sampled = f" Drawn from {len(rows):,} of {len(data):,} rows." * (len(rows) < len(data))
    panels.tables = {rows_name(len(rows), len(data)): table_of(parts), "histogram": histogram}
    title = f"The first draw of {_counted(runs[0].cell.count, data)}"
    measure = next(iter(task.metrics))
    scores = [f"{run.score().measures[measure]:.3f} for {_name(run)}" for run in runs]
    finding = score = f"{measure_label(measure)} is {wording.listed(scores)}."
    if data.classes and (bad := data.is_train & data.is_outlier).any():
        fooled = ((task.error(data.target, run.predictions)[bad] == 0).sum() for run in runs)
        each = [f"{_name(run)} believes {n:,}" for run, n in zip(runs, fooled, strict=True)]
        finding = f"Of {_counted(int(bad.sum()), data)}, {wording.listed(each)}. {score}"
    return panels.chart(title, finding, caption + sampled, scores=[score])


def _misses(panels: Panels, runs: Sequence[Run], rows: Ints) -> Iterator[Table]:
    data, shown = runs[0].dataset, runs[0].dataset.take(rows)
    predictions = [run.predictions[rows] for run in runs]
    across = axis(f"Predicted {data.target_name}", *predictions)
    actual = axis(data.target_name, shown.target)
    residuals = [runs[0].cell.settings.task.residual(shown.target, each) for each in predictions]
    residual = axis("Residual", *residuals, zeroline=True)
    for run, predicted, missed in zip(runs, predictions, residuals, strict=True):
        left = panels.panel(f"Predictions of {_name(run)}", across, actual)
        right = panels.panel(f"Residuals of {_name(run)}", across, residual)
        for group in groups_of(shown):
            x, y = predicted[group.rows], shown.target[group.rows]
            left.points(group.name, x, y, group.marker(theme.DATA))
            right.points(
                group.name, x, missed[group.rows], group.marker(theme.RESIDUAL), legend=False
            )
        left.diagonal()
        yield rows_table(data, rows) | {"predicted": predicted, "residual": missed}


def _beliefs(panels: Panels, runs: Sequence[Run], rows: Ints) -> Iterator[Table]:
    """A model that is not fooled leaves the flipped labels on the left."""
    data, shown = runs[0].dataset, runs[0].dataset.take(rows)
    across = axis("The probability that the model gives to the row's label", [0, 1], pad=0.02)
    y = shown.target + np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
    for run in runs:
        x = of_each_class(run.predictions)[shown.target.astype(int), rows]
        panel = panels.panel(
            f"Predictions of {_name(run)}", across, target_axis(data, data.target_name, y)
        )
        for group in groups_of(shown):
            panel.points(group.name, x[group.rows], y[group.rows], group.marker())
        yield rows_table(data, rows) | {"observed": shown.labels, "probability_of_observed": x}


def _name(run: Run) -> str:
    settings = run.cell.settings
    return f"{wording.loss_name(settings.loss)} on {wording.engine_name(settings.engine)}"


def _edges(data: Dataset, *targets: Floats) -> Floats:
    """Each class has a bin, with an empty one between it and the next."""
    bars = np.add.outer(np.arange(len(data.classes)), [-0.35, 0.35]).ravel()
    return bars if data.classes else evenly(BINS + 1, *targets, pad=0.01)


def target_axis(data: Dataset, name: str, values: Floats, pad: float = 0.02) -> Style:
    names = [plain(str(each), 12) for each in data.classes]
    ticks = {"tickvals": list(range(len(names))), "ticktext": names} if names else {}
    return axis(name, values, pad=pad) | ticks


def _counted(count: int, data: Dataset) -> str:
    """The classic experiment counts the held-out rows' outliers too."""
    trained, noun = int((data.is_outlier & data.is_train).sum()), task_for(data.classes).bad_label
    return wording.counted(count, noun) + f" ({trained:,} in training)" * (trained < count)


def _histogram(
    panels: Panels, heading: str, data: Dataset, edges: Floats, tallest: int, name: str = ""
) -> Table:
    """Outliers among amounts are too few to see as bars, so each also gets a mark along the top."""
    up = whole_axis("Rows", 0, 1.25 * tallest, pad=0)
    panel = panels.panel(heading, target_axis(data, data.target_name, edges), up, name)
    bad = data.target[data.is_train & data.is_outlier]
    total = np.histogram(data.target[data.is_train], edges)[0].astype(float)
    good = total - np.histogram(bad, edges)[0]
    whole, colour = ("Bad labels", theme.NEUTRAL) if data.classes else ("All labels", theme.DATA)
    panel.area(whole, *histogram_outline(edges, total), theme.OUTLIER, legend=bool(data.classes))
    panel.area("Good labels", *histogram_outline(edges, good), colour)
    if data.classes:
        names = list(map(str, data.classes))
        return {"class": names, "good_labels": good[::2], "flipped_labels": (total - good)[::2]}
    if len(bad):
        marks = np.sort(bad)[np.linspace(0, len(bad) - 1, min(len(bad), 60)).astype(int)]
        marker = theme.outlier_dots(1) | {"size": 6}
        panel.points("Outliers", marks, np.full(len(marks), 1.13 * tallest), marker)
    bins = {"label_from": edges[:-1], "label_to": edges[1:]}
    return bins | {"good_labels": good, "outliers": total - good}
