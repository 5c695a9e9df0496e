"""Filling in the templates. In HTML, every value is escaped unless it is our own markup."""

from base64 import b64encode
from functools import cache
from pprint import pformat

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from gbviz.figures import player
from gbviz.figures.player import page
from gbviz.studies import wording


def render(template: str, **values: object) -> str:
    """Returns the text of a Jinja template, filled in with these values."""
    return _environment().get_template(f"{template}.jinja").render(values)


def scripts() -> Markup:
    """Returns all the JavaScript of an exported page, to go after its charts."""
    return Markup(page.scripts() + player.resource(__package__, "templates/page.js"))


def data_url(text: str, media_type: str) -> str:
    """Returns a URL that holds the text itself, for a download link that needs no server."""
    return f"data:{media_type};base64,{b64encode(text.encode()).decode()}"


def literal(value: object) -> str:
    """Returns a value as Python source, wrapped if it is long."""
    return pformat(value, width=76, compact=True, sort_dicts=False)


@cache
def _environment() -> Environment:
    """Returns the Jinja environment, with the filters and helpers that templates use."""
    environment = Environment(
        loader=PackageLoader("gbviz.export"),
        autoescape=select_autoescape(disabled_extensions=["py.jinja"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        scripts=scripts,
        styles=lambda: Markup(player.style() + player.resource(__package__, "templates/page.css")),
        player=lambda chart, opening=None: Markup(page.embedded(chart, opening)),
    )
    filters = wording.counted, wording.loss_name, wording.number, data_url, literal
    environment.filters.update({each.__name__: each for each in filters})
    return environment
