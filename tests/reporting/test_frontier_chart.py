"""The report's chart of what fewer items lose."""

import reducta
from helpers import DATA, random_clauses
from pages import Page
from reducta.reporting.frontier_chart import frontier_chart_of


def test_the_page_has_the_frontier():
    suite = reducta.SetCover({"a": {1, 2, 3, 4}, "b": {1, 2, 5}, "c": {3, 4, 6}})
    text = Page(reducta.report(suite).html).text
    assert "What fewer items lose" in text
    assert "66.66%" in text
    assert "Each set is proved best" in text


def test_a_covering_has_none():
    assert (
        "What fewer" not in reducta.report(reducta.read(DATA / "covering.csv", as_="covering")).html
    )


def test_marks_lie_in_the_plot_and_bounds_above_their_points():
    found = reducta.frontier(reducta.Clauses(random_clauses(1, 60, 200, (2, 5))), time_limit=0)
    chart = frontier_chart_of(found)
    assert len(chart.doubts) == sum(not point.optimal for point in found) > 0
    assert all(0 <= bound.y < dot.y <= 100 for dot, bound in chart.doubts)
    assert chart.dots[-1].y == chart.ceiling == 0
