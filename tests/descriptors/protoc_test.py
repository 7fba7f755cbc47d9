#!/usr/bin/env python3
"""Our compiler against protoc 36.2: on real schemas, on corner cases and on mutations of those.

usage: protoc_test.py [--all PROGRAM]   With --all it takes every real file, and more mutations.
"""

import difflib
import os
import platform
import random
import re
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
CASES = sorted((SOURCE / "tests/descriptors/sources").glob("*.proto"))
BUILTIN = SOURCE / "descriptors/input/builtin"
GRPC = Path("/usr/share/grpc-proto")
EXHAUSTIVE = sys.argv[1:2] == ["--all"]
PROGRAM = os.path.abspath(sys.argv[2] if EXHAUSTIVE else os.environ["DYNMSG_PROGRAM"])

# What only protoc refuses, as docs/schemas.md lists it.
LENIENT_WITHOUT_EDITION = re.compile(
    r"cannot be set on an entity|JSON name|has the same name as|json_name is not allowed"
    r'|must be (identifier|"true" or "false"|number)|was already set|missing required fields'
    r"|unknown\. Ensure that|is resolved to|is not a (message type|field or extension)"
    r"|was listed twice|should not be set explicitly|Illegal jstype|lazy|is an atomic type"
    r'|Expected identifier, got: \d|option value for "extra"'
)
LENIENT = re.compile(
    r"extension declaration|LITE_RUNTIME|is not a message type|stored in google.protobuf.Any"
)


def skip(cause):
    print(f"skipped: {cause}")
    sys.exit(1 if os.environ.get("CI") else 77)


def npm_package(name):
    found = subprocess.run(
        [SOURCE / "tools/dev/npm-package", "--find", name], capture_output=True, text=True
    )
    if found.returncode != 0:
        skip(found.stderr.strip())
    return Path(found.stdout.strip()) / name.partition("@")[0]


PACKAGE = npm_package("protoc@36.2.0")
GOOGLEAPIS = npm_package("google-proto-files@5.0.3")
PROTOC = PACKAGE / f"bin/protoc-linux-{platform.machine().replace('aarch64', 'aarch_64')}"
if not GRPC.is_dir():
    skip("the package grpc-proto is not installed")


def fields(data):
    """The contents of a message whose fields are all length-delimited with a tag of one byte."""
    at = 0
    while at < len(data):
        size, shift, at = 0, 0, at + 1
        while data[at] & 0x80:
            size, shift, at = size | (data[at] & 0x7F) << shift, shift + 7, at + 1
        size, at = size | data[at] << shift, at + 1
        yield data[at : at + size]
        at += size


def compiled(command):
    """Each file's descriptor by name, or else the error."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "set.binpb"
        run = subprocess.run([*command, "-o", output], capture_output=True)
        if run.returncode not in (0, 1, 2):
            raise AssertionError(f"{command} ended with {run.returncode}: {run.stderr}")
        if run.returncode != 0:
            return run.stderr.decode(errors="replace")
        return {next(fields(file)).decode(): file for file in fields(output.read_bytes())}


def by_protoc(roots, files, source_info=True):
    flags = ["--include_imports", "--retain_options"] + ["--include_source_info"] * source_info
    paths = [f"-I{root}" for root in (*roots, PACKAGE / "include")]
    return compiled([PROTOC, *flags, *paths, *files])


def by_us(roots, files):
    flags = [word for root in roots for word in ("-I", root)]
    flags += [word for file in files for word in ("-s", file)]
    return compiled([PROGRAM, "compile", "--source-info", *flags])


def as_text(descriptor):
    command = [PROTOC, f"-I{PACKAGE / 'include'}", "--decode=google.protobuf.FileDescriptorProto"]
    text = subprocess.check_output([*command, "google/protobuf/descriptor.proto"], input=descriptor)
    return text.decode().splitlines()


def difference(theirs, ours):
    return "\n".join(list(difflib.unified_diff(theirs, ours, "protoc", "dynmsg", lineterm=""))[:60])


def disagreement(theirs, ours):
    """Empty if the descriptors are the same byte for byte. Built-in files have their own test."""
    if isinstance(ours, str):
        return f"only protoc accepts it: {ours}"
    if list(theirs) != list(ours) and sorted(theirs) != sorted(ours):
        return f"the files differ: {set(theirs) ^ set(ours)}"
    for name, descriptor in theirs.items():
        if descriptor != ours[name] and not name.startswith("google/protobuf/"):
            return f"{name} differs:\n{difference(as_text(descriptor), as_text(ours[name]))}"
    return ""


def compare_real(roots, files):
    """The disagreements, and how many of the files protoc compiles."""
    theirs = by_protoc(roots, files)
    if not isinstance(theirs, str):
        return [disagreement(theirs, by_us(roots, files))], len(files)
    parts = [compare_real(roots, [file]) for file in files] if len(files) > 1 else []
    return [fault for faults, _ in parts for fault in faults], sum(count for _, count in parts)


TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\])*"|'[^']*'|\w+|\s+|.""", re.S)
STRANGERS = r"""
optional repeated required map stream group local export public weak option max to inf nan true
false default json_name features packed string bytes double 0 -1 1.5 0x 08 1e 19000 536870912
4294967296 18446744073709551616 "" "\z" '\U00110000' . - ; , = { } [ ] ( ) < > /* // _ A_b
"""


