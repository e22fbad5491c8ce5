"""The peers: one long-lived process for each implementation.

A peer prints `{"ok": "ready"}`. It then answers each line `{"command": NAME, ...}` with
`{"ok": VALUE}` or `{"error": TEXT}`. Values of calls are in Avro's JSON encoding.

    serve     protocol, scheme, [deflate, tls, login, replies]   a new server's port
    received  port                       parameters of its one-way and canned calls
    connect   protocol, scheme, port, [deflate, tls, login]      a new client's number
    call      client, message, parameters    {result | declared | system | failed: ...}
    naps      client, ms                 the results of concurrent naps, as they came
    ping      client
    write     schema, datums, format, block, path
    read      schema, format, path       the datums
    resolve   writer, reader, datums     {datum | refused: ...} for each

A server is the shelf service, unless `replies` maps messages to canned results. It lasts as long
as its peer, so no port comes up twice: Java remembers servers by address.
"""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .places import CACHE, INTEROP
from .process import Command, Process, ProcessError
from .programs import program
from .transport import Transport

Fields = dict[str, Any]


class PeerError(Exception):
    """A peer could not carry out a command."""


class Peer:
    """Started on first use, and again after a crash or a hang."""

    def __init__(self, name: str, command: Command, env: dict[str, str] | None = None) -> None:
        self.name = name
        self._command = command
        self._env = env
        self._process: Process | None = None
        self._start_failure: Exception | None = None
        self._shared_ports: dict[tuple[Path, Transport], int] = {}

    def ask(self, command: str, **arguments: Any) -> Any:
        process = self._running()
        process.write_line(json.dumps({"command": command, **arguments}, default=str))
        answer = json.loads(process.read_line())
        if "error" in answer:
            raise PeerError(f"{self.name} {command}: {answer['error']}")
        return answer["ok"]

    def serve(self, protocol: Path, transport: Transport, **arguments: Any) -> int:
        """Starts a server that has seen no client."""
        return int(self.ask("serve", protocol=protocol, **transport.for_server(), **arguments))

    def shared_server(self, protocol: Path, transport: Transport) -> int:
        self._running()
        if (protocol, transport) not in self._shared_ports:
            self._shared_ports[protocol, transport] = self.serve(protocol, transport)
        return self._shared_ports[protocol, transport]

    def connect(self, protocol: Path, transport: Transport, port: int, **arguments: Any) -> "Client":
        arguments |= transport.for_client()
        return Client(self, self.ask("connect", protocol=protocol, port=port, **arguments))

    def _running(self) -> Process:
        if self._start_failure:
            raise PeerError(f"{self.name} cannot start: {self._start_failure}")
        if self._process and self._process.is_running():
            return self._process
        self._shared_ports.clear()
        try:
            self._process = Process(self.name, self._command, self._env)
            self._process.read_line()
        except (OSError, ProcessError) as error:
            self._start_failure = error
        return self._running()


@dataclass(frozen=True)
class Client:
    peer: Peer
    number: int

    def call(self, message: str, /, **parameters: Any) -> Fields:
        outcome: Fields = self.ask("call", message=message, parameters=parameters)
        return outcome

    def ask(self, command: str, **arguments: Any) -> Any:
        return self.peer.ask(command, client=self.number, **arguments)


def _java(name: str, project: str, main: str) -> Peer:
    classpath = f"{CACHE}/{project}-classes:{CACHE}/{project}-jars/*"
    # A short run gains nothing from the optimising compiler or a parallel collector.
    options = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    return Peer(name, ["java", *options, "-classpath", classpath, main])


def _python(name: str, script: str) -> Peer:
    return Peer(name, [sys.executable, INTEROP / "python" / script])


JAVA = _java("java", "avro", "AvroPeer")
FLUME = _java("flume", "flume", "FlumePeer")
PYTHON = _python("python", "avro_peer.py")
FASTAVRO = _python("fastavro", "fastavro_peer.py")
YAQC = _python("yaqc", "yaqc_peer.py")
AVSC = Peer("avsc", ["node", INTEROP / "node/peer.js"], {"NODE_PATH": str(CACHE / "node/node_modules")})
RUST = Peer("rust", [program("avro-interop")])
