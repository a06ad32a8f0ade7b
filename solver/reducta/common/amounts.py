"""Rough amounts in words: counts, times and sizes of files, however large they are."""

import math

# Up to this, a count is written out. Nobody reads more digits.
_WRITTEN_OUT = 10**15
# Each unit with its seconds. A time is given in the largest of which it has two.
_TIMES = {"years": 31_557_600, "days": 86_400, "hours": 3600, "minutes": 60}
_LONGEST_YEARS = 1000
_SIZES = ("bytes", "kB", "MB", "GB", "TB", "PB")


def roughly(number: int, digits: int = 3) -> str:
    """A count to so many digits.

    >>> roughly(569_216_232), roughly(12), roughly(7314 * 10**500)
    ('569,000,000', '12', '7.31e503')
    """
    exponent = int(math.log10(max(1, number)))
    if number < _WRITTEN_OUT:
        return f"{round(number, digits - 1 - exponent):,}"
    leading, _, carry = f"{number / 10**exponent:.{digits - 1}e}".partition("e")
    return f"{leading}e{exponent + int(carry)}"


def in_full(number: int) -> str:
    """A count with all its digits, unless they are too many to read.

    >>> in_full(1234567), in_full(10**30)
    ('1,234,567', '1.00e30')
    """
    return f"{number:,}" if number < _WRITTEN_OUT else roughly(number)


def time_in_words(seconds: float) -> str:
    """A rough time.

    >>> time_in_words(200), time_in_words(0.2), time_in_words(float("inf"))
    ('about 3 minutes', 'about 1 second', 'over 1,000 years')
    """
    if seconds > _LONGEST_YEARS * _TIMES["years"]:
        return f"over {_LONGEST_YEARS:,} years"
    for unit, length in _TIMES.items():
        if seconds >= 2 * length:
            return f"about {seconds / length:,.0f} {unit}"
    return f"about {seconds:.0f} seconds" if seconds > 1.5 else "about 1 second"


def size_in_words(size: int) -> str:
    """A rough number of bytes.

    >>> size_in_words(28_400_000_000), size_in_words(10**24)
    ('28 GB', '1,000,000,000 PB')
    """
    power = min(len(_SIZES) - 1, int(math.log10(max(1, size // 2))) // 3)
    return f"{roughly((size + 1000**power // 2) // 1000**power, 2)} {_SIZES[power]}"
