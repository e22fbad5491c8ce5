"""Runs the checks whose names hold the filter, and prints a table for each suite."""

import argparse
import shutil
import sys

from . import apache, avroctl, evolution, flume, formats, shelf, yaq
from .check import Check
from .places import SCRATCH

SUITES = {
    "shelf": shelf.checks,
    "shelf example": shelf.example_checks,
    "apache": apache.checks,
    "flume": flume.checks,
    "yaq": yaq.checks,
    "avroctl": avroctl.checks,
    "formats": formats.checks,
    "evolution": evolution.checks,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/interop/run", description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help='part of a name, such as "shelf: java -> rust, tcp"')
    wanted = parser.parse_args().filter
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir(parents=True)

    passed, failures = 0, []
    for suite, checks in SUITES.items():
        cells: dict[Check, str] = {}
        for check in checks():
            name = f"{suite}: {check.row}: {check.column}"
            if wanted not in name:
                continue
            try:
                cells[check] = check.run() or "ok"
                passed += 1
            except Exception as error:  # noqa: BLE001 (whatever goes wrong fails this check alone)
                cells[check] = "FAILED"
                failures.append(f"{name}: {type(error).__name__}: {error}")
        if cells:
            print(table(suite, cells), end="\n\n", flush=True)

    for failure in failures:
        print(f"FAILED {failure}")
    if not passed and not failures:
        print(f"no check's name holds {wanted!r}")
    print(f"{passed} passed, {len(failures)} failed")
    return 0 if passed and not failures else 1


def table(suite: str, cells: dict[Check, str]) -> str:
    columns = list(dict.fromkeys(check.column for check in cells))
    rows: dict[str, dict[str, str]] = {suite.upper(): {column: column for column in columns}}
    for check, cell in cells.items():
        rows.setdefault(check.row, {})[check.column] = cell
    lines = [[name, *(row.get(column, "-") for column in columns)] for name, row in rows.items()]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


if __name__ == "__main__":
    sys.exit(main())
