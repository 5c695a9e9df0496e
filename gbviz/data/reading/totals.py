"""Finds the rows that sum up others, by their numbers. They would pass for gross outliers."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from gbviz.arrays import Ints, Mask
from gbviz.data.reading.spelling import STATISTIC, TOTAL
from gbviz.data.reading.wording import some_lines

# Excel calls its subtotals "North Total", "North Average" and so on.
_LABEL = rf"(?:.+ )?{TOTAL}:?|{TOTAL}:? .+|(?:.+ )?{STATISTIC}"
_AROUND_GROUP = re.compile(rf"^{TOTAL}:? (?:for )?|(?: -)? (?:{TOTAL}|{STATISTIC}):?$")
_TOLERANCE = 1e-3  # a sum of rounded cells differs a little from the rounded sum
_MANY_TERMS = 8  # a cell hardly ever equals the sum of so many others by chance
_RARELY_BLANK = 0.1  # in a column with fewer gaps than this share, a blank marks a row as unusual


@dataclass(frozen=True)
class _Matches:
    """How many of a row's numbers are sums or averages of a block: arrays [block, row]."""

    sums: Ints
    large_sums: Ints  # of many terms and far above each, so not by chance
    averages: Ints
    others: Ints


def find_totals(frame: pd.DataFrame, lines: Ints, notes: list[str]) -> Mask:
    """Marks the rows that sum up others, among those labelled so, unlabelled, or last."""
    texts = [frame[name] for name in frame if frame[name].dtype.kind == "O"]
    labelled = [_matching(labels, _LABEL) for labels in texts]
    are_totals, are_doubtful = np.zeros((2, len(frame)), dtype=bool)
    is_data = ~np.any([are_totals, *labelled], axis=0)
    for labels, is_labelled in zip(texts, labelled, strict=True):
        if is_labelled.any() and is_data.any():
            rows = np.flatnonzero(is_labelled)
            are_totals[rows] |= _labelled_totals(frame, labels, rows, is_data)
            are_doubtful[rows] |= _matching(labels.iloc[rows], rf"(?:.+ )?{TOTAL}:?")

    is_unlabelled = ~are_totals & np.all([labels.isna() for labels in texts], axis=0)
    if texts and 0 < is_unlabelled.mean() <= 0.5:
        rows = np.flatnonzero(is_unlabelled)
        fits = _unlabelled_totals(frame, rows, ~are_totals & ~is_unlabelled)
        are_totals[rows] = fits & (fits.mean() >= 0.5)

    if len(rest := np.flatnonzero(~are_totals)) > 1:
        is_above = ~are_totals & (np.arange(len(frame)) < rest[-1])
        are_totals[rest[-1:]] = _unlabelled_totals(frame, rest[-1:], is_above)

    if are_totals.any():
        notes.append(f"Left out the totals of other rows on {some_lines(lines[are_totals])}.")
    if len(kept := lines[are_doubtful & ~are_totals]):
        notes.append(
            f"Kept {some_lines(kept)}, labelled as a total but not the sum of the rows nearby. "
            "Remove from the file any row that is not data."
        )
    return are_totals


def _labelled_totals(frame: pd.DataFrame, labels: pd.Series, rows: Ints, is_data: Mask) -> Mask:
    """Returns which of these rows, labelled like "Total", do sum up rows near them."""
    found = _compare(frame, rows, is_data, fewest_terms=2)
    has_blanks, names_group = _has_blanks(frame, rows, is_data), _names_group(labels, rows)
    adds_up = (found.sums > 0) & (found.sums + found.averages >= found.others)
    is_single = ~labels.iloc[rows].duplicated(keep=False).to_numpy()
    stands_out = has_blanks | (is_single & (names_group | (found.averages > 1)))
    fits = (adds_up | (stands_out & (found.others == 0))).any(axis=0) | (names_group & has_blanks)
    # The rows of a category, such as a product called "Total", fit only now and then.
    share = pd.Series(fits).groupby(labels.iloc[rows].to_numpy()).transform("mean")
    return np.asarray(share > 0.5)


