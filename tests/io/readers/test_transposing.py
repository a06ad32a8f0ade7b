"""A file with its items in rows gives the table that the same file gives with them in columns."""

import datetime
import random

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import reducta
from helpers import SHARED, cli, cli_json, needs_shared, written
from workbooks import workbook

pytestmark = pytest.mark.filterwarnings("ignore::reducta.InputWarning")

ROWS = [
    ["marker", "Cox", "Gala", "Cox", "Fuji"],
    ["m1", "A", "G", "G", "A"],
    ["m2", "0", "1", "2", "2"],
    ["size", "1.5", "2.5", "1.5", "7"],
    ["total", "1.5", "3.5", "3.5", "9"],
    ["kind", "sweet", "sharp", "bitter", "dry"],
]
TEXT = "".join(",".join(row) + "\n" for row in ROWS)
PANEL = (
    "rs#,alleles,chrom,pos,Cox,Gala,Fuji\n"
    "rs1,A/G,1,100,AA,AG,AG\nrs2,C/T,1,250,CC,CC,CC\nrs3,C/T,2,90,CT,CT,TT\n"
)


def turned(path, **options):
    return reducta.read(path, transpose=True, **options)


def contents(table):
    frame = table.to_frame(as_written=True)
    return list(frame.index), {name: list(map(str, cells)) for name, cells in frame.items()}


EXPECTED = ROWS[0][1:], {row[0]: row[1:] for row in ROWS[1:]}


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.replace(",", "\t"),
        TEXT.replace(",", " "),
        TEXT.replace(",", " ; ").replace("\n", "\r\n"),
        TEXT.removeprefix("marker"),
        TEXT.removeprefix("marker,"),
        "#" + TEXT,
        "Apples of 2024\n\n" + TEXT,
        "Apples,,,,\n" + TEXT,
        "# made by us, on Monday\n" + TEXT,
        ",old,,new,\n" + TEXT,
        TEXT + "\nSource: Smith, 2020\n",
        TEXT + "Typed in by the staff,,,,\n",
        TEXT.replace("size", "marker,Cox,Gala,Cox,Fuji\nsize"),
        TEXT.replace("m1", "---,---,---,---,---\nm1"),
        TEXT.replace("\n", ",\n"),
        TEXT.replace("m1", ",kg,kg,kg,kg\nm1"),
        TEXT.replace("\n", ",\n").replace("Fuji,", "Fuji,Notes").replace("2,2,", "2,2,see it"),
    ],
)
def test_text_as_people_save_it(tmp_path, text):
    table = turned(written(tmp_path, text))
    assert contents(table) == EXPECTED
    assert table.decision == "kind"
    assert "transposed" in table.summary()


@pytest.mark.parametrize("first", ["g,m,s,l", "c,d,c,d", "int,str,int,str", "-,-,-,-", ",,,"])
@pytest.mark.parametrize("last", ["Total,5,1,9,12", "mean,1,2,3,4", "d,a,b,c,e", "late,,,,"])
def test_no_item_is_taken_for_units_types_or_totals(tmp_path, first, last):
    text = f",p,q,r,s\nfirst,{first}\nx,1,2,3,4\ny,1,2,3,4\nz,1,2,3,4\n{last}\n"
    table = turned(written(tmp_path, text), no_decision=True)
    assert table.items == ("first", "x", "y", "z", last.split(",")[0])


@pytest.mark.parametrize("seed", range(20))
def test_the_same_table_either_way_round(tmp_path, seed):
    chance = random.Random(seed)
    kinds = [["0", "1", "2", ""], ["AA", "AG", "GG", "?"], ["1.5", "2", "-3", "NA"], ["y", "n"]]
    rows, columns = chance.randint(2, 9), chance.randint(2, 12)
    cells = {f"m{at}": chance.choices(chance.choice(kinds), k=rows) for at in range(columns)}
    frame = pd.DataFrame(cells, [f"o{row}" for row in range(rows)])
    plain = reducta.read(written(tmp_path, frame.to_csv()), no_decision=True, header=True, skip=0)
    table = turned(written(tmp_path, frame.T.to_csv()), no_decision=True)
    assert contents(table) == contents(plain)
    assert list(table.identity()) == list(plain.identity())


@pytest.mark.parametrize(
    "layout", ["parquet", "indexed parquet", "records", "split", "table", "csv"]
)
def test_what_pandas_writes(tmp_path, layout):
    frame = pd.DataFrame({"marker": ["a", "b", "c"], "p": [0, 1, 2], "q": [1.0, None, 2.5]})
    path = tmp_path / "data"
    if layout == "parquet":
        frame.to_parquet(path)
    elif layout == "indexed parquet":
        frame.set_index("marker").to_parquet(path)
    elif layout == "csv":
        frame.to_csv(path)
    else:
        (frame.set_index("marker") if layout == "table" else frame).to_json(path, orient=layout)
    found = turned(path, no_decision=True).to_frame()
    expected = frame.set_index("marker").T.rename_axis(columns=None)
    pd.testing.assert_frame_equal(found.astype(float), expected)


