"""Dragging, refitting and starting, in a real browser.

An argument names another checkout to compare with, such as an earlier release.
"""

import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from statistics import median

import psutil
from playwright.sync_api import Browser

from benchmarks.drag import HEADER, charts_a_second, checkouts, compared
from benchmarks.paint import click_to_paint, our_track, serve_plain, streamlit_track
from benchmarks.refit import stages
from benchmarks.timing import print_table
from tests.serving import LAPTOP, Server, chromium, serve, settle
from tests.visitor import Visitor

REPEATS = 3
SHARES = [(3 * step % 7 + 0.5) / 8 for step in range(7)]  # new values, so none is cached
DATA = {"50 rows": "steps", "700 rows": "friedman"}
HAND = 40  # steps a second
RATES = 30  # steps of the slider


def drags(browser: Browser, servers: list[Server]) -> Iterator[list[str]]:
    page = browser.new_page(viewport=LAPTOP)
    for name, data in DATA.items():
        rates = [
            [
                charts_a_second(page, f"{each.url}/?data={data}&seed={seed}", "rate", HAND)
                for each in servers
            ]
            for seed in range(REPEATS)
        ]
        medians = list(map(median, zip(*rates, strict=True)))
        yield compared(f"Fits shown during a drag on Rounds, {name}", "{:.1f} a second", medians)
    page.close()


def processor_times(servers: list[Server], data: str) -> list[float]:
    """Each server's milliseconds for a click on a new rate. They take turns."""
    processes, totals = [psutil.Process(each.pid) for each in servers], [0.0] * len(servers)
    for seed in range(REPEATS):
        with ExitStack() as stack:
            query = f"data={data}&seed={100 + seed}"
            visitors = [stack.enter_context(Visitor(each.url, query)) for each in servers]
            for at, (visitor, process) in enumerate(zip(visitors, processes, strict=True)):
                before = sum(process.cpu_times()[:2])
                for step in range(RATES):
                    visitor.slide("rate", step)
                totals[at] += sum(process.cpu_times()[:2]) - before
    return [1000 * total / (REPEATS * RATES) for total in totals]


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


def clicks(browser: Browser, app: Server) -> Iterator[list[str]]:
    """Each of our times is followed by one of the peer's, so that both meet the same machine."""
    with serve_plain() as plain:
        ours, peer = (browser.new_page(viewport=LAPTOP) for _ in range(2))
        peer.goto(plain.url)
        peer.wait_for_selector(".gtitle")
        ours.goto(f"{app.url}/?seed=200")
        settle(ours)
        own_track, other_track = our_track(ours, "rate"), streamlit_track(peer, "plain")
        times = [
            (
                click_to_paint(ours, own_track, share, ".gbviz-caption", ".gbviz-outdated"),
                click_to_paint(peer, other_track, share, ".gtitle"),
            )
            for share in SHARES
        ]
        ours.close()
        peer.close()
    own, other = map(median, zip(*times, strict=True))
    name = "A click on a new rate, to the finished chart"
    yield [name, f"{own:.0f} ms", f"{other:.0f} ms", f"{own / other:.2f}×"]


def main() -> None:
    with chromium() as browser:
        with checkouts() as servers:
            rows = list(drags(browser, servers))
            times = {name: processor_times(servers, data) for name, data in DATA.items()}
            for name, own in times.items():
                rows.append(
                    compared(f"The server's CPU time for a refit, {name}", "{:.1f} ms", own)
                )
            print_table(HEADER, rows)
            profiles = [
                stages(browser, servers[0], DATA[name], own[0]) for name, own in times.items()
            ]
            print_table(
                ["From the pointer to the paint", *DATA],
                ([stage, *(f"{each[stage]:.1f} ms" for each in profiles)] for stage in profiles[0]),
            )
            rows = list(clicks(browser, servers[0]))
        print_table(["Work", "gbviz", "Minimal app", "Ratio"], [*rows, *starts(browser)])


if __name__ == "__main__":
    main()
