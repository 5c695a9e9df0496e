"""Rounds: what does each tree add, and when should I stop?"""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from gbviz.data.dataset import Dataset
from gbviz.data.edits import has_one_feature, has_two_features, is_editable
from gbviz.figures.rounds_page.canvas_chart import canvas_chart
from gbviz.figures.rounds_page.effects_chart import effects_chart
from gbviz.figures.rounds_page.fit_chart import fit_chart, two_models_chart
from gbviz.figures.rounds_page.inside_chart import inside_chart, row_chart
from gbviz.figures.rounds_page.maps_chart import maps_chart
from gbviz.figures.rounds_page.sheet_chart import sheet_chart
from gbviz.figures.rounds_page.tree_chart import gains_chart, tree_chart
from gbviz.models.parameters import ABOUT
from gbviz.scenes.parsers import parse_rounds
from gbviz.scenes.scene import CHOICES, MODEL_FIELDS, RIVAL_PREFIX
from gbviz.studies.rounds import patterns
from gbviz.studies.rounds.replay import Replay
from gbviz.studies.wording import class_names
from gbviz.ui import results
from gbviz.ui.runtime.session import Session
from gbviz.ui.widgets import (
    challenge,
    charts,
    controls,
    editing,
    model_file,
    sidebar,
)
from gbviz.ui.widgets.controls import NO_LABEL

INTRODUCTION = "Gradient boosting adds one small tree each round, to correct what is still wrong."
VIEWS = {
    "fit": "Fit",
    "inside": "Inside a round",
    "effects": "Effects",
    "maps": "Maps",
    "sheet": "Contact sheet",
}
ALWAYS_COMPARED = ("engine", "loss", "rate", "depth")  # others show in Compare once they differ
AGAINST = {
    "inside": ("Against the main feature", "Against "),
    "effects": ("The main features", "Only "),
}


@dataclass(frozen=True)
class View:
    """What the page shows for a scene."""

    name: str
    offered: dict[str, str]  # the views that suit this data
    data: Dataset
    is_ours: bool  # whether the model is fitted here, and not read from a file

    @property
    def compares(self) -> bool:
        """Whether this view can show a second model beside the first."""
        return self.is_ours and self.name in ("fit", "effects")

    @property
    def has_feature(self) -> bool:
        """Whether there is a choice of what to draw against."""
        is_class_map = (
            self.name not in AGAINST and bool(self.data.classes) and has_two_features(self.data)
        )
        return not (self.name == "maps" or is_class_map or has_one_feature(self.data))


def _view(session: Session) -> View:
    """Works out which of the Rounds page's views to show, which are on offer, and on what data."""
    scene = session.scene
    is_ours = model_file.current(session) is None
    data = results.shown_data(session) if is_ours else model_file.shown_replay(session).dataset
    has_maps = has_two_features(data) and not data.classes  # for classes, the fit itself is a map
    offered = {name: label for name, label in VIEWS.items() if name != "maps" or has_maps}
    name = scene.view if scene.view in offered and len(data) else "fit"
    return View(name, offered, data, is_ours)


def show(session: Session) -> None:
    """Draws the Rounds page's chosen view of a fit, round by round."""
    scene = session.scene
    shown = _view(session)
    view, data = shown.name, shown.data
    on_edit = partial(editing.apply, session, dataset=data) if shown.is_ours else None
    if not len(data):
        charts.play(session, "canvas", canvas_chart, on_edit=on_edit)
        return
    feature = scene.x if shown.has_feature and scene.x in range(data.features.shape[1]) else None
    replay = model_file.shown_replay(session)
    rival_settings = scene.rival_settings() if shown.compares else None
    replays = (
        [replay, results.replay(session, data, rival_settings)] if rival_settings else [replay]
    )
    with st.container():
        if taken_up := challenge.current(session):
            challenge.progress(session, taken_up, replay)
        controls.show_warnings(*(warning for each in replays for warning in each.model.warnings))
    key = (model_file.key_of(session, replay), rival_settings, view, feature, scene.label)
    play = partial(charts.play, session, key, opening=scene.opening_round, on_edit=on_edit)
    if view == "effects":
        play(lambda: effects_chart(replays, [] if feature is None else [feature], scene.label))
    elif rival_settings:
        play(lambda: two_models_chart(replay, replays[1], feature))
    elif view == "fit":
        play(lambda: fit_chart(replay, feature))
        if not data.classes:
            _pattern_test(session, replay)
    elif view == "maps":
        play(lambda: maps_chart(replay))
    elif view == "inside":
        play(lambda: inside_chart(replay, feature, scene.label), follows=True)
        _anatomy(session, replay)
    else:
        rounds = _sheet_rounds(scene.sheet, replay.rounds)
        charts.show(
            session, "sheet", (*key, *rounds), partial(sheet_chart, replay, rounds, feature)
        )


