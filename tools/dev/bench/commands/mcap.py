#!/usr/bin/env python3
"""Times `check` on an uncompressed MCAP log against the same records delimited.

Give it the folder of an optimized build. It prints a table in Markdown, and exits with 1 if the
log takes more than 1.5 times as long. docs/benchmark.md has the method.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from run import PROGRAM, ROOT, Command, run
from taxi import RIDE, make_workloads

MOST_RATIO = 1.5


def write_log(dynmsg: Path, records: Path) -> Path:
    """With the writer's defaults: chunks of 1 MiB, an index of messages, and all checksums."""
    log, schema = records.with_suffix(".mcap"), records.with_suffix(".binpb")
    subprocess.run([dynmsg, "compile", "-s", RIDE, "-o", schema], check=True)
    modules = subprocess.check_output(
        [ROOT / "tools/dev/npm-package", "@mcap/core@2.2.2"], text=True
    )
    channel = {
        "topic": "/rides",
        "encoding": "protobuf",
        "type": "taxi.Ride",
        "schema": str(schema),
    }
    subprocess.run(
        ["node", ROOT / "tests/tools/write_logs.js", modules.strip()],
        input=json.dumps([{"path": str(log), "channels": [channel], "delimited": str(records)}]),
        text=True,
        check=True,
    )
    return log


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a Meson build folder")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of records")
    arguments = parser.parse_args()
    dynmsg = arguments.build.resolve() / PROGRAM
    data = Path(os.environ.get("DYNMSG_TEST_DATA") or ROOT.parent / "shared")
    all_cores = sorted(os.sched_getaffinity(0))
    met = True
    with tempfile.TemporaryDirectory() as folder:
        rides = make_workloads(dynmsg, data, Path(folder), arguments.scale)[0]
        commands: list[Command] = [
            [dynmsg, "check", *rides.flags(), rides.file],
            [dynmsg, "check", write_log(dynmsg, rides.file)],
        ]
        print("| Cores | Delimited, s | MCAP, s | Ratio |\n|--:|--:|--:|--:|")
        for cores in (all_cores[:1], all_cores[:2]):
            rounds = [
                [run(command, cores, subprocess.DEVNULL)[1] for command in commands]
                for _ in range(arguments.rounds)
            ]
            plain, logged = (min(times[at] for times in rounds) for at in (0, 1))
            print(f"| {len(cores)} | {plain:.3f} | {logged:.3f} | {logged / plain:.2f} |")
            met = met and logged <= MOST_RATIO * plain
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
