"""Files as other programs write them open, and what is not read is named."""

import base64
import gzip
import io
import json
import lzma
import os
import struct
import subprocess
import tarfile
import unittest
import zipfile
import zlib

from cli_case import BOOK, CliCase, delimited

TITLES = ["Emma", "Ivanhoe", "Kim"]


def book(title):
    return b"\x0a" + delimited(title.encode())


def be32(*records):
    return b"".join(struct.pack(">I", len(record)) + record for record in records)


def grpc(*records):
    return b"".join(b"\0" + be32(record) for record in records)


def masked_crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def tfrecord(*records):
    parts = (part for record in records for part in (struct.pack("<Q", len(record)), record))
    return b"".join(part + masked_crc32c(part) for part in parts)


RECORDS = [book(title) for title in TITLES]
STREAMS = {
    "delimited": delimited(*RECORDS),
    "tfrecord": tfrecord(*RECORDS),
    "grpc": grpc(*RECORDS),
    "be32": be32(*RECORDS),
    "base64": b"".join(base64.b64encode(record) + b"\n" for record in RECORDS),
    "hex": b"".join(record.hex().encode() + b"\n" for record in RECORDS),
}
ARRAY = json.dumps([{"title": title} for title in TITLES], indent=2)


class FormatCase(CliCase):
    def titles(self, *words, **options):
        outcome = self.dynmsg("get", *BOOK, "title", *words, **options)
        self.assertEqual(outcome.err, "")
        return outcome.lines


class Framings(FormatCase):
    def test_each_is_read_and_written_as_defined(self):
        for framing, data in STREAMS.items():
            with self.subTest(framing=framing):
                self.assertEqual(self.titles("--framing", framing, stdin=data), TITLES)
                words = ("convert", *BOOK, "--from=json", "--to=binpb", "--to-framing", framing)
                self.assertEqual(self.dynmsg(*words, stdin=ARRAY).data, data)

    def test_each_has_its_own_letter_in_tokens(self):
        inputs = {**STREAMS, "array": ARRAY}
        for letter, (framing, data) in zip("dtgbeha", inputs.items(), strict=True):
            words = ("--framing", framing, self.write("x", data))
            token = self.dynmsg("hash", *BOOK, "--limit=2", *words).err.split()[1]
            self.assertEqual(token[:4], "dm1" + letter)
            self.assertEqual(self.titles("--resume-token", token, *words), TITLES[2:])

    def test_tokens_that_the_first_release_printed_still_resume(self):
        titles = [f"book {number}" for number in range(200)]
        records = [book(title) for title in titles]
        self.write("one.json", '{"title":"one"}')
        self.write("t.jsonl", "".join(f'{{"title":"{title}"}}\n' for title in titles))
        self.write("t.txt", "".join(f'title: "{title}"\r\n\r\n' for title in titles))
        self.write("t.delimited", delimited(*records))
        self.write("t.grpc", grpc(*records))
        self.write("t.tfrecord.gz", gzip.compress(tfrecord(*records)))
        for token, words, start in (
            ("dm1l-96-bcb-14-96-1e177461696f605e", "t.jsonl", 150),
            ("dm1l-96-bcb-14-96-1e177461696f605e@2", "one.json t.jsonl", 150),
            ("dm1l-96-bcb-11-12b-cd2be8ffdd890eb9", "--from=txtpb --framing=lines t.txt", 150),
            ("dm1d-96-5f9-a-0-d0a8276bb40e4eac", "t.delimited", 150),
            ("dm1g-96-84d-a-0-13fce25407c9a420", "t.grpc", 150),
            ("dm1t-96-eb4-a-0-6afe640bb581f299", "t.tfrecord.gz", 150),
            ("dm1s-1-0-f-0-9cc76f385736086f", "one.json t.jsonl", 0),
        ):
            self.assertEqual(self.titles("--resume-token", token, *words.split()), titles[start:])

    def test_encoded_lines_are_read_as_people_save_them(self):
        text = "\ufeffCgRFbW1h\r\n\r\n  CgNLaW0 \r\nCgNLaW0="
        self.assertEqual(self.titles("--framing=base64", stdin=text), ["Emma", "Kim", "Kim"])
        text = "0A 03 4B 69 6D\r\n\\x0a034b696d\n"
        self.assertEqual(self.titles("--framing=hex", stdin=text), ["Kim", "Kim"])
        self.fails("hash", *BOOK, "--framing=hex", stdin="1807\n\n18zz\n", saying="line 3")

    def test_an_empty_record_survives_encoded_lines(self):
        data = delimited(b"", RECORDS[0], b"")
        for framing in ("base64", "hex"):
            text = self.dynmsg(
                "convert", "--framing=delimited", "--to-framing", framing, stdin=data
            )
            words = ("convert", "--framing", framing, "--to-framing=delimited")
            self.assertEqual(self.dynmsg(*words, stdin=text.data).data, data)

    def test_tensorboard_logs_are_tfrecords_by_name(self):
        name = self.write("events.out.tfevents.1700000000.host.7.0.v2", STREAMS["tfrecord"])
        self.assertEqual(self.titles(name), TITLES)


