"""A stopped count gives a floor, and never the shares of the reducts that it happened to reach."""

import io
import json
import logging
import sys
from itertools import combinations
from itertools import count as counting
from types import SimpleNamespace

import numpy as np
import pytest

import reducta
from known_counts import perrin, ring
from reducta.cli.run import Run
from reducta.engines.dense.prober import Prober
from reducta.engines.estimating import foresight
from reducta.engines.listing.counting import floor_of_whole
from reducta.reporting import findings
from reducta_encodings.presolve.pipeline import presolve
from reducta_encodings.runtime import watch as watches
from reducta_encodings.runtime.watch import clock

# Every item of a ring is in the same share of the reducts.
RING, SHARE = reducta.Clauses(ring(100)), 0.5885


@pytest.fixture
def steady_clock(monkeypatch):
    """The estimate's turns go by a clock that advances a little each time that it is read."""

    class Clock:
        ticks = counting()

        def now(self):
            return next(self.ticks) * 0.02

    monkeypatch.setattr(foresight, "clock", Clock())


def until(reports, work):
    """The result of some work that is stopped after so many reports, and those reports."""
    seen = []

    def listen(progress):
        if progress.found is not None:
            seen.append(progress)
        watch.cancelled = len(seen) >= reports

    with reducta.Watch.within(None, listen).active() as watch:
        return work(), seen


def counted(reports):
    return until(reports, lambda: reducta.count_reducts(RING, threads=1))


def test_what_was_found_is_only_a_floor(steady_clock):
    count, _ = counted(1)
    assert count.stopped
    assert count.count > 0
    assert (count.by_item, count.by_size, count.shares, count.unused) == ({}, {}, {}, ())
    assert count.to_frame().empty
    assert str(count) == f"at least {count.count} (partial)"


def test_shares_and_sizes_come_from_the_estimate(steady_clock, tiny_tasks):
    count, seen = counted(60)
    assert (count.stopped, count.by_item, count.count) == (True, {}, seen[-1].found)
    assert count.estimate.estimate == pytest.approx(perrin(100), rel=0.2)
    assert seen[-1].total == pytest.approx(perrin(100), rel=0.2)
    assert list(count.shares.values()) == pytest.approx([SHARE] * 100, abs=0.1)
    assert sum(count.by_size.values()) == pytest.approx(perrin(100), rel=0.2)
    document = count.to_dict()
    assert (document["complete"], document["count"]) == (False, count.count)
    assert document["shares"]["0"] == count.shares[0] == count.to_frame()["share"][0]
    assert "±" in str(count)


def test_a_short_count_makes_no_estimate(monkeypatch):
    monkeypatch.setattr(foresight.clock, "now", lambda: 0.0)
    monkeypatch.setattr(foresight.Foresight, "_begin", lambda _: pytest.fail("an estimate began"))
    assert reducta.count_reducts(reducta.Clauses(ring(50))).count == perrin(50)


@pytest.mark.parametrize(("limit", "notes"), [(None, 1), (5000, 0)])
def test_a_list_says_once_that_it_is_out_of_reach(limit, notes, steady_clock, tiny_tasks, caplog):
    reducts = reducta.all_reducts(RING, limit=limit, threads=1)
    with caplog.at_level(logging.INFO, "reducta"):
        _, seen = until(60, lambda: reducts.write(io.BytesIO()))
    said = [message for message in caplog.messages if "reach" in message]
    assert len(said) == notes
    assert all(word in note for note in said for word in ("TB", "limit=", "max_size=", "sample"))
    assert seen[-1].total == pytest.approx(limit or perrin(100), rel=0.5)


@pytest.mark.parametrize(("reports", "bars"), [(1, 0), (60, 40)])
def test_the_report_draws_only_estimated_shares(
    reports, bars, steady_clock, tiny_tasks, monkeypatch
):
    count, _ = counted(reports)
    monkeypatch.setattr(findings, "count_reducts", lambda *_, **__: count)
    monkeypatch.setattr(findings, "_best", lambda *_: None)
    html = reducta.report(RING, threads=1).html
    assert html.count('class="error"') == bars
    assert ("Share that holds" in html) == bool(bars)


