"""Cliques among the clauses of two items. A reduct can leave out at most one item of each.

A clique of k items is worth k - 1 to the bound, where its clauses would give only k / 2. So the
largest go first and, among equals, those with the fewest neighbours, which spoil the fewest others.
"""

import heapq
from collections.abc import Iterator

from reducta_encodings.sets.store import ClauseStore

# Choosing the best next item compares neighbours pairwise, which is too slow for more than this.
_MOST_COMPARED = 32


def _grown(neighbours: dict[int, set[int]], item: int) -> list[int]:
    """A clique around an item, grown by the neighbour that leaves the most to choose from."""
    clique, joining = [item], neighbours[item]
    while joining:
        weighed = heapq.nsmallest(_MOST_COMPARED, joining)
        merits = [(len(neighbours[each] & joining), -len(neighbours[each])) for each in weighed]
        clique.append(weighed[merits.index(max(merits))])
        joining = joining & neighbours[clique[-1]]
    return clique


def disjoint_cliques(clauses: ClauseStore) -> Iterator[list[int]]:
    """Cliques of two or more items, with no item in common. An empty list only marks a step."""
    neighbours: dict[int, set[int]] = {}
    for one, other in clauses.rows(clauses.sizes == 2).lists.as_python():
        neighbours.setdefault(one, set()).add(other)
        neighbours.setdefault(other, set()).add(one)
    # Each item waits with the size that its clique may have at most, and is tried again if less.
    waiting = [(-len(around) - 1, 0, item) for item, around in neighbours.items()]
    heapq.heapify(waiting)
    while waiting:
        hoped, spoiled, item = heapq.heappop(waiting)
        if not neighbours[item]:
            continue
        clique = _grown(neighbours, item)
        if len(clique) < -hoped or spoiled == 0:
            spoiled = sum(len(neighbours[each]) for each in clique)
            heapq.heappush(waiting, (-len(clique), spoiled, item))
            yield []
            continue
        for each in clique:
            for other in neighbours[each]:
                neighbours[other].discard(each)
            neighbours[each] = set()
        yield clique
