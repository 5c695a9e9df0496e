"""Finding features that give the target away."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gbviz.arrays import Floats, Ints, Mask
from gbviz.data.dataset import SAMPLE_STREAM, Dataset
from gbviz.data.phrases import listed
from gbviz.models.encoding import Encoder
from gbviz.models.tasks import Classification, Regression, task_for

SAMPLE_ROWS = 1_000  # an exact relation shows as plainly in these as in all rows
FEWEST_ROWS = 20  # with fewer, a feature can match the target by chance
LEAST_COVERAGE = 1 / 4  # of the rows; a feature that is known for fewer gives little away
MOST_MISSING = 0.5  # of a column that may be a term of a sum; its gaps are filled with the median
TRUSTED = 0.9  # of the rows; a leak stays a leak when some labels are bad
ALMOST_EXACT = 0.02  # the error that is left, as a share of a constant's; rounding leaves less
MOST_TERMS = 4  # a sum of more columns is a good linear model, and no leak
SEARCH_STEPS = 8  # more than MOST_TERMS, since the first picks may turn out to be stand-ins
ROWS_PER_TERM = 5  # with fewer, least squares fits anything
TRIMMINGS = 4  # refits on the best-fitted rows, each of which sheds more of the bad labels
NEIGHBOURS = 3  # on each side in a running median, which so survives three bad labels in a row
MOST_NAMED = 5  # single features; more notes would bury the verdict


def find_leaks(dataset: Dataset) -> tuple[str, ...]:
    """A sentence for each feature, or sum or product of a few, that reproduces the target."""
    if len(dataset) > SAMPLE_ROWS:
        rng = np.random.default_rng([SAMPLE_STREAM, 0])
        dataset = dataset.take(rng.choice(len(dataset), SAMPLE_ROWS, replace=False))
    if len(dataset) < FEWEST_ROWS or not dataset.features.shape[1]:
        return ()
    encoder = Encoder.commonest(dataset.features)
    X, y = encoder.encode(dataset.features).astype(float), dataset.target
    X[~np.isfinite(X)] = np.nan

    leaks = _SEARCHES[task_for(dataset.classes).name](X, y, encoder.categorical)
    return tuple(
        _sentence([encoder.columns[index].name for index in leak], dataset.target_name)
        for leak in leaks
    )


def _amount_leaks(X: Floats, y: Floats, is_category: Mask) -> list[list[int]]:
    """The columns that reproduce an amount alone, and then a few whose sum or product does."""
    alone = np.array([_fixes_amount(x, y, text) for x, text in zip(X.T, is_category, strict=True)])
    leaks = [[int(index)] for index in np.flatnonzero(alone)[:MOST_NAMED]]
    others = np.flatnonzero(~alone & ~is_category & (np.isnan(X).mean(axis=0) < MOST_MISSING))
    if terms := _sum_terms(X[:, others], y) or _product_terms(X[:, others], y):
        leaks.append(others[terms].tolist())
    return leaks


def _class_leaks(X: Floats, y: Floats, is_category: Mask) -> list[list[int]]:
    """The columns that each give the class away."""
    alone = [_fixes_class(x, y, text) for x, text in zip(X.T, is_category, strict=True)]
    return [[int(index)] for index in np.flatnonzero(alone)[:MOST_NAMED]]


_SEARCHES = {Regression.name: _amount_leaks, Classification.name: _class_leaks}


def _fixes_amount(x: Floats, y: Floats, is_category: bool) -> bool:
    """Whether the target is one value for each category, or a monotone function of a number."""
    known = ~np.isnan(x)
    if known.sum() < max(FEWEST_ROWS, LEAST_COVERAGE * len(x)):
        return False
    order = np.argsort(x[known], kind="stable")
    x, y = x[known][order], y[known][order]
    if is_category:
        # Another row of the category predicts each row, or a row id would pass.
        paired = np.diff(x) == 0
        enough = paired.sum() >= max(FEWEST_ROWS, LEAST_COVERAGE * len(x))
        return bool(enough) and _is_exact(np.diff(y)[paired], y[1:][paired])
    # A running median removes bad labels and leaves a monotone sequence as it is. Sorting it
    # then changes nothing either, but ruins any other. Equal features must give equal values.
    windows = sliding_window_view(np.pad(y, NEIGHBOURS, "edge"), 2 * NEIGHBOURS + 1)
    rising = np.sort(np.median(windows, axis=1))
    middle_of_ties = (x.searchsorted(x, "left") + x.searchsorted(x, "right")) // 2
    return any(_is_exact(y - curve[middle_of_ties], y) for curve in (rising, rising[::-1]))


def _fixes_class(x: Floats, y: Floats, is_category: bool) -> bool:
    """Whether each category, or stretch of numbers, has one class. Missing is a value too.

    All rows count: a feature that is right for nine in ten is merely a good one.
    """
    # Ties go in random order, since a file may be sorted by class.
    order = np.lexsort((np.random.default_rng(SAMPLE_STREAM).random(len(x)), x))
    x, y = np.nan_to_num(x[order], nan=-1), y[order]
    paired = (x[1:] == x[:-1]) | (not is_category)
    counts = np.bincount(y[1:][paired].astype(int), minlength=1)
    others = paired.sum() - counts.max()
    if others < FEWEST_ROWS / 2 or paired.sum() < LEAST_COVERAGE * len(x):
        return False
    changes = np.count_nonzero(np.diff(y)[paired]) - (0 if is_category else len(counts))
    return bool(changes < 2 * ALMOST_EXACT * others)  # a stray row makes two


def _product_terms(X: Floats, y: Floats) -> list[int]:
    """The few columns of which the target is a product or ratio, found as a sum of logarithms."""
    rows = y > 0
    positive = np.flatnonzero((X[rows] > 0).sum(axis=0) >= TRUSTED * len(y))
    if not len(positive):
        return []
    factors = X[rows][:, positive]
    terms = _sum_terms(np.log(np.where(factors > 0, factors, np.nan)), np.log(y[rows]))
    return [int(positive[term]) for term in terms]


def _sum_terms(X: Floats, y: Floats) -> list[int]:
    """The few columns of which the target is a weighted sum, by forward selection."""
    if not X.shape[1]:
        return []
    X, y = _standardised(X), _standardised(y)
    trusted = _best_fitted_rows(y)
    terms: list[int] = []
    for _ in range(min(SEARCH_STEPS, X.shape[1], len(y) // ROWS_PER_TERM)):
        terms.append(_most_helpful(X[trusted], y[trusted], terms))
        residual, trusted = _trimmed_fit(X[:, terms], y, trusted)
        if _is_exact(residual, y):
            break
    else:
        return []
    for term in terms.copy():
        rest = [other for other in terms if other != term]
        if rest and _is_exact(_trimmed_fit(X[:, rest], y, trusted)[0], y):
            terms = rest
    return sorted(terms) if len(terms) <= MOST_TERMS else []


def _most_helpful(X: Floats, y: Floats, terms: list[int]) -> int:
    """The column whose addition to `terms` lowers the squared error most."""
    basis = np.linalg.qr(np.column_stack([np.ones(len(y)), X[:, terms]]))[0]
    new = X - basis @ (basis.T @ X)
    gains = (y @ new) ** 2 / ((new * new).sum(axis=0) + 1e-12)
    gains[terms] = -1
    return int(gains.argmax())


def _trimmed_fit(X: Floats, y: Floats, trusted: Ints) -> tuple[Floats, Ints]:
    """Least squares on the rows that it fits best: all rows' residuals, and those rows."""
    design = np.column_stack([np.ones(len(y)), X])
    for _ in range(TRIMMINGS):
        residual = y - design @ np.linalg.lstsq(design[trusted], y[trusted])[0]
        trusted = _best_fitted_rows(residual)
    return residual, trusted


