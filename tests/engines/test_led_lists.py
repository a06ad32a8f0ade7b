"""Lists that begin with a known reduct: `minimum_reducts`, and `all_reducts` within a size."""

import importlib
import io
import json
import random
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import reducta
from helpers import random_clauses
from reducta.engines import policy
from reducta.engines.listing import enumeration, guided_lister
from reducta.engines.parallel import schedule
from reducta.engines.parts import Part
from reducta.questions.running import Running
from reducta_encodings.runtime.errors import Stopped
from reducta_encodings.runtime.watch import clock, poll

ITEMS = 10
ROUTES = ["plain", "guided", "proofs"]


def take(route, monkeypatch):
    """Send problems that a brute force can check along the routes of wide ones."""
    if route == "plain":
        return
    for name, value in [("_ONE_WORD", 0), ("DENSE", 1), ("_VERY_DENSE", 2)]:
        monkeypatch.setattr(policy, name, value)
    monkeypatch.setattr(policy, "_SETS_IN_REACH", 0.5)
    monkeypatch.setattr(policy, "_PLAIN_PER_DEMAND", 0 if route == "proofs" else 100)
    monkeypatch.setattr(guided_lister, "_TRIAL", 2e-9)


def drawn(seed, route):
    """Clauses in one piece or two, some options, and their completions by the definition."""
    chance = random.Random(seed)
    clauses = random_clauses(seed, ITEMS, 9, (2, 5))
    if seed % 2:
        clauses = [chance.sample(range(at, at + 5), chance.randint(2, 3)) for at in (0, 5) * 4]
    redundancy = chance.choice([2, 3] if route == "proofs" else [1, 1, 2])
    given = chance.sample(range(ITEMS), chance.randint(0, 1))
    others = sorted(set(range(ITEMS)) - set(given))

    def suffices(items):
        held = {*items, *given}
        return all(len(held & set(each)) >= min(redundancy, len(each)) for each in clauses)

    answers = [
        tuple(sorted([*items, *given]))
        for size in range(ITEMS + 1)
        for items in combinations(others, size)
        if suffices(items) and not any(suffices(set(items) - {item}) for item in items)
    ]
    options = {"given": given, "redundancy": redundancy, "threads": chance.choice([1, 2])}
    return reducta.Clauses(clauses, range(ITEMS)), options, answers


@pytest.mark.parametrize("engine", ["auto", "sat", "ilp", "search"])
@pytest.mark.parametrize("route", ROUTES)
def test_the_proved_minimum_leads_and_each_other_comes_once(route, engine, monkeypatch):
    take(route, monkeypatch)
    for seed in range(12):
        problem, options, answers = drawn(seed, route)
        chance = random.Random(seed)
        costs = {item: chance.choice([[1], [0, 1, 2], [2, 3]][seed % 3]) for item in range(ITEMS)}
        size = len(answers[0]) if seed % 4 == 1 else None
        price = {
            each: sum(costs[item] for item in each if item not in options["given"])
            for each in answers
            if size is None or len(each) <= size
        }
        expected = sorted(each for each in price if price[each] == min(price.values()))
        options |= {"engine": engine, "max_size": size}
        every = reducta.minimum_reducts(problem, costs, **options)
        assert list(every) == sorted(expected, key=len)
        assert every.complete
        one = reducta.minimum_reducts(problem, costs, limit=1, **options)
        assert list(one) == [one.minimum.reduct]
        assert one.complete == (len(expected) == 1)


@pytest.mark.parametrize("engine", ["auto", "sat", "search"])
@pytest.mark.parametrize("route", ROUTES[1:])
def test_a_led_list_has_just_the_reducts_within_the_size(route, engine, monkeypatch):
    take(route, monkeypatch)
    for seed in range(12):
        monkeypatch.setattr(enumeration, "_LEADING_WORDS", [0, 1000][seed % 4 == 1])
        problem, options, answers = drawn(seed, route)
        size = len(answers[0]) + [1, 2, 0, 1, -1][seed % 5]
        listed = reducta.all_reducts(problem, max_size=size, engine=engine, **options)
        assert list(listed) == [each for each in answers if len(each) <= size]
        assert listed.complete


@pytest.mark.parametrize("engine", ["auto", "sat", "ilp", "search"])
def test_a_stop_after_the_proof_leaves_the_proved_minimum(engine, monkeypatch):
    def stop(*_):
        raise Stopped

    monkeypatch.setattr(Running, "enumeration_from", stop)
    listed = reducta.minimum_reducts(reducta.Clauses(combinations("abc", 2)), engine=engine)
    assert list(listed) == [listed.minimum.reduct]
    assert listed.stopped
    assert not listed.complete


