"""Boosting from zero: the story that the Learn page and the static site both show.

text.toml has the words, chapters/ computes the figures, build.py joins the two, and static/ draws.
"""

from gbviz.figures import theme
from gbviz.figures.player import resource

# Plain scripts that share one scope. A host joins them to its own, which makes a `Story`.
SCRIPTS = ("drawing.js", "code.js", "story.js")


def script() -> str:
    """The story's JavaScript files, joined into one script."""
    own = (resource(__name__, f"static/{name}") for name in SCRIPTS)
    return "\n".join([resource("gbviz.figures.player", "touch.js"), *own])


def style() -> str:
    """The style sheet, after the colours that every figure of gbviz uses."""
    colours = {
        "data": theme.DATA,
        "prediction": theme.PREDICTION,
        "residual": theme.RESIDUAL,
        "outlier": theme.OUTLIER,
        "neutral": theme.NEUTRAL,
        "other": theme.CLASS_COLOURS[1],
        "held": theme.CLASS_COLOURS[4],
        "squared": theme.loss_colour("squared_error"),
        "absolute": theme.loss_colour("absolute_error"),
        "huber": theme.loss_colour("huber"),
    }
    rules = "".join(f".story .{name} {{ --colour: {each}; }}\n" for name, each in colours.items())
    return rules + resource(__name__, "static/story.css")
