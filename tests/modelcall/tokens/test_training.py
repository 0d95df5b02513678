from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import ByteLevelBPETokenizer

from modelcall.notes import load_notes
from modelcall.tokens import merging, train_bpe, words
from modelcall.tokens.splitting import split_text


def plain_merges(text, merges):
    """Chapter 1's loop, on the bytes of each chunk."""
    chunks = Counter(split_text(text))
    corpus = {tuple(bytes([b]) for b in chunk.encode()): n for chunk, n in chunks.items()}
    learned = []
    while len(learned) < merges and (counts := words.count_pairs(corpus)):
        learned.append(max(counts, key=counts.get))
        corpus = {words.merge(word, learned[-1]): n for word, n in corpus.items()}
    return learned


@given(st.text("aab cé\n", max_size=120), st.text("abé", min_size=1, max_size=30))
def test_the_fast_code_agrees_with_the_plain_loop(text, word):
    tokenizer = train_bpe(text, 40)
    assert tokenizer.merges == plain_merges(text, 40)
    pieces = tuple(bytes([b]) for b in word.encode())
    for pair in tokenizer.merges:
        pieces = words.merge(pieces, pair)
    assert tuple(map(tokenizer.piece, tokenizer.encode(word))) == pieces


@given(st.text("aaab ", max_size=200))
def test_the_merges_make_each_token_that_training_made(text):
    tokenizer = train_bpe(text, 40)
    for piece in tokenizer.vocabulary:
        [token] = merging.apply_merges(list(piece), tokenizer._merges)
        assert token == tokenizer.vocabulary.index(piece)


def test_it_agrees_on_the_notes_too():
    assert train_bpe(load_notes(), 150).merges == plain_merges(load_notes(), 150)


def test_it_compresses_as_well_as_the_reference_trainer():
    notes, held_back = load_notes(), load_notes("test")
    reference = ByteLevelBPETokenizer()
    reference.train_from_iterator([notes], vocab_size=756, min_frequency=0, show_progress=False)
    ours = train_bpe(notes, 500).encode(held_back)
    assert len(ours) == pytest.approx(len(reference.encode(held_back)), rel=0.01)  # Ties differ.


@given(st.text(), st.text())
def test_any_text_survives_the_round_trip(corpus, text):
    tokenizer = train_bpe(corpus, 20)
    ids = tokenizer.encode(text)
    assert tokenizer.decode(ids) == "".join(tokenizer.stream(ids)) == text


def test_too_many_merges_stop_early():
    assert train_bpe("ab", 10).merges == [(b"a", b"b")]
    assert len(train_bpe("", 10)) == 256


@pytest.mark.parametrize("merges", [-1, 2.5, "3", None])
def test_a_bad_number_of_merges(merges):
    with pytest.raises(ValueError, match="merges must be"):
        train_bpe("ab", merges)


def test_a_lone_surrogate_is_named():
    with pytest.raises(ValueError, match=r"U\+D83C"):
        train_bpe("a\ud83c", 1)
    with pytest.raises(ValueError, match=r"U\+D83C"):
        train_bpe("", 0).encode("a\ud83c")


@pytest.mark.parametrize("token", [-1, 256])
def test_an_unknown_id_is_named(token):
    with pytest.raises(ValueError, match=f"no token has the id {token}"):
        train_bpe("", 0).decode([token])


def test_half_a_character():
    tokenizer = train_bpe("", 0)
    assert tokenizer.decode([97, 240, 159]) == "a\ufffd"
    assert list(tokenizer.stream([97, 240, 159])) == ["a", "", "", "\ufffd"]
    with pytest.raises(UnicodeDecodeError):
        tokenizer.decode([240], errors="strict")


def test_changing_a_result_does_not_change_the_next():
    tokenizer = train_bpe("ab ab", 1)
    tokenizer.encode("ab").append(7)
    assert tokenizer.encode("ab") == [256]


@given(st.text("ab", min_size=1, max_size=60), st.text("ab", min_size=1, max_size=60))
def test_scanning_and_the_heap_merge_alike(corpus, word):
    merges, ids = train_bpe(corpus, 12)._merges, list(word.encode())
    assert merging._by_scanning(ids, merges) == merging._by_heap(ids, merges)
