"""The walk's running scores against a recount, and what it hands to the incumbent."""

import random

import numpy as np
import pytest
from search_nodes import irredundant, meets_all, packed

import brute
from helpers import random_clauses, store_of
from reducta.engines import local_search as local
from reducta.engines.incumbent import Incumbent
from reducta.engines.local_search import LocalSearch
from reducta_encodings.runtime.kernels import sized
from reducta_encodings.sets import bitsets


def instance(seed, items, count, priced):
    chance = random.Random(seed)
    clauses = list(map(frozenset, random_clauses(seed, items, count, (2, 5))))
    costs = np.array([chance.randint(0, 9) if priced else 1 for _ in range(items)])
    return chance, clauses, costs


def take_in(walk, clauses):
    sized(local._take_in, 0)(walk, *bitsets.to_sparse(packed(clauses, len(walk.costs))))


def check_against_a_recount(walk, clauses):
    listed = walk.chosen[: walk.state[local._CHOSEN]].tolist()
    chosen = set(listed)
    assert sorted(listed) == np.flatnonzero(walk.is_chosen).tolist()
    assert walk.state[local._COST] == walk.costs[listed].sum()
    assert walk.state[local._CLAUSES] == len(clauses)

    unmet = walk.unmet[: walk.state[local._UNMET]].tolist()
    assert sorted(unmet) == [index for index, each in enumerate(clauses) if not each & chosen]
    assert walk.unmet_place[unmet].tolist() == list(range(len(unmet)))

    scores = [0] * len(walk.costs)
    for index, clause in enumerate(clauses):
        hitters = clause & chosen
        assert walk.hits[index] == len(hitters)
        assert walk.hitters[index] == np.bitwise_xor.reduce([0, *hitters])
        if len(hitters) <= 1:
            for item in hitters or clause:
                scores[item] += walk.weights[index]
    assert walk.score.tolist() == scores


@pytest.mark.parametrize("priced", [False, True])
@pytest.mark.parametrize("items", [12, 70])
def test_scores_and_hits_equal_a_recount_after_any_steps(items, priced, both_forms):
    for seed in range(4):
        chance, clauses, costs = instance(seed, items, 60, priced)
        start, known = chance.sample(range(items), seed * 3), 20
        walk = local._new_walk(costs, start, packed(clauses[:known], items), spare=40)
        take_in(walk, clauses[:known])
        for _ in range(40):
            check_against_a_recount(walk, clauses[:known])
            below = chance.randint(1, costs.sum() // 2)
            if sized(local._wander, 0)(walk, below, chance.choice([1, 100, 1000])) > 0:
                assert meets_all(set(np.flatnonzero(walk.is_chosen)), clauses[:known])
                assert walk.state[local._COST] < below
            check_against_a_recount(walk, clauses[:known])
            take_in(walk, clauses[known : known + 1])
            known += 1
        assert walk.weights.max() > 1


def test_a_pick_goes_by_score_for_cost_then_by_age_and_avoids_the_tabu(both_forms):
    walk = local._new_walk(np.array([1, 4, 1, 1, 1]), [], packed([[0]], 5), spare=0)
    walk.score[:], walk.moved[:] = [3, 8, 5, 5, 9], [0, 0, 4, 2, 9]
    pick, items = sized(local._pick, 0), np.arange(5, dtype=np.int32)
    walk.state[local._STEP] = 10
    assert pick(walk, items, local._MOST_GAIN) == 3
    assert pick(walk, items, local._LEAST_LOSS) == 1
    walk.state[local._STEP] = 11
    assert pick(walk, items, local._MOST_GAIN) == 4


@pytest.mark.parametrize("priced", [False, True])
@pytest.mark.parametrize("spare", [None, 0, 100], ids=["all known", "rebuilt", "grown"])
def test_it_records_only_reducts_and_reaches_the_optimum(priced, spare, compiled, monkeypatch):
    if spare is not None:
        monkeypatch.setattr(local, "_FIRST_MEMBERS", 8)
        monkeypatch.setattr(local, "_MOST_ADDED_CLAUSES", 2)
        monkeypatch.setattr(local, "_SPARE_MEMBERS", spare)
    recorded, record = [], Incumbent.record

    def noting(incumbent, reduct):
        recorded.append(set(reduct))
        record(incumbent, reduct)

    monkeypatch.setattr(Incumbent, "record", noting)
    for seed in range(6):
        _, clauses, costs = instance(seed, 12, 20, priced)
        incumbent = Incumbent(store_of(clauses, 12), costs)
        recorded.clear()
        LocalSearch(incumbent).run(0.01)
        assert recorded
        assert all(meets_all(each, clauses) and irredundant(each, clauses) for each in recorded)
        assert incumbent.upper == min(costs[list(r)].sum() for r in brute.hitting_sets(clauses))
        assert incumbent.lower == 0


def improved(seed, priced, slices):
    _, clauses, costs = instance(seed, 120, 400, priced)
    incumbent = Incumbent(store_of(clauses, 120), costs)
    incumbent.record_greedy()
    greedy = incumbent.upper
    search = LocalSearch(incumbent)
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
    LocalSearch(incumbent).run(0.0003)
    assert incumbent.best == [0]
