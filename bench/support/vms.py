"""What the benchmark drivers share: finding Tosca and the HotSpots, compiling Java, and running it."""

import hashlib
import os
import re
import resource
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("TOSCA_BUILD") or BENCH.parent / "build")
JDK = BUILD / "image/jdk"
JARS = Path("/usr/share/java")
SYSTEM_JVMS = Path("/usr/lib/jvm")


class RunFailed(Exception):
    pass


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    cpu_seconds: float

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
        cpu_before, start = children_cpu_seconds(), time.perf_counter()
        try:
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=timeout)
        except (OSError, subprocess.TimeoutExpired) as error:
            raise RunFailed(str(error)) from error
        if done.returncode != 0:
            raise RunFailed(f"{shlex.join(command)}: exit status {done.returncode}: {done.stderr.strip()[:300]}")
        return Run(done.stdout, time.perf_counter() - start, children_cpu_seconds() - cpu_before)


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def tosca() -> Vm:
    launcher = BUILD / "image/bin/tosca"
    if not launcher.exists():
        sys.exit(f"{launcher} does not exist. Run this through ./dev bench, which builds it.")
    return Vm("Tosca", (str(launcher),))


def hotspot17() -> Vm:
    """The JDK whose class library Tosca runs."""
    return Vm("HotSpot 17", (str(JDK.resolve() / "bin/java"),))


def c1() -> Vm:
    return hotspot17().using("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", name="C1")


@cache
def hotspot25() -> Vm | None:
    """From HOTSPOT_25_HOME or the system's JVM folder. If there is none, it says so."""
    chosen = os.environ.get("HOTSPOT_25_HOME")
    for home in [Path(chosen)] if chosen else sorted(SYSTEM_JVMS.glob("*")):
        if (home / "release").is_file() and re.search(r'JAVA_VERSION="25\b', (home / "release").read_text()):
            return Vm("HotSpot 25", (str(home / "bin/java"),))
    print(f"No JDK 25 in {chosen or SYSTEM_JVMS}, so it is left out. HOTSPOT_25_HOME may name one.", file=sys.stderr)
    return None


def header(source: Path, key: str) -> str:
    """The value of the source file's `// key:` line."""
    match = re.search(rf"^// {key}:(.*)$", source.read_text(), re.MULTILINE)
    return match[1].strip() if match else ""


def compile_java(sources: Sequence[Path]) -> str:
    """Compiles the sources, unless that is done, and returns a class path with the jars that their headers name."""
    jars = []
    for source in sources:
        needed = [JARS / name for name in header(source, "classpath").split(":") if name]
        if not all(jar.exists() for jar in needed):
            sys.exit(f"{source.name} needs: apt-get install {header(source, 'packages')}")
        jars += needed
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]
    classes = BUILD / "bench_classes" / digest
    class_path = ":".join(map(str, [classes, *jars]))
    if not (classes / "compiled").exists():
        javac = [str(JDK / "bin/javac"), "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-proc:none"]
        if subprocess.run([*javac, "-cp", class_path, "-d", classes, *sources]).returncode != 0:
            sys.exit(1)
        (classes / "compiled").touch()
    return class_path


def print_row(label: str, *cells: str | float) -> None:
    """A line of a table, with a text or a number in each cell."""
    texts = (cell if isinstance(cell, str) else f"{cell:.2f}" for cell in cells)
    print(f"{label:32}", *(f"{text:>12}" for text in texts), flush=True)
