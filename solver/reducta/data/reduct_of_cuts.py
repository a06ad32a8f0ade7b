"""Discretize as rough-set theory does: take each possible cut for an item, and find a reduct."""

from collections.abc import Callable, Sequence

import numpy as np

from reducta_encodings.cutting.cuts import Measurement, boundary_cuts
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.restriction import Restricted
from reducta_encodings.kinds.table import decision_encoding, information_encoding
from reducta_encodings.presolve import greedy
from reducta_encodings.presolve.pipeline import presolve
from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets

Encode = Callable[[Sequence[Attribute]], Encoding]

# Each candidate is a column of its own, so their number is bounded, and so are their cells.
_MOST_CANDIDATES, _CANDIDATE_CELLS = 8000, 40_000_000
_FEWEST_CANDIDATES = 8  # for each column, however many columns there are
# Up to this many candidates, trying every subset takes a moment.
_EXACT_CANDIDATES = 20
_PAIRS_AT_ONCE = 1000


def reduct_of_cuts(
    columns: Sequence[Measurement],
    others: Sequence[Attribute],
    decision: Attribute | None,
    preserve: str,
) -> list[Array]:
    """For each column, few cuts that with the `others` keep all that the exact numbers keep."""
    objects = len(columns[0].exact.codes)

    def encode(attributes: Sequence[Attribute]) -> Encoding:
        if decision is None:
            return information_encoding(attributes, objects)
        return decision_encoding(attributes, decision, preserve)

    decisions = np.arange(objects) if decision is None else decision.codes
    candidates = _candidates(columns, others, decisions, encode)
    items = [(place, int(cut)) for place, cuts in enumerate(candidates) for cut in cuts]
    none = np.zeros(0, np.int64)
    given = [*others, *(column.binned(none) for column in columns if column.has_gaps)]
    encoding = encode([*(columns[place].binned(np.array([cut])) for place, cut in items), *given])
    encoding = Restricted(encoding, range(len(items), encoding.items), ())
    if len(items) <= _EXACT_CANDIDATES:
        chosen = _smallest(encoding)
    else:
        chosen = greedy.by_partition(encoding)[0]
    kept: list[list[int]] = [[] for _ in columns]
    for item in sorted(chosen):
        place, cut = items[item]
        kept[place].append(cut)
    return [np.array(cuts, np.int64) for cuts in kept]


def _candidates(
    columns: Sequence[Measurement], others: Sequence[Attribute], decisions: Array, encode: Encode
) -> list[Array]:
    """For each column, a bounded number of cuts that together lose nothing."""
    most = min(_MOST_CANDIDATES, _CANDIDATE_CELLS // len(decisions)) // len(columns)
    candidates = []
    for column in columns:
        known = column.exact.codes < column.numbers
        cuts = boundary_cuts(
            column.exact.codes[known], decisions[known], max(_FEWEST_CANDIDATES, most)
        )
        candidates.append(cuts)
    exact = [column.exact for column in columns]
    while True:  # Thinned candidates may fail a few pairs, each of which then gets a cut.
        coarse = [*others, *map(Measurement.binned, columns, candidates)]
        pairs = encode([*coarse, *exact]).missed(range(len(coarse)), _PAIRS_AT_ONCE).pairs
        if not len(pairs):
            return candidates
        for place, column in enumerate(columns):
            low, high = np.sort(column.exact.codes[pairs].astype(np.int64), axis=1).T
            apart = (low < high) & (high < column.numbers)
            candidates[place] = np.union1d(candidates[place], (low + high - 1)[apart] // 2)
            pairs = pairs[~apart]


def _smallest(encoding: Encoding) -> list[int]:
    """A smallest reduct of a few items: the greedy one, unless some subset is smaller."""
    presolved = presolve(encoding.build_matrix().clauses)
    chosen = [group[0] for group in presolved.forced]
    for component in presolved.components:
        best = greedy.by_matrix(component.clauses)
        subsets = np.arange(1 << component.items, dtype=np.uint64)
        subsets = subsets[np.bitwise_count(subsets) < len(best)]
        for clause in component.clauses.words[:, 0]:
            poll()
            subsets = subsets[subsets & clause != 0]
        if len(subsets):
            best = bitsets.members_of(int(subsets[np.bitwise_count(subsets).argmin()]))
        chosen += [component.twins[item][0] for item in best]
    return chosen
