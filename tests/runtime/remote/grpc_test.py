"""Reflection and `call` against a real gRPC server, with grpcurl as the oracle."""

import json
import os
import shutil
import subprocess
import unittest

import run_examples
from cli_case import BOOK, PROGRAM, SOURCE, CliCase, delimited, grpcurl
from servers import HERE, NodeServer, make_certificates, node_modules

node_modules()
GRPCURL = grpcurl()
EMMA = '{"title": "Emma"}'
BOOKS = '{"title": "A", "year": 1}\n{}\n{"title": "C", "copies": {"x": 2}}\n'
JSON_LINES = ("--framing", "lines")


def json_values(text):
    values = []
    while text := text.lstrip():
        value, end = json.JSONDecoder().raw_decode(text)
        values.append(value)
        text = text[end:]
    return values


class GrpcCase(CliCase):
    def setUp(self):
        super().setUp()
        shutil.copy(HERE / "desk.proto", self.folder)
        self.write("emma.json", EMMA)

    def serve(self, **options):
        return NodeServer(self.addCleanup, "grpc_server.cjs", **options)

    def ask_grpcurl(self, server, method, requests, *flags):
        command = [GRPCURL, *(flags or ["-plaintext"]), "-proto", "desk.proto", "-d", "@"]
        command += [server.host, f"library.Desk/{method}"]
        return subprocess.run(
            command, input=requests, cwd=self.folder, capture_output=True, text=True
        )


