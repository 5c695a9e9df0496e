"""Everything that a viewer can set, once: its default, its form in a link, and its slider's steps.

The fields are named as in a link. Released names and values must keep their meaning.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, cast

import numpy as np

from gbviz.core.losses import LOSSES
from gbviz.data import builtin, canvas
from gbviz.data.classes import MOST_CLASSES, TASKS
from gbviz.data.corruption import (
    FLIPS,
    KINDS,
    MOST_SHARE,
    Corruption,
    outlier_count_for,
    with_clean_test_labels,
)
from gbviz.data.dataset import FEW_HELD_OUT, Dataset
from gbviz.data.edits import Additions, Moves, coordinates, edited
from gbviz.data.reading.options import MARK_NAMES, SEPARATOR_NAMES
from gbviz.models.parameters import ENGINES, STARTS, Delta, LineSearch
from gbviz.models.settings import Settings
from gbviz.models.tasks import METRICS, REGRESSION, Task, task_for
from gbviz.scenes import parsers
from gbviz.scenes.lessons import CHALLENGE_STARTS, LESSONS
from gbviz.scenes.limits import MOST_EDITS
from gbviz.scenes.parsers import Parser, between, flag, list_of, one_of, or_word, pair_of, whole
from gbviz.studies.ensembles import Draw
from gbviz.studies.folds import SPLIT_KINDS, SplitKind
from gbviz.studies.sweep.classic import classic_sweep
from gbviz.studies.sweep.plan import DEFAULT_LOSSES, PERCENTS, Sweep, default_counts
from gbviz.studies.verdict.aims import AIMS, Aim

UPLOAD = "upload"  # the `data` of a visitor's own table
BLANK = "blank"  # the `data` that has only the points in `add`
FORMULA = "formula"  # the `loss` that stands for the text in `formula`
RIVAL_PREFIX = "vs_"
LAST = 10**9  # the `round` or `trees` that stays at the end of a fit, however long that gets
MOST_SEED = 9_999
LARGEST = 1e100
MOST_TICKS = 500
LOSS_CHOICES = (*LOSSES, FORMULA)
ENCODINGS = (
    "utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "shift_jis", "gb18030",
    "mac_roman",
)  # fmt: skip

_NUMBER, _COLUMN, _ROW = between(-LARGEST, LARGEST), whole(0, "columns"), whole(0, "last_row")
_ROWS = (20, 30, 50, 100, 150, 200, 300, 600, 700, 1000, 2000, 5000, 10_000, 30_000, 100_000)
_ROUNDS = (1, 2, 5, 10, 20, 30, 50, 75, 100, 150, 200, 300, 500, 750, 1000)
_BAD = range(46)  # percent of the training labels
_DELTA = or_word("auto", "auto", between(1 / LARGEST, LARGEST))
_LAMBDA = or_word("auto", "auto", between(0, 1e6))
_PENALTIES = ("auto", 0, 0.3, 1, 3, 10, 30, 100, 300, 1000)
_GAINS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
_LEVELS, _SHARES = (0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95), (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1)
_RATES = [n / 100 for n in (*range(1, 10), *range(10, 30, 2), *range(30, 101, 5))]
_NOISES = [n / 10 for n in (*range(30), *range(30, 51, 2))]
_SHAPES = ("moons", "circles", "xor", "spiral", "blobs")
# What suits each data set better than the library's defaults.
_SUITED: dict[str, dict[str, Any]] = {
    "steps": {"rounds": 50, "rate": 1.0, "depth": 1},
    BLANK: {"rounds": 50, "rate": 0.3, "depth": 1, "leaf": 1},
    "sine": {"depth": 2},
    "ramp": {"depth": 2},
    "fan": {"depth": 2},
    "counts": {"depth": 2, "loss": "poisson", "kind": "shift_up"},
    "claims": {"loss": "tweedie", "kind": "shift_up", "leaf": 20},
    **{shape: {"rate": 0.2, "depth": 4} for shape in _SHAPES},
}
# Early enough to leave something to watch.
_OPENING_ROUNDS = {"steps": 3} | dict.fromkeys(_SHAPES, 8)


@dataclass(frozen=True)
class Choice:
    """How one field of a scene is parsed from a link, shown on a slider, and passed on."""

    parse: Parser
    steps: Sequence[float | str] = ()  # of its slider
    show: str = "{:,g}"
    sets: str = ""  # the field of `Settings` that it stands for
    reads: str = ""  # or the argument of `read_table`

    def offered(self) -> Iterator[Any]:
        """Yields the slider's steps that are within the current visitor's limits."""
        for step in self.steps:
            with suppress(ValueError):  # beyond this host's limits
                yield self.parse(str(step))


def _choice(default: object, *choice: Any, **more: Any) -> Any:
    """Returns a dataclass field with this default, and a `Choice` as its metadata."""
    return field(default=default, metadata={"choice": Choice(*choice, **more)})


@dataclass(frozen=True)
class Scene:
    """All that a visitor has chosen: the data, the model's settings, and each page's view."""

    lesson: str | None = _choice(None, one_of(LESSONS))
    challenge: str | None = _choice(None, one_of(CHALLENGE_STARTS))
    # The data.
    data: str = _choice("steps", one_of((*builtin.BUILT_IN, BLANK, UPLOAD)))
    rows: int = _choice(700, whole(10, "generated_rows"), _ROWS)
    noise: float = _choice(1.0, between(0, 5), _NOISES)
    seed: int = _choice(0, whole(0, MOST_SEED))
    bad: float = _choice(0.0, between(0, 100 * MOST_SHARE), _BAD, "{:g}%")
    kind: str = _choice("shift", one_of(KINDS | FLIPS))
    size: float = _choice(5.0, between(0.1, 1000), (1, 2, 3, 5, 7, 10, 15, 20, 50, 100))
    move: Moves = _choice((), list_of(pair_of(_ROW, _NUMBER), MOST_EDITS))
    add: Additions = _choice((), list_of(parsers.point(_NUMBER), MOST_EDITS, distinct=False))
    holdout: bool | None = _choice(None, flag)  # whether Rounds and Losses hold rows out
    classes: tuple[Any, ...] = ()  # of the target, which no link holds
    # The model.
    engine: str = _choice("gbviz", one_of(ENGINES), sets="engine")
    loss: str = _choice(REGRESSION.baseline, one_of(LOSS_CHOICES), sets="loss")
    formula: str = _choice("log(cosh(r/delta))", parsers.formula_text, sets="loss")
    delta: Delta = _choice("auto", _DELTA, show="{:g}", sets="delta")
    q: float = _choice(0.9, between(0.01, 0.99), _LEVELS, sets="quantile")
    power: float = _choice(1.5, between(1.01, 1.99), (1.1, 1.3, 1.5, 1.7, 1.9), sets="power")
    rounds: int = _choice(100, whole(1, "rounds"), _ROUNDS, sets="n_estimators")
    rate: float = _choice(0.1, between(0.001, 1), _RATES, sets="learning_rate")
    depth: int = _choice(3, whole(1, "depth"), range(1, 11), sets="max_depth")
    leaf: int = _choice(5, whole(1, 1000), (1, 2, 3, 5, 10, 20, 50, 100), sets="min_samples_leaf")
    l2: Delta = _choice("auto", _LAMBDA, _PENALTIES, sets="l2_regularization")
    gain: float = _choice(0.0, between(0, 1e6), _GAINS, sets="min_split_gain")
    subsample: float = _choice(1.0, between(0.1, 1), _SHARES, "{:.0%}", sets="subsample")
    bins: int = _choice(255, or_word("0", 0, whole(2, 255)), sets="max_bins")  # 0: exact splits
    init: str = _choice("constant", one_of(STARTS), sets="init")
    line_search: LineSearch = _choice("auto", or_word("auto", "auto", flag), sets="line_search")
    rival: Mapping[str, Any] = field(default_factory=dict)  # where a second model differs
    # Any chart. An entry starts with the chart's name and a point.
    zoom: tuple[tuple[str, float, float], ...] = _choice((), list_of(parsers.axis_range, 60))
    hide: tuple[str, ...] = _choice((), list_of(parsers.part_of_chart, 60))
    present: bool = _choice(False, flag)  # whether the page is laid out for a projector
    # Rounds.
    round: int | None = _choice(None, or_word("last", LAST, whole(0, "last_round")))
    view: str = _choice("fit", one_of(("fit", "inside", "effects", "maps", "sheet")))
    x: int | None = _choice(None, _COLUMN)  # a feature, by its position
    row: int = _choice(0, _ROW)
    label: int = _choice(0, whole(0, MOST_CLASSES - 1))  # the class whose trees are looked into
    sheet: str = _choice("1-4, 18-20, 50", parsers.rounds_text)
    # Outliers.
    classic: bool = _choice(False, flag)
    losses: tuple[str, ...] = _choice(DEFAULT_LOSSES, parsers.some_of(LOSS_CHOICES))
    engines: tuple[str, ...] = _choice(("xgboost",), parsers.some_of(ENGINES))
    upto: int = _choice(30, whole(1, PERCENTS[-1]), PERCENTS, "{}%")
    repeats: int = _choice(3, whole(1, "repeats"), range(1, 21))
    metric: str = _choice("r2", one_of(METRICS))
    stock: bool = _choice(False, flag)
    observed: bool = _choice(False, flag)
    bars: bool = _choice(False, flag)
    detail: str = _choice("targets", one_of(("targets", "run", "delta")))
    count: int | None = _choice(None, _ROW)
    # Losses.
    curves: tuple[str, ...] | None = _choice(None, parsers.some_of(LOSS_CHOICES))
    # Bagging vs boosting.
    bag_depth: int = _choice(8, whole(1, 12), range(1, 13))
    trees: int | None = _choice(None, or_word("last", LAST, whole(1, "rounds")))
    # Your data. Columns and sheets go by position, so that a link holds nothing from the file.
    file: str | None = _choice(None, parsers.like("[0-9a-f]{8}"))  # a digest of its bytes
    target: int | None = _choice(None, _COLUMN)
    task_: str = _choice("auto", one_of(TASKS))  # a link has no underscore
    use: tuple[int, ...] = _choice((), list_of(_COLUMN, "columns"))
    drop: tuple[int, ...] = _choice((), list_of(_COLUMN, "columns"))
    missing: tuple[str, ...] = _choice((), list_of(parsers.missing_value, MOST_TICKS))
    split: SplitKind = _choice("random", one_of(SPLIT_KINDS))
    on: int | None = _choice(None, _COLUMN)  # the column of times or groups
    by: int | None = _choice(None, _COLUMN)  # or its place among the features
    out: tuple[int, ...] = _choice((), list_of(_ROW, MOST_TICKS))  # left out, though not suspect
    keep: tuple[int, ...] = _choice((), list_of(_ROW, MOST_TICKS))  # kept, though suspect
    why: int | None = _choice(None, _ROW)  # the suspect that is explained
    aim: Aim = _choice("typical", one_of(AIMS))
    tab: int | None = _choice(None, whole(1, 1000), reads="sheet")
    header: int | None = _choice(None, whole(0, 10_000), reads="header_row")
    sep: str | None = _choice(None, one_of(SEPARATOR_NAMES.values()), reads="separator")
    decimal: str | None = _choice(None, one_of(MARK_NAMES.values()), reads="decimal")
    encoding: str | None = _choice(None, one_of(ENCODINGS), reads="encoding")
    dayfirst: bool | None = _choice(None, flag, reads="day_first")

    @classmethod
    def of(cls, chosen: Mapping[str, Any], classes: tuple[Any, ...] = ()) -> "Scene":
        """Returns the scene with these choices over its data set's defaults.

        `classes` are those of an uploaded table's target.
        """
        data = chosen.get("data", cls.data)
        values = dict(_SUITED.get(data, {}))
        if isinstance(source := builtin.BUILT_IN.get(data), builtin.Generated):
            values |= {"rows": source.rows, "noise": source.noise}
        rival = {}
        for name, value in chosen.items():
            if name.startswith(RIVAL_PREFIX):
                rival[name.removeprefix(RIVAL_PREFIX)] = value
            else:
                values[name] = value
        return cls(**values, rival=rival).for_classes(source.classes if source else classes)

    def for_classes(self, classes: tuple[Any, ...]) -> "Scene":
        """Returns the scene for a target with these classes, with unsuited choices reset."""
        task = task_for(classes)
        offered = replace(self, classes=classes).loss_choices
        rival = {
            name: value for name, value in self.rival.items() if name != "loss" or value in offered
        }
        usual = task.baseline, task.resistant
        return replace(
            self,
            classes=classes,
            loss=self.loss if self.loss in offered else task.baseline,
            losses=self.losses if set(self.losses) <= set(offered) else usual,
            kind=self.kind if self.kind in task.corruptions else next(iter(task.corruptions)),
            metric=self.metric if self.metric in task.metrics else next(iter(task.metrics)),
            classic=self.classic and not classes,
            stock=self.stock and not classes,
            rival=rival,
            aim=Scene.aim if classes else self.aim,
        )

    @property
    def source(self) -> builtin.Source | None:
        """The title and description of the chosen data, unless it is an upload."""
        return canvas.CANVAS if self.data == BLANK else builtin.BUILT_IN.get(self.data)

    @property
    def placed(self) -> Additions:
        """The points that were added to a data set by hand. On the canvas they are the data."""
        return () if self.data == BLANK else self.add

    @property
    def task(self) -> Task:
        """Classification if the chosen data has classes, and otherwise regression."""
        return task_for(self.classes)

    @property
    def loss_choices(self) -> tuple[str, ...]:
        """The losses on offer for this scene's target, with "formula" if it takes one."""
        named = tuple(self.task.suited_losses)
        return (*named, FORMULA) if self.task.takes_formulas else named

    @property
    def opening_round(self) -> int | None:
        """The round that the player shows until the viewer moves it, or None for the last."""
        # A point placed by hand makes its mark in the later rounds.
        return None if self.move or self.add else _OPENING_ROUNDS.get(self.data)

    @property
    def last_round(self) -> int:
        """The last round of the longer of the scene's models."""
        return int(max(self.rounds, self.rival.get("rounds", 0)))

    @property
    def shown_round(self) -> int:
        """The round to show of the scene's own model."""
        return self.round_of(self.rounds)

    def round_of(self, last: int) -> int:
        """Returns the round to show of a model that has `last` rounds."""
        wanted = self.opening_round if self.round is None else self.round
        return last if wanted is None else min(wanted, last)

    @property
    def corruption(self) -> Corruption:
        """How the labels that go bad are changed."""
        return Corruption(self.kind, self.size, self.seed)

    @property
    def reading(self) -> dict[str, Any]:
        """The arguments for `read_table` that the visitor has chosen."""
        return {CHOICES[name].reads: getattr(self, name) for name in READING}

    def built_in(self) -> Dataset:
        """Loads the chosen built-in data set, with clean labels."""
        if self.data == BLANK:
            return canvas.dataset_of(self.add, self.seed)
        return builtin.load(self.data, self.rows, self.noise, self.seed)

    def holds_out(self, dataset: Dataset) -> bool:
        """Whether rows are held out. Unless asked to, the canvas and a small upload keep all."""
        if self.holdout is not None:
            return self.holdout
        is_small = self.data == UPLOAD and dataset.is_test.sum() < FEW_HELD_OUT
        return not (is_small or self.data == BLANK)

    def with_bad_labels(self, dataset: Dataset) -> Dataset:
        """Returns the data with the chosen share of bad labels, and the points placed by hand."""
        bad = self.corruption.apply(dataset, outlier_count_for(dataset, self.bad, self.kind))
        # Held-out rows are scored on clean labels, so they are shown with them too.
        return edited(with_clean_test_labels(bad), self.move, self.placed)

    def draw(self) -> Draw | None:
        """Returns a function that draws fresh training sets like this one, if it is generated."""
        source = builtin.BUILT_IN.get(self.data)
        if not isinstance(source, builtin.Generated):
            return None

        placed = edited(self.built_in(), self.move, self.add)
        placed = placed.take(np.flatnonzero(placed.is_outlier & placed.is_train))
        return partial(
            self._draw_fresh, placed
        )  # which, unlike a closure, can go to another process

    def _draw_fresh(self, placed: Dataset, seed: int) -> tuple[Any, Any, Any]:
        """Returns the features, labels and true values of a new sample of the generated data.

        Seed 0 gives clean rows to score on. The others have bad labels and the placed points.
        """
        source = cast(builtin.Generated, builtin.BUILT_IN[self.data])
        features, target, truth = source.draw(self.rows, self.noise, 2**20 + 64 * self.seed + seed)
        if seed == 0:  # the one that is scored
            return features, placed.named(target), truth.T
        none = np.zeros(len(target), dtype=bool)
        data = Dataset.of("", features, target, is_test=none, classes=self.classes)
        data = self.corruption.apply(
            data, outlier_count_for(data, self.bad, self.kind), repeat=seed
        )
        data = edited(data, (), tuple(zip(*coordinates(placed).T, placed.target, strict=True)))
        return data.features, data.labels, data.clean_target

    def settings(self) -> Settings:
        """Returns the settings with which the scene's model is fitted."""
        values = {CHOICES[name].sets: getattr(self, name) for name in MODEL_FIELDS}
        values |= {"loss": self.loss_text(self.loss), "max_bins": self.bins or None}
        return Settings(**values, task=self.task, random_state=self.seed)

    def rival_settings(self) -> Settings | None:
        """Returns the settings of the second model that is compared, or None if there is none."""
        return replace(self, **self.rival).settings() if self.rival else None

    def loss_text(self, loss: str) -> str:
        """Returns a loss's name, or for the choice "formula" the formula itself."""
        return self.formula if loss == FORMULA else loss

    def sweep(self, dataset: Dataset) -> Sweep:
        """Returns the plan of the outlier sweep that the scene asks for on this data set."""
        if self.classic:
            return classic_sweep()
        losses = tuple(dict.fromkeys(map(self.loss_text, self.losses)))
        counts = default_counts(dataset, self.upto, self.kind)
        return Sweep(
            dataset, self.settings(), counts, self.corruption, losses, self.engines, self.repeats,
            oracle=True,
        )  # fmt: skip


CHOICES: dict[str, Choice] = {f.name: f.metadata["choice"] for f in fields(Scene) if f.metadata}
DATA_FIELDS = ("data", "rows", "noise", "seed", "bad", "kind", "size", "move", "add", "holdout")
MODEL_FIELDS = tuple(name for name, choice in CHOICES.items() if choice.sets)
READING = tuple(name for name, choice in CHOICES.items() if choice.reads)
