"""Each column's codes in a few buckets, with the buckets that may hold a match for each.

Two rows whose buckets are out of each other's range cannot match. The converse fails where a
bucket holds several codes, so buckets only sift: what passes must still be compared.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reducta_encodings.relations.attributes import Attribute, looked_up
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll

# The most buckets of definite values. With more, the sieve's sets would outgrow the cache.
BUCKETS = 32
# The wildcard has a bucket of its own, after those.
WILD = BUCKETS
# This many rows are enough to make buckets of nearly equal size.
_SAMPLED_ROWS = 4096


class Buckets(NamedTuple):
    """The buckets of some columns.

    Attributes:
        of_rows: By row and item, the bucket.
        counts: For each item, how many buckets its definite values use.
        lowest: By item and bucket, the lowest bucket that may hold a match.
        highest: The highest such bucket.
        directed: For each item, whether its wildcard matches everything only as a first.
    """

    of_rows: Array
    counts: Array
    lowest: Array
    highest: Array
    directed: Array

    def may_match(self, item: int, xs: Array, ys: Array) -> Array:
        """For each pair of rows, whether the item's buckets let it pass."""
        first, second = self.of_rows[xs, item], self.of_rows[ys, item]
        near = (self.lowest[item, second] <= first) & (first <= self.highest[item, second])
        passing: Array = near | (first == WILD) | ((second == WILD) & ~self.directed[item])
        return passing


def buckets_of(attributes: Sequence[Attribute], rows: int) -> Buckets:
    """Buckets of neighbouring codes, with about as many rows in each."""
    by_item = np.empty((len(attributes), rows), np.uint8)
    counts = np.empty(len(attributes), np.int64)
    highest = np.tile(np.arange(BUCKETS + 1), (len(attributes), 1))
    lowest = highest.copy()
    for item, attribute in enumerate(attributes):
        poll()
        table = _bucket_of_each_code(attribute)
        counts[item] = count = int(table[-1]) + 1
        if attribute.has_tolerance:
            last_codes = np.searchsorted(table, np.arange(count), "right") - 1
            highest[item, :count] = table[attribute.highest_match(last_codes)]
            lowest[item, :count] = np.searchsorted(highest[item, :count], np.arange(count))
        if attribute.has_wildcard:
            table[attribute.wildcard] = WILD
        by_item[item] = looked_up(table, attribute.codes)
    directed = np.array([attribute.directed for attribute in attributes], np.bool_)
    return Buckets(np.ascontiguousarray(by_item.T), counts, lowest, highest, directed)


def _bucket_of_each_code(attribute: Attribute) -> Array:
    """Buckets that start at 0, and never fall as the codes rise."""
    if attribute.count <= BUCKETS:
        return np.arange(attribute.count, dtype=np.uint8)
    sample = attribute.codes[:: 1 + len(attribute.codes) // _SAMPLED_ROWS]
    sizes = np.bincount(sample, minlength=attribute.count)
    if attribute.has_wildcard:
        sizes[attribute.wildcard] = 0
    below = np.cumsum(sizes) - sizes
    table: Array = (below * BUCKETS // (sizes.sum() + 1)).astype(np.uint8)
    return table
