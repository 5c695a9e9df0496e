"""One fit of an outlier sweep, and running many of them."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from dataclasses import dataclass

from gbviz.arrays import Floats
from gbviz.data.arguments import is_whole
from gbviz.data.corruption import Corruption
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.settings import Settings

CONNECT_SECONDS = 10
OBSERVED = "_observed"  # ends the name of a measure that is taken on corrupted test labels


@dataclass(frozen=True)
class Cell:
    """Everything that decides one result, apart from the data set. Caches key on it."""

    settings: Settings
    corruption: Corruption
    count: int
    repeat: int
    good_rows_only: bool = False
    stock: bool = False  # whether XGBoost's own objective is fitted, in place of our engine

    def corrupt(self, dataset: Dataset) -> Dataset:
        """Returns the data set with this fit's bad labels put in."""
        return self.corruption.apply(dataset, self.count, self.repeat)


@dataclass(frozen=True)
class Score:
    measures: dict[str, float]
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Run:
    """A cell in full: the corrupted data, and the prediction for every row."""

    cell: Cell
    dataset: Dataset
    predictions: Floats
    warnings: tuple[str, ...] = ()

    def score(self) -> Score:
        """Scores the held-out predictions against both the clean and the corrupted labels."""
        data, task, scores = self.dataset, self.cell.settings.task, dict[str, float]()
        for ending, labels in (("", data.clean_target), (OBSERVED, data.target)):
            own = task.all_measures(labels[data.is_test], self.predictions[..., data.is_test])
            scores |= {name + ending: own[name] for name in task.metrics}
        return Score(scores, self.warnings)


def score_cells(
    score: Callable[[Cell], Score], cells: Sequence[Cell], jobs: int, scheduler: str | None
) -> Iterator[Score]:
    """The cells' scores, in order. Each cell carries its seeds, so it can run anywhere."""
    if not is_whole(jobs, -math.inf) or jobs == 0:
        raise InputError(f"jobs must be a number of processes, or -1 for all cores, not {jobs!r}.")
    if jobs == 1 and scheduler is None:
        yield from map(score, cells)
        return
    from joblib import Parallel, delayed, parallel_config

    with ExitStack() as stack:
        if scheduler is not None:
            stack.enter_context(_connect(scheduler))
            stack.enter_context(parallel_config(backend="dask"))
        parallel = Parallel(n_jobs=int(jobs) if scheduler is None else -1, return_as="generator")
        try:
            yield from parallel(delayed(score)(cell) for cell in cells)
        except BrokenExecutor as error:
            raise ChildProcessError(
                "A worker was killed, perhaps for lack of memory. Try fewer (--jobs, jobs=)."
            ) from error


def _connect(address: str) -> ExitStack:
    """Connects to a Dask scheduler, or raises InputError if Dask or the scheduler is missing."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('A scheduler needs Dask: pip install "dask[distributed]"') from None
    try:
        return Client(address, timeout=CONNECT_SECONDS)  # type: ignore[no-untyped-call,return-value]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
