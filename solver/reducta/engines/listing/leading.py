"""Put reducts that are known at the head of a list, which then leaves them out.

An engine may take long to reach its first reduct, or start again from the beginning. Whoever has
some already gives those at once, and each reduct still comes just once.
"""

from collections.abc import Iterable, Iterator

import numpy as np

from reducta_encodings.runtime.kernels import Array


def led_by(known: Array, batches: Iterable[Array]) -> Iterator[Array]:
    """The `known` sets, and then the others. Nothing is asked of `batches` before that."""
    yield known
    yield from other_than(known, batches)


def other_than(known: Array, batches: Iterable[Array]) -> Iterator[Array]:
    """The sets that are not `known`, in batches that are not empty. No set may come twice."""
    keys, awaited = np.sort(_keys(known)), len(known)
    for batch in batches:
        others = batch
        if awaited:
            own = _keys(batch)
            others = batch[keys.take(keys.searchsorted(own), mode="clip") != own]
            awaited -= len(batch) - len(others)
        if len(others):
            yield others


def _keys(sets: Array) -> Array:
    """Each row as a single value, which NumPy can sort and look up."""
    return np.ascontiguousarray(sets).view(f"V{sets.itemsize * sets.shape[1]}").ravel()
