"""Granular reducts of a covering, for all seven types of approximation.

The items are the blocks. Types 5 to 7 rest on the neighbourhoods N(x), and types 1 to 4 on the
minimal descriptions Md(x). Both come down to c(x, y), the blocks that hold x and not y.

A dense covering is taken as Booleans, with a row for each block and a column for each object. Its
blocks are then attributes, and it gains all that serves tall tables. A sparse covering is left to
`sparse_covering`.
"""

import numpy as np

from reducta_encodings.kinds.discernibility import Discernibility
from reducta_encodings.kinds.encoding import Encoding, FromClauses
from reducta_encodings.kinds.redundancy import RedundantClauses
from reducta_encodings.kinds.sparse_covering import SparseCovering
from reducta_encodings.relations.blocks import as_attributes, distinct_objects, minimal_descriptions
from reducta_encodings.relations.coverings import as_booleans
from reducta_encodings.relations.pair_groups import BOTH, FIRST, SECOND, PairGroups
from reducta_encodings.relations.pair_scan import Pairs
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.absorption import MinimalSets
from reducta_encodings.sets.sparing import SparingSets
from reducta_encodings.sets.store import ClauseStore, StoredMatrix

# Blocks overlap, so pairing within them meets some pairs twice. It must save this factor to pay.
_SPARSE = 2


def neighbourhood_encoding(blocks: Array, full: bool = False) -> Discernibility:
    """Types 5 to 7: each c(x, y), and a cover clause, which is c(x, an object in no block).

    Args:
        blocks: The covering.
        full: Whether to give the matrix of Definition 3.3 as it stands, with repeated objects and
            with no cover clauses.
    """
    objects = np.arange(blocks.shape[1]) if full else distinct_objects(blocks)[0]
    sides = np.full(len(objects), BOTH, np.uint8)
    blocks = blocks.take(objects, axis=1)  # Indexing would give columns, which are slow to turn.
    poll()
    if not full:
        blocks = np.pad(blocks, ((0, 0), (0, 1)))
        objects, sides = np.append(objects, -1), np.append(sides, np.uint8(SECOND))
    pairs = Pairs(as_attributes(blocks), np.arange(len(objects)), sides)
    if not full:
        # Two objects that share no block give just the cover clause of the first. So in a sparse
        # covering it is enough to pair the objects of each block, and the one in no block.
        sizes = np.count_nonzero(blocks, axis=1)
        if (sizes * (sizes + 1.0)).sum() < pairs.everything.pairs / _SPARSE:
            pairs.everything = _within_blocks(blocks[sizes > 0], sides)
    return Discernibility(pairs, objects)


def _within_blocks(blocks: Array, sides: Array) -> PairGroups:
    """A group for each block, of its objects and the last object."""
    sizes = np.count_nonzero(blocks, axis=1)
    poll()
    rows = np.flatnonzero(blocks | (np.arange(len(sides)) == len(sides) - 1)) % len(sides)
    starts = np.concatenate([[0], np.cumsum(sizes + 1)])
    return PairGroups((rows * 4 + sides[rows]).astype(np.int32), starts, sizes * (sizes + 1))


