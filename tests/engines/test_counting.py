"""The arithmetic that puts the components' counts together, against the product written out."""

import random
from collections import Counter
from itertools import chain, product

import numpy as np
import pytest

from reducta.engines.listing import counting
from reducta_encodings.presolve.pipeline import Component, Presolved
from reducta_encodings.sets import bitsets


def random_component(chance, numbers):
    """A component, a tally of some sets of its groups, and the item sets that they stand for."""
    twins = [[next(numbers) for _ in range(chance.randint(1, 2))] for _ in range(4)]
    tally, sets = {}, []
    for mask in chance.sample(range(1, 16), chance.randint(1, 4)):
        groups = bitsets.members_of(mask)
        copies = list(product(*(twins[group] for group in groups)))
        tally.setdefault(len(groups), np.zeros(5, object))[[*groups, -1]] += len(copies)
        sets += copies
    return Component(bitsets.empty(4), twins), tally, sets


@pytest.mark.parametrize("max_size", [None, 0, 4, 6, 8, 10**9])
def test_combined_counts_are_those_of_the_product(max_size):
    for seed in range(40):
        chance, numbers = random.Random(seed), iter(range(3, 30))
        forced = chance.choice([[], [[0], [1, 2]]])
        made = [random_component(chance, numbers) for _ in range(chance.randint(0, 3))]
        factors = [*([[item] for item in group] for group in forced), *(each[2] for each in made)]
        wholes = [list(chain(*parts)) for parts in product(*factors)]
        wholes = [each for each in wholes if max_size is None or len(each) <= max_size]
        presolved = Presolved(forced, [each[0] for each in made])
        by_size, by_item = counting.combine(presolved, [each[1] for each in made], 30, max_size)
        assert list(by_size.items()) == sorted(Counter(map(len, wholes)).items())
        assert by_item == [sum(item in each for each in wholes) for item in range(30)]


def test_a_component_with_no_find_makes_every_count_zero():
    presolved = Presolved([[0]], [Component(bitsets.empty(2), [[1], [2]])])
    assert counting.combine(presolved, [{}], 3, None) == ({}, [0, 0, 0])
