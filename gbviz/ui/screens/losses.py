"""Losses: why does Huber resist, and what does δ do?"""

import streamlit as st

from gbviz.figures.losses_page.losses_chart import losses_chart
from gbviz.models.settings import Settings
from gbviz.scenes.scene import FORMULA, Scene
from gbviz.studies import wording
from gbviz.studies.rounds.findings import caption_of
from gbviz.studies.rounds.influence import influence, influence_type, suited_losses
from gbviz.studies.rounds.replay import Replay
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import charts, controls, model_file, sidebar


def toolbar(session: Session) -> None:
    """Shows the choice of losses and then δ, which so stands next to the curves on a phone too."""
    scene, settings = session.scene, model_file.shown_settings(session)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        labels, help = sidebar.loss_labels(scene), "Each is drawn over the same fit."
        chosen = [loss for loss in _chosen(scene, settings) if loss in labels]
        controls.several(session, "curves", "Losses", labels, help, chosen, width=440, wrap=True)
        if any(loss.uses_delta for loss in settings.task.losses.values()):
            with st.container(width=440):
                sidebar.setting(session, "delta")


def show(session: Session) -> None:
    """Draws the Losses page: each chosen loss's curves over a fit's residuals, and its formula."""
    scene, replay = session.scene, model_file.shown_replay(session)
    if not (losses := _drawn(scene, replay)):
        st.info("Choose at least one loss.")
        return
    at, kind = scene.round_of(replay.rounds), influence_type(replay.task)
    misses = f"{kind.quantity.capitalize()}s"
    caption = f"{misses} at round {at}. {caption_of(replay)}"
    key = (model_file.key_of(session, replay), scene.delta, at, losses)
    charts.show(
        session,
        "losses",
        key,
        lambda: losses_chart(influence(replay, at, scene.delta, losses), caption),
    )

    with st.container(width=440):
        help = f"The {misses.lower()} are those of the Rounds page's model at this round."
        controls.slider(session, "round", f"{misses} of round", help, range(replay.rounds + 1), at)
    with st.container(horizontal=True):
        for loss in map(replay.task.find_loss, losses):
            with st.container(border=True, width=320, height="stretch"):
                st.markdown(f"**{wording.capitalised(loss.label)}**  \n{loss.meaning}")
                controls.equations(loss)
    if kind.symbols:
        st.caption(kind.symbols)


def _chosen(scene: Scene, settings: Settings) -> tuple[str, ...]:
    """The visitor's losses if they are for this target, or else the usual two and the model's."""
    if scene.curves is not None and set(scene.curves) <= set(scene.loss_choices):
        return scene.curves
    own = settings.loss if settings.loss in settings.task.losses else FORMULA
    return tuple(dict.fromkeys([*influence_type(settings.task).featured, own]))


def _drawn(scene: Scene, replay: Replay) -> tuple[str, ...]:
    """The names or formulas of the chosen losses that suit the labels. The others get a note."""
    suited, chosen = (*suited_losses(replay), FORMULA), _chosen(scene, replay.model.settings)
    with st.container():
        if unsuited := [wording.loss_name(loss) for loss in chosen if loss not in suited]:
            controls.show_warnings(
                f"Not drawn: these labels do not suit {wording.listed(unsuited)}."
            )
    return tuple(scene.loss_text(loss) for loss in chosen if loss in suited)
