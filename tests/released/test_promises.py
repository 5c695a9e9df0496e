"""What a release stored still opens, and what was written against it still runs."""

import json
import pickle
import pickletools
from importlib import import_module
from pathlib import Path

import pytest
from sklearn.base import clone

from tests.released.record import answers, opened, signatures, table, table_for
from tests.ui.conftest import no_search_for_components  # noqa: F401

HERE, RELEASES = Path(__file__).parent, ("509af40", "d7cabd2")
RELEASE = HERE / RELEASES[0]


def stored(kind):
    """What each release recorded, under names such as "509af40/huber"."""
    records = {each: json.loads((HERE / each / f"{kind}.json").read_bytes()) for each in RELEASES}
    return {f"{each}/{name}": item for each in RELEASES for name, item in records[each].items()}


ESTIMATORS, CALLS = stored("estimators"), stored("calls")
# These defaults now follow the task. Left out, each argument means what it did.
NOW_NONE = {
    "POSITIONAL_OR_KEYWORD measure='r2'": "POSITIONAL_OR_KEYWORD measure=None",
    "KEYWORD_ONLY loss='squared_error'": "KEYWORD_ONLY loss=None",
}
LINKS = json.loads((RELEASE / "links.json").read_bytes())


def unpickled(name):
    return pickle.loads((HERE / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_pickled_estimator_answers_as_it_did(name):
    old = unpickled(name)
    for estimator in (old, pickle.loads(pickle.dumps(old))):
        then = ESTIMATORS[name]
        # Another processor may round the starting line's dot product otherwise.
        close = {key: pytest.approx(then[key], rel=1e-13) for key in ("predictions", "first round")}
        assert answers(estimator) == then | close


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_pickled_estimator_is_whole_and_can_be_fitted_again(name):
    old = unpickled(name)
    new = clone(old).fit(*table_for(name))
    assert old._model.settings == new._model.settings
    assert old._model.trees.nodes.dtype == new._model.trees.nodes.dtype
    assert old._model.delta() == getattr(old, "delta_", None)
    for field in ("name", *new._model.loss_after().takes):
        then, now = (getattr(each._model.loss_after(), field) for each in (old, new))
        assert then == now


def test_a_pickled_estimator_takes_the_settings_that_came_after_it():
    old, (X, y) = unpickled("509af40/squared"), table()
    assert old.get_params()["power"] == 1.5
    assert old.set_params(loss="tweedie", power=1.2).fit(X, abs(y)).predict(X).min() > 0


@pytest.mark.parametrize("link", LINKS, ids=lambda link: link[:25])
def test_a_link_opens_the_same_view(link):
    assert opened(link) == LINKS[link]


@pytest.mark.parametrize("name", CALLS)
def test_a_released_call_is_still_valid(name):
    then, now = CALLS[name], signatures()[name.partition("/")[2]]
    if name.endswith(("figures.sweep", "outlier_run")):
        then = [NOW_NONE.get(each, each) for each in then]
    by_position = [each for each in then if each.startswith("POSITIONAL")]
    assert now[: len(by_position)] == by_position
    assert set(then) <= set(now)
    assert all("=" in each or each.startswith("VAR") for each in set(now) - set(then))


@pytest.mark.parametrize("name", [name for name in ESTIMATORS if name.startswith(RELEASES[-1])])
def test_a_new_pickle_names_no_class_of_ours_but_the_estimator(name):
    new = clone(unpickled(name)).fit(*table_for(name))
    content = pickle.dumps(new)
    texts = [text for _, text, _ in pickletools.genops(content) if isinstance(text, str)]
    assert [text for text in texts if text.startswith("gbviz.")] == ["gbviz.models.estimators"]
    assert answers(pickle.loads(content)) == answers(new)
    assert pickle.loads(content)._model.losses == new._model.losses


def test_every_loss_that_an_old_pickle_may_hold_is_still_found():
    homes = {
        "regression": "SquaredError AbsoluteError Huber PseudoHuber Tukey Quantile",
        "amounts": "Poisson Gamma Tweedie",
        "classes": "LogLoss Exponential RobustLogLoss",
    }
    for home, names in homes.items():
        assert set(names.split()) <= set(vars(import_module(f"gbviz.core.losses.{home}")))
