#!/usr/bin/env python3
"""Measures how time and memory grow when an awkward input gets ten times as large.

usage: tools/dev/bench/growth.py PATH_TO_DYNMSG [CASE...]

The program must be in its build folder, where the one for the folder follower is too.
"""

import multiprocessing
import os
import random
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

RUNS = 3
SCHEMA = """syntax = "proto3";
message Top {
  repeated Top items = 1;
  map<int64, int32> by_number = 2;
  map<string, int32> by_name = 3;
  Top child = 4;
  repeated int64 numbers = 5;
  double real = 6;
}"""

# The schema, as source or as a descriptor set; and the input, which is binary unless it is text.
Job = tuple[str | bytes, str | bytes]


def varint(number: int) -> bytes:
    more = number >> 7
    return bytes([number & 0x7F | 0x80]) + varint(more) if more else bytes([number])


def wire_field(number: int, value: bytes | int) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def entries(number: int, keys: Iterable[bytes | int]) -> Job:
    return SCHEMA, b"".join(
        wire_field(number, wire_field(1, key) + wire_field(2, 1)) for key in keys
    )


def wide_type(numbers: range, in_oneof: bool = False) -> Job:
    """Every field, in each of 20 submessages."""
    fields = " ".join(f"int32 f{number} = {number};" for number in numbers)
    body = f"oneof one {{ {fields} }}" if in_oneof else fields
    schema = f'syntax = "proto3"; message Top {{ repeated W w = 1; }} message W {{ {body} }}'
    return schema, wire_field(1, b"".join(wire_field(number, 1) for number in numbers)) * 20


def import_chain(length: int) -> Job:
    """Each file's type has a field of the type before it."""

    def file(index: int) -> bytes:
        message = wire_field(1, b"Top" if index == length - 1 else b"T%d" % index)
        head = wire_field(1, b"%d.proto" % index)
        if index > 0:
            used = b".T%d" % (index - 1)
            message += wire_field(
                2, wire_field(1, b"f") + wire_field(3, 1) + wire_field(4, 1) + wire_field(6, used)
            )
            head += wire_field(3, b"%d.proto" % (index - 1))
        return wire_field(1, head + wire_field(4, message))

    return b"".join(map(file, reversed(range(length)))), b""


# For each case, the larger of its two sizes.
HASH_JOBS: dict[str, tuple[int, Callable[[int], Job]]] = {
    "list of messages": (2_000_000, lambda n: (SCHEMA, wire_field(1, wire_field(5, 7)) * n)),
    "list of messages, JSON": (
        2_000_000,
        lambda n: (SCHEMA, '{"items":[' + ",".join(['{"numbers":[7]}'] * n) + "]}"),
    ),
    "list of messages, text": (2_000_000, lambda n: (SCHEMA, "items { numbers: 7 }\n" * n)),
    "map, falling keys": (1_000_000, lambda n: entries(2, range(n, 0, -1))),
    "map, falling keys, JSON": (
        1_000_000,
        lambda n: (SCHEMA, '{"byNumber":{' + ",".join(f'"{n - k}":1' for k in range(n)) + "}}"),
    ),
    "map, keys alike in 40 low bits": (
        1_000_000,
        lambda n: entries(2, range(0, n << 40, 1 << 40)),
    ),
    "map, keys alike at both ends": (
        1_000_000,
        lambda n: entries(3, (b"%b%07d%b" % (b"a" * 16, k, b"z" * 16) for k in range(n))),
    ),
    "unknown fields, falling numbers": (
        2_000_000,
        lambda n: (SCHEMA, b"".join(wire_field(10 + n - k, 1) for k in range(n))),
    ),
    "submessage in pieces": (5_000_000, lambda n: (SCHEMA, wire_field(4, wire_field(5, 7)) * n)),
    "packed list in pieces": (5_000_000, lambda n: (SCHEMA, wire_field(5, b"\x01\x02\x03") * n)),
    "import chain": (50_000, import_chain),
    "fields of a type": (60_000, lambda n: wide_type(range(20_000, 20_000 + n))),
    "fields, 8,192 apart": (60_000, lambda n: wide_type(range(3 << 13, n + 3 << 13, 1 << 13))),
    "members of a oneof": (60_000, lambda n: wide_type(range(20_000, 20_000 + n), True)),
}


@dataclass
class Case:
    size: int  # The larger of its two.
    write: Callable[[int, Path], None]  # Fills a folder with the input of a size.
    arguments: Callable[[Path], list[str]]
    program: str = ""  # Relative to the folder of dynmsg, if it is another.
    status: int = 0


