"""The walk's running scores against a recount, and what it hands to the incumbent."""

import random

import numpy as np
import pytest
from search_nodes import irredundant, meets_all

import brute
from helpers import random_clauses, store_of
from reducta.engines.heuristics import list_walk as local
from reducta.engines.heuristics.list_walk import ListWalk
from reducta.engines.minimum.incumbent import Incumbent
from reducta_encodings.runtime.kernels import sized


def instance(seed, items, count, priced):
    chance = random.Random(seed)
    clauses = list(map(frozenset, random_clauses(seed, items, count, (2, 5))))
    costs = np.array([chance.randint(0, 9) if priced else 1 for _ in range(items)])
    return chance, clauses, costs


def check_against_a_recount(walk, clauses, demands):
    heap = walk.heap[: walk.state[local._CHOSEN]].tolist()
    chosen, facts = set(heap), walk.facts.reshape(-1, local._FACTS)
    assert walk.places[heap].tolist() == list(range(len(heap)))
    assert walk.state[local._COST] == walk.costs[heap].sum()
    ranks = [(walk.keys[item], walk.moved[item]) for item in heap]
    assert all(ranks[(place - 1) // 2] <= ranks[place] for place in range(1, len(heap)))
    for item in chosen - set(walk.stale[: walk.state[local._STALE]].tolist()):
        assert walk.keys[item] == walk.score[item] * walk.inverse_costs[item]

    unmet = walk.unmet[: walk.state[local._UNMET]].tolist()
    spares = [len(each & chosen) - needed for each, needed in zip(clauses, demands, strict=True)]
    assert facts[:, local._SPARE].tolist() == spares
    assert sorted(unmet) == [index for index, spare in enumerate(spares) if spare < 0]
    assert facts[unmet, local._PLACE].tolist() == list(range(len(unmet)))

    scores = [0] * len(walk.costs)
    for clause, (spare, xor, weight, _) in zip(clauses, facts.tolist(), strict=True):
        assert xor == np.bitwise_xor.reduce([0, *clause & chosen])
        for item in clause:
            if spare < 0 or (spare == 0 and item in chosen):
                scores[item] += weight
    assert walk.score.tolist() == scores


@pytest.mark.parametrize("priced", [False, True])
@pytest.mark.parametrize("items", [12, 70])
@pytest.mark.parametrize("most", [1, 2])
def test_scores_and_hits_equal_a_recount_after_any_steps(most, items, priced, both_forms):
    for seed in range(4):
        chance, clauses, costs = instance(seed, items, 60, priced)
        start = chance.sample(range(items), seed * 3)
        demands = np.array([chance.randint(1, most) for _ in clauses])
        walk = local._new_walk(store_of(clauses, items), demands, costs, start, costs.sum() + 1)
        for _ in range(30):
            check_against_a_recount(walk, clauses, demands)
            sized(local._wander, 0)(walk, 0, chance.choice([1, 100, 1000]))
        found = walk.found[: walk.state[local._FOUND]].tolist()
        assert (store_of(clauses, items).hits(found) >= demands).all()
        assert costs[found].sum() == walk.state[local._BELOW]
        assert walk.facts[local._WEIGHT :: local._FACTS].max() > local._FIRST_WEIGHTS[0]


@pytest.mark.parametrize("priced", [False, True])
def test_it_reaches_the_optimum_and_proves_nothing(priced, compiled):
    for seed in range(6):
        _, clauses, costs = instance(seed, 12, 20, priced)
        incumbent = Incumbent(store_of(clauses, 12), costs)
        ListWalk(incumbent).run(0.01)
        assert frozenset(incumbent.best) in brute.hitting_sets(clauses)
        assert incumbent.upper == min(costs[list(r)].sum() for r in brute.hitting_sets(clauses))
        assert incumbent.lower == 0


def improved(seed, priced, slices):
    _, clauses, costs = instance(seed, 120, 400, priced)
    incumbent = Incumbent(store_of(clauses, 120), costs)
    incumbent.record_greedy()
    greedy = incumbent.upper
    search = ListWalk(incumbent)
    for _ in range(slices):
        search.run(0.01 / slices)
    assert meets_all(set(incumbent.best), clauses)
    assert irredundant(set(incumbent.best), clauses)
    return greedy - incumbent.upper, incumbent.best


@pytest.mark.parametrize("priced", [False, True])
@pytest.mark.parametrize("slices", [1, 50])
def test_it_improves_on_greedy_and_repeats_exactly(priced, slices, compiled):
    for seed in range(3):
        saving, best = improved(seed, priced, slices)
        assert saving > 0
        assert improved(seed, priced, slices) == (saving, best)


def test_it_keeps_to_a_size_limit(both_forms):
    clauses, costs = [{0, 1}, {0, 2}, {0, 3}], np.array([9, 1, 1, 1])
    incumbent = Incumbent(store_of(clauses, 4), costs, max_size=1)
    incumbent.record([0])
    ListWalk(incumbent).run(0.0003)
    assert incumbent.best == [0]
