"""Times codec cases, in two programs that take turns on one core."""

from collections.abc import Callable
from contextlib import ExitStack

from .processes import program, progress, start
from .results import Samples

ROUNDS = 11
OUR_ROUTES = ("ours", "serde", "borrowed")


def prepare(cases: list[str]) -> Callable[[int | None], Samples]:
    programs = {case: program("codec-ours" if case.endswith(OUR_ROUTES) else "codec-rivals") for case in cases}
    return lambda rounds: measure(programs, rounds or ROUNDS)


def measure(programs: dict[str, str], rounds: int) -> Samples:
    samples: Samples = {}
    # Fresh processes keep one shape's heap from slowing the next. Sizes x1 and x10 go together.
    groups: dict[str, list[str]] = {}
    for case in programs:
        groups.setdefault(case.split("/")[1].replace("x10", "x1"), []).append(case)
    for group, cases in groups.items():
        progress(f"codec: {group}")
        shapes = {case.split("/")[1] for case in cases}
        with ExitStack() as stack:
            workers = {path: stack.enter_context(start("1", [path, *shapes])) for path in {programs[c] for c in cases}}
            for worker in workers.values():
                while worker.read():
                    pass
            for _ in range(rounds):
                for case in cases:
                    samples.setdefault(case, []).append(float(workers[programs[case]].ask(case)))
    return samples
