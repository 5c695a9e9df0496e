import io

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from gbviz import read_table
from gbviz.scenes import link
from gbviz.ui.widgets.controls import text
from tests.ui.driver import texts, widget


def page():
    import streamlit as st

    from gbviz.errors import InputError
    from gbviz.ui.runtime.session import current
    from gbviz.ui.widgets import missing_form, table_form, upload_box

    upload_box.show(session := current())
    table_form.show(session)
    if upload := session.upload:
        scene = session.scene
        st.session_state.seen = upload.table(scene), upload.reading(scene)
        st.session_state.target_name = upload.target_name(scene)
        try:
            missing_form.codes(session)
            table_form.target(session)
        except InputError as error:
            st.error(str(error))


def file(rows=40):
    n = np.arange(rows)
    columns = {"rain": n % 5, "load": np.where(n > 36, 0, 100 + n), "note": n % 2 * 7}
    columns |= {"gas": np.where(n < 4, -200, n / 4), "at": [f"{h % 24}:30" for h in n]}
    return pd.DataFrame(columns).to_csv(index=False).encode()


def opened(content=None, **parameters):
    app = AppTest.from_function(page, default_timeout=60)
    app.query_params.update(parameters)
    return app.run().file_uploader[0].upload("t.csv", content or file()).run()


def press(app, label):
    return next(each for each in app.button if each.label == label).click().run()


def gaps(app):
    assert not app.exception
    return app.session_state.seen[0].frame.isna().sum().tolist()


def test_one_click_treats_the_codes_where_they_were_found_and_can_be_undone():
    app = opened(data="upload", out="3", why="5", aim="mean")
    assert (app.session_state.target_name, gaps(app)) == ("gas", [0] * 5)
    assert gaps(press(app, "Treat −200 as missing")) == [0, 0, 0, 4, 0]
    press(app, text('Treat 0 in "load" as missing'))
    assert (app.session_state.target_name, gaps(app)) == ("gas", [0, 3, 0, 4, 0])
    assert '-200 in "gas"; 0 in "load". Set aside: 4 rows' in texts(app.markdown)
    assert app.session_state.session.chosen.keys() == {"data", "file", "aim", "missing"}
    table, reading = app.session_state.seen
    assert read_table(file(), **reading).frame.equals(table.frame)

    parameters = link.write(app.session_state.session.chosen)
    assert parameters["missing"] == "3:-200,1:0"
    assert gaps(opened(**parameters)) == gaps(app)
    assert gaps(press(app, "Undo")) == [0] * 5


def test_typed_values_reach_the_link_without_names_and_stay_with_their_file():
    app = opened()
    widget(app.multiselect, "missing").set_value(["RAIN=0", "7,0"]).run()
    assert gaps(app) == [8, 0, 20, 1, 0]
    assert link.write(app.session_state.session.chosen)["missing"] == "0:0,7%2C0"
    widget(app.multiselect, "missing").set_value(["rian=0"]).run()
    assert 'Did you mean "rain"' in texts(app.error)
    assert gaps(app) == [8, 0, 20, 1, 0]
    assert gaps(app.file_uploader[0].upload("other.csv", file(41)).run()) == [0] * 5


def test_emptying_the_default_target_does_not_choose_another():
    app = opened(data="upload", missing=",".join(f"3:{n / 4}" for n in [-800, *range(40)]))
    assert app.session_state.target_name == "gas"
    assert '"gas" is empty' in texts(app.error)
    assert gaps(widget(app.multiselect, "missing").set_value([]).run()) == [0] * 5


@pytest.mark.parametrize("count", [1, 15])
def test_words_in_the_target_wait_for_a_click(count):
    rows = [f"{n % 7},{n}.5" for n in range(40)] + ["1,free"] + ["2,>=1000"] * count
    app = opened("\n".join(["x,price", *rows]).encode(), data="upload", target="1")
    assert '"free" in 1 row' in texts(app.error)
    app = next(each for each in app.button if each.label.startswith("Treat")).click().run()
    assert (gaps(app), len(app.error)) == ([0, count + 1], 0)


def test_a_guessed_encoding_is_settled_by_a_click():
    app = opened("city,y\nМосква,1\nb,2\nb,5\n".encode("cp1251"))
    assert "guess" in texts(app.warning)
    app = press(app, text("Москва (cp1251)"))
    assert (app.session_state.seen[0].frame["city"][0], len(app.warning)) == ("Москва", 0)


def test_a_link_opens_on_the_target_that_it_was_made_on():
    content = pd.read_csv(io.BytesIO(file())).assign(left=["yes", "no"] * 20).to_csv().encode()
    app = opened(content)
    parameters = link.write(app.session_state.session.chosen)
    assert opened(content, **parameters).session_state.target_name == "left"
    del parameters["target"]  # as when the default was always the last amount
    assert opened(content, **parameters).session_state.target_name == "gas"
