"""A list that begins with a reduct which is in hand, before anything is prepared for the rest.

Presolve, a matrix or an engine's first find may each take longer than the time that is left.
A list that ends soon is still sorted, so its first reduct is held back, but only for so long.
"""

import math
import threading
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from reducta.api.reducts_stream import ListState, Opened
from reducta.engines import registry
from reducta.engines.listing.leading import other_than
from reducta.engines.protocol import Engine
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Watch, clock, poll
from reducta_encodings.sets import bitsets


class _Unprepared(NamedTuple):
    """The `Source` of a list that has given only its first reduct."""

    engine: Engine | None
    share_done: float | None = None


class _Patience(Watch):
    """Cancels the work on a list that is still held back for sorting when its seconds are over.

    It has no deadline, since one that was lifted later might already have cut a proof short. And
    only the thread that draws on the list cancels it, so that cannot happen once the list flows.
    """

    def __init__(self, seconds: float, state: ListState) -> None:
        super().__init__(parent=Watch.within(None))
        self._end, self._state, self._thread = clock.now() + seconds, state, threading.get_ident()

    def seconds_left(self) -> float:
        """As for the outer watch, until this one is cancelled."""
        is_held = not self._state.as_found and threading.get_ident() == self._thread
        if is_held and clock.now() >= self._end:
            self.cancelled = True
        return super().seconds_left()


def led_list(
    first: list[int],
    items: int,
    engine: str,
    open_whole: Callable[[], Opened],
    state: ListState,
    patience: float = math.inf,
) -> Opened:
    """The list that a reduct leads.

    Args:
        first: That reduct, without the given items.
        items: How many items there are.
        engine: The name of the engine to show until the rest is prepared, or `auto` for none.
        open_whole: Prepares the whole list, which has the first reduct too.
        state: The list's state, which is told where the rest comes from.
        patience: For how many seconds the list may be held back for sorting.
    """

    def whole() -> Iterator[Array]:
        state.source, batches = open_whole()
        yield from batches

    state.costly = True
    known = bitsets.from_lists([first], items)
    return _Unprepared(registry.find(engine)), _flowing_after(patience, known, whole, state)


def _flowing_after(
    patience: float, known: Array, whole: Callable[[], Iterator[Array]], state: ListState
) -> Iterator[Array]:
    """The `known` reducts and then the others, with the `state` told when to stop holding them.

    That is at the first find after the `patience` is over. If none comes in as long again, the
    work is cut off so that those which are held can go out, and it then begins anew.
    """
    yield known
    watch, due = _Patience(2 * patience, state), clock.now() + patience
    held, others = [known], other_than(known, whole())
    while not state.as_found:
        try:
            with watch.active():
                batch = next(others, None)
        except Stopped:
            if not watch.cancelled:
                raise
            poll()  # An outer stop may have come too.
            batch = known[:0]
        if batch is None:
            return
        held.append(batch)
        state.as_found = watch.cancelled or clock.now() >= due
        yield batch
    if watch.cancelled:
        others = other_than(np.concatenate(held), whole())
    held.clear()
    yield from others
