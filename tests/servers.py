"""OpenAI-compatible servers on loopback: a fake one that can be made to fail, and a real one."""

import json
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import urlopen

import psutil

from tests.support import end_tree, free_port, until


def words_of(request):
    """All the text of a request."""
    contents = (message["content"] for message in request["messages"])
    return "\n".join(c if isinstance(c, str) else c[-1]["text"] for c in contents)


@contextmanager
def fake_server():
    """`answer` turns a prompt into words, or into a status, a raw body and perhaps headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                served.headers.append({k.lower(): v for k, v in self.headers.items()})
                served.requests.append(request)
                served.at_once += 1
                served.most_at_once = max(served.most_at_once, served.at_once)
            answer = served.answer(words_of(request))
            with lock:
                served.at_once -= 1
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            completion = json.dumps({"choices": [{"message": {"content": answer}}], "usage": usage})
            status, body, *headers = answer if isinstance(answer, tuple) else (200, completion)
            self.send_response(status)
            for header in (("Content-Type", "application/json"), ("Retry-After-Ms", "1"), *headers):
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_):
            pass

    lock = threading.Lock()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.headers, served.requests, served.at_once, served.most_at_once = [], [], 0, 0
        served.url = f"http://127.0.0.1:{served.server_port}/v1"
        threading.Thread(target=served.serve_forever, args=[0.01], daemon=True).start()
        yield served
        served.shutdown()


@contextmanager
def transformers_server():
    """`transformers serve`, which loads whichever model a request names. Gives its URL."""
    port, program = free_port(), Path(sys.executable).with_name("transformers")
    options = "--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"
    process = psutil.Popen([program, "serve", *options])

    def is_up():
        assert process.poll() is None
        with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
            return True

    try:
        until(is_up)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        end_tree(process)
