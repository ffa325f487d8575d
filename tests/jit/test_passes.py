"""Each pass has its effect on a small graph, and without its flag it has not."""

import re
import unittest

from support import CLASSES, TOSCA, run


def graph_of(method: str, *options: str) -> str:
    """The optimised graph of the method's last compilation, without its frame states."""
    output = run(TOSCA, "-Xbatch", "-XX:+PrintGraph", "-XX:+VerifyGraph", "-XX:-UseOnStackReplacement",
                 "-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Passes::main",
                 "-XX:CompileCommand=dontinline,Passes::opaque", *options, "-cp", CLASSES, "Passes")
    graph = re.findall(rf"^Graph of Passes::{method}, optimised\n(.*?)\n\n", output, re.MULTILINE | re.DOTALL)[-1]
    return re.sub(r" \{.*", "", graph)


def from_last_loop(graph: str) -> str:
    return graph[graph.rindex(" loop "):]


class PassesTest(unittest.TestCase):
    def assert_removes(self, flag: str, method: str, pattern: str) -> None:
        self.assertNotRegex(graph_of(method), pattern)
        self.assertRegex(graph_of(method, flag), pattern)

    def assert_makes(self, flag: str, method: str, pattern: str) -> None:
        self.assertRegex(graph_of(method), pattern)
        self.assertNotRegex(graph_of(method, flag), pattern)

    def assert_leaves_loop(self, flag: str, method: str, pattern: str) -> None:
        self.assertNotRegex(from_last_loop(graph_of(method)), pattern)
        self.assertRegex(from_last_loop(graph_of(method, flag)), pattern)

    def test_escape_analysis_removes_an_object(self) -> None:
        self.assert_removes("-XX:-DoEscapeAnalysis", "temporary", "New|Load|Store")

    def test_rebuilding_folds_what_escape_analysis_has_shown(self) -> None:
        self.assert_makes("-XX:-RebuildGraph", "lateConstant", r"Shl I\d+, 3")

    def test_rebuilding_reuses_a_load(self) -> None:
        self.assertEqual(graph_of("lateLoad").count(".value"), 1)
        self.assertEqual(graph_of("lateLoad", "-XX:-RebuildGraph").count(".value"), 2)

    def test_rebuilding_inlines_a_call_whose_target_is_known_late(self) -> None:
        self.assert_removes("-XX:-RebuildGraph", "lateTarget", r"Call \S+corners")

    def test_a_path_gets_its_own_copy_of_a_branch_that_it_decides(self) -> None:
        self.assertEqual(graph_of("tail").count("Branch"), 1)
        self.assertEqual(graph_of("tail", "-XX:-DuplicateTails").count("Branch"), 2)

    def test_a_test_is_not_repeated(self) -> None:
        self.assertEqual(graph_of("askedTwice").count("Branch"), 1)
        self.assertEqual(graph_of("askedTwice", "-XX:-DuplicateTails").count("Branch"), 2)

    def test_a_short_loop_is_unrolled(self) -> None:
        unrolled = graph_of("counted", "-XX:-VectorizeLoops")
        self.assertEqual((unrolled.count(" I["), from_last_loop(unrolled).count("Poll")), (4, 1))
        self.assertEqual(graph_of("counted", "-XX:-VectorizeLoops", "-XX:LoopUnrollLimit=0").count("I[16]"), 1)

    def test_an_invariant_load_leaves_its_loop(self) -> None:
        self.assert_leaves_loop("-XX:-HoistLoopInvariants", "invariant", r"\.value")

    def test_a_guard_takes_the_place_of_a_pin(self) -> None:
        self.assert_leaves_loop("-XX:-HoistLoopInvariants", "unknownClass", r"\.value")
        self.assertRegex(graph_of("unknownClass", "-XX:-RebuildGraph"), r"Narrow Passes\$Cell L\d+ after #\d+")

    def test_a_division_stays_under_its_branch(self) -> None:
        self.assertRegex(from_last_loop(graph_of("guarded")), r"(?s)(#\d+) = Branch [^\n]*, 0\n.*Div 1000, I\d+ after \1\b")

    def test_range_checks_leave_a_counted_loop(self) -> None:
        self.assert_leaves_loop("-XX:-RangeCheckElimination", "counted", "Guard")

    def test_an_even_branch_becomes_a_select(self) -> None:
        self.assert_removes("-XX:-UseConditionalMoves", "choice", "Branch")

    def test_critical_sections_share_a_lock(self) -> None:
        self.assertEqual(graph_of("twoSections").count("Lock"), 1)
        self.assertEqual(graph_of("twoSections", "-XX:-CoarsenLocks").count("Lock"), 2)

    def test_a_null_check_becomes_a_fault(self) -> None:
        self.assert_removes("-XX:-ImplicitNullChecks", "field", "Guard")

    def test_a_load_becomes_an_operand(self) -> None:
        self.assert_removes("-XX:-UseMemoryOperands", "field", "Load")

    def test_two_shifts_become_a_rotation(self) -> None:
        self.assertRegex(graph_of("rotation"), r"Rotate I\d+, 5")
        self.assertNotRegex(graph_of("rotation"), "Shl|Ushr")

    def test_a_new_object_gets_no_zeros(self) -> None:
        self.assert_removes("-XX:-ReduceInitialCardMarks", "fresh", r"\.next")

    def test_a_division_by_a_constant_multiplies(self) -> None:
        self.assert_removes("-XX:-ReduceDivision", "division", "Div")


if __name__ == "__main__":
    unittest.main()
