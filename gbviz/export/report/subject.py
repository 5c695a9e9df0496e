"""What a report is about: the data, where it came from, and the settings."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from gbviz.data.builtin import BUILT_IN, Generated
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
    dataset: Dataset
    unspoiled: Dataset  # before any label was corrupted or moved on purpose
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
        data = selection.dataset
        excluded = [name for name, reason in selection.left_out.items() if reason == EXCLUDED]
        notes = (*shareable_notes(table, excluded), *selection.notes)
        names = row_names(content, table, table.lines[selection.rows], selection.left_out)
        usual = next(iter(settings.task.corruptions))
        corruption = corruption or Corruption(usual, seed=settings.random_state or 0)
        given = {name: value for name, value in reading.items() if value is not None}
        cells = map(str, table.frame[data.target_name].astype(object).iloc[selection.rows])
        spellings = dict(zip(cells, data.labels.tolist(), strict=True)) if data.classes else {}
        choices = settings, split, max_rounds, corruption
        return cls(data, data, *choices, notes, names, reading=given, spellings=spellings)

    @classmethod
    def of_built_in(cls, scene: Scene, split: Split, max_rounds: int) -> "Subject":
        """The split's column must be one of the data's features."""
        source, unspoiled = BUILT_IN[scene.data], scene.built_in()
        data = scene.spoiled(unspoiled)
        notes = [source.about]
        if isinstance(source, Generated):
            notes.append(f"Generated with seed {scene.seed} and noise level {scene.noise:g}.")
        if scene.bad:
            notes.append(
                f"{scene.bad:g}% of the training rows have {scene.corruption}, on purpose."
            )
        for points, verb in ((scene.move, "Moved"), (scene.add, "Added")):
            if points:
                notes.append(f"{verb} by hand: {counted(len(points), 'point')}.")
        choices = scene.settings(), split, max_rounds, scene.corruption
        names = pd.DataFrame({"Row": range(len(data))})
        return cls(data, unspoiled, *choices, tuple(notes), names, is_built_in=True)

    @property
    def seed(self) -> int:
        return self.settings.random_state or 0


def shareable_notes(table: Table, excluded: Sequence[str]) -> list[str]:
    """The notes on reading a file, without anything that could come from an excluded column.

    Any quotation but the name of another column might, as when a note quotes a whole line.
    """
    if not excluded:
        return list(table.notes)
    allowed = {quoted(str(name)) for name in table.frame if name not in excluded}
    notes = [note for note in table.notes if not any(quoted(name) in note for name in excluded)]

    def withheld(note: str) -> str:
        names = "|".join(map(re.escape, allowed))
        # A cell may hold quotation marks itself, so all is withheld from the first on.
        start = re.match(f'(?:[^"]|{names})*', note)
        return note if not start or start.end() == len(note) else f"{start[0]}…"

    return list(map(withheld, notes))
