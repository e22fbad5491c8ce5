"""yaq: the daemons of yaqd-fakes as servers, and yaqc as a client."""

import json
import socket
import struct
import sysconfig
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from .check import Check, eventually, expect, expect_error
from .peer import RUST, YAQC, Client, Fields
from .places import HOST, SCRATCH, free_port
from .process import Process, finish
from .programs import program
from .transport import YAQ

MOTOR = "fake-continuous-hardware"
CAMERA = "fake-camera"
SELECTOR = "fake-discrete-hardware"
SETTINGS = {
    MOTOR: 'velocity = 100.0\nlimits = [0.0, 10.0]\nunits = "mm"',
    CAMERA: "aoi_width = 300\naoi_height = 200",
    SELECTOR: "identifiers = { red = 1.0 }",
}


def checks() -> Iterator[Check]:
    yield Check("rust -> yaqd", "calls", move_motor)
    yield Check("rust -> yaqd", "ndarray", take_picture)
    yield Check("rust -> yaqd", "error", daemon_error)
    yield Check("rust -> yaqd", "ping", ping)
    yield Check("rust -> yaqd", "other-version", other_version)
    yield Check("yaqc -> rust", "calls", be_motor)
    yield Check("yaqc -> rust", "ndarray", be_camera)
    yield Check("yaqc -> rust", "error", raise_error)
    yield Check("motor example -> yaqd", "calls", motor_example)


def protocol(kind: str) -> Path:
    """A daemon's own file. The motor's holds a bare NaN."""
    return Path(sysconfig.get_path("purelib"), "yaqd_fakes", f"{kind}.avpr")


@cache
def daemon(kind: str) -> int:
    port = free_port()
    config = SCRATCH / f"{kind}.toml"
    config.write_text(f'[rig]\nhost = "{HOST}"\nport = {port}\n{SETTINGS[kind]}\n')
    script = Path(sysconfig.get_path("scripts"), f"yaqd-{kind}")
    # A daemon saves its state in the user's folders.
    folders = ["HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"]
    process = Process(kind, [script, "--config", config], dict.fromkeys(folders, str(SCRATCH)))
    eventually(lambda: is_listening(port) or not process.is_running(), True)
    if not process.is_running():
        raise process.failure(f"{kind} cannot start")
    return port


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def connect(kind: str) -> Client:
    return RUST.connect(protocol(kind), YAQ, daemon(kind))


def move_motor() -> None:
    motor = connect(MOTOR)
    expect(motor.call("id")["result"]["name"], {"string": "rig"})
    expect(motor.call("get_units"), {"result": {"string": "mm"}})
    expect(motor.call("get_limits"), {"result": [0, 10]})
    expect(motor.call("set_position", position=2.5), {"result": None})
    eventually(partial(motor.call, "get_position"), {"result": 2.5})
    expect(motor.call("set_relative", distance=0.25), {"result": 2.75})


def take_picture() -> None:
    camera = connect(CAMERA)
    camera.call("measure", loop=False)
    eventually(partial(camera.call, "busy"), {"result": False})
    image = camera.call("get_measured")["result"]["image"]["ndarray"]
    expect((image["shape"], image["typestr"], len(image["data"])), ([200, 300], "<i2", 120_000))


def daemon_error() -> None:
    selector = connect(SELECTOR)
    expect_error(selector.call("set_identifier", identifier="blue"), "system", "KeyError")
    expect(selector.call("set_identifier", identifier="red"), {"result": 1})


def ping() -> None:
    motor = connect(MOTOR)
    motor.ask("ping")
    expect(motor.call("in_limits", position=11), {"result": False})


def other_version() -> None:
    """yaqd resolves nothing, so the client must promote the parameter and drop the extra one."""
    request = [{"name": "hint", "type": "string"}, {"name": "position", "type": "int"}]
    messages = {
        "set_position": {"request": request, "response": "null"},
        "get_destination": {"request": [], "response": ["null", "double"]},
    }
    path = SCRATCH / "other-motor.avpr"
    path.write_text(json.dumps({"protocol": "Motor", "messages": messages}))
    motor = RUST.connect(path, YAQ, daemon(MOTOR))
    expect(motor.call("set_position", hint="slowly", position=4), {"result": None})
    expect(motor.call("get_destination"), {"result": {"double": 4}})


def yaqc(port: int) -> Client:
    return Client(YAQC, YAQC.ask("connect", port=port))


def impersonate(kind: str, replies: Fields) -> int:
    return RUST.serve(protocol(kind), YAQ, replies={"id": {"name": {"string": "rig"}}} | replies)


def be_motor() -> None:
    port = impersonate(MOTOR, {"set_position": None, "get_position": 2.5})
    motor = yaqc(port)
    expect(motor.call("set_position", position=2.5), {"result": None})
    expect(motor.call("get_position"), {"result": 2.5})
    expect(motor.call("id"), {"result": {"name": "rig"}})
    expect(RUST.ask("received", port=port), [{}, {"position": 2.5}, {}, {}])


def be_camera() -> None:
    data = struct.pack("<20000h", *range(20_000)).decode("latin-1")
    image = {"shape": [100, 200], "typestr": "<i2", "data": data, "version": 3}
    camera = yaqc(impersonate(CAMERA, {"get_measured": {"image": {"ndarray": image}}}))
    rows = [list(range(start, start + 200)) for start in range(0, 20_000, 200)]
    expect(camera.call("get_measured"), {"result": {"image": rows}})


def raise_error() -> None:
    motor = yaqc(impersonate(MOTOR, {"busy": True}))
    expect_error(motor.call("get_position"), "system", "no reply for get_position")
    expect(motor.call("busy"), {"result": True})


def motor_example() -> None:
    output = finish([program("yaq_motor"), YAQ.url(daemon(MOTOR)), "7.25"])
    expect(output.splitlines()[-1], "at 7.25 mm")
    expect(yaqc(daemon(MOTOR)).call("get_position"), {"result": 7.25})
