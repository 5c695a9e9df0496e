"""Inside a round: what its tree was given, what it added, and the sum so far."""

import numpy as np

from gbviz.arrays import Floats
from gbviz.data.arguments import is_whole
from gbviz.data.edits import is_one_line
from gbviz.errors import InputError
from gbviz.figures import theme
from gbviz.figures.chart import MOST_NUMBERS, Chart, Film, Moving
from gbviz.figures.features import curve_of, feature_axis, feature_index
from gbviz.figures.panels import Panels, Row, axis, whole_axis
from gbviz.figures.stage import Stage, row_labels
from gbviz.figures.tables import rows_name, table_of
from gbviz.models.model import Model
from gbviz.studies.rounds import findings
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import factor, number

MOST_POINTS = 1_000
WORDS = {False: ("adds", "Change", "sum"), True: ("multiplies by", "Factor", "product")}


def inside_chart(replay: Replay, feature: str | int | None = None) -> Chart:
    data, model = replay.dataset, replay.model
    budget = MOST_NUMBERS // (replay.rounds + 1) // 6
    rows = replay.sample(min(MOST_POINTS, budget))
    training = rows[data.is_train[rows]]
    stage = Stage(replay, training if len(training) else np.flatnonzero(data.is_train)[:1])
    if feature is None:
        feature = int(model.importances().argmax()) if isinstance(model, Model) else 0
    index = feature_index(data, feature)
    encoded = model.encoder.encode(stage.data.features)[:, index]
    x, across = feature_axis(model.encoder.columns[index], encoded)

    # Round 0 has no tree, so nothing is given or added there.
    given = [model.pulls(stage.data.target, row, at) for at, row in enumerate(stage.frames[:-1])]
    pulls = np.array([np.full(len(x), np.nan), *given])
    is_line = is_one_line(data)
    along, sums = curve_of(replay, budget) if is_line else (x, stage.frames)
    before, multiplies = np.r_[sums[:1], sums[:-1]], model.link.multiplies
    added = sums / before if multiplies else sums - before

    panels = Panels(Row(215, (1, 1, 1)))
    pull_axis = axis("Pseudo-residual", 0, Moving(pulls), zeroline=True)
    panel = panels.panel("1. The tree is given", across, pull_axis, "given")
    stage.scatter(
        panel,
        x,
        lambda own: Moving(pulls, pick=np.flatnonzero(own.rows)),
        theme.RESIDUAL,
        legend=False,
    )
    shared = across | {"matches": panel.x}
    does, change, so_far = WORDS[multiplies]
    change_axis = axis(change, int(multiplies), Moving(added), zeroline=not multiplies)
    middle = panels.panel(f"2. It {does}", shared, change_axis, "added")
    up = axis(data.target_name, stage.data.target, Moving(sums))
    right = panels.panel(f"3. The running {so_far}", shared, up, "sum")
    stage.scatter(right, x, stage.observed, theme.DATA)
    if is_line:
        line, dotted = theme.stroke(theme.PREDICTION, 2.5), theme.stroke(theme.NEUTRAL, 2, "dot")
        middle.line("This tree × learning rate", along, Moving(added), line, legend=False)
        right.line("Before this tree", along, Moving(before), dotted)
        right.line("Prediction", along, Moving(sums), line)
    else:
        marker = theme.dots(theme.PREDICTION, len(x), "square")
        middle.points("This tree × learning rate", x, Moving(added), marker, legend=False)
        right.points("Prediction", x, Moving(sums), marker)

    film = Film(_steps_taken(replay, added))
    total = int(data.is_train.sum())
    each = np.diff(stage.frames, axis=0, prepend=stage.frames[:1])
    steps = {"pseudo_residual": Moving(pulls), "added": Moving(each)}
    if multiplies:
        steps["factor"] = Moving(stage.frames / (stage.frames - each))
    panels.tables[rows_name(len(x), total)] = stage.table(index) | steps
    title, caption = f"{data.name}: inside a round", stage.caption(of=total)
    return panels.chart(title, "", caption, film, scores=findings.scores(replay))


def _steps_taken(replay: Replay, added: Floats) -> list[str]:
    losses = replay.history["train_loss"].to_numpy()
    moves = [
        f"multiplies the predictions by between {factor(own.min())} and {factor(own.max())}"
        if replay.model.link.multiplies
        else f"moves the predictions by up to {number(np.abs(own).max())}"
        for own in added
    ]
    return ["Round 0 is the starting model. Step forward to see the first tree."] + [
        f"Tree {at} {moves[at]}, which takes the training "
        f"loss from {number(losses[at - 1])} to {number(losses[at])}."
        for at in range(1, len(losses))
    ]


def row_chart(replay: Replay, row: int, at: int | None = None) -> Chart:
    data, at = replay.dataset, replay.check_round(at)
    if not (is_whole(row, 0) and row < len(data)):
        raise InputError(f"row must be a position from 0 to {len(data) - 1}, not {row!r}.")
    stage = Stage(replay, np.array([row]))
    path, actual = stage.frames[:, 0], float(data.target[row])
    rounds = np.arange(len(path), dtype=float)

    panels = Panels(Row(190))
    across = whole_axis("Round", rounds)
    panel = panels.panel("", across, axis(data.target_name, path, actual, pad=0.1))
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
    panels.tables["rounds"] = table_of([{"round": rounds, "observed": actual, "predicted": path}])
    title = f"The prediction for {label}, round by round"
    score = findings.scores(replay, f"At round {at}, held-out")[at]
    return panels.chart(title, finding, stage.caption(of=1), scores=[score])
