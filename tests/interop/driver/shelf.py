"""The shelf service of protocols/shelf: every scenario, for every pairing."""

import json
import random
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

from .check import Check, eventually, expect, expect_error, expect_refusal
from .pairing import PAIRINGS, Pairing
from .peer import AVSC, JAVA, PYTHON, RUST, Client
from .places import HOST, PROTOCOLS, SCRATCH
from .process import Process
from .programs import program
from .tap import Tap
from .transport import SASL, TCP

OLD = PROTOCOLS / "shelf/v1.avpr"
NEW = PROTOCOLS / "shelf/v2.avpr"


def checks() -> Iterator[Check]:
    for pair in PAIRINGS:
        scenarios: dict[str, Callable[[Pairing], str | None]] = {
            "calls": calls,
            "declared": declared_errors,
            "system": system_error,
            "one-way": one_way,
            "1MiB": large_payload,
            "ping": ping,
            "old-client": old_client,
            "new-client": new_client,
            "new-error": error_that_the_client_lacks,
        }
        if pair.transport.is_readable:
            scenarios |= {"handshakes": handshakes, "forgotten": forgotten_client}
        if pair.transport.scheme in {"tcp", "tls"}:
            scenarios |= {"overtaking": overtaking}
        if (pair.client, pair.transport) == (JAVA, SASL):
            scenarios |= {"password": password}
        for name, scenario in scenarios.items():
            yield Check(str(pair), name, partial(scenario, pair))


def example_checks() -> Iterator[Check]:
    for pair in PAIRINGS:
        if pair.server is RUST and not pair.transport.is_tls:
            yield Check(str(pair), "one port", partial(call_example, pair))


@cache
def example_port() -> int:
    return Process("shelf", [program("shelf"), f"{HOST}:0"]).read_port()


def call_example(pair: Pairing) -> None:
    client = pair.client.connect(NEW, pair.transport, example_port())
    expect(client.call("add", a=2, b=3, c=4), {"result": 9})
    expect_declared(pair, client, "locked", {"owner": 7})
    # The text of an unexpected error is for the log alone.
    expect_error(client.call("get", key="boom"), "system", "internal")


def connect(pair: Pairing, client: Path = NEW, server: Path = NEW) -> Client:
    port = pair.server.shared_server(server, pair.transport)
    return pair.client.connect(client, pair.transport, port)


def expect_in_step(client: Client) -> None:
    """A stray or missing reply would show in the next call."""
    expect(client.call("echo", data="next"), {"result": "next"})


def expect_declared(pair: Pairing, client: Client, key: str, error: dict[str, object]) -> None:
    # Python's server sends every error as text.
    outcome = {"system": str(error)} if pair.server is PYTHON else {"declared": error}
    expect(client.call("get", key=key), outcome)


def calls(pair: Pairing) -> None:
    client = connect(pair)
    expect(client.call("add", a=2, b=-300, c=70000), {"result": 69702})
    expect(client.call("get", key="Größe 😀"), {"result": {"name": "Größe 😀", "qty": 3, "note": ""}})
    expect(client.call("echo", data=""), {"result": ""})
    expect(client.call("clear"), {"result": None})
    expect_in_step(client)


def declared_errors(pair: Pairing) -> str | None:
    client = connect(pair)
    expect_declared(pair, client, "nope", {"key": "nope"})
    expect_declared(pair, client, "locked", {"owner": 7})
    expect_in_step(client)
    return "as text" if pair.server is PYTHON else None


def system_error(pair: Pairing) -> None:
    client = connect(pair)
    expect_error(client.call("get", key="boom"), "system", "boom")
    expect_in_step(client)


def one_way(pair: Pairing) -> None:
    """The first may carry the handshake and so get a reply; the second must get none."""
    port = pair.server.serve(NEW, pair.transport)
    client = pair.client.connect(NEW, pair.transport, port)
    sent = []
    for line in ["first", "second"]:
        expect(client.call("log", line=line), {"result": None})
        sent.append({"line": line})
        eventually(lambda: pair.server.ask("received", port=port), sent)
        expect_in_step(client)


def large_payload(pair: Pairing) -> None:
    data = random.Random(1).randbytes(1 << 20).decode("latin-1")
    expect(connect(pair).call("echo", data=data), {"result": data})


