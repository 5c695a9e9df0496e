"""Training rows, held-out rows, outliers and classes, each with its marker."""

from collections.abc import Iterator
from dataclasses import dataclass

from gbviz.arrays import Mask
from gbviz.data.dataset import Dataset
from gbviz.figures import theme
from gbviz.figures.theme import Style
from gbviz.studies.wording import class_names


@dataclass(frozen=True, eq=False)
class Group:
    """Rows that share a marker."""

    name: str
    rows: Mask
    symbol: str
    colour: str = ""  # if it is the same on every panel

    @property
    def is_outlier_group(self) -> bool:
        """Whether it shows rows that were spoiled or placed on purpose."""
        return self.symbol.startswith("diamond")

    def marker(self, colour: str = theme.DATA) -> Style:
        """Returns the group's plotly marker, in `colour` unless it has a colour everywhere."""
        count = len(self.rows)
        if self.is_outlier_group:
            return theme.outlier_dots(count) | {"symbol": self.symbol}
        return theme.dots(self.colour or colour, count, self.symbol)


def groups_of(data: Dataset) -> Iterator[Group]:
    """Yields the groups of rows that are drawn with different markers, without the empty ones."""
    groups = _class_groups(data) if data.classes else _amount_groups(data)
    return (group for group in groups if group.rows.any())


def _amount_groups(data: Dataset) -> list[Group]:
    """Groups the rows by whether they are held out, and whether they are outliers."""
    return [
        Group(data.training("rows").capitalize(), data.is_train & ~data.is_outlier, "circle"),
        Group("Held-out rows", data.is_test & ~data.is_outlier, "circle-open"),
        Group("Outliers", data.is_train & data.is_outlier, "diamond"),
        Group("Held-out outliers", data.is_test & data.is_outlier, "diamond-open"),
    ]


def _class_groups(data: Dataset) -> list[Group]:
    """Groups the rows by label. A flipped one is in the class it claims, and again an outlier."""
    training, held_out = [], []
    for k, name in enumerate(class_names(data)[: len(theme.CLASS_SYMBOLS)]):
        has_label, symbol, colour = data.target == k, theme.CLASS_SYMBOLS[k], theme.CLASS_COLOURS[k]
        training.append(Group(name, has_label & data.is_train, symbol, colour))
        held_out.append(Group("Held-out rows", has_label & data.is_test, f"{symbol}-open", colour))
    return [*training, *held_out, Group("Flipped labels", data.is_outlier, "diamond-open")]
