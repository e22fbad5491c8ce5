"""Times whole processes: each avroctl command, and fastavro and Java on the same jobs."""

import json
import re
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from . import peers
from .processes import BENCHES, ROOT, program, progress, start
from .results import Samples

ROUNDS = 3
SCHEMA = BENCHES / "codec/schemas/order.avsc"
# Orders in the data, and fields in the schema or messages in the protocol.
SIZES = {"x1": (10_000, 500), "x10": (100_000, 5_000), "orders": (200_000, 0)}

Arguments = list[str | Path]


@cache
def avroctl() -> str:
    build = ["cargo", "build", "--release", "--package=avro-cli", f"--target-dir={BENCHES}/target"]
    subprocess.run(build, cwd=ROOT, check=True)
    return str(BENCHES / "target/release/avroctl")


def run(command: Arguments, source: Path | None, sink: Path) -> float:
    """Nanoseconds from start to exit."""
    with (source or Path("/dev/null")).open("rb") as stdin, sink.open("wb") as stdout:
        began = time.perf_counter_ns()
        subprocess.run(command, stdin=stdin, stdout=stdout, check=True)
        return time.perf_counter_ns() - began


@dataclass
class Inputs:
    """The files and the server for one size, each made when first needed."""

    folder: Path
    servers: ExitStack
    orders: int
    width: int

    def output_of(self, name: str, command: Arguments, source: Path | None = None) -> Path:
        run(command, source, self.folder / name)
        return self.folder / name

    def holding(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    @cached_property
    def container(self) -> Path:
        return self.output_of("orders.avro", [program("orders"), "make", str(self.orders), "/dev/stdout"])

    @cached_property
    def lines(self) -> Path:
        return self.output_of("orders.jsonl", [*peers.java("Files", "cat"), self.container])

    @cached_property
    def binary(self) -> Path:
        return self.output_of("orders.bin", [avroctl(), "encode", SCHEMA], self.lines)

    @cached_property
    def schema(self) -> Path:
        fields = [{"name": f"field{index}", "type": ["null", "string"]} for index in range(self.width)]
        return self.holding("wide.avsc", json.dumps({"type": "record", "name": "Wide", "fields": fields}))

    @cached_property
    def protocol(self) -> Path:
        items = (f"record R{n} {{ long id; string name; }} R{n} get{n}(long id);" for n in range(self.width))
        return self.holding(
            "wide.avdl",
            f"protocol Wide {{ array<long> sum(array<long> terms); {' '.join(items)} }}",
        )

    @cached_property
    def call(self) -> Arguments:
        parameters = self.holding("terms.json", json.dumps({"terms": list(range(self.width))}))
        return [self.url, "sum", f"@{parameters}"]

    @cached_property
    def url(self) -> str:
        # Its log of calls goes to a file: an unread pipe would stall it.
        log = self.servers.enter_context((self.folder / "mock.log").open("w"))
        server = self.servers.enter_context(subprocess.Popen(self.mock, stdout=log))
        self.servers.callback(server.kill)
        while not (text := Path(log.name).read_text()).endswith("\n"):
            assert server.poll() is None, f"the mock ended with status {server.returncode}"
            time.sleep(0.05)
        return f"tcp://{text.split()[-1]}"

    @property
    def mock(self) -> list[str]:
        return [avroctl(), "mock", str(self.protocol), "--listen", "127.0.0.1:0"]

    def check_container(self, path: Path) -> None:
        subprocess.run([program("orders"), "check", str(self.orders), path], check=True)

    def check_lines(self, path: Path) -> None:
        copy = self.folder / "copy.avro"
        self.output_of("log", [avroctl(), "write", SCHEMA, copy], path)
        self.check_container(copy)


def time_data_command(tool: list[str], name: str, inputs: Inputs) -> float:
    output, file = inputs.folder / "output", inputs.folder / "output.avro"
    match name:
        case "cat":
            spent = run([*tool, name, inputs.container], None, output)
            inputs.check_lines(output)
        case "write":
            spent = run([*tool, name, SCHEMA, file], inputs.lines, output)
            inputs.check_container(file)
        case "encode":
            spent = run([*tool, name, SCHEMA], inputs.lines, output)
            assert output.read_bytes() == inputs.binary.read_bytes()
        case "decode":
            spent = run([*tool, name, SCHEMA], inputs.binary, output)
            inputs.check_lines(output)
        case _:
            spent = run([*tool, name, inputs.container], None, output)
            assert json.loads(output.read_text())["records"] == inputs.orders
    return spent / inputs.orders


def time_schema_command(name: str, inputs: Inputs) -> float:
    output = inputs.folder / "output"
    if name == "mock":
        command, began = inputs.mock, time.perf_counter_ns()
        with start("0,1", command) as server:
            assert server.read().startswith("listening on")
            return (time.perf_counter_ns() - began) / inputs.width
    if name == "bench":
        run([avroctl(), name, *inputs.call, "--duration", "0.3"], None, output)
        return 1e9 / int(re.findall(r"(\d+) calls/s", output.read_text())[0]) / inputs.width
    arguments: dict[str, Callable[[], Arguments]] = {
        "describe": lambda: [inputs.url],
        "ping": lambda: [inputs.url],
        "call": lambda: inputs.call,
        "compat": lambda: [inputs.protocol, inputs.protocol],
        "idl": lambda: [inputs.protocol],
    }
    return run([avroctl(), name, *arguments.get(name, lambda: [inputs.schema])()], None, output) / inputs.width


def prepare(cases: list[str]) -> Callable[[int | None], Samples]:
    program("orders")
    tools = {"ours": [avroctl()], "java": peers.java("Files"), "fastavro": peers.fastavro()}
    return lambda rounds: measure(cases, tools, rounds or ROUNDS)


def measure(cases: list[str], tools: dict[str, list[str]], rounds: int) -> Samples:
    samples: Samples = {}
    with ExitStack() as stack:
        inputs = {name: Inputs(Path(stack.enter_context(TemporaryDirectory())), stack, *SIZES[name]) for name in SIZES}
        for turn in range(rounds):
            progress(f"avroctl: round {turn + 1} of {rounds}")
            for case in cases:
                name, size, tool = case.removeprefix("avroctl-").split("/")
                if name in ("cat", "write", "encode", "decode", "info"):
                    spent = time_data_command(tools[tool], name, inputs[size])
                else:
                    spent = time_schema_command(name, inputs[size])
                samples.setdefault(case, []).append(spent)
    return samples
