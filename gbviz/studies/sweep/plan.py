"""The fits that a sweep consists of, and its table of results."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np
import pandas as pd

from gbviz.core.losses import PseudoHuber
from gbviz.data.arguments import check_whole
from gbviz.data.corruption import Corruption, check_count, most_outliers, outlier_count_for
from gbviz.data.dataset import Dataset
from gbviz.errors import InputError
from gbviz.models.examples import Examples
from gbviz.models.fitting import Fit
from gbviz.models.parameters import Delta
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION, Task
from gbviz.studies import wording
from gbviz.studies.progress import Study
from gbviz.studies.rounds.replay import check_suited
from gbviz.studies.sweep.cells import OBSERVED, Cell, Run, Score, score_cells
from gbviz.studies.sweep.curves import STOCK, task_of
from gbviz.studies.wording import ORACLE

KEYS = ["engine", "loss", "n_outliers", "repeat"]
# Fixed percentages, so that raising the top count leaves the lower cells as they were.
PERCENTS = (0, 1, 2, 5, 10, 15, 20, 25, 30, 35, 40, 45)
DEFAULT_LOSSES = REGRESSION.baseline, REGRESSION.resistant
LEAST_TEST_ROWS = 2  # R² and AUC need two labels that differ


@dataclass(frozen=True, eq=False)
class Sweep:
    """Repeats are paired and nested: they fix the bad rows for every model, at every count."""

    dataset: Dataset
    settings: Settings
    counts: tuple[int, ...]
    corruption: Corruption
    losses: tuple[str, ...]
    engines: tuple[str, ...] = ("xgboost",)
    repeats: int = 3
    oracle: bool = False
    deltas: tuple[Delta, ...] = ()  # to try in place of the settings' one
    stock_huber: bool = False

    def __post_init__(self) -> None:
        for name in ("counts", "losses", "engines"):
            if not getattr(self, name):
                raise InputError(f"A sweep needs at least one of {name}.")
        check_whole("repeats", self.repeats, 1)
        held_out = self.dataset.clean_target[self.dataset.is_test]
        if len(held_out) < LEAST_TEST_ROWS:
            raise InputError(
                f"A sweep holds rows out to score on, and {len(self.dataset)} is too few."
            )
        if np.ptp(held_out) == 0:
            raise InputError("The held-out rows all have the same target, so no score has meaning.")
        if (self.stock_huber or self.deltas) and not offers_huber(self.settings.task):
            raise InputError("δ and XGBoost's pseudo-Huber are for regression, not for classes.")
        for count in self.counts:
            check_count(self.dataset, count, self.corruption.kind)

    def describe(self) -> str:
        """A caption that gives the sweep's data, outliers, engines and model settings."""
        engines = wording.listed([wording.engine_name(engine) for engine in self.engines])
        parts = [engines, wording.describe_trees(self.settings)]
        if offers_huber(self.settings.task) and not self.deltas:
            parts.append(wording.describe_delta(self.settings))
        own = (each for _, each in self.models() if each.make_loss().takes)
        parts += dict.fromkeys(map(wording.describe_loss, own))
        stock = " The built-in objective keeps its own δ and leaf size." if self.stock_huber else ""
        return f"{self.describe_outliers()} {', '.join(parts)}.{stock}"

    def describe_outliers(self) -> str:
        """A caption that names the data and says how its labels are corrupted."""
        return f"{wording.describe_data(self.dataset)} Outliers: {self.corruption}."

    def in_training(self, count: int) -> int:
        """How many of that many outliers the models are fitted on."""
        return count

    def models(self) -> list[tuple[str, Settings]]:
        """Each curve's loss name and settings."""
        models = []
        for engine in self.engines:
            for loss in self.losses:
                settings = replace(self.settings, engine=engine, loss=loss, delta="auto")
                deltas = self.deltas or (self.settings.delta,)
                used = deltas if settings.make_loss().uses_delta else ("auto",)
                models += [(loss, replace(settings, delta=delta)) for delta in used]
        plain = replace(self.settings, loss=self.settings.task.baseline, delta="auto")
        if self.stock_huber:
            models.append((STOCK, replace(plain, engine="xgboost", loss=PseudoHuber.name)))
        if self.oracle:
            models.append((ORACLE, replace(plain, engine=self.engines[0])))
        return models

    def check_suited(self, loss: str) -> None:
        """Refuses a loss that cannot take the labels, as they are or as they would be spoiled."""
        settings = replace(self.settings, loss=loss)
        check_suited(self.dataset, settings)
        fitted, kinds, most = settings.make_loss(), settings.task.corruptions, max(self.counts)

        def suits(corruption: Corruption) -> bool:
            draws = (corruption.apply(self.dataset, most, each) for each in range(self.repeats))
            return not any(fitted.unsuited(data.target[data.is_train]).any() for data in draws)

        if fitted.needs and not suits(self.corruption):
            others = (kind for kind in kinds if suits(replace(self.corruption, kind=kind)))
            named = [f'"{kinds[kind].label}" ({kind})' for kind in islice(others, 2)]
            raise InputError(
                f"The {fitted.label} loss needs labels that are {fitted.needs}, and some "
                f"{self.corruption} are not. Choose another loss, or another kind of outlier, "
                f"such as {wording.listed(named, 'or')}."
            )

    def cell(self, loss: str, settings: Settings, count: int, repeat: int) -> Cell:
        """Specifies one fit. Those without outliers compare equal, so they are run once."""
        if count == 0:  # with nothing spoiled, all repeats and all sizes of outlier share one fit
            return Cell(settings, replace(self.corruption, size=1.0), 0, 0, stock=loss == STOCK)
        return Cell(settings, self.corruption, int(count), repeat, loss == ORACLE, loss == STOCK)

    def rows(self) -> list[tuple[str, int, Cell]]:
        """Loss name, repeat and cell, a whole curve at a time."""
        models = self.models()
        return [
            (loss, repeat, self.cell(loss, settings, count, repeat))
            for repeat in range(self.repeats)
            for loss, settings in models
            for count in self.counts
        ]

    def cells(self) -> list[Cell]:
        """The distinct fits that the sweep needs, in order."""
        return list(dict.fromkeys(cell for _, _, cell in self.rows()))

    def stages(self) -> list[list[Cell]]:
        """The cells from coarse to fine: the losses at three counts, the rest, then each repeat."""
        counts = sorted(self.counts)
        coarse = counts[0], min(counts, key=lambda count: abs(2 * count - counts[-1])), counts[-1]
        stages: list[list[Cell]] = [[] for _ in range(1 + self.repeats)]
        for cell in self.cells():
            is_rough = cell.repeat == 0 and cell.count in coarse and not cell.good_rows_only
            stages[0 if is_rough else 1 + cell.repeat].append(cell)
        return [stage for stage in stages if stage]

    def fit(self, cell: Cell) -> Run:
        """Corrupts the labels, trains one of the sweep's models, and predicts every row."""
        data, (everything, train) = cell.corrupt(self.dataset), self._examples
        labels = cell.settings.task.check_target(data.labels[data.is_train], len(train.y))
        train = train.labelled(labels)  # checked, since spoiling can overflow
        if cell.good_rows_only:
            train = train.take(~data.is_outlier[data.is_train])
        if cell.stock:
            from gbviz.models.stock import stock_predictions  # XGBoost is slow to import

            return Run(cell, data, stock_predictions(cell.settings, train, everything))
        model = Fit(cell.settings, train).model()
        return Run(cell, data, model.predict(everything), model.warnings)

    def score(self, cell: Cell) -> Score:
        """Runs one fit and returns its held-out scores."""
        return self.fit(cell).score()

    @cached_property
    def _examples(self) -> tuple[Examples, Examples]:
        """All rows and the training rows, encoded once for all of the fits."""
        data = self.dataset
        everything = Examples.of(data.features, data.target)
        return everything, everything.take(data.is_train)

    def table(self, scores: Mapping[Cell, Score]) -> pd.DataFrame:
        """A row for each result so far, with more columns than the public table has."""
        metrics = self.settings.task.metrics
        measures = [name + ending for ending in ("", OBSERVED) for name in metrics]
        records = [
            [cell.settings.engine, loss, cell.count, repeat, _delta(cell), score.warnings]
            + [score.measures[name] for name in measures]
            for loss, repeat, cell in self.rows()
            if (score := scores.get(cell))
        ]
        return pd.DataFrame(records, columns=[*KEYS, "delta", "warnings", *measures])

    def run(self, jobs: int = 1, scheduler: str | None = None) -> Study[pd.DataFrame]:
        """Runs every fit, yielding the share that is done, and returns the table of scores."""
        cells, scores = self.cells(), {}
        for cell, score in zip(cells, score_cells(self.score, cells, jobs, scheduler), strict=True):
            scores[cell] = score
            yield len(scores) / len(cells)
        return self.table(scores)

    def public(self, table: pd.DataFrame) -> pd.DataFrame:
        """The documented columns, in the order in which the models were given."""
        ranks = {"engine": (*self.engines, "xgboost"), "loss": (*self.losses, STOCK, ORACLE)}
        ordered = table.sort_values(
            KEYS, key=lambda by: by.map(ranks[by.name].index) if by.name in ranks else by
        )
        task = self.settings.task
        measures = [*task.metrics, task.main_metric + OBSERVED]
        delta = ["delta"] if self.deltas else []
        return ordered[KEYS + measures + delta].reset_index(drop=True)


