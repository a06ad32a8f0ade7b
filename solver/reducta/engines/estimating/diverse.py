"""Small reducts that overlap little: real alternatives, where a random sample gives typical ones.

They are chosen one at a time. Each is the candidate that has the fewest items in common with those
before it, and then the smallest. Candidates come from greedy runs in which a used item is dear,
and from the start of the list of all reducts. Where the reducts are few, each choice is the best.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np

from reducta.engines.estimating.few import listed_if_few
from reducta.engines.estimating.sampling import DRAWING
from reducta.engines.listing import Enumeration
from reducta_encodings.presolve import greedy
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import Watch, poll, seconds_left
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import ClauseStore

# So many listed reducts are candidates, and listing them may take this part of a time limit.
_LISTED, _LISTING = 20_000, 0.5
# The greedy runs for each choice. All but the first have each cost raised by up to this part.
_RUNS, _NOISE = 12, 0.4
# Each use makes an item dearer by this many fresh ones. The runs take turns with the values, since
# a high price avoids all overlap that it can see, and a low one sees further.
_PRICES = (1000, 3)


def diverse_reducts(
    enumeration: Enumeration, matrix: Callable[[], ClauseStore], limit: int, seed: int
) -> Iterator[list[int]]:
    """Yield so many distinct reducts, or all if there are fewer.

    Args:
        enumeration: Lists the reducts. Its order decides ties.
        matrix: Gives the whole matrix, which is not needed if a few reducts are all there are.
        limit: How many are wanted.
        seed: Fixes the noise in the greedy runs.

    Raises:
        Stopped: If the time runs out.
    """
    random, uses = np.random.default_rng(seed), np.zeros(enumeration.items, np.int64)
    first, clauses, was_cut = listed_if_few(enumeration), None, False
    if first is None:
        clauses = matrix()
        first, was_cut = _first_reducts(enumeration, max(_LISTED, limit))
    listed = Lists(*bitsets.to_sparse(first))
    most = enumeration.items if enumeration.max_size is None else enumeration.max_size
    places = {
        listed.members[start:end].astype(np.int64).tobytes(): place
        for place, (start, end) in enumerate(pairwise(listed.starts.tolist()))
    }
    unused = np.ones(len(places), np.bool_)
    taken: set[tuple[int, ...]] = set()
    while len(taken) < limit:
        poll(DRAWING._replace(found=len(taken)))
        runs = () if clauses is None else _greedy(clauses, uses, random)
        candidates = [each for each in runs if len(each) <= most and tuple(each) not in taken]
        if unused.any():
            candidates.append(_best_listed(listed, unused, uses))
        if not candidates:
            if was_cut:
                raise Stopped
            return
        best = min(candidates, key=lambda each: (uses[each].sum(), len(each)))
        taken.add(tuple(best))
        uses[best] += 1
        if (place := places.get(np.array(best, np.int64).tobytes())) is not None:
            unused[place] = False
        yield best


def _first_reducts(enumeration: Enumeration, count: int) -> tuple[Array, bool]:
    """The start of the list, and whether the time ran out before that was as long as wanted."""
    batches, found, was_cut = [bitsets.empty(enumeration.items)], 0, True
    with Watch.within(max(0.0, seconds_left()) * _LISTING).active(), suppress(Stopped):
        for batch in enumeration.batches():
            batches.append(batch[: count - found])
            found += len(batch)
            poll(DRAWING)
            if found >= count:
                break
        was_cut = False
    return np.concatenate(batches), was_cut


def _greedy(clauses: ClauseStore, uses: Array, random: np.random.Generator) -> Iterator[list[int]]:
    for run in range(_RUNS):
        noise = 1 + min(run, 1) * _NOISE * random.random(clauses.items)
        yield sorted(greedy.by_matrix(clauses, (1 + _PRICES[run % len(_PRICES)] * uses) * noise))


def _best_listed(listed: Lists, unused: Array, uses: Array) -> list[int]:
    """The listed reduct, of those still `unused`, with the least overlap and then size."""
    running = np.concatenate([[0], np.cumsum(uses[listed.members])])
    scores = np.diff(running[listed.starts]) * (len(uses) + 1) + listed.sizes()
    place = np.flatnonzero(unused)[scores[unused].argmin()]
    members: list[int] = listed.members[listed.starts[place] : listed.starts[place + 1]].tolist()
    return members
