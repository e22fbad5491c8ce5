"""A check, and the assertions that checks make."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .peer import PeerError


@dataclass(frozen=True)
class Check:
    """One cell of a table. `run` raises to fail, and may return a word to show for "ok"."""

    row: str
    column: str
    run: Callable[[], str | None]


def expect(actual: Any, expected: Any, what: str = "") -> None:
    if actual != expected:
        raise AssertionError(f"{what} expected {expected!r:.500}, got {actual!r:.500}".lstrip())


def expect_error(outcome: dict[str, Any], kind: str, text: str) -> None:
    if text not in outcome.get(kind, ""):
        raise AssertionError(f"expected a {kind} outcome with {text!r}, got {outcome!r:.500}")


def expect_refusal(action: Callable[[], Any], text: str) -> None:
    """For what a peer is known not to do."""
    try:
        outcome = action()
    except PeerError as refusal:
        outcome = refusal
    if text not in str(outcome):
        raise AssertionError(f"expected a refusal with {text!r}, got {outcome!r:.500}")


def eventually(observe: Callable[[], Any], expected: Any) -> None:
    deadline = time.monotonic() + 20
    while observe() != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    expect(observe(), expected)
