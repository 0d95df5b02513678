from datetime import date
from functools import partial

import jsonschema
import pytest
from anthropic.types import ToolUseBlock
from pydantic import ValidationError

from modelcall.calls.claude import check_request
from modelcall.calls.tools import ToolError, UnfinishedError, describe, dispatch, run_agent

REQUEST = {"model": "authored", "max_tokens": 9, "messages": [{"role": "user", "content": "Go"}]}


def order(tubs: int, flavour: str = "vanilla") -> dict:
    """Order tubs."""
    if tubs > 9:
        raise ToolError("too many")
    return {flavour: tubs}


def call(name="order", id="a", **arguments):
    return {"type": "tool_use", "id": id, "name": name, "input": arguments}


def test_a_description_is_a_tool_that_the_sdk_takes():
    tool = describe(order)
    check_request(REQUEST | {"tools": [tool]})
    validator = jsonschema.Draft202012Validator(tool["input_schema"])
    cases = [{"tubs": 1}, {}, {"tubs": "1"}, {"tubs": 1, "more": 1}]
    assert list(map(validator.is_valid, cases)) == [True, False, False, False]


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        (call("print"), "print is not allowed"),
        (call(), "tubs: Missing"),
        (call(tubs="2"), "tubs: Input should be"),
        (call(tubs=True), "tubs: Input should be"),
        (call(tubs=2, rush=True), "rush: Unexpected"),
        (call(tubs=10), "too many"),
    ],
)
def test_a_bad_call_goes_back_as_an_error(block, cause):
    result = dispatch(ToolUseBlock(**block), [order])
    assert result["is_error"]
    assert result["content"].startswith(cause)


def test_a_tool_gets_typed_arguments_and_its_result_goes_back_as_json():
    def closed(day: date):
        return {day: "Łódź"}

    assert (
        dispatch(ToolUseBlock(**call("closed", day="2027-01-04")), [closed])["content"]
        == '{"2027-01-04":"Łódź"}'
    )


def test_a_fault_in_the_tool_is_not_blamed_on_the_model():
    def order():
        return ToolUseBlock()

    with pytest.raises(ValidationError):
        dispatch(ToolUseBlock(**call()), [order])


def test_a_function_that_could_not_be_called_is_refused():
    async def later(): ...

    def by_place(tubs, /): ...

    async def bit_by_bit():
        yield

    for function in (later, by_place, bit_by_bit):
        with pytest.raises(ValueError, match=function.__name__):
            describe(function)
    with pytest.raises(ValueError, match="must be a function"):
        describe(partial(order))


def test_each_call_of_a_reply_is_answered_in_the_next_request(scripted):
    client, requests = scripted(
        ("tool_use", [call(tubs=1), call(id="b", tubs=2)]),
        ("end_turn", [{"type": "text", "text": "Done."}]),
    )
    turns = run_agent(client, functions=[order], first_choice={"type": "any"}, **REQUEST)
    assert turns[-1]["content"][0].text == "Done."
    results = [(r["tool_use_id"], r["content"]) for r in requests[1]["messages"][-1]["content"]]
    assert results == [("a", '{"vanilla":1}'), ("b", '{"vanilla":2}')]
    assert ["tool_choice" in request for request in requests] == [True, False]


def test_the_step_limit_raises_and_keeps_the_conversation(scripted):
    client, requests = scripted(*[("tool_use", [call(tubs=1)])] * 9)
    with pytest.raises(UnfinishedError, match="3 steps") as stopped:
        run_agent(client, functions=[order], most_steps=3, **REQUEST)
    assert (len(requests), len(stopped.value.messages)) == (3, 7)


@pytest.mark.parametrize(
    "reason", ["max_tokens", "stop_sequence", "refusal", "schema_enforcement_failed"]
)
def test_an_unfinished_call_is_never_run(scripted, reason):
    def order(tubs: int):
        pytest.fail("it ran")

    with pytest.raises(UnfinishedError, match=reason):
        run_agent(scripted((reason, [call(tubs=5)]))[0], functions=[order], **REQUEST)


@pytest.mark.parametrize(
    "change",
    [
        {"temperature": 0},
        {"max_tokens": "9"},
        {"output_config": {"effort": "some"}},
        {"thinking": {"type": "adaptive", "budget_tokens": 9}},
        {"messages": [{"role": "robot", "content": "Go"}]},
        {"messages": [{"role": "user", "content": [{"type": "text", "text": "a", "size": 1}]}]},
        {"tools": [{"name": "order"}]},
    ],
)
def test_a_request_that_the_sdk_does_not_know_is_refused(change):
    with pytest.raises(ValueError, match=r"no field|should be|validation error"):
        check_request(REQUEST | change)
