"""From a table and settings to a model. It knows nothing of scikit-learn, which is slow to load."""

from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np

from gbviz.arrays import Floats, Ints
from gbviz.core import weights
from gbviz.core.binning import Binning
from gbviz.core.links import Scale
from gbviz.core.start import constant_start, linear_start
from gbviz.core.workers import Workers
from gbviz.errors import InputError
from gbviz.models.diagnosis import diagnose
from gbviz.models.encoding import Encoder, Features
from gbviz.models.inputs import check_features, check_target, check_weight, take_rows
from gbviz.models.model import Model
from gbviz.models.settings import Settings
from gbviz.models.training import EarlyStopping, Rows

_ENGINE_MODULES = {"gbviz": "gbviz.models.own_engine", "xgboost": "gbviz.models.xgboost_engine"}

_Labelled = tuple[Features, Floats, Floats]  # features, target, weight


def fit(
    settings: Settings,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    validation: tuple[Any, Any] | None = None,
) -> Model:
    """Fits a model. `n_iter_no_change` stops it early, on `validation` or on a random share."""
    rng = np.random.default_rng(settings.random_state)
    (X, y, weight), held_out = _hold_out(settings, _checked(X, y, sample_weight), validation, rng)

    encoder = Encoder.fit(X)
    encoded = encoder.encode(X)
    binning = Binning.fit(
        encoded, settings.max_bins, encoder.categorical, weight if len(weight) else None
    )
    columns = binning.columns(encoded, Workers(settings.threads))

    scale = Scale.fit(y, weight, binning, columns, settings.make_loss())
    loss, target = settings.make_loss(scale.spread), scale.standardise(y)
    if settings.init == "linear":
        start = linear_start(encoded, ~encoder.categorical, target, weight, loss)
    else:
        start = constant_start(target, weight, loss)
    # A constant start needs no memory for each row.
    start_scores = start.scores(encoded if settings.init == "linear" else encoded[:1])
    rows = Rows(columns, target, weight, np.broadcast_to(start_scores, len(target)))

    stopping = None
    if held_out and settings.n_iter_no_change:
        X, y, weight = held_out
        encoded = encoder.encode(X)
        watched = Rows(
            binning.columns(encoded), scale.standardise(y), weight, start.scores(encoded)
        )
        stopping = EarlyStopping(watched, loss, settings.n_iter_no_change)

    engine = import_module(_ENGINE_MODULES[settings.engine])
    trees, losses = engine.train(settings, binning, rows, loss, stopping, rng)
    model = Model(settings, encoder, scale, tuple(losses), binning, start, trees)
    return replace(model, warnings=diagnose(model, rows))


def _checked(X: Any, y: Any, sample_weight: Any = None) -> _Labelled:
    X = check_features(X)
    data = X, check_target(y, len(X)), check_weight(sample_weight, len(X))
    return data if data[2].all() else _take(data, np.flatnonzero(data[2]))


def _hold_out(
    settings: Settings,
    data: _Labelled,
    validation: tuple[Any, Any] | None,
    rng: np.random.Generator,
) -> tuple[_Labelled, _Labelled | None]:
    if settings.n_iter_no_change is None:
        if validation is not None:
            raise InputError("A validation set serves early stopping. Set n_iter_no_change too.")
        return data, None
    if validation is not None:
        try:
            return data, _checked(*validation)
        except InputError as error:
            raise InputError(f"In the validation set: {error}") from None
    rows = len(data[1])
    if rows < 2:
        raise InputError("Early stopping holds rows out, so 1 sample is too few.")
    count = min(max(1, round(rows * settings.validation_fraction)), rows - 1)
    order = rng.permutation(rows)
    return _take(data, np.sort(order[count:])), _take(data, np.sort(order[:count]))


def _take(data: _Labelled, rows: Ints) -> _Labelled:
    X, y, weight = data
    return take_rows(X, rows), y[rows], weights.take(weight, rows)
