from tests.ui.driver import open_app, slide

QUICK = {"rounds": 2}


def opened(**link):
    return open_app(**QUICK | link)


def button(app):
    return next((each for each in app.button if each.label == "Make a report"), None)


def test_the_button_becomes_a_download_until_the_data_changes():
    app = opened(data="steps", seed="41")
    assert not app.get("download_button")
    button(app).click().run()
    assert [each.label for each in app.get("download_button")] == ["Download the report"]
    assert not button(app.run())
    assert button(slide(app, "depth", 2))


def test_a_refusal_is_a_message():
    app = opened(data="tips", split="group", by="1")  # two groups are too few
    button(app).click().run()
    assert not app.exception
    assert "group split needs" in app.error[0].value


def test_a_link_without_its_upload_has_nothing_to_report():
    assert button(opened(data="upload")).disabled


def test_a_button_from_before_a_change_makes_the_report_of_now():
    app = opened(data="steps", seed="43")
    app.session_state.session.chosen["seed"] = 44
    assert button(app).click().run().get("download_button")
