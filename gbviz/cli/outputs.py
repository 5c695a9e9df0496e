"""The files that a command will write, checked before it starts its work."""

import os
import stat
import sys
from pathlib import Path
from typing import Any

import click


class OutPath(click.Path):
    """A path in which ~ is the home folder, as in FILE, even if no shell has seen to that."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        from gbviz.data.reading.source import expanded

        return Path(os.fsdecode(super().convert(expanded(value), param, ctx)))


def check_outputs(file: str | None, **options: Path | None) -> None:
    """Raises unless each output can be written without overwriting FILE or another output."""
    from gbviz.data.reading.source import expanded
    from gbviz.export.files import check_destination

    outputs = {f"--{name}": path for name, path in options.items() if path}
    if report := options.get("report"):
        from gbviz.export.report.document import script_path

        check_destination(report, ".html", ".htm")
        outputs[f"The script of --report, {script_path(report)},"] = script_path(report)
    used_by = {_file_identity(None if file == "-" else expanded(file)): "FILE"} if file else {}
    for name, path in outputs.items():
        check_destination(path)
        if (identity := _file_identity(path)) and identity in used_by:
            raise click.UsageError(
                f"{name} would overwrite {used_by[identity]}. Choose another name."
            )
        used_by[identity] = name
    if figure := options.get("figure"):
        from gbviz.export.figure_file import check_figure_path

        check_figure_path(figure)


def _file_identity(path: Path | None) -> object:
    """Returns a key that all names of one file share, or None for a pipe or a device.

    Without a path, it is that of standard input.
    """
    try:
        status = path.stat() if path else os.fstat(sys.stdin.fileno())
    except OSError:
        return path and os.path.normcase(os.path.realpath(path))
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
