"""Driving the app without a browser."""

import json

from streamlit.proto.WidgetStates_pb2 import WidgetState
from streamlit.testing.v1 import AppTest

from tests.serving import ROOT
from tests.visitor import slider_moved

FOLDS = "Size, noise and bad labels", "More model settings", "Compare", "Edit points"


def open_app(page="rounds", **parameters):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    app.query_params.update({name: str(value) for name, value in parameters.items()})
    return go_to(app, page)


def go_to(app, page):
    for label in FOLDS:
        app.session_state[f"fold {label}"] = True
    return fill_in(app.switch_page(f"gbviz/ui/screens/{page}.py").run())


def fill_in(app):
    """Asks for run after run while the page wants one, as a browser does."""
    while any(each.proto.component_name == "gbviz_pacer" for each in app.get("bidi_component")):
        app.run()
    return app


def charts(app):
    """What each chart on the page was sent."""
    sent = (element.proto.bytes for element in app.get("bidi_component"))
    return [json.loads(content.split(b"\n", 1)[1]) for content in sent if content]


def texts(elements):
    """As they read on the page, without the escapes."""
    return " ".join(each.value for each in elements).replace("\\", "").replace("\u2060", "")


def widget(elements, name):
    """The one among them that shows this field, in whichever edition."""
    return next(each for each in elements if (each.key or "").rstrip(" 0123456789") == name)


def slider(app, name):
    return next(e.proto for e in app.get("bidi_component") if e.proto.id.endswith(f"-{name}"))


def slider_text(app, name):
    shown = json.loads(slider(app, name).json)
    return shown["steps"][shown["at"]][1]


def slide(app, name, value, **report):
    return _run_with(app, slider_moved(slider(app, name), slider(app, "relay"), value, **report))


def send(app, name, **state):
    """As the component of that name would."""
    return _run_with(app, WidgetState(id=slider(app, name).id, json_value=json.dumps(state)))


def _run_with(app, state):
    """AppTest cannot work a component, so its state joins the other widgets' by hand."""
    states = app._tree.get_widget_states()
    states.widgets.append(state)
    return fill_in(app._run(states))
