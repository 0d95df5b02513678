"""The gated build of the whole book, beside its code alone."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil

from benchmarks.sites import ROOT
from benchmarks.timing import row, seconds
from driftgate.reading.page import Block, read_page
from driftgate.running.processes import THREADS
from driftgate.running.runner import CORES, MOST_AT_ONCE
from driftgate.settings import find_site


def _run_code_alone() -> None:
    """Run each page's blocks as a plain script, sharing the cores out as the gate does."""
    site = find_site(ROOT)
    assert site
    pages = [read_page(path, site.settings).steps for path in site.pages()]
    scripts = ["\n".join(s.code for s in steps if isinstance(s, Block)) for steps in pages]
    threads = dict.fromkeys(THREADS, str(CORES // MOST_AT_ONCE))
    environment = os.environ | threads | {"MPLBACKEND": "agg", "HF_HUB_OFFLINE": "1"}

    def run(script: str) -> None:
        command = [sys.executable, "-c", script]
        subprocess.run(command, cwd=ROOT, env=environment, check=True, stdout=subprocess.DEVNULL)

    with ThreadPoolExecutor(MOST_AT_ONCE) as pool:
        list(pool.map(run, filter(None, scripts)))


def _build() -> tuple[float, int]:
    """Return the build's seconds, and the most bytes that its processes held at one time."""
    peak, start = 0, time.perf_counter()
    with tempfile.TemporaryDirectory() as site:
        build = psutil.Popen([sys.executable, "-m", "mkdocs", "build", "-qd", site], cwd=ROOT)
        while build.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [build, *build.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.5)
    if build.returncode:
        raise RuntimeError("the build failed")
    return time.perf_counter() - start, peak


def measure() -> Iterator[str]:
    (built, peak), alone = _build(), seconds(_run_code_alone)
    yield row("The gated build of the whole book", built, "its code alone", alone, 0.83)
    yield f"| Its peak memory | {peak / 1e9:.2f} GB | the limit | 4 GB | {4e9 / peak:.2f} | ≥ 1 |"
