"""Charts as HTML that needs no server and no network."""

import json
import re

from gbviz.figures import player
from gbviz.figures.chart import Chart

# Starts a player in each element that `embedded` wrote.
_START = """
for (const source of document.querySelectorAll("script.gbviz-chart")) {
  const { chart, opening } = JSON.parse(source.textContent);
  const host = source.parentElement;
  host.player = new Player(host);
  host.player.load(chart, opening);
}
"""


def embedded(chart: Chart, opening: int | None = None) -> str:
    """A chart's place in a page. The page needs `player.style()`, and `scripts()` at its end."""
    content = json.dumps({"chart": chart.to_json(), "opening": opening}).replace("<", "\\u003c")
    source = f'<script type="application/json" class="gbviz-chart">{content}</script>'
    return f'<div class="gbviz-host">{source}</div>'


def scripts() -> str:
    """JavaScript that is safe inside a script element, or as a file of its own."""
    joined = f"{player.plotly_script()}\n;{{\n{player.script()}\n{_START}}}\n"
    return re.sub(r"<(?=/script|!--)", r"\\x3c", joined, flags=re.IGNORECASE)
