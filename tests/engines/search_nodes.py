"""Put the search's stack into any state, and read it back as plain sets."""

import random

import numpy as np
import pytest

from helpers import store_of
from reducta.engines.dense import stack as layout
from reducta.engines.dense.search import Search
from reducta.engines.parts import Limits
from reducta_encodings.runtime.kernels import sized
from reducta_encodings.sets import bitsets

# One word, an unrolled number of words, and a number that is not unrolled.
widths = pytest.mark.parametrize("items", [64, 128, 600])


def scattered(seed, items, used, count, sizes):
    """Random clauses on a few items, which lie anywhere and include both ends of the bitset."""
    chance = random.Random(seed)
    names = [0, items - 1, *chance.sample(range(1, items - 1), used - 2)]
    clauses = [frozenset(chance.sample(names, chance.randint(*sizes))) for _ in range(count)]
    return chance, names, clauses


def packed(sets, items):
    return bitsets.from_masks([bitsets.mask_of(each) for each in sets], items)


def unpacked(rows):
    return [frozenset(bitsets.members_of(bitsets.to_mask(row))) for row in rows]


def meets_all(chosen, clauses):
    return all(clause & chosen for clause in clauses)


def critical_clauses(item, chosen, clauses):
    return [clause for clause in clauses if clause & chosen == {item}]


def irredundant(chosen, clauses):
    return all(critical_clauses(item, chosen, clauses) for item in chosen)


class Levels:
    """A stack whose root has all the clauses unmet."""

    def __init__(self, clauses, items, max_size=None, costs=None, budget=None):
        limits = Limits(max_size, None if costs is None else np.array(costs), budget)
        search = Search(store_of(clauses, items), limits)
        self.stack, self.rules, self.words = search.new_stack(1), search.rules, search.words
        self._sets = self.stack.sets.reshape(-1, layout.SETS, self.words)
        self.numbers = self.stack.numbers.reshape(-1, layout.NUMBERS)

    def __setitem__(self, place, members):
        self._sets[place] = bitsets.to_words(bitsets.mask_of(members), self.words)

    def __getitem__(self, place):
        return unpacked([self._sets[place]])[0]

    def call(self, kernel, *arguments):
        """Run a kernel in the form that the test's fixture has chosen."""
        return sized(kernel, 0)(self.stack, *arguments, self.words)

    def unmet(self, level):
        return self._listed(self.stack.unmet, level, layout.UNMET_END)

    def critical(self, level):
        return self._listed(self.stack.critical, level, layout.CRITICAL_END)

    def _listed(self, clauses, level, end):
        first, last = self.numbers[level - 1 : level + 1, end] * self.words
        return unpacked(clauses[first:last].reshape(-1, self.words))
