"""From the components' reducts back to whole ones: the inverse of presolve.

Presolve merges twins and splits the clauses into independent components. A whole reduct is then
one reduct from each component (a Cartesian product), with any twin in the place of the item that
stood for it. There can be astronomically many, so every stage is a lazy stream of batches of
bounded size, and the first reducts come at once.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product as every_choice
from typing import NamedTuple

import numpy as np

from reducta_encodings.runtime.kernels import ONE, ZERO, Array, at, bit, kernel, lowest_bit, sized
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets

# A batch of about 256 KiB stays in the cache, and is large enough to repay a NumPy call.
_BATCH_WORDS = 1 << 15
# The inner factor of a product is read again and again, so it is kept if it is within 2 MiB.
_REMEMBERED_WORDS = 1 << 18
# Up to this many factors are multiplied as sets of all the items. Each holds a waiting batch,
# so thousands of them would take memory in the square of the items.
_FEW_FACTORS = 32
# A factor that changes seldom gives a single row at first, and this many times as many each time.
_GROWTH = 4
# `substituted` takes a batch through at most this many groups of twins, for the same reason.
_FEW_GROUPS = 64
# `substituted` has a batch waiting for each group of twins. They share about 16 MiB, but each has
# a few rows at least.
_WAITING_WORDS = 1 << 21
_LEAST_ROWS = 16
# The steps of a plain loop that `_renumber` makes for each word that it writes, for `sized`.
_STEPS_PER_WORD = 10

Batches = Callable[[], Iterator[Array]]


class Factor(NamedTuple):
    """The reducts of one component, or of several together.

    Attributes:
        batches: Lists the reducts from the start at each call. No batch is empty.
        least: A lower bound on their sizes.
        numbers: For each item of those bitsets, its number in the whole.
    """

    batches: Batches
    least: int
    numbers: Array


@kernel
def _renumber(found: Array, numbers: Array, out: Array) -> None:
    """Write each set of `found` to `out`, with item `numbers[i]` in the place of item i.

    The numbers must be distinct and fit in a row of `out`. Neighbours differ in few items, so each
    row starts as a copy of the one before, and only the items that differ are flipped.
    """
    for row in range(len(found)):
        for word in range(out.shape[1]):
            out[row, word] = out[row - 1, word] if row else ZERO
        for word in range(found.shape[1]):
            changed = found[row, word] ^ (found[row - 1, word] if row else ZERO)
            while changed:
                item = numbers[at(word * 64 + lowest_bit(changed))]
                out[row, at(item >> 6)] ^= bit(item)
                changed &= changed - ONE


def _renumbered(batches: Batches, numbers: Array, items: int) -> Iterator[Array]:
    """The same sets over `items` items, with item `numbers[i]` in the place of item i."""
    words = bitsets.words_for(items)
    most = max(_LEAST_ROWS, _WAITING_WORDS // words)
    for batch in batches():
        for start in range(0, len(batch), most):
            found = batch[start : start + most]
            out = np.empty((len(found), words), np.uint64)
            sized(_renumber, _STEPS_PER_WORD * out.size)(found, numbers, out)
            yield out


def _gradually(batches: Batches) -> Iterator[Array]:
    """The same sets, in batches that start with one row."""
    rows = 1
    for batch in batches():
        start = 0
        while start < len(batch):
            yield batch[start : start + rows]
            start += rows
            rows = min(_BATCH_WORDS, rows * _GROWTH)


def _remembered(batches: Batches) -> Batches:
    """The same batches, listed only once if they are few."""
    memory: list[Array] = []

    def replay() -> Iterator[Array]:
        if memory:
            yield from memory
            return
        seen, words = [], 0
        for batch in batches():
            words += batch.size
            if words <= _REMEMBERED_WORDS:
                seen.append(batch)
            yield batch
        if seen and words <= _REMEMBERED_WORDS:
            memory.append(np.concatenate(seen))

    return replay


def product(factors: Sequence[Factor], slack: int | None, items: int) -> Iterator[Array]:
    """The unions of one reduct from each factor, as sets of all the `items`.

    Args:
        factors: One or more, with no item in common. Each must itself keep within the slack.
        slack: How many items a union may have above the sum of the factors' `least`, or None for
            any number.
        items: How many items the whole has.
    """
    return _in_the_whole(factors, slack, items)()


def _in_the_whole(factors: Sequence[Factor], slack: int | None, items: int) -> Batches:
    """The product, by halves, so that thousands of factors do not nest thousands of generators."""
    if len(factors) == 1:
        return partial(_renumbered, factors[0].batches, factors[0].numbers, items)
    inner, outer = factors[: len(factors) // 2], factors[len(factors) // 2 :]
    if len(factors) > _FEW_FACTORS:
        outer = [_compact(outer, slack)]
    halves = _in_the_whole(outer, slack, items), _in_the_whole(inner, slack, items)
    return _unions(*halves, slack, sum(factor.least for factor in factors))


def _compact(factors: Sequence[Factor], slack: int | None) -> Factor:
    """The product as sets of its own items alone, which works ahead as little as it can."""
    if len(factors) == 1:
        return factors[0]
    outer = _compact(factors[len(factors) // 2 :], slack)
    inner = _compact(factors[: len(factors) // 2], slack)
    numbers = np.concatenate([inner.numbers, outer.numbers])
    places = np.split(np.arange(len(numbers)), [len(inner.numbers)])
    inner_batches, outer_batches = (
        partial(_renumbered, partial(_gradually, half.batches), own, len(numbers))
        for half, own in zip((inner, outer), places, strict=True)
    )
    least = outer.least + inner.least
    return Factor(_unions(outer_batches, inner_batches, slack, least), least, numbers)


def _unions(outer: Batches, inner: Batches, slack: int | None, least: int) -> Batches:
    """Each outer set with each inner one, if the two have at most `slack` more than `least`."""
    inner = _remembered(inner)

    def batches() -> Iterator[Array]:
        for left in outer():
            for right in inner():
                step = max(1, _BATCH_WORDS // right.size)
                for start in range(0, len(left), step):
                    poll()
                    unions = (left[start : start + step, None] | right).reshape(-1, left.shape[1])
                    if slack is not None:
                        unions = unions[bitsets.sizes(unions) <= least + slack]
                    if len(unions):
                        yield unions

    return batches


def substituted(batch: Array, groups: Sequence[list[int]]) -> Iterator[Array]:
    """Yield the reducts that come from putting each twin in the place of its group's first.

    Args:
        batch: Reducts that use only the first item of any group. They are yielded too.
        groups: The groups of two or more twins.
    """
    if len(groups) <= _FEW_GROUPS:
        yield from _through_groups(batch, groups)
        return
    words = batch.shape[1]
    firsts = np.array([group[0] for group in groups])
    waiting = [batch]
    while waiting:
        batch = waiting.pop()
        used = bitsets.unpack(np.bitwise_or.reduce(batch, axis=0), 64 * words)[firsts]
        held = [groups[place] for place in np.flatnonzero(used).tolist()]
        if len(held) <= _FEW_GROUPS:
            yield from _through_groups(batch, held)
        elif len(batch) > 1:
            waiting += [batch[len(batch) // 2 :], batch[: len(batch) // 2]]
        else:
            # The last groups alone give more reducts than anyone can list, so the others may take
            # their turns one at a time.
            slow, fast = held[:-_FEW_GROUPS], held[-_FEW_GROUPS:]
            rest = bitsets.without(batch, bitsets.mask_of(group[0] for group in slow))
            for choice in every_choice(*slow):
                yield from _through_groups(rest | bitsets.from_lists([choice], 64 * words), fast)


def _through_groups(batch: Array, groups: Sequence[list[int]]) -> Iterator[Array]:
    """`substituted` for a few groups, each of which multiplies the whole batch in turn."""
    words = batch.shape[1]
    rows = max(_LEAST_ROWS, min(_BATCH_WORDS, _WAITING_WORDS // (len(groups) + 1)) // words)
    # A stack of batches, each with how many groups it has been through.
    waiting = [(batch, 0)]
    while waiting:
        batch, done = waiting.pop()
        if done == len(groups):
            poll()
            yield batch
            continue
        first, *others = groups[done]
        step = max(1, rows // len(groups[done]))
        if len(batch) > step:
            waiting.append((batch[step:], done))
            batch = batch[:step]
        holders = bitsets.without(batch[bitsets.holding(batch, first)], 1 << first)
        swaps = bitsets.from_masks((1 << other for other in others), 64 * words)
        swapped = (holders[None] | swaps[:, None]).reshape(-1, words)
        waiting.append((np.concatenate([batch, swapped]), done + 1))
