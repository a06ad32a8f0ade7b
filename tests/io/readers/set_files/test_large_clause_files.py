"""Readers of clauses work in pieces. No clause or line number may depend on where those end."""

import json
import random

import pytest

import reducta
from helpers import written
from reducta.common import limits
from reducta.io.readers.json_files import json_file, json_sets
from reducta.io.readers.set_files import coded_lines
from reducta_encodings.sets import store

ITEMS = 300


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(coded_lines, "_PIECE", 50)


def texts_of(clauses):
    """The same clauses in each format, by a name for the file."""
    names = [list(map(str, clause)) for clause in clauses]
    lines = [" ".join(clause) for clause in names]
    by_item = [
        [row for row, clause in enumerate(clauses, 1) if item in clause]
        for item in range(1, ITEMS + 1)
    ]
    shape = f"{len(clauses)} {ITEMS}\n"
    return {
        "a.hgr": f"p hs {ITEMS} {len(lines)}\n" + "\nc note\n\n".join(lines),
        "a.cnf": f"p cnf {ITEMS} {len(lines)}\n" + " 0 ".join(lines).replace(" 0 1", " 0\n1"),
        "a.wcnf": "".join(f"h {line} 0\n" for line in lines) + "3 -1 0\n",
        "scp.txt": shape + "1 " * ITEMS + "".join(f"\n{len(n)} {' '.join(n)}" for n in names),
        "rail.txt": shape + "".join(f"1 {len(r)} {' '.join(map(str, r))}\n" for r in by_item),
        "sets.txt": "\n# note\n".join(lines),
        "sets.csv": "\n".join(", ".join(clause) for clause in names),
        "own.csv": "x,y,clause\n" + "".join(f'1,2,"{",".join(clause)}"\n' for clause in names),
        "own.json": json.dumps({"clauses": names, "pairs": [[]], "core": []}, indent=1),
        "a.json": json.dumps(clauses),
        "a.jsonl": "\n".join(map(json.dumps, names)),
    }


def random_clauses():
    chance = random.Random(0)
    return [chance.sample(range(1, ITEMS + 1), chance.randint(1, 4)) for _ in range(400)]


TEXTS = texts_of(random_clauses())


def read(folder, text, name):
    return reducta.read(written(folder, text, name), as_="clauses")


def clauses_in(problem):
    return [set(problem.named(members)) for members in problem.store.lists.as_python()]


@pytest.mark.parametrize("name", TEXTS)
def test_every_format_gives_the_same_lists(name, tmp_path, monkeypatch, both_forms):
    monkeypatch.delattr(json_file, "Json")
    problem = read(tmp_path, TEXTS[name], name)
    assert clauses_in(problem) == [set(map(str, clause)) for clause in random_clauses()]
    assert problem.store.sparse


@pytest.mark.parametrize("name", ["a.hgr", "a.cnf", "a.wcnf", "scp.txt", "rail.txt"])
def test_a_late_fault_names_its_line(name, tmp_path):
    lines = TEXTS[name].rstrip().split("\n")
    lines[-1] = lines[-1].rsplit(" ", 1)[0] + " oops"
    with pytest.raises(reducta.InputError, match=f"line {len(lines)}: "):
        read(tmp_path, "\n".join(lines), name)


def test_json_names_that_look_like_its_own_signs():
    clauses = [["], [", 'a"]', "\\", "é\n"], [], ["[1]", str(10**30)]] * 4000
    for text in (json.dumps(clauses), "\n".join(map(json.dumps, clauses))):
        lines = json_sets.bare_lists(text)
        assert len(lines) == len(clauses)
        assert lines.first(3) == lines.between(len(lines) - 3, len(lines)).first(3) == clauses[:3]


@pytest.mark.parametrize(
    ("text", "name", "complaint"),
    [
        ("p hs 10000001 1\n1\n", "a.hgr", "10,000,001 items pass the limit"),
        ("p hs 9999999 99999999999\n1\n", "a.hgr", "promises 99,999,999,999 clauses"),
        ("p wcnf 99999999999 1 5\n5 1 0\n", "a.wcnf", "items pass the limit"),
        ("h 99999999999 0\n", "a.wcnf", "items pass the limit"),
        ("1 99999999999\n1 1 1\n", "a.orlib", "items pass the limit"),
        ("999999999 1\n1 1 1\n", "a.orlib", "clauses pass the limit"),
        ("199999999 1\n1 1 1\n", "a.orlib", "covers row 2"),
    ],
)
@pytest.mark.parametrize("kind", ["clauses", "set-cover"])
def test_a_huge_claim_is_refused(text, name, complaint, kind, tmp_path):
    format = "orlib" if name == "a.orlib" else None
    with pytest.raises(reducta.InputError, match=complaint):
        reducta.read(written(tmp_path, text, name), as_=kind, input_format=format)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize(("module", "limit"), [(store, "MAX_ENTRIES"), (limits, "MAX_ITEMS")])
def test_the_limits_hold_in_every_format(name, module, limit, tmp_path, monkeypatch):
    monkeypatch.setattr(module, limit, 100)
    with pytest.raises(reducta.InputError, match=r"pass the limit of 100$"):
        read(tmp_path, TEXTS[name], name)


def test_reading_ends_once_there_are_too_many_words(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ENTRIES", 10)
    monkeypatch.setattr(limits, "MAX_ITEMS", 10)
    with pytest.raises(reducta.InputError, match="entries pass the limit of 10"):
        coded_lines.CodedLines.of_text("1 2\n" * 100)


def test_more_items_than_a_table_may_have(tmp_path):
    problem = read(tmp_path, "p hs 1000001 1\n1 1000001\n", "a.hgr")
    assert clauses_in(problem) == [{"1", "1000001"}]
