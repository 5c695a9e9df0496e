"""How large a table may be."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from gbviz.errors import InputError

MEGABYTE = 2**20

# Early checks cannot yet tell rows from titles, headers and footnotes.
SPARE_LINES = 200
MOST_MODEL_BYTES = 64 * MEGABYTE


@dataclass(frozen=True)
class Limits:
    """The most bytes, rows and columns that a table may have."""

    max_bytes: int = 300 * MEGABYTE
    max_rows: int = 2_000_000
    max_columns: int = 2_000

    @classmethod
    def of(cls, given: Any) -> "Limits":
        """Returns the limits that a caller gave, as a `Limits` or a dictionary, checked."""
        chosen, known = vars(given) if isinstance(given, cls) else given, vars(cls())
        if not isinstance(chosen, Mapping) or not all(
            name in known and isinstance(most, Real) for name, most in chosen.items()
        ):
            raise InputError(f"limits must be a dictionary of numbers, such as {known}.")
        return cls(**chosen)

    def check_bytes(self, size: int, what: str = "The file") -> None:
        """Raises an error that names `what` if it has too many bytes."""
        if size > self.max_bytes:
            raise InputError(
                f"{what} is larger than the limit of {self.max_bytes / MEGABYTE:.3g} MB. "
                "Save fewer rows or columns."
            )

    def check_shape(self, rows: int = 0, columns: int = 0, what: str = "The table") -> None:
        """Raises an error that names `what` if it has too many rows or columns."""
        if rows > self.max_rows:
            raise InputError(
                f"{what} has more than the limit of {self.max_rows:,} rows. Save fewer rows."
            )
        if columns > self.max_columns:
            raise InputError(
                f"{what} has more than the limit of {self.max_columns:,} columns. "
                "Save fewer columns."
            )
