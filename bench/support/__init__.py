"""What the drivers in bench/ share: finding the VMs, compiling and running Java programs, and printing tables."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

BENCH = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("TOSCA_BUILD", BENCH.parent / "build")).resolve()
TOSCA = str(BUILD / "image/bin/tosca")
JDK = BUILD / "image/jdk"  # the one that Tosca runs on
HOTSPOT = str(JDK / "bin/java")
JARS = Path("/usr/share/java")


def compile_java(name: str, sources: Sequence[Path], jdk: Path = JDK) -> str:
    """Compiles into a folder called `name`, unless that is up to date, and returns the class path.

    Scala, Kotlin and Groovy go to their own compilers. A source names the jars that it needs in a line such as `// classpath: h2.jar:asm.jar`.
    """
    lines = [line for source in sources for line in re.findall(r"^// classpath:(.*)", source.read_text(), re.MULTILINE)]
    jars = sorted({str(JARS / jar) for line in lines for jar in line.strip().split(":") if jar})
    classes = BUILD / "bench_classes" / name
    classpath = ":".join([str(classes), *jars])
    stamp = classes / "compiled"
    if not stamp.exists() or any(source.stat().st_mtime > stamp.stat().st_mtime for source in sources):
        classes.mkdir(parents=True, exist_ok=True)
        compilers = {".java": [str(jdk / "bin/javac"), "-J-XX:TieredStopAtLevel=1"], ".scala": ["scalac"],
                     ".kt": ["kotlinc"], ".groovy": ["groovyc"]}
        for suffix in {source.suffix for source in sources}:
            files = [source for source in sources if source.suffix == suffix]
            subprocess.run([*compilers[suffix], "-cp", classpath, "-d", classes, *files], check=True,
                           env={**os.environ, "JAVA_HOME": str(jdk)})
        stamp.touch()
    return classpath


def output_of(command: Sequence[str], timeout: float = 300) -> str:
    """Returns what the command printed. If it fails, so does the benchmark."""
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=timeout)
    if result.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with status {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def table(heading: Sequence[str], rows: Iterable[Sequence[str | float]]) -> str:
    """Markdown and an empty line, with every column but the first aligned right."""
    cells = [list(heading), *([figure(cell) if isinstance(cell, float) else str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    lines = [[cell.rjust(width) if index else cell.ljust(width) for index, (cell, width) in enumerate(zip(row, widths))]
             for row in cells]
    lines.insert(1, ["-" * (width - 1) + (":" if index else "-") for index, width in enumerate(widths)])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + "\n"


def print_table(heading: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    print(table(heading, rows), end="", flush=True)
