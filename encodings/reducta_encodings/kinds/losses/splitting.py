"""Kernels that split mixed granules by one more column, and count what is then lost.

A granule whose rows all have one label can never lose a row, so only the mixed ones are kept, as
in TANE's stripped partitions. Rows are sorted by label and stay so within each granule. The rows
of one label are then a run, and no table of counts by label is needed.
"""

from typing import NamedTuple

import numpy as np

from reducta_encodings.runtime.kernels import Array, at, kernel

# The columns of a tally, which has a row for each value. A row is all zeros between granules.
_LAST, _RUN, _TOP, _WEIGHT, _LABELS, _ROWS, _PLACE = range(7)
_TALLY_WIDTH = 8
NO_LIMIT = 1 << 62
NOWHERE = -1


class Rows(NamedTuple):
    """A table's distinct rows, sorted by label and then by weight.

    Attributes:
        codes: For each item, the code of each row.
        counts: For each item, a number that its codes are below.
        labels: Each row's label, from 1 up.
        weights: What each row counts for, if it is lost.
        by_majority: Whether the heaviest label of a mixed granule is kept. If not, all is lost.
    """

    codes: Array
    counts: Array
    labels: Array
    weights: Array
    by_majority: bool


class Granules(NamedTuple):
    """Several partitions' mixed granules, each partition in a numbered slot.

    Attributes:
        rows: For each slot, the rows of its granules in turn.
        starts: For each slot, where each granule begins among those and, last, where they end.
        counts: How many granules each slot has.
        tally: Scratch space, for each value.
        touched: Scratch space, for the values that a granule has.
    """

    rows: Array
    starts: Array
    counts: Array
    tally: Array
    touched: Array


def undivided(table: Rows, slots: int) -> Granules:
    """Room for this many partitions. The first has all the rows in one granule."""
    rows, values = len(table.labels), int(table.counts.max(initial=0))
    granules = Granules(
        np.empty((slots, rows), np.int32),
        np.empty((slots, rows // 2 + 2), np.int32),
        np.zeros(slots, np.int64),
        np.zeros((values, _TALLY_WIDTH), np.int64),
        np.empty(values + 1, np.int32),
    )
    granules.rows[0], granules.starts[0, :2] = np.arange(rows), (0, rows)
    granules.counts[0] = rows > 0 and table.labels[0] != table.labels[-1]
    return granules


@kernel
def rows_in(granules: Granules, slot: int) -> int:
    """How many rows lie in the mixed granules of a slot."""
    return int(granules.starts[slot, granules.counts[slot]])


@kernel
def split(
    table: Rows, granules: Granules, source: int, item: int, target: int, limit: int
) -> tuple[int, int, int]:
    """Split the granules of the `source` slot by an item, into the `target` slot or `NOWHERE`.

    It gives up once the loss passes `limit`.

    Returns:
        The loss; the pairs with different labels that still share a granule; and the steps taken.
    """
    codes, labels, weights = table.codes[item], table.labels, table.weights
    rows, starts = granules.rows[source], granules.starts[source]
    new_rows, new_starts = granules.rows[max(target, 0)], granules.starts[max(target, 0)]
    tally, touched = granules.tally, granules.touched
    loss = pairs = end = made = filled = 0
    for granule in range(granules.counts[source]):
        start, end = int(starts[granule]), int(starts[granule + 1])
        if end - start == 2:  # Deep in the search most granules are pairs, which need no tally.
            one, other = at(rows[at(start)]), at(rows[at(start + 1)])
            together = int(codes[one] == codes[other])
            first, second = int(weights[one]), int(weights[other])
            loss += together * (min(first, second) if table.by_majority else first + second)
            pairs += together * first * second
            if target != NOWHERE:
                new_rows[at(filled)], new_rows[at(filled + 1)] = one, other
                new_starts[at(made)] = filled
                made += together
                filled += 2 * together
        else:
            values = 0
            for place in range(start, end):
                row = at(rows[at(place)])
                value, weight = at(codes[row]), int(weights[row])
                touched[at(values)] = value
                values += int(tally[value, _LAST] == 0)
                same = int(tally[value, _LAST] == labels[row])
                run = tally[value, _RUN] * same
                pairs += weight * (tally[value, _WEIGHT] - run)
                tally[value, _LAST], tally[value, _RUN] = labels[row], run + weight
                tally[value, _TOP] = max(tally[value, _TOP], run + weight)
                tally[value, _WEIGHT] += weight
                tally[value, _LABELS] += 1 - same
                tally[value, _ROWS] += 1
            before = filled
            for place in range(values):
                value = at(touched[place])
                mixed = int(tally[value, _LABELS] > 1)
                kept = tally[value, _TOP] if table.by_majority else 0
                loss += mixed * (tally[value, _WEIGHT] - kept)
                if target != NOWHERE:
                    tally[value, _PLACE] = filled if mixed else NOWHERE
                    new_starts[at(made)] = filled
                    made += mixed
                    filled += mixed * tally[value, _ROWS]
                for column in range(_PLACE):
                    tally[value, column] = 0
            if filled > before:
                for place in range(start, end):
                    value = at(codes[at(rows[at(place)])])
                    if tally[value, _PLACE] != NOWHERE:
                        new_rows[at(tally[value, _PLACE])] = rows[at(place)]
                        tally[value, _PLACE] += 1
        if loss > limit:
            break
    if target != NOWHERE:
        new_starts[at(made)] = filled
        granules.counts[target] = made
    return loss, pairs, end + filled


@kernel
def refine(table: Rows, granules: Granules, items: Array, above: int, taken: Array) -> int:
    """Split slot 0 by each item in turn with which the loss stays `above` this. Slot 1 is used.

    Returns:
        The loss after the last item that is flagged as `taken`, or -1 if none is.
    """
    slot, last = 0, -1
    for place in range(len(items)):
        loss, _, _ = split(table, granules, slot, items[place], 1 - slot, NO_LIMIT)
        taken[place] = loss > above
        if loss > above:
            slot, last = 1 - slot, loss
    if slot == 1:
        for place in range(rows_in(granules, 1)):
            granules.rows[0, place] = granules.rows[1, place]
        for place in range(granules.counts[1] + 1):
            granules.starts[0, place] = granules.starts[1, place]
        granules.counts[0] = granules.counts[1]
    return last


@kernel
def score(table: Rows, granules: Granules, items: Array, losses: Array, pairs: Array) -> None:
    """Write what `split` says of slot 0 and each of the items."""
    for place in range(len(items)):
        losses[place], pairs[place], _ = split(table, granules, 0, items[place], NOWHERE, NO_LIMIT)
