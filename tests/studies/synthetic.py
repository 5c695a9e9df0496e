"""Small generated tables of several kinds, with a known share of wrong labels."""

import numpy as np
import pandas as pd


def smooth(rng, rows=500):
    X = rng.random((rows, 6))
    signal = 10 * np.sin(np.pi * X[:, 0] * X[:, 1]) + 20 * (X[:, 2] - 0.5) ** 2 + 10 * X[:, 3]
    return X, signal + rng.normal(size=rows)


def linear(rng, rows=500):
    X = rng.normal(size=(rows, 5))
    return X, X @ [3, 2, 1, 0.5, 0] + 2 * rng.normal(size=rows)


def heteroscedastic(rng, rows=500):
    """The noise is Gaussian, and five times as large at one end as at the other."""
    X = rng.random((rows, 4))
    return X, 8 * X[:, 0] + 4 * (X[:, 1] > 0.5) + (0.4 + 1.6 * X[:, 2]) * rng.normal(size=rows)


def skewed(rng, rows=500):
    """Like prices: a log-normal signal, and Gaussian noise in proportion to it."""
    X = rng.normal(size=(rows, 4))
    return X, 200 * np.exp(0.5 * X[:, 0] + 0.3 * X[:, 1]) * (1 + 0.15 * rng.normal(size=rows))


def small(rng, rows=120):
    X = rng.random((rows, 3))
    return X, 6 * X[:, 0] + 3 * np.cos(4 * X[:, 1]) + 0.7 * rng.normal(size=rows)


def categorical(rng, rows=500):
    town, kind, age = rng.integers(12, size=rows), rng.integers(3, size=rows), rng.random(rows)
    y = 3 * rng.normal(size=12)[town] + 2 * kind * age + rng.normal(size=rows)
    age[rng.random(rows) < 0.05] = np.nan
    towns = [f"town {number}" for number in town]
    return pd.DataFrame({"town": towns, "kind": np.array(list("abc"))[kind], "age": age}), y


KINDS = (smooth, linear, heteroscedastic, skewed, small, categorical)


def draw(kind, seed, share=0.0, one_sided=False, **size):
    """X, y and the mask of the labels that were shifted by 5 to 15 standard deviations."""
    rng = np.random.default_rng(seed)
    X, y = kind(rng, **size)
    bad = rng.permutation(len(y)) < round(share * len(y))
    signs = 1 if one_sided else rng.choice([-1, 1], len(y))
    return X, y + bad * signs * rng.uniform(5, 15, len(y)) * y.std(), bad
