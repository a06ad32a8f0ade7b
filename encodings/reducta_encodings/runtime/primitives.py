"""The operations that cost a compiled kernel one machine instruction, or none.

These are their plain Python forms, which say what they mean and serve interpreted kernels.
`compiler` gives each its machine form. Authors of kernels get them from `kernels`, with the rest
of what they need.
"""

from typing import Any

from numpy.typing import NDArray


def popcount(word: Any) -> int:
    """How many bits of a word are set."""
    return int(word).bit_count()


def lowest_bit(word: Any) -> int:
    """The position of the lowest set bit of a word that is not zero."""
    value = int(word)
    return (value & -value).bit_length() - 1


def at(index: Any) -> int:
    """Promise that an index is not negative, which saves the compiled loop a test."""
    return int(index)


def prefetch(array: NDArray[Any], index: int) -> None:
    """Hint that an element of a contiguous array will be needed soon. Any index is safe."""


def copy_block(target: NDArray[Any], to: int, source: NDArray[Any], start: int) -> None:
    """Copy 16 bytes between contiguous byte arrays. Both must have room for all 16."""
    target[to : to + 16] = source[start : start + 16]


def word_count(width: Any) -> int:
    """The words in a bitset, from `width_of`: a constant to the compiler where it is a tuple."""
    return len(width) if isinstance(width, tuple) else int(width)