class Arrays(FormatCase):
    def test_every_command_takes_the_elements_as_records(self):
        self.write("a.json", "\ufeff" + ARRAY.replace("\n", "\r\n"))
        self.write("a.delimited", STREAMS["delimited"])
        self.assertEqual(self.titles("a.json"), TITLES)
        self.assertEqual(self.titles("--from=json", stdin=gzip.compress(ARRAY.encode())), TITLES)
        self.dynmsg("diff", *BOOK, "a.json", "a.delimited")
        self.assertIn("3 records", self.dynmsg("check", *BOOK, "a.json").err)
        self.assertIn("3 records", self.dynmsg("stats", *BOOK, "a.json").out)
        self.assertIn("3 distinct", self.dynmsg("uniq", *BOOK, "--count", "a.json").out)
        self.assertIn("# a.json:3", self.dynmsg("show", *BOOK, "a.json").out)
        guess = self.dynmsg("guess", "-s", "library.proto", "a.json").lines[0]
        self.assertRegex(guess, "library.Book.*3 records")

    def test_numbers_of_64_bits_stay_exact(self):
        self.write("id.proto", 'syntax = "proto3"; message Id { int64 n = 1; uint64 u = 2; }')
        self.write("a.json", '[{"n": 9007199254740993, "u": 18446744073709551615}]')
        out = self.dynmsg("convert", "-s", "id.proto", "-t", "Id", "--to=txtpb", "a.json").out
        self.assertEqual(out, "n: 9007199254740993 u: 18446744073709551615\n")

    def test_an_element_is_answered_before_the_next_arrives(self):
        with self.start("get", *BOOK, "title", "--from=json") as process:
            for text, title in ((b'[{"title":"a"}', b"a\n"), (b',{"title":"b"}', b"b\n")):
                os.write(process.stdin.fileno(), text)
                self.assertEqual(process.stdout.readline(), title)
            process.communicate(b"]")
        self.assertEqual(process.returncode, 0)

    def test_for_value_and_list_value_it_is_one_record_unless_the_flag_is_given(self):
        self.write("a.json", "[[1], [2]]")
        for name in ("Value", "ListValue"):
            words = ("hash", "-t", "google.protobuf." + name, "a.json")
            self.assertEqual(len(self.dynmsg(*words).lines), 1)
            self.assertEqual(len(self.dynmsg(*words, "--framing=array").lines), 2)

    def test_what_is_written_is_an_array_of_any_length(self):
        for flags in ((), BOOK, (*BOOK, "--indent=0")):
            for books in ([], [{"year": 1}], json.loads(ARRAY)):
                lines = "".join(json.dumps(each) + "\n" for each in books)
                words = ("convert", *flags, "--framing=lines", "--to-framing=array")
                self.assertEqual(self.dynmsg(*words, stdin=lines).json(), books)

    def test_a_fault_has_its_record_and_line(self):
        for text, saying in (
            ('[{},\n{\n"year": "x"}]', ["record 2", "line 3"]),
            ("[{},\n{},]", ["record 3", "line 2"]),
            ("[{}\n{}]", ["record 2", "comma"]),
            ("[{}] x", ["or the end"]),
            ("[{},", ["ends inside"]),
        ):
            self.fails("hash", *BOOK, self.write("a.json", text), saying=saying)

    def test_under_the_name_of_lines_it_gets_a_hint(self):
        for text in (ARRAY, "[{}, {}]"):
            self.fails("hash", *BOOK, self.write("a.jsonl", text), saying="--framing array")


