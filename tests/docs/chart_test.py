"""The benchmark's chart must show the figures of its page."""

import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Chart(unittest.TestCase):
    def test_the_chart_is_drawn_from_the_table_beside_it(self) -> None:
        page = (ROOT / "docs/benchmark.md").read_bytes()
        drawn = subprocess.check_output(
            [sys.executable, ROOT / "tools/dev/bench/chart.py"], input=page
        )
        self.assertEqual(drawn, (ROOT / "docs/benchmark.svg").read_bytes())


if __name__ == "__main__":
    unittest.main()
