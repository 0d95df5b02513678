"""Chapter 1: what more merges buy."""

from itertools import pairwise

from modelcall.experiments.outcome import Outcome, Row
from modelcall.notes import load_notes
from modelcall.tokens import Tokenizer, train_bpe

SIZES = (0, 50, 100, 250, 500, 1000, 1500, 2000, 2500)


def characters_per_token(tokenizer: Tokenizer, text: str) -> float:
    return len(text) / len(tokenizer.encode(text))


def sweep_merges() -> tuple[list[float], list[float]]:
    """Train a tokenizer of each size, and try it on its own and on held-back notes."""
    notes, held_back = load_notes("training"), load_notes("validation")
    tokenizers = [train_bpe(notes, size) for size in SIZES]
    seen = [characters_per_token(t, notes) for t in tokenizers]
    unseen = [characters_per_token(t, held_back) for t in tokenizers]
    return seen, unseen


def run() -> Outcome:
    seen, unseen = sweep_merges()
    rows: list[Row] = [
        {"merges": size, "training characters/token": a, "validation characters/token": b}
        for size, a, b in zip(SIZES, seen, unseen, strict=True)
    ]
    held = all(a < b for curve in (seen, unseen) for a, b in pairwise(curve))
    return Outcome("merges", 1, "Merges shorten the text.", held, rows)
