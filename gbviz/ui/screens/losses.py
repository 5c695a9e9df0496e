"""Losses: why does Huber resist, and what does δ do?"""

import streamlit as st

from gbviz.core.losses import RobustLogLoss
from gbviz.figures.losses_page.losses_chart import losses_chart
from gbviz.studies import wording
from gbviz.studies.rounds.findings import caption_of
from gbviz.studies.rounds.influence import influence
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import (
    charts,
    controls,
    model_file,
    sidebar,
)


def show(session: Session) -> None:
    """Draws the Losses page: each loss's curves over a fit's residuals, and its formula."""
    scene = session.scene
    replay = model_file.shown_replay(session)
    at, settings, classes = (
        scene.round_of(replay.rounds),
        replay.model.settings,
        replay.task.classes,
    )
    left, right = st.columns(2, gap="medium")
    misses = "Margins" if classes else "Residuals"
    if not classes:
        with left:
            sidebar.setting(session, "delta")
    with left if classes else right:
        help = f"The {misses.lower()} are those of the Rounds page's model at this round."
        controls.slider(session, "round", f"{misses} of round", help, range(replay.rounds + 1), at)

    caption = f"{misses} at round {at}. {caption_of(replay)}"
    key = (model_file.key_of(session, replay), scene.delta, at)
    charts.show(
        session, "losses", key, lambda: losses_chart(influence(replay, at, scene.delta), caption)
    )

    y = replay.dataset.target[replay.dataset.is_train]
    offered = (loss() for loss in settings.task.suited_losses.values())
    losses = {loss.name: loss for loss in offered if not loss.unsuited(y).any()}
    with st.container(horizontal=True):
        for loss in (losses | {settings.loss: settings.make_loss()}).values():
            with st.container(border=True, width=320, height="stretch"):
                st.markdown(f"**{wording.capitalised(loss.label)}**  \n{loss.meaning}")
                controls.equations(loss)
    if classes:
        st.caption(
            "p is the probability that a row's own class gets, and m its margin. The robust loss "
            f"has q = {RobustLogLoss.q}. It sharpens p to s, so that p itself stays calibrated."
        )
