import random

import pytest

import brute
import reducta
from brute_redundancy import KINDS, random_case, survives
from helpers import as_sets
from reducta.problems.redundant import Redundant


@pytest.fixture(params=["compact", "every pair", "no pair"])
def each_holding(request, monkeypatch):
    """Each way in which the demands of pairs may be held."""
    if request.param != "compact":
        request.getfixturevalue("as_if_tall")
    if request.param == "no pair":
        monkeypatch.setattr("reducta_encodings.kinds.redundant_pairs._EASY_BYTES", -1)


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
