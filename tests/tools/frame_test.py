"""What all commands share: arguments, input, output and errors."""

import gzip
import os
import pty
import resource
import select
import signal
import stat
import time
import unittest

from cli_case import BOOK, SHELF, CliCase, delimited

TITLES = [b"\x0a\x01" + bytes([letter]) for letter in b"abcde"]


class Arguments(CliCase):
    def test_every_command_has_help_with_examples_that_fits_a_terminal(self):
        listing = self.dynmsg("--help").out.split("Commands:\n")[1].split("\n\n")[0]
        names = [line.split()[0] for line in listing.splitlines() if line[2] != " "]
        self.assertLessEqual({"show", "convert", "hash", "describe"}, set(names))
        for name in names:
            text = self.dynmsg(name, "--help").out
            self.assertIn("Examples:\n", text)
            self.assertEqual(text, self.dynmsg("help", name).out)
            prose = [line for line in text.splitlines() if not line.startswith("  dynmsg ")]
            self.assertLessEqual(max(map(len, prose)), 80, name)

    def test_the_version_is_printed(self):
        self.assertRegex(self.dynmsg("--version").out, r"^dynmsg \d+\.\d+\.\d+\n$")

    def test_no_command_is_trouble(self):
        self.assertIn("Usage:", self.dynmsg(status=2).err)

    def test_a_mistake_is_named_with_the_way_out(self):
        for arguments, saying in [
            (["shwo"], "did you mean show?"),
            (["-s", "library.proto", "show"], "expected a command before -s"),
            (["show", "--limt", "1"], "did you mean --limit?"),
            (["show", "--from", "jsno"], "did you mean json?"),
            (["show", "--limit", "-1"], "--limit takes a whole number"),
            (["show", "--limit"], "--limit"),
            (["show", "--max-record-size", "5 apples"], "--max-record-size takes a size"),
            (["show", "-t", "A", "-t", "B"], "--type is given more than once"),
            (["describe", "A", "B"], "too many arguments"),
            (["hash", "shelf.binpb"], "-t TYPE"),
            (["hash", "-t", "TransformArgs"], "did you mean org.nd4j.ir.TransformerArgs?"),
            (["hash", "-t", "Qqqqqqqq"], "with -s"),
            (["hash", "-s", "absent.proto", "-t", "A"], "absent.proto"),
            (["hash", *SHELF, "absent.binpb"], "absent.binpb: cannot open: No such file"),
            (["hash", *SHELF, "."], "Is a directory"),
        ]:
            with self.subTest(arguments):
                self.assertEqual(self.fails(*arguments, saying=saying).data, b"")

    def test_any_file_name_can_be_given(self):
        for name in ("[a,b]", "-x", "a b"):
            self.write(name, TITLES[0])
        lines = self.dynmsg("hash", *BOOK, "[a,b]", "a b", "--", "-x").lines
        self.assertEqual([line[34:] for line in lines], ["[a,b]", "a b", "-x"])

    def test_the_search_path_serves_when_no_schema_is_named(self):
        found = self.dynmsg(
            "hash", "-t", "Shelf", "shelf.binpb", env={"DYNMSG_SCHEMA_PATH": "library.proto"}
        )
        self.assertEqual(found.out, self.dynmsg("hash", *SHELF, "shelf.binpb").out)

    def test_imports_are_found_through_the_import_path(self):
        self.write("far/away/part.proto", 'syntax = "proto3"; message Part { int32 n = 1; }')
        self.write("a/a.proto", 'syntax = "proto3"; import "part.proto"; message A { Part p = 1; }')
        shown = self.dynmsg(
            "show", "-sa/a.proto", "-I", "far/away", "-tA", stdin=b"\x0a\x02\x08\x07"
        )
        self.assertEqual(shown.out, "p {\n  n: 7\n}\n")


