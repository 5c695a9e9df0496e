"""What the outliers look like: the target's histogram at each count, and one run in full."""

from collections.abc import Sequence

import numpy as np

from gbviz.arrays import Floats
from gbviz.data.dataset import Dataset
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Table
from gbviz.figures.groups import groups_of
from gbviz.figures.panels import Panels, Row, axis, evenly, whole_axis
from gbviz.figures.progress_panels import histogram_outline
from gbviz.figures.tables import rows_name, rows_table, table_of
from gbviz.studies import wording
from gbviz.studies.sweep.cells import Run

BINS = 36
PER_ROW = 4
MOST_POINTS = 1_200


def targets_chart(datasets: Sequence[Dataset], counts: Sequence[int], caption: str) -> Chart:
    targets = [data.target[data.is_train] for data in datasets]
    edges = evenly(BINS + 1, *targets, pad=0.01)
    across = -(-len(datasets) // -(-len(datasets) // PER_ROW))  # so that the rows come out even
    panels = Panels(*[Row(84, (1,) * across)] * -(-len(datasets) // across), narrow_columns=2)
    tallest = max(np.histogram(target, edges)[0].max() for target in targets)
    panels.tables["histograms"] = table_of(
        {"n_outliers": count} | _histogram(panels, _counted(count, data), data, edges, tallest)
        for data, count in zip(datasets, counts, strict=True)
    )
    first, last = float(np.std(targets[0])), float(np.std(targets[-1]))
    finding = (
        f"From {counts[0]} to {wording.counted(counts[-1], 'outlier')}, the training target's "
        f"standard deviation goes from {wording.number(first)} to {wording.number(last)}."
    )
    return panels.chart("The training target at each count", finding, caption)


def run_chart(runs: Sequence[Run], caption: str) -> Chart:
    """Several models on one draw of bad rows, a row of panels for each."""
    data = runs[0].dataset
    order = np.random.default_rng(0).permutation(len(data))
    kept = np.concatenate([order[data.is_outlier[order]][: MOST_POINTS // 2], order[:MOST_POINTS]])
    rows = np.unique(kept) if len(data) > MOST_POINTS else np.arange(len(data))
    shown, train = data.take(rows), data.target[data.is_train]

    panels = Panels(Row(90), *[Row(190, (1, 1))] * len(runs))
    edges = evenly(BINS + 1, train, pad=0.01)
    tallest = np.histogram(train, edges)[0].max()
    histogram = _histogram(panels, "The training target", data, edges, tallest, "target")
    predictions = [run.predictions[rows] for run in runs]
    across = axis(f"Predicted {data.target_name}", *predictions)
    actual = axis(data.target_name, shown.target)
    residuals = [runs[0].cell.settings.task.residual(shown.target, each) for each in predictions]
    residual = axis("Residual", *residuals, zeroline=True)
    scores, parts, known = [], [], rows_table(data, rows)
    for run, predicted, missed in zip(runs, predictions, residuals, strict=True):
        settings = run.cell.settings
        name = f"{wording.loss_name(settings.loss)} on {wording.engine_name(settings.engine)}"
        scores.append(f"{run.score().r2:.3f} for {name}")
        model = {"engine": settings.engine, "loss": settings.loss}
        parts.append(model | known | {"predicted": predicted, "residual": missed})
        left = panels.panel(f"Predictions of {name}", across, actual)
        right = panels.panel(f"Residuals of {name}", across, residual)
        for group in groups_of(shown):
            x, y = predicted[group.rows], shown.target[group.rows]
            left.points(group.name, x, y, group.marker(theme.DATA))
            right.points(
                group.name, x, missed[group.rows], group.marker(theme.RESIDUAL), legend=False
            )
        left.diagonal()

    sampled = f" Drawn from {len(rows):,} of {len(data):,} rows." * (len(rows) < len(data))
    panels.tables = {rows_name(len(rows), len(data)): table_of(parts), "histogram": histogram}
    title = f"The first draw of {_counted(runs[0].cell.count, data)}"
    finding = f"R² on clean test labels is {wording.listed(scores)}."
    return panels.chart(title, finding, caption + sampled, scores=[finding])


def _counted(count: int, data: Dataset) -> str:
    """The classic experiment counts the held-out rows' outliers too."""
    trained = int((data.is_outlier & data.is_train).sum())
    return wording.counted(count, "outlier") + f" ({trained:,} in training)" * (trained < count)


def _histogram(
    panels: Panels, heading: str, data: Dataset, edges: Floats, tallest: int, name: str = ""
) -> Table:
    """The outliers are too few to see as bars, so each also gets a mark along the top."""
    up = whole_axis("Rows", 0, 1.25 * tallest, pad=0)
    panel = panels.panel(heading, axis(data.target_name, edges, pad=0.02), up, name)
    bad = data.target[data.is_train & data.is_outlier]
    total = np.histogram(data.target[data.is_train], edges)[0].astype(float)
    good = total - np.histogram(bad, edges)[0]
    panel.area("All labels", *histogram_outline(edges, total), theme.OUTLIER, legend=False)
    panel.area("Good labels", *histogram_outline(edges, good), theme.DATA)
    if len(bad):
        marks = np.sort(bad)[np.linspace(0, len(bad) - 1, min(len(bad), 60)).astype(int)]
        marker = theme.outlier_dots(1) | {"size": 6}
        panel.points("Outliers", marks, np.full(len(marks), 1.13 * tallest), marker)
    bins = {"label_from": edges[:-1], "label_to": edges[1:]}
    return bins | {"good_labels": good, "outliers": total - good}