def _pattern_test(session: Session, replay: Replay) -> None:
    """Shows, folded away, how the residuals are tested for a pattern, and this round's p-value."""
    with (fold := controls.fold("How a pattern in the residuals is found")):
        if fold.open:
            at = session.scene.round_of(replay.rounds)
            p = patterns.pattern_p_values(replay)[at]
            st.markdown(f"At round {at}, p = {p:.2g}. {patterns.METHOD}")


def _sheet_rounds(text: str, last: int) -> list[int]:
    """Parses typed rounds such as "1-4, 50", and drops with a notice any after the fit's last."""
    ranges = parse_rounds(text)
    rounds = list(dict.fromkeys(at for own in ranges for at in own[: last + 1] if at <= last))
    with st.container():
        if not ranges or max(own[-1] for own in ranges) > last:
            rest = "later ones are left out" if rounds else "that one is shown"
            st.info(f"The fit ends at round {last}, so {rest}.", icon=":material/info:")
    return rounds or [last]


def toolbar(session: Session) -> None:
    """Shows the Rounds page's controls: the view, the feature, comparing and editing points."""
    shown = _view(session)
    view, data = shown.name, shown.data
    with st.container(horizontal=True, vertical_alignment="center", key="introduction"):
        if taken_up := challenge.current(session):
            challenge.heading(session, taken_up)
        else:
            st.markdown(INTRODUCTION, width="content")
            st.page_link(session.pages["learn"], label="Learn how", icon=":material/school:")
            challenge.offer(session)
    with st.container(horizontal=True, vertical_alignment="center", key="toolbar"):
        if len(data):
            controls.switch(session, "view", "View", shown.offered, **NO_LABEL)
        if view == "sheet":
            help, icon = "Up to twelve, such as 1-4, 18-20, 50.", ":material/grid_view:"
            controls.typed(
                session, "sheet", "Rounds to show", help, width=190, icon=icon, **NO_LABEL
            )
        if shown.has_feature:
            default, opening = AGAINST.get(view, ("Against the prediction", "Against "))
            names = {at: f"{opening}{name}" for at, name in enumerate(data.features.columns)}
            options, help = {None: default} | names, "What is drawn along the horizontal axis."
            controls.pick(session, "x", "Feature", options, help, width=220, **NO_LABEL)
        if view in AGAINST and len(data.classes) > 2:
            options = {at: f"The trees of {name}" for at, name in enumerate(class_names(data))}
            help = "Each round grows a tree for every class."
            controls.pick(session, "label", "Class", options, help, width=220, **NO_LABEL)
        if shown.compares:
            if len(data):
                _compare(session)
            fixes_points = taken_up and not taken_up.most_points
            if view == "fit" and is_editable(data) and not fixes_points:
                editing.toolbar(session, data)


def _compare(session: Session) -> None:
    """Shows the Compare popover, and a button to stop comparing if a second model is set."""

    def clear() -> None:
        session.choose(**dict.fromkeys(RIVAL_PREFIX + name for name in MODEL_FIELDS))

    with (fold := controls.fold("Compare", st.popover, icon=":material/compare:")):
        if fold.open:
            with st.container(width=260):  # which leaves most of both charts in view
                _rival(session)
    if session.scene.rival:
        st.button("Stop comparing", on_click=clear, type="tertiary", icon=":material/close:")


def _rival(session: Session) -> None:
    """Shows the controls for model B, the one that is compared with the sidebar's model."""

    def pin() -> None:
        now = session.scene
        session.choose(**{RIVAL_PREFIX + name: getattr(now, name) for name in MODEL_FIELDS})

    scene, session.follows_sliders = session.scene, True
    differing = [name for name, value in scene.rival.items() if value != getattr(scene, name)]
    labels = [ABOUT[CHOICES[name].sets].label for name in MODEL_FIELDS if name in differing]
    state = f"differs in: {', '.join(labels)}" if labels else "follows A until you change it here"
    st.caption(f"Model A has the sidebar's settings. Model B {state}.")
    for name in MODEL_FIELDS:
        if name in (*ALWAYS_COMPARED, *differing):
            sidebar.setting(session, RIVAL_PREFIX + name)
    help = "B keeps all of these settings while you change A."
    st.button("Pin the current run as B", on_click=pin, icon=":material/keep:", help=help)


def _anatomy(session: Session, replay: Replay) -> None:
    """Shows the current round's tree, its split gains, and how one row's prediction adds up."""
    scene = session.scene
    at = scene.round_of(replay.rounds)
    key = (model_file.key_of(session, replay), at, scene.label)
    with st.container():
        if at > 0:
            charts.show(session, "tree", key, lambda: tree_chart(replay, at, scene.label))
        if at > 0 and not replay.model.origin.library:
            charts.show(session, "gains", key, lambda: gains_chart(replay, at, scene.label))
    last = len(replay.dataset) - 1
    controls.whole(
        session, "row", "Follow row", 0, last, "By its position in the table, from 0.", width=160
    )
    charts.show(
        session, "row", (key, scene.row), lambda: row_chart(replay, min(scene.row, last), at)
    )
