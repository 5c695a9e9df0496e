"""Tells from the rows whether a model has been read as it was trained.

A file does not hold all that its model needs. What it lacks shows as a poor fit, or as rows unlike
those that its stored statistics describe, which another reading of the same file mends.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from gbviz.arrays import Floats, Ints
from gbviz.core.links import Scale, bounded_exp, of_each_class, probabilities
from gbviz.data.phrases import listed
from gbviz.data.reading.wording import quoted, some_texts
from gbviz.models.diagnosis import misfits
from gbviz.models.encoding import Column
from gbviz.models.readers.booster import Booster, Codes
from gbviz.models.readers.categories import is_numbers
from gbviz.models.readers.evidence import SURE, Sample, is_below
from gbviz.models.readers.opening import Reading
from gbviz.models.readers.training import (
    GIVE_CODES,
    SET_BASE_MARGIN,
    SET_CLASSES,
    SET_LOSS,
    SET_MISSING,
)

FAR_BETTER = 1.25  # the factor by which another reading lowers the loss of the rows that it moves
FAR_WORSE = 1.5  # times a constant's error. A merely weak or overfitted model should still show.
LIKELY = 2.0  # standard errors, by which the rows must bear out a guessed order of two classes
MISMATCH_PARTS = 3  # a better reading removes one of so many parts of the leaves' mismatch
MISSING_TRIED = 3  # of the commonest extreme values, beside 0


@dataclass(frozen=True, eq=False)
class Alternative:
    """Another way to read the same model, with its predictions and the advice that follows."""

    if_so: str  # completes "The model suits these rows far better if…"
    remedy: str
    predicted: Floats
    values: Floats | None = None  # the encoded features, if it reads those otherwise


def misreading(reading: Reading, target: Floats, spare: pd.DataFrame) -> str:
    """Returns the likely cause and its remedy if the model seems misread or very poor, or "".

    `spare` holds the table's other columns, of which one may be a base margin.
    """
    sample, booster = Sample(reading.model, reading.features, target), reading.booster
    fault = _unknown_categories(reading)
    # A starting model of scikit-learn's may refuse what another reading would give it.
    if booster and not callable(booster.start):
        fault = (
            fault
            or _lost_categories(booster, reading)
            or _better_reading(booster, sample, spare.iloc[sample.rows])
            or _class_order(booster, sample, is_stated=bool(reading.training.classes))
        )
    return fault or _worse_than_constant(sample)


def _unknown_categories(reading: Reading) -> str:
    """Returns a message if a feature in use holds mostly categories that the model lacks."""
    model = reading.model
    for at in np.flatnonzero(model.encoder.categorical & (model.importances() > 0)).tolist():
        if note := model.encoder.columns[at].unknown_categories_note(reading.features.iloc[:, at]):
            return f"{note} Write them as in training."
    return ""


def _lost_categories(booster: Booster, reading: Reading) -> str:
    """Returns a message if a column seems to hold names, where the model knows only codes."""
    for at, codes in booster.bare_codes.items():
        if not (isinstance(column := reading.model.encoder.columns[at], Codes) and len(codes)):
            continue
        numbers = column.whole(Column(column.name).encode(reading.features.iloc[:, at]))
        values = np.unique(numbers[~np.isnan(numbers)])
        lacks_codes = len(values) and not np.isin(codes, values).all()
        if lacks_codes and max(len(values), values[0]) > codes.max():
            return (
                f"The model knows {quoted(column.name)} by codes up to {codes.max()}, and the "
                f"column runs from {values[0]:g} to {values[-1]:g}. So these probably name "
                f"categories, and the model's file does not hold the names. {GIVE_CODES}"
            )
    return ""


def _better_reading(booster: Booster, sample: Sample, spare: pd.DataFrame) -> str:
    """Returns a message if the model suits the rows far better when it is read another way."""
    has_margin = sample.values.shape[1] > booster.origin.width
    lacks_margin = booster.had_base_margin and not has_margin
    others = [] if has_margin else list(_readings_of_base_margin(booster, sample, spare))
    if not lacks_margin:
        others += [
            *_readings_of_missing(sample),
            *_readings_of_categories(booster, sample),
            *_readings_of_link(sample),
        ]
    mismatch = sample.leaf_mismatch(sample.values)

    def is_far_better(other: Alternative) -> bool:
        """Whether a reading is better in fit or in leaf covers, and no worse in the other."""
        left = mismatch if other.values is None else sample.leaf_mismatch(other.values)
        if left <= mismatch and sample.fits_better(other.predicted, sample.predicted, FAR_BETTER):
            return True
        explains_covers = mismatch - left > max(SURE, mismatch / MISMATCH_PARTS)
        return explains_covers and not sample.fits_better(sample.predicted, other.predicted)

    def total_loss(other: Alternative) -> float:
        return float(sample.weight @ sample.model.loss_values(sample.y, other.predicted))

    if best := min(filter(is_far_better, others), key=total_loss, default=None):
        return f"The model suits these rows far better if {best.if_so}. {best.remedy}"
    if lacks_margin:
        return (
            "The model's first trees show that it was trained from a base margin (init_score), "
            f"which it does not hold. {SET_BASE_MARGIN} to that, such as the logarithm of an "
            "exposure."
        )
    return ""


def _readings_of_missing(sample: Sample) -> Iterator[Alternative]:
    """Yields readings in which 0 or a common extreme value is missing, or missing values are 0."""
    model, values = sample.model, sample.values
    is_number = ~model.encoder.categorical & (model.importances() > 0)
    is_end = (values == np.fmin.reduce(values)) | (values == np.fmax.reduce(values))
    counts = pd.Series(values[is_number & is_end]).value_counts()
    extremes = counts[counts > 1].index[:MISSING_TRIED]
    for value in dict.fromkeys([0.0, *extremes]):
        if (blanks := is_number & (values == value)).any():
            why = ", as it is for a model trained on a sparse matrix" if value == 0 else ""
            if_so, remedy = (
                f"{value:.12g} is a missing value{why}",
                f"{SET_MISSING} to {value:.12g}.",
            )
            blanked = np.where(blanks, np.nan, values)
            yield Alternative(if_so, remedy, sample.predict(blanked), blanked)
    if (gaps := is_number & np.isnan(values)).any():
        remedy = "If it was trained so, fill the gaps with 0, and give no sparse matrix."
        filled = np.where(gaps, 0.0, values)
        yield Alternative("missing values are 0", remedy, sample.predict(filled), filled)


def _readings_of_categories(booster: Booster, sample: Sample) -> Iterator[Alternative]:
    """Yields readings in which a column's numbers name categories, and are not their codes."""
    recoded, columns = {}, sample.model.encoder.columns
    for at, codes in booster.bare_codes.items():
        cells = sample.features.iloc[:, at]
        # Ordered categories are split as numbers, of which only the range is known.
        is_ordered = columns[at].kind == "number" and cells.nunique() == codes[-1] + 1
        if isinstance(columns[at], Codes) or is_ordered:
            coded = columns[at].encode(cells.rank(method="dense") - 1)
            if not np.array_equal(coded, sample.values[:, at], equal_nan=True):
                recoded[at] = coded
    for group in dict.fromkeys(each for at in recoded for each in ((at,), tuple(recoded))):
        values = sample.values.copy()
        values[:, group] = np.transpose([recoded[at] for at in group])
        names = some_texts([columns[at].name for at in group])
        if_so = f"the numbers in {names} name categories, and are not their codes"
        yield Alternative(if_so, GIVE_CODES, sample.predict(values), values)


