"""The book's promise, tried on the book itself."""

import re
import subprocess
import sys

from driftgate.reading.includes import find_source
from driftgate.reading.page import Block, read_page
from driftgate.settings import find_site

CHAPTER = "docs/foundations/softmax.md"


def test_a_small_change_to_softmax_is_caught_everywhere_and_can_be_recorded(copy_book):
    book = copy_book()
    book.keep_only(CHAPTER)
    source = book.root / "src/modelcall/sampling.py"
    source.write_bytes(source.read_bytes().replace(b"/ temperature)", b"/ temperature * 1.03)"))
    for command in (["driftgate", "check"], ["mkdocs", "build", "-q"], ["pytest", CHAPTER]):
        status, output = book.run(*command)
        assert status == 1, output
        for kind in ("this output has", "the prose has", "this table has", "the chart entropy has"):
            assert f"{kind} drifted" in output
    assert "Recorded" in book.run("driftgate", "record")[1]
    assert book.run("mkdocs", "build", "-q")[0] == 0
    status, output = book.run("driftgate", "record")
    assert status == 0
    assert "Recorded" not in output


def test_an_unknown_formula_command_fails_the_build(copy_book):
    book = copy_book()
    book.keep_only("docs/setup.md")
    (book.root / "docs/setup.md").write_text("# Setup\n\n$\\nonsense{x}$\n")
    status, output = book.run("mkdocs", "build", "-q")
    assert status == 1
    assert "setup.md:3: cannot set" in output


def test_the_source_that_pages_show_fits_its_box(pytestconfig):
    text = "".join(page.read_text("utf-8") for page in find_site(pytestconfig.rootpath).pages())
    sources = [find_source(name, []) for name in re.findall(r'include="(modelcall.*?)"', text)]
    assert sources
    assert [line for source in sources for line in source.split("\n") if len(line) > 88] == []


def test_the_code_on_every_page_passes_ruff(pytestconfig, tmp_path):
    site = find_site(pytestconfig.rootpath)
    for path in site.pages():
        lines, steps = [], read_page(path, site.settings).steps
        for step in steps:
            lines += [""] * (step.line - len(lines))
            lines += step.code.split("\n") if isinstance(step, Block) else []
        # A name that only the prose uses is still in use.
        lines += [f"({step.code})  # noqa" for step in steps if not isinstance(step, Block)]
        (tmp_path / f"{path.parent.name}-{path.stem}.py").write_text("\n".join(lines), "utf-8")
    rules = ["--isolated", "--select", "E9,F,E501", "--line-length", "80"]
    command = [sys.executable, "-m", "ruff", "check", *rules, "--output-format", "concise"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
