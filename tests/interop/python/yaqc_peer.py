"""yaqc, the client of yaq instrument daemons."""

from typing import Any

import numpy as np
import yaqc
from commands import HOST, obey

clients: list[Any] = []


def connect(port: int) -> int:
    clients.append(yaqc.Client(port, HOST))
    return len(clients) - 1


def call(client: int, message: str, parameters: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"result": plain(getattr(clients[client], message)(**parameters))}
    except Exception as error:
        # yaqc raises the daemon's errors as the base class.
        if type(error) is not Exception:
            raise
        return {"system": str(error)}


def plain(value: Any) -> Any:
    """yaqc turns an ndarray record into a NumPy array; this makes nested lists of it."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value.tolist() if isinstance(value, np.ndarray) else value


if __name__ == "__main__":
    obey(connect, call)
