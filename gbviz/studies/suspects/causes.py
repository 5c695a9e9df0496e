"""What suspects have in common beyond chance: a place in the table, or a way of being wrong."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, xlogy

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.data.dataset import Dataset
from gbviz.data.reading.wording import quoted
from gbviz.models.encoding import Column
from gbviz.studies.suspects.label_scores import at_label
from gbviz.studies.suspects.scoring import LEAST_FACTOR, STRONG_EVIDENCE, THRESHOLD
from gbviz.studies.wording import number

FEWEST = 5  # suspects with one cause; fewer are as quickly checked one by one
LEAST_SHARE = 0.1  # of all suspects, so that there are ten causes at most
SIGNIFICANCE = 0.001  # how often chance alone may pass for a cause
LEAST_LIFT = 5  # a place's rate of suspects over the rest's; in a large table less is no chance
MOST_ENDS = 200  # tried for a range, which makes 20,000 ranges
TIGHTER = 0.9  # the scatter of a factor's ratios, at most, as a share of that of its values
MOST = 0.8  # of a place's suspects must be wrong in one way for that to be said of them
NEARLY_ALL = 0.9  # of a batch that is wrong as a whole; some of its rows are odd for other reasons
LEAST_SCALE = 1e-3  # of the log ratios, which a perfect fit would make 0
FACTOR_WINDOW = 4  # scales; two on each side of a factor hold 95% of its rows
# In scales from a factor, away from 1: a shoulder, the hump, and a stretch twice as wide beyond.
HUMP_EDGES = -3, -1.5, 1.5, 7.5
ROW_ORDER = ""
FRACTIONS = {"÷10": "a tenth of", "÷100": "a hundredth of", "÷1,000": "a thousandth of"}


@dataclass(frozen=True, eq=False)
class Cause:
    """Something that several suspects have in common, with the words for it."""

    rows: Mask
    label: str
    phrase: str  # what the rows are or have
    factor: float = 0.0  # observed over true values, where they share one
    shift: float = 0.0  # observed less true values, likewise
    place: str | None = None  # the feature in which they crowd, or ROW_ORDER
    sentence: str = ""  # if it is not said as a count of suspects


def batch_cause(ratio: Floats, usual: Floats) -> Cause | None:
    """The factor by which most of a batch is off, if that is beyond drift and chance."""
    if (rows := ratio > 0).sum() < FEWEST:
        return None
    logs, scale = np.log(np.where(rows, ratio, np.nan)), _log_ratio_scale(usual)
    middle = float(np.nanmedian(logs))
    if abs(middle) <= math.log(LEAST_FACTOR) + scale * (1 + THRESHOLD / math.sqrt(rows.sum())):
        return None
    middle = float(np.median(logs[nearer := logs / middle > 1 / 2]))
    if nearer[rows].mean() >= NEARLY_ALL:  # the rest are then its tail, unless they are far from it
        nearer |= np.abs(logs - middle) <= THRESHOLD * scale
    cause = _factor_cause(nearer, 1, middle, 2 * scale)
    size = FRACTIONS.get(cause.label, f"{float(f'{cause.factor:.3g}'):,g} times")
    whole = "The batch" if nearer[rows].all() else "Much of the batch"
    return replace(cause, sentence=f"{whole} is about {size} what was expected. Check its unit.")


def find_causes(
    dataset: Dataset, expected: Floats, suspect: Mask, evidence: Ints, usual: Floats | None = None
) -> list[Cause]:
    """The places, factors and shifts that suspect amounts share, the largest first.

    Only the rows in `evidence` count towards one: copies prove nothing.
    """
    fewest = max(FEWEST, LEAST_SHARE * suspect[evidence].sum())
    if suspect[evidence].sum() < fewest:
        return []
    with np.errstate(all="ignore"):
        y, ratio = dataset.target, dataset.target / expected
    scale = _log_ratio_scale(ratio[evidence][~suspect[evidence]] if usual is None else usual)

    def shared_error_among(rows: Mask) -> Cause:
        return _shared_error(y, expected, ratio, rows, scale)

    unexplained, causes = suspect, []
    while (place := _crowded_place(dataset, unexplained, evidence)) and place.rows[
        evidence
    ].sum() >= fewest:
        error = shared_error_among(place.rows)
        if error.rows.sum() >= MOST * place.rows.sum():
            place = _combined(place, error)
        causes.append(place)
        unexplained = unexplained & ~place.rows
    while (error := shared_error_among(unexplained)).rows[evidence].sum() >= fewest:
        if not error.factor or _stands_out(ratio[evidence] / error.factor, error.factor, scale):
            causes.append(error)
        unexplained = unexplained & ~error.rows
    return sorted(causes, key=lambda cause: -cause.rows.sum())


def find_class_causes(
    dataset: Dataset, expected: Ints, would_be_suspect: Mask, evidence: Ints
) -> list[Cause]:
    """The places and pairs of confused classes that suspect labels share, the largest first.

    `would_be_suspect` says, as an array [class, row], which labels would make a row suspect.
    Only where some label would can suspects turn up, so only those rows show what chance allows.
    """
    y = dataset.target.astype(int)
    would_be_suspect, causes = would_be_suspect.copy(), []
    fewest = max(FEWEST, LEAST_SHARE * at_label(would_be_suspect, y)[evidence].sum())
    while (unexplained := at_label(would_be_suspect, y))[evidence].sum() >= fewest:
        place = _crowded_place(
            dataset, unexplained, evidence[would_be_suspect[:, evidence].any(axis=0)]
        )
        cause = place if place and place.rows[evidence].sum() >= fewest else None
        if pair := _confused_pair(
            y[evidence], expected[evidence], would_be_suspect[:, evidence], fewest
        ):
            exposed = would_be_suspect[pair[0]] & (expected == pair[1])
            given, likely = (quoted(str(dataset.classes[at])) for at in pair)
            words = f"{likely} labelled {given}", f"are labelled {given} but look like {likely}"
            error = Cause(exposed & (y == pair[0]), *words)
            if not cause or error.rows[cause.rows].mean() >= MOST:
                # Sought again within the class, or where that class lives would pass for a cause.
                place = _crowded_place(dataset, error.rows, evidence[exposed[evidence]])
                cause = (
                    _combined(place, error)
                    if place and place.rows[error.rows].mean() >= MOST
                    else error
                )
        if not cause:
            break
        causes.append(cause)
        would_be_suspect[:, cause.rows] = False
    return sorted(causes, key=lambda cause: -cause.rows.sum())


def _log_ratio_scale(ratio: Floats) -> float:
    """The robust standard deviation of log(observed / expected)."""
    logs = np.log(ratio[ratio > 0])
    return (
        max(weights.robust_scale(logs, weights.UNWEIGHTED), LEAST_SCALE)
        if len(logs)
        else LEAST_SCALE
    )


def _confused_pair(
    y: Ints, expected: Ints, would_be_suspect: Mask, fewest: float
) -> tuple[int, int] | None:
    """The given and the likely class that suspects share most, if not by chance."""
    count, suspect = len(would_be_suspect), at_label(would_be_suspect, y)
    hits = np.bincount((y * count + expected)[suspect], minlength=count**2)
    chances = np.concatenate(
        [np.bincount(expected[each], minlength=count) for each in would_be_suspect]
    )
    share = chances / max(chances.sum(), 1)
    is_common = (hits >= fewest) & (hits * (1 - share) > LEAST_LIFT * (hits.sum() - hits) * share)
    is_common &= bdtrc(hits - 1, hits.sum(), share) < SIGNIFICANCE / (count * (count - 1))
    return divmod(int((hits * is_common).argmax()), count) if is_common.any() else None


def _combined(place: Cause, error: Cause) -> Cause:
    """The cause of the rows that both lie in this place and share this error."""
    words = f"{place.label}, {error.label}", f"{place.phrase}, and {error.phrase}"
    return Cause(place.rows & error.rows, *words, error.factor, error.shift, place.place)


def _shared_error(y: Floats, expected: Floats, ratio: Floats, among: Mask, scale: float) -> Cause:
    """The largest group among these rows that is 0, or off by one factor or by one amount."""
    errors = [Cause(among & (ratio == 0), "zero", "are 0")]
    for sign in (1, -1):
        rows = np.flatnonzero(among & (sign * ratio > 0) & np.isfinite(ratio))
        if len(rows):
            logs = np.log(sign * ratio[rows])
            ordered = np.sort(logs)
            ends = ordered.searchsorted(ordered + FACTOR_WINDOW * scale)
            first = (ends - np.arange(len(ends))).argmax()
            middle = float(np.median(ordered[first : ends[first]]))
            near = np.abs(logs - middle) <= THRESHOLD * scale
            near_rows = rows[near]
            # Values that are off by a factor still follow their expected ones. Shifted ones don't.
            follows = logs[near].std() <= TIGHTER * np.log(np.abs(y[near_rows])).std()
            if (
                follows
                and _evidence_for_a_factor(y[near_rows], expected[near_rows], scale)
                > STRONG_EVIDENCE
            ):
                errors.append(
                    _factor_cause(np.isin(np.arange(len(y)), near_rows), sign, middle, scale)
                )
    if among.any():
        shift = float(np.median((y - expected)[among]))
        slack = np.minimum(THRESHOLD * scale * np.abs(expected), abs(shift) / 2)
        fitting = among & (np.abs(y - shift - expected) <= slack)
        if fitting.sum() >= NEARLY_ALL * among.sum():
            errors.append(_shift_cause(fitting, shift))
    errors = [error for error in errors if error.factor != 1]  # which is no way of being wrong
    # A factor that is here has beaten a shift, though that may take in more rows.
    return max(errors, key=lambda error: error.rows.sum() * (MOST if error.shift else 1))


def _evidence_for_a_factor(y: Floats, expected: Floats, scale: float) -> float:
    """The log likelihood ratio of one factor against one shift, for errors of the usual size."""
    logs, misses = np.log(np.abs(y / expected)), y - expected
    after_factor = (logs - np.median(logs)) / scale
    after_shift = (misses - np.median(misses)) / expected / scale
    # Student's t with four degrees of freedom, so that no single row decides.
    log_losses = 5 * np.log(np.hypot(1, np.array([after_factor, after_shift]) / 2))
    # A factor also stretches the errors, and with them the density.
    return float((log_losses[1] - log_losses[0] - logs).sum())


def _shift_cause(rows: Mask, shift: float) -> Cause:
    """The cause of rows that are all off by this amount."""
    size, (sign, side) = number(abs(shift)), ("+", "above") if shift > 0 else ("−", "below")
    return Cause(rows, sign + size, f"are about {size} {side} their expected value", shift=shift)


def _factor_cause(rows: Mask, sign: int, log: float, scale: float) -> Cause:
    """The cause of rows that are off by sign·exp(log), in the roundest number that they allow."""
    slack = max(scale * (1 / 2 + 2 / math.sqrt(rows.sum())), abs(log) / 100)
    size = math.exp(abs(log))
    digits = (float(f"{size:.{count}g}") for count in (2, 3, 4))
    guesses = (10.0 ** round(math.log10(size)), *digits)
    size = next((g for g in guesses if abs(math.log(g / size)) <= slack), size)
    text = f"{'−' if sign < 0 else ''}{size:,.10g}"
    if log < 0 and size != 1:
        return Cause(rows, f"÷{text}", f"are about their expected value ÷ {text}", sign / size)
    return Cause(rows, f"×{text}", f"are about {text} times their expected value", sign * size)


def _stands_out(corrected: Floats, factor: float, scale: float) -> bool:
    """Whether the rows at a factor form a hump of their own, and not the end of a tail."""
    outward = np.log(corrected[corrected > 0]) / scale * (1 if abs(factor) > 1 else -1)
    inner, hump, outer = np.histogram(outward, HUMP_EDGES)[0]
    return bool(
        2 * max(inner, outer) < hump and bdtrc(hump - 1, hump + outer, 1 / 3) < SIGNIFICANCE
    )


def _crowded_place(dataset: Dataset, suspect: Mask, evidence: Ints) -> Cause | None:
    """The run of rows, range or category in which suspects crowd most, if not by chance."""
    best, found = math.log((dataset.features.shape[1] + 1) / SIGNIFICANCE), None
    for column, values in _encoded_columns(dataset):
        is_range = column is None or column.kind != "category"
        strength, low, high = _scan(values[evidence], suspect[evidence], is_range)
        if strength > best:
            best, rows = strength, suspect & (low <= values) & (values <= high)
            words = _place_words(column, low, high, dataset.lines is not None)
            found = Cause(rows, *words, place=column.name if column else ROW_ORDER)
    return found


def _encoded_columns(dataset: Dataset) -> Iterator[tuple[Column | None, Floats]]:
    """Each feature with its values as numbers, and last None with the rows' positions."""
    for name, cells in dataset.features.items():
        column = Column.fit(str(name), cells)
        yield column, column.encode(cells)
    yield None, np.array(range(len(dataset)) if dataset.lines is None else dataset.lines, float)


