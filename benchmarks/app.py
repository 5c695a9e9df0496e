"""Starting and refitting, beside a minimal Streamlit app, in a real browser."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import cycle
from statistics import median

from playwright.sync_api import Browser

from benchmarks.browser import LAPTOP, Server, chromium, serve, settle
from benchmarks.paint import click_to_paint, our_track, serve_plain, streamlit_track
from benchmarks.timing import print_table

REPEATS = 3
SHARES = [(7 * step % 19 + 0.5) / 20 for step in range(19)]  # new values, so none is cached
DRAG_SECONDS = 3
# A squared error has no δ. Each drag gets a seed of its own, so that it finds nothing cached.
DRAGS = {"rate": "", "depth": "", "delta": "loss=huber", "noise": "", "bad": ""}
STRIDES = {"bad": 2}  # 1% of the 50 rows is no row, so every other step leaves the fit as it is

# The hand is in the page, so that its pace owes nothing to this process. It is always one step
# ahead of the fit, and never turns back to a step that is cached.
_DRAG = """async ([input, stride, seconds]) => {
  const { player } = document.querySelector(".gbviz"), fitted = [];
  const move = (at) => { input.value = at; input.dispatchEvent(new Event("input")); };
  const answer = () => new Promise((on) => addEventListener("gbviz-answer", on, { once: true }));
  const patience = new Promise((on) => setTimeout(on, 1000 * seconds));
  const load = player.load;
  player.load = (...chart) => { load.apply(player, chart); fitted.push(performance.now()); };
  input.dispatchEvent(new Event("pointerdown"));
  move(stride);
  for (let at = 2 * stride; at <= input.max; at += stride) {
    move(at);
    if (!(await Promise.race([answer(), patience]))) break;
  }
  player.load = load;
  input.dispatchEvent(new Event("mouseup"));
  const isGivenUp = fitted.length < 2 || document.querySelector(".gbviz-dim");
  return isGivenUp ? Infinity : (fitted.at(-1) - fitted[0]) / (fitted.length - 1);
}"""


def start(browser: Browser, server: AbstractContextManager[Server]) -> tuple[float, float]:
    """Seconds from the command to the first words on the page, and to the first chart."""
    page = browser.new_page(viewport=LAPTOP)
    began = time.perf_counter()
    with server as running:
        page.goto(running.url)
        page.wait_for_function("document.querySelector('[data-testid=stMain] p')", polling=20)
        words = time.perf_counter() - began
        page.wait_for_function("document.querySelector('.point')", polling=20, timeout=120_000)
        chart = time.perf_counter() - began
        page.close()
    return words, chart


def starts(browser: Browser) -> Iterator[list[str]]:
    plain, first, later = [], [], []
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as empty:
            plain.append(start(browser, serve_plain()))
            for times in (first, later):
                times.append(start(browser, serve(environment={"NUMBA_CACHE_DIR": empty})))
    peer = median(chart for _, chart in plain)
    for name, times in {
        "Very first start, to the message": [words for words, _ in first],
        "Very first start, to the chart": [chart for _, chart in first],
        "Later starts, to the chart": [chart for _, chart in later],
    }.items():
        yield [name, f"{median(times):.1f} s", f"{peer:.1f} s", f"{median(times) / peer:.2f}×"]


def refits(browser: Browser) -> Iterator[list[str]]:
    """Each of our times is followed by one of the peer's, so that both meet the same machine."""
    with serve() as app, serve_plain() as plain:
        ours, peer = (browser.new_page(viewport=LAPTOP) for _ in range(2))
        peer.goto(plain.url)
        peer.wait_for_selector(".gtitle")
        shares = cycle(SHARES)

        def row(name: str, own_times: Iterator[float]) -> list[str]:
            track = streamlit_track(peer, "plain")
            times = [(t, click_to_paint(peer, track, next(shares), ".gtitle")) for t in own_times]
            own, other = map(median, zip(*times, strict=True))
            return [name, f"{own:.0f} ms", f"{other:.0f} ms", f"{own / other:.2f}×"]

        def clicks(query: str) -> Iterator[float]:
            ours.goto(f"{app.url}/?{query}")
            settle(ours)
            track = our_track(ours, "rate")
            for share in SHARES:
                yield click_to_paint(ours, track, share, ".gbviz-caption", ".gbviz-outdated")

        def drags(name: str, query: str) -> Iterator[float]:
            ours.bring_to_front()
            ours.goto(f"{app.url}/?{query}")
            settle(ours)
            ours.get_by_text("Size, noise and bad labels").click()
            for seed in range(1, REPEATS + 1):
                ours.bring_to_front()
                ours.get_by_role("spinbutton", name="Seed").fill(str(seed))
                ours.keyboard.press("Enter")
                settle(ours)
                slider = our_track(ours, name).element_handle()
                period = ours.evaluate(_DRAG, [slider, STRIDES.get(name, 1), DRAG_SECONDS])
                settle(ours)
                yield period

        yield row("New learning rate, to the finished chart", clicks(""))
        yield row("The same on the class map of `moons`", clicks("data=moons"))
        for name, query in DRAGS.items():
            yield row(f"Dragging `{name}`, from one fit to the next", drags(name, query))
        ours.close()
        peer.close()


def rows() -> Iterator[list[str]]:
    with chromium() as browser:
        yield from refits(browser)
        yield from starts(browser)


if __name__ == "__main__":
    print_table(["Work", "gbviz", "Minimal app", "Ratio"], rows())
