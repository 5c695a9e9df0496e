"""All that the server keeps for one visitor. No other module touches `st.session_state`.

The link is read once, when they arrive, and rewritten whenever their hand rests. A value is what
the visitor chose, or else what their lesson or challenge sets, or else the default.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from uuid import uuid4

import streamlit as st

from gbviz.data.edits import Additions, Moves
from gbviz.errors import InputError
from gbviz.scenes import limits, link
from gbviz.scenes.lessons import CHALLENGE_STARTS, LESSONS
from gbviz.scenes.scene import CHOICES, MODEL_FIELDS, READING, RIVAL_PREFIX, UPLOAD, Scene
from gbviz.ui.runtime import internals, visitor
from gbviz.ui.runtime.cache import SHARED, Cache
from gbviz.ui.runtime.jobs import QUEUE
from gbviz.ui.runtime.upload import Refusal, Upload

# A change of the key leaves these choices pointing at rows, columns or units that are gone.
_OF_THE_ROWS = ("move", "count", "row")
_BY_POSITION = (*_OF_THE_ROWS, "add", "x", "by", "out", "keep", "why")
_OF_THE_TARGET = (*_BY_POSITION, "delta", "vs_delta", "label")
COLUMNS = ("target", "task_", "use", "drop", "missing")
_OF_THE_TABLE = (*_OF_THE_TARGET, *COLUMNS, "split", "on", "aim")
OF_THE_FILE = (*_OF_THE_TABLE, *READING, "file")
_OF_THE_DATA = (*_OF_THE_TARGET, "split", "on", "aim", "rows", "noise", "holdout", "classic")
_OUTDATES = {
    **dict.fromkeys(("rows", "seed"), _OF_THE_ROWS),
    **dict.fromkeys(("use", "drop"), ("x", "by")),
    **dict.fromkeys(("tab", "header", "sep"), _OF_THE_TABLE),
    "split": ("by", "on"),
    "missing": _BY_POSITION,
    "target": (*_OF_THE_TARGET, "task_"),
    "task_": _OF_THE_TARGET,
    "data": (*_OF_THE_DATA, "lesson", "challenge"),
}
# Whoever changes one of these has chosen their data, and the pages stop bringing their examples.
_CHOOSES_DATA = frozenset({"data", "rows", "noise", "bad", "move", "add", "lesson", "challenge"})
# These redraw a chart on the same axes. Any other ends its zoom, and shows its hidden curves again.
_SAME_VIEW = (
    *MODEL_FIELDS, "noise", "seed", "bad", "kind", "size", "move", "add", "round", "trees", "row",
    "bag_depth", "repeats", "stock", "out", "keep", "why", "zoom", "hide", "detail", "count",
    "present", "holdout",
)  # fmt: skip


@dataclass
class Edition:
    """How often what a widget shows has been changed by anything but that widget."""

    number: int
    shown: object


@dataclass(frozen=True)
class Points:
    """The points that were placed by hand, as one step to undo."""

    move: Moves
    add: Additions


@dataclass(frozen=True)
class SetAside:
    """The choices about a data set that is not on show, for when it comes back."""

    chosen: dict[str, Any]
    seed: int

    @classmethod
    def of(cls, chosen: dict[str, Any], seed: int) -> "SetAside":
        """Keeps those of a visitor's choices that a change of data outdates."""
        return cls({name: value for name, value in chosen.items() if name in _OF_THE_DATA}, seed)

    def for_seed(self, seed: int) -> dict[str, Any]:
        """The choices that still hold, since another seed draws other rows."""
        gone = () if seed == self.seed else _OF_THE_ROWS
        return {name: value for name, value in self.chosen.items() if name not in gone}


