"""The public face of the charts: one still frame of each, as a plotly figure.

`title` replaces a figure's title. `panel` draws one panel alone, by its name or its position.
"""

from collections.abc import Iterable
from typing import Any, Literal, TypeVar

import pandas as pd
from plotly.graph_objects import Figure

from gbviz.data.arguments import is_whole, several
from gbviz.data.phrases import listed
from gbviz.errors import InputError
from gbviz.figures.bagging_page.ensembles_chart import ensembles_chart
from gbviz.figures.data_page import suspect_charts, verdict_charts
from gbviz.figures.losses_page.losses_chart import losses_chart
from gbviz.figures.outliers_page import corruption_charts, sweep_charts
from gbviz.figures.rounds_page import tree_chart
from gbviz.figures.rounds_page.effects_chart import effects_chart
from gbviz.figures.rounds_page.fit_chart import fit_chart, two_models_chart
from gbviz.figures.rounds_page.inside_chart import inside_chart, row_chart
from gbviz.figures.rounds_page.maps_chart import maps_chart
from gbviz.figures.rounds_page.sheet_chart import sheet_chart
from gbviz.studies.ensembles import Ensembles
from gbviz.studies.rounds.findings import caption_of
from gbviz.studies.rounds.influence import influence
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.sweep.cells import Run
from gbviz.studies.verdict.outcome import Verdict

_Result = TypeVar("_Result")
_COLUMNS = {
    "outlier_sweep": ("engine", "loss", "n_outliers", "repeat"),
    "find_suspects": ("observed", "expected", "score", "suspect"),
}


def rounds(
    replay: Replay,
    at: int | None = None,
    *,
    feature: str | int | None = None,
    versus: Replay | None = None,
    panel: str | int | None = None,
    title: str | None = None,
) -> Figure:
    """Predictions, residuals and loss curves at a round, by default the last.

    `feature` puts the residuals against the feature of that name or position, and
    `versus` a second model alongside. `panel` draws one alone: "predictions", "residuals", "loss"
    or "histogram"; with `versus`, "predictions A", "residuals B" and so on, or "error".
    """
    if versus is None:
        return fit_chart(_checked_replay(replay), feature).figure(
            replay.check_round(at), panel, title
        )
    longer = max(_checked_replay(replay), _checked_replay(versus), key=lambda each: each.rounds)
    return two_models_chart(replay, versus, feature).figure(longer.check_round(at), panel, title)


def effects(
    replay: Replay,
    at: int | None = None,
    *,
    features: Iterable[str | int] | str = (),
    versus: Replay | None = None,
    label: Any = None,
    panel: str | int | None = None,
    title: str | None = None,
) -> Figure:
    """Partial dependence on up to six `features` at a round, by default those with the most gain.

    `versus` overlays a second model. With more than two classes, `label` picks the one shown.
    """
    replays = [_checked_replay(replay)] + ([] if versus is None else [_checked_replay(versus)])
    at = max(replays, key=lambda each: each.rounds).check_round(at)
    chart = effects_chart(replays, several(features), _class_index(replay, label))
    return chart.figure(at, panel, title)


def inside(
    replay: Replay,
    at: int,
    *,
    feature: str | int | None = None,
    label: Any = None,
    panel: str | int | None = None,
    title: str | None = None,
) -> Figure:
    """What a round's tree was given, what it added, and the running sum.

    With more than two classes, a round has a tree for each. `label` picks one.
    """
    chart = inside_chart(_checked_replay(replay), feature, _class_index(replay, label))
    return chart.figure(replay.check_round(at), panel, title)


def tree(replay: Replay, at: int, *, label: Any = None, title: str | None = None) -> Figure:
    """A round's tree, with thresholds, row counts, sums, gains and leaf values."""
    which = _checked_replay(replay).check_round(at), _class_index(replay, label)
    return tree_chart.tree_chart(replay, *which).figure(title=title)


def gains(
    replay: Replay,
    at: int,
    *,
    label: Any = None,
    panel: str | int | None = None,
    title: str | None = None,
) -> Figure:
    """The gain at each threshold that a round's root could have taken."""
    which = _checked_replay(replay).check_round(at), _class_index(replay, label)
    return tree_chart.gains_chart(replay, *which).figure(panel=panel, title=title)


def row(
    replay: Replay, position: int, at: int | None = None, *, title: str | None = None
) -> Figure:
    """One row's prediction, round by round. Held-out rows follow the training rows."""
    return row_chart(_checked_replay(replay), position, at).figure(title=title)


def maps(
    replay: Replay,
    at: int | None = None,
    *,
    panel: str | int | None = None,
    title: str | None = None,
) -> Figure:
    """For two numeric features, the prediction and the residuals seen from above."""
    return maps_chart(_checked_replay(replay)).figure(replay.check_round(at), panel, title)


def contact_sheet(
    replay: Replay,
    at: Iterable[int],
    *,
    feature: str | int | None = None,
    panel: str | int | None = None,
    title: str | None = None,
) -> Figure:
    """Predictions and residuals at up to twelve rounds."""
    return sheet_chart(_checked_replay(replay), several(at), feature).figure(
        panel=panel, title=title
    )


