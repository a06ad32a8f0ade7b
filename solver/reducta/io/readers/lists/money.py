"""Amounts as people write them: with currency signs, groups of thousands or a decimal comma."""

import re
import unicodedata
from functools import lru_cache

from reducta.data.cells import Cells
from reducta.data.column import Column
from reducta.data.numerals import looks_numeric
from reducta.data.values import Reading
from reducta_encodings.runtime.errors import InputError

_AMOUNT = re.compile(r"(\D*?)([+\-\N{MINUS SIGN}]?[.,]?\d(?:.*\d)?)(?:[.,][-–]|\.)?(\D*)")
# Currencies that are written in letters. Others are known by their sign.
_CURRENCY_WORD = re.compile(
    "aud|brl|cad|chf|cny|czk|dkk|eur|gbp|hkd|huf|inr|jpy|krw|mxn|nok|nzd|pln|rub|sek|sgd|usd|zar"
    "|euros?|dollars?|fr|kr|kč|zł|ft|rs|rmb|lei|元|円"
)
_GROUPING = re.compile(r"(?<=\d)[\s'\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(?!\d))")
_POINT_OR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_WITH_DECIMAL_POINT = frozenset({"$", "us$", "£", "¥", "usd", "gbp"})
_WITH_DECIMAL_COMMA = frozenset({"€", "r$", "eur", "euro", "euros", "kr", "kč", "zł", "pln", "ft"})
_LONGEST = 250  # characters; a longer cell is a remark
PLAIN_NUMBERS_ADVICE = "use a point for decimals, and do not group thousands"


# A price list is gone through several times, and repeats its amounts.
@lru_cache(maxsize=1 << 12)
def amount_of(text: str) -> tuple[str, str] | None:
    """The number and the currency, which may be empty. None if this is no amount.

    >>> amount_of("1 200,50 €"), amount_of("5 min")
    (('1200,50', '€'), None)
    """
    text = unicodedata.normalize("NFKC", text)  # full-width digits and signs
    if len(text) > _LONGEST:
        return None
    if looks_numeric(text):
        return text, ""
    if not (found := _AMOUNT.fullmatch(text)):
        return None
    number = _GROUPING.sub("", found[2])
    currency = (found[1] + found[3]).strip().removesuffix(".").casefold()
    signed = re.fullmatch(r"[a-z]{0,2}(.)", currency)  # as in US$
    is_sign = signed is not None and unicodedata.category(signed[1]) == "Sc"
    if looks_numeric(number) and (not currency or is_sign or _CURRENCY_WORD.fullmatch(currency)):
        return number, currency
    return None


def plain_numbers(texts: list[str]) -> list[str]:
    """Spell a column's amounts as plain decimals. Any other text stays as it is.

    Raises:
        InputError: If the currencies differ, or a point or a comma could mean two things.
    """
    amounts = {text: amount for text in dict.fromkeys(texts) if (amount := amount_of(text))}
    if not amounts:
        return texts
    currencies = sorted({currency for _, currency in amounts.values()} - {""})
    if len(currencies) > 1:
        raise InputError(f"the costs are in {' and '.join(currencies)}; use one currency")
    numbers = [number for number, _ in amounts.values()]
    cells = Cells.from_texts(numbers)
    column = Column.read("cost", cells, Reading())
    if "comma" in column.doubts and _WITH_DECIMAL_POINT.intersection(currencies):
        column = Column.read("cost", cells, Reading(decimal="."))
    if column.numbers is None:
        doubtful = column.doubts.get("comma") or next(
            (number for number in numbers if "," in number or number.count(".") > 1), numbers[0]
        )
        raise InputError(
            f"{doubtful} may have a decimal comma or thousands; {PLAIN_NUMBERS_ADVICE}"
        )
    plain = [column.labels[code] for code in column.codes]
    _require_clear_points(numbers, plain, bool(_WITH_DECIMAL_COMMA.intersection(currencies)))
    spelled = dict(zip(amounts, plain, strict=True))
    return [spelled.get(text, text) for text in texts]


def _require_clear_points(numbers: list[str], plain: list[str], comma_currency: bool) -> None:
    """Where the decimal mark is a comma, 1.200 is more likely 1200 than 1.2."""
    pointed = [
        each for each, read in zip(numbers, plain, strict=True) if "." in each and "." in read
    ]
    decimal_commas = any(re.fullmatch(r"[^.]*,(\d{1,2}|\d{4,})", each) for each in numbers)
    all_thousands = bool(pointed) and all(map(_POINT_OR_THOUSANDS.fullmatch, pointed))
    if all_thousands and (decimal_commas or comma_currency):
        raise InputError(
            f"{pointed[0]} may have a decimal point or thousands; {PLAIN_NUMBERS_ADVICE}"
        )
