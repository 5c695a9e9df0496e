"""A visitor's own table, as a scene reads it. It lives in their session, and nowhere else."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar, cast
from urllib.parse import quote, unquote

from gbviz.data.reading import Table, read_table
from gbviz.data.selection import Selection, default_target, is_candidate, read_target, select
from gbviz.errors import InputError
from gbviz.scenes.limits import host_limits
from gbviz.scenes.scene import Scene

NO_TARGET = "No column holds numbers or classes to predict. Ids and constants do not count."

_Value = TypeVar("_Value")


@dataclass(eq=False)
class File:
    name: str
    content: bytes

    @cached_property
    def digest(self) -> str:
        """Too short to give anything away."""
        return hashlib.sha256(self.content).hexdigest()[:8]


@dataclass(frozen=True)
class Answers:
    """What the visitor says of a saved model's training."""

    missing: float | None = None
    base_margin: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    loss: str | None = None
    force: bool = False


@dataclass(eq=False)
class Upload(File):
    """It holds its current reading, which a table may be too large to leave to the cache."""

    model: File | None = None  # of a fitted model, which goes when its table does
    answers: Answers = field(default_factory=Answers)
    _latest: dict[str, tuple[object, Any]] = field(default_factory=dict)

    def plain_table(self, scene: Scene) -> Table:
        """Before any value is taken as missing."""
        return self._read("plain table", scene.reading | {"missing": ()})

    def table(self, scene: Scene) -> Table:
        """The parsed file, with the values that the visitor declared missing made blank."""
        if missing := tuple(self.missing_values(scene).values()):
            return self._read("table", scene.reading | {"missing": missing})
        return self.plain_table(scene)

    def reading(self, scene: Scene) -> dict[str, Any]:
        """The arguments with which `read_table` gives this table."""
        return scene.reading | {"missing": list(self.missing_values(scene).values()) or None}

    def missing_values(self, scene: Scene) -> dict[str, str]:
        """Each entry of the scene's `missing`, with its column by name, for `read_table`."""
        entries = {}
        for entry in scene.missing:
            at, _, value = entry.rpartition(":")
            if not at:
                entries[entry] = unquote(value)
            elif names := column_names(self.plain_table(scene), [int(at)]):
                entries[entry] = f"{names[0]}={unquote(value)}"
        return entries

    def missing_entry(self, scene: Scene, column: str | None, value: str) -> str:
        """The way back, since a link holds no names."""
        at = f"{self.plain_table(scene).frame.columns.get_loc(column)}:" if column else ""
        return at + quote(value)

    def target_name(self, scene: Scene) -> str:
        """What is taken as missing never moves it, even if that empties its column."""
        plain = self.plain_table(scene)
        default = self._kept("default target", plain, lambda: default_target(plain))
        if default is None:
            raise InputError(NO_TARGET)
        frames, asked = (plain.frame, self.table(scene).frame), column_names(plain, [scene.target])
        return next((name for name in asked for own in frames if is_candidate(own[name])), default)

    def classes(self, scene: Scene) -> tuple[Any, ...]:
        """Of the target. Every look at the scene asks, so even a refusal is remembered."""

        def read() -> tuple[Any, ...]:
            with suppress(InputError):  # the page says what is wrong
                return read_target(self.table(scene), self.target_name(scene), scene.task_)[1]
            return ()

        key = scene.reading, scene.missing, scene.target, scene.task_
        return self._kept("classes", key, read)

    def selection(self, scene: Scene) -> Selection:
        """The data set made of the file's chosen target and features, cached."""
        table, target = self.table(scene), self.target_name(scene)

        def choose() -> Selection:
            exclude = [name for name in column_names(table, scene.drop) if name != target]
            include = [n for n in column_names(table, scene.use) if n not in (target, *exclude)]
            return select(
                table, target, task=scene.task_, include=include, exclude=exclude, seed=scene.seed
            )

        key = table, target, scene.task_, scene.use, scene.drop, scene.seed
        return self._kept("selection", key, choose)

    def _read(self, step: str, options: dict[str, Any]) -> Table:
        """Parses the file with these options, or returns the last result if they are the same."""

        def read() -> Table:
            return read_table(self.content, name=self.name, limits=host_limits().upload, **options)

        return self._kept(step, options, read)

    def _kept(self, step: str, key: object, compute: Callable[[], _Value]) -> _Value:
        """A step's result, computed again only when its key has changed."""
        latest = self._latest.get(step)
        if latest is None or latest[0] != key:
            latest = self._latest[step] = key, compute()
        return cast(_Value, latest[1])


@dataclass(frozen=True)
class Refusal:
    """A file that could not be read."""

    file: Upload
    reason: str


def column_names(table: Table, positions: Iterable[int | None]) -> list[str]:
    """The names of the columns at these positions, skipping None and any past the end."""
    names = table.frame.columns
    return [str(names[at]) for at in positions if at is not None and at < len(names)]
