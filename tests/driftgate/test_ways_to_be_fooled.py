"""One site with a page for each fault. Every interface must report each, at its file and line."""

import re

import pytest


def block(code, options='exec="on"'):
    return f"```python {options}\n{code}\n```\n"


def chart(code):
    return block(f"import matplotlib.pyplot as plt\n{code}")


# A page is recorded, then one edit is made. Each row: page, old, new, line, message.
EDITED = {
    "output": (block("print(6 * 7)"), "42", "43", 5, "output has drifted"),
    "prose": ('\nIt is <span data-py="6 * 7"></span>.', "42", "43", 2, "prose has drifted"),
    "table": (block("import driftgate\ndriftgate.table('a', [[6 * 7]])"), "42", "43", 6, "table"),
    "cell": ('| a |\n| - |\n| <span data-py="6 * 7"></span> |', "42", "43", 3, "drifted"),
    "json": (block("import driftgate\ndriftgate.data('d', [0.5])"), "0.5", "0.6", 1, "data d"),
    "point": (chart("plt.plot([0, 0.5, 1])"), "0.5", "0.501", 1, "chart"),
    "scatter": (chart("plt.scatter([0, 1, 2], [0, 0.5, 1])"), "0.5", "0.6", 1, "chart"),
    "band": (chart("plt.fill_between([0, 1], [0, 0.5], 1)"), "0.5", "0.6", 1, "chart"),
    "bar": (chart("plt.bar(['a', 'b'], [1, 0.5])"), "0.5", "0.6", 1, "chart"),
    "errorbar": (chart("plt.errorbar([0, 1], [0, 0], [1, 0.5])"), "0.5", "0.6", 1, "chart"),
    "pie": (chart("plt.pie([1, 0.5])"), "0.5", "0.6", 1, "chart"),
    "heat": (chart("plt.imshow([[0, 0.5, 1]]); plt.colorbar()"), "0.5", "0.6", 1, "chart"),
    "mesh": (chart("plt.pcolormesh([[0, 0.5, 1]])"), "0.5", "0.6", 1, "chart"),
    "tiny": (chart("plt.semilogy([1e-20, 2e-15, 1])"), "2e-15", "3e-15", 1, "chart"),
    "inset": (
        chart("plt.gca().inset_axes([0, 0, 1, 1]).plot([0, 0.5, 1])"),
        "0.5",
        "0.6",
        1,
        "chart",
    ),
    "tick": (chart("plt.xticks([0, 0.5], ['a', 'b'])"), "0.5", "0.6", 1, "chart"),
    "ticklabel": (chart("plt.xticks([0], ['one'])"), "one", "two", 1, "chart"),
    "legend": (chart("plt.plot([0], label='one'); plt.legend()"), "one", "two", 1, "chart"),
    "title": (chart("plt.title('one', loc='left')"), "one", "two", 1, "chart"),
    "note": (chart("plt.annotate('one', (0.5, 0.5))"), "one", "two", 1, "chart"),
    "date": (
        chart(
            "import numpy as np\nplt.xlim(np.array(['2024-01', '2024-02'], 'M8[D]'))\n"
            "plt.axvline(np.datetime64('2024-01-03T12'))"
        ),
        "T12",
        "T13",
        1,
        "chart",
    ),
    "slope": (
        chart("plt.xlim(0, 1); plt.ylim(0, 1); plt.axline((0, 0), slope=0.5)"),
        "0.5",
        "0.6",
        1,
        "chart",
    ),
    "ink": (chart("plt.text(0, 0, 'a', color='red')"), "red", "green", 1, "chart"),
    "slant": (chart("plt.xticks(rotation=45)"), "45", "90", 1, "chart"),
    "width": (chart("plt.plot([0, 1], linewidth=2.5)"), "2.5", "3.5", 1, "chart"),
    "size": (chart("plt.figure(figsize=(4, 3)).gca()"), "(4, 3)", "(4, 2)", 1, "chart"),
    "arrow": (
        chart("plt.annotate('', (0, 0), (1, 1), arrowprops={'arrowstyle': '->'})"),
        "->",
        "<-",
        1,
        "chart",
    ),
    "palette": (chart("plt.imshow([[0, 1]], cmap='gray')"), "gray", "gray_r", 1, "chart"),
    "shown": (chart("plt.plot([0, 0.5, 1]); plt.show(); plt.close()"), "0.5", "0.6", 1, "chart"),
    "backtick": ('- a ` key\n- <span data-py="6 * 7"></span>\n- `x`', "42", "43", 2, "prose"),
    "build/folder": (block("print(6 * 7)"), "42", "43", 5, "output has drifted"),
    "closed": (chart("plt.plot([0]); pass"), "pass", "plt.close()", 1, "no block makes it"),
    "silent": (block("print(1)"), "print", "abs", 5, "gives nothing"),
    "source": (block("import shop\nprint(shop.PRICE)"), "", "", 6, "output has drifted"),
    "datafile": (block("print(open('stock.txt').read())"), "", "", 5, "output has drifted"),
    "picture": (chart("plt.plot([0])"), "", "", 1, "its picture"),
}

