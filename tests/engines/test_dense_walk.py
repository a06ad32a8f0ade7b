import random

import numpy as np
import pytest

import brute
from helpers import random_clauses, store_of
from panels import has_redundancy, panel_of, random_calls
from reducta import Clauses
from reducta.engines.heuristics import dense_steps, dense_walk
from reducta.engines.heuristics.dense_walk import DenseWalk
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.weights import as_array
from reducta.problems.redundant import Redundant
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.matrix import Demands


def incumbent_of(problem, redundancy, costs=None, max_size=None):
    encoding = (Redundant(problem, redundancy) if redundancy > 1 else problem).encoding
    costs = as_array(costs or [1] * encoding.items)
    return Incumbent(store_of([], encoding.items), costs, max_size, encoding)


def assert_books_are_right(search, needed):
    """The bit-sliced counts and the losses, worked out again from the rows."""
    walk, count = search._walk, len(needed)
    flags = bitsets.unpack(walk.rows.view(np.uint64)[:count], len(walk.costs))
    chosen = walk.chosen[: walk.state[dense_steps.CHOSEN]]
    places = 1 << np.arange(len(walk.planes))
    places[-1] *= -1
    spare = flags[:, chosen].sum(axis=1) - needed
    assert (places @ bitsets.unpack(walk.planes, count) == spare - 1).all()
    assert (walk.losses[chosen] == (walk.weights[:count] * (spare <= 0)) @ flags[:, chosen]).all()
    assert (bitsets.unpack(walk.columns, count) == flags.T).all()
    assert sorted(chosen) == np.flatnonzero(walk.is_chosen).tolist()


@pytest.mark.parametrize("seed", range(40))
def test_finds_the_cheapest_set_from_nothing(seed, compiled):
    chance = random.Random(seed)
    clauses, redundancy = random_clauses(seed, 9, 14, (1, 7)), chance.randint(1, 3)
    prices = chance.choice([[1], [0, 1, 2, 7], [1, 3, 10**12]])
    costs, max_size = chance.choices(prices, k=9), chance.choice([None, None, 4, 6])
    fitting = [
        sum(costs[item] for item in each)
        for each in brute.subsets(range(9))
        if all(len(each & set(clause)) >= min(redundancy, len(clause)) for clause in clauses)
        and len(each) <= (max_size or 9)
    ]
    incumbent = incumbent_of(Clauses(clauses, range(9)), redundancy, costs, max_size)
    DenseWalk(incumbent).run(0.02)
    assert (incumbent.best is not None) == bool(fitting)
    if fitting:
        assert incumbent.upper == min(fitting)


def test_costs_past_64_bits(compiled):
    clauses = store_of([[0, 1, 3], [0, 2, 3]], 4)
    incumbent = Incumbent(clauses, as_array([5, 2, 2, 10**30]))
    incumbent.record([0])
    DenseWalk(incumbent).run(0.01)
    assert sorted(incumbent.best) == [1, 2]


def test_takes_in_what_the_incumbent_learns(both_forms):
    clauses = random_clauses(1, 70, 200, (10, 40))
    incumbent = Incumbent(store_of(clauses[:30], 70), as_array([1] * 70))
    search = DenseWalk(incumbent)
    for start, end in [(30, 31), (31, 100), (100, 200)]:
        search.run(0.0002)
        incumbent.learn(Demands.plain(bitsets.from_lists(clauses[start:end], 70)))
        search._catch_up()
        assert_books_are_right(search, incumbent.demands)


@pytest.mark.parametrize("redundancy", [1, 2, 6])
def test_beats_the_greedy_panel_and_repeats(redundancy, compiled):
    calls, finds = random_calls(2, 120, 500), []
    for _ in range(2):
        incumbent = incumbent_of(panel_of(calls), redundancy)
        incumbent.record_greedy()
        greedy, search = incumbent.upper, DenseWalk(incumbent)
        search.run(0.1)
        assert len(incumbent.best) < greedy
        assert has_redundancy(calls, incumbent.best, redundancy)
        finds.append(incumbent.best)
    assert finds[0] == finds[1]
    assert_books_are_right(search, incumbent.oracle.held_demands().needed)


@pytest.mark.parametrize("with_oracle", [False, True])
def test_starts_on_a_few_of_many_clauses(with_oracle, monkeypatch, compiled):
    monkeypatch.setattr(dense_walk, "_MOST_AT_FIRST", 10)
    monkeypatch.setattr(dense_walk, "_FEW_AT_FIRST", 2)
    clauses = random_clauses(2, 12, 80, (3, 7))
    incumbent = Incumbent(store_of(clauses, 12), as_array([1] * 12))
    if with_oracle:
        incumbent = incumbent_of(Clauses(clauses, range(12)), 1)
    DenseWalk(incumbent).run(0.05)
    assert len(incumbent.best) == min(map(len, brute.hitting_sets(clauses)))
