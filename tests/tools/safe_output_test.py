"""Writing never destroys data, and what is written matches its name."""

import array
import fcntl
import gzip
import json
import os
import struct
import termios
import time
import unittest
import zlib

from cli_case import BOOK, CliCase, delimited

LINES = "".join(f'{{"title":"book {number}"}}\n' for number in range(5))
# The words of each command, before its files.
RECORD_WRITERS = [("convert",), ("convert", *BOOK), ("set", *BOOK, "year=7"), ("uniq", *BOOK)]
RECORD_WRITERS += [("get", *BOOK, "--to=json", ".")]
TEXT_WRITERS = [(name, *BOOK) for name in ("show", "hash", "check", "stats", "report", "explain")]
TEXT_WRITERS += [("get", *BOOK, "title"), ("uniq", *BOOK, "--count"), ("guess",)]
TEXT_WRITERS += [("diff", *BOOK, "books.jsonl")]


class InPlace(CliCase):
    def refused(self, *words, saying, **options):
        self.write("x.jsonl", LINES)
        self.fails(*words, saying=saying, **options)
        self.assertEqual(self.read("x.jsonl").decode(), LINES)

    def test_a_run_over_part_of_the_file_is_refused(self):
        self.write("x.jsonl", LINES)
        token = self.dynmsg("hash", *BOOK, "--limit=2", "x.jsonl").err.split()[1]
        for words in RECORD_WRITERS:
            ranges = {"--limit": 4, "--resume-token": token, "--skip": 1, "--tail": 2}
            for flag, value in ranges.items():
                with self.subTest(words=words, flag=flag):
                    self.refused(*words, flag, value, "x.jsonl", "-o", "x.jsonl", saying=flag)

    def test_the_input_is_known_by_any_name(self):
        self.write("x.jsonl", LINES)
        os.symlink("x.jsonl", self.folder / "soft.jsonl")
        os.link(self.folder / "x.jsonl", self.folder / "hard.jsonl")
        for name in ("./x.jsonl", self.folder / "x.jsonl", "soft.jsonl", "hard.jsonl"):
            self.refused("convert", "--limit=1", "x.jsonl", "-o", name, saying="--limit")
            self.refused("convert", "--limit=1", name, "-o", "x.jsonl", saying="--limit")

    def test_a_limit_counts_the_records_of_earlier_files(self):
        files = ("books.jsonl", "x.jsonl", "-o", "x.jsonl")
        for limit in (2, 7):
            self.refused("convert", "--limit", limit, *files, saying="--limit")
        self.dynmsg("convert", "--limit=8", *files)
        self.assertEqual(self.read("x.jsonl"), self.read("books.jsonl") + LINES.encode())

    def test_redirection_counts_too(self):
        path = self.folder / self.write("x.jsonl", LINES)
        for words in RECORD_WRITERS + TEXT_WRITERS:
            with self.subTest(words=words), open(path, "ab") as end:
                self.refused(*words, "x.jsonl", stdout=end, saying="redirected")
        with open(path, "ab") as end:
            self.refused("convert", "x.jsonl", "-o/dev/stdout", stdout=end, saying="redirected")
        for start, flags in ((0, ("--limit=1",)), (LINES.index("\n") + 1, ())):
            with open(path, "rb", buffering=0) as source:
                source.seek(start)
                words = ("convert", "--framing=lines", *flags, "-o", "x.jsonl")
                with self.start(*words, stdin=source) as process:
                    self.assertIn(b"would lose its other records", process.communicate()[1])
            self.assertEqual(self.read("x.jsonl").decode(), LINES)

    def test_a_listing_does_not_replace_the_records_that_it_is_about(self):
        data = delimited(b"\x0a\x01a", b"\x0a\x01b")
        for words in TEXT_WRITERS:
            with self.subTest(words=words):
                self.write("x", data)
                self.fails(*words, "--framing=delimited", "x", "-o", "x", saying="also an input")
                self.assertEqual(self.read("x"), data)

    def test_an_edit_keeps_format_framing_and_compression(self):
        for name, stored in (
            ("a.pb", ("binpb", "delimited", "none")),
            ("b.pb", ("txtpb", "lines", "gzip")),
            ("c.json", ("json", "lines", "zstd")),
            ("d.json", ("json", "array", "gzip")),
            ("e.tfrecord", ("binpb", "tfrecord", "zlib")),
            ("f.csv", ("binpb", "base64", "none")),
            ("g", ("json", "be32", "none")),
            ("h.gz", ("binpb", "hex", "zstd")),
        ):
            with self.subTest(name=name):
                to = ("--to", stored[0], "--to-framing", stored[1], "--to-compression", stored[2])
                self.dynmsg("convert", *BOOK, *to, "books.jsonl", "-o", name)
                expected = self.dynmsg("set", *BOOK, "year=7", *to, "books.jsonl").data
                flags = ("--from", stored[0], "--framing", stored[1])
                self.dynmsg("set", *BOOK, "year=7", *flags, name, "-o", name)
                self.assertEqual(self.read(name), expected)

    def test_an_edit_keeps_what_only_the_content_tells(self):
        self.write("a.json", gzip.compress(b'[{"title": "a"}]'))
        self.dynmsg("set", *BOOK, "year=7", "a.json", "-o", "a.json")
        edited = json.loads(gzip.decompress(self.read("a.json")))
        self.assertEqual(edited, [{"title": "a", "year": 7}])

    def test_flags_change_only_what_they_name(self):
        self.write("a.jsonl", gzip.compress(b'{"year":1}\n'))
        self.dynmsg("convert", *BOOK, "--to-framing=array", "a.jsonl", "-o", "a.jsonl")
        self.assertEqual(json.loads(gzip.decompress(self.read("a.jsonl"))), [{"year": 1}])
        words = ("convert", "--framing=array", "--to-compression=zlib", "a.jsonl", "-o", "a.jsonl")
        self.dynmsg(*words)
        self.assertEqual(json.loads(zlib.decompress(self.read("a.jsonl"))), [{"year": 1}])

    def test_a_grpc_web_reply_does_not_lose_its_trailer(self):
        reply = b"\0\0\0\0\x02\x18\x01" + b"\x80\0\0\0\x0fgrpc-status:0\r\n"
        self.write("a.grpc", reply)
        self.fails("set", *BOOK, "year=7", "a.grpc", "-o", "a.grpc", saying="gRPC-Web")
        self.assertEqual(self.read("a.grpc"), reply)

    def edit_books(self):
        self.dynmsg("set", *BOOK, "year=7", "books.jsonl", "-o", "books.jsonl")
        self.assertIn(b'"year":7', self.read("books.jsonl"))

    def test_an_edit_keeps_the_group(self):
        path = self.folder / "books.jsonl"
        groups = {12345} if os.geteuid() == 0 else set(os.getgroups()) - {path.stat().st_gid}
        if not groups:
            self.skipTest("the user has only one group")
        os.chown(path, -1, min(groups))
        self.edit_books()
        self.assertEqual(path.stat().st_gid, min(groups))

    def test_an_edit_keeps_the_acl_and_extended_attributes(self):
        # As Linux stores user::rw-, user:12345:r--, group::---, mask::r--, other::---.
        entries = ((1, 6, -1), (2, 4, 12345), (4, 0, -1), (16, 4, -1), (32, 0, -1))
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
        attributes = {"user.origin": b"a\0b", "system.posix_acl_access": acl}
        try:
            for name, value in attributes.items():
                os.setxattr(self.folder / "books.jsonl", name, value)
        except OSError as error:
            self.skipTest(f"the file system has no ACLs or attributes: {error}")
        self.edit_books()
        for name, value in attributes.items():
            self.assertEqual(os.getxattr(self.folder / "books.jsonl", name), value)


