"""Everything that a viewer can set. The fields are named as in a link."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gbviz.data import builtin
from gbviz.data.corruption import Corruption, count_of
from gbviz.data.dataset import Dataset
from gbviz.data.edits import Additions, Moves, edited
from gbviz.models.settings import Delta, Settings
from gbviz.studies.ensembles import Draw
from gbviz.studies.sweep.plan import DEFAULT_LOSSES, Sweep, default_counts

UPLOAD = "upload"  # the `data` of a visitor's own table
FORMULA = "formula"  # the `loss` that stands for the text in `formula`
RIVAL_PREFIX = "vs_"
MODEL_FIELDS = (
    "engine", "loss", "formula", "delta", "q", "rounds", "rate", "depth", "leaf", "bins",
    "subsample", "init",
)  # fmt: skip

# What suits each data set better than the library's defaults.
_SUITED: dict[str, dict[str, Any]] = {
    "steps": {"rounds": 50, "rate": 1.0, "depth": 1},
    "sine": {"depth": 2},
    "ramp": {"depth": 2},
    "fan": {"depth": 2},
}
_OPENING_ROUNDS = {"steps": 3}  # early enough to leave something to watch


@dataclass(frozen=True)
class Scene:
    lesson: str | None = None
    # The data.
    data: str = "steps"
    rows: int = 700
    noise: float = 1.0
    seed: int = 0
    bad: float = 0.0  # percent of the training labels
    kind: str = "shift"
    size: float = 5.0
    move: Moves = ()
    add: Additions = ()
    # The model.
    engine: str = "gbviz"
    loss: str = "squared_error"
    formula: str = "log(cosh(r/delta))"
    delta: Delta = "auto"
    q: float = 0.9
    rounds: int = 100
    rate: float = 0.1
    depth: int = 3
    leaf: int = 5
    bins: int = 255  # 0: exact splits
    subsample: float = 1.0
    init: str = "constant"
    rival: Mapping[str, Any] = field(default_factory=dict)  # where a second model differs
    # Rounds.
    round: int | None = None
    view: str = "fit"
    x: int | None = None  # a feature, by its position
    row: int = 0
    sheet: str = "1-4, 18-20, 50"
    # Outliers.
    classic: bool = False
    losses: tuple[str, ...] = DEFAULT_LOSSES
    engines: tuple[str, ...] = ("xgboost",)
    upto: int = 30  # percent
    repeats: int = 3
    metric: str = "r2"
    observed: bool = False
    bars: bool = False
    detail: str = "targets"
    count: int | None = None
    # Bagging vs boosting.
    bag_depth: int = 8
    trees: int | None = None
    # Your data. Columns and sheets go by position, so that a link holds nothing from the file.
    target: int | None = None
    use: tuple[int, ...] = ()
    drop: tuple[int, ...] = ()
    split: str = "random"
    by: int | None = None
    tab: int | None = None
    header: int | None = None
    sep: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    dayfirst: bool | None = None

    @classmethod
    def of(cls, chosen: Mapping[str, Any]) -> "Scene":
        """What was chosen, over the defaults of its data set."""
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
        return cls(**values, rival=rival)

    @property
    def opening_round(self) -> int | None:
        """Where the player stands until the viewer moves it. None is the last round."""
        return _OPENING_ROUNDS.get(self.data)

    @property
    def shown_round(self) -> int:
        wanted = self.opening_round if self.round is None else self.round
        return self.rounds if wanted is None else min(wanted, self.rounds)

    @property
    def corruption(self) -> Corruption:
        return Corruption(self.kind, self.size, self.seed)

    def built_in(self) -> Dataset:
        return builtin.load(self.data, self.rows, self.noise, self.seed)

    def spoiled(self, dataset: Dataset) -> Dataset:
        """With the bad labels and the hand-placed points that were asked for."""
        bad = self.corruption.apply(dataset, count_of(dataset, self.bad))
        # Held-out rows are scored on clean labels, so they are shown with them too.
        target = np.where(dataset.is_train, bad.target, dataset.target)
        bad = replace(bad, target=target, is_outlier=bad.is_outlier & dataset.is_train)
        return edited(bad, self.move, self.add)

    def draw(self) -> Draw | None:
        """Fresh training sets like this one, bad labels included, if the data is generated."""
        source = builtin.BUILT_IN.get(self.data)
        if not isinstance(source, builtin.Generated):
            return None

        def fresh(seed: int) -> tuple[Any, Any, Any]:
            features, target, truth = source.draw(
                self.rows, self.noise, 2**20 + 64 * self.seed + seed
            )
            data = Dataset.of("", features, target, is_test=np.zeros(len(target), dtype=bool))
            if seed:  # draw 0 is the one that is scored
                data = self.corruption.apply(data, count_of(data, self.bad), repeat=seed)
            return features, data.target, truth

        return fresh

    def settings(self) -> Settings:
        return Settings(
            engine=self.engine,
            loss=self.loss_text(self.loss),
            delta=self.delta,
            quantile=self.q,
            n_estimators=self.rounds,
            learning_rate=self.rate,
            max_depth=self.depth,
            min_samples_leaf=self.leaf,
            max_bins=self.bins or None,
            subsample=self.subsample,
            init=self.init,
            random_state=self.seed,
        )

    def rival_settings(self) -> Settings | None:
        return replace(self, **self.rival).settings() if self.rival else None

    def loss_text(self, loss: str) -> str:
        return self.formula if loss == FORMULA else loss

    def sweep(self, dataset: Dataset) -> Sweep:
        if self.classic:
            return Sweep.classic()
        return Sweep(
            dataset,
            self.settings(),
            default_counts(dataset, self.upto),
            self.corruption,
            tuple(dict.fromkeys(map(self.loss_text, self.losses))),
            self.engines,
            self.repeats,
            oracle=True,
        )
