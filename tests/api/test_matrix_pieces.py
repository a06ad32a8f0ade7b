"""A matrix is written in whole pieces, and says the same as its clauses and pairs."""

import io

import numpy as np
import pandas as pd
import pytest

import reducta
from reducta.io.writers import solver_files
from reducta.io.writers.pieces import write_result
from reducta.results.base import joined, strings


def problems():
    cells = np.random.default_rng(0).integers(0, 3, (9, 4))
    frame = pd.DataFrame(cells, columns=["a,b", 'q"', ("t", 1), "{x}"])
    yield reducta.Table(frame.set_axis(["x,y", "Cox", "Cox", *range(6)]))
    yield reducta.Table(frame.set_axis(pd.MultiIndex.from_product([range(3), list("abc")])))
    yield reducta.Covering({"A": {1, 2}, "B": {2, 3}, "C": {30}, "D": {1, 3}})
    yield reducta.Clauses([["a", "b"], ["c"], ["d", "e", "f"]])
    yield reducta.Table(pd.DataFrame({"a": [0, 0]}))


@pytest.mark.parametrize("piece", [1, 7, 20_000])
def test_every_format_has_the_clauses_and_their_pairs(piece, both_stores, monkeypatch):
    monkeypatch.setattr(solver_files, "NAMES_PER_PIECE", piece)
    for found in map(reducta.matrix, problems()):
        entries = list(zip(found.pairs, found.clauses, strict=True))
        width = max((len(joined(pair)) + 2 for pair in found.pairs), default=0)
        assert str(found).splitlines() == [
            f"({joined(pair)})".ljust(width) + "  " + joined(clause) for pair, clause in entries
        ]
        rows = [[*(*pair, None, None)[:2], clause] for pair, clause in entries]
        assert found.to_frame().to_numpy().tolist() == rows
        written = pd.concat(found.csv_pieces())
        assert written.to_numpy().tolist() == [[x, y, joined(clause)] for x, y, clause in rows]
        assert found.to_dict()["pairs"] == list(map(strings, found.pairs))


def test_one_long_clause_does_not_shorten_the_other_pieces(as_if_sparse, monkeypatch):
    monkeypatch.setattr(solver_files, "NAMES_PER_PIECE", 300)
    clauses = [[2 * place, 2 * place + 1] for place in range(500)] + [list(range(1000, 1400))]
    found = reducta.matrix(reducta.Clauses(clauses))
    assert sorted(piece.count("\n") for piece in found.text_pieces()) == [1, *[100] * 5]
    assert sorted(map(len, found.csv_pieces())) == [1, *[100] * 5]


def test_csv_has_no_formula_and_leaves_a_missing_object_blank():
    stream = io.BytesIO()
    write_result(reducta.matrix(reducta.Clauses([["=a"], ["-1"], ["b", "@c"]])), stream, "csv")
    rows = [line.split(",", 2) for line in stream.getvalue().decode().splitlines()[1:]]
    assert {y for _, y, _ in rows} == {""}
    assert {clause for *_, clause in rows} == {"'=a", "-1", '"b,@c"'}
