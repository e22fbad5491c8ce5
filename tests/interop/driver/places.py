"""Where things are."""

import socket
from pathlib import Path

INTEROP = Path(__file__).resolve().parents[1]
ROOT = INTEROP.parents[1]
PROTOCOLS = ROOT / "protocols"
CACHE = ROOT / "target" / "interop"
# Emptied before each run and kept after it, with every process's log.
SCRATCH = CACHE / "last-run"
HOST = "127.0.0.1"


def free_port() -> int:
    """For the servers that cannot say which port they took."""
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])
