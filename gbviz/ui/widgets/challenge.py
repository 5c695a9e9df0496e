"""A challenge on the Rounds page: its goal, a hint, and whether the visitor's fit has met it."""

import streamlit as st

from gbviz.story.challenges import CHALLENGES, Challenge
from gbviz.studies.rounds.replay import Replay
from gbviz.ui.runtime.session import Session

NAMES = list(CHALLENGES)
ICON = ":material/flag:"


def current(session: Session) -> Challenge | None:
    """The challenge that the visitor has taken up, if any."""
    return CHALLENGES.get(session.scene.challenge or "")


def offer(session: Session) -> None:
    """Shows a button that starts the first challenge."""
    st.button(
        "Try a challenge", on_click=session.take_up, args=(NAMES[0],), type="tertiary", icon=ICON
    )


def heading(session: Session, challenge: Challenge) -> None:
    """Shows a challenge's goal, and the buttons for its hint, the next one and the way out."""
    at = NAMES.index(challenge.name)
    goal = challenge.goal.format(target=challenge.target)
    st.markdown(f"{ICON} **{at + 1} of {len(NAMES)}: {challenge.title}.** {goal}", width="stretch")
    st.popover("Hint", type="tertiary").markdown(challenge.hint)
    following = NAMES[(at + 1) % len(NAMES)]
    st.button("Start again", on_click=session.take_up, args=(challenge.name,), type="tertiary")
    st.button("Next", on_click=session.take_up, args=(following,), type="tertiary")
    st.button("Leave", on_click=session.take_up, args=(None,), type="tertiary")


def progress(session: Session, challenge: Challenge, replay: Replay) -> None:
    """Shows the fit's score against the goal, and once that is met, why the answer works."""
    if rule := challenge.broken_rule(session.scene):
        st.markdown(f":orange-badge[Does not count] {rule} Press **Start again**.")
        return
    score = challenge.score.of(replay)
    now = f"The {challenge.score.name} is **{challenge.score.show(score)}**."
    if challenge.is_met(score):
        st.markdown(f":green-badge[:material/check: Solved] {now} {challenge.why}")
    else:
        st.markdown(f":gray-badge[Not yet] {now}")