@pytest.mark.parametrize("layout", ["columns", "index"])
def test_nested_json_whose_rows_have_one_type_each(tmp_path, layout):
    frame = pd.DataFrame({"p": [1, "red"], "q": [2, "blue"]}, ["size", "colour"])
    table = turned(written(tmp_path, frame.to_json(orient=layout), "a.json"))
    assert contents(table) == (["p", "q"], {"size": ["1", "2"], "colour": ["red", "blue"]})


def test_a_workbook_keeps_the_type_of_each_row(tmp_path):
    day = datetime.datetime(2024, 1, 5)
    rows = [
        ["Apples"],
        [None, "Cox", "Gala", "Cox"],
        ["code", "007", "7", "8"],
        ["picked", day, day, day + datetime.timedelta(1)],
        ["ripe", True, False, True],
        ["size", 1, 2, 3],
    ]
    frame = turned(workbook(tmp_path / "a.xlsx", rows), no_decision=True).to_frame()
    assert list(frame.index) == ["Cox", "Gala", "Cox"]
    assert [frame[name].tolist() for name in frame] == [row[1:] for row in rows[2:]]
    assert [dtype.kind for dtype in frame.dtypes[1:]] == ["M", "b", "i"]


def test_totals_are_neither_an_item_nor_an_object(tmp_path):
    path = written(tmp_path, ",p,q,r,Total\na,1,2,0,3\nb,2,2,1,5\nTotal,3,4,1,8\n")
    table = turned(path, no_decision=True)
    assert (table.items, list(table.objects), len(table.notes)) == (("a", "b"), [*"pqr"], 2)
    kept = turned(path, no_decision=True, skip_footer=0, as_is=True)
    assert (len(kept.items), len(kept.objects)) == (3, 4)
    assert list(turned(written(tmp_path, ",title,notes\nA,*,*\nB,*,\n")).objects) == [
        "title",
        "notes",
    ]


def test_a_cross_table(tmp_path):
    path = written(tmp_path, ",x,y,z\nA,*,*,\nB,,*,*\nC,,,\n")
    for options in ({}, {"as_": "covering"}):
        covering = turned(path, **options)
        assert (covering.items, list(covering.objects)) == (("A", "B", "C"), ["x", "y", "z"])
        assert covering.blocks.tolist() == [[1, 1, 0], [0, 1, 1], [0, 0, 0]]
    context = turned(written(tmp_path, "B\n\n2\n3\n\nA\nB\nx\ny\nz\nXX.\n.XX\n", "a.cxt"))
    assert (context.items, context.blocks.tolist()) == (("A", "B"), [[1, 1, 0], [0, 1, 1]])


@pytest.mark.parametrize("marks", [("*", ""), ("1", "0")])
def test_a_set_cover(tmp_path, marks):
    text = "test,x,y,z\nA,{0},{0},{1}\nB,{1},{0},{1}\nC,{1},{1},{0}\n".format(*marks)
    cover = turned(written(tmp_path, text), as_="set-cover")
    assert (cover.items, list(cover.objects)) == (("A", "B", "C"), ["x", "y", "z"])
    assert reducta.minimum_reduct(cover).reduct == ("A", "C")


def test_a_file_without_names(tmp_path):
    path = written(tmp_path, "a,0,1,1\nb,1,0,1\n")
    with pytest.raises(reducta.InputError, match=r"line 1 names the objects.*header=False"):
        turned(path)
    assert contents(turned(path, header=False)) == ([1, 2, 3], {"a": [*"011"], "b": [*"101"]})
    bare = turned(written(tmp_path, "0,1,1\n0,0,1\n"), header=False)
    assert contents(bare)[1] == {"c1": [*"011"], "c2": [*"001"]}


def test_numbers_may_name_the_objects_and_repeat(tmp_path):
    table = turned(written(tmp_path, "id,101,102,103,101\na,0,1,1,0\nb,1,0,1,1\n"))
    assert list(table.objects) == ["101", "102", "103", "101"]


def test_the_names_may_stand_after_the_chromosome(tmp_path):
    rows = "".join(f"1,{at}00,rs{at},0,{at % 3}\n" for at in range(5))
    table = turned(written(tmp_path, "chrom,pos,id,p,q\n" + rows), no_decision=True)
    assert (table.items[0], list(table.objects)) == ("rs0", ["p", "q"])
    assert "'id' names the items" in table.notes[0]


def test_facts_about_markers_are_no_objects(tmp_path):
    path = written(tmp_path, PANEL)
    table = turned(path, no_decision=True)
    assert list(table.objects) == ["Cox", "Gala", "Fuji"]
    assert "describe the items: alleles, chrom, pos" in table.notes[0]
    assert len(turned(path, no_decision=True, as_is=True).objects) == 6
    assert list(turned(written(tmp_path, ",Ref,CM\na,1,2\nb,1,1\n")).objects) == ["Ref", "CM"]


def test_a_column_unlike_the_others_gets_a_note(tmp_path):
    rows = "".join(f"m{at},{1000 + at},{at % 3},{at % 2},{at % 3},1\n" for at in range(12))
    path = written(tmp_path, "name,offset,p,q,r,s\n" + rows)
    assert "unlike the others: offset;" in turned(path, no_decision=True).notes[0]
    assert turned(path, no_decision=True, drop="offset").notes == []


