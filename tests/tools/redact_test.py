"""No command with --redact lets a secret out."""

import base64
import json
import unittest

from cli_case import BOOK, CliCase, delimited

SCHEMA = """
syntax = "proto3";
package acme;
import "google/protobuf/any.proto";
import "google/protobuf/descriptor.proto";
extend google.protobuf.FieldOptions { bool private = 50000; }
message User {
  string name = 1;
  string password = 2 [debug_redact = true];
  map<string, int32> cards = 3 [debug_redact = true];
  google.protobuf.Any extra = 4;
  string email = 5 [(private) = true];
}
"""
USER = ("-s", "user.proto", "-t", "User")


def field(number, value):
    return bytes([number << 3 | 2]) + delimited(value)


def packed(name, payload):
    return field(4, field(1, b"a.com/" + name) + field(2, payload))


def user(name, secret):
    """With the secret in a field, a map's key, a payload and an unknown field."""
    inner = field(2, secret) + field(3, field(1, secret) + b"\x10\x01") + field(9, secret)
    return field(1, name) + inner + packed(b"acme.User", inner)


def redacted_user(name):
    inner = field(2, b"[REDACTED]")
    return field(1, name) + inner + packed(b"acme.User", inner)


class Redact(CliCase):
    def setUp(self):
        super().setUp()
        self.write("user.proto", SCHEMA)
        self.write("ann.binpb", user(b"ann", b"hunter2"))

    def has_queries(self):
        return "\n  select " in self.dynmsg("--help").out

    def test_convert_rewrites_every_binary_record_of_a_stream(self):
        names = [str(number).encode() for number in range(6000)]
        self.write("all.delimited", delimited(*(user(name, b"hunter2") for name in names)))
        outcome = self.dynmsg("convert", *USER, "--redact", "all.delimited")
        self.assertTrue(outcome.data == delimited(*map(redacted_user, names)))
        self.assertRegex(outcome.err, "left out 12,?000 unknown fields, which may hold secrets")

    def test_no_form_of_output_has_the_secret(self):
        runs = [
            ("show",),
            ("show", "--to", "json"),
            ("convert", "--to", "txtpb"),
            ("convert", "--canonical", "--unpack-any"),
            ("convert", "--to-envelope", "confluent", "--schema-id", "1"),
            ("get", "."),
            ("get", "password"),
            ("get", "--paths", "cards"),
            ("get", "--raw", "extra.value"),
            ("get", "--unpack-any", "..password"),
            ("get", "--to", "binpb", "extra"),
        ]
        if self.has_queries():
            runs += [("select",), ("select", "-e", "password + '!'"), ("select", "-e", "extra")]
        for run in runs:
            with self.subTest(run):
                self.assertIn(b"hunter2", self.dynmsg(*run, *USER, "ann.binpb").data)
                outcome = self.dynmsg(*run, *USER, "--redact", "ann.binpb")
                self.assertNotIn(b"hunter2", outcome.data + outcome.err.encode())

    def test_a_report_is_that_of_the_redacted_bytes(self):
        page = self.dynmsg("report", *USER, "--redact", "ann.binpb").data
        self.assertIn(base64.b64encode(redacted_user(b"ann")), page)
        self.assertIn(b"Redacted: ", page)
        self.assertNotIn(b"hunter2", page)

    def test_a_filter_sees_the_real_values(self):
        if not self.has_queries():
            self.skipTest("this build has no expressions")
        where = ("--redact", "--where", "password == 'hunter2'", "ann.binpb")
        self.assertEqual(self.dynmsg("get", "password", *USER, *where).out, "[REDACTED]\n")
        self.assertNotIn(b"hunter2", self.dynmsg("report", *USER, *where).data)

    def test_diff_finds_a_changed_secret_without_showing_it(self):
        self.write("new.binpb", user(b"ann", b"hunter3"))
        self.dynmsg("diff", *USER, "--redact", "ann.binpb", "ann.binpb")
        for flags in [(), ("--unpack-any",)]:
            run = ("diff", *USER, *flags, "--redact", "--to", "json", "ann.binpb", "new.binpb")
            outcome = self.dynmsg(*run, status=1)
            self.assertNotIn("hunter", outcome.out)
            paths = [each["path"] for each in outcome.json()["differences"]]
            self.assertEqual(paths[:3], ["password", "cards", "extra.value"])
        self.write("none.delimited", b"")
        outcome = self.dynmsg("diff", *USER, "--redact", "none.delimited", "ann.binpb", status=1)
        self.assertIn('password: "[REDACTED]"', outcome.out)
        self.assertNotIn("hunter", outcome.out)

    def test_an_option_of_ones_own_marks_more_and_must_exist(self):
        text = json.dumps({"password": "a", "email": "b"})
        run = ("convert", *USER, "--from", "json")
        self.assertEqual(self.dynmsg(*run, "--redact", stdin=text).json()["email"], "b")
        self.assertEqual(
            self.dynmsg(*run, "--redact-option", "acme.private", stdin=text).json(),
            {"password": "[REDACTED]", "email": "[REDACTED]"},
        )
        faulty = ("--redact-option", "acme.privat", "--framing", "lines")
        self.fails(*run, *faulty, saying=["cannot redact by", "acme.private"])

    def test_a_payload_that_cannot_be_read_is_not_let_through(self):
        outcome = self.dynmsg("show", *USER, "--redact", stdin=packed(b"Other", b"hunter2"))
        self.assertEqual(outcome.out, 'extra {\n  type_url: "a.com/Other"\n}\n')
        self.assertIn("left out 1 Any payload of unknown type", outcome.err)
        cut = packed(b"acme.User", field(2, b"hunter2")[:-1])
        outcome = self.fails("show", *USER, "--redact", stdin=cut, saying="extra: in the payload")
        self.assertEqual(outcome.out, "")

    def test_it_needs_a_type_which_a_header_or_a_log_may_give(self):
        for command in ["show", "convert", "report"]:
            self.assertEqual(self.fails(command, "--redact", "ann.binpb", saying="-t TYPE").out, "")
        header = "# proto-file: user.proto\n# proto-message: acme.User\n"
        self.write("ann.txtpb", header + 'password: "hunter2"  # was hunter1\n')
        outcome = self.dynmsg("convert", "--redact", "ann.txtpb")
        self.assertEqual(outcome.out, 'password: "[REDACTED]"\n')
        outcome = self.dynmsg("show", "--redact", "loans.mcap")
        self.assertEqual(outcome.out, self.dynmsg("show", "loans.mcap").out)
        self.assertIn("the schema marks no field as secret", outcome.err)

    def test_it_never_replaces_its_input(self):
        self.fails("convert", *USER, "--redact", "ann.binpb", "-o", "ann.binpb", saying="for good")
        self.assertEqual(self.read("ann.binpb"), user(b"ann", b"hunter2"))

    def test_empty_input_gives_empty_output(self):
        self.assertEqual(self.dynmsg("convert", *USER, "--redact", "--framing", "lines").out, "")
        self.assertIn("marks no field", self.dynmsg("show", *BOOK, "--redact").err)


if __name__ == "__main__":
    unittest.main()
