from streamlit.testing.v1 import AppTest


def sidebar():
    from gbviz.ui import pages, report, state

    state.arrive()
    report.button(state.scene(), pages.PAGES["data"])


def opened(**link):
    app = AppTest.from_function(sidebar, default_timeout=120)
    app.query_params.update(link)
    return app.run()


def test_the_button_becomes_a_download_until_the_data_changes():
    app = opened(data="steps", seed="41")
    assert not app.get("download_button")
    app.button[0].click().run()
    assert [each.label for each in app.get("download_button")] == ["Download the report"]
    assert not app.run().button
    app.session_state["chosen"]["seed"] = 42
    assert [each.label for each in app.run().button] == ["Make a report"]


def test_a_refusal_is_a_message():
    app = opened(data="tips", split="group", by="1")  # two groups are too few
    app.button[0].click().run()
    assert not app.exception
    assert "group split needs" in app.error[0].value


def test_a_link_without_its_upload_has_nothing_to_report():
    assert opened(data="upload").button[0].disabled


def test_a_button_from_before_a_change_makes_the_report_of_now():
    app = opened(data="steps", seed="43")
    app.session_state["chosen"]["seed"] = 44
    assert app.button[0].click().run().get("download_button")
