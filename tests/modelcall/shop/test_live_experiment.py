import json
import math
from decimal import Decimal

import pytest

from modelcall.experiments import receipt
from modelcall.shop.faults import http, serving
from modelcall.shop.fixture import authored
from modelcall.vendor import vendor_fact

HALVES = [{"token": token, "logprob": math.log(0.5)} for token in "ab"]


@pytest.fixture
def experiment(modelcall, monkeypatch, tmp_path):
    monkeypatch.setattr(receipt, "run_all", lambda *_: [])
    (out := tmp_path / "receipt.json").write_text('{"format_version": 1, "live": "earlier"}')

    def run(behaviour):
        with serving(behaviour) as address:
            result = modelcall("experiment", "--live", "--base-url", address)
        return *result, json.loads(out.read_text())["live"]

    return run


def test_a_blank_try_is_an_answer(experiment):
    def behave(request, _):
        return [http(authored("" if request.get("seed") == 1 else "a"))]

    status, _, _, live = experiment(behave)
    assert (status, live["distinct_answers"][-1]["distinct"]) == (0, 2)


def test_a_server_that_takes_no_seed_is_offered_one_once_and_the_receipt_says_so(experiment):
    offers = []

    def behave(request, _):
        if "seed" in request:
            offers.append(request)
            return [http({"error": {"message": "Unknown argument: seed"}}, 400)]
        return [http(authored("a"))]

    status, output, _, live = experiment(behave)
    assert (status, len(offers), live["refused"]) == (0, 1, ["seed"])
    assert "takes no seed" in output


def test_a_file_of_the_users_is_not_taken_for_a_receipt(modelcall, tmp_path):
    (theirs := tmp_path / "receipt.json").write_text('{"total": 4}')
    status, _, errors = modelcall("experiment")
    assert (status, "--out" in errors, theirs.read_text()) == (1, True, '{"total": 4}')


def answering(logprobs):
    def behave(request, _):
        reply = authored(f"a{request['seed'] % 3}" if request["temperature"] else "a", "length")
        reply["choices"][0]["logprobs"] = logprobs
        return [http(reply | {"usage": {"prompt_tokens": 100, "completion_tokens": 10}})]

    return behave


def test_the_receipt_has_the_entropy_the_distinct_answers_and_the_cost(experiment):
    status, _, _, live = experiment(answering({"content": [HALVES[0] | {"top_logprobs": HALVES}]}))
    assert (status, live["model"], live["answer"]) == (0, "smollm2:360m", "a")
    assert live["server"].startswith("http://127.0.0.1:")
    [token] = live["logprobs"]
    assert (token["probability"], token["entropy_floor"]) == pytest.approx((0.5, 1))
    assert [row["distinct"] for row in live["distinct_answers"]] == [1, 3, 3, 3]
    price = vendor_fact("price")
    wanted = 4100 * price.dollars_per_million_input + 410 * price.dollars_per_million_output
    assert (Decimal(live["cost"]["dollars"]) * 10**6, live["cost"]["priced_as"]) == (
        wanted,
        price.id,
    )


@pytest.mark.parametrize("objects", [False, True])
def test_a_server_with_no_logprobs_or_counts_is_reported_as_such(experiment, objects):
    def bare(request, _):
        if objects and request.keys() & {"logprobs", "top_logprobs"}:
            return [http({"error": {"message": "logprobs is not supported"}}, 400)]
        return [http(authored("a"))]

    status, output, _, live = experiment(bare)
    assert (status, live["logprobs"], live["cost"]) == (0, None, None)
    assert "gives no log-probabilities" in output
    assert "cost is unknown" in output


@pytest.mark.parametrize(
    "behaviour",
    [
        None,
        answering("high"),
        answering({"content": [{"token": "a", "logprob": math.nan}]}),
        answering({"content": [{"token": "a", "logprob": 0.9}]}),
    ],
)
def test_a_failed_live_run_is_one_line_and_keeps_the_earlier_receipt(experiment, behaviour):
    status, _, errors, live = experiment(behaviour)
    assert (status, len(errors.splitlines()), live) == (1, 1, "earlier")
