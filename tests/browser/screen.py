"""Reading and working the app's screen."""

from benchmarks.browser import settle

# The numbers that plotly holds for every chart on the page.
NUMBERS = """() => [...document.querySelectorAll(".gbviz")].map(({ player }) => {
  player.plot.draw();
  const list = (values) => Array.from(values ?? [], String);
  return player.plot.graph.data.map((trace) => [trace.name, list(trace.x), list(trace.y)]);
})"""


def visit(page, server, path=""):
    page.goto(f"{server}/{path}")
    settle(page)


def numbers(page):
    return page.evaluate(NUMBERS)


def series(page, name, place=0):
    """The y values of the first chart's trace of that name."""
    return [[float(y) for y in ys] for each, _, ys in numbers(page)[0] if each == name][place]


def nudge(page, key, press="ArrowRight"):
    page.locator(f".st-key-{key}").get_by_role("slider").press(press)
    settle(page)


def choose(page, key, option):
    page.locator(f".st-key-{key}").get_by_role("combobox").click()
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def pixel(page, x, y, axis=""):
    """Where a point of the first chart is on the screen."""
    return page.evaluate(
        """([x, y, axis]) => {
          const graph = document.querySelector(".js-plotly-plot");
          const box = graph.getBoundingClientRect();
          const [across, up] = ["xaxis", "yaxis"].map((name) => graph._fullLayout[name + axis]);
          return [box.left + across._offset + across.c2p(x), box.top + up._offset + up.c2p(y)];
        }""",
        [x, y, axis],
    )


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=6)
    page.mouse.up()
    settle(page)


def round_control(page):
    return page.get_by_role("slider", name="Round", exact=True)
