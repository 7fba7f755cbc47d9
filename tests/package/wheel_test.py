"""A repaired wheel works where none of the libraries that it was built with can be found.

.ci/python names two environments: one has that wheel, and one has a package that is not repaired.
"""

import os
import signal
import socket
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parents[1] / "tools/samples"
REPAIRED = Path(os.environ["DYNMSG_REPAIRED"]).resolve()
UNREPAIRED = Path(os.environ["DYNMSG_UNREPAIRED"]).resolve()
FINGERPRINT = "fe800c3d367c0180fe16026b9d495c58"  # Of args.txtpb.

JOB = """
import sys, dynmsg
type = dynmsg.Schema.bundled().message("TransformerArgs")
args = dynmsg.read_message(type, sys.argv[1])
for name in ["args.jsonl.gz", "args.tfrecord.zst"]:
    dynmsg.write_records(name, [args])
    print(*[record.fingerprint() for record in dynmsg.read_records(name, type)])
"""


@pytest.fixture
def run(tmp_path):
    """Runs a program of an environment, and hides all libraries outside that."""
    auditor = tmp_path / "hide_libraries.so"
    subprocess.run(["cc", "-shared", "-fPIC", HERE / "hide_libraries.c", "-o", auditor], check=True)

    def run_in(environment, program, *arguments, stdout=subprocess.PIPE):
        return subprocess.run(
            [environment / "bin" / program, *arguments],
            env={"LD_AUDIT": str(auditor), "VISIBLE_FOLDER": str(environment)},
            cwd=tmp_path,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
        )

    return run_in


def test_the_libraries_are_hidden_indeed(run):
    for command in [("python", "-c", "import dynmsg"), ("dynmsg", "--version")]:
        assert "cannot open shared object file" in run(UNREPAIRED, *command).stderr


def test_the_wheel_says_that_it_suits_other_distributions():
    [metadata] = REPAIRED.glob("lib/*/site-packages/dynmsg-*.dist-info/WHEEL")
    assert "-manylinux_" in metadata.read_text()


def test_the_package_has_its_libraries_and_schemas(run):
    done = run(REPAIRED, "python", "-c", JOB, SAMPLES / "args.txtpb")
    assert (done.stderr, done.stdout.split()) == ("", [FINGERPRINT] * 2)


def test_the_command_has_its_libraries_and_schemas(run):
    where = ["--where", "key.matches('^p.rm$')"]
    done = run(REPAIRED, "dynmsg", "hash", "-t", "TransformerArgs", *where, SAMPLES / "args.txtpb")
    assert (done.stderr, done.stdout.split()[0]) == ("", FINGERPRINT)


def test_the_command_ends_as_the_program_does(run):
    files = [SAMPLES / "shelf.txtpb", SAMPLES / "restocked.txtpb"]
    diff = ["dynmsg", "diff", "-s", SAMPLES / "library.proto", "-t", "Shelf", *files]
    assert run(REPAIRED, *diff).returncode == 1
    read, write = os.pipe()
    os.close(read)
    with open(write) as closed_pipe:
        done = run(REPAIRED, *diff, stdout=closed_pipe)
    assert (done.stderr, done.returncode) == ("", -signal.SIGPIPE)


def test_only_the_network_needs_libcurl(run):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        done = run(REPAIRED, "dynmsg", "describe", "-s", f"grpc://127.0.0.1:{own.getsockname()[1]}")
    assert "the network needs libcurl" in done.stderr