def offers_huber(task: Task) -> bool:
    """Whether the task has the Huber losses, and so a δ and XGBoost's built-in pseudo-Huber."""
    return PseudoHuber.name in task.losses


def _delta(cell: Cell) -> float:
    """The δ of a fit, or NaN if it is chosen automatically."""
    return np.nan if cell.settings.delta == "auto" else cell.settings.delta


def default_counts(dataset: Dataset, top_percent: float = 30, kind: str = "") -> tuple[int, ...]:
    """The numbers of outliers to try: fixed percentages of the rows, up to `top_percent`."""
    percents = [percent for percent in PERCENTS if percent < top_percent] + [top_percent]
    counts = {outlier_count_for(dataset, percent, kind) for percent in percents}
    return tuple(sorted(counts if max(counts) else {0, min(1, most_outliers(dataset, kind))}))


def sweep_warnings(table: pd.DataFrame) -> list[str]:
    """The first warning of each curve."""
    warned = table[table["warnings"].astype(bool)].sort_values("n_outliers", kind="stable")
    noun = task_of(table).bad_label
    return [
        f"{row['loss']} on {row['engine']}, at {row['n_outliers']} {noun}s: {row['warnings'][0]}"
        for row in warned.drop_duplicates(["engine", "loss"]).to_dict("records")
    ]
