"""The suspect rows: what they share, their list and ticks, why, and the table without them."""

from collections.abc import Hashable
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd
import streamlit as st

from gbviz.arrays import Mask
from gbviz.data.classes import written
from gbviz.export.cleaned_file import copy_of_file, copy_of_frame
from gbviz.export.row_names import row_names
from gbviz.figures.data_page.suspect_charts import likeness_chart, suspects_chart
from gbviz.scenes.scene import MOST_TICKS, UPLOAD, Scene
from gbviz.studies import wording
from gbviz.studies.inputs import tree_settings
from gbviz.studies.suspects.flags import flag_columns
from gbviz.studies.suspects.similar_rows import explain, place
from gbviz.studies.verdict.calls import verdict_study
from gbviz.studies.verdict.outcome import Verdict
from gbviz.studies.verdict.sentences import removal_sentence
from gbviz.ui import results
from gbviz.ui.runtime import work
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import charts, controls

TICK = "Leave out"
TICKS_DECIDE = "The advice above, its code, the report and the download all follow your ticks."
ADDED = "Our columns give each row's expected value, score, flag, hint, cause and tick."
LETTER_WIDTH, CELL_MARGIN = 7, 24  # pixels
FORMATS = {
    "Expected": st.column_config.NumberColumn(format="%.6g"),
    "Observed": st.column_config.NumberColumn(format="%.10g"),
    "Score": st.column_config.NumberColumn(
        format="%.1f", help="How far off the row is. Above 4, it is suspect."
    ),
}


def show(session: Session, verdict: Verdict) -> Verdict:
    """Draws the suspects' chart, list and downloads, and returns the verdict on the ticked rows."""
    scene = session.scene
    data, suspects, ticked = results.whole_data(session), verdict.suspects, ticks(scene, verdict)
    key = data.digest, tree_settings(scene.settings())
    drawn = partial(suspects_chart, suspects.assign(left_out=ticked), data.target_name, data.name)
    charts.show(session, "suspects", (key, np.packbits(ticked).tobytes()), drawn)
    with st.container():
        for cause in suspects.attrs["causes"]:
            st.warning(controls.text(cause), icon=":material/join_inner:")
    # A tick that was changed under other settings stays in the list, so that it can be undone.
    listed = suspects[suspects["suspect"] | suspects.index.isin([*scene.out, *scene.keep])]
    rows = listed.sort_values("score", ascending=False, kind="stable").index
    with st.container():
        if len(rows):
            _why(session, suspects, rows, key)
            _listing(session, verdict, rows, ticked)
    effect = st.container()
    _downloads(session, suspects, ticked)  # first, so that they never wait for a new verdict
    with effect:
        verdict = as_ticked(session, verdict)
        if ticked.any() and verdict.removal:
            these = f"the {wording.counted(int(ticked.sum()), 'ticked row')}"
            sentence = removal_sentence(verdict.removal, these)
            st.markdown(f"{sentence} That is on held-out rows, ticked or not.")
    return verdict


def as_ticked(session: Session, advised: Verdict) -> Verdict:
    """The verdict that the page and the report state: made anew if the visitor changed a tick."""
    if ((ticked := ticks(session.scene, advised)) == advised.left_out).all():
        return advised
    arguments = results.verdict_arguments(session)
    task = partial(verdict_study, *arguments, advised.suspects, left_out=ticked)
    key = "verdict", verdict_key(session)
    return cast(Verdict, work.run(session, "Comparing the losses with your ticks", key, task))


def verdict_key(session: Session) -> Hashable:
    """What tells the result of `as_ticked` from any other."""
    return results.verdict_key(session), session.scene.out, session.scene.keep


def ticks(scene: Scene, verdict: Verdict) -> Mask:
    """The rows to leave out: the verdict's, with the visitor's changes."""
    rows = verdict.suspects.index
    return np.asarray((verdict.left_out | rows.isin(scene.out)) & ~rows.isin(scene.keep))


