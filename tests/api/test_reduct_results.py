"""The results of the questions about reducts say how they ended, compare, and display."""

import pickle
import sys
from dataclasses import replace
from decimal import Decimal

import pytest

import reducta
from helpers import written
from reducta.api.long_integers import printable
from reducta.common.status import Status

CLAUSES = [["a", "b"], ["b", "c"], ["c", "d"], ["a", "d"]]
ENDINGS = [
    ({}, Status.COMPLETE),
    ({"max_size": 1}, Status.NO),
    ({"without": ["a", "b"]}, Status.NO),
    ({"time_limit": 0}, Status.STOPPED),
]


def displays(result):
    frame = result.to_frame()
    return [repr(result), str(result), result.summary(), result._repr_html_(), repr(frame)]


@pytest.fixture
def usual_digit_limit():
    before = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(4300)
    yield
    sys.set_int_max_str_digits(before)


@pytest.mark.parametrize(("options", "status"), ENDINGS)
@pytest.mark.parametrize("question", ["count_reducts", "minimum_reduct", "heuristic"])
def test_a_result_has_its_status_and_equals_its_like(question, options, status):
    ask = getattr(reducta, question)
    result, again = (ask(reducta.Clauses(CLAUSES), **options) for _ in range(2))
    assert (result.status, result.stopped) == (status, status is Status.STOPPED)
    assert (result.reason is not None) == (status is Status.NO)
    assert result.summary().startswith("no reduct meets the options: ") == (status is Status.NO)
    assert len({result, again, ask(reducta.Clauses([["z"]]))}) == 2
    assert result.summary() in displays(result)[0]


@pytest.mark.parametrize(("options", "status"), [*ENDINGS, ({"limit": 1}, Status.LIMITED)])
@pytest.mark.parametrize("question", ["all_reducts", "minimum_reducts"])
def test_a_lazy_list_has_its_status_once_it_is_used_up(question, options, status):
    reducts = getattr(reducta, question)(reducta.Clauses(CLAUSES), **options)
    assert reducts.status is Status.LIMITED
    assert len(list(reducts)) == reducts.count
    assert (reducts.status, reducts.stopped) == (status, status is Status.STOPPED)
    assert reducts.complete == (status in (Status.COMPLETE, Status.NO))


@pytest.mark.parametrize(
    ("entries", "time_limit", "status", "complete"),
    [
        (["ac", "bd"], None, Status.COMPLETE, True),
        (["ac", "bd", "abc"], None, Status.NO, True),
        (["ac"], None, Status.NO, False),
        (["ac", "bd"], 0, Status.STOPPED, False),
    ],
)
def test_an_audit_has_its_status(entries, time_limit, status, complete):
    problem = reducta.Clauses(CLAUSES)
    audit = reducta.check_reducts(problem, map(list, entries), time_limit=time_limit)
    assert (audit.status, audit.complete) == (status, complete)
    assert audit.summary() in displays(audit)[0]


def test_a_file_gives_what_its_values_give(tmp_path):
    problem, costs = reducta.Clauses(CLAUSES), {"a": 5, "b": 1, "c": 1, "d": 2.5}
    file = written(tmp_path, "".join(f"{item},{cost}\n" for item, cost in costs.items()))
    for question in (reducta.minimum_reduct, reducta.heuristic):
        assert question(problem, file) == question(problem, costs) != question(problem)
    assert list(reducta.minimum_reducts(problem, str(file))) == [("b", "d")]
    audit = reducta.check_reducts(problem, written(tmp_path, "a,c\n"))
    assert audit == reducta.check_reducts(problem, [["a", "c"]])


def test_a_count_of_over_4300_digits_displays(usual_digit_limit, monkeypatch):
    # A problem with so many reducts has over 27,000 items, so a small one's counts are scaled up.
    from reducta.engines.listing import enumeration

    combine, scale = enumeration.combine, 7**6000

    def scaled(*arguments):
        by_size, by_item = combine(*arguments)
        return {size: n * scale for size, n in by_size.items()}, [n * scale for n in by_item]

    monkeypatch.setattr(enumeration, "combine", scaled)
    count, again = (reducta.count_reducts(reducta.Clauses(CLAUSES)) for _ in range(2))
    digits = str(Decimal(2 * scale))
    assert count == again
    assert (count.count, count.shares["a"]) == (2 * scale, 0.5)
    assert count.to_frame()["reducts"].tolist() == [scale] * 4
    shown = displays(count)
    assert digits in shown[0].replace(",", "")
    assert digits == shown[1].splitlines()[0] == repr(count.count)
    assert all(str(Decimal(scale))[:20] in text for text in shown[3:])


def test_a_long_integer_is_still_an_integer(usual_digit_limit):
    number = printable(10**6000)
    assert f"{number:,d}" == f"{number:,}" == "1" + ",000" * 2000
    assert f"{number:x}" == f"{10**6000:x}"
    assert pickle.loads(pickle.dumps(number)) == 10**6000
    assert type(printable(10**600)) is int


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        ("all_reducts", {"max_size": -1}, "max_size= must be a whole number"),
        ("all_reducts", {"limit": 1, "work_dir": "unused"}, "limit= and work_dir= contradict"),
        ("heuristic", {"error": 1.1}, "error= must be a share"),
        ("heuristic_reduct", {"error": 0, "method": "matrix"}, "and method='matrix' contradict"),
    ],
)
def test_messages_name_keywords(question, options, message):
    with pytest.raises(reducta.InputError, match=message):
        getattr(reducta, question)(reducta.Clauses(CLAUSES), **options)


@pytest.mark.parametrize(
    "ask",
    [
        reducta.minimum_reduct,
        reducta.heuristic,
        reducta.count_reducts,
        reducta.frontier,
        lambda problem, given: list(reducta.all_reducts(problem, given=given)),
        lambda problem, given: list(reducta.minimum_reducts(problem, given=given)),
        lambda problem, given: reducta.sample_reducts(problem, 5, given=given),
    ],
)
def test_given_items_may_come_from_an_iterator(ask):
    clauses = reducta.Clauses([["a", "b"], ["b", "c"]])
    assert ask(clauses, given=iter(["a"])) == ask(clauses, given=["a"]) != ask(clauses, given=[])


def test_a_core_that_is_unknown_is_not_called_empty():
    found = reducta.count_reducts(reducta.Clauses(CLAUSES))
    assert "core: (none)" in str(found)
    assert "core: (not worked out)" in str(replace(found, core=None))


@pytest.mark.parametrize(
    ("ask", "keywords"),
    [
        (reducta.all_reducts, {"sort_up_to": None}),
        (reducta.all_reducts, {"work_dir": 5}),
        (reducta.count_reducts, {"work_dir": 5}),
        (reducta.check_reducts, {"reducts": None}),
        (reducta.check_reducts, {"reducts": "a\0"}),
        (reducta.minimum_reduct, {"costs": "a\0"}),
        (reducta.reduce, {"path": 5}),
    ],
)
def test_an_unusable_argument_is_refused_at_the_call(ask, keywords):
    with pytest.raises(reducta.InputError):
        ask(reducta.Covering({"A": {1, 2}, "B": {2}}), **keywords)
