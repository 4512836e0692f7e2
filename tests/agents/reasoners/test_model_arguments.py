import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field

from agents.reasoners.model import arguments, schemas
from agents.tools import registry
from hrassist.errors import Refusal

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
)


@given(st.text() | VALUES.map(lambda value: json.dumps({"given": value})))
def test_arguments_are_refused_or_can_be_stored(text):
    with suppress(Refusal):
        assert json.dumps(arguments.parse(text), allow_nan=False).startswith("{")


def test_fractions_stay_as_written_and_null_means_left_out():
    assert arguments.parse('{"figures": {"rate": 0.10, "days": null}}') == {"figures": {"rate": "0.10"}}


@pytest.mark.parametrize(
    "text", ["[]", '{"a":', "[" * 9000, '{"a":' * 11 + "1" + "}" * 11, " " * 20_000 + "{}"], ids=len
)
def test_malformed_deep_or_long_arguments_are_refused(text):
    with pytest.raises(Refusal):
        arguments.parse(text)


def test_every_tool_is_offered_with_a_thought_first_and_no_references():
    offered = schemas.tool_schemas(registry.AGENTS)
    names = [name for name, tool in registry.tools().items() if tool.is_for_model]
    assert [tool["function"]["name"] for tool in offered] == [*names, "open_tools", "offer_choices", "final_answer"]
    assert {tool["function"]["parameters"]["required"][0] for tool in offered[:-1]} == {"thought"}
    assert "$ref" not in json.dumps(offered)


def test_compacting_keeps_an_argument_that_is_named_like_a_keyword():
    class Book(BaseModel):
        title: str = Field(max_length=9)

    class Shelf(BaseModel):
        book: Book | None = Field(None, description="Any.")

    schema = Shelf.model_json_schema()
    book = {"type": "object", "description": "Any.", "properties": {"title": {"type": "string"}}, "required": ["title"]}
    assert schemas.compact(schema, schema["$defs"]) == {"type": "object", "properties": {"book": book}}
