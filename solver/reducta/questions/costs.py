"""Users' costs as exact numbers, and as whole multiples of one unit for the engines."""

import math
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from reducta.common.limits import MAX_COST_EXPONENT
from reducta.common.names import listed
from reducta.data.numerals import exact
from reducta.problems.problem import InputWarning, Problem
from reducta_encodings.runtime.errors import InputError

# These are decimals, so that a cost with a vast exponent is refused before it becomes a fraction.
_LEAST, _MOST = Decimal(f"1e-{MAX_COST_EXPONENT}"), Decimal(f"1e{MAX_COST_EXPONENT}")


def exact_cost(cost: object, subject: str) -> Fraction:
    """A cost as its decimal digits say, so that 0.1 + 0.2 is 0.3.

    Raises:
        InputError: If it is no usable cost. The message opens with the `subject`.
    """
    number = cost if isinstance(cost, Fraction) else _finite_decimal(cost)
    if number and not (_LEAST <= number <= _MOST or -_MOST <= number < 0):
        raise InputError(
            f"{subject} is out of range: a cost other than 0 must lie between "
            f"1e-{MAX_COST_EXPONENT} and 1e{MAX_COST_EXPONENT}"
        )
    if number is None or number < 0:
        raise InputError(f"{subject} must be a number from 0 up, not '{cost}'")
    return Fraction(number)


def _finite_decimal(cost: object) -> Decimal | None:
    if type(cost) is int:  # Python makes no text of more than some thousands of digits.
        return Decimal(cost)
    try:
        number = exact(str(cost))
    except ValueError:
        return None
    return number if number.is_finite() else None


def exact_costs(
    problem: Problem, costs: Mapping[Any, Any], decided: Collection[int]
) -> list[Fraction]:
    """The cost of each item, in the items' order.

    One price list often serves several tables, so a name that is not an item is passed over
    with a warning. A misspelt name still shows, because its item then has no cost.

    Args:
        problem: Whose items are priced.
        costs: From name to cost.
        decided: The items that are given or ruled out, which need no cost.
    """
    if not hasattr(costs, "items"):
        raise InputError("costs must map each item to its cost")
    found: dict[int, Fraction] = {}
    strangers = []
    # A long price list has few distinct prices, and each is parsed once.
    parsed: dict[str | int, Fraction] = {}
    for name, cost in costs.items():
        if not (places := problem.item_names.matches(name)):
            strangers.append(name)
            continue
        item = places[0] if len(places) == 1 else problem.find_items([name], "costs")[0]
        if item in found:
            raise InputError(f"costs: '{name}' is given twice")
        subject = f"costs: the cost of '{name}'"
        if type(cost) not in (str, int):
            found[item] = exact_cost(cost, subject)
            continue
        if cost not in parsed:
            parsed[cost] = exact_cost(cost, subject)
        found[item] = parsed[cost]
    passed_over = f"{listed(strangers)}: not among the {problem.noun}s to choose from"
    if omitted := problem.named(set(range(len(problem.items))) - {*found, *decided}):
        message = f"costs: no cost for {listed(omitted)}"
        raise InputError(f"{message}; there are costs for {passed_over}" if strangers else message)
    if strangers:
        warnings.warn(f"costs passed over for {passed_over}", InputWarning, stacklevel=5)
    free = Fraction()
    return [found.get(item, free) for item in range(len(problem.items))]


def unit_and_weights(
    problem: Problem, costs: Mapping[Any, Any], decided: Collection[int]
) -> tuple[Fraction, list[int]]:
    """The `common_unit` of the `exact_costs`, and each of them in that unit."""
    # A long price list often has just the items in their order, and few distinct prices. Then
    # each price is worked out once. Equal values of different types need not be the same price.
    if isinstance(costs, dict) and tuple(costs) == tuple(problem.items):
        kinds = set(map(type, costs.values()))
        if len(kinds) == 1 and kinds <= {int, float, str, Decimal}:
            # The way below names the item whose cost is unusable. A signalling NaN has no hash.
            with suppress(InputError, TypeError):
                prices = {cost: exact_cost(cost, "a cost") for cost in set(costs.values())}
                unit = common_unit(list(prices.values()))
                weights = dict(zip(prices, in_units(list(prices.values()), unit), strict=True))
                return unit, [weights[cost] for cost in costs.values()]
    each = exact_costs(problem, costs, decided)
    unit = common_unit(each)
    return unit, in_units(each, unit)


def common_unit(costs: Sequence[Fraction]) -> Fraction:
    """The largest number of which every cost is a whole multiple.

    >>> common_unit([Fraction(3, 2), Fraction(1, 4)])
    Fraction(1, 4)
    """
    denominator = math.lcm(*{cost.denominator for cost in costs})
    wholes = in_units(costs, Fraction(1, denominator))
    return Fraction(math.gcd(*wholes) or 1, denominator)


def in_units(costs: Sequence[Fraction], unit: Fraction) -> list[int]:
    """How many units each cost is. Dividing fractions would look for a common factor each time."""
    above, below = unit.as_integer_ratio()
    return [cost.numerator * below // (cost.denominator * above) for cost in costs]
