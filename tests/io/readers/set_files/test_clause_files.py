"""Under `--as clauses`, each file is read as what it is, or refused by name."""

import itertools
import json
import random
import re

import numpy as np
import pandas as pd
import pytest
from pysat.formula import WCNF

import reducta
from helpers import DATA, cli, cli_json, written
from mutation import mutated


def clauses_in(problem):
    return [set(problem.named(members)) for members in problem.store.lists.as_python()]


def read(folder, text, name="input.txt", **options):
    return reducta.read(written(folder, text, name), as_="clauses", **options)


def sets(text):
    return [set(clause.split(",")) for clause in text.split("/")]


LISTS = {
    "0 1\n1 2\n": "0,1/1,2",
    "0 1\n": "0,1",
    "1\n0\n": "1/0",
    "1 0\n2 0\n": "1,0/2,0",
    "1 2\n0 1\n": "1,2/0,1",
    "2 0 1\n3 1 0\n": "0,1,2/0,1,3",
    "10\n11\n": "10/11",
    "2 3\n1 2\n1 3\n": "2,3/1,2/1,3",
    "1 2\n2 3\n1 2\n": "1,2/2,3/1,2",
    "1 2\n3 4\n5 6\n7 8\n": "1,2/3,4/5,6/7,8",
    "1 1 2\n2 3 4\n3 4 5\n": "1,2/2,3,4/3,4,5",
    "1.1 1.2\n1.2 2.1\n2.1 2.2\n": "1.1,1.2/1.2,2.1/2.1,2.2",
    "a b\nc d\nc e\nf d\n": "a,b/c,d/c,e/f,d",
    "a,b\nc,d\nc\nd,e\n": "a,b/c,d/c/d,e",
    "a b\n# the rest\nc d\nd e\n": "a,b/c,d/d,e",
    "cam coil\nfan key\nrod hub\nnut pin\nrod cap\n": "cam,coil/fan,key/rod,hub/nut,pin/rod,cap",
    "a 1\n1 2\n2 3\n": "a,1/1,2/2,3",
    "a x\nb y\nc x\n": "a,x/b,y/c,x",
    "x y\ny n\nx n\n": "x,y/y,n/x,n",
    "v1 v2\nv3 v4\nv3 v5\nv6 v4\n": "v1,v2/v3,v4/v3,v5/v6,v4",
    "h 1\nc 2\np q\n": "h,1/c,2/p,q",
    "# note\na b\n\nb c\n": "a,b/b,c",
    "1 2\n2,3;4\t5\n": "1,2/2,3,4,5",
    "a b;\nb c;\n": "a,b/b,c",
    "a,b\nb,c\na c\n": "a,b/b,c/a,c",
    "a,b,c\nx,,\ny,,\n": "a,b,c/x/y",
    "\"pump A\" 'valve B'\nc\n": "pump A,valve B/c",
    "pump A,valve B\npump A\n": "pump A,valve B/pump A",
    "pump A ; valve B\nvalve C\n": "pump A,valve B/valve C",
    "pump A\tvalve B\t\nvalve C\t\t\n": "pump A,valve B/valve C",
    "sep=;\npump A;b\nb\n": "pump A,b/b",
    "sore throat\nage,cough\n": "sore throat/age,cough",
    '\'pump A\', "5"" pipe"\nO\'Hara,b\n': "pump A,5\" pipe/O'Hara,b",
    "```csv\npump\N{NO-BREAK SPACE}A,b\npump A\n```\n": "pump A,b/pump A",
    "{a, b}\n{b, c}\n": "a,b/b,c",
    "{{1,2},{2,3}}": "1,2/2,3",
    "[['a', 'b'], ['b', 'c']]": "a,b/b,c",
    "[[1, 2], [2, 3]]": "1,2/2,3",
    '["a", "b c"]\n["b c"]\n': "a,b c/b c",
    "(a | b) & (b | c)": "a,b/b,c",
    "(a \N{LOGICAL OR} b) \N{LOGICAL AND} (c)": "a,b/c",
    "(a) b\nb f(x)\n": "(a),b/b,f(x)",
}


