#!/usr/bin/env python3
"""Times records becoming a pyarrow table: `dynmsg.read_arrow` against Python protobuf and pyarrow.

Run it with a Python that has those three packages. docs/benchmark.md has the method.
"""

import argparse
import gc
import math
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import dynmsg
import google.protobuf
import pyarrow
from google.protobuf.internal import api_implementation
from peer import Peer
from workloads import TYPES, Workloads, delimited


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    table = action()
    elapsed = time.perf_counter() - start
    del table
    return elapsed


def speeds(workloads: Workloads, name: str, megabytes: float, rounds: int) -> list[float]:
    """Megabytes a second for dynmsg and for the peer."""
    type = dynmsg.Schema.from_bytes(workloads.descriptor_set).message(TYPES[name])
    peer = Peer(workloads.message_class(TYPES[name]))
    records = workloads.records(name)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "records.delimited"
        sides = [
            lambda: pyarrow.table(dynmsg.read_arrow(file, type, threads=1)),
            lambda: peer.table(records),
        ]
        file.write_bytes(delimited(records))
        if peer.comparable(sides[0]()) != peer.comparable(sides[1]()):
            sys.exit(f"error: the tables of {name} differ")
        records *= math.ceil(megabytes * 1e6 / sum(map(len, records)))
        file.write_bytes(delimited(records))
        times = [[seconds(side) for side in sides] for _ in range(rounds)]
    return [sum(map(len, records)) / 1e6 / min(side) for side in zip(*times, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", action="append", choices=TYPES, help="default: all")
    parser.add_argument("--megabytes", type=float, default=4, help="repeat records to this size")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()

    gc.disable()  # It would slow only the peer.
    workloads, ratios = Workloads(), []
    peer = f"protobuf {google.protobuf.__version__} ({api_implementation.Type()})"
    print(f"| Workload | dynmsg, MB/s | {peer}, MB/s | Ratio |\n|---|--:|--:|--:|")
    for name in arguments.workload or TYPES:
        ours, theirs = speeds(workloads, name, arguments.megabytes, arguments.rounds)
        ratios.append(ours / theirs)
        print(f"| `{name}` | {ours:.0f} | {theirs:.1f} | {ratios[-1]:.1f} |", flush=True)
    print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.1f} |")


if __name__ == "__main__":
    main()
