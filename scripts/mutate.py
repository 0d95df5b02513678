"""Break the library in small ways, in a copy of the book, and count how many the gate notices."""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from mutation.mutants import Mutant, mutants_of
from mutation.reach import Reach, measure_reach

from driftgate.comparing import compare
from driftgate.findings import Kind
from driftgate.reading.page import read_page
from driftgate.running.runner import Runner
from driftgate.settings import find_site
from modelcall.rates import Rate

ROOT = Path(__file__).resolve().parent.parent
SURVIVED = "survived"


def judge(mutant: Mutant, reaches: list[Reach], runner: Runner) -> tuple[str, list[str]]:
    """Gate one page after another, until one notices. Return the verdict and the pages run."""
    source, tried = mutant.file.read_bytes(), []
    mutant.file.write_bytes(mutant.applied_to(source))
    try:
        for reach in reaches:
            patience = 60 + 10 * reach.seconds  # Generous, or a busy machine would flatter us.
            page = replace(reach.page, settings=replace(reach.page.settings, timeout=patience))
            report = compare(page, runner.submit(page).result())
            tried.append(page.path.stem)
            if report.run.seconds >= patience:
                return "timed out", tried
            if report.findings:
                return ("failed" if report.has(Kind.FAILURE) else "drifted"), tried
        return SURVIVED, tried
    finally:
        mutant.file.write_bytes(source)


def run(book: Path, scratch: Path, arguments: argparse.Namespace) -> Counter[str]:
    site, library = find_site(book), book / "src/modelcall"
    assert site
    pages = [read_page(path, site.settings) for path in site.pages()]
    if arguments.only:
        wanted = [(book / place).resolve() for place in arguments.only]
        pages = [p for p in pages if any(p.path.resolve().is_relative_to(w) for w in wanted)]
    reaches = measure_reach([page for page in pages if page.steps], library, scratch)
    reached = {line for reach in reaches for line in reach.lines}
    every = (mutant for file in sorted(library.rglob("*.py")) for mutant in mutants_of(file))
    possible = [mutant for mutant in every if (mutant.file, mutant.line) in reached]
    sample = random.Random(arguments.seed).sample(possible, min(arguments.mutants, len(possible)))
    print(f"Trying {len(sample)} of {len(possible):,} changes, with seed {arguments.seed}.")
    verdicts: Counter[str] = Counter()
    with Runner(at_once=1) as runner:
        for mutant in sample:
            reaching = [reach for reach in reaches if (mutant.file, mutant.line) in reach.lines]
            verdict, tried = judge(mutant, reaching[: arguments.pages], runner)
            verdicts[verdict] += 1
            place = f"{mutant.file.relative_to(book).as_posix()}:{mutant.line}"
            change = f"{mutant.before} -> {mutant.after}"
            print(f"{verdict:9} {place}: {change} [{', '.join(tried)}]", flush=True)
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="PLACE", help="pages or folders; default: all")
    parser.add_argument("--mutants", type=int, default=150, help="how many changes to try")
    parser.add_argument("--pages", type=int, default=3, help="the most pages to run for each")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--book", type=Path, default=ROOT, help="the checkout to copy")
    arguments = parser.parse_args()
    if min(arguments.mutants, arguments.pages) < 1:
        parser.error("--mutants and --pages must be 1 or more")
    for place in arguments.only:
        if not (arguments.book / place).exists():
            parser.error(f"the book has no {place}")
    with tempfile.TemporaryDirectory(prefix="mutate-") as name:
        scratch = Path(name).resolve()
        left_out = shutil.ignore_patterns(".*", "__pycache__", "node_modules")
        book = shutil.copytree(arguments.book, scratch / "book", ignore=left_out)
        verdicts = run(book, scratch, arguments)
    if not verdicts:
        sys.exit("No page runs a line that we can change.")
    caught = Rate.of([verdict != SURVIVED for verdict in verdicts.elements()])
    print(f"\nCaught {caught}:", ", ".join(f"{n} {v}" for v, n in verdicts.most_common()))


if __name__ == "__main__":
    main()
