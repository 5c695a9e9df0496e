"""The suspect rows: what they share, their list and ticks, why, and the table without them."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gbviz.arrays import Mask
from gbviz.data.classes import written
from gbviz.export.giveback import give_back, give_frame
from gbviz.figures.suspect_charts import likeness_chart, suspects_chart
from gbviz.models.settings import Settings
from gbviz.scenes.scene import MOST_TICKS, UPLOAD, Scene
from gbviz.studies import wording
from gbviz.studies.inputs import tree_settings
from gbviz.studies.suspects.flags import OF_ONE_CAUSE, flags_of, refit_without, without_repeats
from gbviz.studies.suspects.likeness import explain, place
from gbviz.ui import cache, charts, controls, state, upload, work

MOST_LISTED = 200
LEAST_LISTED = 10
TICK = "Leave out"
ADDED = "Our columns give each row's expected value, score, flag, hint, cause and tick."
MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "mae": ("MAE", wording.number),
    "r2": ("R²", "{:.3f}".format),
    "accuracy": ("accuracy", "{:.1%}".format),
    "log_loss": ("log-loss", wording.number),
}
FORMATS = {
    "Expected": st.column_config.NumberColumn(format="%.4g"),
    "Observed": st.column_config.NumberColumn(format="%.10g"),
    "Score": st.column_config.NumberColumn(
        format="%.1f", help="How far off the row is. Above 4, it is suspect."
    ),
}


def show(scene: Scene, suspects: pd.DataFrame, settings: Settings) -> None:
    data, ticked = work.whole_data(scene), _ticked(scene, suspects)
    key = data.digest, tree_settings(scene.settings())
    charts.show("suspects", key, lambda: suspects_chart(suspects, data.target_name, data.name))
    with st.container():
        for cause in suspects.attrs["causes"]:
            st.warning(controls.text(cause), icon=":material/join_inner:")
    rows = _listed(scene, suspects)
    _why(scene, suspects, rows, key)
    _listing(scene, suspects, rows, ticked)
    with st.container():
        if ticked.any():
            _preview(scene, settings, ticked)
    _downloads(scene, suspects, ticked)


def _ticked(scene: Scene, suspects: pd.DataFrame) -> Mask:
    rows = suspects.index
    return np.asarray((suspects["suspect"] | rows.isin(scene.out)) & ~rows.isin(scene.keep))


def _listed(scene: Scene, suspects: pd.DataFrame) -> "pd.Index[int]":
    """The rows with the highest scores, but only a few of each cause."""
    rest = without_repeats(suspects)
    count = min(max(int(rest["suspect"].sum()), LEAST_LISTED), MOST_LISTED)
    worst = rest.nlargest(count, "score").index
    # A tick that was changed under other settings stays in the list, so that it can be undone.
    return worst.append(suspects.index.intersection([*scene.out, *scene.keep]).difference(worst))


def _why(scene: Scene, suspects: pd.DataFrame, rows: "pd.Index[int]", key: Hashable) -> None:
    data = work.whole_data(scene)
    row = int(rows[0]) if scene.why is None or scene.why >= len(data) else scene.why
    labels = suspects["observed"]
    options = {int(at): f"{place(data, at)}: {written(labels[at], '.10g')}" for at in (*rows, row)}
    help = "Shows the row among the rows that are most like it."
    controls.pick("why", "Why does a row stand out?", options, help, value=row, width=320)
    why = cache.remember(("likeness", key, row), lambda: explain(data, suspects, row))
    charts.show("likeness", (key, row), lambda: likeness_chart(why))
    with st.expander("These rows and their main features"):
        st.dataframe(why.table)


def _listing(scene: Scene, suspects: pd.DataFrame, rows: "pd.Index[int]", ticked: Mask) -> None:
    columns = ["observed", "expected", "score", "hint", *["cause"] * bool(suspects.attrs["causes"])]
    shown, formats = suspects.loc[rows, columns].rename(columns=str.title), FORMATS
    if scene.classes:  # as text, or truth values would look like more boxes to tick
        shown = shown.drop(columns="Hint").astype({"Observed": str, "Expected": str})
        formats = {"Score": FORMATS["Score"]}
    places = {"Line": suspects["line"][rows]} if "line" in suspects else {"Row": rows}
    listing = pd.DataFrame({TICK: ticked[rows]} | places, rows).join(shown)

    def seen(ticks: Mask) -> object:
        return work.whole_data(scene).digest, list(rows), list(ticks[rows])

    def accept(edits: dict[str, Any]) -> object:
        now = state.scene()
        out, keep = set(now.out), set(now.keep)
        for at, cells in edits["edited_rows"].items():
            row, is_ticked = int(rows[at]), bool(cells.get(TICK))
            out, keep = out - {row}, keep - {row}
            if is_ticked != suspects["suspect"][row]:
                (out if is_ticked else keep).add(row)
        state.choose(out=tuple(sorted(out)[:MOST_TICKS]), keep=tuple(sorted(keep)[:MOST_TICKS]))
        return seen(_ticked(state.scene(), suspects))

    more = int(suspects["suspect"].drop(index=rows).sum())
    each = f", and at most {OF_ONE_CAUSE} of one cause" * bool(suspects["cause"].any())
    unlisted = f" Not listed, and counted as ticked: {wording.counted(more, 'more suspect')}."
    st.caption(
        f"The rows with the highest scores{each}. Tick rows to preview the fit without them, "
        f"and to leave them out of the download.{unlisted * bool(more)}"
    )
    tie, fixed = controls.bound("out", seen(ticked), accept), list(listing.columns[1:])
    st.data_editor(listing, hide_index=True, disabled=fixed, column_config=formats, **tie)


def _preview(scene: Scene, settings: Settings, ticked: Mask) -> None:
    data, rows = work.whole_data(scene), np.flatnonzero(ticked)
    key = ("refit", data.digest, settings, rows.tobytes())
    refit = cache.remember(key, lambda: refit_without(data, settings, rows))
    first, second = (
        (name, f"from **{show(refit.before[key])}** to **{show(refit.after[key])}**")
        for key, (name, show) in MEASURES.items()
        if key in refit.before
    )
    st.markdown(
        f"Without the {wording.counted(refit.removed, 'ticked training row')}, "
        f"{' goes '.join(first)}, and {' '.join(second)}, with "
        f"{wording.loss_name(settings.loss)}. Both are scored on the same "
        f"{refit.held_out:,} held-out rows, ticked or not."
    )


def _downloads(scene: Scene, suspects: pd.DataFrame, ticked: Mask) -> None:
    frame, positions = work.whole_table(scene)
    give = partial(give_frame, wording.file_stem(work.whole_data(scene).name), frame)
    if scene.data == UPLOAD and (file := upload.current()):
        give = partial(give_back, file.content, upload.table(scene))
    flagged = give(added=flags_of(len(frame), positions, suspects.assign(left_out=ticked)))
    without = f"Download without the {wording.counted(int(ticked.sum()), 'ticked row')}"
    copies = {"Download with our columns added": flagged}
    if ticked.any():
        copies[without] = give(without=positions[ticked])
    with st.container(horizontal=True):
        for label, copy in copies.items():
            st.download_button(label, copy.make, copy.name, copy.media_type, **controls.DOWNLOAD)
    kept = "Your own cells come back as they were." * (scene.data == UPLOAD)
    st.caption(" ".join([ADDED, kept, *map(controls.text, flagged.notes)]))
