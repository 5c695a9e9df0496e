"""Turning feature values into small whole numbers, so that a split is a cut between two bins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core.categories import FEW_CATEGORIES
from gbviz.core.kernels.bins import find_bins
from gbviz.core.workers import ALONE, Workers, chunks

SAMPLE_ROWS = 100_000  # enough to place a few hundred quantiles
BLOCK_CELLS = 40_000


@dataclass(frozen=True, eq=False)
class Binning:
    """Bin 0 holds missing values, and bin b the values in (edges[b − 2], edges[b − 1]].

    A categorical feature holds the numbers 0, 1, 2…, and each has a bin of its own.
    """

    edges: tuple[Floats, ...]
    categorical: Mask

    @classmethod
    def fit(
        cls,
        X: Floats,
        max_bins: int | None,
        categorical: Mask | None = None,
        weight: Floats | None = None,
    ) -> "Binning":
        """Bins of about equal weight. With `max_bins=None`, one for each distinct value."""
        if categorical is None:
            categorical = np.zeros(X.shape[1], dtype=bool)
        sample = None
        if max_bins is not None and len(X) > SAMPLE_ROWS:
            sample = np.sort(np.random.default_rng(0).choice(len(X), SAMPLE_ROWS, replace=False))
        edges = [
            np.arange(np.nanmax(column, initial=0), dtype=float) + 0.5
            if is_categorical
            else _numeric_edges(column, weight, max_bins, sample)
            for column, is_categorical in zip(X.T, categorical, strict=True)
        ]
        return cls(tuple(edges), categorical)

    @property
    def n_bins(self) -> Ints:
        """Each feature's number of bins, including the one for missing values."""
        return np.array([len(edges) + 2 for edges in self.edges], dtype=np.int64)

    @property
    def has_many_categories(self) -> Mask:
        """The features whose best split may be one by chance: see `core.categories`."""
        return self.categorical & (self.n_bins - 1 > FEW_CATEGORIES)

    def threshold(self, feature: int, cut: int) -> float:
        """The largest value that a cut after bin `cut` sends left."""
        return float(np.concatenate([[-np.inf], self.edges[feature], [np.inf]])[cut])

    def columns(self, X: Floats, workers: Workers = ALONE) -> Ints:
        """The bins of `X`, as an array [feature, row]."""
        most = max(len(edges) for edges in self.edges)
        padded = np.full((len(self.edges), 1 << most.bit_length()), np.inf)
        for row, edges in zip(padded, self.edges, strict=True):
            row[: len(edges)] = edges
        columns = np.empty(X.shape[::-1], np.uint8 if most < 255 else np.uint32)

        def fill(rows: slice) -> None:
            # The copy is small, and spares compiling the kernel for each type and layout of X.
            find_bins(np.array(X[rows], dtype=float, order="C"), padded, columns, rows.start)

        workers.each(fill, chunks(len(X), max(256, BLOCK_CELLS // X.shape[1])))
        return columns


@dataclass(frozen=True, eq=False)
class Binned:
    """A table as bins, which is all that a tree knows of it."""

    binning: Binning
    columns: Ints  # [feature, row]

    @cached_property
    def by_row(self) -> Ints:
        """The bin numbers as an array [row, feature]."""
        return np.ascontiguousarray(self.columns.T)


def _numeric_edges(
    values: Floats, weight: Floats | None, max_bins: int | None, sample: Ints | None = None
) -> Floats:
    """Returns the edges between a numeric feature's bins, from a `sample` if that will do."""
    if sample is not None:
        edges = _numeric_edges(values[sample], None if weight is None else weight[sample], max_bins)
        # With bins to spare, read all rows: a sample can miss the rare values of a flag.
        if max_bins and len(edges) >= max_bins // 2:
            return edges
    values = values.astype(float)
    ordered = np.sort(values)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    last_of_run = np.flatnonzero(ordered[1:] != ordered[:-1])
    if max_bins is not None and len(last_of_run) >= max_bins:
        starts = np.concatenate([[0], last_of_run + 1, [len(ordered)]])
        sizes = starts[1:] - starts[:-1]
        if weight is not None:
            sizes = np.add.reduceat(weight[np.argsort(values)][: len(ordered)], starts[:-1])
        last_of_run = last_of_run[_even_cuts(sizes, int(max_bins))]
    low, high = ordered[last_of_run], ordered[last_of_run + 1]
    with np.errstate(invalid="ignore"):
        middle = low / 2 + high / 2
    # Neighbouring floats have no middle, and nor has anything with infinity.
    return np.where(middle < high, middle, low)


def _even_cuts(sizes: Floats | Ints, max_bins: int) -> Mask:
    """Which gaps between distinct values to cut, given how many rows have each value.

    A very common value gets one bin to itself. Plain quantiles would spend many on it, and leave
    a mostly-zero feature next to none for its other values.
    """
    common = sizes > 2 * sizes.sum() / max_bins
    cuts: Mask = common[:-1] | common[1:]
    bins = max_bins - np.count_nonzero(cuts)
    running = np.cumsum(sizes * ~common)
    cuts[running[:-2].searchsorted(np.arange(1, bins) * running[-1] / bins)] = True
    return cuts
