import csv
import io
import json
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modelcall.shop import SHOP, Product, Shop, files, load_shop
from modelcall.shop.files import parse_shop
from modelcall.shop.records import COLUMNS

HEADER = "sku,name,on_hand,reorder_point\n"
CLEAN = HEADER + "007,crème brûlée,2,8\nCHO,Zoë’s €1 cone,12,6\n"
WANTED = Shop((Product("007", "crème brûlée", 2, 8), Product("CHO", "Zoë’s €1 cone", 12, 6)))


def test_the_books_shop_orders_six_none_and_four():
    assert [fact["order"] for fact in SHOP.facts()] == [6, 0, 4]


def test_a_product_at_its_reorder_point_is_not_low():
    assert not Product("A", "a", 5, 5).low


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_any_separator_line_ending_and_encoding(separator, ending, encoding):
    text = CLEAN.replace(",", separator).replace("\n", ending)
    assert parse_shop(text.encode(encoding)) == WANTED


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(HEADER, "SKU, Name ,On Hand,Reorder-Point\n"),
        CLEAN.replace(HEADER, "sku,name,onHand,REORDER\u00a0POINT\n"),
        "Stock, Monday; by name\n,,,\n\n" + CLEAN,
        "[Stock]\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\n,,,\n\n  \n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("8\n", "8,\n").rstrip(),
        CLEAN.replace("\n", ",by van,\n").replace(",by van,", ",note", 1),
        CLEAN.replace(",2,", ",2.0,").replace(",6\n", ", 6.00 \n"),
        CLEAN.replace(",", ";").replace(";2;", ";2,0;"),
        CLEAN.replace("e b", "e\u00a0b"),
        CLEAN.replace("è", "e\u0300"),
        "reorder_point,,note,name,sku,on_hand\n"
        '8,,"two\nlines, here",crème brûlée,007,2\n6,x,,Zoë’s €1 cone,CHO,12\n',
        json.dumps(WANTED.record()),
        json.dumps(WANTED.facts(), indent=2).replace("on_hand", "On Hand"),
        json.dumps(WANTED.facts()).replace(": 2,", ": 2.000,").replace(": 12,", ': "12",'),
    ],
)
def test_an_untidy_file_gives_the_same_shop(text):
    assert parse_shop(text.encode()).snapshot == WANTED.snapshot


@pytest.mark.parametrize(
    ("cell", "count"),
    [
        ("0.000", 0),
        ("+3", 3),
        ("１２００", 1200),
        ("2E+00", 2),
        ("1,200,000", 1_200_000),
        ("1,200.00", 1200),
        ("1.200,00", 1200),
        ("1\u202f200", 1200),
        ("1’200", 1200),
        ("1200.000", 1200),
    ],
)
def test_a_count_with_one_meaning_is_read(cell, count):
    assert parse_shop(f'{HEADER}A,a,"{cell}",1'.encode()).products[0].on_hand == count


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("", "empty"),
        ("-1", "negative"),
        ("−1", "negative"),
        ("2.5", "not a whole number"),
        ("2,5", "not a whole number"),
        ("1,200", "ambiguous"),
        ("2.000", "ambiguous"),
        ("1.23E+03", "rounded"),
        ("1.200.00", "not a count"),
        ("１,０００", "ambiguous"),
        ("1_0", "not a count"),
        ("NaN", "not a count"),
        ("2 tubs", "not a count"),
        ("9" * 5000, "over the limit"),
    ],
)
def test_a_bad_count_names_its_row_and_column(cell, cause):
    with pytest.raises(ValueError, match=f"^row 5, column reorder_point: .*{cause}"):
        parse_shop(f'Title\n{HEADER}A,a,1,1\n\nB,b,1,"{cell}"\n'.encode())


