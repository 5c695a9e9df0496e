"""The scikit-learn estimators."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from gbviz import old_pickles
from gbviz.arrays import Floats
from gbviz.core.links import probabilities
from gbviz.core.workers import Workers
from gbviz.errors import FitWarning, InputError
from gbviz.models import fitting, stored
from gbviz.models.classes import Labels, classes_in
from gbviz.models.encoding import Features
from gbviz.models.inputs import check_features
from gbviz.models.parameters import ABOUT, Parameters, SharedParameters
from gbviz.models.settings import Settings
from gbviz.models.tasks import REGRESSION, Classification, Task


class _Estimator(BaseEstimator):  # type: ignore[misc]
    """What the four estimators share: fitting, checks on new rows, and pickling."""

    _engine: ClassVar[str]

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, X_val: Any = None, y_val: Any = None
    ) -> Self:
        """Fits the model. `X_val` and `y_val` replace the random share that stops it early."""
        # A refit that fails must not leave the old trees behind with the new columns' names.
        self.__dict__.pop("n_estimators_", None)
        X = self._features(X, reset=True)
        settings = self._settings(self._task(y, len(X)))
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
        self.feature_importances_ = self._model.importances()
        return self

    def _scores(self, X: Any) -> Floats:
        """Returns the raw scores of new rows, before the link turns them into predictions."""
        features, workers = self._new_rows(X), Workers(Settings(n_jobs=self.n_jobs).threads)
        return self._model.trees.scores(*self._model.inputs(features, workers), workers=workers)

    def _staged_scores(self, X: Any) -> Iterator[Floats]:
        """Yields the raw scores after round 1, 2, 3…, in one array that each round updates."""
        features = self._new_rows(X)
        return islice(self._model.trees.stages(*self._model.inputs(features)), 1, None)

    def _task(self, y: Any, rows: int) -> Task:
        """Returns the task for this target. A classifier also learns its classes here."""
        return REGRESSION

    def _settings(self, task: Task = REGRESSION) -> Settings:
        """Returns the estimator's parameters as checked `Settings`."""
        parameters = {name: getattr(self, name) for name in ABOUT if hasattr(self, name)}
        if isinstance(self.random_state, np.random.RandomState):
            parameters["random_state"] = self.random_state.randint(2**31 - 1)
        return Settings(engine=self._engine, task=task, **parameters)

    def _features(self, X: Any, *, reset: bool) -> Features:
        """Checks `X`, and records its columns (`reset`) or compares them with the fit's."""
        features = check_features(X)
        try:
            validate_data(self, features, reset=reset, skip_check_array=True)
        except (TypeError, ValueError) as error:  # the wrong number or names of columns
            raise InputError(str(error)) from None
        return features

    def _new_rows(self, X: Any) -> Features:
        """Checks the rows to predict, and warns of unknown categories or reordered columns."""
        check_is_fitted(self)
        features = self._features(X, reset=False)
        for message in self._model.encoder.doubts(features):
            warnings.warn(message, FitWarning, stacklevel=4)
        return features

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        if "_model" in state:
            state["_model"] = stored.state_of(self._model)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if (model := state.get("_model")) is not None:
            is_plain = isinstance(model, dict)
            self._model = stored.model_from(model if is_plain else old_pickles.plain_state(model))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_estimators_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class _Regressor(Parameters, RegressorMixin, _Estimator):  # type: ignore[misc]
    def predict(self, X: Any) -> Floats:
        """Returns the predicted target of each row."""
        scores = self._scores(X)
        return self._model.link.prediction(scores)

    def staged_predict(self, X: Any) -> Iterator[Floats]:
        """Yields the predictions after round 1, 2, 3…, as in scikit-learn."""
        stages = self._staged_scores(X)
        return map(self._model.link.prediction, stages)

    @property
    def delta_(self) -> float | None:
        """The last round's δ in the target's units, or None if the loss has none."""
        check_is_fitted(self)
        return self._model.delta()


@dataclass(eq=False, repr=False)
class _Classifier(SharedParameters, ClassifierMixin, _Estimator):  # type: ignore[misc]
    loss: str = Classification.baseline
    class_weight: Any = field(default=None, kw_only=True)

    def predict(self, X: Any) -> Labels:
        """Returns each row's most probable class."""
        return self._likeliest(self._scores(X))

    def predict_proba(self, X: Any) -> Floats:
        """Returns probabilities as an array [row, class], in the order of `classes_`."""
        return _probabilities(self._scores(X))

    def decision_function(self, X: Any) -> Floats:
        """Returns the log-odds of the second of two classes, or for more a score [row, class]."""
        return self._scores(X).T

    def staged_predict(self, X: Any) -> Iterator[Labels]:
        """Yields the predicted classes after round 1, 2, 3…, as in scikit-learn."""
        return map(self._likeliest, self._staged_scores(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        """Yields the probabilities after round 1, 2, 3…"""
        return map(_probabilities, self._staged_scores(X))

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        """Yields what `decision_function` would return after round 1, 2, 3…"""
        return (scores.T.copy() for scores in self._staged_scores(X))

    def _task(self, y: Any, rows: int) -> Task:
        self.classes_ = classes_in(y, rows)
        return Classification(tuple(self.classes_)).with_weights(self.class_weight)

    def _likeliest(self, scores: Floats) -> Labels:
        """Returns the label of the class with the highest score in each row."""
        labels: Labels = self.classes_[_score_per_class(scores).argmax(axis=0)]
        return labels


def _score_per_class(scores: Floats) -> Floats:
    """Returns scores as an array [class, row]. Of two classes, the first has a score of 0."""
    return scores if scores.ndim == 2 else np.stack([np.zeros_like(scores), scores])


def _probabilities(scores: Floats) -> Floats:
    """Returns the softmax of the scores, as an array [row, class]."""
    return probabilities(_score_per_class(scores)).T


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

    XGBoost measures a leaf in Hessians, so `min_samples_leaf` counts the rows with the least
    Hessian at round 0, and a leaf of others can be smaller. XGBoost's other parameters keep their
    defaults.
    """

    _engine = "xgboost"


class BoostingClassifier(_Classifier):
    """Gradient-boosted trees for two to twenty classes, written from scratch.

    It takes the features that `BoostingRegressor` takes, and its parameters apart from `delta`,
    `quantile`, `power` and `line_search`. Labels may be of any type. Early stopping holds out a
    share of each class.

    Parameters
    ----------
    loss : "log_loss", "exponential" for two classes, or "robust_log_loss"
        The last resists wrong labels.
    l2_regularization : "auto" or a number
        Auto is 1, and more under the robust loss.
    class_weight : None, "balanced", or a dict from label to weight
        It multiplies `sample_weight`. Balanced classes all weigh the same.

    Attributes
    ----------
    classes_ : the labels, in the order of the columns of `predict_proba`
    n_estimators_ : the number of rounds kept. With over two classes, each has a tree a round.
    feature_importances_ : each feature's share of the total gain
    """

    _engine = "gbviz"


class XGBoostClassifier(_Classifier):
    """Real XGBoost, with the parameters, losses and attributes of `BoostingClassifier`.

    `min_child_weight` is the Hessian of `min_samples_leaf` rows at round 0, which at even odds
    is a quarter each. A leaf needs more rows where the model is surer.
    """

    _engine = "xgboost"
