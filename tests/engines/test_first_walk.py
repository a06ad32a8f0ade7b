"""The walk before presolve, and the start that it gives to the components."""

import random

import pytest

import brute
import reducta
from helpers import random_clauses, store_of
from reducta.engines import policy
from reducta.engines.heuristics import first_walk
from reducta.engines.minimum import of_clauses
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.weights import as_array
from reducta_encodings.presolve import greedy


def priced_clauses(seed):
    chance = random.Random(seed)
    return random_clauses(seed, 14, 12, (2, 5)), [chance.randint(1, 30) for _ in range(14)]


def test_the_walk_records_only_reducts_and_beats_some_greedy_ones(monkeypatch):
    monkeypatch.setattr(first_walk, "_ITEMS_PER_CHOSEN", 2)
    gains = 0
    for seed in range(20):
        clauses, costs = priced_clauses(seed)
        whole = Incumbent.started(store_of(clauses, 14), as_array(costs), None)
        before, bound = whole.upper, whole.lower
        list(first_walk.walking(whole, whole.clauses))
        assert frozenset(whole.best) in brute.hitting_sets(clauses)
        assert (whole.upper, whole.lower) == (sum(costs[item] for item in whole.best), bound)
        gains += whole.upper < before
    assert gains


@pytest.mark.parametrize("engine", ["auto", "search", "sat"])
def test_a_minimum_after_a_walk_and_presolve_is_the_cheapest(engine, monkeypatch):
    monkeypatch.setattr(policy, "suits_a_first_walk", lambda *_: True)
    monkeypatch.setattr(policy, "suits_bitsets", lambda *_: False)
    for seed in range(20):
        clauses, costs = priced_clauses(seed)
        prices = {each: sum(costs[item] for item in each) for each in brute.hitting_sets(clauses)}
        problem = reducta.Clauses(clauses, range(14))
        best = reducta.minimum_reduct(problem, dict(enumerate(costs)), engine=engine, threads=1)
        assert best.optimal
        assert best.cost == prices[frozenset(best.reduct)] == min(prices.values())


def test_a_wide_cover_improves_before_presolve(monkeypatch):
    def shrink(*_, **__):
        raise reducta.Stopped

    chance = random.Random(0)
    problem = reducta.Clauses(random_clauses(0, 1000, 150, (30, 40)), range(1000))
    costs = {item: chance.randint(1, 100) for item in range(1000)}
    monkeypatch.setattr(of_clauses, "shrink", shrink)
    best = reducta.minimum_reduct(problem, costs, threads=1)
    assert best.stopped
    assert best.cost < sum(map(costs.get, reducta.heuristic_reduct(problem, costs)))


def test_the_greedy_runs_once_where_presolve_changes_nothing(monkeypatch):
    calls = []

    def choose_items(*arguments, choose=greedy.choose_items):
        calls.append(arguments)
        return choose(*arguments)

    monkeypatch.setattr(greedy, "choose_items", choose_items)
    ring = reducta.Clauses([[item, (item + 1) % 7] for item in range(7)])
    assert reducta.minimum_reduct(ring).cost == 4
    assert len(calls) == 1
