"""What suspects have in common beyond chance: a place in the table, or a way of being wrong."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtrc, xlogy

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.data.dataset import Dataset
from gbviz.data.reading.wording import quoted
from gbviz.models.encoding import Column
from gbviz.studies.suspects.labels import own
from gbviz.studies.suspects.scoring import LEAST_FACTOR, PLAIN_GAIN, THRESHOLD
from gbviz.studies.wording import number

FEWEST = 5  # suspects with one cause
LEAST_SHARE = 0.1  # of all suspects
FLUKE = 0.001  # how often chance alone may pass for a cause
LEAST_LIFT = 5  # a place's rate of suspects over the rest's; in a large table less is no chance
MOST_ENDS = 200  # tried for a range
TIGHTER = 0.9  # the spread of a factor's ratios, at most, as a share of that of its values
MOST = 0.8  # of a place's suspects must be wrong in one way for that to be said of them
NEARLY_ALL = 0.9  # of a batch that is wrong as a whole
ROW_ORDER = ""
FRACTIONS = {"÷10": "a tenth of", "÷100": "a hundredth of", "÷1,000": "a thousandth of"}


@dataclass(frozen=True, eq=False)
class Cause:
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
    logs, spread = np.log(np.where(rows, ratio, np.nan)), _spread(usual)
    middle = float(np.nanmedian(logs))
    if abs(middle) <= math.log(LEAST_FACTOR) + spread * (1 + THRESHOLD / math.sqrt(rows.sum())):
        return None
    middle = float(np.median(logs[nearer := logs / middle > 1 / 2]))
    if nearer[rows].mean() >= NEARLY_ALL:  # the rest are then its tail, unless they are far from it
        nearer |= np.abs(logs - middle) <= THRESHOLD * spread
    cause = _factor(nearer, 1, middle, 2 * spread)
    size = FRACTIONS.get(cause.label, f"{float(f'{cause.factor:.3g}'):,g} times")
    whole = "The batch" if nearer[rows].all() else "Much of the batch"
    return replace(cause, sentence=f"{whole} is about {size} what was expected. Check its unit.")


def find_causes(
    dataset: Dataset, expected: Floats, suspect: Mask, evidence: Ints, usual: Floats | None = None
) -> list[Cause]:
    """The largest first. Only the rows in `evidence` count towards one: copies prove nothing."""
    fewest = max(FEWEST, LEAST_SHARE * suspect[evidence].sum())
    if suspect[evidence].sum() < fewest:
        return []
    with np.errstate(all="ignore"):
        y, ratio = dataset.target, dataset.target / expected
    spread = _spread(ratio[evidence][~suspect[evidence]] if usual is None else usual)

    def way_among(rows: Mask) -> Cause:
        return _way(y, expected, ratio, rows, spread)

    left, causes = suspect, []
    while (place := _place(dataset, left, evidence)) and place.rows[evidence].sum() >= fewest:
        way = way_among(place.rows)
        if way.rows.sum() >= MOST * place.rows.sum():
            place = _both(place, way)
        causes.append(place)
        left = left & ~place.rows
    while (way := way_among(left)).rows[evidence].sum() >= fewest:
        if not way.factor or _stands_out(ratio[evidence] / way.factor, way.factor, spread):
            causes.append(way)
        left = left & ~way.rows
    return sorted(causes, key=lambda cause: -cause.rows.sum())


def find_class_causes(dataset: Dataset, expected: Ints, odd: Mask, evidence: Ints) -> list[Cause]:
    """`odd` says, as an array [class, row], which labels would make a row suspect.

    Only where some label would can suspects turn up, so only those rows show what chance allows.
    """
    y = dataset.target.astype(int)
    odd, causes = odd.copy(), []
    fewest = max(FEWEST, LEAST_SHARE * own(odd, y)[evidence].sum())
    while (left := own(odd, y))[evidence].sum() >= fewest:
        place = _place(dataset, left, evidence[odd[:, evidence].any(axis=0)])
        cause = place if place and place.rows[evidence].sum() >= fewest else None
        if pair := _mix_up(y[evidence], expected[evidence], odd[:, evidence], fewest):
            exposed = odd[pair[0]] & (expected == pair[1])
            given, likely = (quoted(str(dataset.classes[at])) for at in pair)
            words = f"{likely} labelled {given}", f"are labelled {given} but look like {likely}"
            way = Cause(exposed & (y == pair[0]), *words)
            if not cause or way.rows[cause.rows].mean() >= MOST:
                # Sought again within the class, or where that class lives would pass for a cause.
                place = _place(dataset, way.rows, evidence[exposed[evidence]])
                cause = _both(place, way) if place and place.rows[way.rows].mean() >= MOST else way
        if not cause:
            break
        causes.append(cause)
        odd[:, cause.rows] = False
    return sorted(causes, key=lambda cause: -cause.rows.sum())


def _spread(ratio: Floats) -> float:
    logs = np.log(ratio[ratio > 0])
    return max(weights.robust_scale(logs, weights.UNWEIGHTED), 1e-3) if len(logs) else 1e-3


def _mix_up(y: Ints, expected: Ints, odd: Mask, fewest: float) -> tuple[int, int] | None:
    """The given and the likely class that suspects share most, if not by chance."""
    count, suspect = len(odd), own(odd, y)
    hits = np.bincount((y * count + expected)[suspect], minlength=count**2)
    chances = np.concatenate([np.bincount(expected[each], minlength=count) for each in odd])
    share = chances / max(chances.sum(), 1)
    is_common = (hits >= fewest) & (hits * (1 - share) > LEAST_LIFT * (hits.sum() - hits) * share)
    is_common &= bdtrc(hits - 1, hits.sum(), share) < FLUKE / (count * (count - 1))
    return divmod(int((hits * is_common).argmax()), count) if is_common.any() else None


def _both(place: Cause, way: Cause) -> Cause:
    words = f"{place.label}, {way.label}", f"{place.phrase}, and {way.phrase}"
    return Cause(place.rows & way.rows, *words, way.factor, way.shift, place.place)


def _way(y: Floats, expected: Floats, ratio: Floats, among: Mask, spread: float) -> Cause:
    """The most rows that are 0, or off by one factor or amount, give or take the usual error."""
    ways = [Cause(among & (ratio == 0), "zero", "are 0")]
    for sign in (1, -1):
        rows = np.flatnonzero(among & (sign * ratio > 0) & np.isfinite(ratio))
        if len(rows):
            logs = np.log(sign * ratio[rows])
            ordered = np.sort(logs)
            ends = ordered.searchsorted(ordered + 4 * spread)
            first = (ends - np.arange(len(ends))).argmax()
            middle = float(np.median(ordered[first : ends[first]]))
            near = np.abs(logs - middle) <= THRESHOLD * spread
            own = rows[near]
            # Values that are off by a factor still follow their expected ones. Shifted ones don't.
            follows = logs[near].std() <= TIGHTER * np.log(np.abs(y[own])).std()
            if follows and _gain_over_a_shift(y[own], expected[own], spread) > PLAIN_GAIN:
                ways.append(_factor(np.isin(np.arange(len(y)), own), sign, middle, spread))
    if among.any():
        shift = float(np.median((y - expected)[among]))
        slack = np.minimum(THRESHOLD * spread * np.abs(expected), abs(shift) / 2)
        fitting = among & (np.abs(y - shift - expected) <= slack)
        if fitting.sum() >= NEARLY_ALL * among.sum():
            ways.append(_shift(fitting, shift))
    ways = [way for way in ways if way.factor != 1]  # which is no way of being wrong
    # A factor that is here has beaten a shift, though that may take in more rows.
    return max(ways, key=lambda way: way.rows.sum() * (MOST if way.shift else 1))


def _gain_over_a_shift(y: Floats, expected: Floats, spread: float) -> float:
    """The log likelihood ratio of one factor against one shift, for errors of the usual size."""
    logs, misses = np.log(np.abs(y / expected)), y - expected
    after_factor = (logs - np.median(logs)) / spread
    after_shift = (misses - np.median(misses)) / expected / spread
    # Student's t with four degrees of freedom, so that no single row decides.
    surprise = 5 * np.log(np.hypot(1, np.array([after_factor, after_shift]) / 2))
    # A factor also stretches the errors, and with them the density.
    return float((surprise[1] - surprise[0] - logs).sum())


def _shift(rows: Mask, shift: float) -> Cause:
    size, (sign, side) = number(abs(shift)), ("+", "above") if shift > 0 else ("−", "below")
    return Cause(rows, sign + size, f"are about {size} {side} their expected value", shift=shift)


def _factor(rows: Mask, sign: int, log: float, spread: float) -> Cause:
    """In the roundest number that the rows allow, whose expected values are a little off too."""
    slack = max(spread * (1 / 2 + 2 / math.sqrt(rows.sum())), abs(log) / 100)
    size = math.exp(abs(log))
    digits = (float(f"{size:.{count}g}") for count in (2, 3, 4))
    guesses = (10.0 ** round(math.log10(size)), *digits)
    size = next((g for g in guesses if abs(math.log(g / size)) <= slack), size)
    text = f"{'−' if sign < 0 else ''}{size:,.10g}"
    if log < 0 and size != 1:
        return Cause(rows, f"÷{text}", f"are about their expected value ÷ {text}", sign / size)
    return Cause(rows, f"×{text}", f"are about {text} times their expected value", sign * size)


def _stands_out(mended: Floats, factor: float, spread: float) -> bool:
    """Whether the rows at a factor form a hump of their own, and not the end of a tail."""
    outward = np.log(mended[mended > 0]) / spread * (1 if abs(factor) > 1 else -1)
    inner, hump, outer = np.histogram(outward, [-3, -1.5, 1.5, 7.5])[0]
    return bool(2 * max(inner, outer) < hump and bdtrc(hump - 1, hump + outer, 1 / 3) < FLUKE)


def _place(dataset: Dataset, suspect: Mask, evidence: Ints) -> Cause | None:
    """The run of rows, range or category in which suspects crowd most, if not by chance."""
    best, found = math.log((dataset.features.shape[1] + 1) / FLUKE), None
    for column, values in _columns(dataset):
        is_range = column is None or column.kind != "category"
        strength, low, high = _scan(values[evidence], suspect[evidence], is_range)
        if strength > best:
            best, rows = strength, suspect & (low <= values) & (values <= high)
            words = _words(column, low, high, dataset.lines is not None)
            found = Cause(rows, *words, place=column.name if column else ROW_ORDER)
    return found


def _columns(dataset: Dataset) -> Iterator[tuple[Column | None, Floats]]:
    for name, cells in dataset.features.items():
        column = Column.fit(str(name), cells)
        yield column, column.encode(cells)
    yield None, np.array(range(len(dataset)) if dataset.lines is None else dataset.lines, float)


def _scan(values: Floats, suspect: Mask, is_range: bool) -> tuple[float, float, float]:
    """Kulldorff's scan: the best log likelihood ratio, less the log of the tries, and its ends."""
    everyone, marked = np.sort(values), np.sort(values[suspect])
    ends = np.unique(marked[~np.isnan(marked)])
    if not len(ends):
        return 0, 0, 0
    low = high = ends
    if is_range:
        ends = ends[np.unique(np.linspace(0, len(ends) - 1, MOST_ENDS).round().astype(int))]
        low, high = (ends[at] for at in np.triu_indices(len(ends)))
    rows, hits = (a.searchsorted(high, "right") - a.searchsorted(low) for a in (everyone, marked))
    rest, other_hits = len(everyone) - rows, len(marked) - hits
    gain = _likelihood(hits, rows) + _likelihood(other_hits, rest)
    gain -= _likelihood(np.array(len(marked)), np.array(len(everyone)))
    gain[(hits * rest <= LEAST_LIFT * other_hits * rows) | (rows > rest)] = 0
    at = gain.argmax()
    return gain[at] - math.log(len(gain)), low[at], high[at]


def _likelihood(hits: Ints, rows: Ints) -> Floats:
    return np.asarray(xlogy(hits, hits) + xlogy(rows - hits, rows - hits) - xlogy(rows, rows))


def _words(column: Column | None, low: float, high: float, in_lines: bool) -> tuple[str, str]:
    if column is None:
        label = f"{'lines' if in_lines else 'rows'} {low:,.0f} to {high:,.0f}"
        return label, f"lie in {label}"
    if column.kind in ("category", "boolean"):
        value = column.categories[int(low)] if column.categories else bool(low)
        label = f"{column.name} '{value}'"
    else:
        label = f"{column.name} {' to '.join(dict.fromkeys(map(column.describe, (low, high))))}"
    return label, f"have {label}"
