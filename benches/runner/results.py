"""Samples, and the comparisons drawn from them."""

import statistics
from collections.abc import Iterable
from dataclasses import dataclass

# Nanoseconds an item, one sample a round, for each case. A case is named `work/shape/contender`.
Samples = dict[str, list[float]]


@dataclass(frozen=True)
class Timing:
    case: str
    median: float
    spread: float

    @staticmethod
    def of(case: str, samples: Samples) -> "Timing":
        low, median, high = statistics.quantiles(samples[case], method="inclusive")
        return Timing(case, median, (high - low) / median)


@dataclass(frozen=True)
class Row:
    """One of our cases, set against the fastest of some others."""

    ours: str
    others: tuple[str, ...]
    target: float | None = None
    floor: str | None = None

    def __str__(self) -> str:
        return f"{self.ours} against {', '.join(other.rpartition('/')[2] for other in self.others)}"

    @property
    def name(self) -> str:
        return self.ours.removesuffix("/ours")

    @property
    def cases(self) -> Iterable[str]:
        return filter(None, [self.ours, *self.others, self.floor])


@dataclass(frozen=True)
class Outcome:
    row: Row
    ours: Timing
    other: Timing
    floor: Timing | None

    @staticmethod
    def of(row: Row, samples: Samples) -> "Outcome":
        other = min((Timing.of(case, samples) for case in row.others), key=lambda timing: timing.median)
        return Outcome(
            row,
            Timing.of(row.ours, samples),
            other,
            Timing.of(row.floor, samples) if row.floor else None,
        )

    @property
    def ratio(self) -> float:
        return self.other.median / self.ours.median

    @property
    def missed(self) -> bool:
        return self.row.target is not None and self.ratio < self.row.target

    @property
    def opponent(self) -> str:
        """The other case's name, less the parts that it shares with ours."""
        parts = zip(self.other.case.split("/"), self.ours.case.split("/"), strict=True)
        return "/".join(theirs for theirs, ours in parts if theirs != ours)
