#!/usr/bin/env python3
"""Times whole commands against the engine operations in them, and two cores against one.

Give it the folder of an optimized build. It prints a table in Markdown, and exits with 1 if a
figure misses its target. docs/benchmark.md has the method.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from taxi import Workload, make_workloads

ROOT = Path(__file__).resolve().parents[4]
PROGRAM = "tools/cli/dynmsg"
ENGINE = "tools/dev/bench/commands/engine-time"

# Each command, the engine operations in it, and how many times as long as they it may take.
COMMANDS = [
    ("check", "parse", 2.0),
    ("get FARE", "parse+select+print", 2.0),
    ("get --count FARE", "parse+select", 2.0),
    ("hash", "parse+fingerprint", 2.0),
    ("convert --to json", "parse+to_json", 1.4),
]
LEAST_SPEEDUP = 1.7

Command = list[str | Path]


def run(command: Command, cores: list[int], stdout: int) -> tuple[float, float, bytes]:
    """Returns the seconds on the processor and on the clock, and the output."""
    os.sched_setaffinity(0, cores)
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, check=False)
    elapsed, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != 0:
        sys.exit(f"{command} failed: {done.stderr.decode()}")
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return used, elapsed, done.stdout


def measure(build: Path, workload: Workload, cores: list[int], rounds: int) -> bool:
    """Prints the rows of a workload, and returns whether they meet their targets."""
    engine: Command = [build / ENGINE, workload.sample, workload.type, workload.fare]

    def engine_seconds(operations: str) -> float:
        timer: Command = [*engine, operations, str(workload.records), *workload.schema]
        return float(run(timer, cores[:1], subprocess.PIPE)[2])

    met = True
    for name, operations, most in COMMANDS:
        words = [workload.fare if word == "FARE" else word for word in name.split()]
        command: Command = [build / PROGRAM, *words, *workload.flags(), workload.file]
        runs = [
            (
                engine_seconds("parse"),
                engine_seconds(operations),
                *run(command, cores[:1], subprocess.DEVNULL)[:2],
                run(command, cores, subprocess.DEVNULL)[1],
            )
            for _ in range(rounds)
        ]
        parse, alone, used, on_one, on_two = (
            float(min(column)) for column in zip(*runs, strict=True)
        )
        speedup = on_one / on_two
        met = met and used <= most * alone and speedup >= LEAST_SPEEDUP
        spelled = ", ".join(operations.split("+"))
        print(
            f"| {workload.name} | `{name}` | {used:.2f} | {spelled} | {alone:.2f} "
            f"| {used / alone:.2f} | {most:.1f} | {used / parse:.2f} | {speedup:.2f} |",
            flush=True,
        )
    return met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a Meson build folder")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of records")
    parser.add_argument("--keep", type=Path, help="write the inputs to this folder, and leave them")
    parser.add_argument("--no-build", action="store_true")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    data = Path(os.environ.get("DYNMSG_TEST_DATA") or ROOT.parent / "shared")
    cores = sorted(os.sched_getaffinity(0))[:2]
    if len(cores) < 2:
        sys.exit("error: this needs two cores")
    if not arguments.no_build:
        subprocess.run(["ninja", "-C", build, PROGRAM, ENGINE], stdout=sys.stderr, check=True)

    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        workloads = make_workloads(build / PROGRAM, data, folder, arguments.scale)
        print(
            "| Records | Command | Seconds | Engine | Seconds | Ratio | Target | Ratio to parse "
            "| Two cores |"
        )
        print("|---|---|--:|---|--:|--:|--:|--:|--:|")
        met = [measure(build, workload, cores, arguments.rounds) for workload in workloads]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
