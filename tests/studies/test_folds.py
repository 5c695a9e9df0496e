import numpy as np
import pandas as pd
import pytest

from gbviz import InputError
from gbviz.studies.folds import Split, copy_units, fold_generator, make_folds, split_units


def folds_of(values, kind):
    split = Split(kind, "key")
    units = split_units(pd.DataFrame({"key": values}), split)
    return make_folds(units, np.zeros(len(units)), split, fold_generator(0))


@pytest.mark.parametrize("rows", [20, 103, 1000])
def test_each_repeat_scores_every_row_once(rows):
    folds = make_folds(np.arange(rows), np.zeros(rows), Split(), fold_generator(0))
    counts = np.bincount(np.concatenate([fold.test for fold in folds]))
    assert set(counts) == {1}
    for fold in folds:
        assert sorted([*fold.train, *fold.test]) == list(range(rows))


@pytest.mark.parametrize("count", [4, 7, 40])
def test_a_group_has_one_role_at_a_time(count):
    groups = np.arange(200) % count
    for fold in folds_of(groups.astype(str), "group"):
        roles = [set(groups[rows]) for rows in (fold.train, fold.test)]
        assert all(roles)
        assert sum(map(len, roles)) == count


@pytest.mark.parametrize("count", [4, 9, 150])
def test_time_only_runs_forward_even_with_ties(count):
    days = np.random.default_rng(0).permutation(300) % count
    for fold in folds_of(pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"), "time"):
        assert days[fold.train].max() < days[fold.test].min()


def test_copies_stay_together_unless_the_features_are_few_and_discrete():
    x = np.array([1.0, 2, 3, 4, 1, 2])
    units = copy_units(pd.DataFrame({"x": x}), np.array([5.0, 6, 7, 8, 5, 0]))
    assert units.tolist() == [0, 1, 2, 3, 0, 4]
    assert copy_units(pd.DataFrame({"x": x % 2}), x % 2).tolist() == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("times", "step", "targets", "units"),
    [(2, 1, 1, 30), (10, 0.37, 1, 30), (10, 1, 1, 300), (4, 0.37, 3, 120)],
    ids=["doubled", "measured", "looked up", "several targets each"],
)
def test_a_repeated_table_is_told_from_a_discrete_one(times, step, targets, units):
    repeat, x = np.divmod(np.arange(30 * times), 30)
    assert len(set(copy_units(pd.DataFrame({"x": step * x}), x + repeat % targets))) == units


def test_splits_by_other_values_are_other_cache_keys():
    one, same, other = (Split.by("time", values) for values in ([1, 2], [1, 2], [2, 1]))
    assert len({one, same, other, Split("time", one.column)}) == 3


@pytest.mark.parametrize(
    ("values", "kind", "cause"),
    [
        (["a"] * 30, "group", "at least 4 different values, and 'key' has 1"),
        ([1, 2, 3, 4, np.nan], "time", "'key' is empty in 1 of 5 rows"),
        (["May", "June", "July", "August"], "time", "'key' holds text"),
        ([1, 2, 3, 4], "random", "takes no column"),
        ([1, 2, 3, 4], "monthly", "must be one of random, time, group"),
    ],
)
def test_an_unusable_split_names_the_cause(values, kind, cause):
    with pytest.raises(InputError, match=cause):
        folds_of(values, kind)


def test_every_fold_gets_its_share_of_a_rare_stratum():
    is_rare = np.arange(200) % 20 == 0
    folds = make_folds(np.arange(200), is_rare.astype(int), Split(), fold_generator(0))
    assert {is_rare[fold.test].sum() for fold in folds} == {2}
