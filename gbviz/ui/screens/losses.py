"""Losses: why does Huber resist, and what does δ do?"""

import streamlit as st

from gbviz.core.formula import Formula
from gbviz.figures.losses_chart import losses_chart
from gbviz.figures.stage import caption_of
from gbviz.scenes.scene import Scene
from gbviz.studies import wording
from gbviz.studies.rounds.influence import influence
from gbviz.ui import charts, controls, sidebar, state, work

# The loss, its gradient, and what that means for an outlier.
FORMULAS = {
    "squared_error": (r"\tfrac12 r^2", "r", "The further off, the harder it pulls."),
    "absolute_error": ("|r|", r"\operatorname{sign} r", "Every row pulls alike."),
    "huber": (
        r"\begin{cases}\tfrac12 r^2 & |r|\le\delta\\"
        r"\delta\,(|r|-\tfrac12\delta) & \text{beyond}\end{cases}",
        r"\operatorname{clip}(r,-\delta,\delta)",
        "The pull stops growing at δ.",
    ),
    "pseudo_huber": (
        r"\delta^2\bigl(\sqrt{1+(r/\delta)^2}-1\bigr)",
        r"r\big/\sqrt{1+(r/\delta)^2}",
        "Huber without the corner.",
    ),
    "tukey": (
        r"\tfrac{\delta^2}{6}\bigl(1-[1-(r/\delta)^2]_+^3\bigr)",
        r"r\,[1-(r/\delta)^2]_+^2",
        "Beyond δ, a row does not pull at all.",
    ),
    "quantile": (
        r"\max\bigl(q\,r,\,(q-1)\,r\bigr)",
        r"q-[r<0]",
        "Rows above and below pull unequally.",
    ),
}


def show(scene: Scene) -> None:
    at = scene.shown_round
    left, right = st.columns(2, gap="medium")
    with left:
        sidebar.delta(scene)
    with right:
        help = "The residuals are those of the Rounds page's model at this round."
        controls.ladder("round", "Residuals of round", range(scene.rounds + 1), help, value=at)

    replay = work.replay(work.data(scene), scene.settings())
    caption = f"Residuals at round {at}. {caption_of(replay)}"
    key = (replay.dataset.digest, scene.settings(), at)
    charts.show("losses chart", key, lambda: losses_chart(influence(replay, at), caption))

    formulas = {wording.loss_label(loss): parts for loss, parts in FORMULAS.items()}
    own = scene.settings().make_loss()
    if isinstance(own, Formula):
        formulas["Your formula"] = own.latex, own.derivative_latex, "r is in spreads of the target."
    with st.container(horizontal=True):
        for name, (loss, gradient, meaning) in formulas.items():
            with st.container(border=True, width=320, height="stretch"):
                st.markdown(f"**{name}**  \n{meaning}")
                controls.equations(loss, gradient)


if __name__ == "__main__":
    show(state.scene())
