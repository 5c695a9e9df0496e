"""Turning a table's columns into the numbers that trees split on."""

import reprlib
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from pandas.api import types

from gbviz.arrays import Floats, Mask
from gbviz.errors import InputError
from gbviz.models.labels import codes_of, meaning

Features: TypeAlias = pd.DataFrame | np.ndarray[Any, Any]
Kind: TypeAlias = Literal["number", "boolean", "date", "duration", "category"]

_KIND_OF_OBJECTS: dict[str, Kind] = {
    "boolean": "boolean",
    **dict.fromkeys(("integer", "floating", "mixed-integer-float", "decimal", "empty"), "number"),
    **dict.fromkeys(("date", "datetime", "datetime64", "period"), "date"),
    **dict.fromkeys(("timedelta", "timedelta64"), "duration"),
}
MAX_CATEGORIES = 50_000  # every node of a tree holds sums for each
CHEAP_CATEGORIES = 255  # so many cost no more time than a number does
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")


@dataclass(frozen=True)
class Column:
    """How one feature is turned into numbers: its kind and, for text, its categories."""

    name: str
    kind: Kind = "number"
    categories: tuple[Any, ...] = ()
    coverage: float = field(default=1.0, compare=False)  # the categories' share of its values

    @classmethod
    def fit(cls, name: str, values: "pd.Series[Any]") -> "Column":
        """Returns the column of the kind that these values have, with all their categories."""
        if types.is_complex_dtype(values):
            raise InputError(f"Column {name!r} holds complex numbers, which have no order.")
        kind = _KIND_OF_OBJECTS.get(types.infer_dtype(values), "category")
        if kind != "category":
            return cls(name, kind)
        counts = hashable(values).value_counts(sort=False)
        return cls(name, kind, tuple(sorted(counts.index[counts > 0], key=str)))

    def narrowed(self, codes: Floats) -> "Column":
        """Returns the column with only the categories that these rows can teach.

        The others then count as missing.
        """
        if self.kind != "category":
            return self
        counts = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
        is_lone = counts == 1
        # Most rows of an identifier or of free text are alone in their category.
        is_identifier = is_lone.sum() > max(CHEAP_CATEGORIES, counts.sum() / 2)
        kept = counts * ~is_lone if is_identifier else counts
        # Ties go by name, so the order of the rows changes nothing.
        commonest = np.argsort(-kept, kind="stable")[:MAX_CATEGORIES]
        labels = (self.categories[code] for code in commonest if kept[code])
        coverage = float(kept[commonest].sum() / counts.sum()) if counts.any() else 1.0
        return replace(self, categories=tuple(sorted(labels, key=str)), coverage=coverage)

    def recode(self, codes: Floats, source: "Column") -> Floats:
        """Converts the category codes of `source`, which has all of its categories, to its own."""
        code_of = {label: code for code, label in enumerate(self.categories)}
        new_codes = np.array([*(code_of.get(label, np.nan) for label in source.categories), np.nan])
        return new_codes.take(np.nan_to_num(codes, nan=-1).astype(np.int64))

    def encode(self, values: "pd.Series[Any]") -> Floats:
        """Returns the values as numbers: categories as codes, dates and durations as seconds.

        A category that `fit` never saw is missing.
        """
        if values.isna().all():
            return np.full(len(values), np.nan)
        if self.kind == "category":
            places, labels = pd.factorize(hashable(values))  # place −1 is a missing value
            return np.array([*codes_of(labels, self.categories), np.nan])[places]
        is_time = self.kind in ("date", "duration")
        try:
            if types.is_numeric_dtype(values) if is_time else values.dtype.kind in "mM":
                raise TypeError(f"it now has type {values.dtype}")
            if self.kind == "boolean" and not types.is_numeric_dtype(values):
                values = values.map(meaning, na_action="ignore")
            if types.infer_dtype(values) == "period":
                values = values.infer_objects().dt.start_time
            if self.kind == "date":
                values = (pd.to_datetime(values, utc=True) - _EPOCH).dt.total_seconds()
            elif self.kind == "duration":
                values = pd.to_timedelta(values).dt.total_seconds()
            return values.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            message = f"Column {self.name!r} held {self.kind}s when the model was fitted: {error}."
            raise InputError(f"{message} Convert it as for the fit.") from None

    def unknown_categories_note(self, values: "pd.Series[Any]") -> str:
        """Returns a sentence if most of these values are unknown categories, and otherwise ""."""
        present = values.dropna()
        unknown = present[np.isnan(self.encode(present))]
        # Of a column with too many categories, the fit itself left some out.
        if len(present) - len(unknown) >= self.coverage * len(present) / 2:
            return ""
        return (
            f"In column {self.name!r}, {len(unknown):,} of {len(present):,} values are categories "
            f"that the model does not know, such as {unknown.iloc[:1].tolist()[0]!r}. They count "
            f"as missing. It knows {reprlib.repr(list(self.categories))}."
        )

    def describe(self, value: float) -> str:
        """Returns an encoded value, such as a split's threshold, as text in the column's terms."""
        if self.kind == "date" and np.isfinite(value):
            moment = pd.Timestamp(round(value), unit="s")
            return str(moment.date() if moment == moment.normalize() else moment)
        if self.kind == "duration" and np.isfinite(value):
            return str(pd.Timedelta(seconds=value))
        return f"{value:.12g}"


