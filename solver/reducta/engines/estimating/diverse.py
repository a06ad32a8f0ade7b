"""Small reducts that overlap little: real alternatives, where a random sample gives typical ones.

They are chosen one at a time. Each is the candidate that has the fewest items in common with those
before it, and then the smallest. Candidates come from greedy runs in which a used item is dear,
and from the start of the list of all reducts. Where the reducts are few, each choice is the best.
"""

from collections.abc import Callable, Iterator

import numpy as np

from reducta.common.limits import MAX_SAMPLE, require_sample
from reducta.engines.estimating.few import first_reducts, listed_if_few
from reducta.engines.estimating.sampling import DRAWING
from reducta.engines.listing.enumeration import Enumeration
from reducta_encodings.presolve import greedy
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import ClauseStore

# So many listed reducts are candidates, or as many as are wanted if that is more.
_LISTED = 20_000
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
        InputError: If there are more of them than a sample may hold.
        Stopped: If the time runs out.
    """
    random, uses = np.random.default_rng(seed), np.zeros(enumeration.items, np.int64)
    first, clauses, was_cut = listed_if_few(enumeration), None, False
    if first is None:
        clauses = matrix()
        first, was_cut = first_reducts(enumeration, max(_LISTED, min(limit, MAX_SAMPLE + 1)))
    require_sample(min(limit, len(first)))
    listed = _Listed(first)
    most = enumeration.items if enumeration.max_size is None else enumeration.max_size
    taken: set[tuple[int, ...]] = set()
    while len(taken) < limit:
        poll(DRAWING._replace(found=len(taken)))
        runs = () if clauses is None else _greedy(clauses, uses, random)
        candidates = [each for each in runs if len(each) <= most and tuple(each) not in taken]
        if (from_list := listed.best(uses, taken)) is not None:
            candidates.append(from_list)
        if not candidates:
            if was_cut:
                raise Stopped
            return
        best = min(candidates, key=lambda each: (uses[each].sum(), len(each)))
        taken.add(tuple(best))
        uses[best] += 1
        yield best


def _greedy(clauses: ClauseStore, uses: Array, random: np.random.Generator) -> Iterator[list[int]]:
    """The reducts of some greedy runs, in which an item is dearer the more it has been used."""
    for run in range(_RUNS):
        noise = 1 + (_NOISE if run else 0.0) * random.random(clauses.items)
        yield sorted(greedy.by_matrix(clauses, (1 + _PRICES[run % len(_PRICES)] * uses) * noise))


class _Listed:
    """The listed reducts, as candidates."""

    def __init__(self, sets: Array) -> None:
        self._lists = Lists(*bitsets.to_sparse(sets))
        self._spent = np.zeros(len(sets), np.bool_)  # those that are known to have been taken

    def best(self, uses: Array, taken: set[tuple[int, ...]]) -> list[int] | None:
        """The one with the least overlap and then size, among any that are not taken."""
        starts, members = self._lists
        overlaps = np.diff(np.concatenate([[0], np.cumsum(uses[members])])[starts])
        scores = overlaps * (len(uses) + 1) + self._lists.sizes()
        while len(places := np.flatnonzero(~self._spent)):
            place = places[scores[places].argmin()]
            reduct: list[int] = members[starts[place] : starts[place + 1]].tolist()
            if tuple(reduct) not in taken:
                return reduct
            self._spent[place] = True
            poll()
        return None
