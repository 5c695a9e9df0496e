"""The real server, in a real browser."""

import csv
import io
import re
import struct
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import gbviz
from gbviz.data import builtin
from gbviz.figures import theme
from tests.browser.screen import choose, drag, nudge, numbers, pixel, round_control, series, visit
from tests.serving import LAPTOP, settle

STEPS = builtin.load("steps")
X_RANGE = "document.querySelector('.js-plotly-plot')._fullLayout.xaxis.range"


def test_a_drag_of_the_round_needs_no_server_and_play_keys_and_clicks_move_it_too(page, server):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    visit(page, server)
    plot, box = page.locator(".gbviz-plot"), round_control(page).bounding_box()
    assert plot.bounding_box()["y"] + plot.bounding_box()["height"] <= 768
    middle = box["y"] + box["height"] / 2
    sent.clear()

    page.mouse.move(box["x"] + 9, middle)
    page.mouse.down()
    pictures = set()
    for share in (0.03, 0.1, 0.4):
        page.mouse.move(box["x"] + 8 + share * (box["width"] - 16), middle)
        pictures.add(page.screenshot(clip=plot.bounding_box() | {"height": 300}))
    assert len(pictures) == 3
    assert not sent
    page.mouse.up()
    expect(page).to_have_url(f"{server}/?round=20")

    page.get_by_role("radio", name="Fit").click()  # which must not keep the keys
    settle(page)
    page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Step forward").click()
    page.keyboard.press("ArrowLeft")
    expect(round_control(page)).to_have_value("21")
    page.mouse.click(*pixel(page, 30, 10, axis="3"))
    expect(round_control(page)).to_have_value("30")
    page.get_by_role("button", name="Play").click()
    expect(round_control(page)).not_to_have_value("30")
    page.get_by_role("button", name="Pause").click()
    paused = round_control(page).input_value()
    settle(page)
    expect(round_control(page)).to_have_value(paused)
    page.get_by_label("Speed").select_option("60")
    page.get_by_role("button", name="Play").click()
    expect(page).to_have_url(f"{server}/?round=last", timeout=30_000)
    nudge(page, "rounds")
    assert round_control(page).input_value() == round_control(page).get_attribute("max") != "50"


def test_the_player_shows_staged_predicts_numbers(page, server):
    data = builtin.load("tips")
    X, y = data.features[data.is_train], data.target[data.is_train]
    visit(page, server, "?data=tips&loss=huber&round=1")
    page.get_by_text("More model settings").click()
    for engine, kind in {
        "gbviz": gbviz.BoostingRegressor,
        "XGBoost": gbviz.XGBoostRegressor,
    }.items():
        stages = list(kind("huber").fit(X, y).staged_predict(X))
        page.get_by_role("radio", name=engine).click()
        expect(page.locator(".gbviz-caption")).to_contain_text(f"{engine}, Huber", timeout=30_000)
        for at in (1, 2, 37, 100):
            round_control(page).fill(str(at))
            assert np.allclose(series(page, "Training rows", 1), y - stages[at - 1], atol=1e-5)
        settle(page)


def test_squared_error_chases_a_dragged_point_at_the_last_round_and_the_zoom_stays(
    new_page, server
):
    page = new_page()
    visit(page, server, "?vs_loss=huber")
    round_control(page).fill("50")
    drag(page, pixel(page, 15, 32), pixel(page, 35.5, -1))
    zoom = page.evaluate(X_RANGE)
    assert zoom == pytest.approx([15, 35.5], abs=0.3)
    page.evaluate("document.querySelector('.js-plotly-plot').isTheSame = true")
    before = [series(page, "Training rows", place) for place in (2, 3)]

    round_control(page).fill("5")  # where the edit would not show, so the app moves it on
    expect(page).to_have_url(re.compile(r"round=5(&|$)"), timeout=30_000)
    settle(page)
    drag(page, pixel(page, 24, STEPS.target[24]), pixel(page, 24, 45))
    moved = series(page, "Outliers")[0]
    assert moved == pytest.approx(45, abs=1)
    squared, huber = (
        (moved - series(page, "Outliers", place)[0]) - (STEPS.target[24] - residuals[24])
        for place, residuals in zip((2, 3), before, strict=True)
    )
    assert squared > 5
    assert abs(huber) < 2
    expect(round_control(page)).to_have_value("50")
    assert page.evaluate(X_RANGE) == zoom
    assert page.evaluate("document.querySelector('.js-plotly-plot').isTheSame")

    page.mouse.click(*pixel(page, 22.5, 18))
    expect(page).to_have_url(re.compile("add=22"), timeout=30_000)
    settle(page)
    elsewhere = new_page()
    elsewhere.goto(page.url)
    settle(elsewhere)
    assert numbers(elsewhere) == numbers(page)

    for _ in range(2):
        page.get_by_role("button", name="Undo").click()
        settle(page)
    assert series(page, "Training rows", 2) == before[0]