class DescriptionEncoding(FromClauses):
    """Types 1 to 4: a copy of each block in some Md(x); for 2 and 4, also shared blocks."""

    def __init__(self, blocks: Array, kind: int) -> None:
        self.items = len(blocks)
        self._blocks = blocks
        self._kind = kind

    def collect(self, minimal: MinimalSets) -> None:
        """Add a clause for each set of equal blocks that is needed, and those of shared blocks."""
        described = minimal_descriptions(self._blocks)
        needed = described.any(axis=1)
        copies: dict[bytes, list[int]] = {}
        for block in np.flatnonzero(needed).tolist():
            copies.setdefault(np.packbits(self._blocks[block]).tobytes(), []).append(block)
        owners = [(described[same[0]].argmax(), -1) for same in copies.values()]
        clauses = bitsets.from_lists(list(copies.values()), self.items)
        minimal.add(clauses, np.array(owners, np.int64).reshape(-1, 2))
        if self._kind in (2, 4):
            self._shared_blocks(np.asarray(self._blocks[~needed].any(axis=0))).collect(minimal)

    def _shared_blocks(self, in_union: Array) -> Discernibility:
        """{K: x, y in K} is c(x, the complement of y).

        Objects in no block that is a union of others share only blocks that are kept anyway.
        """
        objects = distinct_objects(self._blocks)[0]
        objects = objects[in_union[objects]]
        labels = np.arange(len(objects))
        if self._kind == 4:
            alone = self._blocks[self._blocks.sum(axis=1) == 1].any(axis=0)
            labels[alone[objects]] = -1
        blocks = self._blocks[:, objects]
        return _holding_both(blocks, blocks, labels, objects)

    def with_redundancy(self, redundancy: int) -> Encoding:
        """Keep the operators of whatever covering a loss of blocks leaves."""
        return RedundantClauses(self.items, redundancy, lambda: self._sparing(redundancy))

    def _sparing(self, redundancy: int) -> StoredMatrix:
        """The clauses that `collect` gives the minimal ones of.

        After a loss, a block may cease to be a union of others. So each block K has a clause for
        each of its objects x: the blocks inside K that hold x. Type 4 excuses a pair only while
        {x} is a block, so the copies of {x} join the clause of the blocks that x and y share.
        """
        sparing, objects = SparingSets(self.items, redundancy), distinct_objects(self._blocks)[0]
        blocks = self._blocks[:, objects]
        members, holders = bitsets.pack(blocks), bitsets.pack(blocks.T)
        for block, flags in enumerate(blocks):
            poll()
            inside = bitsets.pack(~(members & ~members[block]).any(axis=1)[None])
            owners = np.column_stack([objects[flags], np.full(np.count_nonzero(flags), -1)])
            sparing.add(holders[flags] & inside, owners)
        if self._kind in (2, 4):
            excusing = (self._blocks.sum(axis=1) == 1) & (self._kind == 4)
            labels = np.arange(len(objects))
            _holding_both(blocks, blocks | excusing[:, None], labels, objects).collect(sparing)
        return sparing.all_kept()


def _holding_both(firsts: Array, seconds: Array, labels: Array, objects: Array) -> Discernibility:
    """For x and y with two labels, the blocks that hold x in `firsts` and y in `seconds`."""
    sides = np.repeat(np.array([FIRST, SECOND], np.uint8), len(objects))
    pairs = Pairs(as_attributes(np.hstack([firsts, ~seconds])), np.tile(labels, 2), sides)
    return Discernibility(pairs, np.tile(objects, 2))


def _has_long_lists(blocks: ClauseStore) -> bool:
    """Whether the lists of c(x, y) would have more entries than the cross table has cells.

    This is reckoned for blocks that fall at random. An object has about one clause for each of its
    blocks, and one for each two of them that share another object.
    """
    degree, size = blocks.entries / blocks.items, blocks.entries / len(blocks)
    clauses = degree + degree**2 / 2 * min(1, size**2 / blocks.items)
    return clauses * degree > len(blocks)


def granular_encoding(blocks: ClauseStore, kind: int, fits: bool) -> Encoding:
    """The reducts of a covering that keep its approximations of one type.

    Args:
        blocks: The objects of each block.
        kind: The type, from 1 to 7.
        fits: Whether the cross table may be made. From that, one reduct needs no matrix.
    """
    if blocks.sparse and not (kind >= 5 and fits and _has_long_lists(blocks)):
        return SparseCovering(blocks, kind)
    flags = as_booleans(blocks)
    return neighbourhood_encoding(flags) if kind >= 5 else DescriptionEncoding(flags, kind)
