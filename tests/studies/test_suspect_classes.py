import io

import numpy as np
import pandas as pd
import pytest

import gbviz
from gbviz.errors import FitWarning, InputError
from gbviz.export.cleaned_file import copy_of_file
from gbviz.studies.inputs import as_dataset
from gbviz.studies.suspects.flags import flag_columns
from gbviz.studies.suspects.similar_rows import explain

ROWS = 600
RNG = np.random.default_rng(0)
DRAW, NOISE, SITE = RNG.random(ROWS), RNG.normal(size=(2, ROWS)), RNG.choice(list("NSEW"), ROWS)
NAMES = np.array(["A", "B", "C", "D"])


def table(classes, apart=4):
    y = np.arange(ROWS) % classes
    return pd.DataFrame({"a": apart * y + NOISE[0], "b": NOISE[1], "site": SITE}), y


@pytest.mark.parametrize("classes", [2, 3])
def test_flipped_labels_are_flagged_with_their_right_class(classes):
    (X, y), bad = table(classes), DRAW < 0.1
    given = NAMES[np.where(bad, (y + 1 + (DRAW < 0.05) * (classes - 2)) % classes, y)]
    found = gbviz.find_suspects(X, given)
    flagged = found["suspect"].to_numpy()
    assert found["observed"].tolist() == given.tolist()
    assert min(bad[flagged].mean(), flagged[bad].mean()) > 0.75
    assert (found["expected"] == NAMES[y])[bad & flagged].mean() > 0.95
    assert flagged.tolist() == (found["score"] > 4).tolist()
    assert found.attrs["causes"] == ()

    worst = int(found["score"].argmax())
    why = explain(as_dataset(X, given), found, worst).sentence
    assert why.split('"')[1:4:2] == [given[worst], NAMES[y[worst]]]
    for each in (found, pd.read_csv(io.StringIO(found.to_csv()))):
        traces = {trace.name: len(trace.x) for trace in gbviz.figures.suspects(each).data}
        assert traces["Suspects"] == flagged.sum()
        assert traces["Looks like B"] == (found["expected"] == "B").sum()


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ((np.arange(ROWS) % 2 == 1) & (DRAW < 0.2), 'are labelled "A" but look like "B"'),
        (np.arange(ROWS) // 40 == 3, "lie in rows 12"),
        ((SITE == "N") & (DRAW < 0.15), "have site 'N'"),
    ],
)
def test_a_shared_cause_is_named(bad, cause):
    X, y = table(2, apart=8)
    [said] = gbviz.find_suspects(X, NAMES[np.where(bad, 1 - y, y)]).attrs["causes"]
    assert cause in said


@pytest.mark.parametrize("rows", [6, 24])
def test_a_rare_class_that_no_feature_shows_is_not_flagged_wholesale(rows):
    X, y = table(2)
    found = gbviz.find_suspects(X, NAMES[np.where(np.arange(ROWS) < rows, 2, y)])
    assert found["suspect"][:rows].mean() < 0.25
    assert found.attrs["causes"] == ()  # nor is the place where the other classes meet a cause


def test_numbers_are_classes_on_request_and_go_back_into_the_file():
    X, y = table(2)
    content = X.assign(y=y).to_csv(index=False).encode()
    found = gbviz.find_suspects(X, y, task="classification", learning_rate=0.5, max_depth=1)
    added = flag_columns(ROWS, np.arange(ROWS), found, found["mistake"].to_numpy())
    copy = copy_of_file(content, gbviz.read_table(content), added=added).make()
    assert set(pd.read_csv(io.BytesIO(copy), dtype=str)["expected"]) == {"0", "1"}


def test_the_library_merges_spellings_and_refuses_a_scarce_class():
    X, labels = table(2)[0][:30], ["yes", "no"] * 14
    with pytest.warns(FitWarning, match='Took "YES " and "Yes" as "yes"'):
        assert as_dataset(X, [*labels, "YES ", "Yes"]).classes == ("no", "yes")
    with pytest.raises(InputError, match=r'"maybe" has 2 \(rows 28 and 29\)'):
        gbviz.find_suspects(X, [*labels, "maybe", "maybe"])
