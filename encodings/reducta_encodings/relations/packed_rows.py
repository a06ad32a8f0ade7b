"""Rows packed into words, and the comparison of two of them.

Each row is stored as bit planes, so a few XORs compare 64 attributes. Attributes with a tolerance,
or with too many values for planes to pay, are compared one by one. What matches what comes from
`Attribute`; here it is only packed into words.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.runtime.kernels import ONE, ZERO, Array, at, kernel, prefetch, spread
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets

# Codes of one byte take at most eight planes. Wider ones would add planes for every attribute.
_MOST_PLANAR_CODES = 256


class PackedRows(NamedTuple):
    """The rows, packed for comparing. Bit i of a row's words belongs to item i.

    Attributes:
        planes: By row, word and plane p: bit p of each code. Zero for the `singles`.
        definite: By row, word and side of a pair: which codes can fail to match. It is empty if
            no attribute has a wildcard.
        single_bits: For each item that is compared by its code, its bit within its word.
        single_starts: Word w has those from `single_starts[w]` up to `single_starts[w + 1]`.
        singles: By row: the codes of those items, and the highest codes that they match.
        labels: The label of each row.
    """

    planes: Array
    definite: Array
    single_bits: Array
    single_starts: Array
    singles: Array
    labels: Array


class Filter(NamedTuple):
    """Which pairs a scan wants.

    Attributes:
        agree: The items on which a pair must match, as words.
        differ: The items on which it must not.
        symmetric: Whether to take only the pairs whose first row is the lower.
        keep_empty: Whether to take the pairs that match on everything.
        stride: 0 for every pair; else one pair for every stride-th entry.
    """

    agree: Array
    differ: Array
    symmetric: bool
    keep_empty: bool
    stride: int


@kernel
def compare(rows: PackedRows, x: int, y: int, wanted: Filter, out: Array) -> bool:
    """Write D(x, y) to `out`, the words of one clause, and tell whether the filter wants it."""
    for word in range(len(out)):
        different = ZERO
        for plane in range(rows.planes.shape[2]):
            different |= rows.planes[x, word, plane] ^ rows.planes[y, word, plane]
        # Nothing is stored in this loop, which lets the compiler use vector instructions.
        for single in range(at(rows.single_starts[word]), at(rows.single_starts[word + 1])):
            apart = (rows.singles[x, 0, single] > rows.singles[y, 1, single]) | (
                rows.singles[y, 0, single] > rows.singles[x, 1, single]
            )
            different |= rows.single_bits[single] & spread(apart)
        out[word] = different
    wrong = anything = ZERO
    for word in range(len(out)):
        if len(rows.definite):
            out[word] &= rows.definite[x, word, 0] & rows.definite[y, word, 1]
        wrong |= out[word] & wanted.agree[word] | wanted.differ[word] & ~out[word]
        anything |= out[word]
    return bool((wrong == ZERO) & ((anything != ZERO) | wanted.keep_empty))


@kernel
def fetch(rows: PackedRows, row: int) -> None:
    """Begin to load a row that will soon be compared. Its two ends may be in two cache lines."""
    planes, singles = rows.planes.shape[1] * rows.planes.shape[2], 2 * rows.singles.shape[2]
    prefetch(rows.labels, row)
    prefetch(rows.planes, row * planes)
    prefetch(rows.planes, (row + 1) * planes - 1)
    prefetch(rows.singles, row * singles)
    prefetch(rows.singles, (row + 1) * singles - 1)


def _packed(flags: Sequence[Any], rows: int) -> Array:
    """Columns of zeros and ones, or scalars, as one bitset for each row."""
    octets = np.zeros((-(-len(flags) // 8), rows), np.uint8)
    for item, column in enumerate(flags):
        octets[item >> 3] |= column * np.uint8(1 << (item & 7))
    packed = np.zeros((rows, 8 * bitsets.words_for(len(flags))), np.uint8)
    for place, octet in enumerate(octets):
        poll()
        packed[:, place] = octet
    return packed.view(np.uint64)


def packed_rows(attributes: Sequence[Attribute], labels: Array) -> PackedRows:
    """These columns, packed for `compare`, with an int32 label for each row."""
    planar = {
        item: each
        for item, each in enumerate(attributes)
        if each.count <= _MOST_PLANAR_CODES and not each.has_tolerance
    }
    items = np.array([item for item in range(len(attributes)) if item not in planar], np.int64)
    starts = items.searchsorted(64 * np.arange(bitsets.words_for(len(attributes)) + 1))
    bits = ONE << (items & 63).astype(np.uint64)
    singles = np.empty((len(labels), 2, len(items)), np.int32)
    for place, item in enumerate(items):
        poll()
        attribute = attributes[item]
        singles[:, 0, place] = attribute.codes
        singles[:, 1, place] = attribute.highest_match(attribute.codes)
    planes = _planes(planar, len(attributes), len(labels))
    return PackedRows(planes, _definite(attributes, len(labels)), bits, starts, singles, labels)


def _planes(planar: dict[int, Attribute], items: int, rows: int) -> Array:
    words = bitsets.words_for(items)
    depth = max(((each.count - 1).bit_length() for each in planar.values()), default=0)
    planes = np.empty((rows, words, depth), np.uint64)
    for word, plane in product(range(words), range(depth)):
        bits = [
            (planar[item].codes & (1 << plane) != 0).view(np.uint8) if item in planar else 0
            for item in range(64 * word, min(64 * word + 64, items))
        ]
        planes[:, word, plane] = _packed(bits, rows)[:, 0]
    return planes


def _definite(attributes: Sequence[Attribute], rows: int) -> Array:
    if not any(attribute.has_wildcard for attribute in attributes):
        return np.empty((0, 0, 2), np.uint64)
    sides = [
        _packed([each.is_definite(each.codes, as_second) for each in attributes], rows)
        for as_second in (False, True)
    ]
    return np.stack(sides, axis=2)
