"""The stages of a lazy list of reducts: found in batches, sorted if they are few, cut, named.

Each stage is a generator that draws on the one before. They share a `ListState` with the list, but
never know the list itself. So there is no reference cycle, and a list that is dropped gives up its
threads and its work folder at once.
"""

from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reducta.api.minimum_reduct import Minimum
from reducta.api.outlook import Outlook, Source
from reducta.common.interrupts import STOPS
from reducta.common.status import Status
from reducta.engines.listing.without_matrix import EnumerationWithoutMatrix
from reducta.questions.lease import Lease
from reducta.questions.question import NoReductError
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Deferred, poll
from reducta_encodings.sets import bitsets

# Enough that NumPy's cost for each call does not count, and few enough to stay in the cache.
_NAMED_AT_ONCE = 4096
# After a stop, there is no time to sort more words than this.
_SORTED_AFTER_A_STOP = 1 << 20
# Reducts of very many items are held for sorting only up to this many words (128 MiB) or, where a
# limit has been passed and most of them would be thrown away, up to this many (16 MiB).
_HELD_WORDS = 1 << 24
_HELD_WORDS_PAST_A_LIMIT = 1 << 21

Reduct = tuple[Hashable, ...]
Batches = Generator[Array, None, None]


@dataclass
class ListState:
    """What is known of a list so far. `Reducts` describes the fields that it shows.

    Attributes:
        source: Where the reducts come from, while the list is open.
        first_size: The size of the first reduct, which tells whether any item was needed.
        costly: Whether the reducts come so slowly that a limit must not wait for more to sort.
            Only a whole list of them is sorted.
        as_found: Whether the list has proved too long or too slow to be held back for sorting.
    """

    status: Status = Status.LIMITED
    count: int = 0
    engine: str | None = None
    reason: str | None = None
    minimum: Minimum | None = None
    source: Source | None = None
    first_size: int = 0
    costly: bool = False
    as_found: bool = False


# An enumeration with its completions, and what opens one when the first reduct is asked for.
Opened = tuple[Source, Iterator[Array]]
Opener = Callable[[ListState], AbstractContextManager[Opened]]


def found(outlook: Outlook, opener: Opener, lease: Lease | None, state: ListState) -> Batches:
    """The reducts with the given items, as bitsets. A stop, or a reason for none, ends them."""
    question = outlook.question
    given = bitsets.from_masks([bitsets.mask_of(question.given)], question.items)
    count = 0
    try:
        with opener(state) as (state.source, batches):
            state.costly |= isinstance(state.source, EnumerationWithoutMatrix)
            for batch in batches:
                count += len(batch)
                _note_engine(state)
                yield batch | given if question.given else batch
                poll(outlook.progress(state.source, count))
                if lease:
                    lease.renew()
        if not count:
            state.status, state.reason = Status.NO, question.why_too_large()
    except NoReductError as error:
        state.status, state.reason = Status.NO, str(error)
    except STOPS:
        state.status = Status.STOPPED
    finally:
        _note_engine(state)
        state.source = None


def _note_engine(state: ListState) -> None:
    """A list that begins with a known reduct changes its source after that."""
    if state.source is not None and state.source.engine is not None:
        state.engine = state.source.engine.name


def sorted_if_few(batches: Batches, most: int, limit: int | None, state: ListState) -> Batches:
    """Up to `most` reducts come by size and then by item. More come in the order of finding.

    So do those that would take much memory, and costly ones that are more than the `limit`, that
    are too slow to wait for, or whose list was stopped.
    """
    with closing(batches):
        held, count, words = [], 0, 0
        for batch in batches:
            held.append(batch)
            count += len(batch)
            words += batch.size
            most_words = _HELD_WORDS
            if limit is not None and count > limit:
                most_words = 0 if state.costly else _HELD_WORDS_PAST_A_LIMIT
            if state.as_found or count > most or words > most_words:
                state.as_found = True
                yield from held
                yield from batches
                return
        if state.status is Status.STOPPED and (state.costly or words > _SORTED_AFTER_A_STOP):
            yield from held
        elif held:
            everything = np.concatenate(held)
            yield everything[bitsets.reading_order(everything)]


def limited(batches: Batches, limit: int | None, watch: Deferred, state: ListState) -> Batches:
    """Draw on the earlier stages under the watch, and count up to the limit.

    At the limit it still looks for one more, to tell a whole list from one that was cut.
    """
    with closing(batches):
        while True:
            with watch.resumed():
                batch = next(batches, None)
            if batch is None:
                if state.status is Status.LIMITED:
                    state.status = Status.COMPLETE
                return
            wanted = batch if limit is None else batch[: limit - state.count]
            if len(wanted):
                if not state.count:
                    state.first_size = bitsets.to_mask(wanted[0]).bit_count()
                state.count += len(wanted)
                yield wanted
            if len(wanted) < len(batch):
                return


def named(batches: Iterable[Array], items: Sequence[Hashable]) -> Iterator[Reduct]:
    """Each reduct as a tuple of names, cut from one long tuple because that is the fastest way."""
    names = np.fromiter(items, object)
    for batch in batches:
        for first in range(0, len(batch), _NAMED_AT_ONCE):
            starts, members = bitsets.to_sparse(batch[first : first + _NAMED_AT_ONCE])
            flat = tuple(names.take(members).tolist())
            yield from [flat[start:end] for start, end in pairwise(starts.tolist())]
