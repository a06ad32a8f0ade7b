"""A run says what it read, and what its answer means, around the answer itself."""

import pytest

from helpers import DATA, cli


def test_the_meaning_stands_before_the_summary():
    lines = cli("minimum", DATA / "patients.csv").stderr.splitlines()
    assert "  the columns decide 'd' for 4 of the 6 rows (dependency γ = 0.6667)" in lines
    assert lines[-2].startswith("these 2 columns are enough to decide 'd'")
    assert lines[-1].startswith("a reduct of 2 columns; proved minimum")


@pytest.mark.parametrize(
    ("command", "file", "options", "meaning"),
    [
        ("approximate", "patients.csv", "", "surely in the target (lower)"),
        ("approximate", "patients.csv", "--precision 0.6", "at least 60% of those like them"),
        ("approximate", "patients.csv", "--as family", "going by the coverings"),
        ("approximate", "covering.csv", "--objects x1", "(operators)"),
        ("mgrs approximate", "patients.csv", "-g a1 -g a2", "says so (optimistic lower)"),
        ("mgrs run", "patients.toml", "", "says so (optimistic lower)"),
    ],
)
def test_approximations_are_explained_without_reducts(command, file, options, meaning):
    result = cli(*command.split(), DATA / file, *options.split())
    assert "reduct" not in result.stderr.replace(str(DATA), "")
    assert meaning in result.stderr.splitlines()[-2]
    assert meaning not in result.stdout


def test_an_approximation_still_says_how_rows_are_compared():
    said = cli("approximate", DATA / "patients.csv", "--radius", "1%").stderr
    assert "(radius 0.01" in said
    assert "(dependency γ" in said


def test_the_numbers_of_granulations_are_explained():
    options = ["-g", "a1", "-g", "a2", "--keep", "optimistic-lower"]
    said = cli("mgrs", "reducts", DATA / "patients.csv", *options).stderr
    assert "a number stands for a set of columns" in said.splitlines()[-3]
    assert said.splitlines()[-2].endswith("leave these sets of rows as they are: optimistic-lower")
    assert "preserve" not in said


@pytest.mark.parametrize("options", [[], ["--estimate"]])
def test_a_count_explains_the_core(options):
    said = cli("count", DATA / "patients.csv", *options).stderr
    assert "the columns that no reduct can do without are the core" in said.splitlines()[-2]


def test_predictions_are_explained(tmp_path):
    cli("rules", DATA / "patients.csv", "-o", tmp_path / "model.json")
    said = cli("predict", tmp_path / "model.json", DATA / "patients.csv").stderr
    assert "chance that it is right (confidence)" in said.splitlines()[-2]
