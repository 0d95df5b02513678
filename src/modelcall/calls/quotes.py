"""Ask for a reply that quotes its sources, and check that each quotation is really there."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

NOT_FOUND = "Not found"

_STRAIGHT = str.maketrans("‘’“”−", "''\"\"-")
_CITED = re.compile(r'"([^"]*)"[\s.,;:]*(?:\[(\d{1,9})\])?')
# A quotation must not start or end inside a word or a number: "2" is not in "12", "1.2" or "-2".
_STARTS = r"(?<!\w)(?<!\w[-'])(?!(?<=\d[,/:])\d|(?<=[-.])\d)"
_ENDS = r"(?!\w|[-']\w|(?<=\d)[.,/:]\d)"
_TAG = re.compile(r"<(?=\s*+/?\s*+document)", re.IGNORECASE)


class Quote(NamedTuple):
    text: str
    document: int | None  # Counted from 1. None if the reply gave no number.
    is_found: bool


def grounded_prompt(question: str, documents: Sequence[str]) -> str:
    """Return a prompt whose reply `check_quotes` can test."""
    numbered = (
        # A document that spells the closing tag must not be able to end itself.
        f'<document number="{number}">\n{_TAG.sub("&lt;", text)}\n</document>\n'
        for number, text in enumerate(documents, 1)
    )
    return (
        f"{''.join(numbered)}\n"
        "Answer from these documents alone. First copy out the words that you rely on,\n"
        'each as "exact words" [document number]. Then give your answer.\n'
        f"If the documents do not answer the question, reply only: {NOT_FOUND}\n\n"
        f"Question: {question}"
    )


def is_quoted(quote: str, source: str) -> bool:
    """Look for these very words, whatever their case, spacing or quote marks."""
    words = _plain(quote).rstrip(".,;:")  # The last stop may be the quoter's.
    if not any(character.isalnum() for character in words):
        return False
    return re.search(_STARTS + re.escape(words) + _ENDS, _plain(source)) is not None


def check_quotes(reply: str, documents: Sequence[str]) -> list[Quote]:
    """Find each `"quotation" [number]` in a reply, and look for it in the document so numbered.

    It errs towards "not found": for a quotation within a quotation, and for part of a sentence in a
    language that puts no spaces between words.
    """
    quotes = []
    for text, digits in _CITED.findall(reply.translate(_STRAIGHT)):
        number = int(digits) if digits else None
        source = documents[number - 1] if number and number <= len(documents) else ""
        quotes.append(Quote(text, number, is_quoted(text, source)))
    return quotes


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).translate(_STRAIGHT).casefold().split())