def _why(session: Session, suspects: pd.DataFrame, rows: "pd.Index[int]", key: Hashable) -> None:
    """Lets the visitor pick a suspect row, and shows it among the rows that are most like it."""
    scene = session.scene
    data = results.whole_data(session)
    row = int(rows[0]) if scene.why is None or scene.why >= len(data) else scene.why
    labels = suspects["observed"]
    options = {int(at): f"{place(data, at)}: {written(labels[at], '.10g')}" for at in (*rows, row)}
    help = "Shows the row among the rows that are most like it."
    controls.pick(session, "why", "Why does a row stand out?", options, help, value=row, width=320)
    why = session.cache.remember(("likeness", key, row), lambda: explain(data, suspects, row))
    charts.show(session, "likeness", (key, row), lambda: likeness_chart(why))
    with st.expander("These rows and their main features"):
        st.dataframe(why.table)


def _names(session: Session) -> pd.DataFrame:
    """Columns that identify each row to the visitor: from their file, or else a row number."""
    scene = session.scene
    data = results.whole_data(session)
    if scene.data != UPLOAD or not (file := session.upload):
        return pd.DataFrame({"Row": range(len(data))})
    table, selection = session.file.table(scene), session.file.selection(scene)
    given = file.content, table, table.lines[selection.rows], selection.left_out
    key = "row names", table, data.digest, tuple(selection.left_out.items())
    return session.cache.remember(key, lambda: row_names(*given))


def _listing(session: Session, verdict: Verdict, rows: "pd.Index[int]", ticked: Mask) -> None:
    """Shows the suspect rows in a table, with a tick box for leaving each one out."""
    shown = verdict.suspects.loc[rows, ["observed", "expected", "score", "hint", "cause"]]
    shown, formats = shown.rename(columns=str.title), dict(FORMATS)
    for name in ("Observed", "Expected"):
        if shown[name].dtype.kind != "f":  # or truth values would look like more boxes to tick
            shown[name], formats[name] = shown[name].astype(str), st.column_config.TextColumn()
    for name in ("Hint", "Cause"):
        if longest := shown[name].str.len().max():
            formats[name] = st.column_config.TextColumn(
                width=int(LETTER_WIDTH * longest + CELL_MARGIN)
            )
        else:
            shown = shown.drop(columns=name)
    names = _names(session).loc[rows]
    listing = pd.concat([pd.DataFrame({TICK: ticked[rows]}, rows), names, shown], axis="columns")

    def seen(ticks: Mask) -> object:
        return results.whole_data(session).digest, list(rows), list(ticks[rows])

    def accept(edits: dict[str, Any]) -> object:
        now = session.scene
        out, keep = set(now.out), set(now.keep)
        for at, cells in edits["edited_rows"].items():
            row, is_ticked = int(rows[at]), bool(cells.get(TICK))
            out, keep = out - {row}, keep - {row}
            if is_ticked != verdict.left_out[row]:
                (out if is_ticked else keep).add(row)
        session.choose(out=tuple(sorted(out)[:MOST_TICKS]), keep=tuple(sorted(keep)[:MOST_TICKS]))
        return seen(ticks(session.scene, verdict))

    start = "The mistakes start ticked, and the others are only worth a look."
    if not verdict.left_out.any():
        start = "None starts ticked: they are only worth a look."
    st.caption(f"Every suspect, the worst first. {start} {TICKS_DECIDE}")
    tie, fixed = controls.bound(session, "out", seen(ticked), accept), list(listing.columns[1:])
    st.data_editor(listing, hide_index=True, disabled=fixed, column_config=formats, **tie)


def _downloads(session: Session, suspects: pd.DataFrame, ticked: Mask) -> None:
    """Shows download buttons for the table with our columns added, and without the ticked rows."""
    scene = session.scene
    frame, positions = results.whole_table(session)
    give = partial(copy_of_frame, wording.file_stem(results.whole_data(session).name), frame)
    declared = positions[:0]
    if scene.data == UPLOAD and (file := session.upload):
        declared = session.file.selection(scene).declared_missing
        give = partial(copy_of_file, file.content, session.file.table(scene))
    flagged = give(added=flag_columns(len(frame), positions, suspects, ticked))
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
