#!/usr/bin/env python3
"""Times a pyarrow table becoming a file of records: `dynmsg.write_arrow` against Python protobuf.

Run it with a Python that has those three packages. docs/benchmark.md has the method.
"""

import argparse
import gc
import math
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import dynmsg
import google.protobuf
import pyarrow
from google.protobuf.internal import api_implementation
from peer import Peer
from run import seconds
from workloads import TYPES, Workloads, delimited, undelimited


def peer_seconds(peer: Peer, table: Any, path: Path) -> tuple[float, float]:
    """From the table, and of that time what follows its conversion to dicts."""
    start = time.perf_counter()
    arguments = peer.arguments(table)
    converted = time.perf_counter()
    with path.open("wb") as file:
        file.write(delimited(peer.records(arguments)))
        file.flush()
        os.fsync(file.fileno())  # As `write_arrow` does.
    end = time.perf_counter()
    return end - start, end - converted


def speeds(workloads: Workloads, name: str, options: argparse.Namespace) -> list[float]:
    """Megabytes a second for dynmsg, for the peer, and for the peer when it is given dicts."""
    type = dynmsg.Schema.from_bytes(workloads.descriptor_set).message(TYPES[name])
    peer = Peer(workloads.message_class(TYPES[name]))
    records = workloads.records(name)
    records *= math.ceil(options.megabytes * 1e6 / sum(map(len, records)))
    table = peer.table(records)
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        ours, theirs = Path(folder, "ours.delimited"), Path(folder, "theirs.delimited")
        times = []
        for _ in range(options.rounds):
            for file in (ours, theirs):
                file.unlink(missing_ok=True)
            elapsed = seconds(lambda: dynmsg.write_arrow(ours, table, type))
            times.append([elapsed, *peer_seconds(peer, table, theirs)])
        expected = peer.normalized(records)
        for file in (ours, theirs):
            if peer.normalized(undelimited(file.read_bytes())) != expected:
                sys.exit(f"error: {file.name} does not hold the records of {name}")
    return [sum(map(len, records)) / 1e6 / min(side) for side in zip(*times, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workload", action="append", choices=TYPES, help="default: all")
    parser.add_argument("--megabytes", type=float, default=4, help="repeat records to this size")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--folder", help="where to write; default: the temporary folder")
    options = parser.parse_args()

    gc.disable()  # It would slow only the peer.
    pyarrow.set_cpu_count(1)
    workloads, ratios = Workloads(), []
    peer = f"protobuf {google.protobuf.__version__} ({api_implementation.Type()})"
    print(f"| Workload | dynmsg, MB/s | {peer}, MB/s | Ratio | Ratio to ready dicts |")
    print("|---|--:|--:|--:|--:|")
    for name in options.workload or TYPES:
        ours, theirs, from_dicts = speeds(workloads, name, options)
        ratios.append((ours / theirs, ours / from_dicts))
        figures = f"{ours:.0f} | {theirs:.1f} | {ratios[-1][0]:.1f} | {ratios[-1][1]:.1f}"
        print(f"| `{name}` | {figures} |", flush=True)
    whole, part = map(statistics.geometric_mean, zip(*ratios, strict=True))
    print(f"| geometric mean | | | {whole:.1f} | {part:.1f} |")


if __name__ == "__main__":
    main()