class PlainServer(GrpcCase):
    @classmethod
    def setUpClass(cls):
        cls.server = NodeServer(cls.addClassCleanup, "grpc_server.cjs")

    def call(self, method, *arguments, **options):
        return self.dynmsg("call", self.server.address, f"Desk/{method}", *arguments, **options)

    def test_each_kind_of_call_gives_what_grpcurl_gives(self):
        shelf = json.dumps({"books": json_values(BOOKS)})
        calls = [("Find", EMMA, 1), ("List", shelf, 3), ("Collect", BOOKS, 1), ("Echo", BOOKS, 3)]
        for method, requests, count in calls:
            expected = json_values(self.ask_grpcurl(self.server, method, requests).stdout)
            self.assertEqual(len(expected), count)
            for schema in [(), ("-s", "desk.proto")]:
                with self.subTest(method=method, schema=schema):
                    outcome = self.call(method, *JSON_LINES, *schema, stdin=requests)
                    self.assertEqual(json_values(outcome.out), expected)

    def test_redaction_rewrites_binary_replies(self):
        source = self.read("library.proto").decode()
        self.write("library.proto", source.replace("year = 3", "year = 3 [debug_redact = true]"))
        run = ("Echo", "-s", "desk.proto", "--redact", "--from", "json", "--to", "binpb")
        outcome = self.call(*run, stdin='{"title": "A", "year": 1}')
        self.assertEqual(outcome.data, delimited(b"\x0a\x01A"))

    def test_reflection_lists_the_services_that_grpcurl_lists(self):
        listed = subprocess.check_output([GRPCURL, "-plaintext", self.server.host, "list"])
        self.assertEqual(listed, b"library.Desk\n")
        self.assertIn("library.Desk", self.dynmsg("describe", "-s", self.server.address).out)

    def test_a_server_is_a_schema_like_any_other(self):
        show = ("show", "-t", "Shelf", "--to", "json", "shelf.binpb", "-s")
        self.assertEqual(
            self.dynmsg(*show, self.server.address).json(),
            self.dynmsg(*show, "library.proto").json(),
        )
        self.write("extra.proto", 'syntax = "proto3"; import "google/protobuf/timestamp.proto";')
        self.dynmsg(*show, self.server.address, "-s", "extra.proto")

    def test_compat_checks_a_change_against_the_server(self):
        self.dynmsg("compat", self.server.address, "desk.proto")
        self.write(
            "library.proto", self.read("library.proto").replace(b"int32 year", b"bytes year")
        )
        found = self.dynmsg("compat", self.server.address, "desk.proto", status=1)
        self.assertIn("year", found.out)

    def test_requests_and_replies_are_records_in_any_format(self):
        self.write("two.delimited", delimited(b"\n\x01A", b"\n\x01B"))
        self.write("one.txtpb", 'title: "C"')
        self.assertEqual(
            self.call("Echo", "two.delimited", "one.txtpb").data,
            delimited(b"\n\x01A", b"\n\x01B", b"\n\x01C"),
        )
        self.call("Echo", "two.delimited", "-o", "out.jsonl.gz")
        self.assertEqual(self.dynmsg("get", *BOOK, "title", "out.jsonl.gz").lines, ["A", "B"])

    def test_of_a_log_only_the_records_of_the_request_type_are_sent(self):
        outcome = self.call("Echo", "loans.mcap", "--to", "json")
        titles = [book["title"] for book in json_values(outcome.out)]
        self.assertEqual(titles, ["Frankenstein", "Middlemarch", "Frankenstein"])
        self.assertIn("passed over 1 record of other types", outcome.err)

    def test_streams_may_be_empty_but_a_single_request_is_exactly_one(self):
        self.assertEqual(self.call("Echo", *JSON_LINES).out, "")
        self.assertEqual(self.call("List").data, b"")
        self.assertIn("is none", self.call("Find", *JSON_LINES, status=2).err)
        self.assertIn("are more", self.call("Find", "emma.json", "emma.json", status=2).err)

    def test_large_messages_and_long_streams_pass_whole(self):
        large = b"\n\x80\x80\x80\x01" + b"x" * (1 << 21)
        records = delimited(large, *[b"\n\x03%03d" % (n % 1000) for n in range(3000)], large)
        self.assertTrue(self.call("Echo", "--framing", "delimited", stdin=records).data == records)

    def test_a_reply_comes_while_the_input_is_still_open(self):
        with self.start("call", self.server.address, "Desk/Echo", *JSON_LINES) as process:
            for title in ["first", "second"]:
                process.stdin.write(json.dumps({"title": title}).encode() + b"\n")
                process.stdin.flush()
                self.assertEqual(json.loads(process.stdout.readline()), {"title": title})
            process.stdin.close()
            self.assertEqual(process.wait(), 0, process.stderr.read())

    def test_the_deadline_holds_while_the_input_is_silent(self):
        flags = (*JSON_LINES, "-s", "desk.proto", "--timeout", "200ms")
        with self.start("call", self.server.address, "Desk/Echo", *flags) as process:
            self.assertEqual(process.wait(), 1)
            self.assertIn(b"DEADLINE_EXCEEDED", process.stderr.read())

    def test_a_failed_call_shows_its_status_and_details(self):
        oracle = self.ask_grpcurl(self.server, "Find", '{"title": "Lent"}')
        self.assertEqual(oracle.returncode, 64 + 5)
        self.assertIn("no book “Lent”", oracle.stderr)
        failed = self.call("Find", "--from", "json", stdin='{"title": "Lent"}', status=1)
        self.assertEqual(failed.out, "")
        self.assertEqual(
            failed.err.splitlines(),
            [
                f"error: {self.server.address}: NOT_FOUND (5): no book “Lent”",
                "  detail: google.rpc.BadRequest { field_violations "
                '{ field: "title" description: "not in the catalogue" } }',
                '  detail: library.Loan { borrower: "Ann" }',
                '  detail: other.Note { 7: "a b" }',
            ],
        )

    def test_a_failed_stream_prints_its_replies_but_replaces_no_file(self):
        self.write("broken.json", '{"name": "broken", "books": [{"title": "A"}]}')
        self.assertEqual(self.call("List", "broken.json", status=1).json(), {"title": "A"})
        self.write("out.jsonl", "old")
        self.assertIn(
            "DATA_LOSS", self.call("List", "broken.json", "-o", "out.jsonl", status=1).err
        )
        self.assertEqual(self.read("out.jsonl"), b"old")

    def test_replies_do_not_replace_the_requests(self):
        self.assertIn(
            "also an input", self.call("Find", "emma.json", "-o", "emma.json", status=2).err
        )
        self.assertEqual(self.read("emma.json").decode(), EMMA)

    def test_headers_come_from_flags_a_file_or_the_environment(self):
        def seen(*flags, **options):
            headers = self.call("Headers", "emma.json", *flags, **options).json()["authors"]
            return sorted(header for header in headers if header.startswith("x-"))

        self.write("headers", "\ufeffX-One: 1\r\n\r\nx-two:  a: b \r\n")
        environment = {"DYNMSG_GRPC_HEADERS": "x-three: 3\nx-four: 4"}
        self.assertEqual(seen(env=environment), ["x-four=4", "x-three=3"])
        self.assertEqual(
            seen("-H", "@headers", "-H", "x-raw-bin: aGk", "-H", "x-none:", env=environment),
            ["x-none=", "x-one=1", "x-raw-bin=hi", "x-two=a: b"],
        )

    def test_a_faulty_header_is_refused_and_not_repeated(self):
        for header in [
            "x: hunter2\r\ny: 1",
            "x: hunter2\n",
            "hunter2",
            "a hunter2: 1",
            "te: hunter2",
        ]:
            with self.subTest(header):
                error = self.call("Headers", "emma.json", "-H", header, status=2).err
                self.assertIn("header", error)
                self.assertNotIn("hunter2", error)

    def test_the_server_is_told_the_deadline(self):
        for flags, low, high in [((), 10, 30), (("--timeout", "2m"), 100, 120)]:
            self.assertIn(
                self.call("Headers", "emma.json", *flags).json()["year"], range(low, high + 1)
            )
        self.assertEqual(self.call("Headers", "emma.json", "--timeout", "0").json()["year"], -1)
        self.assertIn("--timeout takes", self.call("Find", "--timeout", "soon", status=2).err)

    def test_a_wrong_name_gets_a_hint(self):
        self.fails("call", self.server.address, "Desk/Fnd", saying="did you mean Find?")
        self.fails("call", self.server.address, "Dsk/Find", saying="its services are library.Desk")
        self.fails("call", self.server.address, "Find", saying="pkg.Service/Method")

    def test_the_library_reflects_and_calls(self):
        printed = subprocess.check_output([os.environ["DYNMSG_EXAMPLE"], self.server.address])
        self.assertEqual(printed, b"1815\nOK\n")

    def test_the_examples_of_the_manual(self):
        blocks = run_examples.blocks_of(SOURCE / "docs/sources.md", "shell-session")
        commands = [command for block in blocks for command in run_examples.commands_of(block)]
        self.assertGreater(len(commands), 3)
        for command in commands:
            printed = subprocess.run(
                ["bash", "-c", command.text.replace("localhost:50051", self.server.host)],
                cwd=self.folder,
                env=os.environ | {"PATH": f"{os.path.dirname(PROGRAM)}:{os.environ['PATH']}"},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
            ).stdout.replace(self.server.host, "localhost:50051")
            self.assertTrue(run_examples.matches(command.expected, printed), printed)