class Input(CliCase):
    def test_hash_prints_the_fingerprint_two_spaces_and_the_name(self):
        self.write("a.txtpb", 'key: "perm" transformerArgs { name: "axis" int64Value: -1 }')
        self.assertEqual(
            self.dynmsg("hash", "-t", "TransformerArgs", "a.txtpb").out,
            "fe800c3d367c0180fe16026b9d495c58  a.txtpb\n",
        )

    def test_format_framing_and_compression_follow_each_name_in_any_case(self):
        files = [
            self.write("a.bin", TITLES[0]),
            self.write("a.JSON", '{"title": "a"}'),
            self.write("a.PbTxt.GZ", gzip.compress(b'title: "a"')),
            self.write("a.jsonl", '\ufeff\r\n{"title": "a"}\r\n\r\n'),
            self.write("a.delimited", gzip.compress(delimited(TITLES[0]))),
        ]
        lines = self.dynmsg("hash", *BOOK, *files, "-", stdin=TITLES[0]).lines
        self.assertEqual(len({line[:32] for line in lines}), 1)
        self.assertEqual(
            [line[34:] for line in lines],
            ["a.bin", "a.JSON", "a.PbTxt.GZ", "a.jsonl:1", "a.delimited:1", "-"],
        )

    def test_the_compare_flags_change_the_fingerprint(self):
        def fingerprint(data, *flags):
            return self.dynmsg("hash", *flags, stdin=data).out

        extra = TITLES[0] + b"\x78\x01"
        self.assertNotEqual(fingerprint(extra, *BOOK), fingerprint(TITLES[0], *BOOK))
        self.assertEqual(
            fingerprint(extra, *BOOK, "--ignore-unknown-fields"), fingerprint(TITLES[0], *BOOK)
        )
        self.write("any.proto", 'syntax = "proto3"; import "google/protobuf/any.proto";')
        flags = ("-s", "library.proto", "-s", "any.proto", "-t", "Any")
        start = b"\x0a\x0ex/library.Book\x12\x05"
        first, second = start + TITLES[0] + b"\x18\x01", start + b"\x18\x01" + TITLES[0]
        self.assertNotEqual(fingerprint(first, *flags), fingerprint(second, *flags))
        flags += ("--unpack-any",)
        self.assertEqual(fingerprint(first, *flags), fingerprint(second, *flags))

    def test_a_fault_comes_after_the_good_records_with_file_record_offset_and_path(self):
        self.write("a.delimited", delimited(TITLES[0], b"\x12\x09abc"))
        outcome = self.fails(
            "hash", *BOOK, "a.delimited", saying=["a.delimited: record 2", "authors"]
        )
        self.assertRegex(outcome.err, r"byte [56]\b")
        self.assertEqual(len(outcome.lines), 1)

    def test_an_error_in_json_lines_has_the_line_of_the_file(self):
        self.write("a.jsonl", '{"title": "a"}\n\n{"titel": "b"}\n')
        self.fails("hash", *BOOK, "a.jsonl", saying=["record 2", "line 3", "did you mean title?"])
        self.dynmsg("hash", *BOOK, "a.jsonl", "--ignore-unknown-keys")

    def test_text_read_as_binary_gets_a_hint(self):
        self.fails("hash", *BOOK, stdin='{"title": "a"}', saying="--from json")

    def test_a_stream_read_as_one_message_gets_a_hint(self):
        for framing in ("delimited", "tfrecord", "grpc"):
            words = ("convert", "--framing=delimited", "--to-framing", framing)
            data = self.dynmsg(*words, stdin=delimited(*TITLES)).data
            self.fails("hash", *BOOK, stdin=data, saying=f"give --framing {framing}")
        self.fails("hash", *BOOK, "--from=json", stdin="{}\n{}\n", saying="give --framing lines")

    def test_limits_and_required_fields_are_enforced_until_a_flag_lifts_them(self):
        self.write(
            "r.proto", 'syntax = "proto2"; message R { required int32 n = 1; optional R r = 2; }'
        )
        flags = ("show", "-s", "r.proto", "-t", "R")
        self.fails(*flags, saying="--allow-partial")
        self.dynmsg(*flags, "--allow-partial")
        nested = b"\x12\x02\x12\x00"
        self.dynmsg(*flags, "--allow-partial", "--max-depth", "2", stdin=nested)
        self.fails(*flags, "--allow-partial", "--max-depth", "1", stdin=nested)
        self.write("a.delimited", delimited(TITLES[0], b"\x0a\xe6\x07" + b"x" * 998))
        self.fails(
            "hash", *BOOK, "a.delimited", "--max-record-size=1k", saying=["record 2", "1001"]
        )
        self.dynmsg("hash", *BOOK, "a.delimited", "--max-record-size=1KiB")

    def test_mostly_unknown_fields_bring_one_warning(self):
        self.write("odd", b"\x7a\x05hello")
        self.assertEqual(self.dynmsg("hash", *BOOK, "odd", "odd").err.count("type may be wrong"), 1)
        self.assertEqual(self.dynmsg("hash", *BOOK, stdin=b"\x0a\x05hello\x78\x01").err, "")

    def test_every_command_that_reads_records_warns_of_a_wrong_type(self):
        self.write("odd", b"\x7a\x05hello")
        for status, *command in (
            (1, "check"),
            (0, "convert"),
            (0, "diff", "odd"),
            (0, "explain"),
            (0, "get", "title"),
            (0, "hash"),
            (0, "report"),
            (0, "set", "year=1"),
            (0, "show"),
            (0, "stats"),
            (0, "uniq"),
        ):
            with self.subTest(command):
                self.assertIn(
                    "may be wrong", self.dynmsg(*command, *BOOK, "odd", status=status).err
                )

    def test_tokens_lead_through_many_files_with_none_skipped_or_repeated(self):
        files = [
            self.write("a.delimited", delimited(*TITLES[:3])),
            self.write("empty.delimited", b""),
            self.write("b.binpb", TITLES[3]),
            self.write("c.delimited.gz", gzip.compress(delimited(*TITLES))),
        ]
        expected = self.dynmsg("hash", *BOOK, *files).lines
        self.assertEqual(len(expected), 9)
        for limit in (1, 2, 9):
            token, lines = "", []
            while True:
                step = self.dynmsg("hash", *BOOK, *files, "--limit", limit, "--resume-token", token)
                lines += step.lines
                if not step.err:
                    break
                self.assertRegex(step.err, r"^resume-token: \S+\n$")
                token = step.err.split()[1]
            self.assertEqual(lines, expected)

    def test_a_token_that_does_not_fit_is_refused(self):
        self.write("a.delimited", delimited(*TITLES))
        self.write("b.delimited", delimited(*reversed(TITLES)))
        token = self.dynmsg("hash", *BOOK, "a.delimited", "--limit", 2).err.split()[1]
        for name, given, saying in [
            ("b.delimited", token, "does not fit"),
            ("a.delimited", token + "@2", "is for input 2"),
            ("a.delimited", token + "@", "not a resumption token"),
            ("a.delimited", "nonsense", "not a resumption token"),
        ]:
            self.fails("hash", *BOOK, name, "--resume-token", given, saying=saying)

    def test_a_record_on_a_pipe_is_answered_before_the_next_arrives(self):
        with self.start("hash", *BOOK, "--framing", "delimited", bufsize=0) as process:
            for number, record in enumerate(TITLES, 1):
                process.stdin.write(delimited(record))
                self.assertTrue(select.select([process.stdout], [], [], 60)[0])
                self.assertTrue(process.stdout.readline().endswith(b"  -:%d\n" % number))
        self.assertEqual(process.returncode, 0)


