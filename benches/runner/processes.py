"""Building and starting the contenders."""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

BENCHES = Path(__file__).resolve().parent.parent
ROOT = BENCHES.parent
RIVAL_PROGRAMS = ("codec-rivals", "rpc-rivals", "orders")


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@cache
def cargo_build(*packages: str) -> None:
    selection = [f"--package={package}" for package in packages]
    subprocess.run(["cargo", "build", "--release", "--target-dir=target", *selection], cwd=BENCHES, check=True)


def program(name: str) -> str:
    """Builds a program. Rivals build apart from ours, so that no features cross over."""
    cargo_build(*(["codec-rivals", "rpc-rivals"] if name in RIVAL_PROGRAMS else [name]))
    return str(BENCHES / "target/release" / name)


def pinned(cores: str, command: Sequence[str]) -> list[str]:
    return ["taskset", "--cpu-list", cores, *command]


class Worker:
    """A running contender, spoken to in lines."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def read(self) -> str:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            sys.exit(f"{self.process.args!r} ended with status {self.process.wait()}")
        return line.strip()

    def ask(self, request: str) -> str:
        print(request, file=self.process.stdin, flush=True)
        return self.read()

    def cpu_seconds(self) -> float:
        """Time on a CPU, user and kernel, over all threads."""
        threads = Path(f"/proc/{self.process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


@contextmanager
def start(cores: str, command: Sequence[str]) -> Iterator[Worker]:
    with subprocess.Popen(pinned(cores, command), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Worker(process)
        finally:
            process.kill()