class GrpcWeb(FormatCase):
    def forms(self, trailer):
        frames = [grpc(record) for record in RECORDS] + [b"\x80" + be32(trailer)]
        whole = b"".join(frames)
        padded = b"".join(map(base64.b64encode, frames))
        return whole, base64.b64encode(whole), base64.encodebytes(whole), padded

    def test_a_reply_is_read_in_binary_and_as_text(self):
        for reply in self.forms(b"grpc-status: 0\r\ngrpc-message: \r\n"):
            self.assertEqual(self.titles(self.write("a.grpc", reply)), TITLES)
            self.fails("hash", *BOOK, self.write("reply", reply), saying="--framing grpc")

    def test_a_failed_call_gives_its_records_and_then_its_status(self):
        for reply in self.forms(b"Grpc-Status:5\r\ngrpc-message:no%20such%1b book\r\n"):
            words = ("get", *BOOK, "title", self.write("a.grpc", reply))
            outcome = self.fails(*words, saying=["status 5 (NOT_FOUND)", "no such"])
            self.assertEqual(outcome.lines, TITLES)
            self.assertNotIn("\x1b", outcome.err)


class Compression(FormatCase):
    def zstd(self, data, *flags, program="zstd"):
        words = [program, "-qc", *flags]
        return subprocess.run(
            words, input=data, cwd=self.folder, capture_output=True, check=True
        ).stdout

    def test_zlib_tfrecords_are_read_and_written(self):
        for level in (0, 1, 6, 9):
            data = zlib.compress(STREAMS["tfrecord"], level)
            self.assertEqual(self.titles(self.write("a.tfrecord", data)), TITLES)
        self.dynmsg("convert", "a.tfrecord", "-o", "b.tfrecord.zz")
        self.assertEqual(zlib.decompress(self.read("b.tfrecord.zz")), STREAMS["tfrecord"])

    def test_other_zlib_data_needs_the_flag_and_says_so(self):
        for framing, data in (("single", RECORDS[0]), ("delimited", STREAMS["delimited"])):
            words = ("--framing", framing, self.write("a", zlib.compress(data)))
            self.fails("hash", *BOOK, *words, saying="zlib")
            self.assertEqual(self.titles("--compression=zlib", *words)[0], "Emma")

    def test_members_padding_and_skippable_frames_are_read(self):
        start, end = STREAMS["delimited"][:9], STREAMS["delimited"][9:]
        skippable = struct.pack("<II", 0x184D2A5E, 3) + b"abc"
        for data in (
            gzip.compress(b"") + gzip.compress(start) + gzip.compress(end) + bytes(1000),
            skippable + self.zstd(start) + skippable + self.zstd(end) + skippable,
            self.zstd(start + end, program="pzstd"),
            self.zstd(start + end, "--long=27"),
        ):
            self.assertEqual(self.titles(self.write("a.delimited", data)), TITLES)
            self.assertEqual(self.titles("--framing=delimited", stdin=data), TITLES)

    def test_what_is_not_supported_is_not_called_damage(self):
        text = "".join(f"{number}\n" for number in range(5000)).encode()
        self.write("words", text)
        with_dictionary = zlib.compressobj(zdict=text)
        for name, data, saying in (
            ("a.zst", self.zstd(text, "--long=30"), "window of more than 128 MiB"),
            ("a.zst", self.zstd(text, "-D", "words"), "dictionary"),
            ("a.zz", with_dictionary.compress(text) + with_dictionary.flush(), "dictionary"),
            ("a.gz", gzip.compress(text) + b"more", "other bytes follow"),
        ):
            outcome = self.fails("convert", self.write(name, data), saying=saying)
            self.assertNotIn(": damaged", outcome.err)


