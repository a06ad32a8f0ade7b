import random
from functools import partial

import pandas as pd
import pytest

import brute
import reducta
from brute_redundancy import KINDS, random_case, survives
from helpers import as_sets
from panels import has_redundancy, panel_of, random_calls
from reducta.problems.redundant import Redundant
from toy_kind import Half


@pytest.fixture(params=["compact", "every pair", "no pair"])
def each_holding(request, monkeypatch):
    """Each way in which the demands of pairs may be held."""
    if request.param != "compact":
        request.getfixturevalue("as_if_tall")
    if request.param == "no pair":
        monkeypatch.setattr("reducta_encodings.kinds.every_pair._EASY_BYTES", -1)


def cases(kind, count):
    for seed in range(count):
        chance = random.Random(f"{kind} {seed}")
        problem, does = random_case(chance, kind)
        redundancy = chance.choice([2, 2, 3, 4])
        items = range(len(problem.items))
        yield chance, problem, items, redundancy, survives(items, does, redundancy)


def check_questions(kind, count, engines):
    for chance, problem, items, redundancy, holds in cases(kind, count):
        given = frozenset(each for each in items if chance.random() < 0.1)
        without = [each for each in items if each not in given and chance.random() < 0.1]
        max_size = chance.choice([None, None, chance.randint(0, len(items))])
        costs = chance.choice([None, {each: chance.randint(0, 5) for each in items}])
        choices = {"given": given, "without": without, "max_size": max_size}
        choices["redundancy"] = redundancy
        free = set(items) - given - set(without)
        completions = brute.minimal_sets(free, lambda each, g=given, h=holds: h(each | g))
        wanted = {each | given for each in completions}
        wanted = {each for each in wanted if max_size is None or len(each) <= max_size}
        prices = costs or dict.fromkeys(items, 1)
        least = min((sum(prices[i] for i in each - given) for each in wanted), default=None)

        lister, minimizer = (chance.choice(each) for each in engines)
        assert as_sets(reducta.all_reducts(problem, engine=lister, **choices)) == wanted
        assert reducta.count_reducts(problem, engine=lister, **choices).count == len(wanted)
        best = reducta.minimum_reduct(problem, costs, engine=minimizer, **choices)
        quick = reducta.heuristic(problem, costs, **choices)
        assert best.cost == least
        for found in (best, quick):
            assert frozenset(found.reduct) in wanted if wanted else found.reason


ENGINES = (["auto", "search", "sat"], ["auto", "search", "sat", "ilp"])


@pytest.mark.parametrize("kind", KINDS)
def test_every_question_agrees_with_trying_every_loss(kind):
    check_questions(kind, 25, ENGINES)


@pytest.mark.parametrize("kind", ["information", "positive-region", "generalized-decision", 5])
def test_however_the_pairs_are_held(kind, each_holding):
    check_questions(kind, 15, ENGINES)


@pytest.mark.parametrize("kind", ["clauses", "set cover"])
def test_clauses_held_as_lists(kind, as_if_sparse):
    check_questions(kind, 30, ENGINES)


@pytest.mark.parametrize("kind", KINDS)
def test_check_agrees_with_trying_every_loss(kind):
    for _, problem, items, redundancy, holds in cases(kind, 20):
        redundant = Redundant(problem, redundancy)
        for chosen in brute.subsets(items):
            check = reducta.check_items(redundant, chosen)
            assert check.sufficient == holds(chosen) == redundant.encoding.sufficient(list(chosen))
            if check.sufficient:
                assert set(check.redundant) == {each for each in chosen if holds(chosen - {each})}
            assert str(check)


def test_a_short_clause_absorbs_nothing():
    found = reducta.all_reducts(reducta.Clauses([[1], [1, 2, 3]]), redundancy=2)
    assert as_sets(found) == {frozenset({1, 2}), frozenset({1, 3})}


def test_a_redundancy_past_all_the_items_takes_every_useful_one():
    clauses = reducta.Clauses([[1, 2], [2, 3]], [1, 2, 3, 4])
    assert reducta.minimum_reduct(clauses, redundancy=10**30).reduct == (1, 2, 3)
    assert reducta.check_items(clauses, [1, 2, 3], redundancy=10**30).minimal


