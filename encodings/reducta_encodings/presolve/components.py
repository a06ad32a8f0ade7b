"""The rule of components: clauses that no chain of shared items links are separate problems.

A reduct is one reduct of each component. So counts multiply and minima add, and an engine's work
is the sum over the components in place of their product.
"""

from collections.abc import Iterator

import numpy as np

from reducta_encodings.runtime.kernels import Array, at, kernel, sized
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.lists import Lists, starts_of
from reducta_encodings.sets.store import ClauseStore, stored

# A dense matrix is seen to be one component within this many rounds of spreading from one clause.
# That spares it the lists, which can be many times as large as its bitsets.
_SPREADING_ROUNDS = 3
# The steps of a plain loop that `_link` makes for each entry, for `sized`.
_STEPS_PER_ENTRY = 6


@kernel
def _root(parents: Array, item: int) -> int:
    """The lowest item known to be linked with this one. The path to it is halved on the way."""
    while parents[at(item)] != item:
        parents[at(item)] = parents[at(parents[at(item)])]
        item = parents[at(item)]
    return item


@kernel
def _link(clauses: Lists, parents: Array) -> None:
    """Union and find: make each item's parent, at first itself, the lowest of its component."""
    for clause in range(len(clauses.starts) - 1):
        first = clauses.members[clauses.starts[clause]]
        for item in clauses.members[clauses.starts[clause] + 1 : clauses.starts[clause + 1]]:
            one, other = _root(parents, first), _root(parents, item)
            parents[at(max(one, other))] = min(one, other)
    for item in range(len(parents)):
        parents[item] = parents[at(parents[item])]


def _is_plainly_connected(clauses: ClauseStore) -> bool:
    if clauses.sparse:
        return False
    words = clauses.words
    reached = bitsets.to_mask(words[-1])  # In a simplified matrix, the last is the longest.
    for _ in range(_SPREADING_ROUNDS):
        touching = bitsets.meeting(words, reached)
        if touching.all():
            return True
        reached = bitsets.union(words[touching])
    return False


def as_one(clauses: ClauseStore) -> tuple[Array, ClauseStore]:
    """The items that occur, in rising order, and the clauses renumbered over those alone."""
    used = np.flatnonzero(clauses.frequencies())
    return used, clauses if len(used) == clauses.items else clauses.select(used)


def find_components(clauses: ClauseStore) -> Iterator[tuple[Array, ClauseStore]]:
    """Each component as `as_one` gives it, in the order of their lowest items.

    There must be a clause, and none may be empty. The time is linear in the entries, however many
    the components are.
    """
    if _is_plainly_connected(clauses):
        yield as_one(clauses)
        return
    lists, roots = clauses.lists, np.arange(clauses.items)
    sized(_link, _STEPS_PER_ENTRY * len(lists.members))(lists, roots)
    used = np.flatnonzero(clauses.frequencies())
    used = used[np.argsort(roots[used], kind="stable")]
    _, item_counts = np.unique(roots[used], return_counts=True)
    item_starts = starts_of(item_counts)
    numbers = np.zeros(clauses.items, np.int32)
    numbers[used] = np.arange(len(used)) - np.repeat(item_starts[:-1], item_counts)

    clause_roots = roots[lists.members[lists.starts[:-1]]]
    lists = lists.rows(np.argsort(clause_roots, kind="stable"))
    lists = Lists(lists.starts, numbers[lists.members])
    clause_starts = starts_of(np.unique(clause_roots, return_counts=True)[1])
    for place, count in enumerate(item_counts.tolist()):
        poll()
        own = lists.rows(slice(clause_starts[place], clause_starts[place + 1]))
        yield used[item_starts[place] : item_starts[place + 1]], stored(own, count)
