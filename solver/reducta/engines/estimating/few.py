"""The start of the list of all reducts, which is the whole truth if they are few.

A large table takes long to become clauses, while its small reducts can be listed without them. If
those are few, there is nothing to estimate, and so no need of the matrix.
"""

from contextlib import suppress

import numpy as np

from reducta.engines.listing.enumeration import COUNTING, Enumeration, EnumerationOfMatrix
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Progress, Watch, poll, seconds_left
from reducta_encodings.sets import bitsets

# Each reduct costs a check against the data, and all are wasted if there are more than this.
_FEW = 5000
# The rest of a time limit is kept for the work that follows the list.
_PART_OF_THE_LIMIT = 0.5


def first_reducts(enumeration: Enumeration, count: int) -> tuple[Array, bool]:
    """List up to so many reducts, in a part of the time that is left.

    Returns:
        The reducts as bitsets, and whether the time ran out before they or the list ended.
    """
    batches, found, was_cut = [bitsets.empty(enumeration.items)], 0, True
    with Watch.within(max(0.0, seconds_left()) * _PART_OF_THE_LIMIT).active(), suppress(Stopped):
        for batch in enumeration.batches():
            batches.append(batch[: count - found])
            found += len(batch)
            if found >= count:
                break
            poll(Progress(COUNTING, found))
        was_cut = False
    return np.concatenate(batches), was_cut


def listed_if_few(enumeration: Enumeration) -> Array | None:
    """Every reduct, as bitsets; or None if they are many, or if the matrix is there anyway."""
    if isinstance(enumeration, EnumerationOfMatrix):
        return None
    first, was_cut = first_reducts(enumeration, _FEW + 1)
    return None if was_cut or len(first) > _FEW else first
