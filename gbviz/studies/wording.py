"""Names and numbers as sentences spell them."""

import re

from gbviz.data.dataset import Dataset
from gbviz.data.phrases import counted as counted
from gbviz.data.phrases import listed as listed
from gbviz.models.settings import Settings

LOSS_NAMES = {
    "squared_error": "squared error",
    "absolute_error": "absolute error",
    "huber": "Huber",
    "pseudo_huber": "pseudo-Huber",
    "tukey": "Tukey's biweight",
    "quantile": "quantile loss",
    "oracle": "the oracle",
}
ENGINE_NAMES = {"gbviz": "gbviz", "xgboost": "XGBoost"}


def loss_name(loss: str) -> str:
    """A formula is its own name."""
    return LOSS_NAMES.get(loss, loss)


def loss_label(loss: str) -> str:
    """For the start of a line."""
    name = loss_name(loss)
    return name[0].upper() + name[1:] if loss in LOSS_NAMES else name


def engine_name(engine: str) -> str:
    return ENGINE_NAMES.get(engine, engine)


def number(value: float) -> str:
    """Three significant digits, or the whole number where that is easier to read."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


def describe_data(dataset: Dataset) -> str:
    outliers = int((dataset.is_outlier & dataset.is_train).sum())
    spoiled = f", {outliers:,} of them corrupted or moved," if outliers else ""
    return (
        f"{dataset.name}: {counted(int(dataset.is_train.sum()), 'training row')}{spoiled} "
        f"and {dataset.is_test.sum():,} held out."
    )


def describe_trees(settings: Settings) -> str:
    parts = [
        counted(settings.n_estimators, "round"),
        f"learning rate {settings.learning_rate:g}",
        f"depth {settings.max_depth or 'unlimited'}",
        f"at least {counted(settings.min_samples_leaf, 'row')} a leaf",
    ]
    if settings.max_bins != Settings.max_bins:
        parts.append(f"{settings.max_bins} bins" if settings.max_bins else "exact splits")
    if settings.subsample < 1:
        parts.append(f"{settings.subsample:.0%} of the rows for each tree")
    if settings.init == "linear":
        parts.append("a straight line to start")
    return ", ".join(parts)


def describe_loss(settings: Settings) -> str:
    if settings.loss == "quantile":
        return f"quantile loss at {settings.quantile:g}"
    if not settings.make_loss().uses_delta:
        return loss_name(settings.loss)
    return f"{loss_name(settings.loss)} with {describe_delta(settings)}"


def describe_delta(settings: Settings) -> str:
    return "automatic δ" if settings.delta == "auto" else f"δ = {settings.delta:g}"


def file_stem(name: str) -> str:
    return "-".join(re.findall(r"\w+", re.sub(r"\.\w{2,7}$", "", name).lower()))[:60] or "table"
