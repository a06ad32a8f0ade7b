"""Bytes that are too many to hold at once, for a fingerprint to take in parts."""

from collections.abc import Iterable
from typing import NamedTuple


class LongBytes(NamedTuple):
    """It has the same fingerprint as its parts would have, joined into one `bytes`.

    Attributes:
        length: How many bytes there are in all.
        parts: The bytes in order. They are gone through once.
    """

    length: int
    parts: Iterable[bytes]
