"""The rows that match a row with another label, where matching is not an equivalence.

Granules overlap under a tolerance, or where a missing value matches any. So each row is asked on
its own whether it has a *rival*: the AND of its match sets is searched for one with another label.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reducta_encodings.kinds.losses.loss import Loss
from reducta_encodings.relations.attributes import Attribute
from reducta_encodings.relations.decisions_met import conflicting
from reducta_encodings.relations.match_sets import as_set
from reducta_encodings.runtime.kernels import ZERO, Array, at, kernel, sized
from reducta_encodings.runtime.watch import poll
from reducta_encodings.sets import bitsets

# The match sets take at most 64 MiB, and the rows are few enough that looking through all of them
# for each is quick. Past either limit, grouping the rows is the better way.
_MOST_WORDS, _MOST_ROWS = 1 << 23, 20_000
# Grouping takes about this many steps for each row.
_GROUPING_STEPS = 200


class _Sets(NamedTuple):
    """Sets of rows.

    Attributes:
        words: One set in each row.
        places: For each row, the place in `words` of its match set on each item, and last that
            of the rows with another label.
    """

    words: Array
    places: Array


@kernel
def _count_rivalled(
    sets: _Sets, chosen: Array, candidates: Array, rivals: Array, losses: Array
) -> None:
    """Add to `losses` the rows that have a rival on the chosen items and on each candidate.

    `rivals` is scratch space: two rows as long as a set, for the words that are not empty.
    """
    for row in range(len(sets.places)):
        places, filled = sets.places[row], 0
        for word in range(sets.words.shape[1]):
            bits = sets.words[at(places[len(places) - 1]), word]
            for item in chosen:
                bits &= sets.words[at(places[at(item)]), word]
            rivals[0, at(filled)], rivals[1, at(filled)] = bits, word
            filled += int(bits != ZERO)
        for place in range(len(candidates)):
            matching = sets.words[at(places[at(candidates[place])])]
            for entry in range(filled):
                if rivals[0, entry] & matching[at(rivals[1, entry])]:
                    losses[place] += 1
                    break


class MatchLoss(Loss):
    """How many rows match, on all the chosen items, a row with another label.

    Args:
        attributes: The columns, which are the items.
        labels: Each row's decision or, to count the rows that are not unique, its own number.
    """

    def __init__(self, attributes: Sequence[Attribute], labels: Attribute) -> None:
        self._attributes, self._labels = attributes, labels
        self.items, self.total = len(attributes), len(labels.codes)
        words = bitsets.words_for(self.total)
        count = sum(column.count for column in (*attributes, labels))
        self._has_sets = self.total <= _MOST_ROWS and count * words <= _MOST_WORDS
        self.effort = self.total * (1 + words // 4 if self._has_sets else _GROUPING_STEPS)

    @cached_property
    def _sets(self) -> _Sets | None:
        """The match sets, or None if they would be too large."""
        if not self._has_sets:
            return None
        columns = [*self._attributes, self._labels]
        words: list[Array] = []
        places = []
        for column in columns:
            poll()
            places.append(column.codes.astype(np.int32) + len(words))
            for code in np.arange(column.count).astype(column.codes.dtype):
                matching = column.matches(np.asarray(code), column.codes)
                words.append(as_set(~matching if column is self._labels else matching))
        return _Sets(np.array(words), np.column_stack(places))

    def _counted(self, sets: _Sets, chosen: Sequence[int], candidates: Array) -> Array:
        poll()
        width = sets.words.shape[1]
        losses, rivals = np.zeros(len(candidates), np.int64), np.empty((2, width), np.uint64)
        count = sized(_count_rivalled, self.total * (width * len(chosen) + len(candidates)))
        count(sets, np.asarray(chosen, np.int64), np.ascontiguousarray(candidates), rivals, losses)
        return losses

    def of(self, chosen: Sequence[int]) -> int:
        """What these items lose."""
        if self._sets is None:
            poll()
            return int(conflicting([self._attributes[item] for item in chosen], self._labels).sum())
        # The labels' own sets are last, and as a candidate they change nothing.
        return int(self._counted(self._sets, chosen, np.array([self.items], np.int64))[0])

    def extended(self, chosen: Sequence[int], candidates: Array) -> tuple[Array, Array]:
        """The loss with each candidate added, which is its own key."""
        if self._sets is None:
            return super().extended(chosen, candidates)
        losses = self._counted(self._sets, chosen, candidates)
        return losses, losses