def _readings_of_link(sample: Sample) -> Iterator[Alternative]:
    """Yields readings in which the model's outputs are logarithms or log-odds."""
    if not isinstance(sample.model.link, Scale) or sample.y.min() < 0 or sample.is_unfinished:
        return
    yield Alternative(
        "its predictions are logarithms, as when it was trained on a logarithm",
        f"{SET_LOSS} to poisson or gamma, or give the target as in training.",
        bounded_exp(sample.predicted),
    )
    if sample.y.max() <= 1:
        if_so = "its predictions are log-odds, as under a custom objective"
        yield Alternative(if_so, f"{SET_LOSS} to log_loss.", probabilities(sample.predicted))


def _readings_of_base_margin(
    booster: Booster, sample: Sample, spare: pd.DataFrame
) -> Iterator[Alternative]:
    """Yields readings in which an unused column, or its logarithm, is the base margin."""
    if booster.order.shape[2] > 1 or spare.empty or sample.is_unfinished:
        return
    model = sample.model
    trees = model.trees.scores(model.binning.columns(sample.values), np.zeros(len(sample.y)))
    start = replace(booster.start_for(model.link, 1), features=np.zeros(1, np.int64))
    for name, cells in spare.items():
        numbers = Column(str(name)).encode(cells) if is_numbers(cells) else np.array([np.nan])
        with np.errstate(all="ignore"):
            margins = {str(name): numbers, f"log({name})": np.log(numbers)}
        for text, margin in margins.items():
            if np.isfinite(margin).all():
                predicted = model.link.prediction(trees + start.scores(margin[:, None]))
                if_so = f"it starts from {quoted(text)}, as a base margin or init_score"
                yield Alternative(if_so, f"{SET_BASE_MARGIN} to that.", predicted)


