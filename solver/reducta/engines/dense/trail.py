"""The memory of a batch of probes, and how a probe weighs and draws the reducts that it meets.

A probe may meet thousands of reducts. It keeps their total weight, and a few of them in a weighted
reservoir, so its result has a fixed size. Weights are held as logarithms, since a count may pass
the range of a float.
"""

import math
from typing import NamedTuple

import numpy as np

from reducta.engines.dense.mmcs import emit_completions
from reducta.engines.dense.stack import CANDIDATES, CHOSEN, SCRATCH, Stack, copy_set, place_of
from reducta_encodings.runtime.kernels import ONE, Array, at, bit, kernel, lowest_bit

# The logarithm of zero.
NOTHING = -math.inf

# The numbers of a level in `Trail.levels`.
WEIGHT = 0  # the log of how many nodes this one stands for
RATE = 1  # the chance to try a child, for each unit of its promise
TICKET = 2  # the chances add up here, and a child is tried each time that they pass 1
BELOW = 3  # the log of the weight of the reducts that were found under it
STRATUM = 4
FIELDS = 5

# A linear congruential generator with Knuth's constants. Only its top bits are used.
_MULTIPLIER, _INCREMENT = np.uint64(6364136223846793005), np.uint64(1442695040888963407)
_DROPPED_BITS, _UNIT = np.uint64(11), 2.0**-53


class Trail(NamedTuple):
    """The memory of a batch of probes, beside its `Stack`.

    Attributes:
        copies: How many twins each item stands for, as floats.
        everything: The bitset of all the items.
        random: The one word of the generator's state.
        levels: A row of FIELDS numbers for each level.
        promise: For each level and each item of its branch, a guess at the child's size.
        weights: For each probe, the log of the weight of its reducts. NOTHING at first.
        drawn: For each probe, a few of its reducts, each drawn in proportion to its weight.
    """

    copies: Array
    everything: Array
    random: Array
    levels: Array
    promise: Array
    weights: Array
    drawn: Array


@kernel
def uniform(trail: Trail) -> float:
    """A random number from 0 up to 1."""
    trail.random[0] = trail.random[0] * _MULTIPLIER + _INCREMENT
    return float(trail.random[0] >> _DROPPED_BITS) * _UNIT


@kernel
def log_sum(first: float, second: float) -> float:
    """The log of the sum of two numbers, from their logs."""
    low, high = min(first, second), max(first, second)
    return high if low == NOTHING else high + math.log(1.0 + math.exp(low - high))


@kernel
def _copies_in(stack: Stack, trail: Trail, start: int, words: int) -> float:
    """How many original items the bitset at `Stack.sets[start]` stands for."""
    total = 0.0
    for word in range(words):
        rest = stack.sets[at(start + word)]
        while rest:
            total += trail.copies[at(word * 64 + lowest_bit(rest))]
            rest &= rest - ONE
    return total


@kernel
def log_ways(stack: Stack, trail: Trail, start: int, words: int) -> float:
    """The log of the ways to choose one twin for each item of the bitset at `Stack.sets[start]`."""
    total = 0.0
    for word in range(words):
        rest = stack.sets[at(start + word)]
        while rest:
            copies = trail.copies[at(word * 64 + lowest_bit(rest))]
            if copies > 1:
                total += math.log(copies)
            rest &= rest - ONE
    return total


@kernel
def _item_at(stack: Stack, trail: Trail, start: int, place: float, words: int) -> int:
    """The item of a bitset at which its copies, counted from the lowest, pass `place`."""
    item = 0
    for word in range(words):
        rest = stack.sets[at(start + word)]
        while rest and place >= 0:
            item = word * 64 + lowest_bit(rest)
            place -= trail.copies[at(item)]
            rest &= rest - ONE
    return item


@kernel
def collect(stack: Stack, trail: Trail, level: int, done: int, ways: float, words: int) -> None:
    """Add a level's reducts to the probe's weight, and let them take their part of its draws.

    The reducts are CHOSEN with each item of SCRATCH, which stand for so many `ways`. With 0 ways,
    CHOSEN is itself the reduct.
    """
    node = trail.levels
    weight = node[at(level), WEIGHT] + math.log(max(1.0, ways))
    node[at(level - 1), BELOW] = log_sum(node[at(level - 1), BELOW], weight)
    trail.weights[at(done)] = log_sum(trail.weights[at(done)], weight)
    part = math.exp(weight - trail.weights[at(done)])
    for draw in range(trail.drawn.shape[1]):
        if uniform(trail) < part:
            for word in range(words):
                chosen = stack.sets[at(place_of(level, CHOSEN, words) + word)]
                trail.drawn[at(done), draw, word] = chosen
            if ways:
                last = place_of(level, SCRATCH, words)
                item = _item_at(stack, trail, last, uniform(trail) * ways, words)
                trail.drawn[at(done), draw, at(item >> 6)] |= bit(item)


@kernel
def collect_completions(stack: Stack, trail: Trail, level: int, done: int, words: int) -> None:
    """Collect every reduct that one more item gives, and drop those items from the candidates."""
    sets = stack.sets
    candidates, last = place_of(level, CANDIDATES, words), place_of(level, SCRATCH, words)
    copy_set(sets, last, sets, candidates, words)
    if emit_completions(stack, level, 0, words):
        for word in range(words):
            sets[at(last + word)] &= ~sets[at(candidates + word)]
        collect(stack, trail, level, done, _copies_in(stack, trail, last, words), words)
