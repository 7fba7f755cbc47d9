"""Confluent's envelope, with payloads from Confluent's serializer and through kcat."""

import json
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from cli_case import PROGRAM, SOURCE, CliCase, delimited, npm_modules, skip_all, varint

MODULES = npm_modules("@confluentinc/schemaregistry@1.10.1")
GOOGLEAPIS = npm_modules("google-proto-files@5.0.3") / "google-proto-files"
if not shutil.which("kcat"):
    skip_all("kcat is not installed")

FERRY = """syntax = "proto3"; package ferry;
import "google/type/money.proto";
message Trip { string port = 1; int32 cars = 2; google.type.Money fare = 3; }
message Ship {
  message Engine { int32 power = 1; }
  message Deck { message Lane { int32 metres = 1; } }
  string name = 1;
}
message Crew { map<string, int32> ages = 1; message Cook { string dish = 1; } }
"""
VALUES = [
    ("ferry.Trip", {"port": "Oban", "cars": 12}),
    ("ferry.Ship", {"name": "Isle of Mull"}),
    ("ferry.Trip", {"port": "Uig", "fare": {"currencyCode": "GBP", "units": "7"}}),
    ("ferry.Ship.Deck.Lane", {"metres": 80}),
    ("ferry.Crew.Cook", {"dish": "soup"}),
    ("ferry.Trip", {}),
]
TRIPS = [value for type, value in VALUES if type == "ferry.Trip"]
TOMBSTONE = b"\xff" * 4
ENVELOPE = ("--framing", "be32", "--envelope", "confluent")
OFFLINE = (*ENVELOPE, "-s", "ferry.proto")
AS_LINES = ("--to", "json", "--indent", "0")


def be32(*records):
    return b"".join(len(record).to_bytes(4, "big") + record for record in records)


def values_of(outcome):
    return [json.loads(line) for line in outcome.lines]


