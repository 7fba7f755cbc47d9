"""What the tests of the command line share.

Meson runs each *_test.py with DYNMSG_PROGRAM set; by hand, build/tools/cli/dynmsg is taken.
"""

import json
import os
import pty
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("DYNMSG_PROGRAM", SOURCE / "build/tools/cli/dynmsg"))
SHELF = ("-s", "library.proto", "-t", "Shelf")
BOOK = ("-s", "library.proto", "-t", "Book")


def skip_all(reason):
    """Ends the file as skipped, or as failed in CI."""
    print(f"skipped: {reason}")
    sys.exit(1 if os.environ.get("CI") else 77)


def npm_modules(*packages):
    """The folder that tools/dev/npm-package has installed them in."""
    command = [SOURCE / "tools/dev/npm-package", "--find", *packages]
    found = subprocess.run(command, capture_output=True, text=True, check=False)
    if found.returncode != 0:
        skip_all(found.stderr.strip())
    return Path(found.stdout.strip())


def grpcurl():
    """The program that .ci/run installs."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    program = cache / "dynmsg/grpcurl/bin/grpcurl"
    if not program.exists():
        skip_all("grpcurl is not installed; run: bash .ci/run install")
    return program


def outside_data(relative):
    """A path in the folder of outside data. Without it the file is skipped, or fails in CI."""
    path = Path(os.environ.get("DYNMSG_TEST_DATA", SOURCE.parent / "shared")) / relative
    if not path.exists():
        skip_all(f"{path} is missing")
    return path


def varint(number):
    out = bytearray()
    while number > 0x7F:
        out.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes(out + bytes([number]))


def delimited(*records):
    return b"".join(varint(len(record)) + record for record in records)


class Outcome:
    """What a run gave: `status`, standard output as `data` and as text `out`, and `err`."""

    def __init__(self, status, data, err):
        self.status = status
        self.data = data
        self.err = err.decode()

    @property
    def out(self):
        return self.data.decode()

    @property
    def lines(self):
        return self.out.splitlines()

    def json(self):
        return json.loads(self.out)


class CliCase(unittest.TestCase):
    """Each test runs in a temporary copy of tools/samples, `self.folder`."""

    maxDiff = None

    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        shutil.copytree(SOURCE / "tools/samples", self.folder, dirs_exist_ok=True)

    def write(self, name, content):
        """Writes text or bytes, and returns the name."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def start(self, *arguments, env=None, **options):
        """The running program, with pipes unless `options` for Popen say otherwise."""
        environment = {**os.environ, "TERM": "xterm"}
        for name in ("DYNMSG_SCHEMA_PATH", "NO_COLOR"):
            environment.pop(name, None)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [PROGRAM, *map(str, arguments)],
            cwd=self.folder,
            env={**environment, **(env or {})},
            **{**pipes, **options},
        )

    def dynmsg(self, *arguments, stdin=b"", status=0, **options):
        """Runs the program to its end, and asserts its exit status."""
        with self.start(*arguments, **options) as process:
            data, err = process.communicate(stdin.encode() if isinstance(stdin, str) else stdin)
        outcome = Outcome(process.returncode, data or b"", err or b"")
        self.assertEqual(outcome.status, status, outcome.err)
        return outcome

    def fails(self, *arguments, saying=(), **options):
        """Asserts exit status 2, and an error that holds each text of `saying`."""
        outcome = self.dynmsg(*arguments, status=2, **options)
        for part in ["error: ", *([saying] if isinstance(saying, str) else saying)]:
            self.assertIn(part, outcome.err)
        return outcome

    def on_terminal(self, *arguments, **options):
        """As `dynmsg`, with standard output on a terminal. For output of up to 4 KiB."""
        screen, terminal = pty.openpty()
        with open(screen, "rb", buffering=0) as reader:
            with open(terminal, "wb") as writer:
                outcome = self.dynmsg(*arguments, stdout=writer, **options)
            try:
                while part := reader.read(4096):
                    outcome.data += part
            except OSError:  # How Linux says that the other side has closed.
                pass
        outcome.data = outcome.data.replace(b"\r\n", b"\n")
        return outcome
