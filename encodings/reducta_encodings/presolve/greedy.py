"""One reduct, quickly: choose greedily, then prune (Algorithm 4.7 with its pruning pass).

With the matrix, each choice counts all the unmet clauses. Without it, each counts a sample of the
clauses that the items so far fail, which a table gets from the partition that they make.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.presolve import demand_greedy, list_greedy
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets, pruning
from reducta_encodings.sets.store import ClauseStore, DenseStore

# This many unmet clauses give each item's share of them to within a few percent.
_SAMPLE = 1000
# A free item counts as costing this, which puts it ahead of the others without dividing by zero.
_ALMOST_FREE = 1e-9


def _divisors(costs: Array | None, items: int) -> Array:
    """What each item's count of clauses is divided by: its cost, as a positive float."""
    if costs is None:
        return np.ones(items)
    divisors: Array = np.maximum(costs.astype(np.float64), _ALMOST_FREE)
    return divisors


def _best_item(counts: Array, divisors: Array) -> int:
    """The item in the most clauses for its cost; ties go to the lowest index."""
    return int((counts / divisors).argmax())


def choose_items(clauses: ClauseStore, costs: Array | None = None) -> list[int]:
    """A sufficient set: the core, then again and again the item in the most unmet clauses."""
    chosen, divisors = clauses.core(), _divisors(costs, clauses.items)
    if chosen:
        clauses = clauses.rows(clauses.hits(chosen) == 0)
    if clauses.thin:
        return chosen + list_greedy.choose(clauses, divisors)
    unmet, counts = clauses.words, clauses.frequencies()
    while len(unmet):
        poll()
        chosen.append(_best_item(counts, divisors))
        met = bitsets.holding(unmet, chosen[-1])
        counts -= bitsets.frequencies(unmet[met], clauses.items)
        unmet = unmet[~met]
    return chosen


def prune(
    chosen: Sequence[int], clauses: ClauseStore, confirm: Callable[[list[int]], bool] | None = None
) -> list[int]:
    """Drop, last to first, each item without which the clauses are met and `confirm` agrees."""
    if clauses.thin and confirm is None:
        return list_greedy.prune(chosen, clauses)
    columns = (bitsets.pack(bitsets.holding(clauses.words, item)[None]) for item in chosen)
    kept, _ = pruning.prune(chosen, list(map(bitsets.to_mask, columns)), confirm=confirm)
    return kept


def by_matrix(clauses: ClauseStore, costs: Array | None = None) -> list[int]:
    """A reduct of these clauses."""
    return prune(choose_items(clauses, costs), clauses)


def reduct(encoding: Encoding, costs: Array | None = None) -> list[int]:
    """A reduct, by the matrix or without it, whichever is quicker."""
    if encoding.greedy_needs_no_matrix():
        return by_partition(encoding, costs)[0]
    return by_matrix(encoding.build_matrix().clauses, costs)


def choices(
    encoding: Encoding, costs: Array | None, start: Sequence[int] = ()
) -> Iterator[tuple[int, Array]]:
    """Greedy choices without the matrix, each with the sample of unmet clauses behind it."""
    chosen, divisors = list(start), _divisors(costs, encoding.items)
    while len(sample := encoding.missed(chosen, _SAMPLE).clauses):
        poll(Progress("Choosing items"))
        if not sample.any():  # The clauses are all empty, so no item can help.
            return
        chosen.append(_best_item(bitsets.frequencies(sample, encoding.items), divisors))
        yield chosen[-1], sample


def by_partition(
    encoding: Encoding, costs: Array | None = None, start: Sequence[int] = ()
) -> tuple[list[int], Array]:
    """A reduct, from `start` on, and the clauses that were seen on the way."""
    if encoding.has_demands:
        reduct = demand_greedy.reduct(encoding, _divisors(costs, encoding.items), start)
        return reduct, bitsets.empty(encoding.items)
    steps = list(choices(encoding, costs, start))
    seen = np.concatenate([bitsets.empty(encoding.items), *(sample for _, sample in steps)])
    chosen = [*start, *(item for item, _ in steps)]
    return prune(chosen, DenseStore(seen, encoding.items), encoding.sufficient), seen