def ring(count):
    """Clauses whose minima are many and known: every turn of one pattern round an odd ring."""
    minima = {
        tuple(sorted((start + 2 * step) % count for step in range(count // 2 + 1)))
        for start in range(count)
    }
    clauses = [[item, (item + 1) % count] for item in range(count)]
    return reducta.Clauses(clauses, range(count)), sorted(minima)


@pytest.mark.parametrize(("engine", "threads"), [("auto", 1), ("search", 2)])
def test_a_whole_short_list_of_wide_minima_is_sorted(engine, threads, monkeypatch):
    module = importlib.import_module("reducta.api.minimum_reducts")
    monkeypatch.setattr(module, "_LEAST_PATIENCE", 1000)
    problem, minima = ring(67)
    assert policy.is_vast(67, 34)
    assert list(reducta.minimum_reducts(problem, engine=engine, threads=threads)) == minima


@pytest.mark.parametrize("stalls", [False, True])
def test_a_slow_list_of_minima_flows_and_still_has_each_once(stalls, monkeypatch):
    take("guided", monkeypatch)
    problem, minima = ring(9)
    seconds, drawn_so_far, cheapest = [0], [], enumeration.Enumeration.cheapest_batches

    def slowly(*arguments):
        for batch in cheapest(*arguments):
            for place in range(len(batch)):
                if len(drawn_so_far) == 3:
                    seconds[0] += 1000 if stalls else 4
                drawn_so_far.append(place)
                poll()
                yield batch[place : place + 1]

    monkeypatch.setattr(clock, "now", lambda: seconds[0])
    monkeypatch.setattr(enumeration.Enumeration, "cheapest_batches", slowly)
    listed = reducta.minimum_reducts(problem, threads=1)
    first = next(listed)
    assert first == listed.minimum.reduct
    assert len(drawn_so_far) < len(minima)
    assert sorted([first, *listed]) == minima
    assert listed.complete
    assert (len(drawn_so_far) > len(minima)) == stalls  # Only a stall makes the work begin anew.


def test_led_lists_work_on_a_dask_cluster(monkeypatch):
    distributed = pytest.importorskip("distributed")
    problem, minima = ring(21)
    submitted = []
    options = {"processes": False, "n_workers": 1, "threads_per_worker": 2}
    with distributed.Client(dashboard_address=None, **options) as client:
        submit = client.submit
        monkeypatch.setattr(
            client, "submit", lambda *args, **named: submitted.append(1) or submit(*args, **named)
        )
        monkeypatch.setattr(schedule, "_FIRST_EFFORT", 1e-7)
        listed = reducta.minimum_reducts(problem, engine="search", executor=client)
        assert (list(listed), listed.complete) == (minima, True)
        assert submitted
        take("guided", monkeypatch)
        assert list(reducta.minimum_reducts(problem, executor=client)) == minima
        assert list(reducta.all_reducts(problem, max_size=11, executor=client)) == minima


def test_a_stop_while_the_first_reduct_is_chosen_still_gives_it(monkeypatch):
    def listener(progress):
        watch.cancelled |= progress.phase == "Choosing items"

    monkeypatch.setattr(clock, "now", lambda: 0)
    table = reducta.Table(pd.DataFrame(np.random.default_rng(0).integers(0, 3, (800, 30))))
    with reducta.Watch.within(None, listener).active() as watch:
        best = reducta.minimum_reduct(table, threads=1)
    assert best.stopped
    assert best.reduct == reducta.heuristic(table).reduct


def test_a_stop_before_the_proof_lists_nothing_and_names_the_best_so_far():
    def listener(progress):
        watch.cancelled = progress.cost is not None

    problem, stream = reducta.Clauses(random_clauses(0, 60, 300, (3, 3))), io.BytesIO()
    with reducta.Watch.within(None, listener).active() as watch:
        listed = reducta.minimum_reducts(problem, threads=1)
        listed.write(stream, "json")
    written, best = json.loads(stream.getvalue()), listed.minimum
    assert (written["reducts"], written["complete"], written["optimal"]) == ([], False, False)
    assert written["best"] == list(map(str, best.reduct))
    assert (
        f"no minimum was proved: the best reduct so far has {best.cost} items" in listed.summary()
    )


def pairs(count, seed=1):
    chance = random.Random(seed)
    return [chance.sample(range(count), 2) for _ in range(count)]


WIDE = {
    "a long chain": ([[item, item + 1] for item in range(20_501)], {}),
    "sat": (pairs(1000), {"engine": "sat"}),
    "ilp": (pairs(1000), {"engine": "ilp"}),
    "rings": ([[5 * at + i, 5 * at + (i + 1) % 5] for at in range(300) for i in range(5)], {}),
    "redundancy": ([list(range(at, at + 60)) for at in range(0, 600, 50)], {"redundancy": 5}),
}


@pytest.mark.parametrize("shape", WIDE)
def test_further_minima_of_wide_clauses_follow(shape):
    clauses, options = WIDE[shape]
    listed = reducta.minimum_reducts(reducta.Clauses(clauses), limit=4, threads=1, **options)
    found = list(listed)
    assert found[0] == listed.minimum.reduct
    assert len(set(found)) == 4
    for reduct in map(set, found):
        assert len(reduct) == listed.minimum.cost
        assert min(len(reduct.intersection(each)) for each in clauses) >= options.get(
            "redundancy", 1
        )


def test_a_size_near_the_least_gives_reducts_of_sparse_clauses():
    clauses = pairs(1000)
    problem = reducta.Clauses(clauses)
    size = reducta.minimum_reduct(problem).cost
    found = set(reducta.all_reducts(problem, max_size=size + 1, limit=5, threads=1))
    assert len(found) == 5
    assert max(map(len, found)) <= size + 1
    assert not reducta.check_reducts(problem, found).wrong
    assert reducta.all_reducts(problem, max_size=size - 1).to_frame().empty


def test_a_split_around_a_set_unfolds_into_a_piece_for_each_of_its_items():
    parts, pieces = Part(0b1, 0b11110).around(0b10110), []
    while parts:
        parts += parts.pop().unfolded()
        pieces.append(parts.pop())
    masks = [(0b10111, 0), (0b111, 0b1000), (0b11, 0b11000), (0b1, 0b11100)]
    assert [(each.chosen, each.allowed) for each in pieces] == masks
    assert [each.share for each in pieces] == pytest.approx([0.25] * 4)


def test_the_summary_names_an_engine_only_if_it_ran():
    forced = reducta.minimum_reduct(reducta.Clauses([["a"], ["b", "c"]]))
    assert forced.summary().endswith("proved minimum; no engine needed")
    assert forced.to_dict()["engine"] == "ilp"
    triangle = reducta.minimum_reduct(reducta.Clauses(combinations("abc", 2)))
    assert triangle.summary().endswith("proved minimum; engine ilp")