def test_a_click_flips_a_label_or_adds_a_point_and_the_map_plays_on_the_canvas(page, server):
    visit(page, server, "?data=moons&present=1")  # enlarged, where the pointer must be scaled
    moons = builtin.load("moons")
    page.keyboard.press("PageDown")
    expect(round_control(page)).to_have_value("9")
    assert page.locator(".gbviz").bounding_box() == pytest.approx({"x": 0, "y": 0} | LAPTOP, abs=1)
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    settle(page)
    page.mouse.move(*pixel(page, -1, 1.4))
    train = moons.features[moons.is_train].to_numpy(), moons.target[moons.is_train]
    model = gbviz.BoostingClassifier(n_estimators=9, learning_rate=0.2, max_depth=4).fit(*train)
    shown = re.search(r"dots.* (\d+)%", page.locator(".hovertext").text_content())
    assert int(shown[1]) == pytest.approx(100 * model.predict_proba([[-1, 1.4]])[0, 0], abs=1)

    page.mouse.click(*pixel(page, *moons.features.iloc[237]))
    expect(page).to_have_url(re.compile("move=237%3A1"), timeout=30_000)
    settle(page)
    assert series(page, "Flipped labels") == [moons.features["x2"][237]]
    page.mouse.click(*pixel(page, *moons.features.iloc[237]))
    expect(page).not_to_have_url(re.compile("move="), timeout=30_000)
    settle(page)
    page.mouse.click(*pixel(page, 2.2, 1.5))
    expect(page).to_have_url(re.compile(r"add=2\.[12]\d*%3A1\.[45]\d*%3A0"), timeout=30_000)
    page.keyboard.press("Escape")
    settle(page)
    assert "present" not in page.url

    colours = page.evaluate("""() => {
      const { player } = document.querySelector(".gbviz");
      player.show(20);
      const { canvas, graph } = player.plot, { xaxis, yaxis } = graph._fullLayout;
      const at = (x, y) => [xaxis._offset + xaxis.c2p(x), yaxis._offset + yaxis.c2p(y), 1, 1];
      const pen = canvas.getContext("2d");
      return [[-1, 1.5], [2.2, -0.7]].map((place) => [...pen.getImageData(...at(...place)).data]);
    }""")
    for drawn, colour in zip(colours, theme.CLASS_COLOURS, strict=False):
        assert drawn[:3] == pytest.approx(list(bytes.fromhex(colour[1:])), abs=6)


def test_a_lessons_link_opens_its_scene_and_settings_follow_to_other_pages(page, server):
    visit(page, server, "?lesson=overfitting")
    expect(page.locator(".gbviz-title")).to_contain_text("round 0 of 200", timeout=30_000)
    expect(page).to_have_url(f"{server}/?lesson=overfitting")
    choose(page, "loss", "Huber")
    page.keyboard.press("ArrowRight")  # which the list of losses must not keep
    expect(round_control(page)).to_have_value("1")
    round_control(page).fill("16")
    settle(page)
    page.get_by_role("link", name="Losses").evaluate(
        "link => [document.querySelector('.gbviz-play'), link].forEach((each) => each.click())"
    )  # at once, so that it leaves while playing round 17
    expect(page.locator(".gbviz-caption")).to_contain_text("at round 17", timeout=30_000)
    nudge(page, "depth")  # which must add no step to the history
    page.go_back()
    expect(page.locator(".gbviz-title")).to_contain_text("Huber · round 17 of 200", timeout=30_000)


def save(page, kind, chart=0):
    player = page.locator(".gbviz").nth(chart)
    player.get_by_text("Download").click()
    with page.expect_download() as waiting:
        player.get_by_role("button", name=kind).click()
    return waiting.value.suggested_filename, waiting.value.path().read_bytes()


def test_the_current_round_downloads_as_png_svg_and_csv_and_a_range_as_a_gif(page, server):
    visit(page, server, "?data=friedman&rows=2000")
    round_control(page).fill("7")
    name, png = save(page, "PNG")
    assert name == "gbviz-friedman-1-squared-error-round-7-of-100.png"
    assert struct.unpack(">I", png[16:20]) == (2400,)
    assert len(png) > 200_000

    svg = ElementTree.fromstring(save(page, "SVG")[1])
    tags = [element.tag.split("}")[1] for element in svg.iter()]
    assert tags.count("path") > 4000
    assert "image" not in tags
    assert "fill: rgb(255, 255, 255)" in svg[0].get("style")
    words = " ".join(" ".join(svg.itertext()).split())
    assert "round 7 of 100" in words
    assert "2,000 training rows" in words
    assert "learning rate 0.1" in words

    rows = csv.DictReader(io.StringIO(save(page, "CSV: sampled rows")[1].decode("utf-8-sig")))
    saved = [float(row["residual"]) for row in rows if row["set"] == "training"]
    assert saved == pytest.approx(series(page, "Training rows", 1), abs=1e-4)

    page.get_by_text("Download").click()
    page.get_by_label("Shape of the picture").select_option("One panel: histogram")
    page.get_by_label("First round of the GIF").fill("2")
    page.get_by_label("Last round of the GIF").fill("-4")
    page.get_by_text("Download").click()
    gif = Image.open(io.BytesIO(save(page, "GIF")[1]))
    assert [frame.info["duration"] for frame in ImageSequence.Iterator(gif)] == [250, 250, 2000]


