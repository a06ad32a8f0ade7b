"""With the search on granules in the race, a minimum and its bounds are still true."""

import random
from contextlib import suppress

import numpy as np
import pytest

import reducta
from brute_labels import KINDS, labelled_table, random_cells, sufficient_sets
from reducta.engines.dense import granule_bound
from reducta.engines.dense.granule_bound import GranuleBound
from reducta.engines.minimum import of_encoding
from reducta.engines.minimum.assistance import Standing
from reducta.engines.minimum.incumbent import Incumbent
from reducta_encodings.kinds.restriction import Restricted
from reducta_encodings.runtime.errors import Stopped


def random_question(seed, kind):
    """A table, its costs, the other choices, and the cost of each answer without the given."""
    cells, labels = random_cells(seed)
    chance, columns = random.Random(seed), range(cells.shape[1])
    costs = [chance.choice([[1], [0, 1, 2], [4, 5, 6]][seed % 3]) for _ in columns]
    sufficient = sufficient_sets(cells, labels, kind)
    given = {each for each in columns if chance.random() < 0.1}
    without = {each for each in {*columns} - given - sufficient[0] if chance.random() < 0.2}
    sets = [each - given for each in sufficient if not each & without]
    room = chance.choice([None, min(map(len, sets)), max(0, min(map(len, sets)) - 1)])
    answers = {
        each: sum(costs[item] for item in each)
        for each in sets
        if room is None or len(each) <= room
    }
    return labelled_table(cells, labels, kind), costs, sorted(given), sorted(without), room, answers


def alone(encoding, costs, max_size=None, effort=1000.0):
    """The incumbent, after the granules have had their share of this effort."""
    whole = Incumbent.unstarted(encoding, np.array(costs), max_size)
    with suppress(Stopped):
        GranuleBound(encoding, whole).after(Standing(None, 0, effort))
    return whole


@pytest.mark.parametrize("kind", KINDS)
def test_its_own_bound_is_true(kind, compiled, monkeypatch):
    monkeypatch.setattr(granule_bound, "suits_granules", lambda rows: True)
    proved = refused = 0
    for seed in range(120):
        table, costs, given, without, room, answers = random_question(seed, kind)
        whole = alone(Restricted(table.encoding, given, without), costs, room)
        if answers:
            assert whole.lower <= min(answers.values())
            proved += whole.settled and whole.lower > 1
        else:
            refused += whole.settled
        if whole.best is not None:
            assert answers[frozenset(whole.best)] == whole.upper
    assert proved > 10
    assert refused > 10


@pytest.mark.parametrize("tall", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_minimum_is_right_whenever_the_granules_join(kind, tall, compiled, request, monkeypatch):
    if tall:
        request.getfixturevalue("as_if_tall")
    closed = []

    class Late(GranuleBound):
        """Gets all the effort that it wants, from some report on."""

        def after(self, standing):
            self.reports = getattr(self, "reports", 0) + 1
            try:
                super().after(standing._replace(effort=1000.0 * (self.reports > seed % 4)))
            except Stopped:
                closed.append(seed)
                raise

    monkeypatch.setattr(granule_bound, "suits_granules", lambda rows: True)
    monkeypatch.setattr(of_encoding, "GranuleBound", Late)
    for seed in range(60):
        table, costs, given, without, room, answers = random_question(seed, kind)
        best = reducta.minimum_reduct(
            table,
            dict(enumerate(costs)),
            given=given,
            without=without,
            max_size=None if room is None else room + len(given),
            engine="search",
            threads=1,
        )
        assert not best.stopped
        if answers:
            assert best.optimal
            assert answers[frozenset(best.reduct) - {*given}] == min(answers.values())
        else:
            assert best.reduct is None
    assert closed


def noise(rows, columns, labels):
    chance = np.random.default_rng(0)
    cells = chance.integers(2, size=(rows, columns))
    return labelled_table(cells, chance.integers(labels, size=rows))


def test_it_passes_the_other_bounds_for_the_same_effort(compiled, monkeypatch):
    def bound_after(effort, takes_part):
        watch, left = reducta.Watch.within(None), [effort]

        class Metered(GranuleBound):
            def after(self, standing):
                left[0] -= standing.effort
                watch.cancelled = left[0] < 0
                if takes_part:
                    super().after(standing)

        monkeypatch.setattr(of_encoding, "GranuleBound", Metered)
        with watch.active():
            return reducta.minimum_reduct(noise(800, 128, 20), threads=1).lower_bound

    # It has at most as much effort as the others, who get that too when they are alone.
    assert bound_after(0.8, takes_part=True) >= bound_after(1.6, takes_part=False) + 2


def test_it_waits_and_leaves_few_labels_alone(compiled):
    assert alone(noise(300, 64, 10).encoding, [1] * 64, effort=0.2).lower == 0
    assert alone(noise(300, 64, 10).encoding, [1] * 64, effort=1.0).lower >= 7
    assert alone(noise(300, 64, 4).encoding, [1] * 64).lower == 0


def test_the_costs_and_the_given_columns_count(compiled):
    encoding = noise(300, 64, 10).encoding
    assert alone(encoding, [3] * 32 + [4] * 32, effort=1.0).lower >= 21
    assert alone(Restricted(encoding, [0, 1], [2]), [1] * 64, effort=1.0).lower >= 6
