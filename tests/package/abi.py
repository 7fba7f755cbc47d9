#!/usr/bin/env python3
"""Describes the ABI of a checkout and its library, as the files that abidiff compares.

usage: tests/package/abi.py CHECKOUT LIBRARY    writes those of a release to tests/released/abi

A build of the library with debug information takes minutes. So the library gives only its symbols,
and the types come from two probes that are compiled from the headers.
"""

import lzma
import re
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASED = Path(__file__).resolve().parents[1] / "released/abi"
PARTS = ("c", "cpp", "symbols")


def declarations(headers: list[Path]) -> str:
    return re.sub(r"//.*|#define .*", "", "".join(header.read_text() for header in headers))


def includes(headers: list[Path]) -> list[str]:
    return [f"#include <dynmsg/{header.name}>" for header in headers]


def c_probe(headers: list[Path]) -> list[str]:
    """A variable for the type of each function, and for each struct and enum."""
    code = declarations(headers)
    functions = set(re.findall(r"\b(dynmsg_\w+)\(", code))
    types = set(re.findall(r"\b(struct|enum) (\w+) \{", code))
    return [
        *includes(headers),
        *(f"__typeof__({name})* function_{name};" for name in sorted(functions)),
        *(f"{kind} {name}* type_{name};" for kind, name in sorted(types)),
    ]


def cpp_probe(headers: list[Path]) -> list[str]:
    """A variable for each type, and one whose size tells if it can be passed in registers."""
    definition = r"(?<!>\n)^(?:class|struct|enum class) (?:DYNMSG_API )?(\w+) (?:final )?[:{]"
    lines = [*includes(headers), "using namespace dynmsg;", "using namespace dynmsg::detail;"]
    for name in sorted(set(re.findall(definition, declarations(headers), re.MULTILINE))):
        lines.append(f"{name}* type_{name};")
        lines.append(f"char trivial_{name}[1 + std::is_trivially_copyable_v<{name}>];")
    return lines


def write_xml(binary: Path, part: Path) -> None:
    brief = ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-elf-needed"]
    subprocess.run(["abidw", *brief, "--short-locs", "--out-file", part, binary], check=True)


def describe_headers(language: str, include: Path, folder: Path) -> None:
    """Writes c.xml or cpp.xml to the folder."""
    if language == "c":
        lines = c_probe(sorted(include.glob("dynmsg/*.h")))
        compiler = ["gcc", "-std=c11"]
    else:
        # protobuf.hpp is compiled into the host alone.
        headers = sorted(set(include.glob("dynmsg/*.hpp")) - {include / "dynmsg/protobuf.hpp"})
        lines = cpp_probe(headers)
        compiler = ["g++", "-std=c++20", "-femit-class-debug-always"]
    (folder / f"probe.{language}").write_text("\n".join(lines) + "\n")
    flags = ["-g", "-shared", "-fPIC", f"-I{include.resolve()}", "-o", "probe.so"]
    # Of the probe's symbols only its variables count, not instances of templates.
    (folder / "probe.map").write_text("{ global: function_*; type_*; trivial_*; local: *; };")
    flags += ["-Wl,--version-script=probe.map", "-fvisibility=default"]
    subprocess.run([*compiler, *flags, f"probe.{language}"], cwd=folder, check=True)
    write_xml(folder / "probe.so", folder / f"{language}.xml")


def describe(checkout: Path, library: Path, folder: Path) -> None:
    """Writes PART.xml to the folder for each of the parts."""
    describe_headers("c", checkout / "include", folder)
    describe_headers("cpp", checkout / "include", folder)
    subprocess.run(["strip", "-o", folder / "library.so", library], check=True)
    symbols = folder / "symbols.xml"
    write_xml(folder / "library.so", symbols)
    # Whether an inline constructor is exported is up to the compiler, and no program needs it.
    symbols.write_text(
        re.sub(r".*'_ZN6dynmsg6detail7Element\w+EEC[12]E.*\n", "", symbols.read_text())
    )


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        describe(Path(sys.argv[1]), Path(sys.argv[2]), Path(scratch))
        RELEASED.mkdir(exist_ok=True)
        for part in PARTS:
            xml = Path(scratch, f"{part}.xml").read_bytes()
            (RELEASED / f"{part}.xml.xz").write_bytes(lzma.compress(xml))


if __name__ == "__main__":
    main()
