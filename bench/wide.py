"""Times many small jobs of different kinds on Tosca and on C1, at one size and at ten times that.

It marks a job SLOW if Tosca has under half of C1's speed on the larger, and GROWS if Tosca takes over 20 times as long
for ten times the work. Each job runs in a process of its own, after a warm-up.
"""

import argparse
import re
import shlex
import sys

from support import BENCH, compile_java, vms

SOURCES = sorted((BENCH / "wide").glob("*.java"))


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench wide", description=__doc__)
    parser.add_argument("only", nargs="?", default="", metavar="TEXT", help="run the jobs whose names contain this")
    parser.add_argument("--cpu", action="store_true", help="measure the process's CPU time, for a busy machine")
    parser.add_argument("--flags", default="", help="more options for Tosca, as in --flags=-Xint")
    options = parser.parse_args()
    jobs = [f"{source.stem}.{method}" for source in SOURCES
            for method in re.findall(r"public static long (\w+)\(int scale\)", source.read_text())]
    chosen = [job for job in jobs if options.only in job]
    if not chosen:
        parser.error(f"no job's name contains {options.only}: they are {', '.join(jobs)}")

    class_path = compile_java("wide", SOURCES)
    pair = [vms.tosca().using(*shlex.split(options.flags)), vms.c1()]
    clock = "cpu" if options.cpu else "wall"
    vms.print_row("ms", "Tosca", "C1", "Tosca x10", "C1 x10", "speed-up", "growth")
    failures = 0
    for job in chosen:
        try:
            runs = [vm.run("-cp", class_path, "Wide", job) for vm in pair]
            if len({run.find(r"checksum=(\S+)") for run in runs}) > 1:
                raise vms.RunFailed("the checksums differ")
            small, large = ([float(run.find(rf"{size}_{clock}=(\S+)")) for run in runs] for size in ("small", "large"))
        except vms.RunFailed as error:
            print(f"{job:32} FAILED {error}", flush=True)
            failures += 1
            continue
        resolution = 10 if options.cpu else 0.001
        speedup, growth = large[1] / max(large[0], resolution), large[0] / max(small[0], resolution)
        marks = ["SLOW"] * (speedup < 0.5) + ["GROWS"] * (growth > 20)
        vms.print_row(job, *small, *large, f"{speedup:.2f}x", f"{growth:.1f}x", *marks)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
