"""Samples are distinct reducts, fairly drawn, and diverse ones overlap little."""

from collections import Counter
from itertools import combinations

import pytest
from scipy.stats import chisquare

import brute
import reducta
from helpers import as_sets, clause_file, cli, cli_json, random_clauses
from known_counts import grid, ring, with_twins
from reducta import Clauses, InputError, Status
from reducta.engines.estimating import estimator, sampling
from reducta.engines.estimating.survey import Survey

PARTS = Clauses(with_twins([*ring(6), [10, 11], [11, 12], [20]], {0: 3, 11: 2, 20: 2}))


def sample(problem, limit, **options):
    return reducta.sample_reducts(problem, limit, **({"threads": 1} | options))


def require_fair(problem, limit, seeds, uniform, **choices):
    every = as_sets(reducta.all_reducts(problem, **choices))
    seen = Counter()
    for seed in range(seeds):
        found = sample(problem, limit, seed=seed, **choices)
        assert (len(as_sets(found)), found.uniform) == (limit, uniform)
        seen.update(map(frozenset, found))
    assert set(seen) == set(every)
    assert chisquare(list(seen.values())).pvalue > 0.01


@pytest.mark.parametrize("choices", [{}, {"max_size": 6}, {"given": ["1.0"], "without": ["0.1"]}])
@pytest.mark.parametrize("limit", [4, 15])
def test_exactly_uniform_through_components_and_twins(limit, choices):
    require_fair(PARTS, limit, 150, True, **choices)


@pytest.mark.parametrize("choices", [{}, {"max_size": 6}])
def test_nearly_uniform_from_probes(choices, monkeypatch):
    monkeypatch.setattr(Survey, "count_until", lambda *_: (each for each in ()))
    monkeypatch.setattr(estimator, "_count_if_as_quick", lambda *_: iter(()))
    require_fair(PARTS, 8, 80, False, **choices)


def test_uniform_over_a_list_of_many_batches(tiny_tasks):
    problem = Clauses(ring(13))
    seen = Counter(each for seed in range(60) for each in sample(problem, 10, seed=seed))
    assert len(seen) == 39
    assert chisquare(list(seen.values())).pvalue > 0.01


def test_too_many_to_count():
    problem = Clauses(grid(3, 28))
    found = sample(problem, 50)
    assert (len(set(found)), found.uniform, found.status) == (50, False, Status.COMPLETE)
    assert all(reducta.check_items(problem, each).status is Status.COMPLETE for each in found)
    assert "nearly uniform" in found.summary()
    assert found == sample(problem, 50, threads=2)
    assert found != sample(problem, 50, seed=1)


@pytest.mark.parametrize("diverse", [False, True])
@pytest.mark.parametrize("clauses", [[], [[1]], random_clauses(0, 8, 6, (2, 4))])
def test_all_of_them_if_there_are_few(clauses, diverse):
    found = sample(Clauses(clauses), 100, diverse=diverse)
    assert sorted(map(sorted, found)) == sorted(map(sorted, brute.hitting_sets(clauses)))
    assert found.all_of_them
    assert len(found.to_frame()) == len(found)


@pytest.mark.parametrize("diverse", [False, True])
def test_none_and_no_time(diverse):
    found = sample(PARTS, 3, max_size=4, diverse=diverse)
    assert (found.status, found.reducts) == (Status.NO, [])
    assert sample(Clauses(grid(8, 8)), 3, time_limit=0, diverse=diverse).stopped


def test_diverse_reducts_are_small_and_overlap_little():
    problem = Clauses(random_clauses(1, 52, 100, (18, 26)))
    diverse, typical = sample(problem, 6, diverse=True), sample(problem, 6)
    assert not any(set(one) & set(other) for one, other in combinations(diverse, 2))
    assert sum(map(len, diverse)) < sum(map(len, typical))
    assert all(reducta.check_items(problem, each).status is Status.COMPLETE for each in diverse)
    assert not diverse.uniform
    limited = sample(problem, 6, diverse=True, max_size=5, given=[0], without=[1])
    assert all(len(each) <= 5 and 0 in each and 1 not in each for each in limited)
    assert len(set(limited)) == 6


@pytest.mark.parametrize(
    "options",
    [
        {"limit": 0},
        {"limit": None},
        {"seed": None},
        {"redundancy": None},
        {"given": (["1.0"],)},
        {"without": [(["1.0"],)]},
    ],
)
def test_unusable_options(options):
    with pytest.raises(InputError):
        reducta.sample_reducts(PARTS, **({"limit": 1} | options))


def test_too_many_given_items():
    assert sample(PARTS, 1, given="1.0", max_size=0).reason == "1 given item exceeds the max size"


def test_a_sample_too_large_to_hold_is_refused():
    assert sample(PARTS, 10**11).all_of_them
    with pytest.raises(InputError, match="at most 5,000,000"):
        sample(Clauses(ring(100)), 10**11)


def test_a_diverse_sample_too_large_to_hold_is_refused(monkeypatch):
    for module in ("common.limits", "engines.estimating.diverse"):
        monkeypatch.setattr(f"reducta.{module}.MAX_SAMPLE", 39)
    assert len(sample(Clauses(ring(13)), 10**11, diverse=True)) == 39
    assert len(sample(Clauses(ring(14)), 39, diverse=True)) == 39
    with pytest.raises(InputError, match="at most 39"):
        sample(Clauses(ring(100)), 10**11, diverse=True)


@pytest.mark.parametrize("demand", [{"error": 0.2}, {"redundancy": 2}])
def test_every_result_repeats_what_was_demanded(demand):
    problem = Clauses(random_clauses(0, 8, 10, (3, 5)))
    listed = reducta.all_reducts(problem, **demand)
    every = as_sets(listed)
    drawn = sample(problem, 10_000, **demand)
    counts = [reducta.count_reducts(problem, estimate=each, **demand) for each in (False, True)]
    assert (as_sets(drawn), counts[0].count, counts[1].estimate) == (every, len(every), len(every))
    terms = drawn.question.problem.terms()
    assert terms.words
    assert all(terms.words in result.summary() for result in (listed, drawn, *counts))
    assert all(terms.facts.items() <= result.to_dict().items() for result in (drawn, *counts))


def test_on_the_command_line(tmp_path):
    file = clause_file(tmp_path, ring(30))
    found = cli_json("sample", file, "--limit", 4)
    assert (len(found["reducts"]), found["uniform"]) == (4, True)
    assert found == sample(reducta.read(file), 4).to_dict()
    lines = cli("sample", file, "--limit", 4).stdout.splitlines()
    assert [line.split(",") for line in lines] == found["reducts"]


def test_probes_that_are_cut_short_give_no_more_draws_than_they_are_worth(monkeypatch):
    offer, probe, made = sampling._offer_probes, Survey.probe, []

    def cut_short(survey, probes, workers):
        for batch in probe(survey, min(probes, 500), workers):
            made.append(batch.learned.probes)
            yield batch
        if sum(made) >= 2000:
            watch.cancelled = True

    def offer_until_stopped(*arguments):
        monkeypatch.setattr(Survey, "probe", cut_short)
        return offer(*arguments)

    monkeypatch.setattr(sampling, "_offer_probes", offer_until_stopped)
    with reducta.Watch.within(None).active() as watch:
        drawn = sample(Clauses(ring(100)), 20_000)
    assert drawn.stopped
    assert 0 < len(drawn) <= sum(made) / 2
