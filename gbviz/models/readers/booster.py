"""What every reader gives, and how that becomes a `Model`."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, ClassVar, NamedTuple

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
from gbviz.models.labels import codes_of
from gbviz.models.model import Model, Origin
from gbviz.models.parameters import ABOUT
from gbviz.models.readers.categories import Labels, Spellings, is_numbers
from gbviz.models.readers.proportions import Proportions, has_fractions
from gbviz.models.readers.training import (
    GIVE_CODES,
    SET_BASE_MARGIN,
    SET_CLASSES,
    SET_LOSS,
    Training,
)
from gbviz.models.readers.trees import (
    MOST_MEMORY,
    Trees,
    check_size,
    float32_threshold,
    require,
    unshowable,
)
from gbviz.models.settings import Settings
from gbviz.models.tasks import Task, task_for

MOST_SET_CELLS = 10**8  # categorical splits times their categories
DELTA_ROWS = 5_000  # enough to place each round's δ


class _BinnedSplits(NamedTuple):
    """A booster's splits in terms of gbviz's bins, and how to put rows into those bins."""

    encoder: Encoder
    binning: Binning
    cut: Ints  # for each node, the last bin that goes left
    sets: dict[int, Mask]  # for each categorical split, the categories that go left


@dataclass(eq=False)
class Booster:
    """Another library's model as a reader found it: its trees, start, objective and settings.

    Its scores are the library's own: the target, its logarithm, or log-odds.
    """

    trees: Trees
    order: Ints  # of the trees that it predicts with: [round, parallel tree, score]
    start: Floats | Callable[[Floats], Floats]  # one for each score, or a model of its own
    origin: Origin
    objective: str  # in the library's words
    loss: str | None  # in ours. With None, it predicts its bare scores.
    settings: dict[str, Any]  # those of ours that it tells
    # Given its features' columns, the names of their categories. None if it has no categories.
    find_labels: Callable[[list[Spellings]], Labels] | None = None
    blanks: dict[int, tuple[float, float]] = field(default_factory=dict)  # ranges that are missing
    classes: tuple[Any, ...] = ()
    kinds: dict[int, Kind] = field(default_factory=dict)  # of the features that are no numbers
    delta_quantile: float | None = None  # of each round's residuals, if δ is that
    notes: tuple[str, ...] = ()
    # Features that may have had named categories, with the codes that they are known to have had.
    bare_codes: dict[int, Ints] = field(default_factory=dict)
    is_xgboost: bool = False
    had_base_margin: bool = False  # as far as its first trees show

    def model(self, X: pd.DataFrame, y: Any, training: Training) -> Model:
        """Converts the booster to a gbviz `Model` that gives the same predictions.

        `X` has the model's features, and after them any base margin, a column for each score.
        `y` gives the classes' names, and a size for δ.
        """
        settings, notes = self._settings(y, len(X), training)
        target = settings.task.check_target(y, len(X))
        settings.check_suited(target, y)
        link = _fit_link(settings, target)
        encoder, binning, cut, sets = self._binned_splits(X, training.missing)

        rounds, _, width = self.order.shape
        trees = self.trees.laid_out(self.order.ravel(), cut, sets, settings.learning_rate)
        trees.nodes["value"] /= link.scale
        start = self.start_for(link, X.shape[1] - self.origin.width)
        if width == 2:  # a softmax of two scores is the logistic of their difference
            trees.nodes["value"] *= np.resize([-1, 1], len(trees)).repeat(np.diff(trees.roots))
            width = 1
        trees.parallel = len(trees) // rounds // width
        settings = replace(settings, max_depth=int(trees.nodes["depth"].max()) or None)
        losses = (settings.make_loss(link.scale),) * rounds
        model = Model(
            settings, encoder, link, losses, binning, start, trees, notes, origin=self.origin
        )
        return self._with_deltas(model, X, target)

    def start_for(self, link: Link, margins: int) -> Start:
        """Returns the model of round 0, for rows with so many columns of base margin at the end."""
        width, shift = self.order.shape[2], np.log(link.unit) if link.multiplies else 0.0
        if margins not in (0, width):
            raise InputError(f"{SET_BASE_MARGIN} to {width} of them for each row, not {margins}.")
        if callable(given := self.start):
            return _ModelledStart(0.0, predict=lambda X: (given(X) - shift) / link.scale)
        require(len(given) in (1, width) and np.isfinite(given).all(), "it has no starting score")
        # XGBoost's base margin takes the place of its starting score, and LightGBM's adds to it.
        first = np.zeros(width) if margins and self.is_xgboost else np.broadcast_to(given, width)
        first, slopes = (first - shift) / link.scale, np.eye(margins, width) / link.scale
        if width == 2:
            first, slopes = np.diff(first), np.diff(slopes)
        columns = self.origin.width + np.arange(margins)
        if width > 2:
            return Start(first[:, None], columns, np.zeros(margins), slopes)
        return Start(float(first[0]), columns, np.zeros(margins), slopes[:, 0])

    def _settings(self, y: Any, rows: int, training: Training) -> tuple[Settings, tuple[str, ...]]:
        """Returns the gbviz settings that describe this booster, and notes on any guesses."""
        if not (loss := training.loss or self.loss):
            raise InputError(
                f"gbviz does not know the model's objective, {self.objective!r}. {SET_LOSS} to "
                "the one by which to judge it: log_loss if its scores are log-odds, poisson or "
                "gamma if they are logarithms, and otherwise any other, or a formula."
            )
        known = {name: v for name, v in self.settings.items() if ABOUT[name].rule.holds(v)}
        self.origin = replace(self.origin, knows_rate="learning_rate" in known)
        link, trained_link = link_of(loss), link_of(self.loss)
        width = self.order.shape[2]
        if link is not trained_link and trained_link is not Scale:
            raise InputError(f"The loss {loss!r} does not suit the objective {self.objective!r}.")
        if width > 1 and link is not Odds:
            raise unshowable("several outputs")
        check_size(width, MOST_CLASSES, "classes")
        if link is Odds:
            task, notes = self._logistic_task(y, rows, training.classes)
        elif training.classes:
            raise InputError(f"The model predicts amounts. {SET_LOSS} to log_loss for classes.")
        else:
            task, notes = task_for(()), ()
        known = {"learning_rate": 1.0} | known | {"n_estimators": len(self.order)}
        return Settings(loss, task=task, **known), self.notes + notes

    def _logistic_task(
        self, y: Any, rows: int, stated: tuple[Any, ...]
    ) -> tuple[Task, tuple[str, ...]]:
        """Returns the task of a model of log-odds, and a note if its classes' order is a guess."""
        width, labels = self.order.shape[2], target_column(y, rows)
        count, distinct = max(2, width), pd.Series(labels).drop_duplicates().tolist()
        if stated and len(stated) != count:
            raise InputError(f"The model has {count} classes. {SET_CLASSES} to all {count} labels.")
        if stated:  # as the target spells them, since a command's are all text
            spelled = dict(zip(codes_of(distinct, stated), distinct, strict=True))
            return task_for(tuple(spelled.get(at, label) for at, label in enumerate(stated))), ()
        if self.classes not in ((), tuple(range(count))):
            return task_for(self.classes), ()
        if width == 1 and has_fractions(labels):
            return Proportions(), ()
        if pd.Series(labels, dtype=object).isin(range(count)).all():
            numbers = np.arange(count).astype(bool if labels.dtype == bool else int)
            return task_for(tuple(numbers.tolist())), ()
        if len(distinct) != count:
            raise InputError(
                f"The model knows its {count} classes only by number, and the target has "
                f"{len(distinct):,}. {SET_CLASSES} to all {count} labels, class 0's first."
            )
        classes = tuple(classes_in(y, rows).tolist())
        meant = ", ".join(f"{code} is {label!r}" for code, label in enumerate(classes))
        note = f"The model's classes are numbers, so gbviz takes it that {meant}."
        return task_for(classes), (note,)

    def _binned_splits(self, X: pd.DataFrame, missing: float | None) -> _BinnedSplits:
        """Returns the splits as cuts between bins, whose edges are all the trees' thresholds."""
        cells_of: list[Spellings] = [
            [values] for _, values in X.iloc[:, : self.origin.width].items()
        ]
        named = self.find_labels(cells_of) if self.find_labels else {}
        trees = self.trees
        splits = np.flatnonzero(trees.splits)
        splits = splits[np.argsort(trees.feature[splits], kind="stable")]
        ends = trees.feature[splits].searchsorted(np.arange(X.shape[1] + 1))
        require(
            ends[self.origin.width] - ends[0] == len(splits),
            "a split is on a feature that it lacks",
        )
        columns, edges, sets = [], [], dict[int, Mask]()
        cut = np.zeros(len(trees.left), np.int64)
        cells = 0
        blanks = np.full((X.shape[1], 2), np.nan)
        for feature, (name, values) in enumerate(X.items()):
            its_splits, labels = splits[ends[feature] : ends[feature + 1]], named.get(feature)
            if feature in self.bare_codes and values.dtype == "category":
                labels = values.cat.categories.tolist()  # as the library's own `predict` takes it
            listed = [trees.sets[index] for index in its_splits.tolist() if index in trees.sets]
            low, high = self.blanks.get(feature, (np.nan, np.nan))
            # XGBoost takes even a category's code for the number that stands for missing.
            if missing is not None and (labels is None or self.is_xgboost):
                low, high = float32_range(missing)
            if labels is None and not listed:
                thresholds, places = np.unique(trees.threshold[its_splits], return_inverse=True)
                require(not np.isnan(thresholds).any(), "a threshold is no number")
                columns.append(Column(str(name), self.kinds.get(feature, "number")))
                edges.append(thresholds)
                cut[its_splits], blanks[feature] = places + 1, (low, high)
                continue
            if labels is None:  # the column holds the codes themselves
                if not is_numbers(values.astype(object)):
                    raise InputError(
                        f"The model knows the categories of {name!r} only by their codes, since "
                        f"its file holds no names for them. {GIVE_CODES}"
                    )
                kind = _FlooredCodes if self.is_xgboost else Codes
                given = kind.whole(Column(str(name)).encode(values))
                known = np.concatenate([*listed, given, [np.round(low / 2 + high / 2)]])
                codes = np.append(np.unique(known[np.abs(known) < 2**31]), np.nan)
                columns.append(kind(str(name), "category", (*map(int, codes[:-1]), "other")))
            else:
                codes = np.arange(len(labels), dtype=float)
                columns.append(Column(str(name), "category", tuple(labels)))
            cells += len(its_splits) * len(codes)
            check_size(cells, MOST_SET_CELLS, "category choices")
            edges.append(np.arange(0.5, len(codes) - 1, dtype=float))
            is_blank = (low <= codes) & (codes <= high)
            for at in its_splits.tolist():
                sets[at] = np.where(is_blank, trees.missing_left[at], trees.goes_left(at, codes))
        check_size(max(map(len, edges)), MOST_MEMORY // 16 // len(edges), "cuts in one feature")
        encoder = Encoder(tuple(columns))
        binning = _BlankingBinning(tuple(edges), encoder.categorical, blanks)
        return _BinnedSplits(encoder, binning, cut, sets)

    def _with_deltas(self, model: Model, X: pd.DataFrame, y: Floats) -> Model:
        """Returns the model with each round's automatic δ, which no file stores, found again."""
        if model.delta() is None or model.settings.delta != "auto":
            return model
        some = slice(None, None, math.ceil(len(y) / DELTA_ROWS))
        loss, losses = model.losses[0], []
        for predicted in islice(model.stages(X.iloc[some]), model.rounds):
            residuals, zero = model.link.for_loss(y[some], predicted)
            if self.delta_quantile:
                delta = np.quantile(np.abs(residuals), self.delta_quantile) or 1.0
                losses.append(replace(model.settings, delta=delta).make_loss())
            else:
                losses.append(loss := loss.adapted(residuals, zero, weights.UNWEIGHTED))
        return replace(model, losses=tuple(losses))


def link_of(loss: str | None) -> type[Link]:
    """Returns the link of a named loss. A formula, or no loss, has the plain `Scale`."""
    return LOSSES[loss].link if isinstance(loss, str) and loss in LOSSES else Scale


def stopped_early(kept: int, grown: int) -> tuple[str, ...]:
    """Returns a note if the model predicts with fewer rounds than it grew."""
    note = f"The model stopped early. It predicts with {kept} rounds, so later ones are left out."
    return (note,) if kept < grown else ()


def float32_range(missing: float) -> tuple[float, float]:
    """Returns the least and the greatest number that equal `missing` once rounded to float32."""
    with np.errstate(over="ignore"):
        single = float(np.float32(missing))
    return -float(float32_threshold(-single)), float(float32_threshold(single))


def _fit_link(settings: Settings, y: Floats) -> Link:
    """Returns the link for a model that was read, with a scale that bounds an automatic δ."""
    if link_of(settings.loss) is Odds:
        return Odds(len(settings.task.classes) or 2)
    if link_of(settings.loss) is Log:
        return Log.fit(y, weights.UNWEIGHTED) if y.any() else Log(1.0)
    return Scale(0.0, weights.untied_scale(y - np.median(y), weights.UNWEIGHTED) or 1.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class _ModelledStart(Start):
    """A round 0 that is another estimator's prediction, as with scikit-learn's `init`."""

    predict: Callable[[Floats], Floats]

    def scores(self, X: Floats) -> Floats:
        return self.predict(X)


@dataclass(frozen=True, eq=False)
class _BlankingBinning(Binning):
    """A binning that takes a range of each feature's values, such as −999, as missing."""

    blanks: Floats  # [feature, 2]: the ends of a range of values that count as missing

    def columns(self, X: Floats, workers: Workers = ALONE) -> Ints:
        if not np.isnan(self.blanks).all():
            X = np.where((self.blanks[:, 0] <= X) & (self.blanks[:, 1] >= X), np.nan, X)
        return super().columns(X, workers)


class Codes(Column):
    """A column whose categories are whole numbers. An unknown one is "other", and not missing."""

    whole: ClassVar[np.ufunc] = np.trunc

    def encode(self, values: "pd.Series[Any]") -> Floats:
        numbers = self.whole(Column(self.name).encode(values))
        codes = super().encode(pd.Series(numbers))
        return np.where(np.isnan(codes) & ~np.isnan(numbers), len(self.categories) - 1, codes)


class _FlooredCodes(Codes):
    """Codes that round down, as XGBoost's do: to it −0.5 is no category, and to LightGBM 0."""

    whole = np.floor
