"""A visitor without a browser, who keeps the page as one would and works any control on it."""

import json
from dataclasses import dataclass
from typing import Any
from zlib import crc32

from streamlit.proto.WidgetStates_pb2 import WidgetState

from tests.visitor import Visitor, is_last, slider_moved

# What a link does not hold: notices about it, the undo history, and a file that was refused.
NOT_IN_A_LINK = ("link_off", "or click to add one", "was not read")
SLOW_SLIDERS = {"rows": 4, "rounds": 4, "repeats": 2}  # and how many of their steps are tried


@dataclass
class Node:
    kind: str
    body: Any
    fragment: str
    run: int


class Walker(Visitor):
    def __init__(self, url, query="", page=""):
        self.nodes, self.runs, self.rerun_fragments = {}, 0, []
        self.sent = {}  # what each widget shows since it was worked, by its id and edition
        super().__init__(url, query, page)

    def _receive(self):
        message = super()._receive()
        if message.HasField("new_session"):
            self.runs += 1
            self.rerun_fragments = list(message.metadata.run.fragment_ids)
        elif message.HasField("navigation"):
            shown = message.navigation
            page = next(p for p in shown.app_pages if p.page_script_hash == shown.page_script_hash)
            self.page = "" if page.is_default else page.url_pathname
        elif message.HasField("delta") and (kind := message.delta.WhichOneof("type")):
            part = getattr(message.delta, kind)
            if kind in ("new_element", "add_block") and (name := part.WhichOneof("type")):
                node = Node(name, getattr(part, name), message.delta.fragment_id, self.runs)
                self.nodes[tuple(message.metadata.delta_path)] = node
        elif is_last(message):
            self.nodes = {at: n for at, n in self.nodes.items() if not self._is_stale(n)}
        return message

    def _is_stale(self, node):
        was_rerun = not self.rerun_fragments or node.fragment in self.rerun_fragments
        return was_rerun and node.run != self.runs

    def on_page(self, *kinds):
        return [node for _, node in sorted(self.nodes.items()) if node.kind in kinds]

    def components(self, name):
        nodes = self.on_page("bidi_component")
        return [node.body for node in nodes if node.body.component_name == f"gbviz_{name}"]

    def open_folds(self):
        folds = [node.body for node in self.on_page("expandable", "popover") if node.body.id]
        if not all(getattr(fold, "expanded", 0) or getattr(fold, "open", 0) for fold in folds):
            self.run(*(WidgetState(id=fold.id, bool_value=True) for fold in folds))

    def screen(self):
        """What the page says and draws, and what its controls show."""
        words = [
            node.body.body
            for node in self.on_page("markdown", "alert")
            if not any(each in str(node.body) for each in NOT_IN_A_LINK)
        ]
        charts = [crc32(chart.bytes.split(b"\n", 1)[1]) for chart in self.components("chart")]
        sliders = [self._slider_shows(slider) for slider in self.components("slider")]
        kinds = "selectbox", "button_group", "checkbox", "multiselect", "text_input"
        controls = [
            (node.body.label, self.sent.get(node.body.id, _default(node)))
            for node in self.on_page(*kinds)
            if not node.body.form_id and "retry" not in node.body.id
        ]
        return {"words": words, "sliders": sliders, "controls": controls, "charts": charts}

    def _slider_shows(self, slider):
        data = json.loads(slider.json)
        value = self.sent.get((slider.id, data["edition"]), data["steps"][data["at"]][0])
        return data["label"], value, data.get("disabled")

    def work_a_control(self, rng):
        """Returns what was done."""
        kinds = "selectbox", "button_group", "checkbox", "multiselect", "number_input", "button"
        nodes = [node for node in self.on_page(*kinds) if not node.body.disabled]
        node = rng.choice(
            [node for node in nodes if not node.body.form_id or node.kind == "button"]
        )
        body, state = node.body, WidgetState(id=node.body.id)
        shown = self.sent.get(body.id, _default(node))
        if node.kind == "button":
            state.trigger_value = True
        elif node.kind == "checkbox":
            state.bool_value = shown = not shown
        elif node.kind == "number_input":
            state.double_value = rng.randrange(4)
        elif node.kind == "selectbox":
            state.string_value = shown = rng.choice(body.options)
        elif node.kind == "multiselect":
            shown = rng.sample(list(body.options), min(rng.randrange(3), len(body.options)))
            state.string_array_value.data[:] = shown
        else:
            state.string_array_value.data[:] = shown = [rng.choice(body.options).content]
        self.sent[body.id] = shown
        self.run(state)
        return body.label, shown

    def drag_a_slider(self, rng):
        sliders = [s for s in self.components("slider") if not json.loads(s.json).get("disabled")]
        if not sliders:
            return None
        data = json.loads((slider := rng.choice(sliders)).json)
        steps = [value for value, _ in data["steps"]][: SLOW_SLIDERS.get(data["name"])]
        values = rng.choices(steps, k=rng.choice([1, 3]) if data["in_flight"] else 1)
        for left, value in zip(reversed(range(len(values))), values, strict=True):
            self.run(slider_moved(slider, self.widgets["relay"], value, passing=left > 0))
        self.sent[slider.id, data["edition"]] = values[-1]
        return data["name"], values

    def use_a_chart(self, rng):
        """Zooms, moves the round, or drags a point."""
        if not (charts := self.components("chart")):
            return None
        heading = json.loads((chart := rng.choice(charts)).bytes.split(b"\n", 1)[0])
        place, gesture = heading["place"], rng.random()
        view = {"zoom": f"{place}.x:0:{gesture:.2f}1", "hide": "", "edition": heading["edition"]}
        told = {"view": view | ({place: rng.randint(1, 5)} if heading.get("plays") else {})}
        if (
            heading.get("edits")
            and json.loads(chart.bytes.split(b"\n", 1)[1])["playback"]["editable"]
        ):
            edit = {"gesture": gesture, "row": rng.randrange(20), "y": rng.uniform(-5, 30)}
            told = rng.choice([told, {"edit": edit}])
        self.run(WidgetState(id=chart.id, json_value=json.dumps(told)))
        return told


def _default(node):
    body = node.body
    if node.kind == "selectbox":
        return body.options[body.default] if body.HasField("default") else None
    if node.kind == "button_group":
        return [body.options[at].content for at in body.default]
    if node.kind == "multiselect":
        return [body.options[at] for at in body.default]
    return body.default
