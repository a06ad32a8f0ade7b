"""The schedule loses and repeats nothing, with any workers and wherever it is stopped."""

from concurrent.futures import Executor, Future
from itertools import islice

import pytest
from search_nodes import unpacked

import brute
from helpers import as_sets, random_clauses, store_of
from reducta.engines.dense import search
from reducta.engines.dense.search import Search
from reducta.engines.parallel import schedule as scheduling
from reducta.engines.parallel.schedule import Job, Schedule, work
from reducta.engines.parallel.workers import Workers, workers_for
from reducta.engines.parts import Limits, Part, whole
from reducta.engines.tally import add_to
from reducta_encodings.runtime.watch import Stopped
from reducta_encodings.sets import bitsets

ITEMS = 14
CLAUSES = random_clauses(5, ITEMS, 12, (3, 6))
REDUCTS = brute.hitting_sets(CLAUSES)


@pytest.fixture(autouse=True)
def many_tasks(compiled, monkeypatch):
    monkeypatch.setattr(search, "_WORDS_PER_SECOND", 1000)


def job(max_size=None, copies=None):
    return Job(Search(store_of(CLAUSES, ITEMS), Limits(max_size)), copies)


def found_in(outcomes):
    return [each for outcome in outcomes for each in unpacked(outcome.found)]


def reducts_in(parts):
    """Once for each part that holds it."""
    return [
        each
        for part in parts
        for each in REDUCTS
        if bitsets.mask_of(each) & ~part.allowed == part.chosen
    ]


class Stalling(Executor):
    """Runs the first few tasks at once, and never starts the others."""

    def __init__(self, running):
        self.running, self.futures = running, []

    def submit(self, function, *arguments):
        self.futures.append(Future())
        if len(self.futures) <= self.running:
            self.futures[-1].set_result(function(*arguments))
        return self.futures[-1]


@pytest.mark.parametrize("threads", [1, 2, 3, 16])
def test_remaining_is_exact_at_every_yield(threads):
    found, shares = [], []
    with workers_for(threads) as workers:
        schedule = Schedule(job(), [whole(ITEMS)], workers)
        for outcome in schedule.outcomes():
            found += unpacked(outcome.found)
            assert as_sets(found + reducts_in(schedule.remaining())) == REDUCTS
            shares.append(schedule.share_done())
    assert schedule.remaining() == []
    assert as_sets(found) == REDUCTS
    assert len(shares) > 20
    assert shares == pytest.approx(sorted(shares))
    assert (shares[0], shares[-1]) == pytest.approx((0, 1), abs=0.1)


@pytest.mark.parametrize("threads", [1, 3])
def test_counting_returns_tallies_in_place_of_reducts(threads):
    total = {}
    with workers_for(threads) as workers:
        for outcome in Schedule(job(copies=[2] * ITEMS), [whole(ITEMS)], workers).outcomes():
            assert len(outcome.found) == 0
            add_to(total, outcome.counted)
    assert sum(row[-1] for row in total.values()) == sum(2 ** len(each) for each in REDUCTS)


def test_a_run_on_threads_repeats_exactly():
    with workers_for(3) as workers:
        runs = [found_in(Schedule(job(), [whole(ITEMS)], workers).outcomes()) for _ in range(3)]
    assert runs[0] == runs[1] == runs[2]


def test_other_workers_can_take_over_at_any_point():
    parts, found, turns = [whole(ITEMS)], [], 0
    while parts:
        turns += 1
        with workers_for(1 + turns % 4) as workers:
            schedule = Schedule(job(), parts, workers)
            found += found_in(islice(schedule.outcomes(), 5))
        parts = schedule.remaining()
    assert turns > 4
    assert as_sets(found) == REDUCTS


def test_no_parts_give_no_outcomes():
    schedule = Schedule(job(), [], Workers())
    assert list(schedule.outcomes()) == []
    assert schedule.share_done() == 1


def test_a_task_leaves_its_parts_as_they_were():
    parts = [whole(ITEMS)]
    assert work(job(), parts, 0.01).rest
    assert parts == [whole(ITEMS)]


def test_an_amended_job_holds_from_the_next_task_on():
    size = min(map(len, REDUCTS))
    schedule = Schedule(job(), [whole(ITEMS)], Workers())
    outcomes = schedule.outcomes()
    list(islice(outcomes, 4))
    left = reducts_in(schedule.remaining())
    schedule.amend(job(size))
    wanted = {each for each in left if len(each) <= size}
    assert 0 < len(wanted) < len(left)
    assert as_sets(found_in(outcomes)) == wanted


@pytest.mark.parametrize("threads", [1, 3])
def test_parts_can_be_added_even_at_the_last_outcome(threads):
    others = whole(ITEMS).allowed & ~1
    found, more = [], [Part(1, others, 0.0)]
    with workers_for(threads) as workers:
        schedule = Schedule(job(), [Part(0, others)], workers)
        for outcome in schedule.outcomes():
            found += unpacked(outcome.found)
            if more and not schedule.remaining():
                schedule.amend(job(), [more.pop()])
    assert any(0 in each for each in found)
    assert as_sets(found) == REDUCTS


def test_closing_cancels_the_queued_tasks_and_keeps_their_parts():
    executor = Stalling(running=6)
    schedule = Schedule(job(), [whole(ITEMS)], Workers(executor, 2))
    outcomes = schedule.outcomes()
    found = found_in(islice(outcomes, 7))
    outcomes.close()
    assert len(executor.futures) > 7, "work should be split for the idle slots"
    assert all(future.cancelled() for future in executor.futures[6:])
    assert as_sets(found + reducts_in(schedule.remaining())) == REDUCTS


@pytest.mark.parametrize("where", ["poll", "result_of", "work"])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_stop_loses_no_part(where, threads, monkeypatch):
    def stop(*_):
        raise Stopped

    found = []
    with workers_for(threads) as workers:
        schedule = Schedule(job(), [whole(ITEMS)], workers)
        outcomes = schedule.outcomes()
        found += found_in(islice(outcomes, 5))
        monkeypatch.setattr(scheduling, where, stop)
        with pytest.raises(Stopped):
            found.extend(each for outcome in outcomes for each in unpacked(outcome.found))
    assert schedule.remaining()
    assert as_sets(found + reducts_in(schedule.remaining())) == REDUCTS
