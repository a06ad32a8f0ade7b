"""Arguments of an unusual type get an answer or an `InputError`, and never a traceback."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import reducta


def test_a_target_may_be_part_of_a_multi_index():
    index = pd.MultiIndex.from_tuples([(0, 1), (0, 2), (1, 1)])
    table = reducta.Table(pd.DataFrame({"a": [0, 0, 1]}, index))
    by_index, by_set = (reducta.approximate(table, each) for each in (index[1:], set(index[1:])))
    assert by_index.to_dict() == by_set.to_dict()


@pytest.mark.parametrize("share", [10**400, Decimal("sNaN"), float("nan")], ids=type)
def test_what_is_no_share_is_refused(share):
    table = reducta.Table(pd.DataFrame({"a": [0, 1], "d": [0, 1]}), "d")
    with pytest.raises(reducta.InputError, match="precision"):
        reducta.approximate(table, precision=share)
    with pytest.raises(reducta.InputError, match="error"):
        reducta.check_items(table, ["a"], error=share)


def test_an_error_may_be_a_decimal_as_a_precision_may():
    assert reducta.check_items(reducta.Clauses([[1], [2]]), [1], error=Decimal("0.5")).minimal


@pytest.mark.parametrize("arguments", [(None,), (5,), ([[1]], 5)])
def test_clauses_need_collections(arguments):
    with pytest.raises(reducta.InputError, match="collection"):
        reducta.Clauses(*arguments)


@pytest.mark.parametrize("kind", [reducta.Covering, reducta.SetCover])
def test_objects_of_mixed_types_keep_their_names(kind):
    names = [2**60, 2**60 + 1, 0.5]
    problem = kind({f"block {number}": {name} for number, name in enumerate(names)})
    assert set(problem.objects.tolist()) == set(names)


SMALL = pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "no", "yes"]})
BLOCKS = {"A": {1, 2}, "B": {2}}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: reducta.Clauses([[[1]]]), "a name must be text"),
        (lambda: reducta.Clauses([[1]], [[1]]), "a name must be text"),
        (lambda: reducta.Covering({"A": [[1]]}), "a name must be text"),
        (lambda: reducta.SetCover(BLOCKS, objects=[[1]]), "a name must be text"),
        (lambda: reducta.Covering(BLOCKS, type=True), "type must be one of"),
        (lambda: reducta.Covering(BLOCKS, type=5.0), "type must be one of"),
        (lambda: reducta.Table(SMALL, "d", missing=np.array(["any", "any"])), "must be one of"),
        (lambda: reducta.Table(SMALL, "d", as_is=np.array([1, 0])), "must be True or False"),
        (lambda: reducta.Table(SMALL, "d", drop=np.array("a")), "not the name of one column"),
        (lambda: reducta.Table(SMALL).indistinct(-1), "from 0 up"),
        (lambda: reducta.report(reducta.Covering(BLOCKS), 7), "report takes a file's name"),
        (lambda: reducta.read("\ud800.csv"), "no file can have the name"),
        (lambda: reducta.run_jobs([], work_dir=7), "takes a file's name"),
        (lambda: reducta.all_reducts(reducta.Covering(BLOCKS), engine=SMALL), "must be one of"),
        (
            lambda: reducta.minimum_reduct(reducta.Covering(BLOCKS), {"A": 10**5000, "B": 1}),
            "is out of range",
        ),
    ],
)
def test_an_argument_of_the_wrong_sort_is_named(call, message):
    with pytest.raises(reducta.InputError, match=message):
        call()


def test_a_type_from_numpy_is_kept_as_a_plain_number():
    assert type(reducta.Covering(BLOCKS, type=np.int64(2)).type) is int


def test_large_whole_names_beside_a_float_stay_apart():
    names = [2**53, 2**53 + 1, 0.5]
    frame = SMALL.set_axis(pd.Index(names, object), axis=1)
    assert list(reducta.Table(frame).schema.code(frame).columns) == names
