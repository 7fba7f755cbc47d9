#!/usr/bin/env python3
"""Measures how time and memory grow when an awkward input gets ten times as large.

usage: tools/dev/bench/growth.py PATH_TO_DYNMSG [CASE...]
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

RUNS = 3
SCHEMA = """syntax = "proto3";
message Top {
  repeated Top items = 1;
  map<int64, int32> by_number = 2;
  map<string, int32> by_name = 3;
  Top child = 4;
  repeated int64 numbers = 5;
}"""

# The schema, as source or as a descriptor set; and the input, which is binary unless it is text.
Job = tuple[str | bytes, str | bytes]


def varint(number: int) -> bytes:
    more = number >> 7
    return bytes([number & 0x7F | 0x80]) + varint(more) if more else bytes([number])


def record(number: int, value: bytes | int) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def entries(number: int, keys: Iterable[bytes | int]) -> Job:
    return SCHEMA, b"".join(record(number, record(1, key) + record(2, 1)) for key in keys)


def wide_type(numbers: range, in_oneof: bool = False) -> Job:
    """Every field, in each of 20 submessages."""
    fields = " ".join(f"int32 f{number} = {number};" for number in numbers)
    body = f"oneof one {{ {fields} }}" if in_oneof else fields
    schema = f'syntax = "proto3"; message Top {{ repeated W w = 1; }} message W {{ {body} }}'
    return schema, record(1, b"".join(record(number, 1) for number in numbers)) * 20


def import_chain(length: int) -> Job:
    """Each file's type has a field of the type before it."""

    def file(index: int) -> bytes:
        message = record(1, b"Top" if index == length - 1 else b"T%d" % index)
        head = record(1, b"%d.proto" % index)
        if index > 0:
            used = b".T%d" % (index - 1)
            message += record(2, record(1, b"f") + record(3, 1) + record(4, 1) + record(6, used))
            head += record(3, b"%d.proto" % (index - 1))
        return record(1, head + record(4, message))

    return b"".join(map(file, reversed(range(length)))), b""


# For each case, the larger of its two sizes.
CASES: dict[str, tuple[int, Callable[[int], Job]]] = {
    "list of messages": (2_000_000, lambda n: (SCHEMA, record(1, record(5, 7)) * n)),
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
        lambda n: (SCHEMA, b"".join(record(10 + n - k, 1) for k in range(n))),
    ),
    "submessage in pieces": (5_000_000, lambda n: (SCHEMA, record(4, record(5, 7)) * n)),
    "packed list in pieces": (5_000_000, lambda n: (SCHEMA, record(5, b"\x01\x02\x03") * n)),
    "import chain": (50_000, import_chain),
    "fields of a type": (60_000, lambda n: wide_type(range(20_000, 20_000 + n))),
    "fields, 8,192 apart": (60_000, lambda n: wide_type(range(3 << 13, n + 3 << 13, 1 << 13))),
    "members of a oneof": (60_000, lambda n: wide_type(range(20_000, 20_000 + n), True)),
}


def write_job(name: str, size: int, folder: Path) -> None:
    schema, data = CASES[name][1](size)
    if isinstance(schema, str):
        (folder / "schema.proto").write_text(schema)
    else:
        (folder / "schema.binpb").write_bytes(schema)
    if isinstance(data, str):
        (folder / ("data.json" if data.startswith("{") else "data.txtpb")).write_text(data)
    else:
        (folder / "data.binpb").write_bytes(data)


def run_once(command: list[str | Path]) -> tuple[float, float]:
    """Milliseconds of processor time, and the peak of resident memory in MiB."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode != 0:
        sys.exit(f"failed: {command}")
    return 1000 * (usage.ru_utime + usage.ru_stime), usage.ru_maxrss / 1024


def measure(program: str, name: str, size: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        # Elsewhere, because a program's peak memory starts at that of its parent.
        writer = multiprocessing.Process(target=write_job, args=(name, size, Path(folder)))
        writer.start()
        writer.join()
        data, schema = sorted(Path(folder).iterdir())
        return min(
            run_once([program, "hash", "-s", schema, "-t", "Top", data]) for _ in range(RUNS)
        )


def main() -> None:
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(CASES):
        sys.exit(__doc__)
    print("| Input | Count | ms | MiB | Time, against a tenth | Memory, against a tenth |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in sys.argv[2:] or CASES:
        size = CASES[name][0]
        small_time, small_memory = measure(sys.argv[1], name, size // 10)
        time, memory = measure(sys.argv[1], name, size)
        ratios = f"{time / small_time:.1f} | {memory / small_memory:.1f}"
        print(f"| {name} | {size:,} | {time:,.0f} | {memory:,.0f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
