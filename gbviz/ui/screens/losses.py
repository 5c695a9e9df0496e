"""Losses: why does Huber resist, and what does δ do?"""

import streamlit as st

from gbviz.core.losses import RobustLogLoss
from gbviz.figures.losses_chart import losses_chart
from gbviz.scenes.scene import Scene
from gbviz.studies import wording
from gbviz.studies.rounds.findings import caption_of
from gbviz.studies.rounds.influence import influence
from gbviz.ui import charts, controls, sidebar, state, work


def show(scene: Scene) -> None:
    at = scene.shown_round
    left, right = st.columns(2, gap="medium")
    misses = "Margins" if scene.classes else "Residuals"
    if not scene.classes:
        with left:
            sidebar.setting(scene, "delta")
    with left if scene.classes else right:
        help = f"The {misses.lower()} are those of the Rounds page's model at this round."
        controls.ladder("round", f"{misses} of round", help, range(scene.rounds + 1), at)

    replay = work.replay(work.data(scene), scene.settings())
    caption = f"{misses} at round {at}. {caption_of(replay)}"
    key = (replay.dataset.digest, scene.settings(), at)
    charts.show("losses", key, lambda: losses_chart(influence(replay, at), caption))

    settings = scene.settings()
    y = replay.dataset.target[replay.dataset.is_train]
    offered = (loss() for loss in settings.task.suited_losses.values())
    losses = {loss.name: loss for loss in offered if not loss.unsuited(y).any()}
    with st.container(horizontal=True):
        for loss in (losses | {settings.loss: settings.make_loss()}).values():
            with st.container(border=True, width=320, height="stretch"):
                st.markdown(f"**{wording.capitalised(loss.label)}**  \n{loss.meaning}")
                controls.equations(loss)
    if scene.classes:
        st.caption(
            "p is the probability that a row's own class gets, m its margin, K the number of "
            f"classes, and q = {RobustLogLoss.q}. The robust loss ranks the classes well, but its "
            "probabilities are not calibrated: do not read them as frequencies."
        )


if __name__ == "__main__":
    show(state.scene())
