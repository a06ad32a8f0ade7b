"""Pairs in which several columns name an object together."""

import random

import pandas as pd
import pytest

import brute
import reducta
from helpers import cli

LONG = ("file+line", "test")


def pairs(*rows):
    return pd.DataFrame(rows, columns=["file", "line", "test"], dtype=object)


@pytest.mark.parametrize("seed", range(10))
def test_the_covers_are_those_of_the_combinations(seed):
    chance = random.Random(seed)
    rows = [(chance.choice("ab"), chance.randrange(3), chance.choice("stuvw")) for _ in range(12)]
    needed = {row[:2] for row in rows}
    covers = [
        tests
        for tests in brute.subsets("stuvw")
        if {row[:2] for row in rows if row[2] in tests} == needed
    ]
    minimal = {frozenset(each) for each in covers if not any(other < each for other in covers)}
    suite = reducta.SetCover(pairs(*rows), long=LONG)
    assert set(map(frozenset, reducta.all_reducts(suite))) == minimal
    assert set(suite.objects) == {f"{file}:{line}" for file, line in needed}


def test_the_reduced_file_reads_with_the_same_options(tmp_path):
    source, reduced = tmp_path / "lines.csv", tmp_path / "kept.csv"
    source.write_text("file,line,test,hits\na,1,s,2\nb,1,s,0\nb,1,t,1\na,1,u,1\nb,2,t,1\na,2,s,1\n")
    cli("reduce", source, "--long", "file+line,test,hits", "-o", reduced)
    assert reduced.read_text().split() == ["file+line,test", "a:1,s", "b:1,t", "b:2,t", "a:2,s"]
    assert cli("minimum", reduced, "--long", "file+line,test").stdout == "s,t\n"


def test_only_a_row_with_no_part_of_a_name_has_no_object():
    with pytest.warns(reducta.InputWarning, match="1 row with an item but no object"):
        suite = reducta.SetCover(pairs(("a", None, "s"), (None, None, "t")), long=LONG)
    assert (list(suite.objects), suite.items) == (["a:"], ("s", "t"))


@pytest.mark.parametrize(
    ("rows", "long", "message"),
    [
        ([("a:1", "2", "s"), ("a", "1:2", "t")], LONG, "would both be named 'a:1:2'"),
        ([("a", 1, "s")], ("file+lin", "test"), "did you mean 'line'"),
        ([("a", 1, "s")], ("file+test", "test"), "different columns"),
        ([(None, None, "s")], LONG, "has no objects"),
    ],
)
def test_refusals(rows, long, message):
    with pytest.raises(reducta.InputError, match=message):
        reducta.SetCover(pairs(*rows), long=long)
