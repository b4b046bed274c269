import asyncio
import json
from dataclasses import dataclass
from datetime import date
from enum import Enum
from typing import Literal

import pytest
from langchain_core.language_models import FakeListChatModel
from langchain_core.tools import BaseTool, tool
from pydantic import BaseModel, Field

import wikiskill
from wikiskill.core.schema import Call, checked
from wikiskill.environments.toolbox import Toolbox, UserTools


class Size(Enum):
    SMALL = "small"
    LARGE = "large"


@dataclass
class Address:
    city: str


class Item(BaseModel):
    name: str
    sizes: list[Size]
    to: Address | None = None


class Tree(BaseModel):
    value: int
    children: list["Tree"] = []


def use(function, **arguments):
    toolbox = UserTools("", [function])
    call = Call(tool=toolbox.tools[0].name, arguments=arguments).checked(toolbox.tools)
    return asyncio.run(toolbox.step(call))


@pytest.mark.parametrize("wrap", [lambda function: function, tool], ids=["plain", "langchain"])
def test_arguments_arrive_as_their_annotated_types(wrap):
    received = []

    def buy(items: list[Item], day: date, note: str | None, to: Address, count: int = 2):
        """Buy items."""
        received.append((items, day, note, to, count))

    item = {"name": "hat", "sizes": ["large"], "to": {"city": "Oslo"}}
    arguments = {"items": [item], "day": "2024-02-01", "note": None, "to": {"city": "Rome"}}
    actions = [{"tool": "buy", "arguments": arguments}, "finish ok"]
    replies = [json.dumps({"reasoning": "", "action": action}) for action in actions]
    episode = wikiskill.run("Buy.", model=FakeListChatModel(responses=replies), tools=[wrap(buy)])

    hat = Item(name="hat", sizes=[Size.LARGE], to=Address("Oslo"))
    assert received == [([hat], date(2024, 2, 1), None, Address("Rome"), 2)]
    assert episode.answer == "ok"


@pytest.mark.parametrize("wrap", [lambda function: function, tool], ids=["plain", "langchain"])
def test_an_invalid_argument_is_a_refusal(wrap):
    def book(day: date):
        """Book a day."""
        return "booked"

    outcome = use(wrap(book), day="tomorrow")
    assert not outcome.ok
    assert "day" in outcome.observation and "valid date" in outcome.observation


@pytest.mark.parametrize("wrap", [lambda function: function, tool], ids=["plain", "langchain"])
def test_a_simple_tool_keeps_the_schema_that_is_in_cache_keys(wrap):
    def find(query, tags: list[str], order: Literal["up", "down"], limit: int | None = None):
        """Find
        things."""

    [described] = UserTools("", [wrap(find)]).tools
    assert described.signature == "find(query, tags: [text], order: up|down, limit): Find things."
    assert described.parameters == {
        "type": "object",
        "properties": {
            "query": {"type": "string"},
            "tags": {"items": {"type": "string"}, "type": "array"},
            "order": {"enum": ["up", "down"], "type": "string"},
            "limit": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
        },
        "required": ["query", "tags", "order"],
    }


def test_nested_fields_are_shown_to_the_model():
    def buy(items: list[Item]): ...

    assert Toolbox("", [buy]).tools[0].signature == (
        "buy(items: [{name, sizes: [small|large], to: {city}|null}]): buy"
    )


def test_a_recursive_type_works_inside_another_schema():
    def deepest(tree: Tree):
        return tree.children[0].children[0].value

    tree = {"value": 1, "children": [{"value": 2, "children": [{"value": 3}]}]}
    call = {"tool": "deepest", "arguments": {"tree": tree}}
    assert checked(call, UserTools("", [deepest]).tools[0].call_schema) == call
    assert use(deepest, tree=tree).observation == "3"
    tree["children"][0]["children"][0]["value"] = "three"
    assert "tree.children.0.children.0.value" in use(deepest, tree=tree).observation


def test_a_langchain_tool_class_brings_its_own_name_and_schema():
    class Order(BaseModel):
        items: list[Item] = Field(min_length=1)

    class Shop(BaseTool):
        name: str = "order"
        description: str = "Place an order."
        args_schema: type[BaseModel] = Order

        def _run(self, items):
            return items[0].sizes[0].name

    assert use(Shop(), items=[{"name": "hat", "sizes": ["small"]}]).observation == "SMALL"


def test_a_type_that_json_cannot_carry_is_named():
    def wait(event: asyncio.Event): ...

    with pytest.raises(wikiskill.InputError, match=r"tool wait .*Event.* Annotate"):
        UserTools("", [wait])