class Kafka(CliCase):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as folder:
            source, descriptors = Path(folder, "ferry.proto"), Path(folder, "ferry.binpb")
            source.write_text(FERRY)
            compile = [PROGRAM, "compile", "-s", source, "-I", GOOGLEAPIS, "-o", descriptors]
            subprocess.run(compile, check=True)
            script = SOURCE / "tests/tools/serialize_for_kafka.js"
            lines = subprocess.check_output(
                ["node", script, MODULES, descriptors, "0123abcd-0000-4000-8000-00000000beef"],
                input=json.dumps(VALUES),
                text=True,
            ).splitlines()
        cls.payloads, cls.with_guids = zip(
            *(map(bytes.fromhex, line.split()) for line in lines), strict=True
        )

    def setUp(self):
        super().setUp()
        self.write("ferry.proto", FERRY)
        self.write("topic", be32(*self.payloads[:2]) + TOMBSTONE + be32(*self.payloads[2:]))

    def background(self, *command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = subprocess.Popen(command, **pipes)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def test_a_topic_is_followed_live_through_kcat(self):
        # The broker that librdkafka has built in listens on loopback.
        mock = ("-b", "", "-X", "test.mock.num.brokers=1")
        broker = self.background("kcat", "-P", "-t", "idle", *mock)
        address = re.search(r"127\.0\.0\.1:\d+", broker.stderr.readline().decode())[0]
        kcat = ("kcat", "-b", address, "-t", "trips", "-p", "0")

        def produce(*flags, lines=b""):
            subprocess.run([*kcat, "-P", *flags], input=lines, check=True, timeout=60)

        produce(self.folder / self.write("value", self.payloads[0]))
        consumer = self.background(*kcat, "-C", "-u", "-o", "beginning", "-f", "%R%s")
        with self.start("show", *OFFLINE, *AS_LINES, stdin=consumer.stdout) as show:
            try:
                self.assertEqual(json.loads(show.stdout.readline()), VALUES[0][1])
                produce("-Z", "-K", ":", lines=b"key:\n")
                produce(self.folder / self.write("value", self.payloads[3]))
                self.assertEqual(json.loads(show.stdout.readline()), VALUES[3][1])
            finally:
                consumer.kill()
            self.assertEqual(show.communicate(), (b"", b"note: passed over 1 tombstone\n"))
        self.assertEqual(show.returncode, 0)

    def test_each_record_has_the_type_that_its_indexes_name(self):
        for stream in (self.read("topic"), be32(*self.with_guids)):
            shown = self.dynmsg("show", *OFFLINE, *AS_LINES, stdin=stream)
            self.assertEqual(values_of(shown), [value for _, value in VALUES])
        titles = [line for line in self.dynmsg("show", *OFFLINE, "topic").lines if line[0] == "#"]
        numbers = (1, 2, 4, 5, 6, 7)
        self.assertEqual(
            titles, [f"# topic:{n} {type}" for n, (type, _) in zip(numbers, VALUES, strict=True)]
        )

    def test_a_type_keeps_its_records_and_counts_the_rest(self):
        outcome = self.dynmsg("convert", *OFFLINE, "-t", "Trip", "--to", "json", "topic")
        self.assertEqual(values_of(outcome), TRIPS)
        self.assertEqual(
            outcome.err,
            "note: passed over 3 records of other types\nnote: passed over 1 tombstone\n",
        )
        self.assertEqual(
            self.dynmsg("get", "name", *OFFLINE, "-t", "Ship", "topic").out, "Isle of Mull\n"
        )

    def test_an_output_for_one_type_refuses_a_mix(self):
        for flags in (OFFLINE, ENVELOPE):
            self.fails("convert", *flags, "topic", "-o", "x.delimited", saying="record 2")
            self.assertFalse((self.folder / "x.delimited").exists())

    def test_convert_adds_and_strips_the_envelope(self):
        for index in range(4):
            type, value = VALUES[index]
            payload = self.payloads[index]
            typed = ("-s", "ferry.proto", "-I", GOOGLEAPIS, "-t", type)
            adding = (
                "--to-envelope",
                "confluent",
                "--schema-id",
                int.from_bytes(payload[1:5], "big"),
            )
            from_json = ("convert", *typed, "--from", "json", "--to", "binpb")
            added = self.dynmsg(*from_json, *adding, stdin=json.dumps(value)).data
            plain = self.dynmsg(*from_json, stdin=json.dumps(value)).data
            # The serializer spells the first type's index out, which the short form leaves out.
            self.assertEqual(
                added, payload[:5] + payload[5:].replace(b"\2\0", b"\0", index % 2 == 0)
            )
            stripped = self.dynmsg("convert", *ENVELOPE, stdin=be32(payload, payload))
            self.assertEqual(stripped.data, be32(plain, plain))
            again = self.dynmsg(
                "convert", *typed, *adding, "--framing", "be32", stdin=stripped.data
            )
            self.assertEqual(again.data, be32(added, added))
        self.fails("convert", *typed, "--to-envelope", "confluent", saying="--schema-id")
        self.fails("convert", *typed, *adding[:3], 2**31, saying="at most")
        self.fails("convert", *typed, *adding, "--to", "json", saying="--to binpb")
        self.fails("convert", *adding, saying="-t TYPE")

    def test_without_the_flag_the_hint_names_it(self):
        payload = self.payloads[0]
        typed = ("show", "-s", "ferry.proto", "-I", GOOGLEAPIS, "-t", "Trip")
        for flags, stream, hint in [
            ((), payload, "give --envelope confluent"),
            ((), self.with_guids[0], "give --envelope confluent"),
            ((), be32(payload), "give --framing be32 --envelope confluent"),
            (("--framing", "be32"), be32(payload), "give --envelope confluent"),
            (("--framing", "be32"), TOMBSTONE, "give --envelope confluent"),
            (("--framing", "delimited"), delimited(payload), "give --envelope confluent"),
        ]:
            self.fails(*typed, *flags, stdin=stream, saying=hint)
        self.fails("show", stdin=payload, saying="--envelope confluent")

    def test_check_goes_on_after_garbage_and_ends_at_a_cut(self):
        good = self.payloads[0]
        faulty = [b"{}", good[:3], good[:5], good[:5] + b"\1", good[:5] + b"\2\x7e", good + b"\xff"]
        stream = be32(*faulty, good, good)[:-1]
        report = self.dynmsg("check", *OFFLINE, "--to", "json", stdin=stream, status=1).json()
        self.assertEqual([it["record"] for it in report["findings"]], [1, 2, 3, 4, 5, 6, 8])
        self.assertIn("no type with the indexes [63]", report["findings"][4]["message"])
        self.assertEqual(report["findings"][5]["offset"], len(be32(*faulty)) - 1)

    def test_a_token_resumes_among_records_that_are_passed_over(self):
        command = ("convert", *OFFLINE, "-t", "Trip", "--to", "json", "topic")
        first = self.dynmsg(*command, "--limit", 2)
        rest = self.dynmsg(*command, "--resume-token", first.err.split()[-1])
        self.assertEqual(values_of(first) + values_of(rest), TRIPS)

    def test_empty_input_and_flags_that_do_not_fit(self):
        self.assertEqual(self.dynmsg("show", *OFFLINE).out, "")
        self.fails("stats", *OFFLINE, saying="no record to take the type from")
        self.fails("show", *OFFLINE, "-s", "library.proto", "topic", saying="no other imports")
        self.fails("show", *OFFLINE, "--from", "json", "topic", saying="only binpb")
        before = self.read("topic")
        self.fails("set", "cars=1", *OFFLINE, "-t", "Trip", "topic", "-o", "topic", saying="lose")
        self.assertEqual(self.read("topic"), before)

    def test_the_built_in_imports_read_as_googles_files_do(self):
        files = (GOOGLEAPIS / "google/type").glob("*.proto")
        start = 'syntax = "proto3";' + "".join(f'import "google/type/{it.name}";' for it in files)
        real = ("-s", self.write("all.proto", start), "-I", GOOGLEAPIS)
        types = [line.split() for line in self.dynmsg("describe", *real, "google.type").lines]
        self.assertGreater(len(types), 17)
        fields = "".join(f"repeated {name} f{n} = {n};" for n, (_, name) in enumerate(types, 1))
        self.write("all.proto", f"{start} message All {{ {fields} }}")
        # Each number twice in each wire type: what fits shows its field's name, kind and label.
        values = {0: varint(2**63 + 2**32 - 1), 1: bytes(range(8)), 2: b"\2\x20\1", 5: b"abcd"}
        probe = b"".join(bytes([n << 3 | w]) + v for n in range(1, 13) for w, v in values.items())
        record = b"\0\0\0\0\1\0" + b"".join(
            varint(n << 3 | 2) + delimited(bytes(range(14)) if kind == "enum" else 2 * probe)
            for n, (kind, _) in enumerate(types, 1)
        )
        command = ("show", "--envelope", "confluent", self.write("record", record))
        expected = self.dynmsg(*command, *real).out
        self.assertIn("address_lines", expected)
        self.assertEqual(self.dynmsg(*command, "-s", "all.proto").out, expected)


if __name__ == "__main__":
    unittest.main()