def product(**changes):
    return json.dumps([{"sku": "A", "name": "a", "on_hand": 1, "reorder_point": 1} | changes])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + " 007 ,lime,0,4", "row 4, column sku: '007' is already in row 2"),
        ("Title\nsku;name;on_hand\nA;a;1", "row 2 has no column reorder_point"),
        (HEADER.replace("\n", ",On Hand\n"), "row 1 has the column on_hand more than once"),
        (CLEAN + ",Total,14,14", "row 4, column sku: it is empty"),
        (CLEAN + "Grand Total,-,14,14", "row 4, column sku: it is a line of totals"),
        (HEADER.replace("\n", ",note\n") + "A,a,1,200,8,", "row 2 has 6 cells"),
        (CLEAN + "A,a,1", "row 4, column reorder_point: it is empty"),
        (CLEAN + "A,a,1,200,8", "row 4 has 5 cells"),
        (HEADER.replace("\n", ",note\n") + "A,a,1,200,8,\nB,b,1,2,", "row 2 has 6 cells"),
        (HEADER.replace("\n", ",note\n") + "A,a,1,200,8,\nB,b,2,500,9,", "row 2 has 6 cells"),
        (HEADER.replace("\n", ",note,from\n") + 'A,a,1,5,"\nB,b,0,9,",x', "row 2 has a quote"),
        (CLEAN + 'A,"a,1,2\nB,b,3,4\n', "row 4 cannot be read"),
        (CLEAN + 'A,"a,1,2\nB,b",3,4\n', "row 4 has a quote that runs on"),
        (CLEAN + f"A,{'a' * 1001},1,2", "row 4, column name: it is longer"),
        (HEADER, "no products"),
        ("\n", "empty"),
        ("a\0b", "not text"),
        (product(on_hand=True), "row 1, column on_hand: it is neither"),
        (product(on_hand=1.5), "row 1, column on_hand: '1.5' is not a whole"),
        (product(on_hand=float("nan")), "row 1, column on_hand"),
        (product(sku=None), "row 1, column sku: it is empty"),
        (product().replace('"name"', '"sku": "B", "name"'), "the key 'sku' twice"),
        (product().replace('"name"', '"title"'), "row 1 has no column name"),
        (product()[:-1], "not valid JSON"),
        (product().replace("1", "1e" + "9" * 30), "too large a number"),
        ("[" * 100_000, "nested too deeply"),
        ("[[1]]", "row 1 is not an object"),
        ('{"stock": []}', 'under "products"'),
    ],
    ids=lambda value: value[-30:],
)
def test_a_file_that_would_lose_or_shift_a_row_is_refused(text, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        parse_shop(text.encode())


@pytest.mark.parametrize(
    "content",
    [CLEAN.encode("utf-8-sig") + b"B,caf\xe9,1,2", f"{HEADER}A,抹茶、苺,1,2".encode("shift_jis")],
)
def test_an_encoding_is_never_guessed(content):
    with pytest.raises(ValueError, match="save it in UTF-8"):
        parse_shop(content)


def test_a_workbook_gets_advice(tmp_path):
    with zipfile.ZipFile(tmp_path / "stock.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "")
    with pytest.raises(ValueError, match=r"stock\.xlsx: .*save the sheet as CSV"):
        load_shop(tmp_path / "stock.xlsx")


def test_a_file_over_the_limit_is_refused_and_not_cut(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LARGEST_FILE", len(HEADER) + 8)
    (tmp_path / "stock.csv").write_text(HEADER + "A,a,1,2\nB,b,1,2\n")
    with pytest.raises(ValueError, match="larger than the limit"):
        load_shop(tmp_path / "stock.csv")


def test_a_sku_that_json_gives_as_a_number_stays_as_typed():
    assert parse_shop(product(sku=0).replace("0", "1.10").encode()).products[0].sku == "1.10"


labels = st.text('ab7é€ ,;\t|"<', min_size=1, max_size=12).map(str.strip).filter(bool)
counts = st.integers(0, 10**9)
products = st.builds(Product, labels, labels, counts, counts)


@given(
    st.lists(products, min_size=1, max_size=6, unique_by=lambda each: each.sku),
    st.permutations(COLUMNS),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_what_the_csv_module_writes_is_read_back(stock, columns, separator, quoting, encoding):
    file = io.StringIO()
    writer = csv.DictWriter(file, columns, delimiter=separator, quoting=quoting)
    writer.writeheader()
    writer.writerows(each.record() for each in stock)
    assert parse_shop(file.getvalue().encode(encoding)).products == tuple(stock)
