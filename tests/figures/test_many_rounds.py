import pytest

from gbviz.data import builtin
from gbviz.figures import chart
from gbviz.figures.rounds_page.fit_chart import fit_chart
from gbviz.models.settings import Settings
from gbviz.studies.rounds.replay import Replay


@pytest.mark.parametrize("rounds", [34_000, 50_000])
def test_a_model_with_very_many_rounds_still_has_rows_to_draw(rounds, monkeypatch):
    monkeypatch.setattr(chart, "MOST_NUMBERS", chart.MOST_NUMBERS * 4 // rounds)
    replay = Replay.of(builtin.load("friedman", rows=200), Settings(n_estimators=3))
    assert len(fit_chart(replay).tables["sampled rows"]["observed"]) >= 50
