"""A minimum improves at both ends while it is being proved, on any number of threads."""

import math
import random
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

import reducta
from helpers import random_clauses, store_of
from reducta.common.interrupts import CompileCut
from reducta.engines.heuristics import fresh_walks
from reducta.engines.heuristics.list_walk import ListWalk
from reducta.engines.minimum import assistance
from reducta.engines.minimum.incumbent import Incumbent
from reducta.engines.weights import as_array


def after_reports(problem, reports, costs=None, **options):
    """Stop, with no time limit, after so many reports of progress. Returns those too."""
    seen = []

    def listen(progress):
        if progress.bound is not None:
            seen.append((progress.cost, progress.bound))
            watch.cancelled = len(seen) >= reports

    with reducta.Watch.within(None, listen).active() as watch:
        return reducta.minimum_reduct(problem, costs, **{"threads": 1} | options), seen


def hard(seed=0, first=0):
    return [[first + item for item in each] for each in random_clauses(seed, 400, 2000, (3, 3))]


@pytest.mark.parametrize("engine", ["auto", "sat", "search"])
@pytest.mark.parametrize("threads", [1, 2])
def test_it_beats_the_heuristic_long_before_any_proof(engine, threads):
    problem = reducta.Clauses(hard())
    best, seen = after_reports(problem, 100, engine=engine, threads=threads)
    costs, bounds = (list(each) for each in zip(*seen, strict=True))
    assert best.stopped
    assert costs[0] == reducta.heuristic(problem).cost > costs[-1] >= best.cost
    assert bounds[0] < bounds[-1] <= best.lower_bound
    assert (costs, bounds) == (sorted(costs, reverse=True), sorted(bounds))
    assert reducta.check_items(problem, best.reduct).minimal


@pytest.mark.parametrize("threads", [1, 2])
def test_a_run_repeats(threads):
    first, second = (after_reports(reducta.Clauses(hard()), 130, threads=threads) for _ in range(2))
    assert first[0].reduct == second[0].reduct
    assert [cost for cost, _ in first[1]] == [cost for cost, _ in second[1]]


