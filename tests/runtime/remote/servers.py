"""The servers and peers of these tests. Each server is started by its test, on loopback."""

import json
import os
import socket
import subprocess
import threading
from pathlib import Path

from cli_case import npm_modules

HERE = Path(__file__).resolve().parent
GRPC_PACKAGES = ["@grpc/grpc-js@1.14.7", "@grpc/reflection@1.0.4", "@grpc/proto-loader@0.8.1"]


def node_modules():
    return str(npm_modules(*GRPC_PACKAGES))


class NodeServer:
    """One of the servers in this folder. `cleanup` is a test's or a class's `addCleanup`."""

    def __init__(self, cleanup, script, **options):
        self.process = subprocess.Popen(
            ["node", HERE / script, json.dumps(options)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"NODE_PATH": node_modules()},
            text=True,
        )
        cleanup(self.stop)
        self.host = f"127.0.0.1:{int(self.process.stdout.readline())}"
        self.address = f"{'grpcs' if options.get('tls') else 'grpc'}://{self.host}"

    def stop(self):
        """Returns the lines that it has printed since its port."""
        if self.process.returncode is not None:
            return []
        return self.process.communicate()[0].splitlines()


def bound_socket(test, listens):
    """A socket of the test's own, and its HOST:PORT. Unless it listens, it is down."""
    own = socket.socket()
    test.addCleanup(own.close)
    own.bind(("127.0.0.1", 0))
    if listens:
        own.listen()
    return own, f"127.0.0.1:{own.getsockname()[1]}"


def was_contacted(listener):
    listener.setblocking(False)
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return False
    return True


def garbage_server(test):
    """HOST:PORT of a server that answers one connection in no protocol."""
    listener, host = bound_socket(test, listens=True)

    def serve():
        with listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(bytes(range(256)) * 8)

    threading.Thread(target=serve, daemon=True).start()
    return host


def make_certificates(folder):
    """NAME.pem and NAME.key, each signed by itself. Only `server` is for the loopback address."""
    for name, subject in [("server", "IP:127.0.0.1"), ("client", "DNS:client.invalid")]:
        subprocess.run(
            ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
            + ["-nodes", "-subj", f"/CN={name}", "-addext", f"subjectAltName={subject}"]
            + ["-keyout", f"{name}.key", "-out", f"{name}.pem"],
            cwd=folder,
            check=True,
            capture_output=True,
        )
