"""The sweep's sentence, held to the table that its chart draws."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

from gbviz.data import builtin
from gbviz.scenes.scene import Scene
from gbviz.studies.progress import finish
from gbviz.studies.sweep.calls import plan_sweep
from gbviz.studies.sweep.curves import sweep_finding
from gbviz.studies.wording import loss_name
from tests.studies.sentences import numbers_in

ERRORS = ("mae", "log_loss")
LOSSES = ["squared_error", "pseudo_huber", "tukey", "absolute_error", "quantile", "huber"]


def check(table, measure):
    """Checks each claim of the sentence against the table, and returns its kind."""
    finding, metric = sweep_finding(table, measure), measure.removesuffix("_observed")
    sign, draws = -1 if metric in ERRORS else 1, defaultdict(lambda: defaultdict(list))
    for loss, count, score in zip(table["loss"], table["n_outliers"], table[measure], strict=True):
        if loss != "oracle":
            draws[loss_name(loss)][count].append(score)
    counts = np.unique(table["n_outliers"])
    means = {name: np.mean([own[n] for n in counts], axis=1) for name, own in draws.items()}
    last = {name: sign * own[-1] for name, own in means.items()}
    assert numbers_in(finding)[:2] == [counts[0], counts[-1]]
    assert ("corrupted" in finding) == (metric != measure)

    names = "|".join(map(re.escape, means))
    told = re.findall(rf"from (\S+) to (\S+) for ({names})", finding)
    assert len(told) == (len(means) if len(means) <= 4 else 3)
    for *ends, name in told:
        said = [float(each.replace("−", "-").replace(",", "")) for each in ends]
        digits = {"rel": 5.1e-3, "abs": 0 if metric in ERRORS else 5.1e-3}
        assert said == pytest.approx(means[name][[0, -1]], **digits)
    worst, best = told[0][2], told[-1][2]
    assert (last[worst], last[best]) == pytest.approx((min(last.values()), max(last.values())))

    others = [name for name in means if name != best]
    leads = np.min([sign * (means[best] - means[name]) for name in others], axis=0)
    lead = leads[-1] / (means[best][-1] if metric in ERRORS else 1)
    assert ("the mean" in finding) == (metric == "r2" and last[best] < 0.01)
    if "the mean" in finding:
        return "useless"
    if "level" in finding:
        assert lead < 0.0101
        return "level"
    assert lead > 0.0099
    if "on average" not in finding:
        assert all(sign * draw < last[best] for name in others for draw in draws[name][counts[-1]])
    claim = finding.split("ahead ")[1]
    kind = claim.split()[0].rstrip(".")
    since = {"throughout": counts[0], "at": counts[-1]}.get(kind)
    since = numbers_in(claim)[0] if since is None else since
    assert (leads[counts >= since] > -1e-12).all()
    assert (leads[counts < since][-1:] < 1e-12).all()
    return kind


@pytest.mark.parametrize("name", builtin.BUILT_IN)
def test_it_is_true_for_every_built_in_data_set_kind_and_metric(name):
    data, task = builtin.load(name, rows=60), Scene.of({"data": name}).task
    tiny = {"engines": "gbviz", "repeats": 1, "n_estimators": 3, "learning_rate": 0.6}
    for kind in task.corruptions:
        table = finish(plan_sweep(data, [0, 7], kind=kind, **tiny).run())
        for metric in task.metrics:
            check(table, metric)
            check(table, f"{metric}_observed")


def test_it_is_true_of_curves_that_rise_cross_tie_and_stay_below_zero():
    rng, kinds = np.random.default_rng(0), set()
    for _ in range(40):
        losses = [*LOSSES[: rng.integers(2, 7)], "oracle"]
        levels = [["gbviz"], losses, [0, 5, 40, 1200], [0, 1]]
        keys = pd.MultiIndex.from_product(levels, names=["engine", "loss", "n_outliers", "repeat"])
        step = rng.choice([0.003, 0.2])
        walks = rng.normal(0, step, (len(losses), 4, 1)).cumsum(axis=1)
        scores = (walks + rng.normal(0, step / 2, (len(losses), 4, 2))).ravel()
        r2, mae = np.minimum(rng.choice([-30, 0, 0.5]) + scores, 1), 900 * np.exp(scores)
        table = pd.DataFrame({"r2": r2, "mae": mae}, keys).reset_index()
        kinds |= {check(table, "r2"), check(table, "mae")}
    assert kinds == {"useless", "level", "throughout", "from", "at"}


def test_it_keeps_to_the_counts_at_which_every_curve_has_a_score():
    rows = [("huber", 0, 0.9), ("huber", 5, 0.8), ("huber", 9, 0.1)]
    rows += [("tukey", 0, 0.7), ("tukey", 5, 0.6), ("tukey", 9, np.nan)]
    table = pd.DataFrame(rows, columns=["loss", "n_outliers", "r2"]).assign(engine="gbviz")
    assert numbers_in(sweep_finding(table)) == [0, 5, 0.7, 0.6, 0.9, 0.8]
    assert numbers_in(sweep_finding(table[:3])) == [0, 9, 0.9, 0.1]
    assert numbers_in(sweep_finding(table[:4])) == []
