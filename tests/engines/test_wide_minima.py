"""Minima of clauses too wide for a brute force, which reach presolve, the prices and the walks."""

import random
from fractions import Fraction

import pytest

import brute
import reducta
from helpers import random_clauses
from reducta.engines import policy
from reducta.engines.listing import guided_lister

COSTS = {
    "none": lambda chance: 1,
    "zero": lambda chance: chance.choice([0, 1, 1, 2, 2, 3, 5, 8]),
    "fractional": lambda chance: Fraction(chance.randint(1, 300), 4),
    "huge": lambda chance: 10**20 + chance.randint(1, 9),
}


def sparse_clauses(seed, items, pieces=1):
    """Short random clauses, in pieces that share no item."""
    chance, width = random.Random(seed), items // pieces
    return [
        chance.sample(range(start, start + width), chance.choice([2, 2, 3, 3, 4]))
        for start in range(0, items, width)
        for _ in range(width * 3 // 2)
    ]


def costs_of(kind, seed, items):
    chance = random.Random(seed)
    return {item: COSTS[kind](chance) for item in range(items)}


def is_reduct(chosen, clauses):
    met = [set(chosen).intersection(clause) for clause in clauses]
    return all(met) and set(chosen) == set().union(*(each for each in met if len(each) == 1))


def stopped_after(reports):
    """A watch that is cancelled at this many reports of a minimum's standing."""
    seen = []

    def listener(progress):
        if progress.bound is not None:
            seen.append(progress)
        watch.cancelled = len(seen) >= reports

    watch = reducta.Watch.within(None, listener)
    return watch.active()


@pytest.mark.parametrize("kind", ["none", "zero", "fractional"])
@pytest.mark.parametrize("pieces", [1, 2])
def test_the_engines_agree_and_every_stop_is_true(kind, pieces):
    items = 80 * pieces
    clauses, costs = sparse_clauses(pieces, items, pieces), costs_of(kind, pieces, items)
    problem = reducta.Clauses(clauses, range(items))
    answers = [
        reducta.minimum_reduct(problem, costs, engine=engine, threads=threads)
        for engine, threads in [("auto", 1), ("search", 2), ("sat", 1), ("ilp", 1)]
    ]
    least = answers[0].cost
    assert {(each.optimal, each.cost) for each in answers} == {(True, least)}
    for reports in (1, 2, 3, 5):
        with stopped_after(reports):
            answers.append(reducta.minimum_reduct(problem, costs, threads=1))
    for each in answers:
        assert is_reduct(each.reduct, clauses)
        assert each.lower_bound <= least <= each.cost == sum(costs[item] for item in each.reduct)


def test_a_tight_size_with_costs_is_met_or_refuted_as_without_them():
    clauses, costs = sparse_clauses(0, 400, pieces=8), costs_of("fractional", 0, 400)
    problem = reducta.Clauses(clauses, range(400))
    size = len(reducta.minimum_reduct(problem).reduct)
    with stopped_after(200):
        assert reducta.minimum_reduct(problem, costs, max_size=size - 1, threads=1).reason
    with stopped_after(3):
        assert reducta.minimum_reduct(problem, costs, max_size=size, threads=1).lower_bound > 100
    with stopped_after(200):
        best = reducta.minimum_reduct(problem, costs, max_size=size, threads=1)
    assert len(best.reduct) == size
    assert is_reduct(best.reduct, clauses)


def test_a_stop_before_presolve_has_a_bound():
    problem = reducta.Clauses(sparse_clauses(0, 3000))
    with stopped_after(2):
        best = reducta.minimum_reduct(problem, threads=1)
    assert best.stopped
    assert best.cost / 2 < best.lower_bound < best.cost


@pytest.mark.parametrize("threads", [1, 2])
def test_the_minima_of_wide_sparse_clauses_are_all_listed(threads):
    clauses, costs = sparse_clauses(3, 200), costs_of("fractional", 3, 200)
    problem = reducta.Clauses(clauses, range(200))
    listed = list(reducta.minimum_reducts(problem, costs, threads=threads))
    assert listed
    assert sorted(listed) == sorted(reducta.minimum_reducts(problem, costs, engine="ilp"))


@pytest.mark.parametrize("kind", COSTS)
def test_listing_with_proofs_gives_just_the_cheapest(kind, monkeypatch):
    monkeypatch.setattr(policy, "_ONE_WORD", 0)
    monkeypatch.setattr(policy, "DENSE", 1)
    monkeypatch.setattr(policy, "_VERY_DENSE", 1)
    monkeypatch.setattr(guided_lister, "_TRIAL", 2e-9)
    completions = []

    def set_within(*question, prove=guided_lister.set_within):
        completions.append(prove(*question))
        return completions[-1]

    monkeypatch.setattr(guided_lister, "set_within", set_within)
    for seed in range(8):
        clauses, costs = random_clauses(seed, 12, 20, (2, 4)), costs_of(kind, seed, 12)
        reducts = brute.hitting_sets(clauses)
        size = min(map(len, reducts)) if seed % 2 else 12
        price = {each: sum(map(costs.get, each)) for each in reducts if len(each) <= size}
        expected = [tuple(sorted(each)) for each in price if price[each] == min(price.values())]
        problem = reducta.Clauses(clauses, range(12))
        listed = reducta.minimum_reducts(problem, costs, max_size=size, engine="search", threads=1)
        assert sorted(listed) == sorted(expected)
    assert None in completions
    if kind in ("none", "zero"):  # Other costs leave one cheapest reduct, which is known.
        assert any(completions)
