"""avroctl on the foreign servers, and the foreign clients on `avroctl mock`."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from . import yaq
from .check import Check, eventually, expect
from .pairing import PAIRINGS, Pairing
from .peer import PYTHON, RUST, Fields
from .places import HOST, SCRATCH
from .process import Process, finish
from .programs import program
from .shelf import NEW, OLD
from .transport import YAQ

DECLARED_ERROR, SYSTEM_ERROR = 3, 4


def checks() -> Iterator[Check]:
    for pair in PAIRINGS:
        row = str(pair).replace(RUST.name, "avroctl")
        if pair.client is RUST:
            for command in [describe, call, ping]:
                yield Check(row, command.__name__, partial(command, pair))
        else:
            yield Check(row, "mock", partial(mock, pair))
    yield Check("avroctl -> yaqd, yaq", "describe", describe_daemon)
    yield Check("avroctl -> yaqd, yaq", "call", call_daemon)
    yield Check("avroctl -> yaqd, yaq", "ping", ping_daemon)
    yield Check("yaqc -> avroctl, yaq", "mock", mock_daemon)


def avroctl(*arguments: str | Path, status: int = 0) -> str:
    return finish([program("avroctl"), *arguments], status=status)


def tls_options(arguments: Fields, authority_option: str) -> list[str]:
    options = {"authority": authority_option, "certificate": "--cert", "key": "--key"}
    files = arguments.get("tls", {})
    return [f"{option}={files[role]}" for role, option in options.items() if role in files]


def on_server(pair: Pairing, command: str, *arguments: str | Path, status: int = 0) -> str:
    url = pair.transport.url(pair.server.shared_server(OLD, pair.transport))
    options = tls_options(pair.transport.for_client(), "--ca")
    options += ["--deflate"] if pair.transport.deflate else []
    return avroctl(command, url, *arguments, *options, status=status)


def expect_pong(output: str, name: str) -> None:
    if not re.fullmatch(rf"protocol {name}, hash [0-9a-f]{{32}}, time [\d.]+ ms\n", output):
        raise AssertionError(f"expected {name}, its hash and a time, got {output!r}")


def describe(pair: Pairing) -> None:
    """The JSON has the server's messages, and the IDL is good enough to call with."""
    described, served = (json.loads(on_server(pair, "describe", "--json")), json.loads(OLD.read_bytes()))
    for name, message in served["messages"].items():
        expect(described["messages"][name]["request"], message["request"], name)
    idl = SCRATCH / "described.avdl"
    idl.write_text(on_server(pair, "describe"), encoding="utf-8")
    item = on_server(pair, "call", "get", '{"key": "pen"}', "--protocol", idl)
    expect(json.loads(item), {"name": "pen", "qty": 3})


def call(pair: Pairing) -> None:
    run = partial(on_server, pair, "call")
    expect(run("add", '{"a": 2, "b": 3}'), "5\n")
    expect(run("clear"), "null\n")
    expect(run("log", '{"line": "hello"}'), "null\n")
    item = run("get", '{"key": "pen"}', "--protocol", NEW)
    expect(json.loads(item), {"name": "pen", "qty": 3, "note": ""})
    run("get", '{"key": "boom"}', status=SYSTEM_ERROR)
    if pair.server is PYTHON:
        run("get", '{"key": "nope"}', status=SYSTEM_ERROR)
    else:
        error = run("get", '{"key": "nope"}', status=DECLARED_ERROR)
        expect(json.loads(error), {"test.wire.Missing": {"key": "nope"}})


def ping(pair: Pairing) -> None:
    expect_pong(on_server(pair, "ping"), "test.wire.Shelf")


def start_mock(protocol: Path, replies: Fields, *options: str) -> Process:
    path = SCRATCH / "replies.json"
    path.write_text(json.dumps(replies))
    command = ["mock", str(protocol), f"--listen={HOST}:0", f"--replies={path}", *options]
    return Process("mock", [program("avroctl"), *command])


def expect_logged(process: Process, message: str, parameters: Fields) -> Any:
    """Returns the reply that the mock says it gave."""
    line = json.loads(process.read_line())
    expect((line["message"], line["parameters"]), (message, parameters))
    return line["reply"]


def mock(pair: Pairing) -> None:
    replies = {"add": 42, "get": {"$error": {"test.wire.Missing": {"key": "given"}}}}
    process = start_mock(OLD, replies, *tls_options(pair.transport.for_server(), "--client-ca"))
    client = pair.client.connect(NEW, pair.transport, process.read_port())
    expect(client.call("add", a=2, b=3, c=4), {"result": 42})
    expect_logged(process, "add", {"a": 2, "b": 3})
    expect(client.call("get", key="pen"), {"declared": {"key": "given"}})
    expect_logged(process, "get", {"key": "pen"})
    client.call("log", line="hello")
    expect_logged(process, "log", {"line": "hello"})
    made_up = client.call("echo", data="ping")
    expect(made_up, {"result": expect_logged(process, "echo", {"data": "ping"})})


def on_daemon(kind: str, command: str, *arguments: str | Path, status: int = 0) -> str:
    return avroctl(command, YAQ.url(yaq.daemon(kind)), *arguments, status=status)


def describe_daemon() -> None:
    for kind in yaq.SETTINGS:
        served = json.loads(yaq.protocol(kind).read_bytes())
        idl = SCRATCH / "described.avdl"
        idl.write_text(on_daemon(kind, "describe"), encoding="utf-8")
        for text in [on_daemon(kind, "describe", "--json"), avroctl("idl", idl)]:
            described = json.loads(text)
            expect(described["messages"].keys(), served["messages"].keys(), kind)
            expect(described["traits"], served["traits"], kind)


def call_daemon() -> None:
    expect(on_daemon(yaq.MOTOR, "call", "set_position", '{"position": 1.5}'), "null\n")
    eventually(partial(on_daemon, yaq.MOTOR, "call", "get_position"), "1.5\n")
    expect(on_daemon(yaq.MOTOR, "call", "get_units", "--plain"), '"mm"\n')
    unknown = '{"identifier": "blue"}'
    on_daemon(yaq.SELECTOR, "call", "set_identifier", unknown, status=SYSTEM_ERROR)


def ping_daemon() -> None:
    expect_pong(on_daemon(yaq.MOTOR, "ping"), yaq.MOTOR)


def mock_daemon() -> None:
    process = start_mock(yaq.protocol(yaq.MOTOR), {"get_position": 2.5})
    motor = yaq.yaqc(process.read_port())
    expect_logged(process, "id", {})
    expect(motor.call("get_position"), {"result": 2.5})
    expect_logged(process, "get_position", {})
    made_up = motor.call("set_relative", distance=0.5)
    expect(made_up, {"result": expect_logged(process, "set_relative", {"distance": 0.5})})
