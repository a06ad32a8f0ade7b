"""One reduct, quickly, where clauses demand several items: the greedy choice for multicovers.

An item's merit is what the clauses that hold it still lack, added up. So the pairs that are
furthest from their demand count most, and no clause is expanded.
"""

from collections.abc import Sequence

import numpy as np

from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.presolve import list_greedy
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Progress, poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.store import ClauseStore

# This many unmet clauses give each item's share of them to within a few percent.
_SAMPLE = 1000


def reduct(encoding: Encoding, divisors: Array, start: Sequence[int] = ()) -> list[int]:
    """A reduct, from `start` on. `divisors` has each item's cost, as a positive float."""
    held = encoding.held_demands()
    if held is None:
        return _by_samples(encoding, divisors, list(start))
    chosen = list(dict.fromkeys([*held.forced(), *start]))
    clauses, _, lacking = held.after(chosen)
    choose = list_greedy.choose if clauses.sparse else _choose
    return prune(chosen + choose(clauses, divisors, lacking), held.clauses, held.needed)


def prune(chosen: Sequence[int], clauses: ClauseStore, needed: Array) -> list[int]:
    """Drop, last to first, each item of which every clause that holds it has one to spare."""
    if clauses.sparse:
        return list_greedy.prune(chosen, clauses, needed)
    spare, kept = clauses.hits(chosen) - needed, []
    for item in reversed(chosen):
        poll()
        holding = bitsets.holding(clauses.words, item)
        if (holding & (spare <= 0)).any():
            kept.append(item)
        else:
            spare -= holding
    return kept[::-1]


def _merits(clauses: Array, lacking: Array, items: int) -> Array:
    """For each item, what the clauses that hold it lack."""
    merits = np.zeros(items, np.int64)
    for count in np.unique(lacking).tolist():
        merits += count * bitsets.frequencies(clauses[lacking == count], items)
    return merits


def _choose(clauses: ClauseStore, divisors: Array, lacking: Array) -> list[int]:
    chosen, unmet = [], clauses.words
    merits = _merits(unmet, lacking, clauses.items)
    while len(unmet):
        poll(Progress("Choosing items"))
        item = int((merits / divisors).argmax())
        chosen.append(item)
        holding = bitsets.holding(unmet, item)
        merits -= bitsets.frequencies(unmet[holding], clauses.items)
        merits[item] = 0  # It can only fall from here, so the item is never chosen again.
        lacking = lacking - holding
        unmet, lacking = unmet[lacking > 0], lacking[lacking > 0]
    return chosen


def _by_samples(encoding: Encoding, divisors: Array, chosen: list[int]) -> list[int]:
    while len((unmet := encoding.unmet_demands(chosen, _SAMPLE)).needed):
        poll(Progress("Choosing items"))
        taken = bitsets.to_words(bitsets.mask_of(chosen), unmet.clauses.shape[1])
        lacking = unmet.needed - bitsets.sizes(unmet.clauses & taken)
        merits = _merits(unmet.clauses & ~taken, lacking, encoding.items)
        chosen.append(int((merits / divisors).argmax()))
    for item in chosen[::-1]:
        if encoding.sufficient([each for each in chosen if each != item]):
            chosen.remove(item)
    return chosen
