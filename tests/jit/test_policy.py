"""When methods are compiled again, and when they are not."""

import re
import subprocess
import threading
import unittest
from collections.abc import Callable

from support import ASM, CLASSES, PATIENCE_SECONDS, TOSCA, run


def command(*arguments: str) -> list[str]:
    return [str(TOSCA), "-Xbatch", "-XX:CompileCommand=quiet", "-cp", str(CLASSES), *arguments]


def output_of(*arguments: str) -> str:
    return run(*command(*arguments))


class PolicyTest(unittest.TestCase):
    def assert_speculates_again(self, behaviour: str, method: str, is_cautious: Callable[[str], bool]) -> None:
        """The method gets cautious code, and later code that speculates again."""
        arguments = command("-XX:+PrintGraph", "-XX:CompileCommand=exclude,Behaviours::main", "Behaviours", behaviour)
        with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as process:
            timer = threading.Timer(PATIENCE_SECONDS, process.kill)
            timer.start()
            self.addCleanup(timer.cancel)
            assert process.stdout is not None
            history = ""
            for line in process.stdout:
                if line == f"Graph of Behaviours::{method}, optimised\n":
                    history += "c" if is_cautious("".join(iter(process.stdout.readline, "\n"))) else "s"
                if "cs" in history:
                    break
            process.kill()
        self.assertRegex(history, "^s{12,}c+s$")

    def test_a_method_that_becomes_stable_is_pruned_again(self) -> None:
        self.assert_speculates_again("branches", "fickle", lambda graph: "(unreached)" not in graph)

    def test_a_call_site_that_becomes_stable_is_trusted_again(self) -> None:
        self.assert_speculates_again("relinks", "relinked", lambda graph: ".target" in graph)

    def test_a_handler_whose_class_is_never_resolved_is_compiled(self) -> None:
        output = output_of("-XX:+TraceDeoptimization", "-XX:+PrintCompilation", "Behaviours", "catch")
        self.assertIn("caught 200000", output)
        self.assertRegex(output, r"Catcher::catchBoth \(\d+ bytes\)\n")
        self.assertNotRegex(output, r"Catcher::catchBoth .*(deoptimized|not entrant|not compilable)")

    def test_a_loop_that_passes_between_the_tiers_does_not_grow_the_stack(self) -> None:
        output = output_of("-XX:+TraceDeoptimization", "-XX:CompileCommand=exclude,Behaviours::depth",
                           "-XX:CompileCommand=exclude,Behaviours::relinkAndMeasure", "Behaviours", "reentered")
        self.assertGreaterEqual(len(re.findall(r"% .*Behaviours::reentered .*deoptimized", output)), 8)
        _, *from_compiled_code = re.findall(r"^depth (\d+)", output, re.MULTILINE)
        self.assertEqual(len(set(from_compiled_code)), 1, output)

    def test_inlined_methods_deoptimise_into_padded_frames(self) -> None:
        output = output_of("-XX:+HotSpotFrameSizes", "-XX:+TraceDeoptimization", "Behaviours", "nested")
        self.assertRegex(output, r"(?s)deoptimized: unreached at Behaviours::nested .*nested 1\n")

    def test_a_method_that_needs_too_much_memory_stays_interpreted(self) -> None:
        arguments = ["-XX:+PrintCompilation", "-XX:CompileCommand=dontinline,WaitingOperands::*",
                     f"-Xbootclasspath/a:{ASM}", "WaitingOperands"]
        skipped = r"Waiting::sum .*COMPILE SKIPPED: needs more than CompilerMemoryLimit"
        output = output_of("-XX:CompileThreshold=20", "-XX:CompilerMemoryLimit=2m", *arguments)
        self.assertRegex(output, skipped)
        self.assertIn("660000", output)
        # States that did not share their values would take 70 MB more.
        self.assertNotRegex(output_of("-XX:CompileThreshold=20", "-XX:CompilerMemoryLimit=60m", *arguments), skipped)


if __name__ == "__main__":
    unittest.main()
