"""Renumbering, products and twins, against `itertools.product`."""

import itertools
import random

import numpy as np
import pytest
from search_nodes import packed, unpacked

from helpers import as_sets
from reducta.engines.listing import expansion
from reducta.engines.listing.expansion import Factor

ITEMS = 150


def flattened(batches):
    return as_sets(each for batch in batches for each in unpacked(batch))


def factor_of(sets, calls):
    numbers = sorted(set().union(*sets), reverse=True)
    own = packed([[numbers.index(item) for item in each] for each in sets], len(numbers))

    def batches():
        calls.append(sets)
        return (own[start : start + 2] for start in range(0, len(sets), 2))

    return Factor(batches, min(map(len, sets)), np.array(numbers))


@pytest.mark.parametrize("items", [5, 70])
def test_a_lone_factor_is_renumbered(items, both_forms):
    chance = random.Random(items)
    numbers = chance.sample(range(ITEMS), items)
    sets = [chance.sample(range(items), chance.randint(0, 5)) for _ in range(30)]
    factor = Factor(lambda: iter([packed(sets, items)]), 0, np.array(numbers))
    [found] = expansion.product([factor], None, ITEMS)
    assert unpacked(found) == [{numbers[item] for item in each} for each in sets]


@pytest.mark.parametrize("slack", [None, 1, 2])
@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("words", [1, 1000])
@pytest.mark.parametrize("few", [1, 32])
def test_products(count, slack, words, few, monkeypatch):
    monkeypatch.setattr(expansion, "_FEW_FACTORS", few)
    monkeypatch.setattr(expansion, "_BATCH_WORDS", words)
    monkeypatch.setattr(expansion, "_REMEMBERED_WORDS", words)
    lists = [[{at}, {at + 1, at + 2}, {at + 2, at + 3}] for at in range(0, 30 * count, 30)]
    product = expansion.product([factor_of(sets, []) for sets in lists], slack, ITEMS)
    unions = {frozenset().union(*each) for each in itertools.product(*lists)}
    wanted = {each for each in unions if slack is None or len(each) <= count + slack}
    assert flattened(product) == wanted


def test_many_factors_start_with_a_row_each(monkeypatch):
    made = []
    monkeypatch.setattr(expansion, "sized", lambda *_: lambda *args: made.append(args[2].size))
    factors = [factor_of([{at}, {at + 1}], []) for at in range(0, 4096, 2)]
    assert len(next(expansion.product(factors, None, 4096)))
    assert sum(made) < 10 * len(factors)  # as sets of all the items, they would take 128 each


@pytest.mark.parametrize(("words", "listings"), [(1000, 1), (1, 3)])
def test_only_a_small_inner_factor_is_remembered(words, listings, monkeypatch):
    monkeypatch.setattr(expansion, "_REMEMBERED_WORDS", words)
    calls = []
    inner, outer = factor_of([{0}, {1}], calls), factor_of([{item} for item in range(2, 8)], [])
    assert len(flattened(expansion.product([inner, outer], None, ITEMS))) == 12
    assert len(calls) == listings


@pytest.mark.parametrize("words", [1, 1 << 15])
@pytest.mark.parametrize("few", [1, 2, 64])
def test_every_twin_takes_its_turn(words, few, monkeypatch):
    monkeypatch.setattr(expansion, "_FEW_GROUPS", few)
    monkeypatch.setattr(expansion, "_BATCH_WORDS", words)
    twins = {0: [0, 64, 149], 1: [1], 2: [2, 63], 3: [3], 70: [70, 5, 6, 7], 71: [71, 128]}
    sets = list(itertools.combinations(twins, 3))
    groups = [group for group in twins.values() if len(group) > 1]
    wanted = {frozenset(way) for each in sets for way in itertools.product(*map(twins.get, each))}
    assert flattened(expansion.substituted(packed(sets, ITEMS), groups)) == wanted


def test_an_astronomical_expansion_starts_at_once_in_bounded_batches():
    groups = [[2 * pair, 2 * pair + 1] for pair in range(1200)]
    batches = expansion.substituted(packed([range(0, 2400, 2)], 2400), groups)
    first = list(itertools.islice(batches, 3))
    assert all(0 < batch.size <= expansion._BATCH_WORDS for batch in first)
    assert {len(each) for each in flattened(first)} == {1200}
