"""Times five applications and nine kernels on Tosca and on HotSpot, and checks that their checksums agree.

A speed-up is the best peer's figure against Tosca's, so above 1 Tosca is ahead. The tables are:
  interpreter  a warmed-up iteration with -Xint
  steady       a warmed-up iteration, against C1 and, for the distance only, default HotSpot 17
  short        a whole process that does three iterations
  compile      bytecode compiled in a second, inlined methods included, on the applications
  overflow     throwing and catching a StackOverflowError with -Xint, for each frame
"""

import argparse
import re
import shlex
import statistics
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from support import BENCH, compile_java, vms
from support.vms import Run, RunFailed, Vm

SOURCES = BENCH / "workloads"
TABLES = ["interpreter", "steady", "short", "compile", "overflow"]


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
    bystanders: list[Vm] = field(default_factory=list)  # are shown, and have speed-ups of their own


def run_program(vm: Vm, source: Path, seconds: float) -> Run:
    if source.stem == "OverflowCost":
        return vm.run("-cp", compile_java(source.stem, [source]), source.stem)
    class_path = compile_java(source.stem, [source, SOURCES / "Harness.java"])
    return vm.run("-cp", class_path, "Harness", source.stem, str(seconds), timeout=seconds + 120)


def measure(table: Table, source: Path, columns: list[Vm]) -> list[float]:
    """Each VM's median. They take turns, so that noise hits all alike."""
    rounds = [[run_program(vm, source, table.seconds) for vm in columns] for _ in range(table.rounds)]
    # Only the first peer is sure to have the same class library, and another javac writes other classes.
    checksums = {found for runs in rounds for run in runs[:2] for found in re.findall(r"checksum=(\S+)", run.output)}
    if len(checksums) > 1:
        raise RunFailed(f"the checksums differ: {', '.join(sorted(checksums))}")
    return [statistics.median(map(table.figure, runs)) for runs in zip(*rounds)]


def summarize(speedups: dict[str, float]) -> str:
    text = f"{statistics.geometric_mean(speedups.values()):.2f}x"
    applications = [value for name, value in speedups.items() if name.startswith("App")]
    if 0 < len(applications) < len(speedups):
        text += f", applications {statistics.geometric_mean(applications):.2f}x"
    worst = min(speedups, key=speedups.__getitem__)
    return text + (f", worst {speedups[worst]:.2f}x ({worst})" if len(speedups) > 1 else "")


def run_table(table: Table, summary: list[str]) -> bool:
    """Prints each row as it is measured. False if a program failed."""
    columns = [table.subject, *table.peers, *table.bystanders]
    rivals = [table.peers, *([vm] for vm in table.bystanders)]
    speedups: list[dict[str, float]] = [{} for _ in rivals]
    print(f"\n{table.title}")
    vms.print_row("", *(vm.name for vm in columns), "speed-up")
    for source in table.programs:
        try:
            figures = measure(table, source, columns)
        except RunFailed as error:
            print(f"{source.stem:32} FAILED {error}", flush=True)
            continue
        costs = {vm: 1 / figure if table.higher_is_better else figure for vm, figure in zip(columns, figures)}
        for group, found in zip(rivals, speedups):
            found[source.stem] = min(costs[vm] for vm in group) / costs[table.subject]
        vms.print_row(source.stem, *figures, f"{speedups[0][source.stem]:.2f}x")
    for group, found in zip(rivals, speedups):
        if found:
            summary.append(f"{table.title}, against {' / '.join(vm.name for vm in group)}: {summarize(found)}")
    failures = len(table.programs) - len(speedups[0])
    if failures:
        summary.append(f"{table.title}: {failures} FAILED, and are not in its means")
    return failures == 0


def make_table(name: str, options: argparse.Namespace) -> Table:
    tosca = vms.tosca().using(*shlex.split(options.flags))
    hotspots = [vm for vm in (vms.hotspot17(), vms.hotspot25()) if vm]
    folder = BENCH / "untuned" if options.untuned else SOURCES
    everything = sorted([*folder.glob("App*.java"), *folder.glob("Kernel*.java")])
    programs = [path for path in everything if re.search(options.only, path.stem)]

    def steady_ms(run: Run) -> float:
        return float(run.find(r"steady_ms=(\S+)"))

    if name == "interpreter":
        peers = [vm.using("-Xint") for vm in hotspots]
        return Table("-Xint, ms an iteration", tosca.using("-Xint"), peers, steady_ms, programs, options.seconds / 2)
    if name == "steady":
        bystanders = [] if options.quick else [vms.hotspot17()]
        return Table("Default, ms an iteration", tosca, [vms.c1()], steady_ms, programs, options.seconds,
                     bystanders=bystanders)
    if name == "short":
        return Table("Short process, ms", tosca, [vms.c1(), *hotspots], lambda run: 1000 * run.seconds, programs,
                     rounds=options.rounds)
    if name == "compile":
        return Table("Compilation, MB of bytecode a second", tosca.using("-XX:+CITime"),
                     [vms.c1().using("-XX:+CITime")],
                     lambda run: float(run.find(r"Average compilation speed\s*:\s*([\d.]+)")) / 1e6,
                     [path for path in programs if path.stem.startswith("App")] or programs, options.seconds / 2,
                     higher_is_better=True)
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
    parser.add_argument("--quick", action="store_true", help="one second, one round, and no steady default HotSpot")
    parser.add_argument("--untuned", action="store_true", help="run bench/untuned/, which no tuning has looked at")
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
    passed = [run_table(table, summary) for table in tables]
    print("\nGeometric means of the speed-ups", *summary, sep="\n  ")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
