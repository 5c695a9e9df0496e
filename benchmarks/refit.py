"""Where the time of one step of a drag goes, from the pointer to the paint."""

import time
from statistics import median

from playwright.sync_api import Browser

from benchmarks.paint import our_track
from gbviz.figures.rounds_page.fit_chart import fit_chart
from gbviz.scenes.scene import CHOICES, Scene
from gbviz.studies.rounds.replay import Replay
from tests.serving import LAPTOP, Server, settle

STEPS = 20

_WATCH_SOCKET = """{
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (frame) {
    window.sent = performance.now();
    this.watcher ??= () => (window.received = performance.now());
    this.addEventListener("message", this.watcher);
    send.call(this, frame);
  };
}"""
# Each step waits for the paint before it, so that nothing overlaps.
_STEPS = """async ([input, steps]) => {
  const { player } = document.querySelector(".gbviz"), load = player.load, times = [];
  input.dispatchEvent(new Event("pointerdown"));
  for (let at = 0; at < steps; at++) {
    const moved = performance.now();
    const [arrived, read, drawn] = await new Promise((resolve) => {
      player.load = (...chart) => {
        const [arrived, began] = [window.received, performance.now()];
        load.apply(player, chart);
        resolve([arrived, began, performance.now()]);
      };
      input.value = at;
      input.dispatchEvent(new Event("input"));
    });
    await new Promise((on) => requestAnimationFrame(() => setTimeout(on)));
    const marks = [moved, window.sent, arrived, read, drawn, performance.now()];
    times.push(marks.slice(1).map((mark, i) => mark - marks[i]));
    await new Promise((on) => setTimeout(on, 60));
  }
  return times;
}"""


def stages(browser: Browser, server: Server, data: str, server_time: float) -> dict[str, float]:
    """Median milliseconds. `server_time` is the server's whole CPU time for a refit."""
    page = browser.new_page(viewport=LAPTOP)
    page.add_init_script(_WATCH_SOCKET)
    page.goto(f"{server.url}/?data={data}&seed=300")
    settle(page)
    times = page.evaluate(_STEPS, [our_track(page, "rate").element_handle(), STEPS])
    page.close()
    sending, answering, reading, drawing, painting = map(median, zip(*times, strict=True))
    fitting, building, packing = _own_work(data)
    return {
        "Browser: the request leaves": sending,
        "Server: the fit": fitting,
        "Server: the chart, with every round's frame": building,
        "Server: the chart as JSON": packing,
        "Server: Streamlit and the page": server_time - fitting - building - packing,
        "Waiting, and the way there and back": answering - server_time,
        "Browser: Streamlit updates the page": reading,
        "Browser: the player reads and sketches the chart": drawing,
        "Browser: the next paint": painting,
        "In all": sending + answering + reading + drawing + painting,
    }


def _own_work(data: str) -> list[float]:
    """The CPU time of the fit, the chart and its JSON, in this process."""
    dataset, times = Scene.of({"data": data}).built_in(), []
    for rate in CHOICES["rate"].steps[:STEPS]:
        began = time.process_time()
        replay = Replay.of(dataset, Scene.of({"data": data, "rate": rate}).settings())
        fitted = time.process_time()
        chart = fit_chart(replay)
        built = time.process_time()
        chart.to_json()
        times.append((fitted - began, built - fitted, time.process_time() - built))
    return [1000 * median(each) for each in zip(*times, strict=True)]
