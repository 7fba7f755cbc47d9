"""Clang warns of each dangling view and endless loop, and of none of their safe forms."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
CLANG = next(filter(shutil.which, ["clang++-22", "clang++"]), None)
START = """#include <dynmsg/scan.hpp>
using namespace dynmsg;
std::string text();
void use(Value value);
#define GIVEN MessageType& type, Field field, std::string& bytes, DynamicMessage& message, \\
    RecordReader& reader, Projection& few, Scan& scan, ParseOptions options
"""
DANGLING = {
    'auto name = field.options().get<std::string_view>("a");': "dangling",
    'Value value = field.options().get("a");': "dangling",
    'auto list = type.parse(bytes)->list("a");': "dangling",
    'for (Value value : type.parse(bytes)->list("a")) use(value);': "dangling",
    'auto map = type.parse(bytes)->mutable_map("a");': "dangling",
    "auto fields = type.parse(bytes)->fields();": "dangling",
    "auto view = type.parse(bytes)->view();": "dangling",
    'auto child = type.parse(bytes)->get<MessageView>("a");': "dangling",
    "const Error& error = type.parse(bytes).error();": "dangling",
    "Value value = text();": "dangling",
    "Value value = DynamicMessage(type);": "dangling",
    "[] { std::string local; return Value(local); }();": "return-stack-address",
    'for (auto& each : RecordReader::open("a")->messages(type)) use(each);': "dangling",
    "auto parsed = type.parse(text(), {.borrow = true});": "user-defined-warnings",
    "message.parse(text(), {.borrow = true}).value();": "user-defined-warnings",
    "few.parse(text(), message, {.borrow = true}).value();": "user-defined-warnings",
    "while (reader.read(message)) use(message);": "deprecated-declarations",
    "while (reader.next()) use(1);": "deprecated-declarations",
    "while (scan.next()) use(1);": "deprecated-declarations",
}
SAFE = [
    'auto name = field.options().get<std::string>("a");',
    'auto number = field.options().get<int>("a");',
    'use(field.options().get<std::string_view>("a"));',
    'auto all = field.options(); auto name = all.get<std::string_view>("a");',
    'auto name = message.view().get("a").as<std::string_view>();',
    'auto list = type.parse(bytes)->list("a").to_vector<std::string>();',
    'for (auto kept = type.parse(bytes).value(); Value value : kept.list("a")) use(value);',
    'message.set("a", text());',
    "Value value = std::string_view(bytes).substr(1);",
    'for (auto& each : RecordReader::open("a").value().messages(type)) use(each);',
    "auto parsed = type.parse(bytes, {.borrow = true});",
    "auto parsed = type.parse(text(), {.allow_partial = true});",
    "auto parsed = type.parse(text(), options);",
    "while (reader.read(message).value()) use(message);",
    "if (!reader.read(message)) use(1);",
    "if (auto read = reader.read(message)) use(*read);",
    "if (type.parse(bytes)) use(1);",
]


class Lifetimes(unittest.TestCase):
    maxDiff = None

    def test_exactly_the_faulty_statements_get_their_warnings(self):
        cases = [*DANGLING, *SAFE]
        functions = "".join(f"void f{at}(GIVEN) {{ {case} }}\n" for at, case in enumerate(cases))
        flags = ["-std=c++20", "-fsyntax-only", "-Wall", "-Wpedantic", "-Wno-unused"]
        result = subprocess.run(
            [CLANG, *flags, f"-I{INCLUDE}", "-xc++", "-"],
            input=f"{START}#line 1\n{functions}",
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        found = re.findall(r"^(.*?):(\d+):\d+: warning: .*\[-W(.*)\]$", result.stderr, re.MULTILINE)
        warned = {
            cases[int(line) - 1] if file == "<stdin>" else file: name for file, line, name in found
        }
        self.assertEqual(warned, DANGLING)


if __name__ == "__main__":
    if CLANG is None:
        print("skipped: clang++ is not installed")
        sys.exit(1 if os.environ.get("CI") else 77)
    unittest.main()