class OtherServers(GrpcCase):
    def test_either_version_of_reflection_is_enough(self):
        for version in ["v1", "v1alpha"]:
            server = self.serve(reflection=[version])
            self.assertIn("library.Book", self.dynmsg("describe", "-s", server.address).out)

    def test_with_a_schema_a_call_needs_no_reflection_and_is_never_retried(self):
        server = self.serve(reflection=[])
        call = ("call", server.address, "library.Desk.Find", "--from", "json")
        self.fails(*call, "emma.json", saying="does not offer reflection")
        self.assertEqual(self.dynmsg(*call, "-s", "desk.proto", "emma.json").json()["year"], 1815)
        self.dynmsg(*call, "-s", "desk.proto", stdin='{"title": "Busy"}', status=1)
        self.assertEqual(server.stop(), ["find Emma", "find Busy"])

    def test_reflection_sends_the_headers_and_no_error_repeats_a_token(self):
        call = ("call", self.serve(token="right-token").address, "Desk/Find", "emma.json", "-H")
        self.dynmsg(*call, "authorization: Bearer right-token")
        for schema, status in [((), 2), (("-s", "desk.proto"), 1)]:
            error = self.dynmsg(
                *call, "authorization: Bearer wrong-token", *schema, status=status
            ).err
            self.assertIn("UNAUTHENTICATED", error)
            self.assertIn("[redacted] is no token", error)

    def test_tls_is_verified(self):
        make_certificates(self.folder)
        server = self.serve(tls=str(self.folder))
        call = ("call", server.address, "Desk/Find", "emma.json")
        expected = json.loads(
            self.ask_grpcurl(server, "Find", EMMA, "-cacert", "server.pem").stdout
        )
        self.assertEqual(self.dynmsg(*call, "--tls-ca", "server.pem").json(), expected)
        self.assertEqual(self.dynmsg(*call, "--tls-no-verify").json(), expected)
        self.fails(*call, saying="certificate")
        self.fails(*call, "--tls-ca", "client.pem", saying="certificate")
        self.fails(*call, "--tls-ca", "absent.pem", saying="absent.pem: cannot read")
        self.fails("describe", "-s", f"grpc://{server.host}", saying="UNAVAILABLE")

    def test_a_trusted_certificate_must_name_the_host(self):
        make_certificates(self.folder)
        for kind in ["pem", "key"]:
            shutil.copy(self.folder / f"client.{kind}", self.folder / f"server.{kind}")
        server = self.serve(tls=str(self.folder))
        self.fails(
            "describe", "-s", server.address, "--tls-ca", "server.pem", saying="subject name"
        )

    def test_a_client_certificate_is_presented(self):
        make_certificates(self.folder)
        server = self.serve(tls=str(self.folder), clientCertificate=True)
        call = ("call", server.address, "Desk/Find", "emma.json", "--tls-ca", "server.pem")
        self.fails(*call, saying="UNAVAILABLE")
        found = self.dynmsg(*call, "--tls-cert", "client.pem", "--tls-key", "client.key")
        self.assertEqual(found.json()["year"], 1815)


if __name__ == "__main__":
    unittest.main()
