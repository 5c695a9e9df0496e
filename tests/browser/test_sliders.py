"""Sliders under the hand."""

from playwright.sync_api import expect

from benchmarks.browser import settle
from tests.browser.screen import choose, control, hold, visit


def test_a_fit_follows_a_drag_unless_it_is_slow_and_no_click_is_lost(page, server):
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
    is_slow = False
    page.deliver()
    expect(caption).not_to_contain_text("learning rate 0.01,")
    expect(page.locator(".gbviz")).to_have_css("opacity", "0.4")
    assert len(asked) == 1

    value = slider.get_attribute("aria-valuetext")
    page.mouse.up()
    page.get_by_role("radio", name="Contact sheet").click()
    settle(page)
    assert page.url.endswith(f"rate={value}&view=sheet")
    expect(caption).to_contain_text(f"learning rate {value},")
    expect(page.locator(".gbviz")).to_have_css("opacity", "1")


def test_each_step_of_a_drag_is_drawn_and_the_release_finishes_the_chart(page, server):
    page.add_init_script(  # so that a busy machine does not make the fit too slow to follow
        "{ const set = setTimeout; setTimeout = (f, ms) => set(f, ms === 900 ? 6e4 : ms); }"
    )
    visit(page, server, "?rounds=5")
    hold(page, "depth", 0.01)
    for share, depth in ((1 / 3, 4), (2 / 3, 7), (1, 10)):
        hold(page, "depth", share, pressed=True)
        expect(page.locator(".gbviz-caption")).to_contain_text(f"depth {depth},")
    page.mouse.up()
    settle(page)
    assert page.url.endswith("depth=10")
    assert not page.locator(".gbviz-outdated").count()


def test_a_long_study_waits_for_the_release_and_a_finger_works_a_slider(new_page, server):
    page = new_page(has_touch=True)
    visit(page, server, "bagging?data=sine&rows=30&rounds=3")
    hold(page, "depth", 0.5, 1.5)
    expect(page.locator(".gbviz")).to_have_css("opacity", "0.4")
    assert "depth" not in page.url
    page.mouse.up()
    settle(page)
    assert page.url.endswith("depth=10")
    control(page, "depth").get_by_role("slider").tap(position={"x": 3, "y": 12})
    settle(page)
    assert page.url.endswith("depth=1")


def test_on_a_phone_the_sidebar_makes_way_for_a_held_slider_and_a_chosen_page(new_page, server):
    page = new_page(viewport={"width": 390, "height": 844})
    visit(page, server, "?rounds=5")
    page.get_by_test_id("stExpandSidebarButton").click()
    settle(page)
    hold(page, "rate", 0.5)
    expect(page.get_by_test_id("stSidebar")).to_be_hidden()
    page.mouse.up()
    settle(page)
    page.get_by_test_id("stSidebar").get_by_role("link", name="Losses").click()
    expect(page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "true")
