"""A minimum that is stopped at any moment has a true bound and a true reduct."""

import random
from fractions import Fraction
from itertools import count

import pandas as pd
import pytest

import brute
import reducta
from helpers import random_clauses, store_of
from reducta.common.status import Status
from reducta.engines import policy
from reducta.engines.minimum.of_clauses import set_within
from reducta.engines.minimum.of_encoding import find_minimum
from reducta.engines.parallel.workers import Workers
from reducta.engines.weights import as_array
from reducta_encodings.kinds.encoding import FromFailures

ITEMS = 11


class StopsAtPoll(reducta.Watch):
    """A watch whose time runs out when it has been asked so many times."""

    def __init__(self, polls):
        super().__init__()
        self.polls = polls

    def seconds_left(self):
        self.polls -= 1
        return float("inf") if self.polls >= 0 else 0.0


class Hidden(FromFailures):
    """Clauses that are shown only two at a time, and never as a matrix."""

    def __init__(self, encoding):
        self.items, self.encoding = encoding.items, encoding

    def missed(self, chosen, limit):
        return self.encoding.missed(chosen, min(limit, 2))


def problem_of(clauses, source):
    if source == "table":
        # The first row differs from each other row in just the columns of one clause.
        rows = [[int(item in clause) for item in range(ITEMS)] for clause in [[], *clauses]]
        return reducta.Table(pd.DataFrame(rows).assign(d=[0] + [1] * len(clauses)), "d")
    problem = reducta.Clauses(clauses, range(ITEMS))
    if source == "failures":
        hidden = Hidden(problem.build_encoding())
        problem.build_encoding = lambda: hidden
    return problem


def answers(clauses, source, costs, **options):
    """The answer at each of the first polls, then at ever fewer, until one is not stopped."""
    polls = 0
    for step in count():
        problem = problem_of(clauses, source)  # Anew, because a problem keeps its matrix.
        with StopsAtPoll(polls).active():
            best = reducta.minimum_reduct(problem, costs, threads=1, **options)
        yield best
        if not best.stopped:
            return
        polls += 1 + step // 12 * polls // 8


@pytest.mark.parametrize("source", ["matrix", "table", "failures"])
@pytest.mark.parametrize("priced", [False, True])
@pytest.mark.parametrize("engine", ["sat", "ilp", "search", "auto", "auto, as if wide"])
def test_a_stopped_bound_is_never_above_the_true_optimum(
    engine, priced, source, tiny_tasks, request, monkeypatch
):
    if source == "table":
        request.getfixturevalue("as_if_tall")
    if engine == "auto, as if wide":  # Local search then takes turns with MaxSAT or with the tree.
        engine = "auto"
        for name, value in {
            "_SMALL_CLAUSES": 0,
            "_ONE_WORD": 0,
            "DENSE": 1,
            "_VERY_DENSE": 1,
        }.items():
            monkeypatch.setattr(policy, name, value)
    midway = 0
    for seed in range(3):
        chance = random.Random(seed)
        clauses = random_clauses(seed, ITEMS, 30, (2, 4))
        costs = {item: Fraction(chance.randint(2, 9), 4) if priced else 1 for item in range(ITEMS)}
        reducts = brute.hitting_sets(clauses)
        max_size = min(map(len, reducts)) if seed == 2 else None
        price = {
            each: sum(costs[item] for item in each)
            for each in reducts
            if max_size is None or len(each) <= max_size
        }
        least = min(price.values())
        for best in answers(
            clauses,
            source,
            costs if priced else None,
            engine=engine,
            max_size=max_size,
        ):
            assert best.reason is None
            assert best.lower_bound <= least
            if best.reduct is not None:
                assert best.cost == price[frozenset(best.reduct)]
            midway += best.stopped and best.lower_bound > 0
        assert (best.optimal, best.cost, best.lower_bound) == (True, least, least)
    assert midway


def test_each_ending_has_its_status():
    ring = reducta.Clauses([[item, (item + 1) % 5] for item in range(5)]).encoding

    def status(max_size=None, **options):
        return find_minimum(ring, as_array([1] * 5), max_size, "sat", Workers(), **options).status

    assert status() is Status.COMPLETE
    assert status(2) is Status.NO
    assert status(good_enough=3) is Status.LIMITED
    with StopsAtPoll(0).active():
        assert status() is Status.STOPPED


def test_a_set_within_a_size_keeps_it_over_all_the_components():
    triangles = [[at + step, at + (step + 1) % 3] for at in (0, 3, 6) for step in range(3)]
    clauses, costs = store_of(triangles, 9), as_array([1] * 9)
    assert set_within(clauses, costs, budget=9, max_size=5, engine="auto") is None
    assert len(set_within(clauses, costs, budget=9, max_size=6, engine="auto")) == 6
