"""The rule of folding: two items of which a minimum holds just one give way to their neighbours.

Let an item be in only two clauses: one with just a partner of the same cost, and one with some
neighbours, of which one costs no more. A set with both the item and its partner can swap the item
for that neighbour. So some minimum holds just one of the two: the partner if it holds a neighbour,
and else the item. Hence the pair's cost is paid in advance, the two clauses go, and in every other
clause the neighbours stand in for the partner.

With one neighbour this is the folding of a vertex of degree two (Chen, Kanj and Jia, 2001).
"""

from typing import NamedTuple

import numpy as np

from reducta_encodings.runtime.kernels import Array
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import ClauseStore, SparseStore, flags_of

# A fold may add at most this many entries. Longer clauses give weaker bounds and larger cores.
_MOST_GROWTH = 4


class Folds(NamedTuple):
    """Folds that do not touch each other, so that they can be made and undone all at once.

    Attributes:
        items: The item of each fold.
        partners: Its partner.
        neighbours: The other items of its second clause.
    """

    items: Array
    partners: Array
    neighbours: Lists

    def undo(self, chosen: Array) -> None:
        """Add the item or the partner of each fold to the set that these Booleans flag."""
        has_neighbour = self.neighbours.sums(chosen) > 0
        chosen[np.where(has_neighbour, self.partners, self.items)] = True

    def applied(self, clauses: ClauseStore) -> ClauseStore:
        """The clauses after the folds, with the same numbers for items."""
        left = clauses.lists.rows(clauses.hits(self.items) == 0)
        stays = np.flatnonzero(~flags_of(self.partners, clauses.items))
        rows = np.concatenate([stays, self.partners[self.neighbours.row_of_entries()]])
        members = np.concatenate([stays, self.neighbours.members])
        replaced = Lists.of_entries(rows, members, clauses.items).rows(left.members)
        rows = np.repeat(left.row_of_entries(), replaced.sizes())
        lists = Lists.of_entries(rows, replaced.members, len(left.starts) - 1)
        return SparseStore(lists, clauses.items)


def find_folds(clauses: ClauseStore, ranks: Array) -> Folds:
    """Some folds of a simplified matrix; none only if the rule does not apply.

    Args:
        clauses: No clause holds another.
        ranks: Integers in the order of the items' costs.
    """
    lists, holders = clauses.lists, clauses.occurrences
    degrees = holders.sizes()
    twice = np.flatnonzero(degrees == 2)
    first, second = (holders.members[holders.starts[twice] + place] for place in (0, 1))
    # Either of an item's two clauses may be the pair.
    items = np.tile(twice, 2)
    pairs, others = np.concatenate([first, second]), np.concatenate([second, first])
    is_pair = clauses.sizes[pairs] == 2
    items, pairs, others = items[is_pair], pairs[is_pair], others[is_pair]
    partners = lists.members[lists.starts[pairs]] + lists.members[lists.starts[pairs] + 1] - items
    neighbours = lists.rows(others)
    neighbours = neighbours.where(neighbours.members != items[neighbours.row_of_entries()])

    no_dearer = ranks[neighbours.members] <= ranks[items][neighbours.row_of_entries()]
    growth = (neighbours.sizes() - 1) * (degrees[partners] - 1) - neighbours.sizes()
    allowed = (ranks[partners] == ranks[items]) & (neighbours.where(no_dearer).sizes() > 0)
    order = np.flatnonzero(allowed & (growth <= _MOST_GROWTH))
    order = order[np.argsort(growth[order], kind="stable")]
    candidates = Folds(items[order], partners[order], neighbours.rows(order))
    apart = order[_apart(candidates)]
    return Folds(items[apart], partners[apart], neighbours.rows(apart))


def _apart(folds: Folds) -> list[int]:
    """The places of some folds, of which none removes an item that another mentions."""
    removed: set[int] = set()
    mentioned: set[int] = set()
    places = []
    each = zip(
        folds.items.tolist(), folds.partners.tolist(), folds.neighbours.as_python(), strict=True
    )
    for place, (item, partner, neighbours) in enumerate(each):
        if item not in mentioned and partner not in mentioned and removed.isdisjoint(neighbours):
            places.append(place)
            removed.update((item, partner))
            mentioned.update((item, partner, *neighbours))
    return places
