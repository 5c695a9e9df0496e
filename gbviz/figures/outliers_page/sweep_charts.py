"""The outlier sweep: scores against the count, and the map of count against δ."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core.losses import PseudoHuber
from gbviz.errors import InputError
from gbviz.figures import theme
from gbviz.figures.chart import UNFINISHED, Chart
from gbviz.figures.layout.lettering import plain
from gbviz.figures.layout.panels import Panel, Panels, Row, axis, colour_bar, whole_axis
from gbviz.figures.layout.tables import frame_table, table_of
from gbviz.figures.theme import Style
from gbviz.models.tasks import REGRESSION
from gbviz.studies import wording
from gbviz.studies.sweep.cells import OBSERVED
from gbviz.studies.sweep.curves import (
    STOCK,
    Curve,
    measure_label,
    metric_of,
    sweep_curves,
    sweep_finding,
    task_of,
    usual_measure,
)
from gbviz.studies.sweep.plan import Sweep

BASELINE = REGRESSION.baseline
LOWEST_R2 = -0.5  # far below this, a collapse would flatten every other curve
STOCK_ROOM = 2  # times the others' largest MAE, for the same reason
COUNT_AXIS = "{}s among the training labels"
ALL_ROWS_AXIS = "Outliers among all labels, training and held out"
LEAST_GAIN = 0.05  # that takes the map's full colour, so that noise does not look like a finding


def sweep_chart(
    table: pd.DataFrame, measure: str = "r2", *, bars: bool = False, sweep: Sweep | None = None
) -> Chart:
    """Charts each model's score against the number of bad labels, as lines or as bars."""
    task, measure = task_of(table), usual_measure(table) if measure == "r2" else measure
    known = [name + end for end in ("", OBSERVED) for name in task.metrics if name + end in table]
    if measure not in known:
        raise InputError(f"measure must be a column of the sweep: {', '.join(known)}.")
    counts = np.array(sweep.counts if sweep else table["n_outliers"].unique(), dtype=float)
    counts.sort()
    trained = {count: sweep.in_training(int(count)) if sweep else count for count in counts}
    all_trained, metric = all(n == trained[n] for n in counts), metric_of(measure)
    counted = COUNT_AXIS.format(task.bad_label.capitalize()) if all_trained else ALL_ROWS_AXIS
    across = whole_axis(counted, counts, pad=0.02)
    if bars:
        ticks: Style = {"tickvals": list(range(len(counts)))}
        ticks["ticktext"] = [f"{count:,.0f}" for count in counts]
        across = axis(counted, range=[-0.6, len(counts) - 0.4], showgrid=False, **ticks)

    scores = table[measure].to_numpy(dtype=float)
    if metric.higher_is_better:
        ends = LOWEST_R2 if scores.max() > LOWEST_R2 else -np.inf, np.inf
    else:
        ends = -np.inf, STOCK_ROOM * table.loc[table["loss"] != STOCK, measure].max()
    visible = np.fmin(np.fmax(scores, ends[0]), ends[1])
    panels = Panels(Row(330))
    up = axis(measure_label(measure), visible, [0] if bars else [], zeroline=True)
    panel = panels.panel("", across, up)
    curves = sweep_curves(table, measure)
    engines_differ = len({curve.engine for curve in curves if curve.loss != STOCK}) > 1
    for curve in curves:
        x = np.searchsorted(counts, curve.counts).astype(float) if bars else curve.counts
        _draw_curve(panel, curve, x, bars, hollow=engines_differ and curve.engine == "gbviz")
        if not bars:  # a bar shows by itself that it runs off the chart
            _mark_beyond(panel, curve, *ends)

    panels.tables["scores"] = table_of(
        {
            "engine": curve.engine,
            "loss": curve.loss,
            "delta": curve.delta,
            "n_outliers": curve.counts,
        }
        | ({} if all_trained else {"in_training": [trained[n] for n in curve.counts]})
        | {"repeats": curve.repeats, f"{measure}_mean": curve.mean}
        | {f"{measure}_lowest": curve.low, f"{measure}_highest": curve.high}
        for curve in curves
    )

    repeats = table["repeat"].nunique()
    caption = _describe(table, sweep)
    if repeats > 1 and not _is_unfinished(table, sweep):
        caption += f" Means of {repeats} draws of the bad rows, with the lowest and the highest."
    if (visible != scores).any():
        caption += " The worst scores are beyond the edge of the chart."
    title = f"{sweep.dataset.name}: " if sweep else ""
    title += f"{wording.capitalised(metric.name)} as {task.bad_label}s are added"
    chart = panels.chart(title, sweep_finding(table, measure), caption.strip())
    return replace(chart, is_rough=_is_unfinished(table, sweep))


