"""The recorded calls of Apache Avro's own test data, read in place from $AVRO_TEST_DATA."""

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import fastavro

from .check import Check, expect
from .pairing import PAIRINGS, Pairing


def checks() -> Iterator[Check]:
    for pair in PAIRINGS:
        yield Check(str(pair), "calls", partial(recorded_calls, pair))


def recorded_calls(pair: Pairing) -> None:
    data = Path(os.environ["AVRO_TEST_DATA"]).resolve()
    protocol = data / "schemas/simple.avpr"
    cases = sorted(data.glob("rpc/*/*"))
    if not cases:
        raise FileNotFoundError(f"no calls in {data}/rpc; set AVRO_TEST_DATA")
    for case in cases:
        message = case.parent.name
        request, response = datum(case / "request.avro"), datum(case / "response.avro")
        port = pair.server.serve(protocol, pair.transport, replies={message: response})
        client = pair.client.connect(protocol, pair.transport, port)
        expect(client.call(message, **request), {"result": response}, message)
        expect(pair.server.ask("received", port=port), [request], message)


def datum(container: Path) -> Any:
    with container.open("rb") as file:
        (value,) = fastavro.reader(file)
    return json.loads(json.dumps(value, default=lambda data: data.decode("latin-1")))
