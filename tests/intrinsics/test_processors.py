"""Templates and leaves choose their instructions by the processor. QEMU stands in for the older ones."""

import unittest

from java import run as java_tests
from support import MODE_OPTIONS, TOSCA, run


class Processors(unittest.TestCase):
    def check(self, processor: str, name: str, mode: str) -> None:
        command = ["qemu-x86_64", "-cpu", processor, str(TOSCA), *MODE_OPTIONS[mode]]
        self.assertEqual(java_tests.failure_of(command, name), "")

    def test_nothing_beyond_x86_64_v2(self) -> None:
        for name, mode in [("Intrinsics", "int"), ("Arithmetic", "int"), ("FoldingArithmetic", "batch"),
                           ("Dispatch", "batch"), ("MathInstructions", "int"), ("Base64Texts", "int")]:
            with self.subTest(name):
                self.check("Nehalem", name, mode)

    def test_ciphers_without_aes_or_pclmul(self) -> None:
        self.check("Nehalem", "Ciphers", "default")

    def test_avx2_and_pclmul_without_sha_or_avx512(self) -> None:
        self.check("Haswell", "Intrinsics", "int")

    def test_signal_handlers_survive_the_emulator_s_misaligned_stack(self) -> None:
        for name, mode in [("OverflowInThread", "int"), ("NullMessages", "int"), ("Overflow", "batch")]:
            with self.subTest(name):
                self.check("Nehalem", name, mode)

    def test_an_older_one_is_refused(self) -> None:
        self.assertIn("x86-64-v2", run("qemu-x86_64", "-cpu", "core2duo", TOSCA, "-version", status=1))


if __name__ == "__main__":
    unittest.main()