def _is_unfinished(table: pd.DataFrame, sweep: Sweep | None) -> bool:
    """Whether the table still lacks some of the results that the sweep plans."""
    return sweep is not None and len(table) < len(sweep.rows())


def _describe(table: pd.DataFrame, sweep: Sweep | None) -> str:
    """A chart can be downloaded while it fills in, and must then say so."""
    caption = sweep.describe() if sweep else ""
    return f"{caption} {UNFINISHED}" if _is_unfinished(table, sweep) else caption


def _draw_curve(panel: Panel, curve: Curve, x: Floats, bars: bool, hollow: bool) -> None:
    """Draws one model's mean scores and their range over repeats, as a line or as bars."""
    colour, mean, low, high = _colour(curve), curve.mean, curve.low, curve.high
    label, has_spread = _label(curve), bool((high > low).any())
    symbol, dash, hatch = theme.loss_symbol(curve.loss), "solid", ""
    if curve.loss == STOCK:
        symbol, dash, hatch = "x", "longdash", "x"
    elif hollow:
        symbol, dash, hatch = f"{symbol}-open", "dot", "/"
    if curve.loss == wording.ORACLE:
        panel.line("Oracle (good rows only)", x, mean, theme.stroke(theme.NEUTRAL, 2, "dash"))
    elif bars:
        whiskers: Style = {"array": high - mean, "arrayminus": mean - low, "visible": has_spread}
        whiskers |= {"color": theme.NEUTRAL, "thickness": 1, "width": 2}
        fill = {"color": colour, "pattern": {"shape": hatch}}
        panel.add(label, type="bar", x=x, y=mean, marker=fill, error_y=whiskers)
    else:
        if has_spread:
            band = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
            shade, group = theme.faded(colour, 0.14), plain(label)
            panel.area(f"{label}: range", *band, shade, legend=False, legendgroup=group)
        marker, line = {"size": 8, "symbol": symbol}, theme.stroke(colour, 2.5, dash)
        panel.line(label, x, mean, line, mode="lines+markers", marker=marker)


def _mark_beyond(panel: Panel, curve: Curve, low: float, high: float) -> None:
    """An arrow at the edge for each mean that is off the chart."""
    if (off := (curve.mean < low) | (curve.mean > high)).any():
        symbol = "arrow-down" if curve.mean.min() < low else "arrow-up"
        marker = {"color": _colour(curve), "size": 12, "symbol": symbol}
        at = curve.counts[off], curve.mean[off].clip(low, high)
        look: Style = {"legend": False, "legendgroup": plain(_label(curve)), "hoverinfo": "skip"}
        panel.points(f"{_label(curve)}: off the chart", *at, marker, **look)


def _colour(curve: Curve) -> str:
    """The colour of the curve's loss. XGBoost's built-in objective takes pseudo-Huber's."""
    return theme.loss_colour(PseudoHuber.name if curve.loss == STOCK else curve.loss)


def _label(curve: Curve) -> str:
    """The curve's name for the legend, with its loss's display label in place of its name."""
    return curve.name.replace(wording.loss_name(curve.loss), wording.loss_label(curve.loss), 1)


