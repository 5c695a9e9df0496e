"""What a report is about: the data, where it came from, and the settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from gbviz.data.builtin import Generated
from gbviz.data.corruption import Corruption
from gbviz.data.dataset import Dataset
from gbviz.data.reading import Table
from gbviz.data.reading.wording import quoted
from gbviz.data.selection import EXCLUDED, Selection
from gbviz.export.row_names import row_names
from gbviz.models.settings import Settings
from gbviz.scenes.scene import Scene
from gbviz.studies.folds import Split
from gbviz.studies.wording import counted


@dataclass(frozen=True, eq=False)
class Subject:
    """The data and the choices that a report is about."""

    dataset: Dataset
    uncorrupted: Dataset  # before any label was corrupted or moved on purpose
    settings: Settings
    split: Split
    max_rounds: int
    corruption: Corruption  # for the sweep
    notes: tuple[str, ...]  # how the data came to be as it is
    row_names: pd.DataFrame  # by which a person finds each row
    reading: Mapping[str, Any] = field(default_factory=dict)  # a file's options for `read_table`
    is_built_in: bool = False
    spellings: Mapping[str, Any] = field(default_factory=dict)  # the class of each target cell

    @classmethod
    def of_file(
        cls,
        content: bytes,
        table: Table,
        reading: Mapping[str, Any],
        selection: Selection,
        settings: Settings,
        split: Split,
        max_rounds: int,
        corruption: Corruption | None = None,
    ) -> "Subject":
        """The subject of a report on a user's file."""
        data = selection.dataset
        excluded = [name for name, reason in selection.left_out.items() if reason == EXCLUDED]
        notes = shareable_notes(table, selection, excluded)
        names = row_names(content, table, table.lines[selection.rows], selection.left_out)
        usual = next(iter(settings.task.corruptions))
        corruption = corruption or Corruption(usual, seed=settings.random_state or 0)
        given = {name: value for name, value in reading.items() if value is not None}
        if missing := given.get("missing"):
            of_excluded = tuple(f"{name}=".casefold() for name in excluded)
            given["missing"] = [m for m in missing if not str(m).casefold().startswith(of_excluded)]
        cells = map(str, table.frame[data.target_name].astype(object).iloc[selection.rows])
        spellings = dict(zip(cells, data.labels.tolist(), strict=True)) if data.classes else {}
        choices = settings, split, max_rounds, corruption
        return cls(data, data, *choices, notes, names, reading=given, spellings=spellings)

    @classmethod
    def of_built_in(cls, scene: Scene, split: Split, max_rounds: int) -> "Subject":
        """The subject of a report on built-in data. The split's column must be a feature."""
        source, uncorrupted = scene.source, scene.built_in()
        data = scene.with_bad_labels(uncorrupted)
        notes = [source.about] if source else []
        if isinstance(source, Generated):
            notes.append(f"Generated with seed {scene.seed} and noise level {scene.noise:g}.")
        if scene.bad:
            notes.append(
                f"{scene.bad:g}% of the training rows have {scene.corruption}, on purpose."
            )
        for points, verb in ((scene.move, "Moved"), (scene.placed, "Added")):
            if points:
                notes.append(f"{verb} by hand: {counted(len(points), 'point')}.")
        choices = scene.settings(), split, max_rounds, scene.corruption
        names = pd.DataFrame({"Row": range(len(data))})
        return cls(data, uncorrupted, *choices, tuple(notes), names, is_built_in=True)

    @property
    def seed(self) -> int:
        """The settings' random seed, or 0 if they have none."""
        return self.settings.random_state or 0


def shareable_notes(table: Table, selection: Selection, excluded: Sequence[str]) -> tuple[str, ...]:
    """The notes on a file, without anything that could come from an excluded column.

    A note that quotes a line may hold such a cell, so only other columns' names stay quoted.
    """
    if not excluded:
        return (*table.notes, *selection.notes)
    names = "|".join(re.escape(quoted(str(name))) for name in table.frame if name not in excluded)

    def up_to_a_quotation(note: str) -> str:
        """The note, cut off where it quotes anything but the name of a kept column."""
        rest = re.sub(f'^(?:[^"]|{names})*', "", note)
        return f"{note.removesuffix(rest)}…" if rest else note

    def is_about_others(note: str) -> bool:
        return not any(quoted(name) in note for name in excluded)

    notes = [*map(up_to_a_quotation, filter(is_about_others, table.notes))]
    notes += filter(is_about_others, selection.notes)
    return (*notes, f"Left out {counted(len(excluded), 'column')}, as asked.")
