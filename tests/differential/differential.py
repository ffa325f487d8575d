"""Runs generated programs on HotSpot's interpreter and in each mode of Tosca, and compares their checksums.

  differential.py run 0 10000            the seeds from 0 to 9999, in every mode of tests/java/modes.txt
  differential.py run 417 --modes batch  one seed, in one mode
  differential.py run 0 3000 --step 6    only the programs that have several threads
  differential.py reduce 417 batch       leaves out all that the failure does not need

Programs and HotSpot's checksums are kept under build/differential, so a second run only costs Tosca's time.
"""

import argparse
import hashlib
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ASM = "/usr/share/java/asm.jar"
ROWS = [line.split() for line in (HERE.parent / "java/modes.txt").read_text().splitlines() if line and line[0] != "#"]
MODE_OPTIONS = {row[0]: row[2:] for row in ROWS}
BATCH_SIZE = 500
PATIENCE_SECONDS = 60
FRUGAL = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]


class Bench:
    """The two VMs, and the generator compiled for them."""

    def __init__(self, build: Path, options: list[str]) -> None:
        self.hotspot = str(build / "image/jdk/bin/java")
        self.tosca = [str(build / "image/bin/tosca"), *options]
        sources = sorted(HERE.glob("*.java"))
        version = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:8]
        self.home = build / "differential" / version
        self.classes = self.home / "classes"
        if not (self.classes / "Run.class").exists():
            subprocess.run([build / "image/jdk/bin/javac", *(f"-J{option}" for option in FRUGAL), "-cp", ASM,
                            "-d", self.classes, *sources], check=True)

    def generate(self, folder: Path, programs: dict[str, list[int]]) -> dict[str, list[int]]:
        """Takes each program's seed followed by the parts to omit, and returns the parts that each has."""
        folder.mkdir(parents=True, exist_ok=True)
        request = "".join(" ".join([name, *map(str, numbers)]) + "\n" for name, numbers in programs.items())
        answer = subprocess.run([self.hotspot, *FRUGAL, "-cp", f"{self.classes}:{ASM}", "Generate", folder],
                                input=request, stdout=subprocess.PIPE, text=True, check=True).stdout
        return {words[0]: [int(word) for word in words[1:]] for words in map(str.split, answer.splitlines())}

    def command(self, java: list[str], folder: Path, names: list[str]) -> list[str]:
        return [*java, "-cp", str(self.classes), "Run", str(folder), *names]

    def outcomes(self, java: list[str], folder: Path, names: list[str]) -> Iterator[tuple[str, str]]:
        """Each program's checksum, or how it brought the VM down. A new VM then goes on with the next."""
        left = list(names)
        while left:
            with subprocess.Popen(self.command(java, folder, left), cwd=folder, stdout=subprocess.PIPE,
                                  stderr=subprocess.STDOUT, text=True, errors="replace") as process:
                noise = []
                try:
                    for line in patiently(process):
                        if left and line.startswith(left[0] + " "):
                            yield left.pop(0), line.split()[1]
                        else:
                            noise.append(line)
                except BaseException:
                    process.kill()
                    raise
            if left:
                yield left.pop(0), f"exit status {process.returncode}\n{''.join(noise[:12])}"

    def expect(self, folder: Path, names: list[str]) -> dict[str, str]:
        expected = dict(self.outcomes([self.hotspot, "-Xint", "-XX:+UseSerialGC"], folder, names))
        for name, outcome in expected.items():
            if outcome.startswith("exit"):
                sys.exit(f"The generator is at fault: {folder / name} fails on HotSpot with {outcome}")
        return expected

    def batch(self, seeds: range) -> tuple[Path, dict[str, str]]:
        folder = self.home / f"{seeds.start}-{seeds.stop}-{seeds.step}"
        record = folder / "expected.json"
        if not record.exists():
            names = list(self.generate(folder, {f"P{seed}": [seed] for seed in seeds}))
            record.write_text(json.dumps(self.expect(folder, names)))
        return folder, json.loads(record.read_text())


