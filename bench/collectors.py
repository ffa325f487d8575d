"""Measures the collectors against each other, and the parallel one beside HotSpot's.

  threads   pauses with 400 MB live, on one thread and on all
  large     two threads that churn a forest of 300 MB, with -Xmx1g
  each      four workloads on each collector that collects
"""

import argparse
import os
import re
import statistics
import sys
from collections.abc import Callable

from support import BENCH, TOSCA, compile_java, output_of, print_table, vms

COLLECTORS = ["generational", "semispace", "marksweep"]
WORKLOADS = ["AppJavac", "AppH2", "KernelTrees", "KernelStrings"]
HARNESS = BENCH / "workloads/Harness.java"


def parallel_peer() -> tuple[str, list[str]]:
    peer = vms.hotspot25() or vms.hotspot17()
    return f"{peer.name}, Parallel", [*peer.command, "-XX:+UseParallelGC"]


def in_turns(commands: dict[str, list[str]], rounds: int, read: Callable[[str], list[float]]) -> dict[str, float]:
    """The median of what `read` finds in each command's outputs."""
    found: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            found[name] += read(output_of(command))
    return {name: statistics.median(values) for name, values in found.items()}


def steady_millis(output: str) -> list[float]:
    return [float(millis) for millis in re.findall(r"steady_ms=(\S+)", output)]


def full_pauses(output: str) -> list[float]:
    return [float(millis) for millis in re.findall(r"Pause Full \(System.gc\(\)\) .* ([\d.]+)ms", output)]


def threads(rounds: int) -> None:
    program = ["-Xmx2g", "-Xlog:gc", "-cp", compile_java("pauses", [BENCH / "memory/Pauses.java"]), "Pauses", "400"]
    most = len(os.sched_getaffinity(0))
    rows: list[list[str | float]] = []
    for name, vm in [("Tosca", [TOSCA]), parallel_peer()]:
        commands = {str(count): [*vm, f"-XX:ParallelGCThreads={count}", *program] for count in (1, most)}
        millis = in_turns(commands, rounds, full_pauses)
        rows.append([name, millis["1"], millis[str(most)], millis["1"] / millis[str(most)]])
    print_table(["Full pause (ms), 400 MB live", "1 thread", f"{most} threads", "Ratio"], rows)


def large(rounds: int) -> None:
    classes = compile_java("large_heap", [HARNESS, BENCH / "idioms/IdiomLargeHeap.java"])
    peer, peer_command = parallel_peer()
    choices = {peer: peer_command, "Tosca": [TOSCA], "Tosca, one thread": [TOSCA, "-XX:+UseSerialGC"]}
    commands = {name: [*vm, "-Xmx1g", "-cp", classes, "Harness", "IdiomLargeHeap", "5"] for name, vm in choices.items()}
    millis = in_turns(commands, rounds, steady_millis)
    print_table(["LargeHeap, -Xmx1g", "An iteration (ms)", "Speed"],
                [[name, time, millis[peer] / time] for name, time in millis.items()])


def each(rounds: int) -> None:
    classes = compile_java("collectors", [HARNESS, *(BENCH / f"workloads/{name}.java" for name in WORKLOADS)])
    rows: list[list[str | float]] = []
    for workload in WORKLOADS:
        program = ["-cp", classes, "Harness", workload, "2"]
        commands = {name: [TOSCA, f"-XX:Collector={name}", *program] for name in COLLECTORS}
        rows.append([workload, *in_turns(commands, rounds, steady_millis).values()])
    print_table(["An iteration (ms)", *COLLECTORS], rows)


PARTS = {"threads": threads, "large": large, "each": each}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench collectors", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default, all")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each VM, in turns (default 3)")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.rounds)
    return 0


if __name__ == "__main__":
    sys.exit(main())
