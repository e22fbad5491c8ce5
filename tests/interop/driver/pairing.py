"""Which implementation calls which, and over what."""

from dataclasses import dataclass

from .peer import AVSC, JAVA, PYTHON, RUST, Peer
from .transport import DEFLATE, HTTP, HTTPS, MUTUAL_TLS, SASL, SOCKET, TCP, TLS, TLS_DEFLATE, Transport

TRANSPORTS = {
    JAVA: [HTTP, HTTPS, TCP, TLS, MUTUAL_TLS, DEFLATE, TLS_DEFLATE, SASL, SOCKET],
    PYTHON: [HTTP],
    AVSC: [HTTP, TCP],
}


@dataclass(frozen=True)
class Pairing:
    client: Peer
    server: Peer
    transport: Transport

    def __str__(self) -> str:
        return f"{self.client.name} -> {self.server.name}, {self.transport}"


PAIRINGS = [
    Pairing(client, server, transport)
    for peer, transports in TRANSPORTS.items()
    for transport in transports
    for client, server in [(peer, RUST), (RUST, peer)]
]
