"""How much one visitor may ask for: much on their own machine, and less from anywhere else."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from gbviz.data.reading.limits import MEGABYTE, MOST_MODEL_BYTES, Limits
from gbviz.studies.stopping import MAX_ROUNDS

MOST_EDITS = 100  # points moved, and as many added


@dataclass(frozen=True)
class HostLimits:
    """The largest data, models and jobs that a visitor may ask this server for."""

    generated_rows: int = 100_000
    rounds: int = 1_000
    depth: int = 10
    repeats: int = 20
    sweep_cells: int = 5_000
    exact_rows: int = 20_000  # the most rows on which exact splits are offered
    # The pages that follow the controls live use a sample of a larger table.
    live_rows: int = 200_000
    live_cells: int = 4_000_000
    upload: Limits = Limits()  # noqa: RUF009 (it is frozen)
    model_bytes: int = MOST_MODEL_BYTES  # 0: no model files
    verdict_jobs: int = -1  # threads, of which the queue counts only one
    queue: int = 100  # long jobs, working or waiting
    niceness: int = 0  # of their processes. More lets refits go first, and other programs too.

    @property
    def verdict_rounds(self) -> int:
        """The most rounds that a comparison of losses may fit."""
        return min(MAX_ROUNDS, self.rounds)

    @property
    def last_round(self) -> int:
        """The highest round that a link may name. A model file may have more than `rounds`."""
        return 50_000 if self.model_bytes else self.rounds

    @property
    def columns(self) -> int:
        """The most columns that an uploaded table may have."""
        return self.upload.max_columns

    @property
    def last_row(self) -> int:
        """The highest row number that a link may name, counting points added by hand."""
        return self.upload.max_rows + MOST_EDITS


PUBLIC = HostLimits(
    generated_rows=5_000,
    rounds=300,
    depth=6,
    repeats=5,
    sweep_cells=300,
    exact_rows=2_000,
    live_rows=10_000,
    live_cells=200_000,
    upload=Limits(max_bytes=5 * MEGABYTE, max_rows=20_000, max_columns=100),
    model_bytes=0,
    verdict_jobs=1,
    queue=30,
    niceness=10,
)


_is_local: Callable[[], bool] = lambda: True  # noqa: E731 (the app replaces it)


def tell_visitors_by(is_local: Callable[[], bool]) -> None:
    """Has `host_limits` ask this function whether the current visitor is on this machine."""
    global _is_local
    _is_local = is_local


def host_limits() -> HostLimits:
    """Returns the current visitor's limits. GBVIZ_PUBLIC=1 or =0 gives everyone the same."""
    forced = os.environ.get("GBVIZ_PUBLIC", "").strip().lower()
    is_private = forced in ("0", "false", "no") if forced else _is_local()
    return HostLimits() if is_private else PUBLIC
