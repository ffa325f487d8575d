"""Tosca and its peers, for the drivers that compare them and go on when one run fails."""

import os
import re
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from . import BUILD, HOTSPOT, TOSCA


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float

    def find(self, pattern: str) -> str:
        """The pattern's first group, in what the program printed."""
        match = re.search(pattern, self.output)
        if not match:
            raise RunFailed(f"no {pattern!r} in the output: {self.output[-200:]!r}")
        return match[1]


@dataclass(frozen=True)
class Vm:
    name: str
    command: tuple[str, ...]

    def using(self, *options: str, name: str = "") -> "Vm":
        return Vm(name or self.name, (*self.command, *options))

    def run(self, *arguments: str, timeout: float = 120) -> Run:
        command = [*self.command, *arguments]
        start = time.perf_counter()
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=timeout)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise RunFailed(str(error)) from error
        if done.returncode != 0:
            raise RunFailed(f"{shlex.join(command)}: exit status {done.returncode}: {done.stderr.strip()[:300]}")
        return Run(done.stdout, time.perf_counter() - start)


def tosca() -> Vm:
    return Vm("Tosca", (TOSCA,))


def hotspot17() -> Vm:
    """The JDK whose class library Tosca runs."""
    return Vm("HotSpot 17", (HOTSPOT,))


def c1() -> Vm:
    return hotspot17().using("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", name="C1")


@cache
def hotspot25() -> Vm | None:
    """From HOTSPOT_25_HOME, or the one that the build found. If there is none, it says so."""
    home = Path(os.environ.get("HOTSPOT_25_HOME") or BUILD / "jdks/25")
    if (home / "release").is_file() and re.search(r'JAVA_VERSION="25\b', (home / "release").read_text()):
        return Vm("HotSpot 25", (str(home.resolve() / "bin/java"),))
    print(f"No JDK 25 in {home}, so it is left out. HOTSPOT_25_HOME may name one.", file=sys.stderr)
    return None


@cache
def graal() -> Vm | None:
    """From GRAALVM_HOME. If there is none, it says so."""
    if home := os.environ.get("GRAALVM_HOME"):
        return Vm("GraalVM", (str(Path(home) / "bin/java"), "-XX:+UseSerialGC"))
    print("GRAALVM_HOME is not set, so GraalVM is left out.", file=sys.stderr)
    return None


def print_row(label: str, *cells: str | float) -> None:
    """A line of a table, with a text or a number in each cell."""
    texts = (cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells)
    print(f"{label:32}", *(f"{text:>12}" for text in texts), flush=True)
