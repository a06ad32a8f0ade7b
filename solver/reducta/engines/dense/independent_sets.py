"""The minimum where every clause has two items and every item costs 1: a vertex cover.

What a cover leaves out is an independent set of the graph whose edges are the clauses, so this
searches for a largest one, with the bound of the best maximum-clique programs. An independent set
has at most one vertex of a clique. So if k more vertices are needed, cover what can be covered by
k - 1 cliques, and branch only on the vertices that are left (Tomita and Seki, 2003). Many of those
are spared too: if taking one leads, by unit propagation, to a clique with no vertex left, then it
and the cliques involved are together one short, and can stand in for those cliques (Li and Quan,
2010).
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from reducta.engines.minimum.incumbent import Incumbent
from reducta_encodings.runtime.kernels import (
    ONE,
    ZERO,
    Array,
    at,
    bit,
    kernel,
    lowest_bit,
    sized,
    width_of,
    word_count,
)
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import flags_of

# Turns seconds of effort into nodes: about what one core expands.
_NODES_PER_SECOND = 500_000
# A turn takes about this many seconds, so that the others soon get theirs.
_TURN = 0.01
# The steps of a plain loop for each node, for `sized`.
_STEPS_PER_NODE = 1000
# The rows of `_Search.scratch`, each a set of vertices.
_REST = 0  # those in no clique yet; then those of the cliques that no conflict has used
_JOINING = 1  # those that could join the clique that is growing; then those not ruled out
_SCRATCH_SETS = 2


class _Search(NamedTuple):
    """A path from the root, and scratch space. Sets of vertices are rows of words.

    Attributes:
        neighbours: The neighbours of each vertex.
        candidates: For each level, the vertices that may still be added.
        branch: For each level, the candidates that it has still to try.
        taken: The vertex that each level added for the next.
        scratch: See `_REST` and `_JOINING`.
        members: The vertices of the cliques, one clique after another.
        starts: Where each clique begins in `members`.
        clique_of: Each vertex's clique.
        left: How many vertices of each clique a propagation has not ruled out.
        cause: For a vertex that is ruled out, the clique whose last vertex did it, or -1.
        queue: The cliques that have one vertex left; then those involved in a conflict.
    """

    neighbours: Array
    candidates: Array
    branch: Array
    taken: Array
    scratch: Array
    members: Array
    starts: Array
    clique_of: Array
    left: Array
    cause: Array
    queue: Array


@kernel
def _lowest(sets: Array, row: int, words: int) -> int:
    """The lowest vertex of a set, or -1."""
    for word in range(words):
        if sets[at(row), word]:
            return word * 64 + lowest_bit(sets[at(row), word])
    return -1


@kernel
def _has(sets: Array, row: int, vertex: int) -> bool:
    return bool(sets[at(row), at(vertex >> 6)] & bit(vertex))


@kernel
def _drop(sets: Array, row: int, vertex: int) -> None:
    sets[at(row), at(vertex >> 6)] &= ~bit(vertex)


@kernel
def _cover(search: _Search, level: int, most: int, words: int) -> int:
    """Cover candidates greedily by up to `most` cliques, and make the others the level's branch.

    Returns:
        How many cliques there are. Their vertices are left in `_REST`.
    """
    scratch, cliques, filled = search.scratch, 0, 0
    for word in range(words):
        scratch[_REST, word] = search.candidates[at(level), word]
    vertex = _lowest(scratch, _REST, words)
    while cliques < most and vertex >= 0:
        for word in range(words):
            scratch[_JOINING, word] = scratch[_REST, word]
        while vertex >= 0:
            search.members[at(filled)], search.clique_of[at(vertex)] = vertex, cliques
            filled += 1
            _drop(scratch, _REST, vertex)
            for word in range(words):
                scratch[_JOINING, word] &= search.neighbours[at(vertex), word]
            vertex = _lowest(scratch, _JOINING, words)
        cliques += 1
        search.starts[at(cliques)] = filled
        vertex = _lowest(scratch, _REST, words)
    for word in range(words):
        search.branch[at(level), word] = scratch[_REST, word]
        scratch[_REST, word] ^= search.candidates[at(level), word]
    return cliques


@kernel
def _propagate(search: _Search, vertex: int, cliques: int, words: int) -> int:
    """Take a vertex, and then the last vertex of each unused clique that has only one.

    Returns:
        A clique that has none left, or -1.
    """
    scratch, queued = search.scratch, 0
    for word in range(words):
        scratch[_JOINING, word] = scratch[_REST, word]
    for clique in range(cliques):
        search.left[clique] = search.starts[clique + 1] - search.starts[clique]
        search.queue[at(queued)] = clique
        queued += search.left[clique] == 1
    done, cause = 0, -1
    while True:
        for word in range(words):
            ruled_out = scratch[_JOINING, word] & search.neighbours[at(vertex), word]
            scratch[_JOINING, word] ^= ruled_out
            while ruled_out:
                other = word * 64 + lowest_bit(ruled_out)
                ruled_out &= ruled_out - ONE
                clique = search.clique_of[at(other)]
                search.cause[at(other)] = cause
                search.left[at(clique)] -= 1
                if search.left[at(clique)] == 0:
                    return int(clique)
                search.queue[at(queued)] = clique
                queued += search.left[at(clique)] == 1
        vertex = -1
        while vertex < 0:  # A used clique is queued too if it is of one vertex, but has none here.
            if done == queued:
                return -1
            cause = search.queue[at(done)]
            done += 1
            for member in search.members[search.starts[cause] : search.starts[cause + 1]]:
                if _has(scratch, _JOINING, member):
                    vertex = member


@kernel
def _use_up(search: _Search, emptied: int) -> None:
    """Take the cliques that led to a conflict out of `_REST`, so that each counts only once."""
    search.queue[0], search.left[emptied], waiting = emptied, -1, 1
    while waiting:
        waiting -= 1
        clique = search.queue[at(waiting)]
        for member in search.members[search.starts[clique] : search.starts[clique + 1]]:
            _drop(search.scratch, _REST, member)
            cause = search.cause[at(member)]
            ruled_out = not _has(search.scratch, _JOINING, member)
            if ruled_out and cause >= 0 and search.left[at(cause)] >= 0:
                search.queue[at(waiting)], search.left[at(cause)] = cause, -1
                waiting += 1


@kernel
def _choose_branch(search: _Search, level: int, needed: int, words: int) -> None:
    """Set a level's branch: any `needed` independent candidates include one of its vertices."""
    cliques = _cover(search, level, needed - 1, words)
    for word in range(words):
        waiting = search.branch[at(level), word]
        while waiting:
            vertex = word * 64 + lowest_bit(waiting)
            waiting &= waiting - ONE
            emptied = _propagate(search, vertex, cliques, words)
            if emptied >= 0:
                _use_up(search, emptied)
                _drop(search.branch, level, vertex)


