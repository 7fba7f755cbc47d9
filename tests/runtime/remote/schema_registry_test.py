"""`--registry`, against a server that answers as Confluent's API reference says, or fails to."""

import base64
import json
import ssl
import struct
import subprocess
import threading
import unittest
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cli_case import SOURCE, CliCase, npm_modules
from servers import bound_socket, garbage_server, make_certificates, was_contacted

SERIALIZER = npm_modules("@confluentinc/schemaregistry@1.10.1")
GUID = uuid.UUID("0123abcd-0000-4000-8000-00000000ffff")
ORDER = {
    "schemaType": "PROTOBUF",
    "schema": 'syntax = "proto3"; import "lib.proto"; message Order { library.Book book = 1; }',
    "references": [{"name": "lib.proto", "subject": "shop/lib ü?.proto", "version": 3}],
    "metadata": {"properties": {"owner": "shop"}},
}
LIBRARY = {
    "subject": "shop/lib ü?.proto",
    "id": 2,
    "version": 3,
    "schemaType": "PROTOBUF",
    "schema": (SOURCE / "tools/samples/library.proto").read_text(),
}
BY_ID = "/schemas/ids/7"
BY_VERSION = "/subjects/shop%2Flib%20%C3%BC%3F.proto/versions/3"
PAYLOAD = b"\0" + b"\n\x06\n\x04Emma"
RECORD = b"\0" + struct.pack(">I", 7) + PAYLOAD
SHOWN = {"book": {"title": "Emma"}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.paths.append(self.path)
        server.headers = self.headers
        if server.script:
            server.script.pop(0)(self)
        elif schema := server.schemas.get(self.path.removeprefix("/prefix")):
            self.answer(200, schema)
        else:
            self.answer(404, {"error_code": 40403, "message": "Schema not found"})

    def answer(self, status, body, missing=0, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/vnd.schemaregistry.v1+json")
        self.send_header("Content-Length", str(len(data) + missing))
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def answer(*arguments, **options):
    return lambda handler: handler.answer(*arguments, **options)


class SchemaRegistry(CliCase):
    def setUp(self):
        super().setUp()
        self.server = server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.schemas = {BY_ID: ORDER, f"/schemas/guids/{GUID}": ORDER, BY_VERSION: LIBRARY}
        server.paths, server.script = [], []
        self.host = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)

    def show(self, *flags, url=None, stdin=RECORD, **options):
        registry = ("--envelope", "confluent", "--registry", url or f"http://{self.host}")
        return self.dynmsg("show", "--to", "json", *registry, *flags, stdin=stdin, **options)

    def error(self, *flags, **options):
        return self.show(*flags, status=2, **options).err

    def test_ids_guids_and_references_are_each_fetched_once(self):
        records = [RECORD, b"\1" + GUID.bytes + PAYLOAD] * 3
        stream = b"".join(struct.pack(">I", len(record)) + record for record in records)
        shown = self.show("--framing", "be32", "--indent", "0", stdin=stream)
        self.assertEqual([json.loads(line) for line in shown.lines], [SHOWN] * 6)
        self.assertEqual(self.server.paths[:3], [BY_ID, BY_VERSION, f"/schemas/guids/{GUID}"])
        self.assertEqual(self.server.paths.count(BY_ID), 1)

    def test_what_confluents_serializer_registered_is_read(self):
        self.write("order.proto", ORDER["schema"].replace("lib.proto", "library.proto"))
        self.dynmsg("compile", "-s", "order.proto", "-o", "order.binpb")
        script = SOURCE / "tests/tools/serialize_for_kafka.js"
        payload, _ = subprocess.check_output(
            ["node", script, SERIALIZER, "order.binpb", str(GUID), "registered.json"],
            input=json.dumps([["Order", SHOWN]]),
            cwd=self.folder,
            text=True,
        ).split()
        self.server.schemas = {
            path.format(**schema): schema
            for schema in json.loads(self.read("registered.json"))
            for path in ["/schemas/ids/{id}", "/subjects/{subject}/versions/{version}"]
        }
        self.assertEqual(self.show(stdin=bytes.fromhex(payload)).json(), SHOWN)
        self.assertEqual(self.server.paths[1:], ["/subjects/library.proto/versions/1"])

    def test_the_url_may_have_a_path(self):
        self.assertEqual(self.show(url=f"http://{self.host}/prefix/").json(), SHOWN)
        self.assertEqual(self.server.paths[0], "/prefix" + BY_ID)

    def test_an_empty_stream_asks_nothing(self):
        self.assertEqual(self.show("--framing", "be32", stdin=b"").out, "")
        self.assertEqual(self.server.paths, [])

    def test_an_unknown_id_is_not_asked_for_again(self):
        del self.server.schemas[BY_ID]
        self.assertIn("HTTP status 404: Schema not found", self.error())
        self.assertEqual(self.server.paths, [BY_ID])

    def test_a_schema_without_a_type_is_avro(self):
        self.server.schemas[BY_ID] = {"schema": '"string"'}
        self.assertIn("AVRO", self.error())

    def test_429_and_5xx_are_retried_four_times(self):
        self.server.script = [answer(429, {}), answer(503, b"<html>")]
        self.assertEqual(self.show().json(), SHOWN)
        self.assertEqual(self.server.paths, [BY_ID] * 3 + [BY_VERSION])
        self.server.script = [answer(500, {"error_code": 50001, "message": "store"})] * 6
        self.assertIn("HTTP status 500 after 5 tries: store", self.error())
        self.assertEqual(len(self.server.script), 1)

    def test_a_wait_that_would_pass_the_timeout_is_not_begun(self):
        self.server.script = [answer(429, {}, Retry_After="100")]
        self.assertIn("HTTP status 429", self.error())
        self.assertEqual(self.server.paths, [BY_ID])

    def test_a_faulty_reply_is_an_error_that_names_the_url(self):
        for reply, saying in [
            (answer(200, ORDER, missing=9), "the reply was cut off"),
            (answer(200, b"<html>\xff"), "not the JSON of a schema"),
            (answer(200, {}), "not the JSON of a schema"),
            (answer(200, {**ORDER, "references": [{}]}), "not the JSON of a schema"),
            (answer(200, b" " * 5000), "over the limit of 4000 bytes"),
        ]:
            self.server.script = [reply]
            error = self.error("--max-reply-size", "4k")
            self.assertIn(f"http://{self.host}{BY_ID}: ", error)
            self.assertIn(saying, error)

    def test_a_server_that_is_down_slow_or_speaks_no_http(self):
        self.assertIn("cannot connect", self.error(url=f"http://{bound_socket(self, False)[1]}"))
        mute = f"http://{bound_socket(self, True)[1]}"
        self.assertIn("the timeout of 0.2 s passed", self.error("--timeout", "200ms", url=mute))
        self.assertIn("no valid reply came", self.error(url=f"http://{garbage_server(self)}"))

    def test_no_redirect_proxy_or_reference_leads_elsewhere(self):
        other, host = bound_socket(self, listens=True)
        self.server.script = [answer(302, b"", Location=f"http://{host}{BY_ID}")]
        environment = {"http_proxy": f"http://{host}", "no_proxy": "", "NO_PROXY": ""}
        self.assertIn("a redirect is not followed", self.error(env=environment))
        for subject, saying in [(f"http://{host}/a", "status 404"), ("..", "only dots")]:
            reference = {"name": "lib.proto", "subject": subject, "version": 1}
            self.server.schemas[BY_ID] = {**ORDER, "references": [reference]}
            self.assertIn(saying, self.error())
        self.assertFalse(was_contacted(other))

    def test_credentials_are_sent_and_never_shown(self):
        encoded = base64.b64encode(b"me:hunter/2").decode()
        self.write("auth", "\ufeffme:hunter/2\r\n\r\n")
        self.write("headers", f"Authorization: Basic {encoded}\n")
        for flags, options in [
            ((), {"url": f"http://me:hunter%2F2@{self.host}"}),
            ((), {"env": {"DYNMSG_REGISTRY_AUTH": "me:hunter/2"}}),
            (("--registry-auth-file", "auth"), {}),
            (("--registry-header", "@headers"), {}),
            ((), {"env": {"DYNMSG_REGISTRY_HEADERS": f"Authorization: Basic {encoded}"}}),
        ]:
            self.server.script = [answer(401, {"error_code": 401, "message": f"bad {encoded}"})]
            error = self.error(*flags, **options)
            self.assertEqual(self.server.headers["Authorization"], f"Basic {encoded}")
            self.assertIn("HTTP status 401: bad [redacted]", error)
            self.assertNotIn("hunter", error)
        self.assertNotIn("hunter", self.error(url=f"http://me:hunter/2@{self.host}"))

    def test_the_headers_for_grpc_do_not_reach_the_registry(self):
        self.show("-H", "x-token: 1", env={"DYNMSG_GRPC_HEADERS": "x-token: 2"})
        self.assertIsNone(self.server.headers["x-token"])

    def test_tls_is_verified(self):
        make_certificates(self.folder)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.folder / "server.pem", self.folder / "server.key")
        self.server.get_request = lambda: (
            context.wrap_socket(self.server.socket.accept()[0], server_side=True),
            ("", 0),
        )
        url = f"https://{self.host}"
        self.assertIn("certificate", self.error(url=url))
        self.assertEqual(self.show("--tls-ca", "server.pem", url=url).json(), SHOWN)


if __name__ == "__main__":
    unittest.main()
