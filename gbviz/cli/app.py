"""gbviz app"""

import os
import subprocess
import sys
from importlib.resources import files

import click

LOOPBACK = "127.0.0.1"
EVERY_ADDRESS = ("0.0.0.0", "::")


@click.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--server.address",
    "address",
    default=LOOPBACK,
    envvar="STREAMLIT_SERVER_ADDRESS",
    show_default=True,
    help="Where to listen. 0.0.0.0 lets other machines in.",
)
@click.argument("streamlit_flags", nargs=-1, type=click.UNPROCESSED)
def app(address: str, streamlit_flags: tuple[str, ...]) -> None:
    """Start the dashboard. Streamlit's flags, such as --server.port, pass through."""
    script = files("gbviz") / "ui" / "launch.py"
    command = [sys.executable, "-m", "streamlit", "run", str(script), *streamlit_flags]
    environment = os.environ | {"STREAMLIT_SERVER_ADDRESS": address}
    # Streamlit's welcome says where the app is. Without one address, it asks an outside host.
    if address not in EVERY_ADDRESS:
        environment.setdefault("STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE", "false")
    if os.name == "nt":  # where exec would leave the server detached from the console
        sys.exit(subprocess.call(command, env=environment))
    os.execve(sys.executable, command, environment)
