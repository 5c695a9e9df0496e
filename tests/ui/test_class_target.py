import numpy as np
import pandas as pd
from streamlit.testing.v1 import AppTest

from gbviz.scenes import link
from tests.ui.driver import texts, widget

N = np.arange(40)
FRAME = pd.DataFrame({"kind": np.where(N % 3, "cat", "dog"), "size": N * 7 % 11 / 2, "paid": N % 2})


def page():
    import streamlit as st

    from gbviz.errors import InputError
    from gbviz.ui.runtime.session import current
    from gbviz.ui.widgets import table_form, upload_box

    upload_box.show(session := current())
    table_form.show(session)
    scene = session.scene
    st.session_state.seen = scene.classes, scene.loss
    if upload := session.upload:
        try:
            upload.selection(scene)
            table_form.target(session)
        except InputError as error:
            st.error(str(error))


def opened(frame, **parameters):
    app = AppTest.from_function(page, default_timeout=60)
    app.query_params.update(parameters)
    return app.run().file_uploader[0].upload("t.csv", frame.to_csv(index=False).encode()).run()


def test_two_numbers_become_amounts_with_one_click_which_a_link_keeps():
    app = opened(FRAME)
    assert app.session_state.seen == ((0, 1), "log_loss")
    next(each for each in app.button if "as amounts" in each.label).click().run()
    parameters = link.write(app.session_state.session.chosen)
    assert (app.session_state.seen, parameters["task"]) == (((), "squared_error"), "regression")
    assert opened(FRAME, **parameters, loss="huber").session_state.seen == ((), "huber")
    widget(app.selectbox, "target").set_value(1).run()
    assert app.session_state.seen == ((), "squared_error")
    assert "task" not in link.write(app.session_state.session.chosen)


def test_text_alone_is_usable_and_a_refused_target_can_be_changed():
    app = opened(FRAME[["kind"]].assign(mood=["glad", "sad"] * 19 + ["sad", "odd"]))
    assert '"odd" has 1 (line 41)' in texts(app.error)
    widget(app.selectbox, "target").set_value(0).run()
    assert (app.session_state.seen[0], len(app.error)) == (("cat", "dog"), 0)
