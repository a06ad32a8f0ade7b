"""No proof rests on floating point: costs of every size, on every engine, against brute force."""

import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import highspy
import numpy as np
import pytest

import brute
import reducta
from helpers import as_sets, random_clauses, store_of
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.solvers import mip as ilp
from reducta.engines.solvers import relaxation
from reducta.engines.solvers.branch_and_bound import BranchAndBound
from reducta.engines.weights import as_array
from reducta.questions.question import Question
from reducta_encodings.runtime.watch import in_background

ENGINES = ["auto", "sat", "search", "ilp"]
COSTS = {
    "huge beside small": lambda chance: chance.choice([1, 2, 3, 8, 9, 10**13, 10**16, 10**18]),
    "mostly huge": lambda chance: chance.choice([3, 10**18, 10**18 + 1, 2 * 10**18 - 1]),
    "thirteenth digit": lambda chance: 10**12 + chance.randrange(5),
    "eighteenth digit": lambda chance: 10**18 - chance.randrange(5),
    "tiny": lambda chance: f"{chance.randint(0, 9)}e-9",
    "every magnitude": lambda chance: f"{chance.randint(1, 9)}e{chance.randint(-9, 17)}",
    "both ends": lambda chance: chance.choice(["1e-9", "2e-9", "3e-9", "1e18"]),
    "twenty-seventh digit": lambda chance: 10**18 + Fraction(chance.randrange(4), 10**9),
    "past any float": lambda chance: chance.randint(1, 3) + Fraction(chance.randrange(4), 10**400),
    "floats": lambda chance: chance.random() * 10 ** chance.randint(-3, 3),
}


def prices(clauses, costs, max_size=None):
    return {
        reduct: sum(Fraction(str(costs[item])) for item in reduct)
        for reduct in brute.hitting_sets(clauses)
        if max_size is None or len(reduct) <= max_size
    }


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", COSTS)
def test_minima_are_exact(kind, engine):
    for seed in range(25):
        chance = random.Random(seed)
        items = chance.choice([8, 11, 23])
        clauses = random_clauses(seed, items, chance.randint(6, 10), (2, 4))
        costs = {item: COSTS[kind](chance) for item in range(items)}
        options = {"engine": engine, "max_size": chance.choice([None, None, 3, 4])}
        price = prices(clauses, costs, options["max_size"])
        least = min(price.values(), default=None)
        cheapest = {reduct for reduct in price if price[reduct] == least}
        problem = reducta.Clauses(clauses, range(items))
        best = reducta.minimum_reduct(problem, costs, **options)
        assert best.optimal == bool(price)
        assert not price or frozenset(best.reduct) in cheapest
        every = reducta.minimum_reducts(problem, costs, **options)
        assert (as_sets(every), every.complete) == (cheapest, True)


def incumbents(count):
    for seed in range(count):
        chance = random.Random(seed)
        clauses = random_clauses(seed, 12, 14, (2, 4))
        cost = chance.choice([COSTS["huge beside small"], COSTS["mostly huge"], lambda _: 1])
        costs = [cost(chance) for _ in range(12)]
        size = chance.choice([None, 4, 5])
        incumbent = Incumbent(store_of(clauses, 12), as_array(costs), size)
        yield incumbent, min(prices(clauses, costs, size).values(), default=None)


@pytest.mark.parametrize("duals", ["true", "noise"])
def test_the_trees_bound_is_true_at_every_step_whatever_highs_says(duals, monkeypatch):
    if duals == "noise":
        noise, whole = np.random.default_rng(0), relaxation.Relaxation._whole_prices
        monkeypatch.setattr(
            relaxation.Relaxation,
            "_whole_prices",
            lambda self, found: whole(self, found * 1.3 + noise.normal(0, 50, len(found))),
        )
    for incumbent, least in incumbents(40):
        tree = BranchAndBound(incumbent)
        while not incumbent.settled:
            next(tree.proving())
            assert least is None or incumbent.lower <= least
        assert (incumbent.best and incumbent.upper) == least


