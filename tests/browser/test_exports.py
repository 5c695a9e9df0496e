"""The files that gbviz writes, opened from disk with no network."""

import ast
import html
import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import gbviz
from gbviz.cli import main
from gbviz.export.demo_pages import EXAMPLES
from gbviz.export.figure_file import write_figure
from gbviz.figures import player
from gbviz.figures.chart import Playback
from gbviz.figures.layout.panels import Panels, Row, axis
from gbviz.figures.rounds_page.fit_chart import fit_chart
from tests.browser.screen import pixel
from tests.figures.gallery import AREA, gallery, houses

FILE = "<img src=x onerror=hit()> {{ 7*7 }} 'a\".csv"
TARGET = "</script><script>hit()</script>"
COLUMNS = ["**bold** [a](b) $x$", "{{ 7*7 }} \"'<b>", "=1+1"]
CELLS = ["<script>hit()</script>", "{% raw %} <!-- `q`", "=1+1"]
PHONE = {"width": 390, "height": 800}
# The labels of a figure that print over another, over a neighbouring panel, or off the picture.
CLASHES = """async ({ data, layout }) => {
  const graph = await Plotly.newPlot(document.body, data, layout, { staticPlot: true });
  const boxes = (selector) => [...graph.querySelectorAll(selector)]
    .map((each) => [each.textContent, each.getBoundingClientRect()]).filter(([, box]) => box.width);
  const shared = (a, b, from, to) => Math.min(a[to], b[to]) - Math.max(a[from], b[from]);
  const meet = (a, b) => shared(a, b, "left", "right") > 2 && shared(a, b, "top", "bottom") > 2;
  const labels = boxes(".infolayer text, .yaxislayer-above text");
  const [[, all]] = boxes(".main-svg");
  const isCut = (box) => shared(box, all, "left", "right") < box.width - 1 ||
    shared(box, all, "top", "bottom") < box.height - 1;
  return [
    ...labels.filter(([, a]) => isCut(a) || labels.some(([, b]) => a !== b && meet(a, b))),
    ...boxes("[class*=title] text, .legend text")
      .filter(([, a]) => boxes(".gridlayer").some(([, b]) => meet(a, b))),
  ].map(([text]) => text);
}"""


def run(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output


def open_offline(page, path):
    page.context.set_offline(True)
    page.add_init_script("window.hit = () => { throw new Error('A name ran as a script.') }")
    page.goto(path.as_uri())


def assert_drawn(page, charts):
    assert page.locator(".gbviz-host:has(.scatterlayer .trace)").count() == charts


def assert_plays(host):
    """Both the words and the lines follow the slider."""

    def seen():
        return host.evaluate("""host => {
          host.player.plot.draw();
          const lines = [...host.querySelectorAll(".js-line")].map(line => line.getAttribute("d"));
          return [host.querySelector(".gbviz-title").textContent, lines];
        }""")

    host.locator("input[type=range]").fill("1")
    title, lines = seen()
    assert " 1 of " in title
    host.get_by_label("Step forward").click()
    next_title, next_lines = seen()
    assert " 2 of " in next_title
    assert next_lines != lines


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("report"), np.random.default_rng(0)
    kinds, size = np.arange(90) % 3, rng.uniform(0, 9, 90)
    target = 5 * kinds + size + rng.normal(0, 0.5, 90)
    target[:3] += 200
    columns = [np.array(CELLS)[kinds], size, np.ones(90), target]
    table = pd.DataFrame(dict(zip([*COLUMNS, TARGET], columns, strict=True)))
    table.to_csv(folder / FILE, index=False)
    run(
        "compare",
        folder / FILE,
        "--target",
        TARGET,
        "--max-rounds",
        15,
        "--report",
        folder / "r.html",
    )
    return folder / "r.html"


def test_the_report_plays_offline_and_keeps_names_and_cells_as_text(page, report):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    open_offline(page, report)
    assert_drawn(page, 7)
    assert_plays(page.locator("#player .gbviz-host"))
    assert requests == [report.as_uri()]
    assert not page.locator("button", has_text="GIF").count()  # which needs a server

    assert FILE in page.title()
    expected = {
        "#finding": [FILE, TARGET],
        "#data": [FILE, TARGET, *COLUMNS, *CELLS],
        "#outliers .gbviz-title": [FILE],
        "#suspects table": [*COLUMNS[:2], *CELLS],
        "#player .gbviz-caption": [FILE],
        "#player .ytitle": [TARGET],
        "#script": [repr(name) for name in (FILE, TARGET, *COLUMNS[:2])],
    }
    for place, texts in expected.items():
        shown = page.locator(place).text_content()
        assert [text for text in texts if text not in shown] == []
    assert page.locator("img, main script:not(.gbviz-chart), td *:not(small), th *").count() == 0

    with page.expect_download() as download:
        page.get_by_text("Download the script").click()
    script = download.value.path().read_text(encoding="utf-8")
    assert script == report.with_name("r-reproduce.py").read_text(encoding="utf-8")
    constants = {node.value for node in ast.walk(ast.parse(script)) if type(node) is ast.Constant}
    assert {FILE, TARGET, *COLUMNS[:2]} <= constants


def test_on_paper_the_charts_are_dark_on_light_and_fit(new_page, report):
    page = new_page(viewport=PHONE, color_scheme="dark")
    open_offline(page, report)
    look = """() => {
      const { width, font } = document.querySelector(".gbviz-host").player.plot.graph.layout;
      return [width, document.body.clientWidth, font.color];
    }"""
    on_screen = page.evaluate(look)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.evaluate(f"addEventListener('beforeprint', () => window.onPaper = ({look})())")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) in range(5, 10)
    width, paper, ink = page.evaluate("onPaper")
    assert 0.9 * paper < width < paper > PHONE["width"]
    assert max(map(int, re.findall(r"\d+", ink))) < 64
    assert page.evaluate(look) == on_screen


