"""The objects that nothing tells apart, against a comparison of every pair."""

import random
from decimal import Decimal
from itertools import combinations

import pandas as pd
import pytest

import reducta
from helpers import cli, cli_json, random_rows, table_of, written
from reducta.problems import indistinct

pytestmark = pytest.mark.filterwarnings("ignore::reducta.InputWarning")


def match(rows, column, first, second):
    if first is None or second is None:
        return first == second or rows.missing == "any"
    width = Decimal(str(rows.tolerance.get(column, 0)))
    return abs(Decimal(str(first)) - Decimal(str(second))) <= width


@pytest.mark.parametrize("seed", range(120))
def test_the_groups_hold_just_the_matching_pairs(seed):
    rows = random_rows(random.Random(seed), decided=False)
    matching = {
        (x, y)
        for (x, first), (y, second) in combinations(enumerate(rows.rows), 2)
        if all(match(rows, at, *cells) for at, cells in enumerate(zip(first, second, strict=True)))
    }
    table = table_of(rows)
    groups, facts = table.indistinct(), reducta.info(table).to_dict()
    assert {pair for group in groups for pair in combinations(group, 2)} == matching
    assert not any(
        set(one) <= set(other) for one, other in combinations(sorted(groups, key=len), 2)
    )
    assert facts["not_unique"] == len({x for pair in matching for x in pair})
    assert facts["share_unique"] == pytest.approx(1 - facts["not_unique"] / len(rows.rows))
    assert facts["duplicates"] == len(rows.rows) - len(set(map(tuple, rows.rows)))
    assert facts["indistinct_complete"]


def test_duplicate_rows_are_counted_and_listed(tmp_path):
    path = written(tmp_path, "a,b\n0,0\n0,1\n0,0\n1,1\n0,0\n")
    said = cli("minimum", path, "--no-decision").stderr
    assert "duplicate rows [1, 3, 5]" in said
    assert "40% of the rows unique (3 are not, with 2 repeats of an earlier row)" in said
    assert "1 group of duplicate rows:\n1, 3, 5" in cli("info", path, "--no-decision").stdout
    assert cli_json("info", path, "--no-decision")["indistinct"] == [["1", "3", "5"]]
    assert cli("report", path, "--no-decision", "-o", tmp_path / "a.html").exit_code == 0
    assert "No column tells 3 rows apart" in (tmp_path / "a.html").read_text()


def test_a_row_with_a_gap_may_be_in_two_groups():
    frame = pd.DataFrame({"a": [0, None, 1]}, ["Cox", "Gala", "Cox"])
    table = reducta.Table(frame, missing="any")
    assert table.indistinct() == [["Cox", "Gala"], ["Gala", "Cox"]]
    assert "matching rows [Cox #1, Gala], [Gala, Cox #3]" in table.summary()


def test_a_list_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(indistinct, "MOST_NAMES", 0)
    table = reducta.Table(pd.DataFrame({"a": range(40)}), tolerance=10)
    facts = reducta.info(table).to_dict()
    assert (facts["not_unique"], facts["indistinct_complete"]) == (40, False)
    assert all(max(group) - min(group) <= 10 for group in table.indistinct())
    assert 0 < sum(map(len, table.indistinct())) <= 40
    assert "many more groups" in table.summary()
