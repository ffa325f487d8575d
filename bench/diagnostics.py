"""Times a thread dump of 2,000 threads beside HotSpot's, and what being visible to tools adds to start-up."""

import argparse
import socket
import statistics
import subprocess
import time

from support import BENCH, JDK, compile_java
from support.vms import Vm, hotspot17, print_row, tosca

THREADS = 2000
DUMPS = 15
STARTS = 300


def dump_through_socket(pid: int) -> float:
    """The VM's share of jstack's time."""
    start = time.perf_counter()
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as reply:
        connection.connect(f"/tmp/.java_pid{pid}")
        connection.sendall(b"1\0threaddump\0\0\0\0")
        assert reply.read().count(b'"parked-') == THREADS
    return time.perf_counter() - start


def time_dumps(vm: Vm, class_path: str) -> None:
    command = [*vm.command, "-cp", class_path, "Patient", "crowd", str(THREADS)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as target:
        assert target.stdout and target.stdout.readline() == b"ready\n"
        jstack = Vm("jstack", (str(JDK / "bin/jstack"), str(target.pid)))
        whole = [jstack.run().seconds for _ in range(DUMPS)]
        share = [dump_through_socket(target.pid) for _ in range(DUMPS)]
    print_row(vm.name, 1000 * statistics.median(whole), 1000 * statistics.median(share))


def time_starts(class_path: str) -> None:
    vms = [tosca(), tosca().using("-XX:-UsePerfData", "-XX:+DisableAttachMechanism")]
    pairs = [[1000 * vm.run("-cp", class_path, "Patient", "exit").seconds for vm in vms] for _ in range(STARTS)]
    print_row("Start-up, median ms", "default", "invisible", "difference")
    default, invisible = ([pair[side] for pair in pairs] for side in (0, 1))
    print_row("Tosca", statistics.median(default), statistics.median(invisible),
              statistics.median(on - off for on, off in pairs))


def main() -> None:
    argparse.ArgumentParser(prog="./dev bench diagnostics", description=__doc__).parse_args()
    class_path = compile_java("diagnostics", [BENCH.parent / "tests/service/Patient.java"])
    print_row(f"{THREADS} threads, median ms", "jstack", "in the VM")
    for vm in (tosca(), hotspot17()):
        time_dumps(vm, class_path)
    time_starts(class_path)


if __name__ == "__main__":
    main()
