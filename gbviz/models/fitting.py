"""From a table and settings to a model. It knows nothing of scikit-learn, which is slow to load."""

from dataclasses import replace
from typing import Any

import numpy as np

from gbviz.arrays import Floats
from gbviz.core import weights
from gbviz.core.binning import Binned
from gbviz.core.losses import Loss
from gbviz.core.start import Start, linear_start
from gbviz.errors import InputError, about
from gbviz.models.diagnosis import diagnose
from gbviz.models.engine import Rows, engine_named
from gbviz.models.examples import Examples
from gbviz.models.inputs import check_features, check_weight, take_rows
from gbviz.models.model import Model
from gbviz.models.settings import Settings


def fit(
    settings: Settings,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    validation: tuple[Any, Any] | None = None,
) -> Model:
    """Checks the arguments and fits a model. `validation` is for `n_iter_no_change`."""
    X = check_features(X)
    y = _checked_target(settings, y, len(X))
    weight = settings.task.weighted(y, check_weight(sample_weight, len(X)))
    if not weight.all():
        X, y, weight = take_rows(X, weight > 0), y[weight > 0], weight[weight > 0]
    examples, held_out = Examples.of(X, y, weight), None
    if validation is not None:
        if settings.n_iter_no_change is None:
            raise InputError("A validation set serves early stopping. Set n_iter_no_change too.")
        with about("the validation set"):
            X = check_features(validation[0])
            y = _checked_target(settings, validation[1], len(X))
            weight = settings.task.weighted(y, weights.UNWEIGHTED)
            held_out = Examples(examples.encoder, examples.encoder.encode(X), y, weight)
    return Fit(settings, examples, held_out).model()


def _checked_target(settings: Settings, given: Any, rows: int) -> Floats:
    """Returns the target as numbers. Raises if the task or the loss cannot take a label."""
    y = settings.task.check_target(given, rows)
    settings.check_suited(y, given)
    return y


class Fit:
    """A fit in progress. Asked for more rounds, it goes on from where it is.

    XGBoost has one random stream for each thread, so another fit in between changes its subsamples.
    """

    def __init__(
        self, settings: Settings, train: Examples, validation: Examples | None = None
    ) -> None:
        settings.check_suited(train.y, noun="training row")  # a study may have spoiled them
        rng = np.random.default_rng(settings.random_state)
        if settings.n_iter_no_change and validation is None:
            train, validation = _hold_out(train, settings, rng)
        encoder, binned = train.binned(settings)
        link = settings.task.fit_link(settings.make_loss(), train.y, train.weight, binned)
        loss, target = settings.make_loss(link.scale), link.target(train.y)
        if settings.init == "linear":
            start = linear_start(train.values, ~encoder.categorical, target, train.weight, loss)
        else:
            start = Start(loss.best_constant(target, train.weight))
        rows = Rows(binned, target, train.weight, start.scores(train.values), link.unit)
        self._stopping = None

        if validation is not None:
            columns = binned.binning.columns(encoder.recode(validation.values, validation.encoder))
            held_out = Rows(
                Binned(binned.binning, columns),
                link.target(validation.y),
                validation.weight,
                start.scores(validation.values),
            )
            self._stopping = _EarlyStopping(held_out, loss)
        validation_rows = self._stopping.rows if self._stopping else None
        engine = engine_named(settings.engine).variant(settings, rows, loss)
        self.engine = engine(settings, rows, loss, rng, validation_rows)
        self._encoder, self._link, self._start = encoder, link, start
        self._losses: list[Loss] = []

    def model(self, rounds: int | None = None) -> Model:
        """Fits as many more rounds as needed, and returns the model after `rounds`.

        By default that is the settings' number, or the best round if the fit stops early.
        """
        engine, stopping, losses = self.engine, self._stopping, self._losses
        settings = replace(engine.settings, n_estimators=rounds) if rounds else engine.settings
        kept, patience = settings.n_estimators, settings.n_iter_no_change or 0
        while len(losses) < kept:
            if stopping and len(losses) - stopping.best_round >= patience:
                break
            losses.append(engine.add_round())
            if stopping:
                stopping.record(engine.validation_scores())
        kept = stopping.best_round if stopping else kept
        model = Model(
            settings,
            self._encoder,
            self._link,
            tuple(losses[:kept]),
            engine.rows.binned.binning,
            self._start,
            engine.trees(kept),
        )
        return replace(model, warnings=diagnose(model, engine.rows))


class _EarlyStopping:
    """Watches the loss on validation rows, and remembers the round where it was least."""

    def __init__(self, rows: Rows, loss: Loss) -> None:
        self.rows, self.best_round, self._round, self._least = rows, 0, 0, np.inf
        # Losses under different δs do not compare, so the first δ judges every round.
        self._loss = loss.adapted(rows.target, rows.start, rows.weight)

    def record(self, scores: Floats) -> None:
        """Takes the validation rows' scores after one more round, and updates the best round."""
        self._round += 1
        loss = weights.mean(self._loss.value(self.rows.target, scores), self.rows.weight)
        if loss < self._least:
            self.best_round, self._least = self._round, loss


def _hold_out(
    whole: Examples, settings: Settings, rng: np.random.Generator
) -> tuple[Examples, Examples]:
    """Splits the rows into training and validation rows for early stopping.

    It takes a share of each class, but never a class's last row.
    """
    strata, order = settings.task.strata(whole.y), rng.permutation(len(whole.y))
    held = np.zeros(len(order), dtype=bool)
    for stratum in np.unique(strata):
        rows = order[strata[order] == stratum]
        count = max(1, round(len(rows) * settings.validation_fraction))
        held[rows[: min(count, len(rows) - 1)]] = True
    if not held.any():
        each = " of each class" if len(order) > 1 else ""
        raise InputError(f"Early stopping holds rows out, so 1 sample{each} is too few.")
    return whole.take(~held), whole.take(held)