def _is_exact(residual: Floats, y: Floats) -> bool:
    """Whether these residuals are next to nothing beside those of a constant."""
    deviation = np.abs(y - np.median(y))
    untied = deviation[deviation > 0]
    if len(untied) < FEWEST_ROWS / 2:
        return False
    # Where nearly all targets tie, a constant is exact on the trusted rows, so all rows count.
    rows = _best_fitted_rows(residual) if len(untied) >= len(y) / 3 else slice(None)
    # Capped, or matching one huge value would outweigh missing all the others.
    cap = np.quantile(untied, 0.75)
    error, constant_error = (
        np.minimum(np.abs(values[rows]), cap).sum() for values in (residual, deviation)
    )
    return bool(error < ALMOST_EXACT * constant_error)


def _best_fitted_rows(residual: Floats) -> Ints:
    """The positions of the TRUSTED share of the rows with the smallest residuals."""
    return np.argsort(np.abs(residual))[: int(TRUSTED * len(residual))]


def _standardised(values: Floats) -> Floats:
    """Centred on the median, which also stands in for missing values, and about 1 in size."""
    centred = np.nan_to_num(values - np.nanmedian(values, axis=0))
    usual, largest = np.quantile(np.abs(centred), [TRUSTED, 1], axis=0)
    size = np.maximum(usual, largest / 1e6)  # so that squares stay within reach of each other
    return np.asarray(centred / np.where(size > 0, size, 1))


def _sentence(names: Sequence[str], target: str) -> str:
    """The warning that these features give the target away."""
    named = listed([repr(name) for name in names])
    if len(names) > 1:
        subject, known, them = f"{named} together reproduce", "they are", "them"
    else:
        subject, known, them = f"{named} reproduces", "it is", "it"
    return (
        f"Possible leak: {subject} {target!r} almost exactly. Unless {known} known before the "
        f"target is, leave {them} out of the features."
    )
