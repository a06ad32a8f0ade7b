"""A table seeks its conflicts once, and names the rows of a failure so that they can be found."""

import pandas as pd
import pytest

import reducta
from reducta_encodings.relations.decisions_met import GeneralizedDecision


@pytest.mark.parametrize("preserve", ["positive-region", "generalized-decision", "pairs"])
def test_the_summary_the_encoding_and_info_share_one_search(preserve, monkeypatch):
    searched, search = [], GeneralizedDecision.conflicts_on

    def counting(self, items, rows):
        if self.decision.count == 2:  # The search for matching rows has a label for each row.
            searched.append(list(items))
        return search(self, items, rows)

    monkeypatch.setattr(GeneralizedDecision, "conflicts_on", counting)
    frame = pd.DataFrame({"a": [0, None, 1, 1], "b": [0, 0, 1, 2], "d": list("xyxy")})
    table = reducta.Table(frame, "d", missing="any", preserve=preserve)
    assert "γ = 0.5" in table.summary()
    assert reducta.core(table) == ("b",)
    assert reducta.info(table).to_dict()["conflicting"] == ["0", "1"]
    assert searched.count([0, 1]) == 1


def test_a_repeated_name_is_given_its_place():
    cells = {"a": [0, 1, 2, 0], "b": [0, 0, 0, 1]}
    table = reducta.Table(pd.DataFrame(cells, ["Cox", "Gala", 7, "Cox"]), as_is=True)
    assert "objects Cox #1 and Cox #4 cannot be told" in reducta.check_items(table, "a").summary()
    assert reducta.check_items(table, "b").witness == ("Cox #1", "Gala")
    assert table.named_pair([2, -1]) == (7,)
    twice = reducta.check_items(table, "b", redundancy=2)
    assert "Cox #1" in twice.summary()
    assert "Cox #1 and Cox #4" in reducta.minimum_reduct(table, without="b").summary()
