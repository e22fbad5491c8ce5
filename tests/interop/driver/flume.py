"""Flume's SDK and AvroSource, against the library and against the Flume examples."""

import random
from collections.abc import Iterator
from functools import partial

import fastavro

from .check import Check, expect
from .peer import FLUME, RUST, Fields
from .places import HOST, PROTOCOLS, SCRATCH, free_port
from .process import Process, finish
from .programs import program
from .transport import DEFLATE, DEFLATED_TLS, TCP, TLS, Transport

PROTOCOL = PROTOCOLS / "flume.avdl"

# More than two of the SDK's batches, with bodies that are not text.
EVENTS: list[Fields] = [
    {
        "headers": {"number": str(number), "größe": "✓"},
        "body": random.Random(number).randbytes(number).decode("latin-1"),
    }
    for number in range(250)
]


def checks() -> Iterator[Check]:
    for transport in [TCP, DEFLATE, TLS, DEFLATED_TLS]:
        yield Check("sdk -> rust", str(transport), partial(sdk_to_rust, transport))
        yield Check("rust -> source", str(transport), partial(rust_to_source, transport))
    yield Check("sdk -> collector example", "tcp", sdk_to_collector)
    yield Check("sender example -> source", "tcp", sender_to_source)


def start_source(transport: Transport) -> int:
    return int(FLUME.ask("serve", port=free_port(), **transport.for_server()))


def sdk_to_rust(transport: Transport) -> None:
    port = RUST.serve(PROTOCOL, transport, replies={"append": "OK", "appendBatch": "OK"})
    FLUME.ask("send", port=port, events=EVENTS, **transport.for_client())
    single, *batches = RUST.ask("received", port=port)
    expect([single["event"], *(event for batch in batches for event in batch["events"])], EVENTS)


def rust_to_source(transport: Transport) -> None:
    port = start_source(transport)
    client = RUST.connect(PROTOCOL, transport, port)
    expect(client.call("append", event=EVENTS[0]), {"result": "OK"})
    expect(client.call("appendBatch", events=EVENTS[1:]), {"result": "OK"})
    expect(FLUME.ask("take", port=port), EVENTS)


def sdk_to_collector() -> None:
    """The collector is killed, not stopped: what it acknowledged must already be in the file."""
    path = SCRATCH / "collected.avro"
    collector = Process("collector", [program("flume_collector"), f"{HOST}:0", path])
    FLUME.ask("send", port=collector.read_port(), events=EVENTS)
    collector.stop()
    with path.open("rb") as file:
        written = list(fastavro.reader(file))
    expect(written, [event | {"body": event["body"].encode("latin-1")} for event in EVENTS])


def sender_to_source() -> None:
    port = start_source(TCP)
    lines = [f"line {number}" for number in range(250)]
    finish([program("flume_sender"), TCP.url(port)], stdin="\n".join(lines))
    expect([event["body"] for event in FLUME.ask("take", port=port)], lines)
