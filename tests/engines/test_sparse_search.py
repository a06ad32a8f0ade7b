"""The sparse kernel against brute force, paused anywhere, and beside the dense one."""

import json
import random
import tracemalloc
from collections import Counter
from itertools import cycle

import numpy as np
import pytest

import brute
import reducta
from helpers import as_sets, random_clauses, store_of
from reducta.engines.dense.search import Search
from reducta.engines.parts import Limits, Part, whole
from reducta.engines.solvers import sat
from reducta.engines.sparse import branching, choice
from reducta.engines.sparse import search as sparse_search
from reducta.engines.sparse.search import SparseSearch
from reducta.engines.weights import as_array
from reducta_encodings.sets import bitsets

# So little that every task pauses after its first step.
ONE_STEP = 1e-12


@pytest.fixture
def no_least_work(monkeypatch):
    monkeypatch.setattr(sparse_search, "_WORK_PER_ENTERING", 0)


@pytest.fixture
def always_sparse(monkeypatch):
    monkeypatch.setattr(choice, "suits_lists", lambda *_: True)


def listed(listers, effort=10.0, part=None, between=lambda parts: parts):
    """What the listers find, if they take turns."""
    parts, found = [part or whole(listers[0].items)], []
    turns = cycle(listers)
    while parts:
        for batch in next(turns).run(parts, effort):
            found += bitsets.to_lists(batch)
        parts = between(parts)
    return as_sets(found)


def instance(seed):
    """Clauses over 70 items, of which a dozen are used, with their reducts."""
    chance = random.Random(seed)
    names = chance.sample(range(70), 12)
    sizes = [(2, 2), (2, 4), (1, 5), (3, 7)][seed % 4]
    drawn = random_clauses(seed, 12, chance.randint(1, 22), sizes)
    clauses = [[names[item] for item in clause] for clause in drawn]
    return chance, store_of(clauses, 70), brute.hitting_sets(clauses)


def limited(chance, reducts):
    """Some limits, each with the reducts within it."""
    yield Limits(), reducts
    size = min(map(len, reducts)) + chance.randint(-1, 2)
    small = {each for each in reducts if len(each) <= size}
    yield Limits(size), small
    for unit in (1, 10**30):
        costs = as_array([unit * chance.randrange(5) + chance.randrange(2) for _ in range(70)])
        prices = {each: costs[list(each)].sum() for each in reducts}
        budget = int(chance.choice(sorted(prices.values())[:6]))
        cheap = {each for each in reducts if prices[each] <= budget}
        yield Limits(None, costs, budget), cheap
        yield Limits(size, costs, budget), cheap & small


@pytest.mark.parametrize("effort", [ONE_STEP, 1e-6, 10.0])
def test_every_limit_and_every_pause(effort, both_forms, no_least_work):
    for seed in range(24):
        chance, store, reducts = instance(seed)
        for limits, wanted in limited(chance, reducts):
            assert listed([SparseSearch(store, limits)], effort) == wanted


def test_a_part_holds_just_its_own_reducts(both_forms, no_least_work):
    for seed in range(120):
        chance, store, reducts = instance(seed)
        used = np.flatnonzero(store.frequencies()).tolist()
        roles = {item: chance.choices("abcn", [5, 4, 1, 1])[0] for item in used}
        allowed, branch, chosen = ({i for i in used if roles[i] in r} for r in ("ab", "b", "c"))
        masks = list(map(bitsets.mask_of, (chosen, allowed, branch)))
        part = Part(*masks[:2], branch=masks[2], binding=bool(branch))
        wanted = {
            r for r in reducts if chosen <= r <= chosen | allowed and (r & branch or not branch)
        }
        assert listed([SparseSearch(store, Limits())], ONE_STEP, part) == wanted


def test_the_kernels_take_over_each_others_saved_and_halved_parts(
    both_forms, no_least_work, tiny_tasks
):
    binding = []

    def between(parts):
        binding.extend(part for part in parts if part.binding)
        parts = [Part.from_saved(json.loads(json.dumps(part.saved()))) for part in parts]
        if parts and parts[0].branch:
            parts[:1] = parts[0].halves()
        return parts

    for seed in range(16):
        chance, store, reducts = instance(seed)
        for limits, wanted in limited(chance, reducts):
            sparse, dense = SparseSearch(store, limits), Search(store, limits)
            assert listed([sparse, sparse, sparse, dense], 0.2, between=between) == wanted
    assert any(part.branch.bit_count() > 1 for part in binding)


