"""Rows to learn from. A study encodes its table once, and its folds are row numbers into that."""

from dataclasses import dataclass, field, replace

from gbviz.arrays import Floats, Ints, Mask
from gbviz.core import weights
from gbviz.core.binning import Binned, Binning
from gbviz.core.workers import Workers
from gbviz.models.encoding import Encoder, Features
from gbviz.models.settings import Settings


@dataclass(frozen=True, eq=False)
class Examples:
    """Encoded features with their labels and weights, ready to be fitted."""

    encoder: Encoder  # it knows every category of the whole table
    values: Floats  # [row, feature]
    y: Floats
    weight: Floats = field(default_factory=lambda: weights.UNWEIGHTED)
    # Shared with every copy that has only other labels.
    _binned: dict[int | None, tuple[Encoder, Binned]] = field(default_factory=dict)

    @classmethod
    def of(cls, X: Features, y: Floats, weight: Floats = weights.UNWEIGHTED) -> "Examples":
        """Encodes a table whose features, labels and weights have been checked."""
        encoder = Encoder.fit(X)
        return cls(encoder, encoder.encode(X), y, weight)

    def take(self, rows: Ints | Mask) -> "Examples":
        """Returns only these rows, which will be binned anew."""
        weight = weights.take(self.weight, rows)
        return Examples(self.encoder, self.values[rows], self.y[rows], weight)

    def labelled(self, y: Floats) -> "Examples":
        """Returns the same rows with other labels. The two share their bins."""
        return replace(self, y=y)

    def binned(self, settings: Settings) -> tuple[Encoder, Binned]:
        """Returns the encoder and the binned features for these rows alone, computed once."""
        if settings.max_bins not in self._binned:
            encoder = self.encoder.narrowed(self.values)
            values = encoder.recode(self.values, self.encoder)
            weight = self.weight if len(self.weight) else None
            binning = Binning.fit(values, settings.max_bins, encoder.categorical, weight)
            columns = binning.columns(values, Workers(settings.threads))
            self._binned[settings.max_bins] = encoder, Binned(binning, columns)
        return self._binned[settings.max_bins]
