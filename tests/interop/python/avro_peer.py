"""Apache Avro for Python, as an HTTP client and server."""

import io
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import avro.errors
import avro.io
import avro.ipc
import avro.protocol
from commands import HOST, obey

Fields = dict[str, Any]


class Shelf(avro.ipc.Responder):
    """The shelf service, or whatever the given replies answer."""

    def __init__(self, protocol: str, replies: Fields) -> None:
        avro.ipc.Responder.__init__(self, load(protocol))
        self.replies = replies
        self.received: list[Fields] = []

    def invoke(self, local_message: Any, request: Fields) -> Any:
        match local_message.name:
            case name if name in self.replies or name == "log":
                self.received.append(request)
                return from_json(local_message.response, self.replies.get(name))
            case "add":
                return sum(request.values())
            case "get":
                return from_json(local_message.response, item(request["key"]))
            case "echo":
                return request["data"]
            case "nap":
                time.sleep(request["ms"] / 1000)
                return request["ms"]
        return None


shelves: dict[int, Shelf] = {}
clients: list[avro.ipc.Requestor] = []


def item(key: str) -> Fields:
    match key:
        case "nope":
            raise avro.errors.AvroRemoteException({"key": key})
        case "locked":
            raise avro.errors.AvroRemoteException({"owner": 7})
        case "boom":
            raise RuntimeError(key)
    return {"name": key, "qty": 3, "note": ""}


def load(protocol: str) -> avro.protocol.Protocol:
    return avro.protocol.parse(Path(protocol).read_text(encoding="utf-8"))


def from_json(schema: Any, json: Any) -> Any:
    """The library has no JSON decoder; this one covers the types that the calls use."""
    match schema.type:
        case "bytes" | "fixed":
            return json.encode("latin-1")
        case "record" | "request":
            return {field.name: from_json(field.type, json[field.name]) for field in schema.fields}
    return json


def serve(protocol: str, scheme: str, replies: Fields | None = None) -> int:
    """Serves as the library's own tool does: HTTP/1.0, the body ended by closing."""
    assert scheme == "http"
    shelf = Shelf(protocol, replies or {})

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            reply = shelf.respond(avro.ipc.FramedReader(self.rfile).read_framed_message())
            self.send_response(200)
            self.send_header("Content-Type", "avro/binary")
            self.end_headers()
            avro.ipc.FramedWriter(self.wfile).write_framed_message(reply)

    server = ThreadingHTTPServer((HOST, 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    shelves[server.server_port] = shelf
    return server.server_port


def received(port: int) -> list[Fields]:
    return shelves[port].received


def connect(protocol: str, scheme: str, port: int) -> int:
    assert scheme == "http"
    # The library remembers servers by the client's own port, which the system may reuse.
    transceiver = avro.ipc.HTTPTransceiver(HOST, port)
    transceiver.remote_name = len(clients)
    clients.append(avro.ipc.Requestor(load(protocol), transceiver))
    return len(clients) - 1


def call(client: int, message: str, parameters: Fields) -> Fields:
    requestor = clients[client]
    request = from_json(requestor.local_protocol.messages[message].request, parameters)
    try:
        return {"result": requestor.request(message, request)}
    except avro.errors.AvroRemoteException as remote:
        (error,) = remote.args
        return {"system" if isinstance(error, str) else "declared": error}
    except avro.errors.AvroException as error:
        return {"failed": str(error)}


def ping(client: int) -> None:
    """The library has no ping, so this joins its handshake to an empty message name."""
    requestor = clients[client]
    request = io.BytesIO()
    encoder = avro.io.BinaryEncoder(request)
    requestor.write_handshake_request(encoder)
    avro.ipc.META_WRITER.write({}, encoder)
    encoder.write_utf8("")
    reply = requestor.transceiver.transceive(request.getvalue())
    if not requestor.read_handshake_response(avro.io.BinaryDecoder(io.BytesIO(reply))):
        ping(client)


if __name__ == "__main__":
    obey(serve, received, connect, call, ping)
