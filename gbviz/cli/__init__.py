"""The gbviz command. Each subcommand has a module of its own name, and no logic."""

import signal
import sys
from importlib import import_module
from typing import Any

import click

from gbviz.cli.streams import abandon_output, spell_out_signs
from gbviz.errors import InputError

COMMANDS = ("app", "sweep", "compare", "suspects", "watch", "inspect", "demo")


class _Commands(click.Group):
    """Loads a command only when it is asked for, and turns a failure into one line and code 2."""

    def main(self, *args: Any, **more: Any) -> Any:
        """Runs the command. SIGTERM acts as Ctrl-C, and a system error becomes one line."""
        spell_out_signs()  # before the options are parsed, which prints any help
        # As after Ctrl-C, workers are then stopped and drafts removed.
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return super().main(*args, **more)
        except OSError as error:  # such as a full disk, or a worker that was killed
            place = f"Cannot use {error.filename}: " if error.filename else ""
            click.echo(f"Error: {place}{error.strerror or error}", err=True)
            abandon_output()
            sys.exit(2)
        finally:
            signal.signal(signal.SIGTERM, before)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Imports and returns the subcommand of this name, or None if there is none."""
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"gbviz.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Runs the subcommand, and reports bad input in one line, with exit code 2."""
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands)
@click.version_option(package_name="gbviz")
def main() -> None:
    """Watch gradient boosting learn, and pick a loss for your own table."""
