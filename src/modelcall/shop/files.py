"""Read a shop from a JSON or CSV file. Every row becomes a product, or the file is refused."""

import json
import re
import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

from modelcall.shop.cells import as_key, read_count, read_text
from modelcall.shop.records import COLUMNS, Product, Shop
from modelcall.shop.sheets import Row, column_places, sheet_rows

LARGEST_FILE = 100_000_000  # Bytes.
ENCODINGS = ["utf-8", "windows-1252"]  # For a file with no byte-order mark.
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # How .xlsx and .ods begin, and how .xls does.
JSON_START = re.compile(r"\s*(\{|\[\s*[{\[\]])")  # A title such as [Stock] is no JSON.
READERS = (read_text, read_text, read_count, read_count)  # In the order of COLUMNS.
TOTALS = {"total", "totals", "subtotal", "grandtotal"}


def load_shop(path: str | Path) -> Shop:
    try:
        with Path(path).open("rb") as file:
            return parse_shop(file.read(LARGEST_FILE + 1), Path(path).suffix.lower() == ".json")
    except OSError as error:
        raise ValueError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def parse_shop(content: bytes, is_json: bool = False) -> Shop:
    """Read a file's bytes, as JSON if they begin like it, and otherwise as a table."""
    text = _decode(content)
    if not text.strip():
        raise ValueError("it is empty")
    if is_json or JSON_START.match(text):
        return _json_shop(text)
    return Shop(_products(sheet_rows(text)))


def _decode(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    if len(content) > LARGEST_FILE:
        raise ValueError(f"it is larger than the limit of {LARGEST_FILE:,} bytes")
    if content.startswith(WORKBOOKS):
        raise ValueError("it is a workbook or an archive; save the sheet as CSV")
    read = UnicodeDammit(content, user_encodings=ENCODINGS)
    if "\0" in (text := read.unicode_markup or ""):
        raise ValueError("it is not text (it has NUL bytes); save it as CSV in UTF-8")
    marked = read.detector.sniffed_encoding
    if text and read.original_encoding not in ([marked] if marked else ENCODINGS):  # A guess.
        raise ValueError(f"it is not valid {marked or ' or '.join(ENCODINGS)}; save it in UTF-8")
    return text


def _products(rows: Iterable[Row]) -> tuple[Product, ...]:
    products, first_seen = [], dict[str, str]()
    for where, cells in rows:
        values: list[Any] = []
        for column, read, cell in zip(COLUMNS, READERS, cells, strict=True):
            try:
                values.append(read(cell))
            except ValueError as error:
                raise ValueError(f"{where}, column {column}: {error}") from None
        product = Product(*values)
        if as_key(product.sku) in TOTALS:
            raise ValueError(f"{where}, column sku: it is a line of totals; delete it")
        if (first := first_seen.setdefault(product.sku, where)) != where:
            raise ValueError(f"{where}, column sku: {product.sku!r} is already in {first}")
        products.append(product)
    if not products:
        raise ValueError("it has no products")
    return tuple(products)


def _json_shop(text: str) -> Shop:
    """Read a list of products, or an object with that list and perhaps a currency."""
    try:
        value = json.loads(text, parse_int=Decimal, parse_float=Decimal, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON: {error}") from None
    except (RecursionError, InvalidOperation):
        raise ValueError("its JSON is nested too deeply, or has too large a number") from None
    shop = value if isinstance(value, dict) else {"products": value}
    if not isinstance(shop.get("products"), list):
        raise ValueError('its JSON must be a list of products, or have one under "products"')
    try:
        currency = read_text(shop["currency"]) if shop.get("currency") else None
    except ValueError as error:
        raise ValueError(f"currency: {error}") from None
    return Shop(_products(_json_rows(shop["products"])), currency)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Python would keep the last of two equal keys, and lose the other without a word."""
    if len(members := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"an object in its JSON has the key {reprlib.repr(key)} twice")
    return members


def _json_rows(entries: list[Any]) -> Iterator[Row]:
    places: dict[tuple[str, ...], list[int]] = {}
    for number, entry in enumerate(entries, start=1):
        where = f"row {number}"
        if not isinstance(entry, dict):
            raise ValueError(f"{where} is not an object with {', '.join(COLUMNS)}")
        if (keys := tuple(entry)) not in places:
            places[keys] = column_places(keys, where)
        yield where, [entry[keys[place]] for place in places[keys]]
