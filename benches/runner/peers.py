"""The Java and Python rivals. They run on the pinned libraries of the interop tests."""

import subprocess
from functools import cache

from .processes import BENCHES, ROOT

INSTALLED = ROOT / "target/interop"
CLASSES = BENCHES / "target/java"
JARS = f"{INSTALLED}/avro-jars/*"


def install(function: str) -> None:
    subprocess.run(["bash", "-ec", f"source tests/interop/install; {function}"], cwd=ROOT, check=True)


@cache
def compile_java() -> None:
    install("install_java")
    lints = ["-Xlint:all,-path,-classfile", "-Werror", "-proc:none"]
    subprocess.run(
        ["javac", *lints, "-d", CLASSES, "-cp", JARS, *(BENCHES / "peers").glob("*.java")],
        check=True,
    )


def java(main: str, *arguments: str) -> list[str]:
    compile_java()
    options = ["-Dorg.apache.avro.fastread=true", "-Dorg.slf4j.simpleLogger.defaultLogLevel=error"]
    return [
        "java",
        "-Xms1g",
        "-XX:+UseParallelGC",
        *options,
        "-cp",
        f"{CLASSES}:{JARS}",
        main,
        *arguments,
    ]


def fastavro() -> list[str]:
    install("install_python")
    return [str(INSTALLED / "python/bin/python"), str(BENCHES / "peers/fastavro_files.py")]
