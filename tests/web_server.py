"""A web server on this machine, for URL sources."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TEXT = b"Revenue was $4.2 million in 2023."


def page(body=TEXT, status=200, **headers):
    """A body that is not bytes is sent in pieces, with no length."""
    length = {"Content-Length": len(body)} if isinstance(body, bytes) else {}
    return status, length | {name.replace("_", "-").title(): value for name, value in headers.items()}, body


def redirect(location):
    return page(b"", 302, location=location)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        answer = self.server.pages.get(self.path.partition("?")[0], page(b"", 404))
        status, headers, body = answer.pop(0) if isinstance(answer, list) else answer
        with suppress(OSError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass


@contextmanager
def serve(tls=None):
    """`pages` has an answer for each path, or a list of answers to give in turn."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.pages, server.requests, server.url = {"/": page()}, [], f"http://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
