"""What one model or two have learned of their main features, as the rounds play."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gbviz.arrays import Floats
from gbviz.errors import InputError
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Film, Moving, Table, round_budget
from gbviz.figures.features import feature_axis, feature_index
from gbviz.figures.lettering import plain
from gbviz.figures.panels import Panels, Row, axis, span
from gbviz.figures.row_sample import RowSample
from gbviz.figures.theme import Style
from gbviz.models.encoding import Column
from gbviz.studies.rounds import effects, findings
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import number

MOST_FEATURES = 6
MOST_PLACES = 240  # shared among the features
MOST_POINTS = 300
MOST_RANKED = 10
SHUFFLED = "Importance is how much the held-out loss rises when a feature is shuffled. "
FAINT = {"size": 4, "opacity": 0.5}


@dataclass(frozen=True, eq=False)
class _Effect:
    """One feature's partial dependence, for each model and round."""

    feature: int
    column: Column
    places: Floats
    curves: list[Floats]  # an array [round, place] for each model
    has_missing: bool  # the last place then stands for a missing value

    def label(self, place: int) -> str:
        """Writes the feature's value at one place of its grid."""
        value, column = self.places[place], self.column
        if np.isnan(value):
            return "missing"
        if column.kind in ("category", "boolean"):
            return str((column.categories or ("false", "true"))[int(value)])
        return f"{value:.10g}" if column.kind == "number" else column.describe(value)


def effects_chart(
    replays: Sequence[Replay], features: Sequence[str | int] = (), class_index: int | None = None
) -> Chart:
    """Returns a chart of partial dependence and feature importance, round by round.

    Without `features`, it draws the most important. Of classes, it shows the one at `class_index`.
    """
    first, data, class_index = replays[0], replays[0].dataset, replays[0].shown_class(class_index)
    names = findings.model_names(replays)
    shares = [effects.importances(replay) for replay in replays]
    gains = np.sum([replay.model.importances() for replay in replays], axis=0)
    ranked = np.lexsort((-gains, -np.sum([model_shares[-1] for model_shares in shares], axis=0)))
    ranked = ranked[: max(1, min(MOST_RANKED, np.count_nonzero(gains)))]
    chosen = list(dict.fromkeys(feature_index(data, each) for each in features))
    if len(chosen) > MOST_FEATURES:
        raise InputError(f"Effects are drawn for up to {MOST_FEATURES} features at a time.")
    found, averaged = _effects(replays, chosen or ranked[:MOST_FEATURES].tolist(), class_index)

    across = math.ceil(len(found) / 2) if len(found) > 2 else len(found)
    rows = [Row(160, (1,) * across)] * 2 if len(found) > 2 else [Row(330, (1,) * across)]
    panels = Panels(*rows, aside=0.17)
    colours = [theme.loss_colour(replay.model.settings.loss) for replay in replays]
    colours = colours if len(set(colours)) > 1 else [theme.PREDICTION, theme.NEUTRAL]
    labels = [f"{ab}: {name}" for ab, name in zip("AB", names, strict=False)]
    labels = labels if len(replays) > 1 else ["Partial dependence"]
    _curve_panels(panels, first, found, class_index, list(zip(labels, colours, strict=False)))

    features_ranked = [str(data.features.columns[at]) for at in ranked]
    ticks: Style = {"tickvals": list(range(len(ranked))), "showgrid": False}
    ticks["ticktext"] = [plain(name, 20) for name in features_ranked]
    is_held_out = data.is_test.sum() > 1
    top = 1.05 * max(model_shares.max() for model_shares in shares) or 1
    share_axis = axis(
        "Share, on held-out rows" if is_held_out else "Share of the gain so far",
        range=[0, top],
        tickformat=".0%",
    )
    up = axis("", range=[max(len(ranked), 4) - 0.4, -0.6], **ticks)
    panel = panels.panel("Importance", share_axis, up, "importance")
    table: Table = {"feature": features_ranked}
    for which, model_shares in enumerate(shares):
        # A bar is a thick line, which the player draws many times as fast.
        ends = Moving(
            np.multiply.outer(model_shares[:, ranked], [0, 1, np.nan]).reshape(
                len(model_shares), -1
            )
        )
        y = np.repeat(np.arange(len(ranked)) + 0.36 * (which - (len(shares) - 1) / 2), 3)
        panel.line(labels[which], ends, y, theme.stroke(colours[which], 18 / len(shares)))
        table[f"share{_model_suffix(which, replays)}"] = Moving(model_shares[:, ranked])
    panels.tables = {"effects": _dependence_table(found, replays), "importances": table}

    total = int(data.is_train.sum())
    over = "all" if averaged == total else f"a sample of {averaged:,} of the"
    noun = data.training("rows")
    caption = (
        f"A curve is the mean prediction for {over} {total:,} {noun}, had they all that "
        "value of the feature. Labels beyond a panel are drawn at its edge. "
        + (SHUFFLED if is_held_out else "")
        + findings.caption_of(first, *(replay.model for replay in replays[1:]))
    )
    last = max(replay.rounds for replay in replays)
    playback = Film([_describe_effects(found, shares[0], names, at) for at in range(last + 1)])
    scores = (
        findings.score_lines_of_two(*replays) if len(replays) > 1 else findings.score_lines(first)
    )
    return panels.chart(
        f"{data.name}: what the model has learned", "", caption, playback, scores=scores
    )