class StandardStreams(CliCase):
    def test_a_warning_never_lands_in_the_output(self):
        record = b"\x0a\x01a" + b"\x78\x01" * 5
        words = ("convert", *BOOK, self.write("x.binpb", record), "-o", "y.binpb")
        self.assertIn("warning", self.dynmsg(*words).err)
        for first in (0, 1, 2):
            (self.folder / "y.binpb").unlink()
            self.dynmsg(*words, preexec_fn=lambda first=first: os.closerange(first, 3))
            self.assertEqual(self.read("y.binpb"), record)

    def test_a_closed_input_or_output_is_an_error(self):
        self.fails("hash", *BOOK, preexec_fn=lambda: os.close(0), saying="standard input")
        self.fails("convert", "books.jsonl", preexec_fn=lambda: os.close(1), saying="cannot write")

    def test_a_full_pipe_that_does_not_block_is_waited_for(self):
        lines = LINES * 4000
        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
        with self.start("convert", self.write("x.jsonl", lines), stdout=writing) as process:
            os.close(writing)
            waiting = array.array("i", [0])
            while waiting[0] == 0 and process.poll() is None:
                time.sleep(0.05)
                fcntl.ioctl(reading, termios.FIONREAD, waiting)
            with open(reading, "rb") as pipe:
                self.assertTrue(pipe.read() == lines.encode())
        self.assertEqual(process.returncode, 0)


