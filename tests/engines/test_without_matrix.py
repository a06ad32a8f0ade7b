"""Lists and counts from learned clauses, against the reducts that the definitions give."""

import random
from collections import Counter
from math import inf

import numpy as np
import pandas as pd
import pytest

import brute
import reducta
from helpers import as_sets, random_clauses
from reducta.engines.listing import learned_clauses, without_matrix
from reducta_encodings.kinds.discernibility import Discernibility
from reducta_encodings.runtime.errors import InputError
from toy_kind import Half

WIDTH = 10


@pytest.fixture(params=["never", "always", "poor seed"])
def restarts(request, monkeypatch):
    """With no clauses or few to start from, most are learned."""
    seed = Discernibility.seed
    kept = 3 if request.param == "poor seed" else 0
    monkeypatch.setattr(Discernibility, "seed", lambda self: seed(self)[:kept])
    monkeypatch.setattr(learned_clauses, "_LEARNED_AT_ONCE", 2)
    monkeypatch.setattr(learned_clauses, "_CHECKED_TOGETHER", 3)
    if request.param != "poor seed":
        monkeypatch.setattr(learned_clauses, "_TASK_COST", inf if request.param == "never" else 0)


def patience(monkeypatch, checks):
    monkeypatch.setattr(without_matrix, "checks_for_a_matrix", lambda _: checks)


@pytest.fixture
def no_matrix(as_if_tall, monkeypatch):
    patience(monkeypatch, inf)


def table_and_clauses(seed):
    """A table with a copied column and at times a core, and the clause of each pair of rows."""
    chance = np.random.default_rng(seed)
    rows = chance.integers(0, 2 + seed % 2, (11, WIDTH))
    rows[1] = rows[0]
    rows[1, 4] += seed % 3 == 0
    rows[:, 9] = rows[:, 2]
    clauses = {frozenset(np.flatnonzero(x != y).tolist()) for x in rows for y in rows}
    return reducta.Table(pd.DataFrame(rows), as_is=True), clauses - {frozenset()}


@pytest.mark.parametrize(("engine", "threads"), [("auto", 1), ("search", 3), ("sat", 1)])
def test_lists_and_counts(engine, threads, no_matrix, restarts, tiny_tasks):
    for seed in range(6):
        table, clauses = table_and_clauses(seed)
        core = tuple(sorted(min(each) for each in clauses if len(each) == 1))
        given, without = ({0}, {7}.difference(core)) if seed % 3 == 1 else (set(), set())
        left = [clause - without for clause in clauses if not clause & given]
        reducts = {each | given for each in brute.hitting_sets(left)}
        for size in range(min(map(len, reducts)) - 1, min(map(len, reducts)) + 2):
            wanted = {each for each in reducts if len(each) <= size}
            options = {"given": given, "without": without, "max_size": size}
            options |= {"engine": engine, "threads": threads}
            assert as_sets(reducta.all_reducts(table, **options)) == wanted
            count = reducta.count_reducts(table, **options)
            assert count.complete
            assert count.by_size == Counter(map(len, wanted))
            assert count.by_item == {i: sum(i in each for each in wanted) for i in range(WIDTH)}
            assert count.core == core
            assert set(count.unused) == set(range(WIDTH)).difference(*wanted)
            assert any({2, 9} <= set(each) for each in count.interchangeable) == bool(
                count.by_item[2]
            )
            for group in count.interchangeable:
                rests = [{each - {item} for each in wanted if item in each} for item in group]
                assert rests[0]
                assert all(rest == rests[0] for rest in rests)
        assert table.encoding.built_matrix is None


@pytest.mark.parametrize("checks", [inf, 0])
def test_all_minima_with_costs(checks, as_if_tall, restarts, monkeypatch):
    patience(monkeypatch, checks)
    for seed in range(10):
        table, clauses = table_and_clauses(seed)
        reducts = brute.hitting_sets(clauses)
        choices = [[1], [0, 1, 2], [2, 3], [10**30, 10**30 + 1], [1, 1, 5]][seed % 5]
        costs = dict(enumerate(random.Random(seed).choices(choices, k=WIDTH)))
        size = min(map(len, reducts)) if seed > 4 else WIDTH
        prices = {each: sum(map(costs.get, each)) for each in reducts if len(each) <= size}
        wanted = {each for each, price in prices.items() if price == min(prices.values())}
        assert as_sets(reducta.minimum_reducts(table, costs, max_size=size)) == wanted
        assert (table.encoding.built_matrix is None) == (checks == inf)


