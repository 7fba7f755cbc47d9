"""The C ABI is that of the last release, and so is the C++ ABI unless the soname differs.

.ci/run runs this after the build. The stored files are those of g++ 12 on x86-64.
"""

import lzma
import os
import platform
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import abi

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("DYNMSG_BUILD_DIR", SOURCE / "build"))

# What dynmsg.h lets grow at its end: options, and structs that the library hands out by pointer.
MAY_GROW = r"dynmsg_(\w+_options|place|record|match|difference|violation)"


def structs_that_may_grow(xml):
    """By name: the whole definition, its opening tag, and the members by their names."""
    definition = rf"((<class-decl name='({MAY_GROW})' size-in-bits[^>]*>).*?)</class-decl>"
    member = r"(<data-member [^>]*>\s*<var-decl name='(\w+)'.*?</data-member>)"
    return {
        name: (whole, tag, {key: text for text, key in re.findall(member, whole, re.DOTALL)})
        for whole, tag, name, *_ in re.findall(definition, xml, re.DOTALL)
    }


def without_growth(new, old):
    """The description `new`, less the members that were appended to such structs since `old`.

    A suppression of abidiff would also hide their other changes.
    """
    before = structs_that_may_grow(old)
    for name, (whole, tag, members) in structs_that_may_grow(new).items():
        _, old_tag, old_members = before.get(name, ("", tag, members))
        if len(members) > len(old_members) and list(members)[: len(old_members)] == [*old_members]:
            size = r"size-in-bits='\d+'"
            shrunk = re.sub(size, re.search(size, old_tag)[0], tag)
            new = new.replace(whole, shrunk + "".join(members[key] for key in old_members))
    return new


def soname_in(symbols):
    return re.search(r"soname='(.*?)'", symbols)[1]


@unittest.skipUnless(platform.machine() == "x86_64", "the release is described for x86-64")
class Abi(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        abi.describe(SOURCE, BUILD / "libdynmsg.so", cls.folder)
        cls.now = {part: (cls.folder / f"{part}.xml").read_text() for part in abi.PARTS}
        cls.released = {
            part: lzma.decompress((abi.RELEASED / f"{part}.xml.xz").read_bytes()).decode()
            for part in abi.PARTS
        }

    def breaks(self, old, new):
        """What abidiff reports beyond additions, or nothing."""
        files = [self.folder / "old.xml", self.folder / "new.xml"]
        files[0].write_text(old)
        files[1].write_text(without_growth(new, old))
        command = ["abidiff", "--no-default-suppression", "--no-added-syms", *files]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        self.assertIn(done.returncode, (0, 4, 12), "abidiff itself failed")
        return done.stdout if done.returncode else ""

    def cpp_breaks(self, old, new):
        if soname_in(old["symbols"]) != soname_in(new["symbols"]):
            return ""
        return self.breaks(old["cpp"], new["cpp"]) + self.breaks(old["symbols"], new["symbols"])

    def edited(self, header, old, new):
        """A copy of the include folder, with one edit."""
        include = self.folder / "include"
        shutil.copytree(SOURCE / "include", include, dirs_exist_ok=True)
        text = (include / "dynmsg" / header).read_text()
        self.assertIn(old, text)
        (include / "dynmsg" / header).write_text(text.replace(old, new, 1))
        return include

    def c_breaks_after(self, old, new, since):
        abi.describe_headers("c", self.edited("dynmsg.h", old, new), self.folder)
        return self.breaks(since["c"], (self.folder / "c.xml").read_text())

    def unpinned(self, include):
        flags = ["-std=c++20", "-fsyntax-only", "-Wno-invalid-offsetof"]
        command = ["g++", *flags, f"-I{include}", SOURCE / "tests/package/layout_pins.cpp"]
        return subprocess.run(command, stderr=subprocess.PIPE, text=True).stderr

    def test_the_c_interface_is_compatible(self):
        self.assertEqual(self.breaks(self.released["c"], self.now["c"]), "")
        exported = r"<elf-symbol name='(dynmsg_\w+)'"
        released = set(re.findall(exported, self.released["symbols"]))
        self.assertIn("dynmsg_parse", released)
        self.assertEqual(released - set(re.findall(exported, self.now["symbols"])), set())

    def test_the_cpp_interface_is_compatible_or_the_soname_differs(self):
        self.assertEqual(self.cpp_breaks(self.released, self.now), "")

    def test_the_offsets_that_inline_code_relies_on_hold(self):
        self.assertEqual(self.unpinned(SOURCE / "include"), "")

    def test_a_change_to_the_c_interface_is_found(self):
        for old, new, named in [
            ("dynmsg_merge(", "dynmsg_join(", "dynmsg_merge"),
            ("dynmsg_int(int64_t", "dynmsg_int(int32_t", "dynmsg_int"),
            ("size_t field_count;", "size_t field_count, added;", "dynmsg_type_info"),
            ("bool is_list;\n  bool is_map;", "bool is_map;\n  bool is_list;", "is_list"),
            ("DYNMSG_UNPACK_ANY = 4", "DYNMSG_UNPACK_ANY = 4096", "DYNMSG_UNPACK_ANY"),
        ]:
            self.assertIn(named, self.c_breaks_after(old, new, self.released))

    def test_options_may_grow_only_at_their_end(self):
        last = "size_t max_memory;"
        self.assertEqual(self.c_breaks_after(last, last + " size_t added;", self.now), "")
        for new in ["size_t added; " + last, "double max_memory; size_t added;"]:
            self.assertIn("dynmsg_decode_options", self.c_breaks_after(last, new, self.now))

    def test_a_change_to_the_cpp_interface_is_found_under_one_soname(self):
        include = self.edited("layout.hpp", "std::uint32_t index = 0;", "std::uint64_t index = 0;")
        self.assertIn("static assertion failed", self.unpinned(include))
        abi.describe_headers("cpp", include, self.folder)
        moved = self.now | {"cpp": (self.folder / "cpp.xml").read_text()}
        self.assertIn("FieldLayout", self.cpp_breaks(self.now, moved))
        renamed = self.now | {"symbols": self.now["symbols"].replace("7bundled", "7shipped")}
        self.assertIn("bundled", self.cpp_breaks(self.now, renamed))


if __name__ == "__main__":
    unittest.main()
