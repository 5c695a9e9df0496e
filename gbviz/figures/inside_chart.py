"""Inside a round: what its tree was given, what it added, and the sum so far."""

from functools import partial

import numpy as np
import pandas as pd

from gbviz.arrays import Floats
from gbviz.core.links import Log, Odds, Scale
from gbviz.data.arguments import is_whole
from gbviz.data.edits import is_one_line
from gbviz.errors import InputError
from gbviz.figures import theme
from gbviz.figures.chart import Chart, Film, Moving, round_budget
from gbviz.figures.features import curve_of, feature_axis, feature_index
from gbviz.figures.panels import Panels, Row, axis, whole_axis
from gbviz.figures.stage import Stage, picked, row_labels
from gbviz.figures.tables import rows_name, table_of
from gbviz.studies.rounds import findings
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import class_names, factor, number

MOST_POINTS = 1_000
WORDS = {
    Scale: ("adds", "Change", "The running sum", "{}", "the predictions"),
    Log: ("multiplies by", "Factor", "The running product", "{}", "the predictions"),
    Odds: (
        "adds",
        "Change in score",
        "The probability so far",
        "Probability of {}",
        "the score of {}",
    ),
}


def inside_chart(replay: Replay, feature: str | int | None = None, of: int | None = None) -> Chart:
    """Of several classes, it shows the trees `of` one."""
    data, model, of = replay.dataset, replay.model, replay.class_shown(of)
    budget = round_budget(replay.rounds) // 6
    rows = replay.sample(min(MOST_POINTS, budget))
    training = rows[data.is_train[rows]]
    stage = Stage(replay, training if len(training) else np.flatnonzero(data.is_train)[:1], of)
    if feature is None:
        feature = int(model.importances().argmax())
    index = feature_index(data, feature)
    encoded = model.encoder.encode(stage.data.features)[:, index]
    x, across = feature_axis(model.encoder.columns[index], encoded)

    # Round 0 has no tree, so nothing is given or added there.
    given = stage.pulls().reshape(len(stage.frames), -1, len(x))[:-1, replay.score_of(of)]
    pulls = np.array([np.full(len(x), np.nan), *given])
    is_line = is_one_line(data)
    along, sums, places = x, stage.frames, stage.data.features
    if is_line:
        along, outputs = curve_of(replay, budget)
        sums = np.array([replay.task.drawn(along, each, of)[1] for each in outputs])
        places = pd.DataFrame(along, columns=places.columns)
    before, multiplies = np.r_[sums[:1], sums[:-1]], model.link.multiplies
    added = np.exp(replay.steps(places, of)) if multiplies else replay.steps(places, of)
    words = WORDS[type(model.link)]
    whose = class_names(data)[of] if data.classes else data.target_name

    panels = Panels(Row(215, (1, 1, 1)))
    pull_axis = axis("Pseudo-residual", 0, Moving(pulls), zeroline=True)
    panel = panels.panel("1. The tree is given", across, pull_axis, "given")
    stage.scatter(panel, x, partial(picked, pulls), theme.RESIDUAL, legend=False)
    shared = across | {"matches": panel.x}
    does, change, so_far, result, moved = (each.format(whose) for each in words)
    change_axis = axis(change, int(multiplies), Moving(added), zeroline=not multiplies)
    middle = panels.panel(f"2. It {does}", shared, change_axis, "added")
    up = axis(result, stage.target, Moving(sums))
    right = panels.panel(f"3. {so_far}", shared, up, "sum")
    # A point's colour is its observed class already, which leaves its height for the prediction.
    stage.scatter(right, x, stage.predicted if data.classes else stage.observed, theme.DATA)
    if is_line:
        line, dotted = theme.stroke(theme.PREDICTION, 2.5), theme.stroke(theme.NEUTRAL, 2, "dot")
        middle.line("This tree × learning rate", along, Moving(added), line, legend=False)
        right.line("Before this tree", along, Moving(before), dotted)
        right.line("Prediction", along, Moving(sums), line)
    elif data.classes:
        stage.scatter(middle, x, partial(picked, added), theme.DATA)
    else:
        marker = theme.dots(theme.PREDICTION, len(x), "square")
        middle.points("This tree × learning rate", x, Moving(added), marker, legend=False)
        right.points("Prediction", x, Moving(sums), marker)

    film = Film(_steps_taken(replay, added, moved))
    total = int(data.is_train.sum())
    each = np.diff(stage.frames, axis=0, prepend=stage.frames[:1])
    each = replay.steps(stage.data.features, of) if data.classes else each
    steps = {"pseudo_residual": Moving(pulls), "added": Moving(each)}
    if multiplies:
        steps["factor"] = Moving(stage.frames / (stage.frames - each))
    panels.tables[rows_name(len(x), total)] = stage.table(index) | steps
    title, caption = f"{data.name}: inside a round", stage.caption(of=total)
    return panels.chart(title, "", caption, film, scores=findings.scores(replay))


