"""Time and peak memory of read_table beside pandas.read_csv.

python -m benchmarks.reading [ROWS]
"""

import multiprocessing
import re
import resource
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import print_table
from gbviz.data.reading import read_table

COLUMNS = 20
REPEATS = 7
BLOCK_ROWS = 50_000  # a file repeats one block, since writing CSV is slower than reading it

# pandas is told what gbviz has to work out.
PANDAS_OPTIONS = {
    "plain": {},
    "mixed": {
        "sep": ";",
        "decimal": ",",
        "skiprows": 2,
        "na_values": ["?"],
        "parse_dates": ["day"],
        "date_format": "%d.%m.%Y",
    },
}


def write_file(path: Path, kind: str, rows: int) -> None:
    rng = np.random.default_rng(0)
    size = min(rows, BLOCK_ROWS)
    frame = pd.DataFrame(rng.normal(0, 100, (size, COLUMNS)).round(4)).add_prefix("x")
    title, options = "", {}
    if kind == "mixed":
        frame = frame.iloc[:, :12].mask(rng.random((size, 12)) < np.repeat([0, 0.02], 6))
        for number in range(3):
            frame[f"count{number}"] = rng.integers(0, 5_000, size)
            frame[f"city{number}"] = rng.choice(["Zürich", "Köln", "Paris", "None"], size)
        frame["day"] = pd.Timestamp("2020") + pd.to_timedelta(rng.integers(0, 1_500, size), "D")
        frame["sold"] = rng.random(size) < 0.5
        title = "Sales by city\n\n"
        options = {"sep": ";", "decimal": ",", "na_rep": "?", "date_format": "%d.%m.%Y"}
    header, _, block = frame.to_csv(index=False, **options).partition("\n")
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(f"{title}{header}\n")
        file.writelines([block] * (rows // size))


def peak_megabytes() -> float:
    if sys.platform == "linux":  # where getrusage would report the parent's peak too
        return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def measure(reader: str, kind: str, path: Path) -> tuple[float, float]:
    """Seconds, and the growth of the process's peak memory in MB."""
    before, start = peak_megabytes(), time.perf_counter()
    if reader == "gbviz":
        read_table(path)
    else:
        pd.read_csv(path, **PANDAS_OPTIONS[kind])
    return time.perf_counter() - start, peak_megabytes() - before


def compare(kind: str, rows: int) -> list[str]:
    runs: dict[str, list[tuple[float, float]]] = {"gbviz": [], "pandas": []}
    # A peak cannot be reset, so each run gets a process of its own.
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        path = Path(folder) / "table.csv"
        write_file(path, kind, rows)
        cells = [kind, f"{path.stat().st_size / 2**20:.0f}"]
        for _ in range(REPEATS):
            for reader, results in runs.items():
                results.append(fresh.submit(measure, reader, kind, path).result())
    for figure, form in enumerate([".2f", ".0f"]):
        ours, theirs = (statistics.median(run[figure] for run in runs[name]) for name in runs)
        cells += [format(ours, form), format(theirs, form), f"{ours / theirs:.2f}×"]
    return cells


def main(rows: int = 1_000_000) -> None:
    print(f"{rows:,} rows × {COLUMNS} columns, median of {REPEATS} runs")
    print_table(
        ["File", "MB", "gbviz s", "pandas s", "Time", "gbviz MB", "pandas MB", "Memory"],
        (compare(kind, rows) for kind in PANDAS_OPTIONS),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
