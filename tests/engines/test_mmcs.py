"""The whole search against brute force, on instances that are shown to reach every rule."""

from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from search_nodes import irredundant, meets_all, scattered, unpacked, widths

import brute
from helpers import as_sets, store_of
from reducta.engines.dense import mmcs, pruning, search
from reducta.engines.dense.search import Search
from reducta.engines.parts import Limits, Part, whole
from reducta_encodings.sets import bitsets

RULES = ["keep_minimal", "pay", "out_of_reach", "one_more_may_do", "two_more_may_do"]


def listed(clauses, items, limits, effort=10.0, part=None, minimal=True):
    lister = Search(store_of(clauses, items), limits, minimal)
    parts, found = [part or whole(items)], []
    while parts:
        found += [each for batch in lister.run(parts, effort) for each in unpacked(batch)]
    return as_sets(found)


@pytest.fixture
def verdicts(interpreted, monkeypatch):
    """Counts what each rule answers to the search."""
    seen = Counter()

    def watched(name, rule):
        def call(*arguments):
            verdict = rule(*arguments)
            seen[name, verdict] += 1
            return verdict

        return call

    for name in RULES:
        monkeypatch.setattr(mmcs, name, watched(name, getattr(mmcs, name)))
    return seen


def check_small_instances(items):
    for seed in range(12):
        chance, _, clauses = scattered(seed, items, 12, 14, (2, 4))
        reducts = brute.hitting_sets(clauses)
        assert listed(clauses, items, Limits()) == reducts
        size = min(map(len, reducts)) + seed % 3 - 1
        assert listed(clauses, items, Limits(size)) == {r for r in reducts if len(r) <= size}
        costs = np.array(chance.choices(range(seed % 2, 6), k=items))
        price = {each: costs[list(each)].sum() for each in reducts}
        budget = int(min(price.values())) + seed % 4
        cheap = {each for each in reducts if price[each] <= budget}
        assert listed(clauses, items, Limits(None, costs, budget)) == cheap


@pytest.mark.parametrize("items", [64, 128])
def test_small_instances_reach_every_rule_under_low_thresholds(items, verdicts, monkeypatch):
    monkeypatch.setattr(pruning, "_VECTOR_CLAUSES", 2)
    monkeypatch.setattr(pruning, "_PACKING_WINDOW", 2)
    monkeypatch.setattr(pruning, "_TRIAL_BRANCH_WINDOW", 2)
    monkeypatch.setattr(pruning, "TRIAL_CLAUSES", 7)
    monkeypatch.setattr(mmcs, "TRIAL_CLAUSES", 7)
    monkeypatch.setattr(mmcs, "_BRANCH_WINDOW", 1)
    check_small_instances(items)
    assert set(verdicts) == {(name, verdict) for name in RULES for verdict in (False, True)}


@widths
def test_small_instances_compiled(items, compiled):
    check_small_instances(items)


@cache
def many_clauses(items):
    """Enough clauses for the real thresholds, with a few planted reducts of four items."""
    chance, names, clauses = scattered(items, items, 14, 1100, (5, 8))
    planted = [set(chance.sample(names, 4)) for _ in range(4)]
    clauses = [clause for clause in clauses if meets_all(clause, planted)]
    small = (frozenset(each) for size in range(5) for each in combinations(names, size))
    reducts = {each for each in small if meets_all(each, clauses) and irredundant(each, clauses)}
    assert len(reducts) >= 4
    return clauses, reducts


@pytest.mark.parametrize("items", [64, 128])
def test_many_clauses_reach_the_look_ahead_under_the_real_thresholds(items, verdicts):
    clauses, reducts = many_clauses(items)
    assert listed(clauses, items, Limits(4)) == reducts
    for rule in ("one_more_may_do", "two_more_may_do"):
        assert min(verdicts[rule, False], verdicts[rule, True]) > 0


@widths
def test_many_clauses_compiled(items, compiled):
    clauses, reducts = many_clauses(items)
    assert listed(clauses, items, Limits(4)) == reducts
    assert listed(clauses, items, Limits(4), effort=1e-6) == reducts
    assert listed(clauses, items, Limits(3)) == set()


@widths
@pytest.mark.parametrize("effort", [1e-8, 10.0])
def test_a_part_gives_just_its_own_reducts(items, effort, both_forms):
    total = 0
    for seed in range(8):
        chance, names, clauses = scattered(seed, items, 10, 8, (2, 5))
        chosen = set(names[: seed % 3])
        allowed = set(chance.sample(names, 9)) - chosen
        part = Part(bitsets.mask_of(chosen), bitsets.mask_of(allowed))
        wanted = {
            each for each in brute.hitting_sets(clauses) if chosen <= each <= chosen | allowed
        }
        assert listed(clauses, items, Limits(), effort, part) == wanted
        total += len(wanted)
    assert total > 20


def test_a_part_with_nothing_chosen_may_follow_another(both_forms):
    lister = Search(store_of([{0, 1}, {1, 2}], 3), Limits())
    batches = lister.run([Part(0b000, 0b101), Part(0b010, 0b101)], 10.0)
    assert [each for batch in batches for each in unpacked(batch)] == [{1}, {0, 2}]


def test_full_lists_and_full_batches_lose_nothing(both_forms, monkeypatch):
    monkeypatch.setattr(search, "_LEAST_LIST_WORDS", 0)
    monkeypatch.setattr(search, "_LIST_COPIES", 4)
    monkeypatch.setattr(search, "_BATCH_WORDS", 0)
    clauses = [{2 * pair, 2 * pair + 1} for pair in range(8)]
    parts = [whole(16)]
    list(Search(store_of(clauses, 16), Limits()).run(parts, 10.0))
    assert parts, "the lists should fill before the effort is spent"
    assert listed(clauses, 16, Limits()) == brute.hitting_sets(clauses)


def test_without_minimal_it_finds_a_sufficient_set_just_if_there_is_one(both_forms):
    for seed in range(15):
        _, _, clauses = scattered(seed, 64, 11, 14, (2, 4))
        least = min(map(len, brute.hitting_sets(clauses)))
        assert listed(clauses, 64, Limits(least - 1), minimal=False) == set()
        found = listed(clauses, 64, Limits(least), minimal=False)
        assert found
        assert all(len(each) == least and meets_all(each, clauses) for each in found)


def test_costs_past_64_bits_are_weighed_exactly(both_forms):
    costs = np.array([10**30, 10**30 + 1, 10**30], object)
    assert listed([{0, 1}, {2}], 3, Limits(None, costs, 2 * 10**30)) == {frozenset({0, 2})}
