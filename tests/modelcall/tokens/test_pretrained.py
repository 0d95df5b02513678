import json
import random

import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st

from modelcall.hub.catalogue import GPT2, SMOLLM2
from modelcall.tokens import load_tokenizer
from modelcall.tokens.splitting import split_text

AWKWARD = [
    *" \t\n\r\v\f\x1c\x85\xa0\u2003\u2028\u200b\u3000\ufeff'0²½Ⅻ٣aé\u0301-",
    *["  ", "\r\n", "'s", "'LL", "'re", "2024", "👩🏽‍🚀", "🇵🇱", "❤️", "<|endoftext|>", "<|im_end|>"],
]


@pytest.fixture(scope="module", params=[GPT2, SMOLLM2])
def both(request, downloaded):
    reference = tokenizers.Tokenizer.from_file(str(downloaded(request.param)))
    reference.encode_special_tokens = True
    return load_tokenizer(request.param), reference


@pytest.fixture(scope="module")
def gpt2(downloaded):
    return load_tokenizer(downloaded(GPT2).parent)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(AWKWARD) | st.text(max_size=6), max_size=20).map("".join))
def test_ids_equal_the_reference(both, text):
    ours, reference = both
    bytes_known = {piece[0] for piece in ours.vocabulary if len(piece) == 1}
    if set(text.encode()) <= bytes_known:
        assert ours.encode(text) == reference.encode(text, add_special_tokens=False).ids
        assert ours.decode(ours.encode(text)) == text
    else:
        with pytest.raises(ValueError, match="no token for its byte"):
            ours.encode(text)


def test_a_word_that_spells_a_token_is_that_token_to_the_reference_too(both):
    ours, reference = both
    words = [piece.decode("utf-8", "ignore") for piece in ours.vocabulary]
    expected = [encoding.ids for encoding in reference.encode_batch(words)]
    assert list(map(ours.encode, words)) == expected


def test_every_code_point_is_split_as_the_reference_splits_it(both):
    ours, reference = both
    # Planes 4 to 13 are empty, and 15 and 16 are private, so a sample of those is enough.
    codes = [*range(0xD800), *range(0xE000, 0x40000), *range(0x40000, 0x110000, 97)]
    text = "".join(f"a{chr(code)}!" for code in codes)
    expected = [end - start for _, (start, end) in reference.pre_tokenizer.pre_tokenize_str(text)]
    assert [len(chunk) for chunk in split_text(text, ours.single_digits)] == expected


def test_ids_of_every_script_equal_the_reference(both):
    ours, reference = both
    rng = random.Random(0)
    text = " ".join(
        "".join(chr(block + rng.randrange(16)) for _ in range(rng.randint(1, 6)))
        for block in range(0x20, 0x21000, 16)
        if not 0xD800 <= block < 0xE000
    )
    assert ours.encode(text) == reference.encode(text).ids


@pytest.mark.parametrize("unit", ["a", " ", "\n", "ab", "9", "é", "= "])
def test_a_very_long_run(both, unit):
    ours, reference = both
    text = unit * 50_000 + "x"
    assert ours.encode(text) == reference.encode(text).ids


def test_runs_of_whitespace(gpt2):
    assert gpt2.encode("a\n\n b\t ") == [64, 628, 275, 197, 220]


def test_text_that_spells_a_special_token(gpt2):
    ids = gpt2.encode("x<|endoftext|>y")
    assert len(ids) == 9
    assert 50256 not in ids
    assert gpt2.decode([50256]) == "<|endoftext|>"


def test_streaming_holds_back_half_a_character(gpt2):
    assert list(gpt2.stream([8582, 235, 99])) == ["", "", "🍦"]


def test_a_byte_with_no_token(downloaded):
    with pytest.raises(ValueError, match=r"'\\x04' \(U\+0004\)"):
        load_tokenizer(downloaded(SMOLLM2).parent).encode("a\x04b")


@pytest.fixture
def spec():
    reference = tokenizers.ByteLevelBPETokenizer()
    reference.train_from_iterator(["Łódź Łódź low"], vocab_size=262, show_progress=False)
    return json.loads(reference.to_str())


def saved(folder, spec):
    (folder / "tokenizer.json").write_text(json.dumps(spec, ensure_ascii=False), "utf-8")
    return str(folder)


def test_a_folder_saved_by_the_reference(tmp_path, spec):
    reference = tokenizers.Tokenizer.from_str(json.dumps(spec))
    text = "Łódź is low"
    assert load_tokenizer(saved(tmp_path, spec)).encode(text) == reference.encode(text).ids


def test_a_token_whose_merge_was_removed_is_not_given(tmp_path, spec):
    del spec["model"]["merges"][-1]
    reference = tokenizers.Tokenizer.from_str(json.dumps(spec))
    assert load_tokenizer(saved(tmp_path, spec)).encode("Łódź") == reference.encode("Łódź").ids


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"model": {"type": "WordPiece", "vocab": {}}}, "WordPiece"),
        ({"model": {"vocab": [["a", 0.0]]}}, "Unigram"),
        ({"normalizer": {"type": "NFC"}}, "NFC"),
        ({"pre_tokenizer": {"type": "Metaspace"}}, "Metaspace"),
        ({"pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": True}}, "add_prefix_space"),
        ({"added_tokens": [{"id": 262, "content": "  ", "special": False}]}, "added tokens"),
    ],
)
def test_another_kind_is_refused_by_name(tmp_path, spec, change, named):
    with pytest.raises(ValueError, match=f"cannot run .*{named}"):
        load_tokenizer(saved(tmp_path, spec | change))


@pytest.mark.parametrize("content", [b"", b'{"model": {"voc', b"[]", b"{}", b"\xff\xfe"])
def test_a_damaged_file_is_named(tmp_path, content):
    (tmp_path / "tokenizer.json").write_bytes(content)
    with pytest.raises(ValueError, match=r"tokenizer\.json is damaged"):
        load_tokenizer(tmp_path)
