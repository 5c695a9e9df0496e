"""The player: the script and style that show a chart in a browser and play through its frames."""

from functools import cache
from importlib.resources import files

# Plain scripts that share one scope, so joining them is all the building there is.
SCRIPTS = (
    "chart.js",
    "sketch.js",
    "plot.js",
    "editing.js",
    "touch.js",
    "downloads.js",
    "player.js",
)


@cache
def resource(package: str, name: str) -> str:
    """Reads a text file that ships inside a package, once."""
    return (files(package) / name).read_text(encoding="utf-8")


def script() -> str:
    """The player's JavaScript files, joined into one script."""
    return "\n".join(resource(__name__, name) for name in SCRIPTS)


def style() -> str:
    """The player's CSS."""
    return resource(__name__, "player.css")


def plotly_script() -> str:
    """The plotly.js that the Python package ships, so that nothing comes from a CDN."""
    return resource("plotly", "package_data/plotly.min.js")
