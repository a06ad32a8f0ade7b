"""The progress of a list, and the early word that it will be out of reach."""

import logging
import math
from dataclasses import dataclass
from typing import Protocol

from reducta.common.amounts import roughly, size_in_words, time_in_words
from reducta.common.dialect import option
from reducta.engines.estimating.foresight import Foresight
from reducta.engines.listing.enumeration import Enumeration
from reducta.engines.protocol import Engine
from reducta.questions.question import Question
from reducta_encodings.runtime.watch import Progress

# A list is out of reach if it would take more bytes or more seconds than these.
_MOST_BYTES, _MOST_SECONDS = 2 * 10**9, 600
# The start of a list is slow, so its pace is taken afterwards, over at least this long.
_PACING_SECONDS = 0.25
_PHASE = "Listing reducts"


class Source(Protocol):
    """Where a list comes from: an `Enumeration`, or a search that needs no clauses."""

    @property
    def engine(self) -> Engine | None:
        """The engine that results name."""

    @property
    def share_done(self) -> float | None:
        """A crude guess at how much of the list is done."""


@dataclass
class Outlook:
    """Looks ahead for one list.

    Attributes:
        question: Which reducts are listed.
        limit: The most that are wanted.
        name_bytes: What the average name takes in the file, or None if no file is being written.
    """

    question: Question
    limit: int | None
    name_bytes: float | None = None
    _warned: bool = False
    _paced_from: tuple[int, float] | None = None

    def progress(self, enumeration: Source, found: int) -> Progress:
        """Give the estimate its turn, log the word if it is due, and say how far the list is.

        Raises:
            Stopped: If the time runs out.
        """
        foresight = enumeration.foresight if isinstance(enumeration, Enumeration) else None
        if foresight is not None:
            foresight.advance(foresight.share_listed(found, self.limit))
        if foresight is None or foresight.total is None:
            return Progress(_PHASE, found, enumeration.share_done)
        total = max(1, found, min(foresight.total, self.limit or foresight.total))
        if self._paced_from is None:
            self._paced_from = found, foresight.elapsed
        listed, seconds = found - self._paced_from[0], foresight.elapsed - self._paced_from[1]
        if not self._warned and listed and seconds >= _PACING_SECONDS:
            share = listed / total
            self._warn(foresight, seconds / share if share else math.inf, total)
        return Progress(_PHASE, found, found / total, total)

    def _warn(self, foresight: Foresight, seconds: float, total: int) -> None:
        names = foresight.mean_size() + len(self.question.given)
        size = total * round(names * (self.name_bytes or 0))
        if size <= _MOST_BYTES and seconds <= _MOST_SECONDS:
            return
        self._warned = True
        needs = time_in_words(seconds) + (f" and fill about {size_in_words(size)}" if size else "")
        logging.getLogger("reducta").info(
            f"note: this list is out of easy reach: roughly {roughly(total, 1)} "
            f"{self.question.answer}s, which would take {needs}. Ask for fewer with "
            f"{option('limit')} or {option('max_size')}, or draw some at random with sample"
        )
