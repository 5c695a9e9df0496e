"""A visitor without a browser: it speaks Streamlit's own protocol to a server on loopback.

A hundred real browsers would use up the cores that the server is being measured on.
"""

import json
import math
import re
import time
from itertools import count
from typing import Any, Self

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

ANSWER_SECONDS = 240


_reports = count(1)


def slider_moved(slider: Any, relay: Any, value: object, **changes: object) -> WidgetState:
    """What the relay sends when a slider is let go at that value.

    Releases without a relay, which the benchmarks compare with, hear it from the slider itself.
    """
    shown = json.loads(slider.json)
    report = {"name": shown.get("name"), "value": value, "edition": shown["edition"]}
    report |= {"passing": False, "number": next(_reports), **changes}
    if relay is None:
        return WidgetState(id=slider.id, json_value=json.dumps({"moved": report}))
    return WidgetState(id=relay.id, json_value=json.dumps({"reports": [report]}))


class Visitor:
    def __init__(self, url: str, query: str = "", page: str = "") -> None:
        self.url, self.query, self.page = url, query, page
        self.is_going_back = False
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.get(f"{url}/_stcore/health", timeout=ANSWER_SECONDS)
        self.socket = connect(
            f"{url.replace('http', 'ws')}/_stcore/stream",
            subprotocols=["streamlit"],
            proxy=None,
            max_size=None,
            open_timeout=ANSWER_SECONDS,
            ping_interval=None,
        ).__enter__()  # __exit__ closes it
        self.session = ""
        self.widgets: dict[str, Any] = {}  # by key
        self.fragments: dict[str, str] = {}  # that a widget is in, by its id
        self.files: set[str] = set()  # the uploads that any chart has named
        self.ending = ""  # of the last action: "done", "busy" or "left"
        self.began, self.silence = 0.0, 0.0  # and the seconds until the page first answered it
        self.charted = 0.0  # and until it sent a chart, rough or finished
        self.errors: list[str] = []
        self.run()
        if loader := self.widgets.get("plotly"):
            self.run(WidgetState(id=loader.id, json_value='{"loaded": true}'))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def open(self, page: str, patience: float = math.inf) -> float:
        self.page, self.widgets = page, {}
        return self.run(patience=patience)

    def go_back(self, page: str, query: str) -> float:
        """As the browser's Back button does, to an earlier address."""
        self.query, self.is_going_back = query, True
        return self.open(page)

    def slide(self, key: str, step: int) -> float:
        slider = self.widgets[key]
        steps = json.loads(slider.json)["steps"]
        value = steps[step % len(steps)][0]
        return self.run(slider_moved(slider, self.widgets.get("relay"), value))

    def choose(self, key: str, label: str) -> float:
        return self.run(WidgetState(id=self.widgets[key].id, string_value=label))

    def upload(self, name: str, content: bytes, patience: float = math.inf) -> float:
        request = {"request_id": name, "file_names": [name], "session_id": self.session}
        self.socket.send(BackMsg(file_urls_request=request).SerializeToString())
        while not (message := self._receive()).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        self.http.put(
            self.url + urls.upload_url,
            files={"file": (name, content)},
            headers={"X-Xsrftoken": self.http.cookies.get("_streamlit_xsrf") or ""},
            timeout=ANSWER_SECONDS,
        ).raise_for_status()
        info = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        files = {"uploaded_file_info": [info]}
        change = WidgetState(id=self.widgets["file"].id, file_uploader_state_value=files)
        return self.run(change, patience=patience)

    def run(self, *changes: WidgetState, patience: float = math.inf) -> float:
        """Seconds until the page has finished, however many runs that takes.

        Past their patience, the visitor leaves when they next see a progress bar.
        """
        self.began, self.silence, self.ending = time.perf_counter(), math.inf, "done"
        self.charted = math.inf
        self._run_once(changes, patience)
        while pacer := self.widgets.pop("pacer", None):
            seen = f'{{"seen": {time.monotonic()}}}'
            self._run_once((WidgetState(id=pacer.id, json_value=seen),), patience)
        seconds = time.perf_counter() - self.began
        self.silence = min(self.silence, seconds)
        return seconds

    def _run_once(self, changes: tuple[WidgetState, ...], patience: float) -> None:
        state = {
            "query_string": self.query,
            "page_name": self.page,
            "widget_states": {"widgets": changes},
            "fragment_id": self.fragments.get(changes[0].id, "") if changes else "",
            "is_history_navigation": self.is_going_back,
        }
        self.is_going_back = False
        self.socket.send(BackMsg(rerun_script=state).SerializeToString())
        while not (message := self._receive()).HasField("new_session"):
            pass  # the rest of a run that was left
        self.session = message.new_session.initialize.session_id or self.session
        while not is_last(message := self._receive()):
            if message.HasField("page_info_changed"):
                self.query = message.page_info_changed.query_string
            if not message.delta.HasField("new_element"):
                continue
            self._see(element := message.delta.new_element, message.delta.fragment_id)
            if element.HasField("toast"):  # with their place in the queue
                self.silence = min(self.silence, time.perf_counter() - self.began)
            if element.HasField("progress"):
                waited = time.perf_counter() - self.began
                self.silence = min(self.silence, waited)
                if waited > patience:
                    self.ending = "left"
                    return

    def _receive(self) -> ForwardMsg:
        return ForwardMsg.FromString(self.socket.recv(ANSWER_SECONDS))

    def _see(self, element: Any, fragment: str) -> None:
        kind = element.WhichOneof("type")
        body = getattr(element, kind)
        if kind == "alert" and "server is busy" in body.body:
            self.ending = "busy"
        elif kind == "exception" or (kind == "alert" and body.format == body.ERROR):
            self.errors.append(str(body))
        if identity := getattr(body, "id", ""):
            self.widgets[identity.split("-", 2)[-1].rstrip(" 0123456789")] = body  # any edition
            self.fragments[identity] = fragment
        if kind == "bidi_component" and body.bytes:
            self.charted = min(self.charted, time.perf_counter() - self.began)
            self.files.update(map(bytes.decode, re.findall(rb"visitor\d+\.csv", body.bytes)))


def is_last(message: ForwardMsg) -> bool:
    """Whether it ends a run after which none follows by itself."""
    is_end = message.HasField("script_finished")
    return is_end and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
