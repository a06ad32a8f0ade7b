"""What `auto` chooses, on each side of each threshold."""

import pytest

from helpers import store_of
from reducta import InputError
from reducta.engines import policy
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.weights import as_array
from reducta_encodings.presolve.pipeline import Component


def windows(items, count, size):
    """`count` clauses, each of `size` neighbours on a ring of items."""
    lists = [[(start + step) % items for step in range(size)] for start in range(count)]
    return store_of(lists, items)


def component(items, count, size):
    return Component(windows(items, count, size), [[item] for item in range(items)])


def incumbent(items, size, cost=1, blocked=()):
    costs = as_array([cost] + [1] * (items - 1))
    return Incumbent(windows(items, items, size), costs, blocked=blocked)


def chosen(task, requested="auto"):
    engine = policy.choose(requested, task)
    return None if engine is None else engine.name


@pytest.mark.parametrize(
    ("shapes", "small"),
    [
        ([], True),
        ([(20, 200, 5)], True),
        ([(20, 201, 5)], False),
        ([(20, 100, 5), (20, 101, 5)], False),
        ([(21, 13, 2)], True),  # 2**13 ways to pick an item from each clause
        ([(21, 14, 2)], False),
        ([(5, 3, 2), (21, 14, 2)], False),
    ],
)
def test_small_problems_go_to_the_solvers(shapes, small):
    components = [component(*shape) for shape in shapes]
    assert chosen(policy.Listing(components)) == ("sat" if small else "search")
    assert chosen(policy.Minimizing(components)) == ("ilp" if small else None)


def test_many_small_lists_go_to_the_search():
    small = [component(5, 3, 2)]
    assert [chosen(policy.Listing(small, lists)) for lists in (30, 31)] == ["sat", "search"]


@pytest.mark.parametrize(
    ("items", "size", "cost", "engine"),
    [
        (64, 2, 1, "search"),
        (65, 3, 1, "search"),
        (129, 3, 1, "sat"),
        (320, 2, 1, "search"),
        (321, 2, 1, "sat"),
        (128, 8, 1, "search"),
        (129, 8, 1, "sat"),
        (129, 9, 1, "search"),
        (128, 4, 2**22 - 1, "search"),
        (128, 4, 2**22, "ilp"),
        (100, 15, 2, "search"),
    ],
)
def test_a_component_goes_by_its_width_density_and_costs(items, size, cost, engine):
    assert chosen(policy.MinimizingComponent(incumbent(items, size, cost))) == engine
    other = None if engine == "ilp" else engine
    assert chosen(policy.Confirming(incumbent(items, size, cost))) == other
    assert chosen(policy.Confirming(incumbent(items, size, cost, blocked=[1]))) is None


@pytest.mark.parametrize(("size", "cost", "suits"), [(15, 1, True), (29, 2, False), (30, 2, True)])
def test_wide_clauses_with_costs_go_to_bitsets_only_if_very_dense(size, cost, suits):
    assert policy.suits_bitsets(windows(100, 50, size), as_array([cost] * 100)) is suits


def test_only_dense_clauses_with_no_free_item_are_learned_within_one_search():
    assert chosen(policy.MinimizingWithoutMatrix(incumbent(5, 2))) == "search"
    assert chosen(policy.Learning(incumbent(100, 15))) == "search"
    assert chosen(policy.Learning(incumbent(100, 14))) is None
    assert chosen(policy.Learning(incumbent(100, 15, cost=0))) is None
    assert chosen(policy.Learning(incumbent(100, 15)), "sat") is None
    assert chosen(policy.Learning(Incumbent(store_of([], 3), as_array([1] * 3)))) is None


@pytest.mark.parametrize(
    ("prover", "weighted", "engine"),
    [
        ("ilp", False, "sat"),
        ("ilp", True, "search"),
        ("sat", True, "sat"),
        ("search", False, "search"),
    ],
)
def test_the_prover_lists_the_minima_if_it_can(prover, weighted, engine):
    assert chosen(policy.ListingMinima(prover, weighted)) == engine
    assert chosen(policy.ListingMinima(prover, weighted, is_wide=True)) == "search"


@pytest.mark.parametrize(
    "task",
    [
        policy.Listing([]),
        policy.ListingMinima("sat", False),
        policy.Auditing(),
        policy.Minimizing([]),
        policy.MinimizingComponent(incumbent(5, 2)),
        policy.MinimizingWithoutMatrix(incumbent(5, 2)),
    ],
    ids=lambda task: type(task).__name__,
)
def test_a_name_is_obeyed_or_refused(task):
    assert [chosen(task, name) for name in ("sat", "ilp", "search")] == ["sat", "ilp", "search"]
    with pytest.raises(InputError, match="not 'fast'"):
        chosen(task, "fast")
