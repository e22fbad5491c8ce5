"""The ways to connect, and the certificates that some of them need."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from .places import HOST, SCRATCH
from .process import finish


@dataclass(frozen=True)
class Transport:
    scheme: str
    deflate: Literal["inside-tls", "outside-tls"] | None = None
    client_certificate: bool = False

    def __str__(self) -> str:
        return self.scheme + "+deflate" * bool(self.deflate) + "+certificate" * self.client_certificate

    @property
    def is_http(self) -> bool:
        return self.scheme in {"http", "https"}

    @property
    def is_tls(self) -> bool:
        return self.scheme in {"tls", "https"}

    @property
    def is_readable(self) -> bool:
        """Whether a relay can read the messages."""
        return not (self.is_tls or self.deflate)

    def url(self, port: int) -> str:
        return f"{self.scheme}://{HOST}:{port}"

    def for_server(self) -> dict[str, Any]:
        return self._arguments(identity=True, authority=self.client_certificate)

    def for_client(self) -> dict[str, Any]:
        return self._arguments(identity=self.client_certificate, authority=True)

    def _arguments(self, *, identity: bool, authority: bool) -> dict[str, Any]:
        arguments: dict[str, Any] = {"scheme": self.scheme}
        if self.deflate:
            arguments["deflate"] = self.deflate
        if self.is_tls:
            names = ["certificate", "key", "keystore"] * identity + ["authority"] * authority
            arguments["tls"] = {name: certificates()[name] for name in names}
        return arguments


HTTP = Transport("http")
HTTPS = Transport("https")
TCP = Transport("tcp")
TLS = Transport("tls")
MUTUAL_TLS = Transport("tls", client_certificate=True)
DEFLATE = Transport("tcp", deflate="inside-tls")
TLS_DEFLATE = Transport("tls", deflate="inside-tls")
DEFLATED_TLS = Transport("tls", deflate="outside-tls")
SASL = Transport("avro")
SOCKET = Transport("socket")
YAQ = Transport("yaq")


@cache
def certificates() -> dict[str, Path]:
    """A new authority, and one certificate from it that serves both sides."""
    authority, authority_key = SCRATCH / "authority.pem", SCRATCH / "authority.key"
    certificate, key, keystore = SCRATCH / "peer.pem", SCRATCH / "peer.key", SCRATCH / "peer.p12"
    new = "openssl req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    finish([*new.split(), "-subj", "/CN=authority", "-out", authority, "-keyout", authority_key])
    finish(
        [
            *new.split(),
            *("-subj", "/CN=peer", "-out", certificate, "-keyout", key),
            *("-CA", authority, "-CAkey", authority_key),
            *("-addext", "basicConstraints=critical,CA:FALSE"),
            *("-addext", f"subjectAltName=IP:{HOST}"),
        ]
    )
    export = "openssl pkcs12 -export -passout pass:interop"
    finish([*export.split(), "-in", certificate, "-inkey", key, "-out", keystore])
    return {"authority": authority, "certificate": certificate, "key": key, "keystore": keystore}
