#!/usr/bin/env python3
"""Runs the examples of README.md and docs/*.md, by the convention in docs/development.md."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SECONDS_ALLOWED = 300
SKIPPED = 77


@dataclass
class Block:
    first_line: int
    lines: list[str]


@dataclass
class Command:
    line: int
    text: str
    expected: list[str] = field(default_factory=list)


def blocks_of(page: Path, language: str) -> list[Block]:
    text = page.read_text()
    fences = re.finditer(r"^ *(`{3,}) *(\S*).*\n((?:.*\n)*?) *\1 *$", text, re.MULTILINE)
    return [
        Block(text.count("\n", 0, fence.start(3)) + 1, textwrap.dedent(fence[3]).splitlines())
        for fence in fences
        if fence[2] == language
    ]


def is_unfinished(command: str) -> bool:
    """Whether a command goes on in the next line: after a backslash, a pipe or `<<WORD`."""
    here_document = re.search(r"(?<!<)<< *['\"]?(\w+)", command)
    if here_document:
        return here_document[1] not in command.splitlines()
    return command.endswith(("\\", "|"))


def commands_of(block: Block) -> list[Command]:
    commands: list[Command] = []
    for number, line in enumerate(block.lines, block.first_line):
        if commands and is_unfinished(commands[-1].text):
            commands[-1].text += "\n" + line
        elif line.startswith("$ "):
            commands.append(Command(number, line[2:]))
        elif commands:
            commands[-1].expected.append(line)
        else:
            raise ValueError(f"line {number}: a console block must start with '$ '")
    return commands


def matches(expected: list[str], output: str) -> bool:
    """A line `...` stands for any lines. White space at the end of a line or of all is ignored."""

    def tidy(text: str) -> list[str]:
        return [line.rstrip() + "\n" for line in text.rstrip().splitlines()]

    wanted = tidy("\n".join(expected))
    pattern = "".join(r"(?:.*\n)*?" if x.strip() == "..." else re.escape(x) for x in wanted)
    return re.fullmatch(pattern, "".join(tidy(output))) is not None


@contextmanager
def samples_copy(page: Path, build: Path) -> Iterator[Path]:
    """Its parent folder is temporary too, for files that the examples should not see."""
    with tempfile.TemporaryDirectory(prefix="dynmsg-docs-") as scratch:
        folder = shutil.copytree(ROOT / "tools/samples", Path(scratch) / "samples")
        if "signup.proto" in page.read_text():
            writer = [ROOT / "tools/dev/rules-schemas", build / "tools/cli/dynmsg", folder]
            subprocess.run(writer, check=True)
        yield folder


def execute(command: list[str], folder: Path, build: Path) -> subprocess.CompletedProcess[str]:
    tools = [str(build / "tools" / name) for name in ("cli", "examples", "examples/plugins")]
    programs = [*tools, os.environ["PATH"]]
    environment = os.environ | {"PATH": os.pathsep.join(programs), "LC_ALL": "C.UTF-8"}
    environment.pop("DYNMSG_SCHEMA_PATH", None)
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="backslashreplace",
        timeout=SECONDS_ALLOWED,
    )


def console_failures(page: Path, build: Path) -> list[str]:
    commands = [command for block in blocks_of(page, "console") for command in commands_of(block)]
    marker = "<end of an example's output>"
    # Keeps `$?` for the next command.
    separator = f'\nlast_status=$?; printf %s "{marker}"; (exit $last_status)\n'
    with samples_copy(page, build) as folder:
        script = folder.parent / "examples.sh"
        script.write_text("".join(command.text + separator for command in commands))
        *outputs, rest = execute(["bash", str(script)], folder, build).stdout.split(marker)
    failures = []
    for command, output in zip(commands, outputs, strict=False):
        if not matches(command.expected, output):
            expected = "\n".join(command.expected)
            failures.append(
                f"{page}:{command.line}: $ {command.text}\n"
                f"--- the page says\n{expected}\n--- it printed\n{output}"
            )
    if len(outputs) < len(commands):
        failures.append(f"{page}:{commands[len(outputs)].line}: the shell stopped here\n{rest}")
    return failures


def compile_command(source: Path, program: Path, build: Path) -> list[str]:
    """Uses the compiler, the fmt and the sanitizers of the build."""

    def introspect(part: str) -> Any:
        return json.loads((build / f"meson-info/intro-{part}.json").read_text())

    options = {option["name"]: option["value"] for option in introspect("buildoptions")}
    fmt = next(entry for entry in introspect("dependencies") if entry["name"] == "fmt")
    library = next(target for target in introspect("targets") if target["type"] == "shared library")
    command: list[str] = library["target_sources"][0]["compiler"]
    command += ["-std=c++20", "-pthread", f"-I{ROOT / 'include'}", *fmt["compile_args"]]
    if options["b_sanitize"] not in ("none", []):
        chosen = options["b_sanitize"]
        command += ["-fsanitize=" + (chosen if isinstance(chosen, str) else ",".join(chosen))]
    command += [*options["cpp_args"], str(source), "-o", str(program), *options["cpp_link_args"]]
    if re.search(r"<dynmsg/(query\w*|rules)\.hpp>", source.read_text()):
        folder = build / "runtime/query"
        command += [f"-L{folder}", f"-Wl,-rpath,{folder}", "-ldynmsg-query"]
    return command + [f"-L{build}", f"-Wl,-rpath,{build}", "-ldynmsg", *fmt["link_args"]]


def cpp_failures(page: Path, build: Path) -> list[str]:
    includes, body, promises = ["#include <dynmsg/dynmsg.hpp>"], [], []
    for block in blocks_of(page, "cpp"):
        body.append(f"#line {block.first_line} {json.dumps(str(page))}")
        for number, line in enumerate(block.lines, block.first_line):
            if line.startswith("#include"):
                includes.append(line)
            body.append("" if line.startswith("#include") else line)
            if promise := re.search(r"// prints: (.*)", line):
                promises.append((number, promise[1].strip()))
    if not body:
        return []
    with samples_copy(page, build) as folder:
        source, program = folder.parent / "examples.cpp", folder.parent / "examples"
        lines = [*includes, "void examples() {", *body, "}", "int main() { examples(); }", ""]
        source.write_text("\n".join(lines))
        result = execute(compile_command(source, program, build), folder, build)
        if result.returncode != 0:
            return [f"{page}: the C++ examples do not compile\n{result.stdout}"]
        result = execute([str(program)], folder, build)
    if result.returncode != 0:
        return [f"{page}: the C++ examples end with status {result.returncode}\n{result.stdout}"]
    printed = [line.strip() for line in result.stdout.splitlines()]
    return [
        f"{page}:{number}: no line reads {text!r}\n--- it printed\n{result.stdout}"
        for number, text in promises
        if text not in printed
    ]


def excerpt_failures(page: Path) -> list[str]:
    """A block under `<!-- from FILE -->` must stand in that file, indentation aside."""

    def tidy(text: str) -> str:
        return "".join(f"\n{line.strip()}" for line in text.splitlines()) + "\n"

    excerpts = re.findall(r"<!-- from (\S+) -->\n```.*\n((?:.*\n)*?)```", page.read_text())
    return [
        f"{page}: {name} does not have these lines\n{lines}"
        for name, lines in excerpts
        if not (ROOT / name).is_file() or tidy(lines) not in tidy((ROOT / name).read_text())
    ]


def failures_of(page: Path, build: Path) -> list[str]:
    try:
        return console_failures(page, build) + cpp_failures(page, build) + excerpt_failures(page)
    except (ValueError, subprocess.TimeoutExpired) as error:
        return [f"{page}: {error}"]
    except subprocess.CalledProcessError as error:
        if error.returncode != SKIPPED:
            return [f"{page}: {error}"]
        print(f"skipped: the examples of {page.name}")
        return []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, metavar="PAGE", help="default: all")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="a built Meson folder")
    arguments = parser.parse_args()
    pages = arguments.pages or [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda page: failures_of(page, arguments.build.resolve()), pages))
    for page, failures in zip(pages, results, strict=True):
        print(*failures, f"{'FAILED' if failures else 'ok'}: {page.name}", sep="\n")
    return 1 if any(results) or not pages else 0


if __name__ == "__main__":
    sys.exit(main())
