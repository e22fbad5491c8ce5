"""Markdown tables, and their place in the manual."""

import os
import platform
import re
import subprocess
import tomllib
from pathlib import Path

from . import chart
from .processes import BENCHES, ROOT
from .results import Outcome, Timing

PAGE = ROOT / "docs/performance.md"
RIVAL_CRATES = (
    "apache-avro",
    "serde_avro_fast",
    "arrow-avro",
    "prost",
    "tonic",
    "tarpc",
    "volo-thrift",
    "hyper",
)


def figure(timing: Timing | None) -> str:
    if timing is None:
        return ""
    if timing.case.startswith(("small/", "blob/")):
        text = f"{1e9 / timing.median:,.0f}/s"
    else:
        scale, unit = next(
            unit for unit in [(1e6, "ms"), (1e3, "µs"), (1, "ns")] if timing.median >= unit[0] or unit[0] == 1
        )
        value = timing.median / scale
        text = f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f} {unit}"
    return f"{text} ({timing.spread:.0%})"


def cells(outcome: Outcome) -> list[str]:
    target = "" if outcome.row.target is None else f"{outcome.row.target:.2g}x"
    timings = [figure(outcome.ours), outcome.opponent, figure(outcome.other), figure(outcome.floor)]
    return [
        outcome.row.name,
        *timings,
        f"{outcome.ratio:.2f}x",
        target + (" **missed**" if outcome.missed else ""),
    ]


def table(outcomes: list[Outcome]) -> str:
    rows = [
        ["Case", "Ours", "Against", "Theirs", "Floor", "Ratio", "Target"],
        *map(cells, outcomes),
    ]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    padded = []
    for column in columns:
        width = max(map(len, column))
        is_text = column[0] in ("Case", "Against", "Target")
        header, *body = (cell.ljust(width) if is_text else cell.rjust(width) for cell in column)
        padded.append([header, "-" * (width - 1) + ("-" if is_text else ":"), *body])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*padded, strict=True))


def tally(sections: dict[str, list[Outcome]]) -> str:
    judged = [outcome for outcomes in sections.values() for outcome in outcomes if outcome.row.target is not None]
    return f"{sum(not outcome.missed for outcome in judged)} of {len(judged)} targets met."


def machine() -> str:
    model = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    rustc, java = (subprocess.check_output([tool, "--version"], text=True).split()[:2] for tool in ("rustc", "java"))
    locked = {
        crate["name"]: crate["version"] for crate in tomllib.loads((BENCHES / "Cargo.lock").read_text())["package"]
    }
    crates = ", ".join(f"{name} {locked[name]}" for name in RIVAL_CRATES)
    tools = ", ".join(" ".join(tool) for tool in (platform.libc_ver(), rustc, java))
    return f"{model}, {os.cpu_count()} cores, Linux on {platform.machine()}, {tools}.\n{crates}."


def rewrite_page(sections: dict[str, list[Outcome]]) -> None:
    """Replaces the text from each `<!-- NAME -->` to `<!-- end -->`, and redraws the chart."""
    parts = {title: table(outcomes) for title, outcomes in sections.items()}
    parts |= {"Tally": tally(sections), "Machine": machine()}
    marked = re.compile(r"<!-- (.+?) -->.*?<!-- end -->", re.DOTALL)
    PAGE.write_text(marked.sub(lambda m: f"<!-- {m[1]} -->\n\n{parts[m[1]]}\n\n<!-- end -->", PAGE.read_text()))
    PAGE.with_suffix(".svg").write_text(chart.draw(sections))