@pytest.mark.parametrize("text", LISTS)
@pytest.mark.parametrize("name", ["input.txt", "input.csv"])
def test_lists(text, name, tmp_path):
    assert clauses_in(read(tmp_path, text, name)) == sets(LISTS[text])


@pytest.mark.parametrize("names", [range(12), range(1, 13), "abcdefghijkl", "xyzn"])
def test_random_lists_are_taken_as_they_stand(names, tmp_path):
    for seed in range(300):
        chance = random.Random(seed)
        pool = list(names)[: chance.randint(4, 12)]
        sizes = chance.choice([(1, 4), (2, 2), (3, 3)])
        clauses = [
            list(map(str, sorted(chance.sample(pool, chance.randint(*sizes)))))
            for _ in range(chance.randint(1, 12))
        ]
        text = "\n".join(map(chance.choice([" ", ",", ", ", "\t"]).join, clauses))
        assert clauses_in(read(tmp_path, text)) == list(map(set, clauses)), text


def test_a_covering_keeps_names_with_spaces(tmp_path):
    file = written(tmp_path, "pump A,valve B\npump A\n")
    covering = reducta.read(file, as_="covering", input_format="sets")
    assert (covering.items, covering.blocks.tolist()) == (("pump A", "valve B"), [[1, 1], [1, 0]])


def test_the_separator_can_be_given(tmp_path):
    assert clauses_in(read(tmp_path, "a b\nb,c\n", separator="space")) == sets("a,b/b,c")
    assert clauses_in(read(tmp_path, "a b\nb,c\n", separator="comma")) == sets("a b/b,c")
    assert clauses_in(read(tmp_path, "a b|c\nc\n", separator="|")) == sets("a b,c/c")


TRIANGLE = "c1,c2/c1,c3/c2,c3"
MATRICES = [
    "1 1 0\n1 0 1\n0 1 1\n",
    "1,1,0\n1,0,1\n0,1,1\n",
    "110\n101\n011\n",
    "XX.\nX.X\n.XX\n",
    "c1,c2,c3\nx,*,\nX,,*\n,x,x\n",
    "# a note\n1 1 0\n1 0 1\n0 1 1\n",
    "3 3\n1 1 0\n1 0 1\n0 1 1\n",
    "1.0e+00 1.0e+00 0.0e+00\n1.0e+00 0.0e+00 1.0e+00\n0.0e+00 1.0e+00 1.0e+00\n",
    "c1 c2 c3\n1 1 0\n1 0 1\n0 1 1\n",
    "Faults\n\nc1;c2;c3\n1;1;0\n1;0;1\n0;1;1\n",
    "c1,c2,c3\nTrue,True,False\nTrue,False,True\nFalse,True,True\n",
    "c1\tc2\tc3\nx\tx\t\nx\t\tx\n\tx\tx\n",
    "[[1, 1, 0], [1, 0, 1], [0, 1, 1]]",
    "[[true, true, false], [true, false, true], [false, true, true]]",
    '[{"c1": 1, "c2": 1, "c3": 0}, {"c1": 1, "c3": 1}, {"c2": 1, "c3": 1}]',
]
NAMED_MATRICES = [
    "fault,c1,c2,c3\np,1,1,0\nq,1,0,1\nr,0,1,1\n",
    ",c1,c2,c3\np,*,*,\nq,*,,*\nr,,*,*\n",
    "c1 c2 c3\np 1 1 0\nq 1 0 1\nr 0 1 1\n",
    "B\n\n3\n3\n\np\nq\nr\nc1\nc2\nc3\nXX.\nX.X\n.XX\n",
]


