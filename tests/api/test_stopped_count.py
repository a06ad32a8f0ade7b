"""A stopped count gives a floor, and never the shares of the reducts that it happened to reach."""

import reducta
from helpers import random_clauses

CLAUSES = random_clauses(1, 60, 150, (8, 14))


def stopped_count(reports, **options):
    """A count that is stopped at its so manyth report of progress."""
    seen = []

    def listen(progress):
        seen.extend([progress] if progress.phase == "Counting reducts" else [])
        watch.cancelled = len(seen) >= reports

    with reducta.Watch.within(None, listen).active() as watch:
        return reducta.count_reducts(reducta.Clauses(CLAUSES), threads=1, **options)


def test_what_was_found_is_only_a_floor():
    count = stopped_count(1)
    assert count.stopped
    assert count.count > 0
    assert (count.by_item, count.by_size, count.shares, count.unused) == ({}, {}, {}, ())
    assert count.to_frame().empty
    assert str(count).splitlines()[0] == f"at least {count.count} (partial)"
    assert "%" not in str(count)
