"""Clauses that each demand some number of their items, and the plain clauses that say the same.

A set has d items of a clause c just when it meets every subset of c that leaves out d - 1 items.
There are about |c|^(d-1) of those, so they are made only for engines that list, or one at a time
when a set fails a demand.
"""

from collections.abc import Iterator
from itertools import chain, combinations, islice
from math import comb
from typing import NamedTuple

import numpy as np

from reducta_encodings.runtime.kernels import ONE, Array
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets, store
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.matrix import Demands, Matrix
from reducta_encodings.sets.store import ClauseStore, Items, StoredMatrix

# Plain clauses are made about this many at a time, which bounds memory and the time between polls.
_EXPANDED_AT_ONCE = 1 << 13
# Demands are sifted and counted this many at a time, so that a refusal need not wait for them all.
_COUNTED_AT_ONCE = 512


class TooManyPlainClauses(Exception):
    """The plain clauses of some demands would pass the limit of memory."""


class StoredDemands(NamedTuple):
    """A matrix with demands. `Demands` is the same for a batch, without the pairs.

    Attributes:
        clauses: The clauses.
        pairs: The two objects behind each clause, with -1 where there is none.
        needed: How many of its items each clause demands, from 1 up to its size.
    """

    clauses: ClauseStore
    pairs: Array
    needed: Array

    @classmethod
    def of(cls, matrix: StoredMatrix, redundancy: int) -> "StoredDemands":
        """Demand `redundancy` items of each clause, or all of them where it has fewer."""
        return cls(*matrix, np.minimum(matrix.clauses.sizes, redundancy))

    def rows(self, which: Array | slice) -> "StoredDemands":
        """Some of the clauses, chosen as NumPy chooses rows."""
        return StoredDemands(self.clauses.rows(which), self.pairs[which], self.needed[which])

    def as_batch(self) -> Demands:
        """The clauses as bitsets, with their demands."""
        return Demands(self.clauses.words, self.needed)

    def unmet(self, chosen: Items, limit: int) -> "StoredDemands":
        """Up to `limit` of the demands that `chosen` falls short of, shortest first."""
        rows = np.flatnonzero(self.clauses.hits(chosen) < self.needed)
        return self.rows(rows[np.argsort(self.clauses.sizes[rows], kind="stable")[:limit]])

    def after(self, given: Items, without: Items = ()) -> "StoredDemands":
        """What is still demanded of the other items, once some are given and some are barred."""
        lacking = self.needed - self.clauses.hits(given)
        clauses, pairs, needed = self._replace(needed=lacking).rows(lacking > 0)
        return StoredDemands(clauses.without([*given, *without]), pairs, needed)

    def forced(self) -> list[int]:
        """The items of the clauses that demand all that they have, in rising order."""
        whole = self.clauses.rows(self.clauses.sizes == self.needed)
        items: list[int] = np.unique(whole.lists.members).tolist()
        return items

    def missed_by(self, chosen: Items) -> Matrix:
        """For each demand, of which `chosen` must fall short, a plain clause that it misses."""
        rest = self.after(chosen)
        words, rows = rest.clauses.words.copy(), np.arange(len(rest.needed))
        for dropped in range(1, int(rest.needed.max(initial=0))):
            rows = rows[rest.needed[rows] > dropped]
            first = (words[rows] != 0).argmax(axis=1)
            words[rows, first] &= words[rows, first] - ONE
        return Matrix(words, rest.pairs)

    def as_plain(self) -> StoredMatrix:
        """The simplified matrix of the plain clauses that say the same.

        Raises:
            TooManyPlainClauses: If they would pass the limit of memory. That is found by counting.
        """
        # A clause that demands all its items is expanded too, into single items.
        whole, rest = self.rows(self.clauses.sizes == self.needed), self.after(self.forced())
        # Among clauses with one demand, those that hold another say nothing more.
        by_demand = [rest.rows(rest.needed == needed) for needed in np.unique(rest.needed)]
        if self.clauses.sparse:
            return _plain_lists(whole, by_demand)
        return _plain_words(whole, by_demand)


def plain_count(demands: StoredDemands) -> int:
    """How many plain clauses these demands stand for."""
    return sum(len(rows) * comb(size, needed - 1) for size, needed, rows in _shapes(demands))


def _plain_entries(demands: StoredDemands) -> int:
    """How many entries those plain clauses have in all."""
    return sum(
        len(rows) * comb(size, needed - 1) * (size - needed + 1)
        for size, needed, rows in _shapes(demands)
    )