@pytest.mark.parametrize("text", MATRICES + NAMED_MATRICES)
def test_matrices(text, tmp_path):
    problem = read(tmp_path, text)
    assert clauses_in(problem) == sets(TRIANGLE)
    assert problem.objects.tolist() == (["p", "q", "r"] if text in NAMED_MATRICES else [1, 2, 3])
    assert "each row is a clause" in problem.notes[-1]


def test_every_small_matrix(tmp_path):
    for width, header in itertools.product((2, 3), ("", "a,b,c", "x,y,z")):
        names = header.split(",")[:width] if header else ["c1", "c2", "c3"][:width]
        rows = [row for row in itertools.product("01", repeat=width) if "1" in row]
        for matrix in itertools.permutations(rows, 2):
            lines = [names, *matrix] if header else matrix
            problem = read(tmp_path, "\n".join(map(",".join, lines)))
            expected = [set(itertools.compress(names, map(int, row))) for row in matrix]
            assert clauses_in(problem) == expected, lines


def test_matrices_in_other_formats_and_with_options(tmp_path):
    frame = pd.DataFrame(1 - np.eye(3, dtype=int)[::-1], columns=["c1", "c2", "c3"])
    frame.to_excel(tmp_path / "m.xlsx", index=False)
    frame.to_parquet(tmp_path / "m.parquet")
    frame.to_csv(tmp_path / "m.csv")
    for name in ("m.xlsx", "m.parquet", "m.csv"):
        assert clauses_in(reducta.read(tmp_path / name, as_="clauses")) == sets(TRIANGLE)
    remarked = frame.assign(remark=["p", "q", "r"]).to_csv(index=False)
    problem = read(tmp_path, remarked, input_format="csv", index="remark")
    assert (clauses_in(problem), problem.objects.tolist()) == (sets(TRIANGLE), ["p", "q", "r"])
    assert clauses_in(read(tmp_path, MATRICES[0], input_format="sets")) == sets("0,1/0,1/0,1")


@pytest.mark.parametrize("format", ["json", "jsonl", "csv", "dimacs", "wcnf"])
def test_what_matrix_writes_is_read_back(format, tmp_path):
    table = written(tmp_path, 'sore throat,"a,b",=é,1,d\n0,0,0,0,n\n1,1,0,0,y\n0,1,1,1,y\n')
    saved = written(tmp_path, cli("matrix", table, "--header", "--format", format).stdout, "saved")
    assert clauses_in(reducta.read(saved, as_="clauses")) == [
        {"sore throat", "a,b"},
        {"a,b", "=é", "1"},
    ]


PRICED = {
    "old": "c hi\np wcnf 3 5 10\n10 1 2 0\n11 2 3 0\n1 -1 0\n5 -2 0\n1 -3 0\n",
    "2022": "c hi\nh 1 2 0\nh 2 3 0\n1 -1 0\n5 -2 0\n1 -3 0\n",
    "soft first, and summed": "1 -1 0\n2.5 -2 0\n2.5 -2 0\n1 -3 0\nh 1 2 0\nh 2 3 0\n",
    "scp": " 2 3 \n 1 5 \n 1 \n 2 \n 1 2 \n 2 \n 2 3 \n",
    "scp, a row on a line": "2 3\n1 5 1\n2 1 2\n2 2 3\n",
    "rail": "2 3\n1 1 1\n5 2 1 2\n1 1 2\n",
}


@pytest.mark.parametrize("kind", PRICED)
@pytest.mark.parametrize("options", [[], ["--as", "clauses"]])
def test_a_files_costs_are_used(kind, options, tmp_path):
    text = PRICED[kind]
    if kind == "scp, a row on a line" and not options:  # It could be a table under its sizes.
        options = ["--input-format", "orlib"]
    file = written(tmp_path, text, "input.txt")
    result = cli("minimum", file, *options, "--format", "json")
    assert (json.loads(result.stdout)["reduct"], json.loads(result.stdout)["cost"]) == (
        ["1", "3"],
        2,
    )
    assert "the file's costs are used" in result.stderr
    others = written(tmp_path, "1,4\n2,1\n3,4\n")
    assert cli_json("minimum", file, *options, "--costs", others)["reduct"] == ["2"]


