"""Names and numbers as sentences spell them."""

import re

from gbviz.core.losses import LOSSES
from gbviz.data.dataset import Dataset
from gbviz.data.phrases import counted as counted
from gbviz.data.phrases import listed as listed
from gbviz.models.parameters import ABOUT, ENGINES
from gbviz.models.settings import Settings
from gbviz.models.tasks import task_for

ORACLE = "oracle"  # in place of a loss: the usual one, on the good rows alone


def loss_name(loss: str) -> str:
    """A loss's name within a sentence. A formula is its own name."""
    if loss == ORACLE:
        return "the oracle"
    return (LOSSES[loss].label or loss) if loss in LOSSES else loss


def loss_label(loss: str) -> str:
    """A loss's name for the start of a line, with a capital unless it is a formula."""
    name = loss_name(loss)
    return capitalised(name) if loss in (*LOSSES, ORACLE) else name


def capitalised(text: str) -> str:
    """The text with its first letter in upper case, and the rest as it is."""
    return text[:1].upper() + text[1:]


def engine_name(engine: str) -> str:
    """An engine's name as people write it."""
    return ENGINES.get(engine, engine)


def number(value: float) -> str:
    """A value as text: three significant digits, or the whole number if that is easier to read."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


def factor(value: float) -> str:
    """A multiplier as text, with three significant digits of its distance from 1."""
    return f"{1 + float(f'{value - 1:.3g}'):.10g}" if 0.5 < value < 2 else number(value)


def class_names(dataset: Dataset) -> list[str]:
    """The classes' names for a legend. Numbers and letters get the target's name before them."""
    are_words = all(isinstance(label, str) and len(label) > 1 for label in dataset.classes)
    prefix = "" if are_words else f"{dataset.target_name} "
    return [f"{prefix}{label}" for label in dataset.classes]


def describe_data(dataset: Dataset) -> str:
    """A sentence with a data set's name and its counts of training, bad and held-out rows."""
    if not dataset.knows_split:
        rows = counted(len(dataset), "row")
        return f"{dataset.name}: {rows}, which may or may not be new to the model."
    outliers = int((dataset.is_outlier & dataset.is_train).sum())
    how = task_for(dataset.classes).phrases.corrupted
    corrupted = f", {outliers:,} of them {how}," if outliers else ""
    held_out = f"{dataset.is_test.sum():,}" if dataset.is_test.any() else "none"
    return (
        f"{dataset.name}: {counted(int(dataset.is_train.sum()), 'training row')}{corrupted} "
        f"and {held_out} held out."
    )


def describe_trees(settings: Settings) -> str:
    """The settings that shape the trees, as a list of phrases for a caption."""
    phrases = (about.phrase(getattr(settings, name)) for name, about in ABOUT.items())
    return ", ".join(filter(None, phrases))


def describe_loss(settings: Settings) -> str:
    """The loss and its parameters, in words such as "Huber with automatic δ"."""
    loss = settings.make_loss()
    text = loss_name(settings.loss)
    for name in loss.takes:
        prefix = "" if name in loss.label else f"{name} "
        text += f" at {prefix}{getattr(settings, name):g}"
    return f"{text} with {describe_delta(settings)}" if loss.uses_delta else text


def describe_delta(settings: Settings) -> str:
    """The setting of δ, as "automatic δ" or "δ = 2"."""
    return "automatic δ" if settings.delta == "auto" else f"δ = {settings.delta:g}"


def file_stem(name: str) -> str:
    """A data set's name in lower case and with hyphens, to start a download's file name."""
    return "-".join(re.findall(r"\w+", re.sub(r"\.\w{2,7}$", "", name).lower()))[:60] or "table"
