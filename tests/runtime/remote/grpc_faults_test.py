"""Reflection and `call` against servers that are down, slow, cut off or not gRPC."""

import subprocess
import time
import unittest

from cli_case import CliCase, varint
from servers import HERE, NodeServer, bound_socket, garbage_server, node_modules, was_contacted

node_modules()
DESK = ("-s", HERE / "desk.proto", "-I", ".")


def field(number, content):
    content = content.encode() if isinstance(content, str) else content
    return varint(number << 3 | 2) + varint(len(content)) + content


class Faults(CliCase):
    @classmethod
    def setUpClass(cls):
        cls.server = NodeServer(cls.addClassCleanup, "scripted_server.cjs")

    def call(self, script, *flags, method="Find", address=None, status=1, **options):
        call = ("call", address or self.server.address, f"Desk/{method}", *DESK, "--to", "json")
        return self.dynmsg(*call, "-H", f"script: {script}", *flags, status=status, **options)

    def test_a_reply_that_breaks_the_protocol_fails_the_call_and_reflection(self):
        for script, saying in {
            "cut": "UNAVAILABLE (14): the reply was cut off",
            "short": "INTERNAL (13): the last reply was cut off",
            "noStatus": "INTERNAL (13): the reply ended without a status",
            "badStatus": "UNKNOWN (2): the reply's status is not a number",
            "badEscapes": "FAILED_PRECONDITION (9): 50% \\",
            "noReply": "INTERNAL (13): the server sent no reply",
            "twoReplies": "INTERNAL (13): the server sent more than one reply",
            "noFrame": "INTERNAL (13): the reply is not a gRPC frame",
            "huge": "RESOURCE_EXHAUSTED (8): a reply is over the limit of 67108864 bytes",
            "badGzip": "INTERNAL (13): a reply does not decompress",
            "page": "UNAVAILABLE (14): the reply is not gRPC: HTTP/2 status 503",
        }.items():
            with self.subTest(script):
                failed = self.call(script)
                self.assertIn(saying, failed.err)
                self.assertNotIn("\x1b", failed.err)
                self.assertEqual(failed.out, "")
                flags = ("-s", self.server.address, "-H", f"script: {script}", "--timeout", "0.5")
                self.fails("describe", *flags, saying=f"{self.server.address}: reflection failed")

    def test_a_stream_that_is_cut_gives_its_whole_replies_first(self):
        self.assertEqual(self.call("cut", method="List").json(), {"title": "Emma"})

    def test_a_reply_that_does_not_parse_is_trouble(self):
        self.assertIn("the reply: byte 0", self.call("noMessage", status=2).err)

    def test_compressed_replies_are_read_within_the_limit(self):
        for script in ["gzip", "deflate"]:
            self.assertEqual(self.call(script, status=0).json(), {"title": "Emma"})
        self.assertIn("RESOURCE_EXHAUSTED", self.call("bomb", "--max-reply-size", "1MiB").err)

    def test_a_slow_server_meets_the_deadline(self):
        _, mute = bound_socket(self, listens=True)
        for script, address in [
            ("silent", self.server.address),
            ("stalled", self.server.address),
            ("none", f"grpcs://{mute}"),
        ]:
            flags = ("--timeout", "0.2")
            self.assertIn("DEADLINE_EXCEEDED", self.call(script, *flags, address=address).err)
            flags += ("-s", address, "-H", f"script: {script}")
            self.fails("describe", *flags, saying="the timeout of 0.2 s passed")

    def test_a_server_that_is_down_or_speaks_no_http_is_unavailable(self):
        _, down = bound_socket(self, listens=False)
        self.assertIn("cannot connect", self.call("none", address=f"grpc://{down}").err)
        self.fails("describe", "-s", f"grpc://{down}", saying="UNAVAILABLE: cannot connect")
        for scheme in ["grpc", "grpcs"]:
            address = f"{scheme}://{garbage_server(self)}"
            self.assertIn("UNAVAILABLE", self.call("none", address=address).err)

    def test_a_call_that_the_server_ends_does_not_wait_for_the_input(self):
        call = ("call", self.server.address, "Desk/Echo", *DESK, "--framing", "lines")
        for script, saying in [("early", b"INVALID_ARGUMENT"), ("badEscapes", b"PRECONDITION")]:
            with self.start(*call, "-H", f"script: {script}") as process:
                self.assertEqual(process.wait(), 1)
                self.assertIn(saying, process.stderr.read())

    def test_a_reset_right_behind_the_status_loses_nothing_in_silence(self):
        call = ("call", self.server.address, "Desk/Echo", *DESK, "--framing", "lines")
        for script, whole in [("refusedAtOnce", b"PERMISSION_DENIED"), ("doneAtOnce", b"Emma")]:
            with self.start(*call, "-H", f"script: {script}") as process:
                status, said = process.wait(), process.stdout.read() + process.stderr.read()
            self.assertTrue(whole in said or (status == 1 and b"libcurl before 8.1" in said), said)
        for _ in range(20):
            self.assertIn("PERMISSION_DENIED", self.call("refusedAtOnce").err)

    def test_a_server_may_end_a_call_without_resetting_the_stream(self):
        call = ("call", self.server.address, "Desk/Echo", *DESK, "--framing", "lines")
        with self.start(*call, "-H", "script: twoReplies") as process:
            for _ in range(2):
                self.assertEqual(process.stdout.readline(), b'{"title":"Emma"}\n')
            time.sleep(0.1)  # So that the trailers come before the end of the requests.
            self.assertEqual(process.communicate(), (b"", b""))
        self.assertEqual(process.returncode, 0)

    def test_a_refused_stream_is_not_sent_again(self):
        server = NodeServer(self.addCleanup, "scripted_server.cjs")
        self.assertIn("UNAVAILABLE", self.call("refused", address=server.address).err)
        self.assertEqual(server.stop(), ["/library.Desk/Find"])

    def test_a_faulty_request_breaks_the_stream_off(self):
        server = NodeServer(self.addCleanup, "scripted_server.cjs")
        call = ("call", server.address, "Desk/Echo", *DESK, "--framing", "lines")
        with self.start(*call, "-H", "script: listen") as process:
            process.stdout.readline()
            self.assertIn(b"line 2", process.communicate(b'{"title": "A"}\n{"title": 1}\n')[1])
        self.assertEqual(process.returncode, 2)
        printed = [server.process.stdout.readline() for _ in range(2)]
        self.assertEqual(printed, ["/library.Desk/Echo\n", "aborted\n"])

    def test_no_proxy_is_used_and_no_redirect_followed(self):
        other, host = bound_socket(self, listens=True)
        proxies = dict.fromkeys(["http_proxy", "https_proxy", "ALL_PROXY"], f"http://{host}")
        environment = proxies | {"no_proxy": "", "NO_PROXY": ""}
        failed = self.call("redirect", "-H", f"target: http://{host}/", env=environment)
        self.assertIn("status 307", failed.err)
        self.assertFalse(was_contacted(other))

    def test_a_faulty_address_is_refused_and_not_repeated(self):
        host = self.server.host
        for address in [
            host,
            f"http://{host}",
            f"grpc://me:hunter2@{host}",
            f"grpc://{host}/hunter2",
        ]:
            error = self.call("none", address=address, status=2).err
            self.assertEqual(
                error, "error: the address must be grpc://HOST:PORT, or grpcs://HOST:PORT\n"
            )