class Names(CliCase):
    def test_a_name_of_another_format_is_refused_by_every_command(self):
        self.dynmsg("convert", *BOOK, "books.jsonl", "-o", "in.tfrecord")
        for words in RECORD_WRITERS[:4] + TEXT_WRITERS:
            for name, meaning in (("x.parquet", "Parquet"), ("X.YAML.gz", "YAML"), ("x.xz", "xz")):
                with self.subTest(words=words, name=name):
                    self.fails(*words, "in.tfrecord", "-o", name, saying=meaning)
                    self.assertFalse((self.folder / name).exists())

    def test_a_listing_does_not_get_the_name_of_records(self):
        for words in TEXT_WRITERS:
            self.fails(*words, "books.jsonl", "-o", "x.tfrecord")
        for name in ("set.binpb", "set.pb.gz", "SET.DESC", "set.protoset"):
            self.fails("describe", "-s", "library.proto", "-o", name, saying="descriptor set")

    def test_flags_win_and_names_without_a_meaning_work(self):
        self.dynmsg("convert", *BOOK, "books.jsonl", "--to=json", "-o", "x.parquet")
        self.assertEqual(len(self.read("x.parquet").splitlines()), 3)
        self.dynmsg("convert", "books.jsonl", "-o", "x.model")
        self.assertEqual(self.read("x.model"), self.read("books.jsonl"))

    def test_get_and_hash_write_their_lines_to_tables(self):
        for words in (("get", *BOOK, "year"), ("hash", *BOOK)):
            for name in ("x.csv", "x.tsv", "x.txt"):
                self.dynmsg(*words, "books.jsonl", "-o", name)
                self.assertEqual(self.read(name), self.dynmsg(*words, "books.jsonl").data)

    def test_a_name_chooses_among_the_forms_of_a_listing(self):
        self.dynmsg("check", *BOOK, "books.jsonl", "-o", "x.json")
        self.assertEqual(json.loads(self.read("x.json"))["records"], 3)
        self.dynmsg("show", *BOOK, "books.jsonl", "-o", "x.jsonl")
        self.dynmsg("diff", *BOOK, "books.jsonl", "x.jsonl")

    def test_the_name_of_one_message_gets_exactly_one(self):
        self.write("none.jsonl", "")
        for words, names in (
            (("convert", *BOOK), ("x.binpb", "x.json", "x.txtpb.gz")),
            (("set", *BOOK, "year=7"), ("x.binpb",)),
            (("uniq", *BOOK), ("x.binpb",)),
            (("show", *BOOK), ("x.json", "x.txtpb")),
            (("show", *BOOK, "--to=json"), ("x.json",)),
        ):
            for name in names:
                with self.subTest(words=words, name=name):
                    self.fails(*words, "none.jsonl", "-o", name, saying="no record")
                    self.fails(*words, "books.jsonl", "-o", name, saying="only one record")
                    self.assertFalse((self.folder / name).exists())

    def test_a_stream_may_be_empty(self):
        self.write("none.jsonl", "")
        for name in ("x.jsonl", "x.tfrecord.gz", "x.delimited.zst", "x.tfrecord.zz"):
            self.dynmsg("convert", *BOOK, "none.jsonl", "-o", name)
            self.assertEqual(self.dynmsg("hash", *BOOK, name).out, "")


if __name__ == "__main__":
    unittest.main()
