"""The workspace's own programs."""

import json
import subprocess
from functools import cache
from pathlib import Path

from .places import ROOT


@cache
def build() -> dict[str, Path]:
    packages = ["avro-interop", "avro-examples", "avro-cli"]
    command = ["cargo", "build", "--bins", "--examples", "--message-format=json-render-diagnostics"]
    command += [f"--package={package}" for package in packages]
    output = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
    messages = map(json.loads, output.splitlines())
    return {m["target"]["name"]: Path(m["executable"]) for m in messages if m.get("executable")}


def program(name: str) -> Path:
    return build()[name]
