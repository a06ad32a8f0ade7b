import json
import random
import subprocess
import sys
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
import typer.main
import typer.testing

import brute
import reducta
from reducta.cli.commands import app
from reducta_encodings.sets.lists import Lists
from reducta_encodings.sets.store import stored

ROOT = Path(__file__).parent.parent
DATA = ROOT / "data"
SHARED = ROOT.parent / "shared" / "data"
COMMAND = [sys.executable, "-m", "reducta"]
PRESERVES = ["positive-region", "generalized-decision", "pairs"]

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="no public data in ../shared/data")

# The runner would work out all the commands' options again for each call, a minute's work in all.
typer.testing._get_command = cache(typer.main.get_command)


def cli(*arguments, input=None):
    return typer.testing.CliRunner().invoke(app, list(map(str, arguments)), input=input)


def cli_json(*arguments, status=0):
    result = cli(*arguments, "--format", "json")
    assert result.exit_code == status, result.stderr
    return json.loads(result.stdout)


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options)


def as_sets(reducts):
    """Also checks that none comes twice."""
    reducts = list(map(frozenset, reducts))
    assert len(set(reducts)) == len(reducts)
    return set(reducts)


def written(folder, text, name="input.csv"):
    path = folder / name
    path.unlink(missing_ok=True)  # Some file systems wait for the disk when a file is overwritten.
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def random_clauses(seed, items, count, sizes):
    chance = random.Random(seed)
    return [chance.sample(range(items), min(items, chance.randint(*sizes))) for _ in range(count)]


def store_of(clauses, items):
    return stored(Lists.of([list(clause) for clause in clauses]), items)


def clause_file(folder, clauses):
    lines = [" ".join(str(item + 1) for item in clause) for clause in clauses]
    header = f"p hs {max(map(max, clauses)) + 1} {len(clauses)}"
    return written(folder, "\n".join([header, *lines]), "clauses.hgr")


def random_rows(chance, rows=(1, 12), columns=(1, 5), decided=True):
    """A table under a random match rule, often with conflicts and missing cells."""
    width = chance.randint(*columns)
    values = [0.1, 0.4, 0.7, 0.8, 1.1][: chance.randint(2, 5)]
    cells = values * 2 + [None] * chance.randint(0, 2)
    data = [[chance.choice(cells) for _ in range(width)] for _ in range(chance.randint(*rows))]
    data += chance.choices(data, k=chance.randint(0, 3))
    tolerant = [each for each in range(width) if any(row[each] for row in data)]
    tolerance = (
        {each: 0.3 for each in tolerant if chance.random() < 0.6} if chance.random() < 0.3 else {}
    )
    classes = chance.choice([2, 3, 3, 11])
    decisions = [chance.randrange(classes) for _ in data] if decided else None
    return brute.Rows(data, decisions, chance.choice(["value", "any"]), tolerance)


def table_of(rows, preserve=None, padding=0, as_is=False):
    """Columns are named by number. Constant ones in front push them past a word's end."""
    frame = pd.DataFrame(rows.rows, dtype=float)
    frame = pd.concat([pd.DataFrame(0, frame.index, range(-padding, 0)), frame], axis=1)
    options = {"missing": rows.missing, "tolerance": rows.tolerance, "as_is": as_is}
    if rows.decisions is None:
        return reducta.Table(frame, **options)
    return reducta.Table(frame.assign(d=rows.decisions), "d", preserve=preserve, **options)