@dataclass(frozen=True)
class Encoder:
    """Turns a table's features into an array of numbers, with a `Column` for each."""

    columns: tuple[Column, ...]

    @classmethod
    def fit(cls, X: Features) -> "Encoder":
        """Returns the encoder for a table's columns, with all their categories."""
        if _is_numeric_array(X):
            return cls(tuple(Column(f"x{index}") for index in range(X.shape[1])))
        return cls(tuple(Column.fit(str(name), values) for name, values in pd.DataFrame(X).items()))

    @classmethod
    def commonest(cls, X: Features) -> "Encoder":
        """Returns the encoder for a table, with only the categories that a fit would use."""
        return (whole := cls.fit(X)).narrowed(whole.encode(X))

    @property
    def categorical(self) -> Mask:
        """Which features are categories."""
        return np.array([column.kind == "category" for column in self.columns])

    def encode(self, X: Features) -> Floats:
        """Returns a table as an array [row, feature] of numbers, with NaN where one is missing."""
        if X.shape[1] != len(self.columns):
            raise InputError(f"The model has {len(self.columns)} features, and X {X.shape[1]}.")
        if all(column.kind == "number" for column in self.columns):
            # No copy, which a large table could not afford.
            if _is_numeric_array(X):
                return np.asarray(X)
            if isinstance(X, pd.DataFrame) and all(map(_is_numpy_number, X.dtypes)):
                return X.to_numpy(dtype=np.result_type(*X.dtypes))
        encoded = np.empty(X.shape, order="F")
        for index, (_, values) in enumerate(pd.DataFrame(X).items()):
            encoded[:, index] = self.columns[index].encode(values)
        return encoded

    def doubts(self, X: Features) -> list[str]:
        """Returns warnings on new rows whose columns are reordered, or categories unknown."""
        if not (isinstance(X, pd.DataFrame) or self.categorical.any()):
            return []
        table, fitted_names = pd.DataFrame(X), [column.name for column in self.columns]
        # scikit-learn checks the columns' names only if they are text.
        names = [str(name) for name in table.columns]
        if (
            isinstance(X, pd.DataFrame)
            and names != fitted_names
            and sorted(names) == sorted(fitted_names)
        ):
            return ["X has the columns of the fit in another order. They are taken by position."]
        places = np.flatnonzero(self.categorical).tolist()
        return [
            text
            for at in places
            if (text := self.columns[at].unknown_categories_note(table.iloc[:, at]))
        ]

    def narrowed(self, encoded: Floats) -> "Encoder":
        """Returns the encoder with only the categories that these encoded rows can teach."""
        return Encoder(tuple(map(Column.narrowed, self.columns, encoded.T)))

    def recode(self, encoded: Floats, source: "Encoder") -> Floats:
        """Converts values that `source` encoded to what this encoder would have given."""
        recoded = encoded if self == source else encoded.copy()
        for column, source_column, values in zip(
            self.columns, source.columns, recoded.T, strict=True
        ):
            if column != source_column:
                values[:] = column.recode(values, source_column)
        return recoded


def hashable(values: "pd.Series[Any]") -> "pd.Series[Any]":
    """Returns the values with lists and other unhashable cells replaced by their text."""
    if values.dtype.type not in (np.object_, list, dict) or types.infer_dtype(values) == "string":
        return values
    cells = [cell if types.is_hashable(cell) else str(cell) for cell in values]
    return pd.Series(cells, values.index, dtype=object)


def _is_numeric_array(X: Features) -> bool:
    return isinstance(X, np.ndarray) and _is_numpy_number(X.dtype)


def _is_numpy_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"
