"""The first few generated programs, in every mode."""

import os
import unittest
from pathlib import Path

from differential import MODE_OPTIONS, Bench, run


class SliceTest(unittest.TestCase):
    def test_every_mode_agrees_with_hotspot(self) -> None:
        bench = Bench(Path(os.environ["TOSCA_BUILD"]), [])
        self.assertEqual(run(bench, range(60), list(MODE_OPTIONS), failure_limit=5), 0)


if __name__ == "__main__":
    unittest.main()