def patiently(process: "subprocess.Popen[str]") -> Iterator[str]:
    """The lines that a process prints. It is killed if it falls silent."""
    assert process.stdout
    while True:
        timer = threading.Timer(PATIENCE_SECONDS, process.kill)
        timer.daemon = True
        timer.start()
        line = process.stdout.readline()
        timer.cancel()
        if not line:
            return
        yield line


def run(bench: Bench, seeds: range, modes: list[str], failure_limit: int) -> int:
    """Returns the number of runs that disagreed with HotSpot."""
    failures = runs = 0
    for start in range(0, len(seeds), BATCH_SIZE):
        batch = seeds[start:start + BATCH_SIZE]
        folder, expected = bench.batch(batch)
        for mode in modes:
            java = bench.tosca + MODE_OPTIONS[mode]
            for name, outcome in bench.outcomes(java, folder, list(expected)):
                runs += 1
                if outcome == expected[name]:
                    continue
                failures += 1
                print(f"FAIL seed {name[1:]} in mode {mode}: expected {expected[name]}, got {outcome}")
                print(f"  {shlex.join(bench.command(java, folder, [name]))}", flush=True)
                if failures == failure_limit:
                    print(f"Stopped after {failures} failures in {runs} runs")
                    return failures
        print(f"seeds {seeds.start} to {batch[-1]}: {runs} runs, {failures} failures", flush=True)
    return failures


def reduce(bench: Bench, seed: int, mode: str) -> int:
    java = bench.tosca + MODE_OPTIONS[mode]

    def failing(omissions: list[list[int]]) -> list[list[int]]:
        with tempfile.TemporaryDirectory(dir=bench.home) as scratch:
            programs = {f"P{seed}_{k}": [seed, *omitted] for k, omitted in enumerate(omissions)}
            bench.generate(Path(scratch), programs)
            expected = bench.expect(Path(scratch), list(programs))
            outcomes = bench.outcomes(java, Path(scratch), list(programs))
            return [programs[name][1:] for name, outcome in outcomes if outcome != expected[name]]

    if not failing([[]]):
        sys.exit(f"Seed {seed} does not fail alone in mode {mode}")
    folder, name = bench.home / f"reduced-{seed}", f"P{seed}"
    shutil.rmtree(folder, ignore_errors=True)
    omitted: list[int] = []
    pieces = 8
    while parts := bench.generate(folder, {name: [seed, *omitted]})[name]:
        print(f"{len(parts)} parts", flush=True)
        size = max(1, len(parts) // pieces)
        spare = failing([omitted + parts[k:k + size] for k in range(0, len(parts), size)])
        if spare:
            # Each could go alone. See how many can go together.
            together = [sorted({part for one in spare[:count + 1] for part in one}) for count in range(len(spare))]
            omitted = (failing(together) or spare)[-1]
        elif size == 1:
            break
        pieces *= 2
    print(f"HotSpot prints {name} {bench.expect(folder, [name])[name]}")
    print(shlex.join(bench.command(java, folder, [name])))
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build")
    parser.add_argument("--options", type=shlex.split, default=[], help="more for Tosca, as in --options=-XX:-Inline")
    tasks = parser.add_subparsers(dest="task", required=True)
    running = tasks.add_parser("run")
    running.add_argument("first", type=int)
    running.add_argument("end", type=int, nargs="?")
    running.add_argument("--step", type=int, default=1, help="from one seed to the next")
    running.add_argument("--modes", choices=MODE_OPTIONS, nargs="+", default=list(MODE_OPTIONS))
    running.add_argument("--failures", type=int, default=20, help="stop after so many")
    reducing = tasks.add_parser("reduce")
    reducing.add_argument("seed", type=int)
    reducing.add_argument("mode", choices=MODE_OPTIONS)
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), arguments.options)
    if arguments.task == "reduce":
        return reduce(bench, arguments.seed, arguments.mode)
    if arguments.step < 1:
        parser.error("the step must be 1 or more")
    seeds = range(arguments.first, arguments.first + 1 if arguments.end is None else arguments.end, arguments.step)
    if not seeds or seeds.start < 0:
        parser.error("the first seed must be 0 or more, and less than the end")
    return 1 if run(bench, seeds, arguments.modes, arguments.failures) else 0


if __name__ == "__main__":
    sys.exit(main())