def _unlabelled_totals(frame: pd.DataFrame, rows: Ints, is_data: Mask) -> Mask:
    """Returns which of these rows sum up others too exactly for it to be chance."""
    found = _compare(frame, rows, is_data, fewest_terms=3)
    # One small sum may be chance, unless the rest of the row is averages or blank.
    is_supported = (found.others == 0) & ((found.averages > 0) | _has_blanks(frame, rows, is_data))
    fits = (found.sums > np.maximum(1, found.others)) | ((found.sums > 0) & is_supported)
    return np.asarray((fits | (found.large_sums > 0)).any(axis=0))


def _compare(frame: pd.DataFrame, rows: Ints, is_data: Mask, fewest_terms: int) -> _Matches:
    """Compares each row's numbers with the sums and averages of the blocks that it may sum up."""
    starts, stops = _blocks(rows, is_data)
    edges = np.union1d(starts, stops)

    def block_sums(terms: np.ndarray) -> np.ndarray:
        """Returns the sum of the terms in each block, as an array [block, row]."""
        running = np.append(0, np.add.reduceat(terms, edges[:-1], dtype=float).cumsum())
        return np.asarray(running[edges.searchsorted(stops)] - running[edges.searchsorted(starts)])

    sums, large_sums, averages, others = np.zeros((4, *starts.shape), dtype=int)
    for name in frame.select_dtypes("number"):
        column = frame[name].to_numpy(dtype=float)
        is_term, values = is_data & np.isfinite(column), column[rows]
        terms = np.where(is_term, column, 0)
        with np.errstate(all="ignore"):
            total, count = block_sums(terms), block_sums(is_term)
            is_sum = np.isclose(total, values, _TOLERANCE, 0) & (values != 0) & np.isfinite(values)
            if is_sum.any():
                is_sum &= block_sums(terms != 0) >= fewest_terms
                large_sums += (
                    is_sum & (count >= _MANY_TERMS) & (np.abs(values) > 2 * np.abs(terms).max())
                )
            is_average = np.isclose(total / count, values, _TOLERANCE, 0)
            for decimals in range(3):
                is_average |= np.round(total / count, decimals) == values
        sums += is_sum
        averages += is_average & ~is_sum
        others += ~(is_sum | is_average | np.isnan(values))
    return _Matches(sums, large_sums, averages, others)


def _blocks(rows: Ints, is_data: Mask) -> tuple[Ints, Ints]:
    """Returns the starts and stops, [block, row], of the stretches that a row may sum up."""
    end = len(is_data)
    group_starts = np.append(0, np.flatnonzero(is_data[1:] & ~is_data[:-1]) + 1)
    group_above = group_starts[group_starts.searchsorted(rows, side="right") - 1], rows
    since_previous = np.append(0, rows[:-1]), rows
    until_next = rows, np.append(rows[1:], end)
    whole_table = np.zeros_like(rows), np.full_like(rows, end)
    starts, stops = zip(group_above, since_previous, until_next, whole_table, strict=True)
    return np.array(starts), np.array(stops)


def _has_blanks(frame: pd.DataFrame, rows: Ints, is_data: Mask) -> Mask:
    """Whether each row leaves a column empty that the data hardly ever do."""
    has_blanks = np.zeros(len(rows), dtype=bool)
    for name, are_empty in frame.iloc[rows].isna().items():
        if are_empty.any() and frame[name].isna()[is_data].mean() < _RARELY_BLANK:
            has_blanks |= are_empty.to_numpy()
    return has_blanks


def _names_group(labels: pd.Series, rows: Ints) -> Mask:
    """Whether each label is like "North Total" next to "North"."""
    label_of_row, above, below = (labels.shift(step).iloc[rows].to_numpy() for step in (0, 1, -1))
    groups = np.array([_AROUND_GROUP.sub("", label) for label in label_of_row], dtype=object)
    return np.asarray((groups != label_of_row) & ((groups == above) | (groups == below)))


def _matching(labels: pd.Series, pattern: str) -> Mask:
    """Returns which labels match the whole of a regular expression."""
    codes, distinct = pd.factorize(labels, use_na_sentinel=False)
    return np.asarray(distinct.str.fullmatch(f"(?:{pattern})"), dtype=bool)[codes]
