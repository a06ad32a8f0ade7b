"""Count, for each of the 64 bits of a word, how many of some words lack it.

A word serves as eight counters of one byte each. So a word costs eight additions with no branch,
where going through its bits would cost one and a likely misprediction for each.
"""

import numpy as np

from reducta_encodings.runtime.kernels import ZERO, Array, at, kernel

# The lowest bit of each byte, and the whole of the lowest byte.
_LOW_BITS = np.uint64(0x0101010101010101)
_BYTE = np.uint64(0xFF)


@kernel
def count_absences(words: Array, first: int, end: int, stride: int, counts: Array) -> None:
    """Set the 64 `counts` from `words[first:end:stride]`, which must be at most 255 words."""
    for shift in range(0, 8, 2):
        even = odd = ZERO  # Two at a time halve the passes over the words.
        for place in range(first, end, stride):
            absent = ~words[at(place)] >> np.uint64(shift)
            even += absent & _LOW_BITS
            odd += absent >> np.uint64(1) & _LOW_BITS
        for byte in range(0, 64, 8):
            counts[byte + shift] = even >> np.uint64(byte) & _BYTE
            counts[byte + shift + 1] = odd >> np.uint64(byte) & _BYTE