def write_job(job: Job, folder: Path) -> None:
    schema, data = job
    if isinstance(schema, str):
        (folder / "schema.proto").write_text(schema)
    else:
        (folder / "schema.binpb").write_bytes(schema)
    if isinstance(data, str):
        (folder / ("data.json" if data.startswith("{") else "data.txtpb")).write_text(data)
    else:
        (folder / "data.binpb").write_bytes(data)


def hash_case(size: int, job: Callable[[int], Job]) -> Case:
    def arguments(folder: Path) -> list[str]:
        data, schema = sorted(path.name for path in folder.iterdir())
        return ["hash", "-s", schema, "-t", "Top", data]

    return Case(size, lambda n, folder: write_job(job(n), folder), arguments)


def float_tree(leaves: int, width: int, values: random.Random, noise: random.Random) -> bytes:
    """`noise` moves each leaf by less than 0.001, and shuffles each list."""
    if leaves == 1:
        return b"\x31" + struct.pack("<d", 1000 * values.random() + noise.random() / 1001)
    shares = [(leaves + index) // width for index in range(width)]
    items = [wire_field(1, float_tree(share, width, values, noise)) for share in shares if share]
    noise.shuffle(items)
    return b"".join(items)


def diff_case(width: int, tolerance: str, alike: bool) -> Case:
    """Two trees of sets, with floats from 0 to 1,000 as leaves."""

    def write(leaves: int, folder: Path) -> None:
        (folder / "schema.proto").write_text(SCHEMA)
        for side, name in enumerate(("old.binpb", "new.binpb")):
            values = random.Random(0 if alike else side)
            (folder / name).write_bytes(float_tree(leaves, width, values, random.Random(2 + side)))

    flags = f"-s schema.proto -t Top --set ..items --tolerance {tolerance}"
    arguments = f"diff {flags} old.binpb new.binpb".split()
    return Case(200_000, write, lambda _: arguments, status=0 if alike else 1)


def write_plugins(count: int, folder: Path) -> None:
    for index in range(count):
        source = f'syntax = "proto3"; package p{index}; message A {{ string s = 1; }}'
        (folder / f"p{index}.proto").write_text(source)


def untyped_case(size: int, one: bytes) -> Case:
    return Case(
        size,
        lambda n, folder: write_job((SCHEMA, one * n), folder),
        lambda _: ["show", "data.binpb"],
    )


CASES = {name: hash_case(size, job) for name, (size, job) in HASH_JOBS.items()} | {
    "diff, one set within a tolerance": diff_case(200_000, "0.001", alike=True),
    "diff, nested sets within a tolerance": diff_case(4, "0.001", alike=True),
    "diff, unlike nested sets": diff_case(4, "0.001", alike=False),
    "diff, unlike nested sets, wide tolerance": diff_case(4, "10", alike=False),
    "folder follower, files": Case(
        5_000, write_plugins, lambda _: ["."], program="../dev/bench/follow_folder"
    ),
    "show without a type, empty fields": untyped_case(1_000_000, wire_field(3, b"")),
    "show without a type, submessages": untyped_case(500_000, wire_field(1, wire_field(5, 7))),
}


def run_once(command: list[str], folder: Path, status: int) -> tuple[float, float]:
    """Milliseconds of processor time, and the peak of resident memory in MiB."""
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, ending, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(ending)
    if process.returncode != status:
        sys.exit(f"exited with {process.returncode}: {command}")
    return 1000 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024


def write_input(name: str, size: int, folder: Path) -> None:
    CASES[name].write(size, folder)


def measure(dynmsg: Path, name: str, size: int) -> tuple[float, float]:
    case = CASES[name]
    with tempfile.TemporaryDirectory() as folder_name:
        folder = Path(folder_name)
        # Elsewhere, because a program's peak memory starts at that of its parent.
        writer = multiprocessing.Process(target=write_input, args=(name, size, folder))
        writer.start()
        writer.join()
        program = dynmsg.parent / case.program if case.program else dynmsg
        command = [str(program), *case.arguments(folder)]
        return min(run_once(command, folder, case.status) for _ in range(RUNS))


def main() -> None:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(CASES):
        sys.exit(__doc__)
    dynmsg = Path(sys.argv[1]).resolve()
    print("| Input | Count | ms | MiB | Time, against a tenth | Memory, against a tenth |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in sys.argv[2:] or CASES:
        size = CASES[name].size
        small_time, small_memory = measure(dynmsg, name, size // 10)
        time, memory = measure(dynmsg, name, size)
        ratios = f"{time / small_time:.1f} | {memory / small_memory:.1f}"
        print(f"| {name} | {size:,} | {time:,.0f} | {memory:,.0f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
