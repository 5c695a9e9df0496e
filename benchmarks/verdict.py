"""How often the verdict is right, how well suspects are ranked, and how long a verdict takes.

python -m benchmarks.verdict [speed] [verdicts] [suspects] [--seeds 20] [--engine xgboost]
"""

import argparse
from collections import Counter

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import average_precision_score

import gbviz
from benchmarks.timing import interleaved, print_table
from tests.studies.synthetic import KINDS, draw, smooth


def mixed_columns(rng, rows=3_000):
    """50 columns of measurements, 10 of counts, 10 of text and 10 of yes or no."""
    numbers, counts = rng.normal(size=(rows, 50)), rng.poisson(3, (rows, 10))
    codes, flags = rng.integers(8, size=(rows, 10)), rng.random((rows, 10)) < 0.3
    y = numbers[:, :10] @ np.linspace(3, 0.3, 10) + 2 * numbers[:, 0] * flags[:, 0]
    y += counts[:, 0] + 2 * (codes[:, 0] % 3) + rng.standard_t(3, rows)
    blocks = (numbers, counts, np.array(list("abcdefgh"))[codes], flags)
    X = pd.concat(map(pd.DataFrame, blocks), axis="columns", ignore_index=True)
    return X.add_prefix("x"), y


def speed(seeds, engine):
    X, y, _ = draw(mixed_columns, 0)
    # The rival takes no text. Codes keep its table at 80 columns, which is the quickest for it.
    codes = X.apply(lambda column: column.factorize()[0] if column.dtype.kind == "O" else column)
    typical = draw(smooth, 0, 0.05, rows=1_000)[:2]
    gbviz.compare_losses(X[:100], y[:100], engine=engine, max_rounds=2)  # loads the kernels
    seconds = interleaved(
        {
            "scikit-learn's Huber booster, 3,000 × 80": lambda: GradientBoostingRegressor(
                loss="huber"
            ).fit(codes, y),
            "verdict, 3,000 × 80": lambda: gbviz.compare_losses(X, y, engine=engine),
            "verdict, 1,000 × 6": lambda: gbviz.compare_losses(*typical, engine=engine),
        },
        repeats=1,
    )
    rival = next(iter(seconds.values()))
    rows = ((name, f"{time:.1f}", f"{time / rival:.1f}") for name, time in seconds.items())
    print_table(("Work", "Seconds", "In fits of the first"), rows)


def verdicts(seeds, engine):
    def row(kind):
        dirty, clean = (
            Counter(
                gbviz.compare_losses(*draw(kind, seed, share)[:2], engine=engine).best
                for seed in seeds
            )
            for share in (0.05, 0)
        )
        robust = len(seeds) - dirty[None] - dirty["squared_error"]
        return kind.__name__, robust, clean[None] + clean["squared_error"]

    header = ("Data", "5% gross errors: a robust loss", "Clean: squared error or no difference")
    print_table([header[0], *(f"{name}, of {len(seeds)}" for name in header[1:])], map(row, KINDS))


def suspects(seeds, engine):
    def precision(kind, share, one_sided=False):
        draws = (draw(kind, seed, share, one_sided) for seed in seeds)
        scores = [
            average_precision_score(bad, gbviz.find_suspects(X, y, engine=engine)["score"])
            for X, y, bad in draws
        ]
        return f"{np.mean(scores):.3f} ({min(scores):.3f})"

    def flagged(kind):
        draws = (draw(kind, seed) for seed in seeds)
        shares = [gbviz.find_suspects(X, y, engine=engine)["suspect"].mean() for X, y, _ in draws]
        return f"{np.mean(shares):.2%} ({max(shares):.2%})"

    def row(kind):
        cases = ((0.05, False), (0.2, False), (0.2, True))
        return kind.__name__, *(precision(kind, *case) for case in cases), flagged(kind)

    header = (
        "Mean (worst)",
        "Average precision, 5% bad",
        "20%",
        "20%, one-sided",
        "Clean: flagged",
    )
    print_table(header, map(row, KINDS))


def main():
    parts = {part.__name__: part for part in (speed, verdicts, suspects)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--engine", default="gbviz")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    for name in arguments.parts or parts:
        parts[name](seeds, arguments.engine)


if __name__ == "__main__":
    main()
