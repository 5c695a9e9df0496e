"""Each setting is declared once. These tests hold together what cannot be derived from that."""

import inspect
from dataclasses import FrozenInstanceError, replace

import numpy as np
import pytest

import gbviz
from gbviz.models.parameters import ABOUT
from gbviz.models.settings import Settings
from gbviz.scenes.scene import CHOICES, MODEL_FIELDS
from gbviz.studies.inputs import DECIDED_BY_STUDIES, tree_arguments, tree_settings
from gbviz.ui.pages import PAGES


def test_settings_are_plain_fixed_values():
    settings = Settings(learning_rate=np.float32(0.5), max_depth=np.int8(2), delta=3)
    assert repr(settings) == repr(Settings(learning_rate=0.5, max_depth=2, delta=3.0))
    with pytest.raises(FrozenInstanceError):
        settings.max_depth = 4


def test_the_estimators_help_explains_every_parameter():
    for name in gbviz.BoostingRegressor().get_params():
        assert f"{name} : {ABOUT[name].rule.wanted}" in gbviz.BoostingRegressor.__doc__


def test_a_study_keeps_every_setting_that_it_does_not_decide():
    kept = Settings(engine="xgboost", delta=2, max_depth=6, random_state=4, n_jobs=2)
    assert tree_settings(replace(kept, loss="huber", subsample=0.5)) == kept


@pytest.mark.parametrize("study", [gbviz.compare_losses, gbviz.find_suspects])
def test_a_reports_script_can_pass_every_setting_that_shapes_the_trees(study):
    parameters = inspect.signature(study).parameters
    for name, default in tree_arguments(Settings()).items():
        assert parameters[name].default == default


def test_the_data_page_greys_out_what_the_studies_decide():
    decided = {name for name in MODEL_FIELDS if CHOICES[name].sets in DECIDED_BY_STUDIES}
    greyed = set(PAGES["data"].ignores) & set(MODEL_FIELDS)
    assert greyed == decided - {"formula", "q", "power"}  # which it hides
