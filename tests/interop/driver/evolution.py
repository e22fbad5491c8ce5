"""Schema resolution, compared with Java's. docs/evolution.md lists the intended differences."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from .check import Check, expect, expect_error
from .formats import sample
from .peer import JAVA, RUST, Fields, Peer

SEEDS = range(400)


@dataclass(frozen=True)
class Difference:
    """A case that one side reads, as these hex bytes, and the other refuses, with this text."""

    writer: Any
    reader: Any
    datum: str
    rust: Fields
    java: Fields


def record(name: str, *fields: Fields, **properties: Any) -> Fields:
    return {"type": "record", "name": name, "fields": fields, **properties}


def field(name: str, of: Any, **properties: Any) -> Fields:
    return {"name": name, "type": of, **properties}


def array(items: Any) -> Fields:
    return {"type": "array", "items": items}


def enum(name: str) -> Fields:
    return {"type": "enum", "name": name, "symbols": ["A"]}


def decimal(scale: int) -> Fields:
    return {"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": scale}


def timestamp(unit: str) -> Fields:
    return {"type": "long", "logicalType": f"timestamp-{unit}"}


def only_java_reads(writer: Any, reader: Any, datum: str, result: str, why: str) -> Difference:
    return Difference(writer, reader, datum, {"refused": why}, {"datum": result})


def only_rust_reads(writer: Any, reader: Any, datum: str, result: str, why: str) -> Difference:
    return Difference(writer, reader, datum, {"datum": result}, {"refused": why})


COUNT = field("count", "int")
DIFFERENCES = {
    "a renamed record": only_java_reads(record("X", COUNT), record("Y", COUNT), "02", "02", "no alias"),
    "a renamed record in a union": only_java_reads(
        record("X", COUNT), ["null", record("Y", COUNT)], "02", "0202", "no branch"
    ),
    "another scale": only_java_reads(decimal(2), decimal(3), "0207", "0207", "meaning"),
    "another unit": only_java_reads(timestamp("millis"), timestamp("micros"), "02", "02", "meaning"),
    "bytes that are not UTF-8": only_java_reads("bytes", "string", "02ff", "02ff", "UTF-8"),
    "a dropped string that is not UTF-8": only_java_reads(
        record("X", field("text", "string"), COUNT), record("X", COUNT), "02ff02", "02", "UTF-8"
    ),
    "unreadable items, but none": only_java_reads(array("string"), array("int"), "00", "00", "cannot be read as"),
    "a moved enum in a union": only_rust_reads(enum("a.E"), ["null", enum("b.E")], "00", "0200", "expecting union"),
    "a renamed field in the writer's default": only_rust_reads(
        record("R", field("inner", record("X", COUNT), default={"count": 0})),
        record("R", field("inner", record("X", field("total", "int", aliases=["count"])))),
        "02",
        "02",
        "Invalid default",
    ),
}

# How those that only Java reads show in our refusal of a careless change.
INTENDED_REFUSAL = re.compile(
    r"has no alias for that name"
    r"|record `\S+` has no branch"
    r"|would change its meaning"
    r"|not valid UTF-8"
    r"|^\S*(\[\]|\{\})\S*: .*(cannot be read as|has no branch|no default)"
)


def checks() -> Iterator[Check]:
    yield Check("compatible changes", "against java", partial(compare, "compatible"))
    yield Check("careless changes", "against java", partial(compare, "careless"))
    for name, difference in DIFFERENCES.items():
        yield Check(name, "against java", partial(differs, difference))


def resolve(peer: Peer, writer: Any, reader: Any, datums: list[str]) -> list[Fields]:
    schemas = {"writer": json.dumps(writer), "reader": json.dumps(reader)}
    return list(peer.ask("resolve", datums=datums, **schemas))


def differs(difference: Difference) -> str:
    for peer, expected in [(RUST, difference.rust), (JAVA, difference.java)]:
        (outcome,) = resolve(peer, difference.writer, difference.reader, [difference.datum])
        if "refused" in expected:
            expect_error(outcome, "refused", expected["refused"])
        else:
            expect(outcome, expected, peer.name)
    return "differs as intended"


def compare(change: str) -> str:
    same = refused = intended = 0
    for seed in SEEDS:
        writer, reader = (json.loads(sample(seed)[key]) for key in ["schema", change])
        datums = sample(seed)["datums"]
        ours = resolve(RUST, writer, reader, datums)
        theirs = resolve(JAVA, without_defaults(writer), reader, datums)
        for rust, java in zip(ours, theirs, strict=True):
            refusal = rust.get("refused") if change == "careless" else None
            if refusal and "refused" in java:
                refused += 1
            elif refusal and INTENDED_REFUSAL.search(refusal):
                intended += 1
            else:
                expect(rust, {"datum": java.get("datum", java)}, f"seed {seed}: as Java,")
                same += 1
    return f"{same} datums alike, {refused} refused by both, {intended} differ as intended"


def without_defaults(schema: Any) -> Any:
    """A writer's defaults play no part in reading, but Java trips on them under aliases."""
    if isinstance(schema, list):
        return [without_defaults(item) for item in schema]
    if isinstance(schema, dict):
        return {key: without_defaults(value) for key, value in schema.items() if key != "default"}
    return schema
