"""Code that stays hot is compiled again, from counts that are kept apart by calling context."""

import functools
import re
import unittest

from support import CLASSES, TOSCA, run


@functools.cache
def output_of(*options: str) -> str:
    return run(TOSCA, "-Xbatch", "-XX:+PrintGraph", "-XX:+PrintCompilation", "-XX:+VerifyGraph",
               "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Stages::main",
               "-XX:CompileCommand=compileonly,Stages*::*", *options, "-cp", CLASSES, "Stages")


def stages_of(method: str, *options: str) -> str:
    pattern = rf" Stages::{method} (?:@ \d+ )?\(\d+ bytes\) *(counting|final|)$"
    return " ".join(stage or "first" for stage in re.findall(pattern, output_of(*options), re.MULTILINE))


def last_graph_of(method: str, *options: str) -> str:
    pattern = rf"^Graph of Stages::{method}, optimised\n(.*?)\n\n"
    return str(re.findall(pattern, output_of(*options), re.MULTILINE | re.DOTALL)[-1])


class StagesTest(unittest.TestCase):
    def test_a_method_is_counted_and_then_left_alone(self) -> None:
        self.assertRegex(stages_of("oneReceiver"), "^first( counting)+ final$")
        self.assertNotIn("Count", last_graph_of("oneReceiver"))
        self.assertEqual(stages_of("oneReceiver", "-XX:-RecompileHotCode"), "first")

    def test_a_callee_has_only_the_receivers_and_branches_of_its_caller(self) -> None:
        self.assertNotRegex(last_graph_of("oneReceiver"), "Call|Div")
        for flag in ("-XX:-RecompileHotCode", "-XX:-UseContextProfile"):
            self.assertRegex(last_graph_of("oneReceiver", flag), "Call")
            self.assertRegex(last_graph_of("oneReceiver", flag), "Div")

    def test_more_than_two_receivers_are_inlined(self) -> None:
        for field in (".amount", ".factor", ".bits", ".inner"):
            self.assertIn(field, last_graph_of("allReceivers"))

    def test_a_newly_found_callee_is_counted_too(self) -> None:
        self.assertRegex(stages_of("wrapped"), "^first( counting){2,} final$")
        self.assertNotIn("Call", last_graph_of("wrapped"))

    def test_a_wrong_guess_leads_to_new_counts(self) -> None:
        self.assertRegex(stages_of("surprised"), "^first(( counting)+ final){2}$")
        self.assertIn("Neg", last_graph_of("surprised"))

    def test_a_frame_that_stays_in_a_loop_gets_final_code(self) -> None:
        self.assertRegex(stages_of("longLoop"), "final$")

    def test_a_method_that_is_too_large_for_a_later_stage_goes_back_to_the_first(self) -> None:
        options = ("-XX:CompilerMemoryLimit=4m", "-XX:CompileCommand=inline,Stages::forced*")
        self.assertEqual(stages_of("outgrows", *options), "first counting first")


if __name__ == "__main__":
    unittest.main()
