#!/usr/bin/env python3
"""Times getting one field from 1,000 small files: `dynmsg get` against a Python protobuf script.

Run it with a Python that has protobuf, and give it an optimized dynmsg. Each side is one process
that loads the same descriptor set, parses every file and prints the field. The runs alternate.
"""

import argparse
import importlib.metadata
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
FILE_COUNT = 1000

PEER = """
import sys
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
pool = descriptor_pool.DescriptorPool()
with open(sys.argv[1], "rb") as schema:
    for file in descriptor_pb2.FileDescriptorSet.FromString(schema.read()).file:
        pool.Add(file)
shelf = message_factory.GetMessageClass(pool.FindMessageTypeByName("library.Shelf"))
for name in sys.argv[2:]:
    with open(name, "rb") as file:
        print(shelf.FromString(file.read()).name)
"""


def make_inputs(folder: Path) -> tuple[Path, list[Path], bytes]:
    """Returns the descriptor set, the files, and the output that they must give."""
    schema = folder / "library.binpb"
    subprocess.run(
        ["protoc", f"-I{SAMPLES}", "--include_imports", f"-o{schema}", "library.proto"], check=True
    )
    shelf = (SAMPLES / "shelf.binpb").read_bytes()
    names = [b"shelf %04d" % number for number in range(FILE_COUNT)]
    files = [folder / f"{number}.binpb" for number in range(FILE_COUNT)]
    for name, file in zip(names, files, strict=True):
        # A later field 1 replaces the sample's name.
        file.write_bytes(shelf + bytes([0x0A, len(name)]) + name)
    return schema, files, b"".join(name + b"\n" for name in names)


def milliseconds(command: list[str | Path], expected: bytes) -> float:
    start = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    elapsed = time.perf_counter() - start
    if output != expected:
        sys.exit(f"{command[0]} printed something else")
    return 1000 * elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dynmsg", help="the program to time")
    parser.add_argument("--runs", type=int, default=21)
    arguments = parser.parse_args()

    peer = f"Python protobuf {importlib.metadata.version('protobuf')}"
    with tempfile.TemporaryDirectory() as folder:
        schema, files, expected = make_inputs(Path(folder))
        commands: dict[str, list[str | Path]] = {
            "dynmsg get": [arguments.dynmsg, "get", "-s", schema, "-t", "Shelf", "name", *files],
            peer: [sys.executable, "-c", PEER, schema, *files],
        }
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(arguments.runs):
            for name, command in commands.items():
                times[name].append(milliseconds(command, expected))

    for name, runs in times.items():
        print(
            f"{name}: median {statistics.median(runs):.1f} ms, {min(runs):.1f} to {max(runs):.1f}"
        )
    ratio = statistics.median(times[peer]) / statistics.median(times["dynmsg get"])
    print(f"dynmsg is {ratio:.1f} times as fast")


if __name__ == "__main__":
    main()
