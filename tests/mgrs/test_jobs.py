"""MGRS batch jobs."""

import json
import shutil

import pytest

import reducta
from helpers import DATA, cli, written
from reducta.common.status import Status
from reducta.mgrs import job_file
from reducta.mgrs.state import State

JOB = (DATA / "patients.toml").read_text()


@pytest.fixture
def folder(tmp_path):
    shutil.copy(DATA / "patients.csv", tmp_path)
    return tmp_path


def lines(result):
    return list(map(json.loads, result.stdout.splitlines()))


@pytest.mark.parametrize("method", ["auto", "static", "incremental", "paper"])
def test_a_line_for_each_step(method):
    found = lines(cli("mgrs", "run", DATA / "patients.toml", "--method", method))
    assert [line["granulations"] for line in found] == [
        [["a1"], ["a2"]],
        [["a1", "a3"], ["a2", "a3"]],
        [["a3"], ["a2", "a3"]],
    ]
    assert [line["pessimistic_lower"] for line in found] == [["x2"], ["x2", "x4"], ["x2", "x4"]]
    assert [line["sizes"]["optimistic_upper"] for line in found] == [6, 4, 4]


def test_text_shows_what_changed_and_csv_has_one_header():
    assert "-2 x5,x6" in cli("mgrs", "run", DATA / "patients.toml", "--format", "text").stdout
    rows = cli(
        "mgrs", "run", DATA / "patients.toml", "--format", "csv", "--sizes-only"
    ).stdout.splitlines()
    assert [row.split(",")[1] for row in rows] == ["step", "0", "1", "2"]
    assert rows[0].endswith("pessimistic_upper_size")


def test_classes_where_and_whole_granulations(folder):
    steps = "\n[[steps]]\nadd_granulation = ['a3']\n[[steps]]\nremove_granulation = 1\n"
    start = "table = 'patients.csv'\ngranulations = [['a1']]\n"
    classes = lines(cli("mgrs", "run", written(folder, start + steps, "a.toml")))
    one = lines(
        cli("mgrs", "run", written(folder, start + "target = {where = {d = 2}}" + steps, "b.toml"))
    )
    assert [line["target"] for line in classes] == ["2", "3"] * 3
    assert [line["sizes"] for line in one] == [line["sizes"] for line in classes[::2]]
    assert one[-1]["granulations"] == [["a3"]]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('delete = ["a1"]', 'delete = ["a2"]', "step 2: delete: 'a2' is in none"),
        ('add = ["a3"]', 'add = ["a33"]', "step 1: add: no column 'a33'; did you mean 'a3'"),
        ("only = [1]", "only = [3]", "step 2: only: no granulation 3"),
        ("only", "onyl", "step 2: unknown key 'onyl'; did you mean 'only'"),
        ("table =", 'decision = "d"\ntable =', "the key 'decision' belongs in the table [read]"),
        ("table =", 'objects = ["x1"]\ntable =', "the key 'objects' belongs in the table [target]"),
        ("only = [1]", "add = []", "step 2: expected exactly one"),
        ('index = "U"', 'header = "yes"', "read: header: expected true or false"),
        ('"x4"', '"x9"', "target: objects: no object 'x9'"),
        ('[["a1"], ["a2"]]', '["a1"]', "granulations: expected a list of lists"),
        ('"patients.csv"', '"none.csv"', "table: "),
        ("[read]", "[read", "not valid TOML"),
    ],
)
def test_every_job_is_checked_before_any_runs(old, new, cause, folder):
    result = cli(
        "mgrs", "run", DATA / "patients.toml", written(folder, JOB.replace(old, new), "bad.toml")
    )
    assert (result.exit_code, result.stdout) == (2, "")
    assert f"bad.toml: {cause}" in result.stderr


@pytest.mark.parametrize("threads", [1, 2])
def test_a_failing_job_loses_no_other(threads, folder, monkeypatch):
    change = State.changed_to

    def failing(state, members, method):
        if len(members) == 3 and state.members:
            raise MemoryError("no room")
        return change(state, members, method)

    monkeypatch.setattr(State, "changed_to", failing)
    bad = written(folder, JOB.replace('[["a1"], ', '[["a1"], ["a1"], '), "bad.toml")
    result = cli("mgrs", "run", bad, DATA / "patients.toml", "--threads", threads)
    assert result.exit_code == 4
    assert [(line["step"], line.get("error")) for line in lines(result)] == [
        (0, None),
        (0, None),
        (1, None),
        (2, None),
        (1, "MemoryError: no room"),
    ]


def test_a_shared_table_is_read_once(folder, monkeypatch):
    reads = []
    monkeypatch.setattr(
        job_file,
        "read",
        lambda *file, **options: reads.append(file) or reducta.read(*file, **options),
    )
    assert len(list(reducta.run_jobs([written(folder, JOB, f"{n}.toml") for n in range(5)]))) == 15
    assert len(reads) == 1


def test_finished_jobs_are_not_run_again(folder, monkeypatch):
    arguments = [
        "mgrs",
        "run",
        written(folder, JOB, "a.toml"),
        DATA / "patients.toml",
        "--work-dir",
        folder / "work",
        "-o",
    ]
    assert cli(*arguments, folder / "first").exit_code == 0
    monkeypatch.setattr(State, "changed_to", None)
    assert cli(*arguments, folder / "second").exit_code == 0
    assert (folder / "first").read_text() == (folder / "second").read_text() != ""


def test_a_batch_says_how_its_latest_loop_ended(monkeypatch):
    batch = reducta.run_jobs([DATA / "patients.toml"])
    assert (batch.status, repr(batch)) == (Status.LIMITED, "<Batch: 0 of 1 job read so far>")
    list(batch)
    assert batch.status is Status.COMPLETE
    late = reducta.run_jobs([DATA / "patients.toml"], time_limit=0)
    list(late)
    assert (late.status, late.stopped) == (Status.STOPPED, True)
    monkeypatch.setattr(State, "changed_to", None)
    list(batch)
    assert (batch.status, batch.stopped, len(batch.failures)) == (Status.FAILED, False, 1)


def test_snapshots_compare_and_display():
    first, again = (list(reducta.run_jobs([DATA / "patients.toml"])) for _ in range(2))
    assert first == again
    assert first[0] != first[1]
    assert len({*first, *again}) == 3
    assert repr(first[1]) == "<Snapshot: 2 granulations, 1 target>"
    assert "a1,a3; a2,a3" in first[1]._repr_html_()


@pytest.mark.parametrize(("jobs", "threads"), [(1, 2), (2, 1)])
def test_a_job_that_runs_alone_holds_no_steps_that_are_not_read(jobs, threads, monkeypatch):
    change, taken = State.changed_to, []
    monkeypatch.setattr(State, "changed_to", lambda *step: taken.append(1) or change(*step))
    batch = reducta.run_jobs([DATA / "patients.toml"] * jobs, threads=threads)
    assert [len(taken) for _ in batch][:3] == [0, 1, 2]


def test_a_stop_between_two_steps_ends_the_batch():
    batch = reducta.run_jobs([DATA / "patients.toml"] * 2, threads=1)
    steps = []
    with reducta.Watch().active() as watch:
        for snapshot in batch:
            steps.append(snapshot.step)
            watch.cancelled = snapshot.step == 1
    assert (steps, batch.status) == ([0, 1], Status.STOPPED)


@pytest.mark.parametrize("paths", [None, [1], [{"table": "patients.csv"}]])
def test_a_job_must_be_a_path(paths):
    with pytest.raises(reducta.InputError, match="run_jobs takes a file's name"):
        reducta.run_jobs(paths)