def test_components_improve_while_an_earlier_one_is_being_proved():
    pieces = [hard(seed, 400 * seed) for seed in range(3)]
    best, _ = after_reports(reducta.Clauses([each for piece in pieces for each in piece]), 60)
    for seed, piece in enumerate(pieces):
        own = [item for item in best.reduct if item // 400 == seed]
        assert len(own) < reducta.heuristic(reducta.Clauses(piece)).size


def test_a_first_fit_ends_once_the_components_fit_together():
    problem = reducta.Clauses([each for seed in range(3) for each in hard(seed, 400 * seed)])
    room, fitting = reducta.heuristic(problem).size - 30, []  # No one component can save so many.

    def listen(progress):
        if progress.cost is not None:
            fitting.append(progress.cost)
        watch.cancelled = len(fitting) > 20

    with reducta.Watch.within(None, listen).active() as watch:
        assert reducta.heuristic(problem, max_size=room).size <= room
    assert len(fitting) == 1


def test_a_stop_keeps_the_best_that_was_shown_when_an_item_is_free():
    def listen(progress):
        if progress.cost is not None:
            shown.append(progress.cost)
            watch.cancelled = shown[-1] < shown[0]

    problem, shown = reducta.Clauses(random_clauses(1, 200, 3000, (30, 40)), range(200)), []
    with reducta.Watch.within(None, listen).active() as watch:
        best = reducta.minimum_reduct(problem, dict.fromkeys(range(200), 1) | {0: 0}, threads=1)
    assert best.cost <= shown[-1] < shown[0]


def test_it_is_never_worse_than_the_heuristic_however_early_the_stop():
    table = reducta.Table(pd.DataFrame(np.random.default_rng(0).integers(3, size=(900, 40))))
    for problem in (table, reducta.Clauses(hard())):
        for reports in (1, 2, 4):
            assert after_reports(problem, reports)[0].size <= reducta.heuristic(problem).size


@pytest.mark.parametrize(
    ("items", "count", "sizes", "prices"),
    [(400, 2000, (3, 3), [1]), (600, 300, (50, 70), range(10, 14)), (200, 3000, (30, 40), [1])],
    ids=["short", "wide", "dense"],
)
def test_the_bound_reaches_that_of_the_linear_relaxation(items, count, sizes, prices):
    clauses = random_clauses(1, items, count, sizes)
    costs = random.Random(1).choices(prices, k=items)
    matrix = np.zeros((count, items))
    for row, clause in enumerate(clauses):
        matrix[row, clause] = -1
    wanted = math.ceil(linprog(costs, matrix, [-1] * count, bounds=(0, 1)).fun - 1e-6)

    def listen(progress):
        watch.cancelled = (progress.bound or 0) >= wanted

    with reducta.Watch.within(60, listen).active() as watch:
        best = reducta.minimum_reduct(
            reducta.Clauses(clauses, range(items)), dict(enumerate(costs)), threads=1
        )
    assert best.lower_bound >= wanted


def test_sparse_clauses_with_redundancy_improve_at_both_ends():
    problem = reducta.Clauses(random_clauses(0, 3000, 6000, (4, 6)))
    best, seen = after_reports(problem, 40, redundancy=2)
    assert best.cost < seen[0][0] == reducta.heuristic(problem, redundancy=2).cost
    assert best.lower_bound > 0.7 * best.cost
    assert reducta.check_items(problem, best.reduct, redundancy=2).minimal


def test_a_shortlist_has_the_best_items_overall_and_of_each_clause():
    incumbent = Incumbent(store_of([[0, 1, 2, 3], [4, 5, 6], [7]], 9), as_array([1] * 9))
    reduced = np.array([0, 1, 2, 3, 9, 8, 7, 20, 30])
    assert fresh_walks._shortlist(incumbent, reduced, 3).tolist() == [0, 1, 2, 5, 6, 7]


def test_a_walk_on_shortlists_improves_the_whole_problem():
    costs = as_array(random.Random(0).choices([1, 2], k=1500))
    incumbent = Incumbent.started(
        store_of(random_clauses(0, 1500, 100, (40, 60)), 1500), costs, None
    )
    greedy, turns = incumbent.upper, fresh_walks.on_shortlists(incumbent, 0.005)
    for _ in range(30):
        next(turns)
    assert incumbent.lower <= incumbent.upper < greedy
    assert incumbent.clauses.hits(incumbent.best).all()


def test_ctrl_c_in_a_compile_keeps_the_best_so_far(monkeypatch):
    def cut(*_):
        watch.cancelled = True
        raise CompileCut

    monkeypatch.setattr(ListWalk, "run", cut)
    problem = reducta.Clauses(hard())
    with reducta.Watch.within(None).active() as watch:
        best = reducta.minimum_reduct(problem, threads=1)
    assert best.stopped
    assert 0 < best.lower_bound < best.cost <= reducta.heuristic(problem).cost


def test_the_helpers_stay_in_this_process_whatever_the_executor(monkeypatch):
    monkeypatch.setattr(assistance, "_PATIENCE", 0.0)
    with ProcessPoolExecutor(1) as pool:
        best, seen = after_reports(reducta.Clauses(hard()), 60, threads=2, executor=pool)
    assert best.cost < seen[0][0]


def test_many_tiny_components_are_left_to_their_proofs(monkeypatch):
    def started(items):
        clauses = store_of(random_clauses(1, items, 3 * items, (3, 3)), items)
        return Incumbent.started(clauses, as_array([1] * items), None, [])

    helped = set()
    monkeypatch.setattr(assistance.Assistant, "_work_here", lambda _, team: helped.add(team))
    tiny = [started(16) for _ in range(40)]
    assert sum(not each.done for each in tiny) > 20
    assistance.Assistant([*tiny, started(40)], eager=True).after(0.5)
    assert len(helped) == 1
