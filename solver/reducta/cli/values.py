"""Read the text of an option that holds a share, or several values."""

import csv

import typer

from reducta.common.percent import typed_share
from reducta_encodings.runtime.errors import InputError


def share(typed: str | float) -> float:
    """A share as a number, whether it is typed as 0.05 or as 5%. The library checks its range.

    >>> share("0.07"), share("7%")
    (0.07, 0.07)
    """
    number = typed_share(typed)
    if number.is_nan():
        raise typer.BadParameter(f"{typed!r} is no share")
    return float(number)


def names(values: list[str] | None) -> list[str] | None:
    """Repeated options, each comma-separated with CSV quoting, as one list."""
    if values is None:
        return None
    rows = csv.reader((value.replace("\r", " ") for value in values), skipinitialspace=True)
    try:
        return [name for row in rows for name in row if name]
    except csv.Error as error:
        raise InputError(f"cannot read a list of names: {error}") from None


def pairs(values: list[str] | None, option: str, sign_first: bool) -> dict[str, str] | None:
    """COLUMN=VALUE options as a mapping.

    Args:
        values: What followed each use of the option.
        option: Its flag, for a complaint.
        sign_first: Whether to split at the first = sign, so that the value may hold more of them.
            Otherwise the name may.
    """
    if not values:
        return None
    split = [value.partition("=") if sign_first else value.rpartition("=") for value in values]
    found = {name: value for name, sign, value in split if name and sign}
    if len(found) < len(values):
        raise InputError(f"{option} takes COLUMN=VALUE, once for each column")
    return found


def widths(values: list[str] | None, option: str) -> str | dict[str, str] | None:
    """One width for all the columns, or COLUMN=WIDTH for each of some."""
    if values and len(values) == 1 and "=" not in values[0]:
        return values[0]
    return pairs(values, option, sign_first=False)
