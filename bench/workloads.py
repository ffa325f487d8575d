"""Times a suite of workloads on Tosca and on its peers, and checks that their checksums agree.

A speed-up is the best peer's figure against Tosca's, so above 1 Tosca is ahead. The tables are:
  interpreter  a warmed-up iteration with -Xint
  steady       a warmed-up iteration, against HotSpot 17 and 25 and GraalVM
  short        a whole process that does three iterations
  cached       the same on the applications, against HotSpot 25 with a trained AOT cache
  compile      bytecode compiled in a second, inlined methods included, on the applications
  overflow     throwing and catching a StackOverflowError with -Xint, for each frame
"""

import argparse
import re
import shlex
import statistics
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support import BENCH, compile_java, vms
from support.vms import Run, RunFailed, Vm

SOURCES = BENCH / "workloads"
TABLES = ["interpreter", "steady", "short", "cached", "compile", "overflow"]
SUPPORT = {"Harness.java", "OverflowCost.java", "Workload.java", "suite.txt"}
OTHER_SUITES = {"idioms": "small loops and library calls", "untuned": "programs that no tuning has looked at",
                "languages": "programs in Scala, Kotlin and Groovy"}


@dataclass
class Table:
    title: str
    subject: Vm
    peers: list[Vm]
    figure: Callable[[Run], float]
    programs: list[Path]
    seconds: float = 0
    rounds: int = 1
    higher_is_better: bool = False
    trains_peers: bool = False


def run_program(vm: Vm, source: Path, seconds: float) -> Run:
    if source.stem == "OverflowCost":
        return vm.run("-cp", compile_java(source.stem, [source]), source.stem)
    class_path = compile_java(source.stem, [source, SOURCES / "Harness.java"])
    return vm.run("-cp", class_path, "Harness", source.stem, str(seconds), timeout=seconds + 120)


@cache
def train(source: Path) -> tuple[str, Path]:
    """Returns a class path of jars, which an AOT cache needs, and the cache that HotSpot 25 makes of a short run."""
    classes, *jars = compile_java(source.stem, [source, SOURCES / "Harness.java"]).split(":")
    with zipfile.ZipFile(f"{classes}.jar", "w") as jar:
        for file in Path(classes).rglob("*.class"):
            jar.write(file, file.relative_to(classes))
    class_path, trained = ":".join([f"{classes}.jar", *jars]), Path(f"{classes}.aot")
    trainer = vms.hotspot25()
    assert trainer
    trainer.run(f"-XX:AOTCacheOutput={trained}", "-cp", class_path, "Harness", source.stem, "0")
    return class_path, trained


def run_trained(vm: Vm, source: Path) -> Run:
    class_path, trained = train(source)
    return vm.run(f"-XX:AOTCache={trained}", "-XX:AOTMode=on", "-cp", class_path, "Harness", source.stem, "0")


def measure(table: Table, source: Path, columns: list[Vm]) -> list[float]:
    """Each VM's median. They take turns, so that noise hits all alike."""
    rounds = [[run_trained(vm, source) if table.trains_peers and vm in table.peers
               else run_program(vm, source, table.seconds) for vm in columns] for _ in range(table.rounds)]
    # Only the first peer can have the same class library, and another javac writes other classes.
    alike = 1 if table.trains_peers else 2
    checksums = {found for runs in rounds for run in runs[:alike] for found in re.findall(r"checksum=(\S+)", run.output)}
    if len(checksums) > 1:
        raise RunFailed(f"the checksums differ: {', '.join(sorted(checksums))}")
    return [statistics.median(map(table.figure, runs)) for runs in zip(*rounds)]


def summarize(speedups: dict[str, float]) -> str:
    text = f"{statistics.geometric_mean(speedups.values()):.2f}x"
    for prefix, kind in ("App", "applications"), ("Kernel", "kernels"):
        values = [value for name, value in speedups.items() if name.startswith(prefix)]
        if 0 < len(values) < len(speedups):
            text += f", {kind} {statistics.geometric_mean(values):.2f}x"
    worst = min(speedups, key=speedups.__getitem__)
    return text + (f", worst {speedups[worst]:.2f}x ({worst})" if len(speedups) > 1 else "")


