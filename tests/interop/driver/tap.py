"""A relay that reads handshakes off the wire, so that neither side's word is taken for them."""

import contextlib
import io
import re
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from .places import HOST
from .process import TIMEOUT_SECONDS
from .transport import Transport

MATCHES = {0: "BOTH", 2: "CLIENT", 4: "NONE"}
SASL_COMPLETE = b"\x03\0\0\0\0"


@dataclass
class _Link:
    client: socket.socket
    server: socket.socket | None = None
    closed: threading.Event = field(default_factory=threading.Event)


class Tap:
    def __init__(self, transport: Transport, server_port: int) -> None:
        self.transport = transport
        self._server_port = server_port
        self._links: list[_Link] = []
        self._recordings: list[bytearray] = []
        self._listener = socket.create_server((HOST, 0))
        self.port: int = self._listener.getsockname()[1]
        _spawn(self._accept)

    def matches(self) -> list[str]:
        """What the present server has answered to handshakes."""
        matches = []
        for recording in self._recordings:
            for first_byte in _first_bytes(self.transport, bytes(recording)):
                matches.append(MATCHES[first_byte])
                if matches[-1] != "NONE" and not self.transport.is_http:
                    break
        return matches

    def replace_server(self, port: int) -> None:
        """Acts as a load balancer: HTTP connections stay open, and others are closed."""
        self._server_port = port
        self._recordings = []
        for link in self._links:
            link.server = None
            if not self.transport.is_http:
                _end(link.client)

    def wait_until_clients_hang_up(self) -> None:
        if not all(link.closed.wait(TIMEOUT_SECONDS) for link in self._links):
            raise TimeoutError("the client holds on to a connection that the server closed")

    def _accept(self) -> None:
        while True:
            self._links.append(link := _Link(self._listener.accept()[0]))
            _spawn(self._relay_requests, link)

    def _relay_requests(self, link: _Link) -> None:
        with contextlib.suppress(OSError):
            while data := link.client.recv(65536):
                if link.server is None:
                    link.server = socket.create_connection((HOST, self._server_port))
                    self._recordings.append(recording := bytearray())
                    _spawn(_relay_replies, link, link.server, recording)
                link.server.sendall(data)
        if link.server:
            _end(link.server)
        link.closed.set()


def _relay_replies(link: _Link, server: socket.socket, recording: bytearray) -> None:
    with contextlib.suppress(OSError):
        while data := server.recv(65536):
            recording += data
            link.client.sendall(data)
    if link.server is server:
        _end(link.client)


def _end(connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_WR)


def _spawn(function: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _first_bytes(transport: Transport, replies: bytes) -> Iterator[int]:
    """The first byte of each message, which in a handshake is its match."""
    if transport.is_http:
        for head, body in re.findall(rb"(?s)HTTP/1\.. 200 (.*?)\r\n\r\n((?:(?!HTTP/1).)*)", replies):
            yield (_unchunk(body) if b"chunked" in head else body)[4]
        return
    stream = io.BytesIO(replies.removeprefix(SASL_COMPLETE))

    def buffer() -> bytes:
        return stream.read(*struct.unpack(">I", stream.read(4)))

    while stream.tell() < len(stream.getvalue()):
        if transport.scheme == "tcp":
            _, count = struct.unpack(">II", stream.read(8))
            yield b"".join(buffer() for _ in range(count))[0]
        else:
            yield b"".join(iter(buffer, b""))[0]


def _unchunk(body: bytes) -> bytes:
    stream, data = io.BytesIO(body), b""
    while size := int(stream.readline() or b"0", 16):
        data += stream.read(size + 2)[:size]
    return data
