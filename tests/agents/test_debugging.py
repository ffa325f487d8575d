"""Debugs debugging/Subject.java through the JDK's own libjdwp. The debugger, Scenarios.java, runs on HotSpot."""

import re
import unittest
from collections.abc import Mapping
from pathlib import Path

from support import BUILD, HOTSPOT, JDKS, TOSCA, ScratchTest, on_jdk

AGENT = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0"
# Each scenario, and what the program prints if the debugger's changes have reached it.
SCENARIOS: dict[str, list[str]] = {
    "compiledLocals": ["compiled locals: new"],
    "runningLoop": ["running loop: new"],
    "droppedFrames": ["dropped frames: 450035 3 false 9"],
    "earlyReturns": ["early returns: early false 3"],
    "hotExceptions": [],
    "watchedFields": [],
    "entriesAndExits": [],
    "stoppedThread": ["stopped thread: caught"],
    "hotSwap": [],
    "libraryMethods": [],
    "overflow": ["overflow: true"],
    "virtualThread": ["virtual thread: 140", "virtual thread: 7"],
    "rivals": ["rivals: 1 2"],
    "leaving": ["leaving: 45000"],
}
ON_ANY_JDK = [name for name in SCENARIOS if name != "virtualThread"]


class Debugging(ScratchTest):
    programs = sorted(Path(__file__).parent.glob("debugging/*.java"))

    def run_scenarios(self, names: list[str], *options: str, variables: Mapping[str, str] = {}) -> str:
        output = self.launch("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "Scenarios", TOSCA, AGENT, *options,
                             "Subject", *names, command=HOTSPOT, variables=variables)
        printed = [line for line in output.splitlines() if re.match(r"[a-z ]+: ", line)]
        self.assertEqual([line for name in names for line in SCENARIOS[name]], printed)
        return output

    def test_compiled_code(self) -> None:
        self.run_scenarios(ON_ANY_JDK, "-Xbatch")

    def test_stack_machine(self) -> None:
        self.run_scenarios(ON_ANY_JDK, "-Xint", "-XX:Dispatch=inline")

    def test_register_machine_while_collecting(self) -> None:
        self.run_scenarios(ON_ANY_JDK, "-XX:Interpreter=register", "-XX:Dispatch=token", "-Xbatch",
                           "-XX:CollectEvery=20000")

    def test_only_the_method_with_a_breakpoint_leaves_compiled_code(self) -> None:
        log = self.run_scenarios(["compiledLocals", "runningLoop", "leaving"], "-Xbatch", "-XX:+PrintCompilation",
                                 "-XX:-RecompileHotCode", "-XX:CompileCommand=compileonly,Subject*::*")
        before, after = log.split("compiled locals")
        self.assertIn("Subject::outer", before)
        self.assertNotIn("Subject::pause", before)
        self.assertIn("Subject::mill", after)
        # It is heated four times, with steps in between.
        self.assertGreaterEqual(len(re.findall(r"Subject::runningLoop @ \d+ \(\d+ bytes\)$", after, re.MULTILINE)), 4)

    def test_virtual_threads(self) -> None:
        for version in JDKS.keys() - {17}:
            with self.subTest(version):
                self.run_scenarios(["virtualThread", "droppedFrames", "leaving"], variables=on_jdk(version))


class Refusals(ScratchTest):
    programs = [Path(__file__).parent / "refusals/Refusals.java"]
    maxDiff = None

    def test_errors_are_those_of_hotspot(self) -> None:
        arguments = [f"-agentpath:{BUILD}/tests/agents/libblunderer.so", "Refusals"]
        output = self.launch(*arguments)
        self.assertIn("result: early", output)
        self.assertEqual(self.launch(*arguments, command=HOTSPOT), output)


if __name__ == "__main__":
    unittest.main()
