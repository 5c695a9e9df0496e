"""gbviz app"""

import os
import subprocess
import sys
from importlib.resources import files

import click

LOOPBACK = "127.0.0.1"


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("streamlit_flags", nargs=-1, type=click.UNPROCESSED)
def app(streamlit_flags: tuple[str, ...]) -> None:
    """Start the dashboard. Streamlit's flags, such as --server.port, pass through."""
    script = files("gbviz") / "ui" / "launch.py"
    command = [sys.executable, "-m", "streamlit", "run", str(script), *streamlit_flags]
    # With an address, Streamlit's welcome looks nothing up, and can say where the app is.
    # These are defaults: the environment and the flags both take precedence.
    environment = {
        "STREAMLIT_SERVER_ADDRESS": LOOPBACK,
        "STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE": "false",
    } | dict(os.environ)
    if os.name == "nt":  # where exec would leave the server detached from the console
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)
