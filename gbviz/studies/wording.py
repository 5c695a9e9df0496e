"""Names and numbers as sentences spell them."""

import re

from gbviz.core.losses import LOSSES
from gbviz.data.dataset import Dataset
from gbviz.data.phrases import counted as counted
from gbviz.data.phrases import listed as listed
from gbviz.models.parameters import ABOUT, ENGINES
from gbviz.models.settings import Settings

ORACLE = "oracle"  # in place of a loss: the usual one, on the good rows alone


def loss_name(loss: str) -> str:
    """A formula is its own name."""
    return "the oracle" if loss == ORACLE else (loss in LOSSES and LOSSES[loss].label) or loss


def loss_label(loss: str) -> str:
    """For the start of a line."""
    name = loss_name(loss)
    return capitalised(name) if loss in (*LOSSES, ORACLE) else name


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def engine_name(engine: str) -> str:
    return ENGINES.get(engine, engine)


def number(value: float) -> str:
    """Three significant digits, or the whole number where that is easier to read."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


def factor(value: float) -> str:
    """With three significant digits of what it changes, since most are near 1."""
    return f"{1 + float(f'{value - 1:.3g}'):.10g}" if 0.5 < value < 2 else number(value)


def class_names(dataset: Dataset) -> list[str]:
    """A number or a letter says little without the target's name."""
    are_words = all(isinstance(label, str) and len(label) > 1 for label in dataset.classes)
    return [f"{dataset.target_name} " * (not are_words) + str(label) for label in dataset.classes]


def describe_data(dataset: Dataset) -> str:
    if not dataset.knows_split:
        rows = counted(len(dataset), "row")
        return f"{dataset.name}: {rows}, which may or may not be new to the model."
    outliers = int((dataset.is_outlier & dataset.is_train).sum())
    how = "flipped or added" if dataset.classes else "corrupted or moved"
    spoiled = f", {outliers:,} of them {how}," if outliers else ""
    return (
        f"{dataset.name}: {counted(int(dataset.is_train.sum()), 'training row')}{spoiled} "
        f"and {dataset.is_test.sum():,} held out."
    )


def describe_trees(settings: Settings) -> str:
    phrases = (about.phrase(getattr(settings, name)) for name, about in ABOUT.items())
    return ", ".join(filter(None, phrases))


def describe_loss(settings: Settings) -> str:
    loss = settings.make_loss()
    names = {name: f"{name} " * (name not in loss.label) for name in loss.takes}
    own = "".join(f" at {said}{getattr(settings, name):g}" for name, said in names.items())
    return loss_name(settings.loss) + own + f" with {describe_delta(settings)}" * loss.uses_delta


def describe_delta(settings: Settings) -> str:
    return "automatic δ" if settings.delta == "auto" else f"δ = {settings.delta:g}"


def file_stem(name: str) -> str:
    return "-".join(re.findall(r"\w+", re.sub(r"\.\w{2,7}$", "", name).lower()))[:60] or "table"
