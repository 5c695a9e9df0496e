"""Outliers: how fast does the score fall as labels go bad, for each loss?"""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from itertools import chain

import pandas as pd
import streamlit as st

from gbviz.core.losses import Huber
from gbviz.data.corruption import outlier_count_for
from gbviz.errors import InputError
from gbviz.figures.outliers_page.corruption_charts import run_chart, targets_chart
from gbviz.figures.outliers_page.sweep_charts import delta_map_chart, sweep_chart
from gbviz.models.parameters import ENGINES
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import UPLOAD, Scene
from gbviz.studies.sweep.cells import OBSERVED
from gbviz.studies.sweep.curves import STOCK, STOCK_NAME
from gbviz.studies.sweep.plan import Sweep, offers_huber, sweep_warnings
from gbviz.studies.wording import ORACLE, capitalised
from gbviz.ui import results
from gbviz.ui.runtime import work
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import charts, controls, sidebar
from gbviz.ui.widgets.controls import NO_LABEL

MOST_RUNS_SHOWN = 4
FEW_ROWS = 100  # with fewer, the draws of the bad rows differ about as much as the losses do
LARGER_DATA = {"regression": "classic", "classification": "moons"}  # by the task's name
DETAILS = {"targets": "Targets at each count", "run": "One run", "delta": "Map of δ"}
MISLEADS = (
    "This score misleads. No model can predict a corrupted test label, and the errors on those "
    "rows hide the difference between the losses."
)
OWN_MISTAKES = (
    '"Clean" means as your file has them. If it holds wrong labels, they lower every curve: '
    "download it without them on Your data, and upload that."
)
MOST_STAY_GOOD = "this kind can change only some of the labels, and most of those must stay good."
CAVEATS = {
    "cluster": "Outliers that lie together in feature space look like a real group, so trees fit "
    "them whatever the loss.",
    "flip_boundary": "Many flipped labels together look like a real boundary, so trees fit them "
    "whatever the loss.",
}
AS_IT_COMES = (
    f'The built-in curve is what your own code gets from `objective="{STOCK}"` with this many '
    "rounds, this learning rate and this depth. "
    "Its δ is 1 in the target's units, whatever they are, and its steps can overshoot far from the "
    "fit. If it does badly, standardise the target and set `base_score=0`, or use "
    '`gbviz.XGBoostRegressor("pseudo_huber")`.'
)


def show(session: Session) -> None:
    """Draws the Outliers page: scores as bad labels are added, and the chosen closer look."""
    scene = session.scene
    if not scene.classic and not (scene.losses and scene.engines):
        st.info("Choose at least one loss and one engine.")
        return
    sweep = scene.sweep(results.clean_data(session))
    if not (losses := _suited_losses(sweep)):
        return
    sweep = replace(sweep, losses=losses, stock_huber=scene.stock and not scene.classic)
    table, is_done = _so_far(session, sweep, "Fitting the curves")
    measure = scene.metric + OBSERVED if scene.observed else scene.metric
    key = _key_of(sweep, table), measure, scene.bars
    charts.show(
        session, "sweep", key, lambda: sweep_chart(table, measure, bars=scene.bars, sweep=sweep)
    )
    with st.container():
        if sweep.stock_huber:
            st.info(AS_IT_COMES, icon=":material/info:")
        if scene.observed:
            st.info(MISLEADS, icon=":material/info:")
        if scene.data == UPLOAD and not scene.classic:
            st.caption(OWN_MISTAKES)
        if scene.kind in CAVEATS and not scene.classic:
            st.info(CAVEATS[scene.kind], icon=":material/info:")
        top = max(sweep.counts)
        if not scene.classic and top < outlier_count_for(sweep.dataset, scene.upto):
            st.caption(f"The counts stop at {top:,}: {MOST_STAY_GOOD}")
        controls.show_warnings(*sweep_warnings(table))
        if (rows := int(sweep.dataset.is_train.sum())) < FEW_ROWS:
            _offer_more_rows(session, rows)

    sweep = replace(sweep, stock_huber=False)  # the closer looks are at our own losses
    has_map = offers_huber(scene.task) and not scene.classic
    details = {k: v for k, v in DETAILS.items() if k != "delta" or has_map}
    controls.switch(session, "detail", "Look closer", details, **NO_LABEL)
    if scene.detail == "run":
        _one_run(session, sweep, measure)
    elif scene.detail == "delta" and has_map:
        if is_done:
            _delta_map(session, sweep, measure)
    else:
        _targets(session, sweep)


def toolbar(session: Session) -> None:
    """Shows the Outliers page's controls in one row: the losses, the bad labels, and a menu."""
    scene = session.scene
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if scene.classic:
            _preset_switch(session)
        else:
            help = "Each sees the same bad rows."
            controls.several(
                session, "losses", "Losses", sidebar.loss_labels(scene), help, width=340, wrap=True
            )
            with st.container(horizontal=True, vertical_alignment="bottom", width=360):
                sidebar.corruption(session)
            with st.container(width=160):
                help = "The largest count, as a share of the training rows."
                controls.slider(session, "upto", f"{_noun(scene)}, up to", help)
        with st.popover("More", icon=":material/tune:"):
            _more(session)


