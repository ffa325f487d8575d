"""Runs the Java programs of this folder in the modes of modes.txt.

NAME.java passes if it exits with status 0 and prints NAME.out. Comments at its top may say:
  // flags: -Xss256k      options that it needs in every mode
  // also: collect deopt  modes that it asks for
  // skip: comp           modes in which its output may rightly differ
  // compiles: A::b       methods that must have been compiled, in the modes with -Xbatch
  // unrecorded: REASON   HotSpot cannot run it, so `record` leaves its output alone
"""

import argparse
import difflib
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ASM = "/usr/share/java/asm.jar"
TIMEOUT_SECONDS = 120
ROWS = [line.split() for line in (HERE / "modes.txt").read_text().splitlines() if line and line[0] != "#"]
MODE_OPTIONS = {row[0]: row[2:] for row in ROWS}


def header(name: str, key: str) -> list[str]:
    return " ".join(re.findall(rf"^// {key}: (.*)", (HERE / f"{name}.java").read_text(), re.MULTILINE)).split()


def modes_of(name: str) -> list[str]:
    also, skip = header(name, "also"), header(name, "skip")
    if unknown := set(also + skip) - set(MODE_OPTIONS):
        sys.exit(f"{name}.java names modes that modes.txt lacks: {' '.join(unknown)}")
    return [mode for mode, audience, *_ in ROWS if (audience == "all" or mode in also) and mode not in skip]


def compiled_in(log: str) -> set[str]:
    """The methods of which -XX:+PrintCompilation shows a compilation that was not given up."""
    lines = re.findall(r"^ *\d+ +(\d+) [%s! ]+(\S+::\S+) .*bytes\)(.*)", log, re.MULTILINE)
    skipped = {number for number, _, rest in lines if "SKIPPED" in rest}
    return {method for number, method, _ in lines if number not in skipped}


def execute(java: list[str], build: Path, name: str) -> tuple[str, str | None]:
    """Returns what the test printed, and what went wrong if it did not end well."""
    classes = build / "java_tests"
    wanted = set(header(name, "compiles") if "-Xbatch" in java else [])
    if wanted:
        java = [*java, "-XX:+PrintCompilation", "-XX:+DisplayVMOutputToStderr"]
    command = [*java, *header(name, "flags"), f"-Djava.library.path={classes}", "-cp", f"{classes}/classes:{ASM}", name]
    with tempfile.TemporaryDirectory() as folder:
        try:
            result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True,
                                    timeout=TIMEOUT_SECONDS)
            output, errors, status = result.stdout, result.stderr, str(result.returncode)
        except subprocess.TimeoutExpired as expired:
            output, errors, status = expired.stdout or b"", expired.stderr or b"", "none: it timed out"
    log = errors.decode(errors="replace")
    if status == "0" and (missing := wanted - compiled_in(log)):
        return output.decode(errors="replace"), f"$ {shlex.join(command)}\nnot compiled: {' '.join(sorted(missing))}\n"
    report = f"$ {shlex.join(command)}\nexit status {status}\n{log[-4000:] if wanted else log[:4000]}"
    return output.decode(errors="replace"), None if status == "0" else report


def check(java: Path, build: Path, name: str, mode: str) -> bool:
    output, failure = execute([str(java), *MODE_OPTIONS[mode]], build, name)
    expected = (HERE / f"{name}.out").read_text(encoding="utf-8")
    passed = output == expected and not failure
    print("PASS" if passed else "FAIL", name, mode)
    lines = difflib.unified_diff(expected.splitlines(True), output.splitlines(True), "expected", "actual", n=1)
    print("".join(list(lines)[:40]), failure or "", sep="", end="", flush=True)
    return passed


def record(hotspot: Path, build: Path, name: str) -> bool:
    """Writes what HotSpot prints, provided that its interpreter and its compilers agree."""
    if reason := header(name, "unrecorded"):
        print("kept", f"{name}:", *reason)
        return True
    output, failure = execute([str(hotspot), "-Xint"], build, name)
    if not failure:
        compiled, failure = execute([str(hotspot), "-XX:-OmitStackTraceInFastThrow"], build, name)
        if not failure and compiled != output:
            failure = "".join(difflib.unified_diff(output.splitlines(True), compiled.splitlines(True), "-Xint", "mixed"))
    if failure:
        print("FAIL", name, f"on HotSpot\n{output[-500:]}{failure}")
        return False
    file = HERE / f"{name}.out"
    print("confirmed" if file.exists() and file.read_text(encoding="utf-8") == output else "recorded", name)
    file.write_text(output, encoding="utf-8")
    return True


def main() -> int:
    names = sorted(source.stem for source in HERE.glob("*.java"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build")
    tasks = parser.add_subparsers(dest="task", required=True)
    tasks.add_parser("list", help="print each test with each of its modes")
    running = tasks.add_parser("run", help="run a test, or all, on Tosca")
    running.add_argument("name", choices=["all", *names], metavar="NAME|all")
    running.add_argument("mode", choices=MODE_OPTIONS, nargs="?")
    recording = tasks.add_parser("record", help="take the expected output from HotSpot")
    recording.add_argument("names", choices=["all", *names], metavar="NAME|all", nargs="+")
    arguments = parser.parse_args()
    build = arguments.build.resolve()

    if arguments.task == "list":
        print(";".join(f"{name}/{mode}" for name in names for mode in modes_of(name)), end="")
        return 0
    if arguments.task == "record":
        chosen = names if "all" in arguments.names else arguments.names
        results = [record(build / "image/jdk/bin/java", build, name) for name in chosen]
    else:
        if arguments.name == "all":
            runs = [(name, mode) for name in names for mode in modes_of(name) if arguments.mode in (None, mode)]
        else:
            runs = [(arguments.name, mode) for mode in ([arguments.mode] if arguments.mode else modes_of(arguments.name))]
        results = [check(build / "image/bin/tosca", build, name, mode) for name, mode in runs]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
