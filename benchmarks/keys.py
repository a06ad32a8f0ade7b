"""All the approximate keys of adult, beside Desbordante's PyroUCC.

    python -m benchmarks.keys --data DIR

The two count errors differently. reducta counts the rows that are not unique. PyroUCC counts the
pairs of rows that agree, as a share of all pairs, and rounds that up to a multiple of 1 / 32,768.
So the questions are matched in this way:

- Repeated rows are dropped first. With them PyroUCC has no exact key, while reducta discounts them.
- At 0 the questions are the same, and the lists must agree.
- PyroUCC has only the thresholds k / 32,768, and on adult the first already allows 36,000 pairs.
  So for each of its thresholds, reducta gets the error that makes the two lists most alike: the one
  with the largest share of all their keys in common. The table gives that share.

Both sides start from the same frame and use one thread. Mining is timed apart from loading.
"""

from functools import partial

import desbordante
import pandas as pd

import reducta
from benchmarks.common import agree, heading, options, ratio, row, seconds, timed

PYRO_STEP = 1 / 32_768
STEPS = [0, 1, 2, 8, 32]


def loaded(frame):
    """PyroUCC with the table in it."""
    algorithm = desbordante.ucc.algorithms.PyroUCC()
    algorithm.load_data(table=frame)
    return algorithm


def theirs(frame, error, algorithm):
    """PyroUCC's keys."""
    algorithm.execute(error=error)
    return {frozenset(frame.columns[each.indices]) for each in algorithm.get_uccs()}


def ours(error, table):
    """The keys that reducta lists."""
    return set(map(frozenset, reducta.all_reducts(table, error=error, threads=1)))


def alike(one, other):
    """The share of the keys of either list that are in both."""
    return len(one & other) / len(one | other)


def matching_error(table, keys):
    """Of the errors that just admit one of these keys, that whose list is most like them."""
    rows = len(table.objects)
    losses = {reducta.check_items(table, list(key)).loss for key in keys}
    errors = [min(1, (loss + 0.5) / rows) for loss in sorted(losses)]
    return max(errors, key=lambda error: alike(ours(error, table), keys))


def compare(data):
    """Time both sides at each of PyroUCC's thresholds."""
    frame = pd.read_csv(data / "tables" / "adult.csv.gz", dtype=str, keep_default_na=False)
    frame = frame.drop_duplicates(ignore_index=True)
    pyro_loading, _ = timed(partial(loaded, frame))
    loading, table = timed(partial(reducta.Table, frame))
    print(f"Loading: PyroUCC {seconds(pyro_loading)}, reducta {seconds(loading)}.")
    columns = ["Its error", "Ours", "Its keys", "Ours", "In common", "PyroUCC", "reducta"]
    heading("Approximate keys of adult", *columns, "Ratio", "With loading")
    for step in STEPS:
        mining = partial(theirs, frame, step * PYRO_STEP)
        their_time, their_keys = timed(mining, partial(loaded, frame))
        error = matching_error(table, their_keys) if step else 0
        time, keys = timed(partial(ours, error), partial(reducta.Table, frame))
        if step == 0:
            agree(len(keys ^ their_keys), 0)
        counts = len(their_keys), len(keys), f"{alike(keys, their_keys):.0%}"
        ratios = ratio(their_time / time), ratio((their_time + pyro_loading) / (time + loading))
        times = seconds(their_time), seconds(time)
        row(f"{step} / 32,768", f"{error:.4f}", *counts, *times, *ratios)


if __name__ == "__main__":
    compare(options(__doc__, ["keys"]).data)
