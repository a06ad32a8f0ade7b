"""The note on a code that looks like a failed call, and the tables that must not get it."""

import numpy as np
import pandas as pd
import pytest

import reducta
from helpers import SHARED, cli, cli_json, needs_shared, written

pytestmark = pytest.mark.filterwarnings("ignore::reducta.InputWarning")

COUNTS, BASES = ["0", "1", "2"], ["AA", "AG", "GG"]


def panel(values, *codes, columns=8):
    cells = np.random.default_rng(0).choice(values, (12, columns)).astype(object)
    for row, code in enumerate(codes):
        cells[row, 1:4] = code
    return pd.DataFrame(cells, [f"v{row}" for row in range(12)]).add_prefix("m")


def alarms(table):
    return [note for note in table.notes if "failed call" in note]


@pytest.mark.parametrize(
    ("values", "code"),
    [
        *((COUNTS, code) for code in ("-1", "-9", "-")),
        *((BASES, code) for code in ("NN", "--", "00")),
        (["AA", "AB", "BB"], "NoCall"),
        (["0/0", "0/1", "1/1"], "./."),
        (["A", "H", "B"], "-"),
        (["A", "G", "R", "C", "T", "Y"], "N"),
    ],
)
def test_the_note_and_its_advice(tmp_path, values, code):
    path = written(tmp_path, panel(values, code).T.to_csv())
    reading = [path, "--transpose", "--no-decision"]
    said = cli("heuristic", *reading).stderr
    assert f"'{code}' (3 cells) may mark a failed call" in said
    advice = said.partition("if so, give ")[2].partition("\n")[0].replace(" and ", " ").split()
    found = cli_json("info", *reading, *advice)
    assert (found["missing"], found["notes"]) == (3, [])
    assert cli_json("info", *reading, f"--na={code}")["missing"] == 3


def test_several_codes_and_frames():
    (note,) = alarms(reducta.Table(panel(BASES, "NN", "--", "NN")))
    assert "'NN' (6 cells) and '--' (3 cells)" in note
    assert "na=['NN', '--'] and missing='any'" in note
    wide = panel(COUNTS, "-1", columns=1200).astype(int)
    assert "'-1' (3 cells)" in alarms(reducta.Table(wide))[0]
    assert not alarms(reducta.Table(wide, drop=["m1", "m2", "m3"]))


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (["0", "1"], "-1"),
        (["-2", "0", "1", "2"], "-1"),
        (["-1", "-1", "0", "1", "2"], "-1"),
        (["0", "1", "2", "3"], "-1"),
        (["MM", "MN"], "NN"),
        (["NN", "NS", "SS"], "NN"),
        (["A", "B", "C", "D"], "U"),
        (["A", "C", "G", "T"], "-"),
        (["++", "+", "-"], "--"),
    ],
)
def test_no_note_where_the_code_is_a_value(values, code):
    assert not alarms(reducta.Table(panel(values, code)))


@needs_shared
def test_no_note_on_the_public_tables():
    paths = [path for path in (SHARED / "tables").iterdir() if path.stat().st_size < 400_000]
    assert paths
    assert not [path for path in paths if alarms(reducta.read(path, no_decision=True))]


@pytest.mark.parametrize(
    ("values", "code", "is_noted"),
    [
        (BASES, "GA", True),
        (["0/0", "0/1", "1/1"], "1/0", True),
        (["0|0", "0|1", "1|1"], "1|0", False),
        (BASES, "AG", False),
    ],
)
def test_alleles_in_both_orders_are_noted_unless_phased(values, code, is_noted):
    notes = reducta.Table(panel(values, code)).notes
    assert any("one order" in note for note in notes) == is_noted


def test_a_call_in_letters_among_numbers_is_noted_with_its_remedy():
    notes = reducta.Table(panel(COUNTS, "C/G")).notes
    assert any("such as 'C/G'; na= makes that missing" in note for note in notes)


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (["", " ", "1", "2"], ["2 rows"]),
        (["", "1", "2", "3"], ["1 row"]),
        (["1", "", "2", "3"], []),
    ],
)
def test_rows_with_no_name_under_the_header_are_pointed_out(tmp_path, names, said):
    """A file for R/qtl has each marker's chromosome and position there."""
    rows = zip(names, ["1,1", "0,0.9", "A,H", "H,B"], strict=True)
    path = written(tmp_path, "\n".join(["id,m1,m2", *map(",".join, rows)]))
    table = reducta.read(path, index="id", no_decision=True, header=True)
    assert len(table.objects) == 4
    assert [note.partition(" at the top")[0] for note in table.notes if "no name" in note] == said
