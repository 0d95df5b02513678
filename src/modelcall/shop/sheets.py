"""Find the products in a table, however a spreadsheet saved it."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from modelcall.shop.cells import as_key
from modelcall.shop.records import COLUMNS

Row = tuple[str, Sequence[object]]  # Where it is, and its cells in the order of COLUMNS.

SEPARATORS = ",;\t|"
LAST_HEADER_ROW = 100
KEYS = [as_key(column) for column in COLUMNS]


def sheet_rows(text: str) -> Iterator[Row]:
    """Yield each row under the header that is not empty, numbered as a spreadsheet numbers it."""
    separator, top, header = _find_header(text)
    places, width = column_places(header, f"row {top}"), len(header)
    rows = {number: cells for number, cells in _filled_rows(text, separator) if number > top}
    may_trail = width - 1 in places or _trail_alike(rows.values(), max(places))
    for number, cells in rows.items():
        if len(cells) > width and (not may_trail or "".join(cells[width:]).strip()):
            raise ValueError(
                f"row {number} has {len(cells)} cells and the header has {width}; "
                f"put quotes around a cell that holds {separator!r}"
            )
        if any(_holds_a_row(c, separator, places, width) for c in cells if "\n" in c or "\r" in c):
            raise ValueError(f"row {number} has a quote that runs on into the next row")
        cells += [""] * (max(places) + 1 - len(cells))
        yield f"row {number}", [cells[place] for place in places]


def column_places(header: Sequence[str], where: str) -> list[int]:
    """Return the position of each column that we need."""
    keys = [as_key(name) for name in header]
    for column, key in zip(COLUMNS, KEYS, strict=True):
        if key not in keys:
            raise ValueError(f"{where} has no column {column}; it needs {', '.join(COLUMNS)}")
        if keys.count(key) > 1:
            raise ValueError(f"{where} has the column {column} more than once")
    return [keys.index(key) for key in KEYS]


def _trail_alike(rows: Collection[list[str]], last_place: int) -> bool:
    """Say whether spare separators end every row, and cannot have pushed a count out of place."""
    next_cells = ("".join(cells[last_place + 1 : last_place + 2]).strip() for cells in rows)
    return len(rows) > 1 and len(set(map(len, rows))) == 1 and not all(map(str.isdigit, next_cells))


def _holds_a_row(cell: str, separator: str, places: list[int], width: int) -> bool:
    """Tell a note of several lines from rows that two stray quotes have swallowed."""
    lines = (line.split(separator) for line in cell.splitlines()[1:])
    return cell.count(separator) >= width - 1 or any(
        len(parts) > max(places) and parts[places[-1]].strip().isdigit() for parts in lines
    )


def _reader(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _filled_rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, cells in enumerate(_reader(text, separator, strict=True), start=1):
            if "".join(cells).strip():
                yield number, cells
    except csv.Error as error:
        raise ValueError(f"row {number + 1} cannot be read ({error}); check its quotes") from None


def _find_header(text: str) -> tuple[str, int, list[str]]:
    """The header is the first row that, split in some way, names the most of our columns."""
    best, most = (",", 1, [""]), 0
    for separator in SEPARATORS:
        with suppress(csv.Error):  # The wrong separator can make nonsense of the quotes.
            for number, cells in enumerate(islice(_reader(text, separator), LAST_HEADER_ROW), 1):
                if (found := len(set(KEYS) & set(map(as_key, cells)))) > most:
                    best, most = (separator, number, cells), found
                if most == len(KEYS):
                    return best
    return best
