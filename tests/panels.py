"""Panels of markers for tests, and their pairs compared directly."""

import numpy as np
import pandas as pd

import reducta

FAILED = -1


def random_calls(seed, varieties, markers, failed=0.03):
    """Genotypes with a row for each variety. The last is nearly a copy of the first."""
    chance = np.random.default_rng(seed)
    calls = chance.binomial(2, chance.uniform(0.05, 0.5, markers), (varieties, markers))
    calls[-1, 3:] = calls[0, 3:]
    calls[chance.random(calls.shape) < failed] = FAILED
    return calls


def panel_of(calls):
    return reducta.Table(pd.DataFrame(calls), missing="any", na=[FAILED])


def distances(calls):
    """On how many markers each two varieties have different calls, neither of which failed."""
    called = calls != FAILED
    return ((calls[:, None] != calls) & called[:, None] & called).sum(axis=2)


def has_redundancy(calls, chosen, redundancy):
    return (distances(calls[:, list(chosen)]) >= np.minimum(distances(calls), redundancy)).all()
