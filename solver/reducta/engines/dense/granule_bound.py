"""A bound for tables with many labels, from a second search that takes a share of a minimum's time.

On such a table the clauses are long, so the relaxations are weak, and the search on bitsets needs
dozens of times longer for each size. `granule_search` refutes a size some levels sooner, but pays
more for each node. Which is quicker cannot be told beforehand, so they race: the granules get a
small share of the effort, and a large one for as long as the bound is theirs.

It works on the whole problem, since the rows mean nothing to the components that presolve makes.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

import numpy as np

from reducta.engines.minimum.assistance import Standing
from reducta.engines.minimum.incumbent import Incumbent
from reducta_encodings.kinds.encoding import Encoding
from reducta_encodings.kinds.labelled_rows import LabelledRows
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets

# All efforts are in seconds. Most proofs end within this, and so never load the second search.
_PATIENCE = 0.25
# Its share of all the other effort, and its share while it leads.
_TRAILING_SHARE, _LEADING_SHARE = 0.05, 1.0
# A turn is long enough to hide the call, and short enough for a prompt stop.
_TURN = 0.005
# Every two rows are compared once, for the shortest clauses. The rows are cut down so that this
# takes at most so many words, at about this effort for each.
_SCAN_WORDS, _EFFORT_PER_WORD = 8_000_000, 3e-9
# What it takes to lay out one column.
_EFFORT_PER_ITEM = 3e-5
# The search takes memory for each item of a set, and never refutes a size beyond this.
_LARGEST_SIZE = 64


def suits_granules(rows: LabelledRows) -> bool:
    """Whether two typical columns are too few for the labels, so that counting sees further."""
    values = max(2.0, float(np.median([each.count for each in rows.attributes])))
    return len(np.unique(rows.labels)) > values**2


class GranuleBound:
    """Raises the bound of a whole problem, in turns with whatever else works on it.

    Args:
        encoding: What a reduct must do. If it has no labelled rows, nothing is done.
        whole: Its incumbent.
    """

    def __init__(self, encoding: Encoding, whole: Incumbent) -> None:
        self._whole = whole
        self._turns = self._refuting(encoding)
        self._credit = -_PATIENCE * _TRAILING_SHARE
        self._proved: int | None = None

    def after(self, standing: Standing) -> None:
        """Take a share of the effort that others have had.

        Raises:
            Stopped: If the time runs out, or if this has closed the gap, which the proof of a
                component could not know.
        """
        whole = self._whole
        leads = self._proved == whole.lower
        share = _LEADING_SHARE if leads and not whole.wants_first_fit else _TRAILING_SHARE
        self._credit += standing.effort * share
        while self._credit > 0 and not whole.done:
            poll()
            if (spent := next(self._turns, None)) is None:
                break
            self._credit -= spent
            if whole.done:
                raise Stopped
        if leads and standing.upper is not None and standing.upper <= whole.lower:
            raise Stopped

    def _refuting(self, encoding: Encoding) -> Iterator[float]:
        """Refute the least size that would raise the bound, again and again.

        It yields the effort of each turn. That of the preparations comes beforehand, so that they
        wait until they are a small part of the whole.
        """
        whole, words = self._whole, bitsets.words_for(encoding.items)
        yield encoding.items * _EFFORT_PER_ITEM
        rows = encoding.labelled_rows(int((2 * _SCAN_WORDS / words) ** 0.5))
        if rows is None or not suits_granules(rows):
            return
        yield len(rows.labels) ** 2 / 2 * words * _EFFORT_PER_WORD
        from reducta.engines.dense.granule_search import GranuleSearch

        search = GranuleSearch(rows)
        open_costs = np.delete(whole.costs, [*rows.given, *rows.without])
        # Entry k is the least that more than k items cost.
        beyond = list(accumulate(np.sort(open_costs)[:_LARGEST_SIZE].tolist()))
        while (size := bisect_right(beyond, whole.lower)) < len(beyond):
            if whole.max_size is not None:
                size = min(size, whole.max_size)
            if size != search.size:
                search.start(size)
            effort = search.run(_TURN)
            if search.found is not None:
                # Offering may teach an incumbent clauses, which its proof does not expect here.
                copy = whole.copy()
                copy.offer(search.found)
                whole.absorb(copy)
                yield effort
                return
            if search.refuted:
                whole.raise_bound(whole.upper if size == whole.max_size else beyond[size])
                self._proved = whole.lower
            yield effort
