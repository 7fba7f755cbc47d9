"""Hostile input, given to the program with 1 GiB of address space and 10 seconds of CPU time."""

import gzip
import itertools
import os
import resource
import sys
import unittest

from cli_case import CliCase, varint

if os.environ.get("DYNMSG_SANITIZERS", "none") != "none":
    print("skipped: a sanitizer needs more address space than these tests allow")
    sys.exit(77)

SCHEMA = """syntax = "proto2";
import "google/protobuf/any.proto";
import "google/protobuf/struct.proto";
message Node {
  optional Node child = 1;
  optional google.protobuf.Any any = 2;
  optional google.protobuf.Value value = 3;
  repeated Wide wide = 4;
  repeated int64 numbers = 5;
  optional bytes blob = 6;
}
message Wide { FIELDS }
""".replace("FIELDS", " ".join(f"optional string f{n} = {n};" for n in range(1, 5001)))
NODE = ("-s", "node.proto", "-t", "Node")
DEEP = 200_000
URL = "type.googleapis.com/Node"


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    # The cap is meant for a release build. Without optimization it only ends a hang.
    seconds = 200 if os.environ.get("DYNMSG_OPTIMIZATION") in ("0", "g", "plain") else 10
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))


def wire_field(number, value):
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


def nested(depth, *steps, core=b""):
    """`core` inside `depth` rounds of the steps: a field number, or bytes to put in front."""
    heads, size = [], len(core)
    for step in steps[::-1] * depth:
        heads.append(step if isinstance(step, bytes) else varint(step << 3 | 2) + varint(size))
        size += len(heads[-1])
    return b"".join(reversed(heads)) + core


def descriptor_set(*messages):
    return wire_field(
        1, wire_field(1, "a.proto") + b"".join(wire_field(4, message) for message in messages)
    )


def int_fields(count):
    numbers = range(20_000, 20_000 + count)
    return b"".join(
        wire_field(2, wire_field(1, f"f{number}") + b"\x18" + varint(number) + b"\x20\x01\x28\x05")
        for number in numbers
    )


class Capped(CliCase):
    def setUp(self):
        super().setUp()
        self.write("node.proto", SCHEMA)

    def start(self, *arguments, **options):
        return super().start(*arguments, preexec_fn=capped, **options)

    def refuses(self, name, content, saying, *options):
        with self.subTest(name):
            self.fails("hash", *NODE, *options, self.write(name, content), saying=saying)


class Nesting(Capped):
    def test_every_format_refuses_deep_nesting_even_at_the_highest_limit(self):
        inputs = {
            "messages.binpb": nested(DEEP, 1),
            "groups.binpb": b"\x7b" * DEEP + b"\x7c" * DEEP,
            "objects.json": '{"child":' * DEEP + "{}" + "}" * DEEP,
            "arrays.json": '{"value":' + "[" * DEEP + "]" * DEEP + "}",
            "anys.json": '{"any":' + f'{{"@type":"{URL}","any":' * DEEP + "{}" + "}" * (DEEP + 1),
            "messages.txtpb": "child{" * DEEP + "}" * DEEP,
            "numbered.txtpb": "15{" * DEEP + "}" * DEEP,
            "anys.txtpb": f"any{{[{URL}]{{" * DEEP + "}}" * DEEP,
        }
        for name, content in inputs.items():
            self.refuses(name, content, "than the limit of 100")
            self.refuses(name, content, "than the limit of 1000", "--max-depth", 1000)

    def test_json_that_is_skipped_cannot_nest_without_bound(self):
        content = '{"other":' + "[" * DEEP + "]" * DEEP + "}"
        self.refuses("skipped.json", content, "than the limit of 100", "--ignore-unknown-keys")

    def test_payloads_of_any_are_unpacked_only_down_to_the_limit(self):
        name = self.write("anys.binpb", nested(20_000, 2, wire_field(1, URL), 2))
        self.fails("convert", *NODE, "--to", "json", name, saying="than the limit of 100")
        self.assertIn("type_url", self.dynmsg("convert", *NODE, "--to", "txtpb", name).out)
        self.assertIn(name, self.dynmsg("hash", *NODE, "--unpack-any", name).out)
        self.assertIn("than the limit of 100", self.dynmsg("check", *NODE, name, status=1).out)

    def test_bytes_without_a_type_are_opened_only_down_to_the_limit(self):
        name = self.write("deep.binpb", nested(DEEP, 1))
        self.assertLess(len(self.dynmsg("show", name).lines), 1000)