class FileByFile(CliCase):
    """A server that gives protoc's descriptors one at a time, and lacks a file of options."""

    SOURCES = {
        "api": 'import "types.proto"; import "marks.proto";'
        "service Api { option (mark) = 1; rpc Get(Item) returns (Item); }",
        "types": "message Item { optional int32 id = 1; extensions 10 to 20; }",
        "more": 'import "types.proto"; extend Item { optional string note = 10; }',
        "marks": 'import "google/protobuf/descriptor.proto";'
        "extend google.protobuf.ServiceOptions { optional int32 mark = 5000; }",
    }

    def setUp(self):
        super().setUp()
        for name, source in self.SOURCES.items():
            self.write(f"{name}.proto", f'syntax = "proto2"; package p; {source}')
        services = ["p.Api", "grpc.health.v1.Health"]
        self.answers = {
            field(7, "*"): field(6, b"".join(field(1, field(1, name)) for name in services)),
            field(4, "p.Api"): self.file_answer("api"),
            field(3, "types.proto"): self.file_answer("types"),
            field(6, "p.Item"): field(5, field(2, varint(10))),
            field(5, field(1, "p.Item") + b"\x10\x0a"): self.file_answer("more"),
        }

    def file_answer(self, name):
        subprocess.run(["protoc", "-o", "set", f"{name}.proto"], cwd=self.folder, check=True)
        return field(4, self.read("set"))

    def flags(self):
        answers = {question.hex(): answer.hex() for question, answer in self.answers.items()}
        server = NodeServer(self.addCleanup, "scripted_server.cjs", answers=answers)
        return ("-s", server.address, "-H", "script: reflect")

    def test_imports_and_extensions_are_asked_for(self):
        flags = self.flags()
        shown = self.dynmsg("show", *flags, "-t", "Item", stdin=b"\x08\x01" + field(10, "hi"))
        self.assertEqual(shown.lines, ["id: 1", '[p.note]: "hi"'])
        self.fails("describe", *flags, "--max-reply-size", "150", saying="the files are over")

    def test_a_missing_file_of_types_is_named(self):
        del self.answers[field(3, "types.proto")]
        self.fails("describe", *self.flags(), saying='the import "types.proto" was not found')

    def test_a_service_without_a_descriptor_is_named(self):
        del self.answers[field(4, "p.Api")]
        self.fails("describe", *self.flags(), saying="the server does not describe p.Api")


class Loading(CliCase):
    def test_only_a_command_that_uses_the_network_loads_libcurl(self):
        def loaded(schema, status):
            flags = {"env": {"LD_DEBUG": "files"}, "status": status}
            return "libcurl" in self.dynmsg("describe", "-s", schema, **flags).err

        self.assertFalse(loaded("library.proto", 0))
        self.assertTrue(loaded(f"grpc://{bound_socket(self, listens=False)[1]}", 2))


if __name__ == "__main__":
    unittest.main()
