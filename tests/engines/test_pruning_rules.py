"""Each rule alone: it never cuts off an answer, and it does cut off what it is meant to."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from search_nodes import Levels, irredundant, meets_all, packed, scattered, unpacked, widths

import brute
from reducta.engines.dense import mmcs, pruning
from reducta.engines.dense.stack import (
    BRANCH,
    BUDGET,
    CANDIDATES,
    CHILDREN,
    FORCED,
    ROOM,
    ROOT,
    STEP,
)
from reducta_encodings.runtime.kernels import sized
from reducta_encodings.sets import bitsets

pytestmark = pytest.mark.usefixtures("both_forms")
CHILD = ROOT + 1


def completions(clauses, candidates, most):
    """The sets of at most `most` candidates that meet all the clauses."""
    sets = (set(each) for size in range(most + 1) for each in combinations(candidates, size))
    return [each for each in sets if meets_all(each, clauses)]


@widths
@pytest.mark.parametrize("least_cost", [None, 0, 2])
def test_pay_keeps_just_what_the_limits_allow(items, least_cost):
    seen = Counter()
    for seed in range(40):
        chance, names, clauses = scattered(seed, items, 8, 3, (2, 4))
        max_size, taken = chance.randint(1, 5), chance.randint(0, 3)
        step, offered = names[:taken], names[taken:]
        if least_cost is None:
            costs, budget = [0] * items, 0
            levels = Levels(clauses, items, max_size)
        else:
            costs, budget = chance.choices(range(least_cost, 7), k=items), chance.randint(0, 14)
            levels = Levels(clauses, items, max_size, costs, budget)
        levels[ROOT, STEP], levels[CHILD, CANDIDATES] = step, offered
        left = budget - sum(costs[item] for item in step)

        within = levels.call(pruning.pay, CHILD, levels.rules)
        assert within == (taken <= max_size and left >= 0)
        seen[within] += 1
        if within:
            affordable = {item for item in offered if costs[item] <= left and taken < max_size}
            assert levels[CHILD, CANDIDATES] == affordable
            assert levels.numbers[CHILD, BUDGET] == left
            sizes = range(max_size - taken + 1)
            assert levels.numbers[CHILD, ROOM] == max(n for n in sizes if n * min(costs) <= left)
            seen["dropped"] += len(affordable) < len(offered)
    assert min(seen[True], seen[False], seen["dropped"]) >= 2


@widths
@pytest.mark.parametrize("priced", [False, True])
def test_out_of_reach_cuts_off_no_answer(items, priced):
    seen = Counter()
    for seed in range(60):
        chance, names, clauses = scattered(seed, items, 9, 7, (1, 3))
        room, budget = chance.randint(2, 5), chance.randint(5, 16)
        costs = chance.choices(range(6), k=items)
        levels = Levels(clauses, items, room, *((costs, budget) if priced else ()))
        levels[ROOT, CANDIDATES] = candidates = chance.sample(names, chance.choice([8, 9]))
        answers = completions(clauses, candidates, room)
        if priced:
            answers = [each for each in answers if sum(costs[item] for item in each) <= budget]
        seen[levels.call(pruning.out_of_reach, ROOT, levels.rules), bool(answers)] += 1
    assert seen[True, True] == 0
    assert min(seen[True, False], seen[False, True]) >= 5


@widths
def test_out_of_reach_is_exact_on_clauses_that_share_no_candidate(items):
    # The last item is in every clause, but is not a candidate.
    clauses = [{first, items - 2 - first, items - 1} for first in range(4)]
    costs = [3] * 4 + [5] * (items - 5) + [1]

    def cut_off(*limits):
        levels = Levels(clauses, items, *limits)
        levels[ROOT, CANDIDATES] = range(items - 1)
        return levels.call(pruning.out_of_reach, ROOT, levels.rules)

    assert [cut_off(3), cut_off(4)] == [True, False]
    assert [cut_off(9, costs, 11), cut_off(9, costs, 12)] == [True, False]


@widths
def test_one_more_may_do(items):
    seen = Counter()
    for seed in range(30):
        chance, names, clauses = scattered(seed, items, 9, 16, (4, 7))
        # Each clause comes so often that a whole block or group holds it, which makes the rule
        # exact. Without the copies it need only be sound.
        for copies in (1, 4):
            levels = Levels([each for each in clauses for _ in range(copies)], items)
            for item in names[:4]:
                others = [each for each in names if each != item]
                levels[ROOT, CANDIDATES] = candidates = chance.sample(others, seed % 9)
                possible = bool(completions([c for c in clauses if item not in c], candidates, 1))
                verdict = levels.call(pruning.one_more_may_do, ROOT, item)
                assert verdict >= possible
                if copies == 4:
                    assert verdict == possible
                    seen[verdict] += 1
    assert min(seen[True], seen[False]) >= 10


@widths
def test_an_item_that_meets_every_clause_needs_no_candidate(items):
    levels = Levels([{other, items - 1} for other in range(40)], items)
    assert levels.call(pruning.one_more_may_do, ROOT, items - 1)


@widths
@pytest.mark.parametrize("copies", [1, 16, 30])
def test_two_more_may_do(items, copies):
    """With 16 copies of each clause the rule is exact. With 30 it sees only a sample."""
    seen = Counter()
    for seed in range(30):
        chance, names, clauses = scattered(seed, items, 10, 16, (3, 6))
        levels = Levels([each for each in clauses for _ in range(copies)], items)
        candidates = set(chance.sample(names[1:], chance.randint(4, 9)))
        levels[ROOT, STEP], levels[CHILD, CANDIDATES] = names[:1], candidates
        answers = completions([each for each in clauses if names[0] not in each], candidates, 2)

        verdict = levels.call(pruning.two_more_may_do, CHILD)
        assert verdict >= bool(answers)
        assert set().union(*answers) <= levels[CHILD, CANDIDATES] <= candidates
        if copies == 16:
            assert verdict == bool(answers)
        seen[verdict] += 1
        seen["dropped"] += verdict and levels[CHILD, CANDIDATES] < candidates
    assert seen[True] >= 3
    if copies > 1:
        assert min(seen[False], seen["dropped"]) >= 2


def test_two_more_may_do_passes_a_step_that_meets_the_whole_sample():
    levels = Levels([{0, 1}] * pruning.TRIAL_CLAUSES + [{2, 3, 4}], 5)
    levels[ROOT, STEP], levels[CHILD, CANDIDATES] = {0}, {2}
    assert levels.call(pruning.two_more_may_do, CHILD)


@widths
@pytest.mark.parametrize("padding", [0, 60, 130])
def test_keep_irredundant(items, padding):
    """Clauses that are critical for no item push the others into later words of the columns."""
    for seed in range(3):
        _, names, clauses = scattered(seed, items, 7, 9, (2, 4))
        clauses = [frozenset(names)] * padding + clauses
        sets = list(brute.subsets(names))
        found, columns = packed(sets, items), bitsets.transpose(packed(clauses, items), items)
        kept = sized(pruning.keep_irredundant, 0)(found, columns, np.empty(items, np.int64))
        assert unpacked(found[:kept]) == [each for each in sets if irredundant(each, clauses)]
        assert 8 < kept < len(sets)


@widths
def test_the_branch_is_the_tightest_clause_or_all_that_is_forced(items):
    seen = Counter()
    for seed in range(80):
        chance, names, clauses = scattered(seed, items, 10, 6, (2, 5))
        levels = Levels(clauses, items)
        levels[ROOT, CANDIDATES] = candidates = set(chance.sample(names, chance.randint(5, 10)))
        options = [clause & candidates for clause in levels.unmet(ROOT)]
        tightest = min(options, key=len)
        assert levels.call(mmcs.choose_branch, ROOT, items, levels.rules) == bool(tightest)
        if not tightest:
            seen["dead end"] += 1
            continue

        forced = set().union(*(each for each in options if len(each) == 1))
        assert all(forced <= answer for answer in brute.hitting_sets(options))
        branch, step = (forced, forced) if forced else (tightest, {min(tightest)})
        assert levels[ROOT, BRANCH] == branch
        assert levels.numbers[ROOT, FORCED] == bool(forced)
        assert levels.numbers[ROOT, CHILDREN] == len(tightest)
        levels.call(mmcs.take_step, ROOT)
        assert levels[ROOT, STEP] == step
        assert levels[ROOT, BRANCH] == branch - step
        assert levels[ROOT, CANDIDATES] == candidates - step
        seen.update(several=len(forced) > 1, free=not forced)
    assert min(seen["dead end"], seen["several"], seen["free"]) >= 3
