"""The commands get, set and uniq."""

import json
import unittest

from cli_case import BOOK, SHELF, CliCase, delimited, varint


def title(text):
    """A Book with this title, in wire format."""
    return b"\x0a" + varint(len(text)) + text


class Get(CliCase):
    def get(self, *arguments):
        return self.dynmsg("get", *SHELF, *arguments, "shelf.binpb").lines

    def test_scalars_are_bare_and_messages_take_one_line(self):
        for path, lines in {
            "name": ["Classics"],
            "books[*].genre": ["FICTION", "SCIENCE"],
            "books[*].hours": ["17.5"],
            "books[-1].authors": ["Charles Darwin"],
            'books[0].copies["harbour"]': ["1"],
            "books[1].copies": ['key: "central" value: 2'],
            "checked": ["seconds: 1700000000"],
            "checked.nanos": ["0"],
            "books[2]": [],
        }.items():
            with self.subTest(path):
                self.assertEqual(self.get(path), lines)

    def test_defaults_are_printed_on_request(self):
        self.assertEqual(self.get("--defaults", "books[*].pages"), ["280", "0"])

    def test_each_printed_path_gets_its_value(self):
        lines = self.get("--paths", "..copies") + self.get("--paths", "books")
        self.assertEqual(lines[1], 'books[0].copies["harbour"]\t1')
        self.assertEqual(len(lines), 5)
        for path, value in (line.split("\t") for line in lines):
            self.assertEqual(self.get(path), [value])

    def test_a_count_is_of_all_records_and_names_tell_them_apart(self):
        self.assertEqual(self.get("--count", "..copies", "shelf.txtpb"), ["6"])
        stream = delimited(title(b"a"), title(b"b"))
        outcome = self.dynmsg("get", *BOOK, "-n", "--framing", "delimited", "title", stdin=stream)
        self.assertEqual(outcome.lines, ["-:1\ta", "-:2\tb"])

    def test_any_string_takes_one_harmless_line_that_set_reads_back(self):
        for text, line in {
            "a\nb": r'"a\nb"',
            "\x1b[2J": r'"\033[2J"',
            '"quoted"': r'"\"quoted\""',
            "C:\\new é": "C:\\new é",
        }.items():
            with self.subTest(text):
                book = title(text.encode())
                self.assertEqual(self.dynmsg("get", *BOOK, "title", stdin=book).lines, [line])
                self.assertEqual(self.dynmsg("set", *BOOK, f"title={line}").data, book)
                self.assertEqual(self.dynmsg("get", *BOOK, "--raw", "title", stdin=book).out, text)

    def test_matches_can_be_written_as_records(self):
        books = [json.loads(line) for line in self.get("--to", "json", "..<Book>")]
        self.assertEqual([book["year"] for book in books], [1818, 1859])
        self.get("books", "-o", "books.tfrecord.gz")
        self.assertEqual(
            self.dynmsg("get", *BOOK, "year", "books.tfrecord.gz").lines, ["1818", "1859"]
        )

    def test_a_path_to_one_message_gives_it_without_framing(self):
        outcome = self.dynmsg("get", *SHELF, "--to", "binpb", "checked", "shelf.binpb")
        self.assertEqual(outcome.data, b"\x08" + varint(1700000000))

    def test_what_cannot_be_done_is_refused(self):
        for arguments, saying in {
            ("books[0].titel",): ["column 10", "did you mean title?"],
            ("shelf.txtpb",): "put a field's path before it",
            ("name", "-o", "name.json"): "only messages can be records",
            ("--raw", "checked.seconds"): "only strings and bytes",
            ("--count", "--paths", "name"): "choose one of",
            ("--count", "--to", "json", "books"): "choose one of",
        }.items():
            with self.subTest(arguments):
                self.fails("get", *SHELF, *arguments, "shelf.binpb", saying=saying)
        self.assertFalse((self.folder / "name.json").exists())

    def test_records_of_two_types_are_refused(self):
        self.write("m.proto", 'syntax = "proto3"; message A { B x = 1; } message B { A x = 1; }')
        self.fails(
            *("get", "-s", "m.proto", "-t", "A", "--from", "txtpb", "--to", "json", "..x"),
            stdin="x { x {} }",
            saying="the earlier records are of type B",
        )


