"""The command loop that driver/peer.py describes."""

import json
import sys
import traceback
from collections.abc import Callable
from typing import Any

HOST = "127.0.0.1"


def obey(*commands: Callable[..., Any]) -> None:
    """Answers commands until standard input ends. Bytes travel as code points."""
    by_name = {command.__name__: command for command in commands}
    answer: dict[str, Any] = {"ok": "ready"}
    while True:
        print(json.dumps(answer, default=lambda data: data.decode("latin-1")), flush=True)
        if not (line := sys.stdin.readline()):
            return
        arguments = json.loads(line)
        try:
            answer = {"ok": by_name[arguments.pop("command")](**arguments)}
        except Exception as error:  # noqa: BLE001 (the driver judges every failure)
            traceback.print_exc()
            answer = {"error": repr(error)}