def losses(
    replay: Replay,
    at: int | None = None,
    *,
    delta: float | Literal["auto"] | None = None,
    losses: Iterable[str] | str | None = None,
    panel: str | int | None = None,
    title: str | None = None,
) -> Figure:
    """Each of `losses`, by default all, with its gradient and Hessian over a round's residuals."""
    shown = influence(
        _checked_replay(replay), at, delta, None if losses is None else several(losses)
    )
    return losses_chart(shown, caption_of(replay)).figure(panel=panel, title=title)


def sweep(
    table: pd.DataFrame, measure: str | None = None, *, bars: bool = False, title: str | None = None
) -> Figure:
    """A column of `outlier_sweep`'s table against the count: by default R², or accuracy."""
    return sweep_charts.sweep_chart(
        _checked_table(table, "outlier_sweep"), measure, bars=bars
    ).figure(title=title)


def delta_map(
    table: pd.DataFrame, measure: str | None = None, *, title: str | None = None
) -> Figure:
    """From `outlier_sweep(deltas=…)`: a robust loss's gain over squared error, by count and δ."""
    chart = sweep_charts.delta_map_chart(_checked_table(table, "outlier_sweep"), measure)
    return chart.figure(title=title)


def targets(
    runs: Iterable[Run], *, panel: str | int | None = None, title: str | None = None
) -> Figure:
    """The training target's histogram in each of several `outlier_run`s."""
    runs = _checked_runs(runs)
    datasets, counts = [each.dataset for each in runs], [each.cell.count for each in runs]
    return corruption_charts.targets_chart(datasets, counts, _outliers_caption(runs)).figure(
        panel=panel, title=title
    )


def run(
    *runs: Run, measure: str | None = None, panel: str | int | None = None, title: str | None = None
) -> Figure:
    """The histogram, predictions and residuals of `outlier_run`s that share their outliers."""
    if len({each.dataset.digest for each in _checked_runs(runs)}) > 1:
        raise InputError("Runs can share a figure only if they have the same data and outliers.")
    return corruption_charts.run_chart(runs, _outliers_caption(runs), measure).figure(
        panel=panel, title=title
    )


def ensembles(
    result: Ensembles,
    at: int | None = None,
    *,
    panel: str | int | None = None,
    title: str | None = None,
) -> Figure:
    """Bagging against boosting, from `compare_ensembles`, with `at` trees, by default all."""
    most = _checked(result, Ensembles, "compare_ensembles").pair.boosted.rounds
    if at is not None and not (is_whole(at, 1) and at <= most):
        raise InputError(f"at must be a number of trees from 1 to {most}, not {at!r}.")
    return ensembles_chart(result).figure(at, panel, title)


def scores(verdict: Verdict, *, panel: str | int | None = None, title: str | None = None) -> Figure:
    """`compare_losses`' errors, with their intervals."""
    return verdict_charts.scores_chart(_checked(verdict, Verdict, "compare_losses")).figure(
        panel=panel, title=title
    )


def stopping(verdict: Verdict, *, title: str | None = None) -> Figure:
    """`compare_losses`' held-out error by round."""
    return verdict_charts.stopping_chart(_checked(verdict, Verdict, "compare_losses")).figure(
        title=title
    )


def suspects(table: pd.DataFrame, *, title: str | None = None) -> Figure:
    """`find_suspects`' rows, observed against expected."""
    return suspect_charts.suspects_chart(_checked_table(table, "find_suspects")).figure(title=title)


def _checked(given: object, kind: type[_Result], maker: str) -> _Result:
    """Returns `given` if it is a `kind`, or else raises an InputError that names its maker."""
    if isinstance(given, kind):
        return given
    raise InputError(f"This figure draws a result of gbviz.{maker}, not a {type(given).__name__}.")


def _checked_replay(given: object) -> Replay:
    """Returns the argument if it is a `Replay`, and otherwise raises an error."""
    return _checked(given, Replay, "replay")


def _class_index(replay: Replay, label: Any) -> int | None:
    """Returns a label's position among the classes, None for no label, or raises InputError."""
    if label is not None and label not in (classes := replay.task.classes):
        known = f"The classes are {listed(list(map(repr, classes)))}" if classes else "It has none"
        raise InputError(f"The target has no class {label!r}. {known}.")
    return None if label is None else replay.task.classes.index(label)


def _checked_table(given: object, maker: str) -> pd.DataFrame:
    """Returns `given` if it has rows, and the columns that the function `maker` returns."""
    table = _checked(given, pd.DataFrame, maker)
    if missing := [repr(name) for name in _COLUMNS[maker] if name not in table]:
        raise InputError(f"This figure draws a table from gbviz.{maker}, with {listed(missing)}.")
    if table.empty:
        raise InputError("The table has no rows to draw.")
    return table


def _checked_runs(given: Iterable[Run]) -> list[Run]:
    """Returns a list of one or more results of `outlier_run`, or raises InputError."""
    if not (runs := several(given)):
        raise InputError("Pass at least one result of outlier_run.")
    return [_checked(each, Run, "outlier_run") for each in runs]


def _outliers_caption(runs: Iterable[Run]) -> str:
    """Names the kinds of outlier in these runs."""
    kinds = dict.fromkeys(str(each.cell.corruption) for each in runs if each.cell.count)
    return f"Outliers: {'; '.join(kinds) or 'none'}."