def _class_order(booster: Booster, sample: Sample, is_stated: bool) -> str:
    """Returns a message if the model's class numbers may stand for other labels than assumed.

    A stated order stands unless the rows refute it. A guessed one must be borne out.
    """
    classes = sample.model.settings.task.classes
    if not classes or classes == booster.classes:
        return ""
    present = np.unique(sample.y).astype(int)
    probability = [of_each_class(sample.predicted)[:, sample.y == label] for label in present]
    are_numbers = classes == tuple(range(len(classes)))
    is_guess = not (is_stated or (are_numbers and len(present) == len(classes)))
    opening = "The model knows its classes only by number, and"
    remedy = f"{SET_CLASSES} to all {len(classes)} labels, class 0's first."

    open_to = np.arange(len(classes)) if is_guess else present
    means = [of_label[open_to].mean(axis=1) for of_label in probability]
    best = open_to[linear_sum_assignment(means, maximize=True)[1]]
    if (best != present).any() and (
        is_guess or _lead_in_standard_errors(probability, best, present) > SURE
    ):
        meant = [f"its {best[at]} is {classes[present[at]]!r}" for at in np.argsort(best)]
        return f"{opening} fits these rows better if {listed(meant)}. {remedy}"
    # Of two labels, the sorted order would be the better one half the time by chance alone.
    if (
        is_guess
        and len(present) == 2
        and _lead_in_standard_errors(probability, present, present[::-1]) < LIKELY
    ):
        return f"{opening} these rows do not show which is which. {remedy}"
    return ""


def _lead_in_standard_errors(probability: list[Floats], numbers: Ints, rival: Ints) -> float:
    """Returns how much likelier the rows' labels are under one numbering than under a `rival`.

    `chances` has an array [class, row] for the rows of each label, and each label counts alike.
    """
    gaps = [
        of_label[a] - of_label[b]
        for of_label, a, b in zip(probability, numbers, rival, strict=True)
        if a != b
    ]
    deviation = np.concatenate([gap - gap.mean() for gap in gaps]).std()
    error = deviation * np.sqrt(sum(1 / len(gap) for gap in gaps))
    return float(sum(gap.mean() for gap in gaps) / max(error, 1e-12))


def _worse_than_constant(sample: Sample) -> str:
    """Returns a message if the model fits the rows far worse than a constant, or else ""."""
    model, y, predicted = sample.model, sample.y, sample.predicted
    if sample.is_unfinished:
        return ""
    if classes := model.settings.task.classes:  # Brier's score, against even chances
        misses = of_each_class(predicted) - np.equal.outer(range(len(classes)), y)
        brier = np.square(misses).sum(axis=0)
        errors = [(sample.weight * brier, sample.weight * (1 - 1 / len(classes)))]
    elif "quantile" in model.loss_after().takes:
        constant = np.full(len(y), np.quantile(y, model.settings.quantile))
        errors = [(model.loss_values(y, predicted), model.loss_values(y, constant))]
    else:  # a model of the mean may lose by one measure, and a model of the median by the other
        errors = [
            (np.abs(y - predicted), np.abs(y - np.median(y))),
            (np.square(y - predicted), np.square(y - y.mean())),
        ]
    # With a skewed target, even a model in other units is not far worse, but misses all one way.
    level = misfits(model, sample.features, y)
    if not all(
        is_below(constant, of_model, 1 if level else FAR_WORSE) for of_model, constant in errors
    ):
        return ""
    if level:
        return level[0]
    return (
        "The model fits these rows far worse than a constant would. Check that the columns and "
        "the target are those of its training, in the same order and units."
    )
