"""No rule of presolve loses a reduct, and the numbering that work folders store stays."""

from itertools import product

import pytest

import brute
from helpers import as_sets, random_clauses, store_of
from reducta_encodings.presolve.components import find_components
from reducta_encodings.presolve.forced import take_forced
from reducta_encodings.presolve.pipeline import presolve
from reducta_encodings.presolve.twins import find_twins

pytestmark = pytest.mark.usefixtures("both_stores")


def cases():
    return [store_of(random_clauses(n, 12, 6, (1, 4)), 12).simplified() for n in range(60)]


def reducts(clauses):
    return brute.hitting_sets(clauses.lists.as_python())


def expanded(clauses, twins):
    return [each for found in reducts(clauses) for each in product(*(twins[i] for i in found))]


def joined(choices):
    return as_sets(set().union(*pieces) for pieces in product(*choices))


def test_each_rule_alone():
    for clauses in cases():
        twins = find_twins(clauses)
        firsts = clauses.select([each[0] for each in twins])
        assert as_sets(expanded(firsts, twins)) == reducts(clauses)
        forced, rest = take_forced(clauses)
        assert set(forced) == frozenset.intersection(*reducts(clauses))
        assert joined([[forced], reducts(rest)]) == reducts(clauses)
        parts = [expanded(own, items[:, None].tolist()) for items, own in find_components(clauses)]
        assert joined(parts) == reducts(clauses)


@pytest.mark.parametrize("split", [True, False])
@pytest.mark.parametrize("costs", [None, [1, 2, 3] * 4])
def test_all_the_rules_together(split, costs):
    def cheapest(sets):
        prices = {each: sum(costs[item] for item in each) if costs else 0 for each in sets}
        return {each for each in sets if prices[each] == min(prices.values())}

    for clauses in cases():
        found = presolve(clauses, costs, split)
        choices = [[[item] for item in twins] for twins in found.forced]
        choices += [expanded(each.clauses, each.twins) for each in found.components]
        assert cheapest(joined(choices)) == cheapest(reducts(clauses))


def test_the_numbering_is_pinned():
    lists = [[11], [9, 10], [0, 1], [1, 2], [2, 3], [4, 6], [5, 6, 7]]
    found = presolve(store_of(lists, 12))
    assert found.forced == [[9, 10], [11]]
    assert [(each.twins, each.clauses.lists.as_python()) for each in found.components] == [
        ([[6], [4], [5, 7]], [[0, 1], [0, 2]]),
        ([[1], [2], [0], [3]], [[0, 2], [0, 1], [1, 3]]),
    ]