# These are wrong as written. Each row: page, line, message.
WRITTEN = {
    "unrecorded": (block("print(1)"), 1, "no output fence"),
    "newchart": (chart("plt.plot([0])"), 1, "is missing"),
    "orphan": ("Text\n\n```output\n1\n```\n", 3, "no running block"),
    "skipped_output": (block("1", 'skip="why"') + "\n```output\n1\n```\n", 5, "no running block"),
    "exception": (block("x = 1\nx / 0"), 3, "ZeroDivisionError"),
    "syntax": (block("x = 1\nx ="), 3, "SyntaxError"),
    "span_error": ('\n\n<span data-py="nope">1</span>', 3, "NameError"),
    "span_prints": ('<span data-py="print(1)">None</span>', 1, "must not print"),
    "warning": (block("import numpy\nnumpy.log(0)"), 3, "RuntimeWarning"),
    "swallowed": (
        block("import warnings\ntry: warnings.warn('x')\nexcept Exception: pass"),
        3,
        "UserWarning",
    ),
    "thread": (
        block("import threading\nt = threading.Thread(target=lambda: 1 / 0)\nt.start(); t.join()"),
        3,
        "ZeroDivisionError",
    ),
    "snippet": ('--8<-- "part.txt"', 1, "would go unchecked"),
    "sys_exit": (block("import sys\nsys.exit(0)"), 3, "sys.exit"),
    "os_exit": (block("x = 1") + block("import os\nos._exit(0)"), 4, "exited with status 0"),
    "killed": (block("import os\nos.kill(os.getpid(), 9)"), 1, "process"),
    "input": (block("input()"), 2, "no input"),
    "loop": (block("while True: pass"), 1, "still running"),
    "flood": (block("while True: print('x' * 999)"), 1, "printed more than"),
    "misspelt": (block("1", 'exce="on"'), 1, "did you mean exec"),
    "misvalued": (block("1", 'exec="no"'), 1, "should be"),
    "unquoted": (block("1", "exec=on"), 1, "an option is written"),
    "no_reason": (block("1", 'skip=""'), 1, "the reason"),
    "misspelt_span": ('<span data-pi="1">2</span>', 1, "never checked"),
    "plain": ("```python\n1\n```\n", 1, "neither run nor skipped"),
    "tilde": ("~~~ py\n1\n~~~\n", 1, "neither run nor skipped"),
    "braces": ("```{ .Python }\n1\n```\n", 1, "neither run nor skipped"),
    "tab": ('=== "A"\n\n    ```py3\n    1\n    ```\n', 3, "neither run nor skipped"),
    "admonition": ("!!! note\n\t```python\n\t1\n\t```\n", 2, "neither run nor skipped"),
    "list": ("- a\n\n    ```pycon\n    1\n    ```\n", 3, "neither run nor skipped"),
    "bullet": ("1. ```python\n   1\n   ```\n", 1, "a line of its own"),
    "quote": ("> > ```python\n> > 1\n> > ```\n", 1, "neither run nor skipped"),
    "unclosed": ('```python exec="on"\n1\n', 1, "never closed"),
    "shell": ('```bash exec="on"\necho 1\n```\n', 1, "only python is run"),
    "include": ('```python include="shop.gone"\n```\n', 1, "cannot include"),
    "typed": ("---\ntyped_numbers: fail\n---\nIt is 42.", 4, "42 is typed"),
    "latin1": ("a\nŁ".encode() + b"\xe9", 2, "not UTF-8"),
    "z_variable": (block("print(lent)"), 2, "NameError"),
    "z_module": (block("import math\nmath.lent"), 3, "AttributeError"),
    "z_file": (block("open('lent.txt').read()"), 2, "lent.txt"),
}
LENDER = block("import math\nlent = math.lent = 1\nwith open('lent.txt', 'w') as f: f.write('1')")

COMMANDS = {
    "check": ["driftgate", "check"],
    "build": ["mkdocs", "build", "-q"],
    "pytest": ["pytest", "-q", "docs"],
}


@pytest.fixture(scope="module")
def faulty(shared_project):
    site = shared_project
    site.write("src/shop.py", "PRICE = 3")
    site.write("stock.txt", "8")
    site.write("part.txt", '<span data-py="6 * 7">41</span>')
    site.write("docs/a_lender.md", LENDER)
    for name, (page, *_) in EDITED.items():
        site.write(f"docs/{name}.md", page.encode())
    site.record()
    status, output = site.run("driftgate", "check")
    assert status == 0, output

    for name, (_, old, new, *_) in EDITED.items():
        site.edit(f"docs/{name}.md", old, new)
    site.edit("src/shop.py", "3", "4")
    site.edit("stock.txt", "8", "9")
    site.edit("docs/picture.records/chart-1.chart.svg", "0.00", "0.01")
    for name, (page, *_) in WRITTEN.items():
        site.write(f"docs/{name}.md", page if isinstance(page, bytes) else page.encode())
    site.configure("{timeout: 8}")
    return site


@pytest.fixture(scope="module", params=COMMANDS)
def output(request, faulty):
    status, output = faulty.run(*COMMANDS[request.param])
    assert status == 1, output
    return output


def test_every_fault_is_reported_at_its_line(output):
    missed = [
        name
        for name, (*_, line, message) in (EDITED | WRITTEN).items()
        if not re.search(rf"docs/{name}\.md:{line}: .*{re.escape(message)}", output)
    ]
    assert missed == [], output
    assert not re.search(r"a_lender\.md:\d", output)


def test_a_drift_shows_its_diff_and_the_command(output):
    assert re.search(r"- 43\n +\+ 42\n.*driftgate record docs/output\.md", output)
    assert "axes[0].lines[0].y[1]: 0.5 -> 0.501" in output


def test_a_traceback_points_into_the_markdown(output):
    assert re.search(r'exception\.md", line 3, in <module>\n +x / 0', output)