@kernel
def _explore(search: _Search, width: Any, level: int, wanted: int, nodes: int) -> tuple[int, int]:
    """Search on from `level` for `wanted` independent vertices, for so many nodes.

    Level 0 has all the vertices as its branch at first.

    Returns:
        The level to go on from, which is `wanted` at a find and -1 at the end; and the nodes left.
    """
    words = word_count(width)
    while 0 <= level < wanted and nodes > 0:
        vertex = -1
        for word in range(words):
            waiting = search.branch[at(level), word]
            while waiting:  # The highest vertex has the most neighbours, and the smallest subtree.
                vertex = word * 64 + lowest_bit(waiting)
                waiting &= waiting - ONE
        if vertex < 0:
            level -= 1
            continue
        _drop(search.branch, level, vertex)
        _drop(search.candidates, level, vertex)
        search.taken[at(level)] = vertex
        level += 1
        for word in range(words):
            apart = ~search.neighbours[at(vertex), word]
            search.candidates[at(level), word] = search.candidates[at(level - 1), word] & apart
        _choose_branch(search, level, wanted - level, words)
        nodes -= 1
    return level, nodes


def _by_degeneracy(adjacent: Array) -> Array:
    """The vertices in an order in which each has the most neighbours among those up to it."""
    degrees, order = adjacent.sum(axis=1), np.zeros(len(adjacent), np.int64)
    for place in reversed(range(len(order))):
        order[place] = vertex = degrees.argmax()
        degrees -= adjacent[vertex]
        degrees[vertex] = -1
    return order


def proving(incumbent: Incumbent) -> Iterator[float]:
    """Work until the incumbent is done. Yields the effort of each turn."""
    count, ends = incumbent.items, incumbent.clauses.lists.members.reshape(-1, 2)
    adjacent = np.zeros((count, count), np.bool_)
    adjacent[ends[:, 0], ends[:, 1]] = adjacent[ends[:, 1], ends[:, 0]] = True
    order = _by_degeneracy(adjacent)
    neighbours = bitsets.pack(adjacent[order][:, order])
    words = neighbours.shape[1]
    candidates = np.repeat(bitsets.pack(np.ones((1, count), np.bool_)), count + 1, axis=0)
    search = _Search(
        neighbours,
        candidates,
        candidates.copy(),
        np.zeros(count, np.int64),
        np.full((_SCRATCH_SETS, words), ZERO),
        *np.zeros((6, count + 2), np.int64),
    )
    level, nodes = 0, int(_TURN * _NODES_PER_SECOND)
    while not incumbent.done:
        wanted = count - incumbent.upper + 1
        explore = sized(_explore, _STEPS_PER_NODE * nodes)
        level, left = explore(search, width_of(words), level, wanted, nodes)
        if level < 0:
            incumbent.raise_bound(incumbent.upper)
        elif level >= wanted:
            incumbent.offer(np.flatnonzero(~flags_of(order[search.taken[:level]], count)).tolist())
        yield (nodes - left) / _NODES_PER_SECOND
