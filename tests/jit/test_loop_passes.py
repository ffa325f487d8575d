"""Which loops get vectors, and how wide; and what else a loop is spared."""

import re
import unittest
from functools import cache
from pathlib import Path

from support import CLASSES, TOSCA, run


@cache
def output_with(*options: str) -> str:
    return run(TOSCA, "-Xbatch", "-XX:+PrintGraph", "-XX:+VerifyGraph", "-XX:-UseOnStackReplacement",
               "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,LoopPasses::main", *options,
               "-cp", CLASSES, "LoopPasses")


def graph_of(method: str, *options: str) -> str:
    pattern = rf"^Graph of LoopPasses::{method}, optimised\n(.*?)\n\n"
    return re.sub(r" \{.*", "", re.findall(pattern, output_with(*options), re.MULTILINE | re.DOTALL)[-1])


def last_loop_of(method: str, *options: str) -> str:
    graph = graph_of(method, *options)
    return graph[graph.rindex(" loop "):]


def lanes_of(method: str, *options: str) -> list[int]:
    return [int(lanes) for lanes in re.findall(r"VectorRounds (\d+) lanes", graph_of(method, *options))]


@unittest.skipUnless(" avx2" in Path("/proc/cpuinfo").read_text(), "the processor has no AVX2")
class VectorsTest(unittest.TestCase):
    def test_the_widest_value_decides_the_lanes(self) -> None:
        self.assertEqual([lanes_of(method) for method in ("add", "mask", "count", "write")], [[8], [32], [8], [8]])

    def test_flags_narrow_the_vectors_or_leave_them_out(self) -> None:
        self.assertEqual(lanes_of("add", "-XX:MaxVectorSize=16"), [4])
        self.assertEqual(lanes_of("add", "-XX:MaxVectorSize=8"), [])
        self.assertEqual(lanes_of("add", "-XX:-VectorizeLoops"), [])

    def test_rounds_that_depend_on_each_other_are_unrolled_instead(self) -> None:
        for method in "prefixSums", "total":
            self.assertEqual(lanes_of(method), [], method)
            self.assertEqual(last_loop_of(method).count("Branch"), 4, method)

    def test_a_store_on_both_sides_of_a_branch_is_one(self) -> None:
        self.assertEqual(lanes_of("bothSides"), [8])

    def test_a_loop_of_few_rounds_gets_none(self) -> None:
        self.assertEqual(lanes_of("few"), [])


class LoopsTest(unittest.TestCase):
    def test_a_field_stays_in_a_register(self) -> None:
        self.assertNotRegex(last_loop_of("scatter"), r"(Load|Add) .*\.position")
        self.assertRegex(last_loop_of("scatter", "-XX:-CarryFieldsInLoops"), r"(Load|Add) .*\.position")

    def test_a_store_to_a_buffer_changes_none_of_its_fields(self) -> None:
        self.assertNotRegex(last_loop_of("write"), r"\.(hb|limit|address|bigEndian)")

    def test_a_load_takes_over_its_constant_and_its_mask(self) -> None:
        self.assertRegex(last_loop_of("neighbours"), r"Load .* Z\[17\]")
        self.assertNotRegex(last_loop_of("neighbours", "-XX:-UseMemoryOperands"), r"Z\[|\[17\]")

    def test_a_stride_that_stops_short_of_the_limit_needs_no_range_check(self) -> None:
        self.assertNotIn("Guard", last_loop_of("pairs"))


if __name__ == "__main__":
    unittest.main()
