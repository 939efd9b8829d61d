"""A mock of League's Live Client on loopback, and `lpc commentate --follow` as a process."""

import datetime
import ipaddress
import json
import queue
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.logs import live_client


def certificates(folder):
    """A root with none of the extensions that strict checks want, and a server's key under it."""
    keys, now = (
        [ec.generate_private_key(ec.SECP256R1()) for _ in range(2)],
        datetime.datetime.now(datetime.UTC),
    )
    names = [x509.Name.from_rfc4514_string(f"CN={name}") for name in ("root", "client")]
    extensions = [
        x509.BasicConstraints(ca=True, path_length=None),
        x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]),
    ]
    day, pem = datetime.timedelta(1), serialization.Encoding.PEM
    root, server = (
        x509.CertificateBuilder(names[0], name, key.public_key(), n, now - day, now + day)
        .add_extension(extension, critical=False)
        .sign(keys[0], hashes.SHA256())
        .public_bytes(pem)
        for n, (name, key, extension) in enumerate(zip(names, keys, extensions, strict=True), 1)
    )
    secret = keys[1].private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "root.pem").write_bytes(root)
    (folder / "server.pem").write_bytes(server + secret)
    return folder / "root.pem", folder / "server.pem"


class Client(BaseHTTPRequestHandler):
    def do_GET(self):
        game = self.server
        if game.state == "gone":
            return
        body = json.dumps(live_client(game.events) | {"gameData": {"gameTime": game.clock()}})
        self.send_response(404 if game.state == "loading" or self.path != game.path else 200)
        self.end_headers()
        self.wfile.write(body[: 50 if game.state == "cut off" else None].encode())

    def log_message(self, *_):
        pass


@contextmanager
def mock_client(key=None):
    """Its `happen` adds an event, after moving its clock on by `skip` seconds."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Client) as game:
        if key:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(key)
            game.socket = context.wrap_socket(game.socket, server_side=True)
        game.url = f"http{'s' * bool(key)}://127.0.0.1:{game.server_port}"
        game.path, game.state, game.events = "/liveclientdata/allgamedata", "up", []
        game.started = time.monotonic()
        game.clock = lambda: time.monotonic() - game.started

        def happen(name, skip=0, **fields):
            game.started -= skip
            game.events.append({"EventName": name, "EventTime": game.clock(), **fields})

        game.happen = happen
        threading.Thread(target=game.serve_forever, daemon=True).start()
        try:
            yield game
        finally:
            game.shutdown()


@contextmanager
def following(*arguments):
    """Its `hear` waits for a printed line that has some words."""
    command = [sys.executable, "-m", "lpc", "commentate", *map(str, arguments), "--follow"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        printed = queue.SimpleQueue()
        reader = threading.Thread(target=lambda: [printed.put(row) for row in process.stdout])
        reader.start()

        def hear(words):
            while words.lower() not in (row := printed.get(timeout=60)).lower():
                pass
            return row

        process.hear = hear
        try:
            yield process
        finally:
            process.kill()
            reader.join()