class Set(CliCase):
    def test_all_else_is_kept_unknown_fields_too(self):
        unknown = b"\xf8\x01\x07"
        outcome = self.dynmsg("set", *BOOK, "year=5", stdin=title(b"a") + unknown)
        self.assertEqual(outcome.data, title(b"a") + b"\x18\x05" + unknown)

    def test_clears_come_first_and_then_assignments_in_order(self):
        edits = ("books[+].title=a=b/c", 'books[-1].copies["x=/y"]=2', "--clear", "books")
        self.dynmsg("set", *SHELF, *edits, "shelf.txtpb", "-o", "shelf.txtpb")
        self.assertEqual(
            self.dynmsg("get", *SHELF, "books", "shelf.txtpb").lines,
            ['title: "a=b/c" copies { key: "x=/y" value: 2 }'],
        )

    def test_every_record_is_edited_and_an_untouched_one_keeps_its_bytes(self):
        out_of_order = b"\x20\x01" + title(b"b")
        name = self.write("day=1/books", delimited(title(b"a") + b"\x18\x05", out_of_order))
        outcome = self.dynmsg(
            "set", *BOOK, "--framing", "delimited", "--clear", "year", f"./{name}"
        )
        self.assertEqual(outcome.data, delimited(title(b"a"), out_of_order))

    def test_a_failure_leaves_the_file_as_it_was(self):
        before = self.read("shelf.binpb")
        for edit, saying in {
            "books[2].year=1": "no element 2 in a list of 2",
            "books[*].year=soon": "books[0].year",
            "books[0].genre=FICTOIN": "did you mean FICTION?",
        }.items():
            with self.subTest(edit):
                arguments = ("name=x", edit, "shelf.binpb", "-o", "shelf.binpb")
                self.fails("set", *SHELF, *arguments, saying=["shelf.binpb", saying])
                self.assertEqual(self.read("shelf.binpb"), before)

    def test_doing_nothing_does_not_pass_in_silence(self):
        self.fails("set", *SHELF, "shelf.binpb", saying="nothing to change")
        self.assertIn("found nothing to set", self.dynmsg("set", *SHELF, "books[*].year=1").err)


class WellKnownTypes(CliCase):
    EVENT = ("-s", "event.proto", "-t", "Event")

    def setUp(self):
        super().setUp()
        files = ("any", "duration", "field_mask", "struct", "timestamp", "wrappers")
        imports = "".join(f'import "google/protobuf/{name}.proto";' for name in files)
        types = """
            message User { string email = 1; int32 age = 2; google.protobuf.Any more = 3; }
            message Event {
              string email = 1;
              google.protobuf.Any detail = 2;
              map<string, google.protobuf.Any> named = 3;
              google.protobuf.Timestamp created = 4;
              repeated google.protobuf.Duration waits = 5;
              google.protobuf.FieldMask mask = 6;
              google.protobuf.Struct labels = 7;
              google.protobuf.Value anything = 8;
              google.protobuf.Int64Value count = 9;
              google.protobuf.StringValue note = 10;
              google.protobuf.BoolValue done = 11;
              map<string, google.protobuf.Duration> timeouts = 12;
            }"""
        self.write("event.proto", 'syntax = "proto3";' + imports + types)
        detail = self.user(email="b", age=1, more=self.user(email="c"))
        event = {"email": "a", "detail": detail, "named": {"k": self.user(email="d")}}
        self.write("e.json", json.dumps(event))

    @staticmethod
    def user(**fields):
        return {"@type": "type.googleapis.com/User", **fields}

    def run_on_event(self, command, *arguments):
        return self.dynmsg(command, *self.EVENT, *arguments, "e.json")

    def test_a_search_warns_once_when_it_passes_over_an_any(self):
        for arguments in (["get", "..email"], ["set", "--clear=..email"], ["set", "..email=x"]):
            with self.subTest(arguments):
                outcome = self.run_on_event(*arguments)
                self.assertEqual(outcome.err.count("warning: e.json: detail: "), 1, outcome.err)
                self.assertIn("--unpack-any", outcome.err)
        self.assertEqual(self.run_on_event("get", "email").err, "")
        self.fails("get", *self.EVENT, "detail.age", "e.json", saying="--unpack-any")

    def test_get_goes_into_payloads_on_request(self):
        outcome = self.run_on_event("get", "--unpack-any", "--paths", "..email")
        paths = ["email\ta", "detail.email\tb", "detail.more.email\tc", 'named["k"].email\td']
        self.assertEqual((outcome.lines, outcome.err), (paths, ""))
        for path, value in (line.split("\t") for line in paths):
            self.assertEqual(self.run_on_event("get", "--unpack-any", path).lines, [value])
        self.assertEqual(self.run_on_event("get", "--unpack-any", "-c", "..<User>").lines, ["3"])

    def test_set_and_clear_go_into_payloads_on_request(self):
        outcome = self.run_on_event("set", "--unpack-any", "--clear=..email", "detail.more.age=2")
        detail = self.user(age=1, more=self.user(age=2))
        self.assertEqual(outcome.json(), {"detail": detail, "named": {"k": self.user()}})
        self.assertEqual(outcome.err, "")

    def test_a_payload_that_cannot_be_opened_is_reported(self):
        for command in (["get", "..email"], ["set", "--clear=..email"]):
            flags = (*command, *self.EVENT, "--unpack-any", "--from", "txtpb")
            unknown = self.dynmsg(*flags, stdin=r'detail { type_url: "x/Gone" value: "\n\1a" }')
            self.assertRegex(unknown.err, "warning: .*detail: .*Gone")
            damaged = r'detail { type_url: "x/User" value: "\n\5a" }'
            self.fails(*flags, stdin=damaged, saying=["detail.email", "User"])

    def test_a_value_may_be_in_its_json_form(self):
        for edit, text in {
            "created=2025-01-01T01:00:00+01:00": "created { seconds: 1735689600 }",
            "created=seconds: 5": "created { seconds: 5 }",
            "waits[+]=-1.5s": "waits { seconds: -1 nanos: -500000000 }",
            'waits=["1s", "2s"]': "waits { seconds: 1 } waits { seconds: 2 }",
            'timeouts["a"]=3s': 'timeouts { key: "a" value { seconds: 3 } }',
            'timeouts={"a": "3s"}': 'timeouts { key: "a" value { seconds: 3 } }',
            "mask=a.b,fooBar": 'mask { paths: "a.b" paths: "foo_bar" }',
            'labels={"a": true}': 'labels { fields { key: "a" value { bool_value: true } } }',
            "anything=null": "anything { null_value: NULL_VALUE }",
            "anything=1.5": "anything { number_value: 1.5 }",
            "anything=word": 'anything { string_value: "word" }',
            "count=9007199254740993": "count { value: 9007199254740993 }",
            "note=12:30": 'note { value: "12:30" }',
            '.={waits: "5s" count: -2}': "waits { seconds: 5 } count { value: -2 }",
            'timeouts=key: "a" value: "3s"': 'timeouts { key: "a" value { seconds: 3 } }',
            "done=true": "done { value: true }",
            'detail={"@type":"x/User","age":1}': r'detail { type_url: "x/User" value: "\020\001" }',
        }.items():
            with self.subTest(edit):
                event = self.dynmsg("set", *self.EVENT, edit).data
                self.assertEqual(self.dynmsg("get", *self.EVENT, ".", stdin=event).lines, [text])

    def test_a_wrong_value_is_blamed_and_not_the_data(self):
        for edit in (
            "created=2025-13-01T00:00:00Z",
            "waits[+]=1h",
            "count=many",
            "created=secs: 1",
        ):
            with self.subTest(edit):
                outcome = self.fails("set", *self.EVENT, edit, "e.json", saying="in the new value")
                self.assertNotIn("e.json", outcome.err)


