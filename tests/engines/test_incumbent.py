"""The incumbent keeps only true reducts and true bounds."""

import random

import brute
from helpers import random_clauses, store_of
from reducta import Clauses
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.weights import as_array

PATH = [[0, 1], [1, 2], [2, 3]]


def on_the_path(costs=(1, 1, 1, 1), **options):
    return Incumbent(store_of(PATH, 4), as_array(costs), **options)


def test_an_offer_loses_its_dearest_spare_items():
    incumbent = on_the_path([1, 9, 2, 5])
    assert incumbent.offer([0, 1, 2, 3])
    assert (sorted(incumbent.best), incumbent.upper) == ([0, 2], 3)


def test_insufficient_dearer_large_and_blocked_sets_are_not_kept():
    incumbent = on_the_path([1, 9, 2, 5], blocked=[0b0101])
    assert not incumbent.offer([0, 1])
    assert incumbent.offer([0, 2])
    assert incumbent.best is None
    assert incumbent.offer([1, 2])
    assert incumbent.offer([1, 3])
    assert incumbent.upper == 11
    narrow = on_the_path(max_size=1)
    assert narrow.offer([1, 2])
    assert narrow.best is None


def test_the_bound_only_rises_and_ends_at_the_best_cost():
    incumbent = on_the_path()
    incumbent.offer([1, 2])
    incumbent.raise_bound(1)
    incumbent.raise_bound(0)
    assert (incumbent.lower, incumbent.settled) == (1, False)
    incumbent.raise_bound(99)
    assert (incumbent.lower, incumbent.settled) == (2, True)


def test_a_bound_past_the_dearest_set_that_fits_proves_that_there_is_none():
    incumbent = on_the_path([1, 9, 2, 5], max_size=2)
    incumbent.raise_bound(14)
    assert not incumbent.settled
    incumbent.raise_bound(15)
    assert (incumbent.settled, incumbent.best) == (True, None)


def test_a_good_enough_reduct_ends_the_work_without_a_proof():
    incumbent = on_the_path()
    incumbent.good_enough = 99
    assert not incumbent.done
    incumbent.offer([1, 2])
    assert (incumbent.done, incumbent.settled) == (True, False)


def test_a_set_that_only_the_oracle_refuses_teaches_clauses():
    oracle = Clauses(PATH, range(4)).encoding
    incumbent = Incumbent(store_of([], 4), as_array([1] * 4), oracle=oracle)
    assert not incumbent.offer([1])
    assert incumbent.clauses.lists.as_python() == [[2, 3]]
    assert incumbent.offer([0, 1, 2, 3])
    assert frozenset(incumbent.best) in brute.hitting_sets(PATH)


def test_the_start_brackets_the_optimum():
    assert Incumbent.started(store_of(PATH, 4), as_array([3, 9, 2, 5]), None).lower == 5
    for seed in range(100):
        clauses = random_clauses(seed, 10, 12, (1, 4))
        costs = random.Random(seed).choices([0, 1, 4, 10**25], k=10)
        least = min(sum(costs[item] for item in each) for each in brute.hitting_sets(clauses))
        incumbent = Incumbent.started(store_of(clauses, 10), as_array(costs), None)
        assert incumbent.lower <= least <= incumbent.upper == incumbent.cost_of(incumbent.best)
