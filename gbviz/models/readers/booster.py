"""What every reader gives, and how that becomes a `Model`."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.binning import Binning
from gbviz.core.links import Link, Log, Odds, Scale
from gbviz.core.losses import LOSSES
from gbviz.core.start import Start
from gbviz.core.workers import ALONE, Workers
from gbviz.errors import InputError
from gbviz.models.classes import MOST_CLASSES, classes_in
from gbviz.models.encoding import Column, Encoder, Kind
from gbviz.models.inputs import target_column
from gbviz.models.model import Model, Origin
from gbviz.models.parameters import ABOUT
from gbviz.models.readers.trees import MOST_MEMORY, Trees, check_size, require, unshowable
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for

MOST_SET_CELLS = 10**8  # categorical splits times their categories
DELTA_ROWS = 5_000  # enough to place each round's δ


@dataclass(eq=False)
class Booster:
    """Its scores are the library's own: the target, its logarithm, or log-odds."""

    trees: Trees
    order: Ints  # of the trees that it predicts with: [round, parallel tree, score]
    start: Floats | Callable[[Floats], Floats]  # one for each score, or a model of its own
    origin: Origin
    objective: str  # in the library's words
    loss: str | None  # in ours. With None, it predicts its bare scores.
    settings: dict[str, Any]  # those of ours that it tells
    labels: dict[int, Sequence[Any]] = field(default_factory=dict)  # by feature, in code order
    blanks: dict[int, tuple[float, float]] = field(default_factory=dict)  # ranges that are missing
    classes: tuple[Any, ...] = ()
    kinds: dict[int, Kind] = field(default_factory=dict)  # of the features that are no numbers
    delta_quantile: float | None = None  # of each round's residuals, if δ is that
    notes: tuple[str, ...] = ()

    def model(self, X: pd.DataFrame, y: Any, loss: str | None) -> Model:
        """`X` has the model's features. `y` gives the classes' names, and a size for δ."""
        settings, notes = self._settings(y, len(X), loss)
        target = settings.task.check_target(y, len(X))
        settings.check_suited(target, y)
        link = _link(settings, target)
        encoder, binning, cut, sets = self._features(X)

        rounds, _, width = self.order.shape
        trees = self.trees.laid_out(self.order.ravel(), cut, sets, settings.learning_rate)
        trees.nodes["value"] /= link.spread
        shift = np.log(link.unit) if link.multiplies else 0.0
        if callable(given := self.start):
            start: Start = _ModelledStart(0.0, predict=lambda X: (given(X) - shift) / link.spread)
        else:
            require(
                len(given) in (1, width) and np.isfinite(given).all(), "it has no starting score"
            )
            first = (np.broadcast_to(given, width) - shift) / link.spread
            if width == 2:  # a softmax of two scores is the logistic of their difference
                trees.nodes["value"] *= np.resize([-1, 1], len(trees)).repeat(np.diff(trees.roots))
                first, width = np.diff(first), 1
            start = Start(first[:, None] if width > 1 else float(first[0]))
        trees.parallel = len(trees) // rounds // width
        settings = replace(settings, max_depth=int(trees.nodes["depth"].max()) or None)
        losses = (settings.make_loss(link.spread),) * rounds
        parts = settings, encoder, link, losses, binning, start, trees
        return self._with_deltas(Model(*parts, warnings=notes, origin=self.origin), X, target)

    def _settings(self, y: Any, rows: int, loss: str | None) -> tuple[Settings, tuple[str, ...]]:
        if not (loss := loss or self.loss):
            raise InputError(
                f"gbviz does not know the objective {self.objective!r}. Give `watch` the loss by "
                "which to judge the model, as loss= or --loss: one of gbviz's, or a formula."
            )
        told = {name: v for name, v in self.settings.items() if ABOUT[name].rule.holds(v)}
        self.origin = replace(self.origin, knows_rate="learning_rate" in told)
        link, own = link_of(loss), link_of(self.loss)
        width = self.order.shape[2]
        if link is not own and own is not Scale:
            raise InputError(f"The loss {loss!r} does not suit the objective {self.objective!r}.")
        if width > 1 and link is not Odds:
            raise unshowable("several outputs")
        check_size(width, MOST_CLASSES, "classes")
        classes, notes = self.classes, self.notes
        if link is Odds and not classes:
            classes, guesses = _numbered_classes(y, rows, max(2, width))
            notes += guesses
        told = {"learning_rate": 1.0} | told | {"n_estimators": len(self.order)}
        return Settings(loss, task=task_for(classes), **told), notes

    def _features(self, X: pd.DataFrame) -> tuple[Encoder, Binning, Ints, dict[int, Mask]]:
        """The bins lie between all the thresholds that any tree has."""
        trees = self.trees
        splits = np.flatnonzero(trees.splits)
        splits = splits[np.argsort(trees.feature[splits], kind="stable")]
        ends = trees.feature[splits].searchsorted(np.arange(X.shape[1] + 1))
        require(ends[-1] - ends[0] == len(splits), "a split is on a feature that it lacks")
        columns, edges, sets = [], [], dict[int, Mask]()
        cut = np.zeros(len(trees.left), np.int64)
        cells = 0
        blanks = np.full((X.shape[1], 2), np.nan)
        for feature, (name, values) in enumerate(X.items()):
            own, labels = splits[ends[feature] : ends[feature + 1]], self.labels.get(feature)
            listed = [trees.sets[index] for index in own.tolist() if index in trees.sets]
            low, high = self.blanks.get(feature, (np.nan, np.nan))
            if labels is None and not listed:
                thresholds, places = np.unique(trees.threshold[own], return_inverse=True)
                require(not np.isnan(thresholds).any(), "a threshold is no number")
                columns.append(Column(str(name), self.kinds.get(feature, "number")))
                edges.append(thresholds)
                cut[own], blanks[feature] = places + 1, (low, high)
                continue
            if labels is None:  # the column holds the codes themselves
                known = np.concatenate(
                    [*listed, Column(str(name)).encode(values), [low / 2 + high / 2]]
                )
                codes = np.append(np.unique(known[np.abs(known) < 2**31].round()), np.nan)
                columns.append(_Coded(str(name), "category", (*map(int, codes[:-1]), "other")))
            else:
                codes = np.arange(len(labels), dtype=float)
                columns.append(Column(str(name), "category", tuple(labels)))
            cells += len(own) * len(codes)
            check_size(cells, MOST_SET_CELLS, "category choices")
            edges.append(np.arange(0.5, len(codes) - 1, dtype=float))
            is_blank = (low <= codes) & (codes <= high)
            for at in own.tolist():
                sets[at] = np.where(is_blank, trees.missing_left[at], trees.goes_left(at, codes))
        check_size(max(map(len, edges)), MOST_MEMORY // 16 // len(edges), "cuts in one feature")
        encoder = Encoder(tuple(columns))
        return encoder, _BlankingBinning(tuple(edges), encoder.categorical, blanks), cut, sets

    def _with_deltas(self, model: Model, X: pd.DataFrame, y: Floats) -> Model:
        """An automatic δ is not stored, so it is found again from each round's residuals."""
        if model.delta() is None or model.settings.delta != "auto":
            return model
        some = slice(None, None, math.ceil(len(y) / DELTA_ROWS))
        loss, losses = model.losses[0], []
        for predicted in islice(model.stages(X.iloc[some]), model.rounds):
            misses, zero = model.link.for_loss(y[some], predicted)
            if self.delta_quantile:
                delta = np.quantile(np.abs(misses), self.delta_quantile) or 1.0
                losses.append(replace(model.settings, delta=delta).make_loss())
            else:
                losses.append(loss := loss.adapted(misses, zero, weights.UNWEIGHTED))
        return replace(model, losses=tuple(losses))


def link_of(loss: str | None) -> type[Link]:
    return LOSSES[loss].link if isinstance(loss, str) and loss in LOSSES else Scale


def stopped_early(kept: int, grown: int) -> tuple[str, ...]:
    note = f"The model stopped early. It predicts with {kept} rounds, so later ones are left out."
    return (note,) if kept < grown else ()


def _numbered_classes(y: Any, rows: int, count: int) -> tuple[tuple[Any, ...], tuple[str, ...]]:
    """For a model that knows its classes by number alone: what they are, and a note if guessed."""
    if pd.Series(target_column(y, rows), dtype=object).isin(range(count)).all():
        numbers = np.arange(count).astype(bool if np.asarray(y).dtype == bool else int)
        return tuple(numbers.tolist()), ()
    classes = tuple(classes_in(y, rows).tolist())
    if len(classes) != count:
        raise InputError(f"The model has {count} classes, and the target {len(classes)}.")
    meant = ", ".join(f"{code} is {label!r}" for code, label in enumerate(classes))
    return classes, (f"The model's classes are numbers, so gbviz takes it that {meant}.",)


def _link(settings: Settings, y: Floats) -> Link:
    """The model has no use for a scale, but an automatic δ on its residuals is bounded by one."""
    if classes := settings.task.classes:
        return Odds(len(classes))
    if link_of(settings.loss) is Log:
        return Log.fit(y, weights.UNWEIGHTED) if y.any() else Log(1.0)
    return Scale(0.0, weights.untied_spread(y - np.median(y), weights.UNWEIGHTED) or 1.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class _ModelledStart(Start):
    predict: Callable[[Floats], Floats]

    def scores(self, X: Floats) -> Floats:
        return self.predict(X)


@dataclass(frozen=True, eq=False)
class _BlankingBinning(Binning):
    blanks: Floats  # [feature, 2]: the ends of a range of values that count as missing

    def columns(self, X: Floats, workers: Workers = ALONE) -> Ints:
        if not np.isnan(self.blanks).all():
            X = np.where((self.blanks[:, 0] <= X) & (self.blanks[:, 1] >= X), np.nan, X)
        return super().columns(X, workers)


class _Coded(Column):
    """Categories that are numbers. One that it lacks is the last, "other", rather than missing."""

    def encode(self, values: "pd.Series[Any]") -> Floats:
        codes = super().encode(values)
        return np.where(np.isnan(codes) & values.notna(), len(self.categories) - 1, codes)
