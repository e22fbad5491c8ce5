"""Every comparison that is made, with the ratio that it must reach."""

from collections.abc import Iterator

from .results import Row

AVRO = ("apache-avro", "serde_avro_fast")
TARPC = ("tarpc", "tarpc-inline")
MULTIPLEXING = ("tonic", *TARPC, "volo-multiplex")
COMMON_SHAPES = ("small", "order", "series")
EXTREME_SHAPES = ("text", "sparse", "deep", "union", "map", "bytes")
# A tie, allowing for the noise between runs.
LEVEL = 0.95
# Ten times the input may cost at most 15 times the time.
LINEAR = 10 / 15


def row(ours: str, others: tuple[str, ...], target: float | None = None, *, floor: bool = False) -> Row:
    """Contenders named without a work and shape have those of `ours`."""
    cell = ours.rpartition("/")[0]
    cases = tuple(other if "/" in other else f"{cell}/{other}" for other in others)
    return Row(ours, cases, target, f"{cell}/floor" if floor else None)


def records(shapes: tuple[str, ...], cap: float = float("inf")) -> Iterator[Row]:
    for work, route, others, target in [
        ("encode", "ours", AVRO, 3),
        ("encode", "ours", ("prost",), 1.5),
        ("decode", "ours", AVRO, 2.2),
        ("decode", "ours", ("prost",), 1.7),
        ("borrow", "ours", ("serde_avro_fast",), 4),
        ("resolve", "ours", ("apache-avro",), 6),
        ("encode", "serde", AVRO, 1.2),
        ("decode", "serde", AVRO, 1.2),
        ("value-encode", "ours", ("apache-avro",), 2),
        ("value-decode", "ours", ("apache-avro",), 2),
        ("parse", "ours", ("apache-avro",), 2),
    ]:
        floor = route == "ours" and work in ("encode", "decode", "borrow")
        for shape in shapes:
            if (work, shape) == ("resolve", "deep"):  # apache-avro does not finish it
                yield row("resolve/deep/ours", ("decode/deep/ours",))
            else:
                yield row(f"{work}/{shape}/{route}", others, min(target, cap), floor=floor)
        if work == "resolve" and "order" in shapes:
            yield row("resolve/order-items/ours", others, target)


def files() -> Iterator[Row]:
    for codec, write, read in [
        ("null", 2.2, 2.2),
        ("deflate", 1, 1.7),
        ("snappy", 1.2, 1.7),
        ("zstandard", 1.2, 1.7),
    ]:
        yield row(f"write/{codec}/ours", AVRO, write, floor=True)
        yield row(f"read/{codec}/ours", AVRO, read, floor=True)
        yield row(f"read/{codec}/borrowed", ("arrow-avro",), 2 if codec == "null" else None)


RPC = [
    row("small/1x128/ours", TARPC, 2.5, floor=True),
    row("small/1x128/ours", ("tonic",), 10, floor=True),
    row("small/1x128/ours", ("netty",), 10, floor=True),
    row("small/64x1/ours", ("tonic",), 2, floor=True),
    row("small/64x1/ours", ("floor",), 0.9),
    row("small/1x1/ours", ("floor",), 0.95),
    row("small-p99/1x1/ours", (*MULTIPLEXING, "volo-pingpong", "hyper"), 1, floor=True),
    row("blob/1x16/ours", MULTIPLEXING, 1, floor=True),
    row("blob/1x16/ours", ("tonic",), 1.5, floor=True),
    row("blob/1x16/ours", ("volo-pingpong",), floor=True),
    row("small/1x128/evolved", ("ours",), 0.8),
    row("small/64x1/http", ("hyper",), 0.9),
    row("small/64x1/http", ("jetty",), 2),
    row("small/1x16-server-on-2/compute", ("small/1x16/compute",), 1.7),
]

OTHER_RPC = [
    *(
        row(f"{cell}/{way}", ("ours",))
        for way in ("dynamic", "one-way", "tls")
        for cell in ("small/1x128", "blob/1x16")
    ),
    row("small/1x1/redial", ("tonic-redial",)),
    row("small/1x1/stranger", ("redial",)),
    row("small/1x128-both-on-2/ours", TARPC),
    row("small/1x128-both-on-2/ours", ("tonic",)),
]

JSON = [
    row(f"{work}/{shape}/ours", ("serde_json",)) for work in ("json-encode", "json-decode") for shape in COMMON_SHAPES
]

LIBRARY_WORK = (
    "encode",
    "decode",
    "resolve",
    "json-encode",
    "json-decode",
    "compare",
    "parse",
    "idl",
)
COMMANDS = (
    *("describe", "call", "ping", "mock", "bench", "compat", "idl", "generate", "canonical", "fingerprint"),
    *("encode", "decode", "cat", "write", "info"),
)
GROWTH = [
    row(f"{work}/x10/ours", (f"{work}/x1/ours",), LINEAR)
    for work in (*LIBRARY_WORK, *(f"avroctl-{command}" for command in COMMANDS))
]

TOOLS = [row(f"avroctl-{command}/orders/ours", ("fastavro", "java"), 3) for command in ("cat", "write")]

SECTIONS = {
    "Records": list(records(COMMON_SHAPES)),
    "Records of extreme shapes": list(records(EXTREME_SHAPES, LEVEL)),
    "Container files": list(files()),
    "JSON": JSON,
    "RPC": RPC,
    "Other kinds of call": OTHER_RPC,
    "Command line": TOOLS,
    "Growth with the input": GROWTH,
}
