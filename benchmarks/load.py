"""A class on one public host: a hundred visitors at once, on loopback, for two minutes.

Arguments give other numbers of seconds and visitors, and then another checkout to measure.
The exit status is 1 if a target is missed.
"""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil

from benchmarks.timing import print_table
from gbviz.data import builtin
from tests.serving import ROOT, serve_checkout
from tests.visitor import Visitor

VISITORS, SECONDS = 100, 120
UPLOADS_EVERY = 10  # visitors
ARRIVAL_SECONDS = 20
THINKING_SECONDS = (2, 8)
REFIT, OTHER_DATA, SWEEP, UPLOAD = "Refit", "Other data", "Whole sweep", "Upload and verdict"
LEARNER, ANALYST = {REFIT: 16, OTHER_DATA: 2, SWEEP: 1}, {REFIT: 18, UPLOAD: 1}  # by weight
SWEEP_PATIENCE = 30  # seconds, after which a learner goes back to the Rounds page
MOST_MEGABYTES, MOST_SLOWDOWN = 1500, 4
CURVE_SECONDS, LEAST_IN_TIME = 10, 0.95  # the share of sweeps that must show a curve so soon


@dataclass(frozen=True)
class Wait:
    action: str
    ending: str  # "done", "busy" or "left"
    seconds: float
    silence: float  # until the page had a result, a progress bar, a place in the queue or "busy"
    charted: float  # until it had a chart, rough or finished


def table_of(rows: int, seed: int) -> bytes:
    data = builtin.load("friedman", rows, seed=seed)
    return data.features.assign(y=data.target).round(4).to_csv(index=False).encode()


def act(visitor: Visitor, action: str, number: int, rng: random.Random, until: float) -> Wait:
    if action == REFIT:
        seconds = visitor.slide(rng.choice(["rate", "depth", "rounds"]), rng.randrange(99))
    elif action == OTHER_DATA:
        seconds = visitor.choose("data", rng.choice([s.title for s in builtin.BUILT_IN.values()]))
    elif action == SWEEP:
        seconds = visitor.open("outliers", SWEEP_PATIENCE)
    else:
        name, table = f"visitor{number}.csv", table_of(rng.choice([200, 700, 3000]), number)
        visitor.open("data", 0)
        seconds = visitor.upload(name, table, until - time.monotonic())
        if visitor.ending == "done" and name not in visitor.files:
            visitor.errors.append("the upload was not shown")
    wait = Wait(action, visitor.ending, seconds, visitor.silence, visitor.charted)
    if visitor.files - {f"visitor{number}.csv"}:
        visitor.errors.append("another visitor's data was shown")
    if visitor.page:
        visitor.open("")
    return wait


def attend(url: str, number: int, until: float) -> tuple[list[Wait], list[str]]:
    """Each visitor has a seed of their own, so that the caches spare the server little."""
    rng, waits = random.Random(number), list[Wait]()
    time.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    is_analyst = number % UPLOADS_EVERY == 0
    weights, due = (ANALYST, UPLOAD) if is_analyst else (LEARNER, None)
    with Visitor(url, f"seed={number}") as visitor:
        while time.monotonic() < until:
            time.sleep(rng.uniform(*THINKING_SECONDS))
            action = due or rng.choices(list(weights), list(weights.values()))[0]
            waits.append(act(visitor, action, number, rng, until))
            due = UPLOAD if action == UPLOAD and waits[-1].ending == "busy" else None
    return waits, visitor.errors


def lone_refit(url: str) -> float:
    """The median for one learner after another, doing what the class does, on an idle server."""
    with Visitor(url, "upto=1&repeats=1") as visitor:
        visitor.open("outliers")  # loads XGBoost
    waits = []
    for number in range(VISITORS, VISITORS + 10):
        rng = random.Random(number)
        with Visitor(url, f"seed={number}") as visitor:
            actions = rng.choices([REFIT, OTHER_DATA], [LEARNER[REFIT], LEARNER[OTHER_DATA]], k=20)
            waits += [act(visitor, action, number, rng, 0) for action in actions]
    return median(wait.seconds for wait in waits if wait.action == REFIT)


def megabytes(server: psutil.Process) -> float:
    """With its workers. The libraries that they share with it count once."""
    own = sum(worker.memory_full_info().uss for worker in server.children())
    return (server.memory_info().rss + own) / 2**20


def classroom(seconds: int = SECONDS, visitors: int = VISITORS, checkout: Path = ROOT) -> bool:
    with serve_checkout(checkout, GBVIZ_PUBLIC="1") as server, ThreadPoolExecutor(visitors) as pool:
        alone, process, memory = lone_refit(server.url), psutil.Process(server.pid), []
        until = time.monotonic() + seconds
        visits = [pool.submit(attend, server.url, number, until) for number in range(visitors)]
        process.cpu_percent()
        while time.monotonic() < until:
            memory.append(megabytes(process))
            time.sleep(1)
        cores = process.cpu_percent() / 100
        results = [visit.result() for visit in visits]
    waits = [wait for own, _ in results for wait in own]
    errors = Counter(error for _, own in results for error in own)
    fifth = len(memory) // 5
    peaks = ", ".join(f"{max(memory[i * fifth : (i + 1) * fifth]):.0f}" for i in range(5))
    refit = median(wait.seconds for wait in waits if wait.action == REFIT)
    sweeps = [wait.charted <= CURVE_SECONDS for wait in waits if wait.action == SWEEP]
    rows = [
        ["Errors, or another's data shown", errors.total()],
        ["Peak memory in each fifth of the run", f"{peaks} MB"],
        ["Cores that the pages used", f"{cores:.2f}"],
        ["Median refit, alone and in the class", f"{1000 * alone:.0f}, {1000 * refit:.0f} ms"],
        ["Their ratio", f"{refit / alone:.1f}×"],
        [f"Sweeps with whole curves within {CURVE_SECONDS} s", f"{sum(sweeps)} of {len(sweeps)}"],
    ]
    print_table([f"{visitors} visitors for {seconds:.0f} s", "Result"], rows)
    print_table(
        ["Action", "Done", "Busy", "Left", "Median wait", "Longest", "Longest without a word"],
        (_summary(action, waits) for action in LEARNER | ANALYST),
    )
    for error, count in errors.items():
        print(f"{count} times: {error}", file=sys.stderr)
    is_quick = refit < MOST_SLOWDOWN * alone and sum(sweeps) >= LEAST_IN_TIME * len(sweeps)
    return is_quick and not errors and max(memory) < MOST_MEGABYTES


def _summary(action: str, waits: list[Wait]) -> list[object]:
    own = [wait for wait in waits if wait.action == action]
    endings = Counter(wait.ending for wait in own)
    done = [wait.seconds for wait in own if wait.ending == "done"]
    times = [f"{of(done):.1f} s" if done else "" for of in (median, max)]
    silence = max((wait.silence for wait in own), default=0)
    return [action, endings["done"], endings["busy"], endings["left"], *times, f"{silence:.1f} s"]


if __name__ == "__main__":
    sys.exit(
        not classroom(*map(int, sys.argv[1:3]), *(Path(each).resolve() for each in sys.argv[3:]))
    )
