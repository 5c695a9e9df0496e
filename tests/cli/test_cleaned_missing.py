from click.testing import CliRunner

from gbviz.cli import main


def test_the_cleaned_file_drops_rows_whose_target_is_declared_missing(tmp_path):
    rows = [f"{n % 5},{-200 if n < 4 else 10 + n % 5 + n % 3 / 10}" for n in range(60)]
    text, out = "\n".join(["x,y", *rows, "-200,", ""]), tmp_path / "out.csv"
    command = ["compare", "-", "--target", "y", "--missing", "-200", "--max-rounds", "5"]
    assert CliRunner().invoke(main, [*command, "--cleaned", out], input=text).exit_code == 0
    assert out.read_text().splitlines() == ["x,y", *rows[4:], "-200,"]
