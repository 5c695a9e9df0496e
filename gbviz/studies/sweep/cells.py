"""One fit of an outlier sweep, and running many of them."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from gbviz.arrays import Floats
from gbviz.data.arguments import is_whole
from gbviz.data.corruption import Corruption, classic_outliers
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.fitting import fit
from gbviz.models.settings import Settings
from gbviz.studies.measures import r2_and_mae

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Cell:
    """Everything that decides one result, apart from the data set. Caches key on it."""

    settings: Settings
    corruption: Corruption | None  # None: the classic experiment's own draw and model
    count: int
    repeat: int
    good_rows_only: bool = False

    def corrupt(self, dataset: Dataset) -> Dataset:
        if self.corruption is None:
            return classic_outliers(dataset, self.count)
        return self.corruption.apply(dataset, self.count, self.repeat)


@dataclass(frozen=True)
class Score:
    r2: float
    mae: float
    r2_observed: float
    mae_observed: float
    warnings: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Run:
    """A cell in full: the corrupted data, and the prediction for every row."""

    cell: Cell
    dataset: Dataset
    predictions: Floats
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset, cell: Cell) -> "Run":
        data = cell.corrupt(dataset)
        rows = data.is_train & ~data.is_outlier if cell.good_rows_only else data.is_train
        if cell.corruption is None:
            from gbviz.models.classic import classic_predictions

            X = data.features.to_numpy()
            return cls(
                cell, data, classic_predictions(cell.settings, X[rows], data.target[rows], X)
            )
        model = fit(cell.settings, data.features[rows], data.target[rows])
        return cls(cell, data, model.predict(data.features), model.warnings)

    def score(self) -> Score:
        test = self.dataset.is_test
        clean = r2_and_mae(self.dataset.clean_target[test], self.predictions[test])
        observed = r2_and_mae(self.dataset.target[test], self.predictions[test])
        return Score(*clean, *observed, self.warnings)


def score_cell(dataset: Dataset, cell: Cell) -> Score:
    return Run.of(dataset, cell).score()


def score_cells(
    dataset: Dataset, cells: Sequence[Cell], jobs: int = 1, scheduler: str | None = None
) -> Iterator[Score]:
    """The cells' scores, in order. Each cell carries its seeds, so it can run anywhere."""
    if not is_whole(jobs, -math.inf) or jobs == 0:
        raise InputError(f"jobs must be a number of processes, or -1 for all cores, not {jobs!r}.")
    if jobs == 1 and scheduler is None:
        yield from (score_cell(dataset, cell) for cell in cells)
        return
    from joblib import Parallel, delayed, parallel_config

    with ExitStack() as stack:
        if scheduler is not None:
            stack.enter_context(_connect(scheduler))
            stack.enter_context(parallel_config(backend="dask"))
        parallel = Parallel(n_jobs=int(jobs) if scheduler is None else -1, return_as="generator")
        yield from parallel(delayed(score_cell)(dataset, cell) for cell in cells)


def _connect(address: str) -> ExitStack:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask: pip install "dask[distributed]"') from None
    try:
        return Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call,return-value]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
