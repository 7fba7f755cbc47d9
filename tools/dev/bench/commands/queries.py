#!/usr/bin/env python3
"""Times `dynmsg select` against ClickHouse on the flat taxi rides, on one core.

Give it the folder of an optimized build. It prints a table in Markdown, and exits with 1 if a
figure misses its target. docs/benchmark.md has the method.
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from run import PROGRAM, ROOT, Command, run
from taxi import RIDE, Workload, make_workloads

CHDB = "chdb@3.4.0"
LEAST_RATIO = 3.0


@dataclass
class Job:
    name: str
    flags: list[str]
    sql: str  # With {} for the table.
    format: str


JOBS = [
    Job(
        "count where `fare > 20`",
        ["--count", "--where", "fare > 20"],
        "SELECT count() FROM {} WHERE fare > 20",
        "CSV",
    ),
    Job(
        "`fare`, `trip_miles` and `company` as CSV",
        ["-e", "fare", "-e", "trip_miles", "-e", "company", "--to", "csv"],
        "SELECT fare, trip_miles, company FROM {}",
        "CSVWithNames",
    ),
]


class ClickHouse:
    """One session for all queries, in the folder of the data."""

    def __init__(self, folder: Path) -> None:
        modules = subprocess.check_output([ROOT / "tools/dev/npm-package", CHDB], text=True)
        (folder / RIDE.name).write_bytes(RIDE.read_bytes())
        self.process = subprocess.Popen(
            ["node", Path(__file__).resolve().with_name("clickhouse.cjs"), modules.strip()],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def seconds(self, job: Job, file: Path, output: Path) -> float:
        assert self.process.stdin and self.process.stdout
        query = job.sql.format(f"file('{file.name}', 'Protobuf')")
        settings = f"format_schema = '{RIDE.name}:Ride', max_threads = 1"
        target = f"INTO OUTFILE '{output}' APPEND FORMAT {job.format}"
        print(f"{query} SETTINGS {settings} {target}", file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline() or sys.exit("error: ClickHouse has failed"))


def rows_of(path: Path) -> Iterator[list[str]]:
    with path.open(newline="") as file:
        yield from csv.reader(file)


def measure(program: Path, peer: ClickHouse, job: Job, rides: Workload, rounds: int) -> bool:
    """Prints the job's row, and returns whether it meets the target."""
    core = sorted(os.sched_getaffinity(0))
    command: Command = [program, "select", *job.flags, *rides.flags(), rides.file]
    ours, theirs = rides.file.with_name("ours.csv"), rides.file.with_name("theirs.csv")
    theirs.write_bytes(b"")
    run([*command, "-o", ours], core, subprocess.DEVNULL)
    peer.seconds(job, rides.file, theirs)
    for our_row, their_row in zip(rows_of(ours), rows_of(theirs), strict=True):
        if our_row != their_row:
            sys.exit(f"error: dynmsg gives {our_row}, and ClickHouse {their_row}")

    turns = [
        (run(command, core, subprocess.DEVNULL)[0], peer.seconds(job, rides.file, Path(os.devnull)))
        for _ in range(rounds)
    ]
    own, other = min(turn[0] for turn in turns), min(turn[1] for turn in turns)
    print(f"| {job.name} | {own:.3f} | {other:.3f} | {other / own:.1f} |", flush=True)
    return other >= LEAST_RATIO * own


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a Meson build folder")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--no-build", action="store_true")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    data = Path(os.environ.get("DYNMSG_TEST_DATA") or ROOT.parent / "shared")
    if not arguments.no_build:
        subprocess.run(["ninja", "-C", build, PROGRAM], stdout=sys.stderr, check=True)

    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    with tempfile.TemporaryDirectory() as folder:
        rides = make_workloads(build / PROGRAM, data, Path(folder))[0]
        peer = ClickHouse(Path(folder))
        with peer.process:
            print("| Job | dynmsg, s | ClickHouse, s | Times as fast |\n|---|--:|--:|--:|")
            met = [measure(build / PROGRAM, peer, job, rides, arguments.rounds) for job in JOBS]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
