"""Each proof alone, with no help from presolve or local search, against trying every set."""

import random
from itertools import combinations

import numpy as np
import pytest

from helpers import random_clauses, store_of
from reducta.engines.dense import independent_sets
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.priced import rising, tree
from reducta.engines.solvers import cores, maxsat, relaxation
from reducta.engines.solvers.at_most_one import disjoint_cliques
from reducta.engines.solvers.branch_and_bound import BranchAndBound
from reducta.engines.weights import as_array
from reducta_encodings.presolve.packing import packing_bound
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.matrix import Demands


def least_cost(clauses, costs, demands=None):
    sets = np.arange(1 << len(costs))
    for clause, needed in zip(clauses, demands or [1] * len(clauses), strict=True):
        sets = sets[np.bitwise_count(sets & sum(1 << item for item in clause)) >= needed]
    return sum((sets >> item & 1) * cost for item, cost in enumerate(costs)).min()


def check(proof, incumbent, least):
    for _ in proof:
        assert incumbent.lower <= least <= incumbent.upper
    assert incumbent.lower == incumbent.cost_of(incumbent.best) == least
    assert (incumbent.clauses.hits(incumbent.best) >= incumbent.demands).all()


def cases(count):
    for seed in range(count):
        chance = random.Random(seed)
        clauses = random_clauses(seed, 14, chance.randint(5, 70), (2, chance.randint(2, 5)))
        costs = chance.choices([[1], [0, 1, 2, 3], range(50, 100)][seed % 3], k=14)
        yield clauses, Incumbent(store_of(clauses, 14), as_array(costs)), least_cost(clauses, costs)


@pytest.mark.parametrize("weak_bounds", [False, True])
def test_the_tree_of_prices(both_forms, weak_bounds, monkeypatch):
    if weak_bounds:  # Then the tree does the work.
        monkeypatch.setattr(tree, "_NODE_ASCENT", tree.Ascent(1, 0.5, 5))
        monkeypatch.setattr(tree, "_ROOT_ASCENTS", [])
    for _, incumbent, least in cases(12):
        check(tree.PricedTree(incumbent).proving(), incumbent, least)


def test_the_rising_bound_stays_true_and_leaves_one_step(compiled):
    for _, incumbent, least in cases(30):
        for _ in rising.raising(incumbent):
            assert incumbent.lower <= least <= incumbent.upper
        assert incumbent.upper - incumbent.lower <= 1


@pytest.mark.parametrize("attempts", [None, [(0, 0), (3, float("inf"))]])
def test_cores(attempts, monkeypatch):
    if attempts:
        monkeypatch.setattr(maxsat, "_ATTEMPTS", attempts)
        monkeypatch.setattr(cores, "_CONFLICTS_BEFORE_THREADS", 0)
    for _, incumbent, least in cases(90):
        check(maxsat.proving(incumbent), incumbent, least)


def test_cliques_are_disjoint_and_the_largest_goes_first():
    edges = [*combinations(range(3, 7), 2), (0, 1), (1, 2), (2, 3), (0, 2), (6, 7), (7, 8)]
    found = [sorted(each) for each in disjoint_cliques(store_of([*edges, (0, 4, 8)], 9)) if each]
    assert found == [[3, 4, 5, 6], [0, 1, 2], [7, 8]]


@pytest.mark.parametrize("density", [0.1, 0.25, 0.5, 0.9])
def test_independent_sets(both_forms, density):
    for seed in range(15):
        chance = random.Random(seed)
        edges = [
            (0, 1),
            *(pair for pair in combinations(range(17), 2) if chance.random() < density),
        ]
        incumbent = Incumbent(store_of(edges, 17), as_array([1] * 17))
        check(independent_sets.proving(incumbent), incumbent, least_cost(edges, [1] * 17))


def test_three_proofs_agree_on_graphs_of_several_words(compiled):
    for seed in range(6):
        clauses, found = store_of(random_clauses(seed, 70, 170, (2, 2)), 70), set()
        for proof in (
            independent_sets.proving,
            maxsat.proving,
            lambda each: tree.PricedTree(each).proving(),
        ):
            incumbent = Incumbent(clauses, as_array([1] * 70))
            assert sum(proof(incumbent)) > 0
            found.add((incumbent.lower, incumbent.upper))
        assert len(found) == 1


@pytest.mark.parametrize("prover", [BranchAndBound, tree.PricedTree])
def test_demands_with_the_ilps_clauses_added_as_they_are_needed(prover, monkeypatch, both_stores):
    monkeypatch.setattr(relaxation, "_FIRST_CLAUSES_PER_ITEM", 0)
    monkeypatch.setattr(relaxation, "_ADDED_AT_ONCE", 2)
    for clauses, start, _ in cases(15):
        demands = [random.Random(len(each) + sum(each)).randint(1, 2) for each in clauses]
        least = least_cost(clauses, start.costs.tolist(), demands)
        incumbent = Incumbent(store_of([], 14), start.costs)
        incumbent.learn(Demands(bitsets.from_lists(clauses, 14), np.array(demands)))
        assert packing_bound(store_of(clauses, 14), incumbent.demands, start.costs) <= least
        incumbent.takes_demands = True
        check(prover(incumbent).proving(), incumbent, least)