def test_the_relaxation_works_after_highs_has_run_with_more_threads():
    def root_bound():
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("threads", 3)
        highs.run()
        cycle = [[item, (item + 1) % 9] for item in range(9)]
        incumbent = Incumbent(store_of(cycle, 9), as_array([1] * 9))
        list(BranchAndBound(incumbent).bounding())
        return incumbent.lower

    with ThreadPoolExecutor(1) as pool:  # HiGHS keeps its number of threads for each thread
        assert pool.submit(root_bound).result() == 5


def test_a_wrong_answer_from_highs_is_not_believed(monkeypatch):
    calls = []
    monkeypatch.setattr(ilp, "improve", lambda incumbent: calls.append(incumbent))
    for seed in range(30):
        clauses = random_clauses(seed, 12, 25, (2, 3))
        best = reducta.minimum_reduct(reducta.Clauses(clauses), engine="ilp")
        assert (best.size, best.optimal) == (min(map(len, brute.hitting_sets(clauses))), True)
    assert calls


def test_highs_finds_the_optimum_of_a_small_program():
    for incumbent, least in incumbents(30):
        if not incumbent.weighted:
            ilp.improve(incumbent)
            assert (incumbent.best and incumbent.upper, incumbent.lower) == (least, 0)


def test_what_highs_has_found_is_kept_when_its_time_runs_out(monkeypatch):
    def cut_short(solve, _):
        in_background(solve)  # HiGHS keeps a count of threads for each thread that has used it.
        watch.cancelled = True
        raise reducta.Stopped

    monkeypatch.setattr(ilp, "in_background", cut_short)
    incumbent = Incumbent(store_of([[0, 1], [1, 2]], 3), as_array([1] * 3))
    with reducta.Watch.within(None).active() as watch, pytest.raises(reducta.Stopped):
        ilp.improve(incumbent)
    assert incumbent.best == [1]


def test_costs_of_other_names_are_passed_over_with_a_warning():
    problem = reducta.Clauses([["a", "b"], ["b", "c"]])
    with pytest.warns(reducta.InputWarning, match="passed over for z"):
        assert reducta.minimum_reduct(problem, {"a": 1, "b": 5, "c": 1, "z": "free"}).cost == 2
    assert reducta.minimum_reduct(problem, {"b": 5}, given="a", without="c").cost == 5
    with pytest.raises(reducta.InputError, match=r"no cost for c; there are costs for cc"):
        reducta.minimum_reduct(problem, {"a": 1, "b": 5, "cc": 1})


@pytest.mark.parametrize(
    "shape", [(300, 2500, (3, 12)), (400, 1500, (2, 4)), (200, 3000, (30, 40))]
)
def test_the_heuristic_stops_at_the_first_fit(shape):
    """None of these minima can be proved in the time, and each beats the greedy reduct."""
    problem = reducta.Clauses(random_clauses(0, *shape))
    room = reducta.heuristic(problem).size - 1
    limit = reducta.Watch.within(100)
    with limit.active():
        found = reducta.heuristic(problem, max_size=room)
    assert limit.seconds_left() > 0
    assert found.size <= room
    assert reducta.check_items(problem, found.reduct).minimal


@pytest.mark.parametrize("prices", [[4, 6, 4], [0.1, 0.25, 0.1], ["1.5", "0", "1.50"]])
def test_the_order_of_a_price_list_changes_nothing(prices):
    problem, costs = reducta.Clauses([["a", "b", "c"]]), dict(zip("abc", prices, strict=True))
    for each in (costs, dict(reversed(costs.items()))):
        question = Question(problem, costs=each)
        assert [question.cost_of([item]) for item in range(3)] == [
            Fraction(str(price)) for price in prices
        ]
    with pytest.raises(reducta.InputError, match="the cost of 'b' must be"):
        Question(problem, costs=costs | {"b": type(prices[0])(-1)})
