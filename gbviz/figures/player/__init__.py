"""The player: the script and style that show a chart in a browser and play through its frames."""

from functools import cache
from importlib.resources import files

# Plain scripts that share one scope, so joining them is all the building there is.
SCRIPTS = ("chart.js", "sketch.js", "plot.js", "editing.js", "downloads.js", "player.js")


@cache
def script() -> str:
    return "\n".join((files(__name__) / name).read_text(encoding="utf-8") for name in SCRIPTS)


@cache
def style() -> str:
    return (files(__name__) / "player.css").read_text(encoding="utf-8")


@cache
def plotly_script() -> str:
    """The plotly.js that the Python package ships, so that nothing comes from a CDN."""
    return (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")