def test_drop_names_columns_of_the_file_and_items(tmp_path):
    table = turned(written(tmp_path, TEXT), drop=["cox", "size"])
    assert (table.items, list(table.objects)) == (("m1", "m2", "total"), ["Gala", "Fuji"])
    path = written(tmp_path, "group,id,p,q\n1,a,0,1\n1,b,1,1\n")
    with pytest.raises(reducta.InputError, match=r"both named '1'.*drop="):
        turned(path)
    assert turned(path, drop=["group", "b"], no_decision=True).items == ("a",)
    with pytest.raises(reducta.InputError, match="no row or column 'grop'; did you mean 'group'"):
        turned(path, drop="grop")


@pytest.mark.parametrize(
    ("name", "text", "options", "words"),
    [
        ("a.arff", "@relation r\n@attribute a numeric\n@data\n1\n", {}, "the arff format"),
        ("a.cnf", "p cnf 2 1\n1 2 0\n", {}, "the dimacs format"),
        ("a.csv", ",p,q\na,1,0\n", {"as_": "clauses"}, "to clauses"),
        ("a.json", '{"clauses": [["a"]]}', {}, "to clauses"),
        ("a.csv", "p,q\na,b\n", {"long": ["p", "q"]}, "list of pairs"),
        ("a.csv", "marker\na\nb\n", {}, "no objects"),
        ("a.csv", "marker,p,q\n", {}, "no rows"),
        ("a.csv", "", {}, "no rows"),
        ("a.csv", TEXT + "m9,1,2\n", {}, "line 7 has 3 cells"),
        ("a.vcf", "##fileformat=VCFv4.2\n", {}, "read it with transpose=True"),
    ],
)
def test_refusals(tmp_path, name, text, options, words):
    with pytest.raises(reducta.InputError, match=words):
        turned(written(tmp_path, text, name), **options)


def test_hints_for_a_forgotten_option(tmp_path):
    assert "give --transpose" in cli("info", written(tmp_path, TEXT)).stderr
    assert "give transpose=True" in reducta.read(written(tmp_path, PANEL)).notes[0]
    traits = ",p,q,r\n" + "".join(f"t{at},a{at},b{at},c{at}\n" for at in range(6))
    assert "--transpose is for" in cli("info", written(tmp_path, traits), "--header").stderr
    markers = ",p,q,r\n" + "".join(f"m{at},0,1,{at % 3}\n" for at in range(6))
    path = written(tmp_path, markers)
    assert "give no_decision=True" in turned(path).notes[0]
    assert turned(path, decision="m5").notes == turned(path, no_decision=True).notes == []
    assert turned(written(tmp_path, markers + "kind,a,b,a\n")).notes == []


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".parquet"])
def test_reduce_writes_the_items_in_rows(tmp_path, suffix):
    output = tmp_path / f"panel{suffix}"
    table = turned(written(tmp_path, PANEL), no_decision=True)
    assert list(reducta.reduce(table, path=output)) == ["rs1", "rs3"]
    assert contents(turned(output, no_decision=True)) == (
        ["Cox", "Gala", "Fuji"],
        {"rs1": ["AA", "AG", "AG"], "rs3": ["CT", "CT", "TT"]},
    )
    if suffix == ".csv":
        assert output.read_text() == PANEL.replace("rs2,C/T,1,250,CC,CC,CC\n", "")


def test_reduce_keeps_repeated_names_and_types(tmp_path):
    table = turned(written(tmp_path, TEXT))
    reducta.reduce(table, ["m2", "size"], tmp_path / "out.xlsx")
    book = CalamineWorkbook.from_path(tmp_path / "out.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert list(map(list, rows)) == [
        ROWS[0],
        ["m2", 0, 1, 2, 2],
        ["size", 1.5, 2.5, 1.5, 7],
        ROWS[5],
    ]
    covering = turned(written(tmp_path, ",x,y\nA,*,\nB,,*\nC,*,*\n"))
    reducta.reduce(covering, ["A", "B"], tmp_path / "out.csv")
    assert turned(tmp_path / "out.csv").blocks.tolist() == [[1, 0], [0, 1]]


def test_predict(tmp_path):
    model = tmp_path / "model.json"
    train = written(tmp_path, ",p,q,r,s\na,0,0,1,1\nb,0,1,0,1\nd,no,no,yes,yes\n")
    assert cli("rules", train, "--transpose", "-o", model).exit_code == 0
    new = written(tmp_path, "marker,chrom,u,v\nb,1,0,0\na,1,1,0\n", "new.csv")
    found = cli_json("predict", model, new, "--transpose")["predictions"]
    assert [(each["object"], each["decision"]) for each in found] == [("u", "yes"), ("v", "no")]


@needs_shared
def test_the_apple_genotypes():
    table = turned(SHARED / "markers" / "AppleGenotypes.csv.gz", no_decision=True)
    assert (len(table.objects), len(table.items)) == (260, 1286)