def _more(session: Session) -> None:
    """Shows the controls that fold away: the score, the chart's form, and the models' options."""
    scene = session.scene
    with st.container(horizontal=True):
        metrics = {key: capitalised(metric.name) for key, metric in scene.task.metrics.items()}
        controls.switch(session, "metric", "Score", metrics)
        controls.switch(session, "bars", "Chart", {False: "Lines", True: "Bars"})
    controls.toggle(session, "observed", "Score on corrupted test labels", MISLEADS)
    if scene.classic:
        return
    controls.several(session, "engines", "Engines", ENGINES, "Each loss runs on each.")
    controls.slider(session, "repeats", "Repeats", "How often the bad rows are drawn.")
    if offers_huber(scene.task):
        controls.toggle(session, "stock", f"Add {STOCK_NAME}", "What your own code would give.")
        _preset_switch(session)


def _preset_switch(session: Session) -> None:
    """Shows the switch for the classic experiment."""
    help = "The well-known experiment, exactly: make_regression, labels times ±5, δ = 5."
    controls.toggle(session, "classic", "Classic preset", help)


def _noun(scene: Scene) -> str:
    """What the task calls bad labels, in the plural and capitalised for a control's label."""
    return f"{capitalised(scene.task.bad_label)}s"


def _suited_losses(sweep: Sweep) -> tuple[str, ...]:
    """Those that can take these labels. Each of the others gets a note that says why not."""
    suited = []
    with st.container():
        for loss in sweep.losses:
            try:
                sweep.check_suited(loss)
                suited.append(loss)
            except InputError as error:
                controls.show_warnings(f"Not drawn. {error}")
    return tuple(suited)


def _offer_more_rows(session: Session, rows: int) -> None:
    """Says that few rows make the results noisy, and offers a larger data set."""
    scene = session.scene
    noun, larger = scene.task.bad_label, LARGER_DATA[scene.task.name]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"With only {rows} training rows, much depends on where each {noun} lands.")
        st.button("Try a table of 700", on_click=lambda: session.choose(data=larger, rows=700))


def _so_far(session: Session, sweep: Sweep, label: str) -> tuple[pd.DataFrame, bool]:
    """The stages that are whole, and whether that is all. The old chart stays until one is."""
    stages, most = sweep.stages(), host_limits().sweep_cells
    cells = list(chain(*stages))
    if len(cells) > most:
        raise InputError(
            f"This sweep needs {len(cells):,} fits, and the limit here is {most:,}. Choose fewer "
            "losses, engines, repeats or outliers."
        )
    results.check_affordable(sweep.dataset, sweep.settings)
    digest = sweep.dataset.digest
    tasks: list[work.Stage] = [
        {(digest, cell): partial(sweep.score, cell) for cell in stage} for stage in stages
    ]
    so_far = work.run_in_stages(session, label, tasks)
    scores = {c: so_far.results[digest, c] for c in cells if (digest, c) in so_far.results}
    return sweep.table(scores), so_far.is_done


def _key_of(sweep: Sweep, table: pd.DataFrame) -> Hashable:
    """What tells a chart of this sweep, as far as it has come, from any other."""
    return sweep.dataset.digest, tuple(sweep.rows()), sweep.describe(), len(table)


def _targets(session: Session, sweep: Sweep) -> None:
    """Shows the histogram of the labels at each number of outliers."""
    cells = [sweep.cell(*sweep.models()[0], count, 0) for count in sweep.counts]
    key, caption = (sweep.dataset.digest, sweep.corruption, sweep.counts), sweep.describe_outliers()
    spoiled = (cell.corrupt(sweep.dataset) for cell in cells)
    charts.show(
        session, "targets", key, lambda: targets_chart(list(spoiled), sweep.counts, caption)
    )


def _one_run(session: Session, sweep: Sweep, measure: str) -> None:
    """Shows the models' predictions at one number of outliers, which a slider picks."""
    scene = session.scene
    wanted = sweep.counts[len(sweep.counts) // 2] if scene.count is None else scene.count
    count = min(sweep.counts, key=lambda each: abs(each - wanted))
    help = "The first draw of that many."
    controls.slider(session, "count", f"{_noun(scene)} in this run", help, sweep.counts, count)
    models = [model for model in sweep.models() if model[0] != ORACLE]
    cells = tuple(sweep.cell(*model, count, 0) for model in models[:MOST_RUNS_SHOWN])
    caption = sweep.describe()
    if len(models) > len(cells):
        caption += f" These are the first {len(cells)} of {len(models)} models."
    key, runs = (sweep.dataset.digest, cells, caption, measure), map(sweep.fit, cells)
    charts.show(session, "run", key, lambda: run_chart(list(runs), caption, measure))


def _delta_map(session: Session, sweep: Sweep, measure: str) -> None:
    """Runs a second sweep over values of δ, and shows its map of scores by δ and outlier count."""
    tunable = [loss for loss, settings in sweep.models() if settings.make_loss().uses_delta]
    grid = replace(
        sweep,
        losses=(sweep.settings.task.baseline, tunable[0] if tunable else Huber.name),
        engines=sweep.engines[:1],
        oracle=False,
        deltas=tuple(sidebar.delta_steps(session)[::2]),
    )
    # The same draws as the curves, unless this host's limit has no room for them.
    affordable = host_limits().sweep_cells // len(replace(grid, repeats=1).cells())
    grid = replace(grid, repeats=max(1, min(grid.repeats, affordable)))
    table, _ = _so_far(session, grid, "Fitting the map")
    key = _key_of(grid, table), measure
    charts.show(session, "delta", key, lambda: delta_map_chart(table, measure, sweep=grid))