class Doubts(FormatCase):
    def containers(self):
        zipped, tarred = io.BytesIO(), io.BytesIO()
        with zipfile.ZipFile(zipped, "w") as archive:
            archive.writestr("books.json", ARRAY)
        with tarfile.open(fileobj=tarred, mode="w:gz") as archive:
            archive.add(self.folder / "books.jsonl", "books.jsonl")
        return {
            "Kubernetes": b"k8s\0\x0a\x09\x0a\x02v1\x12\x03Pod\x12\x02ab",
            "OpenStreetMap": be32(b"\x0a\x09OSMHeader\x18\x04") + b"\x10\x01\x0a\x00",
            "Parquet": b"PAR1\x15\x04\x15\x20\x15\x24L\x15\x08\x15\x00\x12\0\0PAR1",
            "zip archive": zipped.getvalue(),
            "tar archive": tarred.getvalue(),
            "xz data": lzma.compress(ARRAY.encode()),
            "Git LFS": b"version https://git-lfs.example/spec/v1\noid sha256:00\nsize 1\n",
        }

    def test_a_container_is_named_by_every_command(self):
        for name, data in self.containers().items():
            self.write("x", data)
            for words in (("show",), ("explain",), ("guess",), ("check", *BOOK), ("stats", *BOOK)):
                with self.subTest(name=name, words=words), self.start(*words, "x") as process:
                    self.assertIn(name.encode(), b"".join(process.communicate()))

    def test_a_container_is_named_whatever_it_is_read_as(self):
        containers = self.containers()
        for name in ("zip archive", "xz data", "Git LFS"):
            for extension in ("pb", "json", "jsonl", "txtpb", "delimited", "tfrecord", "grpc"):
                with self.subTest(name=name, extension=extension):
                    file = self.write("x." + extension, containers[name])
                    self.fails("hash", *BOOK, file, saying=name)

    def test_text_that_starts_like_a_container_is_not_taken_for_one(self):
        outcome = self.fails("hash", *BOOK, self.write("x.txtpb", "ORCHARD: 1"), saying="it has")
        self.assertNotIn("ORC file", outcome.err)

    def test_a_stream_that_is_copied_as_one_record_brings_a_warning(self):
        for framing, data in STREAMS.items():
            words = ("convert", self.write("x", data), "-o", "y.tfrecord")
            self.assertIn("--framing " + framing, self.dynmsg(*words).err)
            self.assertEqual(self.dynmsg(*words, "--framing=single").err, "")
        self.assertEqual(self.dynmsg("convert", "shelf.binpb", "-o", "y.tfrecord").err, "")

    def test_a_stream_that_parses_as_one_message_brings_a_warning(self):
        # The length 8 is also the tag of n, and the value 0x1d that of a field of four bytes.
        self.write("p.proto", 'syntax = "proto3"; message P { int32 n = 1; int32 m = 2; }')
        self.write("x", delimited(*[bytes.fromhex("081d 1001 1002 1003")] * 2))
        words = ("-s", "p.proto", "-t", "P", "x")
        for command in ("show", "hash", "convert", "stats", "uniq"):
            self.assertIn("--framing delimited", self.dynmsg(command, *words).err)
        self.assertEqual(self.dynmsg("hash", *words, "--framing=delimited").err, "")
        self.assertIn("--framing delimited", self.dynmsg("show", "x").err)
        self.assertEqual(self.dynmsg("show", "x", "--framing=single").err, "")

    def test_pasted_lines_that_are_each_a_message_are_not_merged_silently(self):
        for flag, text in (("base64", "CgRib2Jp\nCgRhbm5h\n"), ("hex", "0a0161\n0a0162\n")):
            outcome = self.dynmsg("show", *BOOK, "--" + flag, stdin=text)
            self.assertIn("--framing " + flag, outcome.err)
        self.fails("show", *BOOK, "--base64", stdin="CgNLaW0=\n" * 2, saying="--framing base64")
        wrapped = base64.encodebytes(book("x" * 100))
        self.assertEqual(self.dynmsg("show", *BOOK, "--base64", stdin=wrapped).err, "")


if __name__ == "__main__":
    unittest.main()
