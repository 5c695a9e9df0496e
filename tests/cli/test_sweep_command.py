import io
import json

import pandas as pd
import pytest
from click.testing import CliRunner

import gbviz
from gbviz.cli import main
from gbviz.data import builtin
from tests.studies.sentences import numbers_in


def run(*arguments):
    return CliRunner().invoke(main, ["sweep", *map(str, arguments)], catch_exceptions=False)


def test_the_classic_preset_gives_the_known_table():
    table = pd.read_csv(io.StringIO(run("--preset", "classic", "--format", "csv").stdout))
    scores = table.pivot(index="n_outliers", columns="loss", values=["r2", "r2_observed"])
    losses = ("squared_error", "pseudo_huber")
    columns = [(measure, loss) for measure in ("r2", "r2_observed") for loss in losses]
    known = {
        0: [0.9697, 0.9733, 0.9697, 0.9733],
        5: [0.9634, 0.9717, 0.9078, 0.9163],
        9: [0.9340, 0.9729, 0.7895, 0.8334],
    }
    assert list(scores.index) == list(range(10))
    for count, expected in known.items():
        assert scores.loc[count, columns].tolist() == pytest.approx(expected, abs=0.002)


def test_a_file_gives_the_librarys_numbers(tmp_path):
    data = builtin.load("tips")
    data.features.assign(Tip=data.target).to_csv(tmp_path / "tips.csv", sep=";", index=False)
    loss = "log(cosh(r/delta))"
    flags = "--target tip --counts 0,9 --rounds 10 --seed 4 --kind decimal --format json"
    result = run(tmp_path / "tips.csv", "--loss", loss, *flags.split())
    expected = gbviz.outlier_sweep(
        data.features,
        data.target,
        [0, 9],
        losses=loss,
        n_estimators=10,
        random_state=4,
        kind="decimal",
    )
    pd.testing.assert_frame_equal(pd.DataFrame(json.loads(result.stdout)), expected)
    assert "Fitting" in result.stderr


def test_the_table_ends_with_a_finding_on_its_own_numbers():
    text = run("--data", "steps", "--counts", "0,3", "--rounds", 9, "--stock-huber").stdout
    *_, first, last, _, finding = text.splitlines()
    scores = [float(each) for row in (first, last) for each in row.split()[1:]]
    assert len(scores) == 6  # two losses and XGBoost's own, at two counts
    assert sorted(numbers_in(finding)[2:8]) == pytest.approx(sorted(scores), rel=6e-3, abs=6e-3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--counts 9999", "45%"),
        ("--counts one", "--counts"),
        ("--loss open(r)", "open"),
        ("--delta -2", "delta"),
        ("--power 2", "power must be"),
        ("--data counts --loss poisson", "shift_up"),
        ("--preset classic --size 3", "--size"),
        ("--target y", "FILE"),
        ("missing.csv --target y", "missing.csv"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(arguments, cause):
    result = run(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


@pytest.mark.parametrize(("option", "mend"), [("--counts", "0,10,50"), ("--delta", "auto nor")])
def test_a_word_for_a_number_is_answered_with_the_form(option, mend):
    result = CliRunner().invoke(main, ["sweep", option, "many"])
    assert result.exit_code == 2
    assert option in result.stderr
    assert mend in result.stderr
