"""Reading and working the app's screen."""

from tests.serving import settle

# The numbers that plotly holds for every chart on the page.
NUMBERS = """() => [...document.querySelectorAll(".gbviz")].map(({ player }) => {
  player.plot.draw();
  const list = (values) => Array.from(values ?? [], String);
  return player.plot.graph.data.map((trace) => [trace.name, list(trace.x), list(trace.y)]);
})"""
VIEWS = """() => [...document.querySelectorAll(".js-plotly-plot")].map(({ data, _fullLayout }) => [
  data.map((trace) => trace.visible),
  Object.keys(_fullLayout).filter((key) => /^[xy]axis/.test(key)).sort()
    .map((key) => _fullLayout[key].range),
])"""
# Not what is folded away, which a visit may never have drawn, nor the notices about a link.
WORDS = """() => [...document.querySelectorAll(`.gbviz-title, .gbviz-finding, .gbviz-caption,
    .gbviz-slider span, [role=combobox], [role=radio][aria-checked=true],
    [data-testid=stCaptionContainer], [data-testid=stAlert], [data-testid=stMultiSelect]`)]
  .filter((each) => !each.closest("details") && !/link_off|Or drag a point/.test(each.textContent))
  .map((each) => each.value ?? each.textContent)"""


def visit(page, server, path=""):
    page.goto(f"{server}/{path}")
    settle(page)


def numbers(page):
    return page.evaluate(NUMBERS)


def series(page, name, place=0):
    """The y values of the first chart's trace of that name."""
    return [[float(y) for y in ys] for each, _, ys in numbers(page)[0] if each == name][place]


def control(page, name):
    """The widget for a field, in whichever edition."""
    return page.locator(f".st-key-{name}, [class*='st-key-{name}-']")


def nudge(page, name, press="ArrowRight"):
    control(page, name).get_by_role("slider").press(press)
    settle(page)


def hold(page, name, *shares, pressed=False):
    """Presses a slider and drags it past these shares of its track, without letting go."""
    (slider := control(page, name).get_by_role("slider")).scroll_into_view_if_needed()
    box = slider.bounding_box()
    for done, share in enumerate(shares):
        page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=4)
        if not (done or pressed):
            page.mouse.down()


def choose(page, name, option):
    control(page, name).get_by_role("combobox").click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def press(page, label, role="button"):
    page.get_by_role(role, name=label).first.click()
    settle(page)


def upload(page, path):
    page.locator("input[type=file]").first.set_input_files(path)
    page.locator(".gbviz", has_text=path.name).first.wait_for(state="attached")
    settle(page)


def unfold(page, label):
    if page.locator(f"details:not([open]) > summary:has-text('{label}')").count():
        page.get_by_text(label).click()
        settle(page)  # a click on what is still sliding open may miss


def pixel(page, x, y, axis=""):
    """Where a point of the first chart is on the screen."""
    return page.evaluate(
        """([x, y, axis]) => {
          const graph = document.querySelector(".js-plotly-plot");
          const box = graph.getBoundingClientRect();
          const [across, up] = ["xaxis", "yaxis"].map((name) => graph._fullLayout[name + axis]);
          const scale = box.width / graph.offsetWidth;
          const from = (axis, value) => scale * (axis._offset + axis.c2p(value));
          return [box.left + from(across, x), box.top + from(up, y)];
        }""",
        [x, y, axis],
    )


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=6)
    page.mouse.up()
    settle(page)


def swipe(page, start, across, down):
    """Moves a finger, which unlike a mouse may scroll the page."""
    screen, (x, y) = page.context.new_cdp_session(page), start
    for kind, share in [("Start", 0), ("Move", 0.3), ("Move", 0.6), ("Move", 1), ("End", None)]:
        fingers = [] if share is None else [{"x": x + share * across, "y": y + share * down}]
        screen.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    settle(page)


def round_control(page):
    return page.get_by_role("slider", name="Round", exact=True)


def everything(page):
    """What the page says and draws, and what its controls show."""
    return page.evaluate(WORDS), numbers(page), page.evaluate(VIEWS)
