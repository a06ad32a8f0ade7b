"""Multiply and divide polynomials whose coefficients are counts, of any number of digits.

Multiplying in one factor after another takes time that grows with the cube of their number, since
the terms and their digits both grow with it. So only runs of factors are multiplied like that, and
the runs are then multiplied in pairs, by a Fourier transform of the bytes of their counts.
"""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from reducta_encodings.runtime.kernels import Array
from reducta_encodings.runtime.watch import poll

# From a size to the number of reducts of that size.
Polynomial = dict[int, int]

# Putting thousands of factors together takes seconds, but this many are soon done.
_FACTORS_PER_POLL = 64
# A run ends when it has this many terms. Up to there, a transform would take longer than it saves.
_TERMS_IN_A_RUN = 200
# A transform cannot be stopped, and on blocks of this many bytes it takes under a second. The limit
# also keeps the result exact. A rounding error is at most 2^-53, times the product of the blocks'
# norms (255² × 2^22), times about 13 for each of 25 stages (Percival, 2003), which is under 0.02.
_BYTES_AT_ONCE = 1 << 22


def product(factors: Iterable[Polynomial], max_size: int | None) -> Polynomial:
    """The counts of the unions of one reduct from each factor, up to `max_size` items.

    Raises:
        Stopped: If the factors are many, and the time runs out.

    Example:
        >>> product([{1: 2, 2: 1}, {1: 3, 2: 5}], max_size=3)
        {2: 6, 3: 13}
    """
    factors = list(factors)
    if not all(factors):
        return {}
    lowest = sum(map(min, factors))
    terms = None if max_size is None else max_size - lowest + 1
    if terms is not None and terms <= 0:
        return {}
    runs = list(_runs(factors, terms))
    while len(runs) > 1:
        runs = [*runs[2:], _times(runs[0], runs[1], terms)]
    return {size: count for size, count in enumerate(runs[0], lowest) if count}


def _runs(factors: list[Polynomial], terms: int | None) -> Iterator[list[int]]:
    """The products of runs of factors, each as its first `terms` counts from its lowest size up."""
    counts = np.ones(1, object)  # Python's integers never overflow.
    for number, factor in enumerate(factors, 1):
        if number % _FACTORS_PER_POLL == 0:
            poll()
        if len(counts) >= _TERMS_IN_A_RUN:
            yield counts.tolist()
            counts = np.ones(1, object)
        own = [factor.get(size, 0) for size in range(min(factor), max(factor) + 1)]
        counts = np.convolve(counts, np.array(own, object))[:terms]
    yield counts.tolist()


def _times(first: list[int], second: list[int], terms: int | None) -> list[int]:
    """The first `terms` counts of a product."""
    counts = [0] * (len(first) + len(second) - 1)
    for (start, block), (other_start, other) in itertools.product(_blocks(first), _blocks(second)):
        poll()
        for place, count in enumerate(_carried(_convolved(block, other)), start + other_start):
            counts[place] += count
    return counts[:terms]


def _blocks(counts: list[int]) -> Iterator[tuple[int, Array]]:
    """Blocks of counts, each with the place of its first. A count is a row of bytes, low first."""
    width = max(counts).bit_length() // 8 + 1
    step = max(1, _BYTES_AT_ONCE // width)
    for start in range(0, len(counts), step):
        rows = b"".join(count.to_bytes(width, "little") for count in counts[start : start + step])
        yield start, np.frombuffer(rows, np.uint8).reshape(-1, width)


def _convolved(first: Array, second: Array) -> Array:
    """The product of two blocks, with nothing carried from one byte's place to the next."""
    rows, width = np.add(first.shape, second.shape) - 1
    shape = _quick_length(int(rows)), _quick_length(int(width))
    spectrum = np.fft.rfft2(first, shape) * np.fft.rfft2(second, shape)
    sums: Array = np.rint(np.fft.irfft2(spectrum, shape)[:rows, :width]).astype("<u8", order="C")
    return sums


def _quick_length(least: int) -> int:
    """A length that is a power of two times at most 8, since small factors make a quick transform.

    >>> _quick_length(7), _quick_length(1001), _quick_length(1025)
    (7, 1024, 1280)
    """
    unit = 1 << max(0, least.bit_length() - 3)
    return -(-least // unit) * unit


def _carried(sums: Array) -> Iterator[int]:
    """The number in each row, where the sum in column k stands for so many times 256^k."""
    for row in sums:
        # Every eighth sum starts where the one before it ends, so together they read as a number.
        yield sum(int.from_bytes(row[at::8].tobytes(), "little") << 8 * at for at in range(8))


def quotient(whole: Polynomial, factor: Polynomial, max_size: int) -> Polynomial:
    """Undo `product`, by long division from the smallest size up.

    That gives the counts without one component far sooner than multiplying all the others.

    >>> quotient({2: 6, 3: 13}, {1: 3, 2: 5}, max_size=3)
    {1: 2, 2: 1}
    """
    lowest = min(factor)
    others: Polynomial = {}
    for size in range(min(whole), min(max_size, max(whole)) + 1):
        explained = sum(ways * others.get(size - part, 0) for part, ways in factor.items())
        others[size - lowest] = (whole.get(size, 0) - explained) // factor[lowest]
    return others
