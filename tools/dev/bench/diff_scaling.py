#!/usr/bin/env python3
"""Measures how the time of `dynmsg diff` grows with the length of a list.

usage: tools/dev/bench/diff_scaling.py PATH_TO_DYNMSG
"""

import random
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

LENGTHS = (10_000, 100_000, 1_000_000)
RUNS = 3
SCHEMA = """syntax = "proto3";
message Item { fixed32 id = 1; fixed32 version = 2; }
message List { repeated Item items = 1; }
"""

Items = list[tuple[int, int]]
Case = Callable[[int], tuple[Items, Items]]


def distinct(length: int) -> Items:
    return [(index, 1) for index in range(1, length + 1)]


def one_insertion(length: int) -> tuple[Items, Items]:
    old = distinct(length)
    return old, [*old[: length // 2], (0, 2), *old[length // 2 :]]


def one_in_a_hundred_removed_from_two_values(length: int) -> tuple[Items, Items]:
    old = [(random.randrange(2), 1) for _ in range(length)]
    return old, [item for item in old if random.randrange(100)]


def all_changed(length: int) -> tuple[Items, Items]:
    old = distinct(length)
    return old, [(index, 2) for index, _ in old]


def shuffled(length: int) -> tuple[Items, Items]:
    old = distinct(length)
    return old, random.sample(old, length)


def encoded(items: Items) -> bytes:
    return b"".join(
        b"\x0a\x0a\x0d%b\x15%b" % (index.to_bytes(4, "little"), version.to_bytes(4, "little"))
        for index, version in items
    )


def processor_seconds(command: list[str], folder: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    status = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=False).returncode
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if status != 1:
        sys.exit(f"diff exited with {status}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    program = str(Path(sys.argv[1]).resolve())
    command = [program, "diff", "-s", "list.proto", "-t", "List", "old", "new"]
    cases: list[Case] = [
        one_insertion,
        one_in_a_hundred_removed_from_two_values,
        all_changed,
        shuffled,
    ]
    random.seed(1)
    print("| Messages in the list |", " | ".join(f"{length:,}" for length in LENGTHS), "|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "list.proto").write_text(SCHEMA)
        for case in cases:
            times = []
            for length in LENGTHS:
                for side, items in zip(("old", "new"), case(length), strict=True):
                    (folder / side).write_bytes(encoded(items))
                best = min(processor_seconds(command, folder) for _ in range(RUNS))
                times.append(f"{1000 * best:,.0f} ms")
            print("|", case.__name__.replace("_", " "), "|", " | ".join(times), "|", flush=True)


if __name__ == "__main__":
    main()
