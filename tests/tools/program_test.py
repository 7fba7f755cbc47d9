"""`-s PROGRAM`: the descriptors in compiled files, against those that protoc writes."""

import gzip
import os
import subprocess
import unittest
from pathlib import Path

from cli_case import PROGRAM, SOURCE, CliCase, grpcurl, skip_all, varint

GRPCURL = grpcurl()
GRPC_SOURCES = Path("/usr/share/grpc-proto")
if not GRPC_SOURCES.exists():
    skip_all("grpc-proto is not installed")

ELF = b"\x7fELF\x02\x01\x01" + bytes(57)


class Programs(CliCase):
    def descriptor(self, name, source):
        """What a generator stores for the file."""
        self.write(name, source)
        subprocess.run(["protoc", "-o", "set", name], cwd=self.folder, check=True)
        whole = self.read("set")
        return whole[2 if whole[1] < 0x80 else 3 :]

    def source(self, type_name, *schema):
        text = self.dynmsg("describe", *schema, "--to", "proto", "-t", type_name).out
        return [line for line in text.splitlines() if line.strip() and "//" not in line]

    def test_generated_cpp_has_the_schema_of_its_source(self):
        orders = SOURCE / "tests/runtime/capi/orders.proto"
        found = os.environ["DYNMSG_GENERATED_PROGRAM"]
        self.dynmsg("compat", orders, found)
        self.assertEqual(self.source("shop.Order", "-s", found), self.source("Order", "-s", orders))

    def test_shared_and_static_libraries_have_theirs(self):
        folder = subprocess.check_output(["pkg-config", "--variable=libdir", "protobuf"], text=True)
        for name in ["libprotobuf.so", "libprotobuf.a"]:
            listed = self.dynmsg("describe", "-s", Path(folder.strip(), name)).out
            for type_name in ["Timestamp", "FileDescriptorSet", "Api", "Struct"]:
                self.assertIn(f"google.protobuf.{type_name}", listed)

    def test_a_go_program_has_the_schema_of_its_source(self):
        name = "grpc.reflection.v1.ServerReflectionResponse"
        source = GRPC_SOURCES / "grpc/reflection/v1/reflection.proto"
        self.dynmsg("compat", "-t", name, source, GRPCURL)
        self.dynmsg("compat", "-t", name, GRPCURL, source)

    def test_a_descriptor_ends_where_other_constants_begin(self):
        one = self.descriptor(
            "one.proto", 'syntax = "proto2"; message One { optional int32 a = 1; }'
        )
        two = self.descriptor(
            "two.proto", 'syntax = "proto3"; message Two { One2 b = 1; } message One2 {}'
        )
        expected = self.dynmsg(
            "compile", "-s", self.write("both.binpb", self.as_set(one, two))
        ).data
        for after in [
            b"",
            b"\0",
            b'"\x03abc',
            b"b\x02no",
            b"P\x00",
            b"p\x01",
            b"B\x01\xff",
            b"\x12\x01a",
        ]:
            for pack in [bytes, lambda data: gzip.compress(data, mtime=0)]:
                with self.subTest(after=after, pack=pack):
                    self.write("program", ELF + pack(one) + after + pack(two) + after + pack(one))
                    self.assertEqual(self.dynmsg("compile", "-s", "program").data, expected)

    def as_set(self, *files):
        return b"".join(b"\n" + varint(len(file)) + file for file in files)

    def test_programs_for_other_systems_are_read(self):
        one = self.descriptor("one.proto", 'syntax = "proto3"; message One {}')
        for start in [b"MZ\x90\0", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"]:
            self.assertIn(
                "One", self.dynmsg("describe", "-s", self.write("a.out", start + one)).out
            )

    def test_an_import_is_needed_only_for_its_types(self):
        self.write("marks.proto", 'syntax = "proto3";')
        types = self.descriptor("types.proto", 'syntax = "proto3"; message Item {}')
        imports = 'import "marks.proto"; import public "types.proto";'
        api = self.descriptor(
            "api.proto", f'syntax = "proto3"; {imports} message Box {{ Item a = 1; }}'
        )
        self.write("program", ELF + api)
        self.fails("describe", "-s", "program", saying=["program", "was not found"])
        self.write("library.so", ELF + types)
        self.assertIn("Box", self.dynmsg("describe", "-s", "program", "-s", "library.so").out)

    def test_a_program_without_descriptors_says_so(self):
        for program in [PROGRAM, self.write("names", ELF + b"\n\x07a.proto\x12\x01p")]:
            self.fails("describe", "-s", program, saying="the program holds no descriptors")

    def test_much_that_only_looks_like_descriptors_is_refused(self):
        start = b"\n\x07a.proto" + b"\x22" + varint(1 << 21)
        self.write("program", ELF + start * 400_000)
        self.fails("describe", "-s", "program", saying="too much of the program")


if __name__ == "__main__":
    unittest.main()
