"""The exact answer under a size limit, where probes would first need a costly matrix.

A large table takes long to become clauses, while its small reducts can be listed without them. If
those are few, the list is the whole truth, and there is nothing to estimate.
"""

from contextlib import suppress

import numpy as np

from reducta.engines.listing import Enumeration
from reducta.engines.tradeoff.listing import EnumerationByLoss
from reducta.engines.without_matrix import EnumerationWithoutMatrix
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Progress, Watch, poll, seconds_left
from reducta_encodings.sets import bitsets

# Each reduct costs a check against the data, and all are wasted if there are more than this.
_MOST_LISTED = 5000
# The rest of a time limit is kept for the matrix and the probes.
_PART_OF_THE_LIMIT = 0.5


def listed_if_few(enumeration: Enumeration) -> Array | None:
    """Every reduct, as bitsets; or None if they are many, or if the matrix is there anyway."""
    if not isinstance(enumeration, EnumerationWithoutMatrix | EnumerationByLoss):
        return None
    batches, found = [bitsets.empty(enumeration.items)], 0
    with Watch.within(max(0.0, seconds_left()) * _PART_OF_THE_LIMIT).active(), suppress(Stopped):
        for batch in enumeration.batches():
            batches.append(batch)
            found += len(batch)
            if found > _MOST_LISTED:
                return None
            poll(Progress("Counting reducts", found))
        return np.concatenate(batches)
    return None
