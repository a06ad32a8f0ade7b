"""Read a share that is typed as a number or in percent."""

from decimal import MAX_PREC, Context, Decimal

# It rounds nothing, and gives NaN for text that is no number.
_AS_TYPED = Context(prec=MAX_PREC, traps=[])


def typed_share(typed: object) -> Decimal:
    """The number with just the digits that were typed, or NaN. The caller checks its range.

    It is a decimal, since as floats 0.7 / 100 is not 0.007.

    >>> typed_share("0.007"), typed_share("0.7 %"), typed_share("most")
    (Decimal('0.007'), Decimal('0.007'), Decimal('NaN'))
    """
    text = str(typed).strip()
    number = _AS_TYPED.create_decimal(text.removesuffix("%").rstrip())
    return _AS_TYPED.scaleb(number, -2) if text.endswith("%") else number
