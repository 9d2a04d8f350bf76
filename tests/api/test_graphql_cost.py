"""Tests that every GraphQL field has a cost, and that an operation is charged what the manual says."""

import pytest
import strawberry
from graphql import parse

from aggregator.core.errors import Refusal
from api.graphql import cost
from api.graphql.schema import FIELD_COSTS


def test_every_field_with_a_resolver_declares_its_cost():
    undeclared = [name for name, field in FIELD_COSTS.items() if field.cost is cost.UNDECLARED_COST]
    assert undeclared == [], "give each of these fields `metadata=costs(...)`"


def test_a_field_that_declares_no_cost_is_charged_as_a_large_listing():
    @strawberry.type
    class Query:
        @strawberry.field
        def forgotten(self) -> int:
            return 0

    def times(count):
        return parse("{" + " ".join(f"a{number}: forgotten" for number in range(count)) + "}")

    table = cost.cost_table(strawberry.Schema(Query))
    cost.check_cost(times(10), {}, table)
    with pytest.raises(Refusal, match="1000 rows"):
        cost.check_cost(times(11), {}, table)


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("{ posts { edges { node { tags categories saved blog { groups following muted } } } } }", 20),
        ("query($n: Int = 7) { posts(last: $n) { ... on PostConnection { edges { cursor } } } }", 7),
        ("{ post(id: 1) { id } blog(id: 1) { polls { at } } }", 1 + 20),
        ("{ blogs(first: 3) { edges { node { posts(first: 5) { edges { cursor } } } } } }", 3 + 3 * 20 + 3 * 5),
        ("{ changes(limit: 10) { results { post { id } blog { polls { at } } } } }", 100 + 10 + 10 * 20),
        ("{ stats { posts } tags { __typename } randomPost { id } stories { posts { id } } }", 400),
        ("{ lists { name } saved { results { id } } unread { total } }", 50 + 100 + 100),
        ("mutation { createReader savePost(id: 1) }", 0),
    ],
)
def test_an_operation_is_charged_for_exactly_so_many_rows(monkeypatch, query, rows):
    monkeypatch.setattr(cost, "MAX_ROWS", rows)
    cost.check_cost(parse(query), {}, FIELD_COSTS)
    monkeypatch.setattr(cost, "MAX_ROWS", rows - 1)
    with pytest.raises(Refusal, match="rows"):
        cost.check_cost(parse(query), {}, FIELD_COSTS)
