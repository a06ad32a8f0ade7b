"""A radius: one share of each numeric column's range, within which its numbers match.

It is the neighbourhood rough set under the maximum norm, on columns scaled to run from 0 to 1.
Scaling the width in place of the numbers keeps the arithmetic exact, and makes the radius an
ordinary tolerance for each column, so that nothing after `preparation` needs to know of it.
"""

from decimal import Decimal

from reducta.common.dialect import option
from reducta.common.percent import typed_share
from reducta.data.column import Column
from reducta.data.matching import EXACT
from reducta_encodings.runtime.errors import InputError

# A whole number with more zeros than this is easier to read with an exponent.
_MOST_ZEROS = 15


def as_share(value: object, keyword: str) -> Decimal:
    """A share from 0 to 1 as its decimal digits say. It may be text, such as "0.05" or "5%".

    Raises:
        InputError: If it is anything else. The message names the option by its `keyword`.
    """
    share = typed_share(value)
    if not share.is_finite() or not 0 <= share <= 1:
        raise InputError(
            f"{option(keyword)} must be a share from 0 to 1, such as 0.05 or 5%, not {value!r}"
        )
    return _tidied(share.copy_abs())


def _tidied(number: Decimal) -> Decimal:
    """The same number as a person would write it: 0.30 as 0.3, and 2E+1 as 20."""
    short = EXACT.normalize(number)
    if short == short.to_integral_value() and short.adjusted() <= _MOST_ZEROS:
        return Decimal(int(short))
    return short


def finite_codes(column: Column) -> range:
    """The codes of a column's finite numbers. Only its least and its greatest can be infinite."""
    codes = range(0 if column.numbers is None else len(column.numbers))
    if codes and column.exact_number(codes[0]).is_infinite():
        codes = codes[1:]
    if codes and column.exact_number(codes[-1]).is_infinite():
        codes = codes[:-1]
    return codes


def width_of(column: Column, radius: Decimal) -> Decimal:
    """The tolerance that a radius gives a numeric column.

    An infinity is no part of the range, since it would make every two numbers match.
    """
    if not (finite := finite_codes(column)):
        return Decimal(0)
    least, greatest = column.exact_number(finite[0]), column.exact_number(finite[-1])
    return _tidied(EXACT.multiply(radius, EXACT.subtract(greatest, least)))
