"""What the blocks of a covering say about its objects.

A covering is a Boolean array with a row for each block and a column for each object. Read as
attributes, its blocks get the partitions and the pair scans that serve tables.
"""

import numpy as np

from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.relations.partitions import distinct_rows, partition_by
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets


def as_attributes(blocks: Array) -> list[Attribute]:
    """An attribute for each block.

    A block tells x from y when it holds x and not y. So an x outside it matches every y.
    """
    codes = np.ascontiguousarray(blocks).view(np.uint8)
    return [Attribute(row, 2, wildcard=0, directed=True) for row in codes]


def distinct_objects(blocks: Array) -> tuple[Array, Array]:
    """Of objects in just the same blocks the first; and each object's place among those firsts."""
    return distinct_rows(partition_by(as_attributes(blocks), blocks.shape[1]))


def minimal_descriptions(blocks: Array) -> Array:
    """Whether block K is in Md(x): it holds x, and no strictly smaller block inside it does.

    Returns:
        Booleans in the shape of `blocks`.
    """
    objects, places = distinct_objects(blocks)
    sets = bitsets.pack(blocks.take(objects, axis=1))
    sizes = bitsets.sizes(sets)
    minimal = sets.copy()
    for block, members in enumerate(sets):
        poll()
        # The size and the first word rule out most blocks before all the words are compared.
        inside = np.flatnonzero((sizes < sizes[block]) & (sets[:, 0] & ~members[0] == 0))
        inside = inside[~(sets[inside] & ~members).any(axis=1)]
        minimal[block] &= ~np.bitwise_or.reduce(sets[inside], axis=0)
    return bitsets.unpack(minimal, len(objects)).take(places, axis=1)