@pytest.mark.parametrize("seed", range(30))
def test_random_instances_in_each_priced_layout(seed, tmp_path):
    chance = random.Random(seed)
    items = range(1, chance.randint(5, 30))
    rows = [
        sorted(chance.sample(items, chance.randint(2, 4))) for _ in range(chance.randint(3, 20))
    ]
    costs = [chance.randint(1, 9) for _ in items]

    def lines(numbers):
        return [" ".join(map(str, numbers[at : at + 12])) for at in range(0, len(numbers), 12)]

    scp = [f"{len(rows)} {len(items)}", *lines(costs)]
    rail = scp[:1]
    for row in rows:
        scp += [str(len(row)), *lines(row)]
    formula = WCNF()
    formula.extend(rows)
    for item, cost in zip(items, costs, strict=True):
        covered = [number for number, row in enumerate(rows, 1) if item in row]
        rail += lines([cost, len(covered), *covered])
        formula.append([-item], weight=cost)
    formula.to_file(tmp_path / "old", format="legacy")
    formula.to_file(tmp_path / "new")
    texts = ["\n".join(scp), "\n".join(rail), *((tmp_path / n).read_text() for n in ("old", "new"))]
    problems = [read(tmp_path, text) for text in texts]
    problems.append(read(tmp_path, " ".join(scp), input_format="orlib"))
    for problem in problems:
        assert clauses_in(problem) == [set(map(str, row)) for row in rows]
        assert list(problem.costs.values()) == costs


def test_wcnf_weights_stay_exact_and_an_unpriced_item_is_free(tmp_path):
    problem = read(tmp_path, f"h 1 2 3 0\n{2**63 - 1} -1 0\n{2**63 - 2} -2 0\n")
    assert problem.costs == {"1": 2**63 - 1, "2": 2**63 - 2, "3": 0}
    assert read(tmp_path, "h 1 2 0\n").costs is None


