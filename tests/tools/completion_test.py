"""Completion, as a user of each shell gets it."""

import os
import pty
import shutil
import subprocess
import unittest
from pathlib import Path

from cli_case import PROGRAM, SOURCE, CliCase

SHELLS = SOURCE / "tools/cli/args/shells"

# What is typed, and what Tab adds to it.
LINES = {
    "dynmsg conv": "ert",
    "dynmsg help expl": "ain",
    "dynmsg convert --canon": "ical",
    "dynmsg convert --to tx": "tpb",
    "dynmsg convert --to=js": "on",
    "dynmsg show -s library.p": "roto",
    "dynmsg show -s library.proto -t Shel": "f",
    "dynmsg show --schema=library.proto --type=library.She": "lf",
    "dynmsg describe TransformerA": "rgs",
    "dynmsg show restock": "ed.txtpb",
    "dynmsg show -s absent.proto -t Shel": "",
}


class Completion(CliCase):
    def shell(self, name, *arguments, **options):
        if not shutil.which(name) and not os.environ.get("CI"):
            self.skipTest(f"{name} is not installed")
        path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
        environment = {"PATH": path, "HOME": self.folder, "TERM": "dumb"}
        return subprocess.Popen([name, *arguments], cwd=self.folder, env=environment, **options)

    def check_on_terminal(self, command, setup):
        """Types each line and Tab, and has the shell write the result to a file."""
        keys = "".join(f"{line}\t\x01echo >>completed \n" for line in LINES)
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        with self.shell(*command, **streams, start_new_session=True):
            os.close(terminal)
            os.write(keyboard, f"{setup}; PS1=$((6 * 7))ready\n".encode())
            screen = b""
            while b"42ready" not in screen:
                screen += os.read(keyboard, 4096)
            os.write(keyboard, f"{keys}exit\n".encode())
            try:
                while os.read(keyboard, 4096):
                    pass
            except OSError:  # How Linux says that the other side has closed.
                pass
        expected = [typed + added for typed, added in LINES.items()]
        self.assertEqual(self.read("completed").decode().splitlines(), expected)

    def test_bash(self):
        self.check_on_terminal(["bash", "--norc", "-i"], f"source '{SHELLS}/bash.sh'")

    def test_zsh(self):
        self.write("functions/_dynmsg", (SHELLS / "dynmsg.zsh").read_text())
        setup = "bindkey -e; fpath=($PWD/functions $fpath); autoload compinit; compinit -uD"
        self.check_on_terminal(["zsh", "-f", "-i"], setup)

    def test_fish(self):
        for typed, added in LINES.items():
            script = f"source '{SHELLS}/dynmsg.fish'; complete --do-complete '{typed}'"
            with self.shell("fish", "--no-config", "-c", script, stdout=subprocess.PIPE) as fish:
                offered = [line.decode().split()[0] for line in fish.stdout]
            self.assertEqual(offered, [typed.split()[-1] + added] if added else [], typed)

    def test_a_suffix_is_offered_only_if_one_type_has_it(self):
        self.write(
            "two.proto", "message A { message Id {} } message B { message Id {} } message Ink {}"
        )
        lines = self.dynmsg("--complete", "show", "-s", "two.proto", "-t", "I").lines
        self.assertEqual(lines, ["words", "Ink\t"])

    def test_after_two_dashes_only_files_follow(self):
        self.assertEqual(self.dynmsg("--complete", "show", "--", "--t").lines, ["files"])


if __name__ == "__main__":
    unittest.main()