class _Cluster(NamedTuple):
    """A range of one column's values in which suspects crowd."""

    strength: float  # its log likelihood ratio, less the log of the number of ranges tried
    low: float
    high: float


def _scan(values: Floats, suspect: Mask, is_range: bool) -> _Cluster:
    """The range or category in which suspects crowd most, by Kulldorff's scan statistic."""
    everyone, marked = np.sort(values), np.sort(values[suspect])
    ends = np.unique(marked[~np.isnan(marked)])
    if not len(ends):
        return _Cluster(0, 0, 0)
    low = high = ends
    if is_range:
        ends = ends[np.unique(np.linspace(0, len(ends) - 1, MOST_ENDS).round().astype(int))]
        low, high = (ends[at] for at in np.triu_indices(len(ends)))
    rows, hits = (a.searchsorted(high, "right") - a.searchsorted(low) for a in (everyone, marked))
    rest, other_hits = len(everyone) - rows, len(marked) - hits
    log_ratio = _binomial_log_likelihood(hits, rows) + _binomial_log_likelihood(other_hits, rest)
    log_ratio -= _binomial_log_likelihood(np.array(len(marked)), np.array(len(everyone)))
    log_ratio[(hits * rest <= LEAST_LIFT * other_hits * rows) | (rows > rest)] = 0
    at = log_ratio.argmax()
    return _Cluster(log_ratio[at] - math.log(len(log_ratio)), low[at], high[at])


def _binomial_log_likelihood(hits: Ints, rows: Ints) -> Floats:
    """The log likelihood of so many hits in so many rows, at the rate hits / rows."""
    return np.asarray(xlogy(hits, hits) + xlogy(rows - hits, rows - hits) - xlogy(rows, rows))


def _place_words(column: Column | None, low: float, high: float, in_lines: bool) -> tuple[str, str]:
    """The label of a place in the table, and the phrase that follows "These suspects"."""
    if column is None:
        label = f"{'lines' if in_lines else 'rows'} {low:,.0f} to {high:,.0f}"
        return label, f"lie in {label}"
    if column.kind in ("category", "boolean"):
        value = column.categories[int(low)] if column.categories else bool(low)
        label = f"{column.name} '{value}'"
    else:
        label = f"{column.name} {' to '.join(dict.fromkeys(map(column.describe, (low, high))))}"
    return label, f"have {label}"
