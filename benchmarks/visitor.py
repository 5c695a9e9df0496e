"""A visitor without a browser: it speaks Streamlit's own protocol to a server on loopback.

Thirty real browsers would use up the cores that the server is being measured on.
"""

import json
import time
from itertools import count
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

ANSWER_SECONDS = 240


_reports = count(1)


def slider_moved(slider: Any, value: object, **changes: object) -> WidgetState:
    """What a slider sends when it is let go at that value."""
    report = {"value": value, "edition": json.loads(slider.json)["edition"], "passing": False}
    report |= {"number": next(_reports), **changes}
    return WidgetState(id=slider.id, json_value=json.dumps({"moved": report}))


class Visitor:
    def __init__(self, url: str, query: str = "") -> None:
        self.url, self.query, self.page = url, query, ""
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
        )
        self.session = ""
        self.widgets: dict[str, Any] = {}  # by key
        self.captions: list[str] = []  # of the charts of the last run
        self.errors: list[str] = []
        self.run()
        self.run(WidgetState(id=self.widgets["plotly"].id, json_value='{"loaded": true}'))

    def open(self, page: str) -> float:
        self.page = page
        return self.run()

    def slide(self, key: str, step: int) -> float:
        slider = self.widgets[key]
        steps = json.loads(slider.json)["steps"]
        return self.run(slider_moved(slider, steps[step % len(steps)][0]))

    def choose(self, key: str, label: str) -> float:
        return self.run(WidgetState(id=self.widgets[key].id, string_value=label))

    def upload(self, name: str, content: bytes) -> float:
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
        return self.run(WidgetState(id=self.widgets["file"].id, file_uploader_state_value=files))

    def run(self, *changes: WidgetState) -> float:
        """Seconds until the page has finished, however many runs that takes."""
        began = time.perf_counter()
        self._run_once(changes)
        while self.widgets.pop("pacer", None):
            self._run_once(())
        return time.perf_counter() - began

    def _run_once(self, changes: tuple[WidgetState, ...]) -> None:
        state = {
            "query_string": self.query,
            "page_name": self.page,
            "widget_states": {"widgets": changes},
        }
        self.socket.send(BackMsg(rerun_script=state).SerializeToString())
        while True:
            message = self._receive()
            kind = message.WhichOneof("type")
            if kind == "new_session":
                self.session = message.new_session.initialize.session_id or self.session
                self.captions = []
            elif kind == "delta" and message.delta.HasField("new_element"):
                self._see(message.delta.new_element)
            elif (
                kind == "script_finished"
                and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY
            ):
                return

    def _receive(self) -> ForwardMsg:
        return ForwardMsg.FromString(self.socket.recv(ANSWER_SECONDS))

    def _see(self, element: Any) -> None:
        kind = element.WhichOneof("type")
        body = getattr(element, kind)
        if kind == "exception" or (kind == "alert" and body.format == body.ERROR):
            self.errors.append(str(body))
        if identity := getattr(body, "id", ""):
            self.widgets[identity.split("-", 2)[-1].rstrip(" 0123456789")] = body  # any edition
        if kind == "bidi_component" and body.bytes:
            chart = json.loads(body.bytes.split(b"\n", 1)[1])
            self.captions.append(f"{chart['title']} {chart['caption']}")
