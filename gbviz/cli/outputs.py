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
    """Each output, given under its option's name, must be writable and a file of its own."""
    from gbviz.data.reading.source import expanded
    from gbviz.export.files import check_destination

    outputs = {f"--{name}": path for name, path in options.items() if path}
    if report := options.get("report"):
        from gbviz.export.report.document import script_path

        check_destination(report, ".html", ".htm")
        outputs[f"The script of --report, {script_path(report)},"] = script_path(report)
    owners = {_identity(None if file == "-" else expanded(file)): "FILE"} if file else {}
    for name, path in outputs.items():
        check_destination(path)
        if (identity := _identity(path)) and identity in owners:
            raise click.UsageError(
                f"{name} would overwrite {owners[identity]}. Choose another name."
            )
        owners[identity] = name
    if figure := options.get("figure"):
        from gbviz.export.figure_file import check_figure_path

        check_figure_path(figure)


def _identity(path: Path | None) -> object:
    """The same for every name of a file, or of standard input's. None for a pipe or a device."""
    try:
        status = path.stat() if path else os.fstat(sys.stdin.fileno())
    except OSError:
        return path and os.path.normcase(os.path.realpath(path))
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
