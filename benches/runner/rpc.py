"""Times echo calls on loopback. A case is `small|blob/CONNECTIONSxIN_FLIGHT/CONTENDER`."""

import statistics
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

from . import peers
from .processes import BENCHES, Worker, program, progress, start
from .results import Samples

ROUNDS = 7
WARM_UP_MS = 100
WINDOW_MS = 400
JVM_WARM_UP_MS = 20_000
RIVALS = ("tonic", "tarpc", "volo", "hyper", "floor")
PROTOCOL = str(BENCHES / "rpc/echo.avpr")
# The cores of the server and of the client, by the end of a cell's name.
CORES = {"": ("0", "1"), "server-on-2": ("0,1", "1"), "both-on-2": ("0,1", "0,1")}


@dataclass(frozen=True)
class Contender:
    serve: list[str]
    load: list[str]
    warm_up_ms: int = WARM_UP_MS

    @staticmethod
    def named(name: str) -> "Contender":
        if name == "netty":
            return Contender(
                peers.java("Echo", PROTOCOL, "netty"),
                peers.java("NettyLoad", PROTOCOL),
                JVM_WARM_UP_MS,
            )
        if name == "jetty":
            # Our client is faster than Java's, so Jetty is not held back.
            return Contender(
                peers.java("Echo", PROTOCOL, "jetty"),
                [program("rpc-ours"), "load", "http"],
                JVM_WARM_UP_MS,
            )
        path = program("rpc-rivals" if name.startswith(RIVALS) else "rpc-ours")
        return Contender([path, "serve", name], [path, "load", name])


def prepare(cases: list[str]) -> Callable[[int | None], Samples]:
    cells: dict[str, dict[str, Contender]] = {}
    for case in cases:
        payload, cell, name = case.split("/")
        # Cells that differ only in their cores are compared, so they take turns too.
        group = cells.setdefault(f"{payload.removesuffix('-p99')}/{cell.partition('-')[0]}", {})
        group[case.replace("-p99", "")] = Contender.named(name)
    return lambda rounds: {k: v for cell in cells.values() for k, v in measure(cell, rounds or ROUNDS).items()}


def connect(stack: ExitStack, case: str, contender: Contender) -> tuple[Worker, Worker]:
    payload, cell, _ = case.split("/")
    load, _, cores = cell.partition("-")
    server_cores, client_cores = CORES[cores]
    server = stack.enter_context(start(server_cores, contender.serve))
    client = stack.enter_context(start(client_cores, [*contender.load, server.read(), *load.split("x"), payload]))
    client.ask(f"{contender.warm_up_ms} {WARM_UP_MS}")
    return server, client


def window(server: Worker, client: Worker) -> list[float]:
    """Calls a second, then in microseconds: p50, p99, and each side's CPU time a call."""
    before = {worker: worker.cpu_seconds() for worker in (server, client)}
    rate, p50, p99, calls = map(float, client.ask(f"{WARM_UP_MS} {WINDOW_MS}").split())
    return [
        rate,
        p50,
        p99,
        *((worker.cpu_seconds() - spent) / calls * 1e6 for worker, spent in before.items()),
    ]


def measure(contenders: dict[str, Contender], rounds: int) -> Samples:
    with ExitStack() as stack:
        # The longest warm-up goes first, so that no connection idles through it.
        order = sorted(contenders, key=lambda case: -contenders[case].warm_up_ms)
        pairs = {case: connect(stack, case, contenders[case]) for case in order}
        turns = [{case: window(*pair) for case, pair in pairs.items()} for _ in range(rounds)]
    samples: Samples = {}
    for case in contenders:
        columns = list(zip(*(turn[case] for turn in turns), strict=True))
        rate, p50, p99, server, client = map(statistics.median, columns)
        latency = f"p50 {p50:7.1f}  p99 {p99:7.1f}"
        cpu = f"server CPU {server:7.2f}  client CPU {client:7.2f}"
        progress(f"{case:34} {rate:9,.0f} calls/s  µs: {latency}  {cpu}")
        samples[case] = [1e9 / rate for rate in columns[0]]
        samples[case.replace("/", "-p99/", 1)] = [p99 * 1e3 for p99 in columns[2]]
    return samples
