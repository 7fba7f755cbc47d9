"""The shared library exports what the public headers declare: all of it, and nothing else."""

import os
import re
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DYNMSG_BUILD_DIR", SOURCE / "build"))
# One run checks one library. Each but the core has headers of its own.
PART = os.environ.get("DYNMSG_LIBRARY", "core")
LIBRARY = BUILD / ("libdynmsg" if PART == "core" else f"runtime/{PART}/libdynmsg-{PART}")


def part_of(header):
    if header.name.startswith(("query", "rules")):
        return "query"
    return "remote" if header.stem == "remote" else "core"


def code_of(pattern):
    paths = (SOURCE / "include/dynmsg").glob(pattern)
    text = "".join(path.read_text() for path in paths if part_of(path) == PART)
    return re.sub(r"//.*|#define .*", "", text)


CPP = code_of("*.hpp")
C_FUNCTIONS = set(re.findall(r"\b(dynmsg_\w+)\(", code_of("*.h")))
# A class that is only named, as in `class State;`, is not public.
CLASSES = set(re.findall(r"\b(?:class|struct) (?:DYNMSG_API )?(\w+) *[:{]", CPP))
FUNCTIONS = set(re.findall(r"\bDYNMSG_API\b[^;{]*?\b(\w+|operator\W+?)\((?!\)>)", CPP))
CALLED = set(re.findall(r"\b(\w+)\(", CPP))


def output_of(*command):
    return subprocess.check_output(command, text=True, env=os.environ | {"LC_ALL": "C"})


def defined_symbols(*options):
    """Pairs of nm's letter and the demangled name."""
    listing = output_of("nm", "--demangle", "--defined-only", "--extern-only", *options)
    return set(re.findall(r"^[0-9a-f]+ (\w) (.*)", listing, re.MULTILINE))


def parts_of(symbol):
    """The scopes and the name inside namespace dynmsg, or nothing for a symbol outside it."""
    symbol = re.sub(r"\[abi:\w+\]|(?<=::Element)<[\w:]+>", "", symbol)
    found = re.match(r"dynmsg::((?:\w+::)*)(operator[^(]*|~?\w+)\(", symbol)
    return [*found[1].split("::")[:-1], found[2]] if found else []


def is_public(symbol):
    if described := re.fullmatch(r"(?:typeinfo|typeinfo name|vtable) for dynmsg::(\w+)", symbol):
        # Whoever implements an interface that is all inline has a copy of its type information.
        return described[1] in CLASSES | {"SchemaStore"}
    parts = parts_of(symbol)
    if not parts:
        return symbol in C_FUNCTIONS
    *scopes, name = parts[1:] if parts[0] == "detail" else parts
    if not scopes:
        return name in FUNCTIONS and (parts[0] != "detail" or name.startswith("raise"))
    is_special = name.lstrip("~") == scopes[-1] or name.startswith("operator")
    return CLASSES.issuperset(scopes) and (is_special or name in CALLED)


class Exports(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.exported = {name for _, name in defined_symbols("-D", f"{LIBRARY}.so")}

    def test_the_rule_refuses_other_libraries_and_internals(self):
        for symbol in [
            "google::protobuf::Arena::Reset()",
            "fmt::v9::vformat(int)",
            "XXH3_128bits",
            "dynmsg::Field& std::deque<dynmsg::Field>::emplace_back<>()",
            "typeinfo for std::exception",
            "dynmsg::detail::MessageDef::find(int) const",
            "dynmsg::detail::diagnose(int)",
            "dynmsg::RecordReader::State::next()",
        ]:
            self.assertFalse(is_public(symbol), symbol)

    def test_only_what_the_headers_declare_is_exported(self):
        self.assertEqual(sorted(name for name in self.exported if not is_public(name)), [])

    def test_every_declared_function_is_exported(self):
        self.assertGreater(len(C_FUNCTIONS | FUNCTIONS), {"core": 50, "query": 5}.get(PART, 1))
        self.assertEqual(C_FUNCTIONS - self.exported, set())
        names = {parts_of(symbol)[-1] for symbol in self.exported if parts_of(symbol)}
        self.assertEqual(FUNCTIONS - names, set())

    def test_no_definition_of_a_public_function_is_hidden(self):
        # The static library has them all. Those that are weak are inline, or templates.
        strong = {name for kind, name in defined_symbols(f"{LIBRARY}.a") if kind == "T"}
        self.assertGreater(len(strong), len(C_FUNCTIONS))
        outside_detail = {name for name in strong if parts_of(name)[:-1] == [] and parts_of(name)}
        public = set(filter(is_public, strong)) | outside_detail
        self.assertEqual(sorted(public - self.exported), [])

    @unittest.skipIf(PART != "core", "the core has these")
    def test_every_element_has_its_members(self):
        definitions = re.findall(r"public detail::Element<detail::(\w+)>", CPP)
        self.assertIn("FieldDef", definitions)
        names = {re.sub(r"\[abi:\w+\]", "", name) for name in self.exported}
        for definition in definitions:
            for member in ["name", "full_name", "comments", "options", "file"]:
                element = f"dynmsg::detail::Element<dynmsg::detail::{definition}>"
                self.assertIn(f"{element}::{member}() const", names)

    @unittest.skipIf(PART != "core", "the core has these")
    def test_the_exception_can_be_caught_by_type(self):
        for part in ["typeinfo", "typeinfo name", "vtable"]:
            self.assertIn(f"{part} for dynmsg::Exception", self.exported)

    def test_all_libraries_have_one_soname_version(self):
        dynamic = output_of("readelf", "--dynamic", f"{LIBRARY}.so")
        self.assertIn(f"Library soname: [{LIBRARY.name}.so.1]", dynamic)


if __name__ == "__main__":
    unittest.main()