def _effects(
    replays: Sequence[Replay], features: list[int], class_index: int
) -> tuple[list[_Effect], int]:
    """Returns each feature's partial dependence, and the number of rows that a curve averages."""
    first, longest = replays[0], max(replays, key=lambda each: len(each.model.trees))
    places = min(MOST_PLACES, round_budget(longest.rounds) // 4)
    rows = effects.averaged_rows(longest, places)
    train = first.dataset.features[first.dataset.is_train]
    encoded, found = first.model.encoder.encode(train), []
    for at in features:
        column, most = first.model.encoder.columns[at], max(2, places // len(features))
        if not len(grid := effects.grid_rows(encoded[:, at], most, column.kind == "category")):
            raise InputError(f"The feature {column.name!r} has no value in any training row.")
        missing = np.flatnonzero(np.isnan(encoded[:, at]))[:1]
        grid = np.concatenate([grid, missing])
        curves = [
            effects.partial_dependence(each, rows, at, train.iloc[grid], class_index)
            for each in replays
        ]
        found.append(
            _Effect(at, column, encoded[grid, at].astype(float), curves, bool(len(missing)))
        )
    return found, len(rows)


def _curve_panels(
    panels: Panels,
    replay: Replay,
    found: list[_Effect],
    class_index: int,
    looks: list[tuple[str, str]],
) -> None:
    """Adds a panel for each feature: its partial dependence, over a sample of the labels.

    `looks` has each model's legend entry and colour.
    """
    data, rows = replay.dataset, replay.sample(MOST_POINTS)
    sample = RowSample(
        replay, rows[data.is_train[rows]] if data.is_train[rows].any() else rows, class_index
    )
    name = replay.target.prediction_name(class_index)
    typical = replay.target.typical_range()
    low, high = span(typical, *(curve for effect in found for curve in effect.curves), pad=0.08)
    heights = sample.target.clip(low, high)
    encoded = replay.model.encoder.encode(sample.data.features)
    up = axis(name, low, high, pad=0.02, showticklabels=False)
    for effect in found:
        x, across = feature_axis(effect.column, encoded[:, effect.feature])
        is_named = effect.column.kind in ("category", "boolean")
        known = len(effect.places) - effect.has_missing
        if not is_named:
            across = feature_axis(effect.column, effect.places[:known])[1]
        panel = panels.panel("", across, up, effect.column.name)
        sample.scatter(
            panel, x, lambda group: heights[group.rows], theme.DATA, restyle=lambda _: FAINT
        )
        for curve, (label, colour), dash in zip(
            effect.curves, looks, ("solid", "dash"), strict=False
        ):
            x, y = effect.places[:known], Moving(curve[:, :known])
            if is_named or len(x) == 1:  # a level stroke for each, since nothing lies between them
                x = np.add.outer(x, [-0.38, 0.38, np.nan]).ravel()
                y = Moving(curve, pick=np.repeat(np.arange(known), 3))
            panel.line(label, x, y, theme.stroke(colour, 2.5, dash))
            if effect.has_missing:
                name = "If the value is missing" if len(looks) == 1 else f"{label}, if missing"
                level = Moving(curve, pick=np.array([known, known]))
                panel.line(name, np.array(across["range"]), level, theme.stroke(colour, 1.5, "dot"))


def _describe_effects(found: list[_Effect], shares: Floats, names: Sequence[str], at: int) -> str:
    """Says which feature moves the prediction most at a round, or where two models differ most."""
    now = [[curve[min(at, len(curve) - 1)] for curve in effect.curves] for effect in found]
    if len(names) > 1:
        effect, (one, other) = max(
            zip(found, now, strict=True), key=lambda e: np.ptp(e[1], axis=0).max()
        )
        if not (gaps := np.abs(one - other)).any():
            return "The two models agree on every feature shown."
        place = int(gaps.argmax())
        is_number = effect.column.kind == "number" and not np.isnan(effect.places[place])
        where = number(effect.places[place]) if is_number else effect.label(place)
        return (
            f"They differ most where {effect.column.name} is {where}: {number(one[place])} for "
            f"{names[0]}, and {number(other[place])} for {names[1]}."
        )
    effect, (curve,) = max(zip(found, now, strict=True), key=lambda each: np.ptp(each[1]))
    if not np.ptp(curve):
        return "So far, none of these features changes the mean prediction."
    return (
        f"The prediction changes most with {effect.column.name}, which moves it from "
        f"{number(curve.min())} to {number(curve.max())}. That feature has "
        f"{shares[at, effect.feature]:.0%} of the importance."
    )


def _dependence_table(found: list[_Effect], replays: Sequence[Replay]) -> Table:
    """Returns the partial dependence at each feature's grid values, as a table to download."""
    cells = [(effect, place) for effect in found for place in range(len(effect.places))]
    table: Table = {"feature": [effect.column.name for effect, _ in cells]}
    table["value"] = [effect.label(place) for effect, place in cells]
    for which, curves in enumerate(zip(*(effect.curves for effect in found), strict=True)):
        table[f"partial_dependence{_model_suffix(which, replays)}"] = Moving(np.hstack(curves))
    return table


def _model_suffix(which: int, replays: Sequence[Replay]) -> str:
    """Returns "_a" or "_b" for a column's name if there are two models, and otherwise ""."""
    return ("_a", "_b")[which] if len(replays) > 1 else ""