def _shapes(demands: StoredDemands) -> Iterator[tuple[int, int, Array]]:
    """(size, demand, rows) for each shape of clause, with the shortest plain clauses first."""
    sizes, needed = demands.clauses.sizes, demands.needed
    order = np.lexsort([needed, sizes - needed])
    changes = (np.diff(sizes[order]) != 0) | (np.diff(needed[order]) != 0)
    for rows in np.split(order, np.flatnonzero(changes) + 1):
        if len(rows):
            yield int(sizes[rows[0]]), int(needed[rows[0]]), rows


def _minimal_within(demands: StoredDemands, room: int) -> StoredDemands:
    """Of clauses with one demand, the minimal ones, which may stand for `room` plain clauses."""
    order = np.argsort(demands.clauses.sizes, kind="stable")
    minimal = MinimalSets(demands.clauses.items)
    kept = []
    for start in range(0, len(order), _COUNTED_AT_ONCE):
        poll()
        rows = order[start : start + _COUNTED_AT_ONCE]
        rows = rows[minimal.fresh(demands.clauses.words[rows])]
        rows = rows[demands.clauses.rows(rows).minimal_rows()]
        minimal.add(demands.clauses.words[rows])
        kept.append(rows)
        room -= plain_count(demands.rows(rows))
        if room < 0:
            raise TooManyPlainClauses
    return demands.rows(np.concatenate(kept))


def _expansions(groups: list[StoredDemands]) -> Iterator[tuple[StoredDemands, Array, Array]]:
    """Batches of (clauses of one shape, their members, the places that each expansion omits)."""
    total, done = sum(map(plain_count, groups)), 0
    for group in groups:
        for size, needed, rows in _shapes(group):
            choices = combinations(range(size), needed - 1)
            while omitted := list(islice(choices, _EXPANDED_AT_ONCE)):
                places = np.fromiter(chain.from_iterable(omitted), np.int64)
                step = max(1, _EXPANDED_AT_ONCE // len(omitted))
                for start in range(0, len(rows), step):
                    poll(Progress("Expanding demands", share=done / total))
                    some = group.rows(rows[start : start + step])
                    done += len(some.needed) * len(omitted)
                    members = some.clauses.lists.members.reshape(-1, size)
                    yield some, members, places.reshape(len(omitted), needed - 1)


def _plain_words(whole: StoredDemands, by_demand: list[StoredDemands]) -> StoredMatrix:
    """`as_plain` on bitsets, whose limit is on the number of clauses."""
    items, groups = whole.clauses.items, [whole]
    room = bitsets.MAX_CLAUSE_BYTES // (8 * bitsets.words_for(items))
    for group in by_demand:
        groups.append(_minimal_within(group, room))
        room -= plain_count(groups[-1])
    minimal = MinimalSets(items)
    for some, members, omitted in _expansions(groups):
        words = np.repeat(some.clauses.words, len(omitted), axis=0)
        for places in omitted.T:
            struck = members[:, places].ravel()
            words[np.arange(len(words)), struck >> 6] ^= ONE << (struck & 63).astype(np.uint64)
        minimal.add(words, np.repeat(some.pairs, len(omitted), axis=0))
    matrix = Matrix(*minimal.simplified())
    return StoredMatrix.of(matrix.rows(bitsets.reading_order(matrix.clauses)), items)


def _plain_lists(whole: StoredDemands, by_demand: list[StoredDemands]) -> StoredMatrix:
    """`as_plain` on lists, whose limit is on the number of entries."""
    groups = [whole, *(each.rows(each.clauses.minimal_rows()) for each in by_demand)]
    if sum(map(_plain_entries, groups)) > store.MAX_ENTRIES:
        raise TooManyPlainClauses
    pieces, pairs = [Lists.of([])], [np.zeros((0, 2), np.int64)]
    for some, members, omitted in _expansions(groups):
        kept = np.ones((len(omitted), members.shape[1]), np.bool_)
        np.put_along_axis(kept, omitted, False, axis=1)
        places = np.nonzero(kept)[1]
        length = len(places) // len(omitted)
        entries = members[:, places].ravel()
        pieces.append(Lists(np.arange(0, len(entries) + 1, length), entries))
        pairs.append(np.repeat(some.pairs, len(omitted), axis=0))
    clauses = store.stored(Lists.joined(pieces), whole.clauses.items)
    return StoredMatrix(clauses, np.concatenate(pairs)).simplified()