def delta_map_chart(table: pd.DataFrame, sweep: Sweep | None = None) -> Chart:
    """Each δ's gain in R² over squared error, for the first loss that has a δ."""
    tuned = table[table["delta"].notna()] if "delta" in table else table[:0]
    if tuned.empty or not (table["loss"] == BASELINE).any():
        raise InputError("A δ map needs a sweep with `deltas`, squared error and a robust loss.")
    engine, loss = tuned.iloc[0][["engine", "loss"]]
    keys, own = ["n_outliers", "repeat"], table[table["engine"] == engine]
    baseline = own[own["loss"] == BASELINE].set_index(keys)["r2"].rename("baseline")
    paired = own[own["loss"] == loss].join(baseline, on=keys)
    paired = paired.assign(gain=paired["r2"] - paired["baseline"])
    summary = paired.groupby(["delta", "n_outliers"])["gain"].agg(
        repeats="count", r2_gain_mean="mean", r2_gain_lowest="min", r2_gain_highest="max"
    )
    gains = summary["r2_gain_mean"].unstack()
    if sweep:  # the cells that are yet to come keep their places
        gains = gains.reindex(index=sorted(map(float, sweep.deltas)), columns=sorted(sweep.counts))
    z = gains.to_numpy(dtype=float)

    name = wording.loss_name(loss)
    x, y = [f"{count}" for count in gains.columns], [f"{delta:,.9g}" for delta in gains.index]
    panels = Panels(Row(42 * len(z)))
    across, up = (
        axis(title, range=[-0.5, len(labels) - 0.5], type="category", showgrid=False)
        | {"tickvals": labels, "ticktext": labels}
        for title, labels in ((COUNT_AXIS.format("Outlier"), x), ("δ", y))
    )
    panel = panels.panel("", across, up)
    look: Style = {"xgap": 2, "ygap": 2, "legend": False} | _gain_colours(z, loss)
    gain = f"R² of {name} less that of squared error"
    panel.add(gain, type="heatmap", x=x, y=y, z=z, colorbar=colour_bar("Gain in R²"), **look)

    # As a trace of its own, so that the numbers take the page's ink in either theme.
    # A space for those to come, because plotly never redraws a text that was once empty.
    texts = [" " if np.isnan(gain) else f"{gain:+z.3f}" for gain in z.ravel()]
    cells: Style = {"x": x * len(y), "y": np.repeat(y, len(x)).tolist(), "hoverinfo": "skip"}
    panel.add("Gain, rounded", mode="text", text=texts, legend=False, **cells)

    def extreme(place: np.intp) -> str:
        row, column = np.unravel_index(place, z.shape)
        where = f"δ = {gains.index[row]:g} and {wording.counted(gains.columns[column], 'outlier')}"
        return f"{z[row, column]:+.3f}, at {where}"

    finding = (
        f"Against squared error, the R² of {name} ranges from {extreme(np.nanargmin(z))}, "
        f"to {extreme(np.nanargmax(z))}."
    )
    title = f"Where {name} helps, and where it costs"
    caption = _describe(table, sweep)
    if not _is_unfinished(table, sweep):
        draws = table["repeat"].nunique()
        caption += f" Means of {draws} draws" if draws > 1 else " One draw"
        caption += " of the bad rows."
    panels.tables["gains"] = table_of(
        [{"engine": engine, "loss": loss} | frame_table(summary.reset_index())]
    )
    least_width = 62 * z.shape[1] + 160
    chart = panels.chart(title, finding, caption.strip(), least_width=least_width)
    return replace(chart, is_rough=_is_unfinished(table, sweep))


def _gain_colours(gains: Floats, loss: str) -> Style:
    """From the worst cell to the best. Strength goes by the root, so small gains show as well."""
    low, high = min(np.nanmin(gains), -LEAST_GAIN), max(np.nanmax(gains), LEAST_GAIN)
    steps = np.linspace(0, 1, 9)
    stops = [(low * step**2, BASELINE, step * np.sqrt(min(-low / high, 1))) for step in steps[::-1]]
    stops += [(high * step**2, loss, step * np.sqrt(min(high / -low, 1))) for step in steps]
    scale = [
        [(gain - low) / (high - low), theme.faded(theme.loss_colour(of), round(0.8 * strength, 3))]
        for gain, of, strength in stops
    ]
    return {"zmin": low, "zmax": high, "colorscale": scale}
