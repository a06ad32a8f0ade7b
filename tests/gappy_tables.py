"""Random tables with gaps and tolerances, their definitions as full matrices, and low thresholds.

The brute force shares no code with the product. It is in NumPy, so that a few hundred rows, and so
several words of a bitset, are still quick.
"""

import numpy as np
import pandas as pd

import reducta

MEANINGS = [None, "positive-region", "generalized-decision", "pairs"]


def lower_thresholds(monkeypatch):
    """Send small tables down the paths that are meant for a million rows."""
    for name, value in {
        "reducta_encodings.relations.matching_pairs._FEW_PAIRS": 0,
        "reducta_encodings.relations.matching_pairs._ENTRY_COST": 1,
        "reducta_encodings.relations.matching_pairs._PIECE": 40,
        "reducta_encodings.relations.matching_pairs._SIFTED_ITEMS": 5,
        "reducta_encodings.relations.sieve._BLOCK_WORDS": 2,
        "reducta_encodings.relations.sieve._FEWEST_SECONDS": 3,
        "reducta_encodings.relations.sieve._BATCH_WORDS": 4,
        "reducta_encodings.relations.foreign_decisions._RARE_KEYS_PER_ROW": 1,
        "reducta_encodings.relations.pair_scan.DRAWN_FIRSTS": 8,
        "reducta_encodings.cutting.confused_pairs.DRAWN_FIRSTS": 8,
        "reducta_encodings.kinds.narrowing._SIFT_COST_PER_ENTRY": 1,
        "reducta.verify.definitions._TALL": 0,
        "reducta.verify.tall_granules._BLOCK": 70,
        "reducta.verify.tall_granules._PAIRS_PER_OBJECT": 4,
        "reducta.verify.tall_granules._MOST_COLUMNS": 3,
    }.items():
        monkeypatch.setattr(name, value)


class Gappy:
    """A seeded table of whole numbers, with NaN for a gap that matches anything."""

    def __init__(self, seed, preserve, rows=(5, 260), columns=(1, 8)):
        self.chance = chance = np.random.default_rng(seed)
        self.preserve = preserve
        self.rows, self.columns = int(chance.integers(*rows)), range(chance.integers(*columns))
        sizes = chance.choice([1, 2, 4, 10, 100, 1000], len(self.columns))
        self.cells = chance.integers(0, sizes, (self.rows, len(sizes))).astype(float)
        self.widths = sizes * chance.choice([0, 0, 0.02, 0.3], len(sizes)) // 1
        following = self.cells[:, :2].sum(axis=1).astype(int) % 3
        random = chance.integers(0, chance.choice([2, 5, 64, 200]), self.rows)
        self.decisions = following if seed % 3 == 0 else random
        gaps = chance.random(self.cells.shape) < chance.choice([0, 0.01, 0.1, 0.3], len(sizes))
        self.cells[1:][gaps[1:]] = np.nan
        self.apart = np.abs(self.cells[:, None] - self.cells[None]) > self.widths

    def table(self, **options):
        frame = pd.DataFrame(self.cells)
        tolerance = {column: int(width) for column, width in enumerate(self.widths) if width}
        options = {"missing": "any", "tolerance": tolerance or None, "as_is": True} | options
        if self.preserve is None:
            return reducta.Table(frame, **options)
        return reducta.Table(frame.assign(d=self.decisions), "d", preserve=self.preserve, **options)

    def granules(self, columns):
        return ~self.apart[:, :, list(columns)].any(axis=2)

    def conflicts(self, columns):
        return (self.granules(columns) & (self.decisions[:, None] != self.decisions)).any(axis=1)

    def required(self):
        """Which y must stay out of the granule of which x."""
        granules = self.granules(self.columns)
        if self.preserve is None:
            return ~granules
        other = self.decisions[:, None] != self.decisions
        if self.preserve == "pairs":
            return other & ~granules
        if self.preserve == "positive-region":
            return other & ~self.conflicts(self.columns)[:, None]
        return granules.astype(float) @ ~other == 0

    def some_columns(self):
        return [column for column in self.columns if self.chance.random() < 0.75]