SCP = "5 4\n1 1 2 2\n2\n1 2\n2\n2 3\n2\n3 4\n2\n1 4\n2\n1 3\n"
REFUSED = {
    (DATA / "patients.csv").read_text(): "table of data",
    (DATA / "tic-tac-toe.csv").read_text(): "table of data",
    "soil,light,grows\nclay,sun,no\nloam,sun,yes\n": "table of data with a header on line 1",
    "soil,light\nclay,sun\nloam,sun\nclay,shade\n": "table of data with a header",
    "a b d\n1 2 3\n2 3 4\n": "table of data with a header",
    "fever,cough,flu\n1,0,yes\n0,1,no\n1,1,yes\n": "table of data",
    "5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,versicolor\n": "table of data",
    "1 2 2 3\n3 3 1 2\n2 1 1 4\n": "table of data",
    "2 1 0\n1 0 1\n1 1 1\n": "table of data",
    '[{"a": "p", "b": "q"}, {"a": "r", "b": "s"}]': "table of data",
    "@relation r\n@attribute a {p,q}\n@attribute b {r,s}\n@data\np,r\nq,s\n": "table of data",
    "source,target\na,b\nb,c\n": "line 1 is the header",
    "item1,item2,item3\na,b,\nb,c,d\ne,,\n": "line 1 is the header",
    "Cut sets\n\na,b\nb,c\n": "line 1 stands apart like a title",
    "Cut sets:\na b\nb c\n": "line 1 stands apart like a title",
    '"pump\nA",b\nb,c\n': "line 1: a quote is opened",
    "a,b,c,d\nx,p,u,k\ny,p,v,k\nx,q,v,m\n": "table of data with a header",
    "a,b\n1,2\n": "line 1 holds words",
    "% note\na b\n": "only # starts one",
    "[1, 1, 0],\n[1, 0, 1]\n": "looks like a matrix",
    "110\n10\n011\n": "line 2: expected a matrix row of 3",
    "My clauses\n1 2 3\n2 3\n": "line 1 holds words",
    "4 3\n1 2\n2 3\n3 4\n": "numbers of items and of clauses",
    "1 2 0\n2 3 0\n": "each line ends in 0",
    "1 -2\n2 3\n": "line 1: -2 is a negative literal",
    "a | b\nb | c\n": "line 1: '|' is an operator",
    "c1: a b\nc2: b c\n": "starts with a label",
    "(x1,x4)  C1\n(x5,x3)  C4,C7\n": "as JSON",
    "a b\nb,c\n": "separator='comma' or separator='space'",
    "1 1 0\n0 0 0\n": "no mark in row 2",
    "1 1 0\n1 0 1\n0 1\n1 1 1\n": "line 3",
    "110\n101\n011\n000\n": "no mark in row 4",
    "[[1, 2],\n[]]": "clause 2 is empty",
    "[[1, 2],\n[3, null]]": "line 2: expected a JSON list of names",
    '{"c1": ["a", "b"], "c2": ["b"]}': "maps names to lists",
    "p edge 3 2\ne 1 2\ne 2 3\n": "DIMACS graph",
    "p hs 2 1\n0 1\n": "line 2: '0' is not an item from 1 to 2",
    "p wcnf 2 2 9\n9 1 -2 0\n1 -1 0\n": "line 2: a hard clause holds the negative literal -2",
    "p wcnf 2 1\n9 1 2 0\n": "line 2: a soft clause is not one negative literal",
    "p wcnf 2 3 9\n9 1 2 0\n": "promises 3 clauses",
    "p wcnf 2 1 9\n9 1 3 0\n": "line 2: 3 is not an item",
    "p wcnf 99999999999 1 9\n9 1 0\n": "limit",
    "h 1 2 0\n3 1 0\n": "line 2: a soft clause",
    "h 1 2 0\n3 -1 -2 0\n": "line 2: a soft clause",
    "h 1 2 0\n-3 -1 0\n": "line 2: expected a WCNF clause",
    "h 1 2 0\nh 2 3\n": "line 2: expected a WCNF clause",
    "h 1 2 0\nh 0\n": "line 2: an empty WCNF clause",
    SCP.removesuffix("1 3\n"): "line 11: the OR-Library file ends",
    SCP.replace("1 4\n", "1 9\n"): "line 10: in an OR-Library file, '9' should be a column",
    SCP + "7\n": "line 13: in an OR-Library file, '7' should not follow",
    "3 3\n1 1 1\n1 2 1 2\n1 1 2\n": "no column of the OR-Library file covers row 3",
}


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: text[:30])
def test_what_is_no_list_is_refused_by_name(text, tmp_path):
    with pytest.raises(reducta.InputError, match=re.escape(REFUSED[text])):
        read(tmp_path, text)


def test_the_sets_format_takes_any_lines(tmp_path):
    for text in ("1 2 0\n2 3 0\n", "a b d\n1 2 3\n2 3 4\n", "h 1 2 0\n", SCP):
        expected = [set(line.split()) for line in text.splitlines()]
        assert clauses_in(read(tmp_path, text, input_format="sets")) == expected


@pytest.mark.parametrize(
    "text", [*PRICED.values(), *MATRICES[:3], *NAMED_MATRICES[:2], "{a b},{c}"]
)
def test_mutated_files_give_clauses_or_an_input_error(text, tmp_path):
    outcomes = set()
    for seed in range(200):
        file = written(tmp_path, mutated(text.encode(), random.Random(seed)), "input")
        try:
            reducta.info(reducta.read(file, as_="clauses")).to_dict()
            outcomes.add("read")
        except reducta.InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