def test_an_uploads_names_and_cells_stay_text_on_every_page(page, server, tmp_path):
    script = "<script>window.ran=1</script>"
    image, markdown = (
        "<img src=x onerror=window.ran=1>",
        "**b** [a](b) $x$ :red[c] :smile: www.b.org",
    )
    kinds = ["=1+1", 'say "hi"', "<b>k</b>"]
    rng = np.random.default_rng(0)
    with (tmp_path / "<i>_t_.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([script, "=2+2", markdown, image])
        for row in range(60):
            writer.writerow([kinds[row % 3], rng.random(), "same", -9 * (row % 3) - rng.random()])
    visit(page, server, "data?rate=0.7&rows=20&round=1&rounds=5&upto=2&repeats=1")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "<i>_t_.csv")
    main = page.get_by_test_id("stMain")

    def reads(*words):
        settle(page)
        shown = main.text_content().replace("\u2060", "")
        assert all(word in shown for word in words), shown
        assert not page.evaluate("window.ran")
        assert not main.locator("img, script, i, a[href*='b']").count()

    expect(main).to_contain_text("60 rows", timeout=60_000)
    reads("<i>_t_.csv: the losses compared", markdown[:30], "Expected <img src=x")
    with page.expect_download() as waiting:
        page.get_by_role("button", name="with our columns").click()
    header, first, *_ = csv.reader(io.StringIO(waiting.value.path().read_text("utf-8-sig")))
    assert (header[1], first[0]) == ("'=2+2", "'=1+1")
    assert float(first[3]) < 0

    page.get_by_role("link", name="Rounds").click()
    reads("<i>_t_.csv: squared error")
    page.get_by_text("Inside a round").click()
    reads(script, "<b>k</b>", "=1+1")
    labels = [
        row["feature"]
        for row in csv.DictReader(io.StringIO(save(page, "CSV", 1)[1].decode("utf-8-sig")))
    ]
    assert labels[0].startswith(script)
    assert not any(label.startswith("=") for label in labels)
    assert any(label.startswith("'=2+2") for label in labels)
    assert "<script" not in save(page, "SVG", 1)[1].decode()
    for name in ("Outliers", "Losses", "Bagging vs boosting"):
        page.get_by_role("link", name=name).click()
        reads("<i>_t_.csv")
    assert "script" not in page.url


def test_controls_that_load_late_show_their_values(page, server):
    held = []
    widgets = re.compile(r"/(ButtonGroup|Selectbox|Multiselect|Checkbox|NumberInput)\.")
    page.route(widgets, lambda route: held.append(route))
    page.goto(f"{server}/outliers?data=sine&rounds=20&seed=7&upto=5&metric=mae&observed=1")
    page.get_by_text("This score misleads").wait_for(state="attached")
    page.wait_for_timeout(3000)  # for the runs that follow the first
    assert held
    for route in held:
        route.continue_()
    page.unroute(widgets)
    settle(page)

    page.get_by_text("Size, noise and bad labels").click()
    expect(page.locator(".st-key-seed input")).to_have_value("7")
    expect(page.get_by_role("slider", name="Rounds")).to_have_attribute("aria-valuetext", "20")
    expect(page.locator(".st-key-data input")).to_have_value("Noisy sine")
    expect(page.locator(".st-key-losses")).to_contain_text("Pseudo-Huber")
    page.get_by_role("button", name="More", exact=False).last.click()
    expect(page.get_by_role("radio", name="MAE")).to_be_checked()
    expect(page.locator(".st-key-observed input")).to_be_checked()
    nudge(page, "upto")
    assert page.url.endswith("?data=sine&rounds=20&seed=7&metric=mae&observed=1&upto=10")


def test_a_map_fills_in_at_the_browsers_pace_and_ends_with_a_number_in_every_cell(page, server):
    asked, received = [], []

    def listen(socket):
        socket.on("framesent", lambda frame: asked.append(frame))
        socket.on("framereceived", lambda frame: received.append(frame))

    page.on("websocket", listen)
    visit(page, server, "outliers?data=sine&upto=10&repeats=1&detail=delta")
    runs = sum(ForwardMsg.FromString(frame).HasField("new_session") for frame in received)
    assert 3 <= runs <= len(asked)
    assert sum(len(frame) > 2**20 for frame in received) == 1  # plotly.js

    graph = page.locator(".st-key-chart-delta .js-plotly-plot")
    labels = graph.locator(".textpoint text", has_text=re.compile(r"\d"))
    assert labels.count() == graph.evaluate("graph => graph.data[1].x.length") > 10
