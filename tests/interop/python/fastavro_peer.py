"""fastavro, moving datums, given as hex, in and out of Avro's formats."""

import io
import json
import struct
from pathlib import Path
from typing import Any

import fastavro
import fastavro.read
import fastavro.schema
import fastavro.write
from commands import obey
from fastavro.io.json_decoder import AvroJSONDecoder

# Python's dates and decimals hold less than the underlying types do.
fastavro.read.LOGICAL_READERS.clear()
fastavro.write.LOGICAL_WRITERS.clear()


class Decoder(AvroJSONDecoder):
    def read_float(self) -> Any:
        """Narrows a float as reading it from binary does; fastavro leaves it a double."""
        wide = super().read_float()  # type: ignore[no-untyped-call]
        return struct.unpack("f", struct.pack("f", wide))[0]


def decode(schema: Any, datum: bytes) -> Any:
    return fastavro.schemaless_reader(io.BytesIO(datum), schema, None, return_named_type=True)


def encode(schema: Any, value: Any) -> str:
    datum = io.BytesIO()
    fastavro.schemaless_writer(datum, schema, value)
    return datum.getvalue().hex()


def single_object_header(schema: Any) -> str:
    """fastavro has the fingerprint but not the encoding around it."""
    canonical = fastavro.schema.to_parsing_canonical_form(schema)
    return "c301" + fastavro.schema.fingerprint(canonical, "CRC-64-AVRO")


def rewrite(schema: str, datums: list[str]) -> list[str]:
    """The datums as fastavro writes them: a Python value forgets its union branch."""
    parsed = json.loads(schema)
    return [encode(parsed, decode(parsed, bytes.fromhex(datum))) for datum in datums]


def write(schema: str, datums: list[str], format: str, block: int, path: str) -> None:
    parsed = json.loads(schema)
    values = [decode(parsed, bytes.fromhex(datum)) for datum in datums]
    if format == "json":
        with Path(path).open("w", encoding="utf-8") as text:
            fastavro.json_writer(text, parsed, values)
    elif format == "single-object":
        header = single_object_header(parsed)
        Path(path).write_text("".join(f"{header}{encode(parsed, v)}\n" for v in values))
    else:
        with Path(path).open("wb") as file:
            fastavro.writer(file, parsed, values, codec=format, sync_interval=block)


def read(schema: str, format: str, path: str) -> list[str]:
    parsed = json.loads(schema)
    if format == "json":
        with Path(path).open(encoding="utf-8") as text:
            values = fastavro.json_reader(text, parsed, decoder=Decoder, return_named_type=True)
            return [encode(parsed, value) for value in values]
    if format == "single-object":
        header = single_object_header(parsed)
        lines = Path(path).read_text().split()
        if not all(line.startswith(header) for line in lines):
            raise ValueError(f"expected the header {header}")
        return rewrite(schema, [line.removeprefix(header) for line in lines])
    with Path(path).open("rb") as file:
        container = fastavro.reader(file, return_named_type=True)
        return [encode(parsed, value) for value in container]


if __name__ == "__main__":
    obey(rewrite, write, read)
