"""The suspect rows: what they share, their list and ticks, why, and the table without them."""

from collections.abc import Hashable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gbviz.arrays import Mask
from gbviz.data.classes import written
from gbviz.errors import InputError
from gbviz.export.giveback import give_back, give_frame
from gbviz.export.row_names import row_names
from gbviz.figures.suspect_charts import likeness_chart, suspects_chart
from gbviz.scenes.scene import MOST_TICKS, UPLOAD, Scene
from gbviz.studies import wording
from gbviz.studies.inputs import tree_settings
from gbviz.studies.suspects.flags import flags_of
from gbviz.studies.suspects.likeness import explain, place
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.sentences import removal_sentence
from gbviz.ui import cache, charts, controls, state, upload, work

TICK = "Leave out"
ADDED = "Our columns give each row's expected value, score, flag, hint, cause and tick."
LETTER_WIDTH, CELL_MARGIN = 7, 24  # pixels
FORMATS = {
    "Expected": st.column_config.NumberColumn(format="%.6g"),
    "Observed": st.column_config.NumberColumn(format="%.10g"),
    "Score": st.column_config.NumberColumn(
        format="%.1f", help="How far off the row is. Above 4, it is suspect."
    ),
}


def show(scene: Scene, verdict: Verdict) -> None:
    data, suspects, ticked = work.whole_data(scene), verdict.suspects, ticks(scene, verdict)
    key = data.digest, tree_settings(scene.settings())
    drawn = partial(suspects_chart, suspects.assign(left_out=ticked), data.target_name, data.name)
    charts.show("suspects", (key, np.packbits(ticked).tobytes()), drawn)
    with st.container():
        for cause in suspects.attrs["causes"]:
            st.warning(controls.text(cause), icon=":material/join_inner:")
    # A tick that was changed under other settings stays in the list, so that it can be undone.
    listed = suspects[suspects["suspect"] | suspects.index.isin([*scene.out, *scene.keep])]
    rows = listed.sort_values("score", ascending=False, kind="stable").index
    with st.container():
        if len(rows):
            _why(scene, suspects, rows, key)
            _listing(scene, verdict, rows, ticked)
    effect = st.container()
    _downloads(scene, suspects, ticked)  # first, so that they never wait for the preview
    if ticked.any():
        with effect:
            _preview(scene, verdict, ticked)


def ticks(scene: Scene, verdict: Verdict) -> Mask:
    """The rows to leave out: the verdict's, with the visitor's changes."""
    rows = verdict.suspects.index
    return np.asarray((verdict.left_out | rows.isin(scene.out)) & ~rows.isin(scene.keep))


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


def _names(scene: Scene) -> pd.DataFrame:
    data = work.whole_data(scene)
    if scene.data != UPLOAD or not (file := upload.current()):
        return pd.DataFrame({"Row": range(len(data))})
    table, selection = upload.table(scene), upload.selection(scene)
    given = file.content, table, table.lines[selection.rows], selection.left_out
    key = "row names", table, data.digest, tuple(selection.left_out.items())
    return cache.remember(key, lambda: row_names(*given))


def _listing(scene: Scene, verdict: Verdict, rows: "pd.Index[int]", ticked: Mask) -> None:
    shown = verdict.suspects.loc[rows, ["observed", "expected", "score", "hint", "cause"]]
    shown, formats = shown.rename(columns=str.title), dict(FORMATS)
    if scene.classes:  # as text, or truth values would look like more boxes to tick
        shown, formats = (
            shown.astype({"Observed": str, "Expected": str}),
            {"Score": FORMATS["Score"]},
        )
    for name in ("Hint", "Cause"):
        if longest := shown[name].str.len().max():
            formats[name] = st.column_config.TextColumn(
                width=int(LETTER_WIDTH * longest + CELL_MARGIN)
            )
        else:
            shown = shown.drop(columns=name)
    names = _names(scene).loc[rows]
    listing = pd.concat([pd.DataFrame({TICK: ticked[rows]}, rows), names, shown], axis="columns")

    def seen(ticks: Mask) -> object:
        return work.whole_data(scene).digest, list(rows), list(ticks[rows])

    def accept(edits: dict[str, Any]) -> object:
        now = state.scene()
        out, keep = set(now.out), set(now.keep)
        for at, cells in edits["edited_rows"].items():
            row, is_ticked = int(rows[at]), bool(cells.get(TICK))
            out, keep = out - {row}, keep - {row}
            if is_ticked != verdict.left_out[row]:
                (out if is_ticked else keep).add(row)
        state.choose(out=tuple(sorted(out)[:MOST_TICKS]), keep=tuple(sorted(keep)[:MOST_TICKS]))
        return seen(ticks(state.scene(), verdict))

    start = "The mistakes start ticked, and the others are only worth a look."
    if not verdict.left_out.any():
        start = "None starts ticked: they are only worth a look."
    st.caption(f"Every suspect, the worst first. {start} Ticked rows are left out of the download.")
    tie, fixed = controls.bound("out", seen(ticked), accept), list(listing.columns[1:])
    st.data_editor(listing, hide_index=True, disabled=fixed, column_config=formats, **tie)


def _preview(scene: Scene, verdict: Verdict, ticked: Mask) -> None:
    removal = verdict.removal if (ticked == verdict.left_out).all() else None
    try:
        removal = removal or work.preview(scene, verdict, ticked)
    except InputError as error:  # which must not take the rest of the page with it
        controls.refuse(error)
        return
    rows = f"the {wording.counted(int(ticked.sum()), 'ticked row')}"
    st.markdown(f"{removal_sentence(removal, rows)} That is on held-out rows, ticked or not.")


def _downloads(scene: Scene, suspects: pd.DataFrame, ticked: Mask) -> None:
    frame, positions = work.whole_table(scene)
    give = partial(give_frame, wording.file_stem(work.whole_data(scene).name), frame)
    declared = positions[:0]
    if scene.data == UPLOAD and (file := upload.current()):
        declared = upload.selection(scene).declared_missing
        give = partial(give_back, file.content, upload.table(scene))
    flagged = give(added=flags_of(len(frame), positions, suspects, ticked))
    parts = [f"the {wording.counted(int(ticked.sum()), 'ticked row')}"] if ticked.any() else []
    if len(declared):
        parts.append(f"the {wording.counted(len(declared), 'row')} whose target is missing")
    copies = {"Download with our columns added": flagged}
    if parts:
        without = np.union1d(positions[ticked], declared)
        copies[f"Download without {' and '.join(parts)}"] = give(without=without)
    with st.container(horizontal=True):
        for label, copy in copies.items():
            st.download_button(label, copy.make, copy.name, copy.media_type, **controls.DOWNLOAD)
    kept = ["Your own cells come back as they were."] if scene.data == UPLOAD else []
    notes = list(copies.values())[-1].notes  # those of the cleaned file, if there is one
    st.caption(" ".join([ADDED, *kept, *map(controls.text, notes)]))