@dataclass(eq=False)
class Session:
    chosen: dict[str, Any]  # the fields of the scene that differ from their defaults
    notices: list[str]  # shown above the page until the next choice
    example: dict[str, Any] | None = None  # the page's own data, or None once they chose theirs
    set_aside: dict[str, SetAside] = field(default_factory=dict)  # by the name of the data
    id: str = field(default_factory=lambda: uuid4().hex)
    editions: dict[str, Edition] = field(default_factory=dict)  # by widget
    restarts: int = 0  # how often all settings were reset
    has_arrived: bool = False  # whether a page has been drawn
    pages: dict[str, Any] = field(default_factory=dict)  # Streamlit's, to link or switch to

    # Their table.
    upload: Upload | None = None
    refusal: Refusal | None = None  # of the latest file
    missing_error: str | None = None  # why the box of missing values was not applied

    # Editing points. All positions of one drag share a gesture.
    undo: list[Points] = field(default_factory=list)
    gesture: object = None
    warned_gesture: object = None

    wanted_report: Hashable = None  # the key of the one that was asked for
    # Whether any slider outdates more than the charts: a finished report, or model B's controls.
    follows_sliders: bool = False

    # Where the browser stands.
    in_flight: int = 0  # the reports that this page lets a held slider send unanswered
    is_dragging: bool = False  # whether one is in mid-drag, so that another value will follow
    heard: int = 0  # the number of the latest report from the browser
    has_player: bool = False

    # Filling in a chart. The browser asks for each further run.
    wait_for_more: Callable[[], object] | None = None  # None once the page is finished
    paces: int = 0  # how many runs it has been told to ask for
    is_paced: bool = False  # whether this run is one of them

    @property
    def scene(self) -> Scene:
        """The visitor's choices over those of their lesson, with defaults for the rest."""
        chosen = self._with_lesson()
        plain = _scene_of(**chosen)
        if self.upload and plain.data == UPLOAD:
            return Scene.of(chosen, self.upload.classes(plain))
        return plain

    @property
    def cache(self) -> Cache:
        """What comes from an upload is its visitor's alone."""
        _end_run_if_replaced()
        return Cache(self.id) if self._with_lesson().get("data") == UPLOAD else SHARED

    @property
    def file(self) -> Upload:
        """The upload, for code that cannot go on without it."""
        if self.upload is None:
            raise InputError("This link is for a table that has not been uploaded yet.")
        return self.upload

    @property
    def awaits_upload(self) -> bool:
        """Whether the visitor came by a link to a table that they have yet to upload."""
        return self.upload is None and self.scene.data == UPLOAD

    def choose(self, **values: Any) -> None:
        """None withdraws a choice. So does a change that outdates it, unless it is given too."""
        before, earlier = self.scene, dict(self.chosen)
        self.settle(**values)
        after = self.scene
        changed = [n for n in values if n in CHOICES and getattr(before, n) != getattr(after, n)]
        outdated = {each for name in changed for each in _OUTDATES.get(name, ())}
        if set(changed) - set(_SAME_VIEW) or bool(before.rival) != bool(after.rival):
            outdated |= {"zoom", "hide"}
        if "data" in changed and self.example:  # its bad labels were never the visitor's choice
            outdated |= self.example.keys()
        if "move" in outdated:
            self.undo = []
        restored = {}
        if "data" in changed:
            self.set_aside[before.data] = SetAside.of(earlier, before.seed)
            if kept := self.set_aside.pop(after.data, None):
                restored = kept.for_seed(after.seed)
        # Again, since the defaults may have gone with a lesson.
        self.settle(**dict.fromkeys(outdated - set(values)) | restored | values)
        if _CHOOSES_DATA.intersection(changed):
            self.example = None
        self.notices = []
        # At once, for the browser may send their widgets' old values again before they are redrawn.
        for name in self.editions.keys() & {*outdated, *values}:
            self.editions[name].number += 1

    def open_example(self, example: dict[str, Any]) -> None:
        """Puts a page's example in place of the last page's, unless the visitor has chosen data."""
        if self.example is not None and self.example != example:
            self.choose(**dict.fromkeys(self.example) | example)
            self.example = example

    def settle(self, **values: Any) -> None:
        """Stores choices, and outdates nothing."""
        for name, value in values.items():
            self.chosen.pop(name, None)
            if name.startswith(RIVAL_PREFIX):
                if value is not None or name in self.lesson_choices():
                    self.chosen[name] = value
            elif value is not None and value != self._default(name):
                self.chosen[name] = value

    def start_over(self) -> None:
        """How an upload is read outlasts a reset, as the upload does."""
        self.chosen = {k: v for k, v in self.chosen.items() if k in (*READING, *COLUMNS, "file")}
        self.undo, self.set_aside = [], {}
        self.restarts += 1
        for name in self.editions.keys() & CHOICES.keys():  # a slider's report may be on its way
            self.editions[name].number += 1
        self.choose(lesson=None)
        self.example = {}

    def spell_out_lesson(self) -> None:
        """Makes the lesson's choices the visitor's own, so that the link need not name it."""
        self.chosen = {k: v for k, v in self._with_lesson().items() if k != "lesson"}

    def take_up(self, challenge: str | None) -> None:
        """Resets the settings, to open a challenge or leave one. Points and ticks are set aside."""
        scene, kept = self.scene, self.set_aside
        if not scene.challenge:
            kept[scene.data] = SetAside.of(self.chosen, scene.seed)
        self.start_over()
        self.set_aside = kept
        self.choose(challenge=challenge)

    def write_link(self) -> None:
        """Writes the visitor's choices into the page's URL, if it differs."""
        parameters = link.write(self.chosen)
        if self.example is None and _has_no_settings(self.chosen):  # which would open an example
            parameters["data"] = self.scene.data
        if st.query_params.to_dict() != parameters:
            st.query_params.from_dict(parameters)

    def forget_upload(self) -> None:
        """Drops their table, and all that was computed from it."""
        self.upload = self.refusal = self.wait_for_more = None
        self.set_aside.pop(UPLOAD, None)
        QUEUE.leave(self.id)
        Cache(self.id).clear()

    def edition(self, name: str, shown: object) -> int:
        """The number of a widget's edition, which is a new one if it is to show something else."""
        _end_run_if_replaced()
        edition = self.editions.setdefault(name, Edition(0, shown))
        if edition.shown != shown:
            edition.number, edition.shown = edition.number + 1, shown
        return edition.number

    def take(self, name: str, number: int, accept: Callable[[], object]) -> None:
        """Takes the value of a widget's latest edition. `accept` returns what it now shows."""
        if name in self.editions and self.editions[name].number == number:
            self.editions[name] = Edition(number, accept())

    @staticmethod
    def widget_value(key: str) -> Any:
        """What the browser last sent for a widget, or None."""
        return st.session_state.get(key)

    @staticmethod
    def set_widget_value(key: str, value: object) -> None:
        """Sets the value of the Streamlit widget that has this key."""
        st.session_state[key] = value

    def _default(self, name: str) -> Any:
        """A field's value for when none is chosen: the scene's, or a fixed one for file options."""
        # The file need not be read, with its options half set, for what its classes cannot change.
        return getattr(Scene if name in (*READING, *COLUMNS) else self.scene, name)

    def lesson_choices(self) -> dict[str, Any]:
        """The choices that the current challenge or lesson makes, if there is one."""
        challenge, lesson = self.chosen.get("challenge", ""), self.chosen.get("lesson", "")
        return CHALLENGE_STARTS.get(challenge) or LESSONS.get(lesson, {})

    def _with_lesson(self) -> dict[str, Any]:
        """The visitor's choices laid over the lesson's, without those that are None."""
        merged = self.lesson_choices() | self.chosen
        return {name: value for name, value in merged.items() if value is not None}


def current() -> Session:
    """The session of the visitor whose page is being drawn. The first call reads their link."""
    if "session" not in st.session_state:
        limits.set_local_visitor_test(visitor.is_local)  # before the link is held to the limits
        chosen, notices = link.read(st.query_params.to_dict())
        is_new = _has_no_settings(chosen) and not notices
        session = st.session_state.session = Session(chosen, notices, {} if is_new else None)
        internals.close_session_after_leaving(session.forget_upload)
    known: Session = st.session_state.session
    return known


def _has_no_settings(chosen: dict[str, Any]) -> bool:
    """Whether a link leaves the view to the page. Any other, without `data`, is of Five steps."""
    return chosen.keys() <= {"present"}


def _end_run_if_replaced() -> None:
    """Any look at Streamlit's state does that.

    A run that was replaced goes on beside the new one, whose choices it would mix with its own.
    """
    st.session_state.get("session")


@lru_cache(maxsize=256, typed=True)  # every control asks, on every run
def _scene_of(**chosen: Any) -> Scene:
    """Builds the scene for these choices, with a cache."""
    return Scene.of(chosen)
