"""The player: the script and style that show a chart in a browser and play through its frames."""

from functools import cache
from importlib.resources import files

# Plain scripts that share one scope, so joining them is all the building there is.
SCRIPTS = ("chart.js", "sketch.js", "plot.js", "editing.js", "downloads.js", "player.js")


@cache
def resource(package: str, name: str) -> str:
    return (files(package) / name).read_text(encoding="utf-8")


def script() -> str:
    return "\n".join(resource(__name__, name) for name in SCRIPTS)


def style() -> str:
    return resource(__name__, "player.css")


def plotly_script() -> str:
    """The plotly.js that the Python package ships, so that nothing comes from a CDN."""
    return resource("plotly", "package_data/plotly.min.js")
