"""Large input is read by machine code, with the same results."""

import re
import unittest
from pathlib import Path

from cli_case import BOOK, CliCase, delimited, varint

NEVER = {"DYNMSG_MACHINE_CODE": "never"}
ALWAYS = {"DYNMSG_MACHINE_CODE": "always"}
UNASKED = {"DYNMSG_MACHINE_CODE": ""}


def book(index):
    title = b"%d " % index + b"x" * 3000
    return b"\x0a" + varint(len(title)) + title


class Specialized(CliCase):
    def books(self, count, last=b""):
        records = delimited(*map(book, range(count)))
        return self.write(f"{count}.delimited", records + last)

    def has_code(self, *arguments, env):
        with self.start("convert", *BOOK, *arguments, env=env) as program:
            program.stdout.read(1)  # It then waits for the full pipe.
            maps = Path(f"/proc/{program.pid}/maps").read_text()
            program.kill()
        return re.search(r"r-xp 0+ 00:00 0 *$", maps, re.MULTILINE) is not None

    def test_only_input_that_repays_it_gets_code(self):
        small, large = self.books(500), self.books(5000)
        if not self.has_code(small, env=ALWAYS):
            self.skipTest("this build or processor has no machine code")
        self.assertFalse(self.has_code(small, env=UNASKED))
        self.assertTrue(self.has_code(large, env=UNASKED))
        self.assertFalse(self.has_code(large, "--limit", "500", env=UNASKED))
        self.assertFalse(self.has_code(large, env=NEVER))

    def test_results_and_errors_are_the_same(self):
        name = self.books(5000, last=b"\x02\x0a\x05")
        for command in (["hash"], ["check"], ["uniq"], ["get", "year"], ["set", "year=1"]):
            with self.subTest(command):
                status = 1 if command == ["check"] else 2
                with_code = self.dynmsg(*command, *BOOK, name, env=UNASKED, status=status)
                without = self.dynmsg(*command, *BOOK, name, env=NEVER, status=status)
                self.assertIn("only 0 remain", with_code.out if status == 1 else with_code.err)
                self.assertTrue(vars(with_code) == vars(without))


if __name__ == "__main__":
    unittest.main()