def _steps_taken(replay: Replay, added: Floats, moved: str) -> list[str]:
    losses = replay.history["train_loss"].to_numpy()
    moves = [
        f"multiplies {moved} by between {factor(own.min())} and {factor(own.max())}"
        if replay.model.link.multiplies
        else f"moves {moved} by up to {number(np.abs(own).max())}"
        for own in added
    ]
    takes = "and its round takes" if len(replay.task.classes) > 2 else "which takes"
    return ["Round 0 is the starting model. Step forward to see the first tree."] + [
        f"Tree {at} {moves[at]}, {takes} the {replay.dataset.training('loss')} "
        f"from {number(losses[at - 1])} to {number(losses[at])}."
        for at in range(1, len(losses))
    ]


def row_chart(replay: Replay, row: int, at: int | None = None) -> Chart:
    data, at = replay.dataset, replay.check_round(at)
    if not (is_whole(row, 0) and row < len(data)):
        raise InputError(f"row must be a position from 0 to {len(data) - 1}, not {row!r}.")
    stage = Stage(replay, np.array([row]))
    path, actual = stage.frames[:, 0], float(stage.target[0])
    rounds = np.arange(len(path), dtype=float)

    panels = Panels(Row(190))
    across = whole_axis("Round", rounds)
    own = class_names(data)[int(data.target[row])] if data.classes else ""
    up = f"Probability of {own}" if own else data.target_name
    panel = panels.panel("", across, axis(up, path, actual, pad=0.1))
    panel.line("Observed", rounds[[0, -1]], [actual] * 2, theme.stroke(theme.DATA, 2, "dash"))
    later = theme.stroke(theme.faded(theme.PREDICTION, 0.3)) | {"shape": "hv"}
    panel.line("Later rounds", rounds[at:], path[at:], later, legend=False)
    so_far = theme.stroke(theme.PREDICTION, 2.5) | {"shape": "hv"}
    panel.line("Prediction", rounds[: at + 1], path[: at + 1], so_far)
    panel.points(f"Round {at}", [at], [path[at]], theme.dots(theme.PREDICTION, 1), legend=False)

    label = row_labels(data, stage.rows)[0] + " (held out)" * bool(data.is_test[row])
    change = f"add {number(path[at] - path[0])}"
    if replay.model.link.multiplies:
        change = f"multiply that by {factor(path[at] / path[0])}"
    finding = (
        f"It starts at {number(path[0])}, and the trees up to round {at} {change}. That makes "
        f"{number(path[at])}, against the observed {number(actual)}."
    )
    if own:
        finding = (
            f"Its label is {own}. That starts with a probability of {path[0]:.1%}, and the trees "
            f"up to round {at} take it to {path[at]:.1%}."
        )
    panels.tables["rounds"] = table_of([{"round": rounds, "observed": actual, "predicted": path}])
    title = f"The prediction for {label}, round by round"
    score = findings.scores(replay, f"At round {at}, held-out")[at]
    return panels.chart(title, finding, stage.caption(of=1), scores=[score])