class Size(Capped):
    def test_a_length_alone_allocates_nothing(self):
        length = varint(2_000_000_000)
        for number in (1, 5, 6, 15):
            self.refuses("cut.binpb", varint(number << 3 | 2) + length + b"\x00", "only 1 remain")
        frames = {"delimited": length, "grpc": b"\x00" + (2_000_000_000).to_bytes(4, "big")}
        for framing, header in frames.items():
            self.fails("hash", *NODE, "--framing", framing, stdin=header, saying="only 0 remain")

    def test_empty_submessages_of_a_wide_type_stop_at_the_memory_limit(self):
        self.refuses("wide.binpb", b"\x22\x00" * 100_000, "memory")
        self.refuses("wide.json", '{"wide":[' + "{}," * 100_000 + "{}]}", "memory")
        self.refuses("wide.txtpb", "wide{}" * 100_000, "memory")

    def test_the_payloads_of_any_share_the_memory_limit(self):
        payload = b"\x22\x00" * 2000  # 160 MB when parsed.
        for _ in range(20):
            payload = b"\x22\x00" * 2000 + wire_field(
                2, wire_field(1, URL) + wire_field(2, payload)
            )
        name = self.write("anys.binpb", payload)
        self.fails("convert", *NODE, "--to", "json", name, saying="more memory than")
        self.assertIn("type_url", self.dynmsg("convert", *NODE, "--to", "txtpb", name).out)
        self.assertIn(name, self.dynmsg("hash", *NODE, "--unpack-any", name).out)
        self.assertIn("more memory than", self.dynmsg("check", *NODE, name, status=1).out)
        other = self.write("other.binpb", payload[:-2] + b"\x28\x01")
        self.assertIn(
            "value", self.dynmsg("diff", *NODE, "--unpack-any", name, other, status=1).out
        )

    def test_a_stream_that_expands_a_thousandfold_is_read_a_record_at_a_time(self):
        one = wire_field(6, bytes(10_000_000))
        member = gzip.compress(varint(len(one)) + one)
        self.assertLess(1000 * len(member), len(one))
        name = self.write("many.delimited.gz", member * 110)
        self.assertEqual(len(self.dynmsg("hash", *NODE, name).lines), 110)

    def test_a_record_that_expands_past_the_limit_is_refused(self):
        members = gzip.compress(b"1" * 10_000_000) * 300
        frame = b"\x01" + len(members).to_bytes(4, "big") + members
        for name, content in {"a.gz": members, "a.jsonl.gz": members, "a.grpc": frame}.items():
            self.refuses(name, content, "limit of 50000000 bytes", "--max-record-size", "50M")
        self.refuses("a.gz", members, "out of memory after")

    def test_lack_of_memory_names_the_file_and_the_record(self):
        def second_of(count):
            record = b"\x22\x00" * count
            return self.write("wide.delimited", b"\x00" + varint(len(record)) + record)

        saying = ["wide.delimited: record 2", "out of memory"]
        for command in (["check"], ["hash"], ["show"], ["uniq"]):
            with self.subTest(command):
                self.fails(*command, *NODE, "--max-memory=100G", second_of(100_000), saying=saying)
        edits = [f"wide[*].f{number}={'x' * 100_000}" for number in range(1, 9)]
        self.fails("set", *NODE, *edits, second_of(2000), saying=saying)

    def test_text_without_a_type_stops_at_the_memory_limit(self):
        name = self.write("many.binpb", b"\x1a\x00" * 100_000)
        self.fails("show", "--max-memory=9k", name, saying="limit of 9000 bytes")

    def test_each_limit_binds_each_command_in_each_format(self):
        self.write("node.proto", SCHEMA.split("message Wide")[0] + "message Wide {}")
        passing = {
            "--max-depth=3": "child {" * 9 + "}" * 9,
            "--max-memory=9k": "wide {}" * 5000,
            "--max-record-size=90": f'blob: "{"x" * 100}"',
        }
        commands = ["check", "convert", "get blob", "hash", "set blob=x", "show", "stats", "uniq"]
        for limit, text in passing.items():
            names = [self.write("a.txtpb", text), "a.binpb", "a.tfrecord.gz", "a.json", "a.jsonl"]
            for name in names[1:]:
                self.dynmsg("convert", *NODE, names[0], "-o", name)
            names.append(self.write("array.json", b"[" + self.read("a.json") + b"]"))
            for command, name in itertools.product(commands, names):
                with self.subTest((limit, command, name)):
                    status = 1 if command == "check" else 2
                    outcome = self.dynmsg(*command.split(), *NODE, limit, name, status=status)
                    self.assertIn("limit", outcome.out + outcome.err)


