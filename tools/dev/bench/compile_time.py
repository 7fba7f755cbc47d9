#!/usr/bin/env python3
"""Times dynmsg's .proto compiler, and its start, beside protoc 36.2. Prints Markdown tables.

usage: compile_time.py PATH_TO_DYNMSG
"""

import os
import platform
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SOURCES = "google/cloud/[a-d]*/v1/*.proto"  # Of googleapis.

Command = list[str | Path]


def npm_package(name: str) -> Path:
    folder = subprocess.check_output([ROOT / "tools/dev/npm-package", name], text=True)
    return Path(folder.strip()) / name.partition("@")[0]


def run(command: Command, folder: Path, cores: list[int]) -> tuple[float, float]:
    """The seconds on the clock, and the peak of resident memory in MB."""
    os.sched_setaffinity(0, cores)
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    if status != 0:
        sys.exit(f"error: {command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    program = Path(sys.argv[1]).resolve()
    machine = platform.machine().replace("aarch64", "aarch_64")
    protoc = npm_package("protoc@36.2.0") / f"bin/protoc-linux-{machine}"
    apis = npm_package("google-proto-files@5.0.3")
    cores = sorted(os.sched_getaffinity(0))

    files = sorted(str(file.relative_to(apis)) for file in apis.glob(SOURCES))
    theirs: Command = [protoc, "-I.", f"-I{protoc.parents[1] / 'include'}", "-o/dev/null", *files]
    theirs += ["--include_imports", "--include_source_info", "--retain_options"]
    ours: Command = [program, "compile", "-I.", "--source-info", *(f"-s{file}" for file in files)]
    rows = {
        "protoc, one core": (theirs, cores[:1]),
        "dynmsg, one core": (ours, cores[:1]),
        f"dynmsg, {len(cores)} cores": (ours, cores),
    }
    rounds = [[run(command, apis, used) for command, used in rows.values()] for _ in range(5)]
    best = [min(runs) for runs in zip(*rounds, strict=True)]
    print(f"| {len(files)} files | Seconds | Times as fast | Peak memory, MB | Of protoc's |")
    print("|---|--:|--:|--:|--:|")
    for name, (seconds, memory) in zip(rows, best, strict=True):
        speedup, share = best[0][0] / seconds, memory / best[0][1]
        print(f"| {name} | {seconds:.2f} | {speedup:.1f} | {memory:.0f} | {share:.2f} |")

    starts: dict[str, Command] = {
        "`protoc --version`": [protoc, "--version"],
        "`dynmsg --version`": [program, "--version"],
        "`show -s library.proto`": [program, "show", "-slibrary.proto", "-tShelf", "shelf.binpb"],
        "`show` with the bundled schemas": [program, "show", "-tTransformerArgs", "args.txtpb"],
    }
    samples = ROOT / "tools/samples"
    rounds = [[run(command, samples, cores) for command in starts.values()] for _ in range(300)]
    print("\n| Start | ms |\n|---|--:|")
    for name, runs in zip(starts, zip(*rounds, strict=True), strict=True):
        print(f"| {name} | {statistics.median(seconds for seconds, _ in runs) * 1000:.1f} |")


if __name__ == "__main__":
    main()