def mutate(text, dice):
    tokens = TOKEN.findall(text)
    solid = [at for at, token in enumerate(tokens) if not token.isspace()]
    at = dice.choice(solid)
    alike = [
        tokens[other] for other in solid if tokens[other][0].isalnum() == tokens[at][0].isalnum()
    ]
    other = dice.choice(STRANGERS.split() if dice.random() < 0.3 else alike)
    tokens[at] = dice.choice(
        ["", other, other, other, f"{other} {tokens[at]}", f"/* c */{tokens[at]}"]
    )
    return "".join(tokens)


def compare_mutant(seed):
    """The disagreement, and whether protoc accepts the source."""
    dice = random.Random(seed)
    original = dice.choice(CASES).read_text()
    text = mutate(original, dice)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "case.proto"
        file.write_text(text)
        theirs, ours = by_protoc([folder], [file]), by_us([folder], [file])
    fault = ""
    if not isinstance(theirs, str):
        fault = disagreement(theirs, ours)
    elif not isinstance(ours, str):
        is_listed = "edition =" not in text and LENIENT_WITHOUT_EDITION.search(theirs)
        fault = "" if is_listed or LENIENT.search(theirs) else f"only protoc refuses it: {theirs}"
    if fault:
        fault = f"seed {seed}: {fault}\n{difference(original.splitlines(), text.splitlines())}"
    return fault, not isinstance(theirs, str)


class ProtocTest(unittest.TestCase):
    def assert_no_faults(self, faults):
        if any(faults):
            self.fail("\n\n".join([fault for fault in faults if fault][:20]))

    def test_corner_cases_give_the_same_descriptors(self):
        for file in CASES:
            theirs = by_protoc([file.parent], [file])
            self.assertIsInstance(theirs, dict, theirs)
            self.assert_no_faults([disagreement(theirs, by_us([file.parent], [file]))])

    def test_real_schemas_give_the_same_descriptors(self):
        jobs = []
        for roots, sample in (([GOOGLEAPIS], 12), ([GRPC, GOOGLEAPIS], 6)):
            files = sorted(roots[0].glob("g*/**/*.proto"))
            folders = sorted({file.parent for file in files})
            for folder in folders if EXHAUSTIVE else random.Random(1).sample(folders, sample):
                jobs.append((roots, sorted(folder.glob("*.proto"))))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(lambda job: compare_real(*job), jobs))
        self.assert_no_faults([fault for faults, _ in results for fault in faults])
        count = sum(count for _, count in results)
        print(f"protoc compiles {count} of {sum(len(files) for _, files in jobs)} real files")
        self.assertGreater(count, 30)

    def test_mutated_sources_are_accepted_and_refused_alike(self):
        seeds = range(int(os.environ.get("DYNMSG_MUTANTS", 10_000 if EXHAUSTIVE else 200)))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(compare_mutant, seeds))
        self.assert_no_faults([fault for fault, _ in results])
        self.assertTrue(0.1 < sum(accepted for _, accepted in results) / len(seeds) < 0.9)

    def test_our_builtin_files_define_what_protocs_do(self):
        names = sorted(str(file.relative_to(BUILTIN)) for file in BUILTIN.rglob("*.proto"))
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "all.proto"
            file.write_text("".join(f'import "{name}";' for name in names))
            theirs, ours = by_protoc([folder], [file], source_info=False), by_us([folder], [file])
        self.assertIsInstance(theirs, dict, theirs)
        self.assertIsInstance(ours, dict, ours)

        def facts(descriptor):
            """All but the sentences, which are each project's own."""
            prose = re.compile(r"(removal_error|deprecation_warning): .*")
            return [prose.sub(r"\1", line) for line in as_text(descriptor)]

        self.assert_no_faults(
            [difference(facts(theirs[name]), facts(ours[name])) for name in names]
        )


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] if EXHAUSTIVE else None)