class Schemas(Capped):
    def refuses_schema(self, name, content, saying):
        with self.subTest(name):
            self.fails("describe", "-s", self.write(name, content), saying=saying)

    def test_deep_definitions_are_refused(self):
        self.refuses_schema("a.proto", "message A {" * DEEP + "}" * DEEP, "more than 64 deep")
        self.refuses_schema("a.binpb", descriptor_set(nested(DEEP, 3)), "nest more than 100 deep")
        text = "file{message_type{" + "nested_type{" * DEEP + "}" * (DEEP + 2)
        self.refuses_schema("a.txtpb", text, "than the limit of 100")

    def test_a_deep_option_is_refused(self):
        start = """import "google/protobuf/descriptor.proto";
            message R { optional R r = 1; }
            extend google.protobuf.FileOptions { optional R r = 50000; }"""
        value = "option (r) = {" + "r<" * DEEP + ">" * DEEP + "};"
        self.refuses_schema("value.proto", start + value, "than the limit of 100")
        self.refuses_schema("name.proto", start + "option (r)" + ".r" * DEEP + " = {};", "32 parts")

    def test_a_type_has_at_most_65535_fields(self):
        widest = self.write("widest.binpb", descriptor_set(wire_field(1, "A") + int_fields(65_535)))
        shown = self.dynmsg("show", "-s", widest, "-t", "A", stdin=varint(85_534 << 3) + b"\x07")
        self.assertEqual(shown.out, "f85534: 7\n")
        self.refuses_schema(
            "a.binpb", descriptor_set(wire_field(1, "A") + int_fields(65_536)), "65"
        )

    def test_long_names_cannot_fill_memory(self):
        fields = int_fields(60_000)
        huge = "A" * 4_000_000
        self.refuses_schema("one.binpb", descriptor_set(wire_field(1, huge) + fields), "4096 bytes")
        package = wire_field(
            1, wire_field(1, "a.proto") + wire_field(2, huge) + wire_field(4, b"") * 60_000
        )
        self.refuses_schema("package.binpb", package, "511 bytes")
        types = (wire_field(1, letter * 4000) + fields for letter in "ABC")
        self.refuses_schema("many.binpb", descriptor_set(*types), "too many full names")

    def test_a_long_chain_of_public_imports_is_refused(self):
        field = wire_field(2, wire_field(1, "f") + b"\x18\x01\x20\x01" + wire_field(6, ".T0"))
        files = (
            wire_field(1, f"{index}.proto")
            + (wire_field(3, f"{index - 1}.proto") + b"\x50\x00" if index else b"")
            + wire_field(4, wire_field(1, f"T{index}") + field)
            for index in range(50_000)
        )
        content = b"".join(wire_field(1, file) for file in files)
        self.refuses_schema("a.binpb", content, "public imports")

    def test_small_copies_of_a_large_file_cost_little(self):
        large = wire_field(4, wire_field(1, "A") + int_fields(20_000))

        def with_copies(name, contents):
            return b"".join(
                wire_field(1, wire_field(1, name) + each) for each in [large, *contents]
            )

        fullest = self.write("a.binpb", with_copies("google/protobuf/a.proto", [b""] * 50_000))
        self.assertIn("f39999", self.dynmsg("describe", "-s", fullest, "A").out)
        self.refuses_schema("b.binpb", with_copies("a.proto", [b""] * 50_000), "differs")
        versions = (wire_field(2, f"p{index}") for index in range(50_000))
        self.refuses_schema("c.binpb", with_copies("a.proto", versions), "more than 8 versions")


if __name__ == "__main__":
    unittest.main()
