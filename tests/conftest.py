import gc

import pytest
from hypothesis import HealthCheck, settings

from reducta_encodings.runtime import kernels

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    # In pyproject.toml, this filter would import reducta before coverage starts to measure it.
    config.addinivalue_line("filterwarnings", "ignore::reducta.InputWarning")


def pytest_collection_finish():
    # Each full collection of garbage would otherwise go through thousands of tests and their data.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def interpreted(monkeypatch):
    """Run kernels as plain Python, where every index is checked."""
    monkeypatch.setattr(kernels, "_compiled", {})
    monkeypatch.setattr(kernels, "INTERPRETED_STEPS", float("inf"))
    monkeypatch.setattr(kernels, "_INTERPRETED_SECONDS", float("inf"))


@pytest.fixture
def compiled(monkeypatch):
    monkeypatch.setattr(kernels, "INTERPRETED_STEPS", -1)


@pytest.fixture(params=["interpreted", "compiled"])
def both_forms(request):
    request.getfixturevalue(request.param)


@pytest.fixture
def as_if_tall(monkeypatch):
    """Send tiny inputs down the paths meant for huge ones."""
    for name, value in {
        "relations.pair_scan.FEW_PAIRS": 0,
        "relations.pair_scan.FEW_PAIRS_PER_GROUP": 2,
        "relations.pair_scan.ENTRY_COST": 0,
        "relations.pair_scan._CHUNK_WORDS": 4,
        "kinds.narrowing.FEW_PAIRS": 0,
        "kinds.narrowing.FEW_PAIRS_PER_GROUP": 2,
        "kinds.narrowing.ENTRY_COST": 0,
        "kinds.narrowing.SAMPLE": 3,
        "kinds.narrowing._WORTH_BRANCHING": 0,
        "kinds.narrowing._DIVE_COST_PER_ENTRY": 2,
        "kinds.missed_clauses.SAMPLE": 3,
        "kinds.missed_clauses.PIECE": 4,
        "kinds.missed_clauses._SEED_SCAN_WORDS": 20,
        "kinds.discernibility._LARGE_PAIR_WORDS": 0,
        "kinds.encoding._COMPACT_WORK": -1,
        "kinds.multigranulation._LARGE_OBJECTS": 0,
        "cutting.confused_pairs._MOST_PAIRS_UNSAMPLED": 4,
    }.items():
        monkeypatch.setattr(f"reducta_encodings.{name}", value)


@pytest.fixture(params=["small", "as_if_tall"])
def both_sizes(request):
    if request.param != "small":
        request.getfixturevalue(request.param)


@pytest.fixture
def as_if_sparse(monkeypatch):
    """Hold even tiny and dense clauses as lists."""
    monkeypatch.setattr("reducta_encodings.sets.store._SPARSE_ENTRIES_PER_WORD", float("inf"))


@pytest.fixture(params=["dense", "as_if_sparse"])
def both_stores(request):
    if request.param != "dense":
        request.getfixturevalue(request.param)


@pytest.fixture
def tiny_tasks(monkeypatch):
    """Cut every search into many parts."""
    from reducta.engines.dense import search
    from reducta.engines.solvers import sat
    from reducta.engines.sparse import search as sparse_search

    monkeypatch.setattr(search, "_WORDS_PER_SECOND", 1000)
    monkeypatch.setattr(sparse_search, "_WORK_PER_SECOND", 1000)
    monkeypatch.setattr(sparse_search, "_WORK_PER_ENTERING", 0)
    monkeypatch.setattr(sat, "_ROUNDS", 2)
    monkeypatch.setattr(sat, "_MOST_KNOWN", 8)
    monkeypatch.setattr(sat, "_FEW_CRITICAL", 2)
    monkeypatch.setattr(sat, "_ROUNDS_PER_SECOND", 100)
    monkeypatch.setattr("reducta.engines.minimum.assistance._PATIENCE", float("inf"))
