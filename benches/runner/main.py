"""The command line."""

import argparse
import re
import sys
import time
from collections.abc import Callable

from . import codec, report, rpc, tools
from .processes import progress
from .results import Outcome, Samples
from .targets import SECTIONS

# Builds what some cases need, and returns what times them for a number of rounds.
Prepare = Callable[[list[str]], Callable[[int | None], Samples]]


def preparer(case: str) -> Prepare:
    if case.startswith(("small", "blob")):
        return rpc.prepare
    return tools.prepare if case.startswith("avroctl") else codec.prepare


def measure(cases: list[str], rounds: int | None) -> Samples:
    groups: dict[Prepare, list[str]] = {}
    for case in dict.fromkeys(cases):
        groups.setdefault(preparer(case), []).append(case)
    timers = [prepare(group) for prepare, group in groups.items()]
    began = time.monotonic()
    samples = {case: values for timer in timers for case, values in timer(rounds).items()}
    progress(f"measured in {time.monotonic() - began:.0f} s")
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Times this project beside its rivals. Needs Linux and two idle cores."
    )
    parser.add_argument("filter", nargs="?", default="", help="a regular expression, sought in each line of --list")
    parser.add_argument("--list", action="store_true", help="print the comparisons without running them")
    parser.add_argument("--check", action="store_true", help="fail if a target is missed")
    parser.add_argument("--rounds", type=int, help="samples to take of each case, at least 2")
    parser.add_argument(
        "--write",
        action="store_true",
        help="rewrite the tables and the chart of docs/performance.md",
    )
    options = parser.parse_args()
    if options.write and options.filter:
        parser.error("--write needs a full run")
    if options.rounds is not None and options.rounds < 2:
        parser.error("a spread needs at least 2 rounds")

    chosen = {title: [row for row in rows if re.search(options.filter, str(row))] for title, rows in SECTIONS.items()}
    rows = [row for rows in chosen.values() for row in rows]
    if not rows:
        parser.error(f"nothing in --list matches {options.filter!r}")
    if options.list:
        print(*rows, sep="\n")
        return

    samples = measure([case for row in rows for case in row.cases], options.rounds)
    sections = {title: [Outcome.of(row, samples) for row in rows] for title, rows in chosen.items() if rows}
    for title, outcomes in sections.items():
        print(f"## {title}\n\n{report.table(outcomes)}\n")
    print(report.tally(sections))
    if options.write:
        report.rewrite_page(sections)
    if options.check and any(outcome.missed for outcomes in sections.values() for outcome in outcomes):
        sys.exit(1)
