"""Container files, single objects and JSON, both ways, over seeded random schemas and values."""

import re
from collections.abc import Iterator
from functools import cache, partial

from .check import Check, expect, expect_refusal
from .peer import FASTAVRO, JAVA, RUST, Fields, Peer
from .places import SCRATCH

FORMATS = ["null", "deflate", "snappy", "zstandard", "bzip2", "xz", "single-object", "json"]
SEEDS = range(60)
# Small enough that a file has several blocks.
BLOCK_SIZE = 300
FILE = SCRATCH / "exchanged"


def checks() -> Iterator[Check]:
    for peer in [JAVA, FASTAVRO]:
        for writer, reader in [(peer, RUST), (RUST, peer)]:
            row = f"{writer.name} -> {reader.name}"
            for name in FORMATS:
                yield Check(row, name, partial(exchange_samples, writer, reader, name))


@cache
def sample(seed: int) -> Fields:
    fields: Fields = RUST.ask("sample", seed=seed)
    return fields


def exchange_samples(writer: Peer, reader: Peer, name: str) -> None:
    for seed in SEEDS:
        schema = sample(seed)["schema"]
        run = partial(exchange, writer, reader, name, schema, sample(seed)["datums"])
        try:
            if FASTAVRO in {writer, reader} and '"size":0' in schema:
                expect_refusal(run, "fixed size must be a positive integer")
            else:
                run()
        except Exception as error:
            raise AssertionError(f"seed {seed}: {error}") from error


def exchange(writer: Peer, reader: Peer, name: str, schema: str, datums: list[str]) -> None:
    file = {"schema": schema, "format": name, "path": FILE}
    writer.ask("write", datums=datums, block=BLOCK_SIZE, **file)
    if (reader, name) == (JAVA, "json"):
        datums = keep_finite(datums, file)
    if FASTAVRO in {writer, reader}:
        datums = FASTAVRO.ask("rewrite", schema=schema, datums=datums)
    read = reader.ask("read", **file)
    if (writer, name) == (JAVA, "json"):
        datums, read = unsign_zeros(datums), unsign_zeros(read)
    expect(len(read), len(datums), "the count:")
    for actual, expected in zip(read, datums, strict=True):
        expect(actual, expected)


def keep_finite(datums: list[str], file: Fields) -> list[str]:
    """Java writes "NaN" and "Infinity" as we do, but cannot read them."""
    lines = FILE.read_bytes().split(b"\n")
    finite = [i for i, line in enumerate(lines) if not re.search(rb'"(NaN|-?Infinity)"', line)]
    if len(finite) < len(lines):
        expect_refusal(partial(JAVA.ask, "read", **file), "Got VALUE_STRING")
    FILE.write_bytes(b"\n".join(lines[index] for index in finite))
    return [datums[index] for index in finite]


def unsign_zeros(datums: list[str]) -> list[str]:
    """Java writes the float -0.0 as 0.0."""
    return [re.sub("(?<=000000)80", "00", datum) for datum in datums]