def run_table(table: Table, summary: list[str]) -> bool:
    """Prints each row as it is measured. False if a program failed."""
    columns = [table.subject, *table.peers]
    speedups: dict[str, float] = {}
    print(f"\n{table.title}")
    vms.print_row("", *(vm.name for vm in columns), "speed-up")
    for source in table.programs:
        try:
            figures = measure(table, source, columns)
        except RunFailed as error:
            print(f"{source.stem:32} FAILED {error}", flush=True)
            continue
        costs = {vm: 1 / figure if table.higher_is_better else figure for vm, figure in zip(columns, figures)}
        speedups[source.stem] = min(costs[vm] for vm in table.peers) / costs[table.subject]
        vms.print_row(source.stem, *figures, f"{speedups[source.stem]:.2f}x")
    if speedups:
        summary.append(f"{table.title}, against {' / '.join(vm.name for vm in table.peers)}: {summarize(speedups)}")
    failures = len(table.programs) - len(speedups)
    if failures:
        summary.append(f"{table.title}: {failures} FAILED, and are not in its means")
    return failures == 0


def make_table(name: str, options: argparse.Namespace) -> Table:
    tosca = vms.tosca().using(*shlex.split(options.flags))
    hotspots = [vm for vm in (vms.hotspot17(), vms.hotspot25()) if vm]
    everything = sorted((BENCH / options.suite).iterdir())
    programs = [path for path in everything if path.name not in SUPPORT and re.search(options.only, path.stem)]
    applications = [path for path in programs if path.stem.startswith("App")] or programs

    def steady_ms(run: Run) -> float:
        return float(run.find(r"steady_ms=(\S+)"))

    if name == "interpreter":
        peers = [vm.using("-Xint") for vm in hotspots]
        return Table("-Xint, ms an iteration", tosca.using("-Xint"), peers, steady_ms, programs, options.seconds / 2)
    if name == "steady":
        newest = vms.hotspot25()
        compact = newest and newest.using("-XX:+UseSerialGC", "-XX:+UseCompactObjectHeaders")
        peers = [vm for vm in (vms.hotspot17(), compact, vms.graal()) if vm]
        return Table("Default, ms an iteration", tosca, peers[:1] if options.quick else peers, steady_ms, programs,
                     options.seconds)
    if name == "cached":
        peers = [peer for vm in hotspots[1:]
                 for peer in (vm, vm.using("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", name="Its C1"))]
        return Table("Short process beside an AOT cache, ms", tosca, peers, lambda run: 1000 * run.seconds, applications,
                     rounds=options.rounds, trains_peers=True)
    if name == "short":
        return Table("Short process, ms", tosca, [vms.c1(), *hotspots], lambda run: 1000 * run.seconds, programs,
                     rounds=options.rounds)
    if name == "compile":
        return Table("Compilation, MB of bytecode a second", tosca.using("-XX:+CITime"),
                     [vms.c1().using("-XX:+CITime")],
                     lambda run: float(run.find(r"Average compilation speed\s*:\s*([\d.]+)")) / 1e6,
                     applications, options.seconds / 2, higher_is_better=True)
    return Table("StackOverflowError, ns a frame", tosca.using("-Xint"), [vm.using("-Xint") for vm in hotspots],
                 lambda run: float(run.find(r"nanos_per_frame=(\S+)")), [SOURCES / "OverflowCost.java"],
                 rounds=options.rounds)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench workloads", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="which to print (default: all)")
    parser.add_argument("--only", default="", metavar="REGEX", help="the workloads to run, such as ^App")
    parser.add_argument("--seconds", type=float, help="for each steady run, and half for -Xint and compile (default 5)")
    parser.add_argument("--rounds", type=int, help="short runs to take the median of (default 5)")
    parser.add_argument("--quick", action="store_true", help="one second, one round, and one steady peer")
    for suite, what in OTHER_SUITES.items():
        parser.add_argument(f"--{suite}", dest="suite", action="store_const", const=suite, default="workloads",
                            help=f"run bench/{suite}/: {what}")
    parser.add_argument("--flags", default="", help="more options for Tosca, as in --flags=-XX:-Inline")
    options = parser.parse_args()
    if options.seconds is None:
        options.seconds = 1 if options.quick else 5
    if options.rounds is None:
        options.rounds = 1 if options.quick else 5
    if unknown := set(options.tables) - set(TABLES):
        parser.error(f"no table {', '.join(sorted(unknown))}: choose among {', '.join(TABLES)}")
    if options.rounds < 1 or options.seconds < 0:
        parser.error("--rounds must be positive, and --seconds not negative")
    try:
        tables = [make_table(name, options) for name in options.tables or TABLES]
    except re.error as error:
        parser.error(f"--only: {error}")
    if not all(table.programs for table in tables):
        parser.error(f"no workload matches {options.only}")

    summary: list[str] = []
    passed = [run_table(table, summary) for table in tables if table.peers]
    print("\nGeometric means of the speed-ups", *summary, sep="\n  ")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
