"""Count reducts by size and by item, exactly, without keeping them.

Adding one to a counter for each item of each reduct would take longer than finding the reducts.
But a depth-first search yields neighbours that differ in few items. So this uses prefix sums: there
is a running total for each size, and an item is touched only where a run of reducts that hold it
begins or ends. The total at the end less the total at the beginning is what the run adds.
"""

import math
from collections.abc import Sequence

import numpy as np

from reducta_encodings.runtime.kernels import (
    ONE,
    ZERO,
    Array,
    at,
    kernel,
    lowest_bit,
    popcount,
    sized,
)
from reducta_encodings.sets import bitsets

# For each size: how many reducts hold each item and, last, how many there are. Python integers.
Tally = dict[int, Array]

# Totals below this are safe in the kernel's signed 64-bit integers, with a bit to spare.
_MACHINE_TOTAL = 2**62
# The steps of a plain loop that `_count` makes for each word of a reduct, for `sized`.
_STEPS_PER_WORD = 10


@kernel
def _count(
    found: Array, copies: Array, copied: Array, smallest: int, table: Array, last: Array
) -> None:
    """Add reducts to a table of counts.

    Args:
        found: The reducts, one bitset to a row.
        copies: How many interchangeable items each item stands for.
        copied: The bitset of the items that stand for several.
        smallest: The size that the first row of `table` is for.
        table: Zeros, which become a row of a `Tally` for each size.
        last: Scratch, all zeros: the latest reduct of each size.
    """
    total = len(copies)  # the column after the items'
    for row in range(len(found)):
        size, weight = -smallest, 1
        for word in range(found.shape[1]):
            size += popcount(found[row, word])
            several = found[row, word] & copied[word]
            while several:
                weight *= copies[at(word * 64 + lowest_bit(several))]
                several &= several - ONE
        for word in range(found.shape[1]):
            _credit(table[at(size)], word, last[at(size), word], found[row, word])
            last[at(size), word] = found[row, word]
        table[at(size), total] += weight
    for size in range(len(table)):  # end the runs that are still open
        for word in range(found.shape[1]):
            _credit(table[size], word, last[size, word], ZERO)


@kernel
def _credit(counts: Array, word: int, before: np.uint64, now: np.uint64) -> None:
    """End the runs of the items that are only in `before`, and begin those only in `now`.

    Both are word number `word` of a reduct. `counts` is the row for its size, whose running total
    must not include the new reduct yet.
    """
    so_far = counts[len(counts) - 1]
    changed = before ^ now
    while changed:
        lowest = changed & (ZERO - changed)
        counts[at(word * 64 + lowest_bit(changed))] += so_far if before & lowest else -so_far
        changed ^= lowest


def tally(found: Array, copies: Sequence[int]) -> Tally:
    """Count a batch of reducts.

    Args:
        found: One reduct at least, as a bitset to a row.
        copies: How many interchangeable items each item stands for. A row counts once for each
            way to choose among them, and an item's count is that of all its copies together.

    Returns:
        The counts for each size that occurs.
    """
    sizes = bitsets.sizes(found)
    smallest, largest = int(sizes.min()), int(sizes.max())
    heaviest = math.prod(sorted(copies, reverse=True)[:largest])
    if heaviest * len(found) >= _MACHINE_TOTAL:
        return _tally_by_weight(found, copies)
    weights = np.array(copies, np.int64)
    table = np.zeros((largest - smallest + 1, len(copies) + 1), np.int64)
    last = bitsets.empty(len(copies), len(table))
    count = sized(_count, _STEPS_PER_WORD * found.size)
    count(found, weights, bitsets.pack(weights[None] > 1)[0], smallest, table, last)
    return {smallest + int(row): table[row].astype(object) for row in np.flatnonzero(table[:, -1])}


def _tally_by_weight(found: Array, copies: Sequence[int]) -> Tally:
    """`tally` for totals that need Python's integers, which a compiled kernel cannot use.

    Reducts that have equally many items with each number of copies weigh the same. A batch has few
    such kinds, so each is counted with no weights, and then multiplied.
    """
    numbers = sorted(set(copies) - {1})
    masks = bitsets.pack(np.array(copies) == np.array(numbers)[:, None])
    powers = np.stack([bitsets.sizes(found & mask) for mask in masks], axis=1)
    order = np.lexsort(powers.T)
    changes = np.flatnonzero(np.diff(powers[order], axis=0).any(axis=1)) + 1
    total: Tally = {}
    for rows in np.split(order, changes):
        weight = math.prod(map(pow, numbers, powers[rows[0]].tolist()))
        plain = tally(found[rows], [1] * len(copies))
        add_to(total, {size: counts * weight for size, counts in plain.items()})
    return total


def add_to(total: Tally, more: Tally) -> None:
    """Add `more` to `total`. No array is changed in place, so tallies may share them."""
    for size, counts in more.items():
        total[size] = total[size] + counts if size in total else counts
