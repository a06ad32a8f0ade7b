"""Inputs on which a shortcut gains nothing. Its work must stay near the plain way's."""

import random

import numpy as np
import pandas as pd
import pytest

import brute
import reducta
from helpers import as_sets
from reducta_encodings.kinds.losses.coverage import CoverageLoss
from reducta_encodings.relations.pair_groups import PairGroups
from reducta_encodings.relations.pair_scan import Pairs
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.watch import Watch


@pytest.fixture
def narrowings(monkeypatch):
    """Fails the test, instead of hanging it, once groups have been narrowed too often."""
    count, narrowed = [0], PairGroups.narrowed

    def counted(*arguments):
        count[0] += 1
        assert count[0] < 20_000
        return narrowed(*arguments)

    monkeypatch.setattr(PairGroups, "narrowed", counted)
    return count


def sparse_rows(objects, blocks):
    chance = random.Random(0)
    return [frozenset(chance.sample(range(blocks), 3)) for _ in range(objects)]


@pytest.mark.parametrize("everywhere", [[], [-1]], ids=["sparse", "with a block of all objects"])
def test_a_sparse_covering(everywhere, narrowings):
    rows = [row.union(everywhere) for row in sparse_rows(500, 500)]
    blocks = {block: [x for x in range(500) if block in rows[x]] for block in set().union(*rows)}
    clauses = {row - other for row in rows for other in [*rows, frozenset()]} - {frozenset()}
    covering = reducta.Covering(blocks)
    assert as_sets(reducta.matrix(covering).clauses) == brute.minimal_only(clauses)
    found = reducta.heuristic_reduct(covering)
    assert all(clause.intersection(found) for clause in clauses)
    assert covering.encoding.sufficient(covering.find_items(found, "items"))


def test_a_sparse_table(narrowings):
    rows = sparse_rows(700, 300)
    frame = pd.DataFrame([[column in row for column in range(300)] for row in rows])
    clauses = reducta.matrix(reducta.Table(frame)).clauses
    shortest = {row ^ other for row in rows for other in rows if len(row ^ other) == 2}
    assert {frozenset(each) for each in clauses if len(each) == 2} == shortest


def test_short_clauses_that_are_found_early_spare_the_later_branches(narrowings):
    # A sample gives only long clauses here, and all their branches would take 224 narrowings.
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 20, (100_000, 12)))
    clauses = reducta.matrix(reducta.Table(frame, as_is=True)).clauses
    assert narrowings[0] < 160
    for clause in (clauses[0], clauses[-1]):
        assert frame.drop(columns=list(clause)).duplicated().any()


def test_few_objects_whose_clauses_multiply_over_the_granulations():
    chance = np.random.default_rng(0)
    table = reducta.Table(pd.DataFrame(chance.integers(0, 3, (60, 61))), 60)
    granulations = [chance.choice(60, 12, replace=False).tolist() for _ in range(10)]
    problem = reducta.MGRS(table, granulations).problem("optimistic-lower", "attributes")
    found = reducta.heuristic(problem, time_limit=100)
    assert found.method == "partition"
    assert reducta.check_items(problem, found.reduct).minimal


def test_pairs_that_a_known_clause_absorbs_are_never_compared(monkeypatch):
    """Two columns are a key, and the rest repeat them, so nearly all branches are dead ends."""
    frame = pd.DataFrame({"row": np.arange(10_000) // 100, "column": np.arange(10_000) % 100})
    frame = frame.assign(**{f"copy {n}": frame.row % n + frame.column % 2 for n in range(2, 9)})
    compared, scan = [], Pairs.scan

    def counted(pairs, groups, sample=0, **options):
        compared.append(sample or groups.pairs)
        return scan(pairs, groups, sample=sample, **options)

    monkeypatch.setattr(Pairs, "scan", counted)
    assert reducta.core(reducta.Table(frame)) == ("column",)
    assert sum(compared) < 10_000**2 / 20


def test_growing_a_set_that_covers_too_little_can_be_stopped():
    loss = CoverageLoss(reducta.Clauses([[0, 1], [1, 2]]).store)
    with Watch.within(0).active(), pytest.raises(Stopped):
        loss.grown([], np.arange(3), 0)
