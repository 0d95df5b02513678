"""`modelcall book`, from the checkout. tests/package tries it from an installed wheel."""

import socket

import pytest

from driftgate.reading.page import Block, read_page
from driftgate.settings import find_site


@pytest.fixture(scope="module")
def assert_whole(pytestconfig):
    """Return a function that holds each page's HTML against its recorded results."""
    source = find_site(pytestconfig.rootpath)

    def assert_whole(html_of):
        for file in source.pages():
            path = file.relative_to(source.docs).with_suffix("").as_posix()
            html = html_of(f"{path}/".removesuffix("index/"))
            blocks = [s for s in read_page(file, source.settings).steps if isinstance(s, Block)]
            fences = [fence.language for block in blocks for fence in block.results]
            assert html.count('class="driftgate-output"') == fences.count("output"), path
            assert html.count('class="driftgate-table"') == fences.count("table"), path
            charts = list(file.with_suffix(".records").glob("*.svg"))
            assert html.count('class="driftgate-chart"') == len(charts), path
            assert "This page would fail" not in html, path

    return assert_whole


def test_every_page_is_written_whole(site, assert_whole):
    assert_whole(lambda path: (site.folder / path / "index.html").read_text("utf-8"))


def test_with_no_downloads_every_page_is_served_whole(copy_book, serve, assert_whole, tmp_path):
    with serve(copy_book().root, HF_HOME=str(tmp_path)) as server:
        assert_whole(lambda path: server.showing("<h1", path))
        assert "modelcall download" in server.showing("It was not run again", "models/transformer/")


@pytest.mark.parametrize("out", [".", "index.html"])
def test_a_place_that_holds_other_things_is_left_alone(modelcall, tmp_path, out):
    (tmp_path / "index.html").write_text("mine")
    status, _, errors = modelcall("book", "--out", tmp_path / out)
    assert (status, len(errors.splitlines())) == (1, 1)
    assert "name a new or empty folder" in errors
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_writing_again_mends_the_pages_and_keeps_what_was_added(modelcall, site, tmp_path):
    (tmp_path / ".modelcall-book").write_bytes((site.folder / ".modelcall-book").read_bytes())
    for name in ("index.html", "CNAME"):
        (tmp_path / name).write_text("earlier")
    assert modelcall("book", "--out", tmp_path)[0] == 0
    assert "<h1" in (tmp_path / "index.html").read_text("utf-8")
    assert (tmp_path / "CNAME").read_text() == "earlier"


def test_a_port_in_use_is_one_line(modelcall):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, errors = modelcall("book", "--port", taken.getsockname()[1])
    assert (status, len(errors.splitlines())) == (1, 1)
    assert "choose another with --port" in errors
