"""Sliders under the hand."""

import pandas as pd
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.browser.screen import choose, control, hold, nudge, pixel, press, series, swipe, visit
from tests.serving import settle


def test_a_slow_fit_dims_the_chart_until_it_comes_and_no_click_is_lost(page, server):
    held_back, asked, is_slow = [], [], False

    def relay(socket):
        app = socket.connect_to_server()
        socket.on_message(lambda frame: (asked.append(frame), app.send(frame)))
        app.on_message(lambda frame: held_back.append(frame) if is_slow else socket.send(frame))
        page.deliver = lambda: [socket.send(held_back.pop(0)) for _ in list(held_back)]

    page.route_web_socket("**/stream", relay)
    visit(page, server, "?rounds=5")
    slider, caption = (
        page.get_by_role("slider", name="Learning rate"),
        page.locator(".gbviz-caption"),
    )
    expect(slider).to_have_accessible_description("The share of each tree that is added.")
    expect(page.get_by_role("slider", name="δ")).to_be_disabled()

    hold(page, "delta", 0.5)  # a browser reports this press, and never its end
    page.mouse.up()
    choose(page, "loss", "Huber")
    expect(page.get_by_role("slider", name="δ")).to_be_enabled()

    hold(page, "rate", 0.01)
    expect(caption).to_contain_text("learning rate 0.01,")
    page.mouse.up()
    settle(page)

    is_slow = True
    asked.clear()
    hold(page, "rate", 0.2, 0.9, 0.5)
    expect(page.locator(".gbviz")).to_have_css("opacity", "0.4")
    assert len(asked) <= 2
    is_slow = False
    page.deliver()
    value = slider.get_attribute("aria-valuetext")
    expect(caption).to_contain_text(f"learning rate {value},", timeout=30_000)
    page.mouse.up()
    page.get_by_role("radio", name="Contact sheet").click()
    settle(page)
    assert page.url.endswith(f"rate={value}&view=sheet")
    expect(caption).to_contain_text(f"learning rate {value},")
    expect(page.locator(".gbviz")).to_have_css("opacity", "1")


def test_each_step_of_a_drag_is_drawn_and_the_release_runs_only_the_charts(page, server):
    received = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda f: received.append(f)))
    visit(page, server, "?rounds=5")
    hold(page, "depth", 0.01)
    for share, depth in ((1 / 3, 4), (2 / 3, 7), (1, 10)):
        hold(page, "depth", share, pressed=True)
        expect(page.locator(".gbviz-caption")).to_contain_text(f"depth {depth},", timeout=30_000)
    page.mouse.up()
    settle(page)
    assert page.url.endswith("depth=10")
    assert not page.locator(".gbviz-outdated").count()

    received.clear()
    nudge(page, "depth", "ArrowLeft")
    deltas = [m for m in map(ForwardMsg.FromString, received) if m.HasField("delta")]
    assert deltas
    assert all(message.delta.fragment_id for message in deltas)
    assert page.url.endswith("depth=9")
    expect(control(page, "depth").get_by_role("slider")).to_have_attribute("aria-valuetext", "9")


# Notes each chart that the player is given, and keeps the first rough one's CSV.
RECORD = """() => {
  const { player } = document.querySelector(".gbviz"), load = player.load;
  window.shown = [];
  player.load = (...chart) => {
    load.apply(player, chart);
    const { is_rough, layout, caption } = player.chart;
    const badge = !player.part(".gbviz-rough").hidden;
    shown.push({ is_rough, badge, caption, range: layout.xaxis.range });
    if (is_rough && !window.saved) window.saved = !player.part("[value=csv]").click();
  };
}"""


def test_outliers_follow_a_drag_on_still_axes_and_a_rough_download_says_so(page, server):
    visit(page, server, "outliers?data=sine&rounds=3&repeats=2&seed=90")
    page.evaluate(RECORD)
    before = page.evaluate("document.querySelector('.gbviz').player.chart.layout.xaxis.range")
    with page.expect_download() as download:
        # Within one task, so that no rest comes between the second value and the first's answer.
        control(page, "size").get_by_role("slider").evaluate("""(input) => {
          input.dispatchEvent(new Event("pointerdown"));
          for (input.value of [5, 7]) input.dispatchEvent(new Event("input"));
        }""")
    assert download.value.suggested_filename.endswith("-unfinished.csv")
    assert set(pd.read_csv(download.value.path())["status"]) == {"unfinished"}

    # The hand rests without letting go.
    page.wait_for_function("!shown.at(-1).is_rough && shown.at(-1).caption.includes('20 SD')")
    shown = page.evaluate("shown")
    assert any(each["is_rough"] and "20 SD" in each["caption"] for each in shown)
    assert all(each["badge"] == each["is_rough"] and each["range"] == before for each in shown)
    assert page.url.endswith("size=20")


def test_a_verdict_waits_for_the_release_and_a_finger_works_a_slider(new_page, server):
    page = new_page(has_touch=True)
    visit(page, server, "data?data=steps")
    hold(page, "depth", 0.5, 1.5)
    assert "depth" not in page.url
    page.mouse.up()
    settle(page)
    assert page.url.endswith("depth=10")
    control(page, "depth").get_by_role("slider").tap(position={"x": 3, "y": 12})
    settle(page)
    assert "depth" not in page.url  # 1 is the default


def test_on_a_phone_what_the_hand_needs_is_in_view_and_a_scroll_moves_no_slider(new_page, server):
    page = new_page(viewport={"width": 390, "height": 844}, has_touch=True)
    visit(page, server, "?rounds=5")
    swipe(page, pixel(page, 24, series(page, "Training rows")[24]), 0, -40)
    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport(ratio=1)
    press(page, "Compare")
    choose(page, "vs_loss", "Type a formula…")
    expect(page.get_by_role("textbox", name="Formula")).to_be_in_viewport(ratio=1)

    (slider := control(page, "rate").get_by_role("slider")).scroll_into_view_if_needed()
    link, box = page.url, slider.bounding_box()
    swipe(page, (box["x"] + 20, box["y"] + 12), 2, -40)
    assert page.url == link
    hold(page, "rate", 0.5)
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    page.mouse.up()
    settle(page)
    page.get_by_test_id("stSidebar").get_by_role("link", name="Losses").click()
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
