"""The two scikit-learn estimators."""

import warnings
from collections.abc import Iterator
from dataclasses import fields
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from gbviz.arrays import Floats
from gbviz.core.workers import Workers
from gbviz.errors import FitWarning, InputError
from gbviz.models import fitting
from gbviz.models.encoding import Features
from gbviz.models.inputs import check_features
from gbviz.models.parameters import ABOUT, Parameters
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION


class _Regressor(Parameters, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    _engine: ClassVar[str]

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, X_val: Any = None, y_val: Any = None
    ) -> Self:
        """Fits the model. `X_val` and `y_val` replace the random share that stops it early."""
        # A refit that fails must not leave the old trees behind with the new columns' names.
        self.__dict__.pop("n_estimators_", None)
        settings = self._settings()
        X = self._features(X, reset=True)
        validation = None
        if (X_val is None) != (y_val is None):
            raise InputError("A validation set needs both X_val and y_val.")
        if X_val is not None:
            validation = self._features(X_val, reset=False), y_val
        self._model = fitting.fit(settings, X, y, sample_weight, validation)
        if np.asarray(y).ndim == 2:
            message = "A column-vector y was passed when a 1d array was expected."
            warnings.warn(message, DataConversionWarning, stacklevel=2)
        doubts = self._model.encoder.doubts(validation[0]) if validation else []
        for message in (*self._model.warnings, *(f"X_val: {doubt}" for doubt in doubts)):
            warnings.warn(message, FitWarning, stacklevel=2)
        self.n_estimators_ = self._model.rounds
        self.delta_ = self._model.delta()
        self.feature_importances_ = self._model.importances()
        return self

    def predict(self, X: Any) -> Floats:
        check_is_fitted(self)
        workers = Workers(Settings(n_jobs=self.n_jobs).threads)
        return self._model.predict(self._new_rows(X), workers=workers)

    def staged_predict(self, X: Any) -> Iterator[Floats]:
        """The predictions after round 1, 2, 3…, as in scikit-learn."""
        check_is_fitted(self)
        return islice(self._model.stages(self._new_rows(X)), 1, None)

    def _settings(self) -> Settings:
        parameters = self.get_params()
        if isinstance(self.random_state, np.random.RandomState):
            parameters["random_state"] = self.random_state.randint(2**31 - 1)
        return Settings(engine=self._engine, **parameters)

    def _features(self, X: Any, *, reset: bool) -> Features:
        features = check_features(X)
        try:
            validate_data(self, features, reset=reset, skip_check_array=True)
        except (TypeError, ValueError) as error:  # the wrong number or names of columns
            raise InputError(str(error)) from None
        return features

    def _new_rows(self, X: Any) -> Features:
        features = self._features(X, reset=False)
        for message in self._model.encoder.doubts(features):
            warnings.warn(message, FitWarning, stacklevel=3)
        return features

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_estimators_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class BoostingRegressor(_Regressor):
    """Gradient-boosted regression trees, written from scratch.

    `X` is an array or a DataFrame with numeric, text, category, boolean and date columns, and may
    have missing values. No result depends on the target's units. Nor does any on its offset,
    except with the losses for counts and amounts, which take no negative label. The losses are
    {losses}.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    n_estimators_ : the number of rounds kept
    delta_ : the last round's δ in the target's units, or None if the loss has none
    feature_importances_ : each feature's share of the total gain
    """

    _engine = "gbviz"


BoostingRegressor.__doc__ = (BoostingRegressor.__doc__ or "").format(
    losses=", ".join(REGRESSION.losses),
    parameters="\n    ".join(
        f"{each.name} : {ABOUT[each.name].rule.wanted}\n        {ABOUT[each.name].help}"
        for each in fields(Parameters)
    ),
)


class XGBoostRegressor(_Regressor):
    """Real XGBoost, with the parameters, losses and attributes of `BoostingRegressor`.

    `min_samples_leaf` becomes `min_child_weight`, to which a row far from the fit, or a count
    predicted below the mean, adds less than 1. XGBoost's other parameters keep their defaults.
    """

    _engine = "xgboost"