def test_ctrl_c_in_a_compile_keeps_what_was_found(monkeypatch):
    def compiling(*_):
        monkeypatch.setattr(clock, "paused_at", 1.0)
        try:
            Run.interrupt(SimpleNamespace(watch=watch))
        finally:
            clock.paused_at = None

    monkeypatch.setattr(Prober, "run", compiling)
    monkeypatch.setattr(foresight, "_MOMENT", 0)
    monkeypatch.setattr(foresight, "_LEAST_MOMENT", 0)
    monkeypatch.setattr(sys, "unraisablehook", sys.unraisablehook)  # This restores it afterwards.
    with reducta.Watch.within(None).active() as watch:
        count = reducta.count_reducts(RING, threads=1)
    assert (count.stopped, count.count > 0, watch.cancelled) == (True, True, True)
    reducts, stream = reducta.all_reducts(RING, threads=1), io.BytesIO()
    with reducta.Watch.within(None).active() as watch:
        reducts.write(stream, "json")
    assert reducts.stopped
    assert len(json.loads(stream.getvalue())["reducts"]) == reducts.count > 0


def paths(number):
    """Components that each have one reduct of one item, and one of two."""
    return [[f"{end}{k}", f"middle{k}"] for k in range(number) for end in ("left", "right")]


def stopped_estimate(problem, **options):
    def listen(progress):
        watch.cancelled = progress.total is not None

    with reducta.Watch.within(None, listen).active() as watch:
        return reducta.count_reducts(problem, estimate=True, margin=0.001, threads=1, **options)


def test_a_stopped_estimate_of_many_components_is_delivered(monkeypatch):
    problem = reducta.Clauses([*ring(100), *paths(70), ["extra", "left0"]])
    monkeypatch.setattr(watches, "OVERTIME_SECONDS", 1000)
    whole = stopped_estimate(problem, given=["extra"])
    assert whole.estimate == pytest.approx(perrin(100) * 2**70, rel=0.4)
    assert whole.shares["middle3"] == pytest.approx(0.5)
    monkeypatch.setattr(watches, "OVERTIME_SECONDS", 0)
    hurried = stopped_estimate(problem, given=["extra"])
    assert (hurried.interval, hurried.shares, hurried.by_size) == (whole.interval, {}, {})
    assert "no time left" in hurried.summary()


@pytest.mark.parametrize(("overtime", "floor"), [(1000, 1 + 70 + 70 * 69 // 2), (0, 4)])
def test_the_floor_of_many_components_is_lower_if_there_is_no_time(overtime, floor, monkeypatch):
    presolved = presolve(reducta.Clauses(paths(70)).encoding.build_matrix().clauses)
    tallies = [{1: [0, 1, 0, 1], 2: [1, 0, 1, 1]}] * 70
    monkeypatch.setattr(watches, "OVERTIME_SECONDS", overtime)
    with reducta.Watch.within(0).active():
        assert floor_of_whole(presolved, tallies, 72) == floor
        assert floor_of_whole(presolved, tallies, 69) == 0


def test_few_small_reducts_are_estimated_and_drawn_without_the_matrix():
    random = np.random.default_rng(0)
    covers = {f"t{k}": set(random.choice(25, 6).tolist()) for k in range(40)}
    options = {"error": 0.2, "max_size": 4, "given": ["t0"], "threads": 1, "time_limit": 60}
    expected = {
        frozenset(("t0", *more))
        for more in combinations(list(covers)[1:], 3)
        if len(covers["t0"].union(*map(covers.get, more))) >= 20
    }
    assert len(set().union(*covers.values())) == 25
    found = reducta.count_reducts(reducta.SetCover(covers), estimate=True, **options)
    assert (found.exact, found.by_size) == (True, {4: len(expected)})
    assert found.shares == {t: sum(t in each for each in expected) / len(expected) for t in covers}
    drawn = reducta.sample_reducts(reducta.SetCover(covers), 10_000, **options)
    assert (set(map(frozenset, drawn)), drawn.uniform, drawn.all_of_them) == (expected, True, True)
    diverse = reducta.sample_reducts(reducta.SetCover(covers), 2, diverse=True, **options)
    assert len(set(map(frozenset, diverse)) & expected) == 2
