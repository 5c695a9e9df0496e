"""The outlier sweep: scores against the count, and the map of count against δ."""

import math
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
from gbviz.studies import wording
from gbviz.studies.sweep.curves import (
    STOCK,
    Curve,
    checked_measure,
    measure_label,
    measure_name,
    metric_of,
    metric_sign,
    sweep_curves,
    sweep_finding,
    task_of,
)
from gbviz.studies.sweep.plan import Sweep

LOWEST_R2 = -0.5  # far below this, a collapse would flatten every other curve
STOCK_ROOM = 2  # times the others' largest MAE, for the same reason
COUNT_AXIS = "{}s among the training labels"
ALL_ROWS_AXIS = "Outliers among all labels, training and held out"
# The least gain that takes the map's full colour, so that noise does not look like a finding: as it
# stands for a score out of 1, and as a share of an error.
LEAST_GAIN = 0.05


def sweep_chart(
    table: pd.DataFrame,
    measure: str | None = None,
    *,
    bars: bool = False,
    sweep: Sweep | None = None,
) -> Chart:
    """Charts each model's score against the number of bad labels, as lines or as bars."""
    task, measure = task_of(table), checked_measure(table, measure)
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
    panels = Panels(Row(400))
    up = axis(measure_label(measure), visible, [0] if bars else [], zeroline=True)
    panel = panels.panel("", across, up)
    if measure.startswith("r2") and visible.min() < 0 < visible.max():
        look = {"xanchor": "right", "yanchor": "top", "font": {"color": theme.NEUTRAL}}
        panel.note("Below 0: worse than predicting the mean", 1, 0, in_data="y", **look)
    curves = sweep_curves(table, measure)
    engines = {curve.engine for curve in curves if curve.loss != STOCK}
    for curve in curves:
        x = np.searchsorted(counts, curve.counts).astype(float) if bars else curve.counts
        _draw_curve(panel, curve, x, bars, hollow=len(engines) > 1 and curve.engine == "gbviz")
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
        key = {"color": theme.NEUTRAL, "size": 11, "symbol": symbol.replace("arrow", "triangle")}
        panel.points("Beyond the axis", [None], [None], key, legendrank=2000)  # after the curves


def _colour(curve: Curve) -> str:
    """The colour of the curve's loss. XGBoost's built-in objective takes pseudo-Huber's."""
    return theme.loss_colour(PseudoHuber.name if curve.loss == STOCK else curve.loss)


def _label(curve: Curve) -> str:
    """The curve's name for the legend, with its loss's display label in place of its name."""
    return curve.name.replace(wording.loss_name(curve.loss), wording.loss_label(curve.loss), 1)


def delta_map_chart(
    table: pd.DataFrame, measure: str | None = None, *, sweep: Sweep | None = None
) -> Chart:
    """Charts each δ's gain over the usual loss, for the first loss that has a δ."""
    task, measure = task_of(table), checked_measure(table, measure)
    tuned = table[table["delta"].notna()] if "delta" in table else table[:0]
    if tuned.empty or not (table["loss"] == task.baseline).any():
        raise InputError("A δ map needs a sweep with `deltas`, squared error and a robust loss.")
    engine, loss = tuned.iloc[0][["engine", "loss"]]
    keys, own = ["n_outliers", "repeat"], table[table["engine"] == engine]
    baseline = own[own["loss"] == task.baseline].set_index(keys)[measure].rename("baseline")
    paired, metric = own[own["loss"] == loss].join(baseline, on=keys), metric_of(measure)
    paired = paired.assign(gain=metric_sign(metric) * (paired[measure] - paired["baseline"]))
    columns = {"repeats": "count", f"{measure}_gain_mean": "mean"}
    columns |= {f"{measure}_gain_lowest": "min", f"{measure}_gain_highest": "max"}
    summary = paired.groupby(["delta", "n_outliers"])["gain"].agg(**columns)
    gains = summary[f"{measure}_gain_mean"].unstack()
    if sweep:  # the cells that are yet to come keep their places
        gains = gains.reindex(index=sorted(map(float, sweep.deltas)), columns=sorted(sweep.counts))
    z = gains.to_numpy(dtype=float)

    name, usual = wording.loss_name(loss), wording.loss_name(task.baseline)
    change = "Gain" if metric.higher_is_better else "Drop"
    unit = 1.0 if metric.higher_is_better else float(baseline.min()) or 1.0

    def written(gain: float) -> str:
        rounded = round(gain, 3 - math.ceil(math.log10(unit)))  # to the score's third digit
        return f"{'-' if rounded < 0 else '+'}{wording.number(abs(rounded))}"

    x, y = [f"{count}" for count in gains.columns], [f"{delta:,.9g}" for delta in gains.index]
    panels = Panels(Row(42 * len(z)))
    across, up = (
        axis(title, range=[-0.5, len(labels) - 0.5], type="category", showgrid=False)
        | {"tickvals": labels, "ticktext": labels}
        for title, labels in ((COUNT_AXIS.format(task.bad_label.capitalize()), x), ("δ", y))
    )
    panel = panels.panel("", across, up)
    look: Style = {"xgap": 2, "ygap": 2, "legend": False}
    look |= _gain_colours(z, LEAST_GAIN * unit, loss, task.baseline)
    look["colorbar"] = colour_bar(f"{change} in {metric.name}")
    panel.add(f"{change} from {usual} to {name}", type="heatmap", x=x, y=y, z=z, **look)

    # As a trace of its own, so that the numbers take the page's ink in either theme.
    # A space for those to come, because plotly never redraws a text that was once empty.
    texts = [" " if np.isnan(gain) else written(gain) for gain in z.ravel()]
    cells: Style = {"x": x * len(y), "y": np.repeat(y, len(x)).tolist(), "hoverinfo": "skip"}
    panel.add("Gain, rounded", mode="text", text=texts, legend=False, **cells)

    def extreme(place: np.intp) -> str:
        row, column = np.unravel_index(place, z.shape)
        where = f"δ = {gains.index[row]:g} and {wording.counted(gains.columns[column], 'outlier')}"
        return f"{written(z[row, column])}, at {where}"

    finding = (
        f"With {name} in place of {usual}, the {change.lower()} in {measure_name(measure)} "
        f"ranges from {extreme(np.nanargmin(z))}, to {extreme(np.nanargmax(z))}."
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


def _gain_colours(gains: Floats, least: float, loss: str, baseline: str) -> Style:
    """From the worst cell to the best. Strength goes by the root, so small gains show as well."""
    low, high = min(np.nanmin(gains), -least), max(np.nanmax(gains), least)
    steps = np.linspace(0, 1, 9)
    stops = [(low * step**2, baseline, step * np.sqrt(min(-low / high, 1))) for step in steps[::-1]]
    stops += [(high * step**2, loss, step * np.sqrt(min(high / -low, 1))) for step in steps]
    scale = [
        [(gain - low) / (high - low), theme.faded(theme.loss_colour(of), round(0.8 * strength, 3))]
        for gain, of, strength in stops
    ]
    return {"zmin": low, "zmax": high, "colorscale": scale}
