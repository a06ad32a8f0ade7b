"""A stopped count gives a floor, and never the shares of the reducts that it happened to reach."""

import io
import logging
from itertools import count as counting

import pytest

import reducta
from known_counts import perrin, ring
from reducta.engines.estimating import foresight
from reducta.reporting import findings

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
