"""The list of suspect rows with their ticks, and what follows from leaving those out."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gbviz.arrays import Mask
from gbviz.export.giveback import give_back, give_frame
from gbviz.models.settings import Settings
from gbviz.scenes.scene import MOST_TICKS, UPLOAD, Scene
from gbviz.studies import wording
from gbviz.studies.suspects.flags import flags_of, refit_without
from gbviz.ui import cache, controls, state, upload, work

MOST_LISTED = 200
LEAST_LISTED = 10
TICK = "Leave out"
ADDED = "Our columns give each row's expected value, score, flag and tick."
FORMATS = {
    "Expected": st.column_config.NumberColumn(format="%.4g"),
    "Observed": st.column_config.NumberColumn(format="%.10g"),
    "Score": st.column_config.NumberColumn(
        format="%.1f", help="Standard deviations from the expected value."
    ),
}


def show(scene: Scene, suspects: pd.DataFrame, settings: Settings) -> None:
    ticked = _ticked(scene, suspects)
    _listing(scene, suspects, ticked)
    with st.container():
        if ticked.any():
            _preview(scene, settings, ticked)
    _downloads(scene, suspects, ticked)


def _ticked(scene: Scene, suspects: pd.DataFrame) -> Mask:
    rows = suspects.index
    return np.asarray((suspects["suspect"] | rows.isin(scene.out)) & ~rows.isin(scene.keep))


def _listing(scene: Scene, suspects: pd.DataFrame, ticked: Mask) -> None:
    flagged = int(suspects["suspect"].sum())
    worst = suspects.nlargest(min(max(flagged, LEAST_LISTED), MOST_LISTED), "score").index
    # A row that was ticked under other settings stays in the list, so that it can be unticked.
    rows = worst.append(suspects.index.intersection([*scene.out]).difference(worst))
    shown = suspects.loc[rows, ["observed", "expected", "score", "hint"]].rename(columns=str.title)
    place = {"Line": suspects["line"][rows]} if "line" in suspects else {"Row": rows}
    listing = pd.DataFrame({TICK: ticked[rows]} | place, rows).join(shown)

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

    unlisted = f" The other {flagged - MOST_LISTED:,} suspects count as ticked."
    st.caption(
        f"The {len(worst)} rows with the highest scores. Tick rows to preview the fit without "
        f"them, and to leave them out of the download.{unlisted * (flagged > MOST_LISTED)}"
    )
    tie, fixed = controls.bound("ticks", seen(ticked), accept), list(listing.columns[1:])
    st.data_editor(listing, hide_index=True, disabled=fixed, column_config=FORMATS, **tie)


def _preview(scene: Scene, settings: Settings, ticked: Mask) -> None:
    data, rows, number = work.whole_data(scene), np.flatnonzero(ticked), wording.number
    key = ("refit", data.digest, settings, rows.tobytes())
    refit = cache.remember(key, lambda: refit_without(data, settings, rows))
    st.markdown(
        f"Without the {wording.counted(refit.removed, 'ticked training row')}, MAE goes from "
        f"**{number(refit.before['mae'])}** to **{number(refit.after['mae'])}**, and R² from "
        f"**{refit.before['r2']:.3f}** to **{refit.after['r2']:.3f}**, with "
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
