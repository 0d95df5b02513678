"""Read one cell of a stock file. What could mean two things is refused, never guessed."""

import re
import reprlib
import unicodedata
from decimal import Decimal

LONGEST_TEXT = 1_000  # Characters.
LARGEST_COUNT = 10**12

_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SCIENTIFIC = re.compile(r"[-+]?\d(?:[.,]\d+)?[eE][-+]?\d{1,3}")
_NUMBER = re.compile(
    r"(?P<sign>[-−+]?)"
    r"(?P<whole>\d+|[1-9]\d{0,2}(?P<gap>[.,'’ \u00a0\u202f])\d{3}(?:(?P=gap)\d{3})*)"
    r"(?:(?!(?P=gap))[.,](?P<fraction>\d*))?"
)


def as_key(header: str) -> str:
    """Make `On Hand`, `on-hand` and `onHand` the same as `on_hand`."""
    return re.sub(r"[\W_]", "", header).casefold()


def read_text(cell: object) -> str:
    """Return a SKU or a name as it was typed, less the spaces around it."""
    text = unicodedata.normalize("NFC", str(_filled(cell)).strip())  # An é has two spellings.
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # So has a space.
    if len(text) > LONGEST_TEXT:
        raise ValueError(f"it is longer than {LONGEST_TEXT:,} characters")
    return text


def read_count(cell: object) -> int:
    """Return the whole number in a cell, which is text, or a `Decimal` if JSON had a number."""
    filled = _filled(cell)
    number = _number_in(filled.strip()) if isinstance(filled, str) else filled
    shown = reprlib.repr(str(filled).strip())
    if number < 0:
        raise ValueError(f"{shown} is negative")
    if number > LARGEST_COUNT:
        raise ValueError(f"{shown} is over the limit of {LARGEST_COUNT:,}")
    if number != number.to_integral_value():
        raise ValueError(f"{shown} is not a whole number")
    return int(number)


def _filled(cell: object) -> str | Decimal:
    if cell is None or (isinstance(cell, str) and not cell.strip()):
        raise ValueError("it is empty")
    if not isinstance(cell, str | Decimal):
        raise ValueError("it is neither text nor a number")
    return cell


def _number_in(text: str) -> Decimal:
    if not text.isascii():
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), text)  # Any script's digits.
    if _AMBIGUOUS.fullmatch(text.removeprefix("+")):
        raise ValueError(
            f"{text!r} is ambiguous, since {text[-4]!r} marks thousands in some countries and "
            "decimals in others; write digits only"
        )
    if _SCIENTIFIC.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        if int(number.as_tuple().exponent) > 0:  # A spreadsheet saves 1234 as 1.23E+03.
            raise ValueError(f"{reprlib.repr(text)} may have been rounded; write every digit")
        return number
    if not (parts := _NUMBER.fullmatch(text)):
        raise ValueError(f"{reprlib.repr(text)} is not a count; write digits only")
    sign = "-" if parts["sign"] in ("-", "−") else ""
    whole = re.sub(r"\D", "", parts["whole"])
    return Decimal(f"{sign}{whole}.{parts['fraction'] or 0}")