def ping(pair: Pairing) -> None:
    # Java would not ping an address that it knows.
    tap = Tap(pair.transport, pair.server.shared_server(NEW, pair.transport))
    client = pair.client.connect(NEW, pair.transport, tap.port)
    client.ask("ping")
    if pair.transport.is_readable:
        expect(bool(tap.matches()), True, "a reply on the wire:")
    expect_in_step(client)


def old_client(pair: Pairing) -> None:
    # avsc needs the client to know all of the server's errors: see error_that_the_client_lacks.
    client = connect(
        pair,
        with_errors_of(OLD, NEW) if pair.client is AVSC else OLD,
        with_errors_of(NEW, OLD) if pair.server is AVSC else NEW,
    )
    expect(client.call("add", a=2, b=3), {"result": 105})
    expect(client.call("get", key="pen"), {"result": {"name": "pen", "qty": 3}})
    expect_declared(pair, client, "nope", {"key": "nope"})


def new_client(pair: Pairing) -> None:
    client = connect(pair, NEW, OLD)
    expect(client.call("add", a=2, b=3, c=4), {"result": 5})
    expect(client.call("get", key="pen"), {"result": {"name": "pen", "qty": 3, "note": ""}})
    expect_declared(pair, client, "nope", {"key": "nope"})


def error_that_the_client_lacks(pair: Pairing) -> str | None:
    if AVSC in {pair.client, pair.server}:
        reason = "incompatible protocol" if pair.client is AVSC else "refuses this client's protocol"
        expect_refusal(partial(connect, pair, OLD, NEW), reason)
        return "refused"
    client = connect(pair, OLD, NEW)
    if pair.server is PYTHON:
        expect_declared(pair, client, "locked", {"owner": 7})
    else:
        expect_error(client.call("get", key="locked"), "failed", "Locked")
    expect_in_step(client)
    return None


def handshakes(pair: Pairing) -> None:
    """A stranger gets NONE and then BOTH. Its twin, who guesses the server wrongly, gets CLIENT."""
    port = pair.server.serve(OLD, pair.transport)
    for opening in [["NONE", "BOTH"], ["CLIENT"]]:
        tap = Tap(pair.transport, port)
        expect_opening(tap, pair.client.connect(NEW, pair.transport, tap.port), opening)


def forgotten_client(pair: Pairing) -> None:
    tap = Tap(pair.transport, pair.server.serve(OLD, pair.transport))
    client = pair.client.connect(NEW, pair.transport, tap.port)
    expect_opening(tap, client, ["NONE", "BOTH"])
    tap.replace_server(pair.server.serve(OLD, pair.transport))
    if not pair.transport.is_http:
        if pair.client is RUST or (pair.client, pair.transport) == (JAVA, TCP):
            tap.wait_until_clients_hang_up()
            # Netty closes its socket just before it tells Avro.
            time.sleep(0.3)
        else:
            # These clients do not reconnect by themselves.
            client = pair.client.connect(NEW, pair.transport, tap.port)
    expect_opening(tap, client, ["NONE", "BOTH"])


def expect_opening(tap: Tap, client: Client, opening: list[str]) -> None:
    """Over HTTP every later request has a handshake too, which must match at once."""
    for _ in range(2):
        expect(client.call("add", a=2, b=3, c=4), {"result": 5})
    matches = tap.matches()
    later = max(1, len(matches) - len(opening)) if tap.transport.is_http else 0
    expect(matches, opening + ["BOTH"] * later)


def overtaking(pair: Pairing) -> None:
    client = connect(pair)
    expect_in_step(client)
    expect(client.ask("naps", ms=[500, 0]), [0, 500])


def password(pair: Pairing) -> None:
    """The JDK has a client for PLAIN, but no server."""
    port = pair.server.serve(NEW, SASL, login={"user": "ada", "password": "right"})

    def log_in(password: str) -> None:
        login = {"user": "ada", "password": password}
        expect_in_step(pair.client.connect(NEW, SASL, port, login=login))

    expect_refusal(partial(log_in, "wrong"), "Fail")
    log_in("right")


def with_errors_of(version: Path, other: Path) -> Path:
    """One version of the protocol, but with the declared errors of another."""
    protocol, donor = (json.loads(path.read_bytes()) for path in [version, other])
    protocol["types"] = [named for named in protocol["types"] if named["type"] != "error"]
    protocol["types"] += [named for named in donor["types"] if named["type"] == "error"]
    protocol["messages"]["get"] = donor["messages"]["get"]
    path = SCRATCH / f"{version.stem}-with-errors-of-{other.name}"
    path.write_text(json.dumps(protocol))
    return path
