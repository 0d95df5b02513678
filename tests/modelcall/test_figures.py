"""The numbers behind the interactive figures."""

import math
from decimal import Decimal
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from driftgate import yields
from modelcall.calls.costs import Price
from modelcall.figures import attention, bill, merges, rivals, sampling
from modelcall.hub.catalogue import SMOLLM2, WEIGHTS_FILE
from modelcall.models import load_model
from modelcall.notes import load_notes
from modelcall.replies import Reply, Token
from modelcall.tokens import show_spaces, train_bpe


@pytest.fixture
def shown(monkeypatch):
    def shown(show, *arguments):
        monkeypatch.setattr(yields, "current", yielded := yields.Yields())
        show(*arguments)
        [(_, value)] = yielded.data
        return value

    return shown


@pytest.fixture(scope="module")
def tokenizer():
    return train_bpe(load_notes("training") + "crème 🍦\n" * 9, merges=500)


WORDS = st.sampled_from([" the", " vanilla", "crème", "🍦", "llll", "  ", "'ll"])


@given(parts=st.lists(WORDS | st.text(max_size=4), max_size=12))
def test_the_stages_lead_from_the_bytes_to_the_tokens(tokenizer, parts):
    stages = merges.stages(tokenizer, text := "".join(parts))
    assert len(stages[0].pieces) == len(text.encode())
    assert stages[-1].pieces == [show_spaces(piece) for piece in tokenizer.pieces(text)]
    for before, after in pairwise(stages):
        assert after.number > before.number
        assert len(before.pieces) - len(after.pieces) == len(after.made) > 0


def test_too_long_a_text_is_refused(tokenizer):
    with pytest.raises(ValueError, match="up to 120 characters, not 121"):
        merges.stages(tokenizer, "a" * 121)


def test_the_saved_logits_are_the_models(downloaded):
    downloaded(SMOLLM2, WEIGHTS_FILE)
    model = load_model(SMOLLM2)
    for saved in sampling.load_next_tokens():
        logits = model.logits(model.tokenizer.encode(saved.text))
        order = np.argsort(-logits)
        np.testing.assert_allclose(saved.logits, logits[order], atol=1e-3)
        assert saved.favourites == [model.tokenizer.decode([i]) for i in order[:8]]


def test_the_outcomes_are_in_the_order_of_the_sliders(shown):
    logits = np.linspace(3, -3, 60)
    figure = shown(sampling.show_sampling, [sampling.NextToken("", ["a", "b"], logits)])
    [example] = figure["examples"]
    stops = [figure[name] for name in ("temperatures", "top_ks", "top_ps")]
    place = [values.index(value) for values, value in zip(stops, (0.6, 8, 0.7), strict=True)]
    place = np.ravel_multi_index(place, list(map(len, stops)))
    kept = 1 + np.searchsorted(special.softmax(logits[:8] / 0.6).cumsum(), 0.7)
    p = special.softmax(logits[:kept] / 0.6)
    assert example["kept"][place] == kept == 5
    assert example["bars"][place] == pytest.approx([p[0], p[1], p[2:].sum()], abs=5e-4)
    assert example["bits"][place] == round(stats.entropy(p, base=2), 1)


def test_a_map_is_kept_as_its_lower_triangle(shown):
    maps = np.arange(9, dtype=np.float32).reshape(1, 1, 3, 3) / 10
    figure = shown(attention.show_attention, maps, ["a", " b", "\n"], (0, 0, 1, 0))
    assert figure["maps"] == [[[0, 0.3, 0.4, 0.6, 0.7, 0.8]]]
    assert figure["tokens"] == ["a", "·b", r"\n"]


@pytest.mark.parametrize(
    ("drawn", "chance", "wanted"),
    [
        ("b", 0.3, {"rivals": ["a", "b"], "chances": [0.5, 0.3, 0.2], "chosen": 1}),
        ("z", 0.05, {"rivals": ["a", "b", "z"], "chances": [0.5, 0.3, 0.05, 0.15], "chosen": 2}),
    ],
)
def test_a_token_is_shown_among_its_rivals(shown, tokenizer, drawn, chance, wanted):
    token = Token(ord(drawn), math.log(chance), ((97, math.log(0.5)), (98, math.log(0.3))))
    [reply] = shown(rivals.show_rivals, tokenizer, {"?": Reply(drawn, (token,), "length", None)})
    assert reply["tokens"] == [wanted]


def test_the_bill_of_two_turns_worked_by_hand(shown):
    price = Price(*map(Decimal, ["4", "20", "5", "0.4"]))
    chat = shown(bill.show_bill, price, [2000], 500, 1000)["chats"][0]
    assert chat["plain"]["parts"][:2] == [[0.02, 0.01, 0, 0], [0.02, 0.016, 0, 0]]
    assert chat["cached"]["parts"][:2] == [[0.02, 0, 0.0125, 0], [0.02, 0, 0.0075, 0.001]]
    assert chat["plain"]["totals"][:2] == ["$0.0300", "$0.0660"]
    assert chat["cached"]["totals"][:2] == ["$0.0325", "$0.0610"]
    assert chat["verdicts"][:2] == ["costs 8% more", "saves 8%"]
    assert chat["ceiling"] == 0.27  # The last turn sends 61,000 tokens.
