"""Objects and exceptions are made only where they are needed, and without the flag everywhere."""

import functools
import re
import unittest

from support import CLASSES, TOSCA, run

ALLOCATES = r"= (New|Box|Call)\b"


@functools.cache
def graphs(*options: str) -> str:
    return run(TOSCA, "-Xbatch", "-XX:+PrintGraph", "-XX:+VerifyGraph", "-XX:-UseOnStackReplacement",
               "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Escapes::main",
               "-XX:CompileCommand=dontinline,Escapes::opaque", *options, "-cp", CLASSES, "Escapes")


def busy_blocks_of(method: str, *options: str, least_frequency: float = 0.0) -> str:
    """Those of the method's last optimised graph that run at least so often for each call."""
    graph = re.findall(rf"^Graph of Escapes::{method}, optimised\n(.*?)\n\n", graphs(*options), re.MULTILINE | re.DOTALL)[-1]
    blocks = re.findall(r"^B\d+ frequency (\S+).*\n((?:  .*\n?)*)", graph, re.MULTILINE)
    return "".join(nodes for frequency, nodes in blocks if float(frequency) >= least_frequency)


class EscapesTest(unittest.TestCase):
    def assert_spares(self, flag: str, method: str, least_frequency: float = 0.0) -> None:
        self.assertNotRegex(busy_blocks_of(method, least_frequency=least_frequency), ALLOCATES)
        self.assertRegex(busy_blocks_of(method, flag, least_frequency=least_frequency), ALLOCATES)

    def test_an_object_is_made_on_the_rare_path_that_needs_it(self) -> None:
        self.assert_spares("-XX:-PartialEscapeAnalysis", "rarePath", least_frequency=0.5)

    def test_objects_go_through_a_phi(self) -> None:
        self.assert_spares("-XX:-DoEscapeAnalysis", "merged")

    def test_a_new_object_meets_an_old_one(self) -> None:
        self.assert_spares("-XX:-DoEscapeAnalysis", "optional")

    def test_a_new_object_is_kept_apart_from_null(self) -> None:
        self.assert_spares("-XX:-DuplicateTails", "nullable")

    def test_boxes_go_round_a_loop(self) -> None:
        self.assert_spares("-XX:-DoEscapeAnalysis", "boxed")

    def test_a_loop_that_starts_with_an_old_object_is_peeled(self) -> None:
        self.assert_spares("-XX:-PeelLoops", "carried", least_frequency=2)

    def test_a_record_hashes_itself_without_existing(self) -> None:
        self.assert_spares("-XX:-DoEscapeAnalysis", "hashed")

    def test_a_failed_check_is_a_jump(self) -> None:
        self.assertNotIn("Call", busy_blocks_of("caught"))
        self.assertIn("Call", busy_blocks_of("caught", "-XX:-DeferExceptions"))

    def test_a_throw_is_a_jump(self) -> None:
        self.assert_spares("-XX:-DeferExceptions", "thrown")


if __name__ == "__main__":
    unittest.main()
