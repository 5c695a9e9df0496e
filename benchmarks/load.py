"""A classroom on one public host: thirty visitors at once, on loopback, for five minutes."""

import random
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from statistics import median

import psutil
from websockets.exceptions import ConnectionClosed

from benchmarks.browser import serve
from benchmarks.timing import print_table
from benchmarks.visitor import Visitor
from gbviz.data import builtin

VISITORS = 30
SECONDS = 300
THINKING_SECONDS = (2, 8)
ACTIONS = {"Refit": 16, "Other data": 2, "Whole sweep": 1, "Upload and verdict": 1}  # by weight
PUBLIC = {"GBVIZ_PUBLIC": "1"}
LONG_SWEEP = "data=friedman&rows=5000&rounds=300&depth=6&upto=45&repeats=5&seed={}"


def table_of(visitor: int, rows: int) -> bytes:
    data = builtin.load("friedman", rows, seed=visitor)
    return data.features.assign(y=data.target).round(4).to_csv(index=False).encode()


def attend(url: str, number: int, until: float) -> tuple[list[tuple[str, float]], list[str]]:
    """One visitor's actions with the seconds that each took, and the faults that they saw."""
    rng = random.Random(number)
    time.sleep(rng.uniform(0, 10))
    visitor = Visitor(url, f"seed={number}")
    titles = [source.title for source in builtin.BUILT_IN.values()]
    waits = []
    while time.monotonic() < until:
        [action] = rng.choices(list(ACTIONS), list(ACTIONS.values()))
        began = time.perf_counter()
        if action == "Refit":
            visitor.slide(rng.choice(["rate", "depth", "rounds"]), rng.randrange(99))
        elif action == "Other data":
            visitor.choose("data", rng.choice(titles))
        elif action == "Whole sweep":
            visitor.open("outliers")
        else:
            visitor.open("data")
            visitor.upload(f"visitor{number}.csv", table_of(number, rng.choice([200, 700, 3000])))
            if f"visitor{number}.csv" not in " ".join(visitor.captions):
                visitor.errors.append("the upload was not shown")
        waits.append((action, time.perf_counter() - began))
        if set(re.findall(r"visitor(\d+)", " ".join(visitor.captions))) - {str(number)}:
            visitor.errors.append("another visitor's data was shown")
        if visitor.page:
            visitor.open("")
        time.sleep(rng.uniform(*THINKING_SECONDS))
    visitor.socket.close()
    return waits, visitor.errors


def classroom(seconds: float) -> None:
    with serve(environment=PUBLIC) as server, ThreadPoolExecutor(VISITORS) as pool:
        process, until = psutil.Process(server.pid), time.monotonic() + seconds
        visits = [pool.submit(attend, server.url, number, until) for number in range(VISITORS)]
        memory = []
        while time.monotonic() < until:
            memory.append(process.memory_info().rss / 2**20)
            time.sleep(0.5)
        waits, errors = zip(*(visit.result() for visit in visits), strict=True)
    waits, errors = [wait for own in waits for wait in own], [e for own in errors for e in own]
    fifth = len(memory) // 5
    peaks = ", ".join(f"{max(memory[i * fifth : (i + 1) * fifth]):.0f}" for i in range(5))
    rows = [
        ["Errors, or another's data shown", len(errors)],
        ["Peak memory in each fifth of the run", f"{peaks} MB"],
    ]
    print_table([f"{VISITORS} visitors for {seconds:.0f} s", "Result"], rows)
    print_table(
        ["Action", "Times", "Median wait", "Longest"],
        (_summary(action, [wait for name, wait in waits if name == action]) for action in ACTIONS),
    )
    for error in set(errors):
        print(error, file=sys.stderr)


def _summary(action: str, waits: list[float]) -> list[object]:
    return [action, len(waits), *(f"{of(waits or [0]):.1f} s" for of in (median, max))]


def neighbours() -> None:
    """A refit's time with the server idle, and with another visitor's long sweep running."""
    times: dict[bool, list[float]] = {False: [], True: []}
    with serve(environment=PUBLIC) as server:
        Visitor(server.url, "upto=1").open("outliers")  # loads XGBoost
        for seed in range(6):
            is_busy = seed % 2 == 1
            visitor = Visitor(server.url, f"seed={seed}")
            if is_busy:
                sweeper = Visitor(server.url, LONG_SWEEP.format(seed))
                sweeping = threading.Thread(target=_sweep_until_closed, args=(sweeper,))
                sweeping.start()
                time.sleep(1)
            for step in range(10):
                times[is_busy].append(visitor.slide("rate", step))
                time.sleep(0.2)
            if is_busy:
                assert sweeping.is_alive()
                sweeper.socket.close()
                sweeping.join()
                time.sleep(2)
    alone, beside = (median(times[is_busy]) for is_busy in (False, True))
    row = [f"{1000 * alone:.0f} ms", f"{1000 * beside:.0f} ms", f"{beside / alone:.2f}×"]
    print_table(["A refit alone", "Beside a long sweep", "Ratio"], [row])


def _sweep_until_closed(sweeper: Visitor) -> None:
    with suppress(ConnectionClosed):
        sweeper.open("outliers")


if __name__ == "__main__":
    neighbours()
    classroom(min(float(sys.argv[1]), SECONDS) if sys.argv[1:] else SECONDS)
