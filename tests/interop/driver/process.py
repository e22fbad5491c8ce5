"""Child processes, with a deadline on every wait and an end when the run ends."""

import atexit
import itertools
import os
import queue
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from .places import ROOT, SCRATCH

TIMEOUT_SECONDS = 30

Command = Sequence[str | Path]

_serial = itertools.count()


class ProcessError(Exception):
    """A process ended or fell silent."""


class Process:
    """A running program whose standard output is read by line."""

    def __init__(self, name: str, command: Command, env: Mapping[str, str] | None = None) -> None:
        self.log = SCRATCH / f"{name}-{next(_serial)}.log"
        with self.log.open("wb") as log:
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env={**os.environ, **(env or {})},
                encoding="utf-8",
            )
        atexit.register(self.stop)
        self._lines: queue.Queue[str | None] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def write_line(self, line: str) -> None:
        print(line, file=self._child.stdin, flush=True)

    def read_line(self) -> str:
        try:
            line = self._lines.get(timeout=TIMEOUT_SECONDS)
        except queue.Empty:
            self.stop()
            raise self.failure(f"silent for {TIMEOUT_SECONDS} s") from None
        if line is None:
            raise self.failure(f"exited with status {self._child.wait()}")
        return line

    def read_port(self) -> int:
        """Reads the `listening on HOST:PORT` that our servers print first."""
        return int(self.read_line().removeprefix("listening on ").rpartition(":")[2])

    def is_running(self) -> bool:
        return self._child.poll() is None

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()

    def failure(self, what: str) -> ProcessError:
        return ProcessError(f"{what}; see {self.log.relative_to(ROOT)}")

    def _read(self) -> None:
        for line in self._child.stdout or ():
            self._lines.put(line.rstrip("\n"))
        self._lines.put(None)


def finish(command: Command, stdin: str = "", status: int = 0) -> str:
    """Runs a program to its end and returns its standard output."""
    done = subprocess.run(
        command, input=stdin, capture_output=True, encoding="utf-8", timeout=TIMEOUT_SECONDS, check=False
    )
    if done.returncode != status:
        name = Path(command[0]).name
        raise ProcessError(f"{name} exited with {done.returncode}, not {status}: {done.stderr}")
    return done.stdout