def test_the_shortcuts_both_pass_and_refuse(interpreted, monkeypatch):
    verdicts = Counter()

    def watch(name, rule):
        def call(*arguments):
            verdict = rule(*arguments)
            verdicts[name, verdict] += 1
            return verdict

        monkeypatch.setattr(branching, name, call)

    for name in ("out_of_reach", "is_harmless"):
        watch(name, getattr(branching, name))
    for seed in range(8):
        _, store, reducts = instance(seed)
        listed([SparseSearch(store, Limits(min(map(len, reducts)) + 1))])
    assert len(verdicts) == 4


def test_disjoint_clauses_refute_a_limit_at_the_root(compiled):
    store = store_of([[item, item + 1] for item in range(999)], 1000)
    for limits in (Limits(499), Limits(None, np.full(1000, 3), 1499)):
        parts = [whole(1000)]
        assert not list(SparseSearch(store, limits).run(parts, ONE_STEP))
        assert not parts


@pytest.mark.parametrize("threads", [1, 3])
def test_lists_counts_and_minima(threads, always_sparse, both_stores, tiny_tasks):
    for seed in range(6):
        clauses = random_clauses(seed, 13, 18, (2, 4))
        reducts, problem = brute.hitting_sets(clauses), reducta.Clauses(clauses)
        options = {"engine": "search", "threads": threads}
        assert as_sets(reducta.all_reducts(problem, **options)) == reducts
        assert reducta.count_reducts(problem, **options).by_size == Counter(map(len, reducts))
        least = min(map(len, reducts))
        smallest = {each for each in reducts if len(each) == least}
        assert as_sets(reducta.minimum_reducts(problem, **options)) == smallest


def test_a_work_folder_passes_between_the_kernels(tmp_path, monkeypatch, tiny_tasks):
    clauses = random_clauses(1, 16, 24, (2, 4))
    runs, reports, count = 0, [], None
    monkeypatch.setattr(choice, "suits_lists", lambda *_: runs % 3 > 0)

    def stop_soon(progress):
        reports.append(progress.phase)
        watch.cancelled = reports.count("Counting reducts") >= 8

    while count is None or not count.complete:
        runs += 1
        reports.clear()
        with reducta.Watch.within(None, stop_soon).active() as watch:
            count = reducta.count_reducts(
                reducta.Clauses(clauses), engine="search", threads=1, work_dir=tmp_path / "work"
            )
    assert runs > 3
    assert count.by_size == Counter(map(len, brute.hitting_sets(clauses)))


@pytest.fixture(scope="module")
def huge():
    return random_clauses(0, 20_000, 100_000, (2, 5))


def test_a_deep_path_pauses_into_a_few_parts(huge, compiled):
    lister, parts, found = SparseSearch(store_of(huge, 20_000), Limits()), [whole(20_000)], []
    for _ in range(10):
        found += lister.run(parts, 0.002)
        assert len(parts) < 100
    for reduct in bitsets.to_lists(np.concatenate(found)[::200]):
        hits = lister.clauses.hits(reduct)
        assert hits.all()
        assert set(reduct) <= set(lister.clauses.rows(hits == 1).lists.members.tolist())


@pytest.mark.parametrize("max_size", [None, 19_000])
def test_a_huge_list_starts_in_memory_that_follows_the_entries(huge, max_size, compiled):
    problem = reducta.Clauses(huge)
    list(reducta.all_reducts(problem, limit=1, threads=1))  # compiling takes memory too
    tracemalloc.start()
    try:
        assert len(list(reducta.all_reducts(problem, max_size=max_size, limit=5, threads=1))) == 5
        assert tracemalloc.get_traced_memory()[1] < 80e6  # bitsets alone would take 250 MB
    finally:
        tracemalloc.stop()


def test_sat_refuses_what_it_cannot_hold_and_auto_does_without_it(monkeypatch, as_if_sparse):
    monkeypatch.setattr(sat, "_MOST_WORDS", 10)
    problem = reducta.Clauses([[item, (item + 1) % 71] for item in range(71)])
    with pytest.raises(reducta.InputError, match=r"too many for the sat engine.*engine='search'"):
        reducta.count_reducts(problem, engine="sat")
    assert len(list(reducta.minimum_reducts(problem))) == 71


def test_only_many_short_clauses_go_to_the_lists():
    def kernel_for(items, count, sizes, max_size=None):
        return type(
            choice.search(store_of(random_clauses(0, items, count, sizes), items), Limits(max_size))
        )

    assert kernel_for(400, 3000, (2, 3)) is SparseSearch
    assert kernel_for(400, 3000, (100, 200)) is Search
    assert kernel_for(60, 3000, (2, 3)) is Search
    assert kernel_for(200, 100, (2, 3)) is SparseSearch
    assert kernel_for(200, 100, (2, 3), max_size=50) is Search
    assert kernel_for(400, 3000, (2, 3), max_size=300) is SparseSearch
