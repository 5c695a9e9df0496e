"""A figure that is given the wrong thing says what it draws."""

import pandas as pd
import pytest

import gbviz
from gbviz import figures

NEEDS_A_ROUND = ("contact_sheet", "gains", "inside", "row", "tree")


@pytest.mark.parametrize("name", figures.__all__)
@pytest.mark.parametrize("wrong", [object(), pd.DataFrame({"a": [1]})], ids=["object", "table"])
def test_the_wrong_result_is_refused(name, wrong):
    with pytest.raises(gbviz.InputError, match=r"This figure draws .* gbviz\."):
        getattr(figures, name)(wrong, *[1] * (name in NEEDS_A_ROUND))


def test_one_round_makes_a_sheet_and_none_is_the_last():
    model = gbviz.BoostingRegressor(n_estimators=3)
    replay = gbviz.replay(model, [[x] for x in range(20)], range(20))
    assert figures.contact_sheet(replay, 2) == figures.contact_sheet(replay, [2])
    assert figures.tree(replay, None).to_json() == figures.tree(replay, 3).to_json()