@pytest.mark.parametrize("refused", [False, True])
def test_many_reducts_turn_to_the_matrix_if_it_fits(refused, as_if_tall, monkeypatch):
    def refuse(_):
        raise InputError("too large")

    patience(monkeypatch, 4)
    if refused:
        monkeypatch.setattr(Discernibility, "_simplified", refuse)
    for ask in (reducta.all_reducts, reducta.count_reducts):
        table, clauses = table_and_clauses(1)
        wanted = {each for each in brute.hitting_sets(clauses) if len(each) <= 4}
        answer = ask(table, max_size=4)
        if ask is reducta.all_reducts:
            assert as_sets(answer) == wanted
        assert answer.count == len(wanted) > 10
        assert (table.encoding.built_matrix is None) == refused


def checks_until(monkeypatch, most, then):
    """Count the checks that pass, and call `then` from the given number on."""
    passed, missed = [], Discernibility.missed

    def counting(self, chosen, limit):
        found = missed(self, chosen, limit)
        if limit > 1 and not len(found.clauses):
            passed.append(frozenset(chosen))
            if len(passed) >= most:
                then()
        return found

    monkeypatch.setattr(Discernibility, "missed", counting)
    return passed


@pytest.mark.parametrize("ask", [reducta.all_reducts, reducta.count_reducts])
def test_a_stop_keeps_what_was_found_and_claims_no_more(ask, no_matrix, monkeypatch):
    table, clauses = table_and_clauses(1)
    with reducta.Watch.within(None).active() as watch:
        passed = checks_until(monkeypatch, 3, lambda: setattr(watch, "cancelled", True))
        answer = ask(table, max_size=4, threads=1)
        if ask is reducta.all_reducts:
            assert as_sets(answer) == set(passed) < brute.hitting_sets(clauses)
        else:
            assert (answer.unused, answer.interchangeable) == ((), ())
    assert answer.stopped
    assert answer.count == 3


def test_a_limit_checks_only_one_reduct_more(no_matrix, monkeypatch):
    passed = checks_until(monkeypatch, inf, None)
    listed = reducta.all_reducts(table_and_clauses(1)[0], max_size=4, limit=2)
    assert (len(list(listed)), listed.complete, len(passed)) == (2, False, 3)


def test_a_work_folder_uses_the_matrix(no_matrix, tmp_path):
    table, clauses = table_and_clauses(1)
    count = reducta.count_reducts(table, max_size=4, work_dir=tmp_path / "work")
    assert count.count == sum(len(each) <= 4 for each in brute.hitting_sets(clauses))
    assert table.encoding.built_matrix is not None


def test_given_items_that_are_enough(no_matrix):
    table, clauses = table_and_clauses(1)
    reduct = min(brute.hitting_sets(clauses), key=sorted)
    assert as_sets(reducta.all_reducts(table, given=reduct, max_size=6)) == {reduct}


def test_a_kind_that_only_tells_what_a_set_fails():
    problem = Half(table_and_clauses(2)[0])
    reducts = brute.minimal_sets(range(WIDTH), lambda s: problem.encoding.sufficient(sorted(s)))
    assert as_sets(reducta.all_reducts(problem, max_size=2)) == {r for r in reducts if len(r) <= 2}
    assert problem.encoding.built_matrix is None


def test_the_core_by_halving():
    for seed in range(20):
        clauses = random_clauses(seed, 9, 12, (1, 3))
        problem = reducta.Clauses(clauses)
        core = problem.named(without_matrix.core_of(problem.encoding))
        assert set(core) == {clause[0] for clause in clauses if len(clause) == 1}


def test_ilp_lists_the_minima_without_the_matrix(no_matrix):
    for seed in range(6):
        table, clauses = table_and_clauses(seed)
        reducts = brute.hitting_sets(clauses)
        wanted = {each for each in reducts if len(each) == min(map(len, reducts))}
        assert as_sets(reducta.minimum_reducts(table, engine="ilp", threads=1)) == wanted
        assert table.encoding.built_matrix is None
