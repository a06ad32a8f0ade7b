"""Counts that can be printed however many digits they have.

Python refuses to write an integer of over 4,300 digits, and a count of reducts can be longer. The
limit belongs to the whole program, so a library must not lift it. `Decimal` has no such limit.
"""

from decimal import Decimal
from functools import cached_property

# A program may lower the limit as far as 640 digits. This many bits are just under that.
_ALWAYS_PRINTED_BITS = 2100


class _LongInteger(int):
    """An integer like any other, except that writing it never fails."""

    @cached_property
    def _digits(self) -> str:
        """Many items share one count, and writing it takes the square of its length."""
        try:
            return super().__repr__()
        except ValueError:
            return str(Decimal(self))

    def __repr__(self) -> str:
        return self._digits

    def __format__(self, specification: str) -> str:
        try:
            return super().__format__(specification)
        except ValueError:
            return format(Decimal(self), specification.removesuffix("d"))


def printable(number: int) -> int:
    """The same number, in a form that `str`, `repr`, `format` and a DataFrame can always show.

    >>> len(str(printable(10**5000)))
    5001
    """
    return number if number.bit_length() <= _ALWAYS_PRINTED_BITS else _LongInteger(number)