class Uniq(CliCase):
    STREAM = (*BOOK, "--framing", "delimited")

    def test_the_first_of_equal_records_is_kept_with_its_bytes(self):
        first, same = b"\x18\x05" + title(b"a"), title(b"a") + b"\x18\x05"
        stream = delimited(first, b"", same, title(b"b"), b"")
        outcome = self.dynmsg("uniq", *self.STREAM, stdin=stream)
        self.assertEqual(outcome.data, delimited(first, b"", title(b"b")))

    def test_files_of_any_format_are_compared_with_each_other(self):
        outcome = self.dynmsg("uniq", *SHELF, "--count", "shelf.binpb", "shelf.txtpb")
        self.assertEqual(outcome.lines, ["2 records, 1 distinct, 1 duplicate"])

    def test_unknown_fields_count_unless_they_are_ignored(self):
        records = title(b"a") + b"\xf8\x01\x07", title(b"a")
        stream = delimited(*records)
        self.assertEqual(self.dynmsg("uniq", *self.STREAM, stdin=stream).data, stream)
        outcome = self.dynmsg("uniq", *self.STREAM, "--ignore-unknown-fields", stdin=stream)
        self.assertEqual(outcome.data, delimited(records[0]))

    def test_records_that_wait_on_disk_are_still_compared(self):
        records = [title(b"%06d" % number * 100_000) for number in range(70)]
        name = self.write("books", delimited(*records[:40], *reversed(records)))
        spill = self.folder / "spill"
        self.fails("uniq", *self.STREAM, "-c", name, env={"TMPDIR": spill}, saying="TMPDIR")
        spill.mkdir()
        outcome = self.dynmsg("uniq", *self.STREAM, name, env={"TMPDIR": spill})
        self.assertTrue(outcome.data == delimited(*records[:40], *reversed(records[40:])))
        self.assertEqual(list(spill.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