def test_excluded_items_are_named_with_the_pair():
    frame = pd.DataFrame({"a": [0, 1], "b": [0, 1], "c": [0, 0]}, index=["x", "y"])
    found = reducta.minimum_reduct(reducta.Table(frame), without="a", redundancy=2)
    assert found.reason == "without a, objects x and y are told apart by fewer than 2 columns"


def test_what_cannot_reach_it_is_named():
    cover = reducta.SetCover({"t1": {"r1", "r2"}, "t2": {"r2"}})
    with pytest.warns(reducta.InputWarning, match="1 object cannot reach redundancy 2.*: r1$"):
        facts = reducta.heuristic(cover, redundancy=2).to_dict()
    assert (facts["redundancy"], facts["below_redundancy"]) == (2, [["r1"]])
    assert cover.notes == []


def test_too_many_plain_clauses_are_refused_but_choices_may_help(both_stores):
    clauses = reducta.Clauses([range(1000)])
    with pytest.raises(reducta.InputError, match=r"max_size=.*minimum and heuristic"):
        reducta.count_reducts(clauses, redundancy=5)
    assert reducta.count_reducts(clauses, redundancy=5, given=[0, 1, 2, 3]).count == 996
    assert reducta.count_reducts(clauses, redundancy=5, without=range(7, 1000)).count == 21
    assert reducta.heuristic(clauses, redundancy=5).size == 5


def test_a_kind_without_its_clauses_is_refused():
    half = Half(reducta.Table(pd.DataFrame({"a": [0, 1], "b": [0, 1]})))
    for ask in (reducta.minimum_reduct, partial(reducta.check_items, items=["a"])):
        with pytest.raises(reducta.InputError, match="before simplification"):
            ask(half, redundancy=2)


def test_a_kind_that_gives_its_clauses_has_it():
    class Triangle(reducta.Problem):
        def build_encoding(self):
            return reducta.Clauses([[0, 1], [1, 2], [0, 1, 2, 3]]).encoding

    triangle = Triangle("abcd", pd.RangeIndex(3))
    assert reducta.minimum_reduct(triangle, redundancy=2).reduct == ("a", "b", "c")
    assert reducta.check_items(triangle, list("abcd"), redundancy=2).redundant == ("d",)


def test_a_work_folder_tells_redundancies_apart(tmp_path):
    clauses = reducta.Clauses([[1, 2, 3, 4]])
    assert reducta.count_reducts(clauses, redundancy=2, work_dir=tmp_path / "work").count == 6
    with pytest.raises(reducta.InputError):
        reducta.count_reducts(clauses, redundancy=3, work_dir=tmp_path / "work")


@pytest.mark.parametrize("easy_bytes", [-1, 10**8])
def test_a_wide_panel(easy_bytes, monkeypatch):
    monkeypatch.setattr("reducta_encodings.kinds.every_pair._EASY_BYTES", easy_bytes)
    monkeypatch.setattr("reducta_encodings.kinds.encoding._COMPACT_WORK", -1)
    calls = random_calls(3, 400, 300)
    panel = reducta.heuristic_reduct(panel_of(calls), redundancy=3)
    assert has_redundancy(calls, panel, 3)
    assert reducta.check_items(panel_of(calls), panel, redundancy=3).minimal
    assert not reducta.check_items(panel_of(calls), panel[1:], redundancy=3).sufficient


def test_long_clauses_are_held_without_trying_to_simplify_them(monkeypatch):
    monkeypatch.setattr("reducta_encodings.kinds.encoding._COMPACT_CLAUSES", 1000)
    monkeypatch.setattr("reducta_encodings.kinds.discernibility._LARGE_PAIR_WORDS", 0)
    monkeypatch.setattr("reducta_encodings.kinds.discernibility.collect_by_narrowing", None)
    encoding = panel_of(random_calls(1, 81, 400)[:-1]).encoding
    assert encoding.build_if_compact() is None
    assert len(encoding.held_demands().needed) == 80 * 79 // 2
