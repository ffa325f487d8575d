"""Times whole short runs and measures their memory, on Tosca and on HotSpot at its defaults."""

import argparse
import json
import shlex
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from support import BENCH, compile_java, output_of, print_table, vms

FOLDER = BENCH / "startup"


def milliseconds(command: list[str], runs: int, cpu: bool) -> float:
    """The median of the time from start to exit, or the mean of the processor time."""
    with tempfile.NamedTemporaryFile() as report:
        output_of(["hyperfine", "--shell=none", "--warmup=2", f"--runs={runs}", f"--export-json={report.name}",
                   shlex.join(command)])
        [result] = json.loads(Path(report.name).read_text())["results"]
    return 1000 * float(result["user"] + result["system"] if cpu else result["median"])


def peak_megabytes(command: list[str]) -> float:
    # A child's peak starts at its parent's size when it forks, so a small process has to be the parent.
    runs = (subprocess.run(["/usr/bin/time", "--format=%M", *command], capture_output=True, text=True, check=True)
            for _ in range(5))
    return statistics.median(int(run.stderr.split()[-1]) for run in runs) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench startup", description=__doc__)
    parser.add_argument("--runs", type=int, default=50, help="of each short program; javac gets a fifth as many")
    parser.add_argument("--cpu", action="store_true", help="measure processor time, for a busy machine")
    options = parser.parse_args()
    classes = ["-cp", compile_java("startup", sorted(FOLDER.glob("*.java")))]
    measures: dict[str, Callable[[list[str]], float]] = {
        "Hello World (ms)": lambda vm: milliseconds([*vm, *classes, "Hello"], options.runs, options.cpu),
        "Lambdas, streams and `+` (ms)": lambda vm: milliseconds([*vm, *classes, "Lambdas"], options.runs, options.cpu),
        "`Hello.java`, with javac (ms)":
            lambda vm: milliseconds([*vm, str(FOLDER / "Hello.java")], max(2, options.runs // 5), options.cpu),
        "Peak resident memory of Hello World (MB)": lambda vm: peak_megabytes([*vm, *classes, "Hello"]),
        "Resident memory of a parked thread (KB)": lambda vm: float(output_of([*vm, *classes, "ParkedThreads"])),
    }

    # -Xshare:on fails rather than measure a Tosca that has lost its snapshot.
    ours = [vms.tosca().using("-Xshare:on"), vms.tosca().using("-Xshare:off", name="Without snapshot")]
    peers = [vm for vm in (vms.hotspot17(), vms.hotspot25()) if vm]
    rows: list[list[str | float]] = []
    for name, measure in measures.items():
        figures = [measure(list(vm.command)) for vm in ours + peers]
        rows.append([name, *figures, min(figures[len(ours):]) / figures[0]])
    print_table(["", *(vm.name for vm in ours + peers), "Best HotSpot / Tosca"], rows)


if __name__ == "__main__":
    main()