class Output(CliCase):
    def test_the_output_may_be_the_input_and_keeps_its_permissions(self):
        self.write("a.json", '{"title":"a"}')
        (self.folder / "a.json").chmod(0o640)
        (self.folder / "link.json").symlink_to("a.json")
        self.dynmsg("convert", *BOOK, "a.json", "-o", "link.json")
        self.assertEqual(self.read("a.json"), b'{\n  "title": "a"\n}\n')
        self.assertEqual(stat.S_IMODE((self.folder / "a.json").stat().st_mode), 0o640)
        self.assertTrue((self.folder / "link.json").is_symlink())

    def test_a_name_for_standard_output_is_written_to_not_replaced(self):
        with open(self.folder / self.write("log", "old "), "ab") as log:
            self.dynmsg("convert", "-o", "/dev/stdout", stdin="new", stdout=log)
        self.assertEqual(self.read("log"), b"old new")

    def assert_untouched_after(self, action):
        self.write("out.delimited", "old")
        before = sorted(self.folder.iterdir())
        action("convert", "--framing", "delimited", "-o", "out.delimited")
        self.assertEqual(self.read("out.delimited"), b"old")
        self.assertEqual(sorted(self.folder.iterdir()), before)

    def test_bad_input_leaves_the_old_output(self):
        self.assert_untouched_after(
            lambda *words: self.fails(*words, stdin=delimited(*TITLES)[:-1])
        )

    def test_a_failed_write_leaves_the_old_output_and_gives_no_token(self):
        def with_little_room(*words):
            outcome = self.fails(
                *words,
                "--limit=400",
                stdin=delimited(*TITLES) * 100,
                saying="out.delimited: cannot write",
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
            )
            self.assertNotIn("resume-token", outcome.err)

        self.assert_untouched_after(with_little_room)

    def test_a_kill_leaves_the_old_output(self):
        self.write("out.delimited", "old")
        with self.start("convert", "--framing", "delimited", "-o", "out.delimited") as process:
            process.stdin.write(delimited(b"x" * 1000) * 1000)  # Far more than a pipe holds.
            process.stdin.flush()
            process.kill()
        self.assertEqual(self.read("out.delimited"), b"old")

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            self.fails("show", *SHELF, "shelf.binpb", stdout=full, saying="No space left")

    def test_a_closed_pipe_ends_the_program_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe:
            outcome = self.dynmsg("show", "shelf.binpb", stdout=pipe, status=-signal.SIGPIPE)
        self.assertEqual(outcome.err, "")

    def test_colour_appears_only_on_a_terminal(self):
        words = ("show", *SHELF, "shelf.binpb")
        plain = self.dynmsg(*words).out
        self.assertNotIn("\x1b", plain)
        coloured = self.on_terminal(*words).out
        self.assertIn("\x1b[36mname\x1b[0m", coloured)
        self.assertEqual(coloured.replace("\x1b[36m", "").replace("\x1b[0m", ""), plain)
        self.assertEqual(self.on_terminal(*words, env={"NO_COLOR": "1"}).out, plain)

    def test_binary_never_goes_to_a_terminal(self):
        for flags in (
            ["--to=binpb"],
            ["--to-framing=grpc", "--to=json"],
            ["--to-compression=gzip"],
        ):
            outcome = self.on_terminal("convert", *SHELF, "shelf.txtpb", *flags, status=2)
            self.assertEqual(outcome.data, b"")
            self.assertIn("-o FILE", outcome.err)

    def test_file_names_and_data_stay_text(self):
        name = self.write("a\x1b[2J\nb", b"\x0a\x05\x1b\xc2\x9b2J")
        self.assertTrue(self.dynmsg("hash", *BOOK, name).out.endswith("  a\\033[2J\\nb\n"))
        self.assertNotIn("\x1b", self.fails("hash", *BOOK, name + "c").err)
        for command in ("show", "convert"):
            for to in ("txtpb", "json"):
                shown = self.on_terminal(
                    command, *BOOK, name, "--to", to, env={"NO_COLOR": "1"}
                ).out
                self.assertIn("2J", shown)
                self.assertFalse({"\x1b", "\x9b"} & set(shown))
        self.assertEqual(self.on_terminal("convert", "--from=json", stdin="\x1b\n").out, "\\033\n")

    def test_progress_shows_on_a_terminal_once_the_work_is_long(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        words = ("convert", "--framing", "delimited", "-o", "out")
        with self.start(*words, stderr=terminal, bufsize=0) as process:
            deadline = time.monotonic() + 60
            while not select.select([screen], [], [], 0.1)[0] and time.monotonic() < deadline:
                process.stdin.write(delimited(TITLES[0]))
            self.assertTrue(select.select([screen], [], [], 0)[0])
        self.assertRegex(os.read(screen, 4096), rb"MB  \d+ records?.*\r\x1b\[K$")


if __name__ == "__main__":
    unittest.main()
