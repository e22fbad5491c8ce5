"""A bar chart of the ratios, on a logarithmic scale."""

import math
from collections.abc import Iterator
from html import escape

from .results import Outcome

SECTIONS = ("Records", "Container files", "RPC", "Command line")
TICKS = (0.5, 1, 2, 4, 8, 16, 32)
WIDTH, LEFT, RIGHT, TOP, LINE = 860, 400, 800, 62, 17
MET, MISSED, INK, GRID = "#2b7bba", "#d9822b", "#24292f", "#d8dee4"


def x_of(ratio: float) -> float:
    low, high = TICKS[0], TICKS[-1]
    return round(LEFT + (RIGHT - LEFT) * math.log(min(max(ratio, low), high) / low, high / low), 1)


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y}"{style}>{escape(content)}</text>'


def bar(outcome: Outcome, y: int) -> Iterator[str]:
    start, end = sorted([x_of(1), x_of(outcome.ratio)])
    target = x_of(outcome.row.target or 1)
    colour = MISSED if outcome.missed else MET
    yield text(24, y, outcome.row.name)
    yield text(250, y, outcome.opponent)
    yield f'<rect x="{start}" y="{y - 10}" width="{end - start:.1f}" height="12" fill="{colour}"/>'
    yield f'<path d="M{target} {y - 12}v16" stroke="{INK}" stroke-width="2"/>'
    yield text(max(end, target) + 6, y, f"{outcome.ratio:.2f}x")


def draw(sections: dict[str, list[Outcome]]) -> str:
    body, y = [], TOP
    for title in SECTIONS:
        y += LINE // 2
        body.append(text(12, y, title, ' font-weight="bold"'))
        for outcome in sections[title]:
            if outcome.row.target is not None:
                y += LINE
                body.extend(bar(outcome, y))
        y += LINE
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}">',
            f'<rect width="{WIDTH}" height="{y}" fill="white"/>',
            f'<g fill="{INK}" font-family="sans-serif" font-size="12">',
            text(
                12,
                22,
                "Our speed over theirs. A stroke marks the target; orange bars miss it.",
            ),
            *(f'<path d="M{x_of(tick)} {TOP - 8}V{y - 8}" stroke="{GRID}"/>' for tick in TICKS),
            *(text(x_of(tick), TOP - 14, f"{tick}x", ' text-anchor="middle"') for tick in TICKS),
            *body,
            "</g></svg>\n",
        ]
    )