def test_every_page_of_the_demo_works_offline_on_a_phone(new_page, tmp_path):
    run("demo", tmp_path / "new" / "site")
    page = new_page(viewport=PHONE)
    page.goto((tmp_path / "new" / "site" / "index.html").as_uri())
    page.get_by_role("link", name="More examples").click()
    assert_plays(page.locator(".gbviz-host"))
    for example in EXAMPLES:
        assert page.locator("h1").inner_text() == example.title
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        assert_drawn(page, len(example.scenes))
        page.goto(page.evaluate("document.querySelector('.turn .button').href"))
    assert_drawn(page, 2)
    assert "outliers are added" in page.locator(".gbviz-title").first.inner_text()


def test_an_html_figure_draws_offline(page, tmp_path):
    run(
        "sweep",
        "--data",
        "steps",
        "--counts",
        "0,9",
        "--rounds",
        5,
        "--figure",
        tmp_path / "f.html",
    )
    open_offline(page, tmp_path / "f.html")
    assert_drawn(page, 1)


def test_no_label_prints_over_another_with_long_names_and_prices(page):
    page.add_script_tag(content=player.plotly_script())
    drawn = gallery()
    pictures = {name: draw() for name, draw in drawn.items()}
    pictures["alone"] = drawn["rounds"](panel="residuals", title="A title of many words. " * 5)
    clashes = {
        name: page.evaluate(f"json => ({CLASHES})(JSON.parse(json))", figure.to_json())
        for name, figure in pictures.items()
    }
    assert {name: labels for name, labels in clashes.items() if labels} == {}


def test_the_menu_saves_one_panel_with_a_title_and_the_rounds_own_numbers(page, tmp_path):
    X, y = houses()
    model = gbviz.BoostingRegressor(n_estimators=60)
    replay = gbviz.replay(model, X[[AREA]][:110], y[:110], X[[AREA]][110:], y[110:])
    write_figure(fit_chart(replay), tmp_path / "fit.html")
    open_offline(page, tmp_path / "fit.html")
    page.locator("input[type=range]").fill("40")

    def save(button):
        page.get_by_text("Download").click()
        page.get_by_label("Shape of the picture").select_option("One panel: histogram")
        page.get_by_label("Title of the picture").fill("<b>Mine</b> & $x$")
        with page.expect_download() as download:
            page.get_by_role("button", name=button).click()
        return download.value.path()

    texts = [
        html.unescape(each) for each in re.findall(r">([^<]+)<", save("SVG").read_text("utf-8"))
    ]
    python = gbviz.figures.rounds(replay, 40, panel="histogram", title="Mine").layout
    assert {"<b>Mine</b> & $x$", python.title.subtitle.text, "Training residuals"} <= set(texts)
    assert "Loss by round" not in texts

    rows, bins = pd.read_csv(save("CSV: rows")), pd.read_csv(save("CSV: histogram"))
    assert set(rows["round"]) == {40}
    assert np.allclose(rows[[f"feature_{AREA}", "observed"]], np.c_[X[AREA], y])
    residuals = replay.residuals(40)
    assert np.allclose(rows.query("set == 'training'")["residual"], residuals, rtol=0, atol=0.2)
    edges = [bins["residual_from"][0] - 1, *bins["residual_to"][:-1], bins["residual_to"].max() + 1]
    assert bins["training_rows"].tolist() == np.histogram(residuals, edges)[0].tolist()


def test_quick_clicks_on_a_chart_without_points_each_report_their_place(page):
    panels, nothing = Panels(Row(300)), np.zeros(0)
    panels.panel("", axis("x", 0, 10), axis("y", 0, 10))
    editable = {"axes": ["x"], "x": nothing, "y": nothing, "rows": nothing, "flips": False}
    chart = panels.chart("Blank", "", "", Playback([""], editable=editable))
    page.add_style_tag(content=player.style())
    page.add_script_tag(content=f"{player.plotly_script()}\n;{player.script()}")
    page.evaluate(
        """chart => {
          window.edits = [];
          new Player(document.body, { onEdit: ({ x, y }) => edits.push(x, y) }).load(chart);
        }""",
        chart.to_json(),
    )
    for spot in [pixel(page, 2, 7), pixel(page, 8, 1)]:
        page.mouse.click(*spot)
    page.wait_for_function("edits.length === 4")
    assert page.evaluate("edits") == pytest.approx([2, 7, 8, 1], abs=0.05)


def test_a_replay_in_a_notebook_plays_offline(page, tmp_path):
    x = np.linspace(0, 6, 40)
    replay = gbviz.replay(gbviz.BoostingRegressor(n_estimators=5), x[:, None], np.sin(x))
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f'<meta charset="utf-8">{replay._repr_html_()}', encoding="utf-8")
    open_offline(page, notebook)
    assert_plays(page.frame_locator("iframe").locator(".gbviz-host"))
